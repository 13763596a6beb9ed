/* Classes: their heads, their bases and their data members. */
#include "lang/cpp/expressions/expressions.h"

Record *new_record(Reader *r, const Token *at, const char *name, Scope *home) {
    Record *record = MAKE(r, Record);
    *record = (Record){at, name, .home = home, .number = r->world->record_count++,
                       .is_union = is(at, "union")};
    record->type = type_like(r, (Type){TYPE_RECORD, .record = record});
    return record;
}

/* ---- Heads ---------------------------------------------------------------------------------- */

/* What follows the name of the class whose keyword this is. */
static const Token *past_class_name(const Reader *r, const Token *keyword) {
    const Token *token = past_attributes(r, keyword + 1 + (word_of(keyword + 1) == WORD_TAG));
    for (token += is(token, "::"); is_plain_name(token); token++) {
        const Token *end = is(token + 1, "<") ? past_angles(r, token + 1) : NULL;
        token = end ? end : token + 1;
        if (!is(token, "::"))
            break;
    }
    return token + (is(token, "final") && (is(token + 1, "{") || is(token + 1, ":")));
}

const Token *record_body(const Reader *r, const Token *keyword) {
    const Token *token = past_attributes(r, past_class_name(r, keyword));
    for (bool has_bases = is(token, ":"); has_bases && !is(token, "{");) {
        if (is_closer(token) || is(token, ";"))
            return NULL;
        const Token *end = is(token, "<") ? past_angles(r, token) : NULL;
        token = end ? end : past(r, token);
    }
    return is(token, "{") ? token : NULL;
}

/* The class of that name which the scope itself declares, or null. */
static Record *declared_record(Reader *r, Scope *scope, const Id *id, const Token *at) {
    Entities known = find_declared(r, scope, id->symbol, at);
    for (size_t i = 0; i < known.count; i++) {
        const Entity *entity = known.items[i];
        if (entity->is_tag && entity->type->kind == TYPE_RECORD &&
            entity->type->record->home == scope &&
            is_built_in(entity->type->record->at) == is_built_in(id->at))
            return entity->type->record;
    }
    return NULL;
}

static Record *declare_record(Reader *r, const Token *keyword, const Id *id, Scope *home) {
    /* A definition is not read after later declarations of its name, which may need it. */
    const Token *at = record_body(r, keyword) ? id->at : NULL;
    Record *record = id->at ? declared_record(r, home, id, at) : NULL;
    if (!record && id->qualifier)
        fail_undeclared(r, id);
    if (!record)
        record = new_record(r, keyword, id->at ? id->symbol->text : NULL, home);
    if (id->at && !id->qualifier)
        add_entity(r, home, id->symbol,
                   (Entity){ENTITY_TYPE, id->at, .is_tag = true, .type = record->type});
    return record;
}

/* "struct Name" names a class, and declares it if there is none. */
static const Type *read_elaborated(Reader *r, const Token *keyword) {
    const Token *name = r->next;
    if (is_plain_name(name) && !is(name + 1, "::") && !is(name + 1, "<")) {
        Entities found = find_unqualified(r, require_name(r)->symbol, name, WANT_TYPE);
        if (found.count && found.items[0]->kind == ENTITY_TYPE)
            return found.items[0]->type;
        Scope *home = r->function ? home_of(r->scope) : namespace_around(r->scope);
        return declare_record(r, keyword, &(Id){name, name->symbol}, home)->type;
    }
    Id id = read_id(r);
    if (!id.type)
        fail_undeclared(r, &id);
    return id.type;
}

/* They add up over all of a class's declarations. */
static void take_attributes(Reader *r, Record *record) {
    Attributes attributes = {record->alignment, record->is_packed};
    read_attributes(r, &attributes);
    record->alignment = attributes.alignment;
    record->is_packed = attributes.is_packed;
}

