/* Threads that share a context and a kernel while they use all the rest. */
#include <anygpu/anygpu.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, ROUNDS = 40 };

typedef struct {
    int32_t count;
    int32_t *values;
} Row;
AG_DESCRIBE(Row, AG_FIELD(count), AG_COUNTED(AG_FIELD(values), count));

static const char source[] =
    "__global__ void k(Row *row, Row more) { if (!blockIdx.x && !threadIdx.x) row->values[0] += *more.values; }";

static ag_context context;
static ag_kernel kernel;

/* A prime count has the threads race to build the kernel's variant. */
static bool add_once(ag_buffer mirror, Row *row, int round) {
    ag_buffer one = {0};
    ag_queue queue = {0};
    ag_event event = {0};
    bool failed =
        (round % 2 ? ag_buffer_create : ag_buffer_create_addressable)(context, AG_I32, 1,
                                                                      &(int32_t){1}, &one) ||
        ag_mirror_push(mirror, row, NULL) || ag_queue_create(context, &queue) ||
        AG_LAUNCH(kernel, AG_GRID(.items = ag_1d(round % 3 ? 1 : 1031), .queue = queue), mirror,
                  AG_VALUE(Row, &(Row){1, ag_address(one)})) ||
        ag_event_record(queue, &event) || ag_event_wait(event) || ag_mirror_pull(mirror, row, NULL);
    return !(failed || ag_event_destroy(event) || ag_queue_destroy(queue) ||
             ag_buffer_destroy(one));
}

/* A staged copy each way, and a graph that adds the one which a scan has spread. */
static bool add_by_graph(ag_buffer mirror, Row *row) {
    enum { COUNT = 2 << 20 };
    int32_t *host = calloc(COUNT, sizeof *host);
    ag_buffer large = {0};
    ag_graph graph = {0};
    ag_queue queue;
    ag_grid grid = ag_items(1);
    if (!host)
        return false;
    host[0] = 1;
    bool failed = ag_buffer_create(context, AG_I32, COUNT, host, &large) ||
                  ag_scan_inclusive(AG_FOLD(.input = large, .output = large, .op = AG_SUM)) ||
                  ag_graph_create(context, &graph, &grid.queue) ||
                  AG_LAUNCH(kernel, grid, mirror, AG_VALUE(Row, &(Row){1, NULL})) ||
                  AG_SET_ARGS(graph, 0, mirror,
                              AG_VALUE(Row, &(Row){1, (int32_t *)ag_address(large) + COUNT - 1})) ||
                  ag_context_queue(context, &queue) || ag_graph_replay(graph, queue) ||
                  ag_buffer_read(large, 0, COUNT, host) || ag_mirror_pull(mirror, row, NULL);
    free(host);
    return !(failed || ag_graph_destroy(graph) || ag_buffer_destroy(large) ||
             ag_pool_trim(context, COUNT));
}

static void *work(void *result) {
    Row row = {1, result};
    ag_buffer mirror;
    ag_program own;
    const char *text;
    bool works = !ag_type_declaration(AG_TYPE(Row), AG_LANGUAGE_CUDA_C, &text) &&
                 !ag_mirror_create(context, AG_TYPE(Row), 1, &row, &mirror) &&
                 !ag_program_build(context, AG_PROGRAM(.source = source, AG_TYPES(Row)), &own);
    for (int round = 0; round < ROUNDS && works; round++)
        works = round % 10 ? add_once(mirror, &row, round) : add_by_graph(mirror, &row);
    if (!works)
        fprintf(stderr, "%s\n", ag_error_message());
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int32_t sums[THREADS] = {0};
    ag_program program;
    int right = 0;
    if (ag_context_create(AG_CONTEXT(.copy_threads = 2), &context) ||
        ag_program_build(context, AG_PROGRAM(.source = source, AG_TYPES(Row)), &program) ||
        ag_kernel_get(program, "k", &kernel)) {
        fprintf(stderr, "%s\n", ag_error_message());
        return 1;
    }
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, &sums[i]))
            return 1;
    for (int i = 0; i < THREADS; i++)
        right += !pthread_join(threads[i], NULL) && sums[i] == ROUNDS;
    printf("%d of %d threads have the right sum\n", right, THREADS);
    return ag_context_destroy(context) || right != THREADS;
}
