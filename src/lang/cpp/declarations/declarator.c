/* Declarators: the pointers, arrays and parameter lists around a name. */
#include "lang/cpp/expressions/expressions.h"

#include <inttypes.h>

#define MAX_OBJECT_BYTES (UINT64_C(1) << 47)

static void read_into(Reader *r, Declarator *declarator);

/* ---- Parameters ----------------------------------------------------------------------------- */

/* The "..." of a parameter such as `const T &...rest`, or null. */
static const Token *pack_mark(Reader *r) {
    if (!r->scope->has_packs)
        return NULL;
    const Token *end = element_end(r, r->next);
    return is(end, "...") ? end : NULL;
}

static Variable *read_parameter(Reader *r, Parameters *parameters, Types *types) {
    Specifiers specifiers = read_specifiers(r);
    Declarator declarator = read_declarator(r, &specifiers);
    const Type *type = declarator.type;
    if (type->kind == TYPE_VOID || type->kind == TYPE_TEMPLATE)
        reject(r, r->next, "a parameter can't be %s", SPELL(r, type));
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        type = decayed(r, type);
    const Token *name = declarator.id.at;
    Variable *parameter =
        new_variable(r, name ? name : r->next, name ? spelling(name) : NULL, type);
    parameter->is_restrict = declarator.is_restrict;
    Deferred fallback = {0};
    if (take(r, "=")) {
        fallback = (Deferred){r->next, parameters->scope->parent};
        r->next = element_end(r, r->next);
    }
    ADD(r, parameters->variables, parameter);
    ADD(r, parameters->defaults, fallback);
    ADD(r, *types, type->bare);
    return parameter;
}

static void read_parameter_pack(Reader *r, const Token *mark, Parameters *parameters,
                                Types *types) {
    Entity pack = {ENTITY_PACK};
    Expansion x = expansion_of(r, mark, element_end(r, mark + 1));
    while (expansion_next(r, &x)) {
        Entity *element = MAKE(r, Entity);
        *element = (Entity){ENTITY_VARIABLE, .is_open = x.is_open};
        element->variable = read_parameter(r, parameters, types);
        types->items[types->count - 1] = expanded_type(r, &x, types->items[types->count - 1]);
        ADD(r, pack.elements, element);
    }
    if (is_plain_name(mark + 1))
        add_entity(r, parameters->scope, mark[1].symbol, pack);
}

/* parameters: "(" (specifiers declarator ("=" value)?),* "..."? ")" */
static Parameters *read_parameters(Reader *r, Type *function) {
    Parameters *parameters = MAKE(r, Parameters);
    require(r, "(");
    Reader inner = *r;
    inner.scope = parameters->scope = new_scope(r, SCOPE_BLOCK, r->scope);
    inner.angle_ends = false;
    inner.pending = NULL;
    inner.next += is(inner.next, "void") && is(inner.next + 1, ")");
    for (bool more = !is(inner.next, ")"); more && !is(inner.next, "...");
         more = take(&inner, ",")) {
        const Token *mark = pack_mark(&inner);
        if (mark) {
            read_parameter_pack(&inner, mark, parameters, &function->list);
            continue;
        }
        Variable *parameter = read_parameter(&inner, parameters, &function->list);
        if (parameter->name)
            add_entity(r, inner.scope, parameter->at->symbol,
                       (Entity){ENTITY_VARIABLE, .variable = parameter});
    }
    function->is_open = take(&inner, "...");
    require(&inner, ")");
    r->next = inner.next;
    return parameters;
}

/* In a method's trailing result, `this` may be named but not used. */
static const Type *read_trailing_result(Reader *r, Scope *scope, unsigned cv) {
    Reader inner = *r;
    inner.scope = scope;
    inner.pending = NULL;
    Scope *home = home_of(scope->parent);
    if (home->kind == SCOPE_RECORD && !home->record->is_closure) {
        const Type *self = pointer_type(r, with_cv(r, home->record->type, cv));
        inner.self = value_of(r, storage_node(r, r->next, new_variable(r, r->next, "this", self)));
    }
    const Type *result = read_type(&inner);
    r->next = inner.next;
    return result;
}

void warn_of_noexcept(const Reader *r, const Token *at) {
    if (!is_built_in(at))
        warn_at(
            r->unit, at,
            "on OpenCL, noexcept is no part of a function's type, so a template can't tell by it");
}

static void read_exception_rule(Reader *r, Declarator *declarator) {
    if (!declarator->id.at)
        warn_of_noexcept(r, r->next);
    declarator->attributes.marks |= MARK_NOEXCEPT;
    r->next = is(r->next + 1, "(") ? past_group(r, r->next + 1) : r->next + 1;
}

