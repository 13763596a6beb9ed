/* Goes through native CUDA C's file scope: what its kernels reach, and what of that has a name for
 * the host. */
#include "lang/cuda/cuda.h"
#include "lang/packing.h"

typedef struct Scanner {
    Unit *unit;
    Translation *out;
    Editor editor;
    Outlines kept;     /* all but the host's code */
    Entities entities; /* the same */
    Instances instances;
    LIST(Signature *) listed; /* the kernels that are no templates */
    bool has_no_variant; /* it has variables, or threads may work together where no name leads */
} Scanner;

static bool defines_kernel(const Outline *outline) {
    return outline->is_kernel && outline->body && function_name(outline);
}

static bool is_device_variable(const Outline *outline) {
    return outline->is_for_device && !outline->parameters && !outline->is_shared;
}

/* Its value can change, or the host can change it. */
static bool has_state(const Outline *outline) {
    return is_device_variable(outline) && !outline->is_constexpr &&
           (!outline->is_const || outline->is_pointer);
}

/* As in `__device__ int n(one);`, which looks like a function that is never defined. */
static bool may_be_variable(const Outline *outline) {
    const Token *name =
        outline->is_for_device && !outline->is_kernel ? function_name(outline) : NULL;
    if (!name || outline->body)
        return false;
    const Entities *all = &name->symbol->name->declarers;
    for (size_t i = 0; i < all->count; i++)
        if (((const Outline *)all->items[i])->body)
            return false;
    return true;
}

static bool has_names_for_host(const Outline *outline) {
    return has_state(outline) && !outline->is_template &&
           (!outline->is_extern || mentions(&outline->entity, "="));
}

/* ---- What is needed ---------------------------------------------------------------------------
 */

/* A built-in operator comes with the class that it takes. */
static void declare_operator(Scanner *s, Outline *outline) {
    const Token *close = skip_group(outline->parameters);
    for (const Token *token = outline->parameters; token < close && is_built_in(token); token++)
        if (is_declared(token))
            entity_declare(s->unit, &outline->entity, token->symbol);
}

static void declare_names(Scanner *s, Outline *outline) {
    Entity *entity = &outline->entity;
    if (outline->is_operator) {
        declare_operator(s, outline);
        return;
    }
    if (outline->is_using && is(entity->first + 1, "namespace"))
        return;
    if (outline->tag)
        entity_declare(s->unit, entity, outline->tag->symbol);
    for (size_t i = 0; i < outline->names.count; i++)
        entity_declare(s->unit, entity, outline->names.items[i]->symbol);
    if (!outline->members || !is(outline->tag_keyword, "enum"))
        return;
    for (const Token *token = outline->members, *end = skip_group(token); token + 1 < end; token++)
        if ((is(token, "{") || is(token, ",")) && token[1].kind == TOKEN_WORD)
            entity_declare(s->unit, entity, token[1].symbol);
}

/* A toolkit's template may look for a specialisation, and a toolkit's function for an overload or a
 * method that is defined outside its class, where no name in the source leads. */
static bool may_serve_unnamed(const Outline *outline) {
    const Token *name = outline->tag ? outline->tag : function_name(outline);
    if (!name || is_built_in(name))
        return false;
    if (outline->is_specialisation)
        return !starts_with(outline->scope, "std::") &&
               ((const Outline *)name->symbol->name->declarers.items[0])->is_specialisation;
    return !outline->is_kernel &&
           (starts_with(outline->scope, "cub::") || starts_with(outline->scope, "thrust::") ||
            starts_with(outline->scope, "cuda::"));
}

static bool is_root(const Outline *outline) {
    return (defines_kernel(outline) && !outline->is_template) || has_names_for_host(outline) ||
           !outline->entity.names.count || may_serve_unnamed(outline);
}

/* The host may name types that no kernel does. */
static void need_what_is_named(Scanner *s, const char *text) {
    Tokens tokens = lex(s->unit, "<program>", text, strlen(text));
    for (size_t i = 0; i < tokens.count; i++)
        if (tokens.items[i].symbol->name)
            for (size_t d = 0; d < tokens.items[i].symbol->name->declarers.count; d++)
                tokens.items[i].symbol->name->declarers.items[d]->is_needed = true;
}

/* The host may ask for the layout of a type that only an unused device function names. */
static void need_types_of(const Outline *function) {
    for (const Token *token = function->entity.first; token < function->entity.end; token++) {
        const Name *name = token->kind == TOKEN_WORD ? token->symbol->name : NULL;
        Outline *first = name && name->declarers.count ? (Outline *)name->declarers.items[0] : NULL;
        if (first && first->members && !first->is_template && !is_built_in(first->entity.first))
            first->entity.is_needed = true;
    }
}

