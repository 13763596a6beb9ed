/* Reads files, and obeys their directives. */
#include "lang/pp/preprocessor.h"

#include <stdlib.h>

static Token located(const OpenFile *file, const Token *token) {
    Token copy = *token;
    copy.file = file->name;
    copy.line += file->line_shift;
    return copy;
}

static bool starts_directive(const Token *token) {
    return token->flags & TOKEN_STARTS_LINE && is(token, "#");
}

static const Token *line_end(const Token *token) {
    while (!(token->flags & TOKEN_STARTS_LINE))
        token++;
    return token;
}

static void define_text(Preprocessor *pp, const char *origin, const char *definition,
                        unsigned flags) {
    Tokens tokens = lex(pp->unit, origin, definition, strlen(definition));
    for (size_t i = 0; i < tokens.count; i++)
        tokens.items[i].flags |= (uint8_t)flags;
    define_macro(pp, tokens.items, tokens.items, tokens.count - 1);
}

void define_from_text(Preprocessor *pp, const char *origin, const char *definition) {
    define_text(pp, origin, definition, 0);
}

void define_built_in(Preprocessor *pp, const char *definition) {
    define_text(pp, BUILT_IN_FILE, definition, TOKEN_BUILT_IN | TOKEN_SHIELDED);
}

void undefine(Preprocessor *pp, Symbol *name, bool is_built_in) {
    if (is_built_in) {
        name->macro = name->macro == name->built_in_macro ? NULL : name->macro;
        name->built_in_macro = NULL;
        name->settled = name->macro != NULL;
        return;
    }
    /* It may be one of the compiler's own. */
    if (unit_is_native(pp->unit) && !name->settled)
        undefine_compilers(pp, name);
    fence_macro(pp, name);
    name->macro = NULL;
    name->settled = true;
}

/* ---- Conditions ----------------------------------------------------------------------------- */

/* Moves to the directive that ends the present branch. */
static void skip_branch(Preprocessor *pp) {
    OpenFile *file = current_file(pp);
    const Token *token = file->next;
    for (size_t depth = 0; token->kind != TOKEN_END; token++) {
        if (!starts_directive(token) || token[1].flags & TOKEN_STARTS_LINE)
            continue;
        const char *name = spelling(token + 1);
        if (is_one_of(name, "if ifdef ifndef"))
            depth++;
        else if (!depth && is_one_of(name, "elif elifdef elifndef else endif"))
            break;
        else if (equal(name, "endif"))
            depth--;
    }
    spend_steps(pp, token, (size_t)(token - file->next) / 4);
    file->next = token;
}

/* `test` is what follows "if" or "elif" in the directive's name. */
static bool holds(Preprocessor *pp, const Token *at, const char *test, const Token *tokens,
                  size_t count) {
    if (!*test)
        return evaluate_condition(pp, at, tokens, count);
    if (!count || tokens->kind != TOKEN_WORD)
        fail_at(pp->unit, at, "#%s needs a macro name", spelling(at));
    return is_defined(pp, tokens) == equal(test, "def");
}

static void conditional_directive(Preprocessor *pp, const Token *at, const Token *tokens,
                                  size_t count) {
    const char *name = spelling(at);
    bool opens = name[0] == 'i';
    if (opens)
        PUSH(pp->unit, pp->conditions, (Condition){.start = *at});
    if (pp->conditions.count == current_file(pp)->condition_base)
        fail_at(pp->unit, at, "#%s has no #if", name);
    if (equal(name, "endif")) {
        pp->conditions.count--;
        return;
    }
    Condition *condition = &pp->conditions.items[pp->conditions.count - 1];
    if (condition->in_else)
        fail_at(pp->unit, at, "#%s comes after #else", name);
    condition->in_else = equal(name, "else");
    if (!condition->taken &&
        (condition->in_else || holds(pp, at, name + (opens ? 2 : 4), tokens, count)))
        condition->taken = true;
    else
        skip_branch(pp);
}

/* ---- Other directives ----------------------------------------------------------------------- */

