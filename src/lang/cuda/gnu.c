/* nvcc takes the GNU forms that the host's compiler does, and NVRTC takes none. */
#include "lang/cuda/cuda.h"

enum { MAX_CASE_RANGE = 1024 };

static void rewrite_typeof(Editor *editor, const Token *keyword) {
    const Token *close = skip_group(keyword + 1) - 1;
    bool is_type =
        is_one_of(
            spelling(keyword + 2),
            "const volatile struct void bool char short int long float double signed unsigned") &&
        !is(keyword + 3, "(");
    edit_replace(editor, keyword, is_type ? "__ag_gnu_type<" : "__ag_gnu_typeof<decltype");
    if (is_type)
        edit_drop(editor, keyword + 1, keyword + 2);
    edit_replace(editor, close, is_type ? ">" : ")>");
}

/* As in (float2){1, 2}. Other parentheses before a brace follow a name, a bracket or `operator`. */
static bool starts_compound_literal(const Token *open, const Token *first) {
    if (open - first < 2 || open[1].kind != TOKEN_WORD || is(open - 2, "operator"))
        return false;
    const Token *before = open - 1;
    bool is_operand = before->kind == TOKEN_PUNCTUATOR
                          ? !is_one_of(spelling(before), ") ] > >> ...")
                          : is(before, "return");
    if (!is_operand)
        return false;
    /* The walk stops at the first token that no type has, so that it stays short. */
    const Token *token = open + 1;
    while (token->kind == TOKEN_WORD || token->kind == TOKEN_NUMBER ||
           is_one_of(spelling(token), ":: < > >> , * [ ]"))
        token++;
    return is(token, ")") && is(token + 1, "{");
}

/* The start of the last statement in the braces if that is an expression; or else null. Also null,
 * and `*is_block` false, for the braces of an initialiser. */
static const Token *last_expression(const Token *open, const Token *close, bool *is_block) {
    const Token *last = NULL;
    for (const Token *token = open + 1; token < close;) {
        bool is_control = is_one_of(spelling(token), "{ if else for while do switch");
        last = is_control ? NULL : token;
        while (token < close && !is(token, ";") && !(is_control && is(token, "{")))
            token = step_over(token);
        *is_block |= is(token, ";") || (is_control && !is(open + 1, "{"));
        token = is(token, "{") ? skip_group(token) : token + 1;
    }
    return last;
}

static void rewrite_statement_expression(Editor *editor, const Token *open) {
    const Token *close = skip_group(open) - 1;
    bool is_block = false;
    const Token *last = last_expression(open, close, &is_block);
    if (!is_block || !is(close + 1, ")"))
        return;
    edit_insert(editor, open, "[&]");
    for (const Token *token = open; token < close; token++)
        if (is(token, "return") || is(token, "goto"))
            edit_insert(
                editor, token,
                "static_assert(false, \"a statement expression can't be left by return or goto\");");
    if (last)
        edit_insert(editor, last, "return");
    edit_replace(editor, close, "}()");
}

static bool bounds_operand(const Token *token) {
    const char *text = spelling(token);
    if (token->kind != TOKEN_PUNCTUATOR)
        return token->kind == TOKEN_END || is(token, "return");
    return is_one_of(text, ", ; : ? = += -= *= /= %= &= |= ^= <<= >>=");
}

/* `a ?: b` evaluates `a` once. Each of a chain is inside the one before, so all end in one place.
 */
static void rewrite_elvis(Editor *editor, const Token *mark) {
    const Token *first = mark;
    for (size_t depth = 0; first > editor->tokens.items &&
                           (depth || !(bounds_operand(first - 1) || opens_group(first - 1)));
         first--)
        depth += (size_t)closes_group(first - 1) - opens_group(first - 1);
    const Token *end = mark + 2;
    size_t steps = 0;
    for (size_t open = 0; !closes_group(end) && !is(end, ";") && !is(end, ",") &&
                          end->kind != TOKEN_END && (!is(end, ":") || open--);) {
        if (++steps > MAX_EXPRESSION_HEIGHT)
            return;
        open += is(end, "?");
        end = step_over(end);
    }
    edit_insert(editor, first, "[&] { auto __ag_test = (");
    edit_insert(editor, mark, "); return __ag_test");
    edit_insert(editor, mark + 1, "__ag_test");
    edit_insert(editor, end, "; }()");
}

