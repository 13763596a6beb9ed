/* Makes a function's graph from its body. Every expression that is a pointer gets its node. */
#include "lang/cpp/opencl/output.h"

/* A place: its space, as a node or as bits, and the node of its value. That may be null. */
typedef struct Site {
    Node *region;
    unsigned spaces;
    Node *content;
} Site;

typedef struct Inference {
    Graph graph;
    Output *output;
    Node *operand; /* the old value in an EXPR_UPDATE */
    Site whole;    /* for EXPR_DESTINATION */
} Inference;

static Node *infer_value(Inference *in, Expr *expr);
static Site infer_place(Inference *in, Expr *expr);
static void infer_build(Inference *in, Expr *expr, Site to);
static void infer_statements(Inference *in, const Stmt *first);

/* A class with no pointers may be the base of one that has some. */
static bool has_content(const Type *type) {
    return type_holds_pointers(type) || innermost(type)->kind == TYPE_RECORD;
}

static Node *pointer_to(Inference *in, Site site) {
    Graph *g = &in->graph;
    Node *pointer = graph_node(g, 0);
    merge(g, follow(g, pointer, region_edge),
          site.region ? site.region : graph_node(g, site.spaces));
    if (site.content)
        merge(g, follow(g, pointer, target_edge), site.content);
    return pointer;
}

static Node *noted(Inference *in, Node *pointer, Space bit) {
    root_of(follow(&in->graph, pointer, region_edge))->spaces |= bit;
    return pointer;
}

/* ---- Places --------------------------------------------------------------------------------- */

static Site variable_site(Inference *in, Variable *variable) {
    Graph *g = &in->graph;
    Storing *storing = storing_of(in->output, variable);
    if (variable->residence != IN_THREAD)
        return (Site){NULL, storing->space,
                      type_holds_pointers(variable->type) ? unknown_node(g) : NULL};
    if (!storing->node && (variable->is_indirect || has_content(variable->type)))
        storing->node = graph_node(g, 0);
    if (variable->is_indirect || is_data_pointer(variable->type))
        follow(g, storing->node, region_edge);
    return (Site){NULL, SPACE_PRIVATE, storing->node};
}

static Site field_site(Inference *in, Site site, const Field *field) {
    Graph *g = &in->graph;
    if (field->is_base || (g->r->world->casts_to_holders && !type_holds_pointers(field->type)))
        return site;
    if (!site.content || !type_holds_pointers(field->type))
        site.content = NULL;
    else
        site.content = field->owner->is_union ? merge(g, site.content, unknown_node(g))
                                              : follow(g, site.content, field);
    return site;
}

static void infer_any(Inference *in, Expr *expr) {
    if (expr && expr->category == PRVALUE)
        infer_value(in, expr);
    else if (expr)
        infer_place(in, expr);
}

static Site infer_place(Inference *in, Expr *expr) {
    Graph *g = &in->graph;
    Site site;
    switch (expr->kind) {
    case EXPR_VARIABLE: return variable_site(in, expr->variable);
    case EXPR_FIELD: return field_site(in, infer_place(in, expr->first), expr->field);
    case EXPR_SEQUENCE: infer_any(in, expr->first); return infer_place(in, expr->second);
    case EXPR_DEREFERENCE: {
        Node *pointer = infer_value(in, expr->first);
        if (!pointer) /* A function lies in no space. */
            return (Site){0};
        return (Site){follow(g, pointer, region_edge), 0,
                      has_content(expr->type) ? follow(g, pointer, target_edge) : NULL};
    }
    case EXPR_TEMPORARY:
        site = variable_site(in, expr->variable);
        if (expr->first)
            infer_build(in, expr->first, site);
        infer_any(in, expr->second);
        return site;
    case EXPR_ASSIGN:
        site = infer_place(in, expr->first);
        merge(g, site.content, infer_value(in, expr->second));
        return site;
    default:
        infer_any(in, expr->second);
        site = infer_place(in, expr->first);
        in->operand = site.content;
        infer_value(in, expr->third);
        return site;
    }
}

