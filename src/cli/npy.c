#include "cli/npy.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAGIC_BYTES = 6, MAX_DEPTH = 32, MAX_HEADER_BYTES = 1 << 20 };

static const char magic[] = "\x93NUMPY";
static const char malformed[] = "its header is not a dictionary of descr, fortran_order and shape";
static const char too_large[] = "its shape is impossibly large";

/* The header is a Python literal. Each function returns false once `error` is set. */
typedef struct Reader {
    Arena *arena;
    const char *at;
    const char *error;
} Reader;

static bool refuse(Reader *r, const char *error) {
    r->error = r->error ? r->error : error;
    return false;
}

static bool next_is(Reader *r, const char *text) {
    r->at += strspn(r->at, " \t\r\n");
    return starts_with(r->at, text);
}

static bool accept(Reader *r, const char *text) {
    bool found = next_is(r, text);
    r->at += found ? strlen(text) : 0;
    return found;
}

static bool expect(Reader *r, const char *text) {
    return accept(r, text) || refuse(r, malformed);
}

/* After an item: passes its comma, which only the last item may lack. */
static bool end_item(Reader *r, const char *close) {
    return next_is(r, close) || expect(r, ",");
}

static const char *read_string(Reader *r) {
    accept(r, "u");
    const char *end = next_is(r, "'") || next_is(r, "\"") ? strchr(r->at + 1, *r->at) : NULL;
    if (!end) {
        refuse(r, malformed);
        return "";
    }
    const char *string = arena_string(r->arena, r->at + 1, (size_t)(end - r->at - 1));
    r->at = end + 1;
    return string;
}

static bool read_shape(Reader *r, NpyShape *shape) {
    *shape = (NpyShape){.count = 1};
    for (bool open = expect(r, "("); open && !accept(r, ")"); open = end_item(r, ")")) {
        if (!is_digit(*r->at) || shape->rank == NPY_MAX_RANK)
            return refuse(r, "its shape is not a tuple of up to 32 whole numbers");
        char *end;
        uint64_t length = shape->lengths[shape->rank++] = strtoull(r->at, &end, 10);
        r->at = end + (*end == 'L');
        if (length > INT64_MAX || __builtin_mul_overflow(shape->count, length, &shape->count))
            return refuse(r, too_large);
    }
    return !r->error;
}

static bool read_scalar_type(Reader *r, NpyType *type) {
    const char *descr = read_string(r);
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    *type = (NpyType){*code, *descr == '>', *code ? strtoull(code + 1, NULL, 10) : 0};
    bool is_raw = *code == 'V' && is_digit(code[1]) && type->size && type->size <= INT32_MAX;
    if (r->error || is_raw || is_one_of(code, "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16"))
        return !r->error;
    Text error = {.arena = r->arena};
    text_printf(&error,
                "its dtype '%.40s' is no number or record of numbers that a kernel can take",
                descr);
    return refuse(r, error.data);
}

static bool read_type(Reader *r, NpyType *type, int depth);

static bool read_field(Reader *r, NpyField *field, int depth) {
    if (!expect(r, "("))
        return false;
    bool has_title = accept(r, "(");
    field->name = read_string(r);
    if (has_title && expect(r, ",")) {
        field->name = read_string(r);
        expect(r, ")");
    }
    field->shape.count = 1;
    if (!expect(r, ",") || !read_type(r, &field->type, depth + 1) || !end_item(r, ")"))
        return false;
    if (next_is(r, "(") && (!read_shape(r, &field->shape) || !end_item(r, ")")))
        return false;
    return expect(r, ")");
}

static bool read_type(Reader *r, NpyType *type, int depth) {
    if (!accept(r, "["))
        return read_scalar_type(r, type);
    if (depth > MAX_DEPTH)
        return refuse(r, "its records nest more than 32 deep");
    *type = (NpyType){0};
    while (!accept(r, "]")) {
        NpyField field = {.offset = type->size};
        uint64_t bytes;
        if (!read_field(r, &field, depth) || !end_item(r, "]"))
            return false;
        if (__builtin_mul_overflow(field.type.size, field.shape.count, &bytes) ||
            __builtin_add_overflow(type->size, bytes, &type->size))
            return refuse(r, too_large);
        LIST_PUSH(r->arena, type->fields, field);
    }
    return type->size || refuse(r, "its record has no bytes");
}

static bool read_header(Reader *r, NpyArray *array, bool *is_fortran) {
    unsigned seen = 0;
    for (bool open = expect(r, "{"); open && !r->error && !accept(r, "}");
         open = end_item(r, "}")) {
        const char *key = read_string(r);
        expect(r, ":");
        if (equal(key, "descr"))
            seen |= read_type(r, &array->type, 0) ? 1 : 0;
        else if (equal(key, "shape"))
            seen |= read_shape(r, &array->shape) ? 2 : 0;
        else if (equal(key, "fortran_order") &&
                 ((*is_fortran = accept(r, "True")) || accept(r, "False")))
            seen |= 4;
        else
            refuse(r, malformed);
    }
    return (seen == 7 && !r->error && next_is(r, "") && !*r->at) || refuse(r, malformed);
}

