/* Finds headers: in memory, on disk, built in, or left to the CUDA compiler. */
#include "base/os.h"
#include "lang/pp/preprocessor.h"

#include <errno.h>

static const SourceFile *given_file(const Unit *unit, const char *path) {
    const SourceFiles *files = unit->request->files;
    for (size_t i = 0; files && i < files->list.count; i++)
        if (equal(files->list.items[i].path, path))
            return &files->list.items[i];
    return NULL;
}

static bool may_use_disk(const Unit *unit) {
    return !unit->request->files || !unit->request->files->is_complete;
}

bool find_source_file(Unit *unit, const char *path, uint64_t identity[2]) {
    const SourceFile *given = given_file(unit, path);
    if (given)
        memcpy(identity, given->identity, sizeof given->identity);
    else if (!may_use_disk(unit) || !os_file_identity(path, identity))
        return false;
    PUSH(unit, unit->paths, path);
    return true;
}

void read_source_file(Unit *unit, const Token *at, const char *path, Text *contents) {
    const SourceFile *given = given_file(unit, path);
    if (given) {
        text_append(contents, given->text, given->length);
        return;
    }
    int error = may_use_disk(unit) ? os_read_file(path, MAX_SOURCE_BYTES, contents) : ENOENT;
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
    if (header->seen && header->once)
        return;
    if (pp->files.count > MAX_INCLUDE_DEPTH)
        fail_at(pp->unit, at, "includes nest more than %d deep; does %s include itself?",
                MAX_INCLUDE_DEPTH, header->name);
    Standing standing = at && is_built_in(at) ? current_file(pp)->standing : ASKED;
    header->seen |= standing != LATENT;
    PUSH(pp->unit, pp->files,
         (OpenFile){header, header->tokens.items, header->name, 0, pp->conditions.count, standing});
}

static Header *from_memory(Preprocessor *pp, const ag_header *given) {
    for (size_t i = 0; i < pp->headers.count; i++)
        if (pp->headers.items[i]->name == given->name)
            return pp->headers.items[i];
    const char *text = given->text ? given->text : "";
    return make_header(pp, given->name, text, strlen(text));
}

Header *embedded_header(Preprocessor *pp, const char *path, const char *name) {
    const char *text = embedded_text(path);
    for (size_t i = 0; text && i < pp->headers.count; i++)
        if (pp->headers.items[i]->embedded && equal(pp->headers.items[i]->embedded, path))
            return pp->headers.items[i];
    if (!text)
        return NULL;
    Header *header = make_header(pp, name, text, strlen(text));
    header->embedded = path;
    header->once = !strstr(path, ".inc"); /* Such a file is a pattern that macros fill in. */
    for (Token *token = header->tokens.items; token < LIST_END(header->tokens); token++)
        token->flags |= TOKEN_BUILT_IN | TOKEN_SHIELDED;
    return header;
}

