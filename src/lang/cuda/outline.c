/* Finds the end and the parts of one C++ declaration, with no knowledge of its types. */
#include "lang/cuda/cuda.h"

bool takes_parentheses(const Token *token) {
    return token->kind == TOKEN_WORD &&
           is_one_of(
               spelling(token),
               "__attribute__ __launch_bounds__ __align__ __builtin_align__ __cluster_dims__ __maxnreg__ __local_maxnreg__ __block_size__ __declspec alignas decltype noexcept");
}

/* Null if the angles don't close. With `by_spacing`, a "<" between two spaces compares. */
static const Token *angles_end(const Token *open, bool by_spacing) {
    int depth = 1;
    for (const Token *token = open + 1;
         token->kind != TOKEN_END && !is(token, ";") && !closes_group(token);) {
        bool compares = token[-1].kind != TOKEN_WORD ||
                        (by_spacing && token[0].flags & token[1].flags & TOKEN_SPACED);
        depth += (is(token, "<") && !compares) - is(token, ">") - 2 * is(token, ">>");
        if (depth <= 0)
            return token + 1;
        if (is(token, "{") && !is_one_of(spelling(skip_group(token)), "> >> , ) . ("))
            return NULL; /* a body */
        token = step_over(token);
    }
    return NULL;
}

const Token *skip_angles(const Token *open) {
    const Token *end = angles_end(open, false);
    end = end ? end : angles_end(open, true);
    return end ? end : open + 1;
}

/* Past a bracket's group, a template's arguments or one token of an expression. */
static const Token *skip_operand(const Token *token) {
    if (opens_group(token))
        return skip_group(token);
    const Token *end =
        token->kind == TOKEN_WORD && is(token + 1, "<") ? angles_end(token + 1, false) : NULL;
    return end && end->kind != TOKEN_NUMBER ? end : token + 1;
}

const Token *item_end(const Token *token, const Token *end) {
    while (token < end && !is(token, ","))
        token = skip_operand(token);
    return token < end ? token : end;
}

static bool ends_declaration(const Token *token) {
    return token->kind == TOKEN_END || is(token, ";") || closes_group(token);
}

const Token *skip_attributes(const Token *token) {
    while ((takes_parentheses(token) && is(token + 1, "(")) ||
           (is(token, "[") && is(token + 1, "[")))
        token = skip_group(token + !is(token, "["));
    return token;
}

static void note_word(Outline *outline, const Token *token) {
    const char *word = spelling(token);
    outline->is_kernel |= equal(word, "__global__");
    outline->is_shared |= equal(word, "__shared__");
    outline->is_in_constant_memory |= equal(word, "__constant__");
    outline->is_for_device |= is_one_of(word, "__global__ __device__ __constant__ __shared__");
    outline->is_typedef |= equal(word, "typedef");
    outline->is_using |= is_one_of(word, "using namespace");
    outline->is_assertion |= equal(word, "static_assert");
    outline->is_constexpr |= equal(word, "constexpr");
    outline->is_const |= is_one_of(word, "const constexpr");
    outline->is_static |= equal(word, "static");
    outline->is_extern |= equal(word, "extern") && token[1].kind != TOKEN_STRING;
    outline->is_virtual |= is_one_of(word, "virtual override");
    outline->is_friend |= equal(word, "friend");
}

/* From struct, class, union or enum. A mere use of the type is passed by one word. */
static const Token *read_tagged(Outline *outline, const Token *keyword) {
    bool is_scoped = is(keyword, "enum") && is_one_of(spelling(keyword + 1), "class struct");
    const Token *token = skip_attributes(keyword + 1 + is_scoped);
    while (token->kind == TOKEN_WORD && is(token + 1, "::") && token[2].kind == TOKEN_WORD)
        token += 2;
    const Token *tag = token->kind == TOKEN_WORD ? token++ : NULL;
    const Token *after_tag = token;
    token = is(token, "<") ? skip_angles(token) : token;
    /* A nested class that is defined outside its own counts as a specialisation of that. */
    while (tag && is(token, "::") && token[1].kind == TOKEN_WORD)
        token = is(token + 2, "<") ? skip_angles(token + 2) : token + 2;
    token += is(token, "final");
    bool has_bases = is(token, ":");
    while (has_bases && !is(token, "{") && !ends_declaration(token))
        token = is(token, "<")       ? skip_angles(token)
                : opens_group(token) ? skip_group(token)
                                     : token + 1;
    if (!is(token, "{") && !is(token, ";"))
        return after_tag;
    outline->tag_keyword = keyword;
    outline->tag = tag;
    outline->has_bases = has_bases;
    outline->is_specialisation |= is(after_tag, "<") || is(after_tag, "::");
    outline->members = is(token, "{") ? token : NULL;
    return outline->members ? skip_group(token) : token;
}