/* class: key attributes name? final? (":" bases)? "{" members "}" attributes | key name */
const Type *read_record_specifier(Reader *r, Specifiers *specifiers) {
    const Token *keyword = r->next;
    const Token *body = record_body(r, keyword);
    r->next = past_attributes(r, keyword + 1);
    if (!body && (!is(r->next + 1, ";") || specifiers->marks & MARK_FRIEND))
        return read_elaborated(r, keyword);
    Id id = starts_id(r->next) ? read_declared_id(r) : (Id){0};
    Record *record =
        declare_record(r, keyword, &id, id.qualifier ? id.qualifier : home_of(r->scope));
    if (r->pending && !r->pending->record)
        r->pending->record = record;
    if (!body && !record->definition.first) {
        Reader head = reader_at(r, keyword + 1, r->scope);
        take_attributes(&head, record);
    }
    if (!body)
        return record->type;
    bool specialises = r->pending && r->pending->marks & MARK_SPECIALISATION;
    if (record->definition.first && record->definition.first != keyword && !r->scope->in_template &&
        !specialises)
        refuse_at(r, keyword, "%s is defined twice", record->name);
    if (!record->is_specialised) {
        record->at = keyword;
        record->definition = (Deferred){keyword, id.qualifier ? id.qualifier : r->scope};
    }
    record->is_specialised |= specialises;
    specifiers->defined = record;
    /* These attributes are the class's, and are read when it is opened. */
    for (r->next = past_group(r, body);
         word_of(r->next) == WORD_ATTRIBUTE && !is(r->next, "alignas");)
        r->next = past(r, r->next + 1);
    return record->type;
}

/* ---- Opening -------------------------------------------------------------------------------- */

void open_made_record(Reader *r, Record *record, Scope *parent) {
    record->scope = new_scope(r, SCOPE_RECORD, parent);
    record->scope->record = record;
    record->friends = new_scope(r, SCOPE_NAMESPACE, namespace_around(parent));
    if (record->opening.stage == STAGE_WAITING)
        record->opening.stage = STAGE_DONE;
}

/* It names a template's parameter, or a template's own class or typedef of an instance. */
static bool is_dependent_name(const Reader *r, const Token *first, const Id *id) {
    for (const Token *token = first; token < r->next; token++)
        for (Scope *scope = r->scope; is_plain_name(token) && scope; scope = scope->parent)
            if ((scope->kind == SCOPE_TEMPLATE ||
                 (scope->in_template &&
                  (id->type->record->origin || id->type->record->home == scope))) &&
                table_find(r, scope, token->symbol))
                return true;
    return false;
}

/* base: (virtual | public | protected | private)* type "..."? */
static void read_base(Reader *r, Record *record, const Token *body) {
    bool is_private = is(record->definition.first, "class");
    for (; is_one_of(spelling(r->next), "virtual public protected private"); r->next++) {
        if (is(r->next, "virtual"))
            refuse_construct(r, r->next, "a virtual base");
        is_private = !is(r->next, "public");
    }
    const Token *first = r->next;
    const Token *end = element_end(r, first);
    Expansion x = end < body ? expansion_here(r) : (Expansion){first, .count = 1};
    while (expansion_next(r, &x)) {
        Id id = read_id(r);
        if (!id.found.count && !id.is_type)
            fail_undeclared(r, &id);
        if (!id.is_type || id.type->kind != TYPE_RECORD)
            reject(r, first, "a base must be a class");
        require_complete(r, first, id.type);
        Field *base = MAKE(r, Field);
        *base = (Field){first,
                        NULL,
                        id.type->bare,
                        record,
                        .is_base = true,
                        .is_private = is_private,
                        .is_dependent = is_dependent_name(r, first, &id)};
        ADD(r, record->fields, base);
    }
}

