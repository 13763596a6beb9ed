/* Reads a device compiler's log. */
#include "lang/emit/writer.h"
#include "types/type.h"

#include <stdlib.h>

/* What users see for any of the made-up files that hold anygpu's own code. */
#define GENERATED_CODE "<generated code>"
#define SPELLING " <Spelling="

static bool is_known(const LearnedMacro *learned, unsigned epoch, const char *name) {
    while (learned && !(learned->epoch == epoch && equal(learned->name, name)))
        learned = learned->next;
    return learned != NULL;
}

bool lang_learn_macros(const char *log, Arena *arena, const LearnedMacro **learned) {
    static const char mark[] = "anygpu macro ";
    const LearnedMacro *before = *learned;
    for (const char *at = log; (at = strstr(at, mark)); at++) {
        char *name;
        unsigned epoch = (unsigned)strtoul(at + strlen(mark), &name, 10);
        name += *name == ' ';
        const char *value = strchr(name, '=');
        const char *end = value ? strstr(value + 1, "=end") : NULL;
        LearnedMacro *macro = end ? ARENA_NEW(arena, LearnedMacro) : NULL;
        if (!macro)
            continue;
        *macro = (LearnedMacro){(LearnedMacro *)*learned, epoch,
                                arena_string(arena, name, (size_t)(value - name)),
                                arena_string(arena, value + 1, (size_t)(end - value - 1))};
        if (is_identifier(macro->name) && macro->value && !is_known(*learned, epoch, macro->name))
            *learned = macro;
    }
    return *learned != before;
}

/* Adds "file:line" for a line of the final source, by its #line directives. */
static void add_origin(const char *source, unsigned long wanted, Text *out) {
    const char *file = "<anygpu>\"";
    unsigned long line = 1;
    for (unsigned long physical = 1; physical < wanted && *source; physical++, line++) {
        if (starts_with(source, "#line ")) {
            char *after;
            line = strtoul(source + strlen("#line "), &after, 10) - 1;
            file = starts_with(after, " \"") ? after + 2 : file;
        }
        source += strcspn(source, "\n");
        source += *source == '\n';
    }
    for (; *file && *file != '"'; file++)
        text_append(out, file += (*file == '\\' && file[1]), 1);
    text_printf(out, ":%lu", line);
}

/* Where "(12): " starts in a line that begins, as NVRTC's do, with "file(12): "; else null. */
static const char *bracketed_line(const char *line, size_t length) {
    for (size_t i = 1; i < length && line[0] != ' '; i++) {
        size_t digits = line[i] == '(' ? strspn(line + i + 1, "0123456789") : 0;
        if (digits && starts_with(line + i + 1 + digits, "): "))
            return line + i;
    }
    return NULL;
}

/* Where the position ends in a line that begins, as PoCL's do, with "error: file:1:2: "; else null.
 * In a macro's expansion, " <Spelling=header:3:4>" comes before the last colon. */
static const char *late_position_end(const char *line, const char *end) {
    if (!starts_with(line, "error: ") && !starts_with(line, "warning: "))
        return NULL;
    for (const char *at = strchr(line, ' '); at + 1 < end; at++)
        if (is_digit(at[at[-1] == '>' ? -2 : -1]) && at[0] == ':' && at[1] == ' ')
            return at + 2;
    return NULL;
}

static void map_positions(const char *log, const char *source, Text *out) {
    static const char unmapped[] = "<kernel>:";
    /* Each look-up reads the source, so a flood of warnings keeps the compiler's own positions. */
    enum { MAX_MAPPED = 200 };
    for (int mapped = 0; *log;) {
        const char *end = log + strcspn(log, "\n");
        const char *bracket = bracketed_line(log, (size_t)(end - log));
        const char *late = late_position_end(log, end);
        char *rest = (char *)log;
        if (starts_with(log, unmapped) && is_digit(log[strlen(unmapped)]) &&
            mapped++ < MAX_MAPPED) {
            add_origin(source, strtoul(log + strlen(unmapped), &rest, 10), out);
        } else if (late) {
            const char *position = strchr(log, ' ') + 1;
            const char *spelling =
                memmem(position, (size_t)(late - position), SPELLING, strlen(SPELLING));
            text_printf(out, "%.*s: %.*s", (int)((spelling ? spelling : late - 2) - position),
                        position, (int)(position - log), log);
            rest = (char *)late;
        } else if (bracket) {
            text_printf(out, "%.*s:%lu", (int)(bracket - log), log,
                        strtoul(bracket + 1, &rest, 10));
            rest++;
        }
        log = end + (*end == '\n');
        text_append(out, rest, (size_t)(log - rest));
    }
}

/* ---- The user's terms -------------------------------------------------------------------------
 */

