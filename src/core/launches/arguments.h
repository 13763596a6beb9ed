/* Checks a launch's arguments against the kernel's signature, and stores them in its flat list. */
#ifndef CORE_LAUNCHES_ARGUMENTS_H
#define CORE_LAUNCHES_ARGUMENTS_H

#include "core/memory/address.h"
#include "core/programs/kernel.h"

#include <float.h>

/* Checks and stores any argument, or says what is wrong with it. */
__attribute__((cold)) ag_status kernel_bind(Kernel *kernel, size_t index, const ag_arg *arg);

__attribute__((cold)) ag_status kernel_refuse_count(const Kernel *kernel, size_t count);

/* `offset` counts from the start of the buffer's memory. */
static inline void store_place(Kernel *kernel, Param *param, const Buffer *buffer,
                               uint64_t offset) {
    param->value.word = buffer->argument + (offset & kernel->args.offset_mask);
    kernel->args.hidden_changed |= *param->offset != offset;
    *param->offset = offset;
}

static inline void store_buffer(Kernel *kernel, Param *param, const Buffer *buffer) {
    store_place(kernel, param, buffer, buffer->place.offset);
}

/* Returns whether the AG_ARG_INT or AG_ARG_UINT fits. */
static inline bool store_integer(Param *param, const ag_arg *arg) {
    param->value.word = arg->as.u;
    /* A number with its top bit set is negative if signed, and huge if not. It fits only if the
     * caller and the parameter agree on which. */
    bool sign_agrees = (arg->as.i >= 0) | ((arg->kind == AG_ARG_INT) == (param->lowest != 0));
    return sign_agrees & (arg->as.u - param->lowest <= param->range);
}

static inline bool is_accepted(const Site *site, const Buffer *root, uint64_t pointer) {
    return root && root->pointee == site->accepted && root->loan != LOAN_UNRETURNED &&
           !(pointer & site->alignment_mask) &&
           (!site->period || (pointer - root->address) % site->period == site->phase);
}

/* False if the address needs the full check: see Site. */
static inline bool store_address(Kernel *kernel, Param *param, uint64_t pointer) {
    const Buffer *root = address_find(kernel->object.context, pointer);
    if (UNLIKELY(!is_accepted(param->address, root, pointer)))
        return false;
    uint64_t offset = pointer - root->address + root->place.offset;
    store_place(kernel, param, root, offset);
    return !(offset & param->alignment_mask);
}

/* Stores a struct. False if one of its pointers needs the full check: see Site. */
static inline bool store_struct(Kernel *kernel, size_t index, const void *data) {
    Param *param = &kernel->args.params[index];
    kernel->args.values[index] =
        param->rewritten ? memcpy(param->rewritten, data, kernel->args.sizes[index]) : data;
    for (Site *site = param->sites; site < param->sites + param->site_count; site++) {
        uint64_t pointer = load_pointer(data, site->offset);
        const Buffer *root = pointer ? address_find(kernel->object.context, pointer) : NULL;
        if (UNLIKELY(pointer && !is_accepted(site, root, pointer)))
            return false;
        site->memory = root ? root->argument : 0;
        if (root && param->rewritten)
            store_pointer(param->rewritten, site->offset,
                          pointer - root->address + root->place.offset);
    }
    return true;
}

/* The short cut for everyday arguments that fit. False leaves the argument to kernel_bind. */
static inline bool bind_quickly(Kernel *kernel, uint64_t context_id, size_t index,
                                const ag_arg *arg) {
    Param *param = &kernel->args.params[index];
    if (LIKELY(param->binder == BIND_BUFFER)) {
        if (UNLIKELY(arg->kind != AG_ARG_BUFFER))
            return arg->kind == AG_ARG_ADDRESS &&
                   store_address(kernel, param, (uintptr_t)arg->data);
        const Buffer *buffer = object_find(context_id, arg->as.buffer.id, KIND_BUFFER);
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
    return arg->data && arg->type && arg->type == param->accepted &&
           store_struct(kernel, index, arg->data);
}

#endif
