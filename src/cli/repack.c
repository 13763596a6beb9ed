#include "cli/repack.h"

#include <inttypes.h>

static const struct {
    char kind;
    ag_type type;
} scalars[] = {
    {'b', AG_BOOL}, {'i', AG_I8},  {'i', AG_I16}, {'i', AG_I32}, {'i', AG_I64}, {'u', AG_U8},
    {'u', AG_U16},  {'u', AG_U32}, {'u', AG_U64}, {'f', AG_F16}, {'f', AG_F32}, {'f', AG_F64},
};

ag_type npy_scalar(const NpyType *type) {
    bool is_complex = type->kind == 'c';
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].kind == (is_complex ? 'f' : type->kind) &&
            ag_type_size(scalars[i].type) << is_complex == type->size)
            return scalars[i].type;
    return type->kind == 'V' ? AG_BYTES : NULL;
}

static const char *npy_name(const NpyType *type) {
    return type->kind ? ag_type_name(npy_scalar(type)) : "records";
}

/* Raw bytes, or a struct whose fields the program doesn't know. */
static bool is_opaque(ag_type type) {
    return type == AG_BYTES || (ag_type_struct(type) && !ag_type_struct(type)->field_count);
}

uint64_t element_count(const ag_field *field) {
    uint64_t count = 1;
    for (size_t axis = 0; axis < field->rank; axis++)
        count *= field->shape[axis];
    return count;
}

/* ---- Planning ------------------------------------------------------------------------------- */

static void add_run(Repacking *plan, Run run) {
    Run *last = plan->runs.count ? &plan->runs.items[plan->runs.count - 1] : NULL;
    if (last && last->in_array + last->bytes == run.in_array &&
        last->in_kernel + last->bytes == run.in_kernel)
        last->bytes += run.bytes;
    else
        LIST_PUSH(&memory, plan->runs, run);
}

/* How many of the array's bytes make one `type`. Fails if they are of another type. */
static uint64_t bytes_per_element(const char *subject, const NpyType *given, const NpyShape *shape,
                                  ag_type type, uint64_t size) {
    ag_type scalar = ag_type_scalar(type);
    if (ag_type_target(type)) /* an address, as a number */
        scalar = AG_U64;
    if (type == AG_BYTES || (is_opaque(type) && (given->kind == 'V' || npy_scalar(given) == AG_U8)))
        return size;
    if (is_opaque(type))
        fail("%s expects %s, whose fields anygpu can't see; give its raw bytes as uint8", subject,
             ag_type_name(type));
    if (scalar != npy_scalar(given))
        fail("%s expects %s, got %s", subject, ag_type_name(type), npy_name(given));
    if (!scalar)
        return given->size;
    /* Rows of four are 3-vectors that have their padding already. */
    bool is_padded =
        ag_type_lanes(type) == 3 && shape->rank > 1 && shape->lengths[shape->rank - 1] == 4;
    return ag_type_size(scalar) * (is_padded ? 4 : ag_type_lanes(type));
}

static const NpyField *find_field(const NpyType *record, const char *name) {
    for (size_t i = 0; i < record->fields.count; i++)
        if (equal(record->fields.items[i].name, name))
            return &record->fields.items[i];
    return NULL;
}

static void refuse_extra_fields(const char *subject, const NpyType *given,
                                const ag_struct *wanted) {
    for (size_t i = 0; i < given->fields.count; i++) {
        const NpyField *field = &given->fields.items[i];
        bool known = !*field->name && field->type.kind == 'V';
        for (size_t f = 0; f < wanted->field_count && !known; f++)
            known = equal(wanted->fields[f].name, field->name) &&
                    find_field(given, field->name) == field;
        if (!known)
            fail("%s expects %s, which has no field '%s'", subject, wanted->name, field->name);
    }
}

static void plan_element(const char *subject, const NpyType *given, ag_type type, Run whole,
                         Repacking *plan) {
    const ag_struct *wanted = ag_type_struct(type);
    if (!wanted || is_opaque(type)) {
        add_run(plan, whole);
        return;
    }
    for (size_t f = 0; f < wanted->field_count; f++) {
        const ag_field *field = &wanted->fields[f];
        const NpyField *match = find_field(given, field->name);
        if (!match)
            fail("%s expects %s, and the array lacks its field '%s'", subject, wanted->name,
                 field->name);
        Text inner = {.arena = &memory};
        text_printf(&inner, "%s, field '%s',", subject, field->name);
        uint64_t size = ag_type_size(field->type);
        uint64_t step =
            bytes_per_element(inner.data, &match->type, &match->shape, field->type, size);
        if (step * element_count(field) != match->type.size * match->shape.count)
            fail("%s expects %" PRIu64 " of %s, got %" PRIu64 " of %s", inner.data,
                 element_count(field), ag_type_name(field->type), match->shape.count,
                 npy_name(&match->type));
        for (uint64_t i = 0; i < element_count(field); i++)
            plan_element(inner.data, &match->type, field->type,
                         (Run){whole.in_array + match->offset + i * step,
                               whole.in_kernel + field->offset + i * size, step},
                         plan);
    }
    refuse_extra_fields(subject, given, wanted);
}

