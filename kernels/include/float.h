/* OpenCL C has all of this built in. */
#ifdef __CUDACC__
#include <anygpu/float_limits.h>
#endif
