/* Finds where each pointer of a CUDA C function points, and what differs between threads. With
 * that it refuses two idioms that work on CUDA and silently don't on OpenCL. */
#include "lang/emit/opencl.h"
#include "lang/library.h"

typedef struct Walk {
    Instance *instance;
    Unit *unit;
    bool is_first, is_last; /* pass */
    bool changed;
    bool diverged; /* only some threads get here */
    const Stmt *loop;
    LIST(const Stmt *) divergent_loops; /* which some threads leave early */
    bool has_divergent_goto;

    /* Kept in the last pass. */
    const Token *early_return;
    size_t barriers, volatile_reads;
    bool volatile_write_pending;
} Walk;

static const char *const space_names[] = {[SPACE_PRIVATE] = "a thread's own",
                                          [SPACE_GLOBAL] = "global",
                                          [SPACE_LOCAL] = "shared",
                                          [SPACE_CONSTANT] = "constant",
                                          [SPACE_GENERIC] = "any"};

static Space pointer_space(Instance *instance, const Expr *expr);

Facts *facts_of(Unit *unit, const Variable *variable) {
    if (!variable->facts)
        ((Variable *)variable)->facts = NEW(unit, Facts);
    return variable->facts;
}

static bool is_pointer_like(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

/* The thread's own variable that an lvalue is, or is a part of. Members count only if asked. */
static const Variable *root_of(const Expr *place, bool through_members) {
    while (place->kind == EXPR_PARENS || (place->kind == EXPR_MEMBER && through_members) ||
           (place->kind == EXPR_INDEX && place->first->type->kind == TYPE_ARRAY))
        place = place->first;
    return place->kind == EXPR_VARIABLE && !place->variable->space ? place->variable : NULL;
}

static Space place_space(Instance *instance, const Expr *place) {
    while (place->kind == EXPR_PARENS || place->kind == EXPR_MEMBER)
        place = place->first;
    if (place->kind == EXPR_VARIABLE)
        return place->variable->space ? place->variable->space : SPACE_PRIVATE;
    if (place->kind == EXPR_INDEX)
        return pointer_space(instance,
                             is_pointer_like(place->first->type) ? place->first : place->second);
    if (place->kind == EXPR_PREFIX && is(place->token, "*"))
        return pointer_space(instance, place->first);
    return place->kind == EXPR_STRING ? SPACE_CONSTANT : SPACE_PRIVATE;
}

Space merged(Unit *unit, const Token *at, Space a, Space b) {
    if (!a || !b || a == b)
        return a ? a : b;
    if (unit->has_generic_pointers && a != SPACE_CONSTANT && b != SPACE_CONSTANT)
        return SPACE_GENERIC;
    unit->wants_generic_pointers = true;
    fail_at(
        unit, at, "this pointer may point to %s or to %s memory, which %s", space_names[a],
        space_names[b],
        unit->has_generic_pointers
            ? "OpenCL C can't express; a string literal is constant"
            : "needs a device with generic pointers; one in a struct, or whose address is taken, counts as global");
}

static bool arguments_are_placed(Instance *instance, const Expr *call) {
    for (size_t i = 0; i < call->parts.count; i++)
        if (is_pointer_like(call->parts.items[i]->type) &&
            !pointer_space(instance, call->parts.items[i]))
            return false;
    return true;
}

static Space pointer_space(Instance *instance, const Expr *expr) {
    Unit *unit = instance->emitter.unit;
    if (expr->type->kind == TYPE_ARRAY)
        return place_space(instance, expr);
    if (expr->is_lvalue)
        return root_of(expr, false) ? facts_of(unit, root_of(expr, false))->points_to
                                    : unknown_space(unit);
    switch (expr->kind) {
    case EXPR_PREFIX:
        if (!is(expr->token, "&"))
            break;
        return expr->first->is_lvalue ? place_space(instance, expr->first) : SPACE_PRIVATE;
    case EXPR_BINARY:
        return pointer_space(instance, is(expr->token, ",") || !is_pointer_like(expr->first->type)
                                           ? expr->second
                                           : expr->first);
    case EXPR_CONDITIONAL:
        return merged(unit, expr->token, pointer_space(instance, expr->second),
                      pointer_space(instance, expr->third));
    case EXPR_CAST:
        if (is_pointer_like(expr->first->type))
            break;
        return expr->first->is_constant && !expr->first->value ? SPACE_NONE : unknown_space(unit);
    case EXPR_CALL:
        return arguments_are_placed(instance, expr) ? callee_of(instance, expr)->result
                                                    : SPACE_NONE;
    case EXPR_PARENS:
    case EXPR_POSTFIX:
    case EXPR_ASSIGN: break;
    default: return SPACE_GLOBAL;
    }
    return pointer_space(instance, expr->first);
}

Space target_space(Instance *instance, const Expr *pointer) {
    Space space = pointer_space(instance, pointer);
    return space ? space : SPACE_GLOBAL;
}

Space variable_target(Unit *unit, const Variable *variable) {
    Space space = facts_of(unit, variable)->points_to;
    return space ? space : SPACE_GLOBAL;
}

Space common_space(Instance *instance, const Expr *operation) {
    if (!is_pointer_like(operation->first->type) || !is_pointer_like(operation->second->type) ||
        is_one_of(spelling(operation->token), ", && ||"))
        return SPACE_NONE;
    return merged(instance->emitter.unit, operation->token,
                  pointer_space(instance, operation->first),
                  pointer_space(instance, operation->second));
}

/* Calls `visit` on each operand. Returns whether any call returned true. */
static bool any_operand(const Expr *expr, bool (*visit)(void *user, const Expr *operand),
                        void *user) {
    bool found = false;
    if (expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN) {
        for (size_t i = 0; i < expr->parts.count; i++)
            found |= visit(user, expr->parts.items[i]);
        return found;
    }
    const Expr *operands[] = {expr->first, expr->second, expr->third};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        found |= operands[i] && visit(user, operands[i]);
    return found;
}

static bool differs_between_items(const Builtin *builtin) {
    if (library_needs_scratch(builtin->name))
        return strstr(builtin->name, "_scan_") != NULL;
    return builtin->in_library || starts_with(builtin->name, "atomic_") ||
           equal(builtin->name, "get_local_id");
}

static bool varies(void *unit, const Expr *expr) {
    if (expr->kind == EXPR_VARIABLE)
        return !expr->variable->space && facts_of(unit, expr->variable)->varies;
    if (expr->kind == EXPR_COMPOUND ||
        (expr->kind == EXPR_CALL && expr->function->uses & USES_THREAD) ||
        (expr->kind == EXPR_BUILTIN && differs_between_items(expr->builtin)))
        return true;
    if (expr->kind == EXPR_BUILTIN && library_needs_scratch(expr->builtin->name))
        return false;
    return any_operand(expr, varies, unit);
}

Instance *callee_of(Instance *caller, const Expr *call) {
    Unit *unit = caller->emitter.unit;
    Facts *arguments = ARENA_ARRAY(&unit->arena, Facts, call->parts.count);
    for (size_t i = 0; i < call->parts.count; i++) {
        const Expr *argument = call->parts.items[i];
        arguments[i].points_to =
            is_pointer_like(argument->type) ? target_space(caller, argument) : SPACE_NONE;
        /* Only a function that knows of its group can have a barrier. */
        arguments[i].varies = !(call->function->uses & USES_GROUP) || varies(unit, argument);
    }
    return instantiate(caller->output, call->function, arguments, call->token);
}

/* ---- The walk ------------------------------------------------------------------------------- */

static void learn(Walk *w, const Variable *variable, const Token *at, Space space, bool does_vary) {
    Facts *facts = facts_of(w->unit, variable);
    Facts learned = {merged(w->unit, at, facts->points_to, space), facts->varies || does_vary,
                     facts->name};
    w->changed |= learned.points_to != facts->points_to || learned.varies != facts->varies;
    *facts = learned;
}

/* `variable` is null for a pointer that is kept anywhere else. */
static void note_pointer(Walk *w, const Variable *variable, const Expr *value) {
    if (variable)
        learn(w, variable, value->token, pointer_space(w->instance, value), false);
    else
        merged(w->unit, value->token, unknown_space(w->unit), pointer_space(w->instance, value));
}

/* From here on anything may write to the variable. */
static void note_escape(Walk *w, const Expr *place) {
    const Variable *root = root_of(place, true);
    if (root)
        learn(w, root, place->token,
              element_of(root->type)->kind == TYPE_POINTER ? unknown_space(w->unit) : SPACE_NONE,
              true);
}

static void note_barrier(Walk *w) {
    if (w->early_return)
        fail_at(
            w->unit, w->early_return,
            "only some threads take this return before a __syncthreads(), which gives wrong numbers on OpenCL; let all threads reach the barrier");
    w->barriers++;
    w->volatile_write_pending = false;
    w->instance->has_barrier = true;
}

static noreturn void refuse_lockstep(const Walk *w, const Token *at) {
    fail_at(
        w->unit, at,
        "volatile shared memory is written and then read with no __syncthreads() between: warp-synchronous code gives wrong numbers on OpenCL");
}

static void note_volatile_read(Walk *w, const Token *at) {
    if (w->volatile_write_pending)
        refuse_lockstep(w, at);
    w->volatile_reads++;
    w->instance->reads_volatile_shared = true;
}

static bool is_volatile_shared(Walk *w, const Expr *expr) {
    return w->is_last && expr->is_lvalue && expr->type->kind != TYPE_ARRAY &&
           expr->type->qualifiers.is_volatile &&
           (place_space(w->instance, expr) == SPACE_LOCAL ||
            place_space(w->instance, expr) == SPACE_GENERIC);
}

static void note_call(Walk *w, const Expr *call) {
    const Instance *callee = callee_of(w->instance, call);
    if (callee->has_barrier)
        note_barrier(w);
    else if (callee->reads_volatile_shared)
        note_volatile_read(w, call->token);
    w->volatile_write_pending |= callee->writes_volatile_shared && !callee->has_barrier;
}

static void note_builtin(Walk *w, const char *name) {
    if (equal(name, "barrier") || starts_with(name, "work_group_"))
        note_barrier(w);
    if (is_one_of(name, "warp_meet sub_group_barrier"))
        w->volatile_write_pending = false;
}

static bool visit_value(void *walk, const Expr *expr);

/* An lvalue that is not read. */
static void visit_place(Walk *w, const Expr *place) {
    bool is_within = place->kind == EXPR_PARENS || place->kind == EXPR_MEMBER ||
                     (place->kind == EXPR_INDEX && place->first->type->kind == TYPE_ARRAY);
    if (!is_within) {
        any_operand(place, visit_value, w);
        return;
    }
    visit_place(w, place->first);
    if (place->kind == EXPR_INDEX)
        visit_value(w, place->second);
}

static void visit_initializer(Walk *w, const Variable *variable, const Init *init, bool in_record) {
    if (init && init->value) {
        visit_value(w, init->value);
        if (init->type->kind == TYPE_POINTER)
            note_pointer(w, in_record ? NULL : variable, init->value);
        if (variable)
            learn(w, variable, init->value->token, SPACE_NONE, varies(w->unit, init->value));
    }
    for (size_t i = 0; init && i < init->children.count; i++)
        visit_initializer(w, variable, init->children.items[i],
                          in_record || init->type->kind == TYPE_RECORD);
}

static void visit_update(Walk *w, const Expr *expr) {
    const Expr *target = expr->first;
    if (expr->second)
        visit_value(w, expr->second);
    if (is(expr->token, "="))
        visit_place(w, target);
    else
        visit_value(w, target);
    if (expr->second && is(expr->token, "=") && target->type->kind == TYPE_POINTER)
        note_pointer(w, root_of(target, false), expr->second);
    if (root_of(target, true))
        learn(w, root_of(target, true), expr->token, SPACE_NONE,
              w->diverged || varies(w->unit, expr));
    if (is_volatile_shared(w, target))
        w->volatile_write_pending = w->instance->writes_volatile_shared = true;
}

static bool visit_value(void *walk, const Expr *expr) {
    Walk *w = walk;
    bool diverged = w->diverged;
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_POSTFIX ||
        (expr->kind == EXPR_PREFIX && expr->token->symbol->length == 2)) {
        visit_update(w, expr);
    } else if (expr->kind == EXPR_PREFIX && is(expr->token, "&")) {
        note_escape(w, expr->first);
        visit_place(w, expr->first);
    } else if (expr->is_lvalue) {
        if (expr->type->kind == TYPE_ARRAY)
            note_escape(w, expr);
        if (is_volatile_shared(w, expr))
            note_volatile_read(w, expr->token);
        visit_place(w, expr);
    } else if (expr->kind == EXPR_COMPOUND) {
        visit_initializer(w, NULL, expr->init, true);
    } else {
        if (expr->kind == EXPR_CONDITIONAL || is(expr->token, "&&") || is(expr->token, "||"))
            w->diverged = diverged ||
                          (expr->first && expr->kind != EXPR_CAST && varies(w->unit, expr->first));
        any_operand(expr, visit_value, w);
        w->diverged = diverged;
    }
    /* The integer may become a pointer again. */
    if (expr->kind == EXPR_CAST && is_integer(expr->type) && expr->type->scalar != SCALAR_BOOL &&
        is_pointer_like(expr->first->type))
        note_pointer(w, NULL, expr->first);
    if (w->is_last && expr->kind == EXPR_CALL)
        note_call(w, expr);
    if (w->is_last && expr->kind == EXPR_BUILTIN)
        note_builtin(w, expr->builtin->name);
    return false;
}

