/* Lambdas. A closure is a class, whose call operator is read when it is called.
 *
 * So its captures must be known before its body is. With a default capture it takes every variable
 * of the function around whose name the body has, which may be more than the body uses. */
#include "lang/cpp/expressions/expressions.h"

typedef struct Closure {
    Reader *r;
    Record *record;
    Scope *scope;            /* of its init-captures */
    Exprs values;            /* beside the record's fields */
    const Token *by_default; /* "=", "&" or null */
} Closure;

static const char self_name[] = "this";

/* ---- Inside the body ------------------------------------------------------------------------ */

static Expr *closure_field(Reader *r, const Token *at, const Function *function,
                           const Variable *variable) {
    const Record *closure =
        function && function->self && function->owner->is_closure ? function->owner : NULL;
    for (size_t i = 0; closure && i < closure->fields.count; i++) {
        const Field *field = closure->fields.items[i];
        if (field->captured != variable)
            continue;
        Expr *object =
            dereference_node(r, load_node(r, storage_node(r, at, function->self)), LVALUE);
        return through_reference(r, field_node(r, at, object, field), field->type);
    }
    return NULL;
}

Expr *captured_variable(Reader *r, const Token *at, const Variable *variable) {
    return closure_field(r, at, r->function, variable);
}

Expr *captured_self(Reader *r, const Token *at, Function *call_operator) {
    Expr *object = closure_field(r, at, call_operator, NULL);
    return object ? address_node(r, object) : NULL;
}

/* ---- Captures ------------------------------------------------------------------------------- */

static void add_capture(Closure *c, const Token *at, Variable *variable, const Type *type,
                        Expr *value) {
    Field *field = MAKE(c->r, Field);
    *field = (Field){at, variable && variable->name ? variable->name : self_name, type, c->record,
                     .captured = variable};
    ADD(c->r, c->record->fields, field);
    ADD(c->r, c->values, value);
}

static void capture_object(Closure *c, const Token *at, Variable *variable, Expr *place,
                           bool by_reference) {
    Reader *r = c->r;
    for (size_t i = 0; i < c->record->fields.count; i++)
        if (c->record->fields.items[i]->captured == variable)
            return;
    if (by_reference || place->type->kind == TYPE_FUNCTION)
        add_capture(c, at, variable, reference_type(r, place->type, TYPE_REFERENCE),
                    address_node(r, place));
    else /* The copy in a lambda around this one may be const where the variable isn't. */
        add_capture(c, at, variable, variable ? referred(variable->type) : place->type,
                    place->type->kind == TYPE_ARRAY ? copied_array(r, place)
                                                    : converted(r, place, place->type, true));
}

/* Whether its block has "&name". */
static bool is_pointed_at(const Variable *constant) {
    size_t depth = 1;
    for (const Token *token = constant->at; depth && token->kind != TOKEN_END; token++) {
        depth += (size_t)is(token, "{") - is(token, "}");
        bool follows_operand =
            token[-1].kind == TOKEN_PUNCTUATOR ? is_closer(token - 1) : !is(token - 1, "return");
        if (is(token, "&") && token[1].symbol == constant->at->symbol && !follows_operand)
            return true;
    }
    return false;
}

/* A constant needs no capture, unless the lambda's address of it could be held against another. */
static bool may_show_address(const Reader *r, const Variable *constant) {
    if (is_reference(constant->type) || is_compound(constant->type))
        return !is_reference(constant->type);
    void **answer = table_entry(r, constant->at, "is pointed at");
    if (!*answer)
        *answer = is_pointed_at(constant) ? (void *)constant->at : r->world;
    return *answer == constant->at;
}

static void capture_entity(Closure *c, const Token *at, const Entity *entity, bool by_reference) {
    Reader *r = c->r;
    for (size_t i = 0; i < entity->elements.count; i++)
        capture_entity(c, at, entity->elements.items[i], by_reference);
    Variable *variable = entity->kind == ENTITY_VARIABLE ? entity->variable
                         : entity->kind == ENTITY_FIELD  ? entity->field->owner->holder_variable
                                                         : NULL;
    if (!variable || variable->residence != IN_THREAD ||
        (variable->image && !(by_reference && may_show_address(r, variable))) ||
        variable->type->is_pattern ||
        (variable->owner != r->function && !captured_variable(r, at, variable)))
        return;
    capture_object(c, at, variable, named_variable(r, at, variable), by_reference);
}

static void read_init_capture(Closure *c, const Token *name, bool by_reference) {
    Reader *r = c->r;
    const Type *type = type_like(r, (Type){TYPE_AUTO});
    type = by_reference ? reference_type(r, type, TYPE_REFERENCE) : type;
    Expr *value = read_initialiser(r, name, &type);
    Variable *variable = new_variable(r, name, spelling(name), type);
    add_entity(r, c->scope, name->symbol, (Entity){ENTITY_VARIABLE, name, .variable = variable});
    add_capture(c, name, variable, type, value);
}

