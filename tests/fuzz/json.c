/* Any text is refused or read, and a string that was read can be written and read again. */
#include "cli/json.h"

#include <stdint.h>
#include <stdlib.h>

static void out_of_memory(Arena *arena) {
    (void)arena;
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {.exhausted = out_of_memory};
    Text text = {.data = calloc(1, size + 1), size};
    Json value;
    if (text.data && memcpy(text.data, data, size) && !json_parse(&arena, &text, &value) &&
        value.kind == JSON_STRING) {
        Text again = {.arena = &arena};
        text_add_json(&again, value.string);
        if (json_parse(&arena, &again, &value))
            abort();
    }
    free(text.data);
    arena_free(&arena);
    return 0;
}