/* ---- Values --------------------------------------------------------------------------------- */

static Node *copy_of(Node **copies, Node *port) {
    return port ? copies[root_of(port)->port - 1] : NULL;
}

const Variable *literal_behind(const Expr *pointer) {
    while (pointer->kind == EXPR_CONVERT || pointer->kind == EXPR_ADDRESS)
        pointer = pointer->first;
    return pointer->kind == EXPR_VARIABLE && pointer->variable->is_literal ? pointer->variable
                                                                           : NULL;
}

/* `to` is where a function with a destination builds its result. */
static Node *infer_call(Inference *in, Expr *call, Site to) {
    Graph *g = &in->graph;
    Function *function = call->function;
    if (function->opencl_name) {
        for (size_t i = 0; i < call->arguments.count; i++)
            if (!literal_behind(call->arguments.items[i]))
                infer_value(in, call->arguments.items[i]);
        return NULL;
    }
    const Summary *callee = summary_of(in->output, function);
    Node **copies = table_find(g->r, call, g->summary);
    if (!copies) {
        *table_entry(g->r, call, g->summary) = copies = copy_ports(g, callee);
        ADD(g->r, g->summary->calls, call);
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        Node *argument = infer_value(in, call->arguments.items[i]);
        g->at = is_built_in(call->at) ? g->at : call->at;
        merge(g, copy_of(copies, function->inputs.items[i]->storing->node), argument);
    }
    if (function->destination)
        merge(g, copy_of(copies, function->destination->storing->node), pointer_to(in, to));
    return copy_of(copies, callee->result);
}

/* Pointers that are reached through another type can't be followed. */
static Node *reinterpreted(Inference *in, const Expr *pointer, const Type *type) {
    Graph *g = &in->graph;
    if (has_content(pointer->type->base) || g->r->world->casts_to_holders)
        merge(g, follow(g, pointer->node, target_edge), unknown_node(g));
    return pointer_to(in, (Site){region_of(pointer->node), 0,
                                 type_holds_pointers(type->base) ? unknown_node(g) : NULL});
}

static Node *infer_conversion(Inference *in, Expr *expr) {
    Graph *g = &in->graph;
    if (expr->type->kind == TYPE_VOID) {
        infer_any(in, expr->first);
        return NULL;
    }
    Node *operand = infer_value(in, expr->first);
    if (makes_pointer(expr)) {
        const Expr *origin = pointer_behind(expr->first);
        return origin ? reinterpreted(in, origin, expr->type) : unknown_node(g);
    }
    if (is_data_pointer(expr->type))
        return expr->keeps_shape ? operand : reinterpreted(in, expr->first, expr->type);
    if (operand)
        noted(in, operand, is_bool(expr->type) ? SPACE_TESTED : SPACE_EXAMINED);
    if (operand && !is_bool(expr->type) && g->r->world->makes_pointers)
        merge(g, operand, unknown_node(g));
    return NULL;
}

/* Pointers into two spaces can be tested for equality as they are. */
static void infer_binary(Inference *in, Expr *expr) {
    Node *left = infer_value(in, expr->first);
    Node *right = infer_value(in, expr->second);
    if (!left || !right)
        return;
    if (expr->first->kind == EXPR_CONSTANT || expr->second->kind == EXPR_CONSTANT) {
        noted(in, merge(&in->graph, left, right), SPACE_TESTED);
    } else if (expr->kind == EXPR_DISTANCE || !is_one_of(expr->op, "== !=")) {
        merge(&in->graph, region_of(left), region_of(right));
    } else {
        noted(in, left, SPACE_EXAMINED);
        noted(in, right, SPACE_EXAMINED);
    }
}

