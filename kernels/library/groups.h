// OpenCL C 2's sub-group and work-group functions, in the common part of both languages.
// An operation is '+', '<' for the minimum or '>' for the maximum. No macro is variadic, since
// NVIDIA's OpenCL C 2 refuses that; callers fill in the arguments that may be left out.

#define __cl_get_sub_group_local_id() \
    __cl_layout(get_sub_group_local_id(), (__cl_item() % __CL_WIDTH))
#define __cl_get_sub_group_id() __cl_layout(get_sub_group_id(), (__cl_item() / __CL_WIDTH))
#define __cl_get_num_sub_groups() \
    __cl_layout(get_num_sub_groups(), ((__cl_items() + __CL_WIDTH - 1) / __CL_WIDTH))
#define __cl_get_enqueued_num_sub_groups() __cl_get_num_sub_groups()
#define __cl_get_local_linear_id() ((size_t)__cl_item())

// Sub-groups divide runs of consecutive work-items. A run is the whole group, unless the driver has
// too many sub-groups for that: then it is a row.
__CL_FUNCTION unsigned __cl_run_length(void) {
    unsigned width = __cl_layout(get_max_sub_group_size(), __CL_WIDTH);
    return __cl_get_num_sub_groups() > (__cl_items() + width - 1) / width ? __cl_item_at(0, 1, 0)
                                                                          : __cl_items();
}

__CL_FUNCTION unsigned __cl_get_max_sub_group_size(void) {
    unsigned width = __cl_layout(get_max_sub_group_size(), __CL_WIDTH);
    return __cl_run_length() < width ? __cl_run_length() : width;
}

// The last one of a run may be short, which rusticl's own function doesn't tell.
__CL_FUNCTION unsigned __cl_get_sub_group_size(void) {
    unsigned width = __cl_layout(get_max_sub_group_size(), __CL_WIDTH);
    unsigned left = __cl_layout(
        (__cl_run_length() - __cl_item() % __cl_run_length() + get_sub_group_local_id()),
        (__cl_items() - __cl_get_sub_group_id() * __CL_WIDTH));
    return left < width ? left : width;
}

// A NaN loses, as in fmin and fmax.
__CL_FUNCTION NUMBER __cl_combine(char op, NUMBER a, NUMBER b) {
    return op == '+' ? a + b : (op == '<' ? a <= b : a >= b) || !(b <= HIGHEST) ? a : b;
}

__CL_FUNCTION NUMBER __cl_identity(char op, NUMBER unused) {
    return op == '+' ? 0 : op == '<' ? HIGHEST : LOWEST;
}

__CL_FUNCTION NUMBER __cl_from_lane(unsigned mask, NUMBER x, unsigned lane) {
    union {
        NUMBER value;
        unsigned words[sizeof x / 4];
    } both = {x};
    for (unsigned i = 0; i < sizeof x / 4; i++)
        both.words[i] = __cl_lane_word(mask, both.words[i], lane);
    return both.value;
}

__CL_FUNCTION NUMBER __cl_lanes_inclusive(char op, NUMBER x) {
    unsigned lane = __cl_get_sub_group_local_id();
#pragma unroll
    for (unsigned step = 1; step < __CL_WIDTH; step *= 2) {
        NUMBER before = __cl_from_lane(~0u, x, (lane - step) % __CL_WIDTH);
        x = lane >= step ? __cl_combine(op, before, x) : x;
    }
    return x;
}

// Turns an inclusive scan into an exclusive one.
__CL_FUNCTION NUMBER __cl_lanes_shifted(char op, NUMBER inclusive) {
    unsigned lane = __cl_get_sub_group_local_id();
    NUMBER before = __cl_from_lane(~0u, inclusive, (lane - 1) % __CL_WIDTH);
    return lane ? before : __cl_identity(op, inclusive);
}

__CL_FUNCTION NUMBER __cl_lanes_reduce(char op, NUMBER x) {
    return __cl_from_lane(~0u, __cl_lanes_inclusive(op, x), __cl_get_sub_group_size() - 1);
}

