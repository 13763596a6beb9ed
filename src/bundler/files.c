/* Collects the files that a bundle's source needs. */
#include "bundler/bundler.h"

#include <errno.h>

enum { LARGEST_FILE = 1 << 28 };

static bool has_path(const SourceFiles *files, const char *path) {
    for (size_t i = 0; i < files->list.count; i++)
        if (equal(files->list.items[i].path, path))
            return true;
    return false;
}

/* What can't be read is left out. A build that needs it says why. */
ag_status files_add(Arena *arena, SourceFiles *files, const char *path) {
    SourceFile file = {path};
    Text text = {.arena = arena};
    if (has_path(files, path) || !os_file_identity(path, file.identity))
        return AG_OK;
    int error = os_read_file(path, LARGEST_FILE, &text);
    file.text = text_string(&text);
    file.length = text.length;
    return error == ENOMEM || (!error && !LIST_ADD(arena, files->list, file)) ? FAIL_MEMORY()
                                                                              : AG_OK;
}

/* What a line such as `#include "name"` names, or null. */
static const char *quoted_name(const char *line, size_t *length) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!starts_with(line, "include"))
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    *length = *line == '"' ? strcspn(line + 1, "\"\n") : 0;
    return *length && line[1 + *length] == '"' ? line + 1 : NULL;
}

static bool is_known_by_identity(const SourceFiles *files, const uint64_t identity[2]) {
    for (size_t i = 0; i < files->list.count; i++)
        if (memcmp(files->list.items[i].identity, identity, 2 * sizeof *identity) == 0)
            return true;
    return false;
}

/* Looks where the preprocessor would, and spells the path as it does. */
static ag_status add_header(Arena *arena, Source *source, const char *includer, const char *name) {
    const char *const *folder = source->desc.includes;
    int beside = name[0] == '/' ? 0 : (int)(last_component(includer) - includer);
    const char *path = arena_printf(arena, "%.*s%s", beside, includer, name);
    uint64_t identity[2];
    while (*path && !os_file_identity(path, identity)) {
        if (!folder || !*folder || name[0] == '/')
            return AG_OK;
        path = arena_printf(arena, "%s/%s", **folder ? *folder : ".", name);
        folder++;
    }
    return *path ? files_add(arena, &source->files, path) : FAIL_MEMORY();
}

static ag_status scan(Arena *arena, Source *source, const char *path, const char *text) {
    for (; *text; text += strcspn(text, "\n"), text += *text == '\n') {
        size_t length;
        const char *name = quoted_name(text, &length);
        if (name && !(name = arena_string(arena, name, length)))
            return FAIL_MEMORY();
        if (name && !starts_with(name, "anygpu/"))
            TRY(add_header(arena, source, path, name));
    }
    return AG_OK;
}

ag_status files_add_named(Arena *arena, Source *source) {
    const ag_program_desc *desc = &source->desc;
    if (desc->source)
        TRY(scan(arena, source, desc->path ? desc->path : "", desc->source));
    for (const ag_header *header = desc->headers; header && header->name; header++)
        TRY(scan(arena, source, header->name, header->text ? header->text : ""));
    for (size_t i = 0; i < source->files.list.count; i++) {
        SourceFile file = source->files.list.items[i];
        SourceFiles earlier = {{source->files.list.items, i}};
        /* The preprocessor too knows a file by its first path, which ends any circle. */
        if (!is_known_by_identity(&earlier, file.identity))
            TRY(scan(arena, source, file.path, file.text));
    }
    return AG_OK;
}
