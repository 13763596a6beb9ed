/* Overload resolution. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Candidates ----------------------------------------------------------------------------- */

static bool takes_count(const Function *function, size_t count) {
    Types list = function->type->list;
    bool has_pack = false;
    size_t needed = 0;
    for (size_t i = 0; i < list.count; i++) {
        has_pack |= list.items[i]->kind == TYPE_EXPANSION;
        needed += list.items[i]->kind != TYPE_EXPANSION && !function->defaults.items[i].first;
    }
    return count >= needed && (count <= list.count || has_pack || function->type->is_open);
}

/* An operator's first operand is the first argument of a function that takes no object. */
static Exprs arguments_for(Reader *r, const Choice *choice, const Function *function) {
    if (!choice->is_operator || takes_object(function))
        return choice->arguments;
    Exprs all = one_argument(r, choice->object);
    for (size_t i = 0; i < choice->arguments.count; i++)
        ADD(r, all, choice->arguments.items[i]);
    return all;
}

static void add_candidate(Reader *r, Choice *choice, Function *function, Exprs arguments) {
    Fit *fits = ARENA_ARRAY(&r->unit->arena, Fit, choice->arguments.count + 1);
    size_t first = choice->arguments.count + 1 - arguments.count;
    Types parameters = function->type->list;
    if (first && (fits[0] = object_fit(r, choice->object, function)).rank == RANK_NONE)
        return;
    for (size_t i = 0; i < arguments.count; i++) {
        Expr *argument = arguments.items[i];
        /* `T{{x}}` must not get to T's copy constructor through another constructor. */
        bool is_plain = !i && (choice->first_is_plain ||
                               (choice->copies_plainly && i < parameters.count &&
                                referred(parameters.items[0])->bare == function->owner->type));
        fits[first + i] = i < parameters.count ? fit_of(r, argument, parameters.items[i], is_plain)
                                               : (Fit){RANK_ELLIPSIS, .to = r->world->void_type};
        if (fits[first + i].rank == RANK_NONE)
            return;
    }
    ADD(r, choice->viable, (Candidate){function, fits});
}

static bool is_listed(const Choice *choice, const Function *function) {
    for (size_t i = 0; i < choice->viable.count; i++)
        if (choice->viable.items[i].function == function)
            return true;
    return false;
}

void consider(Reader *r, Choice *choice, Entities functions) {
    for (size_t i = 0; i < functions.count; i++) {
        const Entity *entity = functions.items[i];
        if (entity->kind == ENTITY_PENDING) {
            bool matters =
                entity->pending->marks & MARKS_FOR_DEVICE && !is_built_in(entity->pending->first);
            choice->broken = matters || !choice->broken ? entity->pending : choice->broken;
            continue;
        }
        Template *primary = entity->kind == ENTITY_TEMPLATE ? entity->primary : NULL;
        Function *function = primary ? primary->prototype : entity->function;
        Exprs arguments = arguments_for(r, choice, function);
        const Id *id = choice->id;
        if (!takes_count(function, arguments.count) ||
            (choice->skips_explicit && function->marks & MARK_EXPLICIT) ||
            (!primary && id &&
             (id->has_arguments ||
              (id->type && function->role == ROLE_CONVERSION && function->type->base != id->type))))
            continue;
        if (primary)
            function = function->role == ROLE_CONVERSION && id && id->type
                           ? deduce_conversion(r, primary, id->type)
                           : deduce_from_call(r, primary, id, arguments);
        if (function && takes_count(function, arguments.count) && !is_listed(choice, function))
            add_candidate(r, choice, function, arguments);
    }
}

static bool copies_own_class(const Function *constructor) {
    Types list = constructor->type->list;
    return !list.count ||
           (list.count == 1 && referred(list.items[0])->bare == constructor->owner->type);
}

void consider_constructors(Reader *r, Choice *choice, Record *record) {
    consider(r, choice, find_declared(r, record->scope, r->world->constructor, NULL));
    for (size_t b = 0; b < record->inherits_from.count; b++) {
        size_t kept = choice->viable.count;
        consider_constructors(r, choice, record->inherits_from.items[b]);
        for (size_t i = kept; i < choice->viable.count; i++)
            if (!copies_own_class(choice->viable.items[i].function))
                choice->viable.items[kept++] = choice->viable.items[i];
        choice->viable.count = kept;
    }
}

