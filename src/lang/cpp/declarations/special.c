/* The special members: what a class declares, what it gets unasked, and their bodies. */
#include "lang/cpp/expressions/expressions.h"

typedef enum Special {
    SPECIAL_NONE,
    SPECIAL_DEFAULT,
    SPECIAL_COPY,
    SPECIAL_MOVE,
    SPECIAL_COPY_ASSIGNMENT,
    SPECIAL_MOVE_ASSIGNMENT,
    SPECIAL_DESTRUCTOR,
    SPECIAL_COUNT
} Special;

static const struct {
    unsigned trivial, present, takes_const;
} flags_of[SPECIAL_COUNT] = {
    [SPECIAL_DEFAULT] = {TRIVIAL_DEFAULT, HAS_DEFAULT},
    [SPECIAL_COPY] = {TRIVIAL_COPY, HAS_COPY, COPIES_CONSTANTS},
    [SPECIAL_MOVE] = {TRIVIAL_COPY},
    [SPECIAL_COPY_ASSIGNMENT] = {TRIVIAL_ASSIGNMENT, HAS_ASSIGNMENT, ASSIGNS_CONSTANTS},
    [SPECIAL_MOVE_ASSIGNMENT] = {TRIVIAL_ASSIGNMENT},
    [SPECIAL_DESTRUCTOR] = {TRIVIAL_DESTRUCTION},
};

unsigned abilities_of(const Type *type) {
    type = innermost(type);
    return type->kind == TYPE_RECORD ? type->record->abilities : ALL_ABILITIES;
}

static bool needs_no_arguments(const Function *function) {
    Types parameters = function->type->list;
    return !parameters.count || function->defaults.items[0].first ||
           parameters.items[0]->kind == TYPE_EXPANSION;
}

static Special special_kind(const Function *function) {
    Types parameters = function->type->list;
    bool is_constructor = function->role == ROLE_CONSTRUCTOR;
    if (function->role == ROLE_DESTRUCTOR)
        return SPECIAL_DESTRUCTOR;
    if (is_constructor && needs_no_arguments(function))
        return SPECIAL_DEFAULT;
    if (!parameters.count || (parameters.count > 1 && !function->defaults.items[1].first) ||
        referred(parameters.items[0])->bare != function->owner->type)
        return SPECIAL_NONE;
    return (is_constructor ? SPECIAL_COPY : SPECIAL_COPY_ASSIGNMENT) +
           (parameters.items[0]->kind == TYPE_RVALUE_REFERENCE);
}

/* ---- Declaring ------------------------------------------------------------------------------ */

typedef struct Survey {
    Reader *r;
    Record *record;
    unsigned of_parts;       /* the abilities that the fields allow */
    unsigned moved_by_calls; /* the trivial ones among those that hold for a copy, but not a move */
    bool is_declared[SPECIAL_COUNT];
    bool has_any_constructor;
} Survey;

typedef struct MoveTrial {
    const Type *type;
    bool assigns, calls;
} MoveTrial;

static void try_move(Reader *r, void *user) {
    MoveTrial *trial = user;
    const Token *at = trial->type->record->at;
    r->is_unevaluated = true;
    Expr *source = stand_in(r, at, reference_type(r, trial->type, TYPE_RVALUE_REFERENCE));
    Expr *target = stand_in(r, at, reference_type(r, trial->type, TYPE_REFERENCE));
    Expr *move = trial->assigns ? build_binary(r, at, "=", target, source)
                                : constructed(r, at, trial->type, one_argument(r, source));
    trial->calls = (move->kind == EXPR_DEREFERENCE ? move->first : move)->kind == EXPR_CALL;
}

/* A template that takes an rvalue reference may fit a move better than a trivial copy does. */
static bool is_moved_by_template(const Reader *r, const Type *type, bool assigns) {
    Reader inner = *r;
    Entities found = find_declared(&inner, type->record->scope,
                                   assigns ? operator_symbol(r, "=") : r->world->constructor, NULL);
    MoveTrial trial = {type, assigns};
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i]->kind != ENTITY_TEMPLATE)
            continue;
        const Function *prototype = found.items[i]->primary->prototype;
        Types list = prototype->type->list;
        const Type *first = !list.count                             ? NULL
                            : list.items[0]->kind == TYPE_EXPANSION ? list.items[0]->base
                                                                    : list.items[0];
        if (first && first->kind == TYPE_RVALUE_REFERENCE && is_for_device(prototype))
            return !catch_step(&inner, try_move, &trial) && trial.calls;
    }
    return false;
}

