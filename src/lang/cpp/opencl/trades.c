/* Finds code that counts on a warp's lanes running in step, as `s[i] += s[i + 16]` does if no
 * barrier follows. Such a store "trades": it changes an element that another lane reads. */
#include "lang/cpp/opencl/trades.h"

/* Only the latest reads are kept, so that the work stays linear. */
enum { KEPT_READS = 16 };

/* Keys of the table. Beside a store's place or a loop's test, the first has a place that trades. */
static const char trade_key, seen_key;

typedef struct Search {
    Visitor visitor;
    Reader *r;
    const Expr *reads[KEPT_READS]; /* addresses such as s + (i + 16), since the threads last met */
    size_t read_count;
    LIST(const Expr *) suspects; /* places that trade, unless a barrier comes next */
    size_t barriers, scalings;   /* so far */
} Search;

/* ---- Elements and their neighbours ---------------------------------------------------------- */

const Expr *bare_value(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT)
        expr = expr->first;
    return expr;
}

bool are_same(const Expr *a, const Expr *b) {
    a = bare_value(a);
    b = bare_value(b);
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case EXPR_VARIABLE: return a->variable == b->variable;
    case EXPR_CONSTANT: return a->bits == b->bits;
    case EXPR_FIELD: return a->field == b->field && are_same(a->first, b->first);
    case EXPR_LOAD:
    case EXPR_ADDRESS:
    case EXPR_DEREFERENCE: return are_same(a->first, b->first);
    case EXPR_BINARY:
    case EXPR_OFFSET:
        return (a->kind == EXPR_OFFSET || equal(a->op, b->op)) && are_same(a->first, b->first) &&
               are_same(a->second, b->second);
    case EXPR_CALL:
        return is_thread_axis(a) && is_thread_axis(b) &&
               are_same(a->arguments.items[0], b->arguments.items[0]);
    default: return false;
    }
}

/* The index in an element's address, or null for any other expression. */
static const Expr *index_of(const Expr *address) {
    return address->kind == EXPR_OFFSET ? bare_value(address->second) : NULL;
}

const Expr *element_address(const Expr *place) {
    place = whole_place(place);
    return place->kind == EXPR_DEREFERENCE && index_of(place->first) ? place->first : NULL;
}

static bool is_shifted(const Expr *index) {
    return index && index->kind == EXPR_BINARY && is_one_of(index->op, "+ - ^");
}

/* As s + (i + 16) is of s + i. */
static bool is_neighbour(const Expr *read, const Expr *own) {
    const Expr *shifted = index_of(read);
    const Expr *index = index_of(own);
    return index->kind != EXPR_CONSTANT && are_same(read->first, own->first) &&
           (are_same(shifted->first, index) || are_same(shifted->second, index));
}

static const Expr *loaded_element(const Expr *value) {
    return value->kind == EXPR_LOAD ? element_address(value->first) : NULL;
}

/* As `s[rank[i]] = s[i]` does. */
static bool permutes(const Expr *store, const Expr *own) {
    const Expr *read = store->kind == EXPR_ASSIGN ? loaded_element(store->second) : NULL;
    return read && are_same(read->first, own->first) &&
           !loaded_element(index_of(read)) != !loaded_element(index_of(own));
}

/* ---- Expressions ---------------------------------------------------------------------------- */

static void confirm_suspects(Search *s, size_t first) {
    for (size_t i = first; i < s->suspects.count; i++)
        *table_entry(s->r, s->suspects.items[i], &trade_key) = (void *)s->suspects.items[i];
    s->suspects.count = first;
}

/* As `distance /= 2` and `distance = distance << 1` do. */
static bool scales_variable(const Expr *store) {
    const Expr *value = bare_value(store->kind == EXPR_UPDATE ? store->third : store->second);
    if (store->first->kind != EXPR_VARIABLE || value->kind != EXPR_BINARY ||
        is_floating(value->type) || !is_one_of(value->op, "<< >> * /"))
        return false;
    const Expr *old =
        bare_value(value->first->kind == EXPR_CONSTANT ? value->second : value->first);
    return old->kind == EXPR_OPERAND ||
           (old->kind == EXPR_LOAD && are_same(old->first, store->first));
}

