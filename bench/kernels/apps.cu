// The twins of apps.cl.

extern "C" __global__ void gemm(float *__restrict__ c, const float *__restrict__ a,
                                const float *__restrict__ b, float s) {
    __shared__ float ta[16][16], tb[16][16];
    int x = threadIdx.x % 16, y = threadIdx.x / 16, tile = blockIdx.x;
    int column = tile % 128 * 16 + x, row = tile / 128 * 16 + y;
    float sum = s;
    for (int k = 0; k < 2048; k += 16) {
        ta[y][x] = a[row * 2048 + k + x];
        tb[y][x] = b[(k + y) * 2048 + column];
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += ta[y][i] * tb[i][x];
        __syncthreads();
    }
    c[row * 2048 + column] = sum;
}

extern "C" __global__ void nbody(float *__restrict__ out, const float4 *__restrict__ bodies,
                                 const float *unused, float s) {
    __shared__ float4 tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 me = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int first = 0; first < 8192; first += 256) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            float dx = tile[j].x - me.x, dy = tile[j].y - me.y, dz = tile[j].z - me.z;
            float near = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].w * near * near * near;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        __syncthreads();
    }
    out[i] = 1000 + s + fabsf(x) + fabsf(y) + fabsf(z);
}

extern "C" __global__ void stencil(float *__restrict__ out, const float *__restrict__ in,
                                   const float *unused, float s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % 4096, y = i / 4096;
    if (x > 0 && y > 0 && x < 4095 && y < 4095)
        out[i] = s * in[i] + 0.25f * (in[i - 1] + in[i + 1] + in[i - 4096] + in[i + 4096]);
}

extern "C" __global__ void histogram(float *out, const float *__restrict__ in, const float *unused,
                                     float s) {
    __shared__ unsigned bins[256];
    int lane = threadIdx.x, group = blockIdx.x;
    bins[lane] = 0;
    __syncthreads();
    for (int i = 0; i < 16; i++)
        atomicAdd(&bins[(int)(in[(group * 16 + i) * 256 + lane] * 255)], 1);
    __syncthreads();
    out[group * 256 + lane] = bins[lane] + s;
}

extern "C" __global__ void transpose(float *__restrict__ out, const float *__restrict__ in,
                                     const float *unused, float s) {
    __shared__ float tile[16][17];
    int x = threadIdx.x % 16, y = threadIdx.x / 16, group = blockIdx.x;
    int left = group % 256 * 16, top = group / 256 * 16;
    tile[y][x] = in[(top + y) * 4096 + left + x];
    __syncthreads();
    out[(left + y) * 4096 + top + x] = tile[x][y] + s;
}

/* ELL format with 16 entries a row. Each entry's value also picks its column. */
extern "C" __global__ void spmv(float *__restrict__ out, const float *__restrict__ values,
                                const float *__restrict__ vector, float s) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = s;
    for (int k = 0; k < 16; k++) {
        float value = values[k * 1048576 + row];
        sum += value * vector[row + (int)(value * 4096)];
    }
    out[row] = sum;
}