static void survey_class_field(Survey *s, const Type *type) {
    s->record->has_host_operations |= type->record->has_host_operations;
    if (type->record->abilities & TRIVIAL_COPY && is_moved_by_template(s->r, type, false))
        s->moved_by_calls |= TRIVIAL_COPY;
    if (type->record->abilities & TRIVIAL_ASSIGNMENT && is_moved_by_template(s->r, type, true))
        s->moved_by_calls |= TRIVIAL_ASSIGNMENT;
}

static void survey_fields(Survey *s) {
    Record *record = s->record;
    s->of_parts = ALL_ABILITIES;
    record->is_aggregate = !record->is_closure;
    record->is_plain_data = true;
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        const Type *element = innermost(field->type);
        s->of_parts &= abilities_of(field->type) | (field->initialiser.first ? HAS_DEFAULT : 0);
        if (field->initialiser.first)
            s->of_parts &= ~(unsigned)TRIVIAL_DEFAULT;
        else if (is_reference(field->type))
            s->of_parts &= ~(unsigned)HAS_DEFAULT;
        if (is_reference(field->type) || field->type->cv & CV_CONST)
            s->of_parts &= ~(unsigned)HAS_ASSIGNMENT;
        if (element->kind == TYPE_RECORD)
            survey_class_field(s, element);
        if (element->kind == TYPE_RECORD && !field->initialiser.first && !record->is_union &&
            !record->left_unbuilt)
            record->left_unbuilt = element->record->left_unbuilt;
        record->is_aggregate &= !field->is_private;
        record->is_plain_data &= !field->is_base && !field->is_private &&
                                 !field->initialiser.first && !is_reference(field->type) &&
                                 (element->kind != TYPE_RECORD || element->record->is_plain_data);
    }
}

static void note_special(Survey *s, Function *function, Special kind) {
    Record *record = s->record;
    unsigned trivial = flags_of[kind].trivial;
    unsigned present = flags_of[kind].present;
    const Type *other = flags_of[kind].takes_const ? function->type->list.items[0] : NULL;
    if (other && (!is_reference(other) || other->base->cv & CV_CONST))
        record->abilities |= flags_of[kind].takes_const;
    s->is_declared[kind] = true;
    if (function->is_defaulted && !function->definition) {
        bool moves = kind == SPECIAL_MOVE || kind == SPECIAL_MOVE_ASSIGNMENT;
        function->is_trivial = s->of_parts & trivial & ~(moves ? s->moved_by_calls : 0);
        function->is_deleted |= present && !(s->of_parts & present);
    }
    if (!function->is_trivial && !function->is_deleted)
        record->abilities &= ~trivial;
    if (function->is_deleted)
        record->abilities &= ~present;
    else
        record->abilities |= present;
}

/* The host's own special members don't count on the device, except for the layout. */
static void survey_functions(Survey *s, const Symbol *name) {
    Record *record = s->record;
    Entities found = find_declared(s->r, record->scope, name, NULL);
    for (size_t i = 0; i < found.count; i++) {
        const Entity *entity = found.items[i];
        bool is_constructor = name == s->r->world->constructor;
        if (entity->kind == ENTITY_PENDING) {
            record->is_plain_data &= !is_constructor;
            record->has_host_operations = true;
            record->has_host_constructor |=
                is_constructor && !(entity->pending->marks & MARKS_FOR_DEVICE);
            record->has_busy_default |=
                is_constructor && is_busy_default_constructor(entity->pending->name);
            s->has_any_constructor |= is_constructor && entity->pending->marks & MARKS_FOR_DEVICE;
            continue;
        }
        Function *function =
            entity->kind == ENTITY_FUNCTION ? entity->function : entity->primary->prototype;
        if (function->owner != record)
            continue;
        Special kind = entity->kind == ENTITY_FUNCTION ? special_kind(function) : SPECIAL_NONE;
        bool is_provided = !function->is_defaulted && !function->is_deleted;
        record->is_plain_data &= !is_provided || (!is_constructor && !kind);
        record->is_plain_data &=
            !is_constructor || !(function->is_deleted || function->marks & MARK_EXPLICIT);
        record->has_host_operations |= !is_for_device(function);
        record->has_host_constructor |= is_constructor && is_provided && !is_for_device(function);
        record->has_busy_default |= is_constructor && is_busy_default_constructor(function->at);
        if (!is_for_device(function))
            continue;
        s->has_any_constructor |= is_constructor;
        record->has_own_constructors |= is_constructor && is_provided;
        if (kind)
            note_special(s, function, kind);
        else if (is_constructor && is_provided && needs_no_arguments(function))
            record->abilities |= HAS_DEFAULT;
    }
}