static void visit_statements(Walk *w, const Stmt *first);

static bool is_divergent(const Walk *w, const Stmt *loop) {
    for (size_t i = 0; i < w->divergent_loops.count; i++)
        if (w->divergent_loops.items[i] == loop)
            return true;
    return false;
}

/* A loop or a switch. */
static void visit_loop(Walk *w, const Stmt *loop) {
    Walk before = *w;
    visit_statements(w, loop->other);
    w->loop = loop->kind == STMT_SWITCH && w->loop ? w->loop : loop;
    w->diverged |= is_divergent(w, loop) || (loop->expr && varies(w->unit, loop->expr));
    if (loop->expr)
        visit_value(w, loop->expr);
    visit_statements(w, loop->body);
    if (loop->step)
        visit_value(w, loop->step);
    w->diverged = before.diverged;
    w->loop = before.loop;
    if (loop->kind == STMT_SWITCH)
        return;
    /* The next round comes after this one's end. */
    bool write_pending = w->volatile_write_pending;
    if (w->barriers != before.barriers)
        note_barrier(w);
    else if (write_pending && w->volatile_reads != before.volatile_reads)
        refuse_lockstep(w, loop->token);
    w->volatile_write_pending = write_pending;
}

static void visit_jump(Walk *w, const Stmt *jump) {
    Instance *instance = w->instance;
    if (jump->expr)
        visit_value(w, jump->expr);
    if (jump->expr && is_pointer_like(jump->expr->type))
        instance->result =
            merged(w->unit, jump->token, instance->result, pointer_space(instance, jump->expr));
    if (!w->diverged)
        return;
    if (jump->kind == STMT_GOTO) {
        w->changed |= !w->has_divergent_goto;
        w->has_divergent_goto = true;
    } else if (is(jump->token, "return")) {
        w->early_return = w->is_last && !w->early_return ? jump->token : w->early_return;
    } else if (w->loop && !is_divergent(w, w->loop)) {
        PUSH(w->unit, w->divergent_loops, w->loop);
        w->changed = true;
    }
}

