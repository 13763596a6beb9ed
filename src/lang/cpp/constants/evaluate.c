/* Evaluates expressions and statements. */
#include "lang/cpp/constants/machine.h"

/* A value that needn't be constant is left to the device after so many steps. */
enum { OPTIONAL_STEPS = 1 << 18 };

/* Bounds the stack, which calls and their expressions share. */
enum { MAX_LEVELS = 8 * MAX_EVALUATION_DEPTH + MAX_EXPRESSION_HEIGHT };

typedef enum Flow { FLOW_ON, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

static uint64_t scalar_of(Evaluation *e, const Expr *expr);
static void build(Evaluation *e, const Expr *expr, Pointer to);
static Flow run_all(Evaluation *e, const Stmt *first, const Stmt **sought);

static void take_step(Evaluation *e) {
    if (++e->r->world->evaluation_steps > e->last_step)
        pass_limit(e, "steps", MAX_EVALUATION_STEPS);
}

/* ---- Memory --------------------------------------------------------------------------------- */

static uint64_t scalar_bytes(const Type *type, const Field *field) {
    return field && field->is_bit_field ? (field->first_bit + field->bits + 7) / 8
                                        : bytes_of_type(type);
}

/* A base's padding may hold the members of another class. */
static uint64_t copied_bytes(const Type *type) {
    return type->kind != TYPE_RECORD ? bytes_of_type(type)
           : type->record->is_empty  ? 0
                                     : type->record->data_size;
}

static const Field *field_of(const Expr *place) {
    while (place->kind == EXPR_ASSIGN || place->kind == EXPR_UPDATE)
        place = place->first;
    return place->kind == EXPR_FIELD ? place->field : NULL;
}

static uint64_t load(Evaluation *e, Pointer from, const Type *type, const Field *field) {
    return bits_load(scalar_behind(type), field, readable(e, from, scalar_bytes(type, field)));
}

static void store(Evaluation *e, Pointer to, const Type *type, const Field *field, uint64_t bits) {
    bits_store(scalar_behind(type), field, writable(e, to, scalar_bytes(type, field)), bits);
}

static void copy(Evaluation *e, Pointer to, Pointer from, const Type *type) {
    uint64_t bytes = copied_bytes(type);
    const char *source = readable(e, from, bytes);
    e->r->world->evaluation_steps += bytes / 64;
    memmove(writable(e, to, bytes), source, bytes);
}

static void build_field(Evaluation *e, const Expr *value, Pointer to, const Field *field) {
    if (is_compound(value->type))
        build(e, value, to);
    else
        store(e, to, value->type, field, scalar_of(e, value));
}

/* ---- Places --------------------------------------------------------------------------------- */

static Pointer place_of(Evaluation *e, const Expr *expr);

static void discard(Evaluation *e, const Expr *expr) {
    if (expr->category != PRVALUE)
        place_of(e, expr);
    else if (is_compound(expr->type))
        build(e, expr, new_object(e, NULL, expr->type));
    else
        scalar_of(e, expr);
}

static Pointer assign(Evaluation *e, const Expr *expr) {
    if (!is_compound(expr->type)) {
        uint64_t bits = scalar_of(e, expr->second);
        Pointer place = place_of(e, expr->first);
        store(e, place, expr->type, field_of(expr), bits);
        return place;
    }
    Pointer value = new_object(e, NULL, expr->type);
    size_t live = e->machine->live;
    build(e, expr->second, value);
    Pointer place = place_of(e, expr->first);
    copy(e, place, value, expr->type);
    end_objects(e->machine, e->machine->live == live ? live - 1 : e->machine->live);
    return place;
}

static Pointer update(Evaluation *e, const Expr *expr, uint64_t *old) {
    uint64_t operand = expr->second ? scalar_of(e, expr->second) : 0;
    Pointer place = place_of(e, expr->first);
    e->operands[0] = *old = load(e, place, expr->type, field_of(expr));
    e->operands[1] = operand;
    store(e, place, expr->type, field_of(expr), scalar_of(e, expr->third));
    return place;
}

static Pointer place_of(Evaluation *e, const Expr *expr) {
    take_step(e);
    switch (expr->kind) {
    case EXPR_VARIABLE: return variable_pointer(e, expr->variable, false);
    case EXPR_DEREFERENCE: return scalar_of(e, expr->first);
    case EXPR_FIELD: return moved_by(e, place_of(e, expr->first), 1, expr->field->offset);
    case EXPR_ASSIGN: return assign(e, expr);
    case EXPR_UPDATE: return update(e, expr, &(uint64_t){0});
    case EXPR_SEQUENCE: discard(e, expr->first); return place_of(e, expr->second);
    case EXPR_CONDITIONAL:
        return place_of(e, scalar_of(e, expr->first) ? expr->second : expr->third);
    default: break;
    }
    if (expr->second)
        give_up(e, "it needs a destructor");
    Pointer temporary = variable_pointer(e, expr->variable, true);
    if (expr->first)
        build(e, expr->first, temporary);
    return temporary;
}

/* ---- Calls ---------------------------------------------------------------------------------- */

/* The first value of a lasting variable may come from any function, since nothing else runs it. */
static Function *callee_of(Evaluation *e, const Expr *call) {
    Function *function = call->function;
    if (function->is_dispatcher)
        function = addressed_function(e->r, scalar_of(e, call->arguments.items[0]));
    if (!function || function->opencl_name ||
        function->type->list.count + call->function->is_dispatcher !=
            call->function->type->list.count)
        give_up(e, "it calls a function that is not constexpr");
    if (!(function->marks & MARK_CONSTEXPR) && !function->is_defaulted &&
        !(function->owner && function->owner->is_closure) &&
        !(e->target && is_for_device(function)))
        give_up(e, unit_format(e->r->unit, "%s is not constexpr",
                               spell_function(e->r->unit, function)));
    require_body(e->r, function);
    if (!function->body)
        give_up(e, "it calls a function before that is defined");
    return function;
}

static void call_into(Evaluation *e, const Expr *call, Pointer to) {
    Machine *machine = e->machine;
    if (call->function->opencl_name && starts_with(call->function->opencl_name, "as_")) {
        const Expr *argument = call->arguments.items[0];
        store(e, to, argument->type, NULL, scalar_of(e, argument));
        return;
    }
    Function *function = callee_of(e, call);
    Expr *const *arguments =
        call->function->is_dispatcher ? call->arguments.items + 1 : call->arguments.items;
    size_t count = function->inputs.count;
    size_t first = machine->live;
    for (size_t i = 0; i < count; i++)
        new_object(e, NULL, arguments[i]->type);
    for (size_t n = 0, i = call->is_reversed ? count - 1 : 0; n < count;
         n++, i += call->is_reversed ? SIZE_MAX : 1)
        build(e, arguments[i], (Pointer)(FIRST_TRANSIENT + first + i) << OFFSET_BITS);
    Evaluation inner = *e;
    inner.frame = machine->live;
    inner.result = to;
    for (size_t i = 0; i < count; i++)
        copy(&inner, variable_pointer(&inner, function->inputs.items[i], true),
             (Pointer)(FIRST_TRANSIENT + first + i) << OFFSET_BITS, arguments[i]->type);
    if (function->destination)
        store(&inner, variable_pointer(&inner, function->destination, true),
              function->destination->type, NULL, to);
    if (++machine->depth > MAX_EVALUATION_DEPTH)
        pass_limit(e, "nested calls", MAX_EVALUATION_DEPTH);
    run_all(&inner, function->body, &(const Stmt *){NULL});
    machine->depth--;
    /* The temporaries of the arguments live on, and so the arguments below them. */
    end_objects(machine, inner.frame == first + count ? first : inner.frame);
}

static uint64_t call_scalar(Evaluation *e, const Expr *call) {
    Pointer result = new_object(e, NULL, call->type);
    size_t live = e->machine->live;
    call_into(e, call, result);
    uint64_t bits = call->type->kind == TYPE_VOID ? 0 : load(e, result, call->type, NULL);
    end_objects(e->machine, e->machine->live == live ? live - 1 : e->machine->live);
    return bits;
}

/* ---- Values --------------------------------------------------------------------------------- */

static uint64_t binary(Evaluation *e, const Expr *expr) {
    uint64_t left = scalar_of(e, expr->first);
    if (expr->op[0] == expr->op[1] && strchr("&|", *expr->op))
        return (left != 0) == (*expr->op == '|') ? left : scalar_of(e, expr->second);
    uint64_t result;
    if (!bits_binary(expr->op, scalar_behind(expr->first->type), left, scalar_of(e, expr->second),
                     &result))
        give_up(e, "it divides by zero, or shifts too far");
    return result;
}

static uint64_t conversion(Evaluation *e, const Expr *expr) {
    if (expr->type->kind == TYPE_VOID) {
        discard(e, expr->first);
        return 0;
    }
    uint64_t bits = scalar_of(e, expr->first);
    if (is_data_pointer(expr->type) != is_data_pointer(expr->first->type) && !is_bool(expr->type) &&
        bits >> OFFSET_BITS)
        give_up(e, "it takes an address for a number");
    return bits_converted(scalar_behind(expr->first->type), scalar_behind(expr->type), bits);
}

static uint64_t pointer_arithmetic(Evaluation *e, const Expr *expr) {
    uint64_t step = bytes_of_type(expr->first->type->base);
    uint64_t second = expr->is_reversed ? scalar_of(e, expr->second) : 0;
    Pointer first = scalar_of(e, expr->first);
    second = expr->is_reversed ? second : scalar_of(e, expr->second);
    if (expr->kind == EXPR_OFFSET)
        return moved_by(e, first, (int64_t)second, step);
    if ((first ^ second) >> OFFSET_BITS || !step)
        give_up(e, "it subtracts unrelated pointers");
    return (uint64_t)((int64_t)(first - second) / (int64_t)step);
}

static void run_block(Evaluation *e, const Expr *block) {
    if (run_all(e, block->body, &(const Stmt *){NULL}))
        give_up(e, "it jumps out of an expression");
}

static uint64_t scalar_by_kind(Evaluation *e, const Expr *expr) {
    uint64_t bits = 0;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        if (is_data_pointer(expr->type) && expr->bits >> OFFSET_BITS)
            give_up(e, "it takes a number for an address");
        return expr->bits;
    case EXPR_LOAD:
        return expr->variable
                   ? variable_pointer(e, expr->variable, false)
                   : load(e, place_of(e, expr->first), expr->type, field_of(expr->first));
    case EXPR_ADDRESS: return place_of(e, expr->first);
    case EXPR_CONVERT: return conversion(e, expr);
    case EXPR_UNARY:
        return bits_unary(expr->op, scalar_behind(expr->type), scalar_of(e, expr->first));
    case EXPR_BINARY: return binary(e, expr);
    case EXPR_OFFSET:
    case EXPR_DISTANCE: return pointer_arithmetic(e, expr);
    case EXPR_OPERAND: return e->operands[expr->bits];
    case EXPR_DESTINATION: return e->whole;
    case EXPR_CALL: return call_scalar(e, expr);
    case EXPR_UPDATE: update(e, expr, &bits); return bits;
    case EXPR_SEQUENCE: discard(e, expr->first); return scalar_of(e, expr->second);
    case EXPR_CONDITIONAL:
        return scalar_of(e, scalar_of(e, expr->first) ? expr->second : expr->third);
    case EXPR_INITIALISE:
        build_field(e, expr->second, place_of(e, expr->first), field_of(expr->first));
        return 0;
    case EXPR_BLOCK: run_block(e, expr); return expr->first ? scalar_of(e, expr->first) : 0;
    default: place_of(e, expr); return 0;
    }
}

