/* Sorts a backend's options. The compiler never sees the source's macros and headers, so -D, -U and
 * -I are for anygpu's preprocessor. */
#include "core/programs/program.h"

/* It has room for every word of the options, and ends with a null. */
typedef struct Strings {
    const char **items;
    size_t count;
} Strings;

typedef struct Sorter {
    Arena *arena;
    Strings words, defines, undefines, includes, passed;
} Sorter;

static size_t count_of(const char *const *strings) {
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

static bool start_with(Arena *arena, const char *const *first, size_t room, Strings *strings) {
    strings->count = count_of(first);
    strings->items = ARENA_ARRAY(arena, const char *, strings->count + room + 1);
    if (strings->items && first)
        memcpy(strings->items, first, strings->count * sizeof *first);
    return strings->items;
}

static void add(Strings *strings, const char *string) {
    strings->items[strings->count++] = string;
}

/* OpenCL's options are one line, in which quotes keep spaces in a word. */
static bool split(Sorter *s, const char *text) {
    static const char blanks[] = " \t\r\n";
    while (*(text += strspn(text, blanks))) {
        size_t length = 0;
        for (bool quoted = false; text[length] && (quoted || !strchr(blanks, text[length]));
             length++)
            quoted ^= text[length] == '"';
        add(&s->words, arena_string(s->arena, text, length));
        if (!s->words.items[s->words.count - 1])
            return false;
        text += length;
    }
    return true;
}

/* What follows the option's name in its word, or null if the word is another option. */
static const char *after(const char *word, const char *short_name, const char *long_name) {
    const char *rest = starts_with(word, long_name)    ? word + strlen(long_name)
                       : starts_with(word, short_name) ? word + strlen(short_name)
                                                       : NULL;
    return rest ? rest + strspn(rest, "= ") : NULL;
}

/* Drops what earlier options said of the macro. */
static void forget(Strings *strings, const char *given) {
    size_t length = strcspn(given, "=(");
    size_t kept = 0;
    for (size_t i = 0; i < strings->count; i++)
        if (strcspn(strings->items[i], "=(") != length ||
            strncmp(strings->items[i], given, length) != 0)
            strings->items[kept++] = strings->items[i];
    while (strings->count > kept)
        strings->items[--strings->count] = NULL;
}

static const char *unquoted(Arena *arena, const char *path) {
    size_t length = strlen(path);
    return length > 1 && path[0] == '"' && path[length - 1] == '"'
               ? arena_string(arena, path + 1, length - 2)
               : path;
}

static ag_status pass_on(Sorter *s, const char *option, const char *value) {
    const char *word = arena_printf(s->arena, "%s%s", option, value);
    add(&s->passed, word);
    return *word ? AG_OK : FAIL_MEMORY();
}

/* A name that starts with two underscores may configure the compiler too. */
static ag_status take_macro(Sorter *s, bool defines, const char *given) {
    if (!defines && !is_identifier(given))
        return FAIL(AG_ERROR_INVALID, "the option -U needs a macro's name, not '%s'", given);
    forget(&s->defines, given);
    forget(&s->undefines, given);
    add(defines ? &s->defines : &s->undefines, given);
    return defines && starts_with(given, "__") ? pass_on(s, "-D", given) : AG_OK;
}

/* NVRTC reads the toolkit's headers itself, and may find them there. */
static ag_status take_folder(Sorter *s, bool has_toolkit, const char *given) {
    const char *folder = unquoted(s->arena, given);
    if (!folder)
        return FAIL_MEMORY();
    add(&s->includes, folder);
    return has_toolkit ? pass_on(s, "-I", folder) : AG_OK;
}

static ag_status sort_words(Sorter *s, bool has_toolkit) {
    for (const char **word = s->words.items; *word; word++) {
        const char *define = after(*word, "-D", "--define-macro");
        const char *macro = define ? define : after(*word, "-U", "--undefine-macro");
        const char *value = macro ? macro : after(*word, "-I", "--include-path");
        if (!value) {
            add(&s->passed, *word);
            continue;
        }
        if (!*value && !word[1])
            return FAIL(AG_ERROR_INVALID, "the option %s needs a value", *word);
        value = *value ? value : *++word;
        TRY(macro ? take_macro(s, define != NULL, value) : take_folder(s, has_toolkit, value));
    }
    return AG_OK;
}

ag_status options_take(const Context *context, Arena *arena, ag_program_desc *desc,
                       LangRequest *request, ag_plugin_build *job) {
    const ag_plugin *plugin = context->plugin;
    size_t room = 1;
    for (const ag_option *o = desc->options; o && (o->backend || o->text); o++) {
        if (!o->backend || !o->text)
            return FAIL(AG_ERROR_INVALID, "a program's option needs both a backend and a text");
        room += 1 + strlen(o->text) / 2;
    }
    Sorter s = {arena};
    if (!start_with(arena, NULL, room, &s.words) || !start_with(arena, NULL, room, &s.passed) ||
        !start_with(arena, NULL, room, &s.undefines) ||
        !start_with(arena, desc->defines, room, &s.defines) ||
        !start_with(arena, desc->includes, room, &s.includes))
        return FAIL_MEMORY();
    for (const ag_option *o = desc->options; o && o->text; o++) {
        if (!equal_ignoring_case(o->backend, plugin->name))
            continue;
        if (plugin->language == AG_LANGUAGE_CUDA_C)
            add(&s.words, o->text);
        else if (!split(&s, o->text))
            return FAIL_MEMORY();
    }
    TRY(sort_words(&s, plugin->language == AG_LANGUAGE_CUDA_C));
    const char *for_lines = context->keeps_lines && plugin->line_info_option
                                ? plugin->line_info_option(context->native)
                                : NULL;
    if (for_lines)
        add(&s.passed, for_lines);
    desc->defines = s.defines.items;
    desc->includes = s.includes.items;
    request->undefines = s.undefines.items;
    job->options = s.passed.items;
    job->option_count = s.passed.count;
    return AG_OK;
}
