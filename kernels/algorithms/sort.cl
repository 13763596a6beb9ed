/* One pass of a radix sort. A group orders a tile by digit in local memory, and writes each digit's
 * run to its place. Elements and payloads then follow the keys through the same memory. Nothing is
 * prefetched or given a hint for the cache, which on an H200 makes a sort of pairs slower. The
 * user's part has:
 *
 *   AgPayload        what moves with the key, as words; if anything does
 *   AgHeld           holds a key, and later its place in the tile
 *   AG_IS_ARGSORT    whether the payloads start as the keys' indices, instead of being read
 *   AG_STAGED_BYTES  the largest size of element or payload that passes through local memory
 *   AG_WINDOWS       in how many parts a tile of them does so
 *   AG_BATCH         rows in one turn of a loop, since unrolling all would be slow to compile */

#define AG_HAS_FOLLOWERS (AG_HAS_ELEMENTS | AG_HAS_PAYLOAD)
#define AG_IS_STAGED(Type) (sizeof(Type) <= AG_STAGED_BYTES)
#define AG_WINDOW (AG_TILE / AG_WINDOWS)

/* Each of the first work-items looks after some neighbouring digits. */
#define AG_OWN_DIGITS ((AG_DIGITS + AG_GROUP - 1) / AG_GROUP)
#if AG_GROUP > AG_DIGITS
#define AG_EACH_OWN(own, digit) \
    for (uint own = 0, digit = AG_ITEM; !own && digit < AG_DIGITS; own++)
#else
#define AG_EACH_OWN(own, digit) \
    for (uint own = 0, digit = AG_ITEM * AG_OWN_DIGITS; own < AG_OWN_DIGITS; own++, digit++)
#endif

typedef struct {
    union {
        uint counts[AG_SUB_GROUPS][AG_DIGITS];
        AgBits keys[AG_TILE];
#if AG_HAS_ELEMENTS
        AgElement elements[AG_IS_STAGED(AgElement) ? AG_WINDOW : 1];
#endif
#if AG_HAS_PAYLOAD
        AgPayload payloads[AG_IS_STAGED(AgPayload) ? AG_WINDOW : 1];
#endif
        ushort origins[AG_HAS_FOLLOWERS ? AG_WINDOW : 1];
    };
    union {
        ushort places[AG_SUB_GROUPS][AG_DIGITS]; /* the next in the tile for each */
        uchar digits[AG_HAS_FOLLOWERS ? AG_TILE : 1];
    };
    AgIndex shifts[AG_DIGITS]; /* from a place in the tile to one in the output */
    ulong sums[AG_SUB_GROUPS];
    uint tile;
} AgShared;

/* What a work-item knows of one of its digits. */
typedef struct {
    uint count, place; /* of the tile's run */
    AgIndex start;     /* of that run in the output */
    AgIndex total;     /* from the pass's totals */
} AgRun;

typedef struct {
    global const void *keys, *payloads;
    global void *sorted_keys, *sorted_payloads;
    global AgBoard *board;
    uint pass;
    AgTurn turn;
    global const AgIndex *totals; /* of each digit, or null once the runs' starts have them */
    uint tile, size;
    AgIndex first; /* the index of the tile's first key */
} AgPass;

/* Where in the tile a work-item's key comes from. A sub-group takes neighbouring rows. */
AG_INLINE uint ag_origin(uint row) {
    return (AG_SUB_GROUP * AG_ROWS + row) * AG_WIDTH + AG_LANE;
}

/* Whether that is within a short tile. */
AG_INLINE bool ag_has_row(AgPass *p, uint row) {
    return (int)(row * AG_WIDTH) < (int)(p->size - ag_origin(0));
}

/* ---- Places in the output ------------------------------------------------------------------- */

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

/* Turns each sub-group's counts into its first places, and with totals starts each run after all
 * keys with lower digits. One sum does both, with the places in its low 16 bits. */
AG_INLINE void ag_place_runs(local AgShared *shared, AgPass *p, AgRun *runs) {
    ulong sum = 0;
    AG_EACH_OWN (own, digit) {
        runs[own].count = 0;
        AG_EACH (sub_group, AG_SUB_GROUPS)
            runs[own].count += shared->counts[sub_group][digit];
        runs[own].total = p->totals ? p->totals[digit] : 0;
        sum += (ulong)runs[own].total << 16 | runs[own].count;
#if AG_LOOKS_BACK
        if (p->tile)
            ag_publish(p, digit, AG_TILES_OWN, runs[own].count);
#endif
    }
    sum = ag_sum_before(shared->sums, sum);
    AG_EACH_OWN (own, digit) {
        uint place = runs[own].place = (ushort)sum;
        runs[own].start += sum >> 16;
        sum += (ulong)runs[own].total << 16 | runs[own].count;
        AG_EACH (sub_group, AG_SUB_GROUPS) {
            shared->places[sub_group][digit] = place;
            place += shared->counts[sub_group][digit];
        }
    }
}