const Type *read_function_type(Reader *r, const Type *result, Declarator *declarator) {
    Type function = {TYPE_FUNCTION};
    declarator->parameters = read_parameters(r, &function);
    function.this_cv = read_qualifiers(r, &(bool){false});
    function.this_ref = take(r, "&")    ? TYPE_REFERENCE
                        : take(r, "&&") ? TYPE_RVALUE_REFERENCE
                                        : TYPE_VOID;
    for (;;) {
        if (word_of(r->next) == WORD_SPECIFIER) /* a lambda's */
            declarator->attributes.marks |= r->next++->symbol->keyword >> WORD_BITS;
        else if (is(r->next, "noexcept") || is(r->next, "throw"))
            read_exception_rule(r, declarator);
        else if (starts_attribute(r->next))
            read_attributes(r, &declarator->attributes);
        else
            break;
    }
    if (take(r, "->"))
        result = read_trailing_result(r, declarator->parameters->scope, function.this_cv);
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION)
        reject(r, r->next, "a function can't return %s", SPELL(r, result));
    function.base = result;
    return type_like(r, function);
}

/* ---- Suffixes ------------------------------------------------------------------------------- */

static void try_parameters(Reader *r, void *unused) {
    (void)unused;
    read_parameters(r, &(Type){0});
}

/* After a name, "(" may start a variable's initialiser. What can be parameters is parameters. */
static bool starts_parameters(Reader *r) {
    const Pending *pending = r->pending;
    const Token *after = past_group(r, r->next);
    if (is(r->next + 1, ")") || is(r->next + 1, "...") || (!is(after, ";") && !is(after, ",")) ||
        (pending && (pending->marks & MARK_TEMPLATE || pending->scope->kind == SCOPE_RECORD)))
        return true;
    Reader ahead = *r;
    ahead.next++;
    if (!pack_mark(&ahead) && !starts_type(&ahead) && !starts_attribute(ahead.next))
        return false;
    ahead.next--;
    return attempt_step(&ahead, try_parameters, NULL);
}

static const Type *read_suffixes(Reader *r, const Type *base, Declarator *declarator);

static const Type *read_array(Reader *r, const Type *base) {
    const Token *open = r->next;
    const Token *close = past_group(r, open) - 1;
    Reader inner = *r;
    inner.next = open + 1;
    inner.angle_ends = false;
    r->next = close + 1;
    nest(r);
    const Type *element = read_suffixes(r, base, &(Declarator){0});
    r->nesting--;
    if (inner.next == close)
        return array_type(r, element, 0, true);
    if (mentions_pattern(r, inner.next, close))
        return type_like(r, (Type){TYPE_ARRAY, .cv = element->cv, .base = element,
                                   .bound = pattern_for(r, inner.next, close)});
    uint64_t length = read_constant(&inner, number_of(r, NUMBER_LONG))->length;
    require(&inner, "]");
    uint64_t count = 1;
    for (const Type *axis = element; axis->kind == TYPE_ARRAY; axis = axis->base)
        count *= axis->length + !axis->length;
    /* A length of 0 is a GNU extension, except where it rules a template out. */
    if (length > MAX_OBJECT_BYTES / count ||
        (!length && r->scope->kind != SCOPE_RECORD && r->scope->in_template && !r->function))
        reject(r, open, "the array's length, %" PRId64 ", is not positive or is too large",
               (int64_t)length);
    return array_type(r, element, length, false);
}

static const Type *read_suffixes(Reader *r, const Type *base, Declarator *declarator) {
    if (is(r->next, "(") && (!declarator->id.at || starts_parameters(r)))
        return read_function_type(r, base, declarator);
    return is(r->next, "[") && !starts_attribute(r->next) ? read_array(r, base) : base;
}

/* ---- Declarators ---------------------------------------------------------------------------- */

static void read_pointers(Reader *r, Declarator *declarator) {
    for (;;) {
        read_attributes(r, &declarator->attributes);
        /* CUDA's words may stand after a "*" too. */
        if (word_of(r->next) == WORD_SPECIFIER) {
            declarator->attributes.marks |= r->next++->symbol->keyword >> WORD_BITS;
            continue;
        }
        const Token *op = r->next;
        if (!declarator->type || op->kind != TOKEN_PUNCTUATOR || !is_one_of(spelling(op), "* & &&"))
            return;
        r->next++;
        declarator->is_restrict = false;
        unsigned cv = read_qualifiers(r, &declarator->is_restrict);
        declarator->type =
            is(op, "*") ? with_cv(r, pointer_type(r, declarator->type), cv)
                        : reference_type(r, declarator->type,
                                         is(op, "&") ? TYPE_REFERENCE : TYPE_RVALUE_REFERENCE);
    }
}

static bool opens_nested(Reader *r) {
    const Token *first = r->next + 1;
    if (!is(r->next, "(") || is(first, ")") || is(first, "..."))
        return false;
    Reader ahead = *r;
    ahead.next = first;
    if (is_plain_name(first) && is(first + 1, "::") && is(first + 2, "*"))
        refuse_construct(r, first, "a pointer to a member");
    return !(is_plain_name(first) && pack_mark(&ahead)) && !starts_type(&ahead);
}

