/* Objects: where they are, and how they are read and written. */
#include "lang/cpp/opencl/emitter.h"

#include <inttypes.h>

enum { LARGEST_ZEROED = 64, LARGEST_ZEROED_ON_CPUS = 256 };

/* The object of that type at an address. */
static const char *object_at(Emitter *e, const char *type, Space space, const char *address) {
    return TEXT(e, "(*(%s%s *)%s)", space_word(e->output, space), type, address);
}

/* ---- Variables ------------------------------------------------------------------------------ */

void use_shared(Emitter *e, Variable *variable) {
    void **entry = table_entry(&e->output->r, e->printing, variable);
    if (*entry)
        return;
    *entry = variable;
    ADD(&e->output->r, e->printing->shared, variable);
}

/* CUDA code passes values that only some threads have set, as to a shuffle. An OpenCL compiler
 * would conclude that all threads have, so whatever may live in registers starts as zero. */
const char *first_value(const Output *output, const Type *type) {
    if (!is_compound(type))
        return " = 0";
    uint64_t most = output->device->type == AG_DEVICE_CPU ? LARGEST_ZEROED_ON_CPUS : LARGEST_ZEROED;
    return bytes_of_type(type) && bytes_of_type(type) <= most ? " = {0}" : "";
}

void note_own(Emitter *e, const char *name, const Type *type) {
    if (e->output->device->type == AG_DEVICE_CPU && is_compound(type) && bytes_of_type(type))
        text_printf(&e->own, " __AG_OWN(%s);", name);
}

static Place local_place(Emitter *e, Variable *variable) {
    Output *output = e->output;
    Storing *storing = storing_of(output, variable);
    const Type *type = variable->is_indirect ? pointer_type(&output->r, variable->type)
                                             : stored_type(&output->r, variable->type);
    if (storing->declared_in != e->number) {
        storing->declared_in = e->number;
        text_printf(&e->locals, " %s %s",
                    is_data_pointer(type)
                        ? value_type_name(output, type, space_in(output, e->version, storing->node))
                        : object_type(output, type),
                    storing->name);
        uint64_t alignment = variable_alignment(variable);
        if (alignment > alignment_of_type(type))
            text_printf(&e->locals, " __attribute__((aligned(%" PRIu64 ")))", alignment);
        text_printf(&e->locals, "%s;", first_value(output, type));
        note_own(e, storing->name, type);
    }
    return (Place){storing->name, type, SPACE_PRIVATE, .is_variable = true};
}

static const char *lasting_address(Emitter *e, Variable *variable, Space space) {
    Output *output = e->output;
    Storing *storing = variable->storing;
    if (variable->residence == IN_SHARED) {
        use_shared(e, variable);
        return storing->name;
    }
    if (variable->residence == IN_DYNAMIC_SHARED) {
        const Type *element = innermost(variable->type)->bare;
        output->puns |= output->dynamic_shared && output->dynamic_shared != element;
        output->dynamic_shared = element;
        e->printing->uses[HIDDEN_DYNAMIC_SHARED] = true;
        return hidden_names[HIDDEN_DYNAMIC_SHARED];
    }
    if (variable->residence == IN_PROGRAM && space == SPACE_CONSTANT)
        return define_table(output, variable);
    store_variable(output, variable);
    e->printing->uses[storing->storage] = true;
    return TEXT(e, "(%s + %" PRIu64 ")", hidden_names[storing->storage], storing->offset);
}

Place variable_place(Emitter *e, Variable *variable) {
    if (variable->residence == IN_THREAD)
        return local_place(e, variable);
    Space space = home_in(e->output, e->version, variable);
    const char *address = lasting_address(e, variable, space);
    return (Place){variable->residence == IN_SHARED
                       ? TEXT(e, "(*%s)", address)
                       : object_at(e, object_type(e->output, variable->type), space, address),
                   stored_type(&e->output->r, variable->type), space};
}

Place temporary_place(Emitter *e, const Type *type) {
    const char *name = unique_name(e->output, 't', NULL);
    text_printf(&e->locals, " %s %s%s;", object_type(e->output, type), name,
                e->printing->in_lockstep ? first_value(e->output, type) : "");
    note_own(e, name, type);
    return (Place){name, type->bare, SPACE_PRIVATE};
}

/* ---- Parts ---------------------------------------------------------------------------------- */

