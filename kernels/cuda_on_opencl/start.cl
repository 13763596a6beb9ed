/* Starts the translation of CUDA C++. Nobody can act on a warning about generated code. */
#pragma clang diagnostic ignored "-Weverything"

/* Intel's compiler would take it that `(&v.x)[i]` never reaches v.y. */
#ifdef cl_intel_subgroups
#define __CU_MEMBERS_MAY_ALIAS __attribute__((may_alias))
#else
#define __CU_MEMBERS_MAY_ALIAS
#endif

/* In CUDA, a float that no integer holds gives the nearest one. NVIDIA's instruction does so,
 * but its compiler drops a cast of such a value if it knows the value. */
#ifdef __NV_CL_C_VERSION
#define __CU_TRUNCATION(To, From, types, to, from)                                       \
    static inline __attribute__((always_inline, overloadable)) To __cu_to_##To(From x) { \
        To whole;                                                                        \
        __asm__("cvt.rzi." types " %0, %1;" : "=" to(whole) : from(x));                  \
        return whole;                                                                    \
    }
#define __CU_TRUNCATIONS(To, type, to)               \
    __CU_TRUNCATION(To, float, type ".f32", to, "f") \
    __CU_TRUNCATION(To, double, type ".f64", to, "d")
__CU_TRUNCATIONS(int, "s32", "r")
__CU_TRUNCATIONS(uint, "u32", "r")
__CU_TRUNCATIONS(long, "s64", "l")
__CU_TRUNCATIONS(ulong, "u64", "l")
#define __cu_truncated(type, x) __cu_to_##type(x)
#else
#define __cu_truncated(type, x) convert_##type##_sat(x)
#endif
