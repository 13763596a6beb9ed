/* Matches a record's fields to a struct's by name, and works out where each byte goes. */
#include "types/repack.h"

#include <stdatomic.h>
#include <stdlib.h>

/* One of the struct's fields, and its namesake in the record. */
typedef struct Pair {
    const ag_field *wanted, *given;
    bool is_rigid; /* the field's bytes keep their order and distances */
} Pair;

typedef struct Planner {
    Arena *arena;
    const ag_struct *record, *wanted;
    Plan draft;
    Pair *pairs; /* for each of the struct's fields */
    LIST(ag_run) runs;
    LIST(BitMove) moves;
    bool is_rigid; /* so far, the field that is being matched */
    Plan *kept;
} Planner;

static void add_run(Planner *p, ag_run run) {
    ag_run *last = p->runs.count ? &p->runs.items[p->runs.count - 1] : NULL;
    if (last && last->in_record + last->bytes == run.in_record &&
        last->in_struct + last->bytes == run.in_struct)
        last->bytes += run.bytes;
    else
        LIST_PUSH(p->arena, p->runs, run);
}

/* ---- Numbers -------------------------------------------------------------------------------- */

/* A field as an array of scalars, in which a vector's lanes are the last axis. */
typedef struct Numbers {
    ag_type scalar;
    size_t rank, shape[MAX_RANK + 1], count;
    bool is_gapped; /* a 3-vector's padding follows every third one */
} Numbers;

static Numbers numbers_of(const ag_field *field) {
    size_t lanes = ag_type_lanes(field->type);
    Numbers numbers = {type_depth(field->type) ? AG_U64 : ag_type_scalar(field->type),
                       .count = field->size / ag_type_size(field->type) * lanes,
                       .is_gapped = lanes == 3};
    for (; numbers.rank < field->rank; numbers.rank++)
        numbers.shape[numbers.rank] = field->shape[numbers.rank];
    if (lanes > 1)
        numbers.shape[numbers.rank++] = lanes;
    return numbers;
}

static bool shapes_agree(const Planner *p, const Numbers *given, const Numbers *wanted) {
    if (p->draft.flags & AG_MATCH_ANY_SHAPE)
        return given->count == wanted->count;
    return given->rank == wanted->rank &&
           memcmp(given->shape, wanted->shape, given->rank * sizeof(size_t)) == 0;
}

static bool scalars_agree(ag_type given, ag_type wanted, bool is_enum) {
    if (given == AG_BYTES)
        return wanted == AG_I8 || wanted == AG_U8;
    return given == wanted ||
           (is_enum && scalar_is_integer(type_scalar(given)) &&
            scalar_is_integer(type_scalar(wanted)) && ag_type_size(given) == ag_type_size(wanted));
}

static bool match_numbers(Planner *p, const ag_field *given, const ag_field *wanted) {
    Numbers ours = numbers_of(given);
    Numbers theirs = numbers_of(wanted);
    size_t size = ag_type_size(theirs.scalar);
    if (theirs.is_gapped && ours.rank > 1 && ours.shape[ours.rank - 1] == 4) {
        ours.shape[ours.rank - 1] = 3; /* Rows of four have their padding already. */
        ours.count = ours.count / 4 * 3;
        ours.is_gapped = true;
    }
    if (!scalars_agree(ours.scalar, theirs.scalar,
                       (given->flags | wanted->flags) & AG_FIELD_ENUM) ||
        !shapes_agree(p, &ours, &theirs))
        return false;
    p->is_rigid = ours.is_gapped == theirs.is_gapped || theirs.count == 3;
    if (ours.is_gapped == theirs.is_gapped)
        add_run(p, (ag_run){given->offset, wanted->offset, wanted->size});
    for (size_t row = 0; ours.is_gapped != theirs.is_gapped && row < theirs.count / 3; row++)
        add_run(p, (ag_run){given->offset + row * (3 + ours.is_gapped) * size,
                            wanted->offset + row * (3 + theirs.is_gapped) * size, 3 * size});
    return true;
}

static Bits bits_of(const ag_field *field) {
    return (Bits){field_start(field),
                  field_width(field) ? field_width(field) : 8 * (unsigned)field->size,
                  scalar_is_signed_integer(type_scalar(field->type))};
}

