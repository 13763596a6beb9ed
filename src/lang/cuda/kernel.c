/* Reads a CUDA C kernel's parameter list. */
#include "lang/cuda/cuda.h"

static bool names_something(const Token *token) {
    return token->kind == TOKEN_WORD &&
           !is_one_of(
               spelling(token),
               "const volatile __restrict__ __restrict __grid_constant__ struct class union enum typename");
}

/* Reads one parameter up to its comma. The last word is its name, and the one before its type's. */
static const Token *read_parameter(Unit *unit, const Token *token, const Token *end,
                                   Signature *signature) {
    const char *words[2] = {NULL, NULL};
    for (bool named = false; token < end && !is(token, ",");) {
        named |= is(token, "=") || is(token, "[");
        if (!named && names_something(token) && !takes_parentheses(token)) {
            words[0] = words[1];
            words[1] = spelling(token);
        }
        bool is_declarator = !named && is(token, "(") && is(token + 1, "*");
        token = is(token, "<") && !named               ? skip_angles(token)
                : opens_group(token) && !is_declarator ? skip_group(token)
                                                       : token + 1;
    }
    bool unnamed = !words[0] || is_one_of(words[1], "char short int long");
    const char *name =
        unnamed ? unit_format(unit, "arg%zu", signature->params.count + 1) : words[1];
    PUSH(unit, signature->params, (ag_param_info){.name = name});
    PUSH(unit, signature->type_names, words[unnamed]);
    return token + 1;
}

Signature outline_kernel(Unit *unit, const Outline *outline) {
    Signature signature = {.name = scoped_name(unit, outline, function_name(outline))};
    const Token *close = skip_group(outline->parameters) - 1;
    for (const Token *token = outline->parameters + 1; token < close;)
        token = read_parameter(unit, token, close, &signature);
    return signature;
}

bool has_packing(const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (is(token, "packed") || is(token, "__packed__"))
            return true;
        for (const Directive *directive = token->directives; directive; directive = directive->next)
            if (starts_with(directive->text, "#pragma pack"))
                return true;
    }
    return false;
}

/* A parameter of nothing but words and "::" is a value. Its last word is its name. */
void align_parameters(Editor *editor, const Outline *kernel) {
    const Token *close = skip_group(kernel->parameters) - 1;
    for (const Token *first = kernel->parameters + 1, *end; first < close; first = end + 1) {
        while (is_one_of(spelling(first), "const __grid_constant__"))
            first++;
        for (end = first; end->kind == TOKEN_WORD || is(end, "::");)
            end++;
        if ((end == close || is(end, ",")) && end - first >= 2 && is_declared(end - 2)) {
            edit_insert(editor, first, "typename __cl_aligned<");
            edit_insert(editor, end - 1, ">::type");
        }
        while (end < close && !is(end, ","))
            end = is(end, "<") ? skip_angles(end) : step_over(end);
    }
}
