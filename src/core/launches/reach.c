#include "core/launches/reach.h"

#include "core/memory/address.h"
#include "types/type.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- The arguments -------------------------------------------------------------------------- */

static Reach whole(const Buffer *root) {
    return (Reach){root, 0,          (int64_t)buffer_used_bytes(root),
                   0,    root->type, (int64_t)root->element_bytes};
}

/* These two give a reach with no root for a null pointer. */

static Reach of_buffer(const Buffer *buffer) {
    Reach reach = whole(buffer->root ? buffer->root : buffer);
    reach.start = reach.origin = (int64_t)(buffer->place.offset - reach.root->place.offset);
    reach.end = reach.start + (int64_t)buffer_bytes(buffer);
    reach.type = buffer->type;
    reach.element_bytes = (int64_t)buffer->element_bytes;
    return reach;
}

static Reach of_pointer(const Context *context, uint64_t pointer) {
    const Buffer *root = pointer ? address_find(context, pointer) : NULL;
    if (!root)
        return (Reach){0};
    Reach reach = whole(root);
    reach.origin = (int64_t)(pointer - root->address);
    return reach;
}

/* Elements are counted as the kernel counts them, unless it doesn't say how. */
static void add(Reach **next, Reach reach, ag_type type, size_t element_bytes) {
    if (!reach.root || !reach.root->guard_bytes)
        return;
    if (type != AG_BYTES && element_bytes) {
        reach.type = type;
        reach.element_bytes = (int64_t)element_bytes;
    }
    *(*next)++ = reach;
}

static void add_argument(Reach **next, const Kernel *kernel, const Param *param,
                         const ag_arg *arg) {
    const Context *context = kernel->object.context;
    const ag_param_info *info = param_info(kernel, param);
    Reach reach = {0};
    if (info->kind == AG_PARAM_BUFFER && arg->kind == AG_ARG_BUFFER)
        reach = of_buffer(object_find(context_id(context), arg->as.buffer.id, KIND_BUFFER));
    if (info->kind == AG_PARAM_BUFFER && arg->kind == AG_ARG_ADDRESS)
        reach = of_pointer(context, (uintptr_t)arg->data);
    reach.param = param;
    reach.is_const = info->is_const;
    add(next, reach, info->type, info->size);
    for (const Site *site = param->sites; site && site < param->sites + param->site_count; site++) {
        reach = of_pointer(context, load_pointer(arg->data, site->offset));
        reach.param = param;
        reach.site = site;
        add(next, reach, site->target, ag_type_size(site->target));
    }
}

ag_status reaches_of_args(const Kernel *kernel, const ag_arg *args, Reach **reaches) {
    size_t room = 1;
    for (size_t i = 0; i < kernel->args.param_count; i++)
        room += 1 + kernel->args.params[i].site_count;
    Reach *next = *reaches = calloc(room, sizeof *next);
    if (!next)
        return FAIL_MEMORY();
    for (size_t i = 0; i < kernel->args.param_count; i++)
        add_argument(&next, kernel, &kernel->args.params[i], &args[i]);
    return AG_OK;
}

/* ---- One run -------------------------------------------------------------------------------- */

/* Whether a change beside a slice could come from the host, another library, another thread's
 * copy, or an image of this launch that lies over the root. */
static bool has_other_writers(const Kernel *kernel, const Buffer *root) {
    bool has_images = false;
    for (size_t i = 0; i < kernel->args.param_count; i++)
        has_images |= kernel->args.params[i].image_count != 0;
    return has_images || root->is_on_host || root->mirror ||
           (root->block && root->block->is_shared) || kernel->object.context->copies_under_way;
}

/* The argument that is the root's mirror, or else the only one that has pointers. */
static const Param *param_leading_to(const Reach *of_args, const Buffer *root) {
    const Param *found = NULL;
    bool has_several = false;
    for (const Reach *reach = of_args; reach->root; reach++) {
        if (reach->root == root->last_array.mirror)
            return reach->param;
        if (!type_pointer_count(reach->type) && !type_pointer_count(reach->root->type))
            continue;
        has_several |= found && found != reach->param;
        found = reach->param;
    }
    return has_several ? NULL : found;
}

