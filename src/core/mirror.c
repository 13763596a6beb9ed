#include "core/mirror.h"

#include "core/type.h"

#include <stdlib.h>

void parts_free(Part *first) {
    for (Part *next; first; first = next) {
        next = first->next;
        object_release(first->storage);
        free(first);
    }
}

void mirror_free(Mirror *mirror) {
    parts_free(mirror ? mirror->parts : NULL);
    free(mirror);
}

Part *part_at(Part *first, uint64_t address) {
    while (first && !lies_within(address, 0, first->storage->address, buffer_bytes(first->storage)))
        first = first->next;
    return first;
}

bool part_covers(const Part *part, uint64_t address, uint64_t bytes) {
    uint64_t offset = address - part->storage->address;
    size_t low = 0;
    for (size_t high = part->array_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(part->arrays[middle].offset <= offset ? &low : &high) = middle;
    }
    return lies_within(offset, bytes, part->arrays[low].offset, part->arrays[low].bytes);
}

/* The span's entry, or the free one for it. */
static Span *find_seen(const Sync *sync, Span span) {
    uint64_t hash = ((uintptr_t)span.host + span.count * 0x51ed270b) * 0x9e3779b97f4a7c15;
    for (size_t i = hash >> 24;; i++) {
        Span *entry = &sync->seen[i & (sync->seen_room - 1)];
        if (!entry->host ||
            (entry->host == span.host && entry->count == span.count && entry->type == span.type))
            return entry;
    }
}

bool sync_is_new(Sync *sync, Span span) {
    if (2 * sync->seen_count >= sync->seen_room) {
        const Span *old = sync->seen;
        size_t old_room = sync->seen_room;
        sync->seen_room = old_room ? 2 * old_room : 64;
        sync->seen = ARENA_ARRAY(&sync->arena, Span, sync->seen_room);
        for (size_t i = 0; i < old_room; i++)
            if (old[i].host)
                *find_seen(sync, old[i]) = old[i];
    }
    Span *entry = find_seen(sync, span);
    if (entry->host)
        return false;
    *entry = span;
    sync->seen_count++;
    return true;
}

ag_status sync_refuse(const Sync *sync, ag_status status, const PointerSite *site,
                      const char *format, ...) {
    Text why = {0};
    va_list arguments;
    text_printf(&why, "can't %s the mirror of %s: ", sync->verb, sync->type->name);
    if (site->field)
        text_printf(&why, "%s.%s ", site->holder->name, site->field->name);
    else
        text_printf(&why, "a pointer to %s in an array ", ag_type_name(site->target));
    va_start(arguments, format);
    text_vprintf(&why, format, arguments);
    va_end(arguments);
    return error_take(status, &why);
}

ag_status sync_count(const Sync *sync, const PointerSite *site, const char *element,
                     uint64_t *count) {
    const char *problem =
        field_count(site->holder, site->field, element + site->holder_offset, count);
    if (!problem && *count > (UINT64_C(1) << 48) / ag_type_size(site->target))
        problem = "is too large";
    return problem ? sync_refuse(sync, AG_ERROR_RANGE, site, "has a count, '%s', that %s",
                                 site->field->counted_by, problem)
                   : AG_OK;
}

ag_status sync_read(Sync *sync, const Buffer *buffer, uint64_t bytes, char **image) {
    *image = arena_alloc(&sync->arena, bytes);
    TRY(queue_read(sync->queue, buffer->place, bytes, *image));
    return queue_wait(sync->queue);
}

static ag_status read_exceptions(Sync *sync, const char *const *except) {
    sync->is_left_out = ARENA_ARRAY(&sync->arena, bool, sync->type->field_count);
    for (; except && *except; except++) {
        const ag_field *field = field_named(sync->type, *except, strlen(*except));
        Text why = {0};
        if (field) {
            sync->leaves_any_out = sync->is_left_out[field - sync->type->fields] = true;
            continue;
        }
        text_printf(&why, "%s has no field '%s' to leave out; its fields are: ", sync->type->name,
                    *except);
        for (size_t i = 0; i < sync->type->field_count; i++)
            text_printf(&why, "%s%s", i ? ", " : "", sync->type->fields[i].name);
        return error_take(AG_ERROR_NAME, &why);
    }
    return AG_OK;
}

