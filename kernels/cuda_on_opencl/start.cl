/* Starts the translation of CUDA C++. Nobody can act on a warning about generated code. */
#pragma clang diagnostic ignored "-Weverything"

/* Intel's compiler would take it that `(&v.x)[i]` never reaches v.y. */
#ifdef cl_intel_subgroups
#define __CU_MEMBERS_MAY_ALIAS __attribute__((may_alias))
#else
#define __CU_MEMBERS_MAY_ALIAS
#endif

/* In CUDA, a float that no integer holds gives the nearest one. NVIDIA's cast does that itself. */
#ifdef __NV_CL_C_VERSION
#define __cu_truncated(type, x) (type)(x)
#else
#define __cu_truncated(type, x) convert_##type##_sat(x)
#endif