/* To the comma or the end after an initialiser or a bit-field's width. */
static const Token *skip_initialiser(const Token *token) {
    while (!ends_declaration(token) && !is(token, ","))
        token = skip_operand(token);
    return token;
}

/* From the parameters to the body or the end, through a constructor's initialisers. */
static const Token *read_function(Outline *outline, const Token *token) {
    outline->parameters = token;
    for (bool initialises = false; !ends_declaration(token);) {
        if (is(token, "{") && (!initialises || closes_group(token - 1) || is(token - 1, "..."))) {
            outline->body = token;
            return skip_group(token);
        }
        if (is(token, "__global__") || (is(token, "template") && closes_group(token - 1))) {
            outline->is_cut_short = true;
            return token;
        }
        initialises |= is(token, ":");
        outline->is_virtual |= is(token, "override");
        outline->is_for_device |= is(token, "default") || is(token, "delete");
        token = step_over(token);
    }
    return token;
}

static const Token *read_operator(Outline *outline, const Token *token) {
    outline->is_operator = true;
    token += is(token + 1, "(") && is(token + 2, ")") ? 3 : 1;
    while (!ends_declaration(token) && !is(token, "("))
        token = step_over(token);
    return read_function(outline, token);
}

static bool is_declarator_name(const Token *token) {
    const Token *next = skip_attributes(token + 1);
    return token->kind == TOKEN_WORD && next->kind == TOKEN_PUNCTUATOR &&
           is_one_of(spelling(next), "; , = [ { : ) (") &&
           !is_one_of(
               spelling(token),
               "void bool char short int long float double signed unsigned const volatile __restrict__ __restrict");
}

/* Whether the parentheses after a name hold a variable's first value, and not parameters. */
static bool holds_value(const Outline *outline, const Token *open) {
    const Token *first = open + 1;
    if (outline->is_shared || outline->is_in_constant_memory)
        return true;
    if (first->kind == TOKEN_PUNCTUATOR)
        return is_one_of(spelling(first), "- + ~ ! ( {");
    return first->kind != TOKEN_WORD ||
           is_one_of(spelling(first), "true false nullptr sizeof NULL") ||
           starts_with(spelling(first), "make_") ||
           (is_one_of(spelling(first + 1), "+ - / % << >> | ^") &&
            first[1].kind == TOKEN_PUNCTUATOR);
}

/* A function or variable template's name may have arguments after it. */
static const Token *read_arguments(Unit *unit, Outline *outline, const Token *open) {
    const Token *end = skip_angles(open);
    bool is_declared =
        is_one_of(spelling(end), "( = ; {") && !is(end + 1, "*") && !is(end + 1, "&");
    if (is_declared && open > outline->specifiers && open[-1].kind == TOKEN_WORD &&
        !outline->is_using && (outline->is_template || outline->is_instantiation)) {
        PUSH(unit, outline->names, open - 1);
        outline->is_specialisation = true;
    }
    return end;
}

/* As in (*rows)[3] and (Class::*member)(). */
static bool opens_declarator(const Token *open) {
    const Token *token = open + 1;
    while (token->kind == TOKEN_WORD && is(token + 1, "::"))
        token += 2;
    return is(token, "*") || is(token, "&");
}

/* As in `float (x)[3]`, which a careful macro gives. */
static bool wraps_name(const Outline *outline, const Token *open) {
    return open > outline->specifiers && open[1].kind == TOKEN_WORD && is(open + 2, ")") &&
           is_one_of(spelling(open - 1),
                     "bool char short int long float double signed unsigned * ,") &&
           is_one_of(spelling(open + 3), "; , = [ :");
}

