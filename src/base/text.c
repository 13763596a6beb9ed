#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

static bool reserve(Text *text, size_t more) {
    if (text->length + more < text->capacity)
        return true;
    size_t capacity = 2 * text->capacity + more + 32;
    char *data = text->arena ? arena_grow(text->arena, text->data, text->capacity, capacity)
                             : realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(Text *text, const char *bytes, size_t length) {
    if (!reserve(text, length))
        return;
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments) {
    char small[256];
    va_list first;
    va_copy(first, arguments);
    int length = vsnprintf(small, sizeof small, format, first);
    va_end(first);
    if (length < 0)
        text->failed = true;
    else if ((size_t)length < sizeof small)
        text_append(text, small, (size_t)length);
    else if (reserve(text, (size_t)length))
        text->length +=
            (size_t)vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_join(Text *text, const char *separator, const char *item) {
    if (text->length)
        text_add(text, separator);
    text_add(text, item);
}

/* The length of the multi-byte UTF-8 character at `p`, or 0 if there is none. */
static size_t utf8_length(const unsigned char *p) {
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*p < 0xc0 || *p >= 0xf8)
        return 0;
    size_t length = *p < 0xe0 ? 2 : *p < 0xf0 ? 3 : 4;
    unsigned code = *p & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((p[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (p[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

void text_add_json(Text *text, const char *string) {
    text_add(text, "\"");
    for (const unsigned char *p = (const unsigned char *)string; *p;) {
        size_t wide = utf8_length(p);
        if (wide)
            text_append(text, (const char *)p, wide);
        else if (*p < 0x20 || *p >= 0x7f)
            text_printf(text, "\\u%04x", *p);
        else
            text_printf(text, "%s%c", *p == '"' || *p == '\\' ? "\\" : "", *p);
        p += wide ? wide : 1;
    }
    text_add(text, "\"");
}

void text_clear(Text *text) {
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void text_free(Text *text) {
    if (!text->arena)
        free(text->data);
    *text = (Text){.arena = text->arena};
}

bool is_identifier(const char *string) {
    if (!string || !*string || is_digit(*string))
        return false;
    while (is_word_character(*string))
        string++;
    return !*string;
}

static bool starts_with_ignoring_case(const char *string, const char *prefix) {
    for (; *prefix; string++, prefix++) {
        bool letter = (*prefix | 32) >= 'a' && (*prefix | 32) <= 'z';
        if (letter ? (*string | 32) != (*prefix | 32) : *string != *prefix)
            return false;
    }
    return true;
}

bool equal_ignoring_case(const char *a, const char *b) {
    return strlen(a) == strlen(b) && starts_with_ignoring_case(a, b);
}

bool contains_ignoring_case(const char *string, const char *part) {
    for (; *string; string++)
        if (starts_with_ignoring_case(string, part))
            return true;
    return false;
}

bool is_one_of(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

const char *arena_printf(Arena *arena, const char *format, ...) {
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

void text_add_shell_word(Text *text, const char *word) {
    bool is_plain = *word != '\0';
    for (const char *c = word; *c; c++)
        is_plain &= is_word_character(*c) || strchr("/.:+-", *c);
    text_add(text, is_plain ? "" : "'");
    for (; *word; word++)
        text_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_add(text, is_plain ? "" : "'");
}
