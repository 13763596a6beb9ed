/* Finds programs in which a thread may wait in a loop for another, as at a lock or a flag. A
 * barrier that the source didn't ask for could then keep that other from ever getting there. */
#include "lang/cpp/program.h"

static const char polled_key;

typedef struct Search {
    Visitor visitor;
    Reader *r;
    const Stmt *loop; /* Beside that, the table has each variable of its test. */
    bool updates;     /* one of those, as i += n does */
} Search;

static void note_tested(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    if (expr->kind == EXPR_VARIABLE)
        *table_entry(s->r, s->loop, expr->variable) = s->r->world;
    visit_operands(visitor, expr);
}

static void find_update(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    s->updates |= expr->kind == EXPR_UPDATE && expr->first->kind == EXPR_VARIABLE &&
                  table_find(s->r, s->loop, expr->first->variable);
    visit_operands(visitor, expr);
}

static void note_call(Reader *r, Function *callee) {
    if (callee->opencl_name || is_built_in(callee->at)) {
        r->world->may_lock |= callee->symbol && starts_with(callee->symbol->text, "atomic");
    } else if (!table_find(r, callee, &polled_key)) {
        *table_entry(r, callee, &polled_key) = callee;
        ADD(r, r->world->polled, callee);
    }
}

/* Only an atomic function or a volatile read can see what another thread has done meanwhile. */
static void find_poll(Visitor *visitor, const Expr *expr) {
    Reader *r = ((Search *)visitor)->r;
    r->world->may_lock |= expr->kind == EXPR_LOAD && expr->first->type->cv & CV_VOLATILE;
    if (expr->kind == EXPR_CALL)
        note_call(r, expr->function);
    visit_operands(visitor, expr);
}

/* Such a loop ends by itself, whatever its body reads. */
static bool counts_rounds(Reader *r, const Stmt *loop) {
    if (!loop->expr || loop->expr->kind == EXPR_CONSTANT)
        return false;
    if (loop->step)
        return true;
    note_tested(&(Search){{note_tested}, r, loop}.visitor, loop->expr);
    Search s = {{find_update}, r, loop};
    find_update(&s.visitor, loop->expr);
    visit_statements_from(&s.visitor, loop->body);
    return s.updates;
}

static void search_loop(Reader *r, const Stmt *loop) {
    Search s = {{find_poll}, r};
    if (loop->expr)
        find_poll(&s.visitor, loop->expr);
    if (!counts_rounds(r, loop))
        visit_statements_from(&s.visitor, loop->body);
}

void find_waits(Reader *r, const Stmt *first) {
    for (const Stmt *statement = first; statement; statement = statement->next) {
        if (statement->kind == STMT_LOOP)
            search_loop(r, statement);
        /* A chain of else-ifs can be long, so it takes no stack. */
        const Stmt *part = statement;
        for (; part && (part == statement || part->kind == STMT_IF); part = part->other)
            find_waits(r, part->body);
        find_waits(r, part);
    }
}

void finish_waits(Reader *r) {
    for (size_t i = 0; i < r->world->polled.count; i++) {
        const Function *function = r->world->polled.items[i];
        if (!function->reach.error)
            visit_statements_from(&(Search){{find_poll}, r}.visitor, function->body);
    }
}