__CL_FUNCTION NUMBER __cl_lanes_toward(char direction, NUMBER x, unsigned distance) {
    unsigned lane = __cl_get_sub_group_local_id();
    lane = direction == '^'   ? lane ^ distance
           : direction == '+' ? lane + distance
                              : lane - distance;
    return __cl_from_lane(~0u, x, lane % __CL_WIDTH);
}

#define __cl_sub_group_barrier(flags, scope) __cl_lanes_meet(~0u)
#define __cl_sub_group_elect() (int)(__cl_get_sub_group_local_id() == 0)
#define __cl_warp_every_vote(x) __cl_lane_votes(~0u, (x) != 0)
#define __cl_sub_group_any(x) (int)(__cl_warp_every_vote(x) != 0)
#define __cl_sub_group_all(x) (int)(__cl_warp_every_vote(!(x)) == 0)
#define __cl_sub_group_broadcast(x, n) __cl_from_lane(~0u, x, n)
#define __cl_sub_group_shuffle(x, n) __cl_from_lane(~0u, x, n)
#define __cl_sub_group_shuffle_xor(x, n) __cl_lanes_toward('^', x, n)
#define __cl_sub_group_shuffle_up(x, n) __cl_lanes_toward('-', x, n)
#define __cl_sub_group_shuffle_down(x, n) __cl_lanes_toward('+', x, n)
#define __cl_sub_group_reduce_add(x) __cl_lanes_reduce('+', x)
#define __cl_sub_group_reduce_min(x) __cl_lanes_reduce('<', x)
#define __cl_sub_group_reduce_max(x) __cl_lanes_reduce('>', x)
#define __cl_sub_group_scan_inclusive_add(x) __cl_lanes_inclusive('+', x)
#define __cl_sub_group_scan_inclusive_min(x) __cl_lanes_inclusive('<', x)
#define __cl_sub_group_scan_inclusive_max(x) __cl_lanes_inclusive('>', x)
#define __cl_lanes_exclusive(op, x) __cl_lanes_shifted(op, __cl_lanes_inclusive(op, x))
#define __cl_sub_group_scan_exclusive_add(x) __cl_lanes_exclusive('+', x)
#define __cl_sub_group_scan_exclusive_min(x) __cl_lanes_exclusive('<', x)
#define __cl_sub_group_scan_exclusive_max(x) __cl_lanes_exclusive('>', x)

// One bit for each lane whose lowest byte is this one's. NVIDIA's units for logic bound this, so
// there a multiplication inverts the votes, by a -1 that the compiler can't see, and each step
// joins three masks.
__CL_FUNCTION size_t __cl_sub_group_match_byte(unsigned x) {
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 500) || (defined(__CL_SM) && __CL_SM >= 50)
    unsigned lanes = __cl_lane_votes(~0u, 1), minus_one = -(lanes & 1), agreeing[8];
#pragma unroll
    for (unsigned bit = 0; bit < 8; bit++)
        __CL_ASM("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; "
                 "@!p mad.lo.s32 %0, %0, %2, %2; }"
                 : "=r"(agreeing[bit])
                 : "r"(x & 1u << bit), "r"(minus_one));
#pragma unroll
    for (unsigned bit = 0; bit < 8; bit += 2)
        __CL_ASM("lop3.b32 %0, %0, %1, %2, 0x80;"
                 : "+r"(lanes)
                 : "r"(agreeing[bit]), "r"(agreeing[bit + 1]));
#else
    size_t lanes = __cl_lane_votes(~0u, 1);
#pragma unroll
    for (unsigned bit = 0; bit < 8; bit++) {
        size_t votes = __cl_lane_votes(~0u, x >> bit & 1);
        lanes &= x >> bit & 1 ? votes : ~votes;
    }
#endif
    return lanes;
}

// From sm_90 on, one instruction asks for any count of aligned pieces of 16 bytes.
__CL_FUNCTION void __cl_prefetch_range(size_t start, unsigned bytes) {
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900) || (defined(__CL_SM) && __CL_SM >= 90)
    unsigned skipped = -(unsigned)start % 16;
    if (!__cl_get_sub_group_local_id() && bytes >= skipped + 16)
        __CL_ASM("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start + skipped),
                 "r"((bytes - skipped) & ~15u));
