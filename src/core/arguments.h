/* Checks a launch's arguments against the kernel's signature, and stores them in its flat list. */
#ifndef CORE_ARGUMENTS_H
#define CORE_ARGUMENTS_H

#include "core/buffer.h"
#include "core/program.h"

#include <float.h>

/* Takes any argument, and words the errors. Local memory is added up in the kernel. */
__attribute__((cold)) ag_status kernel_bind(Kernel *kernel, size_t index, const ag_arg *arg);

__attribute__((cold)) ag_status kernel_refuse_count(const Kernel *kernel, size_t count);

static inline void store_buffer(Kernel *kernel, Param *param, const Buffer *buffer) {
    param->value.word = buffer->argument + (buffer->place.offset & kernel->offset_mask);
    kernel->hidden_args_changed |= param->offset != buffer->place.offset;
    param->offset = buffer->place.offset;
}

/* Returns whether the AG_ARG_INT or AG_ARG_UINT fits. */
static inline bool store_integer(Param *param, const ag_arg *arg) {
    param->value.word = arg->as.u;
    /* With its top bit set, the number must mean the same to the caller and the kernel. */
    bool sign_agrees = (arg->as.i >= 0) | ((arg->kind == AG_ARG_INT) == (param->lowest != 0));
    return sign_agrees & (arg->as.u - param->lowest <= param->range);
}

/* The short cut for everyday arguments that fit. False leaves the argument to kernel_bind. */
static inline bool bind_quickly(Kernel *kernel, uint64_t context_id, size_t index,
                                const ag_arg *arg) {
    Param *param = &kernel->params[index];
    if (LIKELY(param->binder == BIND_BUFFER)) {
        const Buffer *buffer = LIKELY(arg->kind == AG_ARG_BUFFER)
                                   ? object_find(context_id, arg->as.buffer.id, KIND_BUFFER)
                                   : NULL;
        if (UNLIKELY(!buffer || buffer->type != param->accepted ||
                     buffer->place.offset & param->alignment_mask))
            return false;
        store_buffer(kernel, param, buffer);
        return true;
    }
    if (param->binder == BIND_F32 && arg->kind == AG_ARG_FLOAT) {
        float narrow = (float)arg->as.f;
        memcpy(&param->value, &narrow, sizeof narrow);
        return __builtin_fabsf(narrow) <= FLT_MAX;
    }
    if (param->binder == BIND_INTEGER)
        return (arg->kind == AG_ARG_INT || arg->kind == AG_ARG_UINT) && store_integer(param, arg);
    if (param->binder != BIND_STRUCT || arg->kind != AG_ARG_VALUE)
        return false;
    kernel->values[index] = arg->data;
    return arg->data && arg->type && arg->type == param->accepted;
}

#endif
