/* Defines and expands macros. */
#include "lang/pp/preprocessor.h"

typedef struct Argument {
    size_t first, count; /* within the call's tokens */
    bool is_expanded;
    Tokens expanded;
} Argument;

enum { MAX_PARAMETERS = 256, FEW_ARGUMENTS = 8 };

typedef struct Call {
    const Token *name;
    Macro *macro;
    Tokens tokens;
    Argument *arguments;
    Tokens result;
    bool left_is_empty; /* the operand before a ## had no tokens */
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
    macro->name->macro = macro;
    macro->name->settled = true;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static Token next_unexpanded(Preprocessor *pp) {
    while (pp->expansions.count) {
        Expansion *top = &pp->expansions.items[pp->expansions.count - 1];
        if (top->next < top->tokens.count) {
            Token token = top->tokens.items[top->next++];
            if (token.symbol->macro && token.symbol->macro->disabled)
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
    token.flags = (uint8_t)((at->flags & TOKEN_SPACED) | TOKEN_EXPANDED);
    return token;
}

static Token stringify(Preprocessor *pp, const Call *call, const Argument *argument) {
    Text text = NEW_TEXT(pp->unit);
    text_add(&text, "\"");
    for (size_t i = 0; i < argument->count; i++) {
        const Token *token = &call->tokens.items[argument->first + i];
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
            token.flags = (uint8_t)((token.flags & TOKEN_PAINTED) | (place->flags & TOKEN_SPACED));
        token.flags |= TOKEN_EXPANDED;
        append(pp, &call->result, token);
    }
    call->left_is_empty = !count && (!pasted || call->left_is_empty);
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
        if (!argument->is_expanded)
            argument->expanded = expand_all(pp, raw, argument->count);
        argument->is_expanded = true;
        add_operand(pp, call, place, argument->expanded.items, argument->expanded.count, false);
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

static void substitute(Preprocessor *pp, Call *call) {
    const Macro *macro = call->macro;
    size_t optional_close = SIZE_MAX;
    call->left_is_empty = true;
    spend_steps(pp, call->name, 1 + macro->length / 4);
    for (size_t i = 0; i < macro->length; i++) {
        const Token *place = &macro->body[i];
        bool pasted = i && is(place - 1, "##");
        Token token = *place;
        token.file = call->name->file;
        token.line = call->name->line;
        token.column = call->name->column;
        if (is(place, "##") || i == optional_close)
            continue;
        if (macro->parameter_at[i]) {
            add_argument(pp, call, i, pasted);
        } else if (macro->variadic && is(place, "__VA_OPT__")) {
            optional_close = optional_end(pp, call, i);
            i = call->arguments[macro->parameter_count - 1].count ? i + 1 : optional_close;
            call->left_is_empty |= !pasted;
        } else {
            if (macro->kind == MACRO_FUNCTION && is(place, "#") && macro->parameter_at[i + 1])
                token = stringify(pp, call, &call->arguments[macro->parameter_at[++i] - 1]);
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
    substitute(pp, &call);
    for (size_t i = 0; i < macro->parameter_count; i++)
        give_list(pp, call.arguments[i].expanded);
    give_list(pp, call.tokens);
    if (call.result.count)
        call.result.items->flags &= (uint8_t)~TOKEN_SPACED;
    pp->carried_flags = (name->flags & TOKEN_SPACED) | TOKEN_EXPANDED;
    macro->disabled = true;
    PUSH(pp->unit, pp->expansions, (Expansion){call.result, 0, macro, false});
}

static Token expand_builtin(Preprocessor *pp, const Token *name, MacroKind kind) {
    Text text = NEW_TEXT(pp->unit);
    if (kind == MACRO_FILE)
        add_quoted(&text, name->file, strlen(name->file));
    else
        text_printf(&text, "%u", kind == MACRO_LINE ? name->line : pp->counter++);
    return made_token(pp, name, kind == MACRO_FILE ? TOKEN_STRING : TOKEN_NUMBER, &text);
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
    text_add(&text, is_defined(pp, name.symbol) ? "1" : "0");
    return made_token(pp, keyword, TOKEN_NUMBER, &text);
}

Token next_expanded(Preprocessor *pp) {
    for (;;) {
        Token token = next_unexpanded(pp);
        token.flags |= (uint8_t)pp->carried_flags;
        pp->carried_flags = 0;
        Macro *macro = token.symbol->macro;
        if (pp->in_condition && is(&token, "defined"))
            return expand_defined(pp, &token);
        if (!macro || token.flags & TOKEN_PAINTED)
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
