/* Shapes the ways to and from barriers for a CPU's driver; kernels/opencl/anchors.cl says why. It
 * goes by the tokens, since a body may have what only the native compiler understands. */
#include "lang/emit/emitter.h"
#include "lang/references.h"

#include <stdlib.h>

#define ANCHOR "__AG_ANCHOR;"
#define PART_WAYS "__AG_PART_WAYS;"
#define LEAVE "if (__ag_way) break;"

/* As __ag_way holds them. */
typedef enum Way { WAY_ON, WAY_CONTINUE, WAY_RETURN, WAY_BREAK } Way;

typedef struct Jump {
    Way way;
    const Token *at;
    bool is_relayed; /* it is yet to be written before `at`, for those who have __ag_way set */
} Jump;

typedef LIST(Jump) Jumps;

/* Of the innermost switch, unless a loop is further in. */
typedef struct Cases {
    size_t depth, waits; /* the walk's, at its start */
    unsigned ways;       /* that were gathered before its labels */
} Cases;

typedef struct Walk {
    Editor *editor;
    const Tree *tree;
    Editor marks; /* between statements; kept apart, since they go before all other additions */
    size_t waits; /* how many expressions so far may wait for the group */
    Jumps jumps;  /* since the last of them, so perhaps not for the whole group */
    Cases cases;
    size_t depth, labels;
    const Type *result; /* the present function's */
} Walk;

/* What a branch or a loop controls. */
typedef struct Body {
    const Token *first, *end;
} Body;

typedef struct Branch {
    Body body;
    Jumps jumps;
} Branch;

static void mark(Walk *w, const Token *before, const char *text) {
    edit_insert(&w->marks, before, text);
}

static bool has_wait(const Token *token, const Token *end) {
    while (token < end && !(is(token + 1, "(") && may_wait(token)))
        token++;
    return token < end;
}

/* ---- Expressions ---------------------------------------------------------------------------- */

static void add_after(Editor *editor, Span span, bool is_void, const char *marks) {
    edit_insert_first(editor, span.start, is_void ? "({ (" : "({ __auto_type __ag_value = (");
    edit_insert(editor, span.end,
                unit_format(editor->unit, "); %s %s })", marks, is_void ? "" : "__ag_value;"));
}

static void join_forks(Editor *editor, const Tree *tree) {
    for (size_t i = 0; i < tree->forks.count; i++) {
        const Fork *fork = &tree->forks.items[i];
        bool waits = false;
        for (const Span *arm = fork->arms; arm < fork->arms + 2 && arm->start; arm++)
            if (has_wait(arm->start, arm->end)) {
                add_after(editor, *arm, fork->is_void, ANCHOR);
                waits = true;
            }
        if (waits)
            add_after(editor, fork->whole, fork->is_void, PART_WAYS);
    }
}

/* ---- Jumps ---------------------------------------------------------------------------------- */

static bool has_result(const Walk *w) {
    return is_number(w->result) && !is_half(w->result);
}

static const char *plain_return(const Walk *w) {
    return has_result(w) ? "return __ag_result" : "return";
}

static void relay(Walk *w, Jump jump, Way next, const char *statement) {
    mark(w, jump.at,
         unit_format(w->marks.unit, "if (__ag_way == %d) { __ag_way = %d; " ANCHOR " %s; }",
                     jump.way, next, statement));
}

static void keep_jump(Walk *w, Jump jump) {
    static const char *const words[] = {[WAY_CONTINUE] = "continue", [WAY_BREAK] = "break"};
    if (jump.is_relayed)
        relay(w, jump, WAY_ON, jump.way == WAY_RETURN ? plain_return(w) : words[jump.way]);
    else
        mark(w, jump.at, ANCHOR);
}

static void keep_jumps(Walk *w) {
    for (size_t i = 0; i < w->jumps.count; i++)
        keep_jump(w, w->jumps.items[i]);
    w->jumps.count = 0;
}

static void divert_jump(Walk *w, Jump jump, Way next, const char *label) {
    Unit *unit = w->marks.unit;
    const char *go = unit_format(unit, "goto %s", label);
    const char *text = unit_format(unit, "__ag_way = %d; %s", next, go);
    if (jump.is_relayed) {
        relay(w, jump, next, go);
    } else if (is(jump.at + 1, ";")) {
        edit_replace(w->editor, jump.at, text);
    } else {
        edit_replace(w->editor, jump.at, "__ag_result = (");
        edit_insert(w->editor, semicolon_after(jump.at), unit_format(unit, "); %s", text));
    }
}

