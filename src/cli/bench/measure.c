/* Runs the workloads on one device: each is checked, warmed up and then timed. */
#include "base/embedded.h"
#include "base/os.h"
#include "base/quartiles.h"
#include "cli/bench/report.h"
#include "cli/bench/workloads.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

/* The host works out this many of a kernel's results. All are checked for having been written. */
enum { CHECKED_RESULTS = 251, FEWEST_SAMPLES = 5, MOST_SAMPLES = 21 };

#define TRY(call)                      \
    do {                               \
        if (call)                      \
            return ag_error_message(); \
    } while (0)

extern const EmbeddedFile bench_kernels[];

typedef struct Trial {
    const ag_device_info *device;
    bool is_quick;
    ag_context context;
    ag_program program;

    const Workload *workload;
    Job job;
    ag_kernel kernel;
    ag_buffer inputs[2], output;
    float *host; /* as large as the output */
    Arena arena;
} Trial;

/* Functions that return a string return null, or why they failed. */

static const char *open_device(Trial *t) {
    Text source = {.arena = &memory};
    for (const EmbeddedFile *file = bench_kernels; file->name; file++)
        text_printf(&source, "#line 1 \"%s\"\n%s", file->name, file->text);
    TRY(open_listed_device(t->device, &t->context));
    TRY(ag_program_build(t->context,
                         AG_PROGRAM(.source = source.data, .language = AG_LANGUAGE_OPENCL_C,
                                    AG_DEFINES(t->device->has_fp64 ? "HAS_FP64=1" : "HAS_FP64=0")),
                         &t->program));
    return NULL;
}

/* Halves the size until the job takes at most half of the device's memory. */
static uint64_t fitting_size(const Trial *t) {
    uint64_t size = t->workload->sizes[t->device->type == AG_DEVICE_GPU];
    for (;; size /= 2) {
        Job job = t->workload->job(size);
        uint64_t largest = job.inputs[0] > job.outputs ? job.inputs[0] : job.outputs;
        if (largest < 1 << 20 ||
            (4 * largest <= t->device->max_buffer_bytes &&
             8 * (job.inputs[0] + job.inputs[1] + job.outputs) <= t->device->memory_bytes))
            return size;
    }
}

static bool is_copy(const Workload *workload) {
    return workload->style == UPLOAD || workload->style == DOWNLOAD;
}

static const char *set_up(Trial *t) {
    const Workload *w = t->workload;
    ag_kernel pattern;
    TRY(ag_kernel_get(t->program, w->counts ? "jumble" : "pattern", &pattern));
    for (size_t i = 0; i < COUNT_OF(t->inputs); i++) {
        TRY(ag_buffer_create(t->context, w->counts ? AG_U32 : AG_F32, t->job.inputs[i], NULL,
                             &t->inputs[i]));
        if (t->job.inputs[i])
            TRY(AG_LAUNCH(pattern, ag_items(t->job.inputs[i]), t->inputs[i],
                          w->counts ? t->job.inputs[i] : seed_of(i)));
    }
    TRY(ag_buffer_create(t->context, w->counts ? AG_U32 : AG_F32, t->job.outputs, NULL,
                         &t->output));
    TRY(ag_buffer_fill(t->output, 0, t->job.outputs, &(float){w->counts ? 0 : NAN}));
    if (w->kernel)
        TRY(ag_kernel_get(t->program, w->kernel, &t->kernel));
    if (w->is_pinned)
        TRY(ag_pinned_alloc(t->context, t->job.outputs * sizeof(float), (void **)&t->host));
    else
        t->host = ARENA_ARRAY(&t->arena, float, t->job.outputs);
    for (uint64_t i = 0; i < t->job.outputs && is_copy(w); i++)
        t->host[i] = w->style == UPLOAD ? input_at(0, i) : NAN;
    return NULL;
}

static void tear_down(Trial *t) {
    ag_buffer_destroy(t->inputs[0]);
    ag_buffer_destroy(t->inputs[1]);
    ag_buffer_destroy(t->output);
    if (t->workload->is_pinned)
        ag_pinned_free(t->context, t->host);
    ag_pool_trim(t->context, 0);
    arena_free(&t->arena);
}

static ag_status run_once(const Trial *t) {
    const ag_buffer *in = t->inputs;
    switch (t->workload->style) {
    case UPLOAD: return ag_buffer_write(t->output, 0, t->job.outputs, t->host);
    case DOWNLOAD: return ag_buffer_read(in[0], 0, t->job.outputs, t->host);
    case SUM: return ag_reduce(AG_FOLD(.input = in[0], .output = t->output, .op = AG_SUM));
    case SCAN: return ag_scan_inclusive(AG_FOLD(.input = in[0], .output = t->output, .op = AG_SUM));
    case SORT: return ag_sort(AG_SORT(.keys = in[0], .sorted_keys = t->output));
    default:
        return AG_LAUNCH(t->kernel, ag_groups(t->job.items / GROUP_ITEMS, GROUP_ITEMS), t->output,
                         in[0], in[1], t->job.n);
    }
}

