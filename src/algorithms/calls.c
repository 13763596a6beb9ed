#include "algorithms/calls.h"

#include "core/memory/buffer.h"

typedef struct Algorithm {
    const char *name;
    ag_status (*run)(CallRecord *record);
    void (*layout)(Wire *wire, CallRecord *record);
    const char *desc_name;
    size_t desc_size, first_desc_size;
} Algorithm;

enum { MOST_VALUE_BYTES = 1 << 20 };

static const uint64_t most_bytes = (uint64_t)1 << 48;

/* ---- Members -------------------------------------------------------------------------------- */

static void look_at(Wire *wire, const CallRecord *record, RecordedBuffer *b) {
    Buffer *buffer = NULL;
    /* ag_fold_map_type ignores its output, which may therefore be stale. */
    if (!b->member->id || wire->status || object_acquire(b->member->id, KIND_BUFFER, &buffer))
        return;
    b->type = buffer->type;
    b->count = buffer->count;
    b->memory = buffer->argument;
    b->offset = buffer->place.offset;
    b->is_inner = b->offset != 0;
    object_release(buffer);
    const Operand own = {.count = b->count, ag_type_size(b->type), b->memory, b->offset};
    for (b->first_overlapping = 0; b->first_overlapping < record->buffer_count;
         b->first_overlapping++) {
        const RecordedBuffer *other = &record->buffers[b->first_overlapping];
        if (overlap(&own, &(Operand){.count = other->count,
                                     ag_type_size(other->type),
                                     other->memory,
                                     other->offset}))
            break;
    }
}

static void wire_buffer(Wire *wire, CallRecord *record, ag_buffer *member, Extent extent) {
    RecordedBuffer b = {member, extent};
    if (!wire->is_reading)
        look_at(wire, record, &b);
    wire_type(wire, &b.type);
    if (!b.type || !wire_require(wire, record->buffer_count < MAX_RECORDED_BUFFERS,
                                 "a call with too many buffers"))
        return;
    WIRE_NUMBER(wire, b.first_overlapping, record->buffer_count);
    WIRE_NUMBER(wire, b.is_inner, 1);
    if (extent == EXTENT_FIXED)
        WIRE_NUMBER(wire, b.count, most_bytes);
    record->buffers[record->buffer_count++] = b;
}

/* The pattern has only whether it is zero. */
static void wire_real(Wire *wire, CallRecord *record, double *member) {
    bool is_set = *member != 0;
    WIRE_NUMBER(wire, is_set, 1);
    record->reals[record->real_count++] = member;
}

static const void *zeros(Wire *wire, uint64_t bytes) {
    return wire_require(wire, bytes <= MOST_VALUE_BYTES, "a call with too large a value")
               ? wire_alloc(wire, 1, bytes)
               : NULL;
}

static void wire_named(Wire *wire, CallRecord *record, ag_named *named) {
    ag_arg *arg = &named->arg;
    wire_string(wire, &named->name);
    WIRE_NUMBER(wire, arg->kind, AG_ARG_BYTES);
    if (arg->kind == AG_ARG_BUFFER) {
        wire_buffer(wire, record, &arg->as.buffer, EXTENT_ROOM);
        return;
    }
    wire_type(wire, &named->type);
    if (arg->kind == AG_ARG_VALUE)
        wire_type(wire, &arg->type);
    if (arg->kind == AG_ARG_BYTES)
        WIRE_NUMBER(wire, arg->as.bytes, MOST_VALUE_BYTES);
    if (wire->is_reading)
        arg->data =
            zeros(wire, arg->kind == AG_ARG_VALUE ? ag_type_size(arg->type) : arg->as.bytes);
}

/* The three members that come with snippets. */
static void wire_scope(Wire *wire, CallRecord *record, const ag_named **with, const char **preamble,
                       const ag_type **types) {
    size_t count;
    ag_named *list = wire_ended_list(wire, *with, &count, sizeof *list);
    for (size_t i = 0; i < count; i++)
        wire_named(wire, record, &list[i]);
    *with = list;
    wire_optional(wire, preamble);
    wire_ended_types(wire, types);
}

/* ---- Descriptors ---------------------------------------------------------------------------- */

_Static_assert(sizeof(ag_map_desc) + sizeof(ag_fold_desc) + sizeof(ag_select_desc) +
                       sizeof(ag_sort_desc) + sizeof(ag_search_desc) + sizeof(ag_move_desc) +
                       sizeof(ag_histogram_desc) + sizeof(ag_random_desc) ==
                   616,
               "a descriptor's new member belongs in its layout here");