static void escape(Arena *arena) {
    longjmp(((Sync *)arena)->out_of_memory, 1);
}

static ag_status attempt(Sync *sync, const char *const *except, ag_status (*step)(Sync *sync)) {
    if (setjmp(sync->out_of_memory))
        return FAIL_MEMORY();
    TRY(read_exceptions(sync, except));
    return sync->root->count ? step(sync) : AG_OK;
}

static ag_status run(Sync *sync, const char *const *except, ag_status (*step)(Sync *sync)) {
    Mirror *mirror = sync->root->mirror;
    Context *context = sync->root->object.context;
    if (!mirror)
        return FAIL(AG_ERROR_INVALID, "can't %s a buffer that doesn't come from ag_mirror_create",
                    sync->verb);
    if (!sync->host && sync->root->count)
        return FAIL(AG_ERROR_INVALID, "can't %s a mirror: the host pointer is null", sync->verb);
    TRY(object_acquire_from(context, context->default_queue.id, KIND_QUEUE, &sync->queue));
    sync->type = ag_type_struct(sync->root->type);
    sync->arena.exhausted = escape;
    mutex_lock(&mirror->mutex);
    for (Part *part = mirror->parts; part; part = part->next) {
        part->is_kept = part->is_taken = false;
        part->image = NULL;
    }
    ag_status status = context_note(context, attempt(sync, except, step));
    ag_status waited = queue_wait(sync->queue); /* After a failure too: the copies borrow memory. */
    mutex_unlock(&mirror->mutex);
    parts_free(sync->fresh_parts);
    arena_free(&sync->arena);
    object_release(sync->queue);
    return waited ? waited : status;
}

static ag_status synchronise(ag_buffer mirror, Sync *sync, const char *const *except,
                             ag_status (*step)(Sync *sync)) {
    TRY(object_acquire(mirror.id, KIND_BUFFER, &sync->root));
    ag_status status = run(sync, except, step);
    object_release(sync->root);
    return status;
}

ag_status ag_mirror_push(ag_buffer mirror, const void *host, const char *const *except) {
    return synchronise(mirror, &(Sync){.verb = "push", .host = (char *)host}, except, mirror_push);
}

ag_status ag_mirror_pull(ag_buffer mirror, void *host, const char *const *except) {
    return synchronise(mirror, &(Sync){.verb = "pull", .host = host}, except, mirror_pull);
}

static ag_status clear(ag_buffer mirror, uint64_t bytes) {
    ag_buffer raw;
    TRY(ag_buffer_slice(mirror, 0, bytes, AG_BYTES, &raw));
    ag_status status = ag_buffer_fill(raw, 0, bytes, "");
    ag_buffer_destroy(raw);
    return status;
}

ag_status ag_mirror_create(ag_context context, ag_type type, uint64_t count, const void *host,
                           ag_buffer *mirror) {
    REQUIRE(mirror);
    *mirror = (ag_buffer){0};
    TRY(type_take(type, &type));
    if (!ag_type_struct(type))
        return FAIL(AG_ERROR_INVALID, "a mirror holds structs, and %s is none", ag_type_name(type));
    Context *owner = NULL;
    Buffer *root = NULL;
    ag_buffer handle;
    TRY(context_acquire_device(context, &owner));
    ag_status status =
        (type_pointer_count(type) ? buffer_new_addressable : buffer_new)(owner, type, count, &root);
    object_release(owner);
    TRY(status);
    root->mirror = calloc(1, sizeof(Mirror));
    if (!root->mirror) {
        object_release(root);
        return FAIL_MEMORY();
    }
    TRY(object_publish(&root->object, KIND_BUFFER, &handle.id));
    status = host ? ag_mirror_push(handle, host, NULL) : clear(handle, count * ag_type_size(type));
    if (status)
        object_destroy(handle.id, KIND_BUFFER);
    else
        *mirror = handle;
    return status;
}
