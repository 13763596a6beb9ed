/* Seeded random sequences of calls, against a model on the host. They are mostly loops, so that on
 * CUDA their launches are gathered, and any other call may come at any point of one. */
#include "base/os.h"
#include "support/mixing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFERS = 4,
    BODIES = 3,
    LONGEST_BODY = 9,
    MOST_CALLS = 2000,
    MOST_LOOKS = 400,
    MOST_WORKERS = 4,
    BUFFER_BYTES = MIX_WORDS * sizeof(uint32_t)
};

typedef enum Verb {
    /* A loop's body has these, */
    LAUNCH,
    COPY,
    FILL,
    FILL_BYTES,
    WRITE_PINNED,
    LOOK_PINNED,
    /* and any may interrupt it. A look gives the host the whole of a buffer. */
    LOOK,
    LOOK_IN_QUEUE,
    WRITE,
    WAIT,
    POLL,
    PAUSE,
    FLUSH,
    REPLAY,
    REPLACE_BUFFER,
    CHANGE_QUEUE,
    VERB_COUNT
} Verb;

typedef struct Call {
    Verb verb;
    Mix mix; /* whose count and s serve the other verbs too */
    unsigned to, from;
    uint32_t *seen;         /* by a look */
    const uint32_t *source; /* of a look by a host function */
} Call;

typedef struct Body {
    size_t length;
    Call calls[LONGEST_BODY];
} Body;

/* One thread's work. Only its buffers are its own. */
typedef struct Worker {
    ag_queue queues[2];
    size_t turn;                       /* which of those it uses now */
    ag_buffer buffers[BUFFERS], bytes; /* the last is the first buffer again */
    uint32_t model[BUFFERS][MIX_WORDS];
    ag_graph graph;
    Body bodies[BODIES];
    uint32_t (*looks)[MIX_WORDS]; /* pinned */
    size_t call_count, look_count;
    Call calls[MOST_CALLS];
    char failure[512];
} Worker;

static Mixers mixers;
static uint32_t *table; /* pinned words for writes, twice a buffer's */
static const Mix recorded_mix = {1, MIX_WORDS, 77};

static void open_for_mixing(void) {
    OPEN_FOR_MIXING();
}

TestSuite(sequences, .init = open_for_mixing, .fini = close_device);

/* ---- Making a sequence ---------------------------------------------------------------------- */

static Call random_call(Verb verb) {
    uint32_t count = verb == LAUNCH && random_below(4) ? MIX_WORDS : 1 + (uint32_t)random_below(99);
    return (Call){verb, {(unsigned)random_below(MIX_KINDS), count}};
}

static Body random_body(void) {
    Body body = {1 + random_below(LONGEST_BODY)};
    for (size_t i = 0; i < body.length; i++)
        body.calls[i] = random_call(i && !random_below(4) ? (Verb)random_below(LOOK) : LAUNCH);
    return body;
}

static void add_call(Worker *worker, Call call, bool varies_count) {
    bool looks = call.verb >= LOOK_PINNED && call.verb <= LOOK_IN_QUEUE;
    if (looks && worker->look_count == MOST_LOOKS)
        return;
    call.seen = looks ? worker->looks[worker->look_count++] : NULL;
    call.to = (unsigned)random_below(BUFFERS);
    call.from = (call.to + 1 + (unsigned)random_below(BUFFERS - 1)) % BUFFERS;
    call.mix.s = (uint32_t)random_word();
    if (varies_count)
        call.mix.count = 1 + (uint32_t)random_below(call.mix.count);
    worker->calls[worker->call_count++] = call;
}

static void make_sequence(Worker *worker, size_t length) {
    worker->call_count = worker->look_count = 0;
    if (!random_below(4))
        ONE_OF(worker->bodies) = random_body();
    while (worker->call_count < length) {
        const Body *body = &ONE_OF(worker->bodies);
        bool varies_counts = !random_below(6);
        size_t calm = random_below(2) ? 400 : 25;
        size_t end = random_below(length / 3);
        for (size_t i = 0; i < end && worker->call_count < length;)
            add_call(worker,
                     random_below(calm) ? body->calls[i++ % body->length]
                                        : random_call((Verb)random_below(VERB_COUNT)),
                     varies_counts);
    }
}

/* ---- Running it ----------------------------------------------------------------------------- */

static void look_from_queue(void *user) {
    const Call *call = user;
    memcpy(call->seen, call->source, BUFFER_BYTES);
}

static ag_status look(const Worker *worker, Call *call, ag_queue queue) {
    uint32_t words[MIX_WORDS];
    if (call->verb == LOOK_IN_QUEUE && device->has_host_buffers) {
        call->from = 0;
        call->source = ag_address(worker->buffers[0]);
        return ag_queue_call(queue, look_from_queue, call);
    }
    if (call->verb != LOOK)
        return ag_queue_read(queue, worker->buffers[call->from], 0, MIX_WORDS, call->seen);
    ag_status status = ag_queue_read(queue, worker->buffers[call->from], 0, MIX_WORDS, words);
    status = status ? status : ag_queue_wait(queue);
    memcpy(call->seen, words, sizeof words);
    return status;
}