static bool read_bound(Unit *unit, const Token **at, int64_t *value) {
    bool is_negative = is(*at, "-");
    const Token *token = *at + is_negative;
    bool is_plain = token->kind == TOKEN_NUMBER
                        ? !is_floating_literal(token) && token->symbol->length < 10
                        : token->kind == TOKEN_CHARACTER && spelling(token)[0] == '\'';
    if (!is_plain || !is_one_of(spelling(token + 1), "... :"))
        return false;
    *value = token->kind == TOKEN_NUMBER ? (int64_t)read_integer(unit, token).value
                                         : read_character(unit, token);
    *value = is_negative ? -*value : *value;
    *at = token + 1;
    return true;
}

static void rewrite_case_range(Editor *editor, const Token *keyword) {
    const Token *dots = keyword + 1;
    int64_t low;
    int64_t high;
    if (keyword[1].kind == TOKEN_END || !is(keyword + 2 + is(keyword + 1, "-"), "...") ||
        !read_bound(editor->unit, &dots, &low))
        return;
    const Token *colon = dots + 1;
    if (!read_bound(editor->unit, &colon, &high) || high < low || high - low > MAX_CASE_RANGE)
        return;
    Text cases = NEW_TEXT(editor->unit);
    while (low < high)
        text_printf(&cases, ": case %lld", (long long)++low);
    edit_insert(editor, dots, text_string(&cases));
    edit_drop(editor, dots, colon);
}

/* As in "abc"_x, which are two tokens here, and would come out of a macro with a space between. */
static bool has_suffix(const Token *literal) {
    if ((literal->kind != TOKEN_STRING && literal->kind != TOKEN_CHARACTER) || is(literal, "\"C\""))
        return false;
    const char *word = spelling(literal + 1);
    return literal[1].kind == TOKEN_WORD && word[0] == '_' && word[1] != '_';
}

/* NVRTC takes the source, and plain literals, for Latin-1. */
static void check_encoding(Unit *unit, const Token *token) {
    if (token->kind != TOKEN_STRING && token->kind != TOKEN_CHARACTER)
        return;
    const char *text = spelling(token);
    bool is_plain = strchr("\"'R", *text) != NULL;
    for (const char *c = text; *c; c += *c == '\\' && c[1] ? 2 : 1)
        if (is_plain ? *text == '"' && *c == '\\' && (c[1] | 32) == 'u' : *c & 0x80)
            warn_at(unit, token, "NVRTC doesn't encode this literal's characters as nvcc does");
}

void rewrite_gnu_forms(Unit *unit, Tokens *tokens) {
    Editor editor = edit_begin(unit, *tokens);
    size_t depth = 0;
    for (Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        depth += (size_t)opens_group(token) - closes_group(token);
        if (is_built_in(token) || depth > MAX_NESTING)
            continue;
        check_encoding(unit, token);
        if (is(token, "register") || is(token, "__extension__")) {
            edit_drop(&editor, token, token + 1);
        } else if (is(token, "__func__")) { /* NVRTC's has the scopes around the function too. */
            token->symbol = intern_string(unit, "__FUNCTION__");
        } else if (has_suffix(token)) {
            token->symbol = intern_string(
                unit, unit_format(unit, "%s%s", spelling(token), spelling(token + 1)));
            edit_drop(&editor, token + 1, token + 2);
        } else if (is(token, "case")) {
            rewrite_case_range(&editor, token);
        } else if (is(token, "?") && is(token + 1, ":")) {
            rewrite_elvis(&editor, token);
        } else if (is(token, "(") && is(token + 1, "{")) {
            rewrite_statement_expression(&editor, token + 1);
        } else if (is(token, "(") && starts_compound_literal(token, tokens->items)) {
            edit_replace(&editor, token, "__ag_gnu_type<");
            edit_replace(&editor, skip_group(token) - 1, ">");
        } else if (is(token + 1, "(") && is_one_of(spelling(token), "typeof __typeof __typeof__")) {
            rewrite_typeof(&editor, token);
        }
    }
    *tokens = edit_finish(&editor);
    rewrite_flexible_members(unit, tokens);
}
