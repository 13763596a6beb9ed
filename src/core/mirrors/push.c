/* Finds the host's arrays, gives them places on the device, and copies them with their pointers
 * translated. Nothing on the device changes until all of it has been checked. */
#include "core/mirrors/sync.h"

#include <inttypes.h>
#include <stdlib.h>

/* A smaller array is not worth a copy of its own. */
enum { STAGED_BYTES = 64 << 10 };

/* Host memory that one or more overlapping spans cover. */
typedef struct Block {
    char *host;
    uint64_t bytes, alignment, offset;
    size_t field;
    ag_type type; /* of its first span */
    bool is_shared, is_staged;
    Part *part;
    struct Block *next; /* of the same part */
} Block;

typedef struct Push {
    Sync *sync;
    LIST(Span) spans;
    LIST(Span) holders; /* each element, other than the root's, that has pointers; once */
    LIST(Block) blocks; /* in the host's order */
    size_t *leaders;    /* by field: a union-find forest of the fields that share memory */
    Range *spares;      /* the old parts whose storage may be reused, by its size */

    /* The element that is being visited. */
    const char *element;
    char *copy;
    size_t field; /* SIZE_MAX in the root */
} Push;

static bool is_in_root(const Sync *sync, uint64_t pointer, uint64_t bytes) {
    /* An empty array that starts just past the root is not part of it. */
    return lies_within(pointer, bytes + !bytes, (uintptr_t)sync->host, buffer_bytes(sync->root));
}

static bool is_left_out(const Push *push, const PointerSite *site) {
    return push->field == SIZE_MAX && push->sync->is_left_out[root_field(push->sync, site->offset)];
}

static ag_status each_root_pointer(Push *push, SiteVisitor visit) {
    const Sync *sync = push->sync;
    push->field = SIZE_MAX;
    for (uint64_t at = 0; at < buffer_bytes(sync->root); at += sync->type->size) {
        push->element = sync->host + at;
        push->copy = sync->image + at;
        TRY(type_each_pointer((ag_type)sync->type, visit, push));
    }
    return AG_OK;
}

/* ---- Finding -------------------------------------------------------------------------------- */

/* A counted pointer is the host's, and any other the device's. */
static ag_status check_side(const Sync *sync, const PointerSite *site, uint64_t pointer) {
    const Context *context = sync->root->object.context;
    Text problem = {0};
    TRY(context_lock(context));
    bool is_devices = address_find(context, pointer) != NULL;
    bool is_sound = is_counted(site)
                        ? !is_devices
                        : address_is_sound(context, pointer, site->target, true, &problem);
    context_unlock(context);
    ag_status status =
        is_sound
            ? AG_OK
            : sync_refuse(
                  sync, AG_ERROR_ARGUMENT, site, "%s",
                  is_counted(site)
                      ? "has a count, so it must be a host pointer, but it is a buffer's address"
                  : is_devices ? text_string(&problem)
                               : "is a host pointer with no count; describe it with AG_COUNTED");
    text_free(&problem);
    return status;
}

static ag_status find_span(void *user, const PointerSite *site) {
    Push *push = user;
    Sync *sync = push->sync;
    uint64_t pointer = load_pointer(push->element, site->offset);
    if (!pointer || is_left_out(push, site))
        return AG_OK;
    TRY(check_side(sync, site, pointer));
    if (!is_counted(site))
        return AG_OK;
    Span span = {(char *)pointer, 0, site->target,
                 push->field == SIZE_MAX ? root_field(sync, site->offset) : push->field};
    TRY(sync_count(sync, site, push->element, &span.count));
    if (is_in_root(sync, pointer, span_bytes(&span)))
        return AG_OK;
    if (pointer < (uintptr_t)sync->host + buffer_bytes(sync->root) &&
        (uintptr_t)sync->host < pointer + span_bytes(&span))
        return sync_refuse(sync, AG_ERROR_ARGUMENT, site,
                           "leads to an array that only partly overlaps the mirrored structs");
    LIST_PUSH(&sync->arena, push->spans, span);
    return AG_OK;
}

