#include "cli/json.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_DEPTH = 64, REPLACEMENT = 0xfffd };

typedef struct Reader {
    Arena *arena;
    const char *at;
    const char *problem;
} Reader;

static bool refuse(Reader *r, const char *problem) {
    r->problem = problem;
    return false;
}

static bool take(Reader *r, const char *word) {
    r->at += strspn(r->at, " \t\r\n");
    bool is_there = starts_with(r->at, word);
    r->at += is_there ? strlen(word) : 0;
    return is_there;
}

/* The number of a \uXXXX, or -1. */
static long unit_at(const char *at) {
    char digits[5] = {0};
    if (!starts_with(at, "\\u") || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(memcpy(digits, at + 2, 4), NULL, 16);
}

static void add_utf8(Text *out, long point) {
    int followers = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    text_printf(out, "%c",
                (int)(followers ? (0xff80 >> followers & 0xff) | point >> 6 * followers : point));
    while (followers--)
        text_printf(out, "%c", (int)(0x80 | (point >> 6 * followers & 0x3f)));
}

static bool read_escape(Reader *r, Text *out) {
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = r->at[1] ? strchr(letters, r->at[1]) : NULL;
    long point = letter ? "\"\\/\b\f\n\r\t"[letter - letters] : unit_at(r->at);
    if (point < 0)
        return refuse(r, "a string has a bad escape");
    r->at += letter ? 2 : 6;
    if (point >> 10 == 0x36 && unit_at(r->at) / 1024 == 0x37) {
        point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(r->at) & 0x3ff));
        r->at += 6;
    }
    add_utf8(out, !point || point >> 11 == 0x1b ? REPLACEMENT : point);
    return true;
}

/* After its opening quote. */
static bool read_string(Reader *r, const char **string) {
    Text out = {.arena = r->arena};
    while (*r->at != '"') {
        if ((unsigned char)*r->at < 0x20)
            return refuse(r, "a string doesn't end");
        if (*r->at != '\\')
            text_append(&out, r->at++, 1);
        else if (!read_escape(r, &out))
            return false;
    }
    r->at++;
    *string = text_string(&out);
    return true;
}

static bool read_number(Reader *r, double *number) {
    size_t length = strspn(r->at, "+-.0123456789eE");
    const char *digits = arena_string(r->arena, r->at, length);
    char *end;
    *number = strtod(digits, &end); /* The command never sets a locale. */
    if (!is_digit(digits[*digits == '-']) || *end)
        return refuse(r, *r->at ? "a value is expected" : "it ends too soon");
    r->at += length;
    return isfinite(*number) || refuse(r, "a number is too large");
}

static bool read_value(Reader *r, int depth, Json *value);

static bool read_items(Reader *r, int depth, Json *value) {
    const char *closer = value->kind == JSON_OBJECT ? "}" : "]";
    if (depth == MAX_DEPTH)
        return refuse(r, "it is nested too deeply");
    if (take(r, closer))
        return true;
    do {
        Json item = {0};
        if (value->kind == JSON_OBJECT &&
            !(take(r, "\"") && read_string(r, &item.key) && take(r, ":")))
            return refuse(r, r->problem ? r->problem : "a name and a colon are expected");
        if (!read_value(r, depth + 1, &item))
            return false;
        LIST_PUSH(r->arena, value->items, item);
    } while (take(r, ","));
    return take(r, closer) ||
           refuse(r, *r->at ? "a comma or a closing bracket is expected" : "it ends too soon");
}

static bool read_value(Reader *r, int depth, Json *value) {
    value->number = take(r, "true");
    value->kind = value->number != 0 || take(r, "false") ? JSON_BOOL
                  : take(r, "null")                      ? JSON_NULL
                  : take(r, "\"")                        ? JSON_STRING
                  : take(r, "[")                         ? JSON_ARRAY
                  : take(r, "{")                         ? JSON_OBJECT
                                                         : JSON_NUMBER;
    switch (value->kind) {
    case JSON_NUMBER: return read_number(r, &value->number);
    case JSON_STRING: return read_string(r, &value->string);
    case JSON_ARRAY:
    case JSON_OBJECT: return read_items(r, depth, value);
    default: return true;
    }
}

const char *json_parse(Arena *arena, const Text *text, Json *value) {
    const char *start = text_string(text);
    Reader r = {arena, start};
    *value = (Json){0};
    if (starts_with(start, "\xff\xfe") || starts_with(start, "\xfe\xff"))
        return "it is UTF-16; save it as UTF-8";
    take(&r, "\xef\xbb\xbf");
    if (read_value(&r, 0, value) && take(&r, "") && r.at == start + text->length)
        return NULL;
    size_t line = 1;
    for (const char *c = start; c < r.at; c++)
        line += *c == '\n';
    return arena_printf(arena, "line %zu: %s", line,
                        r.problem ? r.problem : "more follows the value");
}

const Json *json_member(const Json *object, const char *key, JsonKind kind) {
    for (size_t i = 0; object->kind == JSON_OBJECT && i < object->items.count; i++)
        if (equal(object->items.items[i].key, key) && object->items.items[i].kind == kind)
            return &object->items.items[i];
    return NULL;
}