static void visit_if(Walk *w, const Stmt *statement) {
    bool diverged = w->diverged;
    for (; statement && statement->kind == STMT_IF; statement = statement->other) {
        visit_value(w, statement->expr);
        w->diverged |= varies(w->unit, statement->expr);
        visit_statements(w, statement->body);
    }
    visit_statements(w, statement);
    w->diverged = diverged;
}

static void visit_statements(Walk *w, const Stmt *first) {
    for (const Stmt *s = first; s; s = s->next) {
        switch (s->kind) {
        case STMT_BLOCK:
        case STMT_GROUP: visit_statements(w, s->body); break;
        case STMT_VARIABLE:
            if (s->variable->space)
                break;
            if (w->is_first)
                *facts_of(w->unit, s->variable) = (Facts){0};
            visit_initializer(w, s->variable, s->variable->init, false);
            break;
        case STMT_EXPRESSION: visit_value(w, s->expr); break;
        case STMT_IF: visit_if(w, s); break;
        case STMT_GOTO:
        case STMT_JUMP: visit_jump(w, s); break;
        case STMT_CASE:
        case STMT_LABEL: break;
        default: visit_loop(w, s); break;
        }
    }
}

void analyse(Instance *instance) {
    Walk walk = {instance, instance->emitter.unit, .is_first = true};
    const Parameters *parameters = instance->definition->parameters;
    for (size_t i = 0; i < parameters->list.count; i++)
        *facts_of(walk.unit, parameters->list.items[i]) = instance->arguments[i];
    for (unsigned pass = 0;; pass++) {
        if (pass > MAX_NESTING)
            fail_at(walk.unit, instance->definition->name,
                    "values pass backwards through more than %d variables", MAX_NESTING);
        walk.changed = false;
        walk.diverged = walk.has_divergent_goto;
        visit_statements(&walk, instance->definition->body);
        if (walk.is_last)
            return;
        walk.is_first = false;
        walk.is_last = !walk.changed;
    }
}
