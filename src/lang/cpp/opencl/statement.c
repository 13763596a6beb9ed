/* Statements, and the destructors that run on the way out of them. */
#include "lang/cpp/opencl/emitter.h"

/* A longer chain of else-ifs is written with labels, since compilers limit nesting. */
enum { LONGEST_NESTED_CHAIN = 4 };

/* A jump out of the statement may run a destructor that has a barrier. */
static bool needs_lockstep_for(Emitter *e, const Stmt *statement) {
    for (size_t i = 0; i < e->cleanups.count; i++)
        if (needs_lockstep(e, e->cleanups.items[i].expr))
            return true;
    return e->printing->in_lockstep && statement_meets(e->output, e->version, statement, true);
}

static void move_to(Emitter *e, const Token *at) {
    if (is_built_in(at))
        return;
    e->at = at;
    writer_move(&e->body, at);
}

/* ---- Destructors ---------------------------------------------------------------------------- */

static void write_full(Emitter *e, const Expr *expr) {
    size_t temporaries = e->temporaries.count;
    write_effects(e, expr);
    end_temporaries(e, temporaries);
}

static void run_cleanup(Emitter *e, Cleanup cleanup) {
    if (!cleanup.flag) {
        write_full(e, cleanup.expr);
        return;
    }
    Branch branch = open_branch(e, cleanup.expr->at, cleanup.flag, needs_lockstep(e, cleanup.expr));
    say(e, "%s = 0;", cleanup.flag);
    write_full(e, cleanup.expr);
    close_branch(e, &branch);
}

void end_temporaries(Emitter *e, size_t count) {
    while (e->temporaries.count > count)
        run_cleanup(e, e->temporaries.items[--e->temporaries.count]);
}

/* Runs all but the first `count`. They stay due for the code that follows. */
static void run_cleanups(Emitter *e, size_t count) {
    for (size_t i = e->cleanups.count; i > count; i--)
        run_cleanup(e, e->cleanups.items[i - 1]);
}

void end_variables(Emitter *e, size_t count) {
    run_cleanups(e, count);
    e->cleanups.count = count;
}

/* A value that is used after its temporaries have ended. */
static const char *full_value(Emitter *e, const Expr *expr, bool is_kept) {
    size_t temporaries = e->temporaries.count;
    const char *text = write_value(e, expr);
    text = is_kept || e->temporaries.count > temporaries ? kept(e, expr, text) : text;
    end_temporaries(e, temporaries);
    return text;
}

static void write_block(Emitter *e, const Stmt *block) {
    const Stmt *outer = e->block;
    size_t cleanups = e->cleanups.count;
    e->block = block;
    write_statements(e, block->body);
    end_variables(e, cleanups);
    e->block = outer;
}

/* ---- Branches and loops --------------------------------------------------------------------- */

static void write_if(Emitter *e, const Stmt *statement) {
    bool in_lockstep = needs_lockstep_for(e, statement);
    size_t length = 0;
    for (const Stmt *s = statement; s && s->kind == STMT_IF && length <= LONGEST_NESTED_CHAIN;
         s = s->other)
        length++;
    if (length <= LONGEST_NESTED_CHAIN) {
        Branch branch =
            open_branch(e, statement->at, full_value(e, statement->expr, false), in_lockstep);
        write_statements(e, statement->body);
        if (statement->other)
            turn_branch(e, &branch);
        write_statements(e, statement->other);
        close_branch(e, &branch);
        return;
    }
    Label end = new_label(e, in_lockstep);
    for (; statement && statement->kind == STMT_IF; statement = statement->other) {
        move_to(e, statement->at);
        Branch branch =
            open_branch(e, statement->at, full_value(e, statement->expr, false), in_lockstep);
        write_statements(e, statement->body);
        jump(e, &end);
        close_branch(e, &branch);
    }
    write_statements(e, statement);
    place_label(e, e->at, &end);
}

static void write_loop_test(Emitter *e, const Stmt *loop, Label *end) {
    if (!loop->expr)
        return;
    keep_in_step(e, loop->expr);
    jump_if(e, TEXT(e, "!%s", full_value(e, loop->expr, false)), end);
}

typedef struct LoopSearch {
    Visitor visitor;
    bool found;
} LoopSearch;

static bool exchanges(const Function *function) {
    return function->opencl_name && strstr(function->opencl_name, "xchg");
}

