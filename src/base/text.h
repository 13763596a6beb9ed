/* A growing string. A zeroed Text is empty and uses malloc; with `arena` set it lives there. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct Text {
    Arena *arena;
    char *data;
    size_t length, capacity;
    bool failed; /* memory ran out, and some text was dropped */
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Adds `separator` unless the text is empty, then `item`. */
void text_join(Text *text, const char *separator, const char *item);

/* Adds `string` as a JSON string. Bytes that aren't UTF-8 are read as Latin-1. */
void text_add_json(Text *text, const char *string);

void text_clear(Text *text);
void text_free(Text *text);

/* Formats into the arena. If that runs out of memory, the string is empty. */
const char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Adds `word` so that a shell takes it as one word, as it is. */
void text_add_shell_word(Text *text, const char *word);

/* Never null. */
static inline const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

static inline bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* What follows the last slash, or all of a path that has none. */
static inline const char *last_component(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* These ignore the locale. */
static inline bool is_digit(int c) {
    return c >= '0' && c <= '9';
}

static inline bool is_word_character(int c) {
    return is_digit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

bool is_identifier(const char *string);
bool equal_ignoring_case(const char *a, const char *b);
bool contains_ignoring_case(const char *string, const char *part);

/* Whether `word` is one of the space-separated `words`. */
bool is_one_of(const char *word, const char *words);

#endif
