/* NVRTC takes no host code at all. This finds it, and marks as the device's what nvcc lets both
 * have. */
#include "lang/cuda/cuda.h"

static void mark_for_device(Editor *editor, Outline *function) {
    const Token *place = function->specifiers;
    while (is(place, "[") || is(place, "extern") || place->kind == TOKEN_STRING)
        place = is(place, "[") ? skip_group(place) : place + 1;
    edit_insert(editor, place, "__device__");
}

/* What a template shares with its specialisations, whose parameters have other types. */
static Symbol *template_name_of(Unit *unit, const Outline *function) {
    const Token *owner = class_of(function);
    const Token *name = function_name(function);
    return intern_string(unit, unit_format(unit, "%s::%s<>(", owner ? spelling(owner) : "",
                                           name ? spelling(name) : "operator"));
}

/* A specialisation needn't repeat its template's __device__. And a declaration may be there only
 * for decltype and sizeof, as declval is, if it is a template or takes anything. */
static bool serves_device(Editor *editor, Outline *function) {
    Unit *unit = editor->unit;
    note_prototype(unit, function);
    if (function->is_for_device) {
        if (!function->is_kernel && (function->is_template || function->whole) &&
            !is_built_in(function->parameters))
            template_name_of(unit, function)->emitted = function;
        return true;
    }
    bool is_for_types = !function->body && function->whole && function->is_static &&
                        (function->is_template || is(function->parameters + 1, "..."));
    bool may_have_prototype = function->body && !function->whole;
    const Outline *prototype = may_have_prototype ? pair_with_prototype(unit, function) : NULL;
    bool serves = function->is_constexpr || is_for_types ||
                  (function->is_specialisation && template_name_of(unit, function)->emitted) ||
                  (prototype && prototype->is_for_device);
    function->is_unpaired = may_have_prototype && !prototype && !serves;
    if (serves)
        mark_for_device(editor, function);
    return serves;
}

static void drop(Editor *editor, const Outline *outline) {
    edit_drop(editor, outline->entity.first, outline->entity.end);
    for (size_t i = 0; i < outline->names.count && !outline->is_instantiation; i++) {
        Symbol *name = outline->names.items[i]->symbol;
        name->is_hosts = true;
        name->hides_for_host |= !is_function(outline) && (outline->whole || *outline->scope);
    }
}

/* The layout depends on its being there. What would call it is the host's. */
static void keep_virtual(Editor *editor, Outline *method) {
    mark_for_device(editor, method);
    if (!method->body)
        return;
    edit_drop(editor, method->body + 1, method->entity.end - 1);
    edit_insert(editor, method->entity.end - 1, "for (;;) __trap();");
}

/* Not a const pointer to a variable. */
static bool is_constant(const Outline *variable) {
    const Token *name = variable->names.count ? variable->names.items[0] : NULL;
    return variable->is_constexpr ||
           (variable->is_const && (!variable->is_pointer || !name || is(name - 1, "const")));
}

/* nvcc lets one const float be worked out from another, and NVRTC only a constexpr one. */
static void make_constexpr(Editor *editor, const Outline *variable) {
    if (variable->is_for_device || variable->is_constexpr || variable->is_pointer ||
        variable->members || !variable->names.count ||
        !is_one_of(spelling(variable->names.items[0] + 1), "= ( {"))
        return;
    for (const Token *token = variable->entity.first; token < variable->names.items[0]; token++) {
        if (is(token, "const")) {
            editor->tokens.items[token - editor->tokens.items].symbol =
                intern_string(editor->unit, "constexpr");
            return;
        }
    }
}

static bool declares_type(const Outline *outline) {
    return outline->tag_keyword || outline->is_typedef || outline->is_using ||
           outline->is_assertion;
}

static bool is_named_as_class(const Outline *method) {
    const Token *name = function_name(method);
    return name && method->whole->tag && name->symbol == method->whole->tag->symbol;
}

static bool is_constructor(const Outline *method) {
    return is_named_as_class(method) && !is(function_name(method) - 1, "~");
}

static bool keeps_constructor(const Outline *record) {
    for (Outline **part = record->parts.items; part < LIST_END(record->parts); part++)
        if (is_constructor(*part))
            return true;
    return false;
}

/* A class with a constructor or a destructor lends its last padding to a derived class, and a plain
 * struct doesn't. So a constructor that nothing can call stands in for those that were dropped. */
static void keep_padding_lent(Editor *editor, const Outline *record) {
    const char *name = spelling(record->tag);
    const Token *close = skip_group(record->members) - 1;
    edit_insert(
        editor, close,
        unit_format(editor->unit, "public: template <int N> __device__ %s(char (*)[N]);", name));
    if (!keeps_constructor(record))
        edit_insert(editor, close, unit_format(editor->unit, "%s() = default;", name));
}

static bool assigns_own_class(const Outline *method) {
    if (!method->is_operator || method->is_template || !is(method->parameters - 1, "=") ||
        !method->whole->tag)
        return false;
    const Token *type = method->parameters + 1;
    return type[is(type, "const")].symbol == method->whole->tag->symbol;
}

/* So does a class with an assignment of its own. The stand-in for that leaves it an aggregate. */
static void keep_padding_lent_by_assignment(Editor *editor, const Outline *record) {
    const char *name = spelling(record->tag);
    for (Outline **part = record->parts.items; part < LIST_END(record->parts); part++)
        if (assigns_own_class(*part))
            return;
    edit_insert(
        editor, skip_group(record->members) - 1,
        unit_format(
            editor->unit,
            "public: __device__ void operator=(const volatile %s &); %s &operator=(const %s &) = default;",
            name, name, name));
}

