/* Declarations of types, variables and functions, at any scope. */
#include "lang/c/parser.h"

static void declare_type(Parser *p, const Declarator *declarator) {
    const Type *type = declarator->type;
    if (declarator->attributes.alignment) {
        Type *aligned = copy_type(p->unit, type);
        aligned->alignment = declarator->attributes.alignment;
        type = aligned;
    }
    if (type->kind == TYPE_RECORD && !type->record->has_typedef && !p->scope) {
        type->record->has_typedef = true;
        type->record->name = type->record->spelling = spelling(declarator->name);
    }
    bind(p, &declarator->name->symbol->binding, BINDING_TYPE)->type = type;
}

static void check_storage(Parser *p, const Specifiers *specifiers, const Variable *variable) {
    const char *name = spelling(variable->name);
    Space space = variable->type->qualifiers.space;
    if (!is_complete(variable->type) && !specifiers->is_extern)
        fail_at(p->unit, variable->name, "the size of '%s' is unknown", name);
    if (p->scope && (specifiers->is_static || specifiers->is_extern) && space != SPACE_CONSTANT &&
        !(specifiers->is_static && variable->type->qualifiers.is_const))
        fail_at(p->unit, variable->name,
                "'%s' is static or extern inside a function, so it must be constant", name);
    if (space != SPACE_LOCAL)
        return;
    if (!p->function || !p->function->is_kernel || variable->init)
        fail_at(p->unit, variable->name,
                "'%s' is local, so it must be declared in a kernel, with no initialiser", name);
    PUSH(p->unit, p->tree.local_names, variable->name);
    p->function->local_use = LOCAL_USE_FIXED;
    p->function->local_bytes += size_of(variable->type);
}

static void note_sampler(Parser *p, Variable *sampler) {
    const Expr *value = sampler->init->value;
    while (value->kind == EXPR_PARENS || value->kind == EXPR_CAST)
        value = value->first;
    if (p->function && value->kind == EXPR_VARIABLE && is_sampler(value->type))
        sampler->original = value->variable->first ? value->variable : value->variable->original;
    if (sampler->original)
        PUSH(p->unit, p->function->sampler_copies, sampler->init->value);
    else
        PUSH(p->unit, p->tree.set_samplers, sampler->init->value);
}

static bool is_defined_at_file_scope(const Token *name) {
    for (const Binding *b = name->symbol->binding; b; b = b->shadowed)
        if (b->kind == BINDING_VARIABLE && b->variable->at_file_scope &&
            !b->variable->awaits_definition)
            return true;
    return false;
}

/* Whether an initialiser follows that has only constants, and is long or can't be changed. A
 * compiler keeps one copy of such a table for all work-items, unless they write it. */
static bool starts_table(const Token *equals, const Type *type) {
    enum { LONG_TABLE = 128 };
    if (!is(equals, "=") || !is(equals + 1, "{"))
        return false;
    const Token *end = skip_group(equals + 1);
    for (const Token *token = equals + 1; token < end; token++) {
        const Binding *binding = token->symbol->binding;
        if (token->kind == TOKEN_WORD &&
            (is(token + 1, "(") || (binding && binding->kind == BINDING_VARIABLE)))
            return false;
    }
    return element_of(type)->qualifiers.is_const || end - equals > LONG_TABLE;
}

/* Null for a declaration that defines nothing. */
static const Variable *declare_variable(Parser *p, const Specifiers *specifiers,
                                        const Declarator *declarator) {
    Variable *variable = NEW(p->unit, Variable);
    *variable = (Variable){declarator->name, declarator->type, declarator->attributes.alignment,
                           !p->scope, .init = NULL};
    variable->is_extern = specifiers->is_extern && !is(p->next, "=");
    variable->awaits_definition = variable->is_extern && !is_defined_at_file_scope(variable->name);
    const Binding *earlier = declarator->name->symbol->binding;
    if (p->scope)
        require_fresh(p, declarator->name);
    else if (variable->type->is_unbounded && earlier && earlier->kind == BINDING_VARIABLE &&
             earlier->variable->type->kind == TYPE_ARRAY)
        variable->type = earlier->variable->type; /* which may have the length */
    bind(p, &declarator->name->symbol->binding, BINDING_VARIABLE)->variable = variable;
    if (p->scope && !specifiers->is_static && !specifiers->is_extern &&
        variable->type->qualifiers.space <= SPACE_PRIVATE && is_array_or_record(variable->type) &&
        !starts_table(p->next, variable->type))
        PUSH(p->unit, p->tree.private_aggregates, variable->name);
    if (accept(p, "=")) {
        variable->init = parse_initializer(p, variable->type);
        variable->type = variable->init->type;
        if (is_sampler(variable->type) && variable->init->value)
            note_sampler(p, variable);
    }
    check_storage(p, specifiers, variable);
    if (p->scope && specifiers->is_static)
        variable->type = qualified(p->unit, variable->type, (Qualifiers){.space = SPACE_CONSTANT});
    return variable->is_extern ? NULL : variable;
}