/* capture: "=" | "&" | "*"? "this" | "&"? name ("..." | initialiser)? */
static void read_capture(Closure *c) {
    Reader *r = c->r;
    const Token *first = r->next;
    if (is(first, "=") || (is(first, "&") && !is_plain_name(first + 1))) {
        c->by_default = r->next++;
    } else if (is(first + is(first, "*"), "this")) {
        r->next += 1 + is(first, "*");
        if (!r->self)
            reject(r, first, "there is no 'this' here");
        capture_object(c, first, NULL, dereference_node(r, r->self, LVALUE), !is(first, "*"));
    } else {
        bool by_reference = take(r, "&");
        const Token *name = require_name(r);
        if (is(r->next, "=") || is_opener(r->next)) {
            read_init_capture(c, name, by_reference);
            return;
        }
        if (!peek_local(r, name))
            reject(r, name, "'%s' is no variable of the function around", spelling(name));
        capture_entity(c, name, peek_local(r, name), by_reference);
        take(r, "...");
    }
}

typedef struct Mention {
    Closure *closure;
    const Token *token;
    const Entity *entity;
} Mention;

static void capture_mention(Reader *r, void *user) {
    const Mention *m = user;
    (void)r;
    capture_entity(m->closure, m->token, m->entity, is(m->closure->by_default, "&"));
}

/* Whether the word is a name that the lambda's own parameters or captures declare. */
static bool is_own_name(const Closure *c, const Token *head, const Token *word) {
    if (table_find(c->r, c->scope, word->symbol))
        return true;
    for (const Token *token = head + 1; is(head, "(") && !is_closer(token);
         token = past(c->r, token))
        if (token->symbol == word->symbol && is_one_of(spelling(token + 1), ", )"))
            return true;
    return false;
}

static bool is_unevaluated_operand(const Token *token) {
    return token->kind == TOKEN_WORD && is(token + 1, "(") &&
           is_one_of(spelling(token), "sizeof decltype alignof __typeof__");
}

/* As in "int name", "float *name" or "T &name =". A name is no type in "a * name". */
static bool is_being_declared(const Token *name) {
    const Token *type = name - 1;
    while (is_one_of(spelling(type), "& && *") || word_of(type) == WORD_QUALIFIER)
        type--;
    if (word_of(type) == WORD_BASIC || is(type, "auto"))
        return true;
    return is_plain_name(type) && (name[-1].kind == TOKEN_WORD || is(name + 1, "="));
}

/* The end of the braces around a token or, in a loop's or a lambda's head, of that head. */
static const Token *end_of_group(const Reader *r, const Token *token) {
    while (!is_closer(token))
        token = past(r, token);
    return is(token, ")") && is(token + 1, "{") ? past_group(r, token + 1) : token;
}

static void reject_if_member(Reader *r, void *user) {
    const Token *name = user;
    if (find_member(r, r->self->type->base->record->scope, name->symbol, NULL, WANT_ANY).count)
        reject(r, name, "this is a member");
}

/* Whether the body has `this`, or a name that a member has too. */
static bool may_use_self(const Reader *r, const Token *body) {
    for (const Token *token = body, *end = past_group(r, body); token < end; token++) {
        Reader inner = *r;
        if (is(token, "this") || is(token, "operator") ||
            (is_plain_name(token) && !is_one_of(spelling(token - 1), ". ->") &&
             catch_step(&inner, reject_if_member, (void *)token)))
            return true;
    }
    return false;
}

/* One that can't be copied is left out, and is an error only if the body does use it. */
static void capture_mentions(Closure *c, const Token *head, const Token *body) {
    Reader *r = c->r;
    for (const Token *token = body, *end = past_group(r, body); token < end; token++) {
        const Entity *entity = is_plain_name(token) && !is_one_of(spelling(token - 1), ". -> ::")
                                   ? peek_local(r, token)
                                   : NULL;
        if (is_unevaluated_operand(token))
            token = past_group(r, token + 1) - 1;
        if (!entity || is_own_name(c, head, token) ||
            token < (const Token *)table_find(r, c->record, entity))
            continue;
        Reader inner = *r;
        if (is_being_declared(token)) /* The table keeps how far the outer one is hidden. */
            *table_entry(r, c->record, entity) = (void *)end_of_group(r, token);
        else
            attempt_step(&inner, capture_mention, &(Mention){c, token, entity});
    }
    if (r->self && may_use_self(r, body))
        capture_object(c, body, NULL, dereference_node(r, r->self, LVALUE), true);
}

/* ---- The call operator ---------------------------------------------------------------------- */

Function *read_lambda_head(Reader *r) {
    const Token *at = r->next;
    const Type *result = type_like(r, (Type){TYPE_AUTO});
    Declarator declarator = {.id = {at, operator_symbol(r, "()")}, .scope = r->scope};
    Type type = {TYPE_FUNCTION, .base = result};
    if (is(r->next, "(")) {
        type = *read_function_type(r, result, &declarator);
    } else {
        declarator.parameters = MAKE(r, Parameters);
        declarator.parameters->scope = new_scope(r, SCOPE_BLOCK, r->scope);
    }
    type.this_cv = declarator.attributes.marks & MARK_MUTABLE ? 0 : CV_CONST;
    declarator.type = type_like(r, type);
    if (!is(r->next, "{"))
        reject_expecting(r, "the lambda's body");
    return make_function(
        r, &(Specifiers){.marks = MARK_DEVICE | MARK_CONSTEXPR | MARK_FORCE_INLINE}, &declarator);
}

