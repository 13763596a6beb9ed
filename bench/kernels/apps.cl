/* Application kernels, in groups of 256. apps.cu has their twins. */

kernel void gemm(global float *restrict c, global const float *restrict a,
                 global const float *restrict b, float s) {
    local float ta[16][16], tb[16][16];
    int x = get_local_id(0) % 16, y = get_local_id(0) / 16, tile = get_group_id(0);
    int column = tile % 128 * 16 + x, row = tile / 128 * 16 + y;
    float sum = s;
    for (int k = 0; k < 2048; k += 16) {
        ta[y][x] = a[row * 2048 + k + x];
        tb[y][x] = b[(k + y) * 2048 + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 16; i++)
            sum += ta[y][i] * tb[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * 2048 + column] = sum;
}

kernel void nbody(global float *restrict out, global const float4 *restrict bodies,
                  global const float *unused, float s) {
    local float4 tile[256];
    int i = get_global_id(0);
    float4 me = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int first = 0; first < 8192; first += 256) {
        tile[get_local_id(0)] = bodies[first + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < 256; j++) {
            float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
            float near = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].w * near * near * near;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = 1000 + s + fabs(x) + fabs(y) + fabs(z);
}

kernel void stencil(global float *restrict out, global const float *restrict in,
                    global const float *unused, float s) {
    int i = get_global_id(0), x = i % 4096, y = i / 4096;
    if (x > 0 && y > 0 && x < 4095 && y < 4095)
        out[i] = s * in[i] + 0.25f * (in[i - 1] + in[i + 1] + in[i - 4096] + in[i + 4096]);
}

kernel void histogram(global float *out, global const float *restrict in,
                      global const float *unused, float s) {
    local uint bins[256];
    int lane = get_local_id(0), group = get_group_id(0);
    bins[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 16; i++)
        atomic_add(&bins[(int)(in[(group * 16 + i) * 256 + lane] * 255)], 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[group * 256 + lane] = bins[lane] + s;
}

kernel void transpose(global float *restrict out, global const float *restrict in,
                      global const float *unused, float s) {
    local float tile[16][17];
    int x = get_local_id(0) % 16, y = get_local_id(0) / 16, group = get_group_id(0);
    int left = group % 256 * 16, top = group / 256 * 16;
    tile[y][x] = in[(top + y) * 4096 + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * 4096 + top + x] = tile[x][y] + s;
}

/* ELL format with 16 entries a row. Each entry's value also picks its column. */
kernel void spmv(global float *restrict out, global const float *restrict values,
                 global const float *restrict vector, float s) {
    int row = get_global_id(0);
    float sum = s;
    for (int k = 0; k < 16; k++) {
        float value = values[k * 1048576 + row];
        sum += value * vector[row + (int)(value * 4096)];
    }
    out[row] = sum;
}
