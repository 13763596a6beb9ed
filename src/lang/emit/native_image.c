/* Images in OpenCL C, for a native compiler that has none or gets some of them wrong. */
#include "lang/c/image.h"
#include "lang/emit/emitter.h"

/* Depth and multisample images count too. */
static const Variable *first_image(const Declaration *function) {
    for (size_t i = 0; i < function->parameters->list.count; i++) {
        const Variable *parameter = function->parameters->list.items[i];
        if (parameter->type->kind == TYPE_OPAQUE && strstr(parameter->type->name, "image"))
            return parameter;
    }
    return NULL;
}

/* An image can only come from a parameter, so whatever calls such a function takes one too. Even a
 * helper that nothing calls would abort AMD's compiler. */
void leave_out_images(Editor *editor, const Tree *tree) {
    Unit *unit = editor->unit;
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++) {
        const Variable *image = d->function && d->body_start ? first_image(d) : NULL;
        if (!image)
            continue;
        edit_erase(editor, d->body_start, skip_group(d->body_start));
        edit_insert(editor, d->body_start, ";");
        if (d->function->signature)
            d->function->signature->refusal = unit_format(
                unit, "%s:%u: error: %s has no images, so it can't take a %s", image->first->file,
                image->first->line, unit->request->target->device->name, image->type->name);
    }
}

void spell_out_opaque(Editor *editor, const Variable *parameter) {
    const Type *type = parameter->type;
    const char *access_end = strchr(type->name, ' ');
    for (const Token *token = parameter->first; token < parameter->end; token++)
        if (equal(spelling(token), access_end ? access_end + 1 : type->name))
            return;
    edit_drop(editor, parameter->first, parameter->end);
    edit_insert(editor, parameter->first,
                unit_format(editor->unit, "%s%s %s", access_end ? "__" : "", type->name,
                            parameter->name ? spelling(parameter->name) : ""));
}

bool takes_buffer_images(const Tree *tree) {
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++)
        for (size_t i = 0; d->function && i < d->parameters->list.count; i++)
            if (d->parameters->list.items[i]->type->image_shape == AG_IMAGE_1D_BUFFER)
                return true;
    return false;
}

/* ---- Literal samplers ----------------------------------------------------------------------- */

static const Token *argument_end(const Token *token) {
    while (!is(token, ",") && !closes_group(token) && token->kind != TOKEN_END)
        token = opens_group(token) ? skip_group(token) : token + 1;
    return token;
}

/* `end` follows that argument. */
static bool takes_sampler(const Token *callee, size_t position, const Token *end) {
    const Binding *binding = callee->symbol->binding;
    if (!binding)
        return starts_with(spelling(callee), "read_") && color_type(spelling(callee)) &&
               position == 1 && is(end, ",");
    if (binding->kind != BINDING_FUNCTION)
        return false;
    for (const Function *f = binding->function; f; f = f->next_overload) {
        const Parameters *parameters = f->type->parameters;
        if (position >= parameters->list.count ||
            !is_sampler(parameters->list.items[position]->type))
            return false;
    }
    return true;
}

/* The tokens without any cast, if they are only CLK_ constants and numbers. Otherwise null. */
static const char *literal_text(Unit *unit, const Token *first, const Token *end) {
    Text text = NEW_TEXT(unit);
    for (const Token *token = first; token < end; token++) {
        if (is(token, "(") && is(token + 1, "sampler_t") && is(token + 2, ")"))
            token += 2;
        else if (is_sampler_constant(token) || token->kind == TOKEN_NUMBER ||
                 is_one_of(spelling(token), "( ) | +"))
            text_join(&text, " ", spelling(token));
        else
            return NULL;
    }
    return text.length ? text.data : NULL;
}

static void name_samplers_of_call(Editor *editor, const Token *callee, Text *declarations) {
    Unit *unit = editor->unit;
    const Token *end = callee + 1;
    for (size_t position = 0; !position || is(end, ","); position++) {
        const Token *first = end + 1;
        end = argument_end(first);
        const char *literal =
            takes_sampler(callee, position, end) ? literal_text(unit, first, end) : NULL;
        if (!literal)
            continue;
        Symbol *key = intern_string(unit, unit_format(unit, "<sampler %s>", literal));
        if (!key->emitted) {
            key->emitted = intern_string(
                unit, unit_format(unit, "__ag_literal%td", first - editor->tokens.items));
            text_printf(declarations, "__constant sampler_t %s = %s;\n",
                        ((Symbol *)key->emitted)->text, literal);
        }
        edit_drop(editor, first + 1, end);
        edit_replace(editor, first, ((Symbol *)key->emitted)->text);
    }
}

void name_literal_samplers(Editor *editor, const Tree *tree, Text *declarations) {
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++) {
        if (!d->function || !d->body_start || !first_image(d))
            continue;
        for (const Token *token = d->body_start, *end = skip_group(token); token < end; token++) {
            if (token->kind == TOKEN_WORD && is(token + 1, "("))
                name_samplers_of_call(editor, token, declarations);
            else if (is_one_of(spelling(token), "constant __constant") &&
                     is(token + 1, "sampler_t"))
                edit_replace(editor, token, "const");
        }
    }
}
