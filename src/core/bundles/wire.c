#include "core/bundles/wire.h"

#include "core/handles/type.h"

/* A type's number is its depth as a pointer plus four times this and a struct's index, or else an
 * ag_type's own value. */
enum { FIRST_STRUCT = 1024 };

static const uint64_t largest_struct = (uint64_t)1 << 48;

bool wire_require(Wire *wire, bool holds, const char *what) {
    if (!holds && !wire->status)
        wire->status = FAIL(AG_ERROR_FILE, "it is damaged: it has %s", what);
    return !wire->status;
}

static bool require_memory(Wire *wire, bool has_it) {
    if (!has_it && !wire->status)
        wire->status = FAIL_MEMORY();
    return has_it && !wire->status;
}

void *wire_alloc(Wire *wire, size_t count, size_t size) {
    void *memory = wire->status ? NULL : arena_alloc(wire->arena, count * size);
    return require_memory(wire, memory != NULL) ? memory : NULL;
}

bool list_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    void *old;
    size_t room = *capacity;
    memcpy(&old, items, sizeof old);
    void *grown = list_reserve(arena, old, count, &room, size);
    if (grown) {
        memcpy(items, &grown, sizeof grown);
        *capacity = room;
    }
    return grown != NULL;
}

ag_status names_add(Arena *arena, Names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (equal(names->items[i], name))
            return AG_OK;
    const char *kept = arena_string(arena, name, strlen(name));
    return kept && LIST_ADD(arena, *names, kept) ? AG_OK : FAIL_MEMORY();
}

/* ---- Numbers, strings and lists ------------------------------------------------------------- */

/* Null if the input ends before. */
static const char *take(Wire *wire, size_t count) {
    if (!wire_require(wire, count <= wire->left.length, "a record that ends early"))
        return NULL;
    wire->left = (Bytes){wire->left.data + count, wire->left.length - count};
    return wire->left.data - count;
}

static uint64_t read_number(Wire *wire) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const unsigned char *byte = (const unsigned char *)take(wire, 1);
        if (!byte || !wire_require(wire, shift < 63 || *byte < 2, "a number of over 64 bits"))
            return 0;
        number |= (uint64_t)(*byte & 0x7f) << shift;
        if (*byte < 0x80)
            return number;
    }
}

void wire_number(Wire *wire, void *value, size_t size, uint64_t most) {
    uint64_t number = 0;
    if (wire->is_reading) {
        number = read_number(wire);
        number = wire_require(wire, number <= most, "a number that is out of range") ? number : 0;
        memcpy(value, &number, size);
        return;
    }
    memcpy(&number, value, size);
    do {
        unsigned char byte = (unsigned char)(number > 0x7f ? number | 0x80 : number);
        text_append(&wire->out, (const char *)&byte, 1);
    } while (number >>= 7);
}

void wire_bytes(Wire *wire, Bytes *bytes) {
    WIRE_NUMBER(wire, bytes->length, SIZE_MAX);
    if (!wire->is_reading)
        text_append(&wire->out, bytes->length ? bytes->data : "", bytes->length);
    else if (!(bytes->data = take(wire, bytes->length)))
        *bytes = (Bytes){"", 0};
}

void wire_optional(Wire *wire, const char **string) {
    Bytes bytes = {0};
    if (!wire->is_reading && *string)
        bytes = (Bytes){*string, strlen(*string) + 1};
    wire_bytes(wire, &bytes);
    if (wire->is_reading)
        *string = bytes.length && wire_require(wire, !bytes.data[bytes.length - 1],
                                               "a string that doesn't end")
                      ? bytes.data
                      : NULL;
}

void wire_string(Wire *wire, const char **string) {
    wire_optional(wire, string);
    if (!wire_require(wire, *string != NULL, "a string that is missing") && wire->is_reading)
        *string = "";
}

/* Each item takes a byte at least. */
void *wire_list(Wire *wire, const void *items, size_t *count, size_t size) {
    WIRE_NUMBER(wire, *count, wire->left.length);
    if (!wire->is_reading)
        return (void *)items;
    void *fresh = wire_alloc(wire, *count + 1, size);
    *count = fresh ? *count : 0;
    return fresh;
}

void *wire_ended_list(Wire *wire, const void *items, size_t *count, size_t size) {
    static const void *const end = NULL;
    *count = 0;
    while (!wire->is_reading && items &&
           memcmp((const char *)items + *count * size, &end, sizeof end) != 0)
        ++*count;
    return wire_list(wire, items, count, size);
}

