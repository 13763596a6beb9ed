/* Writes source whose lines keep the user's file and line. */
#ifndef LANG_EMIT_WRITER_H
#define LANG_EMIT_WRITER_H

#include "lang/unit.h"

/* The made-up file in which layout assertions stand. */
#define CHECKS_FILE "<anygpu checks>"

typedef struct Writer {
    Text text;
    const char *file; /* of the line being written; null if the next token needs a #line */
    uint32_t line;
} Writer;

/* Goes to the token's line and column. Returns false if it was on that line already. */
bool writer_move(Writer *writer, const Token *token);

/* Adds a directive on lines of its own. */
void writer_directive(Writer *writer, const char *text);

/* Starts text that belongs to no file of the user's. */
void writer_section(Writer *writer, const char *name);

/* Writes all the tokens with their directives, and the guards that follow toolkit headers. */
void write_tokens(Unit *unit, Writer *writer, Tokens tokens);

#endif
