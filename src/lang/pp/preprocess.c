/* Sets up the predefined macros, and collects the preprocessor's output. */
#include "base/os.h"
#include "lang/pp/preprocessor.h"

/* nvcc names the host's processor to device code too. */
#if defined(__x86_64__)
#define HOST_PROCESSOR "__x86_64__"
#elif defined(__aarch64__)
#define HOST_PROCESSOR "__aarch64__"
#else
#define HOST_PROCESSOR ""
#endif

static void predefine(Preprocessor *pp) {
    static const char *const dynamic[] = {[MACRO_LINE] = "__LINE__",
                                          [MACRO_FILE] = "__FILE__",
                                          [MACRO_FILE_NAME] = "__FILE_NAME__",
                                          [MACRO_BASE_FILE] = "__BASE_FILE__",
                                          [MACRO_INCLUDE_LEVEL] = "__INCLUDE_LEVEL__",
                                          [MACRO_COUNTER] = "__COUNTER__",
                                          [MACRO_DATE] = "__DATE__",
                                          [MACRO_TIME] = "__TIME__"};
    Unit *unit = pp->unit;
    for (MacroKind kind = MACRO_LINE; kind <= MACRO_TIME; kind++) {
        define_built_in(pp, dynamic[kind]);
        intern_string(unit, dynamic[kind])->macro->kind = kind;
    }
    define_built_in(pp, "__ANYGPU__ 1");
    if (unit->language == AG_LANGUAGE_CUDA_C && HOST_PROCESSOR[0] != '\0')
        define_built_in(pp, HOST_PROCESSOR " 1");
    if (unit->language == AG_LANGUAGE_CUDA_C)
        define_built_in(pp, "__CUDACC__ 1");
    else if (unit->request->target->device->has_fp64)
        define_built_in(pp, "cl_khr_fp64 1");
    if (unit->defines_fp16)
        define_built_in(pp, "cl_khr_fp16 1");
    if (!unit_is_native(unit) && unit->language == AG_LANGUAGE_CUDA_C) {
        define_built_in(pp, "__ANYGPU_CUDA_ON_OPENCL__ 1");
    }
    if (!unit_is_native(unit) && unit->language == AG_LANGUAGE_OPENCL_C &&
        unit->request->desc->math == AG_MATH_FAST)
        define_built_in(pp, "__FAST_RELAXED_MATH__ 1");
    if (unit->language == AG_LANGUAGE_OPENCL_C) { /* These hide a kernel; the rest is a hint. */
        define_built_in(pp, "__kernel_exec(X, type) __kernel");
        define_built_in(pp, "kernel_exec(X, type) __kernel");
    }
    start_epoch(pp);
}

static void define_given(Preprocessor *pp, const char *given) {
    Unit *unit = pp->unit;
    int name_length = (int)strcspn(given, "=");
    const char *name = unit_format(unit, "%.*s", (int)strcspn(given, "=("), given);
    if (!is_identifier(name))
        fail_as(unit, AG_ERROR_INVALID, NULL,
                unit_format(unit, "the define '%s' is not NAME or NAME=VALUE", given));
    define_from_text(pp, unit_format(unit, "-D %s", name),
                     unit_format(unit, "%.*s %s", name_length, given,
                                 given[name_length] ? given + name_length + 1 : "1"));
    Symbol *symbol = intern_string(unit, name);
    if (symbol
            ->built_in_macro) /* one of predefine's, which the tests set to act out other devices */
        symbol->built_in_macro = symbol->macro;
    PUSH(unit, pp->toolkit_settings, symbol->macro);
}

void add_directive(Preprocessor *pp, const char *text, unsigned epoch) {
    Output *out = pp->files.count && current_file(pp)->header->embedded ? &pp->built_in : &pp->own;
    Directive *directive = NEW(pp->unit, Directive);
    *directive = (Directive){NULL, text, epoch};
    *(out->pending ? out->pending_end : &out->pending) = directive;
    out->pending_end = &directive->next;
}

