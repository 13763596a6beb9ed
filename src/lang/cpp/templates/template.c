/* Declarations of templates and of their specialisations. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Parameters ----------------------------------------------------------------------------- */

void add_template_parameter(Reader *r, Form *form, Parameter parameter) {
    const Type *placeholder =
        type_like(r, (Type){TYPE_PARAMETER, .length = form->parameters.count});
    if (parameter.is_pack) {
        const Type *any = type_like(r, (Type){TYPE_EXPANSION, .base = placeholder});
        placeholder = type_like(r, (Type){TYPE_PACK, .list = {&any, 1}});
    }
    ADD(r, form->parameters, parameter);
    ADD(r, form->placeholders, placeholder);
    bind_argument(r, r->scope, &parameter, placeholder);
    if (parameter.kind == ENTITY_TEMPLATE && parameter.name)
        *table_entry(r, r->world, parameter.name->symbol) = parameter.name->symbol;
}

static bool starts_type_parameter(const Token *token) {
    if (!is(token, "class") && !is(token, "typename"))
        return false;
    token += 1 + is(token + 1, "...");
    return is_one_of(spelling(token + is_plain_name(token)), ", > =");
}

/* parameter: ("template" "<" ... ">")? ("class" | "typename") "..."? name? | specifiers declarator
 */
static Parameter read_parameter(Reader *r) {
    Parameter parameter = {.first = r->next, .kind = ENTITY_TYPE};
    if (take(r, "template") && past_angles(r, r->next)) {
        r->next = past_angles(r, r->next);
        parameter.kind = ENTITY_TEMPLATE;
    }
    if (starts_type_parameter(r->next)) {
        r->next++;
        parameter.is_pack = take(r, "...");
        parameter.name = is_plain_name(r->next) ? r->next++ : NULL;
    } else {
        Specifiers specifiers = read_specifiers(r);
        Declarator declarator = read_declarator(r, &specifiers);
        parameter = (Parameter){declarator.id.at, parameter.first, NULL,
                                ENTITY_VALUE,     declarator.type, declarator.is_pack};
    }
    if (take(r, "=")) {
        parameter.fallback = r->next;
        r->next = element_end(r, r->next);
    }
    return parameter;
}

Form *read_template_parameters(Reader *r) {
    Form *form = MAKE(r, Form);
    *form = (Form){.outer = r->scope, .pending = r->pending};
    r->scope = new_scope(r, SCOPE_TEMPLATE, r->scope);
    Reader inner = *r;
    inner.angle_ends = true;
    inner.pending = NULL;
    require(&inner, "<");
    for (bool more = !is(inner.next, ">"); more; more = take(&inner, ","))
        add_template_parameter(&inner, form, read_parameter(&inner));
    require(&inner, ">");
    form->start = r->next = inner.next;
    return form;
}

/* ---- Classes, aliases and variables --------------------------------------------------------- */

static Template *known_template(Reader *r, Scope *home, const Id *id, TemplateKind kind) {
    Entities known = id->has_arguments ? find_member(r, home, id->symbol, id->at, WANT_ANY)
                                       : find_declared(r, home, id->symbol, id->at);
    for (size_t i = 0; i < known.count; i++) {
        const Entity *entity = known.items[i];
        if (entity->kind == ENTITY_TEMPLATE && entity->primary->kind == kind &&
            (id->has_arguments || is_built_in(entity->primary->at) == is_built_in(id->at)))
            return entity->primary;
    }
    if (id->has_arguments || id->qualifier)
        fail_undeclared(r, id);
    return NULL;
}

Template *new_template(Reader *r, TemplateKind kind, const Id *id, Scope *home) {
    Template *primary = MAKE(r, Template);
    *primary = (Template){kind, id->at, id->symbol, home};
    return primary;
}

static void add_specialisation(Reader *r, Template *primary, Form *form, const Id *id) {
    form->specialised = id->at + 1;
    form->pattern = instance_key(r, primary, id->arguments);
    for (size_t i = 0; i < primary->specialisations.count; i++) {
        Form **known = &primary->specialisations.items[i];
        if ((*known)->pattern == form->pattern && (!(*known)->defines || !form->defines)) {
            *known = form->defines ? form : *known;
            return;
        }
    }
    ADD(r, primary->specialisations, form);
}