static void find_exchange(Visitor *visitor, const Expr *expr) {
    const Function *callee = expr->kind == EXPR_CALL ? expr->function : NULL;
    bool *found = &((LoopSearch *)visitor)->found;
    *found |= callee && exchanges(callee);
    for (size_t i = 0; callee && !is_built_in(callee->at) && i < callee->callees.count; i++)
        *found |= exchanges(callee->callees.items[i]);
    visit_operands(visitor, expr);
}

/* In `while (!done) if (try_lock()) { ...; unlock(); done = true; }` a compiler may move the work
 * after the loop. Where a warp's lanes leave a loop together, the lock is then never given back. */
static void keep_work_in_loop(Emitter *e, const Stmt *loop) {
    LoopSearch search = {{find_exchange}};
    if (may_need_lockstep(e->output) || is_built_in(loop->at))
        return;
    visit_statements_from(&search.visitor, loop->body);
    if (search.found)
        say(e, "__cl_rejoin();");
}

/* A loop's test puts its barriers in a branch. barriers.cl says what PoCL needs on both ways. */
static void mark_way(Emitter *e, const Stmt *loop, const char *macro) {
    if (emulates_warps(e->output) && !e->printing->in_lockstep &&
        statement_meets(e->output, e->version, loop, false))
        say(e, "%s;", macro);
}

/* In lockstep a loop goes on while any thread is still in it. That is asked at its end, since
 * PoCL 3 miscompiles a loop with barriers that is left in the middle. */
static void write_loop(Emitter *e, const Stmt *loop) {
    bool in_lockstep = needs_lockstep_for(e, loop);
    Label end = new_label(e, in_lockstep);
    Label next = new_label(e, in_lockstep);
    Label *outer[] = {e->breaking, e->continuing};
    e->breaking = loop->is_from_goto ? e->breaking : &end;
    e->continuing = loop->is_from_goto ? e->continuing : &next;
    if (in_lockstep) {
        e->printing->uses[HIDDEN_SCRATCH] = true;
        say_together(e, loop->at, "do {");
    } else {
        say(e, ";");
        if (loop->unroll)
            writer_directive(&e->body, loop->unroll);
        text_add(&e->body.text, " for (;;) {");
        e->depth++;
    }
    if (!loop->tests_last)
        write_loop_test(e, loop, &end);
    mark_way(e, loop, "__CU_IN_LOOP");
    write_statements(e, loop->body);
    place_label(e, loop->at, &next);
    keep_work_in_loop(e, loop);
    if (loop->step)
        write_full(e, loop->step);
    if (loop->tests_last)
        write_loop_test(e, loop, &end);
    if (in_lockstep) {
        say_together(e, loop->at, "} while (__cl_work_group_count(!skip));");
    } else {
        say(e, "}");
        e->depth--;
    }
    place_label(e, loop->at, &end);
    mark_way(e, loop, "__CU_AFTER_LOOP");
    e->breaking = outer[0];
    e->continuing = outer[1];
}

/* The table has the label of a case by its statement, and that of a goto by its name. */
static Label *label_for(Emitter *e, const void *key, bool in_lockstep) {
    void **entry = table_entry(&e->output->r, e->printing, key);
    if (!*entry) {
        Label *label = *entry = MAKE(&e->output->r, Label);
        *label = new_label(e, in_lockstep);
    }
    return *entry;
}

static void jump_to_cases(Emitter *e, const Stmt *first, const char *value, Label **otherwise) {
    for (const Stmt *s = first; s; s = s->next) {
        if (s->kind == STMT_CASE && s->expr)
            jump_if(e, TEXT(e, "%s == %s", value, constant_text(e, s->expr)),
                    label_for(e, s, true));
        else if (s->kind == STMT_CASE)
            *otherwise = label_for(e, s, true);
        if (s->kind != STMT_SWITCH) {
            jump_to_cases(e, s->body, value, otherwise);
            jump_to_cases(e, s->other, value, otherwise);
        }
    }
}

