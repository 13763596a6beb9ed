/* Any file is refused, or is an array that can be written and read again. */
#include "cli/npy.h"

#include <stdlib.h>

static void out_of_memory(Arena *arena) {
    (void)arena;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {.exhausted = out_of_memory};
    char *bytes = malloc(size + !size);
    NpyArray array;
    if (bytes && !npy_parse(&arena, memcpy(bytes, data, size), size, &array)) {
        Text file = {.arena = &arena};
        NpyArray again;
        npy_add_header(&array, &file);
        text_append(&file, array.data, array.shape.count * array.type.size);
        if (npy_parse(&arena, file.data, file.length, &again) || again.type.size != array.type.size)
            abort();
    }
    free(bytes);
    arena_free(&arena);
    return 0;
}
