/* Source for a compiler of its own language: the user's tokens, with a few edits and our checks. */
#include "lang/c/parser.h"
#include "lang/emit/carrier.h"
#include "lang/emit/emitter.h"
#include "lang/library.h"
#include "lang/references.h"
#include "lang/stages.h"

typedef struct Rewriter {
    Unit *unit;
    Editor editor;
    Text carriers; /* types that the rewritten signatures need */
    bool pads, has_library;
    bool is_for_cpu;
} Rewriter;

/* What a function gains at the end of its parameters and at the start of its body. */
typedef struct Additions {
    Text parameters, prologue;
    Text last; /* of the prologue: declarations whose names may hide a struct's */
} Additions;

/* The parameter keeps its qualifiers, `restrict` among them, and a variable takes over its name. */
static void add_offset(Rewriter *r, const Variable *parameter, size_t index, size_t word,
                       Text *prologue) {
    const char *name = spelling(parameter->name);
    const char *space =
        parameter->type->base->qualifiers.space == SPACE_CONSTANT ? "__constant" : "__global";
    edit_replace(&r->editor, parameter->name, unit_format(r->unit, "__ag_p%zu", index));
    text_printf(prologue,
                " __typeof__(__ag_p%zu) %s = (%s void *)((%s char *)__ag_p%zu + __ag.words[%zu]);",
                index, name, space, space, index, word);
}

/* Declares the parameter as `type` instead. Returns its new name. */
static const char *retype(Rewriter *r, const Variable *parameter, size_t index, const char *type) {
    const char *name = unit_format(r->unit, "__ag_p%zu", index);
    edit_drop(&r->editor, parameter->first, parameter->end);
    edit_insert(&r->editor, parameter->first, unit_format(r->unit, "%s %s", type, name));
    return name;
}

/* OpenCL C 1.2 bars a pointer to a pointer from parameters. */
static void pass_as_bytes(Rewriter *r, const Variable *parameter, size_t index, size_t word,
                          Text *prologue) {
    const char *space =
        parameter->type->base->qualifiers.space == SPACE_CONSTANT ? "__constant" : "__global";
    const char *carrier = retype(r, parameter, index, unit_format(r->unit, "%s char *", space));
    if (parameter->name)
        text_printf(prologue, " %s = (%s void *)(%s + __ag.words[%zu]);",
                    native_declaration(r->unit, parameter->type, spelling(parameter->name),
                                       parameter->first),
                    space, carrier, word);
}

/* OpenCL C bars bool and size_t from parameters, so they arrive as the integers that they are. */
static void pass_as_integer(Rewriter *r, const Variable *parameter, size_t index, Text *prologue) {
    const char *carrier =
        retype(r, parameter, index,
               scalar_spelling(parameter->type->scalar == SCALAR_BOOL ? SCALAR_U8
                                                                      : parameter->type->scalar,
                               AG_LANGUAGE_OPENCL_C));
    if (parameter->name)
        text_printf(prologue, " %s %s = %s;", type_name(r->unit, parameter->type),
                    spelling(parameter->name), carrier);
}

/* It bars structs that hold them, halves or pointers. And PoCL 3.1 silently reads a struct from the
 * wrong place if an attribute aligns it beyond both its members and the stack's 8 bytes.
 * Rusticl does so with a packed one. */
static bool needs_carrier(const Type *type) {
    return type->kind == TYPE_RECORD && type->record->spelling &&
           (type->record->has_barred_member || type->record->has_pointer ||
            type->record->has_packing ||
            (alignment_of(type) > 8 && alignment_of(type) > type->record->plain_alignment));
}

static void pass_as_words(Rewriter *r, const Declaration *kernel, size_t index, Additions *added) {
    const Variable *parameter = kernel->parameters->list.items[index];
    const char *type = parameter->type->record->spelling;
    const char *words = struct_carrier(r->unit, size_of(parameter->type), &r->carriers);
    const char *carrier = retype(r, parameter, index, words);
    const char *both = unit_format(r->unit, "%s_", carrier);
    text_printf(&added->prologue, " union { %s words; %s value; } %s = {%s};", words, type, both,
                carrier);
    mend_pointers(kernel->function->signature, index, both, &added->prologue);
    if (parameter->name)
        text_printf(&added->last, " __typeof__(%s.value) %s = %s.value;", both,
                    spelling(parameter->name), both);
}