static ag_status find_spans(Push *push) {
    Sync *sync = push->sync;
    TRY(each_root_pointer(push, find_span));
    for (size_t done = 0; done < push->spans.count; done++) {
        Span span = push->spans.items[done];
        if (!type_pointer_count(span.type) || (span.count > 1 && !sync_is_new(sync, span)))
            continue;
        for (uint64_t i = 0; i < span.count; i++) {
            Span one = {span.host + i * ag_type_size(span.type), 1, span.type, span.field};
            if (!sync_is_new(sync, one))
                continue;
            LIST_PUSH(&sync->arena, push->holders, one);
            push->element = one.host;
            push->field = span.field;
            TRY(type_each_pointer(span.type, find_span, push));
        }
    }
    return AG_OK;
}

/* ---- Placing -------------------------------------------------------------------------------- */

static int by_start_then_longest(const void *a, const void *b) {
    const Span *left = a;
    const Span *right = b;
    if (left->host != right->host)
        return (uintptr_t)left->host < (uintptr_t)right->host ? -1 : 1;
    return (span_bytes(left) < span_bytes(right)) - (span_bytes(left) > span_bytes(right));
}

static size_t leader_of(const Push *push, size_t field) {
    while (push->leaders[field] != field) {
        push->leaders[field] = push->leaders[push->leaders[field]];
        field = push->leaders[field];
    }
    return field;
}

static void merge_spans(Push *push) {
    Sync *sync = push->sync;
    push->leaders = ARENA_ARRAY(&sync->arena, size_t, sync->type->field_count);
    for (size_t field = 0; field < sync->type->field_count; field++)
        push->leaders[field] = field;
    if (push->spans.count)
        qsort(push->spans.items, push->spans.count, sizeof(Span), by_start_then_longest);
    for (size_t i = 0; i < push->spans.count; i++) {
        const Span *span = &push->spans.items[i];
        Block *block = i ? &push->blocks.items[push->blocks.count - 1] : NULL;
        uint64_t start = block ? (uintptr_t)span->host - (uintptr_t)block->host : 0;
        if (!block || start >= block->bytes + !span->count) {
            LIST_PUSH(&sync->arena, push->blocks,
                      (Block){span->host, 0, 1, 0, span->field, span->type});
            block = &push->blocks.items[push->blocks.count - 1];
            start = 0;
        }
        push->leaders[leader_of(push, span->field)] = leader_of(push, block->field);
        block->bytes =
            start + span_bytes(span) > block->bytes ? start + span_bytes(span) : block->bytes;
        block->alignment = round_up(block->alignment, ag_type_alignment(span->type));
        block->is_shared |= start != 0;
        block->is_staged |= !type_is_dense(span->type);
    }
}

/* Puts the staged blocks, or the others, at the part's end. Returns its new end. */
static uint64_t place_blocks(Block *first, bool staged, Part *part, uint64_t end) {
    for (Block *block = first; block; block = block->next) {
        if ((block->is_staged || block->bytes < STAGED_BYTES) != staged)
            continue;
        /* Overlapping spans keep their distances. For each to stay aligned, the block must start
         * as far from an aligned address as it does on the host. */
        block->offset = round_up(end, round_up(block->alignment, block->bytes < 1024 ? 1 : 128)) +
                        (block->is_shared ? (uintptr_t)block->host % block->alignment : 0);
        block->is_staged = staged;
        block->part = part;
        part->arrays[part->array_count++] = (Extent){block->offset, block->bytes};
        end = block->offset + block->bytes + 1;
    }
    return end;
}

static ag_status provide_storage(Push *push, uint64_t bytes, Buffer **storage) {
    const Buffer *root = push->sync->root;
    Range *best = ranges_first_from(push->spares, bytes);
    if (!best || best->start > 2 * bytes + STAGED_BYTES) /* What has grown is likely to again. */
        return buffer_new_addressable(root->object.context, AG_BYTES,
                                      bytes + (root->mirror->parts.first ? bytes / 8 : 0), storage);
    ranges_remove(&push->spares, best);
    *storage = HOLDER_OF(best, Part, spare)->storage;
    object_retain(*storage);
    return AG_OK;
}