/* The old buffer goes while queued work still uses it. The first two stay, for the graph. */
static ag_status replace_buffer(Worker *worker, const Call *call, ag_queue queue) {
    ag_buffer *buffer = &worker->buffers[2 + call->to % (BUFFERS - 2)];
    ag_buffer old = *buffer;
    ag_status status = ag_buffer_create(gpu, AG_U32, MIX_WORDS, NULL, buffer);
    status = status ? status : ag_queue_copy(queue, *buffer, 0, old, 0, MIX_WORDS);
    return status ? status : ag_buffer_destroy(old);
}

static ag_status use_event(Worker *worker, const Call *call, ag_queue queue) {
    ag_event event = {0};
    ag_status status = ag_event_record(queue, &event);
    if (!status && call->verb == POLL)
        status = ag_event_poll(event, &(bool){false});
    else if (!status)
        status = ag_queue_await(worker->queues[worker->turn ^= 1], event);
    return status ? status : ag_event_destroy(event);
}

static ag_status make_call(Worker *worker, Call *call) {
    static const uint32_t ordinary[MIX_WORDS] = {1, 2, 3};
    ag_queue queue = worker->queues[worker->turn];
    ag_buffer to = worker->buffers[call->to];
    ag_buffer from = worker->buffers[call->from];
    uint32_t count = call->mix.count;
    uint32_t first = call->mix.s % 128;
    switch (call->verb) {
    case LAUNCH: return launch_mix(&mixers, queue, call->mix, to, from);
    case COPY: return ag_queue_copy(queue, to, first, from, 5, count);
    case FILL: return ag_queue_fill(queue, to, first, count, &call->mix.s);
    case FILL_BYTES:
        return ag_queue_fill(queue, worker->bytes, first, count, &(uint8_t){(uint8_t)call->mix.s});
    case WRITE_PINNED: return ag_queue_write(queue, to, first, count, table + call->mix.s % 199);
    case WRITE: return ag_queue_write(queue, to, first, count, ordinary);
    case WAIT: return first % 2 ? ag_queue_wait(queue) : ag_context_wait(gpu);
    case PAUSE: os_nap(first * 1e-6); return AG_OK;
    case FLUSH: return ag_queue_flush(queue);
    case REPLAY: return ag_graph_replay(worker->graph, queue);
    case REPLACE_BUFFER: return replace_buffer(worker, call, queue);
    case POLL:
    case CHANGE_QUEUE: return use_event(worker, call, queue);
    default: return look(worker, call, queue);
    }
}

static void *run_sequence(void *user) {
    Worker *worker = user;
    ag_status status = AG_OK;
    for (size_t i = 0; i < worker->call_count && !status; i++)
        status = make_call(worker, &worker->calls[i]);
    if (status || ag_queue_wait(worker->queues[worker->turn]))
        snprintf(worker->failure, sizeof worker->failure, "%s", ag_error_message());
    return NULL;
}

/* ---- The model ------------------------------------------------------------------------------ */

static void model_call(Worker *worker, const Call *call) {
    uint32_t *to = worker->model[call->to];
    const uint32_t *from = worker->model[call->from];
    uint32_t first = call->mix.s % 128;
    if (call->verb == LAUNCH)
        mix_on_host(call->mix, to, from);
    if (call->verb == REPLAY)
        mix_on_host(recorded_mix, worker->model[0], worker->model[1]);
    if (call->verb == FILL_BYTES)
        memset((char *)worker->model[0] + first, (uint8_t)call->mix.s, call->mix.count);
    for (uint32_t i = 0; call->verb != LAUNCH && i < call->mix.count; i++)
        to[first + i] = call->verb == COPY           ? from[5 + i]
                        : call->verb == FILL         ? call->mix.s
                        : call->verb == WRITE_PINNED ? table[call->mix.s % 199 + i]
                        : call->verb == WRITE        ? (i < 3 ? i + 1 : 0)
                                                     : to[first + i];
}

static void check_sequence(Worker *worker, const char *where) {
    cr_assert_str_empty(worker->failure, "%s: %s", where, worker->failure);
    for (size_t i = 0; i < worker->call_count; i++) {
        const Call *call = &worker->calls[i];
        model_call(worker, call);
        if (call->seen && memcmp(call->seen, worker->model[call->from], BUFFER_BYTES) != 0)
            cr_assert_fail("%s: call %zu, of verb %d, saw wrong words", where, i, call->verb);
    }
    for (size_t i = 0; i < BUFFERS; i++)
        expect_contents(where, (int)i, worker->buffers[i], worker->model[i], BUFFER_BYTES);
}

