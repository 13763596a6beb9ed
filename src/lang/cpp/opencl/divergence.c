/* Finds the functions that must run in lockstep, on a device whose threads may not diverge.
 *
 * There a barrier must be reached by the whole group, though CUDA lets threads return first, and so
 * must a warp's functions. A function "meets" if it has any of those. It "diverges"
 * if threads may take different ways to one. */
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/opencl/trades.h"

/* Variables can make each other vary in a long chain. Past this, the function is taken to diverge.
 */
enum { MAX_PASSES = 8 };

bool emulates_warps(const Output *output) {
    return output->r.unit->request->target->lanes < 32;
}

bool may_need_lockstep(const Output *output) {
    return emulates_warps(output) || output->r.unit->request->target->needs_convergence;
}

/* ---- Meeting -------------------------------------------------------------------------------- */

typedef struct Search {
    Visitor visitor;
    Output *output;
    const Version *version;
    bool found;
} Search;

const Expr *whole_place(const Expr *place) {
    while (place->kind == EXPR_FIELD || place->kind == EXPR_ASSIGN || place->kind == EXPR_UPDATE ||
           place->kind == EXPR_SEQUENCE)
        place = place->kind == EXPR_SEQUENCE ? place->second : place->first;
    return place;
}

Space space_of_place(Output *output, const Version *version, const Expr *place) {
    place = whole_place(place);
    return place->kind == EXPR_DEREFERENCE ? space_in(output, version, place->first->node)
                                           : home_in(output, version, place->variable);
}

bool may_be_shared(Output *output, const Version *version, const Expr *place) {
    Space space = space_of_place(output, version, place);
    return space == SPACE_LOCAL || (space == SPACE_ANY && output->r.world->has_shared_memory);
}

bool store_meets(Output *output, const Version *version, const Expr *place) {
    return place->type->cv & CV_VOLATILE && may_need_lockstep(output) &&
           may_be_shared(output, version, place);
}

static bool meets_itself(Output *output, const Version *version, const Expr *expr) {
    if (trade_meets(output, version, expr))
        return true;
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE)
        return store_meets(output, version, expr->first);
    if (expr->kind != EXPR_CALL)
        return false;
    const Function *callee = expr->function;
    return callee->opencl_name
               ? intrinsic_company(callee) >= COMPANY_WARP || fence_meets(output, callee)
               : callee_version(output, version, expr)->meets;
}

static void search_expression(Visitor *visitor, const Expr *expr) {
    Search *s = (Search *)visitor;
    s->found = s->found || meets_itself(s->output, s->version, expr);
    if (!s->found)
        visit_operands(visitor, expr);
}

bool expression_meets(Output *output, const Version *version, const Expr *expr) {
    Search s = {{search_expression}, output, version};
    if (expr && may_need_lockstep(output))
        search_expression(&s.visitor, expr);
    return s.found;
}

static bool has_label(const Stmt *first) {
    for (const Stmt *s = first; s; s = s->next ? s->next : s->other)
        if (s->kind == STMT_LABEL || has_label(s->body) || (s->next && has_label(s->other)))
            return true;
    return false;
}

bool statement_meets(Output *output, const Version *version, const Stmt *statement,
                     bool counts_labels) {
    Search s = {{search_expression}, output, version};
    Stmt alone = *statement;
    alone.next = NULL;
    if (may_need_lockstep(output))
        visit_statements_from(&s.visitor, &alone);
    return s.found || (counts_labels && has_label(&alone));
}

