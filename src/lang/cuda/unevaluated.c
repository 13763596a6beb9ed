/* Under nvcc, decltype, sizeof and type traits see the host's functions too. NVRTC never gets
 * those, so such code may come out otherwise with no error. */
#include "lang/cuda/cuda.h"
#include "lang/pp/preprocessor.h"

static const char traits_of_operations[] =
    "is_trivial* is_pod* is_aggregate* is_constructible* is_default_constructible* is_copy_* is_move_* "
    "is_assignable* is_convertible* is_invocable* __is_trivial* __is_pod __has_trivial_*";

static const Outline *class_that_loses_operations(const Outline *outline) {
    const Outline *found = outline->loses_operations && !outline->fault ? outline : NULL;
    for (size_t i = 0; i < outline->parts.count && !found; i++)
        found = class_that_loses_operations(outline->parts.items[i]);
    return found;
}

/* Whether the host has a variable of that name in a namespace or a class, and the device another.
 */
static bool may_be_hidden(const Token *name) {
    return name->symbol->hides_for_host && is_declared(name) &&
           !is_one_of(spelling(name - 1), ". -> ::");
}

/* Returns its end. */
static const Token *check_operand(Unit *unit, const Token *keyword) {
    const Token *end = is(keyword + 1, "(") ? skip_group(keyword + 1) : keyword + 2;
    for (const Token *token = keyword + 1; token < end; token++)
        if (may_be_hidden(token) ||
            (token->symbol->is_hosts &&
             (is(token + 1, "(") || (is(token - 1, "::") && is(token + 1, ")")))))
            warn_at(unit, token,
                    "'%s' is declared for the host only, which %s sees under nvcc and not here",
                    spelling(token), spelling(keyword));
    return end;
}

static bool is_plain_enum(const Outline *outline) {
    return outline->members && is(outline->tag_keyword, "enum") && !outline->has_bases &&
           !is_one_of(spelling(outline->tag_keyword + 1), "class struct") &&
           !is_built_in(outline->members);
}

static bool asks_nvrtc_for_underlying_type(const Token *token) {
    return is(token, "__underlying_type") ||
           (is(token, "cuda") && is(token + 1, "::") && is(token + 2, "std") &&
            is(token + 3, "::") && starts_with(spelling(token + 4), "underlying_type"));
}

/* Whether it starts an object, as in `T a;`, `T a = {1}` or `T()`. With no constructors left the
 * class is a plain struct, so NVRTC takes those, where nvcc refuses them. nvcc does let an object
 * that is no thread's own have an empty constructor of the host's. */
static bool skips_constructor(const Outline *outline, const Token *type) {
    if (!type->symbol->is_left_unbuilt || has_word(type - 2, type, "__shared__ . ->"))
        return false;
    bool is_in_function = outline->body && type > outline->body;
    if (!is_in_function && (is_function(outline) || outline->members || outline->is_extern ||
                            !(outline->is_for_device || outline->is_in_constant_memory)))
        return false;
    bool is_threads = is_in_function && !has_word(type - 2, type, "static");
    const Token *next = type + 1 + (type[1].kind == TOKEN_WORD);
    if (next == type + 1 && is(next, "("))
        return is(next + 1, ")");
    if (is(next, "{") || (is(next, "=") && is(next + 1, "{")))
        return true;
    return next > type + 1 && is_one_of(spelling(next), "; [") &&
           (is_threads || type->symbol->loses_busy_default);
}

void warn_of_unseen_functions(Unit *unit, Outlines kept) {
    const Outline *loser = NULL;
    bool has_plain_enum = false;
    for (size_t i = 0; i < kept.count; i++)
        has_plain_enum |= is_plain_enum(kept.items[i]);
    for (size_t i = 0; i < kept.count && !loser; i++)
        loser = class_that_loses_operations(kept.items[i]);
    for (Outline **each = kept.items; each < LIST_END(kept); each++) {
        const Token *checked = (*each)->entity.first;
        for (const Token *token = checked; token < (*each)->entity.end && !is_built_in(token);
             token++) {
            if (token->kind != TOKEN_WORD || is_dropped(token))
                continue;
            if (token >= checked && (is(token, "decltype") || is(token, "sizeof")))
                checked = check_operand(unit, token);
            if (skips_constructor(*each, token))
                warn_at(
                    unit, token,
                    "the constructor of %s is for the host only, so it doesn't run; mark it __device__",
                    spelling(token));
            if (has_plain_enum && asks_nvrtc_for_underlying_type(token))
                warn_at(unit, token,
                        "to NVRTC an enum with no stated type is an int, where nvcc may make it "
                        "unsigned; std::underlying_type is the same as under nvcc");
            if (loser && loser->tag && is_listed(spelling(token), traits_of_operations))
                warn_at(
                    unit, token,
                    "%s doesn't see the constructors and operators that a class such as '%s' has for the host only",
                    spelling(token), spelling(loser->tag));
        }
    }
}