/* A variable takes over the parameter's name. */
static void copy_argument(Rewriter *r, const Variable *parameter, size_t index, Text *prologue) {
    edit_replace(&r->editor, parameter->name, unit_format(r->unit, "__ag_p%zu", index));
    text_printf(prologue, " __typeof__(__ag_p%zu) %s = __ag_p%zu;", index,
                spelling(parameter->name), index);
}

/* See can_pad_grid. kernels/opencl/padding.cl has the two macros. */
static void allow_padding(Rewriter *r, const Declaration *kernel, Additions *added) {
    text_add(&added->prologue, " if (__AG_IS_PADDING) return;");
    r->pads = true;
    for (const Token *token = kernel->body_start, *end = token ? skip_group(token) : NULL;
         token < end; token++)
        if (is(token, "get_global_size") && is(token + 1, "("))
            edit_replace(&r->editor, token, "__AG_GLOBAL_SIZE");
}

static bool needs_scratch(const Rewriter *r, const Token *name) {
    return r->has_library && traits_of(name) & TRAIT_NEEDS_SCRATCH;
}

/* A cl_mem can't point into a buffer, and sub-buffers need alignment and may not overlap. So every
 * buffer parameter gets a hidden byte offset. */
static void rewrite_kernel(Rewriter *r, const Declaration *kernel, Additions *added) {
    const Signature *signature = kernel->function->signature;
    size_t buffers = 0;
    for (size_t i = 0; i < kernel->parameters->list.count; i++) {
        const Variable *parameter = kernel->parameters->list.items[i];
        if (parameter_kind(parameter) == AG_PARAM_BUFFER) {
            if (element_of(parameter->type->base)->kind == TYPE_POINTER)
                pass_as_bytes(r, parameter, i, buffers, &added->last);
            else if (parameter->name)
                add_offset(r, parameter, i, buffers, &added->last);
            buffers++;
        } else if (is_image(parameter->type) || is_sampler(parameter->type)) {
            spell_out_opaque(&r->editor, parameter);
        } else if (parameter->type->is_size || parameter->type->scalar == SCALAR_BOOL) {
            pass_as_integer(r, parameter, i, &added->last);
        } else if (needs_carrier(parameter->type) && !kernel->function->may_be_called) {
            pass_as_words(r, kernel, i, added);
        } else if (parameter->type->kind == TYPE_RECORD && holds_pointer(parameter->type)) {
            fail_at(
                r->unit, parameter->first,
                "on OpenCL, a kernel that takes a struct with pointers can't be called as a function too; move its body to a helper");
        } else if (parameter->type->kind == TYPE_RECORD && r->is_for_cpu &&
                   may_change_argument(kernel, parameter)) {
            copy_argument(r, parameter, i, &added->last);
        }
    }
    add_hidden_parameters(r->unit, signature, false, &added->parameters, &r->carriers);
    text_add(&added->prologue, text_string(&added->last));
    if (signature->can_require_group)
        edit_insert(&r->editor, kernel->name, GROUP_ATTRIBUTE);
    if (signature->can_pad)
        allow_padding(r, kernel, added);
    else if (can_ungroup(r->unit, kernel))
        text_add(&added->prologue, " " SKIP_PADDING);
    if (needs_scratch(r, kernel->name))
        text_add(&added->prologue, " __CL_DECLARE_SCRATCH");
}

/* `added` may start with a comma. */
static void extend_list(Rewriter *r, const Token *open, const char *added) {
    const Token *close = skip_group(open) - 1;
    bool is_empty = close == open + 1 || (close == open + 2 && is(open + 1, "void"));
    if (*added && is_empty)
        edit_drop(&r->editor, open + 1, close);
    if (*added)
        edit_insert(&r->editor, close, added + (is_empty && *added == ','));
}

static void drop_restrict(Rewriter *r, const Variable *parameter) {
    for (const Token *token = parameter->first; token < parameter->end; token++) {
        const Binding *binding = token == parameter->name ? NULL : token->symbol->binding;
        if (is_one_of(spelling(token), "restrict __restrict __restrict__"))
            edit_drop(&r->editor, token, token + 1);
        else if (binding && binding->kind == BINDING_TYPE &&
                 binding->type->qualifiers.is_restrict && !holds_pointer(parameter->type->base))
            edit_replace(&r->editor, token,
                         unit_format(r->unit, "__typeof__(&*(%s)0)", spelling(token)));
    }
}