static void outline_members(Reader *r, Record *record) {
    bool is_private = is(record->definition.first, "class");
    while (!is_closer(r->next)) {
        if (word_of(r->next) == WORD_OTHER && is(r->next + 1, ":")) {
            is_private = !is(r->next, "public");
            r->next += 2;
            continue;
        }
        if (take(r, ";"))
            continue;
        Pending *member = outline_declaration(r);
        member->marks |= is_private ? MARK_PRIVATE : 0;
        if (member->marks & MARK_FRIEND && member->marks & MARK_FUNCTION &&
            !(member->marks & MARK_QUALIFIED))
            announce(r, member, record->friends);
        record->has_friends |= (member->marks & MARK_FRIEND) != 0;
        if (member->marks & MARK_FRIEND)
            continue;
        ADD(r, record->members, member);
        announce(r, member, record->scope);
    }
}

static void find_definition(Reader *r, Record *record) {
    if (record->origin) {
        choose_definition(r, record);
    } else if (record->name && (!record->definition.first || (record->home->kind == SCOPE_RECORD &&
                                                              record->home->in_template))) {
        Symbol *name = intern_string(r->unit, record->name);
        find_declared(r, record->home, name, NULL);
        read_outsiders(r, record->home, name);
    }
}

static void read_opening(Reader *outer, void *user) {
    Record *record = user;
    find_definition(outer, record);
    const Token *keyword = record->definition.first;
    if (!keyword)
        return;
    Reader r = reader_at(outer, keyword + 1, record->definition.scope);
    const Token *body = record_body(&r, keyword);
    take_attributes(&r, record);
    r.next = past_class_name(&r, keyword);
    record->is_final = is(r.next - 1, "final");
    for (bool more = take(&r, ":"); more; more = take(&r, ","))
        read_base(&r, record, body);
    require(&r, "{");
    open_made_record(&r, record, r.scope);
    Reader after = r;
    after.next = past_group(&r, body);
    if (word_of(after.next) == WORD_ATTRIBUTE && !is(after.next, "alignas"))
        take_attributes(&after, record);
    record->is_union = is(keyword, "union");
    record->pack = packing_at(&r, body);
    r.scope = record->scope;
    if (record->name && !is(past_attributes(&r, keyword + 1), "{"))
        add_entity(&r, r.scope, intern_string(r.unit, record->name),
                   (Entity){ENTITY_TYPE, .is_tag = true, .type = record->type});
    outline_members(&r, record);
}

void open_record(Reader *r, Record *record) {
    demand(r, &record->opening, read_opening, record);
    /* A class in a block may still be defined further on. */
    if (!record->scope && record->opening.stage == STAGE_DONE)
        record->opening.stage = STAGE_WAITING;
}

/* ---- Data members --------------------------------------------------------------------------- */

void declare_field(Reader *r, const Specifiers *specifiers, const Declarator *declarator) {
    const Token *name = declarator->id.at;
    Scope *scope = home_of(r->scope);
    Field *field = MAKE(r, Field);
    Attributes attributes = declarator->attributes;
    *field = (Field){name ? name : r->next,
                     name ? spelling(name) : NULL,
                     declarator->type,
                     scope->record,
                     .is_mutable = specifiers->marks & MARK_MUTABLE,
                     .is_private = r->pending->marks & MARK_PRIVATE};
    if (take(r, ":")) {
        uint64_t width = read_constant(r, number_of(r, NUMBER_UNSIGNED_LONG))->length;
        if ((!is_integral(field->type) && field->type->kind != TYPE_ENUM) || (name && !width))
            reject(r, field->at, "a bit-field is an integer with at least one bit");
        if (width > 8 * bytes_of_type(field->type))
            refuse_construct(r, field->at, "a bit-field that is wider than its type");
        field->is_bit_field = true;
        field->bits = (unsigned)width;
        read_attributes(r, &attributes);
    }
    field->alignment = attributes.alignment;
    /* A typedef's attribute can lower the alignment too, and gives way to packing. */
    uint64_t of_typedef =
        innermost(field->type) == innermost(specifiers->type) ? specifiers->type_alignment : 0;
    if ((attributes.is_packed || scope->record->is_packed) && field->alignment == of_typedef)
        field->alignment = 0;
    field->is_packed = attributes.is_packed || of_typedef;
    if (is(r->next, "=") || is(r->next, "{")) {
        field->initialiser = (Deferred){r->next, scope};
        r->next = element_end(r, r->next + is(r->next, "="));
    }
    ADD(r, r->pending->fields, field);
    if (name)
        add_entity(r, scope, name->symbol, (Entity){ENTITY_FIELD, .field = field});
}