/* ---- Choosing ------------------------------------------------------------------------------- */

/* Between two that suit the arguments equally. */
static bool wins_tie(Reader *r, const Choice *choice, const Candidate *a, const Candidate *b) {
    const Function *f = a->function;
    const Function *g = b->function;
    if (!f || !g) /* The language's own operator gives way to any function but a template. */
        return f ? !f->origin : g && g->origin;
    int by_result = compare_fits(&a->result, &b->result);
    if (by_result)
        return by_result < 0;
    if (!f->origin != !g->origin)
        return !f->origin;
    if (f->origin) {
        size_t count =
            choice->arguments.count + (choice->is_operator && !takes_object(f) && !takes_object(g));
        bool forth = is_as_special_in_call(r, f->origin, g->origin, count);
        if (forth != is_as_special_in_call(r, g->origin, f->origin, count))
            return forth;
    }
    if (f->owner && g->owner && f->owner != g->owner)
        return base_distance(r, f->owner->type, g->owner->type) > 0;
    /* The user's own function stands in for a built-in one, and a device's for the host's. */
    if (is_for_device(f) != is_for_device(g))
        return is_for_device(f);
    return !is_built_in(f->at) && is_built_in(g->at);
}

static bool is_better(Reader *r, const Choice *choice, const Candidate *a, const Candidate *b) {
    bool gains = false;
    for (size_t i = 0; i <= choice->arguments.count; i++) {
        int order = compare_fits(&a->fits[i], &b->fits[i]);
        if (order > 0)
            return false;
        gains |= order < 0;
    }
    return gains || wins_tie(r, choice, a, b);
}

/* Device code can't call the host's functions, so those count only where there is no other. */
static void drop_host_functions(Choice *choice) {
    size_t kept = 0;
    for (size_t i = 0; i < choice->viable.count; i++)
        if (!choice->viable.items[i].function || is_for_device(choice->viable.items[i].function))
            choice->viable.items[kept++] = choice->viable.items[i];
    choice->viable.count = kept ? kept : choice->viable.count;
}

static void warn_of_broken(Reader *r, const Choice *choice, const Candidate *best) {
    const Pending *broken = choice->broken;
    if (!broken || !(broken->marks & MARKS_FOR_DEVICE) || is_built_in(broken->first))
        return;
    for (size_t i = 0; i <= choice->arguments.count; i++)
        if (best->fits[i].rank != RANK_EXACT || (best->function && best->function->origin))
            warn_at(r->unit, broken->first, "calls don't consider this overload of '%s', since %s",
                    choice->name->text, without_position(broken->progress.error));
}

const Candidate *best_candidate(Reader *r, Choice *choice) {
    if (!r->is_unevaluated)
        drop_host_functions(choice);
    const Candidate *best = choice->viable.items;
    if (!choice->viable.count)
        return NULL;
    for (const Candidate *c = best + 1; c < LIST_END(choice->viable); c++)
        if (is_better(r, choice, c, best))
            best = c;
    for (const Candidate *c = choice->viable.items; c < LIST_END(choice->viable); c++) {
        if (c != best && !is_better(r, choice, best, c)) {
            choice->is_ambiguous = true;
            return NULL;
        }
    }
    warn_of_broken(r, choice, best);
    return best;
}

noreturn void reject_choice(Reader *r, const Choice *choice) {
    if (choice->broken && !choice->is_ambiguous && choice->broken->marks & MARKS_FOR_DEVICE)
        fail_again(r, choice->broken->progress.error);
    Text types = NEW_TEXT(r->unit);
    if (choice->is_operator)
        text_add(&types, SPELL(r, choice->object->type));
    for (size_t i = 0; i < choice->arguments.count; i++)
        text_join(&types, ", ", SPELL(r, choice->arguments.items[i]->type));
    const char *name =
        unit_format(r->unit, choice->name == r->world->constructor ? "the constructor" : "'%s'",
                    choice->name->text);
    if (choice->broken && !choice->is_ambiguous)
        reject(r, choice->at,
               "%s is the host's function, and has no form for the device that takes (%s)", name,
               text_string(&types));
    reject(r, choice->at,
           choice->is_ambiguous ? "this call of %s with (%s) is ambiguous"
                                : "no form of %s takes (%s)",
           name, text_string(&types));
}