Place field_place(Emitter *e, Place whole, const Field *field) {
    Output *output = e->output;
    const char *member = member_name(output, field);
    Place place = {NULL, with_cv(&output->r, stored_type(&output->r, field->type), whole.type->cv),
                   whole.space,
                   .is_misaligned =
                       whole.is_misaligned || field->alignment < alignment_of_type(field->type)};
    if (member) {
        place.text = TEXT(e, "%s.%s", whole.text, member);
        return place;
    }
    output->puns |= !field->is_bit_field && !(field->is_base && field->type->record->is_empty);
    place.text = TEXT(e, "((%s%suchar *)&%s + %" PRIu64 ")", space_word(output, whole.space),
                      place.type->cv & CV_VOLATILE ? "volatile " : "", whole.text, field->offset);
    if (field->is_bit_field)
        place.bit_field = field;
    else
        place.text = object_at(
            e, aliasing_type(output, object_type(output, field->type), place.is_misaligned),
            whole.space, place.text);
    return place;
}

Place element_place(Emitter *e, Place array, const char *index) {
    return (Place){TEXT(e, bytes_of_type(array.type) ? "%s.e[%s]" : "(&%s)[%s]", array.text, index),
                   array.type->base, array.space, .is_misaligned = array.is_misaligned};
}

/* Whether the pointer is to an array's first element, and made from the array's address. */
static bool is_decayed_array(const Expr *pointer) {
    if (pointer->kind != EXPR_CONVERT || pointer->first->type->kind != TYPE_POINTER)
        return false;
    const Type *array = pointer->first->type->base;
    return array->kind == TYPE_ARRAY && array->base->bare == pointer->type->base->bare;
}

/* An element is reached through its array, which keeps what is known of its space and alignment. */
static Place pointed_place(Emitter *e, const Expr *pointer, bool is_kept) {
    if (pointer->kind == EXPR_ADDRESS && pointer->first->type->kind == TYPE_ARRAY)
        return write_place(e, pointer->first, is_kept);
    if (is_decayed_array(pointer))
        return element_place(e, pointed_place(e, pointer->first, is_kept), "0");
    if (pointer->kind == EXPR_OFFSET && !pointer->is_reversed && is_decayed_array(pointer->first)) {
        Place whole =
            pointed_place(e, pointer->first->first, is_kept || pointer->second->has_effects);
        const char *index = write_value(e, pointer->second);
        return element_place(e, whole, is_kept ? kept(e, pointer->second, index) : index);
    }
    const char *address = write_value(e, pointer);
    return (Place){TEXT(e, "(*%s)", is_kept ? kept(e, pointer, address) : address),
                   pointer->type->base, space_of(e, pointer)};
}

static Place temporary_object(Emitter *e, const Expr *expr) {
    Place place = variable_place(e, expr->variable);
    if (expr->first)
        write_build(e, expr->first, place);
    if (!expr->second)
        return place;
    Cleanup cleanup = {expr->second, .block = expr->is_extended ? e->block : NULL};
    if (e->conditions) {
        cleanup.flag = unique_name(e->output, 't', NULL);
        text_printf(&e->locals, " bool %s = 0;", cleanup.flag);
        say(e, "%s = 1;", cleanup.flag);
    }
    ADD(&e->output->r, *(expr->is_extended ? &e->cleanups : &e->temporaries), cleanup);
    return place;
}

Place write_place(Emitter *e, const Expr *expr, bool is_kept) {
    Place place;
    switch (expr->kind) {
    case EXPR_VARIABLE: place = variable_place(e, expr->variable); break;
    case EXPR_DEREFERENCE: place = pointed_place(e, expr->first, is_kept); break;
    case EXPR_FIELD:
        place = field_place(e, write_place(e, expr->first, is_kept), expr->field);
        break;
    case EXPR_TEMPORARY: place = temporary_object(e, expr); break;
    case EXPR_SEQUENCE: write_effects(e, expr->first); return write_place(e, expr->second, is_kept);
    default: return write_store(e, expr, true, NULL);
    }
    if (is_floating(expr->type) && bytes_of_type(expr->type) == sizeof(double) &&
        !e->output->device->has_fp64)
        refuse_at(&e->output->r, expr->at, "%s has no fp64, so it can't take a double",
                  e->output->device->name);
    place.type = expr->type;
    return place;
}

const char *address_of(Emitter *e, Place place, Space space) {
    const char *address = TEXT(e, "&%s", place.text);
    if (space == place.space && !(place.is_variable && is_data_pointer(place.type)))
        return TEXT(e, "(%s)", address);
    return pointer_text(e, address, pointer_type(&e->output->r, place.type), place.space, space);
}

