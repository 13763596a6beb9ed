/* Finds in PTX the kernels that are safe to start early. Such a kernel has the library's wait for
 * the kernel before, and nothing that it reads can come sooner. The compilers take read-only data
 * as fixed from the kernel's start, and may move its loads above the wait, so there must be none.
 */
#include "cuda/plugin.h"

typedef enum Place { OUTSIDE, IN_HEAD, BEFORE_WAIT, AFTER_WAIT } Place;

typedef struct Line {
    const char *text; /* after its indentation */
    size_t length;
} Line;

static bool has(Line line, const char *part) {
    return memmem(line.text, line.length, part, strlen(part)) != NULL;
}

/* A function that is called may have such a load. */
static bool may_load_read_only(Line line) {
    static const char *const parts[] = {".nc",   ".const", "ldu.",  "tex.",
                                        "tld4.", "suld.",  "call.", "call "};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (has(line, parts[i]))
            return true;
    return false;
}

/* The library's own code before the wait only prepares the arguments, and ends the threads that pad
 * the grid. PTX puts each address in brackets. */
static bool is_harmless_before_wait(Line line) {
    return *line.text == '.' || starts_with(line.text, "ld.param") ||
           starts_with(line.text, "st.local") || (!has(line, "[") && !may_load_read_only(line));
}

/* Null unless the line starts a kernel. */
static const char *entry_symbol(Line line) {
    static const char *const heads[] = {".entry ", ".visible .entry ", ".weak .entry "};
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        if (starts_with(line.text, heads[i]))
            return line.text + strlen(heads[i]);
    return NULL;
}

static Place advance(Place place, Line line) {
    switch (place) {
    case IN_HEAD: return *line.text == '{' ? BEFORE_WAIT : *line.text == ';' ? OUTSIDE : IN_HEAD;
    case BEFORE_WAIT:
        if (starts_with(line.text, "griddepcontrol.wait; // anygpu"))
            return AFTER_WAIT;
        return is_harmless_before_wait(line) ? BEFORE_WAIT : OUTSIDE;
    case AFTER_WAIT: return may_load_read_only(line) ? OUTSIDE : AFTER_WAIT;
    default: return OUTSIDE;
    }
}

/* Inline assembly can have any braces, so a kernel is taken to last until the next one. */
void cuda_list_early_starters(const char *ptx, Text *symbols) {
    const char *symbol = "";
    Place place = OUTSIDE;
    for (const char *at = ptx;;) {
        at += strspn(at, " \t\n");
        Line line = {at, strcspn(at, "\n")};
        const char *next = entry_symbol(line);
        if ((next || !*at) && place == AFTER_WAIT)
            text_printf(symbols, "%.*s ", (int)strcspn(symbol, "( \n"), symbol);
        if (!*at)
            return;
        symbol = next ? next : symbol;
        place = next ? IN_HEAD : advance(place, line);
        at += line.length;
    }
}
