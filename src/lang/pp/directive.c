/* Reads files, and obeys their directives. */
#include "lang/pp/preprocessor.h"

#include <stdlib.h>

static OpenFile *current(Preprocessor *pp) {
    return &pp->files.items[pp->files.count - 1];
}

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

void assume_undefined(Unit *unit, Symbol *name) {
    if (!unit_is_native(unit) || name->settled || name->assumed == unit->guards.count ||
        starts_with(name->text, "__has_"))
        return;
    name->assumed = (unsigned)unit->guards.count;
    /* The mark is in two parts, so that a log's echo of this line doesn't have it. */
    const char *guard = unit_format(
        unit, "#ifdef %s\n%s(0, \"anygpu\" \" macro %u %s=\" __AG_SPELL(%s) \"=end\");\n#endif\n",
        name->text, unit->language == AG_LANGUAGE_CUDA_C ? "static_assert" : "_Static_assert",
        name->assumed - 1, name->text, name->text);
    text_add(&unit->guards.items[unit->guards.count - 1], guard);
    text_add(&unit->probe, guard);
}

bool is_defined(Preprocessor *pp, Symbol *name) {
    if (name->macro || equal(name->text, "__has_include"))
        return true;
    if (!current(pp)->header->is_builtin)
        assume_undefined(pp->unit, name);
    return false;
}

void add_directive(Preprocessor *pp, const char *text, unsigned epoch) {
    Directive *directive = NEW(pp->unit, Directive);
    *directive = (Directive){NULL, text, epoch};
    *(pp->pending ? pp->pending_end : &pp->pending) = directive;
    pp->pending_end = &directive->next;
}

void add_pragma(Preprocessor *pp, const Token *tokens, size_t count) {
    if (!count)
        return;
    if (is(tokens, "once")) {
        current(pp)->header->once = true;
        return;
    }
    /* The device's compiler never sees the macros, so counts are expanded here. */
    bool takes_macros = is_one_of(spelling(tokens), "unroll pack clang");
    Tokens rest = takes_macros ? expand_all(pp, tokens + 1, count - 1)
                               : (Tokens){(Token *)tokens + 1, count - 1, 0};
    Text text = NEW_TEXT(pp->unit);
    text_printf(&text, "#pragma %s ", spelling(tokens));
    spell_tokens(rest.items, rest.count, &text);
    give_list(pp, rest);
    add_directive(pp, text.data, 0);
}

void define_from_text(Preprocessor *pp, const char *origin, const char *definition) {
    Tokens tokens = lex(pp->unit, origin, definition, strlen(definition));
    define_macro(pp, tokens.items, tokens.items, tokens.count - 1);
}

/* ---- Conditions ----------------------------------------------------------------------------- */

/* Moves to the directive that ends the present branch. */
static void skip_branch(Preprocessor *pp) {
    OpenFile *file = current(pp);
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
    return is_defined(pp, tokens->symbol) == equal(test, "def");
}

static void conditional_directive(Preprocessor *pp, const Token *at, const Token *tokens,
                                  size_t count) {
    const char *name = spelling(at);
    bool opens = name[0] == 'i';
    if (opens)
        PUSH(pp->unit, pp->conditions, (Condition){.start = *at});
    if (pp->conditions.count == current(pp)->condition_base)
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
    OpenFile *file = current(pp);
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
    if (!current(pp)->header->is_builtin)
        PUSH(pp->unit, pp->toolkit_settings, kept->symbol->macro);
}

static void undef_directive(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    if (!count || tokens->kind != TOKEN_WORD)
        fail_at(pp->unit, at, "#undef needs a macro name");
    /* It may be one of the compiler's own. */
    if (unit_is_native(pp->unit) && !tokens->symbol->settled)
        add_directive(pp, unit_format(pp->unit, "#undef %s", spelling(tokens)), 0);
    tokens->symbol->macro = NULL;
    tokens->symbol->settled = true;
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
    } else if (is(at, "include")) {
        include(pp, at, tokens, count);
    } else if (is(at, "pragma")) {
        add_pragma(pp, tokens, count);
    } else if (is(at, "line")) {
        line_directive(pp, at, tokens, count);
    } else if (at->kind == TOKEN_NUMBER) {
        line_directive(pp, at, at, length);
    } else if (is(at, "error")) {
        Text message = NEW_TEXT(pp->unit);
        spell_tokens(tokens, count, &message);
        fail_at(pp->unit, at, "#error %s", text_string(&message));
    } else if (!is(at, "warning") && !is(at, "ident")) {
        fail_at(pp->unit, at, "#%s is no directive", spelling(at));
    }
}

static void read_directive(Preprocessor *pp) {
    OpenFile *file = current(pp);
    const Token *first = file->next + 1;
    Tokens line = take_list(pp);
    file->next = line_end(first);
    for (const Token *token = first; token < file->next; token++)
        PUSH(pp->unit, line, located(file, token));
    spend_steps(pp, first, 1 + line.count);
    if (line.count)
        obey(pp, line.items, line.count);
    give_list(pp, line);
}

Token next_from_file(Preprocessor *pp) {
    for (;;) {
        OpenFile *file = current(pp);
        if (starts_directive(file->next)) {
            read_directive(pp);
        } else if (file->next->kind != TOKEN_END) {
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