/* Leads the jumps since the last barrier to `end`, so that the group is together before it leaves
 * that barrier's block. `arriving` is a way that ends there anyway. Gives a bit for each way. */
static unsigned gather_jumps(Walk *w, const Token *end, Way arriving) {
    const char *label = unit_format(w->marks.unit, "__ag_gathered%zu", ++w->labels);
    unsigned ways = 0;
    for (size_t i = 0; i < w->jumps.count; i++) {
        Jump jump = w->jumps.items[i];
        divert_jump(w, jump, jump.way == arriving ? WAY_ON : jump.way, label);
        ways |= 1U << jump.way;
    }
    w->jumps.count = 0;
    if (ways)
        mark(w, end, unit_format(w->marks.unit, "%s: " ANCHOR, label));
    return ways;
}

/* Lets the gathered jumps go on from there. */
static void resume_jumps(Walk *w, const Token *at, unsigned ways) {
    for (Way way = WAY_CONTINUE; way <= WAY_BREAK; way++)
        if (ways >> way & 1)
            PUSH(w->marks.unit, w->jumps, (Jump){way, at, true});
}

static void note_jump(Walk *w, const Token *token) {
    bool has_value = !is(token + 1, ";");
    Jump jump = {is(token, "break")      ? WAY_BREAK
                 : is(token, "continue") ? WAY_CONTINUE
                                         : WAY_RETURN,
                 token};
    if (is(token, "goto") || has_value != (jump.way == WAY_RETURN && has_result(w)))
        keep_jump(w, jump);
    else
        PUSH(w->marks.unit, w->jumps, jump);
}

/* ---- Statements ----------------------------------------------------------------------------- */

static const Token *walk_statement(Walk *w, const Token *first);

static bool ends_block(const Token *token) {
    return token->kind == TOKEN_END || closes_group(token);
}

static int compare_places(const void *a, const void *b) {
    const Token *one = *(const Token *const *)a;
    const Token *other = *(const Token *const *)b;
    return (one > other) - (one < other);
}

/* Marks the arrays and structs that the statement declares, and adds those marks to `all`. */
static void mark_own(Walk *w, const Token *token, const Token *end, Text *all) {
    size_t before = all->length;
    for (; token < end && w->tree->private_aggregates.count; token = step_over(token))
        if (bsearch(&token, w->tree->private_aggregates.items, w->tree->private_aggregates.count,
                    sizeof(const Token *), compare_places))
            text_printf(all, "__AG_OWN(%s);", spelling(token));
    if (all->length > before)
        mark(w, end, unit_format(w->marks.unit, "%s", all->data + before));
}

/* Each of those is marked again after the next statement that waits, and at its block's end. `own`
 * has the marks for parameters. */
static const Token *walk_scope(Walk *w, const Token *open, Text own) {
    const Token *token = open + 1;
    size_t repeated = 0;
    bool has_waited = false;
    while (!ends_block(token)) {
        const Token *first = token;
        size_t waits = w->waits;
        token = walk_statement(w, first);
        has_waited |= w->waits > waits;
        if (w->waits > waits && own.length > repeated)
            mark(w, token, unit_format(w->marks.unit, "%s", own.data + repeated));
        repeated = w->waits > waits ? own.length : repeated;
        mark_own(w, first, token, &own);
    }
    if (has_waited && own.length)
        mark(w, token, own.data);
    return token + (token->kind != TOKEN_END);
}

static const Token *walk_block(Walk *w, const Token *open) {
    return walk_scope(w, open, NEW_TEXT(w->marks.unit));
}

/* Nothing is added in a statement expression, whose last statement is its value. */
static void count_waits(Walk *w, const Token *first, const Token *end) {
    if (!has_wait(first, end))
        return;
    w->waits++;
    keep_jumps(w);
}

static const Token *walk_parentheses(Walk *w, const Token *open) {
    const Token *end = is(open, "(") ? skip_group(open) : open;
    count_waits(w, open, end);
    return end;
}

static const Token *walk_plain(Walk *w, const Token *first) {
    const Token *last = semicolon_after(first);
    count_waits(w, first, last);
    return last + !ends_block(last);
}

