#include "support/support.h"

KERNEL_FREE_SUITE(buffers);

static const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7};

Test(buffers, know_their_type_and_count) {
    ag_type type;
    uint64_t count;
    ag_buffer buffer = zeros(AG_VECTOR(AG_I16, 4), 5);
    OK(ag_buffer_type(buffer, &type));
    OK(ag_buffer_count(buffer, &count));
    cr_assert(type == AG_VECTOR(AG_I16, 4) && count == 5);
}

Test(buffers, read_and_write_a_range) {
    int32_t middle[3];
    ag_buffer buffer = buffer_of(AG_I32, 8, counting);
    OK(ag_buffer_write(buffer, 3, 2, (int32_t[]){-3, -4}));
    OK(ag_buffer_read(buffer, 2, 3, middle));
    cr_assert(middle[0] == 2 && middle[1] == -3 && middle[2] == -4);
    HOLDS(buffer, int32_t, 0, 1, 2, -3, -4, 5, 6, 7);
}

Test(buffers, copy_between_buffers) {
    ag_buffer to = zeros(AG_I32, 5);
    OK(ag_buffer_copy(to, 1, buffer_of(AG_I32, 8, counting), 5, 3));
    HOLDS(to, int32_t, 0, 5, 6, 7, 0);
}

Test(buffers, overlapping_copies_act_as_memmove) {
    ag_buffer buffer = buffer_of(AG_I32, 8, counting);
    ag_buffer tail;
    OK(ag_buffer_copy(buffer, 1, buffer, 0, 6));
    HOLDS(buffer, int32_t, 0, 0, 1, 2, 3, 4, 5, 7);
    OK(ag_buffer_slice(buffer, 2, 6, NULL, &tail));
    OK(ag_buffer_copy(buffer, 0, tail, 0, 6));
    OK(ag_buffer_copy(tail, 0, buffer, 2, 6));
    HOLDS(buffer, int32_t, 1, 2, 3, 4, 5, 7, 5, 7);
}

static void check_fill(size_t size, size_t start, size_t count, const unsigned char *element) {
    enum { BYTES = 4096, BACKGROUND = 0xee };
    unsigned char wanted[BYTES];
    ag_type type;
    ag_buffer slice;
    memset(wanted, BACKGROUND, sizeof wanted);
    ag_buffer whole = buffer_of(AG_BYTES, BYTES, wanted);
    OK(ag_type_define(&(ag_struct){.name = "Blob", .size = size, .alignment = 1}, &type));
    OK(ag_buffer_slice(whole, start, count + 1, type, &slice));
    OK(ag_buffer_fill(slice, 1, count, element));
    for (size_t i = 1; i <= count; i++)
        memcpy(wanted + start + i * size, element, size);
    expect_contents(formatted("size %zu, start %zu, count %zu", size, start, count), __LINE__,
                    whole, wanted, BYTES);
}

Test(buffers, fill_with_elements_of_any_size_at_any_byte) {
    static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 20, 128};
    unsigned char varied[128];
    for (size_t i = 0; i < sizeof varied; i++)
        varied[i] = (unsigned char)(i < 9 || i > 40 ? i + 1 : 7);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (size_t start = 0; start < 4; start++) {
            check_fill(sizes[i], start, 1 + 9 * start, varied);
            check_fill(sizes[i], start, 12, (unsigned char[128]){0});
        }
    }
}

Test(buffers, slices_share_memory_and_keep_it_alive) {
    ag_buffer whole = buffer_of(AG_I32, 8, counting);
    ag_buffer slice;
    ag_buffer inner;
    OK(ag_buffer_slice(whole, 3, 4, NULL, &slice));
    OK(ag_buffer_slice(slice, 1, 4, AG_I16, &inner));
    OK(ag_buffer_write(inner, 2, 2, (int16_t[]){-1, -1}));
    HOLDS(whole, int32_t, 0, 1, 2, 3, 4, -1, 6, 7);
    OK(ag_buffer_destroy(whole));
    OK(ag_buffer_destroy(slice));
    HOLDS(inner, int16_t, 4, 0, -1, -1);
}

Test(buffers, size_zero_works_and_does_nothing) {
    ag_buffer empty = buffer_of(AG_I32, 0, counting);
    ag_buffer full = buffer_of(AG_I32, 8, counting);
    ag_buffer slice;
    OK(ag_buffer_read(empty, 0, 0, NULL));
    OK(ag_buffer_write(full, 8, 0, NULL));
    OK(ag_buffer_fill(empty, 0, 0, NULL));
    OK(ag_buffer_copy(full, 2, empty, 0, 0));
    OK(ag_buffer_slice(full, 8, 0, NULL, &slice));
    HOLDS(full, int32_t, 0, 1, 2, 3, 4, 5, 6, 7);
}