static Reach of_followed(const Reach *of_args, const Buffer *root) {
    Reach reach = whole(root);
    reach.is_followed = true;
    reach.param = param_leading_to(of_args, root);
    if (root->last_array.field) {
        reach.origin = (int64_t)root->last_array.offset;
        reach.type = root->last_array.type;
        reach.element_bytes = (int64_t)ag_type_size(reach.type);
    }
    return reach;
}

ag_status reaches_of_run(const Kernel *kernel, const Reach *of_args, Reach **reaches) {
    Range *set = kernel->traits.follows_pointers ? kernel->object.context->addresses : NULL;
    size_t room = 1;
    for (const Reach *reach = of_args; reach->root; reach++)
        room++;
    for (const Range *at = ranges_first_from(set, 0); at; at = ranges_next(set, at))
        room++;
    Reach *next = *reaches = calloc(room, sizeof *next);
    if (!next)
        return FAIL_MEMORY();
    for (const Reach *reach = of_args; reach->root; reach++, next++) {
        *next = *reach;
        if (has_other_writers(kernel, reach->root)) {
            next->start = 0;
            next->end = (int64_t)buffer_used_bytes(reach->root);
        }
    }
    for (const Range *at = ranges_first_from(set, 0); at; at = ranges_next(set, at)) {
        const Buffer *root = HOLDER_OF(at, Buffer, listed);
        if (root->plot && root->guard_bytes)
            *next++ = of_followed(of_args, root);
    }
    return AG_OK;
}

bool reaches_cover(const Reach *reaches, const Buffer *root, int64_t position) {
    for (const Reach *reach = reaches; reach->root; reach++)
        if (reach->root == root && position >= reach->start && position < reach->end)
            return true;
    return false;
}

/* ---- The message ---------------------------------------------------------------------------- */

int64_t reach_element(const Reach *reach, int64_t position) {
    int64_t distance = position - reach->origin;
    return distance / reach->element_bytes - (distance % reach->element_bytes < 0);
}

static void add_name(Text *why, const Kernel *kernel, const Reach *reach) {
    const char *field = reach->root->last_array.field;
    if (reach->is_followed && field)
        text_printf(why, "an array of the field '%s' of ", field);
    else if (reach->is_followed)
        text_add(why, "a buffer behind the pointers of ");
    if (!reach->param) {
        text_add(why, field ? "a mirror" : "device memory");
        return;
    }
    const ag_param_info *info = param_info(kernel, reach->param);
    if (reach->site) {
        text_add(why, info->name);
        type_add_path(info->type, reach->site->offset, why);
        text_add(why, " of ");
    }
    text_printf(why, "argument %td '%s'", reach->param - kernel->args.params + 1, info->name);
}

static void add_elements(Text *why, int64_t first, int64_t last) {
    if (first > last)
        text_add(why, "no elements");
    else if (first == last)
        text_printf(why, "element %" PRId64, first);
    else
        text_printf(why, "elements %" PRId64 " to %" PRId64, first, last);
}

static void add_stray(Text *why, Stray stray) {
    static const char *const verbs[] = {
        [ACCESS_USED] = "used", [ACCESS_READ] = "read", [ACCESS_WRITTEN] = "written"};
    const Subscript *subscript = stray.subscript;
    text_printf(why, " is %s out of bounds", verbs[subscript ? subscript->access : ACCESS_WRITTEN]);
    if (subscript)
        text_printf(why, " in %s:%" PRIu32, subscript->file, subscript->line);
    text_printf(why, ", at element %" PRId64, stray.nearest);
    if (stray.farthest != stray.nearest)
        text_printf(why, " and as far as %" PRId64, stray.farthest);
    text_add(why, stray.may_be_further ? " or beyond" : "");
}

ag_status reach_refuse(const Kernel *kernel, const Reach *reach, Stray stray) {
    Text why = {0};
    text_printf(&why, "%s: ", kernel->info.name);
    add_name(&why, kernel, reach);
    add_stray(&why, stray);
    text_add(&why, "; it has ");
    add_elements(&why, reach->is_followed ? 0 : reach_element(reach, reach->start - 1) + 1,
                 reach_element(reach, reach->end) - 1);
    text_printf(&why, " of %s", ag_type_name(reach->type));
    return error_take(AG_ERROR_RANGE, &why);
}