/* Lanes with one digit take that digit's next places, in their order. */
AG_INLINE uint ag_take_place(local ushort *places, uint digit) {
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

/* Puts the keys in their places, and leaves those in `held`. Registers can't be indexed by a loop's
 * counter, so after each batch the next moves to the front, and its own places to the back. */
AG_INLINE void ag_stage_keys(local AgShared *shared, AgPass *p, AgHeld *held) {
    AG_ROLLED for (uint done = 0; done < AG_ROWS; done += AG_BATCH) {
        uint places[AG_BATCH];
        AG_EACH (row, AG_BATCH)
            places[row] = ag_take_place(shared->places[AG_SUB_GROUP], ag_digit(held[row], p->pass));
        AG_EACH (row, AG_BATCH)
            shared->keys[places[row]] = held[row];
        AG_EACH (row, AG_ROWS - AG_BATCH)
            held[row] = held[row + AG_BATCH];
        AG_EACH (row, AG_HAS_FOLLOWERS ? AG_BATCH : 0)
            held[AG_ROWS - AG_BATCH + row] = places[row];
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
    AG_INLINE void ag_read_##name(AgPass *p, global const Type *from, Type *own) {             \
        ulong first = p->first + ag_origin(0);                                                 \
        AG_EACH (row, AG_IS_STAGED(Type) ? AG_ROWS : 0) {                                      \
            if (are_indices)                                                                   \
                own[row].words[0] = first + row * AG_WIDTH;                                    \
            else if (ag_has_row(p, row))                                                       \
                own[row] = from[first + row * AG_WIDTH];                                       \
        }                                                                                      \
    }                                                                                          \
                                                                                               \
    AG_INLINE void ag_stage_##name(local AgShared *shared, AgPass *p, const AgHeld *places,    \
                                   const Type *own, uint window) {                             \
        AG_EACH (row, AG_ROWS) {                                                               \
            uint slot = (uint)places[row] - window;                                            \
            if (AG_WINDOWS > 1 ? slot >= AG_WINDOW : false)                                    \
                continue;                                                                      \
            if (AG_IS_STAGED(Type))                                                            \
                shared->name[slot] = own[row];                                                 \
            else                                                                               \
                shared->origins[slot] = min(ag_origin(row), p->size - 1);                      \
        }                                                                                      \
    }                                                                                          \
                                                                                               \
    AG_INLINE void ag_write_##name(local AgShared *shared, AgPass *p, global const Type *from, \
                                   global Type *to, uint window) {                             \
        const uint words = sizeof(Type) / sizeof to->words[0];                                 \
        const uint end = (clamp(p->size, window, window + AG_WINDOW) - window) * words;        \
        AG_ROLLED for (uint done = AG_ITEM; done < end; done += AG_BATCH * AG_GROUP) {         \
            Type##Word moved[AG_BATCH];                                                        \
            AgIndex targets[AG_BATCH];                                                         \
            AG_EACH (row, AG_BATCH) {                                                          \
                uint i = done + row * AG_GROUP, slot = i / words, place = window + slot;       \
                moved[row] = AG_IS_STAGED(Type)                                                \
                                 ? shared->name[slot].words[i % words]                         \
                                 : (from + p->first)[shared->origins[slot]].words[i % words];  \
                targets[row] = shared->shifts[shared->digits[place]] + place;                  \
            }                                                                                  \
            AG_EACH (row, AG_BATCH) {                                                          \
                if (!row || row * AG_GROUP < end - done)                                       \
                    to[targets[row]].words[(done + row * AG_GROUP) % words] = moved[row];      \
            }                                                                                  \
        }                                                                                      \
    }

/* A work-item's own, while they wait to be staged. */
#define AG_OWN_ROWS(Type) (AG_IS_STAGED(Type) ? AG_ROWS : 1)

#define AG_FOLLOW(name, from, to)                                            \
    AG_ROLLED for (uint window = 0; window < AG_TILE; window += AG_WINDOW) { \
        barrier(CLK_LOCAL_MEM_FENCE);                                        \
        ag_stage_##name(shared, p, held, name, window);                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                        \
        ag_write_##name(shared, p, from, to, window);                        \
    }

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
        held[row] = ag_has_row(p, row) ? ag_key_at(p->keys, first + row * AG_WIDTH) : AG_LAST;
    ag_count_tile(shared, p, held);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_place_runs(shared, p, runs);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_stage_keys(shared, p, held);
#if AG_HAS_PAYLOAD
    /* Wide keys have just left registers free, so small payloads can arrive during the wait. */
    const bool is_early = (sizeof(AgBits) > 4) & (AG_WINDOWS == 1) & !AG_HAS_ELEMENTS;
    AgPayload payloads[AG_OWN_ROWS(AgPayload)];
    if (is_early)
        ag_read_payloads(p, p->payloads, payloads);
#endif
    ag_find_shifts(shared, p, runs);
    barrier(CLK_LOCAL_MEM_FENCE);
    ag_write_keys(shared, p);
#if AG_HAS_ELEMENTS
    AgElement elements[AG_OWN_ROWS(AgElement)];
    ag_read_elements(p, p->keys, elements);
    AG_FOLLOW(elements, p->keys, p->sorted_keys)
#endif
#if AG_HAS_PAYLOAD
    if (!is_early)
        ag_read_payloads(p, p->payloads, payloads);
    AG_FOLLOW(payloads, p->payloads, p->sorted_payloads)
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
    p.totals = p.tile ? 0 : board->totals[pass];
    ag_move_tile(&shared, &p, runs, count);
#else
    p.totals = board->totals[0];
    AG_EACH_OWN (own, digit)
        runs[own].start = ag_entries(board)[digit * get_num_groups(0) + get_group_id(0)];
    uint first = get_group_id(0) * steps, tiles = turn.runs ? (count - 1) / AG_TILE + 1 : 0;
    for (p.tile = first; p.tile < min(first + steps, tiles); p.tile++) {
        ag_move_tile(&shared, &p, runs, count);
        p.totals = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
}
