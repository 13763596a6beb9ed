/* Collects changes to a list of tokens, whose positions stay valid until all are made. */
#ifndef LANG_EDITOR_H
#define LANG_EDITOR_H

#include "lang/unit.h"

typedef struct Editor {
    Unit *unit;
    Tokens tokens;
    const char **insertions; /* before each token, or null */
    bool *dropped;
} Editor;

Editor edit_begin(Unit *unit, Tokens tokens);

/* Of what is dropped, the inclusions and pragmas before its first token stay. */
void edit_drop(Editor *editor, const Token *first, const Token *end);

/* Adds text before a token, after what was added there earlier. It stays if the token goes. */
void edit_insert(Editor *editor, const Token *before, const char *text);

void edit_replace(Editor *editor, const Token *token, const char *text);

Tokens edit_finish(Editor *editor);

#endif