/* In `(&s.first)[i]`, members serve as an array, so their pointers can't be told apart. */
static Node *infer_offset(Inference *in, Expr *expr) {
    Expr *place = expr->first->kind == EXPR_ADDRESS ? expr->first->first : NULL;
    if (place && place->kind == EXPR_FIELD && type_holds_pointers(place->type))
        merge(&in->graph, infer_place(in, place->first).content, unknown_node(&in->graph));
    Node *pointer = infer_value(in, expr->first);
    infer_value(in, expr->second);
    return pointer;
}

static Node *infer_scalar(Inference *in, Expr *expr) {
    Graph *g = &in->graph;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        if (!is_data_pointer(expr->type))
            return NULL;
        return expr->bits ? unknown_node(g) : noted(in, graph_node(g, 0), SPACE_NULLED);
    case EXPR_LOAD: return infer_place(in, expr->first).content;
    case EXPR_UPDATE: return infer_place(in, expr).content;
    case EXPR_ADDRESS:
        return expr->first->type->kind == TYPE_FUNCTION
                   ? NULL
                   : pointer_to(in, infer_place(in, expr->first));
    case EXPR_DESTINATION: return pointer_to(in, in->whole);
    case EXPR_OPERAND: return in->operand;
    case EXPR_CONVERT: return infer_conversion(in, expr);
    case EXPR_CALL: return infer_call(in, expr, (Site){0});
    case EXPR_INITIALISE: infer_build(in, expr->second, infer_place(in, expr->first)); return NULL;
    case EXPR_BLOCK:
        infer_statements(in, expr->body);
        return expr->first ? infer_value(in, expr->first) : NULL;
    case EXPR_SEQUENCE: infer_any(in, expr->first); return infer_value(in, expr->second);
    case EXPR_UNARY: return infer_value(in, expr->first);
    case EXPR_OFFSET: return infer_offset(in, expr);
    case EXPR_CONDITIONAL: {
        infer_value(in, expr->first);
        Node *yes = infer_value(in, expr->second);
        return merge(g, yes, infer_value(in, expr->third));
    }
    case EXPR_BINARY:
    case EXPR_DISTANCE: infer_binary(in, expr); return NULL;
    default: infer_place(in, expr); return NULL;
    }
}

static Node *infer_value(Inference *in, Expr *expr) {
    Graph *g = &in->graph;
    g->at = is_built_in(expr->at) ? g->at : expr->at;
    if (is_compound(expr->type)) {
        Site temporary = {NULL, SPACE_PRIVATE,
                          type_holds_pointers(expr->type) ? graph_node(g, 0) : NULL};
        infer_build(in, expr, temporary);
        return temporary.content;
    }
    Node *node = infer_scalar(in, expr);
    if (!is_data_pointer(expr->type))
        return NULL;
    node = merge(g, node, expr->node);
    expr->node = node ? node : graph_node(g, 0);
    follow(g, expr->node, region_edge);
    return expr->node;
}

static void infer_list(Inference *in, const Expr *list, Site to) {
    Site outer = in->whole;
    for (const Part *part = list->parts.items; part < LIST_END(list->parts); part++) {
        in->whole = part->sees_whole ? to : outer;
        if (part->value)
            infer_build(in, part->value, part->field ? field_site(in, to, part->field) : to);
    }
    in->whole = outer;
    if (list->first)
        infer_build(in, list->first, to);
}

static void infer_build(Inference *in, Expr *expr, Site to) {
    Node *value = NULL;
    switch (is_compound(expr->type) ? expr->kind : EXPR_CONSTANT) {
    case EXPR_CONSTANT: value = infer_value(in, expr); break;
    case EXPR_LOAD: value = infer_place(in, expr->first).content; break;
    case EXPR_CALL: value = infer_call(in, expr, to); break;
    case EXPR_ZERO: break;
    case EXPR_LIST: infer_list(in, expr, to); break;
    case EXPR_OVERLAY:
        infer_build(in, expr->first, to);
        infer_build(in, expr->second, to);
        break;
    case EXPR_SEQUENCE:
        infer_any(in, expr->first);
        infer_build(in, expr->second, to);
        break;
    case EXPR_BLOCK:
        infer_statements(in, expr->body);
        infer_build(in, expr->first, to);
        break;
    case EXPR_CONDITIONAL:
        infer_value(in, expr->first);
        infer_build(in, expr->second, to);
        infer_build(in, expr->third, to);
        break;
    default: value = infer_place(in, expr).content; break;
    }
    if (type_holds_pointers(expr->type))
        merge(&in->graph, to.content, value);
}

