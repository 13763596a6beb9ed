/* Both compilers have size_t and ptrdiff_t built in. */
#ifdef __CUDACC__
#define offsetof(T, member) ((size_t)__INTADDR__(&((T *)0)->member))
#else
#define offsetof(T, member) __builtin_offsetof(T, member)
#define NULL ((void *)0)
#endif
