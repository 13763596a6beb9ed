/* Initialisers, with C99's designators and brace elision. */
#include "lang/c/parser.h"

enum { MAX_ELEMENTS = 1 << 24 };

typedef struct Position {
    Init *parent;
    uint64_t index;
} Position;

/* From the braces' own object down to the next part to be initialised. */
typedef LIST(Position) Path;

static void parse_braced(Parser *p, Init *init);

static Position *top(Path *path) {
    return &path->items[path->count - 1];
}

static uint64_t part_count(const Type *type) {
    return type->kind == TYPE_RECORD ? type->record->members.count
           : type->is_unbounded      ? MAX_ELEMENTS
                                     : type->length;
}

static Init *part_at(Parser *p, const Position *position) {
    Init *parent = position->parent;
    const Type *type = parent->type;
    if (position->index >= part_count(type) || position->index >= MAX_ELEMENTS)
        fail_at(p->unit, p->next, "the initialiser goes past the end of %s",
                type_name(p->unit, type));
    if (parent->value)
        fail_at(p->unit, p->next,
                "this overrides a part of an earlier initialiser, which is not supported");
    if (type->kind == TYPE_RECORD && type->record->is_union &&
        parent->children.count != position->index + 1)
        parent->children.count = 0;
    while (parent->children.count <= position->index)
        PUSH(p->unit, parent->children, NULL);
    Init **part = &parent->children.items[position->index];
    if (!*part) {
        *part = NEW(p->unit, Init);
        (*part)->type = type->kind == TYPE_ARRAY
                            ? type->base
                            : type->record->members.items[position->index].type;
        if ((*part)->type->is_unbounded && !(is(p->next, "{") && is(p->next + 1, "}")))
            fail_at(p->unit, p->next, "a flexible array member can't be initialised");
    }
    return *part;
}

static void enter(Parser *p, Path *path) {
    Init *part = part_at(p, top(path));
    if (!is_array_or_record(part->type))
        fail_at(p->unit, p->next, "%s has no parts to designate", type_name(p->unit, part->type));
    PUSH(p->unit, *path, (Position){part, 0});
}

static void step(Path *path) {
    for (;; path->count--) {
        Position *position = top(path);
        const Type *type = position->parent->type;
        position->index = type->kind == TYPE_RECORD && type->record->is_union ? part_count(type)
                                                                              : position->index + 1;
        if (position->index < part_count(type) || path->count == 1)
            return;
    }
}

static void designate_member(Parser *p, Path *path, const Token *name) {
    for (;; enter(p, path)) {
        const Type *type = top(path)->parent->type;
        const Member *member = member_toward(p->unit, type, name);
        top(path)->index = (uint64_t)(member - type->record->members.items);
        if (member->name)
            return;
    }
}

static void parse_designators(Parser *p, Path *path) {
    for (path->count = 1;; enter(p, path)) {
        if (accept(p, ".")) {
            designate_member(p, path, expect_name(p));
        } else {
            const Token *open = expect(p, "[");
            if (top(path)->parent->type->kind != TYPE_ARRAY)
                fail_at(p->unit, open, "only an array takes an index");
            top(path)->index = parse_constant(p);
            expect(p, "]");
        }
        if (accept(p, "="))
            return;
    }
}

static bool takes_string(const Type *type, const Expr *value) {
    return value->kind == EXPR_STRING && type->kind == TYPE_ARRAY && is_integer(type->base) &&
           size_of(type->base) == 1;
}

static bool takes_whole(const Type *type, const Expr *value) {
    return !is_array_or_record(type) || takes_string(type, value) ||
           (type->kind == TYPE_RECORD && type->record == value->type->record);
}

static void set_value(Parser *p, Init *init, Expr *value) {
    *init = (Init){.type = init->type};
    if (!takes_string(init->type, value)) {
        init->value = convert(p->unit, value, init->type);
        return;
    }
    for (uint64_t i = 0; i < value->type->length && i < part_count(init->type); i++)
        part_at(p, &(Position){init, i})->value = make_integer(
            p->unit, value->token, init->type->base->scalar, (uint64_t)value->bytes[i]);
}