/* How many bits its values have beside a sign; -1 for what is not one integer. */
static int magnitude_bits(const ag_field *field) {
    Bits bits = bits_of(field);
    bool is_one = field_width(field) || field->size == ag_type_size(ag_type_scalar(field->type));
    return !is_one                                       ? -1
           : field->type == AG_BOOL                      ? 1
           : scalar_is_integer(type_scalar(field->type)) ? (int)bits.width - bits.is_signed
                                                         : -1;
}

static bool match_bits(Planner *p, const ag_field *given, const ag_field *wanted) {
    BitMove move = {bits_of(given), bits_of(wanted), wanted->name};
    if (magnitude_bits(wanted) < 0 || magnitude_bits(given) < magnitude_bits(wanted) ||
        move.in_record.is_signed < move.in_struct.is_signed)
        return false;
    LIST_PUSH(p->arena, p->moves, move);
    p->is_rigid = false;
    return true;
}

/* ---- Structs and raw bytes ------------------------------------------------------------------ */

static const char *path_into(const Planner *p, const ag_field *field, const char *inner_path) {
    return inner_path ? arena_printf(p->arena, "%s.%s", field->name, inner_path) : NULL;
}

static void repeat_plan(Planner *p, const Plan *inner, size_t in_record, size_t in_struct) {
    for (size_t i = 0; i < inner->shown.run_count; i++) {
        ag_run run = inner->shown.runs[i];
        add_run(p, (ag_run){in_record + run.in_record, in_struct + run.in_struct, run.bytes});
    }
    for (size_t i = 0; i < inner->move_count; i++) {
        BitMove move = inner->moves[i];
        move.in_record.start.byte += in_record;
        move.in_struct.start.byte += in_struct;
        LIST_PUSH(p->arena, p->moves, move);
    }
}

static bool match_structs(Planner *p, const ag_field *given, const ag_field *wanted) {
    Numbers ours = numbers_of(given);
    Numbers theirs = numbers_of(wanted);
    ag_repacking *shown = &p->draft.shown;
    if (!shapes_agree(p, &ours, &theirs))
        return false;
    const Plan *inner =
        plan_for(ag_type_struct(given->type), ag_type_struct(wanted->type), p->draft.flags);
    if (!inner) {
        p->arena->exhausted(p->arena);
        return false;
    }
    if (inner->shown.mismatch) {
        shown->mismatch = path_into(p, wanted, inner->shown.mismatch);
        p->draft.mismatch = inner->mismatch;
        return false;
    }
    if (!shown->spare)
        shown->spare = path_into(p, given, inner->shown.spare);
    if (!shown->unfilled)
        shown->unfilled = path_into(p, wanted, inner->shown.unfilled);
    p->is_rigid = inner->shown.moves_nothing;
    if (inner->shown.moves_nothing && !inner->shown.spare)
        add_run(p, (ag_run){given->offset, wanted->offset, wanted->size});
    else
        for (size_t i = 0; i < theirs.count; i++)
            repeat_plan(p, inner, given->offset + i * ag_type_size(given->type),
                        wanted->offset + i * ag_type_size(wanted->type));
    return true;
}

/* Whether it is a union, or a struct of nothing but bit-fields, or one whose fields are unknown. */
static bool needs_no_field(const ag_struct *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (!field_is_optional(&type->fields[i]))
            return false;
    return true;
}

/* For what the struct has as bytes, or may be given as bytes. */
static bool match_raw(Planner *p, const ag_field *given, const ag_field *wanted) {
    const ag_struct *record = ag_type_struct(given->type);
    bool takes_any = (wanted->type == AG_BYTES && !(wanted->flags & AG_FIELD_BITS)) ||
                     field_takes_raw_bytes(wanted);
    bool fits = takes_any ? !record || record->field_count == 1 || needs_no_field(record) ||
                                p->draft.flags & AG_MATCH_ANY_SHAPE
                          : given->type == AG_BYTES || (given->type == AG_U8 && given->rank);
    if (!fits || given->size != wanted->size || field_width(given))
        return false;
    add_run(p, (ag_run){given->offset, wanted->offset, wanted->size});
    return true;
}

static bool match_field(Planner *p, const ag_field *given, const ag_field *wanted) {
    const ag_struct *inner = ag_type_struct(wanted->type);
    if (inner && inner->field_count && ag_type_struct(given->type))
        return match_structs(p, given, wanted);
    if (field_takes_raw_bytes(wanted) && (inner || given->type == AG_BYTES))
        return match_raw(p, given, wanted);
    if (inner || wanted->type == AG_BYTES)
        return (!inner || needs_no_field(inner)) && match_raw(p, given, wanted);
    return (field_width(given) || field_width(wanted) ? match_bits : match_numbers)(p, given,
                                                                                    wanted);
}