static bool same_parameters(const Parameters *a, const Parameters *b) {
    for (size_t i = 0; i < a->list.count && i < b->list.count; i++)
        if (!same_type(a->list.items[i]->type, b->list.items[i]->type, true))
            return false;
    return a->list.count == b->list.count;
}

static Function *find_or_add_function(Parser *p, const Declarator *declarator) {
    Binding **slot = &declarator->name->symbol->binding;
    Function *overloads = *slot && (*slot)->kind == BINDING_FUNCTION ? (*slot)->function : NULL;
    size_t count = 0;
    for (Function *known = overloads; known; known = known->next_overload) {
        if (same_parameters(known->type->parameters, declarator->type->parameters))
            return known;
        if (!declarator->attributes.is_overloadable || ++count > MAX_NESTING)
            fail_at(p->unit, declarator->name, "'%s' was declared with other parameters at %s:%u",
                    spelling(known->name), known->name->file, known->name->line);
    }
    Function *function = NEW(p->unit, Function);
    *function = (Function){.name = declarator->name,
                           .type = declarator->type,
                           .next_overload = overloads,
                           .is_overloadable = declarator->attributes.is_overloadable,
                           .overload_number = count};
    bind(p, slot, BINDING_FUNCTION)->function = function;
    return function;
}

static void parse_body(Parser *p, size_t index) {
    Declaration declaration = p->tree.declarations.items[index];
    Function *function = declaration.function;
    if (function->is_defined)
        fail_at(p->unit, declaration.name, "'%s' is defined twice", spelling(declaration.name));
    function->is_defined = true;
    function->definition = index;
    p->tree.declarations.items[index].body_start = expect(p, "{");
    p->function = function;
    open_scope(p);
    for (size_t i = 0; i < declaration.parameters->list.count; i++) {
        const Variable *parameter = declaration.parameters->list.items[i];
        if (parameter->name)
            bind(p, &parameter->name->symbol->binding, BINDING_VARIABLE)->variable = parameter;
    }
    const Stmt *body = parse_block_contents(p);
    close_scope(p);
    p->tree.declarations.items[index].body = body;
    p->function = NULL;
    if (function->local_use == LOCAL_USE_UNKNOWN)
        function->local_use = LOCAL_USE_NONE;
}

/* Returns whether it had a body. */
static bool declare_function(Parser *p, const Specifiers *specifiers,
                             const Declarator *declarator) {
    if (p->scope)
        fail_at(p->unit, declarator->name, "declare the function '%s' at file scope",
                spelling(declarator->name));
    if (declarator->type->parameters->is_variadic)
        fail_at(p->unit, declarator->name, "OpenCL C has no variadic functions");
    Function *function = find_or_add_function(p, declarator);
    function->is_kernel |= specifiers->is_kernel;
    if (function->is_kernel && declarator->type->base->kind != TYPE_VOID)
        fail_at(p->unit, declarator->name, "the kernel '%s' must return void",
                spelling(declarator->name));
    if (declarator->attributes.required_group[0])
        memcpy(function->required_group, declarator->attributes.required_group,
               sizeof function->required_group);
    PUSH(p->unit, p->tree.declarations,
         (Declaration){.function = function,
                       .name = declarator->name,
                       .parameters = declarator->type->parameters});
    if (!is(p->next, "{"))
        return false;
    parse_body(p, p->tree.declarations.count - 1);
    return true;
}

static void parse_static_assertion(Parser *p) {
    const Token *keyword = p->next++;
    expect(p, "(");
    bool holds = parse_constant(p) != 0;
    Text message = NEW_TEXT(p->unit);
    for (bool has_message = accept(p, ","); has_message && p->next->kind == TOKEN_STRING; p->next++)
        read_string(p->unit, p->next, &message);
    expect(p, ")");
    if (!holds)
        fail_at(p->unit, keyword, "static assertion failed: %s", text_string(&message));
}

Stmt *parse_declaration(Parser *p) {
    Stmt *group = new_statement(p, STMT_GROUP, p->next);
    Stmt **tail = &group->body;
    if (starts_assertion(p->next))
        parse_static_assertion(p);
    if (accept(p, ";"))
        return group;
    Specifiers specifiers = parse_specifiers(p);
    for (bool more = !is(p->next, ";"); more; more = accept(p, ",")) {
        Declarator declarator = parse_declarator(p, &specifiers);
        const Variable *variable = NULL;
        if (!declarator.name)
            expect_name(p);
        else if (specifiers.is_typedef)
            declare_type(p, &declarator);
        else if (declarator.type->kind != TYPE_FUNCTION)
            variable = declare_variable(p, &specifiers, &declarator);
        else if (declare_function(p, &specifiers, &declarator))
            return group;
        if (variable && !p->scope)
            PUSH(p->unit, p->tree.declarations,
                 (Declaration){.variable = variable, .name = variable->name});
        if (variable) {
            *tail = new_statement(p, STMT_VARIABLE,
                                  tail == &group->body ? group->token : variable->name);
            (*tail)->variable = variable;
            tail = &(*tail)->next;
        }
    }
    expect(p, ";");
    return group;
}
