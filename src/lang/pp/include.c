/* Finds headers: in memory, on disk, built in, or left to the CUDA compiler. */
#include "base/os.h"
#include "lang/pp/preprocessor.h"

#include <errno.h>

/* NVRTC has the declarations of these built in. */
static const char implicit_cuda_headers[] =
    "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h device_launch_parameters.h "
    "device_functions.h device_atomic_functions.h vector_types.h vector_functions.h math_functions.h "
    "builtin_types.h driver_types.h cuda_gl_interop.h";

/* These have nothing that a kernel lacks. */
static const char empty_headers[] = "stdio.h stdlib.h string.h assert.h stdbool.h";

static bool has_any_prefix(const char *name, const char *const *prefixes) {
    while (*prefixes && !starts_with(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool is_toolkit_header(const char *name) {
    static const char *const prefixes[] = {"cuda_",       "cuda/",
                                           "cub/",        "cooperative_groups",
                                           "mma.h",       "curand_",
                                           "cuComplex.h", "math_constants.h",
                                           "nv/",         "thrust/complex.h",
                                           NULL};
    return has_any_prefix(name, prefixes) && !is_one_of(name, implicit_cuda_headers);
}

void read_source_file(Unit *unit, const Token *at, const char *path, Text *contents) {
    int error = os_read_file(path, MAX_SOURCE_BYTES, contents);
    if (error == EFBIG)
        fail_at(unit, at, "%s is larger than the limit of %d MiB", path, MAX_SOURCE_BYTES >> 20);
    char reason[128];
    if (error)
        fail_as(
            unit, error == ENOMEM ? AG_ERROR_MEMORY : AG_ERROR_FILE, at,
            unit_format(unit, "can't read %s: %s", path, strerror_r(error, reason, sizeof reason)));
}

Header *make_header(Preprocessor *pp, const char *name, const char *text, size_t length) {
    pp->source_bytes += length;
    if (pp->source_bytes > MAX_SOURCE_BYTES)
        fail_at(pp->unit, NULL, "with %s, the source passes the limit of %d MiB", name,
                MAX_SOURCE_BYTES >> 20);
    Header *header = NEW(pp->unit, Header);
    header->name = name;
    header->tokens = lex(pp->unit, name, text, length);
    PUSH(pp->unit, pp->headers, header);
    return header;
}

void open_header(Preprocessor *pp, Header *header, const Token *at) {
    if (header->seen && (header->once || header->is_builtin))
        return;
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        fail_at(pp->unit, at, "includes nest more than %d deep; does %s include itself?",
                MAX_INCLUDE_DEPTH, header->name);
    header->seen = true;
    PUSH(pp->unit, pp->files,
         (OpenFile){header, header->tokens.items, header->name, 0, pp->conditions.count});
}

static Header *from_memory(Preprocessor *pp, const char *name, const char *text, bool is_builtin) {
    for (size_t i = 0; i < pp->headers.count; i++)
        if (equal(pp->headers.items[i]->name, name) && !pp->headers.items[i]->identity[1])
            return pp->headers.items[i];
    Header *header = make_header(pp, name, text, strlen(text));
    header->is_builtin = is_builtin;
    return header;
}

static Header *from_disk(Preprocessor *pp, const Token *at, const char *path) {
    uint64_t identity[2];
    if (!os_file_identity(path, identity))
        return NULL;
    for (size_t i = 0; i < pp->headers.count; i++)
        if (memcmp(pp->headers.items[i]->identity, identity, sizeof identity) == 0)
            return pp->headers.items[i];
    Text contents = NEW_TEXT(pp->unit);
    read_source_file(pp->unit, at, path, &contents);
    Header *header = make_header(pp, path, text_string(&contents), contents.length);
    memcpy(header->identity, identity, sizeof identity);
    return header;
}

static Header *find_builtin(Preprocessor *pp, const char *name) {
    Unit *unit = pp->unit;
    /* <cstdint> is <stdint.h>. */
    const char *plain =
        name[0] == 'c' && !strchr(name, '.') ? unit_format(unit, "%s.h", name + 1) : name;
    const char *text = embedded_text(unit_format(unit, "include/%s", plain));
    if (is_one_of(plain, empty_headers) ||
        (unit->language == AG_LANGUAGE_CUDA_C && is_one_of(name, implicit_cuda_headers)))
        text = "";
    return text ? from_memory(pp, unit_format(unit, "<%s>", plain), text, true) : NULL;
}

static Header *find(Preprocessor *pp, const Token *at, const char *name, bool quoted) {
    Unit *unit = pp->unit;
    const ag_program_desc *desc = unit->request->desc;
    for (const ag_header *given = desc->headers; given && given->name; given++)
        if (equal(given->name, name))
            return from_memory(pp, given->name, given->text ? given->text : "", false);
    if (name[0] == '/')
        return from_disk(pp, at, name);
    /* A header that the host shares needs the kernel's version of this one, wherever the real one
     * is. */
    Header *header = starts_with(name, "anygpu/") ? find_builtin(pp, name) : NULL;
    const char *includer = pp->files.items[pp->files.count - 1].header->name;
    const char *slash = strrchr(includer, '/');
    if (!header && quoted)
        header = from_disk(
            pp, at,
            unit_format(unit, "%.*s%s", slash ? (int)(slash + 1 - includer) : 0, includer, name));
    for (const char *const *folder = desc->includes; !header && folder && *folder; folder++)
        header = from_disk(pp, at, unit_format(unit, "%s/%s", **folder ? *folder : ".", name));
    return header ? header : find_builtin(pp, name);
}

static const char *read_name(Preprocessor *pp, const Token *at, const Token *tokens, size_t count,
                             bool *quoted) {
    Tokens expanded = {0};
    if (count && tokens->kind == TOKEN_WORD) {
        expanded = expand_all(pp, tokens, count);
        tokens = expanded.items;
        count = expanded.count;
    }
    Text name = NEW_TEXT(pp->unit);
    size_t close = 1;
    while (close < count && !is(&tokens[close], ">"))
        close++;
    *quoted = count && tokens->kind == TOKEN_STRING && spelling(tokens)[0] == '"';
    if (*quoted)
        text_append(&name, spelling(tokens) + 1, tokens->symbol->length - 2);
    else if (close < count && is(tokens, "<"))
        spell_tokens(tokens + 1, close - 1, &name);
    if (!name.length)
        fail_at(pp->unit, at, "expected \"file\" or <file>");
    give_list(pp, expanded);
    for (char *c = name.data; (c = strchr(c, '\\'));) /* as written on Windows */
        *c = '/';
    return name.data;
}

void start_epoch(Preprocessor *pp) {
    Unit *unit = pp->unit;
    for (const LearnedMacro *learned = unit->request->learned; learned; learned = learned->next) {
        Symbol *name = intern_string(unit, learned->name);
        if (learned->epoch != unit->guards.count || name->settled)
            continue;
        define_from_text(pp, "<compiler>",
                         unit_format(unit, "%s %s", learned->name, learned->value));
        name->settled = false; /* An #undef must reach the compiler too. */
    }
    PUSH(unit, unit->guards, NEW_TEXT(unit));
}

/* NVRTC reads the header itself, with those of the source's macros that configure the toolkit. */
static void pass_to_compiler(Preprocessor *pp, const char *name) {
    static const char *const prefixes[] = {"_",  "CU",     "CCCL",   "LIBCU",
                                           "NV", "THRUST", "NDEBUG", NULL};
    Unit *unit = pp->unit;
    Text text = NEW_TEXT(unit);
    Text after = NEW_TEXT(unit);
    spend_steps(pp, &pp->end, pp->toolkit_settings.count);
    for (size_t i = 0; i < pp->toolkit_settings.count; i++) {
        const Macro *macro = pp->toolkit_settings.items[i];
        if (macro != macro->name->macro || macro->kind != MACRO_OBJECT ||
            !has_any_prefix(macro->name->text, prefixes))
            continue;
        text_printf(&text, "#define %s ", macro->name->text);
        spell_tokens(macro->body, macro->length, &text);
        text_add(&text, "\n");
        text_printf(&after, "\n#undef %s", macro->name->text);
    }
    text_printf(
        &text,
        "#if !__has_include(<%s>)\n#error <%s> was not found beside NVRTC; install the CUDA Toolkit, or its packages cuda-cudart-dev and cuda-cccl\n#endif\n#include <%s>%s",
        name, name, name, text_string(&after));
    text_printf(&unit->probe, "%s\n", text.data);
    add_directive(pp, text.data, (unsigned)unit->guards.count);
    start_epoch(pp);
}

void include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    Unit *unit = pp->unit;
    bool quoted;
    const char *name = read_name(pp, at, tokens, count, &quoted);
    Header *header = find(pp, at, name, quoted);
    bool is_cuda = unit->language == AG_LANGUAGE_CUDA_C;
    spend_steps(pp, at, 256 + pp->headers.count / 8);
    if (header)
        open_header(pp, header, at);
    else if (is_cuda && is_toolkit_header(name) && !unit_is_native(unit))
        fail_at(unit, at, "the toolkit's header <%s> can't be translated to OpenCL; %s", name,
                starts_with(name, "curand")
                    ? "<anygpu/philox.h> has random numbers for both backends"
                    : "the kernel runs on CUDA only");
    else if (is_cuda && is_toolkit_header(name))
        pass_to_compiler(pp, name);
    else if (quoted || !is_cuda) /* In a .cu file, other <headers> serve the host code. */
        fail_as(
            unit, AG_ERROR_FILE, at,
            unit_format(unit,
                        "can't find the header '%s'; add its folder to the program's includes (-I)",
                        name));
}

bool can_include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    bool quoted;
    const char *name = read_name(pp, at, tokens, count, &quoted);
    return find(pp, at, name, quoted) || (pp->unit->language == AG_LANGUAGE_CUDA_C &&
                                          unit_is_native(pp->unit) && is_toolkit_header(name));
}
