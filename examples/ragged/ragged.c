/* Doubles arrays of different lengths in place, through an array of {length, pointer}. */
#include "example.h"
#include "kernel_files.h"
#include "row.h"

enum { ROWS = 4, LONGEST = 2 * ROWS - 1 };

int main(void) {
    ag_context gpu = open_device();
    ag_buffer arrays[ROWS];
    Row rows[ROWS];
    float values[LONGEST];
    for (int32_t r = 0; r < ROWS; r++) {
        int32_t length = 2 * r + 1;
        for (int32_t i = 0; i < length; i++)
            values[i] = (float)(10 * r + i + 1);
        /* Addressable, because the pointer to it will lie in device memory. */
        check(ag_buffer_create_addressable(gpu, AG_F32, length, values, &arrays[r]));
        rows[r] = (Row){length, ag_address(arrays[r])};
    }

    ag_buffer table;
    ag_program program;
    ag_kernel twice;
    check(ag_buffer_create(gpu, AG_TYPE(Row), ROWS, rows, &table));
    check(ag_program_build(gpu, AG_PROGRAM(AG_FILES(kernel_files), AG_TYPES(Row)), &program));
    check(ag_kernel_get(program, "twice", &twice));
    check(AG_LAUNCH(twice, ag_groups(ROWS, 32), table));

    for (int32_t r = 0; r < ROWS; r++) {
        check(ag_buffer_read(arrays[r], 0, rows[r].length, values));
        for (int32_t i = 0; i < rows[r].length; i++)
            printf("%g%s", values[i], i + 1 < rows[r].length ? " " : "\n");
    }
    check(ag_context_destroy(gpu));
    return 0;
}
