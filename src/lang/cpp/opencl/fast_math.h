/* CUDA's fast math only approximates some operations on floats. OpenCL's option would also reorder
 * sums, divide doubles roughly and assume that no value is infinite. So the compiler never gets
 * that option, and each approximation is asked for by name. */
#ifndef LANG_CPP_FAST_MATH_H
#define LANG_CPP_FAST_MATH_H

#include "lang/cpp/opencl/emitter.h"

/* The name of OpenCL's function, or the library's, for a call of an intrinsic. */
const char *intrinsic_name(const Emitter *e, const Expr *call);

/* Whether the binary operation is a division that may be approximate. */
bool divides_roughly(const Emitter *e, const Expr *expr);

#endif
