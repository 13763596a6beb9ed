/* Five small steps of a made-up solver. Its numbers are whole and stay below 1024, so that every
 * device gets the same, and no error dies away. */
float wrap(float x) {
    return x - 1024 * floor(x * (1.0f / 1024));
}

kernel void laplace(global float *a, global const float *b, global const float *c, float s) {
    int i = get_global_id(0), last = get_global_size(0) - 1;
    a[i] = wrap(a[i] + b[max(i - 1, 0)] + b[min(i + 1, last)] - 2 * c[i] + s);
}

kernel void axpy(global float *a, global const float *b, global const float *c, float s) {
    int i = get_global_id(0);
    a[i] = wrap(a[i] + s * b[i] + c[i]);
}

kernel void product(global float *a, global const float *b, global const float *c, float s) {
    int i = get_global_id(0);
    a[i] = wrap(a[i] + b[i] * c[i] + s);
}

kernel void residual(global float *a, global const float *b, global const float *c, float s) {
    int i = get_global_id(0);
    a[i] = wrap(a[i] + fabs(b[i] - c[i]) - s);
}

kernel void refine(global float *a, global const float *b, global const float *c, float s) {
    int i = get_global_id(0);
    a[i] = wrap(a[i] + b[i / 2] + fmin(c[i], s));
}