/* A method that is defined outside its class comes with the class. */
static void tie_to_class(Scanner *s, Outline *outline) {
    const Token *end = is_function(outline)   ? outline->parameters
                       : outline->names.count ? outline->names.items[0]
                                              : NULL;
    for (const Token *token = outline->specifiers; end && token < end; token++) {
        const Token *after = is(token + 1, "<") ? skip_angles(token + 1) : token + 1;
        if (is_declared(token) && is(after, "::") &&
            (after + 1 == function_name(outline) || is(after + 1, "operator") ||
             is(after + 1, "~")))
            entity_declare(s->unit, &outline->entity, token->symbol);
    }
}

/* Nothing calls a kernel, and a prototype that the definition has outgrown would make its name
 * ambiguous. One in a namespace may be what a definition outside refers to. */
static bool is_idle_prototype(const Outline *outline) {
    return outline->is_kernel && !outline->body && !outline->is_template && !*outline->scope &&
           !mentions(&outline->entity, "__launch_bounds__ __cluster_dims__ __maxnreg__");
}

static void keep_what_is_needed(Scanner *s, Outlines device_code, DescribedTypes described) {
    Entities all = {0};
    for (Outline **each = device_code.items; each < LIST_END(device_code); each++) {
        if (is_idle_prototype(*each))
            continue;
        declare_names(s, *each);
        tie_to_class(s, *each);
        Symbol *gate = (*each)->outermost;
        if (gate)
            (*each)->entity.gate = gate->name = gate->name ? gate->name : NEW(s->unit, Name);
        (*each)->entity.is_needed = is_root(*each);
        PUSH(s->unit, all, &(*each)->entity);
    }
    for (size_t i = 0; i < s->instances.count; i++)
        need_what_is_named(s, s->instances.items[i].spelling);
    for (size_t i = 0; i < described.count; i++)
        need_what_is_named(s, described.items[i].type->name);
    for (Outline **each = device_code.items; each < LIST_END(device_code); each++)
        if ((*each)->body && !is_built_in((*each)->entity.first))
            need_types_of(*each);
    spread_need(s->unit, all);
    for (Outline **each = device_code.items; each < LIST_END(device_code); each++) {
        if (!(*each)->entity.is_needed) {
            edit_erase(&s->editor, (*each)->entity.first, (*each)->entity.end);
            continue;
        }
        PUSH(s->unit, s->kept, *each);
        PUSH(s->unit, s->entities, &(*each)->entity);
    }
}

/* ---- Whether a second copy would do the same --------------------------------------------------
 */

static bool declares_state(const Token *token) {
    if (is_dropped(token) || token->kind != TOKEN_WORD ||
        !is_one_of(spelling(token), "static __device__ __constant__"))
        return false;
    bool is_const = is_one_of(spelling(token - 1), "const constexpr");
    for (; token->kind != TOKEN_END && !is_one_of(spelling(token), "; = ( [ {"); token++)
        is_const = is_one_of(spelling(token), "const constexpr") || (is_const && !is(token, "*"));
    return !is_const;
}

static bool has_static_variable(const Outline *outline) {
    const Token *first = outline->body      ? outline->body
                         : outline->members ? outline->entity.end
                                            : outline->entity.first + 1;
    for (const Token *token = first; token < outline->entity.end && !is_device_variable(outline);
         token++)
        if (declares_state(token))
            return true;
    for (size_t i = 0; i < outline->parts.count; i++)
        if ((outline->parts.items[i]->body || outline->parts.items[i]->members) &&
            has_static_variable(outline->parts.items[i]))
            return true;
    return false;
}

/* A variant of the program would have its own copy of each variable, so such a program gets none.
 */
static void find_traits(Scanner *s) {
    for (Outline **each = s->kept.items; each < LIST_END(s->kept); each++) {
        const Outline *outline = *each;
        s->has_no_variant |= has_state(outline) || may_be_variable(outline) ||
                             has_static_variable(outline) ||
                             mentions(&outline->entity, "cooperative_groups cub nvcuda mutable");
    }
    spread_traits(s->unit, s->entities);
    for (Outline **each = s->kept.items; each < LIST_END(s->kept); each++)
        s->has_no_variant |= (*each)->is_operator && (*each)->entity.traits;
}

/* ---- What the host can name -------------------------------------------------------------------
 */

static bool can_ungroup_all(const Scanner *s, const Token *name) {
    return !s->has_no_variant && !(traits_of(name) & TRAIT_MEETS_PEERS);
}

/* The signature is found again by its name's symbol. */
static void add_kernel(Scanner *s, const Outline *outline) {
    const Token *name = function_name(outline);
    if (!outline->fault)
        edit_insert(&s->editor, outline->body + 1,
                    can_ungroup_all(s, name) ? AWAIT_EARLIER " " SKIP_PADDING : AWAIT_EARLIER);
    Signature *signature = NEW(s->unit, Signature);
    *signature = outline_kernel(s->unit, outline);
    signature->can_ungroup = can_ungroup_all(s, name);
    signature->refusal = outline->fault;
    Symbol *key = intern_string(
        s->unit, unit_format(s->unit, outline->is_template ? "%s<>" : "%s()", signature->name));
    Signature *earlier = key->emitted;
    if (earlier && !outline->is_template) {
        earlier->unusable = unit_format(
            s->unit, "%s is overloaded, so its name doesn't say which to launch", signature->name);
    } else if (!earlier) {
        key->emitted = signature;
        if (!outline->is_template)
            PUSH(s->unit, s->listed, signature);
    }
}

