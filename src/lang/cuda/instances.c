/* Finds the instances of template kernels that a source names, with no knowledge of its types.
 * Where a host template names one, that template's own instances are found in the same way. */
#include "lang/cuda/instances.h"

/* docs/kernels.md states the first. */
enum { MAX_INSTANCES = 512, MAX_DEPTH = 8, MAX_STEPS = 16 << 20 };

typedef struct Finder {
    Unit *unit;
    Outlines all;
    LIST(Declared *) kernels; /* the templates' first declarations */
    Instances found;
    size_t steps;
    unsigned depth;
    bool has_plain_kernel;
} Finder;

/* ---- Declarations -----------------------------------------------------------------------------
 */

static void read_parameters(Unit *unit, Declared *declared) {
    const Token *open = declared->outline->template_parameters;
    const Token *close = open ? declared->outline->specifiers - 1 : NULL;
    for (const Token *first = open ? open + 1 : NULL, *end; first < close; first = end + 1) {
        end = item_end(first, close);
        const Token *equals = first;
        while (equals < end && !is(equals, "="))
            equals++;
        const Token *last = equals - 1;
        bool has_name = last > first && last->kind == TOKEN_WORD && !is(last - 1, "::");
        PUSH(unit, declared->parameters,
             (TemplateParameter){has_name ? last : NULL, equals < end ? equals + 1 : NULL, end,
                                 is(last - has_name, "...")});
    }
}

static Declared *declare(Unit *unit, Outline *outline, const Token *name) {
    Declared *declared = NEW(unit, Declared);
    *declared = (Declared){name->symbol->declared, outline, name};
    read_parameters(unit, declared);
    outline->declared = declared;
    return name->symbol->declared = declared;
}

static void declare_names(Finder *f, Outline *outline) {
    if (outline->tag)
        declare(f->unit, outline, outline->tag);
    for (size_t i = 0; i < outline->names.count && !outline->is_instantiation &&
                       !is(outline->entity.first + 1, "namespace");
         i++)
        declare(f->unit, outline, outline->names.items[i]);
    const Token *at = outline->members ? outline->members + 1 : NULL;
    if (at && is(outline->tag_keyword, "enum")) {
        for (const Token *end = skip_group(at - 1) - 1; at < end; at = item_end(at, end) + 1)
            declare(f->unit, outline, at);
    } else if (at && !outline->whole && !is_built_in(at)) {
        for (Outline *member; (member = next_member(f->unit, &at));) {
            member->whole = outline;
            PUSH(f->unit, outline->parts, member);
            declare_names(f, member);
        }
    }
}

static bool is_primary_kernel(const Outline *outline) {
    return outline->is_kernel && outline->is_template && !outline->is_specialisation &&
           function_name(outline);
}

static void read_file(Finder *f, const Tokens *tokens) {
    f->all = outline_file(f->unit, tokens);
    for (Outline **each = f->all.items; each < LIST_END(f->all); each++) {
        if (is_built_in((*each)->entity.first))
            continue;
        declare_names(f, *each);
        f->has_plain_kernel |= (*each)->is_kernel && (*each)->body && !(*each)->is_template;
        if (is_primary_kernel(*each) && (*each)->body)
            PUSH(f->unit, f->kernels, function_name(*each)->symbol->declared);
    }
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (token->symbol->declared && !is_built_in(token) &&
            (is(token + 1, "<") || is(token + 1, "(")))
            PUSH(f->unit, token->symbol->declared->uses, token);
}

/* The one of the declarations that has the token, or null. */
static Outline *outline_around(Outline *const *all, size_t count, const Token *token) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all[middle]->entity.end <= token)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && all[low]->entity.first <= token ? all[low] : NULL;
}

/* The template whose parameters an outline has. A method outside its class has the class's. */
static Declared *template_of(Unit *unit, Outline *outline) {
    if (!outline->is_template || is(outline->template_parameters + 1, ">"))
        return NULL;
    if (!outline->declared) {
        const Token *name = outline->specifiers;
        while (outline->is_operator && !is(name, "operator"))
            name++;
        outline->declared = NEW(unit, Declared);
        *outline->declared = (Declared){.outline = outline, .name = name};
        read_parameters(unit, outline->declared);
    }
    return outline->declared;
}

