// Comes before every final source. A variant of the program has defined some of these already.
#ifndef __AG_SKIP_PADDING
#define __AG_SKIP_PADDING
#endif

#ifndef __AG_GROUP
#define __AG_GROUP
#endif

// Every thread but those that pad the grid comes here before it touches memory. src/cuda/ptx.c
// looks for the comment.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define __AG_AWAIT_EARLIER asm volatile("griddepcontrol.wait; // anygpu" ::: "memory");
#else
#define __AG_AWAIT_EARLIER
#endif

// NVIDIA's OpenCL keeps this product in 32 bits.
#if defined(__NV_CL_C_VERSION) && !defined(get_global_size)
static inline size_t __ag_whole_size(uint axis) {
    return get_num_groups(axis) * get_local_size(axis);
}
#define get_global_size(axis) __ag_whole_size(axis)
#endif

// If PoCL's optimiser carries a local variable's address into a function as a constant, all groups
// share that variable there. So on a CPU the address is hidden from it.
#if defined(__OPENCL_C_VERSION__) && (defined(__x86_64__) || defined(__aarch64__))
#define __AG_LOCAL_ADDRESS(address) ((__typeof__(address) volatile[]){address}[0])
#else
#define __AG_LOCAL_ADDRESS(address) (address)
#endif
