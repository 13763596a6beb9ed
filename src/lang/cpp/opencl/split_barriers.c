/* Warns where threads surely choose among branches that each have a barrier of the block. CUDA
 * leaves that undefined, but NVIDIA's cards let any two barriers meet, and programs count on it.
 * Other devices run one branch to its end before the next. */
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/opencl/output.h"

/* Keys of the table, each beside a function or a variable. */
static const char has_barrier_key, per_thread_key;

typedef struct Search {
    Visitor visitor;
    Reader *r;
    bool found;
} Search;

/* Whether the function is a barrier or leads to one. */
static bool is_barrier(const Reader *r, const Function *function) {
    return function->opencl_name ? intrinsic_company(function) == COMPANY_GROUP
                                 : table_find(r, function, &has_barrier_key) != NULL;
}

static void find_barrier(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    s->found |= expr->kind == EXPR_CALL && is_barrier(s->r, expr->function);
    visit_operands(visitor, expr);
}

static bool has_barrier(Reader *r, const Stmt *first) {
    Search s = {{find_barrier}, r};
    visit_statements_from(&s.visitor, first);
    return s.found;
}

/* A call with a barrier may well give all threads one result. */
static void find_thread_index(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    const Function *callee = expr->kind == EXPR_CALL ? expr->function : NULL;
    if (callee && is_barrier(s->r, callee))
        return;
    s->found |= (callee && callee->opencl_name && equal(callee->opencl_name, "get_local_id")) ||
                (expr->kind == EXPR_VARIABLE && table_find(s->r, expr->variable, &per_thread_key));
    visit_operands(visitor, expr);
}

static bool is_per_thread(Reader *r, const Expr *expr) {
    Search s = {{find_thread_index}, r};
    if (expr)
        find_thread_index(&s.visitor, expr);
    return s.found;
}

static void check_statements(Reader *r, const Stmt *first);

static void check_if(Reader *r, const Stmt *statement) {
    const Stmt *parting = NULL;
    size_t count = 0;
    for (; statement && statement->kind == STMT_IF; statement = statement->other) {
        parting = !parting && is_per_thread(r, statement->expr) ? statement : parting;
        count += parting && has_barrier(r, statement->body);
        check_statements(r, statement->body);
    }
    check_statements(r, statement);
    if (count && count + has_barrier(r, statement) > 1)
        warn_at(
            r->unit, parting->at,
            "if a block's threads take different branches here, their barriers meet only on NVIDIA's cards; use one barrier outside the branches");
}

static void check_statements(Reader *r, const Stmt *first) {
    for (const Stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_VARIABLE && is_per_thread(r, s->expr))
            *table_entry(r, s->variable, &per_thread_key) = s->variable;
        if (s->kind == STMT_IF)
            check_if(r, s);
        else
            check_statements(r, s->body);
    }
}

void warn_of_split_barriers(Output *output, Function *function) {
    Reader *r = &output->r;
    if (is_barrier(r, function) || !has_barrier(r, function->body))
        return;
    *table_entry(r, function, &has_barrier_key) = function;
    if (!is_built_in(function->at))
        check_statements(r, function->body);
}