/* The name under which a template gets its arguments. */
static const Token *name_with_arguments(const Declared *template) {
    const Token *name = template->name;
    name -= is(name - 1, "~");
    if (!is(name - 1, "::") || !is(name - 2, ">"))
        return template->name;
    while (name > template->outline->specifiers && !is(name, "<"))
        name--;
    return name[-1].symbol->declared ? name - 1 : template->name;
}

/* ---- Uses -------------------------------------------------------------------------------------
 */

static void search(Finder *f, Declared *template);

static bool is_qualified_as(const Token *use, const char *scope) {
    size_t length = strlen(scope);
    for (; is(use - 1, "::") && use[-2].symbol->is_namespace; use -= 2) {
        size_t part = use[-2].symbol->length + 2;
        if (part > length || !starts_with(scope + length - part, spelling(use - 2)))
            return false;
        length -= part;
    }
    bool is_global = is(use - 1, "::") && use[-2].kind != TOKEN_WORD && !is(use - 2, ">");
    return !is_global || !length;
}

/* Of the templates with its name, a use means the one in the innermost namespace around it. */
static bool refers_to(const Token *use, const Outline *user, const Declared *template) {
    const char *scope = template->outline->scope;
    if (!scope || !is_qualified_as(use, scope))
        return !scope;
    size_t nearness = starts_with(user->scope, scope) ? 1 + strlen(scope) : 0;
    for (const Declared *other = use->symbol->declared; other && !is(use - 1, "::");
         other = other->earlier) {
        const char *theirs = other->outline->scope;
        if (theirs && starts_with(user->scope, theirs) && 1 + strlen(theirs) > nearness)
            return false;
    }
    return true;
}

static const Token *skip_qualifiers(const Token *token, const Token *end) {
    while (token < end && is_one_of(spelling(token), "const volatile __restrict__ __restrict"))
        token++;
    return token;
}

/* In `template void k(float *)`, a parameter that starts as `T *` does gives T. */
static const char *deduce(const Place *place, const Declared *template, const Token *name,
                          const Token *given) {
    const Token *wanted = template->outline->parameters;
    const Token *wanted_close = wanted && name ? skip_group(wanted) - 1 : wanted;
    const Token *given_close = skip_group(given) - 1;
    for (; wanted < wanted_close && given < given_close;
         wanted = item_end(wanted + 1, wanted_close), given = item_end(given + 1, given_close)) {
        const Token *type = skip_qualifiers(wanted + 1, wanted_close);
        if (type->symbol != name->symbol || is_one_of(spelling(type + 1), ":: <"))
            continue;
        const Token *first = skip_qualifiers(given + 1, given_close);
        const Token *end = first + 1;
        while (is(end, "::") || is(end - 1, "::") || is(end, "<") ||
               is_one_of(spelling(end), "char short int long double"))
            end = is(end, "<") ? skip_angles(end) : end + 1;
        bool is_pointer = is(skip_qualifiers(type + 1, wanted_close), "*");
        return is_pointer == is(skip_qualifiers(end, given_close), "*")
                   ? resolve_argument(place, first, end)
                   : NULL;
    }
    return NULL;
}

static const TemplateParameter *preset_for(const Declared *template, size_t index,
                                           const Declared **owner) {
    for (*owner = template; *owner; *owner = (*owner)->earlier)
        if ((*owner)->parameters.count == template->parameters.count &&
            (*owner)->parameters.items[index].preset)
            return &(*owner)->parameters.items[index];
    return NULL;
}

/* The last argument of A<B<int>> ends inside a token. */
static const char *resolve_last(const Place *place, const Token *first, const Token *close) {
    bool is_double = is(close, ">>") && skip_angles(place->at + 1) == close + 1;
    int open = 0;
    for (const Token *token = first; token < close; token = step_over(token))
        open += is(token, "<") - is(token, ">") - 2 * is(token, ">>");
    const char *text = resolve_argument(place, first, close);
    return text && is_double && open > 0 ? unit_format(place->unit, "%s>", text) : text;
}

