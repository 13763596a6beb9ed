/* One pass of a radix sort. A group orders a tile by digit in local memory, and writes each digit's
 * run to its place. Elements and payloads then follow the keys through the same memory. Nothing is
 * prefetched, which on an H200 makes a sort of pairs slower. The user's part has:
 *
 *   AgPayload        what moves with the key, as words; if anything does
 *   AgHeld           holds a key, and later its place in the tile
 *   AG_IS_ARGSORT    whether the payloads start as the keys' indices, instead of being read
 *   AG_STAGED_BYTES  the largest size of element or payload that passes through local memory
 *   AG_BATCH         rows in one turn of a loop, since unrolling all would be slow to compile
 *   AG_READ_BATCH    the same for reading elements or payloads, which takes long to answer */

#define AG_HAS_FOLLOWERS (AG_HAS_ELEMENTS | AG_HAS_PAYLOAD)
#define AG_IS_STAGED(Type) (sizeof(Type) <= AG_STAGED_BYTES)

/* Each work-item looks after some neighbouring digits. */
#define AG_OWN_DIGITS (AG_DIGITS / AG_GROUP)
#define AG_EACH_OWN(own, digit) \
    for (uint own = 0, digit = AG_ITEM * AG_OWN_DIGITS; own < AG_OWN_DIGITS; own++, digit++)

typedef struct {
    union {
        AgBits keys[AG_TILE];
#if AG_HAS_ELEMENTS
        AgElement elements[AG_IS_STAGED(AgElement) ? AG_TILE : 1];
#endif
#if AG_HAS_PAYLOAD
        AgPayload payloads[AG_IS_STAGED(AgPayload) ? AG_TILE : 1];
#endif
        ushort origins[AG_HAS_FOLLOWERS ? AG_TILE : 1];
    };
    union {
        uint counts[AG_SUB_GROUPS][AG_DIGITS]; /* and then the next place in the tile for each */
        uchar digits[AG_HAS_FOLLOWERS ? AG_TILE : 1];
    };
    AgIndex shifts[AG_DIGITS]; /* from a place in the tile to one in the output */
    AgIndex sums[2][AG_SUB_GROUPS];
    uint tile;
} AgShared;

/* What a work-item knows of one of its digits. */
typedef struct {
    uint count, place; /* of the tile's run */
    AgIndex start;     /* of that run in the output */
} AgRun;

typedef struct {
    global const void *keys, *payloads;
    global void *sorted_keys, *sorted_payloads;
    global AgBoard *board;
    uint pass;
    AgTurn turn;
    uint tile, size;
    AgIndex first; /* the index of the tile's first key */
} AgPass;

/* Where in the tile a work-item's key comes from. A sub-group takes neighbouring rows. */
AG_INLINE uint ag_origin(uint row) {
    return (AG_SUB_GROUP * AG_ROWS + row) * AG_WIDTH + AG_LANE;
}

/* Whether that is within a short tile, for a row of the batch that starts at `first`. */
AG_INLINE bool ag_has_row(AgPass *p, uint first, uint row) {
    return (int)(row * AG_WIDTH) < (int)(p->size - ag_origin(first));
}

/* ---- Places in the output ------------------------------------------------------------------- */

/* Starts each run after all keys with lower digits. */
AG_INLINE void ag_start_runs(local AgShared *shared, AgRun *runs, global const AgIndex *totals) {
    AgIndex sum = 0;
    AG_EACH_OWN (own, digit)
        sum += totals[digit];
    sum = ag_sum_before(shared->sums[1], sum);
    AG_EACH_OWN (own, digit) {
        runs[own].start = sum;
        sum += totals[digit];
    }
}

#if AG_LOOKS_BACK
/* Tiles are handed out as groups ask, so a group waits only for groups that are running. An entry
 * has a count above two bits of state. Each pass moves the states on by two, so what the last pass
 * left reads as unpublished. */