static void drop_unsafe_restricts(Rewriter *r, const Declaration *declaration) {
    const Function *function = declaration->function;
    for (size_t i = 0; i < declaration->parameters->list.count; i++) {
        const Variable *parameter = declaration->parameters->list.items[i];
        if (function->uses & USES_BARRIER && parameter->type->kind == TYPE_POINTER &&
            !keeps_restrict(function, parameter->type, function->is_kernel))
            drop_restrict(r, parameter);
    }
}

static void rewrite_function(Rewriter *r, const Declaration *declaration) {
    drop_unsafe_restricts(r, declaration);
    Additions added = {NEW_TEXT(r->unit), NEW_TEXT(r->unit), NEW_TEXT(r->unit)};
    if (declaration->function->signature)
        rewrite_kernel(r, declaration, &added);
    else if (needs_scratch(r, declaration->name))
        text_add(&added.parameters, ", __local ulong *__cl_scratch");
    extend_list(r, declaration->parameters->open, text_string(&added.parameters));
    if (declaration->body_start && added.prologue.length)
        edit_insert_first(&r->editor, first_statement(declaration->body_start),
                          added.prologue.data);
}

/* A kernel that another one calls gets offsets of zero. */
static void rewrite_calls(Rewriter *r) {
    size_t depth = 0;
    for (const Token *token = r->editor.tokens.items; token->kind != TOKEN_END; token++) {
        depth += is(token, "{");
        depth -= depth && is(token, "}");
        const Binding *binding = token->symbol->binding;
        if (!depth || !binding || binding->kind != BINDING_FUNCTION || !is(token + 1, "("))
            continue;
        const Signature *callee = binding->function->signature;
        const char *offsets = callee ? offsets_carrier(r->unit, callee, &r->carriers) : NULL;
        Text added = NEW_TEXT(r->unit);
        if (offsets)
            text_printf(&added, ", (%s){{0}}", offsets);
        if (!binding->function->is_kernel && needs_scratch(r, token))
            text_add(&added, ", __cl_scratch");
        if (added.length)
            extend_list(r, token + 1, added.data);
    }
}

/* A long long has become a long, and so must a format's "ll", which OpenCL's printf doesn't know.
 */
static void shorten_format(Editor *editor, const Token *string) {
    Text text = NEW_TEXT(editor->unit);
    for (const char *at = spelling(string); *at;) {
        size_t length = *at != '%' ? 1 : at[1] == '%' ? 2 : 1 + strspn(at + 1, "-+ #0123456789.v");
        text_append(&text, at, length);
        at += length + (*at == '%' && at[1] != '%' && starts_with(at + length, "ll"));
    }
    if (text.length != string->symbol->length)
        edit_replace(editor, string, text.data);
}

static void shorten_formats(Editor *editor) {
    for (const Token *token = editor->tokens.items; token->kind != TOKEN_END; token++)
        if (is(token, "printf") && is(token + 1, "("))
            for (const Token *string = token + 2; string->kind == TOKEN_STRING; string++)
                shorten_format(editor, string);
}

/* Whether the program uses one of these functions, and defines none of them itself. */
static bool calls_drivers(const Editor *editor, const char *names) {
    bool calls = false;
    for (const Token *token = editor->tokens.items; token->kind != TOKEN_END; token++) {
        bool is_named = token->kind == TOKEN_WORD && is_one_of(spelling(token), names);
        if (is_named && token->symbol->binding)
            return false;
        calls |= is_named;
    }
    return calls;
}

/* Those of kernels/opencl/mended_functions.cl that the device's driver may get wrong. */
static const char *functions_to_mend(const Target *target) {
    if (target->device->type == AG_DEVICE_CPU)
        return "abs abs_diff sin cos tan sincos half_sin half_cos half_tan "
               "pow powr pown rootn fmod remainder";
    return "abs";
}

/* Writes the tokens, with what they need of the library before them. */
static void write_program(Editor *editor, Writer *writer) {
    Unit *unit = editor->unit;
    Writer program = {.text = NEW_TEXT(unit)};
    if (!library_applies(unit) && calls_drivers(editor, "sub_group_shuffle sub_group_shuffle_xor"))
        writer_directive(&program, embedded_text("opencl/shuffles.cl"));
    write_tokens(unit, &program, edit_finish(editor));
    writer_section(writer, "<anygpu prelude>");
    add_prelude(unit, program.text.data, &writer->text);
    if (unit->emulates_half)
        writer_directive(writer, embedded_text("opencl/halves.cl"));
    text_add(&writer->text, program.text.data);
    writer_section(writer, CHECKS_FILE);
}

