/* Both compilers have the functions built in, and OpenCL C has the constants too. */
#ifdef __CUDACC__
#include <anygpu/math_constants.h>

#define INFINITY (1.0f / 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL (1.0 / 0.0)
#define NAN (-(0.0f / 0.0f))
#endif
