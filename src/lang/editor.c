#include "lang/editor.h"

Editor edit_begin(Unit *unit, Tokens tokens) {
    return (Editor){unit, tokens, ARENA_ARRAY(&unit->arena, const char *, tokens.count),
                    ARENA_ARRAY(&unit->arena, bool, tokens.count)};
}

void edit_drop(Editor *editor, const Token *first, const Token *end) {
    for (const Token *token = first; token < end && token->kind != TOKEN_END; token++) {
        size_t index = (size_t)(token - editor->tokens.items);
        editor->dropped[index] = true;
        if (token > first)
            editor->tokens.items[index].directives = NULL;
    }
}

void edit_insert(Editor *editor, const Token *before, const char *text) {
    const char **slot = &editor->insertions[before - editor->tokens.items];
    *slot = *slot ? unit_format(editor->unit, "%s %s", *slot, text) : text;
}

void edit_replace(Editor *editor, const Token *token, const char *text) {
    edit_insert(editor, token, text);
    edit_drop(editor, token, token + 1);
}

typedef struct Pending {
    Directive *first, **end;
} Pending;

static void add_token(Unit *unit, Tokens *out, Token token, Pending *pending) {
    token.directives = pending->first;
    *pending = (Pending){NULL, &pending->first};
    PUSH(unit, *out, token);
}

static void add_directives(Unit *unit, const Directive *directive, Pending *pending) {
    for (; directive; directive = directive->next) {
        *pending->end = NEW(unit, Directive);
        **pending->end = (Directive){NULL, directive->text, directive->epoch};
        pending->end = &(*pending->end)->next;
    }
}

static void add_text(Unit *unit, Tokens *out, const char *text, const Token *place,
                     Pending *pending) {
    Tokens added = lex(unit, place->file, text, strlen(text));
    for (size_t i = 0; i + 1 < added.count; i++) {
        Token token = added.items[i];
        token.line = place->line;
        token.column = place->column;
        token.flags = TOKEN_EXPANDED;
        add_token(unit, out, token, pending);
    }
}

Tokens edit_finish(Editor *editor) {
    Unit *unit = editor->unit;
    Tokens out = {0};
    Pending pending = {NULL, &pending.first};
    for (size_t i = 0; i < editor->tokens.count; i++) {
        const Token *token = &editor->tokens.items[i];
        /* What is added to a statement's start must not come between a loop and its pragma. */
        bool follows = i && !editor->dropped[i] && !editor->dropped[i - 1] && token->directives;
        if (editor->insertions[i] && follows)
            add_text(unit, &out, editor->insertions[i], token - 1, &pending);
        add_directives(unit, token->directives, &pending);
        if (editor->insertions[i] && !follows)
            add_text(unit, &out, editor->insertions[i], token, &pending);
        if (!editor->dropped[i])
            add_token(unit, &out, *token, &pending);
    }
    return out;
}