enum { AG_UNPUBLISHED, AG_TILES_OWN, AG_ALL_SO_FAR };

AG_INLINE uint ag_state_flip(AgPass *p) {
    return p->turn.before % 2 * 2;
}

AG_INLINE global atomic_uint *ag_entry(AgPass *p, uint tile, uint digit) {
    return (global atomic_uint *)ag_entries(p->board) + tile * AG_DIGITS + digit;
}

AG_INLINE void ag_publish(AgPass *p, uint digit, uint state, uint count) {
    atomic_store_explicit(ag_entry(p, p->tile, digit), 4 * count + (state ^ ag_state_flip(p)),
                          memory_order_relaxed);
}

/* Tile 0 publishes only AG_ALL_SO_FAR, so this ends there at the latest. */
AG_INLINE uint ag_look_back(AgPass *p, uint digit) {
    uint tile = p->tile, sum = 0, state;
    do {
        uint seen = atomic_load_explicit(ag_entry(p, tile - 1, digit), memory_order_relaxed);
        state = (seen ^ ag_state_flip(p)) % 4;
        if (state != AG_UNPUBLISHED) {
            sum += seen / 4;
            tile--;
        }
    } while (state != AG_ALL_SO_FAR);
    return sum;
}
#endif

AG_INLINE void ag_find_shifts(local AgShared *shared, AgPass *p, AgRun *runs) {
    AG_EACH_OWN (own, digit) {
#if AG_LOOKS_BACK
        if (p->tile)
            runs[own].start = ag_look_back(p, digit);
        ag_publish(p, digit, AG_ALL_SO_FAR, runs[own].start + runs[own].count);
#endif
        shared->shifts[digit] = runs[own].start - runs[own].place;
        runs[own].start += runs[own].count;
    }
}

/* ---- Places in the tile --------------------------------------------------------------------- */

/* Each sub-group counts its own keys. */
AG_INLINE void ag_count_tile(local AgShared *shared, AgPass *p, const AgHeld *keys) {
    local uint *counts = shared->counts[AG_SUB_GROUP];
    AG_EACH (i, AG_DIGITS / AG_WIDTH)
        counts[i * AG_WIDTH + AG_LANE] = 0;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    AG_EACH (row, AG_ROWS)
        ag_count_one(&counts[ag_digit(keys[row], p->pass)]);
}

/* Turns each sub-group's counts into its first places. */
AG_INLINE void ag_place_runs(local AgShared *shared, AgPass *p, AgRun *runs) {
    uint place = 0;
    AG_EACH_OWN (own, digit) {
        runs[own].count = 0;
        AG_EACH (sub_group, AG_SUB_GROUPS)
            runs[own].count += shared->counts[sub_group][digit];
        place += runs[own].count;
#if AG_LOOKS_BACK
        if (p->tile)
            ag_publish(p, digit, AG_TILES_OWN, runs[own].count);
#endif
    }
    place = ag_sum_before(shared->sums[0], place);
    AG_EACH_OWN (own, digit) {
        runs[own].place = place;
        AG_EACH (sub_group, AG_SUB_GROUPS) {
            uint count = shared->counts[sub_group][digit];
            shared->counts[sub_group][digit] = place;
            place += count;
        }
    }
}

/* Lanes with one digit take that digit's next places, in their order. */
AG_INLINE uint ag_take_place(local uint *places, uint digit) {
#if AG_WIDTH > 1
    AgLanes peers = sub_group_match_byte(digit), earlier = ((AgLanes)1 << AG_LANE) - 1;
    uint place = places[digit] + (uint)popcount(peers & earlier);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (peers <= 2 * earlier + 1)
        places[digit] = place + 1;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    return place;
#else
    return places[digit]++;
#endif
}

/* Registers can't be indexed by a loop's counter, so the next batch moves to the front. The places
 * of the batch that is done go to the back. */
