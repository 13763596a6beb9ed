/* Obeys the preprocessor's own pragmas, and passes the others on. */
#include "lang/pp/preprocessor.h"

#define PACKED_PRAGMA "#pragma "

/* The strings among the tokens, joined. */
static const char *strings_of(Preprocessor *pp, const Token *tokens, size_t count) {
    Text text = NEW_TEXT(pp->unit);
    Tokens expanded = expand_all(pp, tokens, count);
    for (size_t i = 0; i < expanded.count; i++)
        if (expanded.items[i].kind == TOKEN_STRING)
            read_string(pp->unit, &expanded.items[i], &text);
    give_list(pp, expanded);
    return text_string(&text);
}

static void pop_macro(Preprocessor *pp, const Token *at, Symbol *name) {
    SavedMacro *saved = LIST_END(pp->saved_macros);
    while (saved != pp->saved_macros.items && saved[-1].name != name)
        saved--;
    spend_steps(pp, at, pp->saved_macros.count ? (size_t)(LIST_END(pp->saved_macros) - saved) : 0);
    if (saved == pp->saved_macros.items) {
        warn_at(pp->unit, at, "#pragma pop_macro(\"%s\") has no push_macro", name->text);
        return;
    }
    saved--;
    name->macro = saved->macro;
    name->built_in_macro = saved->built_in_macro;
    name->settled = saved->was_settled;
    memmove(saved, saved + 1, (size_t)(LIST_END(pp->saved_macros) - saved - 1) * sizeof *saved);
    pp->saved_macros.count--;
    /* The compiler's own macro comes back too. */
    if (!name->settled && unit_is_native(pp->unit) && !is_built_in(at))
        add_directive(pp, unit_format(pp->unit, "#pragma pop_macro(\"%s\")", name->text), 0);
}

static void save_or_restore(Preprocessor *pp, const Token *tokens, size_t count) {
    const char *text = strings_of(pp, tokens + 1, count - 1);
    if (!is_identifier(text))
        fail_at(pp->unit, tokens, "#pragma %s needs a macro's name in quotes and parentheses",
                spelling(tokens));
    Symbol *name = intern_string(pp->unit, text);
    if (is(tokens, "pop_macro")) {
        pop_macro(pp, tokens, name);
        return;
    }
    PUSH(pp->unit, pp->saved_macros,
         (SavedMacro){name, name->macro, name->built_in_macro, name->settled});
    if (!name->settled && unit_is_native(pp->unit) && !is_built_in(tokens))
        add_directive(pp, unit_format(pp->unit, "#pragma push_macro(\"%s\")", text), 0);
}

static void tell_compiler(Preprocessor *pp, const char *action, const Symbol *name) {
    add_directive(pp, unit_format(pp->unit, "#pragma %s(\"%s\")", action, name->text), 0);
}

static void hide_compilers(Preprocessor *pp, const Symbol *name) {
    if (pp->is_inside_fence)
        tell_compiler(pp, "push_macro", name);
    add_directive(pp, unit_format(pp->unit, "#undef %s", name->text), 0);
}

void undefine_compilers(Preprocessor *pp, const Symbol *name) {
    if (pp->is_inside_fence)
        PUSH(pp->unit, pp->fenced_undefs, name);
    hide_compilers(pp, name);
}

/* The algorithms' sources have `#pragma __anygpu_fence` before and after each of the user's parts.
 * Macros that those define or undefine do so only for each other. */
static void cross_fence(Preprocessor *pp, const Token *at) {
    spend_steps(pp, at, pp->fenced_macros.count);
    for (SavedMacro *other = pp->fenced_macros.items; other < LIST_END(pp->fenced_macros);
         other++) {
        Symbol *name = other->name;
        Macro *present = name->macro;
        name->macro = other->macro;
        other->macro = present;
    }
    pp->is_inside_fence = !pp->is_inside_fence;
    for (size_t i = 0; i < pp->fenced_undefs.count; i++)
        if (pp->is_inside_fence)
            hide_compilers(pp, pp->fenced_undefs.items[i]);
        else
            tell_compiler(pp, "pop_macro", pp->fenced_undefs.items[i]);
}

void fence_macro(Preprocessor *pp, Symbol *name) {
    if (!pp->is_inside_fence || name->is_fenced)
        return;
    name->is_fenced = true;
    PUSH(pp->unit, pp->fenced_macros, (SavedMacro){name, name->macro});
}

