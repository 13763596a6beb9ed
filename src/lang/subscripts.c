/* Finds each p[i] of a kernel's pointer parameters, and has the index tested. It works on tokens,
 * before any parser, so that it serves both languages on every backend. A parameter that may change
 * or be hidden is left alone. */
#include "lang/editor.h"
#include "lang/stages.h"

typedef struct Finder {
    Unit *unit;
    Editor editor;
    Translation *out;
    const Token *body, *body_end; /* of the present kernel */
} Finder;

static bool is_among(const Token *token, const char *words) {
    return is_one_of(spelling(token), words);
}

static bool changes_operand(const Token *token) {
    return is_among(token, "= += -= *= /= %= &= |= ^= <<= >>= ++ --");
}

/* Whether it may end an operand or a type. */
static bool ends_operand(const Token *token) {
    return token->kind == TOKEN_PUNCTUATOR ? is_among(token, ") ] >")
                                           : !is_among(token, "return else do");
}

/* ---- Uses of a parameter -------------------------------------------------------------------- */

/* The tokens on either side of an expression. */
typedef struct Sides {
    const Token *before, *after;
} Sides;

/* Moves out past the parentheses around it. With `only_plain` it stops at those of a call, a cast's
 * operand or a condition. */
static Sides outside_parentheses(Sides sides, bool only_plain) {
    while (is(sides.before, "(") && is(sides.after, ")") &&
           !(only_plain && ends_operand(sides.before - 1)))
        sides = (Sides){sides.before - 1, sides.after + 1};
    return sides;
}

static bool is_use_of(const Token *token, const Token *name) {
    return token->symbol == name->symbol && !is_among(token - 1, ". -> ::");
}

static bool ends_condition(const Token *token) {
    if (!is(token, ")"))
        return false;
    for (int depth = 0; (depth += is(token, ")") - is(token, "(")) > 0;)
        token--;
    return is_among(token - 1, "if for while");
}

/* Whether it is a unary `*` in a place where no declaration can have one. */
static bool is_dereference(const Token *token) {
    return is(token, "*") && (is_among(token - 1, "; { } else return + - ?") ||
                              changes_operand(token - 1) || ends_condition(token - 1));
}

/* Whether this mention can neither change the parameter nor declare another of its name. In C++ a
 * plain argument or initialiser may be a reference. */
static bool is_harmless(const Unit *unit, const Token *use) {
    Sides sides = outside_parentheses((Sides){use - 1, use + 1}, false);
    if (use[-1].kind == TOKEN_WORD && ends_operand(use - 1) && !is(use - 1, "sizeof"))
        return false;
    if (is_among(sides.after, "[ ->"))
        return true;
    if (is_dereference(sides.before))
        return !is_among(sides.after, "++ --");
    if (is_among(sides.before, "++ -- &") || sides.before->kind == TOKEN_STRING ||
        changes_operand(sides.after))
        return false;
    return unit->language == AG_LANGUAGE_OPENCL_C || is_among(sides.before, "if !") ||
           is_among(sides.after, "+ - == != < > <= >= && || ?");
}

/* `sides` are those of p[i]. False if only its address is taken, which may be out of bounds. */
static bool find_access(Sides sides, Access *access) {
    bool is_array = false;
    for (sides = outside_parentheses(sides, true);
         is(sides.after, ".") && sides.after[1].kind == TOKEN_WORD;) {
        is_array = sides.after[1].symbol->is_array;
        sides = outside_parentheses((Sides){sides.before, sides.after + 2}, true);
    }
    if (is_array && !is_among(sides.after, "[ . ( ->") && !changes_operand(sides.after) &&
        !is(sides.before, "*") && !is(sides.before, "&"))
        return false; /* A whole array stands for its address. */
    const Token *before = sides.before;
    bool is_prefixed = !ends_operand(before - 1) || is_among(before - 1, ") >");
    if (is(before, "=") && is_among(before - 2, "& &&") && is(sides.after, ";"))
        return false; /* It gives a reference its object. */
    *access = ACCESS_WRITTEN;
    if (is(before, "&") && is_prefixed)
        return is(before - 1, "(") && starts_with(spelling(before - 2), "atom");
    if (is_among(sides.after, "[ ( ->") || (is(before, "*") && changes_operand(sides.after)))
        *access = ACCESS_USED;
    else if (!changes_operand(sides.after) && !is_among(before, "++ --"))
        *access = ACCESS_READ;
    return true;
}

static void take_subscript(Finder *f, const Token *use) {
    Sides name = outside_parentheses((Sides){use - 1, use + 1}, true);
    Access access;
    if (!is(name.after, "["))
        return;
    const Token *end = skip_group(name.after);
    if (!find_access((Sides){name.before, end}, &access))
        return;
    size_t word = f->out->subscripts.count * sizeof(SubscriptRecord) / sizeof(int64_t);
    PUSH(f->unit, f->out->subscripts, (Subscript){spelling(use), use->file, use->line, access});
    edit_insert(&f->editor, name.after + 1,
                unit_format(f->unit, "__ag_subscript(" RECORDS_PARAMETER " + %zu, sizeof *%s, (",
                            word, spelling(use)));
    edit_insert(&f->editor, end - 1, "))");
}

