/* A test is a kernel that runs as one group, of 8 unless its file says otherwise. `one` is 1, which
 * the compiler can't know. report[0] counts checks, report[1] gets a failing line, and the rest is
 * free to use. */
#ifdef __CUDACC__
#define TEST(name) __global__ void name(int *report, int one)
#define COUNT_CHECK() atomicAdd(report, 1)
#else
#define TEST(name) kernel void name(global int *report, int one)
#define COUNT_CHECK() atomic_inc(report)
#endif

#define CHECK(...)                \
    do {                          \
        COUNT_CHECK();            \
        if (!(__VA_ARGS__))       \
            report[1] = __LINE__; \
    } while (0)

#define SAME(a, ...) CHECK(sizeof(a) == sizeof(__VA_ARGS__) && all((a) == (__VA_ARGS__)))
#define NEAR(a, b) CHECK(fabs((a) - (b)) <= 1e-5f * fabs(b))