static ag_status make_part(Push *push, Block *first) {
    size_t count = 0;
    for (const Block *block = first; block; block = block->next)
        count++;
    Part *part = calloc(1, sizeof(Part) + count * sizeof(Extent));
    if (!part)
        return FAIL_MEMORY();
    part->staged_bytes = place_blocks(first, true, part, 0);
    ag_status status =
        provide_storage(push, place_blocks(first, false, part, part->staged_bytes), &part->storage);
    if (status) {
        free(part);
        return status;
    }
    parts_add(&push->sync->fresh_parts, part);
    part->image = arena_alloc(&push->sync->arena, part->staged_bytes);
    return AG_OK;
}

/* Makes a part for each set of fields that share memory. */
static ag_status make_parts(Push *push) {
    Sync *sync = push->sync;
    Block **firsts = ARENA_ARRAY(&sync->arena, Block *, sync->type->field_count);
    for (size_t i = push->blocks.count; i--;) {
        Block *block = &push->blocks.items[i];
        Block **first = &firsts[leader_of(push, block->field)];
        block->next = *first;
        *first = block;
    }
    for (Part *old = sync->root->mirror->parts.first; old; old = old->next) {
        old->spare = (Range){buffer_bytes(old->storage)};
        if (!old->is_kept)
            ranges_add(&push->spares, &old->spare);
    }
    for (size_t field = 0; field < sync->type->field_count; field++)
        if (firsts[field])
            TRY(make_part(push, firsts[field]));
    return AG_OK;
}

/* ---- Fields that are left out --------------------------------------------------------------- */

/* A kernel may have swapped pointers, so the device's own say which parts must stay. */
static ag_status keep_part(void *user, const PointerSite *site) {
    const Push *push = user;
    Part *part = part_at(push->sync->root->mirror->parts, load_pointer(push->copy, site->offset));
    if (part && is_left_out(push, site))
        part->is_kept = true;
    return AG_OK;
}

static ag_status refuse_sharing(void *user, const PointerSite *site) {
    const Push *push = user;
    const Part *part =
        part_at(push->sync->root->mirror->parts, load_pointer(push->copy, site->offset));
    return part && part->is_kept && is_counted(site) && !is_left_out(push, site)
               ? sync_refuse(
                     push->sync, AG_ERROR_ARGUMENT, site,
                     "shares memory with a field that is left out; leave out both or neither")
               : AG_OK;
}

/* With fields left out, a pointer and its count may come from different pushes. The array must
 * still be as long as the count says. */
static ag_status check_room(void *user, const PointerSite *site) {
    const Push *push = user;
    const Sync *sync = push->sync;
    uint64_t pointer = load_pointer(push->copy, site->offset);
    const Part *part =
        part_at(is_left_out(push, site) ? sync->root->mirror->parts : sync->fresh_parts, pointer);
    uint64_t count = 0;
    if (!part || !is_counted(site))
        return AG_OK;
    TRY(sync_count(sync, site, push->copy, &count));
    return part_covers(part, pointer, count * ag_type_size(site->target))
               ? AG_OK
               : sync_refuse(
                     sync, AG_ERROR_RANGE, site,
                     "would count %" PRIu64
                     " elements, more than its array on the device has; push it together with '%s'",
                     count, site->field->counted_by);
}

static ag_status start_image(Push *push) {
    Sync *sync = push->sync;
    uint64_t bytes = buffer_bytes(sync->root);
    if (!sync->leaves_any_out) {
        sync->image = memcpy(arena_alloc(&sync->arena, bytes), sync->host, bytes);
        return AG_OK;
    }
    TRY(sync_read(sync, sync->root, bytes, &sync->image));
    TRY(each_root_pointer(push, keep_part));
    TRY(each_root_pointer(push, refuse_sharing));
    for (uint64_t at = 0; at < bytes; at += sync->type->size) {
        for (size_t i = 0; i < sync->type->field_count; i++) {
            const ag_field *field = &sync->type->fields[i];
            if (!sync->is_left_out[i])
                memcpy(sync->image + at + field->offset, sync->host + at + field->offset,
                       field->size);
        }
    }
    return AG_OK;
}

/* ---- Copying -------------------------------------------------------------------------------- */

