/* Reads CUDA C's file-scope declarations just far enough to name its kernels and their parameters,
 * and to leave host code out. Their types come from the compiler: see cuda_probe.c. */
#include "lang/stages.h"

typedef struct Scanner {
    Unit *unit;
    Translation *out;
    const Token *next;
    Tokens kept;
    const Directive *orphans; /* of tokens that were left out */
    LIST(Signature) templates;
    unsigned nesting;
} Scanner;

/* What the words of one declaration show. */
typedef struct Outline {
    const Token *end;
    const Token *parameters; /* a function's "(", or null */
    bool has_body;
    bool is_template, is_kernel, is_for_device, is_type, is_const;
} Outline;

static bool takes_parentheses(const Token *token) {
    return token->kind == TOKEN_WORD &&
           is_one_of(
               spelling(token),
               "__attribute__ __launch_bounds__ __align__ __builtin_align__ __cluster_dims__ __maxnreg__ __declspec alignas decltype noexcept");
}

static const Token *skip_angles(const Token *token) {
    for (int depth = 0; token->kind != TOKEN_END && !is(token, ";");) {
        depth += is(token, "<") - is(token, ">") - 2 * is(token, ">>");
        token = opens_group(token) ? skip_group(token) : token + 1;
        if (depth <= 0)
            break;
    }
    return token;
}

static void note_word(Outline *outline, const Token *token) {
    const char *word = spelling(token);
    outline->is_kernel |= equal(word, "__global__");
    outline->is_for_device |= is_one_of(
        word, "__global__ __device__ __constant__ __shared__ __managed__ constexpr static_assert");
    outline->is_type |= is_one_of(word, "typedef using namespace");
    outline->is_const |= equal(word, "const");
}

static Outline outline_of(const Token *token) {
    Outline outline = {0};
    bool initialised = false;
    bool has_tag = false;
    while (token->kind != TOKEN_END && !is(token, ";") && !is(token, "}") && !outline.has_body) {
        if (is(token, "template") && is(token + 1, "<")) {
            outline.is_template = true;
            token = skip_angles(token + 1);
        } else if (takes_parentheses(token) && is(token + 1, "(")) {
            token = skip_group(token + 1);
        } else if (is(token, "operator") && token[1].kind == TOKEN_PUNCTUATOR) {
            token += opens_group(token + 1) && closes_group(token + 2) ? 3 : 2;
        } else {
            if (token->kind == TOKEN_WORD)
                note_word(&outline, token);
            has_tag |= is_one_of(spelling(token), "struct class union enum");
            initialised |= is(token, "=");
            if (is(token, "(") && !initialised && !outline.parameters)
                outline.parameters = token;
            outline.has_body = is(token, "{") && outline.parameters && !initialised;
            /* A struct's definition or forward declaration, and not a variable of that struct. */
            outline.is_type |=
                has_tag && !outline.parameters && !initialised &&
                (is(token, "{") ||
                 (is(token + 1, ";") && is_one_of(spelling(token - 1), "struct class union")));
            token = opens_group(token) ? skip_group(token) : token + 1;
        }
    }
    outline.end = token + (is(token, ";") && !outline.has_body);
    return outline;
}

static bool names_something(const Token *token) {
    return token->kind == TOKEN_WORD &&
           !is_one_of(
               spelling(token),
               "const volatile __restrict__ __restrict __grid_constant__ struct class union enum typename");
}

