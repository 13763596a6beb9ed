/* Defines and expands macros. */
#include "lang/pp/preprocessor.h"

#include <time.h>

typedef struct Argument {
    size_t first, count; /* within the call's tokens */
    bool is_expanded;
    Tokens expanded;
} Argument;

enum { MAX_PARAMETERS = 256, FEW_ARGUMENTS = 8, ORIGIN_FLAGS = TOKEN_BUILT_IN | TOKEN_SHIELDED };

typedef struct Call {
    const Token *name;
    Macro *macro;
    Tokens tokens;
    Argument *arguments;
    Tokens result;
    bool left_is_empty; /* the operand before a ## had no tokens */
    bool in_optional;   /* inside a __VA_OPT__ */
} Call;

/* Lists are recycled, so memory follows the depth of expansion and not its amount. */
Tokens take_list(Preprocessor *pp) {
    return pp->spare_lists.count ? pp->spare_lists.items[--pp->spare_lists.count] : (Tokens){0};
}

void give_list(Preprocessor *pp, Tokens list) {
    list.count = 0;
    if (list.capacity)
        PUSH(pp->unit, pp->spare_lists, list);
}

void spend_steps(Preprocessor *pp, const Token *at, size_t steps) {
    pp->steps += steps;
    if (pp->steps > MAX_EXPANSION_STEPS)
        fail_at(pp->unit, at, "macros and includes take more than %d steps to expand",
                MAX_EXPANSION_STEPS);
}

static void append(Preprocessor *pp, Tokens *list, Token token) {
    spend_steps(pp, &token, 1);
    if (list->count == MAX_TOKENS)
        fail_at(pp->unit, &token, "a macro expands to more than %d tokens", MAX_TOKENS);
    PUSH(pp->unit, *list, token);
}

void spell_tokens(const Token *tokens, size_t count, Text *out) {
    for (size_t i = 0; i < count; i++) {
        if (i && tokens[i].flags & TOKEN_SPACED)
            text_add(out, " ");
        text_add(out, spelling(&tokens[i]));
    }
}

/* ---- Definitions ---------------------------------------------------------------------------- */

/* Reads from after the "(", and returns the token after the ")". */
static const Token *read_parameters(Unit *unit, Macro *macro, const Token *token, const Token *end,
                                    Symbol **names) {
    if (token < end && is(token, ")"))
        return token + 1;
    while (token < end && macro->parameter_count < MAX_PARAMETERS) {
        if (token->kind != TOKEN_WORD && !is(token, "..."))
            break;
        names[macro->parameter_count++] =
            is(token, "...") ? intern_string(unit, "__VA_ARGS__") : token->symbol;
        token += token->kind == TOKEN_WORD;
        macro->variadic = token < end && is(token, "...");
        token += macro->variadic;
        if (token < end && is(token, ")"))
            return token + 1;
        if (token == end || macro->variadic || !is(token++, ","))
            break;
    }
    return NULL;
}

static bool same_macro(const Macro *a, const Macro *b) {
    bool same =
        a->kind == b->kind && a->parameter_count == b->parameter_count && a->length == b->length;
    for (size_t i = 0; same && i < a->length; i++)
        same = a->parameter_at[i] ? a->parameter_at[i] == b->parameter_at[i]
                                  : a->body[i].symbol == b->body[i].symbol;
    return same;
}

/* A built-in macro doesn't replace the source's own. */
static void install(Preprocessor *pp, const Token *at, Macro *macro) {
    Symbol *name = macro->name;
    bool replaces_own = name->macro && !name->macro->is_built_in;
    macro->is_built_in = is_built_in(at);
    macro->standing = pp->files.count ? current_file(pp)->standing : ASKED;
    if (replaces_own && !macro->is_built_in && !same_macro(name->macro, macro))
        warn_at(pp->unit, at, "the macro %s is defined anew, and otherwise", name->text);
    if (macro->is_built_in)
        name->built_in_macro = macro;
    else
        fence_macro(pp, name);
    if (!macro->is_built_in || !replaces_own)
        name->macro = macro;
    name->settled = true;
}

