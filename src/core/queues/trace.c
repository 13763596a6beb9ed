#include "core/queues/trace.h"

#include "core/handles/log.h"

#include <inttypes.h>
#include <stdlib.h>

/* A queue that gets this far ahead is waited for, which bounds the memory. */
enum { FLUSH_EVERY = 1024, MOST_PENDING = 16 * FLUSH_EVERY };

/* A host thread's track is numbered apart from the queues'. */
enum { FIRST_HOST_TRACK = 1 << 30 };

struct Span {
    Span *next;
    ag_plugin_event *start, *end;
    uint64_t bytes;
    char name[];
};

typedef struct Track {
    Mutex mutex;
    unsigned number;
    Span *first, *last;
    size_t pending;
    /* CUDA gives elapsed times as floats, so each is measured from the event just before. */
    ag_plugin_event *latest;
    double latest_seconds;
} Track;

static Mutex file_mutex;
static int file;
static uint64_t file_bytes; /* without the closing bracket; 0 until it is open */
static bool has_failed;
static atomic_uint numbers;

/* ---- The file ------------------------------------------------------------------------------- */

static ag_status open_file(const char *pattern) {
    Text path = {0};
    for (const char *at = pattern; *at; at++)
        if (starts_with(at, "%p") && at++)
            text_printf(&path, "%u", os_process_number());
        else
            text_append(&path, at, 1);
    int error = path.failed ? 0 : os_file_create(path.data, &file);
    ag_status status = path.failed ? FAIL_MEMORY()
                       : error ? FAIL(AG_ERROR_FILE, "ANYGPU_TRACE: can't write %s: %s", path.data,
                                      strerror(error))
                               : AG_OK;
    text_free(&path);
    return status;
}

/* Each entry starts with a comma. The file is whole JSON after every write. Frees the text. */
static void write_entries(Text *entries) {
    static const char closing[] = "\n]\n";
    size_t length = entries->length;
    text_add(entries, closing);
    mutex_lock(&file_mutex);
    if (length && !entries->failed && !has_failed) {
        entries->data[0] = file_bytes ? ',' : '[';
        int error = os_file_write_at(file, file_bytes, entries);
        file_bytes += length;
        has_failed = error != 0;
        if (error)
            log_line(LOG_WARNING, "the trace ends here: %s", strerror(error));
    }
    mutex_unlock(&file_mutex);
    text_free(entries);
}

static void add_label(Text *out, const Context *context, unsigned track, const char *label) {
    text_printf(
        out,
        ",\n{\"ph\": \"M\", \"name\": \"%s_name\", \"pid\": %u, \"tid\": %u, \"args\": {\"name\": ",
        track ? "thread" : "process", context->trace_number, track);
    text_add_json(out, label);
    text_add(out, "}}");
}

/* In microseconds, and as integers, which no locale affects. */
static void add_span(Text *out, const Context *context, unsigned track, const char *category,
                     const char *name, const double seconds[2]) {
    uint64_t start = (uint64_t)(seconds[0] * 1e9);
    uint64_t length = seconds[1] > seconds[0] ? (uint64_t)(seconds[1] * 1e9) - start : 0;
    text_printf(out, ",\n{\"ph\": \"X\", \"cat\": \"%s\", \"name\": ", category);
    text_add_json(out, name);
    text_printf(out,
                ", \"pid\": %u, \"tid\": %u, \"ts\": %" PRIu64 ".%03" PRIu64 ", \"dur\": %" PRIu64
                ".%03" PRIu64,
                context->trace_number, track, start / 1000, start % 1000, length / 1000,
                length % 1000);
}

/* ---- Contexts and builds -------------------------------------------------------------------- */

ag_status trace_open_context(Context *context) {
    static bool is_open;
    const char *pattern = os_env("ANYGPU_TRACE");
    if (!pattern)
        return AG_OK;
    mutex_lock(&file_mutex);
    ag_status status = is_open ? AG_OK : open_file(pattern);
    is_open = !status;
    mutex_unlock(&file_mutex);
    TRY(status);
    Text label = {0};
    Text entry = {0};
    context->trace_number = ++numbers;
    text_printf(&label, "%s:%u %s", context->device->backend, context->device->index,
                context->device->name);
    add_label(&entry, context, 0, text_string(&label));
    write_entries(&entry);
    text_free(&label);
    return AG_OK;
}

