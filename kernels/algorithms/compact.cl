/* What the folds of one_pass.cl share. Each flags some elements of a tile: those that it chooses,
 * or those that start a run. A sub-group lines its results up in local memory, and writes them out
 * together.
 *
 * The user's part has AgMoved, an element or a key as words of AgWord, and AgWide, the words in
 * which a pack of those is read. */

/* The kernel's parameters. */
#define AG_CALL AG_PASS, AG_TARGET AG_SCOPE
#define AG_PASS_CALL AG_PASS_PASS, AG_PASS_TARGET AG_PASS_SCOPE

/* One bit for each of a work-item's elements. */
#if AG_ROWS * AG_PACK > 32
typedef ulong AgFlags;
#else
typedef uint AgFlags;
#endif
#define AG_FLAG(row, k) ((AgFlags)1 << ((row)*AG_PACK + (k)))
#define AG_ROWS_FLAGS(flags, row) ((uint)((flags) >> (row)*AG_PACK) & ((1u << AG_PACK) - 1))

#define AG_MOVED_WORDS (sizeof(AgMoved) / sizeof(AgWord))

#ifndef AG_TYPE_OF_ag_keys
typedef AgInput AgStoredKey;
#endif

typedef union {
    AgWide wide[AG_PACK * sizeof(AgMoved) / sizeof(AgWide)];
    AgMoved moved[AG_PACK];
    AgStoredKey at[AG_PACK];
} AgMovedPack;

/* A sub-group's part of a tile. */
typedef struct {
    ulong start;
    int length; /* of its elements that exist, which is negative if it starts past the end */
    bool is_whole;
} AgSpan;

AG_INLINE AgSpan ag_span(AgTicket ticket, ulong count, ulong whole) {
    AgSpan span;
    span.start = (ulong)ticket.number * AG_TILE + AG_SUB_GROUP * AG_SPAN;
    span.length = (int)min((long)(count - span.start), (long)AG_SPAN);
    span.is_whole = span.start + AG_SPAN <= whole;
    return span;
}

#define AG_OFFSET(row, k) ((int)((row)*AG_ROW + AG_LANE * AG_PACK + (k)))

/* Past the end, the last element stands in. */
AG_INLINE ulong ag_index(AgSpan span, int offset) {
    return span.start + min(offset, span.length - 1);
}

/* The flags of the work-item's elements that come before this offset. */
AG_INLINE AgFlags ag_flags_below(int offset) {
    uint lane_start = AG_LANE * AG_PACK, end = max(offset, 0);
    uint below = end / AG_ROW * AG_PACK + min(sub_sat(end % AG_ROW, lane_start), (uint)AG_PACK);
    return below < 8 * sizeof(AgFlags) ? ((AgFlags)1 << below) - 1 : ~(AgFlags)0;
}

/* A Pack is a union of `wide` words and of elements, which are its `member`. */
#define AG_DEFINE_LOAD(name, Pack, Wide, Element, member)                                         \
    AG_INLINE void name(Pack *packs, global const void *from, AgSpan span) {                      \
        enum { WORDS = AG_PACK * sizeof(Element) / sizeof(Wide) };                                \
        global const Element *elements = from;                                                    \
        global const Wide *wide = (global const Wide *)(elements + span.start) + AG_LANE * WORDS; \
        if (span.is_whole) {                                                                      \
            AG_EACH (row, AG_ROWS)                                                                \
                AG_EACH (word, WORDS)                                                             \
                    packs[row].wide[word] = wide[row * AG_WIDTH * WORDS + word];                  \
            return;                                                                               \
        }                                                                                         \
        Element last = elements[ag_index(span, AG_SPAN)];                                         \
        elements += span.start + AG_OFFSET(0, 0);                                                 \
        int left = span.length - AG_OFFSET(0, 0);                                                 \
        AG_EACH (row, AG_ROWS)                                                                    \
            AG_EACH (k, AG_PACK)                                                                  \
                packs[row].member[k] =                                                            \
                    (int)(row * AG_ROW + k) < left ? elements[row * AG_ROW + k] : last;           \
    }

AG_DEFINE_LOAD(ag_load_moved, AgMovedPack, AgWide, AgMoved, moved)

#ifdef AG_TYPE_OF_ag_keys
AG_DEFINE_FROM_LANE(ag_key_from_lane, AgKey)

AG_INLINE AgStoredKey ag_key_before(AgSpan span AG_SCOPE) {
    return ((global const AgStoredKey *)ag_with_ag_keys)[ag_index(span, span.start ? -1 : 0)];
}

/* Flags the keys that start a run. */
AG_INLINE AgFlags ag_flag_heads(const AgMovedPack *packs, AgStoredKey key_before,
                                AgSpan span AG_SCOPE) {
    AgFlags flags = !span.start && !AG_LANE;
    AgKey last = ag_key_of(key_before);
    AG_EACH (row, AG_ROWS) {
        AgKey own = ag_key_of(packs[row].at[AG_PACK - 1]);
        AgKey before = ag_key_from_lane(AG_LANE == AG_WIDTH - 1 ? last : own, AG_LANE - 1);
        last = own;
        AG_EACH (k, AG_PACK) {
            AgKey key = ag_key_of(packs[row].at[k]);
            if (!ag_same(before, key AG_PASS_SCOPE))
                flags |= AG_FLAG(row, k);
            before = key;
        }
    }
    return flags;
}
#endif

/* Returns how many flags the sub-group has. `ranks` get how many of them come before each pack.
 * Several rows' counts share a word, and so one scan. */
AG_INLINE uint ag_rank_flags(AgFlags flags, uint *ranks) {
    enum { BITS = AG_ROW < 256 ? 8 : 16, SHARE = 32 / BITS, MASK = (1 << BITS) - 1 };
    uint total = 0;
    AG_EACH (word, (AG_ROWS + SHARE - 1) / SHARE) {
        uint counts = 0;
        AG_EACH (part, SHARE)
            if (word * SHARE + part < AG_ROWS)
                counts += popcount(AG_ROWS_FLAGS(flags, word * SHARE + part)) << part * BITS;
        uint through = sub_group_scan_inclusive_add(counts);
        uint all = sub_group_broadcast(through, AG_WIDTH - 1);
        AG_EACH (part, SHARE) {
            if (word * SHARE + part < AG_ROWS) {
                ranks[word * SHARE + part] = total + ((through - counts) >> part * BITS & MASK);
                total += all >> part * BITS & MASK;
            }
        }
    }
    return total;
}

/* How many of that many results fit from `place` on. */
AG_INLINE uint ag_fitting(ulong place, uint results, ulong room) {
    return (uint)min(sub_sat(room, place), (ulong)results);
}

AG_INLINE void ag_write_moved(global void *output, ulong place, local const AgMoved *lined_up,
                              uint results, ulong room) {
    global AgWord *to = (global AgWord *)output + place * AG_MOVED_WORDS;
    local const AgWord *from = (local const AgWord *)lined_up;
    int words = ag_fitting(place, results, room) * AG_MOVED_WORDS, at = AG_LANE;
    /* Starting this far back, each store but the first begins a line of the cache. */
    at -= (uint)(place * AG_MOVED_WORDS) % AG_WIDTH;
    if (at >= 0 && at < words)
        to[at] = from[at];
    at += AG_WIDTH;
#pragma unroll 4
    for (; at < words; at += AG_WIDTH)
        to[at] = from[at];
}
