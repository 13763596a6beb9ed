/* Memory that is freed all at once. A zeroed Arena is ready for use. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *blocks;
    char *next;
    size_t room;
    size_t used;
    size_t limit; /* 0 for none */
    /* Called instead of returning null, if set. It must not return. */
    void (*exhausted)(struct Arena *arena);
} Arena;

/* Zeroed memory, or null. */
void *arena_alloc(Arena *arena, size_t size);

/* Grows memory of this arena, or null. The new part is not zeroed. */
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t size);

char *arena_string(Arena *arena, const char *text, size_t length);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (count)))

/* A growing array, for arenas that have an `exhausted` handler. */
#define LIST(T)                                            \
    struct {                                               \
        T *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                            \
    }

/* One past the last item. An empty list has NULL items, to which C allows no arithmetic. */
#define LIST_END(list) ((list).count ? (list).items + (list).count : (list).items)

#define LIST_PUSH(arena, list, ...)                                                               \
    ((list).items =                                                                               \
         list_reserve(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

static inline void *list_reserve(Arena *arena, void *items, size_t count, size_t *capacity,
                                 size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    return arena_grow(arena, items, count * item_size, *capacity * item_size);
}

#endif
