#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Large allocations get a block to themselves, so that growing them leaves no copy behind. */
enum { BLOCK_BYTES = 32 << 10, LARGE_BYTES = 4 << 10, ALIGNMENT = 8 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
    struct ArenaBlock **link; /* what points to this block; null for the arena itself */
} Block;

static void *exhausted(Arena *arena) {
    if (arena->exhausted)
        arena->exhausted(arena);
    return NULL;
}

static int charge(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 4)
        return 0;
    arena->used += size;
    return !arena->limit || arena->used <= arena->limit;
}

static void *attach(Arena *arena, Block *block) {
    *(block->link ? block->link : &arena->blocks) = block;
    if (block->next)
        block->next->link = &block->next;
    return block + 1;
}

static void *new_block(Arena *arena, size_t size) {
    Block *block = charge(arena, size) ? calloc(1, sizeof(Block) + size) : NULL;
    if (!block)
        return exhausted(arena);
    block->next = arena->blocks;
    return attach(arena, block);
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size >= LARGE_BYTES)
        return new_block(arena, size);
    size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (size > arena->room) {
        char *fresh = new_block(arena, BLOCK_BYTES);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->room = BLOCK_BYTES;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t size) {
    if (old_size < LARGE_BYTES) {
        void *memory = arena_alloc(arena, size);
        return memory && old_size ? memcpy(memory, old, old_size) : memory;
    }
    Block *block =
        charge(arena, size - old_size) ? realloc((Block *)old - 1, sizeof(Block) + size) : NULL;
    return block ? attach(arena, block) : exhausted(arena);
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

void arena_free(Arena *arena) {
    for (Block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (Arena){0};
}