/* As in `int a, f(), b;`. Dropping that would change the layout, so NVRTC gets to refuse it. */
static bool has_data_too(const Outline *member) {
    if (!is_function(member) || member->body || member->is_static || member->is_operator)
        return false;
    const Token *name = function_name(member);
    const Token *after = skip_group(member->parameters);
    return (name && is(name - 1, ",")) ||
           (is(after, ",") && after[1].kind == TOKEN_WORD && !is(after + 2, "("));
}

static void drop_host_members(Editor *editor, Outline *record, bool may_be_base, unsigned depth) {
    Unit *unit = editor->unit;
    if (!record->members || is(record->tag_keyword, "enum"))
        return;
    if (depth > MAX_NESTING)
        fail_at(unit, record->members, "structs nest more than %d deep", MAX_NESTING);
    const Token *at = record->members + 1;
    bool loses_special = false;
    bool loses_constructor = false;
    bool loses_assignment = false;
    for (Outline *member; (member = next_member(unit, &at));) {
        member->whole = record;
        drop_host_members(editor, member, may_be_base, depth + 1);
        if (has_data_too(member))
            continue;
        bool is_hosts = is_function(member) ? !serves_device(editor, member)
                                            : member->is_static && !is_constant(member);
        loses_special |= is_hosts && is_named_as_class(member);
        loses_constructor |= is_hosts && is_constructor(member);
        if (is_hosts && is_constructor(member))
            record->tag->symbol->loses_busy_default |=
                is_busy_default_constructor(function_name(member));
        loses_assignment |= is_hosts && assigns_own_class(member);
        record->loses_operations |=
            is_hosts && !member->is_friend && (member->is_operator || is_named_as_class(member));
        if (is_hosts && member->is_virtual)
            keep_virtual(editor, member);
        if (is_hosts && !member->is_virtual)
            drop(editor, member);
        else if (is_function(member) || member->is_static || member->is_friend ||
                 (declares_type(member) &&
                  (!member->tag_keyword || (member->tag && !member->names.count))))
            PUSH(unit, record->parts, member);
    }
    if (loses_constructor && !keeps_constructor(record))
        record->tag->symbol->is_left_unbuilt = true;
    if (loses_special && may_be_base && !record->has_bases)
        keep_padding_lent(editor, record);
    else if (loses_assignment && may_be_base && !record->has_bases)
        keep_padding_lent_by_assignment(editor, record);
}

/* What follows `using namespace` may be the host's, or from a header that was left out. */
static bool names_unknown_namespace(const Outline *outline) {
    const Token *first = outline->entity.first;
    if (!is(first, "using") || !is(first + 1, "namespace"))
        return false;
    const Token *last = outline->entity.end - 2;
    const Token *outermost = first + 2 + is(first + 2, "::");
    return !last->symbol->is_namespace &&
           !is_one_of(spelling(outermost), "cooperative_groups nvcuda cuda cub") &&
           !is(last, "thrust") && !(outermost->symbol->is_namespace && !is(outermost, "std"));
}

/* As in `struct Timer {...} timer;`, where the type may be the device's too. */
static void drop_declarators(Editor *editor, Outline *outline) {
    const Token *after = outline->members ? skip_group(outline->members) : NULL;
    if (!after || !outline->names.count || outline->is_typedef || outline->is_for_device ||
        outline->is_const || !outline->tag)
        return;
    edit_drop(editor, outline->entity.first, outline->tag_keyword);
    edit_drop(editor, after, outline->entity.end - 1);
    outline->names.count = 0;
}

/* A deduction guide looks like a function. */
static bool is_guide(const Outline *outline) {
    const Token *name = function_name(outline);
    return name && name == outline->specifiers && is(skip_group(outline->parameters), "->");
}

static bool stays(Editor *editor, Outline *outline, bool file_has_bases) {
    if (outline->is_instantiation || names_unknown_namespace(outline))
        return false;
    if (is_function(outline))
        return is_guide(outline) || serves_device(editor, outline);
    drop_host_members(editor, outline, file_has_bases, 0);
    drop_declarators(editor, outline);
    if (declares_type(outline))
        return true;
    make_constexpr(editor, outline);
    return outline->is_for_device || is_constant(outline) ||
           is_one_of(spelling(outline->entity.first + is(outline->entity.first, "static")),
                     "texture surface");
}

Outlines drop_host_code(Editor *editor, Outlines all) {
    Outlines kept = {0};
    bool has_bases = has_packing(&editor->tokens); /* That tells plain structs from others too. */
    for (size_t i = 0; i < all.count; i++)
        has_bases |= all.items[i]->has_bases && !is(all.items[i]->tag_keyword, "enum") &&
                     !is_built_in(all.items[i]->entity.first);
    bool *is_kept = ARENA_ARRAY(&editor->unit->arena, bool, all.count);
    for (size_t i = 0; i < all.count; i++)
        is_kept[i] = stays(editor, all.items[i], has_bases);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i]->is_unpaired && must_define_device_function(editor->unit, all.items[i])) {
            mark_for_device(editor, all.items[i]);
            is_kept[i] = true;
        }
        if (is_kept[i])
            PUSH(editor->unit, kept, all.items[i]);
        else
            drop(editor, all.items[i]);
    }
    return kept;
}
