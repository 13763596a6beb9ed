/* Kernels whose results show any launch that is lost, repeated, out of order or given another's
 * arguments. tests/support/mixing.c has their twin for the host. */
#define WORDS 256

typedef struct {
    uint words[24];
} Padded;

/* Each work-item reads what other groups of the launch before may have written. */
#define MIX(kind, s)           \
    uint i = get_global_id(0); \
    if (i < count)             \
    to[i] = to[i] * (2 * kind + 3) + from[(i + (s)) % WORDS] + (s)

kernel void mix0(global uint *to, global uint *from, uint count, uint s) {
    MIX(0, s);
}

kernel void mix1(global uint *to, global uint *from, uint count, uint s) {
    MIX(1, s);
}

/* It reads through the cache for read-only data, and so can't start early. */
kernel void mix2(global uint *restrict to, global const uint *restrict from, uint count, uint s) {
    MIX(2, s);
}

kernel void mix3(global uint *to, global uint *from, uint count, uint s, local uint *room) {
    room[get_local_id(0)] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    MIX(3, room[get_local_size(0) - 1 - get_local_id(0)]);
}

kernel void mix4(global uint *to, global uint *from, uint count, Padded padded) {
    MIX(4, padded.words[23]);
}