static void declare_implicit(Survey *s, Special kind) {
    Reader *r = s->r;
    Record *record = s->record;
    bool assigns = kind == SPECIAL_COPY_ASSIGNMENT || kind == SPECIAL_MOVE_ASSIGNMENT;
    bool moves = kind == SPECIAL_MOVE || kind == SPECIAL_MOVE_ASSIGNMENT;
    Type type = {TYPE_FUNCTION, .base = assigns ? reference_type(r, record->type, TYPE_REFERENCE)
                                                : r->world->void_type};
    Parameters *parameters = MAKE(r, Parameters);
    Function *function = MAKE(r, Function);
    parameters->scope = new_scope(r, SCOPE_BLOCK, record->scope);
    if (kind != SPECIAL_DEFAULT && kind != SPECIAL_DESTRUCTOR) {
        unsigned cv = s->of_parts & flags_of[kind].takes_const ? CV_CONST : 0;
        const Type *other = reference_type(r, with_cv(r, record->type, cv),
                                           moves ? TYPE_RVALUE_REFERENCE : TYPE_REFERENCE);
        ADD(r, type.list, other);
        ADD(r, parameters->variables, new_variable(r, record->at, "other", other));
        ADD(r, parameters->defaults, (Deferred){0});
    }
    *function =
        (Function){record->at,           .type = type_like(r, type), .home = record->scope,
                   .owner = record,      .parameters = parameters,   .marks = MARK_CONSTEXPR,
                   .is_defaulted = true, .is_implicit = true};
    function->defaults.items = parameters->defaults.items;
    function->defaults.count = parameters->defaults.count;
    function->role = assigns                      ? ROLE_PLAIN
                     : kind == SPECIAL_DESTRUCTOR ? ROLE_DESTRUCTOR
                                                  : ROLE_CONSTRUCTOR;
    function->symbol = assigns                      ? operator_symbol(r, "=")
                       : kind == SPECIAL_DESTRUCTOR ? r->world->destructor
                                                    : r->world->constructor;
    function->is_deleted =
        flags_of[kind].present && kind != SPECIAL_DEFAULT &&
        (s->is_declared[SPECIAL_MOVE] || s->is_declared[SPECIAL_MOVE_ASSIGNMENT]);
    note_special(s, function, kind);
    add_entity(r, record->scope, function->symbol, (Entity){ENTITY_FUNCTION, .function = function});
}

/* `using Base::Base` is the one using-declaration whose name is its qualifier's. */
static void find_inherited_constructors(Reader *r, Record *record) {
    for (size_t i = 0; i < record->members.count; i++) {
        const Pending *member = record->members.items[i];
        if (!(member->marks & MARK_USING) || !member->name || !is(member->name - 1, "::"))
            continue;
        for (size_t f = 0; f < record->fields.count && record->fields.items[f]->is_base; f++) {
            Record *base = record->fields.items[f]->type->record;
            const Token *before = member->name - 2;
            if ((base->name && is(member->name, base->name)) ||
                (before->symbol == member->name->symbol &&
                 (record->fields.count == f + 1 || !record->fields.items[f + 1]->is_base) && !f))
                ADD(r, record->inherits_from, base);
        }
    }
}

