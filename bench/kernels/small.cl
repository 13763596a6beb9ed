typedef struct {
    float weight;
    int count;
} Sample;

kernel void small(global Sample *out, global const float *x, global const float *y, float s) {
    size_t i = get_global_id(0);
    out[i].weight = sqrt(x[i] * x[i] + y[i] * y[i]) * s + UNIQUE;
}