/* ---- Functions ------------------------------------------------------------------------------ */

static void infer_statements(Inference *in, const Stmt *first) {
    for (const Stmt *statement = first; statement; statement = statement->next) {
        const Stmt *s = statement;
        for (; s && (s == statement || s->kind == STMT_IF); s = s->other) {
            Site site = s->kind == STMT_VARIABLE ? variable_site(in, s->variable) : (Site){0};
            if (s->kind == STMT_VARIABLE && s->expr)
                infer_build(in, s->expr, site);
            else if (s->kind == STMT_RETURN && s->expr)
                merge(&in->graph, in->graph.summary->result, infer_value(in, s->expr));
            else
                infer_any(in, s->expr);
            infer_statements(in, s->body);
            infer_any(in, s->step);
        }
        infer_statements(in, s);
    }
}

/* What the host gives a kernel lies in global memory. */
static void infer_input(Inference *in, Variable *input, bool is_hosts) {
    Graph *g = &in->graph;
    Node *node = variable_site(in, input).content;
    if (is_hosts && is_data_pointer(input->type))
        merge(g, node,
              pointer_to(in,
                         (Site){NULL, SPACE_GLOBAL,
                                type_holds_pointers(input->type->base) ? unknown_node(g) : NULL}));
    else if (is_hosts && type_holds_pointers(input->type))
        merge(g, node, unknown_node(g));
}

static void note_mixing(Summary *summary) {
    for (size_t i = 0; i < summary->nodes.count; i++) {
        const Node *node = summary->nodes.items[i];
        if (node->merged || !node->mixed_at)
            continue;
        if (node->spaces & SPACE_CONSTANT)
            summary->mixes_constant = node->mixed_at;
        if (node->spaces & (SPACE_PRIVATE | SPACE_LOCAL))
            summary->mixes_others = node->mixed_at;
    }
    for (size_t i = 0; i < summary->calls.count; i++) {
        const Summary *callee = summary->calls.items[i]->function->summary;
        summary->mixes_constant =
            callee->mixes_constant ? callee->mixes_constant : summary->mixes_constant;
        summary->mixes_others = callee->mixes_others ? callee->mixes_others : summary->mixes_others;
    }
}

typedef struct Study {
    Output *output;
    Function *function;
} Study;

static void infer_function(Reader *r, void *user) {
    const Study *study = user;
    Function *function = study->function;
    Summary *summary = function->summary;
    Inference in = {{r, summary, function->at}, study->output};
    Graph *g = &in.graph;
    for (size_t i = 0; i < function->callees.count; i++)
        if (!function->callees.items[i]->opencl_name)
            summary_of(in.output, function->callees.items[i]);
    for (size_t i = 0; i < function->inputs.count; i++)
        infer_input(&in, function->inputs.items[i], function->marks & MARK_KERNEL);
    Node *destination =
        function->destination ? variable_site(&in, function->destination).content : NULL;
    if (!function->destination && type_holds_pointers(function->result))
        summary->result = graph_node(g, 0);
    if (is_data_pointer(function->result))
        follow(g, summary->result, region_edge);
    infer_statements(&in, function->body);
    for (size_t i = 0; i < function->inputs.count; i++)
        expose(g, function->inputs.items[i]->storing->node);
    expose(g, destination);
    expose(g, summary->result);
    expose(g, summary->unknown);
    note_mixing(summary);
}

Summary *summary_of(Output *output, Function *function) {
    function->summary = function->summary ? function->summary : MAKE(&output->r, Summary);
    demand(&output->r, &function->summary->progress, infer_function, &(Study){output, function});
    return function->summary;
}
