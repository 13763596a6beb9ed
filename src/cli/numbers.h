/* Numbers as text: on the command line, and in the preview of a result. */
#ifndef CLI_NUMBERS_H
#define CLI_NUMBERS_H

#include "cli/cli.h"
#include "cli/npy.h"

/* The bytes of a scalar or a vector, from a comma list. Fails, naming `subject`, if it doesn't fit.
 */
const void *parse_numbers(const char *subject, const char *text, ag_type type);

/* Prints an array's first and last few items. */
void print_preview(const NpyArray *array);

#endif
