/* A sheet is one pinned allocation, cut into slots of one size. Small pinned blocks share sheets,
 * since NVIDIA's OpenCL takes longer for each allocation the more of them there are. */
#ifndef CORE_MEMORY_SHEET_H
#define CORE_MEMORY_SHEET_H

#include "core/queues/context.h"

typedef struct Sheet Sheet;

/* Finds a slot of at least that many bytes. A large block gets a sheet to itself. */
ag_status sheet_take(Context *context, uint64_t bytes, Sheet **sheet, uint64_t *address);

/* No queued work may still use the slot. The sheet goes with the last of its slots. */
void sheet_give_back(Context *context, Sheet *sheet, uint64_t address);

#endif
