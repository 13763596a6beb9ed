/* The parser's entry, its scopes and its recovery. */
#include "lang/c/parser.h"

#include "lang/packing.h"
#include "lang/pp/preprocessor.h"

static const char *const keywords[] = {
    [KEYWORD_OTHER] =
        "break case continue default do else for goto if return sizeof switch while true false vec_step _Alignof __alignof __alignof__ _Static_assert _Generic asm __asm __asm__",
    [KEYWORD_BASIC] =
        "void bool _Bool char short int long float double half signed __signed__ unsigned",
    [KEYWORD_TAGGED] = "struct union enum",
    [KEYWORD_TYPEOF] = "__typeof __typeof__",
    [KEYWORD_QUALIFIER] =
        "const __const volatile __volatile__ restrict __restrict __restrict__ global __global local __local constant __constant private __private __generic read_only __read_only write_only __write_only read_write __read_write",
    [KEYWORD_STORAGE] =
        "typedef static extern auto register inline __inline __inline__ __extension__ kernel __kernel",
    [KEYWORD_ATTRIBUTE] = "__attribute__ __attribute _Alignas",
};

static void mark_keywords(Unit *unit) {
    for (Keyword kind = KEYWORD_OTHER; kind <= KEYWORD_ATTRIBUTE; kind++) {
        for (const char *word = keywords[kind]; *word; word += *word == ' ') {
            size_t length = strcspn(word, " ");
            intern(unit, word, length)->keyword = kind;
            word += length;
        }
    }
}

static noreturn void fail_expecting(Parser *p, const char *what, const Token *at) {
    if (p->next->kind == TOKEN_END)
        fail_at(p->unit, p->next, "expected %s, but the source ends", what);
    fail_at(p->unit, at, "expected %s before '%s'", what, spelling(p->next));
}

const Token *expect(Parser *p, const char *text) {
    /* A missing semicolon belongs to the line that it should have ended. */
    if (!is(p->next, text))
        fail_expecting(p, unit_format(p->unit, "'%s'", text),
                       equal(text, ";") ? p->next - 1 : p->next);
    return p->next++;
}

const Token *expect_name(Parser *p) {
    if (!is_name(p->next))
        fail_expecting(p, "a name", p->next);
    return p->next++;
}

void descend(Parser *p) {
    if (++p->nesting > MAX_NESTING)
        fail_at(p->unit, p->next, "the source nests more than %d deep", MAX_NESTING);
}

void open_scope(Parser *p) {
    p->scope++;
}

void close_scope(Parser *p) {
    p->scope--;
    while (p->bindings.count && p->bindings.items[p->bindings.count - 1]->scope > p->scope) {
        const Binding *binding = p->bindings.items[--p->bindings.count];
        *binding->slot = binding->shadowed;
    }
}

Binding *bind(Parser *p, Binding **slot, BindingKind kind) {
    Binding *binding = NEW(p->unit, Binding);
    *binding = (Binding){.kind = kind, .scope = p->scope, .slot = slot, .shadowed = *slot};
    PUSH(p->unit, p->bindings, binding);
    return *slot = binding;
}

void require_fresh(Parser *p, const Token *name) {
    const Binding *earlier = name->symbol->binding;
    if (earlier && earlier->scope == p->scope)
        fail_at(p->unit, name, "'%s' is declared twice", spelling(name));
}

Record *find_record(Unit *unit, const char *name) {
    const Symbol *symbol = intern_string(unit, name);
    const Binding *binding =
        symbol->binding && symbol->binding->kind == BINDING_TYPE ? symbol->binding : symbol->tag;
    return binding && binding->type->kind == TYPE_RECORD ? binding->type->record : NULL;
}

static void parse_one(void *parser) {
    parse_declaration(parser);
}

static const Token *declaration_end(const Token *token) {
    bool after_parameters = false;
    while (token->kind != TOKEN_END && !is(token, ";")) {
        if (is(token, "{") && after_parameters)
            return skip_group(token);
        if (token->symbol->keyword == KEYWORD_ATTRIBUTE && is(token + 1, "(")) {
            token = skip_group(token + 1);
            continue;
        }
        after_parameters = is(token, "(");
        token = step_over(token);
    }
    return token + (token->kind != TOKEN_END);
}

/* What doesn't parse is left to the native compiler, unless it is a kernel's signature. */
static void parse_leniently(Parser *p, Text *first_skipped) {
    const Token *start = p->next;
    if (unit_try(p->unit, parse_one, p))
        return;
    if (!p->tree.first_skipped)
        p->tree.first_skipped = unit_format(p->unit, "%s", text_string(&p->unit->message));
    bool is_kernel = false;
    const Token *failed = p->next;
    const Token *end = declaration_end(start);
    for (const Token *token = start; token < end; token++)
        is_kernel |= is_one_of(spelling(token), "kernel __kernel");
    if (!p->function && is_name(failed) && !failed->symbol->binding)
        assume_undefined(p->unit, failed->symbol);
    if (is_kernel && !p->function)
        fail_as(p->unit, p->unit->status, NULL,
                unit_format(p->unit, "%s%s", text_string(first_skipped),
                            text_string(&p->unit->message)));
    if (!p->function && !first_skipped->length)
        text_printf(first_skipped, "%s\n", text_string(&p->unit->message));
    while (p->scope)
        close_scope(p);
    for (const Token *token = failed; token < end; token++)
        if (token->symbol->binding && token->symbol->binding->kind == BINDING_FUNCTION)
            token->symbol->binding->function->may_be_called = true;
    p->nesting = 0;
    p->function = NULL;
    p->next = end;
}

/* By its words alone, since a native program's declaration may not parse: whether what starts here
 * has a declarator that isn't constant, before any parameters or members. */
static bool declares_variable(const Token *token) {
    bool is_const = false;
    const Token *first = token;
    for (; token->kind != TOKEN_END && !is_one_of(spelling(token), "; = [ , ("); token++) {
        if (token->symbol->keyword == KEYWORD_ATTRIBUTE && is(token + 1, "("))
            token = skip_group(token + 1) - 1;
        else if (is(token, "{"))
            token = skip_group(token) - 1;
        else if (is(token, "typedef"))
            return false;
        is_const = is_one_of(spelling(token), "const constant __constant") ||
                   (is_const && !is(token, "*"));
    }
    if (is(token, "("))
        return is(token + 1, "*");
    return !is_const && token - first >= 2 && is_name(token - 1) &&
           token[-2].symbol->keyword != KEYWORD_TAGGED;
}

static bool has_static_variable(const Token *first, const Token *end) {
    for (const Token *token = first + 1; token < end; token++)
        if (is(token, "static") &&
            is_one_of(spelling(token - 1), "; { } global __global volatile") &&
            declares_variable(token))
            return true;
    return false;
}

Tree parse(Unit *unit, const Token *tokens) {
    Parser parser = {.unit = unit, .next = tokens, .packings = packings_read(unit, tokens)};
    Text first_skipped = NEW_TEXT(unit);
    mark_keywords(unit);
    while (parser.next->kind != TOKEN_END) {
        const Token *first = parser.next;
        if (unit_is_native(unit))
            parse_leniently(&parser, &first_skipped);
        else
            parse_declaration(&parser);
        unit->has_variables |= declares_variable(first) || has_static_variable(first, parser.next);
    }
    return parser.tree;
}
