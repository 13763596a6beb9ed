/* Values, in the order in which C++17 evaluates them. */
#include "lang/cpp/opencl/emitter.h"
#include "lang/cpp/opencl/trades.h"

#include <inttypes.h>

/* Longer text goes into a variable. That keeps the work linear, and within compilers' limits. */
enum { LONGEST_TEXT = 400 };

Space space_of(const Emitter *e, const Expr *expr) {
    return is_data_pointer(expr->type) ? space_in(e->output, e->version, expr->node) : SPACE_GLOBAL;
}

const char *new_local(Emitter *e, const char *type) {
    const char *name = unique_name(e->output, 't', NULL);
    text_printf(&e->locals, " %s %s = 0;", type, name);
    return name;
}

const char *local_for(Emitter *e, const Expr *expr) {
    return is_compound(expr->type)
               ? temporary_place(e, expr->type).text
               : new_local(e, value_type_name(e->output, expr->type, space_of(e, expr)));
}

const char *kept(Emitter *e, const Expr *expr, const char *text) {
    if (expr->kind == EXPR_CONSTANT || (*text == 't' && is_identifier(text)))
        return text;
    const char *name = local_for(e, expr);
    say(e, "%s = %s;", name, text);
    return name;
}

/* ---- Stores --------------------------------------------------------------------------------- */

/* All of a warp's threads read before any of them writes, and write before any goes on. */
static void meet_warp(Emitter *e, const Token *at) {
    e->printing->has_company = true;
    say_together(e, at, "__cl_group_meet();");
}

void keep_in_step(Emitter *e, const Expr *expr) {
    if (!trades(e->output, e->version, expr))
        return;
    e->printing->has_company = true;
    if (trade_meets(e->output, e->version, expr))
        say_together(e, expr->at, "__cl_group_meet();");
    else if (may_need_lockstep(e->output))
        warn_at(
            e->output->r.unit, expr->at,
            "if this counts on a warp's threads running in step, put __syncwarp() between their reads and their writes");
    else if (expr->category == PRVALUE) /* A compiler that unrolls must not read ahead. */
        say(e, "mem_fence(CLK_LOCAL_MEM_FENCE);");
}

Place write_store(Emitter *e, const Expr *expr, bool is_kept, const char **old) {
    bool is_volatile_shared = store_meets(e->output, e->version, expr->first);
    bool meets = is_volatile_shared || trade_meets(e->output, e->version, expr->first);
    if (!is_volatile_shared)
        keep_in_step(e, expr->first);
    const Expr *source = expr->second;
    bool has_source = expr->kind != EXPR_UPDATE || source;
    const char *value = has_source ? write_value(e, source) : NULL;
    if (has_source && (expr->first->has_effects || meets))
        value = kept(e, source, value);
    Place place = write_place(e, expr->first, is_kept || meets || old);
    if (expr->kind == EXPR_UPDATE) {
        source = expr->third;
        e->operands[0] = load_from(e, place, space_of(e, source));
        e->operands[1] = value;
        if (old)
            *old = e->operands[0] = kept(e, source, e->operands[0]);
        value = write_value(e, source);
        value = meets ? kept(e, source, value) : value;
    }
    if (meets)
        meet_warp(e, expr->at);
    store_in(e, place, value, space_of(e, source));
    if (meets)
        meet_warp(e, expr->at);
    return place;
}

/* ---- Conditions ----------------------------------------------------------------------------- */

static const char *conditional_value(Emitter *e, const Expr *expr) {
    bool is_logical = expr->kind == EXPR_BINARY;
    const char *test = write_value(e, expr->first);
    const char *condition = is_logical && *expr->op == '|' ? TEXT(e, "!%s", test) : test;
    Branch branch = open_branch(e, expr->at, condition,
                                needs_lockstep(e, expr->second) || needs_lockstep(e, expr->third));
    e->conditions++;
    const char *yes = write_value(e, expr->second);
    bool is_simple = branch.written == e->body.text.length;
    const char *result = unique_name(e->output, 't', NULL);
    say(e, "%s = %s;", result, yes);
    turn_branch(e, &branch);
    const char *no = is_logical ? (*expr->op == '|' ? "1" : "0") : write_value(e, expr->third);
    e->conditions--;
    if (is_simple && drop_empty_branch(e, &branch))
        return is_logical ? TEXT(e, "(%s %s %s)", test, expr->op, yes)
                          : TEXT(e, "(%s ? %s : %s)", test, yes, no);
    text_printf(&e->locals, " %s %s = 0;",
                value_type_name(e->output, expr->type, space_of(e, expr)), result);
    say(e, "%s = %s;", result, no);
    close_branch(e, &branch);
    return result;
}

/* With a null `to`, only for the effects. */
static void conditional_build(Emitter *e, const Expr *expr, const Place *to) {
    Branch branch = open_branch(e, expr->at, write_value(e, expr->first),
                                needs_lockstep(e, expr->second) || needs_lockstep(e, expr->third));
    e->conditions++;
    for (int side = 0; side < 2; side++) {
        if (side)
            turn_branch(e, &branch);
        if (to)
            write_build(e, side ? expr->third : expr->second, *to);
        else
            write_effects(e, side ? expr->third : expr->second);
    }
    e->conditions--;
    close_branch(e, &branch);
}

/* Its value is built in `to`, or returned if it `is_wanted`. Its variables end with it. */
static const char *write_block_expression(Emitter *e, const Expr *block, const Place *to,
                                          bool is_wanted) {
    size_t cleanups = e->cleanups.count;
    const char *text = NULL;
    write_statements(e, block->body);
    if (to)
        write_build(e, block->first, *to);
    else if (is_wanted)
        text = kept(e, block, write_value(e, block->first));
    else if (block->first)
        write_effects(e, block->first);
    end_variables(e, cleanups);
    return text;
}