/* The table keeps how many statements that meet came before each label. Labels count as meeting. */
static const Stmt *goto_back_over_barrier(Output *output, const Version *version, const Stmt *first,
                                          size_t *meetings) {
    const Stmt *found = NULL;
    for (const Stmt *s = first; s && !found; s = s->next ? s->next : s->other) {
        *meetings += s->kind == STMT_LABEL || expression_meets(output, version, s->expr) ||
                     expression_meets(output, version, s->step);
        if (s->kind == STMT_LABEL)
            *table_entry(&output->r, s->at->symbol, version) = (void *)*meetings;
        size_t then =
            s->kind == STMT_GOTO ? (size_t)table_find(&output->r, s->at->symbol, version) : 0;
        if (then && then != *meetings)
            return s;
        found = goto_back_over_barrier(output, version, s->body, meetings);
        if (!found && s->next)
            found = goto_back_over_barrier(output, version, s->other, meetings);
    }
    return found;
}

/* ---- Diverging ------------------------------------------------------------------------------ */

typedef struct Study {
    Visitor visitor;
    Output *output;
    Version *version;
    bool shuns_branches; /* see study_divergence */
    bool varies;         /* the value of the present expression */
    bool is_partial;     /* only some threads may be here */
    bool has_left;       /* some may have returned or jumped */
    const Stmt *loop, *breakable;
    bool has_changed;
} Study;

static void study_statements(Study *s, const Stmt *first);

static void set_flag(Study *s, bool *flag) {
    s->has_changed |= !*flag;
    *flag = true;
}

static bool varies(Study *s, const Expr *expr) {
    bool before = s->varies;
    s->varies = false;
    if (expr)
        s->visitor.expression(&s->visitor, expr);
    bool result = s->varies;
    s->varies |= before;
    return result;
}

static void note_store(Study *s, const Expr *place, bool value_varies) {
    place = whole_place(place);
    if (place->kind != EXPR_DEREFERENCE && place->variable->residence == IN_THREAD &&
        (value_varies || s->is_partial || s->has_left))
        set_flag(s, &storing_of(s->output, place->variable)->varies);
}

static bool may_part(Study *s, const Expr *test) {
    return varies(s, test) || (s->shuns_branches && test->kind != EXPR_CONSTANT);
}

static void study_branches(Study *s, const Expr *test, const Expr *yes, const Expr *no) {
    bool before = s->is_partial;
    s->is_partial |= may_part(s, test);
    varies(s, yes);
    varies(s, no);
    s->is_partial = before;
}

/* Only a function that just computes gives every thread the same result, such as min. One
 * that builds an object may keep its address, through which anything may then change it. */
static bool call_varies(const Function *function) {
    if (function->opencl_name)
        return intrinsic_varies(function);
    return !(function->marks & MARK_CONSTEXPR) || function->callees.count ||
           function->reads_per_thread ||
           (function->destination && type_holds_pointers(function->destination->type->base));
}

static void study_expression(Visitor *visitor, const Expr *expr) {
    Study *s = (Study *)visitor;
    if ((s->is_partial || s->has_left) && meets_itself(s->output, s->version, expr))
        s->version->diverges = true;
    if (expr->kind == EXPR_CONDITIONAL ||
        (expr->kind == EXPR_BINARY && is_one_of(expr->op, "&& ||"))) {
        study_branches(s, expr->first, expr->second, expr->third);
        return;
    }
    bool before = s->varies;
    s->varies = expr->kind == EXPR_BLOCK || expr->kind == EXPR_DESTINATION ||
                (expr->kind == EXPR_CALL && call_varies(expr->function)) ||
                (expr->kind == EXPR_LOAD && expr->first->type->cv & CV_VOLATILE) ||
                (expr->kind == EXPR_VARIABLE && storing_of(s->output, expr->variable)->varies);
    if (expr->kind == EXPR_BLOCK) {
        study_statements(s, expr->body);
        varies(s, expr->first);
    } else {
        visit_operands(visitor, expr);
    }
    if (expr->kind == EXPR_ADDRESS) /* Anything may then change it. */
        note_store(s, expr->first, true);
    if (expr->kind == EXPR_TEMPORARY)
        note_store(s, expr, s->varies = true);
    if (expr->kind == EXPR_ASSIGN || expr->kind == EXPR_UPDATE || expr->kind == EXPR_INITIALISE)
        note_store(s, expr->first, s->varies);
    s->varies |= before;
}