/* The reader is at the name. */
static void declare_template(Reader *r, Form *form, TemplateKind kind) {
    Id id = read_declared_id(r);
    Scope *home = id.qualifier ? id.qualifier : home_of(r->scope);
    Template *primary = known_template(r, home, &id, kind);
    if (id.qualifier && (form->outer->kind != SCOPE_TEMPLATE || is_instance_own(form)))
        form->outer = id.qualifier;
    if (!primary) {
        primary = new_template(r, kind, &id, home);
        add_entity(r, home, id.symbol, (Entity){ENTITY_TEMPLATE, id.at, .primary = primary});
    }
    if (id.has_arguments) {
        add_specialisation(r, primary, form, &id);
        return;
    }
    ADD(r, primary->forms, form);
    if (kind == TEMPLATE_RECORD)
        form->pattern = instance_key(r, primary, flattened(r, form->placeholders));
}

/* ---- Functions ------------------------------------------------------------------------------ */

static bool are_one_template(const Form *a, const Form *b) {
    if (a->pattern != b->pattern || a->parameters.count != b->parameters.count ||
        (a->defines && b->defines && !is_instance_own(b)))
        return false;
    for (size_t i = 0; i < a->parameters.count; i++)
        if (a->parameters.items[i].kind != b->parameters.items[i].kind ||
            a->parameters.items[i].value_type != b->parameters.items[i].value_type)
            return false;
    return true;
}

/* A member's definition may spell a pattern otherwise than its class does. */
static bool is_only_fit(Entities known, const Template *primary, const Form *form) {
    for (size_t i = 0; i < known.count; i++) {
        const Form *other = known.items[i]->kind == ENTITY_TEMPLATE
                                ? known.items[i]->primary->forms.items[0]
                                : NULL;
        bool fits = other && !other->defines && other->parameters.count == form->parameters.count &&
                    other->pattern->list.count == form->pattern->list.count;
        if (other && fits != (known.items[i]->primary == primary))
            return false;
    }
    return true;
}

static void declare_function_template(Reader *r, Form *form) {
    Function *prototype = read_form_function(r, form, r->scope);
    Scope *scope = home_of(r->scope);
    bool is_friend = prototype->marks & MARK_FRIEND;
    bool is_qualified = r->pending->marks & MARK_QUALIFIED;
    form->pattern = prototype->type;
    form->defines = prototype->definition != NULL;
    Entities known = find_declared(r, prototype->home, prototype->symbol,
                                   scope == prototype->home ? prototype->at : NULL);
    Template *primary = NULL;
    for (size_t i = 0; i < known.count && !primary; i++) {
        Template *other = known.items[i]->kind == ENTITY_TEMPLATE ? known.items[i]->primary : NULL;
        if (other && other->kind == TEMPLATE_FUNCTION &&
            (are_one_template(other->forms.items[other->forms.count - 1], form) ||
             (is_qualified && is_only_fit(known, other, form))))
            primary = other;
    }
    if (!primary && is_qualified)
        reject(r, prototype->at, "%s matches no earlier declaration",
               spell_function(r->unit, prototype));
    if (!primary) {
        primary = new_template(r, TEMPLATE_FUNCTION, &(Id){prototype->at, prototype->symbol},
                               prototype->home);
        primary->prototype = prototype;
    }
    primary->prototype->marks |= prototype->marks & ~(MARK_FRIEND | MARK_STATIC);
    ADD(r, primary->forms, form);
    if (!is_qualified)
        add_entity(r, is_friend ? scope->record->friends : scope, prototype->symbol,
                   (Entity){ENTITY_TEMPLATE, is_friend ? NULL : prototype->at, .primary = primary});
}

/* `template <> void f<int>(int)`, or a plain member of a class template's instance. */
static void specialise_function(Reader *r) {
    Specifiers specifiers = read_specifiers(r);
    Declarator declarator = read_declarator(r, &specifiers);
    if (!declarator.id.at || declarator.type->kind != TYPE_FUNCTION)
        reject_expecting(r, "a function");
    Function *function = make_function(r, &specifiers, &declarator);
    Entities known = find_member(r, function->home, function->symbol, declarator.id.at, WANT_ANY);
    Function *best = NULL;
    for (size_t i = 0; i < known.count; i++) {
        Function *instance =
            known.items[i]->kind == ENTITY_TEMPLATE
                ? deduce_from_type(r, known.items[i]->primary, &declarator.id, function->type)
                : NULL;
        if (instance && (!best || is_as_special_in_call(r, instance->origin, best->origin,
                                                        function->type->list.count)))
            best = instance;
    }
    function->is_specialised = true;
    if (best) {
        best->is_deleted = function->is_deleted;
        merge_function(r, best, function);
    } else if (declarator.id.has_arguments || !function->owner) {
        reject(r, function->at, "%s specialises no template", spell_function(r->unit, function));
    } else {
        declare_function(r, function, &declarator);
    }
}