static void line_directive(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    Tokens expanded = expand_all(pp, tokens, count);
    if (!expanded.count || expanded.items->kind != TOKEN_NUMBER)
        fail_at(pp->unit, at, "#line needs a number");
    OpenFile *file = current_file(pp);
    file->line_shift =
        (uint32_t)strtoul(spelling(expanded.items), NULL, 10) - (file->next[-1].line + 1);
    if (expanded.count > 1 && expanded.items[1].kind == TOKEN_STRING) {
        Text name = NEW_TEXT(pp->unit);
        read_string(pp->unit, &expanded.items[1], &name);
        file->name = text_string(&name);
    }
    give_list(pp, expanded);
}

static void define_directive(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    /* The macro outlives this line's list. */
    Token *kept = ARENA_ARRAY(&pp->unit->arena, Token, count);
    for (size_t i = 0; i < count; i++)
        kept[i] = tokens[i];
    define_macro(pp, at, kept, count);
    if (!is_built_in(at))
        PUSH(pp->unit, pp->toolkit_settings, kept->symbol->macro);
}

static void undef_directive(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    if (!count || tokens->kind != TOKEN_WORD)
        fail_at(pp->unit, at, "#undef needs a macro name");
    undefine(pp, tokens->symbol, is_built_in(at));
}

static void obey(Preprocessor *pp, const Token *at, size_t length) {
    const Token *tokens = at + 1;
    size_t count = length - 1;
    if (is(at, "define")) {
        define_directive(pp, at, tokens, count);
    } else if (is_one_of(spelling(at), "if ifdef ifndef elif elifdef elifndef else endif")) {
        conditional_directive(pp, at, tokens, count);
    } else if (is(at, "undef")) {
        undef_directive(pp, at, tokens, count);
    } else if (is_one_of(spelling(at), "include include_next import")) {
        include(pp, at, tokens, count);
    } else if (is(at, "pragma")) {
        obey_pragma(pp, tokens, count);
    } else if (is(at, "line")) {
        line_directive(pp, at, tokens, count);
    } else if (at->kind == TOKEN_NUMBER) {
        line_directive(pp, at, at, length);
    } else if (is(at, "error") || is(at, "warning")) {
        Text message = NEW_TEXT(pp->unit);
        spell_tokens(tokens, count, &message);
        if (is(at, "error"))
            fail_at(pp->unit, at, "#error %s", text_string(&message));
        warn_at(pp->unit, at, "#warning %s", text_string(&message));
    } else if (!is(at, "ident") && !is(at, "sccs")) {
        fail_at(pp->unit, at, "#%s is no directive", spelling(at));
    }
}

/* True if it leaves a token to be read in its place. */
static bool read_directive(Preprocessor *pp, Token *left) {
    OpenFile *file = current_file(pp);
    const Token *first = file->next + 1;
    Tokens line = take_list(pp);
    file->next = line_end(first);
    for (const Token *token = first; token < file->next; token++)
        PUSH(pp->unit, line, located(file, token));
    spend_steps(pp, first, 1 + line.count);
    bool in_arguments = pp->in_arguments;
    bool waits = in_arguments && line.count && is(line.items, "pragma");
    if (waits)
        *left = pack_pragma(pp, line.items, line.count);
    else if (line.count)
        obey(pp, line.items, line.count);
    pp->in_arguments = in_arguments;
    give_list(pp, line);
    return waits;
}

Token next_from_file(Preprocessor *pp) {
    for (;;) {
        OpenFile *file = current_file(pp);
        if (starts_directive(file->next)) {
            Token left;
            if (read_directive(pp, &left))
                return left;
        } else if (file->next->kind != TOKEN_END) {
            if (file->next->symbol->is_poisoned && !is_built_in(file->next))
                fail_at(pp->unit, file->next, "a pragma has poisoned the name '%s'",
                        spelling(file->next));
            return located(file, file->next++);
        } else if (pp->conditions.count > file->condition_base) {
            const Token *start = &pp->conditions.items[pp->conditions.count - 1].start;
            fail_at(pp->unit, start, "this #%s has no #endif", spelling(start));
        } else if (pp->files.count == 1) {
            return located(file, file->next);
        } else {
            pp->files.count--;
        }
    }
}
