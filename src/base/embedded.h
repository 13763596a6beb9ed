/* Files that cmake/Embed.cmake compiles into a binary. */
#ifndef BASE_EMBEDDED_H
#define BASE_EMBEDDED_H

#include <string.h>

/* A table ends with a null name. */
typedef struct EmbeddedFile {
    const char *name;
    const unsigned char *text;
} EmbeddedFile;

/* The file's text, or null. */
static inline const char *embedded_find(const EmbeddedFile *table, const char *name) {
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return (const char *)table->text;
}

#endif
