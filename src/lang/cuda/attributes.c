/* NVRTC ignores some attributes that nvcc and the host's compiler obey: those after a struct's
 * closing brace, and those that are spelled as in [[gnu::packed]]. */
#include "lang/cuda/cuda.h"

static const Token *skip_gnu_attributes(const Token *token) {
    while ((is(token, "__attribute__") || is(token, "__align__")) && is(token + 1, "("))
        token = skip_group(token + 1);
    return token;
}

const Token *members_after(const Token *keyword) {
    if (keyword->kind != TOKEN_WORD || !is_one_of(spelling(keyword), "struct union class enum"))
        return NULL;
    const Token *token = keyword + 1;
    while (takes_parentheses(token) && is(token + 1, "("))
        token = skip_group(token + 1);
    while (token->kind == TOKEN_WORD ? !is_one_of(spelling(token), "struct union class enum")
                                     : is_one_of(spelling(token), ": :: , <"))
        token = is(token, "<") ? skip_angles(token) : token + 1;
    return is(token, "{") ? token : NULL;
}

static bool is_gnu(const Token *token) {
    return is_one_of(spelling(token), "gnu __gnu__");
}

static bool starts_gnu_list(const Token *open) {
    if (!is(open, "[") || !is(open + 1, "["))
        return false;
    bool is_using = is(open + 2, "using") && is_gnu(open + 3);
    for (const Token *token = open + 2; token->kind != TOKEN_END && !closes_group(token);
         token = step_over(token))
        if (is_one_of(spelling(token), "packed aligned __packed__ __aligned__") &&
            (is_using || (is(token - 1, "::") && is_gnu(token - 2))))
            return true;
    return false;
}

static void respell_gnu_list(Editor *editor, const Token *open) {
    const Token *end = skip_group(open);
    edit_drop(editor, open, open + 1);
    edit_replace(editor, open + 1, "__attribute__((");
    for (const Token *token = open; token < end; token++)
        if (is_gnu(token) && is_one_of(spelling(token + 1), ":: :"))
            edit_drop(editor, token - is(token - 1, "using"), token + 2);
    edit_replace(editor, end - 2, ")");
    edit_replace(editor, end - 1, ")");
}

void mend_attributes(Unit *unit, Tokens *tokens) {
    Editor editor = edit_begin(unit, *tokens);
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (starts_gnu_list(token))
            respell_gnu_list(&editor, token);
        const Token *members = members_after(token);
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
