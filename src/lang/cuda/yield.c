/* A source that was written for NVRTC declares for itself what NVRTC lacks: uint64_t, std::is_same
 * or a template named sqrt. The built-in declaration of that name then gives way. */
#include "lang/cuda/cuda.h"

/* The bits of Symbol.built_in_as. */
enum { BUILT_IN_TYPE = 1, BUILT_IN_MATH = 2, BUILT_IN_STD = 4 };

typedef struct Yielder {
    Unit *unit;
    Editor editor;
    Token *own; /* the first token that isn't built in */
    bool has_edits;
} Yielder;

static void rename_before(Yielder *y, const Token *end, Symbol *name, bool is_in_std) {
    Symbol *hidden = intern_string(y->unit, unit_format(y->unit, "__ag_hidden_%s", name->text));
    for (Token *token = y->editor.tokens.items; token < end; token++) {
        if (token->symbol != name)
            continue;
        bool is_qualified = token > y->editor.tokens.items && is(token - 1, "::");
        if (is_in_std ? !is_qualified || is(token - 2, "std")
                      : !is_qualified && !equal(token->file, "<cstdint>"))
            token->symbol = hidden;
    }
    name->built_in_as = 0;
}

static void drop_using(Yielder *y, Symbol *name) {
    for (const Token *token = y->editor.tokens.items; token + 4 < y->own; token++)
        if (token[3].symbol == name && is(token, "using") && is(token + 1, "__ag_mixed") &&
            !equal(token->file, "<cmath>"))
            edit_drop(&y->editor, token, token + 5);
    name->built_in_as &= ~BUILT_IN_MATH;
    y->has_edits = true;
}

static bool is_declared_here(const Token *token) {
    bool follows_type = token[-1].kind == TOKEN_WORD
                            ? !is_one_of(spelling(token - 1), "const volatile namespace")
                            : is_one_of(spelling(token - 1), "* & && } > ,");
    bool is_announced = is(token + 1, ";") && is_one_of(spelling(token - 1), "struct class");
    return follows_type && !is_announced && is_one_of(spelling(token + 1), "; , = { [ ( :");
}

/* The type in `typedef size_t (*f)(int)` has a declarator after it, and no parameters. */
static bool precedes_declarator(const Token *token) {
    return is(token + 1, "(") && is_one_of(spelling(token + 2), "* &");
}

/* Goes through a namespace or the file, and returns its end. */
static const Token *yield_in(Yielder *y, const Token *token, bool is_in_std) {
    bool is_template = false;
    bool in_value = false; /* where `2 * size_t(n)` declares nothing */
    for (size_t blocks = 0; token->kind != TOKEN_END && (!is(token, "}") || blocks--);) {
        if (opens_linkage_block(token)) {
            blocks++;
            token += 3;
        } else if (!is_in_std && is(token, "namespace") && is(token + 1, "std") &&
                   is(token + 2, "{")) {
            token = yield_in(y, token + 3, true);
        } else if (is(token, "template") && is(token + 1, "<")) {
            is_template = !is(token + 2, ">");
            token = skip_angles(token + 1);
        } else {
            bool declares = token > y->own && token->symbol->built_in_as && !in_value &&
                            is_declared_here(token) && !precedes_declarator(token);
            unsigned as = declares ? token->symbol->built_in_as : 0;
            bool is_call = is(token + 1, "(");
            if (is_in_std ? as & BUILT_IN_STD && (is_template || !is_call) : as & BUILT_IN_TYPE)
                rename_before(y, is_in_std ? y->own : token, token->symbol, is_in_std);
            else if (as & BUILT_IN_MATH && is_template && is_call)
                drop_using(y, token->symbol);
            is_template &= !is(token, ";") && !is(token, "{");
            in_value = is(token, "=") ? !is(token - 1, "operator")
                                      : in_value && !is(token, ";") && !is(token, ",");
            token = step_over(token);
        }
    }
    return token + (token->kind != TOKEN_END);
}

static void mark_built_ins(Yielder *y) {
    size_t depth = 0;
    size_t std_depth = 0; /* 0 outside that namespace */
    bool in_typedef = false;
    Token *token = y->editor.tokens.items;
    for (; is_built_in(token); token++) {
        depth += opens_group(token);
        if (closes_group(token) && depth-- == std_depth)
            std_depth = 0;
        if (!depth && is(token, "namespace") && is(token + 1, "std"))
            std_depth = 1;
        if (!depth)
            in_typedef = is(token, "typedef") || (in_typedef && !is(token, ";"));
        if (token->kind != TOKEN_WORD || depth > std_depth)
            continue;
        if (depth && is_declared_here(token))
            token->symbol->built_in_as |= BUILT_IN_STD;
        else if (!depth && in_typedef && is(token + 1, ";"))
            token->symbol->built_in_as |= BUILT_IN_TYPE;
        else if (!depth && is(token, "__ag_mixed") && is(token + 1, "::"))
            token[2].symbol->built_in_as |= BUILT_IN_MATH;
    }
    y->own = token;
}

void yield_built_ins(Unit *unit, Tokens *tokens) {
    Yielder y = {unit, edit_begin(unit, *tokens)};
    mark_built_ins(&y);
    yield_in(&y, y.own, false);
    if (y.has_edits)
        *tokens = edit_finish(&y.editor);
}
