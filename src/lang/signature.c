/* Turns parsed OpenCL C kernels and structs into signatures and descriptions. */
#include "lang/references.h"
#include "lang/stages.h"

typedef LIST(ag_field) Fields;

static ag_type describe_record(Unit *unit, Record *record);

ag_type define_type(Unit *unit, const ag_struct *description) {
    ag_type type = NULL;
    Text why = NEW_TEXT(unit);
    ag_status status = type_canonical((ag_type)description, &type, &why);
    if (status)
        fail_as(unit, status == AG_ERROR_MEMORY ? status : AG_ERROR_BUILD, NULL, text_string(&why));
    return type;
}

static ag_type opaque_type(Unit *unit, const char *name, const Type *type) {
    return define_type(unit, &(ag_struct){.name = name, .size = size_of(type), .alignment = 1});
}

/* AG_BYTES for what has no size. */
static ag_type describe_element(Unit *unit, const Type *type) {
    if (is_number(type))
        return type_of(type->scalar, lanes_of(type));
    if (!is_complete(type) || !size_of(type))
        return AG_BYTES;
    return type->kind == TYPE_RECORD ? describe_record(unit, type->record)
                                     : opaque_type(unit, "pointer", type);
}

/* A pointer or a union is opaque bytes. */
static ag_field describe_member(Unit *unit, const Member *member, uint64_t base) {
    const Type *element = element_of(member->type);
    bool is_opaque =
        !is_number(element) && (element->kind != TYPE_RECORD || element->record->is_union);
    LIST(size_t) shape = {0};
    if (is_opaque)
        PUSH(unit, shape, size_of(member->type));
    for (const Type *type = member->type; !is_opaque && type != element; type = type->base)
        PUSH(unit, shape, type->length);
    ag_type type = is_opaque ? AG_BYTES : describe_element(unit, element);
    if (!is_opaque &&
        ag_type_size(type) != size_of(element)) { /* CUDA C doesn't pad its 3-vectors. */
        PUSH(unit, shape, 3);
        type = ag_type_scalar(type);
    }
    return (ag_field){spelling(member->name), base + member->offset, type, shape.count,
                      shape.items};
}

static void add_fields(Unit *unit, const Record *record, uint64_t base, Fields *fields) {
    for (size_t i = 0; i < record->members.count && !record->is_union; i++) {
        const Member *member = &record->members.items[i];
        if (!member->name) {
            add_fields(unit, member->type->record, base + member->offset, fields);
        } else if (size_of(member->type) && is_identifier(spelling(member->name)) &&
                   !starts_with(spelling(member->name), PADDING_PREFIX)) {
            ag_field field = describe_member(unit, member, base);
            PUSH(unit, *fields, field);
        }
    }
}

/* CUDA C's vectors are structs of the prelude. Null for any other. */
static ag_type cuda_vector(const Unit *unit, const Record *record) {
    bool is_vector = unit->language == AG_LANGUAGE_CUDA_C &&
                     equal(record->at->file, BUILT_IN_FILE) && record->members.count <= 4;
    return is_vector ? type_of(record->members.items->type->scalar, record->members.count) : NULL;
}

static ag_type describe_record(Unit *unit, Record *record) {
    if (record->description)
        return record->description;
    if (cuda_vector(unit, record))
        return cuda_vector(unit, record);
    Fields fields = {0};
    add_fields(unit, record, 0, &fields);
    record->description = define_type(
        unit, &(ag_struct){.name = is_identifier(record->name) ? record->name : "unnamed",
                           .size = record->size,
                           .alignment = record->alignment,
                           .field_count = fields.count,
                           .fields = fields.items});
    return record->description;
}

/* From here on the kernel's struct goes by the host's description. */
static void adopt_description(Unit *unit, const ag_struct *host) {
    Record *record = find_record(unit, host->name);
    if (!record || !record->is_complete || !record->size)
        fail_as(
            unit, AG_ERROR_LAYOUT, NULL,
            unit_format(
                unit,
                "the kernel's source declares %s, but not as a struct that can be compared with the host's",
                host->name));
    Text why = NEW_TEXT(unit);
    if (!layouts_agree(host, ag_type_struct(describe_record(unit, record)), &why))
        fail_as(unit, AG_ERROR_LAYOUT, record->at, why.data);
    record->description = (ag_type)host;
}

ag_param_kind parameter_kind(const Variable *parameter) {
    if (parameter->type->kind != TYPE_POINTER)
        return AG_PARAM_VALUE;
    return parameter->type->base->qualifiers.space == SPACE_LOCAL ? AG_PARAM_LOCAL
                                                                  : AG_PARAM_BUFFER;
}

