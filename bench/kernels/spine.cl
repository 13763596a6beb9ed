kernel void empty(global float *a, global float *b, global float *c, float s) {}

/* Has the empty kernel's signature, and shows that each launch's arguments arrive. */
kernel void witness(global float *a, global float *b, global float *c, float s) {
    if (get_global_id(0) == 0) {
        a[0] += s;
        b[1] += s;
        c[2] += s;
    }
}

kernel void triad(global float4 *restrict a, global const float4 *restrict b,
                  global const float4 *restrict c, float s) {
    size_t i = get_global_id(0);
    a[i] = b[i] + s * c[i];
}

kernel void triad_by_group(global float4 *restrict a, global const float4 *restrict b,
                           global const float4 *restrict c, float s) {
    size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    a[i] = b[i] + s * c[i];
}
