#include "lang/emit/writer.h"

enum { MAX_BLANK_LINES = 8, MAX_INDENT = 64, MAX_KEPT_COLUMN = 256 };

static void end_line(Writer *writer) {
    if (writer->text.length && writer->text.data[writer->text.length - 1] != '\n')
        text_add(&writer->text, "\n");
}

static void restart(Writer *writer, const char *file, uint32_t line) {
    end_line(writer);
    text_printf(&writer->text, "#line %u ", line ? line : 1);
    add_quoted(&writer->text, file, strlen(file));
    text_add(&writer->text, "\n");
    writer->file = file;
    writer->line = line;
}

bool writer_move(Writer *writer, const Token *token) {
    bool same_file = writer->file && token->file == writer->file;
    /* A macro's body and its arguments may alternate between lines; going back isn't worth a #line.
     */
    if (same_file && (token->line == writer->line ||
                      (token->line < writer->line && token->flags & TOKEN_EXPANDED)))
        return false;
    if (!same_file || token->line - writer->line > MAX_BLANK_LINES)
        restart(writer, token->file, token->line);
    for (; writer->line < token->line; writer->line++)
        text_add(&writer->text, "\n");
    text_printf(&writer->text, "%*s", token->column < MAX_INDENT ? token->column : MAX_INDENT, "");
    return true;
}

void writer_directive(Writer *writer, const char *text) {
    end_line(writer);
    text_add(&writer->text, text);
    end_line(writer);
    writer->file = NULL;
}

void writer_section(Writer *writer, const char *name) {
    restart(writer, name, 1);
    writer->file = NULL;
}

static void write_directives(Unit *unit, Writer *writer, const Directive *directive) {
    for (; directive; directive = directive->next) {
        writer_directive(writer, directive->text);
        if (directive->epoch)
            writer_directive(writer, text_string(&unit->guards.items[directive->epoch]));
    }
}

/* Pads the line up to the token's own column, unless it is there already or beyond. */
static bool reach_column(Writer *writer, const Token *token) {
    const Text *text = &writer->text;
    size_t column = 0;
    while (column < token->column && column < text->length &&
           text->data[text->length - column - 1] != '\n')
        column++;
    text_printf(&writer->text, "%*s", (int)(token->column - column), "");
    return column < token->column;
}

/* These macros of anygpu's stand for statements. A directive must not follow any other macro's
 * name, which it would part from its arguments. */
static bool ends_statement(const Token *token) {
    return is_one_of(spelling(token),
                     "; { } __AG_SKIP_PADDING __AG_AWAIT_EARLIER __CL_DECLARE_SCRATCH");
}

void write_tokens(Unit *unit, Writer *writer, Tokens tokens) {
    unsigned previous = 0;
    bool is_shifted = false; /* by text that was added to this line */
    for (size_t i = 0; i < tokens.count; i++) {
        const Token *token = &tokens.items[i];

        write_directives(unit, writer, token->directives);
        bool apart = token->flags & (TOKEN_SPACED | TOKEN_STARTS_LINE) ||
                     (token->flags | previous) & TOKEN_EXPANDED;
        bool has_moved = writer_move(writer, token);
        /* A compiler's messages should have the source's own columns. */
        bool has_column = !(token->flags & TOKEN_ADDED) && token->line == writer->line &&
                          token->column <= MAX_KEPT_COLUMN;
        if (!has_moved && has_column && is_shifted && ends_statement(token - 1)) {
            restart(writer, token->file, token->line);
            has_moved = true;
        }
        if (!(has_column && (apart || has_moved) && reach_column(writer, token)) && !has_moved &&
            apart)
            text_add(&writer->text, " ");
        text_add(&writer->text, spelling(token));
        previous = token->flags;
        is_shifted = (is_shifted && !has_moved) || token->flags & TOKEN_ADDED;
    }
    /* An unfinished last declaration must be reported here, and not in what is added after it. */
    text_add(&writer->text,
             unit->language == AG_LANGUAGE_CUDA_C ? " static_assert(true, \"\");\n" : "\n");
}