/* ---- A whole struct ------------------------------------------------------------------------- */

static void refuse(Planner *p, const Pair *pair, const ag_field *rival) {
    if (p->draft.shown.mismatch) /* An inner struct has told more. */
        return;
    p->draft.shown.mismatch = pair->wanted->name;
    p->draft.mismatch = (Mismatch){pair->wanted, pair->given, p->record, rival};
}

/* Either the struct's bit-fields, or all its other fields. Returns whether none of them moves. */
static bool match_pairs(Planner *p, bool are_bit_fields) {
    bool are_in_place = true;
    for (Pair *pair = p->pairs; pair < p->pairs + p->wanted->field_count; pair++) {
        if (!(pair->wanted->flags & AG_FIELD_BITS) == are_bit_fields ||
            (!pair->given && field_is_optional(pair->wanted)))
            continue;
        p->is_rigid = true;
        if (!pair->given || !match_field(p, pair->given, pair->wanted)) {
            refuse(p, pair, NULL);
            return false;
        }
        pair->is_rigid = p->is_rigid;
        are_in_place &= pair->is_rigid && pair->given->offset == pair->wanted->offset;
    }
    return are_in_place;
}

/* A record may keep several bit-fields in one plain field, with the name of the first. */
static bool has_whole_words(const Planner *p) {
    bool lacks_one = false;
    for (const Pair *pair = p->pairs; pair < p->pairs + p->wanted->field_count; pair++) {
        const ag_field *wanted = pair->wanted;
        if (!(wanted->flags & AG_FIELD_BITS))
            continue;
        if (pair->given && (pair->given->offset != wanted->offset || AG_FIRST_BIT(wanted->flags)))
            return false;
        lacks_one |= !pair->given;
    }
    return lacks_one;
}

/* Otherwise two fields would compete for the same bytes, on the way there or back. */
static bool overlap_alike(const Pair *a, const Pair *b) {
    return (!fields_overlap(a->wanted, b->wanted) && !fields_overlap(a->given, b->given)) ||
           (a->is_rigid && b->is_rigid &&
            a->given->offset - a->wanted->offset == b->given->offset - b->wanted->offset);
}

static void check_unions(Planner *p) {
    for (const Pair *pair = p->pairs; pair < p->pairs + p->wanted->field_count; pair++) {
        if (!pair->given || !((pair->wanted->flags | pair->given->flags) & AG_FIELD_IN_UNION))
            continue;
        for (const Pair *earlier = p->pairs; earlier < pair; earlier++)
            if (earlier->given && !overlap_alike(earlier, pair))
                refuse(p, pair, earlier->wanted);
    }
}

/* Whether the record has all of one of the struct's fields: in any fields at the same place, if it
 * lies in place, or else in those with namesakes. */
static bool is_filled(const Planner *p, const ag_field *field, bool is_in_place) {
    const ag_struct *type = is_in_place ? p->record : p->wanted;
    BitPlace filled = field_start(field);
    for (size_t i = 0; i < type->field_count; i++) {
        const ag_field *other = &type->fields[i];
        if ((is_in_place || p->pairs[i].given) && !place_is_before(filled, field_start(other)) &&
            place_is_before(filled, field_end(other)))
            filled = field_end(other);
    }
    return !place_is_before(filled, field_end(field));
}

/* Whether the bytes of a record's field that has no namesake are the struct's all the same. */
static bool is_carried(const Planner *p, const ag_field *field, bool is_in_place) {
    if (!is_in_place && !(field->flags & AG_FIELD_IN_UNION))
        return false;
    for (const Pair *pair = p->pairs; pair < p->pairs + p->wanted->field_count; pair++)
        if (pair->given ? fields_overlap(field, pair->given)
                        : is_in_place && fields_overlap(field, pair->wanted))
            return true;
    return is_in_place && lies_in_left_out_gap(p->wanted, field);
}