static const char *run(const Trial *t, uint64_t times, double *seconds) {
    double start = os_seconds();
    for (uint64_t i = 0; i < times; i++) {
        TRY(run_once(t));
        if (t->workload->style == KERNEL_AND_WAIT || i + 1 == times)
            TRY(ag_context_wait(t->context));
    }
    *seconds = os_seconds() - start;
    return NULL;
}

static const char *check_results(const Trial *t) {
    const Workload *w = t->workload;
    uint64_t count = t->job.outputs;
    uint64_t stride = is_copy(w) ? 1 : count / CHECKED_RESULTS | 1;
    if (w->style != DOWNLOAD) {
        memset(t->host, 0xff, count * sizeof(float));
        TRY(ag_buffer_read(t->output, 0, count, t->host));
    }
    for (uint64_t i = 0, next = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &t->host[i], sizeof bits);
        double got = w->counts ? (double)bits : t->host[i];
        if (i < next && i + 1 < count && isfinite(got))
            continue;
        double wanted = w->expected(&t->job, i);
        if (!(fabs(got - wanted) <= w->tolerance * (fabs(wanted) > 1 ? fabs(wanted) : 1)))
            return arena_printf(&memory, "result %" PRIu64 " is %.9g, and should be %.9g", i, got,
                                wanted);
        next += stride;
    }
    return NULL;
}

/* A sample is a batch of runs that is long beside the clock and the wait. Finding its length is the
 * warm-up. */
static const char *take_samples(const Trial *t, Result *result) {
    const double sample_seconds = t->is_quick ? 0.01 : 0.03;
    const double budget_seconds = t->is_quick ? 0.2 : 2;
    double figures[MOST_SAMPLES];
    double seconds = 0;
    uint64_t batch = 1;
    size_t count = 0;
    const char *problem = NULL;
    while (!(problem = run(t, batch, &seconds)) && seconds < sample_seconds)
        batch *= 2;
    double start = os_seconds();
    while (!problem && count < MOST_SAMPLES &&
           (count < FEWEST_SAMPLES || os_seconds() - start < budget_seconds)) {
        problem = run(t, batch, &seconds);
        figures[count++] = result->lower_is_better ? seconds / (double)batch * 1e6
                                                   : t->job.work * (double)batch / seconds * 1e-9;
    }
    if (problem)
        return problem;
    Quartiles quartiles = quartiles_of(figures, count);
    result->samples = (double)count;
    result->low = quartiles.low;
    result->median = quartiles.median;
    result->high = quartiles.high;
    return NULL;
}

static const char *measure(Trial t, Result *result) {
    double seconds;
    const char *problem = set_up(&t);
    if (!problem && !(problem = run(&t, 1, &seconds)) && !(problem = check_results(&t)))
        problem = take_samples(&t, result);
    problem = problem ? arena_printf(&memory, "%s", problem) : NULL;
    tear_down(&t);
    return problem;
}

static void show_progress(const ag_device_info *device, const char *doing, size_t done) {
    if (!os_errors_go_to_terminal())
        return;
    fputs("\r\033[K", stderr);
    if (doing)
        fprintf(stderr, "%s:%" PRIu32 " %.36s [%zu/%zu] %s", device->backend, device->index,
                printable(device->name), done, workload_count, doing);
}

static const char *now_as_text(void) {
    char date[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){os_calendar_seconds()}, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return arena_printf(&memory, "%s", date);
}

DeviceRun measure_device(const ag_device_info *device, bool is_quick) {
    DeviceRun run = {device->backend,
                     device->name,
                     device->vendor,
                     device->driver,
                     device_type_name(device),
                     now_as_text(),
                     ag_version(),
                     "",
                     device->index,
                     is_quick};
    Trial trial = {device, is_quick, .arena.exhausted = memory.exhausted};
    show_progress(device, "building", 0);
    const char *unusable = open_device(&trial);
    unusable = unusable ? arena_printf(&memory, "%s", unusable) : NULL;
    for (size_t i = 0; i < workload_count; i++) {
        const Workload *w = trial.workload = &workloads[i];
        uint64_t size = fitting_size(&trial);
        trial.job = w->job(size);
        Result result = {w->name, w->unit, .lower_is_better = trial.job.work == 0, (double)size};
        bool is_skipped = w->needs_fp64 && !device->has_fp64;
        show_progress(device, w->name, i + 1);
        const char *problem = is_skipped ? "the device has no fp64"
                              : unusable ? unusable
                                         : measure(trial, &result);
        result.status = is_skipped ? "skipped" : problem ? "failed" : "ok";
        result.reason = problem ? problem : "";
        LIST_PUSH(&memory, run.results, result);
    }
    show_progress(device, NULL, 0);
    ag_context_destroy(trial.context);
    return run;
}