static bool has_swapped(const NpyType *type) {
    for (size_t i = 0; i < type->fields.count; i++)
        if (has_swapped(&type->fields.items[i].type))
            return true;
    return type->is_swapped && type->kind != 'V';
}

static void unswap(const NpyType *type, char *data, uint64_t count) {
    uint64_t width = type->kind == 'c' ? type->size / 2 : type->size;
    if (!has_swapped(type))
        return;
    for (char *item = data; item < data + count * type->size; item += width) {
        for (size_t i = 0; i < type->fields.count; i++)
            unswap(&type->fields.items[i].type, item + type->fields.items[i].offset,
                   type->fields.items[i].shape.count);
        for (uint64_t i = 0; type->kind && i < width / 2; i++) {
            char byte = item[i];
            item[i] = item[width - 1 - i];
            item[width - 1 - i] = byte;
        }
    }
}

static void transpose(Arena *arena, NpyArray *array) {
    const NpyShape *shape = &array->shape;
    uint64_t size = array->type.size;
    char *ordered = arena_alloc(arena, shape->count * size);
    for (uint64_t from = 0; from < shape->count; from++) {
        uint64_t to = 0;
        for (uint64_t axis = 0, rest = from; axis < shape->rank; rest /= shape->lengths[axis++])
            to = to * shape->lengths[axis] + rest % shape->lengths[axis];
        memcpy(ordered + to * size, array->data + from * size, size);
    }
    array->data = ordered;
}

const char *npy_parse(Arena *arena, char *bytes, size_t length, NpyArray *array) {
    if (length < MAGIC_BYTES + 2 || memcmp(bytes, magic, MAGIC_BYTES) != 0)
        return !length ? "it is empty"
               : length > 1 && memcmp(bytes, "PK", 2) == 0
                   ? "it is a .npz archive; save one array with numpy.save"
                   : "it doesn't start as a .npy file does";
    if (bytes[MAGIC_BYTES] < 1 || bytes[MAGIC_BYTES] > 3)
        return "its format version is not 1, 2 or 3";
    size_t start = MAGIC_BYTES + 2 + (bytes[MAGIC_BYTES] == 1 ? 2 : 4);
    uint32_t header_bytes = 0;
    if (start <= length)
        memcpy(&header_bytes, bytes + MAGIC_BYTES + 2, start - MAGIC_BYTES - 2);
    if (start + header_bytes > length || header_bytes > MAX_HEADER_BYTES)
        return start + header_bytes > length ? "it ends inside its header"
                                             : "its header is larger than 1 MiB";

    Reader reader = {arena, arena_string(arena, bytes + start, header_bytes), NULL};
    bool is_fortran = false;
    uint64_t data_bytes;
    *array = (NpyArray){.data = bytes + start + header_bytes};
    if (!read_header(&reader, array, &is_fortran))
        return reader.error;
    if (__builtin_mul_overflow(array->shape.count, array->type.size, &data_bytes))
        return too_large;
    if (data_bytes != length - start - header_bytes) {
        Text error = {.arena = arena};
        text_printf(&error, "its header promises %" PRIu64 " bytes of data, and it has %zu",
                    data_bytes, length - start - header_bytes);
        return error.data;
    }
    unswap(&array->type, array->data, array->shape.count);
    if (is_fortran)
        transpose(arena, array);
    return NULL;
}

static void add_shape(const NpyShape *shape, Text *out) {
    text_add(out, "(");
    for (size_t i = 0; i < shape->rank; i++)
        text_printf(out, "%s%" PRIu64, i ? ", " : "", shape->lengths[i]);
    text_add(out, shape->rank == 1 ? ",)" : ")");
}

static void add_type(const NpyType *type, Text *out) {
    if (type->kind) {
        text_printf(out, "'%c%c%" PRIu64 "'", type->size == 1 || type->kind == 'V' ? '|' : '<',
                    type->kind, type->size);
        return;
    }
    text_add(out, "[");
    for (size_t i = 0; i < type->fields.count; i++) {
        const NpyField *field = &type->fields.items[i];
        text_printf(out, "%s('%s', ", i ? ", " : "", field->name);
        add_type(&field->type, out);
        if (field->shape.rank) {
            text_add(out, ", ");
            add_shape(&field->shape, out);
        }
        text_add(out, ")");
    }
    text_add(out, "]");
}

void npy_add_header(const NpyArray *array, Text *out) {
    Text header = {.arena = out->arena};
    text_add(&header, "{'descr': ");
    add_type(&array->type, &header);
    text_add(&header, ", 'fortran_order': False, 'shape': ");
    add_shape(&array->shape, &header);
    text_add(&header, ", }");
    bool is_long = header.length > UINT16_MAX - 64;
    size_t start = MAGIC_BYTES + 2 + (is_long ? 4 : 2);
    text_printf(&header, "%*s\n", (int)(63 - (start + header.length) % 64), "");
    uint32_t header_bytes = (uint32_t)header.length;
    text_add(out, magic);
    text_append(out, is_long ? "\2" : "\1", 2);
    text_append(out, (const char *)&header_bytes, is_long ? 4 : 2);
    text_add(out, text_string(&header));
    text_free(&header);
}
