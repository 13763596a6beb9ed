/* What reductions and scans share. The user's part has:
 *
 *   AgOutput                    as it is stored
 *   AG_PACK, AG_ROWS            a work-item takes AG_ROWS packs of neighbouring elements at a time
 *
 * A row is one pack from each lane, so a sub-group reads it in one piece. An operator has no
 * identity: past the end, the last element stands in, and what comes of it is left out. */

#define AG_ROW (AG_WIDTH * AG_PACK)
#define AG_SPAN (AG_ROWS * AG_ROW)
#define AG_TILE (AG_GROUP * AG_ROWS * AG_PACK)

#define AG_JOIN(a, b) ag_join(a, b AG_PASS_SCOPE)
#ifndef AG_WORDS
#define AG_WORDS ((sizeof(AgValue) + 3) / 4)
#endif

#if AG_HAS_INITIAL
#define AG_INITIAL , AgValue ag_initial
#define AG_PASS_INITIAL , ag_initial
#else
#define AG_INITIAL
#define AG_PASS_INITIAL
#endif

typedef union {
    AgValue value;
    uint words[(sizeof(AgValue) + 3) / 4];
} AgWords;

typedef struct __attribute__((aligned(AG_INPUT_ALIGNMENT))) {
    AgInput at[AG_PACK];
} AgInputPack;

/* What a pass goes over: the input, or values that an earlier one left. The first `whole` elements
 * may be moved in packs. Each group takes `steps` tiles. */
#define AG_PASS global const void *input, ulong count, ulong whole, uint steps
#define AG_PASS_PASS input, count, whole, steps

/* `room` and `selected` are for a selection, and for a reduction of runs. In a fold that looks
 * back, `carries` is the board, and `steps` says how many tiles ahead a group prefetches. */
#define AG_TARGET global void *output, global void *carries, ulong room, global ulong *selected
#define AG_PASS_TARGET output, carries, room, selected

#define AG_DEFINE_FROM_LANE(name, Type)                                              \
    AG_INLINE Type name(Type value, uint lane) {                                     \
        union {                                                                      \
            Type value;                                                              \
            uint words[(sizeof(Type) + 3) / 4];                                      \
        } both = {value};                                                            \
        if (AG_WIDTH == 1)                                                           \
            return value;                                                            \
        AG_EACH (word, (sizeof(Type) + 3) / 4)                                       \
            both.words[word] = sub_group_shuffle(both.words[word], lane % AG_WIDTH); \
        return both.value;                                                           \
    }

AG_DEFINE_FROM_LANE(ag_from_lane, AgValue)

/* Gives lane 0 the join of the first `lanes`. */
AG_INLINE AgValue ag_join_lanes(AgValue value, uint lanes AG_SCOPE) {
    AG_EACH (level, AG_WIDTH_BITS) {
        AgValue other = ag_from_lane(value, AG_LANE + (1 << level));
        if (AG_LANE + (1 << level) < lanes)
            value = AG_JOIN(value, other);
    }
    return value;
}

/* A join that may still be empty. */
typedef struct {
    AgValue value;
    bool is_there;
} AgMaybe;

AG_INLINE AgMaybe ag_nothing(void) {
    AgMaybe nothing;
    nothing.is_there = false;
    return nothing;
}

AG_INLINE AgMaybe ag_extend(AgMaybe before, AgValue value AG_SCOPE) {
    before.value = before.is_there ? AG_JOIN(before.value, value) : value;
    before.is_there = true;
    return before;
}
#define AG_EXTEND(before, value) ag_extend(before, value AG_PASS_SCOPE)

#if AG_HAS_INITIAL
#define AG_START AG_EXTEND(ag_nothing(), ag_initial)
#else
#define AG_START ag_nothing()
#endif

/* Of the group's sub-groups. The first has no earlier ones. */
typedef struct {
    AgValue all, earlier;
} AgSums;

AG_INLINE AgSums ag_sums_of(local const AgValue *totals AG_SCOPE) {
    AgSums sums;
    sums.all = sums.earlier = totals[0];
    AG_EACH (other, AG_SUB_GROUPS - 1) {
        if (other + 1 == AG_SUB_GROUP)
            sums.earlier = sums.all;
        sums.all = AG_JOIN(sums.all, totals[other + 1]);
    }
    return sums;
}

AG_INLINE AgSums ag_join_sub_groups(local AgValue *totals, AgValue own AG_SCOPE) {
    if (!AG_LANE)
        totals[AG_SUB_GROUP] = own;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return ag_sums_of(totals AG_PASS_SCOPE);
}

AG_INLINE AgValue ag_fetch(bool is_input, global const void *input, ulong i AG_SCOPE) {
    if (!is_input)
        return ((global const AgValue *)input)[i];
    return ag_lift(ag_element_of(((global const AgInput *)input)[i]), i AG_PASS_SCOPE);
}

AG_INLINE void ag_lift_pack(AgValue *values, AgInputPack pack, ulong first AG_SCOPE) {
    AG_EACH (k, AG_PACK)
        values[k] = ag_lift(ag_element_of(pack.at[k]), first + k AG_PASS_SCOPE);
}

/* If both ways loaded every element, NVIDIA's OpenCL would merge them and lose the wide loads. */
AG_INLINE void ag_load(AgValue *values, bool is_input, bool is_whole, global const void *input,
                       ulong first, ulong count AG_SCOPE) {
    if (is_input && is_whole) {
        AgInputPack pack = *(global const AgInputPack *)((global const AgInput *)input + first);
        ag_lift_pack(values, pack, first AG_PASS_SCOPE);
        return;
    }
    AgValue last = ag_fetch(is_input, input, is_whole ? first : count - 1 AG_PASS_SCOPE);
    AG_EACH (k, AG_PACK)
        values[k] = is_whole || first + k < count
                        ? ag_fetch(is_input, input, first + k AG_PASS_SCOPE)
                        : last;
}