void define_macro(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    Unit *unit = pp->unit;
    if (!count || tokens->kind != TOKEN_WORD || is(tokens, "defined"))
        fail_at(unit, at, "a macro's name must be an identifier");
    const Token *end = tokens + count;
    Symbol *names[MAX_PARAMETERS];
    Macro *macro = NEW(unit, Macro);
    *macro = (Macro){.name = tokens->symbol, .kind = MACRO_OBJECT, .body = tokens + 1};
    if (count > 1 && is(tokens + 1, "(") && !(tokens[1].flags & TOKEN_SPACED)) {
        macro->kind = MACRO_FUNCTION;
        macro->body = read_parameters(unit, macro, tokens + 2, end, names);
        if (!macro->body)
            fail_at(unit, at, "the parameter list of the macro %s is malformed", spelling(tokens));
    }
    macro->length = (size_t)(end - macro->body);
    if (macro->length && (is(macro->body, "##") || is(end - 1, "##")))
        fail_at(unit, at, "the macro %s starts or ends with ##", spelling(tokens));
    macro->parameter_at = ARENA_ARRAY(&unit->arena, unsigned, macro->length + 1);

    for (size_t i = 0; i < macro->parameter_count; i++)
        names[i]->parameter = (unsigned)i + 1;
    for (size_t i = 0; i < macro->length; i++)
        macro->parameter_at[i] = macro->body[i].symbol->parameter;
    for (size_t i = 0; i < macro->parameter_count; i++)
        names[i]->parameter = 0;
    install(pp, at, macro);
}

/* ---- Reading -------------------------------------------------------------------------------- */

Token next_unexpanded(Preprocessor *pp) {
    while (pp->expansions.count) {
        Expansion *top = &pp->expansions.items[pp->expansions.count - 1];
        if (top->next < top->tokens.count) {
            Token token = top->tokens.items[top->next++];
            const Macro *macro = macro_of(pp, &token);
            if (macro && macro->disabled)
                token.flags |= TOKEN_PAINTED;
            return token;
        }
        if (top->is_fence)
            return pp->end;
        if (top->macro)
            top->macro->disabled = false;
        give_list(pp, top->tokens);
        pp->expansions.count--;
    }
    return next_from_file(pp);
}

static void put_back(Preprocessor *pp, Token token) {
    if (token.kind == TOKEN_END)
        return;
    Tokens one = take_list(pp);
    PUSH(pp->unit, one, token);
    PUSH(pp->unit, pp->expansions, (Expansion){.tokens = one});
}

/* Reads from after the "(" to the ")". */
static void read_arguments(Preprocessor *pp, Call *call) {
    const Macro *macro = call->macro;
    size_t given = 1;
    bool is_empty = true;
    pp->in_arguments = true;
    for (size_t depth = 0;;) {
        Token token = next_unexpanded(pp);
        if (token.kind == TOKEN_END)
            fail_at(pp->unit, call->name, "this use of the macro %s lacks its ')'",
                    spelling(call->name));
        if (is(&token, ")") && !depth--)
            break;
        is_empty = false;
        depth += is(&token, "(");
        if (!depth && is(&token, ",") && !(macro->variadic && given == macro->parameter_count)) {
            if (given++ < macro->parameter_count)
                call->arguments[given - 1].first = call->tokens.count;
        } else if (given <= macro->parameter_count) {
            append(pp, &call->tokens, token);
            call->arguments[given - 1].count++;
        }
    }
    pp->in_arguments = false;
    if (!macro->parameter_count && is_empty)
        given--;
    if (given != macro->parameter_count &&
        !(macro->variadic && given + 1 == macro->parameter_count))
        fail_at(pp->unit, call->name, "the macro %s takes %zu arguments, and has %zu here",
                spelling(call->name), macro->parameter_count, given);
}

/* ---- Substitution --------------------------------------------------------------------------- */

static Token made_token(Preprocessor *pp, const Token *at, TokenKind kind, const Text *text) {
    spend_steps(pp, at, text->length);
    Token token = *at;
    token.kind = (uint8_t)kind;
    token.symbol = intern(pp->unit, text_string(text), text->length);
    token.flags = (uint8_t)((at->flags & (TOKEN_SPACED | ORIGIN_FLAGS)) | TOKEN_EXPANDED);
    return token;
}

