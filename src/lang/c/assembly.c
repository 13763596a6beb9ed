/* Inline assembly, in GNU's form. */
#include "lang/c/parser.h"

static const char *parse_text(Parser *p) {
    Text text = NEW_TEXT(p->unit);
    if (p->next->kind != TOKEN_STRING)
        fail_at(p->unit, p->next,
                is(p->next, "[") ? "inline assembly can't name its operands here; use %%0, %%1"
                                 : "inline assembly needs a string literal before '%s'",
                spelling(p->next));
    while (p->next->kind == TOKEN_STRING)
        read_string(p->unit, p->next++, &text);
    return text_string(&text);
}

static void parse_operand(Parser *p, Assembly *assembly) {
    AsmOperand operand = {parse_text(p)};
    if (assembly->sections == 3) {
        PUSH(p->unit, assembly->clobbers, operand);
        return;
    }
    const Token *open = expect(p, "(");
    operand.value = parse_expression(p);
    expect(p, ")");
    PUSH(p->unit, p->tree.loose_expressions, operand.value);
    if (assembly->sections == 2)
        PUSH(p->unit, assembly->inputs, operand);
    else if (operand.value->is_lvalue)
        PUSH(p->unit, assembly->outputs, operand);
    else
        fail_at(p->unit, open, "an output of inline assembly must be something to assign to");
}

/* asm [volatile] ( text [: outputs [: inputs [: clobbers]]] ) ; */
Stmt *parse_assembly(Parser *p) {
    Stmt *statement = new_statement(p, STMT_ASSEMBLY, p->next++);
    Assembly *assembly = NEW(p->unit, Assembly);
    Qualifiers qualifiers = {0};
    while (parse_qualifier(p, &qualifiers) || accept(p, "inline") || accept(p, "__inline__"))
        continue;
    assembly->is_volatile = qualifiers.is_volatile;
    expect(p, "(");
    assembly->text = parse_text(p);
    while (assembly->sections < 3 && (is(p->next, ":") || is(p->next, "::"))) {
        assembly->sections += p->next++->symbol->length;
        for (bool more = !is_one_of(spelling(p->next), ": :: )"); more; more = accept(p, ","))
            parse_operand(p, assembly);
    }
    expect(p, ")");
    expect(p, ";");
    p->function->uses |= USES_POSITION | USES_GROUP | USES_BARRIER;
    p->tree.has_assembly = true;
    statement->assembly = assembly;
    return statement;
}