/* Reads one parameter up to its comma. The last word is its name, and the one before its type's. */
static const Token *read_parameter(Scanner *s, const Token *token, const Token *end,
                                   Signature *signature) {
    const char *words[2] = {NULL, NULL};
    int stars = 0;
    for (bool named = false; token < end && !is(token, ",");) {
        stars += !named && is(token, "*");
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
        unnamed ? unit_format(s->unit, "arg%zu", signature->params.count + 1) : words[1];
    PUSH(s->unit, signature->params, (ag_param_info){.name = name});
    PUSH(s->unit, signature->type_names, stars > 1 ? "pointer" : words[unnamed]);
    return token + 1;
}

static void add_kernel(Scanner *s, const Outline *outline, const char *scope) {
    const Token *name = outline->parameters - 1;
    if (name->kind != TOKEN_WORD) /* a template's specialisation */
        return;
    Signature signature = {.name = unit_format(s->unit, "%s%s", scope, spelling(name))};
    for (const Token *outer = name; outer - 2 >= s->next && is(outer - 1, "::") && !*scope;
         outer -= 2)
        signature.name = unit_format(s->unit, "%s::%s", spelling(outer - 2), signature.name);
    const Token *close = skip_group(outline->parameters) - 1;
    for (const Token *token = outline->parameters + 1; token < close;)
        token = read_parameter(s, token, close, &signature);
    if (outline->is_template) {
        PUSH(s->unit, s->templates, signature);
        return;
    }
    for (size_t i = 0; i < s->out->kernels.count; i++) {
        if (equal(s->out->kernels.items[i].name, signature.name)) {
            s->out->kernels.items[i].unusable =
                unit_format(s->unit, "%s is overloaded, so its name doesn't say which to launch",
                            signature.name);
            return;
        }
    }
    PUSH(s->unit, s->out->kernels, signature);
}

static const Directive *chain(Unit *unit, const Directive *first, const Directive *second) {
    const Directive *head = second;
    const Directive **link = &head;
    for (; first && second; first = first->next) {
        Directive *copy = NEW(unit, Directive);
        *copy = (Directive){(Directive *)second, first->text, first->epoch};
        *link = copy;
        link = (const Directive **)&copy->next;
    }
    return second ? head : first;
}

/* Moves on to `end`. Of what is left out, only the inclusions and pragmas before it stay. */
static void pass(Scanner *s, const Token *end, bool keep) {
    if (!keep && s->next < end)
        s->orphans = chain(s->unit, s->orphans, s->next->directives);
    for (; keep && s->next < end; s->next++) {
        Token token = *s->next;
        token.directives = chain(s->unit, s->orphans, token.directives);
        s->orphans = NULL;
        PUSH(s->unit, s->kept, token);
    }
    s->next = end;
}

/* The "{" if a namespace or an extern "C" block starts here, else null. */
static const Token *block_start(Scanner *s, const char **scope) {
    const Token *token = s->next + is(s->next, "inline");
    if (is(token, "extern") && token[1].kind == TOKEN_STRING)
        return is(token + 2, "{") ? token + 2 : NULL;
    if (!is(token, "namespace"))
        return NULL;
    for (token++; token->kind == TOKEN_WORD || is(token, "::"); token++)
        if (token->kind == TOKEN_WORD)
            *scope = unit_format(s->unit, "%s%s::", *scope, spelling(token));
    return is(token, "{") ? token : NULL;
}

static void scan_scope(Scanner *s, const char *scope) {
    if (++s->nesting > MAX_NESTING)
        fail_at(s->unit, s->next, "namespaces nest more than %d deep", MAX_NESTING);
    while (s->next->kind != TOKEN_END && !is(s->next, "}")) {
        const char *inner = scope;
        const Token *open = block_start(s, &inner);
        if (open) {
            pass(s, open + 1, true);
            scan_scope(s, inner);
            pass(s, s->next + is(s->next, "}"), true);
            continue;
        }
        Outline outline = outline_of(s->next);
        if (outline.is_kernel && outline.has_body && outline.parameters > s->next)
            add_kernel(s, &outline, scope);
        bool uses_std = is(s->next, "using") && outline.end - s->next > 2 &&
                        (is(s->next + 1, "std") || is(s->next + 2, "std"));
        pass(s, outline.end,
             !uses_std && (outline.is_for_device || outline.is_type ||
                           (outline.is_const && !outline.parameters)));
    }
    s->nesting--;
}

static void instantiate(Scanner *s, const char *instance) {
    const char *name = unit_format(s->unit, "%.*s", (int)strcspn(instance, " <"), instance);
    Text known = NEW_TEXT(s->unit);
    for (size_t i = 0; i < s->templates.count; i++) {
        Signature signature = s->templates.items[i];
        text_join(&known, ", ", signature.name);
        if (equal(signature.name, name) && !strpbrk(instance, "\r\n")) {
            signature.name = instance;
            PUSH(s->unit, s->out->kernels, signature);
            return;
        }
    }
    fail_as(s->unit, AG_ERROR_NO_KERNEL, NULL,
            unit_format(s->unit, "'%s' is no instance of a template kernel; the program has %s",
                        instance, known.length ? known.data : "none"));
}

void scan_cuda(Unit *unit, Tokens *tokens, Translation *out) {
    Scanner scanner = {.unit = unit, .out = out, .next = tokens->items};
    scan_scope(&scanner, "");

    pass(&scanner, scanner.next + 1, true);
    *tokens = scanner.kept;
    for (const char *const *instance = unit->request->desc->instances; instance && *instance;
         instance++)
        instantiate(&scanner, *instance);
}