static Token stringify(Preprocessor *pp, const Call *call, const Tokens *tokens, size_t first,
                       size_t count) {
    Text text = NEW_TEXT(pp->unit);
    text_add(&text, "\"");
    for (size_t i = 0; i < count; i++) {
        const Token *token = &tokens->items[first + i];
        bool quoted = token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER;
        if (i && token->flags & TOKEN_SPACED)
            text_add(&text, " ");
        for (const char *c = spelling(token); *c; c++) {
            if (quoted && (*c == '"' || *c == '\\'))
                text_add(&text, "\\");
            text_append(&text, c, 1);
        }
    }
    text_add(&text, "\"");
    return made_token(pp, call->name, TOKEN_STRING, &text);
}

static void paste(Preprocessor *pp, Token *left, const Token *right) {
    Text text = NEW_TEXT(pp->unit);
    text_printf(&text, "%s%s", spelling(left), spelling(right));
    TokenKind kind = TOKEN_WORD;
    if (!is_identifier(text.data)) {
        Tokens lexed = text.data[0] == '/' && text.data[1] != '='
                           ? (Tokens){0}
                           : lex(pp->unit, left->file, text.data, text.length);
        if (lexed.count != 2)
            fail_at(pp->unit, left, "pasting '%s' and '%s' gives no valid token", spelling(left),
                    spelling(right));
        kind = (TokenKind)lexed.items->kind;
    }
    *left = made_token(pp, left, kind, &text);
}

/* Adds one operand of the body, whose own token gives the spacing. */
static void add_operand(Preprocessor *pp, Call *call, const Token *place, const Token *tokens,
                        size_t count, bool pasted) {
    for (size_t i = 0; i < count; i++) {
        Token token = tokens[i];
        if (!i && pasted && !call->left_is_empty) {
            paste(pp, &call->result.items[call->result.count - 1], &token);
            continue;
        }
        if (!i)
            token.flags = (uint8_t)((token.flags & (TOKEN_PAINTED | ORIGIN_FLAGS)) |
                                    (place->flags & TOKEN_SPACED));
        token.flags |= TOKEN_EXPANDED;
        append(pp, &call->result, token);
    }
    call->left_is_empty = !count && (!pasted || call->left_is_empty);
}

static const Tokens *expanded_argument(Preprocessor *pp, const Call *call, Argument *argument) {
    if (!argument->is_expanded)
        argument->expanded = expand_all(
            pp, argument->count ? call->tokens.items + argument->first : NULL, argument->count);
    argument->is_expanded = true;
    return &argument->expanded;
}

static void add_argument(Preprocessor *pp, Call *call, size_t at, bool pasted) {
    const Macro *macro = call->macro;
    const Token *place = &macro->body[at];
    Argument *argument = &call->arguments[macro->parameter_at[at] - 1];
    const Token *raw = argument->count ? call->tokens.items + argument->first : NULL;
    if (pasted && macro->variadic && macro->parameter_at[at] == macro->parameter_count &&
        is(place - 2, ",")) {
        /* GNU's ", ## __VA_ARGS__" drops the comma before nothing. */
        call->result.count -= !argument->count && call->result.count;
        add_operand(pp, call, raw ? raw : place, raw, argument->count, false);
    } else if (pasted || (at + 1 < macro->length && is(place + 1, "##"))) {
        add_operand(pp, call, place, raw, argument->count, pasted);
    } else {
        const Tokens *expanded = expanded_argument(pp, call, argument);
        add_operand(pp, call, place, expanded->items, expanded->count, false);
    }
}

/* The position of the ")" that ends the __VA_OPT__ at `at`. */
static size_t optional_end(Preprocessor *pp, const Call *call, size_t at) {
    const Macro *macro = call->macro;
    for (size_t i = at + 1, depth = 0; i < macro->length && is(&macro->body[at + 1], "("); i++) {
        depth += is(&macro->body[i], "(");
        if (is(&macro->body[i], ")") && !--depth)
            return i;
    }
    fail_at(pp->unit, call->name, "__VA_OPT__ in %s needs parentheses", spelling(call->name));
}

static void substitute(Preprocessor *pp, Call *call, size_t first, size_t end);

