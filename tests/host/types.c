#include "base/half.h"
#include "support/support.h"

typedef struct {
    const int16_t samples[3];
    unsigned long long id;
    bool flag;
    double one[1];
} Mixed;
AG_DESCRIBE(Mixed, AG_FIELD(samples), AG_FIELD(id), AG_FIELD(flag), AG_FIELD(one));

Test(types, names_alone_describe_a_struct) {
    const ag_struct *mixed = ag_type_struct(AG_TYPE(Mixed));
    const ag_field *f = mixed->fields;
    cr_assert(equal(mixed->name, "Mixed") && mixed->size == 32 && mixed->alignment == 8 &&
              mixed->field_count == 4);
    cr_assert(f[0].type == AG_I16 && f[0].rank == 1 && f[0].shape[0] == 3);
    cr_assert(f[1].type == AG_U64 && f[1].rank == 0 && f[1].offset == 8 && equal(f[1].name, "id"));
    cr_assert(f[2].type == AG_BOOL && f[3].type == AG_F64 && f[3].rank == 1);
}

Test(types, vectors_have_opencls_sizes) {
    ag_type triple = AG_VECTOR(AG_F32, 3);
    cr_assert(ag_type_size(triple) == 16 && ag_type_lanes(triple) == 3 &&
              ag_type_scalar(triple) == AG_F32);
    cr_assert_str_eq(ag_type_name(AG_VECTOR(AG_U8, 16)), "u8x16");
    cr_assert(ag_type_size(NULL) == 0 && ag_type_size(AG_VECTOR(AG_BOOL, 2)) == 0 &&
              equal(ag_type_name(NULL), "?"));
}

static ag_status define(const char *name, size_t size, ag_field first, ag_field second) {
    return ag_type_define(&(ag_struct){.name = name,
                                       .size = size,
                                       .alignment = 4,
                                       .field_count = 2,
                                       .fields = (ag_field[]){first, second}},
                          &(ag_type){NULL});
}

Test(types, impossible_descriptions_are_refused) {
    ag_field a = {"a", 0, AG_I32};
    ag_field b = {"b", 4, AG_I32};
    OK(define("S", 8, a, b));
    FAILS(define("S; int x", 8, a, b), AG_ERROR_INVALID, "no C identifier");
    FAILS(define("S", 8, a, (ag_field){"b; int c", 4, AG_I32}), AG_ERROR_INVALID,
          "no C identifier");
    FAILS(define("S", 8, a, (ag_field){"a", 4, AG_I32}), AG_ERROR_INVALID, "two fields named 'a'");
    FAILS(define("S", 8, a, (ag_field){"b", 2, AG_I32}), AG_ERROR_INVALID, "overlap");
    FAILS(define("S", 8, a, (ag_field){"b", 4, AG_I64}), AG_ERROR_INVALID, "S.b", "not within");
    FAILS(define("S", 8, a, (ag_field){"b", 4, AG_I32, 2, (size_t[]){SIZE_MAX / 2, 4}}),
          AG_ERROR_INVALID, "not within");
    FAILS(define("S", 10, a, b), AG_ERROR_INVALID, "multiple of the alignment");
    ag_struct loop = {.name = "Loop", .size = 4, .alignment = 4, .field_count = 1, .fields = &a};
    a.type = (ag_type)&loop;
    FAILS(ag_type_define(&loop, &(ag_type){NULL}), AG_ERROR_INVALID, "contains itself");
}

Test(types, structs_may_double_at_each_of_fifty_levels) {
    ag_type type = AG_U8;
    for (int level = 0; level < 50; level++) {
        ag_field halves[] = {{"a", 0, type}, {"b", ag_type_size(type), type}};
        OK(ag_type_define(&(ag_struct){.name = "Double",
                                       .size = 2 * ag_type_size(type),
                                       .alignment = 1,
                                       .field_count = 2,
                                       .fields = halves},
                          &type));
    }
    cr_assert_eq(ag_type_size(type), UINT64_C(1) << 50);
}

Test(types, every_half_survives_a_round_trip_and_ties_go_to_even) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++)
        if ((bits & 0x7fff) <= 0x7c00 && half_from_double(half_to_double((uint16_t)bits)) != bits)
            cr_assert_fail("0x%04x", bits);
    cr_assert(half_from_double(1 + 0x1p-11) == 0x3c00 && half_from_double(1 + 0x3p-11) == 0x3c02);
    cr_assert(half_from_double(65520) == 0x7c00 && half_from_double(0x1p-25) == 0 &&
              half_from_double(0x1.1p-25) == 1);
}

Test(types, a_descriptor_may_be_newer_but_not_malformed) {
    struct {
        ag_context_desc known;
        const char *added;
    } newer = {{sizeof newer, "nonsense"}, NULL};
    FAILS(ag_context_create(&newer.known, &gpu), AG_ERROR_BACKEND, "nonsense");
    newer.added = "set";
    FAILS(ag_context_create(&newer.known, &gpu), AG_ERROR_UNSUPPORTED, "newer library");
    FAILS(ag_context_create(&(ag_context_desc){.struct_size = 3}, &gpu), AG_ERROR_INVALID,
          "sizeof(ag_context_desc)");
    cr_assert_str_eq(ag_status_name(AG_ERROR_RANGE), "AG_ERROR_RANGE");
}
