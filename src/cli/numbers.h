/* Numbers as text: on the command line, and in the preview of a result. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "cli/cli.h"
#include "cli/npy.h"

/* How many items a comma list has. */
size_t list_length(const char *text);

/* The bytes of `count` scalars or vectors, from a comma list. Fails, naming `subject`, if it
 * doesn't fit. */
const void *parse_numbers(const char *subject, const char *text, ag_type type, size_t count);

/* A long double holds every scalar exactly. */
long double number_at(ag_type scalar, const char *data);

/* Prints an array's first and last few items. */
void print_preview(const NpyArray *array);

#endif
