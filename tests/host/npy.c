#include "cli/npy.h"
#include "support/support.h"

TestSuite(npy, .init = enter_folder, .fini = leave_folder);

static NpyArray array;

static const char *parse(const char *header, const void *data, size_t bytes) {
    Text file = {.arena = &scratch};
    text_append(&file, "\x93NUMPY\2", 8);
    text_append(&file, (const char *)&(uint32_t){(uint32_t)strlen(header)}, 4);
    text_add(&file, header);
    text_append(&file, data, bytes);
    const char *problem = npy_parse(&scratch, file.data, file.length, &array);
    return problem ? problem : "";
}

Test(npy, fortran_order_and_big_endian_come_out_native) {
    cr_assert_str_empty(parse("{\"shape\":(2L,3L),\"fortran_order\":True,\"descr\":\">i2\"}",
                              "\0\1\0\4\0\2\0\5\0\3\1\6", 12));
    cr_assert(array.shape.rank == 2 && array.shape.count == 6 && array.type.kind == 'i');
    cr_assert_arr_eq(array.data, ((int16_t[]){1, 2, 3, 4, 5, 262}), 12);
}

Test(npy, records_keep_their_padding_nesting_and_shapes) {
    const char *descr = "[('a', '|u1'), ('', '|V1'), ('in', [('b', '>u2', (2,))], (1, 2))]";
    cr_assert_str_empty(
        parse(formatted("{'descr': %s, 'fortran_order': False, 'shape': (), }  \n", descr),
              "\7\0\0\1\0\2\0\3\0\4", 10));
    cr_assert(array.type.size == 10 && array.type.fields.items[2].offset == 2 &&
              array.shape.count == 1);
    cr_assert_arr_eq(array.data, "\7\0\1\0\2\0\3\0\4\0", 10);
    Text header = {.arena = &scratch};
    npy_add_header(&array, &header);
    cr_assert_eq(header.length % 64, 0);
    CONTAINS(
        header.data + 10,
        "[('a', '|u1'), ('', '|V1'), ('in', [('b', '<u2', (2,))], (1, 2))], 'fortran_order': False, 'shape': (), }");
}

Test(npy, malformed_headers_say_what_is_wrong) {
    static const char *const cases[][2] = {
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}",
         "promises 8 bytes of data, and it has 4"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (0,)}", "promises 0 bytes"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,)}", "whole numbers"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}",
         "impossibly large"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (4611686018427387904,)}",
         "impossibly large"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", "dtype '|O'"},
        {"{'descr': '<U1', 'fortran_order': False, 'shape': (1,)}", "dtype '<U1'"},
        {"{'descr': [], 'fortran_order': False, 'shape': (1,)}", "no bytes"},
        {"{'descr': '<f4', 'shape': (1,)}", "not a dictionary of"},
        {"{'descr': '<f4', 'fortran_order': 0, 'shape': (1,)}", "not a dictionary of"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1,)} x", "not a dictionary of"},
        {"{'descr': '<f4", "not a dictionary of"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CONTAINS(parse(cases[i][0], "1234", 4), cases[i][1]);
}

Test(npy, every_truncation_is_refused) {
    write_npy("a.npy", "[('a', '<f4', (2,))]", "(1,)", "12345678", 8);
    Text file = read_file("a.npy");
    for (size_t length = 0; length < file.length; length++)
        cr_assert_not_null(npy_parse(&scratch, file.data, length, &array), "%zu", length);
    cr_assert_null(npy_parse(&scratch, file.data, file.length, &array));
    CONTAINS(npy_parse(&scratch, (char[]){"PK\3\4 and so on"}, 14, &array), ".npz");
}
