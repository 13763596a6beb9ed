#include "algorithms/call.h"

#include "algorithms/source.h"
#include "base/embedded.h"
#include "core/bundles/cargo.h"
#include "core/handles/log.h"
#include "core/memory/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

extern const EmbeddedFile algorithm_kernels[];

/* A Made in its context's list. Its key is the user's part and then the types. */
typedef struct Built {
    Range listed; /* at the key's hash */
    Made made;
    size_t source_bytes, type_bytes;
    char key[];
} Built;

ag_status call_finish(Call *call, ag_status status) {
    for (size_t i = 0; i < call->scratch_count; i++)
        ag_buffer_destroy(call->scratch[i]);
    text_free(&call->source);
    text_free(&call->types);
    return status ? FAIL(status, "%s: %s", call->name, ag_error_message()) : AG_OK;
}

ag_status call_take(Call *call, const char *name, ag_buffer buffer, Operand *operand) {
    Buffer *self = NULL;
    ag_status status = object_acquire(buffer.id, KIND_BUFFER, &self);
    if (status)
        return FAIL(status, "'%s' is unusable: %s", name, ag_error_message());
    const Context *context = self->object.context;
    *operand = (Operand){name,
                         buffer,
                         self->type,
                         self->count,
                         self->element_bytes,
                         self->argument,
                         self->place.offset};
    if (!call->device) {
        call->context.id = context_id(context);
        call->device = algorithm_device(context);
        call->queue = call->queue.id ? call->queue : context->default_queue;
    }
    bool is_foreign = call->context.id != context_id(context);
    object_release(self);
    if (is_foreign)
        return FAIL(AG_ERROR_HANDLE, "'%s' belongs to another context", name);
    if (operand->offset % ag_type_alignment(operand->type))
        return FAIL(AG_ERROR_ARGUMENT,
                    "'%s' starts at byte %" PRIu64 ", and %s needs a multiple of %zu", name,
                    operand->offset, ag_type_name(operand->type), ag_type_alignment(operand->type));
    return AG_OK;
}

ag_status call_take_count(Call *call, const char *name, ag_buffer buffer, Operand *operand,
                          const Operand *const *others) {
    TRY(call_take(call, name, buffer, operand));
    if (operand->type != AG_U64)
        return FAIL(AG_ERROR_INVALID, "'%s' must have u64, and has %s", name,
                    ag_type_name(operand->type));
    for (; *others; others++)
        TRY(check_apart(operand, *others, false));
    return check_room(operand, 1);
}

ag_status check_room(const Operand *output, uint64_t count) {
    if (output->count >= count)
        return AG_OK;
    return FAIL(AG_ERROR_RANGE, "'%s' holds %" PRIu64 " elements, and needs %" PRIu64, output->name,
                output->count, count);
}

ag_status check_integers(const Operand *operand, uint64_t largest) {
    Scalar scalar = type_scalar(operand->type);
    if (scalar < SCALAR_I32 || scalar > SCALAR_U64 || ag_type_lanes(operand->type) > 1)
        return FAIL(AG_ERROR_INVALID, "'%s' must have integers of 32 or 64 bits, and has %s",
                    operand->name, ag_type_name(operand->type));
    if (operand->size == 4 && largest > (scalar == SCALAR_I32 ? INT32_MAX : UINT32_MAX))
        return FAIL(AG_ERROR_RANGE, "'%s' has %s, which can't hold %" PRIu64, operand->name,
                    ag_type_name(operand->type), largest);
    return AG_OK;
}

ag_status check_apart(const Operand *a, const Operand *b, bool may_be_one) {
    if (!overlap(a, b) || (may_be_one && a->offset == b->offset && a->size == b->size))
        return AG_OK;
    return FAIL(AG_ERROR_INVALID, "'%s' and '%s' overlap%s", a->name, b->name,
                may_be_one ? " without being the same" : "");
}

ag_status call_scratch(Call *call, ag_type type, uint64_t count, ag_buffer *buffer) {
    TRY(ag_buffer_create(call->context, type, count, NULL, buffer));
    call->scratch[call->scratch_count++] = *buffer;
    return AG_OK;
}

ag_status call_slice(Call *call, const Operand *operand, uint64_t count, ag_buffer *slice) {
    TRY(check_room(operand, count));
    TRY(ag_buffer_slice(operand->buffer, 0, count, NULL, slice));
    call->scratch[call->scratch_count++] = *slice;
    return AG_OK;
}

static bool is_for(const Built *built, const Call *call) {
    return built->source_bytes == call->source.length && built->type_bytes == call->types.length &&
           memcmp(built->key, call->source.data, built->source_bytes) == 0 &&
           memcmp(built->key + built->source_bytes, call->types.data, built->type_bytes) == 0;
}