/* In (*name)[4] the suffixes apply first, so they are read first. */
static void read_nested(Reader *r, Declarator *declarator) {
    const Token *open = r->next;
    r->next = past_group(r, open);
    declarator->type = read_suffixes(r, declarator->type, declarator);
    const Token *end = r->next;
    r->next = open + 1;
    read_into(r, declarator);
    require(r, ")");
    r->next = end;
}

static void read_name(Reader *r, Declarator *declarator) {
    Id *id = &declarator->id;
    *id = read_declared_id(r);
    if (id->pattern_qualifier)
        reject(r, id->at, "this member's class depends on a template's parameter");
    if (id->qualifier) {
        Scope *outside = new_scope(r, SCOPE_OUTSIDE, id->qualifier);
        outside->lexical = r->scope;
        outside->in_template |= r->scope->in_template;
        outside->has_packs |= r->scope->has_packs;
        outside->has_patterns |= r->scope->has_patterns;
        declarator->scope = outside;
    }
    if (declarator->type)
        return;
    bool is_conversion = id->symbol == r->world->conversion;
    const Scope *home = home_of(declarator->scope);
    if (home->kind != SCOPE_RECORD || !home->record->name ||
        (is_plain_name(id->at) && !is(id->at, home->record->name)))
        refuse_unknown_name(r, id->at, spelling(id->at));
    declarator->type = is_conversion ? id->type : r->world->void_type;
    if (!is_conversion && id->symbol != r->world->destructor)
        id->symbol = r->world->constructor;
}

/* declarator: pointers ("(" declarator ")" | "..."? name?) suffixes */
static void read_into(Reader *r, Declarator *declarator) {
    nest(r);
    read_pointers(r, declarator);
    if (declarator->type && opens_nested(r)) {
        read_nested(r, declarator);
    } else {
        declarator->is_pack = declarator->may_have_name && take(r, "...");
        if (declarator->may_have_name && (starts_id(r->next) || is(r->next, "~")))
            read_name(r, declarator);
        Scope *outer = r->scope;
        r->scope = declarator->scope;
        read_attributes(r, &declarator->attributes);
        declarator->type = read_suffixes(r, declarator->type, declarator);
        r->scope = outer;
    }
    r->nesting--;
}

Declarator read_declarator(Reader *r, const Specifiers *specifiers) {
    Declarator declarator = {.type = specifiers->type,
                             .attributes = specifiers->attributes,
                             .scope = r->scope,
                             .may_have_name = true,
                             .is_restrict = specifiers->is_restrict};
    read_into(r, &declarator);
    if (word_of(r->next) == WORD_OTHER && strstr(spelling(r->next), "asm")) {
        if (!is_built_in(r->next) || r->next[2].kind != TOKEN_STRING)
            refuse_construct(r, r->next, "an assembler's name");
        Text name = NEW_TEXT(r->unit);
        for (r->next += 2; r->next->kind == TOKEN_STRING; r->next++)
            read_string(r->unit, r->next, &name);
        declarator.opencl_name = text_string(&name);
        require(r, ")");
    }
    read_attributes(r, &declarator.attributes);
    if (innermost(declarator.type) ==
            innermost(specifiers->type ? specifiers->type : declarator.type) &&
        specifiers->type_alignment > declarator.attributes.alignment)
        declarator.attributes.alignment = specifiers->type_alignment;
    return declarator;
}

/* ---- Types on their own --------------------------------------------------------------------- */

static const Type *read_rest_of_type(Reader *r, const Type *base) {
    Declarator declarator = {.type = base, .scope = r->scope};
    read_into(r, &declarator);
    return declarator.type;
}

const Type *read_type(Reader *r) {
    return read_rest_of_type(r, read_specifiers(r).type);
}

const Type *read_short_type(Reader *r) {
    Specifiers specifiers = read_specifiers(r);
    Declarator declarator = {.type = specifiers.type};
    read_pointers(r, &declarator);
    return declarator.type;
}

typedef struct Trial {
    const char *closers;
    const Type *type;
} Trial;

static void read_closed_type(Reader *r, void *user) {
    Trial *trial = user;
    trial->type = read_rest_of_type(r, trial->type);
    if (!is_one_of(spelling(r->next), trial->closers))
        reject_expecting(r, "the type's end");
}

const Type *try_type(Reader *r, const char *closers) {
    if (!starts_type(r))
        return NULL;
    Reader ahead = *r;
    Trial trial = {closers, read_specifiers(&ahead).type};
    /* Only with brackets after its name can a type turn out to start an expression. */
    if (is(ahead.next, "{"))
        return NULL;
    if (!is(ahead.next, "("))
        read_closed_type(&ahead, &trial);
    else if (!attempt_step(&ahead, read_closed_type, &trial))
        return NULL;
    r->next = ahead.next;
    return trial.type;
}
