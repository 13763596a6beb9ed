/* NVRTC ignores an attribute after a struct's closing brace, where nvcc and the host's compiler
 * obey it. Before the struct's name, all of them do. */
#include "lang/cuda/cuda.h"

static const Token *skip_gnu_attributes(const Token *token) {
    while ((is(token, "__attribute__") || is(token, "__align__")) && is(token + 1, "("))
        token = skip_group(token + 1);
    return token;
}

/* The "{" of the definition whose head goes on at `token`, or null. */
static const Token *members_of(const Token *token) {
    while (takes_parentheses(token) && is(token + 1, "("))
        token = skip_group(token + 1);
    while (token->kind == TOKEN_WORD ? !is_one_of(spelling(token), "struct union class enum")
                                     : is(token, ":") || is(token, "::"))
        token++;
    return is(token, "{") ? token : NULL;
}

void hoist_attributes(Unit *unit, Tokens *tokens) {
    Editor editor = edit_begin(unit, *tokens);
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        bool is_head =
            token->kind == TOKEN_WORD && is_one_of(spelling(token), "struct union class enum");
        const Token *members = is_head ? members_of(token + 1) : NULL;
        const Token *first = members ? skip_group(members) : NULL;
        const Token *end = first ? skip_gnu_attributes(first) : NULL;
        if (first == end)
            continue;
        Text text = NEW_TEXT(unit);
        for (const Token *word = first; word < end; word++)
            text_join(&text, " ", spelling(word));
        edit_insert(&editor, token + 1, text.data);
        edit_drop(&editor, first, end);
    }
    *tokens = edit_finish(&editor);
}
