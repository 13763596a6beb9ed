/* Follows the calls from each kernel. First all bodies are read, since a call through a pointer may
 * lead to any function whose address one of them takes. Then each kernel's calls are checked. */
#include "lang/cpp/expressions/expressions.h"
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/program.h"

void check_variable(Reader *r, const Token *at, Variable *variable) {
    const char *name = variable->name ? variable->name : "an unnamed variable";
    if (variable->residence == IN_HOST)
        refuse_at(
            r, at,
            "'%s' is the host's variable; device code needs one that is __device__, __constant__ or const",
            name);
    if (variable->residence == IN_SHARED || variable->residence == IN_DYNAMIC_SHARED) {
        require_complete(
            r, at, variable->residence == IN_SHARED ? variable->type : innermost(variable->type));
        return;
    }
    valuate(r, variable);
    if (!variable->is_defined)
        refuse_at(r, at, "'%s' is declared, but never defined", name);
    if (!variable->image && !variable->starts_as_zero)
        refuse_at(r, variable->at,
                  "the first value of '%s' is not constant, so device code can't use it", name);
    if (has_addresses(r, variable))
        refuse_at(r, at,
                  "'%s' has a pointer in its initialiser, so on OpenCL a kernel can only read it, "
                  "by its name and if it is small",
                  name);
}

/* ---- One body ------------------------------------------------------------------------------- */

typedef struct Scan {
    Visitor visitor;
    Reader *r;
    Function *function;
} Scan;

/* The table keeps where the first such call stands. */
static void add_callee(Reader *r, Function *caller, Function *callee, const Token *at) {
    void **entry = table_entry(r, caller, callee);
    if (*entry)
        return;
    *entry = (void *)at;
    ADD(r, caller->callees, callee);
}

static bool swaps_atomically(const Function *function) {
    const char *name = function->symbol && is_built_in(function->at) ? function->symbol->text : "";
    return starts_with(name, "atomic") &&
           (strstr(name, "CAS") || strstr(name, "Exch") || strstr(name, "exchange"));
}

static void scan_call(Scan *s, const Expr *call) {
    Function *callee = call->function;
    if (callee->opencl_name && !callee->home) { /* an axis of threadIdx or its kin */
        s->function->reads_per_thread |= intrinsic_varies(callee);
        return;
    }
    if (!is_for_device(callee))
        find_definition_of(s->r, callee);
    if (!is_for_device(callee))
        refuse_at(s->r, call->at, "%s is not a __device__ function",
                  spell_function(s->r->unit, callee));
    s->r->world->may_meet |= callee->opencl_name && intrinsic_company(callee) >= COMPANY_WARP;
    s->r->world->may_lock |= !is_built_in(call->at) && swaps_atomically(callee);
    add_callee(s->r, s->function, callee, call->at);
}

/* A constexpr function may be recursive, so a call that can be worked out is. */
static void fold_call(Reader *r, Expr *call) {
    const Function *callee = call->function;
    if (!(callee->marks & MARK_CONSTEXPR) || is_built_in(callee->at) ||
        (call->type->kind != TYPE_NUMBER && call->type->kind != TYPE_ENUM))
        return;
    const char *image = evaluate_image(r, call, &(Variable){call->at, .type = call->type});
    if (image)
        *call = *constant_node(r, call->at, call->type,
                               bits_load(scalar_behind(call->type), NULL, image));
}

static void scan_expression(Visitor *visitor, const Expr *expr) {
    Scan *s = (Scan *)visitor;
    Reader *r = s->r;
    r->next = expr->at;
    if (expr->kind == EXPR_LOAD)
        ((Expr *)expr)->first = in_rebuilt_table(r, expr->first);
    if (expr->kind == EXPR_CALL)
        fold_call(r, (Expr *)expr);
    if (expr->kind == EXPR_CALL)
        scan_call(s, expr);
    s->function->reads_per_thread |= expr->kind == EXPR_LOAD && expr->first->type->cv & CV_VOLATILE;
    r->world->may_meet |= !is_built_in(expr->at) &&
                          (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) &&
                          expr->first->type->cv & CV_VOLATILE;
    if (expr->kind == EXPR_VARIABLE && expr->variable->residence != IN_THREAD)
        check_variable(r, expr->at, expr->variable);
    else if (expr->kind == EXPR_VARIABLE && expr->variable->name &&
             expr->variable->owner != s->function)
        refuse_at(r, expr->at, "'%s' belongs to another function, and is not captured",
                  expr->variable->name);
    if (expr->kind == EXPR_CONSTANT ? is_data_pointer(expr->type) && expr->bits
                                    : makes_pointer(expr) && !pointer_behind(expr->first))
        r->world->makes_pointers = true;
    if (expr->kind == EXPR_CONVERT && !expr->keeps_shape && is_data_pointer(expr->type) &&
        type_holds_pointers(expr->type->base))
        r->world->casts_to_holders = true;
    if (expr->kind == EXPR_CONVERT && is_data_pointer(expr->type) &&
        is_data_pointer(expr->first->type) && is_bool(expr->first->type->base))
        r->world->puns_bools = true;
    visit_operands(visitor, expr);
}

static void scan_body(Reader *outer, void *user) {
    Function *function = user;
    Reader r = reader_at(outer, function->at, outer->scope);
    if (!function->is_dispatcher)
        require_body(&r, function);
    r.function = function;
    visit_statements_from(&(Scan){{scan_expression}, &r, function}.visitor, function->body);
    if (!is_built_in(function->at))
        find_waits(&r, function->body);
}