/* From the word after GCC or clang. False if the pragma is the compiler's. */
static bool obey_gnu(Preprocessor *pp, const Token *tokens, size_t count) {
    if (is(tokens, "error"))
        fail_at(pp->unit, tokens, "%s", strings_of(pp, tokens + 1, count - 1));
    if (is(tokens, "warning"))
        warn_at(pp->unit, tokens, "%s", strings_of(pp, tokens + 1, count - 1));
    for (size_t i = 1; i < count && is(tokens, "poison"); i++)
        tokens[i].symbol->is_poisoned = true;
    return is_one_of(spelling(tokens), "warning poison system_header dependency");
}

static void pass_on(Preprocessor *pp, const Token *tokens, size_t count) {
    /* The device's compiler never sees the macros, so counts are expanded here. */
    bool takes_macros = is_one_of(spelling(tokens), "unroll pack clang nv_abi") ||
                        (count > 1 && is(tokens, "GCC") && is(tokens + 1, "unroll"));
    Tokens rest = takes_macros ? expand_all(pp, tokens + 1, count - 1)
                               : (Tokens){(Token *)tokens + 1, count - 1, 0};
    Text text = NEW_TEXT(pp->unit);
    text_printf(&text, "#pragma %s ", spelling(tokens));
    spell_tokens(rest.items, rest.count, &text);
    give_list(pp, rest);
    add_directive(pp, text.data, 0);
}

void obey_pragma(Preprocessor *pp, const Token *tokens, size_t count) {
    if (!count)
        return;
    if (is(tokens, "once"))
        current_file(pp)->header->once = true;
    else if (is(tokens, "anygpu") &&
             is_built_in(tokens)) /* "again": unlike other built-in headers */
        current_file(pp)->header->once = false;
    else if (is(tokens, "__anygpu_fence"))
        cross_fence(pp, tokens);
    else if (is(tokens, "push_macro") || is(tokens, "pop_macro"))
        save_or_restore(pp, tokens, count);
    else if (is(tokens, "message"))
        warn_at(pp->unit, tokens, "%s", strings_of(pp, tokens + 1, count - 1));
    else if (count < 2 || !is_one_of(spelling(tokens), "GCC clang") ||
             !obey_gnu(pp, tokens + 1, count - 1))
        pass_on(pp, tokens, count);
}

Token pack_pragma(Preprocessor *pp, const Token *tokens, size_t count) {
    Text text = NEW_TEXT(pp->unit);
    text_add(&text, PACKED_PRAGMA);
    spell_tokens(tokens + 1, count - 1, &text);
    Token packed = *tokens;
    packed.kind = TOKEN_STRAY;
    packed.symbol = intern(pp->unit, text.data, text.length);
    return packed;
}

/* Only \" and \\ are escapes in it. */
static const char *operator_text(Preprocessor *pp, const Token *at) {
    Token open = next_expanded(pp);
    Token string = next_expanded(pp);
    Token close = next_expanded(pp);
    if (!is(&open, "(") || string.kind != TOKEN_STRING || !is(&close, ")"))
        fail_at(pp->unit, at, "_Pragma needs a string in parentheses");
    Text text = NEW_TEXT(pp->unit);
    for (const char *c = strchr(spelling(&string), '"') + 1; c[0] && c[1]; c++)
        text_append(&text, c += c[0] == '\\' && (c[1] == '"' || c[1] == '\\'), 1);
    return text_string(&text);
}

bool take_pragma(Preprocessor *pp, const Token *token) {
    bool is_packed = token->kind == TOKEN_STRAY && starts_with(spelling(token), PACKED_PRAGMA);
    if (!is_packed && !is(token, "_Pragma"))
        return false;
    const char *text =
        is_packed ? spelling(token) + strlen(PACKED_PRAGMA) : operator_text(pp, token);
    Tokens tokens = lex(pp->unit, token->file, text, strlen(text));
    for (Token *word = tokens.items; word < LIST_END(tokens); word++) {
        word->line = token->line;
        word->flags |= is_built_in(token) ? TOKEN_BUILT_IN | TOKEN_SHIELDED : 0;
    }
    obey_pragma(pp, tokens.items, tokens.count - 1);
    return true;
}
