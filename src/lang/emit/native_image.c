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
        token = step_over(token);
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

/* ---- Samplers from other constants ---------------------------------------------------------- */

static const char *text_of(Unit *unit, const Token *first, const Token *end) {
    Text text = NEW_TEXT(unit);
    for (const Token *token = first; token < end; token++)
        text_join(&text, " ", spelling(token));
    return text_string(&text);
}

/* Whether the source declares a sampler with that name, which the parser may have skipped. */
static bool names_sampler(const Editor *editor, const Token *name) {
    for (const Token *token = editor->tokens.items; token->kind != TOKEN_END; token++)
        if (token[1].symbol == name->symbol && is(token, "sampler_t"))
            return true;
    return false;
}

/* The integer that a sampler is made from, through any constant samplers. Null for a parameter. */
static const Expr *integer_behind(const Editor *editor, const Expr *sampler) {
    sampler = without_parentheses(sampler);
    while (sampler->kind == EXPR_VARIABLE) {
        const Init *init = sampler->variable->init;
        if (!init || !init->value || init->value->end > sampler->token)
            return NULL;
        sampler = without_parentheses(init->value);
    }
    if (sampler->kind != EXPR_CAST)
        return NULL;
    const Expr *integer = without_parentheses(sampler->first);
    bool is_unknown = integer->kind == EXPR_FLOAT;
    return is_integer(integer->type) && !(is_unknown && names_sampler(editor, integer->token))
               ? sampler->first
               : NULL;
}

static void replace_expression(Editor *editor, const Expr *expr, const char *text) {
    edit_drop(editor, expr->start + 1, expr->end);
    edit_replace(editor, expr->start, text);
}

/* A statement expression around the call declares the samplers, where their integers are known. */
static void declare_samplers_of_call(Editor *editor, const Expr *call) {
    Unit *unit = editor->unit;
    Text declarations = NEW_TEXT(unit);
    for (size_t i = 0; i < call->parts.count; i++) {
        const Expr *argument = call->parts.items[i];
        bool is_made =
            is_sampler(argument->type) && without_parentheses(argument)->kind == EXPR_CAST;
        const Expr *integer = is_made ? integer_behind(editor, argument) : NULL;
        if (!integer || literal_text(unit, argument->start, argument->end))
            continue;
        const char *name =
            unit_format(unit, "__ag_sampler%td", argument->start - editor->tokens.items);
        text_printf(&declarations, "const sampler_t %s = %s; ", name,
                    text_of(unit, integer->start, integer->end));
        replace_expression(editor, argument, name);
    }
    if (!declarations.length)
        return;
    edit_insert(editor, call->token, unit_format(unit, "({ %s", declarations.data));
    edit_insert_first(editor, skip_group(call->token + 1), "; })");
}

/* NVIDIA's driver crashes on a copy of a parameter. So its uses name the parameter instead. */
static void bypass_copies(Editor *editor, const Declaration *declaration) {
    const Function *function = declaration->function;
    if (!declaration->body || function->hides_original) {
        if (is_nvidias_opencl(editor->unit->request->target))
            fail_at(
                editor->unit, function->sampler_copies.items[0]->start,
                "NVIDIA's OpenCL can't copy a sampler that is a parameter; use the parameter itself");
        return;
    }
    for (size_t i = 0; i < function->uses_of_copies.count; i++) {
        const Expr *use = function->uses_of_copies.items[i];
        edit_replace(editor, use->token, spelling(use->variable->original->name));
    }
    for (size_t i = 0; i < function->sampler_copies.count; i++) {
        const Expr *value = function->sampler_copies.items[i];
        edit_erase(editor, value->start, value->end);
        edit_insert(editor, value->start, "CLK_FILTER_NEAREST");
    }
}

void make_samplers_directly(Editor *editor, const Tree *tree) {
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++)
        if (d->body_start && d->function->sampler_copies.count)
            bypass_copies(editor, d);
    for (size_t i = 0; i < tree->set_samplers.count; i++) {
        const Expr *value = tree->set_samplers.items[i];
        const Expr *integer = without_parentheses(value)->kind == EXPR_VARIABLE
                                  ? integer_behind(editor, value)
                                  : NULL;
        if (integer)
            replace_expression(editor, value, text_of(editor->unit, integer->start, integer->end));
    }
    for (size_t i = 0; i < tree->sampler_calls.count; i++)
        declare_samplers_of_call(editor, tree->sampler_calls.items[i]);
}
