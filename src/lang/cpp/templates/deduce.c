/* Deduces a template's arguments, by matching its patterns against types. */
#include "lang/cpp/expressions/expressions.h"

enum { MAY_GAIN_CV = 1, MAY_BE_DERIVED = 2, IS_LENGTH = 4 };

typedef struct Deduction {
    Reader *r;
    const Form *form; /* null for `auto` */
    size_t count;
    const Type **values; /* by parameter; null while unknown */
    bool *is_given;      /* explicitly, so that nothing need match it */
    bool is_ordering;    /* the types are another template's patterns */
} Deduction;

static bool match(Deduction *d, const Type *pattern, const Type *type, unsigned leeway);

static Deduction start_deduction(Reader *r, const Form *form) {
    size_t count = form ? form->parameters.count : 1;
    return (Deduction){r, form, count, ARENA_ARRAY(&r->unit->arena, const Type *, count),
                       ARENA_ARRAY(&r->unit->arena, bool, count)};
}

static bool is_pack_at(const Deduction *d, size_t index) {
    return d->form && d->form->parameters.items[index].is_pack;
}

/* Values match by their bits, since an array's length has no type of its own. */
static bool are_same(const Type *a, const Type *b) {
    if (a->kind == TYPE_PACK && b->kind == TYPE_PACK && a->list.count == b->list.count) {
        for (size_t i = 0; i < a->list.count; i++)
            if (!are_same(a->list.items[i], b->list.items[i]))
                return false;
        return true;
    }
    return a == b || (a->kind == TYPE_VALUE && b->kind == TYPE_VALUE && a->length == b->length);
}

/* Marks the parameters that the pattern could deduce. */
static void mark_parameters(const Deduction *d, const Type *pattern, bool *marks) {
    for (; pattern && pattern->is_pattern; pattern = pattern->base) {
        if (pattern->kind == TYPE_AUTO ||
            (pattern->kind == TYPE_PARAMETER && pattern->length < d->count))
            marks[pattern->kind == TYPE_AUTO ? 0 : pattern->length] = true;
        mark_parameters(d, pattern->bound, marks);
        for (size_t i = 0; i < pattern->list.count; i++)
            mark_parameters(d, pattern->list.items[i], marks);
    }
}

static bool can_deduce_from(const Deduction *d, const Type *pattern) {
    bool *marks = ARENA_ARRAY(&d->r->unit->arena, bool, d->count);
    mark_parameters(d, pattern, marks);
    for (size_t i = 0; i < d->count; i++)
        if (marks[i] && !d->is_given[i])
            return true;
    return false;
}

/* ---- Packs ---------------------------------------------------------------------------------- */

typedef bool (*Matcher)(Deduction *d, const Type *pattern, const void *items, size_t index);

/* Matches the pattern of an expansion against each item, and gathers what it gives into packs. */
static bool match_each(Deduction *d, const Type *pattern, Matcher matcher, const void *items,
                       size_t count) {
    Arena *arena = &d->r->unit->arena;
    bool *marks = ARENA_ARRAY(arena, bool, d->count);
    Type *packs = ARENA_ARRAY(arena, Type, d->count);
    Deduction one = start_deduction(d->r, d->form);
    one.is_ordering = d->is_ordering;
    mark_parameters(d, pattern, marks);
    for (size_t item = 0; item < count; item++) {
        for (size_t i = 0; i < d->count; i++) {
            bool is_pack = is_pack_at(d, i);
            one.is_given[i] = d->is_given[i] && (!is_pack || item < d->values[i]->list.count);
            one.values[i] = !is_pack          ? d->values[i]
                            : one.is_given[i] ? d->values[i]->list.items[item]
                                              : NULL;
        }
        if (!matcher(&one, pattern, items, item))
            return false;
        for (size_t i = 0; i < d->count; i++) {
            if (!is_pack_at(d, i))
                d->values[i] = one.values[i];
            else if (marks[i] && !one.values[i])
                return false;
            else if (marks[i])
                ADD(d->r, packs[i].list, one.values[i]);
        }
    }
    for (size_t i = 0; i < d->count; i++) {
        packs[i].kind = TYPE_PACK;
        const Type *pack = marks[i] && is_pack_at(d, i) ? type_like(d->r, packs[i]) : NULL;
        if (pack && d->values[i] && !d->is_given[i] && !are_same(d->values[i], pack))
            return false;
        if (pack && (!d->values[i] || !d->is_given[i] || count > d->values[i]->list.count))
            d->values[i] = pack;
    }
    return true;
}