void declare_special_members(Reader *r, Record *record) {
    Survey s = {r, record};
    const bool *has = s.is_declared;
    survey_fields(&s);
    record->abilities =
        s.of_parts & ~(unsigned)(HAS_DEFAULT | COPIES_CONSTANTS | ASSIGNS_CONSTANTS);
    survey_functions(&s, r->world->constructor);
    survey_functions(&s, operator_symbol(r, "="));
    survey_functions(&s, r->world->destructor);
    find_inherited_constructors(r, record);
    record->has_own_constructors |= record->inherits_from.count != 0;
    record->is_aggregate &= !record->has_own_constructors;
    if (record->is_plain_data && !record->is_empty)
        record->data_size = record->size;
    bool gets_moves = !has[SPECIAL_COPY] && !has[SPECIAL_MOVE] && !has[SPECIAL_COPY_ASSIGNMENT] &&
                      !has[SPECIAL_MOVE_ASSIGNMENT] && !has[SPECIAL_DESTRUCTOR];
    if (s.has_any_constructor && !has[SPECIAL_DEFAULT])
        record->abilities &= ~(unsigned)TRIVIAL_DEFAULT;
    if (record->has_own_constructors)
        record->left_unbuilt = NULL; /* Their bodies build the parts. */
    else if (!s.has_any_constructor && record->has_host_constructor)
        record->left_unbuilt = record;
    if (!s.has_any_constructor)
        declare_implicit(&s, SPECIAL_DEFAULT);
    if (!has[SPECIAL_COPY])
        declare_implicit(&s, SPECIAL_COPY);
    if (!has[SPECIAL_COPY_ASSIGNMENT])
        declare_implicit(&s, SPECIAL_COPY_ASSIGNMENT);
    if (!has[SPECIAL_DESTRUCTOR])
        declare_implicit(&s, SPECIAL_DESTRUCTOR);
    if (gets_moves)
        declare_implicit(&s, SPECIAL_MOVE);
    if (gets_moves && s.of_parts & HAS_ASSIGNMENT)
        declare_implicit(&s, SPECIAL_MOVE_ASSIGNMENT);
}

/* ---- Bodies --------------------------------------------------------------------------------- */

/* A loop over an array's indices, up or down. `*index` is for the body, which the caller sets. */
static Stmt *index_loop(Reader *r, const Expr *array, bool goes_down, Expr **index, Stmt **loop) {
    const Token *at = array->at;
    Variable *counter = new_variable(r, at, NULL, number_of(r, NUMBER_LONG));
    Expr *place = storage_node(r, at, counter);
    Expr *length = integer_node(r, at, NUMBER_LONG, array->type->length);
    Stmt *block = new_stmt(r, STMT_BLOCK, at, NULL);
    block->body = define_local(r, counter, integer_node(r, at, NUMBER_LONG, 0));
    *loop = block->body->next =
        new_stmt(r, STMT_LOOP, at, scalar_binary(r, at, "<", place, length));
    (*loop)->step = scalar_step(r, at, "++", place, false);
    *index = goes_down
                 ? scalar_binary(r, at, "-",
                                 integer_node(r, at, NUMBER_LONG, array->type->length - 1), place)
                 : value_of(r, place);
    return block;
}

static Expr *block_node(Reader *r, const Token *at, Stmt *body) {
    Expr *block = new_node(r, EXPR_BLOCK, at, r->world->void_type, NULL, NULL);
    block->body = body;
    block->has_effects = true;
    return block;
}

Expr *destruction_of(Reader *r, Expr *place) {
    const Token *at = place->at;
    if (abilities_of(place->type) & TRIVIAL_DESTRUCTION)
        return NULL;
    if (place->type->kind == TYPE_ARRAY) {
        Expr *index;
        Stmt *loop;
        Stmt *block = index_loop(r, place, true, &index, &loop);
        loop->body =
            new_stmt(r, STMT_EXPRESSION, at, destruction_of(r, element_node(r, place, index)));
        return block_node(r, at, block);
    }
    Entities found = find_declared(r, place->type->record->scope, r->world->destructor, NULL);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i]->kind == ENTITY_FUNCTION && is_for_device(found.items[i]->function))
            return call_node(r, at, found.items[i]->function, place, (Exprs){0});
    fail_again(r, found.items[0]->pending->progress.error);
}

Stmt *field_cleanups(Reader *r, Record *record) {
    Stmt *group = new_stmt(r, STMT_GROUP, r->next, NULL);
    Stmt **tail = &group->body;
    for (size_t i = 0; i < record->fields.count && !record->is_union; i++) {
        const Field *field = record->fields.items[i];
        Expr *place = field_node(r, field->at, dereference_node(r, r->self, LVALUE), field);
        Expr *cleanup = is_reference(field->type) ? NULL : destruction_of(r, place);
        append_stmt(&tail, cleanup ? new_stmt(r, STMT_CLEANUP, field->at, cleanup) : NULL);
    }
    return group;
}

