/* Makes a scan start afresh in each run, by putting an AgRun in the place of term.cl's AgValue. The
 * scope has ag_keys and maybe ag_firsts, or else ag_starts and ag_marks; and maybe ag_first, the
 * initial term. */

#define AG_RUNS
#define AG_OWN(name) ((AG_TYPE_OF_##name)ag_with_##name)

typedef AgValue AgPart; /* of one run */

typedef struct {
    AgPart last;       /* the join of the elements since the last start of a run */
    AgRunCount starts; /* of runs */
} AgRun;

/* Its words of 32 bits, without the padding at its end. `starts` has the last one or two. */
#define AG_STARTS_WORDS (sizeof(AgRunCount) / 4)
#define AG_WORDS (((sizeof(AgPart) - 1) / sizeof(AgRunCount) + 2) * AG_STARTS_WORDS)

#ifdef AG_TYPE_OF_ag_starts
/* It counts from 1, and is 0 before the first. */
AG_INLINE ulong ag_segment(ulong i AG_SCOPE) {
    global const ulong *marks = AG_OWN(ag_marks) + i / AG_MARK_SPACING;
    return ag_rank(ag_with_ag_starts, sizeof *AG_OWN(ag_starts), marks[0], marks[1], i);
}

AG_INLINE bool ag_starts_segment(ulong i AG_SCOPE) {
    ulong segment = ag_segment(i AG_PASS_SCOPE);
    return !i || (segment && (ulong)AG_OWN(ag_starts)[segment - 1] == i);
}
#define AG_STARTS_RUN(i) ag_starts_segment(i AG_PASS_SCOPE)
#define AG_PLACE_OF(run, i) (ag_segment(i AG_PASS_SCOPE) - 1)
#else
#define AG_PLACE_OF(run, i) ((ulong)(run).starts - 1)
#endif

AG_INLINE AgPart ag_join_parts(AgPart a, AgPart b AG_SCOPE) {
    return ag_join(a, b AG_PASS_SCOPE);
}

AG_INLINE AgPart ag_lift_part(AgElement x, ulong i, bool starts_run AG_SCOPE) {
    AgPart part = ag_lift(x, i AG_PASS_SCOPE);
#ifdef AG_TYPE_OF_ag_first
    if (starts_run)
        part = ag_join(ag_with_ag_first, part AG_PASS_SCOPE);
#endif
    return part;
}

AG_INLINE AgRun ag_lift_run(AgElement x, ulong i AG_SCOPE) {
    AgRun run;
    run.starts = AG_STARTS_RUN(i);
    run.last = ag_lift_part(x, i, run.starts AG_PASS_SCOPE);
    return run;
}

AG_INLINE AgRun ag_join_runs(AgRun a, AgRun b AG_SCOPE) {
    if (!b.starts)
        b.last = ag_join(a.last, b.last AG_PASS_SCOPE);
    b.starts += a.starts;
    return b;
}

#if AG_REDUCES_RUNS
/* The run ends with element i. */
AG_INLINE void ag_store_total(AgRun run, ulong i, global AgOutput *output, ulong room AG_SCOPE) {
    ulong place = AG_PLACE_OF(run, i);
    if (place < room)
        output[place] = AG_LOWER(run.last);
}
#endif

/* `run` is element i's inclusive result, and `before` is that of the one before, if there is one.
 */
AG_INLINE void ag_store_run(AgRun run, AgRun before, ulong i, ulong count, global AgOutput *output,
                            ulong room, global ulong *runs AG_SCOPE) {
    bool is_first = !i || run.starts != before.starts;
#if AG_REDUCES_RUNS
    if (i && is_first)
        ag_store_total(before, i - 1, output, room AG_PASS_SCOPE);
    if (i + 1 == count)
        ag_store_total(run, i, output, room AG_PASS_SCOPE);
    if (i + 1 == count && runs)
        *runs = run.starts;
#ifdef AG_TYPE_OF_ag_firsts
    if (is_first && run.starts <= room)
        ((global AgStoredKey *)ag_with_ag_firsts)[run.starts - 1] =
            ((global const AgStoredKey *)ag_with_ag_keys)[i];
#endif
#elif AG_EXCLUDES
    output[i] = AG_LOWER(is_first ? ag_with_ag_first : before.last);
#else
    output[i] = AG_LOWER(run.last);
#endif
}

#undef ag_lift
#undef ag_join
#define AgValue AgRun
#define ag_lift ag_lift_run
#define ag_join ag_join_runs