static uint64_t scalar_of(Evaluation *e, const Expr *expr) {
    take_step(e);
    if (++e->machine->levels > MAX_LEVELS)
        pass_limit(e, "nested operations", MAX_LEVELS);
    uint64_t bits = scalar_by_kind(e, expr);
    e->machine->levels--;
    return bits;
}

static void build_list(Evaluation *e, const Expr *list, Pointer to) {
    uint64_t step = list->type->kind == TYPE_ARRAY ? bytes_of_type(list->type->base) : 0;
    Pointer outer = e->whole;
    for (size_t i = 0; i < list->parts.count; i++) {
        const Part *part = &list->parts.items[i];
        e->whole = part->sees_whole ? to : outer;
        if (part->value)
            build_field(e, part->value, to + (part->field ? part->field->offset : i * step),
                        part->field);
    }
    e->whole = outer;
    for (uint64_t i = list->parts.count; list->first && i < list->type->length; i++)
        build(e, list->first, to + i * step);
}

static void build(Evaluation *e, const Expr *expr, Pointer to) {
    if (!is_compound(expr->type)) {
        store(e, to, expr->type, NULL, scalar_of(e, expr));
        return;
    }
    take_step(e);
    switch (expr->kind) {
    case EXPR_LOAD: copy(e, to, place_of(e, expr->first), expr->type); break;
    case EXPR_ZERO:
        memset(writable(e, to, copied_bytes(expr->type)), 0, copied_bytes(expr->type));
        break;
    case EXPR_LIST: build_list(e, expr, to); break;
    case EXPR_CALL: call_into(e, expr, to); break;
    case EXPR_OVERLAY:
        build(e, expr->first, to);
        build(e, expr->second, to);
        break;
    case EXPR_SEQUENCE:
        discard(e, expr->first);
        build(e, expr->second, to);
        break;
    case EXPR_CONDITIONAL:
        build(e, scalar_of(e, expr->first) ? expr->second : expr->third, to);
        break;
    case EXPR_BLOCK:
        run_block(e, expr);
        build(e, expr->first, to);
        break;
    default: copy(e, to, place_of(e, expr), expr->type); break;
    }
}

