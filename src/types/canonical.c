/* Checks struct descriptions and keeps one permanent copy of each. */
#include "base/os.h"
#include "types/type.h"

#include <stdlib.h>

enum { MAX_NESTING = 64, MAX_RANK = 16, BUCKETS = 256 };

typedef struct Entry {
    ag_struct type;
    struct Entry *next;
} Entry;

static Mutex mutex;
static Entry *buckets[BUCKETS];
static Arena permanent;

static ag_status canonical(ag_type type, int depth, ag_type *result, Text *why);

static Entry **bucket_of(const ag_struct *type) {
    size_t hash = type->size;
    for (const char *c = type->name; *c; c++)
        hash = hash * 31 + (unsigned char)*c;
    return &buckets[hash % BUCKETS];
}

static bool same_field(const ag_field *a, const ag_field *b) {
    return equal(a->name, b->name) && a->offset == b->offset && a->type == b->type &&
           a->rank == b->rank &&
           (!a->rank || memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0);
}

static bool same_struct(const ag_struct *a, const ag_struct *b) {
    if (!equal(a->name, b->name) || a->size != b->size || a->alignment != b->alignment ||
        a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!same_field(&a->fields[i], &b->fields[i]))
            return false;
    return true;
}

static const ag_struct *keep(const ag_struct *type) {
    Entry **bucket = bucket_of(type);
    for (const Entry *entry = *bucket; entry; entry = entry->next)
        if (same_struct(&entry->type, type))
            return &entry->type;

    Entry *entry = ARENA_NEW(&permanent, Entry);
    ag_field *fields = ARENA_ARRAY(&permanent, ag_field, type->field_count);
    const char *name = arena_string(&permanent, type->name, strlen(type->name));
    if (!entry || !fields || !name)
        return NULL;
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        size_t *shape = ARENA_ARRAY(&permanent, size_t, fields[i].rank);
        fields[i].name = arena_string(&permanent, fields[i].name, strlen(fields[i].name));
        if (!shape || !fields[i].name)
            return NULL;
        fields[i].shape =
            fields[i].rank ? memcpy(shape, fields[i].shape, fields[i].rank * sizeof *shape) : NULL;
    }
    *entry = (Entry){*type, *bucket};
    entry->type.name = name;
    entry->type.fields = fields;
    *bucket = entry;
    return &entry->type;
}

/* Without this, structs that each hold two of the last would take exponential time. */
static bool is_canonical(const ag_struct *type) {
    mutex_lock(&mutex);
    const Entry *entry = *bucket_of(type);
    while (entry && &entry->type != type)
        entry = entry->next;
    mutex_unlock(&mutex);
    return entry != NULL;
}

static ag_status refuse(Text *why, const char *format, ...) PRINTF_LIKE(2);
static ag_status refuse(Text *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(why, format, arguments);
    va_end(arguments);
    return AG_ERROR_INVALID;
}

static ag_status check_field(const ag_struct *type, ag_field *field, int depth, Text *why) {
    if (!is_identifier(field->name))
        return refuse(why, "%s has a field whose name '%s' is no C identifier", type->name,
                      field->name ? field->name : "");
    if (field->rank > MAX_RANK || (field->rank && !field->shape))
        return refuse(why, "%s.%s needs a shape of at most %d lengths", type->name, field->name,
                      MAX_RANK);
    ag_status status = canonical(field->type, depth + 1, &field->type, why);
    if (status) {
        if (depth < 4)
            text_printf(why, " (in %s.%s)", type->name, field->name);
        return status;
    }
    size_t bytes = field_bytes(field);
    if (!bytes || bytes > type->size || field->offset > type->size - bytes)
        return refuse(why, "%s.%s, %zu bytes at offset %zu, is not within the struct's %zu bytes",
                      type->name, field->name, bytes, field->offset, type->size);
    return AG_OK;
}

static int by_offset(const void *a, const void *b) {
    size_t left = ((const ag_field *)a)->offset;
    size_t right = ((const ag_field *)b)->offset;
    return (left > right) - (left < right);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const ag_field *)a)->name, ((const ag_field *)b)->name);
}

/* Makes the fields canonical and puts them in order of offset. */
static ag_status check_fields(const ag_struct *type, ag_field *fields, int depth, Text *why) {
    for (size_t i = 0; i < type->field_count; i++) {
        ag_status status = check_field(type, &fields[i], depth, why);
        if (status)
            return status;
    }
    qsort(fields, type->field_count, sizeof *fields, by_name);
    for (size_t i = 1; i < type->field_count; i++)
        if (equal(fields[i - 1].name, fields[i].name))
            return refuse(why, "%s has two fields named '%s'", type->name, fields[i].name);
    qsort(fields, type->field_count, sizeof *fields, by_offset);
    for (size_t i = 1; i < type->field_count; i++)
        if (fields[i - 1].offset + field_bytes(&fields[i - 1]) > fields[i].offset)
            return refuse(why, "fields '%s' and '%s' of %s overlap", fields[i - 1].name,
                          fields[i].name, type->name);
    return AG_OK;
}

static ag_status check_struct(const ag_struct *type, int depth, Text *why) {
    if ((type->struct_size && type->struct_size != sizeof(ag_struct)) ||
        (type->field_size && type->field_size != sizeof(ag_field)))
        return refuse(
            why,
            "a struct description's struct_size or field_size is not one that anygpu " AG_VERSION
            " knows");
    if (!is_identifier(type->name))
        return refuse(why, "the struct name '%s' is no C identifier", type->name ? type->name : "");
    if (depth > MAX_NESTING)
        return refuse(why, "%s contains itself, or structs nest more than %d deep", type->name,
                      MAX_NESTING);
    if (!type->size || !type->alignment || (type->alignment & (type->alignment - 1)) ||
        type->size % type->alignment)
        return refuse(
            why,
            "%s has size %zu and alignment %zu; the size must be a multiple of the alignment, and that a power of two",
            type->name, type->size, type->alignment);
    if (type->field_count > type->size || (type->field_count && !type->fields))
        return refuse(why, "%s doesn't have the %zu fields that it counts", type->name,
                      type->field_count);
    return AG_OK;
}

static ag_status canonical(ag_type type, int depth, ag_type *result, Text *why) {
    const ag_struct *given = ag_type_struct(type);
    if (!given) {
        *result = type;
        return type_scalar(type)
                   ? AG_OK
                   : refuse(why,
                            "the type is no scalar, struct or vector of 2, 3, 4, 8 or 16 numbers");
    }
    ag_status status = check_struct(given, depth, why);
    *result = type;
    if (status || is_canonical(given))
        return status;
    ag_field *fields = calloc(given->field_count + 1, sizeof *fields);
    if (fields) {
        for (size_t i = 0; i < given->field_count; i++)
            fields[i] = given->fields[i];
        status = check_fields(given, fields, depth, why);
    }
    const ag_struct *kept = NULL;
    if (fields && !status) {
        ag_struct sorted = *given;
        sorted.struct_size = sizeof(ag_struct);
        sorted.field_size = sizeof(ag_field);
        sorted.fields = fields;
        mutex_lock(&mutex);
        kept = keep(&sorted);
        mutex_unlock(&mutex);
    }
    free(fields);
    if (!kept && !status) {
        text_add(why, "out of host memory");
        status = AG_ERROR_MEMORY;
    }
    *result = (ag_type)kept;
    return status;
}

ag_status type_canonical(ag_type type, ag_type *result, Text *why) {
    return canonical(type, 0, result, why);
}
