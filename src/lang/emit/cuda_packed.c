/* Objects that C++ can't reach in the plain way: those that are less aligned than their types, by
 * packing or by a typedef, and a struct's arrays of no size. */
#include "lang/emit/cuda.h"

#include <inttypes.h>

/* The lvalue that holds this one, or null if it stands alone or a pointer leads to it. */
static const Expr *holder_of(const Expr *place) {
    bool is_part = place->kind == EXPR_MEMBER || place->kind == EXPR_PARENS ||
                   (place->kind == EXPR_INDEX && place->first->type->kind == TYPE_ARRAY);
    return is_part ? place->first : NULL;
}

bool is_misaligned(const Expr *place) {
    uint64_t wanted = natural_alignment(place->type);
    for (const Expr *part = place; part; part = holder_of(part))
        if (alignment_of(part->type) < wanted ||
            (part->kind == EXPR_MEMBER && part->member->alignment < wanted))
            return true;
    return false;
}

/* What an lvalue's address is surely a multiple of, up to its type's own alignment. */
static uint64_t sure_alignment(const Expr *place) {
    uint64_t bits = natural_alignment(place->type);
    for (; holder_of(place); place = holder_of(place))
        bits |= place->kind == EXPR_MEMBER  ? place->member->offset
                : place->kind == EXPR_INDEX ? size_of(place->type)
                                            : 0;
    bits |= alignment_of(place->type);
    return bits & -bits;
}

static bool is_in_sizeless_member(const Expr *place) {
    while (place && !(place->kind == EXPR_MEMBER && is_sizeless_array(place->member->type)))
        place = holder_of(place);
    return place != NULL;
}

bool emit_loose_element(Emitter *e, const Expr *expr) {
    bool is_index = expr->kind == EXPR_INDEX && expr->first->type->kind != TYPE_VECTOR;
    if (!e->in_function || !(is_index || (expr->kind == EXPR_PREFIX && is(expr->token, "*"))) ||
        !is_complete(expr->type) || !is_misaligned(expr) ||
        !(alignment_of(expr->type) < natural_alignment(expr->type) || is_in_sizeless_member(expr)))
        return false;
    text_printf(&e->body.text, "((__cl_loose<%s, %" PRIu64 "> *)((", cuda_type(e->unit, expr->type),
                sure_alignment(expr));
    emit_value(e, expr->first);
    if (is_index) {
        put(e, ") + (");
        emit_value(e, expr->second);
    }
    put(e, ")))->value");
    return true;
}

void emit_sizeless_member(Emitter *e, const Expr *expr) {
    text_printf(&e->body.text, "(*(__cl_unbounded<%s> *)((char *)&",
                cuda_type(e->unit, expr->type->base));
    emit_place(e, expr->first);
    text_printf(&e->body.text, " + %" PRIu64 "))", expr->member->offset);
}

/* Where NVRTC 13 copies a struct from memory and uses one member of the copy, it loads that member
 * as if it were aligned, and the device faults. It gets a copy of words right. */
bool emit_packed_copy(Emitter *e, const Expr *expr) {
    const Type *type = expr->type;
    if (!e->in_function || !expr->is_lvalue || expr->kind == EXPR_SWIZZLE || !is_aggregate(type) ||
        !(is_misaligned(expr) || (type->kind == TYPE_RECORD && type->record->has_packing)))
        return false;
    text_printf(&e->body.text, "__cl_read_words<%" PRIu64 ">(&", sure_alignment(expr));
    emit_place(e, expr);
    put(e, ")");
    return true;
}
