/* Reads JSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "base/text.h"

typedef enum JsonKind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} JsonKind;

typedef struct Json {
    JsonKind kind;
    const char *key; /* in an object */
    double number;   /* finite; or a bool's 0 or 1 */
    const char *string;
    LIST(struct Json) items;
} Json;

/* Returns null, or what is wrong and on which line. The arena needs an `exhausted` handler. */
const char *json_parse(Arena *arena, const Text *text, Json *value);

/* Null unless the value is an object that has such a member. */
const Json *json_member(const Json *object, const char *key, JsonKind kind);

#endif