/* ---- Statements ----------------------------------------------------------------------------- */

static Flow run_from_top(Evaluation *e, const Stmt *first) {
    return run_all(e, first, &(const Stmt *){NULL});
}

static Flow run_loop(Evaluation *e, const Stmt *loop) {
    for (bool is_first = true;; is_first = false) {
        take_step(e);
        if (loop->expr && !(is_first && loop->tests_last) && !scalar_of(e, loop->expr))
            return FLOW_ON;
        Flow flow = run_from_top(e, loop->body);
        if (flow == FLOW_BREAK || flow == FLOW_RETURN)
            return flow == FLOW_BREAK ? FLOW_ON : flow;
        if (loop->step)
            discard(e, loop->step);
    }
}

/* Leaves the label for the value, or else the default one, in `*found`. */
static void find_case(Evaluation *e, const Stmt *first, uint64_t value, const Stmt **found) {
    for (const Stmt *s = first; s; s = s->next) {
        take_step(e);
        if (s->kind == STMT_CASE && (s->expr ? s->expr->bits == value : !*found))
            *found = s;
        if (s->kind != STMT_SWITCH) {
            find_case(e, s->body, value, found);
            find_case(e, s->other, value, found);
        }
    }
}

static Flow run_switch(Evaluation *e, const Stmt *statement) {
    const Stmt *sought = NULL;
    find_case(e, statement->body, scalar_of(e, statement->expr), &sought);
    Flow flow = sought ? run_all(e, statement->body, &sought) : FLOW_ON;
    if (sought)
        give_up(e, "a case stands inside another statement");
    return flow == FLOW_BREAK ? FLOW_ON : flow;
}

