/* Code that counts on a warp's lanes running in step. CUDA no longer promises that, but its cards
 * keep to it, and much published code needs it. */
#ifndef LANG_CPP_TRADES_H
#define LANG_CPP_TRADES_H

#include "lang/cpp/opencl/output.h"

/* ---- trades.c ------------------------------------------------------------------------------- */

/* Call it on a function's callees first, and after warn_of_split_barriers. */
void find_trades(Output *output, Function *function);

/* Whether a warp's lanes must be in step here. `expr` is a store's place, a loop's test, or a
 * statement's whole expression. */
bool trades(Output *output, const Version *version, const Expr *expr);

/* Whether the group meets for that. */
bool trade_meets(Output *output, const Version *version, const Expr *expr);

/* Whether the group meets at this intrinsic, since it may stand for a __syncwarp(). */
bool fence_meets(const Output *output, const Function *function);

/* The value without its conversions. */
const Expr *bare_value(const Expr *expr);

/* Whether two expressions have one form. False for those that are too involved to tell. */
bool are_same(const Expr *a, const Expr *b);

/* The `p + i` of a place in p[i], or null for any other. */
const Expr *element_address(const Expr *place);

/* ---- handovers.c ---------------------------------------------------------------------------- */

/* Adds a statement that does nothing wherever the lanes should meet. */
void find_handovers(Reader *r, Function *function);

/* For the expression of such a statement, the place that was stored to; or else null. */
const Expr *handed_over(const Reader *r, const Expr *expr);

#endif