static void note_store(Search *s, const Expr *store) {
    s->scalings += scales_variable(store);
    const Expr *own = element_address(store->first);
    bool is_suspect = own && permutes(store, own);
    bool is_sure = is_suspect || store->first->type->cv & CV_VOLATILE;
    for (size_t i = 0; own && i < s->read_count && i < KEPT_READS && !is_suspect; i++)
        is_suspect = is_neighbour(s->reads[i], own);
    if (!is_suspect)
        return;
    ADD(s->r, s->suspects, store->first);
    if (is_sure)
        confirm_suspects(s, s->suspects.count - 1);
}

static bool is_block_fence(const Function *function) {
    return function->opencl_name && equal(function->opencl_name, "mem_fence");
}

/* A fence or a __syncwarp() keeps a store from the next read, but not from the one before it. */
static void note_call(Search *s, const Function *callee) {
    if (is_barrier(s->r, callee)) {
        s->barriers++;
        s->suspects.count = s->read_count = 0;
    } else if (is_block_fence(callee) ||
               (callee->opencl_name && equal(callee->opencl_name, "__cl_warp_meet"))) {
        confirm_suspects(s, 0);
        s->read_count = 0;
    }
}

static void search_expression(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    visit_operands(visitor, expr);
    if (is_shifted(index_of(expr)))
        s->reads[s->read_count++ % KEPT_READS] = expr;
    else if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE)
        note_store(s, expr);
    else if (expr->kind == EXPR_CALL)
        note_call(s, expr->function);
}

/* ---- Statements ----------------------------------------------------------------------------- */

static void search_statements(Search *s, const Stmt *first);

static void search_parts(Search *s, const Stmt *statement) {
    if (statement->expr)
        search_expression(&s->visitor, statement->expr);
    search_statements(s, statement->body);
    if (statement->step)
        search_expression(&s->visitor, statement->step);
}

/* A reduction or a scan halves or doubles its distance in each round. */
static void search_loop(Search *s, const Stmt *loop) {
    Search before = *s;
    search_parts(s, loop);
    if (s->barriers > before.barriers) {
        s->suspects.count = s->read_count = 0;
    } else if (s->scalings > before.scalings && s->suspects.count > before.suspects.count) {
        if (loop->expr)
            *table_entry(s->r, loop->expr, &trade_key) = (void *)LIST_END(s->suspects)[-1];
        confirm_suspects(s, before.suspects.count);
    }
    s->scalings = before.scalings;
}

static void search_statements(Search *s, const Stmt *first) {
    for (const Stmt *statement = first; statement; statement = statement->next) {
        if (statement->kind == STMT_LOOP) {
            search_loop(s, statement);
            continue;
        }
        /* A chain of else-ifs can be long, so it takes no stack. */
        const Stmt *part = statement;
        for (; part && (part == statement || part->kind == STMT_IF); part = part->other)
            search_parts(s, part);
        search_statements(s, part);
    }
}

/* A thread that waited for the others while it held a lock would never give that back. */
static bool may_meet_unasked(const Output *output) {
    return may_need_lockstep(output) && !output->r.world->may_lock;
}

void find_trades(Output *output, Function *function) {
    Reader *r = &output->r;
    if (table_find(r, function, &seen_key))
        return;
    *table_entry(r, function, &seen_key) = function;
    if (!is_built_in(function->at))
        search_statements(&(Search){{search_expression}, r}, function->body);
    if (may_meet_unasked(output))
        find_handovers(r, function);
}

/* ---- Answers -------------------------------------------------------------------------------- */

bool trades(Output *output, const Version *version, const Expr *expr) {
    const Expr *place = handed_over(&output->r, expr);
    if (place)
        return space_of_place(output, version, place) != SPACE_PRIVATE;
    place = table_find(&output->r, expr, &trade_key);
    return place && (may_be_shared(output, version, place) ||
                     (place->type->cv & CV_VOLATILE &&
                      space_of_place(output, version, place) != SPACE_PRIVATE));
}

bool trade_meets(Output *output, const Version *version, const Expr *expr) {
    return may_meet_unasked(output) && trades(output, version, expr);
}

bool fence_meets(const Output *output, const Function *function) {
    return is_block_fence(function) && may_meet_unasked(output) &&
           output->r.world->has_shared_memory;
}