static Flow run_one(Evaluation *e, const Stmt *s) {
    while (s && s->kind == STMT_IF && !scalar_of(e, s->expr))
        s = s->other;
    switch (s ? s->kind : STMT_LABEL) {
    case STMT_IF:
    case STMT_BLOCK:
    case STMT_GROUP: return run_from_top(e, s->body);
    case STMT_LOOP: return run_loop(e, s);
    case STMT_SWITCH: return run_switch(e, s);
    case STMT_BREAK: return FLOW_BREAK;
    case STMT_CONTINUE: return FLOW_CONTINUE;
    case STMT_CLEANUP: give_up(e, "it needs a destructor");
    case STMT_GOTO: give_up(e, "it has a goto");
    case STMT_EXPRESSION: discard(e, s->expr); break;
    case STMT_VARIABLE:
    case STMT_RETURN: {
        Pointer to = s->variable ? variable_pointer(e, s->variable, true) : e->result;
        if (s->expr)
            build(e, s->expr, to);
        return s->variable ? FLOW_ON : FLOW_RETURN;
    }
    default: break;
    }
    return FLOW_ON;
}

/* Nothing runs until the label `*sought` has been passed. */
static Flow run_all(Evaluation *e, const Stmt *first, const Stmt **sought) {
    Flow flow = FLOW_ON;
    if (++e->machine->levels > MAX_LEVELS)
        pass_limit(e, "nested operations", MAX_LEVELS);
    for (const Stmt *s = first; s && !flow; s = s->next) {
        take_step(e);
        if (s->kind == STMT_BLOCK || s->kind == STMT_GROUP)
            flow = run_all(e, s->body, sought);
        else if (!*sought)
            flow = run_one(e, s);
        *sought = s == *sought ? NULL : *sought;
    }
    e->machine->levels--;
    return flow;
}