/* Those that a use writes. In a declaration, those that its parameters give follow. */
static Arguments written_arguments(const Place *place, const Declared *template,
                                   bool is_declaration) {
    Arguments arguments = {0};
    const Token *after = is(place->at + 1, "<") ? skip_angles(place->at + 1) : place->at + 1;
    for (const Token *first = place->at + 2, *end; first < after - 1; first = end + 1) {
        end = item_end(first, after - 1);
        const char *text = end == after - 1 ? resolve_last(place, first, end)
                                            : resolve_argument(place, first, end);
        PUSH(place->unit, arguments, text);
    }
    while (is_declaration && is(after, "(") && arguments.count < template->parameters.count) {
        const char *text =
            deduce(place, template, template->parameters.items[arguments.count].name, after);
        if (!text)
            break;
        PUSH(place->unit, arguments, text);
    }
    return arguments;
}

/* ---- Instances --------------------------------------------------------------------------------
 */

bool lang_same_name(const char *a, const char *b) {
    static const char blanks[] = " \t\r\n";
    for (bool follows_word = false;; follows_word = is_word_character(*a), a++, b++) {
        size_t a_blanks = strspn(a, blanks);
        size_t b_blanks = strspn(b, blanks);
        a += a_blanks;
        b += b_blanks;
        if (*a != *b || (follows_word && is_word_character(*a) && !a_blanks != !b_blanks))
            return false;
        if (!*a)
            return true;
    }
}

static bool is_new(Unit *unit, const char *kind, const char *name) {
    Text dense = NEW_TEXT(unit);
    text_add(&dense, kind);
    for (const char *c = name; *c; c++)
        if (*c != ' ' || (c > name && is_word_character(c[-1]) && is_word_character(c[1])))
            text_append(&dense, c, 1);
    Symbol *key = intern(unit, dense.data, dense.length);
    bool was_new = !key->settled;
    key->settled = true;
    return was_new;
}

/* Null if one is unknown, unless `with_gaps`. */
static const char *joined(Unit *unit, Arguments arguments, bool with_gaps) {
    Text text = NEW_TEXT(unit);
    for (size_t i = 0; i < arguments.count; i++) {
        if (!arguments.items[i] && !with_gaps)
            return NULL;
        text_join(&text, ", ", arguments.items[i] ? arguments.items[i] : "?");
    }
    return text_string(&text);
}

static void add_kernel_instance(Finder *f, const Declared *template, Arguments arguments,
                                const Token *at) {
    const char *list = joined(f->unit, arguments, false);
    const Declared *owner;
    size_t count = template->parameters.count;
    bool has_pack = count && template->parameters.items[count - 1].is_pack;
    for (size_t i = arguments.count; i < count; i++)
        if (!preset_for(template, i, &owner))
            return;
    if (!list || (arguments.count > count && !has_pack))
        return;
    const char *kernel = scoped_name(f->unit, template->outline, template->name);
    const char *name = unit_format(f->unit, "%s<%s>", kernel, list);
    if (f->found.count >= MAX_INSTANCES + f->unit->asked_instances.count)
        warn_at(f->unit, NULL,
                "the source names more than %d instances of kernels; ask for the others by name",
                MAX_INSTANCES);
    else if (is_new(f->unit, "kernel ", name))
        PUSH(f->unit, f->found, (Instance){name, name, kernel, at});
}

static void add_host_instance(Finder *f, Declared *template, Arguments arguments) {
    const Declared *owner;
    while (arguments.count < template->parameters.count) {
        const TemplateParameter *preset = preset_for(template, arguments.count, &owner);
        const char *text = NULL;
        if (preset) {
            Place place = {f->unit,
                           preset->preset,
                           owner->outline->whole ? owner->outline->whole : owner->outline,
                           {{owner, arguments}},
                           &f->steps};
            text = resolve_argument(&place, preset->preset, preset->end);
        }
        PUSH(f->unit, arguments, text);
    }
    if (template->instances.count < MAX_INSTANCES &&
        is_new(f->unit, unit_format(f->unit, "%p ", (void *)template),
               joined(f->unit, arguments, true)))
        PUSH(f->unit, template->instances, arguments);
}