static void map_layout(Wire *wire, CallRecord *record) {
    ag_map_desc *d = &record->as.map;
    wire_optional(wire, &d->code);
    wire_scope(wire, record, &d->with, &d->preamble, &d->types);
}

static void fold_layout(Wire *wire, CallRecord *record) {
    ag_fold_desc *d = &record->as.fold;
    bool has_initial = d->initial != NULL;
    wire_buffer(wire, record, &d->input, EXTENT_MAIN);
    wire_buffer(wire, record, &d->output, EXTENT_ROOM);
    wire_require(wire, record->buffer_count != 0, "a fold with no buffer");
    WIRE_NUMBER(wire, has_initial, 1);
    if (wire->is_reading && has_initial && !wire->status)
        d->initial = zeros(wire, ag_type_size(record->buffers[record->buffer_count - 1].type));
    WIRE_NUMBER(wire, d->op, UINT32_MAX);
    wire_optional(wire, &d->combine);
    wire_optional(wire, &d->map);
    wire_type(wire, &d->key_type);
    WIRE_NUMBER(wire, d->commutes, 1);
    WIRE_NUMBER(wire, d->is_repeatable, 1);
    wire_scope(wire, record, &d->with, &d->preamble, &d->types);
    wire_buffer(wire, record, &d->keys, EXTENT_MAIN);
    wire_optional(wire, &d->same);
    wire_buffer(wire, record, &d->run_keys, EXTENT_ROOM);
    wire_buffer(wire, record, &d->count, EXTENT_ONE);
    wire_buffer(wire, record, &d->segments, EXTENT_SECOND);
}

static void select_layout(Wire *wire, CallRecord *record) {
    ag_select_desc *d = &record->as.select;
    wire_buffer(wire, record, &d->input, EXTENT_MAIN);
    wire_buffer(wire, record, &d->output, EXTENT_ROOM);
    wire_buffer(wire, record, &d->count, EXTENT_ONE);
    wire_optional(wire, &d->where);
    wire_scope(wire, record, &d->with, &d->preamble, &d->types);
    wire_optional(wire, &d->same);
}

static void sort_layout(Wire *wire, CallRecord *record) {
    ag_sort_desc *d = &record->as.sort;
    wire_buffer(wire, record, &d->keys, EXTENT_MAIN);
    wire_optional(wire, &d->field);
    wire_buffer(wire, record, &d->values, EXTENT_MAIN);
    wire_buffer(wire, record, &d->sorted_keys, EXTENT_MAIN);
    wire_buffer(wire, record, &d->sorted_values, EXTENT_MAIN);
    WIRE_NUMBER(wire, d->descending, 1);
    WIRE_NUMBER(wire, d->key_bits, UINT32_MAX);
    wire_buffer(wire, record, &record->indices, EXTENT_MAIN);
}

static void search_layout(Wire *wire, CallRecord *record) {
    ag_search_desc *d = &record->as.search;
    wire_buffer(wire, record, &d->sorted, EXTENT_SECOND);
    wire_optional(wire, &d->field);
    wire_buffer(wire, record, &d->wanted, EXTENT_MAIN);
    wire_buffer(wire, record, &d->output, EXTENT_MAIN);
    WIRE_NUMBER(wire, d->descending, 1);
    WIRE_NUMBER(wire, d->after_equals, 1);
}

static void move_layout(Wire *wire, CallRecord *record) {
    ag_move_desc *d = &record->as.move;
    bool gathers = equal(record->algorithm->name, "ag_gather");
    wire_buffer(wire, record, &d->input, gathers ? EXTENT_SECOND : EXTENT_MAIN);
    wire_buffer(wire, record, &d->indices, EXTENT_MAIN);
    wire_buffer(wire, record, &d->output, gathers ? EXTENT_MAIN : EXTENT_SECOND);
    wire_buffer(wire, record, &d->skipped, EXTENT_ONE);
}

static void histogram_layout(Wire *wire, CallRecord *record) {
    ag_histogram_desc *d = &record->as.histogram;
    wire_buffer(wire, record, &d->input, EXTENT_MAIN);
    wire_buffer(wire, record, &d->output, EXTENT_FIXED);
    wire_optional(wire, &d->bin);
    wire_real(wire, record, &d->lowest);
    wire_real(wire, record, &d->highest);
    WIRE_NUMBER(wire, d->accumulates, 1);
    wire_scope(wire, record, &d->with, &d->preamble, &d->types);
}