static Header *from_disk(Preprocessor *pp, const Token *at, const char *path) {
    uint64_t identity[2];
    if (!find_source_file(pp->unit, path, identity))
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

static Header *embedded_in(Preprocessor *pp, const char *folder, const char *name,
                           const char *suffix) {
    return embedded_header(pp, unit_format(pp->unit, "%s%s%s", folder, name, suffix),
                           unit_format(pp->unit, "<%s>", name));
}

/* The toolkit's libraries for the host bring the same types as these two. */
static const char *twin_of(const char *name) {
    if (starts_with(name, "cublas") || starts_with(name, "cusparse") ||
        starts_with(name, "cusolver"))
        return "cublas_v2.h";
    return starts_with(name, "cufft") ? "cufft.h" : name;
}

Header *built_in_header(Preprocessor *pp, const char *name) {
    static const char cuda_std[] = "cuda/std/";
    bool is_cuda = pp->unit->language == AG_LANGUAGE_CUDA_C;
    const char *ours = starts_with(name, "cub/") ? "cub/cub.cuh" : name;
    Header *header = is_cuda && !unit_is_native(pp->unit)
                         ? embedded_in(pp, "cuda_on_opencl/include/", ours, "")
                         : NULL;
    if (header || (!is_cuda && is_one_of(name, "cuda.h cublas_v2.h cufft.h thrust/complex.h")))
        return header;
    if (strchr(name, '.'))
        return embedded_in(pp, "include/", is_cuda ? twin_of(name) : name, "");
    if (is_cuda && starts_with(name, cuda_std)) {
        header = embedded_in(pp, "include/", name, ".h");
        return header ? header : built_in_header(pp, name + strlen(cuda_std));
    }
    header = is_cuda ? embedded_in(pp, "include/std/", name, ".h") : NULL;
    /* <cfloat> is <float.h>. */
    return header || name[0] != 'c'
               ? header
               : embedded_in(pp, "include/", unit_format(pp->unit, "%s.h", name + 1), "");
}

/* What a directive or a query names, and where it was found. */
typedef struct Lookup {
    const Token *at;
    const char *name;
    bool quoted;
    HeaderKind kind;
    size_t next_folder;
} Lookup;

static const char *beside(Unit *unit, const char *path, const char *name) {
    return unit_format(unit, "%.*s%s", (int)(last_component(path) - path), path, name);
}

/* The toolkit's own headers are written for its compilers, and not to be read here. */
static bool is_toolkits(Unit *unit, const char *folder) {
    uint64_t identity[2];
    return may_use_disk(unit) &&
           os_file_identity(unit_format(unit, "%s/device_launch_parameters.h", folder), identity);
}

static Header *from_folders(Preprocessor *pp, Lookup *lookup) {
    const char *const *folders = pp->unit->request->desc->includes;
    Header *header = NULL;
    while (!header && folders && folders[lookup->next_folder]) {
        const char *folder = folders[lookup->next_folder++];
        folder = *folder ? folder : ".";
        if (lookup->kind == HEADER_UNKNOWN || !is_toolkits(pp->unit, folder))
            header =
                from_disk(pp, lookup->at, unit_format(pp->unit, "%s/%s", folder, lookup->name));
    }
    return header;
}

static bool compiler_has(Preprocessor *pp, const char *name) {
    return unit_is_native(pp->unit) &&
           ask_compiler(pp, "__has_include", unit_format(pp->unit, "<%s>", name));
}

static Header *find(Preprocessor *pp, Lookup *lookup) {
    Unit *unit = pp->unit;
    const char *name = lookup->name;
    const OpenFile *includer = current_file(pp);
    bool goes_on = strstr(spelling(lookup->at), "_next") != NULL;
    Header *header = NULL;
    if (includer->header->embedded) {
        if (lookup->quoted)
            header = embedded_header(pp, beside(unit, includer->header->embedded, name),
                                     includer->header->name);
        return header ? header : built_in_header(pp, name);
    }
    for (const ag_header *given = unit->request->desc->headers; given && given->name && !goes_on;
         given++)
        if (equal(given->name, name))
            return from_memory(pp, given);
    if (name[0] == '/')
        return from_disk(pp, lookup->at, name);
    /* A header that the host shares needs the kernel's version of this one, wherever the real one
     * is. */
    if (starts_with(name, "anygpu/"))
        header = built_in_header(pp, name);
    if (!header && lookup->quoted && !goes_on)
        header = from_disk(pp, lookup->at, beside(unit, includer->header->name, name));
    lookup->next_folder = goes_on ? includer->next_folder : 0;
    header = header ? header : from_folders(pp, lookup);
    if (header)
        return header;
    /* The toolkit's own has more than the built-in one, but NVRTC may have come without it. */
    header = built_in_header(pp, name);
    return header && lookup->kind == HEADER_TOOLKIT && compiler_has(pp, name) ? NULL : header;
}

static Lookup read_name(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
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
    bool quoted = count && tokens->kind == TOKEN_STRING && spelling(tokens)[0] == '"';
    if (quoted)
        text_append(&name, spelling(tokens) + 1, tokens->symbol->length - 2);
    else if (close < count && is(tokens, "<"))
        spell_tokens(tokens + 1, close - 1, &name);
    if (!name.length)
        fail_at(pp->unit, at, "expected \"file\" or <file>");
    give_list(pp, expanded);
    for (char *c = name.data; (c = strchr(c, '\\'));) /* as written on Windows */
        *c = '/';
    return (Lookup){at, name.data, quoted, header_kind(name.data, pp->unit->language)};
}

static void leave_out(Unit *unit, const char *name) {
    for (size_t i = 0; i < unit->left_out_headers.count; i++)
        if (equal(unit->left_out_headers.items[i], name))
            return;
    PUSH(unit, unit->left_out_headers, name);
}

/* A file that includes CUB or Thrust may go on to test its version, which a small header has. */
static void pass_version(Preprocessor *pp, const char *name) {
    bool is_cub = starts_with(name, "cub/");
    const char *macros = is_cub ? "CUB_VERSION CUB_MAJOR_VERSION CCCL_VERSION CCCL_MAJOR_VERSION"
                                : "THRUST_VERSION THRUST_MAJOR_VERSION";
    const Token *first = current_file(pp)->next;
    const Token *token = first;
    while (token->kind != TOKEN_END &&
           (token->kind != TOKEN_WORD || !is_one_of(spelling(token), macros)))
        token++;
    spend_steps(pp, token, (size_t)(token - first) / 16);
    if (token->kind != TOKEN_END)
        pass_to_compiler(pp, is_cub ? "cub/version.cuh" : "thrust/version.h");
}

void include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    Unit *unit = pp->unit;
    Lookup lookup = read_name(pp, at, tokens, count);
    Header *header = find(pp, &lookup);
    spend_steps(pp, at, 256 + pp->headers.count / 8 + unit->left_out_headers.count / 8);
    if (lookup.kind != HEADER_UNKNOWN && (!header || header->embedded) && !is_built_in(at) &&
        (lookup.kind != HEADER_TOOLKIT || !unit_is_native(unit)))
        note_unread_header(pp, lookup.name);
    if (header) {
        size_t depth = pp->files.count;
        header->once |= is(at, "import");
        open_header(pp, header, at);
        if (pp->files.count > depth)
            current_file(pp)->next_folder = lookup.next_folder;
        pp->has_built_in_cuda_std |= header->embedded && starts_with(lookup.name, "cuda/std/");
    } else if (lookup.kind == HEADER_TOOLKIT && unit_is_native(unit) && !is_built_in(at)) {
        pass_to_compiler(pp, lookup.name);
    } else if (lookup.kind >= HEADER_TOOLKIT) {
        leave_out(unit, lookup.name);
        if (lookup.kind == HEADER_MIXED && unit_is_native(unit) && !is_built_in(at))
            pass_version(pp, lookup.name);
    } else if (lookup.kind == HEADER_HOST) {
        return;
    } else if (lookup.quoted || unit->language != AG_LANGUAGE_CUDA_C) {
        fail_as(
            unit, AG_ERROR_FILE, at,
            unit_format(unit,
                        "can't find the header '%s'; add its folder to the program's includes (-I)",
                        lookup.name));
    } else {
        warn_at(
            unit, at,
            "the header <%s> was not found, and is left out; if device code needs it, add its folder to the program's includes (-I)",
            lookup.name);
    }
}

bool can_include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count) {
    Lookup lookup = read_name(pp, at, tokens, count);
    if (find(pp, &lookup) || lookup.kind == HEADER_HOST)
        return true;
    return lookup.kind != HEADER_UNKNOWN && compiler_has(pp, lookup.name);
}
