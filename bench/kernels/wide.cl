/* Four buffers and four scalars: in one struct for anygpu, and plain for the bare driver. */
#ifdef __ANYGPU__
typedef struct {
    float *a, *b, *c, *d;
    float s, t, u, v;
} Wide;
#define PARAMETERS Wide w
#define GET(name) w.name
#else
#define PARAMETERS                                                                                 \
    global float *a, global float *b, global float *c, global float *d, float s, float t, float u, \
        float v
#define GET(name) name
#endif

kernel void empty(PARAMETERS) {}

kernel void witness(PARAMETERS) {
    if (get_global_id(0) == 0) {
        GET(a)[0] += GET(s);
        GET(b)[1] += GET(t);
        GET(c)[2] += GET(u);
        GET(d)[3] += GET(v);
    }
}
