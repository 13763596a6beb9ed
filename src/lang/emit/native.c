/* Source for a compiler of its own language: the user's tokens, with a few edits and our checks. */
#include "lang/c/parser.h"
#include "lang/emit/writer.h"
#include "lang/stages.h"

typedef struct Editor {
    Unit *unit;
    const Token *tokens;
    const char **replacements;
} Editor;

static void replace(const Editor *editor, const Token *token, const char *text) {
    editor->replacements[token - editor->tokens] = text;
}

/* The parameter keeps its qualifiers, `restrict` among them, and a variable takes over its name. */
static void add_offset(const Editor *editor, const Variable *parameter, size_t index,
                       Text *prologue) {
    const char *name = spelling(parameter->name);
    const char *space =
        parameter->type->base->qualifiers.space == SPACE_CONSTANT ? "__constant" : "__global";
    replace(editor, parameter->name, unit_format(editor->unit, "__ag_%s", name));
    text_printf(prologue, " __typeof__(__ag_%s) %s = (%s void *)((%s char *)__ag_%s + __ag%zu);",
                name, name, space, space, name, index);
}

/* OpenCL C bars bool and size_t from parameters, so they arrive as the integers that they are. */
static void pass_as_integer(const Editor *editor, const Variable *parameter, Text *prologue) {
    const char *integer = scalar_spelling(parameter->type->scalar, AG_LANGUAGE_OPENCL_C);
    for (const Token *token = parameter->first; token < parameter->end; token++)
        replace(editor, token, token == parameter->first ? integer : "");
    if (!parameter->name)
        return;
    const char *name = spelling(parameter->name);
    replace(editor, parameter->name, unit_format(editor->unit, " __ag_%s", name));
    text_printf(prologue, " %s %s = __ag_%s;", type_name(editor->unit, parameter->type), name,
                name);
}

/* A cl_mem can't point into a buffer, and sub-buffers need alignment and may not overlap. So every
 * buffer parameter gets a hidden byte offset. */
static void rewrite_kernel(const Editor *editor, const Declaration *kernel) {
    Text hidden = NEW_TEXT(editor->unit);
    Text prologue = NEW_TEXT(editor->unit);
    for (size_t i = 0; i < kernel->parameters->list.count; i++) {
        const Variable *parameter = kernel->parameters->list.items[i];
        if (parameter_kind(parameter) == AG_PARAM_BUFFER) {
            text_printf(&hidden, ", ulong __ag%zu", i);
            if (parameter->name)
                add_offset(editor, parameter, i, &prologue);
        } else if (parameter->type->is_size || parameter->type->scalar == SCALAR_BOOL) {
            pass_as_integer(editor, parameter, &prologue);
        }
    }
    replace(editor, kernel->parameters->close,
            unit_format(editor->unit, "%s)", text_string(&hidden)));
    if (kernel->body_start)
        replace(editor, kernel->body_start,
                unit_format(editor->unit, "{%s", text_string(&prologue)));
}

/* A kernel that another one calls gets offsets of zero. */
static void rewrite_calls(const Editor *editor) {
    size_t depth = 0;
    for (const Token *token = editor->tokens; token->kind != TOKEN_END; token++) {
        depth += is(token, "{");
        depth -= depth && is(token, "}");
        const Binding *binding = token->symbol->binding;
        if (!depth || !binding || binding->kind != BINDING_FUNCTION ||
            !binding->function->is_kernel || !is(token + 1, "("))
            continue;
        const Parameters *parameters = binding->function->type->parameters;
        Text zeros = NEW_TEXT(editor->unit);
        for (size_t i = 0; i < parameters->list.count; i++)
            text_add(&zeros,
                     parameter_kind(parameters->list.items[i]) == AG_PARAM_BUFFER ? ", 0" : "");
        const Token *close = skip_group(token + 1) - 1;
        replace(editor, close,
                unit_format(editor->unit, "%s%s", text_string(&zeros), spelling(close)));
    }
}

const char *emit_native_opencl(Unit *unit, Tokens tokens, const Tree *tree) {
    Editor editor = {unit, tokens.items, ARENA_ARRAY(&unit->arena, const char *, tokens.count)};
    for (size_t i = 0; i < tree->declarations.count; i++)
        if (tree->declarations.items[i].function && tree->declarations.items[i].function->is_kernel)
            rewrite_kernel(&editor, &tree->declarations.items[i]);
    rewrite_calls(&editor);

    Writer writer = {.text = NEW_TEXT(unit)};
    if (unit->request->desc->math == AG_MATH_STRICT)
        writer_directive(&writer, "#pragma OPENCL FP_CONTRACT OFF");
    write_tokens(unit, &writer, tokens, editor.replacements);
    writer_section(&writer, CHECKS_FILE);
    for (size_t i = 0; i < tree->records.count; i++) {
        const Record *record = tree->records.items[i];
        if (record->description && record->spelling)
            assert_layout(ag_type_struct(record->description), record->spelling,
                          AG_LANGUAGE_OPENCL_C, &writer.text);
    }
    return writer.text.data;
}

const char *emit_native_cuda(Unit *unit, Tokens tokens, DescribedTypes described,
                             Translation *out) {
    Writer writer = {.text = NEW_TEXT(unit)};
    write_tokens(unit, &writer, tokens, NULL);
    writer_section(&writer, CHECKS_FILE);
    add_probes(unit, described, out, &writer.text);
    return writer.text.data;
}