static void demand_scan(Reader *r, void *user) {
    demand(r, &((Function *)user)->reach, scan_body, user);
}

static void refuse_depth(Reader *r, void *function) {
    (void)function;
    refuse_at(r, r->next, "calls nest more than %d deep", MAX_NESTING);
}

void read_reached(Reader *outer, Function *function) {
    typedef struct Call {
        Function *callee;
        const Token *blame;
        unsigned depth;
    } Call;
    LIST(Call) waiting = {0};
    ADD(outer, waiting, (Call){function, function->at});
    while (waiting.count) {
        Call call = waiting.items[--waiting.count];
        Function *next = call.callee;
        Reader r = reader_at(outer, call.blame, outer->scope);
        if (next->reach.stage != STAGE_WAITING)
            continue;
        if (call.depth > MAX_NESTING) {
            next->reach = (Progress){STAGE_BROKEN, catch_step(&r, refuse_depth, next)};
            continue;
        }
        if (next->is_dispatcher)
            ADD(&r, r.world->dispatchers, next);
        catch_step(&r, demand_scan, next);
        for (size_t i = next->callees.count; i-- && !next->reach.error;)
            ADD(&r, waiting,
                (Call){next->callees.items[i],
                       is_built_in(next->at) ? call.blame
                                             : table_find(&r, next, next->callees.items[i]),
                       call.depth + 1});
    }
}

/* ---- Calls through pointers ----------------------------------------------------------------- */

static bool may_lead_to(const Function *dispatcher, const Function *function) {
    Type type = *function->type;
    const Type *wanted = dispatcher->type->list.items[0]->base;
    return is_for_device(function) && !(function->marks & MARK_KERNEL) && !function->is_deleted &&
           (function->result ? function->result : type.base) == wanted->base &&
           type.list.count == wanted->list.count &&
           (!type.list.count ||
            !memcmp(type.list.items, wanted->list.items, type.list.count * sizeof(Type *)));
}

/* if (pointer == address) return function(parameters); */
static Stmt *dispatch_to(Reader *r, Function *function) {
    Function *dispatcher = r->function;
    const Token *at = dispatcher->at;
    Expr *pointer = load_node(r, storage_node(r, at, dispatcher->inputs.items[0]));
    Expr *call = new_node(r, EXPR_CALL, at, stored_type(r, dispatcher->result)->bare, NULL, NULL);
    call->function = function;
    call->has_effects = true;
    for (size_t i = 1; i < dispatcher->inputs.count; i++)
        ADD(r, call->arguments, load_node(r, storage_node(r, at, dispatcher->inputs.items[i])));
    Stmt *test = new_stmt(r, STMT_IF, at,
                          scalar_binary(r, at, "==", pointer,
                                        constant_node(r, at, pointer->type, function->address)));
    test->body = return_of(r, at, call);
    add_callee(r, dispatcher, function, at);
    return test;
}

static void define_dispatcher(Reader *outer, void *user) {
    Function *dispatcher = user;
    Reader r = reader_at(outer, dispatcher->at, outer->scope);
    r.function = dispatcher;
    for (size_t i = 0; i < dispatcher->type->list.count; i++) {
        Variable *input = new_variable(&r, dispatcher->at, NULL, dispatcher->type->list.items[i]);
        input->is_indirect = travels_indirectly(&r, input->type);
        ADD(&r, dispatcher->inputs, input);
    }
    settle_result(&r, dispatcher, dispatcher->type->base);
    Stmt **tail = &dispatcher->body;
    for (size_t i = 0; i < r.world->addressed.count; i++)
        if (may_lead_to(dispatcher, r.world->addressed.items[i]))
            append_stmt(&tail, dispatch_to(&r, r.world->addressed.items[i]));
    if (!dispatcher->body)
        refuse_at(
            &r, dispatcher->at,
            "this calls through a pointer, but the source takes the address of no such __device__ function");
}

void finish_reaching(Reader *r) {
    World *world = r->world;
    for (size_t known = 0; known != world->dispatchers.count + world->addressed.count;) {
        known = world->dispatchers.count + world->addressed.count;
        for (size_t d = 0; d < world->dispatchers.count; d++)
            for (size_t i = 0; i < world->addressed.count; i++)
                if (may_lead_to(world->dispatchers.items[d], world->addressed.items[i]))
                    read_reached(r, world->addressed.items[i]);
    }
    for (size_t d = 0; d < world->dispatchers.count; d++)
        world->dispatchers.items[d]->reach.error =
            catch_step(r, define_dispatcher, world->dispatchers.items[d]);
    finish_waits(r);
}

/* ---- Checking ------------------------------------------------------------------------------- */

static void check_callees(Reader *r, void *user) {
    Function *function = user;
    if (function->reach.error)
        fail_again(r, function->reach.error);
    for (size_t i = 0; i < function->callees.count; i++) {
        Function *callee = function->callees.items[i];
        const Token *call = table_find(r, function, callee);
        if (callee->descent.stage == STAGE_READING)
            refuse_at(r, call, "%s is recursive, which OpenCL doesn't allow",
                      spell_function(r->unit, callee));
        r->next = is_built_in(call) ? r->next : call;
        check_reached(r, callee);
        function->height =
            callee->height >= function->height ? callee->height + 1 : function->height;
    }
    if (function->height > MAX_NESTING)
        refuse_depth(r, function);
}

void check_reached(Reader *r, Function *function) {
    demand(r, &function->descent, check_callees, function);
}
