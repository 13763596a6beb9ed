/* Statements. */
#include "lang/c/parser.h"

static Stmt *parse_statement(Parser *p);

Stmt *new_statement(Parser *p, StmtKind kind, const Token *token) {
    Stmt *statement = NEW(p->unit, Stmt);
    statement->kind = kind;
    statement->token = token;
    return statement;
}

static Expr *parse_test(Parser *p) {
    expect(p, "(");
    Expr *test = make_test(p->unit, parse_expression(p));
    expect(p, ")");
    return test;
}

/* Null if no label comes next. */
static Stmt *parse_label(Parser *p) {
    const Token *token = p->next;
    if (!is(token, "case") && !is(token, "default") && !(is_name(token) && is(token + 1, ":")))
        return NULL;
    Stmt *label = new_statement(p, is_name(token) ? STMT_LABEL : STMT_CASE, p->next++);
    if (is(token, "case"))
        label->expr = make_integer(p->unit, token, SCALAR_I64, parse_constant(p));
    expect(p, ":");
    return label;
}

/* A chain of else-ifs is read in a loop, so its length is not nesting. */
static Stmt *parse_if(Parser *p) {
    Stmt *first = NULL;
    for (Stmt **slot = &first;; slot = &(*slot)->other) {
        if (!is(p->next, "if")) {
            *slot = parse_statement(p);
            return first;
        }
        *slot = new_statement(p, STMT_IF, p->next++);
        (*slot)->expr = parse_test(p);
        (*slot)->body = parse_statement(p);
        if (!accept(p, "else"))
            return first;
    }
}

static Stmt *parse_expression_statement(Parser *p) {
    Stmt *statement = new_statement(p, is(p->next, ";") ? STMT_GROUP : STMT_EXPRESSION, p->next);
    if (is_name(p->next) && !p->next->symbol->binding && is_name(p->next + 1))
        fail_at(p->unit, p->next, "unknown type name '%s'", spelling(p->next));
    if (statement->kind == STMT_EXPRESSION)
        statement->expr = parse_expression(p);
    expect(p, ";");
    return statement;
}

static Stmt *parse_for(Parser *p) {
    Stmt *loop = new_statement(p, STMT_FOR, p->next++);
    open_scope(p);
    expect(p, "(");
    loop->other =
        starts_declaration(p, p->next) ? parse_declaration(p) : parse_expression_statement(p);
    loop->expr = is(p->next, ";") ? NULL : make_test(p->unit, parse_expression(p));
    expect(p, ";");
    loop->step = is(p->next, ")") ? NULL : parse_expression(p);
    expect(p, ")");
    loop->body = parse_statement(p);
    close_scope(p);
    return loop;
}

static Stmt *parse_do(Parser *p) {
    Stmt *loop = new_statement(p, STMT_DO, p->next++);
    loop->body = parse_statement(p);
    expect(p, "while");
    loop->expr = parse_test(p);
    expect(p, ";");
    return loop;
}

static Stmt *parse_jump(Parser *p) {
    const Token *keyword = p->next++;
    Stmt *jump = is(keyword, "goto") ? new_statement(p, STMT_GOTO, expect_name(p))
                                     : new_statement(p, STMT_JUMP, keyword);
    if (jump->kind == STMT_GOTO)
        p->function->has_goto = true;
    if (is(keyword, "return") && !is(p->next, ";"))
        jump->expr = convert(p->unit, parse_expression(p), p->function->type->base);
    expect(p, ";");
    return jump;
}

static Stmt *parse_unlabelled(Parser *p) {
    const Token *token = p->next;
    if (accept(p, "{")) {
        open_scope(p);
        Stmt *block = parse_block_contents(p);
        close_scope(p);
        return block;
    }
    if (token->symbol->keyword != KEYWORD_OTHER)
        return parse_expression_statement(p);
    if (is(token, "if"))
        return parse_if(p);
    if (is(token, "for"))
        return parse_for(p);
    if (is(token, "do"))
        return parse_do(p);
    if (is(token, "while") || is(token, "switch")) {
        Stmt *statement =
            new_statement(p, is(token, "while") ? STMT_WHILE : STMT_SWITCH, p->next++);
        statement->expr = parse_test(p);
        statement->body = parse_statement(p);
        return statement;
    }
    if (is_one_of(spelling(token), "asm __asm __asm__"))
        return parse_assembly(p);
    return is_one_of(spelling(token), "break continue return goto") ? parse_jump(p)
                                                                    : parse_expression_statement(p);
}

/* The count may name constants that the translation doesn't have. */
static const char *with_count(Parser *p, const char *count) {
    const Token *loop = p->next;
    Tokens tokens = lex(p->unit, loop->file, count, strlen(count));
    for (size_t i = 0; i < tokens.count; i++)
        tokens.items[i].line = loop->line;
    p->next = tokens.items;
    uint64_t value = parse_constant(p);
    p->next = loop;
    return unit_format(p->unit, "#pragma unroll %d", value - 1 < INT32_MAX ? (int)value : 1);
}

static const char *unroll_pragma(Parser *p) {
    static const char unroll[] = "#pragma unroll ";
    for (const Directive *d = p->next->directives; d && !unit_is_native(p->unit); d = d->next) {
        if (starts_with(d->text, unroll))
            return d->text[strlen(unroll)] ? with_count(p, d->text + strlen(unroll)) : d->text;
        if (starts_with(d->text, "#pragma nounroll"))
            return "#pragma unroll 1";
    }
    return NULL;
}

static Stmt *parse_statement(Parser *p) {
    descend(p);
    Stmt *labelled = new_statement(p, STMT_BLOCK, p->next);
    Stmt **tail = &labelled->body;
    while ((*tail = parse_label(p)))
        tail = &(*tail)->next;
    Attributes attributes = {.unroll = unroll_pragma(p)};
    parse_attributes(p, &attributes);
    *tail = parse_unlabelled(p);
    (*tail)->unroll = attributes.unroll;
    p->nesting--;
    return tail == &labelled->body ? *tail : labelled;
}

static bool at_declaration(Parser *p) {
    const Token *token = p->next;
    while (token->symbol->keyword == KEYWORD_ATTRIBUTE && is(token + 1, "("))
        token = skip_group(token + 1);
    return starts_assertion(token) || starts_declaration(p, token);
}

/* From after the "{" to the "}". */
Stmt *parse_block_contents(Parser *p) {
    Stmt *block = new_statement(p, STMT_BLOCK, p->next - 1);
    for (Stmt **tail = &block->body; !is(p->next, "}") && p->next->kind != TOKEN_END;
         tail = &(*tail)->next) {
        *tail = parse_label(p);
        if (!*tail)
            *tail = at_declaration(p) ? parse_declaration(p) : parse_statement(p);
    }
    expect(p, "}");
    return block;
}
