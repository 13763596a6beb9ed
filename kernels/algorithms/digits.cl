/* What a radix sort does before it moves keys: it counts them by digit, and finds the passes to
 * skip. A digit is a byte of the ordered key. The user's part has:
 *
 *   AgIndex         the unsigned integer for a place
 *   AG_ROWS         keys for each work-item in a tile
 *   AG_COUNT_ROWS   keys that each work-item counts at a time
 *   AG_LOOKS_BACK   whether a tile learns its places from the tiles before it. Then one count
 * serves all passes. Otherwise each pass has its own, and no group waits for another. */

#define AG_DIGITS 256
#define AG_PASSES ((uint)sizeof(AgBits))
#define AG_ROLLED _Pragma("unroll 1")
#define AG_TILE (AG_GROUP * AG_ROWS)

/* It starts as zeros. The host knows its size. */
typedef struct {
    uint varying;    /* a bit for each pass in whose digit the keys differ */
    uint tickets[8]; /* how many tiles each pass has handed out */
    uint padding[55];
    AgIndex totals[AG_LOOKS_BACK ? 8 : 1][AG_DIGITS];
} AgBoard;

/* After the board, each tile or group has an entry for each digit. */
AG_INLINE global AgIndex *ag_entries(global AgBoard *board) {
    return (global AgIndex *)(board + 1);
}

AG_INLINE uint ag_digit(AgBits key, uint pass) {
    return (uint)(ag_ordered(key) >> 8 * pass) % AG_DIGITS;
}

/* ---- Which passes run ----------------------------------------------------------------------- */

/* Parameters that say which pass this is, of how many that the host launches. */
#define AG_PLAN uint pass, uint passes, uint is_in_place

typedef struct {
    bool runs;
    uint before, after; /* how many others do */
} AgTurn;

/* A pass is skipped if all keys share its digit. A sort in place must still end in the buffer that
 * the host expects, so it skips an even number. */
AG_INLINE AgTurn ag_turn(uint varying, AG_PLAN) {
    uint running = varying & ((1 << passes) - 1);
    running |= !running; /* the output must be written */
    if (is_in_place && (passes - popcount(running)) % 2)
        running |= running + 1; /* the lowest that didn't */
    AgTurn turn = {running >> pass & 1, popcount(running & ((1 << pass) - 1)),
                   popcount(running >> (pass + 1))};
    return turn;
}

/* The first pass reads `input`, the last writes `last`, and they take turns with `other`. */
#define AG_BUFFERS(name) \
    global void *name##_input, global void *name##_last, global void *name##_other