static bool is_label(const Token *token) {
    return is(token, "case") || (token->kind == TOKEN_WORD && is(token + 1, ":"));
}

static bool is_case(const Token *token) {
    return is(token, "case") || is(token, "default");
}

static const Token *skip_attributes(const Token *token) {
    while (is_one_of(spelling(token), "__attribute__ __attribute") && is(token + 1, "("))
        token = skip_group(token + 1);
    return token;
}

static const Token *skip_label(const Token *token) {
    if (!is_case(token))
        return skip_attributes(token + 2);
    for (size_t choices = 0; !ends_block(token) && (choices || !is(token, ":"));) {
        choices += is(token, "?");
        choices -= is(token, ":");
        token = step_over(token);
    }
    return token + !ends_block(token);
}

static Body open_body(Walk *w, const Token *first) {
    if (is(first, "{"))
        return (Body){first, walk_block(w, first)};
    mark(w, first, "{");
    const Token *token = first;
    while (is_label(token))
        token = walk_statement(w, token);
    return (Body){first, ends_block(token) ? token : walk_statement(w, token)};
}

/* Where a last statement would be added. */
static const Token *inner_end(Body body) {
    return body.end - is(body.first, "{");
}

static void close_body(Walk *w, Body body, bool is_anchored) {
    if (is_anchored) {
        mark(w, is(body.first, "{") ? first_statement(body.first) : body.first, ANCHOR);
        mark(w, inner_end(body), ANCHOR);
    }
    if (!is(body.first, "{"))
        mark(w, body.end, "}");
}

/* Its jumps are set aside, since the other branches' barriers don't follow them. */
static Branch open_branch(Walk *w, const Token *first) {
    size_t waits = w->waits;
    size_t outer_jumps = w->jumps.count;
    Branch branch = {open_body(w, first)};
    while (w->jumps.count > (w->waits > waits ? 0 : outer_jumps))
        PUSH(w->marks.unit, branch.jumps, w->jumps.items[--w->jumps.count]);
    return branch;
}

static bool goes_on_chain(const Token *token) {
    return is(token, "if") && is(token + 1, "(") && !has_wait(token, skip_group(token + 1));
}

/* A chain of else-ifs gets no braces between its links, since compilers limit nesting. */
static const Token *walk_if(Walk *w, const Token *token) {
    Unit *unit = w->marks.unit;
    size_t waits = w->waits;
    LIST(Branch) branches = {0};
    for (bool has_test = true;; has_test = goes_on_chain(++token)) {
        Branch branch = open_branch(w, has_test ? walk_parentheses(w, token + 1) : token);
        PUSH(unit, branches, branch);
        token = branch.body.end;
        if (!has_test || !is(token, "else"))
            break;
    }
    unsigned ways = 0;
    for (const Branch *branch = branches.items; branch < LIST_END(branches); branch++) {
        for (size_t i = 0; i < branch->jumps.count; i++)
            PUSH(unit, w->jumps, branch->jumps.items[i]);
        if (w->waits > waits)
            ways |= gather_jumps(w, inner_end(branch->body), WAY_ON);
        close_body(w, branch->body, w->waits > waits);
    }
    if (w->waits > waits)
        mark(w, token, PART_WAYS);
    resume_jumps(w, token, ways);
    return token;
}

/* Forgets the jumps that end at a loop or a switch with no barrier. */
static void drop_inner_jumps(Walk *w, size_t first, bool is_loop) {
    size_t count = first;
    for (size_t i = first; i < w->jumps.count; i++) {
        Jump jump = w->jumps.items[i];
        if (jump.way == WAY_RETURN || (jump.way == WAY_CONTINUE && !is_loop))
            w->jumps.items[count++] = jump;
    }
    w->jumps.count = count;
}