void expose_members(Reader *r, Record *anonymous, Scope *scope, const Token *at) {
    require_complete(r, at, anonymous->type);
    for (size_t i = 0; i < anonymous->fields.count; i++) {
        Field *field = anonymous->fields.items[i];
        if (field->name)
            add_entity(r, scope, field->at->symbol, (Entity){ENTITY_FIELD, at, .field = field});
        else if (field->type->kind == TYPE_RECORD)
            expose_members(r, field->type->record, scope, at);
    }
}

/* ---- Completing ----------------------------------------------------------------------------- */

static void read_completion(Reader *outer, void *user) {
    const unsigned no_data = MARK_STATIC | MARK_TYPEDEF | MARK_FUNCTION | MARK_TEMPLATE |
                             MARK_USING | MARK_ASSERTION | MARK_TAG_ONLY | MARK_SPECIALISATION;
    Record *record = user;
    Reader r = reader_at(outer, record->at, record->scope);
    for (size_t i = 0; i < record->members.count; i++) {
        Pending *member = record->members.items[i];
        if (member->marks & MARK_VIRTUAL)
            refuse_construct(&r, member->name ? member->name : member->first, "a virtual function");
        if (member->marks & no_data)
            continue;
        read_pending(&r, member);
        if (member->progress.stage == STAGE_BROKEN)
            fail_again(&r, member->progress.error);
        if (member->progress.stage == STAGE_READING)
            refuse_at(&r, member->first, "this member needs the size of its own class");
        for (size_t f = 0; f < member->fields.count; f++)
            ADD(&r, record->fields, member->fields.items[f]);
    }
    lay_out_record(&r, record);
    declare_special_members(&r, record);
    for (size_t i = 0; i < record->members.count; i++)
        if (record->members.items[i]->marks & MARK_ASSERTION)
            check_assertion(&r, record->members.items[i]);
}

bool try_complete(Reader *r, const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return !type->is_open && try_complete(r, type->base);
    if (type->kind != TYPE_RECORD)
        return type->kind != TYPE_VOID && type->kind < TYPE_FUNCTION;
    Record *record = type->record;
    open_record(r, record);
    if (record->opening.stage == STAGE_DONE)
        demand(r, &record->completion, read_completion, record);
    return record->size != 0;
}

void warn_if_defined_late(const Reader *r, const Type *type) {
    const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
    if (record && record->name && record->home->kind == SCOPE_NAMESPACE)
        warn_if_tried_early(r, record->definition.first, record->name);
}

void require_complete(Reader *r, const Token *at, const Type *type) {
    if (!try_complete(r, type))
        reject(r, at, "the size of %s is unknown", SPELL(r, type));
    warn_if_defined_late(r, innermost(type));
}

int base_distance(Reader *r, const Type *derived, const Type *base) {
    if (derived->bare == base->bare)
        return 0;
    if (derived->kind != TYPE_RECORD || base->kind != TYPE_RECORD)
        return -1;
    Record *record = derived->record;
    open_record(r, record);
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++) {
        int distance = base_distance(r, record->fields.items[i]->type, base);
        if (distance >= 0)
            return distance + 1;
    }
    return -1;
}

bool is_out_of_reach(Reader *r, const Record *record) {
    if (!r->is_trying || record->has_friends)
        return false;
    for (const Scope *scope = r->scope; scope; scope = scope->parent)
        if (scope->kind == SCOPE_RECORD && base_distance(r, scope->record->type, record->type) >= 0)
            return false;
    return true;
}