static bool match_type_at(Deduction *d, const Type *pattern, const void *types, size_t index) {
    const Type *type = ((const Type *const *)types)[index];
    return match(d, pattern, type->kind == TYPE_EXPANSION ? type->base : type, 0);
}

static bool match_list(Deduction *d, Types patterns, Types types) {
    for (size_t i = 0; i < patterns.count; i++) {
        const Type *pattern = patterns.items[i];
        if (pattern->kind == TYPE_EXPANSION)
            return i + 1 < patterns.count ||
                   match_each(d, pattern->base, match_type_at,
                              i < types.count ? types.items + i : NULL, types.count - i);
        if (i == types.count || types.items[i]->kind == TYPE_EXPANSION ||
            !match(d, pattern, types.items[i], 0))
            return false;
    }
    return patterns.count == types.count;
}

/* ---- Types ---------------------------------------------------------------------------------- */

static bool match_parameter(Deduction *d, const Type *pattern, const Type *type, unsigned leeway) {
    size_t index = pattern->kind == TYPE_AUTO ? 0 : pattern->length;
    if (index >= d->count || (pattern->cv & ~type->cv && !(leeway & MAY_GAIN_CV)))
        return false;
    const Type *wanted = d->form ? d->form->parameters.items[index].value_type : NULL;
    if (type->kind == TYPE_VALUE && wanted && wanted->kind == TYPE_NUMBER &&
        wanted->bare != type->base->bare && !(leeway & IS_LENGTH) && !d->is_given[index] &&
        !d->is_ordering)
        return false;
    type = with_cv(d->r, type->bare, type->cv & ~pattern->cv);
    if (!d->values[index])
        d->values[index] = type;
    return d->is_given[index] || are_same(d->values[index], type);
}

static bool match_instance(Deduction *d, const Type *pattern, const Type *type, unsigned leeway) {
    if (type->kind == TYPE_INSTANCE)
        return match(d, pattern->base, type->base, 0) && match_list(d, pattern->list, type->list);
    if (type->kind != TYPE_RECORD)
        return false;
    Record *record = type->record;
    const Type **before = ARENA_ARRAY(&d->r->unit->arena, const Type *, d->count);
    memcpy(before, d->values, d->count * sizeof(Type *));
    if (record->origin && match(d, pattern->base, template_as_type(d->r, record->origin), 0) &&
        match_list(d, pattern->list, record->arguments))
        return true;
    memcpy(d->values, before, d->count * sizeof(Type *));
    if (!(leeway & MAY_BE_DERIVED))
        return false;
    open_record(d->r, record);
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++)
        if (match_instance(d, pattern, record->fields.items[i]->type, leeway))
            return true;
    return false;
}

static bool match_array(Deduction *d, const Type *pattern, const Type *type, unsigned leeway) {
    if (type->kind != TYPE_ARRAY || pattern->is_open != type->is_open)
        return false;
    const Type *length =
        type->bound ? type->bound
                    : value_argument(d->r, number_of(d->r, NUMBER_UNSIGNED_LONG), type->length);
    return (pattern->bound ? match(d, pattern->bound, length, IS_LENGTH)
                           : !type->bound && pattern->length == type->length) &&
           match(d, pattern->base, type->base, leeway & MAY_GAIN_CV);
}

static bool match(Deduction *d, const Type *pattern, const Type *type, unsigned leeway) {
    if (pattern->kind == TYPE_UNKNOWN)
        return !d->is_ordering || type->kind != TYPE_PARAMETER;
    if (pattern->kind == TYPE_PARAMETER || pattern->kind == TYPE_AUTO)
        return match_parameter(d, pattern, type, leeway);
    if (pattern->kind == TYPE_ARRAY)
        return match_array(d, pattern, type, leeway);
    if (pattern->cv != type->cv && (!(leeway & MAY_GAIN_CV) || type->cv & ~pattern->cv))
        return false;
    if (!pattern->is_pattern)
        return are_same(pattern->bare, type->bare);
    if (pattern->kind == TYPE_INSTANCE)
        return match_instance(d, pattern, type, leeway);
    if (pattern->kind != type->kind)
        return false;
    if (pattern->kind == TYPE_FUNCTION)
        return pattern->this_cv == type->this_cv && pattern->is_open == type->is_open &&
               (pattern->base == type->base || match(d, pattern->base, type->base, 0)) &&
               match_list(d, pattern->list, type->list);
    return pattern->base && match(d, pattern->base, type->base, leeway);
}

