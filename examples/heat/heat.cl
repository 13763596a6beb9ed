/* One step of diffusion. The first and last rows are the halo; the left and right edges are
 * insulated. */
kernel void diffuse(global float *next, global const float *now, int width) {
    int x = get_global_id(0);
    size_t at = (get_global_id(1) + 1) * width + x;
    float left = now[x > 0 ? at - 1 : at];
    float right = now[x < width - 1 ? at + 1 : at];
    next[at] = now[at] + 0.2f * (left + right + now[at - width] + now[at + width] - 4 * now[at]);
}
