#include "lang/emit/carrier.h"

#include <inttypes.h>

const char *struct_carrier(Unit *unit, size_t size, Text *declarations) {
    size_t word = size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1;
    Symbol *name = intern_string(unit, unit_format(unit, "struct __ag_words%zu", size));
    if (!name->emitted)
        text_printf(declarations, "%s { %s words[%zu]; };\n", name->text,
                    word == 8   ? "ulong"
                    : word == 4 ? "uint"
                                : "uchar",
                    size / word);
    name->emitted = name;
    return name->text;
}

const char *offsets_carrier(Unit *unit, const Signature *signature, Text *declarations) {
    for (const ArgSlot *slot = signature->slots.items; slot < LIST_END(signature->slots); slot++)
        if (slot->kind == SLOT_OFFSETS)
            return struct_carrier(unit, slot->bytes, declarations);
    return NULL;
}

const char *image_shape_word(ag_image_shape shape) {
    static const char *const words[] = {[AG_IMAGE_1D] = "1d",
                                        [AG_IMAGE_2D] = "2d",
                                        [AG_IMAGE_3D] = "3d",
                                        [AG_IMAGE_1D_ARRAY] = "1d_array",
                                        [AG_IMAGE_2D_ARRAY] = "2d_array",
                                        [AG_IMAGE_1D_BUFFER] = "1d_buffer"};
    return words[shape];
}

const char *image_slot_type(Unit *unit, const ArgSlot *slot) {
    if (slot->kind != SLOT_IMAGE)
        return slot->kind == SLOT_TEXTURE_SAMPLER ? "sampler_t"
               : slot->kind == SLOT_IMAGE_WIDTH   ? "uint"
                                                  : "uint4";
    return unit_format(unit, "__%s_only image%s_t", slot->is_written ? "write" : "read",
                       image_shape_word(slot->shape));
}

const char *image_slot_name(Unit *unit, const ImageUse *use, const ArgSlot *slot) {
    const char *role = slot->kind == SLOT_TEXTURE_SAMPLER ? "sampler"
                       : slot->kind == SLOT_IMAGE_FORMAT  ? "format"
                       : slot->kind == SLOT_IMAGE_WIDTH   ? "width"
                       : slot->is_written                 ? "to"
                                                          : "from";
    return unit_format(unit, "__ag_%s%zu_%" PRIu64 "_%s", role, use->parameter, use->offset,
                       slot->kind == SLOT_IMAGE ? image_shape_word(slot->shape) : "");
}

void lang_tailor_kernel(const char *symbol, Text *prefix) {
    text_printf(prefix, "#define " TAILORED_MACRO "\n#define " TAILORED_MACRO "%s\n", symbol);
}

/* __image_setting of kernels/cuda_on_opencl/images.cl finds the macro by the slot's name. */
void lang_tailor_image(const ImageUse *use, uint32_t setting, Text *prefix) {
    if (setting)
        text_printf(prefix, "#define __setting__ag_%s%zu_%" PRIu64 "_ , %" PRIu32 "u\n",
                    use->flags & AG_IMAGE_IS_SURFACE ? "format" : "sampler", use->parameter,
                    use->offset, setting);
}

void add_hidden_parameters(Unit *unit, const Signature *signature, bool constants_are_global,
                           Text *parameters, Text *declarations) {
    for (size_t i = signature->params.count; i < signature->slots.count; i++) {
        const ArgSlot *slot = &signature->slots.items[i];
        text_add(parameters, i ? ", " : "");
        switch (slot->kind) {
        case SLOT_POINTER_MEMORY:
            text_printf(parameters, "__global char *__ag_m%zu_%" PRIu64, slot->index, slot->offset);
            break;
        case SLOT_OFFSETS:
            text_printf(parameters, "%s __ag", struct_carrier(unit, slot->bytes, declarations));
            break;
        case SLOT_STORAGE:
            text_printf(parameters, "%s char *%s",
                        slot->index == STORAGE_CONSTANT && !constants_are_global ? "__constant"
                                                                                 : "__global",
                        slot->index == STORAGE_CONSTANT ? "constants" : "globals");
            break;
        case SLOT_IMAGE:
        case SLOT_TEXTURE_SAMPLER:
        case SLOT_IMAGE_WIDTH:
        case SLOT_IMAGE_FORMAT:
            text_printf(parameters, "%s %s", image_slot_type(unit, slot),
                        image_slot_name(unit, &signature->images.items[slot->index], slot));
            break;
        case SLOT_GRID: text_add(parameters, "const __cl_grid __grid"); break;
        case SLOT_ITEMS: text_add(parameters, "ulong4 __ag_items"); break;
        default: text_add(parameters, "__local ulong2 *dynamic_shared"); break;
        }
    }
}

/* It goes by offset, since the member may be const, packed or without a name. */
void mend_pointers(const Signature *signature, size_t index, const char *variable,
                   Text *statements) {
    for (const ArgSlot *slot = signature->slots.items; slot < LIST_END(signature->slots); slot++)
        if (slot->kind == SLOT_POINTER_MEMORY && slot->index == index)
            text_printf(
                statements,
                " { typedef __global char *__ag_pointer __attribute__((may_alias, aligned(1))); __ag_pointer *__ag_at = (__ag_pointer *)((char *)&%s + %" PRIu64
                "); *__ag_at = __ag_m%zu_%" PRIu64 " + (ulong)*__ag_at; }",
                variable, slot->offset, index, slot->offset);
}