static void write_switch(Emitter *e, const Stmt *statement) {
    bool in_lockstep = needs_lockstep_for(e, statement);
    Label end = new_label(e, in_lockstep);
    Label *outer = e->breaking;
    bool were_labels = e->cases_are_labels;
    const char *value = full_value(e, statement->expr, in_lockstep);
    e->breaking = &end;
    e->cases_are_labels = in_lockstep;
    if (in_lockstep) {
        Label *otherwise = &end;
        jump_to_cases(e, statement->body, value, &otherwise);
        jump(e, otherwise);
        write_statements(e, statement->body);
    } else {
        say(e, "switch ((%s)%s) {", value_type_name(e->output, statement->expr->type, 0), value);
        e->depth++;
        write_statements(e, statement->body);
        e->depth--;
        say(e, "}");
    }
    place_label(e, statement->at, &end);
    e->breaking = outer;
    e->cases_are_labels = were_labels;
}

/* ---- Jumps ---------------------------------------------------------------------------------- */

static const Stmt *find_label(const Stmt *first, const Symbol *name) {
    const Stmt *found = NULL;
    for (const Stmt *s = first; s && !found; s = s->next ? s->next : s->other) {
        found = s->kind == STMT_LABEL && s->at->symbol == name ? s : find_label(s->body, name);
        found = found || !s->next ? found : find_label(s->other, name);
    }
    return found;
}

static void write_goto(Emitter *e, const Stmt *statement) {
    const Symbol *name = statement->at->symbol;
    Label *label = label_for(e, name, e->printing->in_lockstep);
    size_t staying = e->cleanups.count;
    if (!label->is_used && !label->guard && !find_label(e->version->function->body, name))
        refuse_at(&e->output->r, statement->at, "there is no label '%s'", name->text);
    while (!label->guard && staying &&
           !find_label(e->cleanups.items[staying - 1].block->body, name))
        staying--;
    run_cleanups(e, label->guard ? label->cleanups : staying);
    jump(e, label);
    if (label->guard && label->guard != e->guard + 1)
        refuse_at(&e->output->r, statement->at,
                  "a goto back over a barrier can't be translated for %s; write a loop",
                  e->output->device->name);
}

static void write_label(Emitter *e, const Stmt *statement) {
    Label *label = label_for(e, statement->at->symbol, e->printing->in_lockstep);
    if (label->guard)
        refuse_at(&e->output->r, statement->at, "the label '%s' is defined twice",
                  spelling(statement->at));
    if (label->in_lockstep)
        place_label(e, statement->at, label);
    say(e, "l%zu:;", label->number);
    label->guard = e->guard + 1;
    label->cleanups = e->cleanups.count;
}

static void leave_for(Emitter *e, Label *label) {
    run_cleanups(e, label->cleanups);
    jump(e, label);
}

static void write_return(Emitter *e, const Stmt *statement) {
    if (statement->expr)
        say(e, "result = %s;", full_value(e, statement->expr, false));
    leave_for(e, &e->returning);
}

/* ---- Any statement -------------------------------------------------------------------------- */

static void write_variable(Emitter *e, const Stmt *statement) {
    size_t temporaries = e->temporaries.count;
    if (statement->expr)
        write_build(e, statement->expr, variable_place(e, statement->variable));
    end_temporaries(e, temporaries);
}

static void write_case(Emitter *e, const Stmt *statement) {
    if (e->cases_are_labels)
        place_label(e, statement->at, label_for(e, statement, true));
    else if (statement->expr)
        say(e, "case %s:;", constant_text(e, statement->expr));
    else
        say(e, "default:;");
}

void write_statements(Emitter *e, const Stmt *first) {
    for (const Stmt *s = first; s; s = s->next) {
        if (s->kind != STMT_BLOCK && s->kind != STMT_GROUP)
            move_to(e, s->at);
        switch (s->kind) {
        case STMT_BLOCK: write_block(e, s); break;
        case STMT_GROUP: write_statements(e, s->body); break;
        case STMT_VARIABLE: write_variable(e, s); break;
        case STMT_CLEANUP:
            ADD(&e->output->r, e->cleanups, (Cleanup){s->expr, .block = e->block});
            break;
        case STMT_EXPRESSION: write_full(e, s->expr); break;
        case STMT_IF: write_if(e, s); break;
        case STMT_LOOP: write_loop(e, s); break;
        case STMT_SWITCH: write_switch(e, s); break;
        case STMT_CASE: write_case(e, s); break;
        case STMT_LABEL: write_label(e, s); break;
        case STMT_GOTO: write_goto(e, s); break;
        case STMT_BREAK: leave_for(e, e->breaking); break;
        case STMT_CONTINUE: leave_for(e, e->continuing); break;
        case STMT_RETURN: write_return(e, s); break;
        }
    }
}
