/* The memory where the groups of one launch meet; kernels/algorithms/board.cl has its rules. */
#ifndef ALGORITHMS_BOARD_H
#define ALGORITHMS_BOARD_H

#include "algorithms/call.h"

/* Whether groups may wait for those that have started. NVIDIA's cards keep them all going. */
static inline bool has_boards(const Call *call) {
    return has_lanes(call) && is_on_nvidia(call);
}

/* Tells the source whether board.cl follows. */
void board_define(Call *call, bool is_used);

/* Gives a board with room for that many notes, for the call's next launch. */
ag_status board_take(Call *call, uint64_t notes, ag_arg *board);

#endif