#elif defined(__CUDA_ARCH__) || defined(__NV_CL_C_VERSION)
    for (size_t at = 64 * __cl_get_sub_group_local_id(); at < bytes; at += 64 * __CL_WIDTH)
        __CL_ASM("prefetch.global.L2 [%0];" ::"l"(start + at));
#endif
}

#define __cl_sub_group_prefetch(p, bytes) __cl_prefetch_range((size_t)(p), bytes)

// CUDA's warp is 32 lanes, and so half of some wavefronts.
__CL_FUNCTION unsigned __cl_warp_start(void) {
#if __CL_WIDTH < 32
#error warp shuffles and votes need a device whose sub-groups have at least 32 lanes
#endif
    return __cl_get_sub_group_local_id() & 32;
}

#define __cl_warp_shuffle(x, mask, lane) __cl_from_lane(mask, x, __cl_warp_start() + (lane) % 32)
#define __cl_warp_votes(mask, vote) \
    ((unsigned)(__cl_lane_votes(mask, vote) >> __cl_warp_start()) & (mask))
#define __cl_warp_meet(mask) (__cl_warp_start(), __cl_lanes_meet(mask))

// `kind` is 'r' to reduce, or 'i' or 'e' for an inclusive or an exclusive scan. Each sub-group
// leaves its total in the scratch memory.
__CL_FUNCTION NUMBER __cl_group_scan(__CL_LOCAL void *scratch, char kind, char op, NUMBER x) {
    __CL_LOCAL NUMBER *totals = (__CL_LOCAL NUMBER *)scratch;
    unsigned own = __cl_get_sub_group_id();
    unsigned wanted = kind == 'r' ? __cl_get_num_sub_groups() : own;
    NUMBER before = __cl_identity(op, x);
    x = __cl_lanes_inclusive(op, x);
    if (__cl_get_sub_group_local_id() == __cl_get_sub_group_size() - 1)
        totals[own] = x;
    __cl_scratch_meet();
#if __CL_WIDTH > 1
    for (unsigned i = 0; i < wanted; i++)
        before = i ? __cl_combine(op, before, totals[i]) : totals[0];
#else
    if (own == 0)
        for (unsigned i = 1; i < __cl_items(); i++)
            totals[i] = __cl_combine(op, totals[i - 1], totals[i]);
    __cl_scratch_meet();
    if (wanted)
        before = totals[wanted - 1];
#endif
    __cl_scratch_meet();
    if (kind == 'e')
        x = __cl_lanes_shifted(op, x);
    return kind == 'r' ? before : own ? __cl_combine(op, before, x) : x;
}

__CL_FUNCTION NUMBER __cl_from_item(__CL_LOCAL void *scratch, NUMBER x, unsigned item) {
    if (__cl_item() == item)
        *(__CL_LOCAL NUMBER *)scratch = x;
    __cl_scratch_meet();
    x = *(__CL_LOCAL NUMBER *)scratch;
    __cl_scratch_meet();
    return x;
}

#define __cl_work_group_broadcast(v, x, y, z) __cl_from_item(__cl_scratch, v, __cl_item_at(x, y, z))
#define __cl_work_group_barrier(flags, scope) __cl_group_meet()
#define __cl_group(kind, op, x) __cl_group_scan(__cl_scratch, kind, op, x)
#define __cl_work_group_any(x) __cl_group('r', '>', (int)((x) != 0))
#define __cl_work_group_all(x) __cl_group('r', '<', (int)((x) != 0))
#define __cl_work_group_reduce_add(x) __cl_group('r', '+', x)
#define __cl_work_group_reduce_min(x) __cl_group('r', '<', x)
#define __cl_work_group_reduce_max(x) __cl_group('r', '>', x)
#define __cl_work_group_scan_inclusive_add(x) __cl_group('i', '+', x)
#define __cl_work_group_scan_inclusive_min(x) __cl_group('i', '<', x)
#define __cl_work_group_scan_inclusive_max(x) __cl_group('i', '>', x)
#define __cl_work_group_scan_exclusive_add(x) __cl_group('e', '+', x)
#define __cl_work_group_scan_exclusive_min(x) __cl_group('e', '<', x)
#define __cl_work_group_scan_exclusive_max(x) __cl_group('e', '>', x)
