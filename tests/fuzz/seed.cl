/* A seed for the fuzzer of bundles, with each kind of parameter. */
typedef struct Node {
    global struct Node *next;
    global const float *values;
    int grid[2][3];
} Node;

kernel void k(Node node, global float4 *x, local int *l, uchar n) {
    x[*l] = node.values[n];
}

kernel void sample(global float4 *x, sampler_t sampler, read_only image2d_t image) {
    *x = read_imagef(image, sampler, (int2)(0));
}