/* Adds the __VA_OPT__ at `at` as one operand, or as a string. Returns the position of its end. */
static size_t add_optional(Preprocessor *pp, Call *call, size_t at, bool quoted, bool pasted) {
    const Macro *macro = call->macro;
    size_t close = optional_end(pp, call, at);
    Call inner = *call;
    inner.result = take_list(pp);
    if (call->in_optional)
        fail_at(pp->unit, call->name, "the macro %s has one __VA_OPT__ inside another",
                spelling(call->name));
    inner.in_optional = true;
    if (expanded_argument(pp, call, &call->arguments[macro->parameter_count - 1])->count)
        substitute(pp, &inner, at + 2, close);
    Token string = quoted ? stringify(pp, call, &inner.result, 0, inner.result.count) : pp->end;
    add_operand(pp, call, &macro->body[at - quoted], quoted ? &string : inner.result.items,
                quoted ? 1 : inner.result.count, pasted);
    give_list(pp, inner.result);
    return close;
}

static void substitute(Preprocessor *pp, Call *call, size_t first, size_t end) {
    const Macro *macro = call->macro;
    call->left_is_empty = true;
    spend_steps(pp, call->name, 1 + (end - first) / 4);
    for (size_t i = first; i < end; i++) {
        const Token *place = &macro->body[i];
        bool pasted = i && is(place - 1, "##");
        bool quoted = macro->kind == MACRO_FUNCTION && is(place, "#") && i + 1 < end;
        if (is(place, "##"))
            continue;
        if (macro->parameter_at[i]) {
            add_argument(pp, call, i, pasted);
        } else if (macro->variadic && is(place + quoted, "__VA_OPT__")) {
            i = add_optional(pp, call, i + quoted, quoted, pasted);
        } else if (quoted && macro->parameter_at[i + 1]) {
            const Argument *argument = &call->arguments[macro->parameter_at[++i] - 1];
            Token string = stringify(pp, call, &call->tokens, argument->first, argument->count);
            add_operand(pp, call, place, &string, 1, pasted);
        } else {
            Token token = *call->name; /* for its position */
            token.symbol = place->symbol;
            token.kind = place->kind;
            token.flags =
                (uint8_t)((place->flags & ~TOKEN_BUILT_IN) | (token.flags & TOKEN_BUILT_IN));
            add_operand(pp, call, place, &token, 1, pasted);
        }
    }
}

static void expand(Preprocessor *pp, const Token *name, Macro *macro) {
    Argument few[FEW_ARGUMENTS] = {0};
    Call call = {name, macro, take_list(pp), few, take_list(pp), false};
    if (macro->parameter_count > FEW_ARGUMENTS)
        call.arguments = ARENA_ARRAY(&pp->unit->arena, Argument, macro->parameter_count);
    if (macro->kind == MACRO_FUNCTION)
        read_arguments(pp, &call);
    substitute(pp, &call, 0, macro->length);
    for (size_t i = 0; i < macro->parameter_count; i++)
        give_list(pp, call.arguments[i].expanded);
    give_list(pp, call.tokens);
    if (call.result.count)
        call.result.items->flags &= (uint8_t)~TOKEN_SPACED;
    pp->carried_flags = (name->flags & TOKEN_SPACED) | TOKEN_EXPANDED;
    macro->disabled = true;
    PUSH(pp->unit, pp->expansions, (Expansion){call.result, 0, macro, false});
}

static void add_present(MacroKind kind, Text *out) {
    struct tm now = {0};
    localtime_r(&(time_t){time(NULL)}, &now);
    if (kind == MACRO_DATE)
        text_printf(out, "\"%.3s %2d %d\"", &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * now.tm_mon],
                    now.tm_mday, 1900 + now.tm_year);
    else
        text_printf(out, "\"%02d:%02d:%02d\"", now.tm_hour, now.tm_min, now.tm_sec);
}

static Token expand_builtin(Preprocessor *pp, const Token *name, MacroKind kind) {
    Text text = NEW_TEXT(pp->unit);
    const char *file = kind == MACRO_BASE_FILE   ? pp->end.file
                       : kind == MACRO_FILE_NAME ? last_component(name->file)
                                                 : name->file;
    switch (kind) {
    case MACRO_LINE: text_printf(&text, "%u", name->line); break;
    case MACRO_COUNTER: text_printf(&text, "%u", pp->counter++); break;
    case MACRO_INCLUDE_LEVEL: text_printf(&text, "%zu", pp->files.count - 1); break;
    case MACRO_DATE:
    case MACRO_TIME: add_present(kind, &text); break;
    default: add_quoted(&text, file, strlen(file)); break;
    }
    return made_token(pp, name, text.data[0] == '"' ? TOKEN_STRING : TOKEN_NUMBER, &text);
}