/* ---- A call's arguments --------------------------------------------------------------------- */

static bool match_argument(Deduction *d, const Type *pattern, Expr *argument);

static bool match_braces(Deduction *d, const Type *pattern, const Expr *braces) {
    const Type *element =
        pattern->kind == TYPE_ARRAY ? pattern->base : initializer_list_element(pattern);
    for (size_t i = 0; element && i < braces->arguments.count; i++)
        if (!match_argument(d, element, braces->arguments.items[i]))
            return false;
    const Type *length =
        value_argument(d->r, number_of(d->r, NUMBER_UNSIGNED_LONG), braces->arguments.count);
    return !pattern->bound || !length->length || match(d, pattern->bound, length, IS_LENGTH);
}

static bool match_argument(Deduction *d, const Type *pattern, Expr *argument) {
    if (!can_deduce_from(d, pattern))
        return true;
    const Type *wanted = referred(pattern);
    if (argument->kind == EXPR_BRACES)
        return match_braces(d, wanted, argument);
    if (argument->kind == EXPR_OVERLOADS && !overload_of_type(d->r, argument->id, NULL))
        return true;
    argument = typed(d->r, argument);
    const Type *type = argument->type;
    bool forwards = pattern->kind == TYPE_RVALUE_REFERENCE && !wanted->cv &&
                    (wanted->kind == TYPE_PARAMETER || wanted->kind == TYPE_AUTO);
    if (forwards && argument->category == LVALUE)
        type = reference_type(d->r, type, TYPE_REFERENCE);
    if (!is_reference(pattern)) {
        type = decayed(d->r, type);
        wanted = wanted->bare;
    }
    return match(d, wanted, type, MAY_GAIN_CV | MAY_BE_DERIVED);
}

static bool match_argument_at(Deduction *d, const Type *pattern, const void *arguments,
                              size_t index) {
    return match_argument(d, pattern, ((Expr *const *)arguments)[index]);
}

/* A pack that is not last has only the elements that were given explicitly. */
static size_t given_length(const Deduction *d, const Type *pattern) {
    bool *marks = ARENA_ARRAY(&d->r->unit->arena, bool, d->count);
    mark_parameters(d, pattern, marks);
    for (size_t i = 0; i < d->count; i++)
        if (marks[i] && is_pack_at(d, i) && d->values[i])
            return d->values[i]->list.count;
    return 0;
}

static bool match_call(Deduction *d, Types patterns, Exprs arguments) {
    size_t next = 0;
    for (size_t i = 0; i < patterns.count && next <= arguments.count; i++) {
        const Type *pattern = patterns.items[i];
        if (pattern->kind == TYPE_EXPANSION && i + 1 == patterns.count)
            return match_each(d, pattern->base, match_argument_at,
                              next < arguments.count ? arguments.items + next : NULL,
                              arguments.count - next);
        if (pattern->kind == TYPE_EXPANSION)
            next += given_length(d, pattern->base);
        else if (next < arguments.count && !match_argument(d, pattern, arguments.items[next++]))
            return false;
    }
    return true;
}

/* ---- Finishing ------------------------------------------------------------------------------ */

typedef struct Attempt {
    Deduction *deduction;
    const Template *primary; /* whose defaults count, or null */
    const Id *id;
    Types result;
} Attempt;

static void take_explicit(Reader *r, void *user) {
    const Attempt *a = user;
    Deduction *d = a->deduction;
    Types given = a->id->arguments;
    for (size_t i = 0, next = 0; next < given.count; i++) {
        if (i == d->count)
            reject(r, a->id->at, "'%s' has too many template arguments", a->id->symbol->text);
        Types earlier = {d->values, i};
        Type pack = {TYPE_PACK};
        while (is_pack_at(d, i) && next < given.count) {
            const Type *element = fit_argument(r, d->form, earlier, given.items[next++]);
            ADD(r, pack.list, element);
        }
        d->values[i] = is_pack_at(d, i) ? type_like(r, pack)
                                        : fit_argument(r, d->form, earlier, given.items[next++]);
        d->is_given[i] = true;
    }
}