/* As in `int a, name[4];`: it follows a comma, in a statement that starts as a declaration does. */
static bool is_later_declarator(const Token *use, const Token *body) {
    if (!is(use - 1, ","))
        return false;
    const Token *start = body + 1;
    for (const Token *token = start; token < use; token++) {
        bool is_block = is(token, "{") && !is(token - 1, "=");
        if (is_block || is_among(token, "; }"))
            start = token + 1;
        else if (opens_group(token) && (token = skip_group(token) - 1) > use)
            return false;
    }
    return start->kind == TOKEN_WORD && ends_operand(start) && start[1].kind == TOKEN_WORD;
}

static void take_parameter(Finder *f, const Token *name) {
    for (const Token *token = f->body; token < f->body_end; token++)
        if (is_use_of(token, name) &&
            (!is_harmless(f->unit, token) || is_later_declarator(token, f->body)))
            return;
    for (const Token *token = f->body; token < f->body_end; token++)
        if (is_use_of(token, name))
            take_subscript(f, token);
}

/* ---- Kernels -------------------------------------------------------------------------------- */

/* The name of the parameter from `first` to `end`, if it is written as a pointer or an array, and
 * not into local memory. */
static const Token *pointer_name(const Token *first, const Token *end) {
    bool is_pointer = false;
    for (const Token *token = first; token < end; token = step_over(token)) {
        if (is_among(token, "local __local"))
            return NULL;
        if (is(token, "[") && token[-1].kind == TOKEN_WORD)
            return token - 1;
        is_pointer = is(token, "*") || (is_pointer && token->kind == TOKEN_WORD);
    }
    return is_pointer && end[-1].kind == TOKEN_WORD ? end - 1 : NULL;
}

/* A default argument or a pack can't have another parameter after it. */
static bool can_grow(const Token *open, const Token *close) {
    for (const Token *token = open; token < close; token++)
        if (is_among(token, "= ..."))
            return false;
    return true;
}

static void take_kernel(Finder *f, const Token *keyword) {
    const Token *open = NULL;
    for (f->body = keyword; !is_among(f->body, "{ ;") && f->body->kind != TOKEN_END;
         f->body = step_over(f->body))
        if (is(f->body, "(") && f->body[-1].kind == TOKEN_WORD &&
            !starts_with(spelling(f->body - 1), "__"))
            open = f->body;
    if (!open || !is(f->body, "{") || open[-1].symbol->heads != 1)
        return;
    const Token *close = skip_group(open) - 1;
    if (!can_grow(open, close))
        return;
    f->body_end = skip_group(f->body);
    size_t earlier = f->out->subscripts.count;
    for (const Token *first = open + 1, *end = first; first < close; first = ++end) {
        while (end < close && !is(end, ","))
            end = step_over(end);
        const Token *name = pointer_name(first, end);
        if (name)
            take_parameter(f, name);
    }
    if (f->out->subscripts.count > earlier)
        edit_insert(&f->editor, close,
                    f->unit->language == AG_LANGUAGE_CUDA_C
                        ? ", long *" RECORDS_PARAMETER
                        : ", __global long *" RECORDS_PARAMETER);
}

/* Only a kernel that is neither declared again nor called can take another parameter. */
static void count_heads(const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (!is_built_in(token) && token->symbol->heads < 2 &&
            (is(token + 1, "(") || (token > tokens->items && is(token - 1, "void"))))
            token->symbol->heads++;
}

/* Outside parentheses, a name with a bracket that follows a type or a comma is being declared. */
static void note_arrays(const Token *start) {
    int depth = 0;
    for (const Token *token = start; token->kind != TOKEN_END; token++) {
        depth += is(token, "(") - is(token, ")");
        if (!depth && (token->kind == TOKEN_WORD ? ends_operand(token) : is(token, ",")) &&
            token[1].kind == TOKEN_WORD && is(token + 2, "["))
            token[1].symbol->is_array = true;
    }
}

static const char *test_function(Unit *unit) {
    static const char *const for_cuda[][2] = {{"static", "static __device__"},
                                              {"__global", ""},
                                              {"atomic_min", "atomicMin"},
                                              {"atomic_max", "atomicMax"}};
    const char *source = embedded_text("library/subscript.cl");
    if (unit->language == AG_LANGUAGE_OPENCL_C)
        return source;
    Text text = NEW_TEXT(unit);
    for (const Token *token = lex(unit, BUILT_IN_FILE, source, strlen(source)).items;
         token->kind != TOKEN_END; token++) {
        const char *word = spelling(token);
        for (size_t i = 0; i < COUNT_OF(for_cuda); i++)
            word = is(token, for_cuda[i][0]) ? for_cuda[i][1] : word;
        text_printf(&text, "%s ", word);
    }
    return text.data;
}

void find_subscripts(Unit *unit, Tokens *tokens, Translation *out) {
    const char *keywords = unit->language == AG_LANGUAGE_CUDA_C ? "__global__" : "kernel __kernel";
    Finder f = {unit, edit_begin(unit, *tokens), out, .body_end = tokens->items};
    const Token *start = tokens->items;
    while (start->kind != TOKEN_END && is_built_in(start))
        start++;
    count_heads(tokens);
    note_arrays(start);
    /* The algorithms' own kernels are in files that are named so. */
    for (const Token *token = start; token->kind != TOKEN_END; token++)
        if (token >= f.body_end && is_among(token, keywords) && !is_built_in(token) &&
            !starts_with(token->file, "<anygpu"))
            take_kernel(&f, token);
    if (unit->request->subscripts != SUBSCRIPTS_CHECKED || !out->subscripts.count)
        return;
    edit_insert(&f.editor, start, test_function(unit));
    *tokens = edit_finish(&f.editor);
}