/* The operand of `defined` must not expand. */
static Token expand_defined(Preprocessor *pp, const Token *keyword) {
    Token name = next_unexpanded(pp);
    bool parenthesised = is(&name, "(");
    if (parenthesised)
        name = next_unexpanded(pp);
    Token close = parenthesised ? next_unexpanded(pp) : name;
    if (name.kind != TOKEN_WORD || (parenthesised && !is(&close, ")")))
        fail_at(pp->unit, keyword, "'defined' needs one macro name");
    Text text = NEW_TEXT(pp->unit);
    text_add(&text, is_defined(pp, &name) ? "1" : "0");
    return made_token(pp, keyword, TOKEN_NUMBER, &text);
}

/* Nor must that of __has_include and its like. */
static Token expand_query(Preprocessor *pp, const Token *query) {
    Tokens operand = take_list(pp);
    Token token = next_unexpanded(pp);
    bool is_open = is(&token, "(");
    for (size_t depth = 0; is_open && (token = next_unexpanded(pp)).kind != TOKEN_END &&
                           (!is(&token, ")") || depth--);) {
        depth += is(&token, "(");
        append(pp, &operand, token);
    }
    if (!is_open || token.kind == TOKEN_END)
        fail_at(pp->unit, query, "%s needs an operand in parentheses", spelling(query));
    Text text = NEW_TEXT(pp->unit);
    text_printf(&text, "%u", (unsigned)answer_query(pp, query, operand.items, operand.count));
    give_list(pp, operand);
    return made_token(pp, query, TOKEN_NUMBER, &text);
}

/* True if the source goes on to declare the name, as in `const float M_PI = 3.14f`. */
static bool gives_way(Preprocessor *pp, const Token *name) {
    Token next = next_unexpanded(pp);
    put_back(pp, next);
    const Tokens *before = &pp->own.tokens;
    bool follows_type =
        before->count && !pp->in_condition && !pp->nesting &&
        is_one_of(spelling(LIST_END(*before) - 1), "int long unsigned float double");
    if (is(&next, "=") || (follows_type && is(&next, ";")))
        name->symbol->macro = NULL;
    return !name->symbol->macro;
}

Token next_expanded(Preprocessor *pp) {
    for (;;) {
        Token token = next_unexpanded(pp);
        token.flags |= (uint8_t)pp->carried_flags;
        pp->carried_flags = 0;
        Macro *macro = macro_of(pp, &token);
        if (pp->in_condition && is(&token, "defined"))
            return expand_defined(pp, &token);
        if (pp->in_condition && !macro && is_query(token.symbol))
            return expand_query(pp, &token);
        if (!macro || token.flags & TOKEN_PAINTED)
            return token;
        if (macro->standing != ASKED && !(token.flags & TOKEN_SHIELDED) && gives_way(pp, &token))
            return token;
        if (macro->kind > MACRO_FUNCTION)
            return expand_builtin(pp, &token, macro->kind);
        if (macro->kind == MACRO_FUNCTION) {
            Token next = next_unexpanded(pp);
            if (!is(&next, "(")) {
                put_back(pp, next);
                return token;
            }
        }
        expand(pp, &token, macro);
    }
}

Tokens expand_all(Preprocessor *pp, const Token *tokens, size_t count) {
    Tokens result = take_list(pp);
    if (!count)
        return result;
    if (++pp->nesting > MAX_NESTING)
        fail_at(pp->unit, tokens, "macro calls nest more than %d deep", MAX_NESTING);
    unsigned carried = pp->carried_flags;
    pp->carried_flags = 0;
    PUSH(pp->unit, pp->expansions, (Expansion){{(Token *)tokens, count, 0}, 0, NULL, true});
    for (Token token; (token = next_expanded(pp)).kind != TOKEN_END;)
        append(pp, &result, token);
    pp->expansions.count--;
    pp->carried_flags = carried;
    pp->nesting--;
    return result;
}
