/* Finds where a warp's lanes hand values over through memory, with nothing between the store and
 * the read. Only code that calls warp functions is taken to, since most other code that stores
 * p[i] and then reads p[j] keeps to its own elements. */
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/opencl/trades.h"

/* Only the latest stores are kept, so that the work stays linear. */
enum { KEPT_STORES = 16 };

static const char warp_key, handover_key;

typedef struct Store {
    const Expr *place;
    bool is_read; /* the array, at another index */
    bool has_meeting;
} Store;

/* The lanes should meet after that statement. */
typedef struct Handover {
    Stmt *previous;
    const Expr *place;
} Handover;

typedef struct Search {
    Visitor visitor;
    Reader *r;
    Store stores[KEPT_STORES];
    size_t store_count;
    size_t settled; /* the stores before this one have had a meeting since */
    size_t meetings;
    LIST(Handover) found;
} Search;

static bool calls_warp_function(const Reader *r, const Function *function) {
    return function->opencl_name ? intrinsic_company(function) == COMPANY_WARP
                                 : table_find(r, function, &warp_key) != NULL;
}

static size_t first_kept(const Search *s, size_t wanted) {
    return s->store_count > wanted + KEPT_STORES ? s->store_count - KEPT_STORES : wanted;
}

static void note_read(Search *s, const Expr *read) {
    for (size_t i = first_kept(s, s->settled); i < s->store_count; i++) {
        Store *store = &s->stores[i % KEPT_STORES];
        const Expr *written = element_address(store->place);
        store->is_read |=
            are_same(read->first, written->first) && !are_same(read->second, written->second);
    }
}

static void search_expression(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    visit_operands(visitor, expr);
    if (expr->kind == EXPR_LOAD && element_address(expr->first)) {
        note_read(s, element_address(expr->first));
    } else if ((expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE) &&
               element_address(expr->first)) {
        s->stores[s->store_count++ % KEPT_STORES] = (Store){expr->first};
    } else if (expr->kind == EXPR_CALL &&
               (is_barrier(s->r, expr->function) || calls_warp_function(s->r, expr->function))) {
        s->settled = s->store_count;
        s->meetings++;
    }
}

static void search_statements(Search *s, Stmt *first);

static void search_statement(Search *s, Stmt *statement) {
    size_t meetings = s->meetings;
    size_t found = s->found.count;
    /* A chain of else-ifs can be long, so it takes no stack. */
    Stmt *part = statement;
    for (; part && (part == statement || part->kind == STMT_IF); part = part->other) {
        if (part->expr)
            search_expression(&s->visitor, part->expr);
        search_statements(s, part->body);
        if (part->step)
            search_expression(&s->visitor, part->step);
    }
    search_statements(s, part);
    /* In a loop with no meeting of its own, one would be slow, and is seldom meant. */
    if (statement->kind == STMT_LOOP && s->meetings == meetings)
        s->found.count = found;
}

/* A meeting goes into the innermost list of statements that has both the store and the read. */
static void search_statements(Search *s, Stmt *first) {
    size_t start = s->store_count;
    for (Stmt *statement = first, *previous = NULL; statement;
         previous = statement, statement = statement->next) {
        size_t end = s->store_count;
        search_statement(s, statement);
        for (size_t i = first_kept(s, start); previous && i < end; i++) {
            Store *store = &s->stores[i % KEPT_STORES];
            if (store->is_read && !store->has_meeting)
                ADD(s->r, s->found, (Handover){previous, store->place});
            store->has_meeting |= store->is_read;
        }
    }
}

static void add_meeting(Reader *r, Handover handover) {
    const Token *at = handover.previous->next->at;
    Stmt *meeting = MAKE(r, Stmt);
    Expr *nothing = MAKE(r, Expr);
    *nothing = (Expr){EXPR_CONSTANT, PRVALUE, at, r->world->void_type};
    *meeting = (Stmt){STMT_EXPRESSION, at, handover.previous->next, .expr = nothing};
    handover.previous->next = meeting;
    *table_entry(r, nothing, &handover_key) = (void *)handover.place;
}

void find_handovers(Reader *r, Function *function) {
    for (size_t i = 0; i < function->callees.count; i++)
        if (calls_warp_function(r, function->callees.items[i]))
            *table_entry(r, function, &warp_key) = function;
    if (is_built_in(function->at) || !calls_warp_function(r, function))
        return;
    Search s = {{search_expression}, r};
    search_statements(&s, function->body);
    for (size_t i = 0; i < s.found.count; i++)
        add_meeting(r, s.found.items[i]);
}

const Expr *handed_over(const Reader *r, const Expr *expr) {
    return expr->kind == EXPR_CONSTANT ? table_find(r, expr, &handover_key) : NULL;
}