#define AG_NEXT_BATCH(held, places, batch)        \
    AG_EACH (row, AG_ROWS - (batch))              \
        held[row] = held[row + (batch)];          \
    AG_EACH (row, AG_HAS_FOLLOWERS ? (batch) : 0) \
    held[AG_ROWS - (batch) + row] = places[row]

/* Puts the keys in their places, and leaves those in `held`. */
AG_INLINE void ag_stage_keys(local AgShared *shared, AgPass *p, AgHeld *held) {
    AG_ROLLED for (uint done = 0; done < AG_ROWS; done += AG_BATCH) {
        uint places[AG_BATCH];
        AG_EACH (row, AG_BATCH)
            places[row] = ag_take_place(shared->counts[AG_SUB_GROUP], ag_digit(held[row], p->pass));
        AG_EACH (row, AG_BATCH)
            shared->keys[places[row]] = held[row];
        AG_NEXT_BATCH(held, places, AG_BATCH);
    }
}

/* ---- Moving --------------------------------------------------------------------------------- */

/* Writes the keys unless they are part of elements, and notes their digits for what follows. */
AG_INLINE void ag_write_keys(local AgShared *shared, AgPass *p) {
    AG_ROLLED for (uint done = AG_ITEM; done < p->size; done += AG_BATCH * AG_GROUP) {
        AgBits keys[AG_BATCH];
        AgIndex targets[AG_BATCH];
        AG_EACH (row, AG_BATCH) {
            keys[row] = (shared->keys + done)[row * AG_GROUP];
            targets[row] = shared->shifts[ag_digit(keys[row], p->pass)] + done + row * AG_GROUP;
        }
        AG_EACH (row, AG_BATCH) {
            if (AG_HAS_FOLLOWERS)
                (shared->digits + done)[row * AG_GROUP] = ag_digit(keys[row], p->pass);
            if (!AG_HAS_ELEMENTS && (!row || row * AG_GROUP < p->size - done))
                ((global AgBits *)p->sorted_keys)[targets[row]] = keys[row];
        }
    }
}

/* Defines how elements or payloads follow the keys. Small ones are read in order and staged in
 * their places. Of large ones only the origins are, and each is read when it is wanted.
 * Neighbouring work-items write neighbouring words. */
#define AG_FOLLOWER(Type, name, are_indices)                                                   \
    AG_INLINE void ag_stage_##name(local AgShared *shared, AgPass *p, AgHeld *held,            \
                                   global const Type *from) {                                  \
        AG_ROLLED for (uint done = 0; done < AG_ROWS; done += AG_READ_BATCH) {                 \
            Type own[AG_IS_STAGED(Type) ? AG_READ_BATCH : 1] = {0};                            \
            uint places[AG_READ_BATCH];                                                        \
            ulong first = p->first + ag_origin(done);                                          \
            AG_EACH (row, AG_IS_STAGED(Type) ? AG_READ_BATCH : 0) {                            \
                if (are_indices)                                                               \
                    own[row].words[0] = first + row * AG_WIDTH;                                \
                else if (ag_has_row(p, done, row))                                             \
                    own[row] = from[first + row * AG_WIDTH];                                   \
            }                                                                                  \
            AG_EACH (row, AG_READ_BATCH) {                                                     \
                places[row] = held[row];                                                       \
                if (AG_IS_STAGED(Type))                                                        \
                    shared->name[places[row]] = own[row];                                      \
                else                                                                           \
                    shared->origins[places[row]] = min(ag_origin(done + row), p->size - 1);    \
            }                                                                                  \
            AG_NEXT_BATCH(held, places, AG_READ_BATCH);                                        \
        }                                                                                      \
    }                                                                                          \
                                                                                               \
    AG_INLINE void ag_write_##name(local AgShared *shared, AgPass *p, global const Type *from, \
                                   global Type *to) {                                          \
        const uint words = sizeof(Type) / sizeof to->words[0], end = p->size * words;          \
        AG_ROLLED for (uint done = AG_ITEM; done < end; done += AG_BATCH * AG_GROUP) {         \
            Type##Word moved[AG_BATCH];                                                        \
            AgIndex targets[AG_BATCH];                                                         \
            AG_EACH (row, AG_BATCH) {                                                          \
                uint i = done + row * AG_GROUP, place = i / words;                             \
                moved[row] = AG_IS_STAGED(Type)                                                \
                                 ? shared->name[place].words[i % words]                        \
                                 : (from + p->first)[shared->origins[place]].words[i % words]; \
                targets[row] = shared->shifts[shared->digits[place]] + place;                  \
            }                                                                                  \
            AG_EACH (row, AG_BATCH) {                                                          \
                if (!row || row * AG_GROUP < end - done)                                       \
                    to[targets[row]].words[(done + row * AG_GROUP) % words] = moved[row];      \
            }                                                                                  \
        }                                                                                      \
    }

