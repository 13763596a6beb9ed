/* Warns where threads surely choose among branches that each have a barrier of the block, or a call
 * that a whole warp must make. NVIDIA's cards let any two such calls meet, and programs count on
 * it. Other devices run one branch to its end before the next. */
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/opencl/output.h"

enum { WARP_SIZE = 32 };

/* Who meets at a call, and who may part at a condition. */
typedef enum Party { PARTY_BLOCK, PARTY_WARP, PARTY_COUNT } Party;

/* Keys of the table, each beside a function or a variable. */
static const char seen_key, meets_keys[PARTY_COUNT], per_thread_key, index_key, lane_key;

typedef struct Search {
    Visitor visitor;
    Reader *r;
    Party party;
    bool found;
} Search;

/* ---- Calls at which threads meet ------------------------------------------------------------ */

bool is_barrier(const Reader *r, const Function *function) {
    return function->opencl_name ? intrinsic_company(function) == COMPANY_GROUP
                                 : table_find(r, function, &meets_keys[PARTY_BLOCK]) != NULL;
}

/* Whether it is a call of __shfl_sync or its kin with a full mask, or leads to one. */
static bool takes_whole_warp(const Reader *r, const Expr *call) {
    const Function *callee = call->function;
    if (!callee->symbol || !callee->at || !is_built_in(callee->at))
        return table_find(r, callee, &meets_keys[PARTY_WARP]) != NULL;
    const Expr *mask = call->arguments.count ? call->arguments.items[0] : NULL;
    return strstr(callee->symbol->text, "_sync") && mask && mask->kind == EXPR_CONSTANT &&
           mask->bits == UINT32_MAX;
}

static void find_meeting(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    if (expr->kind == EXPR_CALL)
        s->found |= s->party == PARTY_BLOCK ? is_barrier(s->r, expr->function)
                                            : takes_whole_warp(s->r, expr);
    visit_operands(visitor, expr);
}

static bool has_meeting(Reader *r, Party party, const Stmt *first) {
    Search s = {{find_meeting}, r, party};
    visit_statements_from(&s.visitor, first);
    return s.found;
}

/* ---- Conditions at which they part ---------------------------------------------------------- */

bool is_thread_axis(const Expr *expr) {
    return expr->kind == EXPR_CALL && expr->function->opencl_name &&
           equal(expr->function->opencl_name, "get_local_id");
}

/* A call with a barrier may well give all threads one result. */
static void find_thread_index(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    if (expr->kind == EXPR_CALL && is_barrier(s->r, expr->function))
        return;
    s->found |= is_thread_axis(expr) ||
                (expr->kind == EXPR_VARIABLE && table_find(s->r, expr->variable, &per_thread_key));
    visit_operands(visitor, expr);
}

static bool is_per_thread(Reader *r, const Expr *expr) {
    Search s = {{find_thread_index}, r};
    if (expr)
        find_thread_index(&s.visitor, expr);
    return s.found;
}

static const Expr *unconverted(const Expr *expr) {
    while (expr->kind == EXPR_CONVERT || expr->kind == EXPR_LOAD)
        expr = expr->first;
    return expr;
}

/* Whether it is threadIdx.x, or a sum with that. */
static bool is_index(const Reader *r, const Expr *expr) {
    expr = unconverted(expr);
    if (expr->kind == EXPR_BINARY && equal(expr->op, "+"))
        return is_index(r, expr->first) || is_index(r, expr->second);
    if (is_thread_axis(expr))
        return expr->arguments.items[0]->bits == 0;
    return expr->kind == EXPR_VARIABLE && table_find(r, expr->variable, &index_key);
}

