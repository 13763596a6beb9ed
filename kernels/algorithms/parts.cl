/* What reduce_runs.cl and scan_lines.cl share. The element that starts a run is its head. */

/* A plain scan is one run, with no head. */
#ifndef AG_RUNS
typedef AgValue AgPart;
#define ag_join_parts ag_join

AG_INLINE AgPart ag_lift_part(AgElement x, ulong i, bool is_head AG_SCOPE) {
    return ag_lift(x, i AG_PASS_SCOPE);
}
#endif

AG_DEFINE_FROM_LANE(ag_part_from_lane, AgPart)
#define AG_JOIN_PARTS(a, b) ag_join_parts(a, b AG_PASS_SCOPE)

typedef union {
    AgInputWide wide[AG_PACK * sizeof(AgInput) / sizeof(AgInputWide)];
    AgInput at[AG_PACK];
} AgWidePack;

AG_DEFINE_LOAD(ag_load_inputs, AgWidePack, AgInputWide, AgInput, at)

/* A work-item's elements. */
typedef struct {
    AgWidePack inputs[AG_ROWS];
#ifdef AG_TYPE_OF_ag_keys
    AgMovedPack keys[AG_ROWS];
    AgStoredKey key_before;
#endif
    AgFlags heads;
    /* What each element's pack has of its run, up to the element itself. */
    AgPart parts[AG_ROWS][AG_PACK];
    /* What the span has of the run that is open before each pack. Lane 0's first has nothing. */
    AgPart opens[AG_ROWS];
    uint ranks[AG_ROWS], results; /* for reduce_runs.cl */
} AgOwn;

#define AG_IS_HEAD(own, row, k) (((own)->heads & AG_FLAG(row, k)) != 0)

AG_INLINE void ag_load_span(AgOwn *own, AgSpan span, AG_CALL) {
#ifdef AG_TYPE_OF_ag_keys
    own->key_before = ag_key_before(span AG_PASS_SCOPE);
    ag_load_moved(own->keys, ag_with_ag_keys, span);
#endif
    ag_load_inputs(own->inputs, input, span);
}

/* Returns what the span has of the run that is open at its end. */
AG_INLINE AgPart ag_scan_parts(AgOwn *own, AgSpan span AG_SCOPE) {
    AgPart open;
    AG_EACH (row, AG_ROWS) {
        AgPart tail;
        AG_EACH (k, AG_PACK) {
            bool is_head = AG_IS_HEAD(own, row, k);
            AgPart term = ag_lift_part(ag_element_of(own->inputs[row].at[k]),
                                       ag_index(span, AG_OFFSET(row, k)), is_head AG_PASS_SCOPE);
            own->parts[row][k] = tail = is_head || !k ? term : AG_JOIN_PARTS(tail, term);
        }
        /* A lane joins those back to the nearest one with a head. */
#ifdef AG_RUNS
        AgLanes headed = ag_votes(AG_ROWS_FLAGS(own->heads, row) != 0)
                         << (8 * sizeof(AgLanes) - 1 - AG_LANE);
#else
        AgLanes headed = 0;
#endif
        uint reach = min((uint)clz(headed), AG_LANE);
        AG_EACH (level, AG_WIDTH_BITS) {
            AgPart other = ag_part_from_lane(tail, AG_LANE - (1 << level));
            if (reach >= 1 << level)
                tail = AG_JOIN_PARTS(other, tail);
        }
        if (row && !headed)
            tail = AG_JOIN_PARTS(open, tail);
        AgPart other = ag_part_from_lane(tail, AG_LANE - 1);
        own->opens[row] = row && !AG_LANE ? open : other;
        open = ag_part_from_lane(tail, AG_WIDTH - 1);
    }
    return open;
}

/* Without this, NVIDIA's compiler keeps each flag in a register of its own from its first use. */
AG_INLINE void ag_forget_flags(AgOwn *own) {
#ifdef AG_RUNS
    own->heads = sub_group_shuffle(own->heads, AG_LANE);
#endif
}
