/* The limits of a device, one at a time. All of `anygpu bench`'s kernels take the same parameters
 * and run in groups of 256. src/cli/bench/workloads.c has their sizes and their right results. */
#define PARAMETERS(T) \
    global T *restrict out, global const T *restrict a, global const T *restrict b, int n

/* The inputs: multiples of 1/256 below 1, so that sums of a few thousand are exact. */
kernel void pattern(global float *x, uint seed) {
    uint hash = ((uint)get_global_id(0) + seed) * 2654435761u;
    x[get_global_id(0)] = (float)((hash ^ hash >> 15) * 2246822519u >> 24) * (1.0f / 256);
}

/* Or distinct integers over the whole range, whose count is a power of two, in a jumbled order. */
kernel void jumble(global uint *x, uint count) {
    uint rank = get_global_id(0), step = UINT_MAX / count + 1;
    for (int round = 0; round < 3; round++) {
        rank = rank * 2246822519u & (count - 1);
        rank ^= rank >> 11;
    }
    x[get_global_id(0)] = rank * step + (rank * 2654435761u >> 12) % step;
}

kernel void mark(PARAMETERS(float)) {
    out[get_global_id(0)] = n;
}

kernel void read_memory(PARAMETERS(float4)) {
    size_t first = get_group_id(0) * 16 * 256 + get_local_id(0);
    float4 sum = 0;
#pragma unroll
    for (int i = 0; i < 16; i++)
        sum += a[first + i * 256];
    ((global float *)out)[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

kernel void triad(PARAMETERS(float4)) {
    size_t i = get_global_id(0);
    out[i] = a[i] + 3 * b[i];
}

/* 32 independent chains, which fill a GPU's pipelines and a CPU's vectors. Each step adds 1, after
 * a factor of 1 that the compiler can't know. */
#define MULTIPLY_ADD(name, T)                                                                      \
    kernel void name(PARAMETERS(float)) {                                                          \
        T factor = a[0] < 1;                                                                       \
        T##8 w = (T##8)(0, 1, 2, 3, 4, 5, 6, 7) + (T)get_local_id(0);                              \
        T##8 x = w + 8, y = w + 16, z = w + 24;                                                    \
        for (int i = 0; i < n; i += 8) {                                                           \
            EIGHT(w = w * factor + 1; x = x * factor + 1; y = y * factor + 1; z = z * factor + 1;) \
        }                                                                                          \
        w += x + y + z;                                                                            \
        T##4 sum = w.lo + w.hi;                                                                    \
        out[get_global_id(0)] = (float)(sum.x + sum.y + sum.z + sum.w);                            \
    }
#define EIGHT(steps) steps steps steps steps steps steps steps steps

MULTIPLY_ADD(fp32, float)

#if HAS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
MULTIPLY_ADD(fp64, double)
#endif

kernel void local_memory(PARAMETERS(float4)) {
    local float4 tile[1024];
    int item = get_local_id(0);
    for (int part = 0; part < 1024; part += 256)
        tile[part + item] = a[part + item];
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sum = 0;
    for (int i = 0; i < n; i++) {
        int at = (item + i) & 255;
        sum += (tile[at] + tile[at + 256]) + (tile[at + 512] + tile[at + 768]);
    }
    ((global float *)out)[get_global_id(0)] = sum.x + sum.y + sum.z + sum.w;
}

kernel void atomics(PARAMETERS(uint)) {
    for (uint i = 0; i < n; i++)
        atomic_add(&out[((uint)get_global_id(0) + i * 4128) & 65535], 1 + i);
}
