/* PoCL gives all of a group's work-items one copy of a struct argument. A copy for each is slow
 * where the struct is large, so this tells which need it. */
#include "lang/emit/emitter.h"

/* Null for a vector's lanes, and for what only a nameless member has. */
static const Type *type_of_member(const Type *type, const Token *name) {
    for (size_t i = 0; type && type->kind == TYPE_RECORD && i < type->record->members.count; i++) {
        const Member *member = &type->record->members.items[i];
        if (member->name && member->name->symbol == name->symbol)
            return member->type;
    }
    return NULL;
}

static bool is_only_read(const Token *first, const Type *type) {
    const Token *end = first + 1;
    for (;;) {
        if (is(end, ".") && end[1].kind == TOKEN_WORD) {
            type = type && type->kind == TYPE_VECTOR ? type : type_of_member(type, end + 1);
            end += 2;
        } else if (is(end, "[")) {
            type = type && type->kind == TYPE_ARRAY ? type->base : type;
            end = skip_group(end);
        } else if (is(first - 1, "(") && is(end, ")")) {
            first--;
            end++;
        } else {
            return type && type->kind != TYPE_ARRAY && !is_one_of(spelling(first - 1), "& ++ --") &&
                   !is_one_of(spelling(end), "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
        }
    }
}

bool may_change_argument(const Declaration *kernel, const Variable *parameter) {
    if (!kernel->body_start || !parameter->name || parameter->type->qualifiers.is_const)
        return false;
    for (const Token *token = kernel->body_start, *end = skip_group(token); token < end; token++)
        if (token->symbol == parameter->name->symbol && !is_only_read(token, parameter->type))
            return true;
    return false;
}
