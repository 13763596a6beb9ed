/* Where a way from a loop's test reaches an `if` before a barrier, PoCL may send all threads the
 * first one's way. So both ways start with a barrier, and their flags differ so that the compiler
 * doesn't move them up before the test. opencl/anchors.cl has what both languages need. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define __CU_IN_LOOP barrier(0)
#define __CU_AFTER_LOOP barrier(CLK_GLOBAL_MEM_FENCE)
#else
#define __CU_IN_LOOP
#define __CU_AFTER_LOOP
#endif