static void complete(Reader *r, void *user) {
    Attempt *a = user;
    const Deduction *d = a->deduction;
    for (size_t i = 0; i < d->count; i++) {
        const Type *value = d->values[i];
        Type pack = {TYPE_PACK};
        for (size_t e = 0; is_pack_at(d, i) && value && e < value->list.count; e++) {
            const Type *element = fit_argument(r, d->form, a->result, value->list.items[e]);
            ADD(r, pack.list, element);
        }
        value = is_pack_at(d, i) ? type_like(r, pack)
                : value          ? fit_argument(r, d->form, a->result, value)
                : a->primary     ? default_argument(r, a->primary, a->result)
                                 : NULL;
        if (!value)
            reject(r, r->next, "a template's argument can't be deduced");
        ADD(r, a->result, value);
    }
}

static bool finish(Deduction *d, const Template *primary, Types *arguments) {
    Attempt attempt = {d, primary};
    Reader inner = *d->r;
    inner.is_trying = true;
    bool is_complete = attempt_step(&inner, complete, &attempt);
    *arguments = attempt.result;
    return is_complete;
}

static bool begin(Deduction *d, const Id *id) {
    Reader inner = *d->r;
    inner.is_trying = true;
    return !id || !id->arguments.count ||
           attempt_step(&inner, take_explicit, &(Attempt){d, .id = id});
}

bool deduce_arguments(Reader *r, const Form *form, const Template *primary, const Id *id,
                      Types patterns, Exprs arguments, Types *result) {
    Deduction d = start_deduction(r, form);
    return begin(&d, id) && match_call(&d, patterns, arguments) && finish(&d, primary, result);
}

Function *deduce_from_call(Reader *r, Template *primary, const Id *id, Exprs arguments) {
    const Form *form = primary->forms.items[0];
    Types result;
    return deduce_arguments(r, form, primary, id, form->pattern->list, arguments, &result)
               ? function_instance(r, primary, result)
               : NULL;
}

Function *deduce_from_type(Reader *r, Template *primary, const Id *id, const Type *type) {
    const Type *pattern = primary->forms.items[0]->pattern;
    Deduction d = start_deduction(r, primary->forms.items[0]);
    Types arguments;
    if (!begin(&d, id) || (type && !match(&d, pattern, type, 0)) ||
        !finish(&d, primary, &arguments))
        return NULL;
    Function *function = function_instance(r, primary, arguments);
    return function && (!type || function->type == type) ? function : NULL;
}

Function *deduce_conversion(Reader *r, Template *primary, const Type *target) {
    const Type *result = primary->forms.items[0]->pattern->base;
    Deduction d = start_deduction(r, primary->forms.items[0]);
    Types arguments;
    return match(&d, referred(result)->bare, referred(target)->bare, 0) &&
                   finish(&d, primary, &arguments)
               ? function_instance(r, primary, arguments)
               : NULL;
}

typedef struct Recheck {
    const Form *form;
    const Type *instance;
    Types arguments;
} Recheck;

/* What deduction passed over, such as an enable_if, must come out right too. */
static void recheck(Reader *r, void *user) {
    const Recheck *c = user;
    r->is_trying = true;
    Reader inner = reader_at(r, c->form->specialised, bind_arguments(r, c->form, c->arguments));
    if (instance_key(&inner, c->instance->base->primary, read_template_arguments(&inner)) !=
        c->instance)
        reject(r, c->form->specialised, "the specialisation doesn't fit");
}

bool deduce_specialisation(Reader *r, const Form *form, const Type *instance, Types *arguments) {
    if (!form->parameters.count)
        return form->pattern == instance;
    Deduction d = start_deduction(r, form);
    Reader inner = *r;
    return match_list(&d, form->pattern->list, instance->list) && finish(&d, NULL, arguments) &&
           attempt_step(&inner, recheck, &(Recheck){form, instance, *arguments});
}

/* ---- Which template is more special --------------------------------------------------------- */

static Deduction start_ordering(Reader *r, const Form *form) {
    Deduction d = start_deduction(r, form);
    d.is_ordering = true;
    return d;
}

bool is_as_special(Reader *r, const Form *a, const Form *b) {
    if (!a->parameters.count || !b->parameters.count)
        return !a->parameters.count;
    Deduction d = start_ordering(r, b);
    return match_list(&d, b->pattern->list, a->pattern->list);
}