/* ---- The tests ------------------------------------------------------------------------------ */

static Worker *new_worker(ag_queue first, ag_queue second) {
    Worker *worker = ARENA_NEW(&scratch, Worker);
    ag_queue recorder;
    worker->queues[0] = first;
    worker->queues[1] = second;
    memcpy(worker->model, random_bytes(sizeof worker->model), sizeof worker->model);
    for (size_t i = 0; i < BUFFERS; i++)
        OK((!i && device->has_host_buffers ? ag_buffer_create_on_host : ag_buffer_create)(
            gpu, AG_U32, MIX_WORDS, worker->model[i], &worker->buffers[i]));
    OK(ag_buffer_slice(worker->buffers[0], 0, BUFFER_BYTES, AG_U8, &worker->bytes));
    OK(ag_pinned_alloc(gpu, (size_t)MOST_LOOKS * BUFFER_BYTES, (void **)&worker->looks));
    OK(ag_graph_create(gpu, &worker->graph, &recorder));
    OK(launch_mix(&mixers, recorder, recorded_mix, worker->buffers[0], worker->buffers[1]));
    for (size_t i = 0; i < BODIES; i++)
        worker->bodies[i] = random_body();
    return worker;
}

static void run_round(Worker *const *workers, size_t count, size_t length, const char *where) {
    Thread threads[MOST_WORKERS];
    for (size_t i = 0; i < count; i++)
        make_sequence(workers[i], length);
    for (size_t i = 0; i < count; i++)
        cr_assert(os_thread_start(&threads[i], "worker", run_sequence, workers[i]));
    for (size_t i = 0; i < count; i++)
        os_thread_join(threads[i]);
    for (size_t i = 0; i < count; i++)
        check_sequence(workers[i], formatted("%s, thread %zu", where, i));
}

/* PoCL 5 and older may abort if a kernel's largest launch so far starts while another one runs. */
static void launch_each_at_its_largest(void) {
    for (unsigned kind = 0; kind < MIX_KINDS; kind++)
        OK(launch_mix(&mixers, default_queue(), (Mix){kind, MIX_WORDS}, zeros(AG_U32, MIX_WORDS),
                      zeros(AG_U32, MIX_WORDS)));
    OK(ag_context_wait(gpu));
}

/* `queues` has two for each thread. Where launches are gathered, the rounds go on until many were.
 */
static void run_rounds(const ag_queue *queues, size_t threads, uint64_t own_seed) {
    const char *asked = os_env("ANYGPU_TEST_SEED");
    uint64_t seed = asked ? strtoull(asked, NULL, 10) : 1;
    bool is_small = os_env("ANYGPU_TEST_SMALL") && !is_gathering_expected();
    bool is_gathering_card = is_gathering_expected() && !strstr(device->name, "Stand-in");
    size_t rounds = is_gathering_card ? 60 : is_small ? 1 : 3;
    uint64_t least_gathered = !is_gathering_expected() ? 0 : is_gathering_card ? 20000 : 2000;
    Worker *workers[MOST_WORKERS];
    random_seed(seed * 16 + own_seed);
    mixers = build_mixers();
    if (device->type == AG_DEVICE_CPU)
        launch_each_at_its_largest();
    OK(ag_pinned_alloc(gpu, (size_t)2 * BUFFER_BYTES, (void **)&table));
    memcpy(table, random_bytes((size_t)2 * BUFFER_BYTES), (size_t)2 * BUFFER_BYTES);
    for (size_t i = 0; i < threads; i++)
        workers[i] = new_worker(queues[2 * i], queues[2 * i + 1]);
    double limit = os_seconds() + 120;
    for (size_t round = 0; round < rounds || batch_info().commands < least_gathered; round++) {
        cr_assert(round < rounds || os_seconds() < limit, "only %" PRIu64 " commands were gathered",
                  batch_info().commands);
        run_round(workers, threads, is_small ? 60 : MOST_CALLS,
                  formatted("seed %" PRIu64 ", round %zu", seed, round));
    }
}

Test(sequences, on_one_queue) {
    run_rounds((ag_queue[]){default_queue(), default_queue()}, 1, 0);
}

/* Each destroyed buffer's memory then goes back to the driver. */
Test(sequences, on_two_queues_with_no_pool) {
    OK(ag_pool_limit(gpu, 0));
    run_rounds((ag_queue[]){default_queue(), new_queue()}, 1, 1);
}

Test(sequences, from_four_threads_that_share_some_of_their_queues) {
    if (strstr(device->name, "Oclgrind"))
        cr_skip_test("Oclgrind is not thread-safe");
    ag_queue shared = new_queue();
    run_rounds((ag_queue[]){default_queue(), shared, new_queue(), shared, new_queue(), new_queue(),
                            new_queue(), default_queue()},
               MOST_WORKERS, 2);
}