/* It comes late, since such a word may be pasted to another first. */
void respell_operator(Unit *unit, Token *token) {
    static const char *const words[][2] = {{"and", "&&"},    {"or", "||"},     {"not", "!"},
                                           {"xor", "^"},     {"bitand", "&"},  {"bitor", "|"},
                                           {"compl", "~"},   {"and_eq", "&="}, {"or_eq", "|="},
                                           {"xor_eq", "^="}, {"not_eq", "!="}};
    if (unit->language != AG_LANGUAGE_CUDA_C || token->kind != TOKEN_WORD ||
        token->symbol->length - 2 > 4)
        return;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is(token, words[i][0])) {
            token->symbol = intern_string(unit, words[i][1]);
            token->kind = TOKEN_PUNCTUATOR;
            token->flags |= TOKEN_EXPANDED; /* which keeps it apart from its neighbours */
        }
    }
}

static noreturn void refuse_stray(Unit *unit, const Token *token) {
    char c = spelling(token)[0];
    if (c == '"' || c == '\'')
        fail_at(unit, token, "the quote in %s is never closed", spelling(token));
    fail_at(unit, token,
            c > ' ' && c < 0x7f ? "stray '%c' in the source"
                                : "stray control character 0x%02x in the source",
            c);
}

static void add_token(Preprocessor *pp, Token token) {
    Output *out = is_built_in(&token) ? &pp->built_in : &pp->own;
    if (token.kind == TOKEN_STRAY)
        refuse_stray(pp->unit, &token);
    if (out->tokens.count == MAX_TOKENS)
        fail_at(pp->unit, &token, "the source expands to more than %d tokens", MAX_TOKENS);
    respell_operator(pp->unit, &token);
    token.directives = out->pending;
    out->pending = NULL;
    PUSH(pp->unit, out->tokens, token);
}

Token read_all(Preprocessor *pp) {
    for (;;) {
        Token token = next_expanded(pp);
        if (token.kind == TOKEN_END)
            return token;
        if (!take_pragma(pp, &token))
            add_token(pp, token);
    }
}

static void expand_instances(Preprocessor *pp) {
    Unit *unit = pp->unit;
    for (const char *const *name = unit->request->desc->instances; name && *name; name++) {
        Tokens given = lex(unit, "<instance>", *name, strlen(*name));
        Tokens expanded = expand_all(pp, given.items, given.count - 1);
        PUSH(unit, expanded, pp->end);
        PUSH(unit, unit->asked_instances, expanded);
    }
}

Tokens preprocess(Unit *unit, const char *file, const char *text, size_t length) {
    const ag_program_desc *desc = unit->request->desc;
    Preprocessor state = {.unit = unit,
                          .end = {.symbol = intern_string(unit, ""), .file = file, .line = 1}};
    Preprocessor *pp = &state;
    predefine(pp);
    for (const char *const *given = desc->defines; given && *given; given++)
        define_given(pp, *given);
    for (const char *const *name = unit->request->undefines; name && *name; name++)
        undefine(pp, intern_string(unit, *name), false);
    Header *main_file = make_header(pp, file, text, length);
    if (!desc->source)
        find_source_file(unit, file, main_file->identity);
    open_header(pp, main_file, NULL);
    open_unasked(pp);
    if (unit->emulates_half) /* which needs their types and values */
        open_header(pp, built_in_header(pp, "anygpu/opencl_numbers.h"), NULL);
    Token end = read_all(pp);
    if (unit->language == AG_LANGUAGE_CUDA_C) {
        expand_instances(pp);
        note_toolkit_settings(pp);
        read_implied(pp);
    }
    add_token(pp, end);
    Tokens all = pp->built_in.tokens;
    if (!all.count)
        return pp->own.tokens;
    for (size_t i = 0; i < pp->own.tokens.count; i++)
        PUSH(unit, all, pp->own.tokens.items[i]);
    return all;
}