/* Reads one word or bracket of a declaration. */
static const Token *read_part(Unit *unit, Outline *outline, const Token *token) {
    if (skip_attributes(token) != token)
        return skip_attributes(token);
    if (is(token, "template") && is(token + 1, "<")) {
        outline->is_template = true;
        outline->is_specialisation = is(token + 2, ">");
        outline->template_parameters = token + 1;
        return outline->specifiers = skip_angles(token + 1);
    }
    outline->is_instantiation |=
        is(token, "template") && token <= outline->specifiers + is(outline->specifiers, "extern");
    if (is(token, "operator"))
        return read_operator(outline, token);
    if (is_one_of(spelling(token), "struct class union enum"))
        return read_tagged(outline, token);
    if (is(token, "=") || is(token, ":"))
        return skip_initialiser(token);
    if (is(token, "<"))
        return read_arguments(unit, outline, token);
    if (is(token, "(") && wraps_name(outline, token)) {
        PUSH(unit, outline->names, token + 1);
        return token + 3;
    }
    if (is(token, "(") && opens_declarator(token)) {
        const Token *end = skip_group(token);
        outline->is_pointer = true;
        const Token *name = token + 1;
        while (name < end - 2 && !is(name + 1, "["))
            name++;
        if (name->kind == TOKEN_WORD)
            PUSH(unit, outline->names, name);
        return is(end, "(") ? skip_group(end) : end;
    }
    if (is(token, "(") && !outline->is_assertion && outline->names.count &&
        holds_value(outline, token))
        return skip_group(token);
    if (is(token, "("))
        return read_function(outline, token);
    outline->is_pointer |= is(token, "*");
    if (token->kind == TOKEN_WORD)
        note_word(outline, token);
    if (is_declarator_name(token) && !is(token, "static_assert") &&
        !(is(token + 1, "(") && opens_declarator(token + 1)))
        PUSH(unit, outline->names, token);
    return step_over(token);
}

Outline *outline_of(Unit *unit, const Token *first) {
    Outline *outline = NEW(unit, Outline);
    const Token *token = outline->specifiers = first;
    while (!outline->body && !outline->is_cut_short && !ends_declaration(token))
        token = read_part(unit, outline, token);
    token += (is(token, ";") && !outline->body) || (token == first && token->kind != TOKEN_END);
    outline->entity = (Entity){.first = first, .end = token};
    return outline;
}

Outline *next_member(Unit *unit, const Token **at) {
    while (is_one_of(spelling(*at), "public private protected") && is(*at + 1, ":"))
        *at += 2;
    if ((*at)->kind == TOKEN_END || closes_group(*at))
        return NULL;
    Outline *member = outline_of(unit, *at);
    *at = member->entity.end;
    return member;
}

/* The "{" if a namespace or an extern "C" block starts here, else null. */
static const Token *block_start(Unit *unit, const Token *first, const char **scope) {
    const Token *token = first + is(first, "inline");
    if (opens_linkage_block(token))
        return token + 2;
    if (!is(token, "namespace"))
        return NULL;
    for (token = skip_attributes(token + 1); token->kind == TOKEN_WORD || is(token, "::");
         token = skip_attributes(token + 1)) {
        token->symbol->is_namespace = true;
        if (token->kind == TOKEN_WORD)
            *scope = unit_format(unit, "%s%s::", *scope, spelling(token));
    }
    return is(token, "{") ? token : NULL;
}

Outlines outline_file(Unit *unit, const Tokens *tokens) {
    Outlines all = {0};
    LIST(const char *) outer = {0};
    const char *scope = "";
    Symbol *outermost = NULL;                 /* null for an inline one, which needs no naming */
    const Token *unnamed_end = tokens->items; /* of the last unnamed namespace */
    for (const Token *token = tokens->items; token->kind != TOKEN_END;) {
        const char *inner = scope;
        const Token *open = block_start(unit, token, &inner);
        if (open) {
            if (outer.count == MAX_NESTING)
                fail_at(unit, open, "namespaces nest more than %d deep", MAX_NESTING);
            if (!*scope)
                outermost =
                    *inner && is(token, "namespace") ? skip_attributes(token + 1)->symbol : NULL;
            if (token >= unnamed_end && inner == scope && !opens_linkage_block(token))
                unnamed_end = skip_group(open);
            PUSH(unit, outer, scope);
            scope = inner;
            token = open + 1;
        } else if (is(token, "}") && outer.count) {
            scope = outer.items[--outer.count];
            token++;
        } else {
            Outline *outline = outline_of(unit, token);
            outline->scope = scope;
            outline->outermost = *scope ? outermost : NULL;
            outline->is_in_unnamed = token < unnamed_end;
            token = outline->entity.end;
            PUSH(unit, all, outline);
        }
    }
    return all;
}

const char *scoped_name(Unit *unit, const Outline *outline, const Token *name) {
    const char *text = spelling(name);
    for (; name - outline->entity.first >= 2 && is(name - 1, "::") && name[-2].symbol->is_namespace;
         name -= 2)
        text = unit_format(unit, "%s::%s", spelling(name - 2), text);
    return unit_format(unit, "%s%s", outline->scope, text);
}