#define AG_FOLLOW(name, from, to)           \
    barrier(CLK_LOCAL_MEM_FENCE);           \
    ag_stage_##name(shared, p, held, from); \
    barrier(CLK_LOCAL_MEM_FENCE);           \
    ag_write_##name(shared, p, from, to)

#if AG_HAS_ELEMENTS
AG_FOLLOWER(AgElement, elements, false)
#endif
#if AG_HAS_PAYLOAD
AG_FOLLOWER(AgPayload, payloads, AG_IS_ARGSORT ? !p->turn.before : false)
#endif

AG_INLINE void ag_move_tile(local AgShared *shared, AgPass *p, AgRun *runs, AgIndex count) {
    AgHeld held[AG_ROWS];
    p->first = (AgIndex)p->tile * AG_TILE;
    p->size = min(count - p->first, (AgIndex)AG_TILE);
    ulong first = p->first + ag_origin(0);
    AG_EACH (row, AG_ROWS)
        held[row] = ag_has_row(p, 0, row) ? ag_key_at(p->keys, first + row * AG_WIDTH) : AG_LAST;
    ag_count_tile(shared, p, held);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_place_runs(shared, p, runs);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_stage_keys(shared, p, held);
    ag_find_shifts(shared, p, runs);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_write_keys(shared, p);
#if AG_HAS_ELEMENTS
    AG_FOLLOW(elements, p->keys, p->sorted_keys);
#endif
#if AG_HAS_PAYLOAD
    AG_FOLLOW(payloads, p->payloads, p->sorted_payloads);
#endif
}

/* Without looking back, each group takes `steps` tiles. */
AG_KERNEL ag_move_by_digit(AG_BUFFERS(keys), AG_BUFFERS(payloads), AgIndex count, uint steps,
                           AG_PLAN, global void *scratch) {
    global AgBoard *board = scratch;
    local AgShared shared;
    AgRun runs[AG_OWN_DIGITS] = {0};
    AgTurn turn = ag_turn(board->varying, pass, passes, is_in_place);
    AgPass p = {AG_SOURCE(keys, turn),
                AG_SOURCE(payloads, turn),
                AG_TARGET(keys, turn),
                AG_TARGET(payloads, turn),
                .board = board,
                pass,
                turn};
#if AG_LOOKS_BACK
    if (!AG_ITEM)
        shared.tile = atomic_inc(&board->tickets[pass]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!turn.runs)
        return;
    p.tile = shared.tile;
    if (!p.tile)
        ag_start_runs(&shared, runs, board->totals[pass]);
    ag_move_tile(&shared, &p, runs, count);
#else
    ag_start_runs(&shared, runs, board->totals[0]);
    AG_EACH_OWN (own, digit)
        runs[own].start += ag_entries(board)[digit * get_num_groups(0) + get_group_id(0)];
    uint first = get_group_id(0) * steps, tiles = turn.runs ? (count - 1) / AG_TILE + 1 : 0;
    for (p.tile = first; p.tile < min(first + steps, tiles); p.tile++) {
        ag_move_tile(&shared, &p, runs, count);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}
