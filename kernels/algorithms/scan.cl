/* What scan_once.cl and scan_in_steps.cl share. With AG_SELECTS, terms are 0 or 1 and the scan
 * gives places. */

typedef struct __attribute__((aligned(AG_OUTPUT_ALIGNMENT))) {
    AgOutput at[AG_PACK];
} AgOutputPack;

/* Gives the sub-group's total. `starts` have each pack's own, and get what the sub-group has before
 * the pack, which for lane 0's first is nothing. */
AG_INLINE AgValue ag_scan_packs(AgValue *starts AG_SCOPE) {
    AgValue total;
    AG_EACH (row, AG_ROWS) {
        AgValue value = starts[row];
        AG_EACH (level, AG_WIDTH_BITS) {
            AgValue other = ag_from_lane(value, AG_LANE - (1 << level));
            if (AG_LANE >= 1 << level)
                value = AG_JOIN(other, value);
        }
        if (row)
            value = AG_JOIN(total, value);
        AgValue other = ag_from_lane(value, AG_LANE - 1);
        starts[row] = AG_LANE || !row ? other : total;
        total = ag_from_lane(value, AG_WIDTH - 1);
    }
    return total;
}

/* `values` are the pack's inclusive results, and `start` comes before them. */
AG_INLINE void ag_store(const AgValue *values, AgValue start, bool is_input, bool is_whole,
                        ulong first, global const void *input, ulong count, AG_TARGET AG_SCOPE) {
    if (!is_input) {
        AG_EACH (k, AG_PACK)
            if (first + k < count)
                ((global AgValue *)output)[first + k] = values[k];
        return;
    }
#if AG_SELECTS
    AG_EACH (k, AG_PACK) {
        AgValue place = k ? values[k - 1] : start;
        if (first + k < count && values[k] != place && place < room)
            ((global AgInput *)output)[place] = ((global const AgInput *)input)[first + k];
        else if (AG_PARTITIONS && first + k < count && *selected + first + k - place < room)
            ((global AgInput *)output)[*selected + first + k - place] =
                ((global const AgInput *)input)[first + k];
        if (!AG_PARTITIONS && first + k + 1 == count)
            *selected = values[k];
    }
#elif defined AG_RUNS
    AG_EACH (k, AG_PACK)
        if (first + k < count)
            ag_store_run(values[k], k ? values[k - 1] : start, first + k, count, output, room,
                         selected AG_PASS_SCOPE);
#else
    AgOutputPack pack;
    AG_EACH (k, AG_PACK)
        pack.at[k] = AG_LOWER(!AG_EXCLUDES ? values[k] : k ? values[k - 1] : start);
    if (is_whole) {
        ((global AgOutputPack *)output)[first / AG_PACK] = pack;
        return;
    }
    AG_EACH (k, AG_PACK)
        if (first + k < count)
            ((global AgOutput *)output)[first + k] = pack.at[k];
#endif
}

AG_INLINE ulong ag_first_of(ulong tile) {
    return tile * AG_TILE + AG_SUB_GROUP * AG_SPAN + AG_LANE * AG_PACK;
}
