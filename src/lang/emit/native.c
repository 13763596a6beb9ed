/* Source for a compiler of its own language: the user's tokens, with a few edits and our checks. */
#include "lang/c/parser.h"
#include "lang/emit/writer.h"
#include "lang/stages.h"

typedef struct Editor {
    Unit *unit;
    const Token *tokens;
    const char **replacements;
    Text carriers; /* types that the rewritten signatures need */
    bool pads;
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

/* Declares the parameter as `type` instead. Returns its new name, or null if it has none. */
static const char *retype(const Editor *editor, const Variable *parameter, const char *type) {
    for (const Token *token = parameter->first; token < parameter->end; token++)
        replace(editor, token, token == parameter->first ? type : "");
    if (!parameter->name)
        return NULL;
    const char *name = unit_format(editor->unit, " __ag_%s", spelling(parameter->name));
    replace(editor, parameter->name, name);
    return name;
}

/* OpenCL C bars bool and size_t from parameters, so they arrive as the integers that they are. */
static void pass_as_integer(const Editor *editor, const Variable *parameter, Text *prologue) {
    Scalar scalar = parameter->type->scalar == SCALAR_BOOL ? SCALAR_U8 : parameter->type->scalar;
    const char *carrier = retype(editor, parameter, scalar_spelling(scalar, AG_LANGUAGE_OPENCL_C));
    if (carrier)
        text_printf(prologue, " %s %s =%s;", type_name(editor->unit, parameter->type),
                    spelling(parameter->name), carrier);
}

/* It bars structs that hold them too. And PoCL 3.1 silently reads a struct from the wrong place if
 * an attribute aligns it beyond both its members and the stack's 8 bytes. */
static bool needs_carrier(const Type *type) {
    return type->kind == TYPE_RECORD && type->record->spelling &&
           (type->record->has_bool_or_size ||
            (alignment_of(type) > 8 && alignment_of(type) > type->record->plain_alignment));
}

static void pass_as_words(Editor *editor, const Variable *parameter, Text *prologue) {
    const Record *record = parameter->type->record;
    uint64_t word = record->size % 8 == 0 ? 8 : record->size % 4 == 0 ? 4 : 1;
    const char *type = unit_format(editor->unit, "struct __ag_words%zu", record->number);
    Symbol *declared = intern_string(editor->unit, type);
    if (!declared->emitted)
        text_printf(&editor->carriers, "%s { %s words[%zu]; };\n", type,
                    scalar_spelling(integer_of_size(word, false), AG_LANGUAGE_OPENCL_C),
                    (size_t)(record->size / word));
    declared->emitted = declared;
    const char *carrier = retype(editor, parameter, type);
    if (carrier) /* The parameter's name may hide the struct's, so it is declared last. */
        text_printf(prologue, " union { %s words; %s value; }%s_ = {%s}; %s %s =%s_.value;", type,
                    record->spelling, carrier, carrier, record->spelling, spelling(parameter->name),
                    carrier);
}

/* See can_pad_grid. kernels/opencl/padding.cl has the two macros. */
static void allow_padding(Editor *editor, const Declaration *kernel, Text *hidden, Text *prologue) {
    text_printf(hidden, "%sulong4 __ag_items", kernel->parameters->list.count ? ", " : "");
    if (!kernel->parameters->list.count &&
        kernel->parameters->open + 1 != kernel->parameters->close)
        replace(editor, kernel->parameters->open + 1, ""); /* (void) */
    text_add(prologue, " if (__AG_IS_PADDING) return;");
    editor->pads = true;
    for (const Token *token = kernel->body_start, *end = token ? skip_group(token) : NULL;
         token < end; token++)
        if (is(token, "get_global_size") && is(token + 1, "("))
            replace(editor, token, "__AG_GLOBAL_SIZE");
}

/* A cl_mem can't point into a buffer, and sub-buffers need alignment and may not overlap. So every
 * buffer parameter gets a hidden byte offset. */
static void rewrite_kernel(Editor *editor, const Declaration *kernel) {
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
        } else if (needs_carrier(parameter->type) && !kernel->function->may_be_called) {
            pass_as_words(editor, parameter, &prologue);
        }
    }
    if (can_pad_grid(editor->unit, kernel->function))
        allow_padding(editor, kernel, &hidden, &prologue);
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
    Editor editor = {unit, tokens.items, ARENA_ARRAY(&unit->arena, const char *, tokens.count),
                     NEW_TEXT(unit), false};
    for (size_t i = 0; i < tree->declarations.count; i++)
        if (tree->declarations.items[i].function && tree->declarations.items[i].function->is_kernel)
            rewrite_kernel(&editor, &tree->declarations.items[i]);
    rewrite_calls(&editor);

    Writer writer = {.text = NEW_TEXT(unit)};
    if (unit->request->desc->math == AG_MATH_STRICT)
        writer_directive(&writer, "#pragma OPENCL FP_CONTRACT OFF");
    if (editor.pads)
        writer_directive(&writer, embedded_text("opencl/padding.cl"));
    writer_directive(&writer, text_string(&editor.carriers));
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