/* ---- Overloads that are declared after a template ------------------------------------------- */

static bool is_among(const Type *type, Types arguments) {
    for (size_t i = 0; i < arguments.count; i++) {
        const Type *argument = arguments.items[i];
        if (argument->kind == TYPE_RECORD && is_among(type, argument->record->arguments))
            return true;
        while (argument->kind != TYPE_VALUE && argument->base)
            argument = argument->base;
        if (argument->bare == type->bare || is_among(type, argument->list))
            return true;
    }
    return false;
}

/* Whether it is a class or an enum that the template around, or its arguments, must have given. */
static bool is_from_template(const Reader *r, const Type *type, const Token *at) {
    while (type && type->base)
        type = type->base;
    if (!type || (type->kind != TYPE_RECORD && type->kind != TYPE_ENUM))
        return false;
    const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
    if (record && (record->at > at || record->home->in_template))
        return true;
    for (const Scope *scope = r->scope; scope; scope = scope->parent) {
        if (is_among(type, scope->arguments))
            return true;
        for (size_t i = 0; record && i < record->arguments.count; i++)
            if (is_among(record->arguments.items[i], scope->arguments))
                return true;
    }
    return false;
}

/* Null for one that comes with the language or with a class. */
static const Token *first_declared(const Function *function) {
    if (!function || function->owner || function->marks & MARK_FRIEND)
        return NULL;
    return function->origin ? function->origin->at : function->first_at;
}

static bool is_declared_before(const Function *function, const Token *at) {
    return !first_declared(function) || first_declared(function) < at;
}

/* Only operands that depend on a template's parameters may find what is declared after it. But an
 * instance is read with its arguments in place, which hides whether they do. */
static void warn_if_late(const Reader *r, const Choice *choice, const Function *best) {
    if (!r->scope->in_template || is_built_in(choice->at) || is_declared_before(best, choice->at))
        return;
    bool has_earlier = false;
    for (const Candidate *c = choice->viable.items; c < LIST_END(choice->viable); c++)
        has_earlier |= is_declared_before(c->function, choice->at);
    bool depends = choice->object && is_from_template(r, choice->object->type, choice->at);
    for (size_t i = 0; i < choice->arguments.count && !depends; i++)
        depends = is_from_template(r, choice->arguments.items[i]->type, choice->at);
    if (has_earlier && !depends)
        warn_at(r->unit, choice->at,
                "on OpenCL this calls the '%s' of line %u, which is declared after the template; "
                "CUDA does so only if an operand depends on the template's parameters",
                choice->name->text, best->at->line);
}

/* ---- The choice ----------------------------------------------------------------------------- */

Function *chosen_function(Reader *r, Choice *choice) {
    const Candidate *best = best_candidate(r, choice);
    if (!best)
        reject_choice(r, choice);
    warn_if_late(r, choice, best->function);
    warn_if_tried_early(r, first_declared(best->function), choice->name->text);
    return best->function;
}

Function *overload_of_type(Reader *r, const Id *id, const Type *type) {
    Function *found = NULL;
    for (size_t i = 0; i < id->found.count; i++) {
        const Entity *entity = id->found.items[i];
        Function *function =
            entity->kind == ENTITY_FUNCTION && !id->has_arguments ? entity->function : NULL;
        if (entity->kind == ENTITY_TEMPLATE && (type || id->has_arguments))
            function = deduce_from_type(r, entity->primary, id, type);
        if (!function || (type && function->type != type))
            continue;
        if (found && !type)
            return NULL;
        if (!found || (found->origin && (!function->origin ||
                                         is_as_special_in_call(r, function->origin, found->origin,
                                                               type->list.count))))
            found = function;
    }
    return found;
}