static Expr *given_value(Parts given, const Field *field) {
    for (const Part *part = given.items; part < LIST_END(given); part++)
        if (part->field == field)
            return part->value;
    return NULL;
}

/* Whether a field of the class is given, or one of an anonymous union or struct in it. */
static bool has_given(Parts given, const Record *record) {
    for (const Part *part = given.items; part < LIST_END(given); part++)
        for (const Field *field = part->field; field; field = field->owner->holder)
            if (field->owner == record)
                return true;
    return false;
}

static void initialise_fields(Reader *r, Expr *object, Parts given, Stmt ***tail) {
    const Record *record = object->type->record;
    bool is_chosen = record->is_union && has_given(given, record);
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        Expr *place = field_node(r, field->at, object, field);
        Expr *value = given_value(given, field);
        bool is_anonymous =
            field->type->kind == TYPE_RECORD && field->type->record->holder == field;
        if (is_anonymous && has_given(given, field->type->record))
            initialise_fields(r, place, given, tail);
        else if (!value && field->initialiser.first && !is_chosen)
            value = default_member_value(r, field, r->self);
        else if (!value && !record->is_union && !(field->is_bit_field && !field->name) &&
                 !(is_anonymous && !(abilities_of(field->type) & HAS_DEFAULT)))
            value = default_value(r, r->function->at, field->type);
        if (value)
            append_stmt(tail,
                        new_stmt(r, STMT_EXPRESSION, value->at, initialise_node(r, place, value)));
    }
}

Stmt *field_initialisers(Reader *r, Parts given) {
    Stmt *group = new_stmt(r, STMT_GROUP, r->next, NULL);
    initialise_fields(r, dereference_node(r, r->self, LVALUE), given, &(Stmt **){&group->body});
    return group;
}

/* Copies or moves one field, element by element if that takes calls. */
static Stmt *copy_place(Reader *r, Expr *to, Expr *from, bool assigns) {
    const Token *at = to->at;
    const Type *element = innermost(to->type);
    bool has_choice = element->kind == TYPE_RECORD &&
                      ((element == to->type && element->record->has_own_constructors) ||
                       (from->category == XVALUE && is_moved_by_template(r, element, assigns)));
    if (abilities_of(to->type) & (assigns ? TRIVIAL_ASSIGNMENT : TRIVIAL_COPY) && !has_choice) {
        Expr *value = load_node(r, from);
        return new_stmt(r, STMT_EXPRESSION, at,
                        assigns ? assign_node(r, at, to, value) : initialise_node(r, to, value));
    }
    if (to->type->kind == TYPE_ARRAY) {
        Expr *index;
        Stmt *loop;
        Stmt *block = index_loop(r, to, false, &index, &loop);
        Expr *source = element_node(r, from, index);
        loop->body = copy_place(r, element_node(r, to, index),
                                from->category == XVALUE ? moved(r, source) : source, assigns);
        return block;
    }
    return new_stmt(
        r, STMT_EXPRESSION, at,
        assigns ? discarded(r, build_binary(r, at, "=", to, from))
                : initialise_node(r, to, constructed(r, at, to->type, one_argument(r, from))));
}

Stmt *defaulted_body(Reader *r, Function *function) {
    Record *record = function->owner;
    const Token *at = function->at;
    Special kind = special_kind(function);
    if (kind == SPECIAL_DESTRUCTOR)
        return NULL;
    if (kind == SPECIAL_DEFAULT)
        return field_initialisers(r, (Parts){0});
    if (!kind)
        reject(r, at, "only a special member can be defaulted");
    bool assigns = function->role == ROLE_PLAIN;
    Expr *self = dereference_node(r, r->self, LVALUE);
    Expr *other = named_variable(r, at, function->parameters->variables.items[0]);
    other = kind == SPECIAL_MOVE || kind == SPECIAL_MOVE_ASSIGNMENT ? moved(r, other) : other;
    Stmt *group = new_stmt(r, STMT_GROUP, at, NULL);
    Stmt **tail = &group->body;
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        if (!field->is_bit_field || field->name)
            append_stmt(&tail, copy_place(r, field_node(r, at, self, field),
                                          field_node(r, at, other, field), assigns));
    }
    if (assigns)
        append_stmt(&tail, new_stmt(r, STMT_RETURN, at, r->self));
    return group;
}