/* Deals with the fields that only one side has. */
static void settle_others(Planner *p, bool is_in_place) {
    ag_repacking *shown = &p->draft.shown;
    for (size_t i = 0; i < p->wanted->field_count; i++) {
        const ag_field *field = &p->wanted->fields[i];
        if (!p->pairs[i].given && !shown->unfilled && !is_filled(p, field, is_in_place))
            shown->unfilled = field->name;
        if (is_in_place && !p->pairs[i].given)
            add_run(p, (ag_run){field->offset, field->offset, field->size});
    }
    for (size_t i = 0; i < p->record->field_count; i++) {
        const ag_field *field = &p->record->fields[i];
        const ag_field *namesake = field_namesake(p->wanted, field, i);
        if (namesake && p->pairs[namesake - p->wanted->fields].given)
            continue;
        if (!is_carried(p, field, is_in_place))
            shown->spare = shown->spare ? shown->spare : field->name;
        else if (is_in_place)
            add_run(p, (ag_run){field->offset, field->offset, field->size});
    }
}

static void match_fields(Planner *p) {
    ag_repacking *shown = &p->draft.shown;
    size_t count = p->wanted->field_count;
    bool is_in_place = p->record->size == p->wanted->size;
    p->pairs = ARENA_ARRAY(p->arena, Pair, count);
    for (size_t i = 0; i < count; i++)
        p->pairs[i] =
            (Pair){&p->wanted->fields[i], field_namesake(p->record, &p->wanted->fields[i], i)};
    is_in_place &= match_pairs(p, false);
    if (is_in_place && has_whole_words(p))
        for (size_t i = 0; i < count; i++)
            if (p->pairs[i].wanted->flags & AG_FIELD_BITS)
                p->pairs[i].given = NULL;
    is_in_place &= match_pairs(p, true);
    check_unions(p);
    if (shown->mismatch)
        return;
    settle_others(p, is_in_place);
    shown->moves_nothing = is_in_place;
}

/* ---- Keeping plans -------------------------------------------------------------------------- */

static void *append(char **end, const void *bytes, size_t size) {
    char *start = *end;
    *end += size;
    return size ? memcpy(start, bytes, size) : start;
}

/* Copies the draft, with all that it points to in scratch memory, into one allocation. */
static Plan *keep(Planner *p) {
    ag_repacking *shown = &p->draft.shown;
    const char **paths[] = {&shown->spare, &shown->unfilled, &shown->mismatch};
    size_t size = sizeof(Plan) + p->runs.count * sizeof(ag_run) + p->moves.count * sizeof(BitMove);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        size += *paths[i] ? strlen(*paths[i]) + 1 : 0;
    Plan *plan = malloc(size);
    if (!plan)
        return NULL;
    char *end = (char *)(plan + 1);
    shown->run_count = p->runs.count;
    shown->runs = append(&end, p->runs.items, p->runs.count * sizeof(ag_run));
    p->draft.move_count = p->moves.count;
    p->draft.moves = append(&end, p->moves.items, p->moves.count * sizeof(BitMove));
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        *paths[i] = *paths[i] ? append(&end, *paths[i], strlen(*paths[i]) + 1) : NULL;
    *plan = p->draft;
    return plan;
}

static void make_plan(Arena *arena, void *job) {
    Planner *p = job;
    ag_repacking *shown = &p->draft.shown;
    const Mismatch *mismatch = &p->draft.mismatch;
    p->arena = arena;
    if (p->record == p->wanted)
        shown->moves_nothing = true;
    else
        match_fields(p);
    if (shown->moves_nothing && !shown->spare) { /* The padding may come along. */
        p->runs.count = 0;
        add_run(p, (ag_run){0, 0, p->wanted->size});
    }
    shown->converts_bits = p->moves.count != 0;
    if (shown->mismatch && !mismatch->rival && !(mismatch->wanted->flags & AG_FIELD_BITS)) {
        shown->wanted = mismatch->wanted;
        shown->given = mismatch->given;
    }
    p->kept = keep(p);
}

/* Two threads may both make one, which does no harm. */
const Plan *plan_for(const ag_struct *record, const ag_struct *wanted, uint32_t flags) {
    Plan *_Atomic *plans = &((Canonical *)wanted)->plans;
    for (const Plan *plan = *plans; plan; plan = plan->next)
        if (plan->shown.record_type == (ag_type)record && plan->flags == flags)
            return plan;
    Planner p = {
        .record = record,
        .wanted = wanted,
        .draft = {{sizeof(ag_repacking), (ag_type)record, (ag_type)wanted}, .flags = flags}};
    with_scratch(make_plan, &p);
    while (p.kept && !atomic_compare_exchange_weak(plans, &p.kept->next, p.kept))
        continue;
    return p.kept;
}