static void random_layout(Wire *wire, CallRecord *record) {
    ag_random_desc *d = &record->as.random;
    wire_buffer(wire, record, &d->output, EXTENT_MAIN);
    WIRE_NUMBER(wire, d->distribution, UINT32_MAX);
    wire_real(wire, record, &d->low);
    wire_real(wire, record, &d->high);
    wire_real(wire, record, &d->mean);
    wire_real(wire, record, &d->deviation);
}

/* ---- Functions ------------------------------------------------------------------------------ */

/* Each with the kind of its descriptor, and its arguments from a record `r`. */
#define ALGORITHMS(X)                                    \
    X(ag_map, map, &r->as.map)                           \
    X(ag_reduce, fold, &r->as.fold)                      \
    X(ag_scan_inclusive, fold, &r->as.fold)              \
    X(ag_scan_exclusive, fold, &r->as.fold)              \
    X(ag_fold_map_type, fold, &r->as.fold, &r->map_type) \
    X(ag_select, select, &r->as.select)                  \
    X(ag_unique, select, &r->as.select)                  \
    X(ag_partition, select, &r->as.select)               \
    X(ag_sort, sort, &r->as.sort)                        \
    X(ag_argsort, sort, &r->as.sort, r->indices)         \
    X(ag_search, search, &r->as.search)                  \
    X(ag_gather, move, &r->as.move)                      \
    X(ag_scatter, move, &r->as.move)                     \
    X(ag_histogram, histogram, &r->as.histogram)         \
    X(ag_random, random, &r->as.random)

#define RUNNER(function, kind, ...)                  \
    static ag_status run_##function(CallRecord *r) { \
        return function(__VA_ARGS__);                \
    }
ALGORITHMS(RUNNER)

#define ROW(function, kind, ...)                                   \
    {#function,           run_##function,           kind##_layout, \
     "ag_" #kind "_desc", sizeof(ag_##kind##_desc), FIRST_SIZE_ag_##kind##_desc},
static const Algorithm algorithms[] = {ALGORITHMS(ROW)};

static const Algorithm *algorithm_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(algorithms); i++)
        if (equal(algorithms[i].name, name))
            return &algorithms[i];
    return NULL;
}

/* ---- Records -------------------------------------------------------------------------------- */

static void pattern_layout(Wire *wire, void *user) {
    CallRecord *record = user;
    const char *name = wire->is_reading ? NULL : record->algorithm->name;
    wire_string(wire, &name);
    record->algorithm = algorithm_named(name);
    wire_require(wire, record->algorithm != NULL, "a call of an unknown algorithm");
    if (!record->algorithm)
        return;
    record->as.map.struct_size = record->algorithm->desc_size;
    record->algorithm->layout(wire, record);
}

static void sample_layout(Wire *wire, void *user) {
    CallRecord *record = user;
    for (size_t i = 0; i < record->buffer_count; i++) {
        WIRE_NUMBER(wire, record->buffers[i].count, most_bytes);
        WIRE_NUMBER(wire, record->buffers[i].offset, most_bytes);
    }
    for (size_t i = 0; i < record->real_count; i++)
        WIRE_NUMBER(wire, *record->reals[i], UINT64_MAX);
}

ag_status record_start(const char *function, const void *desc, CallRecord *record) {
    const Algorithm *algorithm = record->algorithm = algorithm_named(function);
    if (!algorithm)
        return FAIL(AG_ERROR_UNSUPPORTED, "%s can't be recorded", function);
    TRY(descriptor_read(desc, &record->as, algorithm->desc_size, algorithm->first_desc_size,
                        algorithm->desc_name));
    record->as.map.struct_size = algorithm->desc_size;
    return AG_OK;
}

ag_status record_write(Arena *arena, CallRecord *record, StoredCall *stored) {
    TRY(section_write(arena, pattern_layout, record, &stored->pattern));
    return section_write(arena, sample_layout, record, &stored->sample);
}

ag_status record_read(Arena *arena, StoredCall stored, CallRecord *record) {
    TRY(section_read(arena, pattern_layout, stored.pattern, record));
    return section_read(arena, sample_layout, stored.sample, record);
}

static _Thread_local bool is_running;

ag_status record_run(CallRecord *record) {
    is_running = true;
    ag_status status = record->algorithm->run(record);
    is_running = false;
    return status;
}

bool is_running_a_record(void) {
    return is_running;
}