/* ---- Scalars -------------------------------------------------------------------------------- */

static const char *binary_value(Emitter *e, const Expr *expr) {
    const Expr *earlier = expr->is_reversed ? expr->second : expr->first;
    const Expr *later = expr->is_reversed ? expr->first : expr->second;
    const char *first = write_value(e, earlier);
    first = later->has_effects ? kept(e, earlier, first) : first;
    const char *second = write_value(e, later);
    return binary_text(e, expr, expr->is_reversed ? second : first,
                       expr->is_reversed ? first : second);
}

static const char *loaded_value(Emitter *e, const Expr *expr) {
    const char *text = load_from(e, write_place(e, expr->first, false), space_of(e, expr));
    return expr->first->type->cv & CV_VOLATILE ? kept(e, expr, text) : text;
}

static const char *value_text(Emitter *e, const Expr *expr) {
    const char *text = NULL;
    switch (expr->kind) {
    case EXPR_CONSTANT: return constant_text(e, expr);
    case EXPR_LOAD: return loaded_value(e, expr);
    case EXPR_ADDRESS: return address_of(e, write_place(e, expr->first, false), space_of(e, expr));
    case EXPR_DESTINATION: return address_of(e, *e->whole, space_of(e, expr));
    case EXPR_OPERAND: return e->operands[expr->bits];
    case EXPR_CONVERT: return conversion_text(e, expr, write_value(e, expr->first));
    case EXPR_UNARY: return TEXT(e, "(%s%s)", expr->op, write_value(e, expr->first));
    case EXPR_BINARY:
        return is_one_of(expr->op, "&& ||") ? conditional_value(e, expr) : binary_value(e, expr);
    case EXPR_OFFSET:
    case EXPR_DISTANCE: return binary_value(e, expr);
    case EXPR_CONDITIONAL: return conditional_value(e, expr);
    case EXPR_CALL: return write_call(e, expr, NULL, true);
    case EXPR_SEQUENCE: write_effects(e, expr->first); return write_value(e, expr->second);
    case EXPR_UPDATE: write_store(e, expr, true, &text); return text;
    default: return write_block_expression(e, expr, NULL, true);
    }
}

const char *write_value(Emitter *e, const Expr *expr) {
    if (is_compound(expr->type) && expr->kind != EXPR_LOAD &&
        (expr->kind != EXPR_CALL || expr->function->destination)) {
        Place temporary = temporary_place(e, expr->type);
        write_build(e, expr, temporary);
        return temporary.text;
    }
    const char *text = value_text(e, expr);
    return strlen(text) > LONGEST_TEXT ? kept(e, expr, text) : text;
}

void write_effects(Emitter *e, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_ASSIGN:
    case EXPR_UPDATE: write_store(e, expr, false, NULL); return;
    case EXPR_INITIALISE: write_build(e, expr->second, write_place(e, expr->first, true)); return;
    case EXPR_CONDITIONAL: conditional_build(e, expr, NULL); return;
    case EXPR_SEQUENCE:
        write_effects(e, expr->first);
        write_effects(e, expr->second);
        return;
    case EXPR_CONSTANT: keep_in_step(e, expr); return;
    case EXPR_CONVERT: write_effects(e, expr->first); return;
    case EXPR_BLOCK: write_block_expression(e, expr, NULL, false); return;
    default: break;
    }
    if (expr->kind == EXPR_CALL && !expr->function->destination)
        write_call(e, expr, NULL, false);
    else if (expr->category == PRVALUE)
        write_value(e, expr);
    else
        write_place(e, expr, false);
}

/* ---- Classes and arrays --------------------------------------------------------------------- */

static void build_list(Emitter *e, const Expr *list, Place to) {
    const Place *outer = e->whole;
    for (size_t i = 0; i < list->parts.count; i++) {
        const Part *part = &list->parts.items[i];
        e->whole = part->sees_whole ? &to : outer;
        if (part->value)
            write_build(e, part->value,
                        part->field ? field_place(e, to, part->field)
                                    : element_place(e, to, TEXT(e, "%zu", i)));
    }
    e->whole = outer;
    if (!list->first)
        return;
    const char *index = new_local(e, "long");
    size_t temporaries = e->temporaries.count;
    say(e, "for (%s = %zu; %s < %" PRIu64 "; %s++) {", index, list->parts.count, index,
        list->type->length, index);
    e->depth++;
    write_build(e, list->first, element_place(e, to, index));
    end_temporaries(e, temporaries);
    e->depth--;
    say(e, "}");
}

void write_build(Emitter *e, const Expr *expr, Place to) {
    to.type = with_cv(&e->output->r, expr->type, to.type->cv & CV_VOLATILE);
    switch (is_compound(expr->type) ? expr->kind : EXPR_LOAD) {
    case EXPR_ZERO:
        store_in(e, to, TEXT(e, "(%s){0}", object_type(e->output, expr->type)), 0);
        break;
    case EXPR_LIST: build_list(e, expr, to); break;
    case EXPR_OVERLAY:
        write_build(e, expr->first, to);
        write_build(e, expr->second, to);
        break;
    case EXPR_SEQUENCE:
        write_effects(e, expr->first);
        write_build(e, expr->second, to);
        break;
    case EXPR_CONDITIONAL: conditional_build(e, expr, &to); break;
    case EXPR_BLOCK: write_block_expression(e, expr, &to, false); break;
    default:
        if (expr->kind == EXPR_CALL && expr->function->destination)
            write_call(e, expr, &to, false);
        else
            store_in(e, to, write_value(e, expr), space_of(e, expr));
    }
}
