/* Finds the pointers in a value, and what lies at an offset of one. */
#include "types/type.h"

#include <inttypes.h>

static ag_status visit_struct(const ag_struct *type, uint64_t base, SiteVisitor visit, void *user) {
    ag_status status = AG_OK;
    for (const ag_field *field = type->fields; field < type->fields + type->field_count; field++) {
        size_t step = type_pointer_count(field->type) ? ag_type_size(field->type) : 0;
        for (uint64_t at = 0; step && at < field->size && !status; at += step) {
            PointerSite site = {base + field->offset + at, ag_type_target(field->type), field, type,
                                base};
            status = site.target
                         ? visit(user, &site)
                         : visit_struct(ag_type_struct(field->type), site.offset, visit, user);
        }
    }
    return status;
}

ag_status type_each_pointer(ag_type type, SiteVisitor visit, void *user) {
    if (type_depth(type))
        return visit(user, &(PointerSite){.target = ag_type_target(type)});
    return type_pointer_count(type) ? visit_struct(ag_type_struct(type), 0, visit, user) : AG_OK;
}

bool site_is_pitched(const PointerSite *site) {
    return site->holder && equal(site->holder->name, PITCHED_POINTER);
}

const ag_field *field_at(ag_type type, uint64_t offset) {
    const ag_struct *record = ag_type_struct(type);
    for (size_t i = 0; record && i < record->field_count; i++)
        if (offset - record->fields[i].offset < record->fields[i].size)
            return &record->fields[i];
    return NULL;
}

void type_add_path(ag_type type, uint64_t offset, Text *out) {
    for (const ag_field *field; (field = field_at(type, offset)); type = field->type) {
        uint64_t stride = field->size;
        offset -= field->offset;
        text_printf(out, ".%s", field->name);
        for (size_t axis = 0; axis < field->rank; axis++) {
            stride /= field->shape[axis];
            text_printf(out, "[%" PRIu64 "]", offset / stride);
            offset %= stride;
        }
    }
}

static bool is_same_element(ag_type type, ag_type wanted) {
    const ag_struct *ours = ag_type_struct(type_base(type));
    const ag_struct *theirs = ag_type_struct(type_base(wanted));
    if (type == wanted || !ours || !theirs || type_depth(type) != type_depth(wanted) ||
        !equal(ours->name, theirs->name))
        return type == wanted;
    Text why = {0};
    bool agree = layouts_agree(ours, theirs, &why);
    text_free(&why);
    return agree;
}

bool type_has_at(ag_type type, uint64_t offset, ag_type wanted) {
    if (type == AG_BYTES || wanted == AG_BYTES)
        return true;
    offset %= ag_type_size(type);
    if (type_scalar(type)) /* Only a 3-vector skips the padding of one. */
        return ag_type_lanes(type) == 3 ? type == wanted : type_scalar(type) == type_scalar(wanted);
    if (is_same_element(type, wanted))
        return !offset;
    const ag_struct *record = ag_type_struct(type);
    for (size_t i = 0; record && i < record->field_count; i++) { /* A union may have several. */
        const ag_field *field = &record->fields[i];
        if (offset - field->offset < field->size && !field_width(field) &&
            type_has_at(field->type, offset - field->offset, wanted))
            return true;
    }
    return false;
}
