/* PoCL gives each group its local variables only after the optimiser has taken them for ordinary
 * static ones. That makes one private if each work-item writes it before it reads, and builds its
 * address into a static helper, where all groups then share it. */
#include "lang/emit/emitter.h"

static bool may_lead_to_local(const Type *type) {
    if (type->kind != TYPE_POINTER)
        return holds_pointer(type);
    Space space = element_of(type->base)->qualifiers.space;
    return (space != SPACE_GLOBAL && space != SPACE_CONSTANT && space != SPACE_PRIVATE) ||
           holds_pointer(type->base);
}

static bool may_get_local(const Declaration *helper) {
    for (size_t i = 0; i < helper->parameters->list.count; i++)
        if (may_lead_to_local(helper->parameters->list.items[i]->type))
            return true;
    return false;
}

/* The optimiser then can't know all its callers. */
static void make_external(Editor *editor, const Declaration *helper) {
    const Token *token = helper->name;
    if (is(token - 1, ",") || is(skip_group(helper->parameters->open), ","))
        return; /* Its `static` is another declarator's too. */
    if (is_one_of(spelling(token), "memset memcpy memmove"))
        return; /* The compiler's own calls would go to it. */
    while (token > editor->tokens.items && !is_one_of(spelling(--token), "; }"))
        if (is_one_of(spelling(token), "static inline __inline __inline__"))
            edit_drop(editor, token, token + 1);
    helper->function->has_linkage = true;
}

void keep_locals_shared(Editor *editor, const Tree *tree) {
    if (!tree->local_names.count)
        return;
    for (const Token **name = tree->local_names.items; name < LIST_END(tree->local_names); name++)
        edit_insert(editor, semicolon_after(*name),
                    unit_format(editor->unit, "; (void)__AG_LOCAL_ADDRESS(&%s)", spelling(*name)));
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++)
        if (d->function && d->function->is_defined && d->function->may_be_called &&
            may_get_local(d))
            make_external(editor, d);
}