/* ---- Entries -------------------------------------------------------------------------------- */

typedef struct Request {
    const Expr *value;
    Variable *variable;
    char *bytes;
} Request;

static void evaluate(Reader *r, void *user) {
    Request *request = user;
    Variable *variable = request->variable;
    Machine *machine = r->world->machine;
    const Type *type = variable
                           ? stored_type(r, request->value ? request->value->type : variable->type)
                           : request->value->type;
    uint64_t size = bytes_of_type(type);
    bool is_optional = variable && variable->residence == IN_THREAD && !variable->is_constexpr;
    Evaluation e = {r,
                    machine,
                    request->value ? request->value->at : variable->at,
                    machine->live,
                    machine->live,
                    .is_optional = is_optional,
                    .last_step = MAX_EVALUATION_STEPS};
    if (is_optional && r->world->evaluation_steps + OPTIONAL_STEPS < e.last_step)
        e.last_step = r->world->evaluation_steps + OPTIONAL_STEPS;
    if (size > MAX_EVALUATION_BYTES - machine->bytes)
        pass_limit(&e, "bytes", MAX_EVALUATION_BYTES);
    machine->bytes += size;
    request->bytes = ARENA_ARRAY(&r->unit->arena, char, size + sizeof(uint64_t));
    e.target = variable && variable->residence != IN_THREAD ? variable : NULL;
    e.target_bytes = request->bytes;
    Pointer to = e.target ? variable_pointer(&e, variable, true) : new_object(&e, NULL, type);
    if (request->value)
        build(&e, request->value, to);
    memmove(request->bytes, readable(&e, to, size), size);
    if (!is_lasting(e.machine, type, request->bytes))
        give_up(&e, "it points to something that doesn't last");
}

/* Returns null, or why the value is not constant. */
static const char *try_evaluating(Reader *r, Request *request) {
    World *world = r->world;
    Machine *machine = world->machine = world->machine ? world->machine : MAKE(r, Machine);
    Machine before = *machine;
    Reader inner = *r;
    const char *error = catch_step(&inner, evaluate, request);
    end_objects(machine, before.live);
    machine->depth = before.depth;
    machine->levels = before.levels;
    if (error && !world->was_rejected)
        fail_again(r, error);
    return error;
}

const char *evaluate_image(Reader *r, const Expr *value, Variable *variable) {
    Request request = {value, variable};
    const char *obstacle = try_evaluating(r, &request);
    if (obstacle && variable->is_constexpr)
        reject(r, variable->at, "%s", without_position(obstacle));
    return obstacle ? NULL : request.bytes;
}

uint64_t evaluate_bits(Reader *r, const Expr *value) {
    if (value->kind == EXPR_CONSTANT)
        return value->bits;
    Request request = {value};
    const char *obstacle = try_evaluating(r, &request);
    if (obstacle)
        reject(r, value->at, "%s", without_position(obstacle));
    return bits_load(scalar_behind(value->type), NULL, request.bytes);
}
