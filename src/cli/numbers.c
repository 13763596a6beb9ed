#include "cli/numbers.h"

#include "base/half.h"
#include "cli/repack.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PREVIEW_HEAD = 8, PREVIEW_TAIL = 2 };

/* These two return what is wrong, or null. */
static const char *store_float(const char *text, ag_type type, char *out) {
    char *end;
    errno = 0;
    double value = strtod(text, &end);
    if (end == text || (*end && !equal(end, "f")))
        return "is no number";
    bool was_infinite = isinf(value) && !errno;
    float single = strtof(text, NULL);
    uint16_t half = half_from_double(value);
    memcpy(out,
           type == AG_F64   ? (void *)&value
           : type == AG_F32 ? (void *)&single
                            : (void *)&half,
           ag_type_size(type));
    double stored = type == AG_F64 ? value : type == AG_F32 ? single : half_to_double(half);
    return isinf(stored) && !was_infinite ? "doesn't fit" : NULL;
}

static const char *store_integer(const char *text, ag_type type, char *out) {
    if (type == AG_BOOL && is_one_of(text, "true false"))
        text = equal(text, "true") ? "1" : "0";
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    char *end;
    errno = 0;
    uint64_t magnitude =
        strtoull(digits, &end, digits[0] == '0' && (digits[1] | 32) == 'x' ? 16 : 10);
    if (!is_digit(*digits) || *end)
        return "is no integer";
    bool is_signed = ag_type_name(type)[0] == 'i';
    uint64_t largest =
        type == AG_BOOL ? 1 : UINT64_MAX >> (64 - 8 * ag_type_size(type) + is_signed);
    uint64_t value = is_negative ? 0 - magnitude : magnitude;
    memcpy(out, &value, ag_type_size(type));
    return errno || magnitude > (!is_negative ? largest
                                 : is_signed  ? largest + 1
                                              : 0)
               ? "doesn't fit"
               : NULL;
}

size_t list_length(const char *text) {
    size_t count = 1;
    for (; *text; text++)
        count += *text == ',';
    return count;
}

const void *parse_numbers(const char *subject, const char *text, ag_type type, size_t count) {
    ag_type scalar = type == AG_BYTES ? AG_U8 : ag_type_scalar(type);
    size_t lanes = ag_type_lanes(type);
    size_t given = list_length(text);
    char *bytes = arena_alloc(&memory, count * ag_type_size(type));
    Text wanted = {.arena = &memory};
    text_printf(&wanted, count == 1 ? "%s" : "%s[%zu]", ag_type_name(type), count);
    if (given != count * lanes)
        fail("%s expects %s, got %zu number%s in '%s'", subject, wanted.data, given,
             given == 1 ? "" : "s", text);
    for (size_t i = 0; i < given; i++) {
        text += strspn(text, " ");
        const char *item = arena_string(&memory, text, strcspn(text, ","));
        const char *problem = (ag_type_name(scalar)[0] == 'f' ? store_float : store_integer)(
            item, scalar,
            bytes + i / lanes * ag_type_size(type) + i % lanes * ag_type_size(scalar));
        if (problem)
            fail("%s expects %s, and '%s' %s", subject, wanted.data, item, problem);
        text += strlen(item) + 1;
    }
    return bytes;
}

long double number_at(ag_type scalar, const char *data) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {0};
    int spare = 64 - 8 * (int)ag_type_size(scalar);
    memcpy(&value, data, ag_type_size(scalar));
    if (ag_type_name(scalar)[0] == 'f')
        return scalar == AG_F64   ? value.wide
               : scalar == AG_F32 ? value.single
                                  : half_to_double((uint16_t)value.bits);
    if (ag_type_name(scalar)[0] == 'i')
        return (long double)((int64_t)(value.bits << spare) >> spare);
    return (long double)value.bits;
}

static void print_number(ag_type type, const char *data) {
    printf("%.*Lg",
           type == AG_F64                 ? 15
           : ag_type_name(type)[0] == 'f' ? 7
                                          : 20,
           number_at(type, data));
}

static void print_items(const NpyType *type, const char *data, uint64_t count);

static void print_record(const NpyType *type, const char *data) {
    const char *separator = "{";
    for (const NpyField *field = type->fields.items; field < LIST_END(type->fields); field++) {
        if (!*field->name)
            continue;
        printf("%s%s: %s", separator, field->name, field->shape.rank ? "[" : "");
        print_items(&field->type, data + field->offset, field->shape.count);
        printf("%s", field->shape.rank ? "]" : "");
        separator = ", ";
    }
    printf("}");
}

static void print_items(const NpyType *type, const char *data, uint64_t count) {
    ag_type scalar = npy_scalar(type);
    uint64_t step = scalar ? ag_type_size(scalar) : type->size;
    count *= type->size / step;
    for (uint64_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        if (i == PREVIEW_HEAD && count > PREVIEW_HEAD + 2 * PREVIEW_TAIL) {
            printf("..., ");
            i = count - PREVIEW_TAIL;
        }
        if (scalar)
            print_number(scalar, data + i * step);
        else
            print_record(type, data + i * step);
    }
}

void print_preview(const NpyArray *array) {
    printf("[");
    print_items(&array->type, array->data, array->shape.count);
    printf("]\n");
}