bool can_pad_grid(const Unit *unit, const Function *kernel) {
    /* A native compiler's get_global_size can be replaced only where the hidden argument is in
     * reach. */
    bool out_of_reach =
        unit_is_native(unit) && (kernel->uses & USES_SIZE_IN_CALLEE || kernel->may_be_called);
    return unit->language == AG_LANGUAGE_OPENCL_C && kernel->local_use == LOCAL_USE_NONE &&
           (kernel->uses & (USES_POSITION | USES_GROUP)) == USES_POSITION &&
           !kernel->required_group[0] && !out_of_reach;
}

bool can_ungroup(const Unit *unit, const Declaration *kernel) {
    return kernel->body_start && !(traits_of(kernel->name) & TRAIT_MEETS_PEERS) &&
           !kernel->function->required_group[0] && !can_pad_grid(unit, kernel->function);
}

ag_param_info describe_elements(Unit *unit, const Type *type) {
    type = element_of(type);
    ag_type element = describe_element(unit, type);
    return (ag_param_info){.kind = AG_PARAM_BUFFER,
                           .type = element,
                           .size = element == AG_BYTES ? 1 : size_of(type),
                           .alignment = is_complete(type) ? alignment_of(type) : 1};
}

static void add_parameter(Unit *unit, Signature *signature, const Variable *parameter) {
    const Type *type = parameter->type;
    ag_param_info info = describe_elements(unit, type->kind == TYPE_POINTER ? type->base : type);
    info.kind = parameter_kind(parameter);
    info.name = parameter->name ? spelling(parameter->name)
                                : unit_format(unit, "arg%zu", signature->params.count + 1);
    if (info.kind != AG_PARAM_VALUE) {
        const Qualifiers *q = &type->base->qualifiers;
        if (parameter->is_reference)
            fail_at(unit, parameter->first, "the kernel's parameter '%s' is a reference",
                    info.name);
        if (unit->language == AG_LANGUAGE_OPENCL_C && q->space != SPACE_GLOBAL &&
            q->space != SPACE_LOCAL && q->space != SPACE_CONSTANT)
            fail_at(unit, parameter->first,
                    "the kernel's parameter '%s' must point to global, local or constant memory",
                    info.name);
        info.is_const = q->is_const || q->space == SPACE_CONSTANT;
    } else if (!is_complete(type) || !size_of(type)) {
        fail_at(unit, parameter->first, "the size of the parameter '%s' is unknown", info.name);
    } else if (type->kind == TYPE_OPAQUE || holds_pointer(type)) {
        signature->unusable = unit_format(
            unit, "%s can't be launched: its parameter '%s' is %s, and %s not supported",
            signature->name, info.name, type_name(unit, type),
            type->kind == TYPE_OPAQUE ? "images, samplers and events are"
                                      : "pointers in a by-value struct are");
    }
    PUSH(unit, signature->params, info);
}

/* CUDA C's scanner has done this for the whole file. */
static void trace_references(Unit *unit, const Tree *tree) {
    Entities all = {0};
    for (size_t i = 0; i < tree->declarations.count; i++) {
        const Declaration *declaration = &tree->declarations.items[i];
        if (!declaration->function)
            continue;
        Entity *entity = NEW(unit, Entity);
        entity->first = declaration->parameters->open;
        entity->end = declaration->body_start ? skip_group(declaration->body_start)
                                              : declaration->parameters->close;
        entity_declare(unit, entity, declaration->name->symbol);
        PUSH(unit, all, entity);
    }
    spread_traits(unit, all);
}

const char *qualified_name(Unit *unit, const Token *name) {
    const Name *known = name->symbol->name;
    return unit_format(unit, "%s%s", known && known->scope ? known->scope : "", spelling(name));
}

void read_signatures(Unit *unit, const Tree *tree, DescribedTypes described, Translation *out) {
    if (unit->language == AG_LANGUAGE_OPENCL_C)
        trace_references(unit, tree);
    for (size_t i = 0; i < described.count; i++)
        adopt_description(unit, described.items[i].type);
    for (size_t i = 0; i < tree->declarations.count; i++) {
        const Declaration *declaration = &tree->declarations.items[i];
        const Function *function = declaration->function;
        if (!declaration->body_start || !function->is_kernel)
            continue;
        Signature signature = {.name = qualified_name(unit, function->name),
                               .symbol = spelling(function->name),
                               .local_use = function->local_use,
                               .local_bytes = function->local_bytes};
        signature.can_pad = can_pad_grid(unit, function);
        signature.can_ungroup = can_ungroup(unit, declaration);
        if (traits_of(function->name) & TRAIT_NEEDS_SCRATCH)
            signature.local_use = LOCAL_USE_FIXED;
        memcpy(signature.required_group, function->required_group, sizeof signature.required_group);
        for (size_t p = 0; p < declaration->parameters->list.count; p++)
            add_parameter(unit, &signature, declaration->parameters->list.items[p]);
        PUSH(unit, out->kernels, signature);
    }
}
