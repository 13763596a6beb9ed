/* Picks the parts of the prelude that a translated program needs, since compiling all of it would
 * take several times as long as compiling a small kernel.
 *
 * A piece is a directive or a declaration that starts in the first column. It defines the first
 * __cl_ name in it and needs the others. One without such a name is always included. */
#include "lang/emit/cuda.h"

#define PREFIX "__cl_"

/* A piece may use only what stands before it. */
static const char *const files[] = {"types",   "work_item", "integer", "math",  "relational",
                                    "convert", "geometric", "memory",  "atomic"};

typedef struct Piece {
    const char *text;
    size_t length;
    bool is_needed;
    struct Piece *namesake; /* an earlier piece that defines the same name */
} Piece;

typedef LIST(Piece *) Pieces;

/* The next prelude name from `*at` on, or null. */
static Symbol *next_name(Unit *unit, const char **at, const char *end) {
    const char *name = memmem(*at, (size_t)(end - *at), PREFIX, strlen(PREFIX));
    if (!name)
        return NULL;
    for (*at = name; is_word_character(**at);)
        ++*at;
    return intern(unit, name, (size_t)(*at - name));
}

static void need_names(Unit *unit, const char *at, const char *end) {
    for (Symbol *name; (name = next_name(unit, &at, end));) {
        for (Piece *piece = name->emitted; piece && !piece->is_needed; piece = piece->namesake) {
            piece->is_needed = true;
            need_names(unit, piece->text, piece->text + piece->length);
        }
    }
}

/* A piece goes on while the next line is indented or closes a brace, and after a template's head.
 */
static const char *piece_end(const char *line) {
    for (;;) {
        const char *end = line + strcspn(line, "\n");
        const char *next = end + (*end == '\n');
        if (!*next ||
            (*next != ' ' && *next != '}' && (*line == '#' || end[-1] == ';' || end[-1] == '}')))
            return next;
        line = next;
    }
}

static void split(Unit *unit, const char *text, Pieces *pieces) {
    while (*(text += strspn(text, "\n"))) {
        if (starts_with(text, "//")) {
            text += strcspn(text, "\n");
            continue;
        }
        const char *start = text;
        const char *at = text;
        text = piece_end(text);
        Symbol *name = next_name(unit, &at, text);
        Piece *piece = NEW(unit, Piece);
        *piece = (Piece){start, (size_t)(text - start), !name, name ? name->emitted : NULL};
        if (name)
            name->emitted = piece;
        PUSH(unit, *pieces, piece);
    }
}

void add_prelude(Unit *unit, const char *source, Text *out) {
    Pieces pieces = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        split(unit, embedded_text(unit_format(unit, "opencl_on_cuda/%s.cu", files[i])), &pieces);
    need_names(unit, source, source + strlen(source));
    for (size_t i = 0; i < pieces.count; i++)
        if (pieces.items[i]->is_needed)
            text_append(out, pieces.items[i]->text, pieces.items[i]->length);
}
