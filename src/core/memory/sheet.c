#include "core/memory/sheet.h"

#include <stdlib.h>

enum { SLOTS = 64, SMALLEST_SLOT = 512, LARGEST_SLOT = 64 << 10 };

struct Sheet {
    Range listed; /* its start is a slot's size, and it is among the context's if a slot is free */
    ag_plugin_memory *memory;
    uint64_t address;
    uint64_t all, taken; /* a bit for each slot */
};

/* The caller holds the context's lock, and a slot is free. */
static uint64_t take_slot(Context *context, Sheet *sheet) {
    unsigned slot = (unsigned)__builtin_ctzll(~sheet->taken);
    sheet->taken |= UINT64_C(1) << slot;
    if (sheet->taken == sheet->all)
        ranges_remove(&context->sheets, &sheet->listed);
    return sheet->address + slot * sheet->listed.start;
}

static ag_status take_from_new(Context *context, uint64_t slot_bytes, Sheet **made,
                               uint64_t *address) {
    bool is_shared = slot_bytes <= LARGEST_SLOT;
    Sheet *sheet = calloc(1, sizeof *sheet);
    if (!sheet)
        return FAIL_MEMORY();
    *sheet = (Sheet){.listed.start = slot_bytes, .all = is_shared ? UINT64_MAX : 1};
    ag_status status =
        context->plugin->memory_create(context->native, slot_bytes * (is_shared ? SLOTS : 1), true,
                                       &sheet->memory, &sheet->address);
    if (!status)
        status = context_lock(context);
    if (status) {
        free(sheet);
        return status;
    }
    ranges_add(&context->sheets, &sheet->listed);
    *address = take_slot(context, sheet);
    context_unlock(context);
    *made = sheet;
    return AG_OK;
}

ag_status sheet_take(Context *context, uint64_t bytes, Sheet **sheet, uint64_t *address) {
    uint64_t slot_bytes = bytes > LARGEST_SLOT ? bytes : SMALLEST_SLOT;
    while (slot_bytes < bytes)
        slot_bytes *= 2;
    TRY(context_lock(context));
    Sheet *found = HOLDER_OF(ranges_holding(context->sheets, slot_bytes, 0), Sheet, listed);
    if (found)
        *address = take_slot(context, found);
    context_unlock(context);
    *sheet = found;
    return found ? AG_OK : take_from_new(context, slot_bytes, sheet, address);
}

void sheet_give_back(Context *context, Sheet *sheet, uint64_t address) {
    if (context_lock(context))
        return;
    if (sheet->taken == sheet->all)
        ranges_add(&context->sheets, &sheet->listed);
    sheet->taken &= ~(UINT64_C(1) << (address - sheet->address) / sheet->listed.start);
    bool goes = !sheet->taken;
    if (goes)
        ranges_remove(&context->sheets, &sheet->listed);
    context_unlock(context);
    if (!goes)
        return;
    context_destroy_memory(context, sheet->memory);
    free(sheet);
}