/* Each `auto` among the parameters becomes the name of a template's parameter, for good. */
static void name_autos(Reader *r, Form *form) {
    const char prefix[] = "auto:";
    for (const Token *token = form->start + 1; is(form->start, "(") && !is_closer(token);
         token = past(r, token)) {
        if (is(token, "auto"))
            ((Token *)token)->symbol = intern_string(
                r->unit, unit_format(r->unit, "%s%td", prefix, token - r->world->tokens));
        if (starts_with(spelling(token), prefix))
            add_template_parameter(r, form,
                                   (Parameter){token, token, .kind = ENTITY_TYPE,
                                               .is_pack = is(element_end(r, token), "...")});
    }
}

/* A lambda with no captures converts to a pointer to a static twin of its call operator. */
static void read_conversion(Reader *r, void *user) {
    Function *conversion = user;
    Function *twin = read_lambda_head(r);
    twin->marks |= MARK_STATIC;
    twin->type =
        type_like(r, (Type){TYPE_FUNCTION, .base = twin->type->base, .list = twin->type->list});
    Expr *pointer = value_of(r, function_node(r, twin->at, twin));
    conversion->type =
        type_like(r, (Type){TYPE_FUNCTION, .this_cv = CV_CONST, .base = pointer->type});
    conversion->result = pointer->type;
    conversion->self = new_variable(r, twin->at, NULL, pointer_type(r, conversion->owner->type));
    ADD(r, conversion->inputs, conversion->self);
    conversion->body = new_stmt(r, STMT_RETURN, twin->at, pointer);
}

void declare_closure_conversion(Reader *outer, Record *closure) {
    const Token *head = closure->plain_head;
    if (!head)
        return;
    closure->plain_head = NULL;
    Reader r = reader_at(outer, head, closure->scope);
    Function *conversion = MAKE(&r, Function);
    *conversion = (Function){head,
                             r.world->conversion,
                             .role = ROLE_CONVERSION,
                             .marks = MARK_CONSTEXPR,
                             .home = closure->scope,
                             .owner = closure,
                             .progress = {STAGE_DONE}};
    if (!catch_step(&r, read_conversion, conversion))
        add_entity(&r, closure->scope, conversion->symbol,
                   (Entity){ENTITY_FUNCTION, .function = conversion});
}

static void declare_call_operator(Reader *outer, Record *closure) {
    Reader r = reader_at(outer, outer->next, closure->scope);
    Form *form = is(r.next, "<") ? read_template_parameters(&r) : MAKE(&r, Form);
    if (!form->outer)
        r.scope = new_scope(&r, SCOPE_TEMPLATE, closure->scope);
    form->outer = closure->scope;
    form->start = r.next;
    form->defines = true;
    name_autos(&r, form);
    Function *function = read_lambda_head(&r);
    Entity entity = {ENTITY_FUNCTION, .function = function};
    if (form->parameters.count) {
        entity =
            (Entity){ENTITY_TEMPLATE, .primary = new_template(&r, TEMPLATE_FUNCTION,
                                                              &(Id){function->at, function->symbol},
                                                              closure->scope)};
        entity.primary->prototype = function;
        form->pattern = function->type;
        ADD(&r, entity.primary->forms, form);
    }
    add_entity(&r, closure->scope, function->symbol, entity);
    closure->plain_head = form->parameters.count || !is(closure->at + 1, "]") ? NULL : form->start;
    outer->next = r.next;
}

/* lambda: "[" capture,* "]" parameters? specifiers ("->" type)? body */
Expr *read_lambda(Reader *r) {
    const Token *open = r->next++;
    Closure c = {r, new_record(r, open, NULL, home_of(r->scope)),
                 new_scope(r, SCOPE_BLOCK, r->scope)};
    c.record->is_closure = true;
    for (bool more = !is(r->next, "]"); more; more = take(r, ","))
        read_capture(&c);
    require(r, "]");
    while (word_of(r->next) == WORD_SPECIFIER || starts_attribute(r->next))
        r->next = starts_attribute(r->next) ? past_attributes(r, r->next) : r->next + 1;
    const Token *body = r->next;
    while (!is_closer(body) && !is(body, "{"))
        body = past(r, body);
    if (c.by_default && is(body, "{"))
        capture_mentions(&c, r->next, body);
    open_made_record(r, c.record, c.scope);
    declare_call_operator(r, c.record);
    Expr *value = new_list(r, open, c.record->type);
    for (size_t i = 0; i < c.values.count; i++)
        add_part(r, value, (Part){c.record->fields.items[i], c.values.items[i]});
    return value;
}
