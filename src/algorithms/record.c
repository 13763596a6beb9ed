#include "algorithms/record.h"

#include "algorithms/calls.h"

static Mutex mutex;
static _Atomic enum { UNDECIDED, OFF, ON } state;
static Text file;
static Bundle known; /* what the file had when this process last wrote it */

/* The caller holds the mutex. */
static void record_to(const char *path) {
    text_free(&file);
    text_add(&file, path ? path : "");
    bundle_free(&known);
    state = path ? ON : OFF;
}

bool is_recording(void) {
    if (UNLIKELY(state == UNDECIDED)) {
        mutex_lock(&mutex);
        if (state == UNDECIDED)
            record_to(os_env("ANYGPU_RECORD"));
        mutex_unlock(&mutex);
    }
    return state == ON && !is_running_a_record();
}

ag_status ag_algorithms_record(const char *path) {
    TRY(process_check());
    if (path && !*path)
        return FAIL(AG_ERROR_INVALID, "%s: the path is empty", __func__);
    mutex_lock(&mutex);
    record_to(path);
    bool lacks_memory = file.failed;
    mutex_unlock(&mutex);
    return lacks_memory ? FAIL_MEMORY() : AG_OK;
}

/* The file is read again, since other runs and processes add to it too. */
static ag_status add_to_file(StoredCall call) {
    FileStatus status = {0};
    if (file.failed)
        return FAIL_MEMORY();
    if (os_file_status(file.data, &status) && status.bytes)
        TRY(bundle_open(AG_BUNDLE(.path = file.data), false, &known));
    if (known.program_name || known.editions.count)
        return FAIL(AG_ERROR_FILE, "%s is a bundle with binaries; record to a file of its own",
                    file.data);
    TRY(bundle_add_call(&known, call));
    TRY(bundle_write(&known));
    return bundle_save(&known, file.data);
}

static ag_status keep(StoredCall call) {
    ag_status status = AG_OK;
    mutex_lock(&mutex);
    if (state == ON && !bundle_has_call(&known, call)) {
        bundle_free(&known);
        status = add_to_file(call);
    }
    if (status)
        bundle_free(&known);
    mutex_unlock(&mutex);
    return status;
}

ag_status record_call(const char *function, const void *desc, void *extra) {
    CallRecord record = {0};
    TRY(record_start(function, desc, &record));
    bool gives_type = equal(function, "ag_fold_map_type");
    if (extra && !gives_type)
        record.indices = *(ag_buffer *)extra;
    TRY(record_run(&record));
    if (extra && gives_type)
        *(ag_type *)extra = record.map_type;
    Arena arena = {0};
    StoredCall stored;
    ag_status status = record_write(&arena, &record, &stored);
    if (!status)
        status = keep(stored);
    arena_free(&arena);
    return status ? FAIL(status, "%s is queued, but can't be recorded: %s", function,
                         ag_error_message())
                  : AG_OK;
}