/* Whether only some threads leave a loop or a switch early. The table keeps that. */
static bool *is_split(Study *s, const Stmt *statement) {
    void **entry = table_entry(&s->output->r, statement, "split");
    return *entry = *entry ? *entry : MAKE(&s->output->r, bool);
}

static void study_breakable(Study *s, const Stmt *statement) {
    Study before = *s;
    if (!statement->is_from_goto) {
        s->breakable = statement;
        s->loop = statement->kind == STMT_LOOP ? statement : s->loop;
    }
    s->is_partial |= *is_split(s, statement);
    if (statement->kind == STMT_LOOP ? varies(s, statement->expr) : may_part(s, statement->expr))
        set_flag(s, is_split(s, statement));
    study_statements(s, statement->body);
    varies(s, statement->step);
    if (s->has_left && !before.has_left)
        set_flag(s, is_split(s, statement));
    s->is_partial = before.is_partial;
    s->loop = before.loop;
    s->breakable = before.breakable;
}

static void study_if(Study *s, const Stmt *statement) {
    bool before = s->is_partial;
    for (; statement && statement->kind == STMT_IF; statement = statement->other) {
        s->is_partial |= may_part(s, statement->expr);
        study_statements(s, statement->body);
    }
    study_statements(s, statement);
    s->is_partial = before;
}

static void study_statements(Study *s, const Stmt *first) {
    for (const Stmt *statement = first; statement; statement = statement->next) {
        switch (statement->kind) {
        case STMT_IF: study_if(s, statement); break;
        case STMT_LOOP:
        case STMT_SWITCH: study_breakable(s, statement); break;
        case STMT_BREAK:
        case STMT_CONTINUE:
            if (s->is_partial)
                set_flag(s, is_split(s, statement->kind == STMT_BREAK ? s->breakable : s->loop));
            break;
        case STMT_VARIABLE:
            if (varies(s, statement->expr) || s->is_partial || s->has_left)
                set_flag(s, &storing_of(s->output, statement->variable)->varies);
            break;
        case STMT_CLEANUP: /* It runs at each way out. */
            s->version->diverges |= expression_meets(s->output, s->version, statement->expr);
            varies(s, statement->expr);
            break;
        default:
            varies(s, statement->expr);
            study_statements(s, statement->body);
            s->has_left |=
                s->is_partial && (statement->kind == STMT_RETURN || statement->kind == STMT_GOTO);
            s->version->diverges |= s->is_partial && statement->kind == STMT_GOTO;
        }
    }
}

void study_divergence(Output *output, Version *version) {
    const Function *function = version->function;
    for (const Stmt *statement = function->body; statement; statement = statement->next)
        version->meets |= statement_meets(output, version, statement, false);
    if (!version->meets)
        return;
    for (size_t i = 0; i < function->inputs.count; i++)
        function->inputs.items[i]->storing->varies |= !(function->marks & MARK_KERNEL);
    if (function->destination)
        function->destination->storing->varies = true;
    /* PoCL miscompiles a barrier in a branch even if the whole group takes the same way: what
     * follows it then runs for the wrong threads. But lockstep has no goto back over a barrier. */
    rewind_gotos(output, version, function->body);
    const Stmt *jump = emulates_warps(output)
                           ? goto_back_over_barrier(output, version, function->body, &(size_t){0})
                           : NULL;
    if (jump)
        warn_at(output->r.unit, jump->at,
                "a driver for CPUs may miscompile this goto back over a barrier; write a loop");
    bool shuns_branches = emulates_warps(output) && !jump;
    for (unsigned pass = 0; !version->diverges; pass++) {
        Study s = {{study_expression}, output, version, shuns_branches};
        study_statements(&s, function->body);
        if (!s.has_changed)
            break;
        version->diverges |= pass == MAX_PASSES;
    }
}
