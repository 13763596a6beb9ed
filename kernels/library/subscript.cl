/* The checked mode's test of an index. `words` is a SubscriptRecord: see src/lang/subscripts.h,
 * whose source also respells this file for CUDA C++. */
static long __ag_subscript(__global long *words, long element_bytes, long index) {
    if ((index >= words[0] && index < words[1]) || element_bytes != words[2])
        return index;
    int is_before = index < words[0];
    unsigned long distance = is_before ? (unsigned long)words[0] - 1 - (unsigned long)index
                                       : (unsigned long)index - (unsigned long)words[1];
    unsigned int limited = distance < 0xfffffffeu ? (unsigned int)distance : 0xfffffffeu;
    __global unsigned int *distances = (__global unsigned int *)(words + 4) + 2 * is_before;
    atomic_min(distances, limited);
    atomic_max(distances + 1, limited);
    return words[3];
}