static void add_variables(Scanner *s, const Outline *outline) {
    for (size_t i = 0; i < outline->names.count; i++) {
        const Token *name = outline->names.items[i];
        const char *scoped = scoped_name(s->unit, outline, name);
        if (outline->fault)
            warn_at(s->unit, name, "the variable %s is left out: %.*s", scoped,
                    (int)strcspn(outline->fault, "\n"), outline->fault);
        else
            PUSH(s->unit, s->out->variables,
                 (DeviceVariable){.info = {.name = scoped,
                                           .kind = AG_PARAM_BUFFER,
                                           .is_const = outline->is_in_constant_memory}});
    }
}

static void add_instance(Scanner *s, const Instance *instance, const char *fault) {
    const Signature *template =
        intern_string(s->unit, unit_format(s->unit, "%s<>", instance->kernel))->emitted;
    if (!template) /* It is only declared here. */
        return;
    if (fault && starts_with(fault, INSTANCES_FILE ":") &&
        strstr(fault, "error: ")) { /* The name itself is at fault. */
        const char *reason = strstr(fault, "error: ");
        reason = unit_format(s->unit, "%.*s", (int)strcspn(reason, "\n"), reason);
        if (instance->at) {
            warn_at(s->unit, instance->at,
                    "anygpu can't tell which instance %s is; ask for it by name (%s)",
                    instance->name, reason + strlen("error: "));
            return;
        }
        fault = unit_format(s->unit, "%s: %s", instance->name, reason);
    }
    Signature signature = *template;
    Tokens words = lex(s->unit, "<program>", instance->spelling, strlen(instance->spelling));
    for (size_t w = 0; w < words.count; w++) {
        const Name *name = words.items[w].symbol->name;
        signature.can_ungroup &= !(traits_of(&words.items[w]) & TRAIT_MEETS_PEERS);
        if (!fault && name &&
            (name->spreads_fault || (name->is_hollow && names_whole_class(&words.items[w]))))
            fault = name->fault;
    }
    signature.name = instance->name;
    signature.spelling = instance->spelling;
    signature.instance_number = 1 + (size_t)(instance - s->instances.items);
    signature.refusal = signature.refusal ? signature.refusal : fault;
    PUSH(s->unit, s->out->kernels, signature);
}

/* Adds a declaration's structs. `packings` is null for a source with no packing. */
static void add_structs(Scanner *s, const Outline *outline, const Packings *packings,
                        DeclaredStructs *all) {
    size_t first = all->count;
    list_struct(&s->editor, outline, all);
    for (size_t i = first; i < all->count && packings; i++) {
        DeclaredStruct *declared = &all->items[i];
        declared->may_be_packed = true;
        declared->pack = packings_find(packings, declared->at + 1);
        bool is_loose = declared->pack > 1 || mentions(&outline->entity, "packed __packed__");
        declared->copy = i == first && is_loose ? find_copy(s->kept, outline) : NULL;
    }
}

DeclaredStructs scan_cuda(Unit *unit, Tokens *tokens, DescribedTypes described, Translation *out) {
    DeclaredStructs declared = {0};
    const Packings *packings = has_packing(tokens) ? packings_read(unit, tokens->items) : NULL;
    Scanner s = {.unit = unit,
                 .out = out,
                 .editor = edit_begin(unit, *tokens),
                 .instances = find_instances(unit, tokens)};
    keep_what_is_needed(&s, drop_host_code(&s.editor, outline_file(unit, tokens)), described);
    const char **faults = blame_faults(&s.editor, s.kept, s.instances.count);
    warn_of_unseen_functions(unit, s.kept);
    find_traits(&s);
    for (Outline **each = s.kept.items; each < LIST_END(s.kept); each++) {
        const Outline *outline = *each;
        if (defines_kernel(outline))
            add_kernel(&s, outline);
        else if (has_names_for_host(outline))
            add_variables(&s, outline);
        if (outline->fault)
            continue;
        if (packings && outline->is_kernel && outline->parameters && !outline->is_template)
            align_parameters(&s.editor, outline);
        if (!is_built_in(outline->entity.first))
            add_structs(&s, outline, packings, &declared);
    }
    for (size_t i = 0; i < s.listed.count; i++)
        PUSH(unit, out->kernels, *s.listed.items[i]);
    for (size_t i = 0; i < s.instances.count; i++)
        add_instance(&s, &s.instances.items[i], faults[i]);
    *tokens = edit_finish(&s.editor);
    list_runtime_structs(unit, tokens, described, &declared);
    return declared;
}