void trace_build(const Context *context, const char *name, double start_seconds) {
    if (!context->trace_number)
        return;
    Text entries = {0};
    unsigned track = FIRST_HOST_TRACK + os_thread_number();
    add_label(&entries, context, track, "builds");
    add_span(&entries, context, track, "build", name, (double[]){start_seconds, os_seconds()});
    text_add(&entries, "}");
    write_entries(&entries);
}

/* ---- Queues --------------------------------------------------------------------------------- */

void trace_open_queue(Queue *queue) {
    const Context *context = queue->object.context;
    Track *track = context->trace_number ? calloc(1, sizeof *track) : NULL;
    if (!track || context->plugin->event_record(queue_native(queue), &track->latest)) {
        free(track);
        return;
    }
    /* This ties the device's clock to the host's. */
    context->plugin->event_wait(track->latest, NULL);
    track->latest_seconds = os_seconds();
    track->number = ++numbers;
    queue->track = track;
    Text entry = {0};
    add_label(&entry, context, track->number,
              context->default_queue.id ? "queue" : "default queue");
    write_entries(&entry);
}

static void free_span(const ag_plugin *plugin, Span *span) {
    if (span->start)
        plugin->event_destroy(span->start);
    if (span->end)
        plugin->event_destroy(span->end);
    free(span);
}

static void add_work(Text *out, const Context *context, Track *track, Span *span) {
    double gap = 0;
    double length = 0;
    if (context->plugin->event_elapsed(track->latest, span->start, &gap) ||
        context->plugin->event_elapsed(span->start, span->end, &length))
        return;
    double start = track->latest_seconds + gap;
    ag_plugin_event *older = track->latest;
    track->latest = span->end;
    track->latest_seconds = start + length;
    span->end = older;
    add_span(out, context, track->number, span->bytes ? "copy" : "kernel", span->name,
             (double[]){start, track->latest_seconds});
    text_printf(out, span->bytes ? ", \"args\": {\"bytes\": %" PRIu64 "}}" : "}", span->bytes);
}

/* Waits until at most `most_pending` are left. */
static void flush(Queue *queue, size_t most_pending) {
    const Context *context = queue->object.context;
    Track *track = queue->track;
    Text entries = {0};
    mutex_lock(&track->mutex);
    for (Span *span; (span = track->first);) {
        bool complete = true;
        ag_status status = context->plugin->event_wait(
            span->end, track->pending > most_pending ? NULL : &complete);
        if (!status && !complete)
            break;
        if (!status)
            add_work(&entries, context, track, span);
        track->first = span->next;
        track->pending--;
        free_span(context->plugin, span);
    }
    mutex_unlock(&track->mutex);
    write_entries(&entries);
}

void trace_flush(Queue *queue) {
    flush(queue, SIZE_MAX);
}

void trace_flush_context(Context *context) {
    Queue *queue = NULL;
    while (!object_acquire_next(context, KIND_QUEUE, &queue) && queue)
        if (queue->track)
            trace_flush(queue);
}

void trace_close_queue(Queue *queue) {
    if (!queue->track)
        return;
    flush(queue, 0);
    queue->object.context->plugin->event_destroy(queue->track->latest);
    free(queue->track);
}

Span *trace_begin(Queue *queue, const char *name, uint64_t bytes) {
    Span *span = queue->track ? calloc(1, sizeof *span + strlen(name) + 1) : NULL;
    if (!span || queue->object.context->plugin->event_record(queue_native(queue), &span->start)) {
        free(span);
        return NULL;
    }
    memcpy(span->name, name, strlen(name) + 1);
    span->bytes = bytes;
    return span;
}

void trace_end(Queue *queue, Span *span) {
    const ag_plugin *plugin = queue->object.context->plugin;
    Track *track = queue->track;
    if (!span)
        return;
    if (plugin->event_record(queue_native(queue), &span->end)) {
        free_span(plugin, span);
        return;
    }
    mutex_lock(&track->mutex);
    *(track->first ? &track->last->next : &track->first) = span;
    track->last = span;
    bool is_due = ++track->pending % FLUSH_EVERY == 0;
    mutex_unlock(&track->mutex);
    if (is_due)
        flush(queue, MOST_PENDING);
}