Test(buffers, ranges_outside_are_refused_and_change_nothing) {
    int32_t host[9] = {0};
    ag_buffer buffer = buffer_of(AG_I32, 8, counting);
    ag_buffer slice;
    FAILS(ag_buffer_read(buffer, 0, 9, host), AG_ERROR_RANGE, "read 9 elements at 0", "8 of i32");
    FAILS(ag_buffer_write(buffer, 7, 2, host), AG_ERROR_RANGE, "write 2 elements at 7");
    FAILS(ag_buffer_write(buffer, UINT64_MAX, 2, host), AG_ERROR_RANGE, "write");
    FAILS(ag_buffer_fill(buffer, 2, UINT64_MAX, host), AG_ERROR_RANGE, "fill");
    FAILS(ag_buffer_copy(buffer, 0, zeros(AG_I32, 2), 0, 3), AG_ERROR_RANGE, "copy from 3");
    FAILS(ag_buffer_copy(buffer, 6, zeros(AG_I32, 4), 0, 3), AG_ERROR_RANGE, "copy to 3");
    FAILS(ag_buffer_slice(buffer, 9, 0, NULL, &slice), AG_ERROR_RANGE, "slice");
    FAILS(ag_buffer_slice(buffer, 3, 3, AG_F64, &slice), AG_ERROR_RANGE, "only 20 bytes");
    HOLDS(buffer, int32_t, 0, 1, 2, 3, 4, 5, 6, 7);
}

Test(buffers, wrong_values_are_refused) {
    ag_buffer buffer = zeros(AG_F32, 4);
    FAILS(ag_buffer_copy(buffer, 0, zeros(AG_I32, 4), 0, 4), AG_ERROR_INVALID, "of i32", "of f32");
    FAILS(ag_buffer_read(buffer, 0, 4, NULL), AG_ERROR_INVALID, "null");
    FAILS(ag_buffer_create(gpu, NULL, 4, NULL, &buffer), AG_ERROR_INVALID, "no scalar");
    FAILS(ag_buffer_create(gpu, AG_VECTOR(AG_F32, 5), 4, NULL, &buffer), AG_ERROR_INVALID,
          "2, 3, 4, 8 or 16");
    FAILS(ag_buffer_create(gpu, AG_F32, 4, NULL, NULL), AG_ERROR_INVALID, "'buffer' is null");
}

Test(buffers, too_large_gives_the_sizes_and_leaves_the_context_usable) {
    ag_buffer buffer;
    FAILS(ag_buffer_create(gpu, AG_F32, UINT64_C(1) << 44, NULL, &buffer), AG_ERROR_MEMORY,
          "70368744177664 bytes", device->name);
    FAILS(ag_buffer_create(gpu, AG_F64, UINT64_MAX / 4, NULL, &buffer), AG_ERROR_MEMORY, "64 bits");
    cr_assert_eq(buffer.id, 0);
    HOLDS(buffer_of(AG_I32, 2, counting), int32_t, 0, 1);
}

Test(buffers, pinned_memory_copies_asynchronously) {
    int32_t *host;
    ag_queue queue;
    ag_buffer buffer = zeros(AG_I32, 8);
    OK(ag_pinned_alloc(gpu, 2 * sizeof counting, (void **)&host));
    memcpy(host, counting, sizeof counting);
    OK(ag_queue_create(gpu, &queue));
    OK(ag_queue_write(queue, buffer, 0, 8, host));
    OK(ag_queue_fill(queue, buffer, 0, 2, &(int32_t){9}));
    OK(ag_queue_copy(queue, buffer, 6, buffer, 1, 2));
    OK(ag_queue_read(queue, buffer, 0, 8, host + 8));
    OK(ag_queue_wait(queue));
    cr_assert_arr_eq(host + 8, ((int32_t[]){9, 9, 2, 3, 4, 5, 9, 2}), sizeof counting);
    FAILS(ag_pinned_free(gpu, host + 1), AG_ERROR_INVALID, "not pinned memory");
    OK(ag_pinned_free(gpu, host));
    FAILS(ag_pinned_free(gpu, host), AG_ERROR_INVALID, "not pinned memory");
}
