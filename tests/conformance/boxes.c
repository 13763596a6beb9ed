#include "support/support.h"

KERNEL_FREE_SUITE(boxes);

static const int32_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};

Test(boxes, a_column_is_read_and_a_corner_written) {
    ag_buffer matrix = buffer_of(AG_I32, 12, counting); /* 3 rows of 4 */
    int32_t column[3];
    OK(ag_queue_read_box(default_queue(), matrix, (ag_strides){1, 4}, ag_2d(1, 3), column,
                         (ag_strides){0}));
    OK(ag_queue_write_box(default_queue(), matrix, (ag_strides){6, 4}, ag_2d(2, 2), counting,
                          (ag_strides){0}));
    HOLDS(matrix, int32_t, 0, 1, 2, 3, 4, 5, 0, 1, 8, 9, 2, 3);
    cr_assert_arr_eq(column, ((int32_t[]){1, 5, 9}), sizeof column);
}

/* Without the pool, the driver's buffer ends where ours does. */
Test(boxes, one_may_end_with_the_buffer) {
    enum { SIDE = 64, COUNT = SIDE * SIDE * SIDE, LAST_CORNER = COUNT - SIDE * SIDE - SIDE - 2 };
    const ag_strides corner = {LAST_CORNER, SIDE, SIDE * SIDE};
    const ag_size size = ag_3d(2, 2, 2);
    int32_t seen[8];
    OK(ag_pool_limit(gpu, 0));
    ag_buffer cube = buffer_of(AG_I32, COUNT, NULL);
    ag_buffer other = buffer_of(AG_I32, COUNT, NULL);
    OK(ag_queue_write_box(default_queue(), cube, corner, size, counting, (ag_strides){0}));
    OK(ag_queue_copy_box(default_queue(), other, corner, cube, corner, size));
    OK(ag_queue_read_box(default_queue(), other, corner, size, seen, (ag_strides){0}));
    OK(ag_context_wait(gpu));
    cr_assert_arr_eq(seen, counting, sizeof seen);
}

Test(boxes, the_last_row_or_plane_needs_no_gap_after_it) {
    enum { PITCH = 1 << 18, COUNT = PITCH + 1024 };
    const ag_strides far[] = {{1, PITCH}, {1, 4, PITCH}};
    const ag_size sizes[] = {ag_2d(6, 2), ag_3d(3, 2, 2)};
    OK(ag_pool_limit(gpu, 0));
    for (size_t i = 0; i < COUNT_OF(far); i++) {
        int32_t seen[12] = {0};
        int32_t last = 0;
        ag_buffer first = zeros(AG_I32, COUNT);
        ag_buffer second = zeros(AG_I32, COUNT);
        OK(ag_queue_write_box(default_queue(), first, far[i], sizes[i], counting, (ag_strides){0}));
        OK(ag_queue_copy_box(default_queue(), second, far[i], first, far[i], sizes[i]));
        OK(ag_queue_read_box(default_queue(), second, far[i], sizes[i], seen, (ag_strides){0}));
        OK(ag_buffer_read(second, PITCH + 6 + i, 1, &last));
        cr_assert_arr_eq(seen, counting, sizeof seen);
        cr_assert_eq(last, 11);
    }
}