/* The pattern that takes the argument at `index`, counting the object of an operator that is no
 * method. */
static const Type *pattern_at(const Template *primary, const Template *other, size_t index) {
    Types list = primary->forms.items[0]->pattern->list;
    index += !takes_object(primary->prototype) && takes_object(other->prototype) &&
             starts_with(primary->symbol->text, "operator");
    if (index < list.count)
        return list.items[index];
    const Type *last = list.count ? list.items[list.count - 1] : NULL;
    return last && last->kind == TYPE_EXPANSION ? last : NULL;
}

static const Type *core_of(const Type *pattern) {
    return referred(pattern->kind == TYPE_EXPANSION ? pattern->base : pattern)->bare;
}

/* Of two references to the same, `T &` is more special than `T &&`, and `const T &` than `T &`. */
static bool loses_as_reference(Reader *r, const Template *own, const Type *a, const Type *b) {
    Deduction back = start_ordering(r, own->forms.items[0]);
    if (!is_reference(a) || !is_reference(b) || !match(&back, core_of(a), core_of(b), 0))
        return false;
    return (b->kind == TYPE_REFERENCE && a->kind != TYPE_REFERENCE) ||
           (a->kind == b->kind && b->base->cv & ~a->base->cv);
}

bool is_as_special_in_call(Reader *r, const Template *a, const Template *b, size_t count) {
    Deduction d = start_ordering(r, b->forms.items[0]);
    for (size_t i = 0; i <= count; i++) {
        const Type *ours = pattern_at(a, b, i);
        const Type *theirs = pattern_at(b, a, i);
        bool is_expansion = theirs && theirs->kind == TYPE_EXPANSION;
        if (ours && ours->kind == TYPE_EXPANSION && !is_expansion && i < count)
            return false;
        if (i == count) /* Other things being equal, an empty pack at the end loses. */
            return !(ours && ours->kind == TYPE_EXPANSION && !is_expansion &&
                     is_as_special_in_call(r, b, a, count));
        if (!ours || !theirs || (!theirs->is_pattern && !ours->is_pattern))
            continue;
        for (size_t p = 0; is_expansion && p < d.count; p++)
            d.values[p] = is_pack_at(&d, p) ? NULL : d.values[p];
        if (!match(&d, core_of(theirs), core_of(ours), 0) || loses_as_reference(r, a, ours, theirs))
            return false;
    }
    return true;
}

/* ---- auto ----------------------------------------------------------------------------------- */

static const Type *replace_auto(Reader *r, const Type *pattern, const Type *type) {
    if (pattern->kind == TYPE_AUTO)
        return with_cv(r, type, pattern->cv);
    if (is_reference(pattern))
        return reference_type(r, replace_auto(r, pattern->base, type), pattern->kind);
    Type key = *pattern;
    key.base = replace_auto(r, pattern->base, type);
    return type_like(r, key);
}

/* `auto x = {1, 2}` is a std::initializer_list. */
static Expr *as_initializer_list(Reader *r, const Expr *braces) {
    const Type *element = NULL;
    for (size_t i = 0; i < braces->arguments.count; i++) {
        const Type *type = decayed(r, typed(r, braces->arguments.items[i])->type);
        if (element && type != element)
            reject(r, braces->at, "`auto` can't be deduced from both %s and %s", SPELL(r, element),
                   SPELL(r, type));
        element = type;
    }
    if (!element)
        reject(r, braces->at, "`auto` can't be deduced from empty braces");
    const Type *list = standard_class(r, "initializer_list", (Types){&element, 1});
    if (!list)
        refuse_at(r, braces->at, "`auto` with a list in braces needs <initializer_list>");
    return stand_in(r, braces->at, list);
}

const Type *deduce_auto(Reader *r, const Type *pattern, Expr *value) {
    if (pattern->kind == TYPE_AUTO && pattern->length)
        return declared_type(r, value);
    if (value->kind == EXPR_BRACES)
        value = as_initializer_list(r, value);
    Deduction d = start_deduction(r, NULL);
    if (!match_argument(&d, pattern, value) || !d.values[0])
        reject(r, value->at, "%s can't be deduced from %s", SPELL(r, pattern),
               SPELL(r, value->type));
    return replace_auto(r, pattern, d.values[0]);
}