/* ---- Any template --------------------------------------------------------------------------- */

/* `template <class T> void A<T>::f() {}` waits for the instances of A. False if it is no such. */
static bool defer_outsider(Reader *r, Form *form) {
    Reader ahead = *r;
    ahead.next = r->pending->name_start;
    const Type *qualifier = r->pending->marks & MARK_QUALIFIED && form->parameters.count
                                ? read_pattern_qualifier(&ahead)
                                : NULL;
    if (qualifier && (qualifier->kind != TYPE_INSTANCE || qualifier->base->kind != TYPE_TEMPLATE))
        reject(r, ahead.next, "this member's class is no template");
    if (qualifier)
        ADD(r, qualifier->base->primary->outsiders, (Outsider){form, qualifier});
    return qualifier != NULL;
}

static bool has_no_type(const Token *first, const Token *name) {
    while (word_of(first) == WORD_SPECIFIER)
        first++;
    return first == name;
}

/* `template <class T> Name(T) -> Name<T>;` */
static void add_guide(Reader *r, Form *form) {
    r->next = r->pending->name;
    Id id = read_declared_id(r);
    id.has_arguments = true;
    form->start = r->next;
    ADD(r, known_template(r, home_of(r->scope), &id, TEMPLATE_RECORD)->guides, form);
}

void read_template_declaration(Reader *r) {
    const Pending *pending = r->pending;
    if (!pending || !pending->name)
        reject(r, r->next, "a template can't be declared here");
    r->next++;
    Form *form = read_template_parameters(r);
    const Token *first = r->next;
    if (defer_outsider(r, form))
        return;
    if (is(first, "template")) {
        read_template_declaration(r);
    } else if (is(first, "using")) {
        r->next++;
        declare_template(r, form, TEMPLATE_ALIAS);
    } else if (pending->marks & MARK_TAG_ONLY &&
               (form->parameters.count || is(pending->name + 1, "<"))) {
        form->defines = record_body(r, first) != NULL;
        r->next = pending->name_start;
        declare_template(r, form, TEMPLATE_RECORD);
    } else if (pending->marks & MARK_FUNCTION) {
        if (!form->parameters.count)
            specialise_function(r);
        else if (!(pending->marks & MARK_QUALIFIED) && has_no_type(first, pending->name) &&
                 home_of(r->scope)->kind == SCOPE_NAMESPACE)
            add_guide(r, form);
        else
            declare_function_template(r, form);
    } else if (!form->parameters.count && !is(pending->name + 1, "<")) {
        read_declaration(r); /* a class or a static variable in a class template's instance */
    } else {
        form->defines = true;
        r->next = pending->name_start;
        declare_template(r, form, TEMPLATE_VARIABLE);
    }
}

static void read_outsider(Reader *r, void *unused) {
    (void)unused;
    read_declaration(r);
}

void instantiate_outsiders(Reader *r, Record *record, const Symbol *name) {
    if (record->home->kind == SCOPE_RECORD)
        instantiate_outsiders(r, record->home->record, name);
    for (size_t i = 0; record->form && i < record->origin->outsiders.count; i++) {
        Outsider outsider = record->origin->outsiders.items[i];
        Pending *pending = outsider.form->pending;
        if (outsider.qualifier != record->form->pattern || pending->names.items[0] != name ||
            table_find(r, record, outsider.form))
            continue;
        *table_entry(r, record, outsider.form) = record;
        Reader inner = reader_at(r, outsider.form->start,
                                 bind_arguments(r, outsider.form, record->form_arguments));
        inner.pending = pending;
        const char *error = catch_step(&inner, read_outsider, NULL);
        pending->progress.error = error ? error : pending->progress.error;
    }
}