/* Only what OpenCL C 1.2 would refuse counts, since the option changes the compiler's language. */
static bool needs_generic_pointers(const Unit *unit, const Tree *tree) {
    bool converts = unit->converts_to_generic;
    for (size_t i = 0; i < tree->records.count; i++)
        for (size_t m = 0; m < tree->records.items[i]->members.count; m++)
            converts &= !tree->records.items[i]->members.items[m].became_global;
    return (unit->names_generic || converts) && library_applies(unit) &&
           unit->request->target->device->has_generic_pointers;
}

const char *emit_native_opencl(Unit *unit, Tokens tokens, const Tree *tree, Translation *out) {
    Rewriter r = {unit, edit_begin(unit, tokens), NEW_TEXT(unit), false, library_applies(unit)};
    r.is_for_cpu = unit->request->target->device->type == AG_DEVICE_CPU;
    out->has_generic_pointers |= needs_generic_pointers(unit, tree);
    make_samplers_directly(&r.editor, tree);
    if (unit->emulates_half)
        emulate_halves(&r.editor, tree);
    else
        widen_half_calls(&r.editor, tree);
    for (Signature *kernel = out->kernels.items; kernel < LIST_END(out->kernels); kernel++) {
        kernel->needs_original = unit->has_variables;
        kernel->can_require_group = !kernel->required_group[0] && !unit->has_variables;
        list_slots(unit, kernel, (HiddenNeeds){0});
    }
    for (size_t i = 0; i < tree->declarations.count; i++)
        if (tree->declarations.items[i].function)
            rewrite_function(&r, &tree->declarations.items[i]);
    rewrite_calls(&r);
    if (r.is_for_cpu)
        keep_locals_shared(&r.editor, tree);
    define_inline_functions(&r.editor, tree);
    shorten_formats(&r.editor);
    for (size_t i = 0; i < tree->records.count; i++)
        qualify_members(&r.editor, tree->records.items[i]);
    rename_library_uses(&r.editor);
    for (size_t i = 0; i < tree->renamed_calls.count; i++)
        edit_replace(&r.editor, tree->renamed_calls.items[i]->token,
                     unit_format(unit, "__cl_%s", tree->renamed_calls.items[i]->builtin->name));
    bool has_anchors = r.is_for_cpu && anchor_barriers(&r.editor, tree);
    if (target_lacks_images(unit->request->target))
        leave_out_images(&r.editor, tree);
    else
        name_literal_samplers(&r.editor, tree, &r.carriers);

    Writer writer = {.text = NEW_TEXT(unit)};
    if (unit->request->desc->math == AG_MATH_STRICT)
        writer_directive(&writer, "#pragma OPENCL FP_CONTRACT OFF");
    if (unit->names_half && target_has_fp16(unit->request->target)) /* Others need no pragma. */
        writer_directive(
            &writer, "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif");
    if (has_anchors)
        writer_directive(&writer, embedded_text("opencl/anchors.cl"));
    if (has_anchors && intern(unit, "barrier", strlen("barrier"))->name) /* the program's own */
        writer_directive(&writer, "#undef barrier");
    if (calls_drivers(&r.editor, functions_to_mend(unit->request->target)))
        writer_directive(&writer, embedded_text("opencl/mended_functions.cl"));
    if (r.pads)
        writer_directive(&writer, embedded_text("opencl/padding.cl"));
    if (takes_buffer_images(tree))
        writer_directive(&writer, embedded_text("opencl/image_queries.cl"));
    writer_directive(&writer, text_string(&r.carriers));
    write_program(&r.editor, &writer);
    for (size_t i = 0; i < tree->records.count; i++) {
        const Record *record = tree->records.items[i];
        if (record->is_hosts_too && record->description && record->spelling)
            assert_layout(ag_type_struct(define_type(unit, record->description)), record->spelling,
                          AG_LANGUAGE_OPENCL_C, &writer.text);
    }
    return writer.text.data;
}

const char *emit_native_cuda(Unit *unit, Tokens tokens, const char *preamble, const char *probes) {
    Editor editor = edit_begin(unit, tokens);
    Writer writer = {.text = NEW_TEXT(unit)};
    rename_library_uses(&editor);
    writer_section(&writer, "<anygpu prelude>");
    writer_directive(&writer, preamble);
    write_program(&editor, &writer);
    text_add(&writer.text, probes);
    return writer.text.data;
}