/* Whether it surely differs among a warp's lanes, as `i % 32` and `threadIdx.x < 16` do. */
static bool is_per_lane(const Reader *r, const Expr *expr) {
    expr = unconverted(expr);
    if (expr->kind == EXPR_VARIABLE)
        return table_find(r, expr->variable, &lane_key) != NULL;
    if (expr->kind == EXPR_UNARY)
        return is_per_lane(r, expr->first);
    if (expr->kind != EXPR_BINARY || expr->second->kind != EXPR_CONSTANT)
        return false;
    uint64_t number = expr->second->bits;
    bool cuts_warp = is_one_of(expr->op, "% == !=") ||
                     (is_one_of(expr->op, "& < >=") && number % WARP_SIZE) ||
                     (is_one_of(expr->op, "<= >") && (number + 1) % WARP_SIZE);
    return number <= WARP_SIZE &&
           (is_per_lane(r, expr->first) || (cuts_warp && is_index(r, expr->first)));
}

static bool may_part(Reader *r, Party party, const Expr *expr) {
    return party == PARTY_BLOCK ? is_per_thread(r, expr) : is_per_lane(r, expr);
}

static void note_variable(Reader *r, Variable *variable, const Expr *value) {
    if (is_per_thread(r, value))
        *table_entry(r, variable, &per_thread_key) = variable;
    if (is_index(r, value))
        *table_entry(r, variable, &index_key) = variable;
    if (is_per_lane(r, value))
        *table_entry(r, variable, &lane_key) = variable;
}

/* ---- Statements ----------------------------------------------------------------------------- */

static void warn_of_parting(Reader *r, Party party, const Stmt *parting) {
    warn_at(
        r->unit, parting->at, "%s",
        party == PARTY_BLOCK
            ? "if a block's threads take different branches here, their barriers meet only on NVIDIA's cards; use one barrier outside the branches"
            : "if a warp's threads take different branches here, their warp functions meet only on NVIDIA's cards; use one call outside the branches");
}

static void check_statements(Reader *r, Party party, const Stmt *first);

static void check_if(Reader *r, Party party, const Stmt *statement) {
    const Stmt *parting = NULL;
    size_t count = 0;
    for (; statement && statement->kind == STMT_IF; statement = statement->other) {
        parting = !parting && may_part(r, party, statement->expr) ? statement : parting;
        count += parting && has_meeting(r, party, statement->body);
        check_statements(r, party, statement->body);
    }
    check_statements(r, party, statement);
    if (count && count + has_meeting(r, party, statement) > 1)
        warn_of_parting(r, party, parting);
}

/* Counts the cases that have a meeting. `is_counted` is about the case that `first` lies in. */
static size_t count_cases(Reader *r, Party party, const Stmt *first, bool *is_counted) {
    size_t count = 0;
    for (const Stmt *s = first; s; s = s->next) {
        Stmt alone = *s;
        alone.next = NULL;
        *is_counted &= s->kind != STMT_CASE;
        if (s->kind == STMT_CASE || s->kind == STMT_BLOCK || s->kind == STMT_GROUP) {
            count += count_cases(r, party, s->body, is_counted);
        } else if (!*is_counted && has_meeting(r, party, &alone)) {
            *is_counted = true;
            count++;
        }
    }
    return count;
}

static void check_statements(Reader *r, Party party, const Stmt *first) {
    for (const Stmt *s = first; s; s = s->next) {
        bool is_counted = false;
        if (s->kind == STMT_VARIABLE && s->expr)
            note_variable(r, s->variable, s->expr);
        if (s->kind == STMT_SWITCH && may_part(r, party, s->expr) &&
            count_cases(r, party, s->body, &is_counted) > 1)
            warn_of_parting(r, party, s);
        if (s->kind == STMT_IF)
            check_if(r, party, s);
        else
            check_statements(r, party, s->body);
    }
}

void warn_of_split_barriers(Output *output, Function *function) {
    Reader *r = &output->r;
    if (table_find(r, function, &seen_key))
        return;
    *table_entry(r, function, &seen_key) = function;
    for (Party party = PARTY_BLOCK; party < PARTY_COUNT; party++) {
        if (!has_meeting(r, party, function->body))
            continue;
        *table_entry(r, function, &meets_keys[party]) = function;
        if (!is_built_in(function->at))
            check_statements(r, party, function->body);
    }
}