/* A loop or a switch. */
static const Token *walk_breakable(Walk *w, const Token *keyword) {
    size_t waits = w->waits;
    bool tests_last = is(keyword, "do");
    bool is_loop = !is(keyword, "switch");
    const Token *first = tests_last ? keyword + 1 : walk_parentheses(w, keyword + 1);
    size_t outer_jumps = w->jumps.count;
    Cases outer = w->cases;
    w->cases = (Cases){is_loop ? 0 : w->depth, w->waits};
    Body body = open_body(w, first);
    unsigned ways = w->cases.ways;
    w->cases = outer;
    const Token *end = tests_last ? walk_plain(w, body.end) : body.end;
    bool runs_once = !is_loop || (tests_last && end == body.end + 5 && is(body.end + 2, "0"));
    if (w->waits > waits)
        ways |= gather_jumps(w, inner_end(body), is_loop ? WAY_CONTINUE : WAY_ON);
    else
        drop_inner_jumps(w, outer_jumps, is_loop);
    ways &= is_loop ? ~(1U << WAY_CONTINUE) : ~0U;
    if (ways && !runs_once)
        mark(w, inner_end(body), LEAVE);
    close_body(w, body, w->waits > waits);
    if (w->waits > waits)
        mark(w, end, PART_WAYS);
    if (ways >> WAY_BREAK & 1)
        mark(w, end, unit_format(w->marks.unit, "if (__ag_way == %d) __ag_way = 0;", WAY_BREAK));
    resume_jumps(w, end, ways & ~(1U << WAY_BREAK));
    return end;
}

static const Token *walk_label(Walk *w, const Token *label) {
    Cases *cases = &w->cases;
    bool is_outermost = is_case(label) && cases->depth && w->depth == cases->depth + 1;
    if (is_outermost && w->waits > cases->waits && w->jumps.count) {
        cases->ways |= gather_jumps(w, label, WAY_ON);
        mark(w, label, LEAVE);
    }
    return skip_label(label);
}

static const Token *walk_unmarked(Walk *w, const Token *first) {
    const Token *token = skip_attributes(first);
    if (is(token, ";")) /* An anchor may come between a `fallthrough` and its case. */
        edit_drop(w->editor, first, token);
    if (is(token, "{"))
        return walk_block(w, token);
    if (is(token, "if"))
        return walk_if(w, token);
    if (is_one_of(spelling(token), "for while do switch"))
        return walk_breakable(w, token);
    if (is_label(token))
        return walk_label(w, token);
    const Token *end = walk_plain(w, token);
    if (is_one_of(spelling(token), "break continue goto return"))
        note_jump(w, token);
    return end;
}

/* A label counts as a statement of its own. */
static const Token *walk_statement(Walk *w, const Token *first) {
    if (++w->depth > MAX_NESTING)
        fail_at(w->marks.unit, first, "the source nests more than %d deep", MAX_NESTING);
    size_t waits = w->waits;
    const Token *end = walk_unmarked(w, first);
    w->depth--;
    if (w->waits > waits || is_label(first)) {
        mark(w, first, ANCHOR);
        mark(w, end, ANCHOR);
    }
    return end;
}

static void walk_function(Walk *w, const Declaration *declaration) {
    const Token *first = first_statement(declaration->body_start);
    w->result = declaration->function->type->base;
    mark(w, first, "int __ag_way __attribute__((unused)) = 0;");
    if (has_result(w))
        mark(w, first,
             unit_format(w->marks.unit, "%s __ag_result __attribute__((unused));",
                         type_name(w->marks.unit, w->result)));
    if (declaration->function->is_kernel)
        mark(w, first, PART_WAYS);
    Text own = NEW_TEXT(w->marks.unit);
    for (size_t i = 0; i < declaration->parameters->list.count; i++) {
        const Variable *parameter = declaration->parameters->list.items[i];
        if (parameter->name && is_array_or_record(parameter->type))
            text_printf(&own, "__AG_OWN(%s);", spelling(parameter->name));
    }
    const Token *last = walk_scope(w, declaration->body_start, own) - 1;
    mark(w, last, ANCHOR);
    if (gather_jumps(w, last, WAY_RETURN))
        mark(w, last, unit_format(w->marks.unit, PART_WAYS " %s;", plain_return(w)));
}

bool anchor_barriers(Editor *editor, const Tree *tree) {
    Walk w = {editor, tree};
    if (!editor->unit->names_half) /* What is added for halves might not nest with this. */
        join_forks(editor, tree);
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++) {
        if (!d->function || !d->body_start || !may_wait(d->name))
            continue;
        if (!w.marks.unit)
            w.marks = edit_begin(editor->unit, editor->tokens);
        walk_function(&w, d);
    }
    for (size_t i = 0; i < w.marks.tokens.count; i++)
        if (w.marks.insertions[i])
            edit_insert_first(editor, &editor->tokens.items[i], w.marks.insertions[i]);
    return w.marks.unit != NULL;
}