static void parse_parts(Parser *p, Init *init) {
    Path path = {0};
    PUSH(p->unit, path, (Position){init, 0});
    while (!is(p->next, "}")) {
        if (is(p->next, ".") || is(p->next, "["))
            parse_designators(p, &path);
        if (is(p->next, "{")) {
            parse_braced(p, part_at(p, top(&path)));
        } else {
            Expr *value = parse_assignment(p);
            if (!init->children.count && takes_string(init->type, value)) {
                set_value(p, init, value);
                accept(p, ",");
                return;
            }
            while (!takes_whole(part_at(p, top(&path))->type, value))
                enter(p, &path);
            set_value(p, part_at(p, top(&path)), value);
        }
        step(&path);
        if (!accept(p, ","))
            return;
    }
}

static void parse_lanes(Parser *p, Init *init, const Token *open) {
    Exprs parts = {0};
    for (bool more = !is(p->next, "}"); more; more = accept(p, ",") && !is(p->next, "}")) {
        Expr *part = parse_assignment(p);
        PUSH(p->unit, parts, part);
    }
    if (parts.count > 1 && init->type->kind != TYPE_VECTOR)
        fail_at(p->unit, open, "%s takes one value", type_name(p->unit, init->type));
    if (parts.count)
        set_value(p, init,
                  parts.count == 1 ? parts.items[0]
                                   : make_vector(p->unit, open, init->type, parts));
}

static void parse_braced(Parser *p, Init *init) {
    const Token *open = expect(p, "{");
    descend(p);
    *init = (Init){.type = init->type};
    if (is_array_or_record(init->type))
        parse_parts(p, init);
    else
        parse_lanes(p, init, open);
    p->nesting--;
    expect(p, "}");
}

enum { HAS_THREE_LANES = 1, HAS_NONZERO = 2, HAS_RUN_TIME_VALUE = 4 };

static unsigned value_traits(const Expr *value) {
    if (value->is_constant || value->is_constant_float)
        return value->value ? HAS_NONZERO : 0;
    unsigned traits = 0;
    switch (value->kind) {
    case EXPR_VECTOR:
        for (size_t i = 0; i < value->parts.count; i++)
            traits |= value_traits(value->parts.items[i]);
        return traits;
    case EXPR_BINARY: return value_traits(value->first) | value_traits(value->second);
    case EXPR_CAST:
    case EXPR_PARENS:
    case EXPR_PREFIX:
    case EXPR_SWIZZLE:
    case EXPR_MEMBER:
    case EXPR_INDEX: return value_traits(value->first);
    case EXPR_VARIABLE: return value->is_fixed ? HAS_NONZERO : HAS_RUN_TIME_VALUE;
    case EXPR_CALL:
    case EXPR_BUILTIN: return HAS_RUN_TIME_VALUE;
    default: return HAS_NONZERO;
    }
}

static unsigned initializer_traits(const Init *init) {
    if (!init)
        return 0;
    unsigned traits = init->value ? value_traits(init->value) : 0;
    for (size_t i = 0; i < init->children.count; i++)
        traits |= initializer_traits(init->children.items[i]);
    bool has_three = init->type->kind == TYPE_VECTOR && init->type->length == 3;
    return traits | (has_three ? HAS_THREE_LANES : 0);
}

/* NVIDIA's OpenCL stores the vectors of three in a constant initialiser with no padding, and reads
 * them with it. That holds for a private variable too. */
static void warn_of_lost_padding(Unit *unit, const Token *at, const Init *init) {
    if (is_nvidias_opencl(unit->request->target) && is_array_or_record(init->type) &&
        initializer_traits(init) == (HAS_THREE_LANES | HAS_NONZERO))
        warn_at(
            unit, at,
            "NVIDIA's OpenCL may read wrong values from this initialiser, since it has vectors of 3; use vectors of 4");
}

Init *parse_initializer(Parser *p, const Type *type) {
    const Token *start = p->next;
    Init *init = NEW(p->unit, Init);
    init->type = type;
    if (is(start, "{"))
        parse_braced(p, init);
    else
        set_value(p, init, parse_assignment(p));
    if (type->is_unbounded)
        init->type = array_of(p->unit, start, type->base, init->children.count, false);
    warn_of_lost_padding(p->unit, start, init);
    return init;
}

Expr *parse_literal(Parser *p, const Token *token, const Type *type) {
    const Init *init = parse_initializer(p, type);
    Expr *literal = new_expr(p->unit, EXPR_COMPOUND, token, init->type, NULL, NULL);
    literal->init = init;
    literal->is_lvalue = true;
    return literal;
}