static bool has(const char *line, const char *part) {
    return memmem(line, strcspn(line, "\n"), part, strlen(part)) != NULL;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* The line under a quoted line of source. From version 17 on, clang starts it with a bar. */
static bool is_caret(const char *line) {
    return line[strspn(line, " ")] == '|' ||
           (has(line, "^") && strspn(line, " \t~^") == strcspn(line, "\n"));
}

/* Such a clang may also quote several lines, as "  12 | text", and mark only some. */
static bool is_quoted(const char *line) {
    const char *number = line + strspn(line, " ");
    return is_caret(next_line(line)) ||
           (is_digit(*number) && starts_with(number + strspn(number, "0123456789"), " |"));
}

static bool is_generated_source(const char *line) {
    static const char *const marks[] = {"__ag",   "__AG", "__cl_",      "__CL_",
                                        "__grid", "__u_", "__switched", "static_assert(true"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (has(line, marks[i]))
            return true;
    return false;
}

/* The length of what the emitters put before a name of the source's, or of a built-in function. */
static size_t prefix_length(const char *word) {
    static const char *const prefixes[] = {
        "__cl_wide_",      "__cl_",     "__u_",  "__ag_hidden_", "__ag_toolkit_", "__ag_mixed::",
        "__ag_original::", "__ag_gnu_", "__ag_", "__AG_",        "__CL_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(word, prefixes[i]))
            return strlen(prefixes[i]);
    size_t digits =
        starts_with(word, "__s") || starts_with(word, "__f") ? strspn(word + 3, "0123456789") : 0;
    return digits && word[3 + digits] == '_' ? 4 + digits : 0;
}

/* The same in a translation of CUDA C++, where every name has a letter and a number: "k4_scale". */
static size_t serial_length(const char *word) {
    size_t digits = strchr("fksv", *word) ? strspn(word + 1, "0123456789") : 0;
    return digits && word[1 + digits] == '_' ? 2 + digits : 0;
}

static void add_in_users_terms(const char *line, bool has_serials, Text *out) {
    for (const char *at = line, *end = next_line(line); at < end;) {
        size_t mark =
            starts_with(at, FILE_PART_MARK) ? strspn(at + strlen(FILE_PART_MARK), "0123456789") : 0;
        size_t prefix =
            *at == '_' && (at == line || !is_word_character(at[-1])) ? prefix_length(at) : 0;
        if (at > line && starts_with(at - 1, "'_cl_")) /* as PoCL renames the built-in functions */
            prefix = strlen("_cl_");
        if (has_serials && at > line && at[-1] == '\'')
            prefix += serial_length(at);
        if (starts_with(at, "<anygpu") && memchr(at, '>', (size_t)(end - at))) {
            text_add(out, GENERATED_CODE);
            at = strchr(at, '>') + 1;
        } else if (mark || prefix) {
            at += mark ? strlen(FILE_PART_MARK) + mark : prefix;
        } else {
            text_append(out, at++, 1);
        }
    }
}

void lang_map_log(const char *log, const char *source, Text *out) {
    Text mapped = {.arena = out->arena};
    map_positions(log, source, &mapped);
    bool has_serials = *log && strstr(source, embedded_text("cuda_on_opencl/start.cl"));
    bool is_hidden = false; /* the last diagnostic is a note or a warning on generated code */
    for (const char *line = text_string(&mapped); *line; line = next_line(line)) {
        if (is_quoted(line) && (is_hidden || is_generated_source(line))) {
            while (is_caret(next_line(line)))
                line = next_line(line);
            continue;
        }
        if (!is_caret(line) && !is_quoted(line))
            is_hidden =
                starts_with(line, "<anygpu") && (has(line, ": note: ") || has(line, ": warning: "));
        if (!is_hidden)
            add_in_users_terms(line, has_serials, out);
    }
    out->failed |= mapped.failed;
    text_free(&mapped);
    while (out->length && out->data[out->length - 1] == '\n')
        out->data[--out->length] = '\0';
}

/* ---- Layouts ----------------------------------------------------------------------------------
 */

static bool list_layout_failures(const char *log, Text *out) {
    /* An error in the user's own source can break the checks too, and matters more. */
    for (const char *line = log; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        const char *reason = memmem(line, length, "error: ", strlen("error: "));
        if (reason && !memmem(line, length, CHECKS_FILE, strlen(CHECKS_FILE)))
            return false;
        const char *mark = memmem(line, length, LAYOUT_MARK, strlen(LAYOUT_MARK));
        if (mark)
            text_printf(out, "\n  %.*s", (int)strcspn(mark + strlen(LAYOUT_MARK), "\"\n"),
                        mark + strlen(LAYOUT_MARK));
        else if (reason && (memmem(line, length, "no member", 9) ||
                            memmem(line, length, "no field",
                                   8))) /* A missing field keeps its assertion from compiling. */
            text_printf(out, "\n  %.*s", (int)strcspn(reason + strlen("error: "), "\n"),
                        reason + strlen("error: "));
        line += length;
    }
    return out->length != 0;
}

bool lang_layout_failures(const char *log, const char *source, Text *out) {
    Text mapped = {0};
    map_positions(log, source, &mapped);
    bool has_any = list_layout_failures(text_string(&mapped), out);
    text_free(&mapped);
    return has_any;
}
