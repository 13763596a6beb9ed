/* Calls of the program's own functions. */
#include "lang/c/parser.h"

enum { EXACT, ADJUSTED, CONVERTED, SPLAT, GENERIC, IMPOSSIBLE };

static int conversion_rank(const Type *from, const Type *to) {
    if (same_type(from, to, true))
        return EXACT;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER) {
        Space a = from->base->qualifiers.space;
        Space b = to->base->qualifiers.space;
        if (becomes_generic(from, to) || (a <= SPACE_PRIVATE && b == SPACE_GENERIC) ||
            (a == SPACE_GENERIC && !b))
            return same_type(from, to, false) || to->base->kind == TYPE_VOID ? GENERIC : IMPOSSIBLE;
        if (a != b && (a > SPACE_PRIVATE || b > SPACE_PRIVATE))
            return IMPOSSIBLE;
        return same_type(from, to, false)    ? ADJUSTED
               : to->base->kind == TYPE_VOID ? CONVERTED
                                             : IMPOSSIBLE;
    }
    if (is_integer(from) && is_sampler(to))
        return CONVERTED;
    if (from->kind != TYPE_SCALAR || !is_number(to))
        return IMPOSSIBLE;
    if (to->kind == TYPE_VECTOR)
        return SPLAT;
    bool is_promotion =
        to->scalar == (from->scalar == SCALAR_F32 ? SCALAR_F64 : promoted(from->scalar));
    return is_promotion ? ADJUSTED : CONVERTED;
}

static int rank_at(Unit *unit, const Function *function, Exprs arguments, size_t i) {
    return conversion_rank(value_type(unit, arguments.items[i]->type),
                           function->type->parameters->list.items[i]->type);
}

static bool is_viable(Unit *unit, const Function *function, Exprs arguments) {
    if (arguments.count != function->type->parameters->list.count)
        return false;
    for (size_t i = 0; i < arguments.count; i++)
        if (rank_at(unit, function, arguments, i) == IMPOSSIBLE)
            return false;
    return true;
}

bool has_viable_overload(Unit *unit, const Function *overloads, Exprs arguments) {
    while (overloads && !is_viable(unit, overloads, arguments))
        overloads = overloads->next_overload;
    return overloads != NULL;
}

bool has_exact_overload(Unit *unit, const Function *overloads, Exprs arguments) {
    for (const Function *f = overloads; f; f = f->next_overload) {
        bool is_exact = is_viable(unit, f, arguments);
        for (size_t i = 0; is_exact && i < arguments.count; i++)
            is_exact = rank_at(unit, f, arguments, i) == EXACT;
        if (is_exact)
            return true;
    }
    return false;
}

static bool is_better(Unit *unit, const Function *a, const Function *b, Exprs arguments) {
    bool better = false;
    for (size_t i = 0; i < arguments.count; i++) {
        int difference = rank_at(unit, a, arguments, i) - rank_at(unit, b, arguments, i);
        if (difference > 0)
            return false;
        better |= difference < 0;
    }
    return better;
}

static Function *choose_overload(Unit *unit, const Token *name, Function *overloads,
                                 Exprs arguments) {
    Function *best = NULL;
    for (Function *f = overloads; f; f = f->next_overload)
        if (is_viable(unit, f, arguments) && (!best || is_better(unit, f, best, arguments)))
            best = f;
    for (const Function *f = overloads; best && f; f = f->next_overload)
        if (f != best && is_viable(unit, f, arguments) && !is_better(unit, best, f, arguments))
            fail_at(unit, name, "this call of '%s' is ambiguous", spelling(name));
    if (!best)
        fail_at(unit, name, "no overload of '%s' takes these arguments", spelling(name));
    return best;
}

/* A body that hasn't been read, or wasn't understood, may use anything. */
static unsigned callee_uses(const Function *callee) {
    if (!callee->is_defined || callee->local_use != LOCAL_USE_NONE)
        return USES_POSITION | USES_GROUP | USES_BARRIER;
    return callee->uses | (callee->uses & USES_SIZE ? USES_SIZE_IN_CALLEE : 0);
}

Expr *call_function(Parser *p, const Token *name, Function *overloads, Exprs arguments) {
    Unit *unit = p->unit;
    Function *function =
        overloads->next_overload ? choose_overload(unit, name, overloads, arguments) : overloads;
    const Parameters *parameters = function->type->parameters;
    if (arguments.count != parameters->list.count)
        fail_at(unit, name, "'%s' takes %zu arguments, and has %zu here", spelling(name),
                parameters->list.count, arguments.count);
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = convert(unit, arguments.items[i], parameters->list.items[i]->type);
    /* A native compiler may choose another, since it knows the types of its own macros. */
    for (Function *f = overloads; f; f = f->next_overload) {
        if (f != function && !unit_is_native(unit))
            continue;
        f->may_be_called = true;
        if (p->function)
            p->function->uses |= callee_uses(f);
    }
    Expr *call =
        new_list_expr(unit, EXPR_CALL, name, value_type(unit, function->type->base), arguments);
    call->function = function;
    if (p->function)
        PUSH(unit, p->function->calls, call);
    return call;
}