Repacking plan_repacking(const char *subject, const NpyArray *array, const ag_param_info *param) {
    uint64_t total = array->shape.count * array->type.size;
    uint64_t step =
        bytes_per_element(subject, &array->type, &array->shape, param->type, param->size);
    if (total % step)
        fail("%s expects %s, and the array's %" PRIu64 " values of %s are no whole number of those",
             subject, ag_type_name(param->type), array->shape.count, npy_name(&array->type));
    Repacking plan = {total / step, step, param->size, {0}};
    plan_element(subject, &array->type, param->type,
                 (Run){0, 0, step < param->size ? step : param->size}, &plan);
    return plan;
}

/* ---- Moving --------------------------------------------------------------------------------- */

static bool is_identity(const Repacking *plan) {
    return plan->runs.count == 1 && plan->runs.items->bytes == plan->array_stride &&
           plan->array_stride == plan->kernel_stride;
}

char *repack_for_kernel(const Repacking *plan, const NpyArray *array) {
    if (is_identity(plan))
        return array->data;
    char *packed = arena_alloc(&memory, plan->count * plan->kernel_stride);
    for (uint64_t i = 0; i < plan->count; i++)
        for (const Run *run = plan->runs.items; run < LIST_END(plan->runs); run++)
            memcpy(packed + i * plan->kernel_stride + run->in_kernel,
                   array->data + i * plan->array_stride + run->in_array, run->bytes);
    return packed;
}

void repack_from_kernel(const Repacking *plan, const char *packed, NpyArray *array) {
    for (uint64_t i = 0; i < plan->count && packed != array->data; i++)
        for (const Run *run = plan->runs.items; run < LIST_END(plan->runs); run++)
            memcpy(array->data + i * plan->array_stride + run->in_array,
                   packed + i * plan->kernel_stride + run->in_kernel, run->bytes);
}

/* ---- Zeros ---------------------------------------------------------------------------------- */

static void add_axis(NpyShape *shape, uint64_t length) {
    shape->lengths[shape->rank++] = length;
    shape->count *= length;
}

static NpyType npy_type_of(ag_type type) {
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        if (scalars[i].type == (ag_type_target(type) ? AG_U64 : ag_type_scalar(type)))
            return (NpyType){.kind = scalars[i].kind, .size = ag_type_size(scalars[i].type)};
    if (is_opaque(type))
        return (NpyType){.kind = type == AG_BYTES ? 'u' : 'V', .size = ag_type_size(type)};
    const ag_struct *record = ag_type_struct(type);
    NpyType result = {0};
    for (const ag_field *field = record->fields; field < record->fields + record->field_count;
         field++) {
        NpyField copy = {field->name, result.size, npy_type_of(field->type), {.count = 1}};
        for (size_t axis = 0; axis < field->rank; axis++)
            add_axis(&copy.shape, field->shape[axis]);
        if (ag_type_lanes(field->type) > 1)
            add_axis(&copy.shape, ag_type_lanes(field->type));
        result.size += copy.type.size * copy.shape.count;
        LIST_PUSH(&memory, result.fields, copy);
    }
    return result;
}

NpyArray zeros_for(const char *subject, const ag_param_info *param, uint64_t count) {
    NpyArray array = {npy_type_of(param->type), {.count = 1}, NULL};
    add_axis(&array.shape, count * ag_type_lanes(param->type));
    void (*handler)(Arena *) = memory.exhausted;
    memory.exhausted = NULL;
    array.data = count <= UINT64_MAX / param->size
                     ? arena_alloc(&memory, array.shape.count * array.type.size)
                     : NULL;
    memory.exhausted = handler;
    if (!array.data)
        fail("%s: %" PRIu64 " elements of %s don't fit in the host's memory", subject, count,
             ag_type_name(param->type));
    return array;
}
