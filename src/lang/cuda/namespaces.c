/* The parser knows one file scope. scan.c has refused a name that two namespaces declare, so a
 * qualifier only says that the name is not a local one. */
#include "lang/cuda/cuda.h"

static const Token *statement_end(const Token *token) {
    while (token->kind != TOKEN_END && !is(token, ";"))
        token++;
    return token + is(token, ";");
}

/* Returns what follows the namespace's head. */
static Token *drop_namespace(Editor *editor, const Token *first) {
    const Token *token = first + is(first, "inline") + 1;
    for (; token->kind == TOKEN_WORD || is(token, "::"); token++)
        token->symbol->is_scope = token->kind == TOKEN_WORD;
    const Token *end = is(token, "{") ? token + 1 : statement_end(token);
    if (is(token, "{"))
        edit_drop(editor, skip_group(token) - 1, skip_group(token));
    edit_drop(editor, first, end);
    return (Token *)end;
}

static bool starts_qualifier(const Token *token, const Token *first) {
    if (!is(token, "::"))
        return token->symbol->is_scope && is(token + 1, "::");
    return token == first || token[-1].kind != TOKEN_WORD || token[-1].symbol->is_scope ||
           is_one_of(spelling(token - 1), "return else const");
}

void flatten_namespaces(Unit *unit, Tokens *tokens) {
    Editor editor = edit_begin(unit, *tokens);
    intern_string(unit, "std")->is_scope = true;
    for (Token *token = tokens->items, *next; token->kind != TOKEN_END; token = next) {
        next = token + 1;
        if (is(token, "namespace") || (is(token, "inline") && is(next, "namespace"))) {
            next = drop_namespace(&editor, token);
        } else if (is(token, "using") && next->kind != TOKEN_END && !is(next + 1, "=")) {
            next = (Token *)statement_end(token);
            edit_drop(&editor, token, next);
        } else if (is(token, "enum") && next->kind == TOKEN_WORD) {
            const Token *tag = next + is_one_of(spelling(next), "class struct");
            edit_drop(&editor, next, tag);
            tag->symbol->is_scope |= tag->kind == TOKEN_WORD;
        } else if (starts_qualifier(token, tokens->items)) {
            edit_drop(&editor, token, next);
            next->flags |= TOKEN_FILE_SCOPE;
        }
    }
    *tokens = edit_finish(&editor);
}