/* The last block that starts at or before the pointer. */
static const Block *block_at(const Push *push, uint64_t pointer) {
    size_t low = 0;
    for (size_t high = push->blocks.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *((uintptr_t)push->blocks.items[middle].host <= pointer ? &low : &high) = middle;
    }
    return &push->blocks.items[low];
}

static ag_status translate(void *user, const PointerSite *site) {
    const Push *push = user;
    const Sync *sync = push->sync;
    uint64_t pointer = load_pointer(push->element, site->offset);
    if (!pointer || !is_counted(site) || is_left_out(push, site))
        return AG_OK;
    const Block *block = is_in_root(sync, pointer, 0) ? NULL : block_at(push, pointer);
    uint64_t address =
        block ? block->part->storage->address + block->offset + (pointer - (uintptr_t)block->host)
              : sync->root->address + (pointer - (uintptr_t)sync->host);
    if (address % ag_type_alignment(site->target))
        return sync_refuse(sync, AG_ERROR_ARGUMENT, site,
                           "lies inside other data, and not at a multiple of %zu bytes",
                           ag_type_alignment(site->target));
    store_pointer(push->copy, site->offset, address);
    return AG_OK;
}

static ag_status stage(Push *push) {
    for (size_t i = 0; i < push->blocks.count; i++) {
        const Block *block = &push->blocks.items[i];
        if (block->is_staged)
            memcpy(block->part->image + block->offset, block->host, block->bytes);
    }
    for (size_t i = 0; i < push->holders.count; i++) {
        const Span *holder = &push->holders.items[i];
        const Block *block = block_at(push, (uintptr_t)holder->host);
        push->element = holder->host;
        push->copy = block->part->image + block->offset + (holder->host - block->host);
        push->field = holder->field;
        TRY(type_each_pointer(holder->type, translate, push));
    }
    TRY(each_root_pointer(push, translate));
    return push->sync->leaves_any_out ? each_root_pointer(push, check_room) : AG_OK;
}

static ag_status send(const Sync *sync, const Buffer *buffer, uint64_t offset, uint64_t bytes,
                      const void *data) {
    return queue_write(sync->queue, place_after(buffer->place, offset), bytes, data);
}

/* Tells the checked mode where each part's arrays end. */
static ag_status note_last_arrays(const Push *push) {
    const Sync *sync = push->sync;
    TRY(context_lock(sync->root->object.context));
    for (const Block *block = push->blocks.items; block < LIST_END(push->blocks); block++)
        if (block->offset == block->part->arrays[block->part->array_count - 1].offset)
            block->part->storage->last_array =
                (LastArray){sync->type->fields[block->field].name, sync->root, block->type,
                            block->offset, block->bytes};
    context_unlock(sync->root->object.context);
    return AG_OK;
}

/* The mirror takes the fresh parts and those that are kept, and the rest are left to be freed. */
static void exchange_parts(Sync *sync) {
    Mirror *mirror = sync->root->mirror;
    Part *old = mirror->parts.first;
    mirror->parts = sync->fresh_parts;
    sync->fresh_parts = (Parts){0};
    for (Part *next; old; old = next) {
        next = old->next;
        parts_add(old->is_kept ? &mirror->parts : &sync->fresh_parts, old);
    }
}

ag_status mirror_push(Sync *sync) {
    Push push = {sync};
    TRY(start_image(&push));
    TRY(find_spans(&push));
    merge_spans(&push);
    TRY(make_parts(&push));
    TRY(stage(&push));
    if (sync->root->object.context->is_checked)
        TRY(note_last_arrays(&push));
    for (const Part *part = sync->fresh_parts.first; part; part = part->next)
        TRY(send(sync, part->storage, 0, part->staged_bytes, part->image));
    for (size_t i = 0; i < push.blocks.count; i++) {
        const Block *block = &push.blocks.items[i];
        if (!block->is_staged)
            TRY(send(sync, block->part->storage, block->offset, block->bytes, block->host));
    }
    TRY(send(sync, sync->root, 0, buffer_bytes(sync->root), sync->image));
    exchange_parts(sync);
    return AG_OK;
}
