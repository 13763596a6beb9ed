/* Finds the programs that recorded calls need on a target, by making those calls on a context where
 * nothing runs. An algorithm may choose its source by the count of elements, by their alignment and
 * by the size of the card. So each call is made as it was recorded, and then with all of those. */
#include "algorithms/calls.h"
#include "base/numbers.h"
#include "bundler/bundler.h"
#include "core/bundles/cargo.h"
#include "core/devices/backend.h"
#include "core/lifecycle/context.h"

#include <stdlib.h>

/* Beyond any recorded buffer's end. */
static const uint64_t root_bytes = (uint64_t)1 << 50;

typedef struct Rehearsal {
    ag_context context;
    Cargo *cargo;
    ag_buffer roots[MAX_RECORDED_BUFFERS];
    CallRecord *record;
} Rehearsal;

typedef struct Sizes {
    uint64_t main, second;
    uint64_t shift; /* of the inner buffers, in multiples of their type's alignment */
} Sizes;

static uint64_t count_for(const RecordedBuffer *buffer, Sizes sizes) {
    switch (buffer->extent) {
    case EXTENT_MAIN: return sizes.main;
    case EXTENT_SECOND: return sizes.second;
    case EXTENT_ROOM: return larger(sizes.main, larger(sizes.second, 1));
    default: return buffer->count;
    }
}

/* With null sizes, as it was recorded. */
static ag_status make_call(const Rehearsal *rehearsal, const Sizes *sizes) {
    CallRecord *record = rehearsal->record;
    ag_status status = AG_OK;
    size_t made = 0;
    for (; made < record->buffer_count && !status; made++) {
        const RecordedBuffer *b = &record->buffers[made];
        uint64_t offset =
            !sizes ? b->offset : b->is_inner * sizes->shift * ag_type_alignment(b->type);
        status = ag_buffer_slice(rehearsal->roots[b->first_overlapping], offset,
                                 sizes ? count_for(b, *sizes) : b->count, b->type, b->member);
    }
    if (!status)
        status = record_run(record);
    while (made)
        ag_buffer_destroy(*record->buffers[--made].member);
    return status;
}

/* An algorithm may refuse some sizes, as it would the application. */
static ag_status try_call(const Rehearsal *rehearsal, Sizes sizes) {
    ag_status status = make_call(rehearsal, &sizes);
    return status == AG_ERROR_MEMORY || rehearsal->cargo->packer_status ? status : AG_OK;
}

static ag_status try_main_size(const Rehearsal *rehearsal, uint64_t main) {
    const CallRecord *record = rehearsal->record;
    const uint64_t seconds[] = {0, 2, main / 1024 + 2, main / 32 + 2, main + 1, INT32_MAX};
    size_t second_count = 1;
    uint64_t last_shift = 0;
    for (size_t i = 0; i < record->buffer_count; i++) {
        second_count =
            record->buffers[i].extent == EXTENT_SECOND ? COUNT_OF(seconds) : second_count;
        last_shift = record->buffers[i].is_inner ? 8 : last_shift;
    }
    for (size_t i = 0; i < second_count; i++)
        for (uint64_t shift = 0; shift <= last_shift; shift = shift ? 2 * shift : 1)
            TRY(try_call(rehearsal, (Sizes){main, seconds[i], shift}));
    return AG_OK;
}

/* Larger counts need wider indices, and so more programs. Only a call that came near gets those. */
static ag_status try_sizes(const Rehearsal *rehearsal) {
    uint64_t most = INT32_MAX;
    for (size_t i = 0; i < rehearsal->record->buffer_count; i++)
        most = larger(4 * rehearsal->record->buffers[i].count, most);
    for (uint64_t main = 0; main < most; main += main / 4 + 1)
        TRY(try_main_size(rehearsal, main));
    return try_main_size(rehearsal, most);
}

static ag_status rehearse_call(Rehearsal *rehearsal, Arena *arena, StoredCall call) {
    static const struct {
        uint32_t compute_units;
        uint64_t cache_bytes;
    } cards[] = {{16, 2 << 20}, {144, 64 << 20}};
    CallRecord record = {0};
    TRY(record_read(arena, call, &record));
    rehearsal->record = &record;
    ag_status status = AG_OK;
    for (size_t i = 0; i < COUNT_OF(cards) && !status; i++) {
        rehearsal->cargo->device.compute_units = cards[i].compute_units;
        rehearsal->cargo->device.cache_bytes = cards[i].cache_bytes;
        status = make_call(rehearsal, NULL);
        if (!status)
            status = try_sizes(rehearsal);
    }
    rehearsal->record = NULL;
    return status;
}

static ag_status rehearse_all(Rehearsal *rehearsal, Bundle *bundle) {
    for (size_t i = 0; i < COUNT_OF(rehearsal->roots); i++)
        TRY(ag_buffer_create(rehearsal->context, AG_BYTES, root_bytes, NULL, &rehearsal->roots[i]));
    for (size_t i = 0; i < bundle->calls.count; i++)
        TRY(rehearse_call(rehearsal, &bundle->arena, bundle->calls.items[i]));
    return AG_OK;
}

ag_status rehearse_calls(Context *packer, Bundle *bundle, Edition *edition) {
    const ag_device_info device = device_copy(packer->device);
    const char *architecture = device.architecture ? device.architecture : "";
    edition->architecture = arena_string(&bundle->arena, architecture, strlen(architecture));
    edition->max_local_bytes = device.max_local_bytes;
    if (!edition->architecture)
        return FAIL_MEMORY();
    Rehearsal rehearsal = {.cargo = malloc(sizeof(Cargo))};
    if (!rehearsal.cargo)
        return FAIL_MEMORY();
    *rehearsal.cargo = (Cargo){.edition = edition, device, packer, &bundle->arena};
    mute_plugin(packer->plugin, &rehearsal.cargo->mute);
    TRY(context_create_plain(&rehearsal.cargo->mute, packer->native, packer->device,
                             rehearsal.cargo, &rehearsal.context));
    ag_status status = rehearse_all(&rehearsal, bundle);
    ag_context_destroy(rehearsal.context);
    return status;
}
