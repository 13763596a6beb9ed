#include "lang/editor.h"

Editor edit_begin(Unit *unit, Tokens tokens) {
    return (Editor){unit, tokens, ARENA_ARRAY(&unit->arena, const char *, tokens.count)};
}

/* Those of the directives that say something of more than the next statement. */
static const Directive *lasting(Unit *unit, const Directive *directive) {
    Directive *first = NULL;
    for (Directive **end = &first; directive; directive = directive->next) {
        if (starts_with(directive->text, "#pragma ") &&
            !starts_with(directive->text, "#pragma pack "))
            continue;
        *end = NEW(unit, Directive);
        **end = (Directive){NULL, directive->text, directive->epoch};
        end = &(*end)->next;
    }
    return first;
}

void edit_drop(Editor *editor, const Token *first, const Token *end) {
    for (const Token *token = first; token < end && token->kind != TOKEN_END; token++) {
        size_t index = (size_t)(token - editor->tokens.items);
        editor->tokens.items[index].flags |= TOKEN_DROPPED;
        if (token > first)
            editor->tokens.items[index].directives = lasting(editor->unit, token->directives);
    }
}

void edit_erase(Editor *editor, const Token *first, const Token *end) {
    edit_drop(editor, first, end);
    for (const Token *token = first; token < end; token++)
        editor->insertions[token - editor->tokens.items] = NULL;
}

void edit_insert(Editor *editor, const Token *before, const char *text) {
    const char **slot = &editor->insertions[before - editor->tokens.items];
    *slot = *slot ? unit_format(editor->unit, "%s %s", *slot, text) : text;
}

void edit_insert_first(Editor *editor, const Token *before, const char *text) {
    const char **slot = &editor->insertions[before - editor->tokens.items];
    *slot = *slot ? unit_format(editor->unit, "%s %s", text, *slot) : text;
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

static void add_directives(Unit *unit, const Directive *directive, const Directive *end,
                           Pending *pending) {
    for (; directive != end; directive = directive->next) {
        *pending->end = NEW(unit, Directive);
        **pending->end = (Directive){NULL, directive->text, directive->epoch};
        pending->end = &(*pending->end)->next;
    }
}

/* Pragmas on floating point must be the first thing in their block. Gives those after them. */
static const Directive *add_block_pragmas(Unit *unit, const Directive *first, Pending *pending) {
    const Directive *rest = first;
    for (const Directive *d = first; d; d = d->next)
        if (starts_with(d->text, "#pragma OPENCL FP_") || starts_with(d->text, "#pragma STDC ") ||
            starts_with(d->text, "#pragma clang fp ") ||
            starts_with(d->text, "#pragma float_control"))
            rest = d->next;
    add_directives(unit, first, rest, pending);
    return rest;
}

static void add_text(Unit *unit, Tokens *out, const char *text, const Token *place,
                     Pending *pending) {
    Tokens added = lex(unit, place->file, text, strlen(text));
    for (size_t i = 0; i + 1 < added.count; i++) {
        Token token = added.items[i];
        token.line = place->line;
        token.column = place->column;
        token.flags = TOKEN_EXPANDED | TOKEN_ADDED;
        add_token(unit, out, token, pending);
    }
}

Tokens edit_finish(Editor *editor) {
    Unit *unit = editor->unit;
    Tokens out = {0};
    Pending pending = {NULL, &pending.first};
    Token previous = {0};
    for (size_t i = 0; i < editor->tokens.count; i++) {
        Token token = editor->tokens.items[i];
        if (editor->files && editor->files[i])
            token.file = editor->files[i];
        if (i && is(&previous, "{"))
            token.directives = add_block_pragmas(unit, token.directives, &pending);
        /* What is added to a statement's start must not come between a loop and its pragma. */
        bool follows = i && !is_dropped(&token) && !is_dropped(&previous) && token.directives;
        if (editor->insertions[i] && follows)
            add_text(unit, &out, editor->insertions[i], &previous, &pending);
        add_directives(unit, token.directives, NULL, &pending);
        if (editor->insertions[i] && !follows)
            add_text(unit, &out, editor->insertions[i], &token, &pending);
        if (!is_dropped(&token))
            add_token(unit, &out, token, &pending);
        previous = token;
    }
    return out;
}
