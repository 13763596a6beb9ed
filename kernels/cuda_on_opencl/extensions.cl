/* Starts translated CUDA C, which takes these for granted. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#pragma clang diagnostic ignored "-Wparentheses-equality"

/* OpenCL 1.2's fences reach the group only, and __threadfence() must reach the device. */
#undef write_mem_fence
#if defined(__NV_CL_C_VERSION)
#define write_mem_fence(flags) ({ __asm__ volatile("membar.gl;" ::: "memory"); })
#elif defined(__AMDGCN__)
#define write_mem_fence(flags) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent")
#elif defined(__x86_64__) || defined(__aarch64__)
#define write_mem_fence(flags) __sync_synchronize()
#else
#define write_mem_fence(flags) threadfence_has_no_translation_for_this_device
#endif
