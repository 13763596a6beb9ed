/* CUDA's fast math keeps infinities and NaNs, and OpenCL's lets the compiler assume that there are
 * none. So a program that shows a use for them is built without that option, and its fast functions
 * are asked for by name. */
#ifndef LANG_CPP_FAST_MATH_H
#define LANG_CPP_FAST_MATH_H

#include "lang/cpp/tree.h"

/* Whether the expression itself is an infinity or a NaN, or tests for one. */
bool minds_infinities(const Expr *expr);

/* The name of OpenCL's approximate function for a call or a division of floats, or null. */
const char *approximation_of(const Expr *expr);

#endif
