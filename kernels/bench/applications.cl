/* Kernels as applications write them. They take the parameters of rates.cl. */

/* Square matrices. A group makes 64 by 64 results, and a work-item 4 by 4. */
kernel void gemm(global float4 *restrict out, global const float4 *restrict a,
                 global const float4 *restrict b, int n) {
    local float4 left[64][4], right[16][16];
    int item = get_local_id(0), x = item % 16, y = item / 16, width = n / 4;
    int row = get_group_id(0) / (n / 64) * 64, column = get_group_id(0) % (n / 64) * 16;
    float4 sums[4] = {0, 0, 0, 0};
    for (int k = 0; k < n; k += 16) {
        left[item / 4][item % 4] = a[(row + item / 4) * width + k / 4 + item % 4];
        right[y][x] = b[(k + y) * width + column + x];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int j = 0; j < 4; j++)
#pragma unroll
            for (int i = 0; i < 4; i++) {
                float4 factors = left[4 * y + i][j];
                sums[i] += factors.x * right[4 * j][x];
                sums[i] += factors.y * right[4 * j + 1][x];
                sums[i] += factors.z * right[4 * j + 2][x];
                sums[i] += factors.w * right[4 * j + 3][x];
            }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        out[(row + 4 * y + i) * width + column + x] = sums[i];
}

/* One step of diffusion on a square whose edges wrap. n is a power of two. */
kernel void stencil(global float *restrict out, global const float *restrict a,
                    global const float *restrict b, int n) {
    int i = get_global_id(0), start = i & -n, all = n * n - 1;
    float around = a[start + ((i - 1) & (n - 1))] + a[start + ((i + 1) & (n - 1))] +
                   a[(i - n) & all] + a[(i + n) & all];
    out[i] = 0.5f * a[i] + 0.125f * around;
}

/* The mean pull of all bodies on each. A body is its position and its mass. */
kernel void nbody(global float4 *restrict out, global const float4 *restrict a,
                  global const float4 *restrict b, int n) {
    local float4 tile[256];
    float3 here = a[get_global_id(0)].xyz, pull = 0;
    for (int first = 0; first < n; first += 256) {
        tile[get_local_id(0)] = a[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
        for (int i = 0; i < 256; i++) {
            float3 way = tile[i].xyz - here;
            float closeness = rsqrt(way.x * way.x + way.y * way.y + way.z * way.z + 0.01f);
            pull += way * (tile[i].w * closeness * closeness * closeness);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = (float4)(pull / (float)n, 0);
}
