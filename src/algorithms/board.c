/* A launch leaves its board ready for the next, and a queue runs one at a time. So a queue keeps
 * its board, and a call needs no fill. Where that can't be, a board is scratch that starts with
 * one.
 */
#include "algorithms/board.h"

#include "algorithms/source.h"
#include "core/memory/buffer.h"

#include <stdlib.h>

/* In words of 64 bits. The tickets have a line of the cache to themselves. */
enum { HEAD_WORDS = 16, KEPT_WORDS = 1 << 15 };
enum { MOST_KEPT = 16 };

/* A board is cleared after this many launches, well before their marks come round again. */
enum { MOST_USES = 1 << 30 };

typedef struct Kept {
    ag_queue queue;
    ag_buffer board; /* it ends with the context */
    uint32_t uses;
} Kept;

/* The context's lock guards it. */
typedef struct Boards {
    size_t count;
    Kept kept[MOST_KEPT];
} Boards;

void board_define(Call *call, bool is_used) {
    define(call, "AG_HAS_BOARD", is_used);
    define(call, "AG_BOARD_HEAD", HEAD_WORDS);
}

/* The queue's own, or that of a destroyed queue, whose work has ended; or null. */
static Kept *find_kept(const Call *call, Boards *boards) {
    Kept *spare = NULL;
    for (Kept *kept = boards->kept; kept < boards->kept + boards->count; kept++) {
        if (kept->queue.id == call->queue.id)
            return kept;
        if (!object_find(call->context.id, kept->queue.id, KIND_QUEUE))
            spare = kept;
    }
    if (spare)
        spare->queue = call->queue;
    return spare;
}

static ag_status clear(const Call *call, ag_buffer board, uint64_t words) {
    return ag_queue_fill(call->queue, board, 0, words, &(uint64_t){0});
}

/* It is not from the pool, whose figures are for what the application can give back. */
static ag_status make_board(Context *context, ag_buffer *board) {
    const uint64_t bytes = KEPT_WORDS * sizeof(uint64_t);
    ag_plugin_memory *memory;
    uint64_t argument;
    Buffer *root;
    TRY(context_note(context, context->plugin->memory_create(context->native, bytes, false, &memory,
                                                             &argument)));
    TRY(buffer_new_over(context, memory, argument, bytes, &root));
    ag_status status = buffer_view(root, 0, KEPT_WORDS, AG_U64, NULL, board);
    object_release(root);
    return status;
}

/* Another thread may have been quicker. Then the board serves this call alone. */
static ag_status add_kept(Call *call, Context *context, Boards *boards, ag_buffer *board) {
    ag_status status = make_board(context, board);
    if (status)
        return status == AG_ERROR_MEMORY ? AG_OK : status;
    call->scratch[call->scratch_count++] = *board;
    TRY(clear(call, *board, KEPT_WORDS));
    TRY(context_lock(context));
    if (!find_kept(call, boards) && boards->count < MOST_KEPT) {
        boards->kept[boards->count++] = (Kept){call->queue, *board};
        call->scratch_count--;
    }
    context_unlock(context);
    return AG_OK;
}

/* Leaves `board` as it is if there is none to keep, as for a graph's recorder, which is no queue.
 */
static ag_status take_kept(Call *call, Context *context, ag_buffer *board) {
    TRY(context_lock(context));
    bool is_queue = object_find(call->context.id, call->queue.id, KIND_QUEUE) != NULL;
    if (is_queue && !context->boards)
        context->boards = calloc(1, sizeof *context->boards);
    Boards *boards = is_queue ? context->boards : NULL;
    Kept *kept = boards ? find_kept(call, boards) : NULL;
    bool may_add = boards && !kept && boards->count < MOST_KEPT;
    bool is_worn = kept && ++kept->uses % MOST_USES == 0;
    if (kept)
        *board = kept->board;
    context_unlock(context);
    return may_add   ? add_kept(call, context, boards, board)
           : is_worn ? clear(call, *board, KEPT_WORDS)
                     : AG_OK;
}

ag_status board_take(Call *call, uint64_t notes, ag_arg *board) {
    uint64_t words = HEAD_WORDS + notes;
    ag_buffer buffer = {0};
    if (words <= KEPT_WORDS) {
        Context *context = NULL;
        TRY(object_acquire(call->context.id, KIND_CONTEXT, &context));
        ag_status status = take_kept(call, context, &buffer);
        object_release(context);
        TRY(status);
    }
    if (!buffer.id) {
        TRY(call_scratch(call, AG_U64, words, &buffer));
        TRY(clear(call, buffer, words));
    }
    *board = ag_arg_buffer(buffer);
    return AG_OK;
}