ag_status call_compile(Call *call, ag_program *program) {
    if (call->source.failed)
        return FAIL_MEMORY();
    log_line(LOG_DEBUG, "the algorithm's source:\n%s", call->source.data);
    return algorithm_build(call->context,
                           AG_PROGRAM(.path = call->name, .source = call->source.data,
                                      .language = AG_LANGUAGE_OPENCL_C,
                                      .types = (const ag_type *)(void *)call->types.data),
                           program);
}

static uint64_t add_to_hash(uint64_t hash, const Text *text) {
    for (size_t at = 0; at < text->length; at += sizeof hash) {
        uint64_t word = 0;
        if (text->length - at >= sizeof word)
            memcpy(&word, text->data + at, sizeof word);
        else
            memcpy(&word, text->data + at, text->length - at);
        hash = (hash << 5 | hash >> 59) + word * 0x9e3779b97f4a7c15; /* The products overlap. */
    }
    return hash;
}

/* The caller holds the context's lock. */
static Built *find(const Call *call, const Context *context, uint64_t hash) {
    Range *at = ranges_first_from(context->algorithms, hash);
    while (at && at->start == hash && !is_for((Built *)at, call))
        at = ranges_next(context->algorithms, at);
    return at && at->start == hash ? (Built *)at : NULL;
}

/* Two threads may both make one, which does no harm. */
static ag_status find_or_make(Call *call, Context *context, Maker make, const void *recipe) {
    uint64_t hash = add_to_hash(add_to_hash(0, &call->source), &call->types);
    TRY(context_lock(context));
    Built *built = find(call, context, hash);
    context_unlock(context);
    if (!built) {
        built = malloc(sizeof *built + call->source.length + call->types.length);
        if (!built)
            return FAIL_MEMORY();
        *built = (Built){{hash}, .source_bytes = call->source.length, call->types.length};
        memcpy(built->key, call->source.data, built->source_bytes);
        memcpy(built->key + built->source_bytes, call->types.data, built->type_bytes);
        ag_status status = make(call, recipe, &built->made);
        if (!status)
            status = context_lock(context);
        if (status) {
            free(built);
            return status;
        }
        ranges_add(&context->algorithms, &built->listed);
        context_unlock(context);
    }
    call->made = built->made;
    return AG_OK;
}

ag_status call_make(Call *call, Maker make, const void *recipe) {
    text_append(&call->types, (const char *)&(ag_type){NULL}, sizeof(ag_type));
    if (call->source.failed || call->types.failed)
        return FAIL_MEMORY();
    Context *context = NULL;
    TRY(object_acquire(call->context.id, KIND_CONTEXT, &context));
    ag_status status = find_or_make(call, context, make, recipe);
    object_release(context);
    return status;
}

const char *algorithm_source(const char *file) {
    return embedded_find(algorithm_kernels, file);
}

typedef struct Parts {
    const char *const *files, *const *kernels;
} Parts;

static ag_status make_kernels(Call *call, const void *recipe, Made *made) {
    const Parts *parts = recipe;
    ag_program program;
    for (size_t i = 0; parts->files[i]; i++)
        text_printf(&call->source, "#line 1 \"<anygpu %s>\"\n%s", parts->files[i],
                    algorithm_source(parts->files[i]));
    TRY(call_compile(call, &program));
    ag_status status = AG_OK;
    for (size_t i = 0; parts->kernels[i] && !status; i++)
        status = ag_kernel_get(program, parts->kernels[i], &made->kernels[i]);
    if (status)
        ag_program_destroy(program);
    return status;
}

ag_status call_build(Call *call, const char *const *files, const char *const *kernels) {
    uint32_t width = call->device->sub_group_width;
    define(call, "AG_GROUP", call->group);
    define(call, "AG_WIDTH", width);
    define(call, "AG_WIDTH_BITS", (uint64_t)__builtin_ctz(width));
    return call_make(call, make_kernels, &(Parts){files, kernels});
}

ag_status call_build_each(Call *call, const char *const *files, const char *kernel) {
    uint64_t rows = has_lanes(call) ? 4 : 1;
    call->group = clamped(call->device->max_group_items, 1, 256);
    call->tile = rows * call->group;
    define(call, "AG_ROWS", rows);
    define(call, "AG_UNROLLS", true);
    return call_build(call, files, (const char *[]){kernel, NULL});
}

ag_status call_launch(const Call *call, size_t kernel, uint64_t groups, const ag_arg *args,
                      size_t count) {
    ag_arg all[MAX_OWN_ARGS + COUNT_OF(call->shared)];
    ag_grid grid = ag_groups(groups, call->group);
    grid.queue = call->queue;
    memcpy(all, args, count * sizeof *args);
    memcpy(all + count, call->shared, call->shared_count * sizeof *args);
    return ag_launch(call->made.kernels[kernel], &grid, all, count + call->shared_count);
}