#define AG_SOURCE(name, turn) \
    (!(turn).before ? name##_input : (turn).after % 2 ? name##_last : name##_other)
#define AG_TARGET(name, turn) ((turn).after % 2 ? name##_other : name##_last)

/* ---- Counting ------------------------------------------------------------------------------- */

/* For a count that only one sub-group has. */
AG_INLINE void ag_count_one(local uint *count) {
    if (AG_WIDTH > 1)
        atomic_inc(count);
    else
        ++*count;
}

#if AG_LOOKS_BACK
/* Each of local memory's 32 banks has a column, for one pass. A sub-group's lanes count in
 * different columns at any time, so they never collide. */
#define AG_COLUMNS 32
#define AG_COUNT_AT(column, digit) ((digit)*AG_COLUMNS + (column))

/* What fills the last batch counts for the last digit, on whose total no place depends. */
AG_INLINE void ag_count(local uint *counts, const AgBits *keys, AgIndex left, uint pass) {
    AG_ROLLED for (uint step = 0; step < AG_PASSES; step++) {
        uint column = AG_ITEM % AG_COLUMNS ^ step;
        AG_EACH (row, AG_COUNT_ROWS)
            atomic_inc(counts + column + ag_digit(keys[row], column % AG_PASSES) * AG_COLUMNS);
    }
}

AG_INLINE void ag_report(local uint *counts, global AgBoard *board) {
    AG_ROLLED for (uint i = AG_ITEM; i < AG_PASSES * AG_DIGITS; i += AG_GROUP) {
        uint pass = i % AG_PASSES, digit = i / AG_PASSES, total = 0;
        AG_EACH (copy, AG_COLUMNS / AG_PASSES)
            total += counts[AG_COUNT_AT((copy + digit) * AG_PASSES % AG_COLUMNS + pass, digit)];
        if (total)
            atomic_add(&board->totals[pass][digit], total);
    }
}
#else
/* Each sub-group has a column. */
#define AG_COLUMNS AG_SUB_GROUPS
#define AG_COUNT_AT(column, digit) ((column)*AG_DIGITS + (digit))

AG_INLINE void ag_count(local uint *counts, const AgBits *keys, AgIndex left, uint pass) {
    AG_EACH (row, AG_COUNT_ROWS) {
        if (row * AG_GROUP < left)
            ag_count_one(&counts[AG_COUNT_AT(AG_SUB_GROUP, ag_digit(keys[row], pass))]);
    }
}

AG_INLINE void ag_report(local uint *counts, global AgBoard *board) {
    for (uint digit = AG_ITEM; digit < AG_DIGITS; digit += AG_GROUP) {
        uint total = 0;
        AG_EACH (column, AG_COLUMNS)
            total += counts[AG_COUNT_AT(column, digit)];
        ag_entries(board)[digit * get_num_groups(0) + get_group_id(0)] = total;
    }
}
#endif

/* Counts the keys from `first` to `end`, and gives the bits in which any differs from key 0. */
AG_INLINE AgBits ag_count_range(local uint *counts, global const void *elements, AgIndex first,
                                AgIndex end, uint pass) {
    AgBits model = ag_ordered(ag_key_at(elements, 0)), differences = 0;
    AG_ROLLED for (AgIndex i = first + AG_ITEM; i < end; i += AG_COUNT_ROWS * AG_GROUP) {
        AgBits keys[AG_COUNT_ROWS];
        AG_EACH (row, AG_COUNT_ROWS)
            keys[row] =
                row * AG_GROUP < end - i ? ag_key_at(elements, (ulong)i + row * AG_GROUP) : AG_LAST;
        AG_EACH (row, AG_COUNT_ROWS)
            differences |= row * AG_GROUP < end - i ? ag_ordered(keys[row]) ^ model : 0;
        ag_count(counts, keys, end - i, pass);
    }
    return differences;
}

/* Each group takes `share` keys. The count for pass 0 also finds which digits vary. */
AG_KERNEL ag_count_digits(AG_BUFFERS(keys), AgIndex count, AgIndex share, AG_PLAN,
                          global void *scratch) {
    global AgBoard *board = scratch;
    local uint counts[AG_COLUMNS * AG_DIGITS], varying;
    AgTurn turn = {true};
    if (!AG_LOOKS_BACK && pass)
        turn = ag_turn(board->varying, pass, passes, is_in_place);
    AG_ROLLED for (uint i = AG_ITEM; i < AG_COLUMNS * AG_DIGITS; i += AG_GROUP) counts[i] = 0;
    if (!AG_ITEM)
        varying = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    AgIndex first = get_group_id(0) * share;
    AgBits differences = ag_count_range(counts, AG_SOURCE(keys, turn), first,
                                        turn.runs ? min(first + share, count) : 0, pass);
    uint own = 0;
    AG_EACH (digit, AG_PASSES)
        own |= ((uchar)(differences >> 8 * digit) != 0) << digit;
    atomic_or(&varying, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!pass && !AG_ITEM)
        atomic_or(&board->varying, varying);
    ag_report(counts, board);
}

/* The sum of what the work-items before this one give. `sums` has room for each sub-group's. */
AG_INLINE ulong ag_sum_before(local ulong *sums, ulong own) {
    ulong sum = sub_group_scan_inclusive_add(own);
    if (AG_LANE == AG_WIDTH - 1)
        sums[AG_SUB_GROUP] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    AG_ROLLED for (uint other = 0; other < AG_SUB_GROUP; other++) sum += sums[other];
    return sum - own;
}

#if !AG_LOOKS_BACK
/* A group for each digit turns the counts of `groups` into the sums of those before them. */
AG_KERNEL ag_sum_counts(uint groups, global void *scratch) {
    global AgBoard *board = scratch;
    local ulong sums[AG_SUB_GROUPS];
    global AgIndex *counts = ag_entries(board) + get_group_id(0) * groups;
    uint share = (groups + AG_GROUP - 1) / AG_GROUP;
    uint first = AG_ITEM * share, end = min(first + share, groups);
    AgIndex sum = 0;
    for (uint i = first; i < end; i++)
        sum += counts[i];
    sum = ag_sum_before(sums, sum);
    for (uint i = first; i < end; i++) {
        AgIndex own = counts[i];
        counts[i] = sum;
        sum += own;
    }
    if (AG_ITEM == AG_GROUP - 1)
        board->totals[0][get_group_id(0)] = sum;
}
#endif
