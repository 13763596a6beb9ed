/* A selection in one pass. With keys, it chooses the first of each run. A partition finds the count
 * of the chosen in `selected`, and puts the others after them. */

typedef struct {
    AgMovedPack packs[AG_ROWS];
    AgStoredKey key_before;
    AgFlags flags;
    uint ranks[AG_ROWS], chosen;
} AgOwn;

typedef struct {
    AgMoved at[AG_SPAN];
} AgLine;

AG_INLINE void ag_load_span(AgOwn *own, AgSpan span, AG_CALL) {
    ag_load_moved(own->packs, input, span);
#ifdef AG_TYPE_OF_ag_keys
    own->key_before = ag_key_before(span AG_PASS_SCOPE);
#endif
}

AG_INLINE AgValue ag_measure(AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
#ifdef AG_TYPE_OF_ag_keys
    AgFlags flags = ag_flag_heads(own->packs, own->key_before, span AG_PASS_SCOPE);
#else
    AgFlags flags = 0;
    AG_EACH (row, AG_ROWS)
        AG_EACH (k, AG_PACK)
            if (ag_where(ag_element_of(own->packs[row].at[k]),
                         ag_index(span, AG_OFFSET(row, k)) AG_PASS_SCOPE))
                flags |= AG_FLAG(row, k);
#endif
    own->flags = flags & ag_flags_below(span.length);
    return own->chosen = ag_rank_flags(own->flags, own->ranks);
}

AG_INLINE uint ag_hold(const AgOwn *own, local AgLine *line, AgSpan span, AG_CALL) {
    AG_EACH (row, AG_ROWS) {
        local AgMoved *next = line->at + own->ranks[row];
        local AgMoved *other = line->at + own->chosen + AG_OFFSET(row, 0) - own->ranks[row];
        AG_EACH (k, AG_PACK) {
            if (own->flags & AG_FLAG(row, k))
                *next++ = own->packs[row].moved[k];
            else if (AG_PARTITIONS)
                *other++ = own->packs[row].moved[k];
        }
    }
    return own->chosen;
}

AG_INLINE void ag_finish(local const AgLine *line, uint chosen, AgMaybe before, AgSpan span,
                         AG_CALL) {
    ulong place = before.is_there ? before.value : 0;
    ag_write_moved(output, place, line->at, chosen, room);
    if (AG_PARTITIONS && span.length > 0)
        ag_write_moved(output, *selected + span.start - place, line->at + chosen,
                       span.length - chosen, room);
    if (!AG_PARTITIONS && !AG_LANE && span.length > 0 && span.start + AG_SPAN >= count)
        *selected = place + chosen;
}