Test(boxes, those_that_overlap_themselves_or_leave_the_buffer_are_refused) {
    ag_buffer matrix = buffer_of(AG_I32, 12, counting);
    ag_queue queue = default_queue();
    int32_t host[12];
    const ag_strides packed = {0};
    FAILS(ag_queue_read_box(queue, matrix, (ag_strides){0, 3}, ag_2d(4, 2), host, packed),
          AG_ERROR_INVALID, "rows have 4 elements, and start 3 apart");
    FAILS(ag_queue_read_box(queue, matrix, packed, ag_3d(2, 2, 2), host, (ag_strides){0, 2, 3}),
          AG_ERROR_INVALID, "planes span 4");
    FAILS(ag_queue_write_box(queue, matrix, (ag_strides){3, 4}, ag_2d(2, 3), host, packed),
          AG_ERROR_RANGE, "10 elements at 3");
    FAILS(ag_queue_copy_box(queue, matrix, packed, matrix, (ag_strides){0, UINT64_MAX / 2},
                            ag_2d(1, 4)),
          AG_ERROR_RANGE, "64 bits");
    FAILS(ag_queue_read_box(queue, matrix, packed, ag_2d(1, 2), host,
                            (ag_strides){0, UINT64_MAX / 4}),
          AG_ERROR_RANGE, "address space");
    FAILS(ag_queue_read_box(queue, matrix, packed, (ag_size){0}, host, packed), AG_ERROR_INVALID,
          "0 dimensions");
    OK(ag_queue_read_box(queue, matrix, packed, ag_3d(100, 0, 100), NULL, packed));
    HOLDS(matrix, int32_t, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
}

Test(boxes, a_written_pointer_is_checked_and_a_gap_is_not) {
    ag_type pointer = AG_POINTER_TO(AG_I32);
    void *host[] = {NULL, host, NULL, host};
    ag_buffer buffer = buffer_of(pointer, 4, NULL);
    OK(ag_queue_write_box(default_queue(), buffer, (ag_strides){0}, ag_2d(1, 2), host,
                          (ag_strides){0, 2}));
    FAILS(ag_queue_write_box(default_queue(), buffer, (ag_strides){0, 2}, ag_2d(1, 2), host,
                             (ag_strides){0, 3}),
          AG_ERROR_ARGUMENT, "[2]", "no live buffer");
    OK(ag_context_wait(gpu));
}

enum { ELEMENTS = 400, ELEMENT_BYTES = 6, BYTES = ELEMENTS * ELEMENT_BYTES };

/* Often with no gap, since that is where dimensions are joined, and sometimes at the very end. */
static ag_strides random_strides(ag_size size) {
    uint64_t row = size.length[0] + random_below(2) * random_below(4);
    uint64_t span = row * (size.length[1] - 1) + size.length[0];
    uint64_t plane =
        random_below(3) ? row * (size.length[1] + random_below(2)) : span + random_below(5);
    uint64_t room = ELEMENTS - plane * (size.length[2] - 1) - span;
    return (ag_strides){random_below(3) ? random_below(room) : room, row, plane};
}

static void copy_by_hand(unsigned char *to, ag_strides in_to, const unsigned char *from,
                         ag_strides in_from, ag_size size) {
    unsigned char before[BYTES];
    memcpy(before, from, BYTES);
    for (uint64_t z = 0; z < size.length[2]; z++)
        for (uint64_t y = 0; y < size.length[1]; y++)
            memcpy(to + (in_to.first + z * in_to.plane + y * in_to.row) * ELEMENT_BYTES,
                   before + (in_from.first + z * in_from.plane + y * in_from.row) * ELEMENT_BYTES,
                   size.length[0] * ELEMENT_BYTES);
}

typedef struct {
    int16_t parts[3];
} Six;
AG_DESCRIBE(Six, AG_FIELD(parts));

Test(boxes, random_ones_agree_with_loops_whether_run_or_replayed) {
    unsigned char *expected[3] = {random_bytes(BYTES), random_bytes(BYTES), random_bytes(BYTES)};
    unsigned char *host;
    unsigned char got[BYTES];
    ag_buffer buffers[2];
    OK(ag_pinned_alloc(gpu, BYTES, (void **)&host));
    memcpy(host, expected[2], BYTES);
    for (size_t i = 0; i < 2; i++) {
        OK(ag_buffer_slice(zeros(AG_TYPE(Six), ELEMENTS + i), i, ELEMENTS, NULL, &buffers[i]));
        OK(ag_buffer_write(buffers[i], 0, ELEMENTS, expected[i]));
    }
    for (int round = 0; round < 400; round++) {
        ag_size size = ag_3d(1 + random_below(5), 1 + random_below(4), 1 + random_below(4));
        ag_strides a = random_strides(size);
        ag_strides b = random_strides(size);
        size_t to = random_below(3);
        size_t from = random_below(to == 2 ? 2 : 3);
        ag_graph graph = {0};
        ag_queue queue = default_queue();
        if (round % 2)
            OK(ag_graph_create(gpu, &graph, &queue));
        OK(to == 2     ? ag_queue_read_box(queue, buffers[from], b, size, host, a)
           : from == 2 ? ag_queue_write_box(queue, buffers[to], a, size, host, b)
                       : ag_queue_copy_box(queue, buffers[to], a, buffers[from], b, size));
        if (round % 2)
            OK(ag_graph_replay(graph, default_queue()));
        OK(ag_graph_destroy(graph));
        copy_by_hand(expected[to], a, expected[from], b, size);
        OK(ag_buffer_read(buffers[to % 2], 0, ELEMENTS, got));
        cr_assert_arr_eq(to == 2 ? host : got, expected[to], BYTES, "round %d", round);
    }
}