/* ---- Reading and writing -------------------------------------------------------------------- */

static const char *accessed(Emitter *e, Place place, Space space) {
    bool is_slot = is_data_pointer(place.type) && !place.is_variable;
    bool is_volatile = place.type->cv & CV_VOLATILE && place.space != SPACE_CONSTANT;
    if (!is_slot && !is_volatile)
        return place.text;
    e->output->keeps_local_pointers |= is_slot && space == SPACE_LOCAL;
    const char *type = aliasing_type(e->output, value_type_name(e->output, place.type, space),
                                     place.is_misaligned);
    return object_at(e, TEXT(e, is_volatile ? "volatile %s" : "%s", type), place.space,
                     TEXT(e, "&%s", place.text));
}

/* A bit-field goes byte by byte, since the bytes around it may be another thread's to write. */
static const char *load_bits(Emitter *e, Place place) {
    const Field *field = place.bit_field;
    Text bits = NEW_TEXT(e->output->r.unit);
    text_printf(&bits, "(ulong)%s[0] >> %u", place.text, field->first_bit);
    for (unsigned i = 1; 8 * i < field->first_bit + field->bits; i++)
        text_printf(&bits, " | (ulong)%s[%u] << %u", place.text, i, 8 * i - field->first_bit);
    return TEXT(e, "((%s)((%s)((%s) << %u) >> %u))", value_type_name(e->output, place.type, 0),
                is_signed_bit_field(field) ? "long" : "ulong", bits.data, 64 - field->bits,
                64 - field->bits);
}

static void store_bits(Emitter *e, Place place, const char *value) {
    const Field *field = place.bit_field;
    const char *bits = new_local(e, "ulong");
    const char *bytes = new_local(e, TEXT(e, "%s%suchar *", space_word(e->output, place.space),
                                          place.type->cv & CV_VOLATILE ? "volatile " : ""));
    say(e, "%s = %s; %s = %s;", bits, value, bytes, place.text);
    for (unsigned i = 0, end = field->first_bit + field->bits; 8 * i < end; i++) {
        unsigned mask = (0xffU << (i ? 0 : field->first_bit)) &
                        (end - 8 * i < 8 ? (1U << (end - 8 * i)) - 1 : 0xff);
        say(e, "%s[%u] = (%s[%u] & %#x) | (%s %s %u & %#x);", bytes, i, bytes, i, ~mask & 0xff,
            bits, i ? ">>" : "<<", i ? 8 * i - field->first_bit : field->first_bit, mask);
    }
}

/* To CUDA any byte but 0 is true, as after a memset with 0xff. An OpenCL compiler may look at the
 * lowest bit alone. */
static const char *load_bool(Emitter *e, Place place) {
    bool is_volatile = place.type->cv & CV_VOLATILE && place.space != SPACE_CONSTANT;
    return TEXT(e, "(%s != 0)",
                object_at(e, is_volatile ? "volatile uchar" : "uchar", place.space,
                          TEXT(e, "&%s", place.text)));
}

const char *load_from(Emitter *e, Place place, Space space) {
    if (place.bit_field)
        return load_bits(e, place);
    bool may_be_any_byte = !place.is_variable || e->output->r.world->puns_bools;
    return is_bool(place.type) && may_be_any_byte ? load_bool(e, place) : accessed(e, place, space);
}

void store_in(Emitter *e, Place place, const char *value, Space space) {
    const Record *record = place.type->kind == TYPE_RECORD ? place.type->record : NULL;
    if (place.space == SPACE_CONSTANT)
        refuse_at(&e->output->r, e->at, "this writes to constant memory");
    if (place.bit_field) {
        store_bits(e, place, value);
    } else if (record && record->lends_padding && !record->is_empty && !place.is_variable) {
        const char *data =
            bytes_type(e->output, record->data_size, place.is_misaligned ? 1 : record->alignment);
        const char *whole = temporary_place(e, place.type).text;
        say(e, "%s = %s; %s = %s;", whole, value,
            object_at(e, data, place.space, TEXT(e, "&%s", place.text)),
            object_at(e, data, SPACE_PRIVATE, TEXT(e, "&%s", whole)));
    } else if (record ? !record->is_empty : bytes_of_type(place.type) != 0) {
        say(e, "%s = %s;", accessed(e, place, space), value);
    }
}
