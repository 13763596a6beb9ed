/* format_1.agb was built from this, by version 1.1, with
 * anygpu build format_1.cl --target sm_75 --target gfx906 --group 1 --no-source --out format_1.agb
 * Never build it again: it shows that applications' bundles still run. */
typedef struct {
    global int *cells;
    int bias;
    float scale[2];
} Patch;
kernel void k(Patch p, global const int *x, unsigned char step) {
    p.cells[get_global_id(0)] = x[get_global_id(0)] * p.scale[1] + p.bias + step;
}
kernel void by_group(global int *x) {
    x[get_group_id(0)] = get_group_id(0) + get_local_size(0);
}
