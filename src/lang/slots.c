/* The one place that decides the order of a kernel's arguments. */
#include "lang/interface.h"

#include "types/type.h"

static ArgSlot image_slot(const Unit *unit, const Signature *signature, size_t parameter) {
    size_t index = 0;
    while (signature->images.items[index].parameter != parameter)
        index++;
    return (ArgSlot){SLOT_IMAGE, unit_is_native(unit) ? sizeof(uint64_t) : sizeof(HiddenImage),
                     index, .shape = __builtin_ctz(signature->images.items[index].shapes)};
}

static ArgSlot declared_slot(const Unit *unit, const Signature *signature, size_t index) {
    const ag_param_info *info = &signature->params.items[index];
    if (info->kind == AG_PARAM_IMAGE)
        return image_slot(unit, signature, index);
    if (info->kind == AG_PARAM_SAMPLER)
        return (ArgSlot){SLOT_SAMPLER, unit_is_native(unit) ? sizeof(uint64_t) : sizeof(uint32_t),
                         index};
    if (info->kind == AG_PARAM_VALUE)
        return (ArgSlot){SLOT_VALUE, info->size, index};
    if (info->kind == AG_PARAM_BUFFER)
        return (ArgSlot){SLOT_BUFFER, sizeof(uint64_t), index};
    return unit_is_native(unit) ? (ArgSlot){SLOT_LOCAL, sizeof(uint32_t), index}
                                : (ArgSlot){SLOT_LOCAL_OFFSET, sizeof(uint32_t), index};
}

typedef struct Holder {
    Unit *unit;
    Signature *signature;
    size_t index;
} Holder;

static ag_status add_pointer_memory(void *user, const PointerSite *site) {
    const Holder *holder = user;
    PUSH(holder->unit, holder->signature->slots,
         (ArgSlot){SLOT_POINTER_MEMORY, sizeof(uint64_t), holder->index, site->offset});
    return AG_OK;
}

/* A handle can't point into its memory, so each pointer travels as a handle and an offset. */
static void add_offset_slots(Unit *unit, Signature *signature) {
    size_t buffers = 0;
    for (size_t i = 0; i < signature->params.count; i++) {
        const ag_param_info *info = &signature->params.items[i];
        buffers += info->kind == AG_PARAM_BUFFER;
        if (info->kind == AG_PARAM_VALUE && type_pointer_count(info->type) <= MAX_ARGUMENT_POINTERS)
            type_each_pointer(info->type, add_pointer_memory, &(Holder){unit, signature, i});
    }
    if (buffers)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_OFFSETS, buffers * sizeof(uint64_t)});
}

/* An OpenCL image has one shape and one access, and its sampler comes apart from it. */
static void add_object_slots(Unit *unit, Signature *signature, size_t index) {
    const ImageUse *use = &signature->images.items[index];
    for (unsigned shape = AG_IMAGE_1D; shape <= AG_IMAGE_1D_BUFFER; shape++) {
        ArgSlot slot = {SLOT_IMAGE, sizeof(uint64_t), index, .shape = shape};
        if (use->shapes >> shape & 1 && use->flags & AG_IMAGE_IS_READ)
            PUSH(unit, signature->slots, slot);
        slot.is_written = true;
        if (use->shapes >> shape & 1 && use->flags & AG_IMAGE_IS_WRITTEN)
            PUSH(unit, signature->slots, slot);
    }
    if (use->flags & AG_IMAGE_IS_SURFACE && use->shapes)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_IMAGE_FORMAT, sizeof(HiddenSurface), index});
    else if (use->shapes & ~(1U << AG_IMAGE_1D_BUFFER))
        PUSH(unit, signature->slots, (ArgSlot){SLOT_TEXTURE_SAMPLER, sizeof(uint64_t), index});
    /* PoCL 3.1 aborts on get_image_width of such an image. */
    if (use->shapes & 1U << AG_IMAGE_1D_BUFFER)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_IMAGE_WIDTH, sizeof(uint32_t), index});
}

void list_slots(Unit *unit, Signature *signature, HiddenNeeds needs) {
    for (size_t i = 0; i < signature->params.count; i++)
        PUSH(unit, signature->slots, declared_slot(unit, signature, i));
    if (!unit->request->target->has_real_addresses)
        add_offset_slots(unit, signature);
    if (unit->language == AG_LANGUAGE_CUDA_C && !unit_is_native(unit))
        for (size_t i = 0; i < signature->images.count; i++)
            add_object_slots(unit, signature, i);
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++)
        if (needs.storage[storage])
            PUSH(unit, signature->slots, (ArgSlot){SLOT_STORAGE, sizeof(uint64_t), storage});
    if (needs.grid)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_GRID, sizeof(HiddenGrid)});
    else if (signature->can_pad)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_ITEMS, sizeof((HiddenGrid *)0)->items});
    if (needs.dynamic_shared)
        PUSH(unit, signature->slots, (ArgSlot){SLOT_SHARED});
}