/* Takes a use once for each instance of the templates around it. */
static void take_use(Finder *f, Declared *template, const Token *use) {
    Outline *user = outline_around(f->all.items, f->all.count, use);
    Outline *method = user ? outline_around(user->parts.items, user->parts.count, use) : NULL;
    bool is_declaration = user && function_name(user) && use == function_name(user);
    if (!user || user == template->outline || method == template->outline ||
        (user->tag && use == user->tag && !user->is_instantiation) ||
        !refers_to(use, user, template))
        return;
    bool is_elsewhere = user->is_instantiation && is(user->entity.first, "extern");
    if (is_elsewhere ||
        (is_declaration ? !user->is_instantiation && !user->is_specialisation : !is(use + 1, "<")))
        return;
    Declared *around[] = {method ? template_of(f->unit, method) : NULL, template_of(f->unit, user)};
    size_t counts[COUNT_OF(around)];
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        search(f, around[i]);
        counts[i] = around[i] && around[i]->instances.count ? around[i]->instances.count : 1;
    }
    for (size_t n = 0; n < counts[0] * counts[1] && f->steps;
         n++, f->steps -= f->steps > 64 ? 64 : f->steps) {
        Place place = {f->unit, use, user, {{around[0]}, {around[1]}}, &f->steps};
        for (size_t i = 0; i < COUNT_OF(around); i++)
            if (around[i] && around[i]->instances.count)
                place.templates[i].arguments =
                    around[i]->instances.items[i ? n / counts[0] : n % counts[0]];
        Arguments arguments = written_arguments(&place, template, is_declaration);
        if (template->outline->is_kernel)
            add_kernel_instance(f, template, arguments, use);
        else
            add_host_instance(f, template, arguments);
    }
}

static void search(Finder *f, Declared *template) {
    if (!template || template->is_searched || f->depth == MAX_DEPTH)
        return;
    template->is_searched = true;
    f->depth++;
    const Declared *named = name_with_arguments(template)->symbol->declared;
    for (size_t i = 0; named && i < named->uses.count && f->steps; i++, f->steps -= f->steps != 0)
        take_use(f, template, named->uses.items[i]);
    f->depth--;
}

static void add_asked(Finder *f, const char *name, Tokens tokens) {
    Unit *unit = f->unit;
    Text kernel = NEW_TEXT(unit);
    Text spelled = NEW_TEXT(unit);
    for (const Token *token = tokens.items + is(tokens.items, "::");
         token->kind != TOKEN_END && !is(token, "<"); token++)
        text_add(&kernel, spelling(token));
    bool is_plain = !strpbrk(name, "\r\n");
    for (const Token *token = tokens.items; token->kind != TOKEN_END; token++) {
        is_plain &= token->kind != TOKEN_STRAY && !is(token, ";") && !is(token, "#");
        text_join(&spelled, " ", spelling(token));
    }
    if (!is_plain || !kernel.length || is_new(unit, "template ", kernel.data))
        fail_as(unit, AG_ERROR_NAME, NULL,
                unit_format(unit, "'%s' is no instance of a template kernel; the program has %s",
                            name, unit->template_kernels ? unit->template_kernels : "none"));
    if (is_new(unit, "kernel ", name))
        PUSH(unit, f->found,
             (Instance){name,
                        lang_same_name(name, spelled.data) && !strchr(name, '/') ? name
                                                                                 : spelled.data,
                        kernel.data});
}

static bool has_templates(const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (is(token, "template") && !is_built_in(token))
            return true;
    return false;
}

Instances find_instances(Unit *unit, const Tokens *tokens) {
    Finder f = {unit, .steps = MAX_STEPS};
    Text names = NEW_TEXT(unit);
    if (has_templates(tokens))
        read_file(&f, tokens);
    for (size_t i = 0; i < f.kernels.count; i++) {
        const char *name = scoped_name(unit, f.kernels.items[i]->outline, f.kernels.items[i]->name);
        if (is_new(unit, "template ", name))
            text_join(&names, ", ", name);
    }
    unit->template_kernels = names.data;
    for (size_t i = 0; i < unit->asked_instances.count; i++)
        add_asked(&f, unit->request->desc->instances[i], unit->asked_instances.items[i]);
    for (size_t i = 0; i < f.kernels.count; i++)
        search(&f, f.kernels.items[i]);
    if (!f.steps)
        warn_at(unit, NULL,
                "the search for instances of kernels took too long; ask for the others by name");
    if (f.kernels.count && !f.found.count && !f.has_plain_kernel)
        warn_at(
            unit, f.kernels.items[0]->name,
            "the source's kernels (%s) are all templates, and it names no instance of them; ask for one, as with --instance '%s<...>'",
            names.data, spelling(f.kernels.items[0]->name));
    return f.found;
}