void wire_ended_strings(Wire *wire, const char *const **strings) {
    size_t count;
    const char **items = wire_ended_list(wire, *strings, &count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        wire_string(wire, &items[i]);
    *strings = items;
}

/* ---- Types ---------------------------------------------------------------------------------- */

static uint64_t number_of_type(Wire *wire, ag_type type) {
    if (!ag_type_struct(type_base(type)))
        return (uintptr_t)type;
    if (!wire->status)
        wire->status = type_take(type, &type);
    size_t index = 0;
    while (index < wire->structs.count && wire->structs.items[index] != type_base(type))
        index++;
    if (index == wire->structs.count && !wire->status)
        require_memory(wire, LIST_ADD(wire->arena, wire->structs, type_base(type)));
    return 4 * (FIRST_STRUCT + index) + type_depth(type);
}

void wire_type(Wire *wire, ag_type *type) {
    uint64_t number = wire->is_reading ? 0 : number_of_type(wire, *type);
    WIRE_NUMBER(wire, number, 4 * (FIRST_STRUCT + wire->structs.count) - 1);
    if (!wire->is_reading)
        return;
    *type = (ag_type)(uintptr_t)number;
    if (number / 4 >= FIRST_STRUCT)
        *type = type_pointer(wire->structs.items[number / 4 - FIRST_STRUCT], number % 4);
    else if (!wire_require(wire, !number || type_scalar(type_base(*type)), "an unknown type"))
        *type = NULL;
}

void wire_ended_types(Wire *wire, const ag_type **types) {
    size_t count;
    ag_type *items = wire_ended_list(wire, *types, &count, sizeof(ag_type));
    for (size_t i = 0; i < count; i++)
        wire_type(wire, &items[i]);
    *types = items;
}

static void wire_field(Wire *wire, ag_field *field) {
    wire_string(wire, &field->name);
    WIRE_NUMBER(wire, field->offset, largest_struct);
    wire_type(wire, &field->type);
    size_t *shape = wire_list(wire, field->shape, &field->rank, sizeof *shape);
    for (size_t i = 0; i < field->rank; i++)
        WIRE_NUMBER(wire, shape[i], largest_struct);
    if (wire->is_reading)
        field->shape = field->rank ? shape : NULL;
    WIRE_NUMBER(wire, field->flags, UINT32_MAX);
    wire_require(wire, field->flags != AG_BITS_OF_SAMPLE_, "a field with unknown flags");
    wire_optional(wire, &field->counted_by);
}

static void wire_struct(Wire *wire, ag_struct *type) {
    wire_string(wire, &type->name);
    WIRE_NUMBER(wire, type->size, largest_struct);
    WIRE_NUMBER(wire, type->alignment, largest_struct);
    ag_field *fields = wire_list(wire, type->fields, &type->field_count, sizeof *fields);
    for (size_t i = 0; i < type->field_count; i++)
        wire_field(wire, &fields[i]);
    type->fields = fields;
}

/* A field may lead to any struct of the table, so all are read before the first is defined. */
static void read_structs(Wire *wire) {
    WIRE_LIST(wire, wire->structs);
    ag_struct *drafts = wire_alloc(wire, wire->structs.count, sizeof *drafts);
    wire->structs.count = drafts ? wire->structs.count : 0;
    for (size_t i = 0; i < wire->structs.count; i++)
        wire->structs.items[i] = (ag_type)&drafts[i];
    for (size_t i = 0; i < wire->structs.count; i++)
        wire_struct(wire, &drafts[i]);
    for (size_t i = 0; i < wire->structs.count && !wire->status; i++) {
        ag_status status = ag_type_define(&drafts[i], &wire->structs.items[i]);
        require_memory(wire, status != AG_ERROR_MEMORY);
        wire_require(wire, !status, "an impossible struct");
    }
}

/* ---- Sections ------------------------------------------------------------------------------- */

ag_status section_read(Arena *arena, Layout layout, Bytes section, void *record) {
    Wire wire = {arena, .is_reading = true, section};
    read_structs(&wire);
    layout(&wire, record);
    wire_require(&wire, !wire.left.length, "bytes after a record's end");
    return wire.status;
}

/* The record is written first, since that is how its structs become known. */
ag_status section_write(Arena *arena, Layout layout, void *record, Bytes *section) {
    Wire wire = {arena};
    layout(&wire, record);
    Text body = wire.out;
    wire.out = (Text){0};
    for (size_t i = 0; i < wire.structs.count; i++) {
        ag_struct copy = *ag_type_struct(wire.structs.items[i]);
        wire_struct(&wire, &copy);
    }
    Text table = wire.out;
    wire.out = (Text){.arena = arena};
    WIRE_NUMBER(&wire, wire.structs.count, SIZE_MAX);
    text_append(&wire.out, text_string(&table), table.length);
    text_append(&wire.out, text_string(&body), body.length);
    require_memory(&wire, !body.failed && !table.failed && !wire.out.failed);
    *section = (Bytes){wire.out.data, wire.out.length};
    text_free(&body);
    text_free(&table);
    return wire.status;
}
