/* The results of `anygpu bench`, and the forms that they take. */
#ifndef CLI_BENCH_REPORT_H
#define CLI_BENCH_REPORT_H

#include "cli/cli.h"

/* One workload on one device. */
typedef struct Result {
    const char *name, *unit;
    const char *status; /* "ok", "skipped" or "failed" */
    const char *reason; /* "" if it is ok */
    bool lower_is_better;
    double size, samples;
    double median, low, high; /* the last two are the quartiles */
} Result;

/* All of one device's. */
typedef struct DeviceRun {
    const char *backend, *device, *vendor, *driver, *type;
    const char *date, *version;
    const char *source; /* the file that it was merged from, or "" */
    double index;
    bool is_quick;
    LIST(Result) results;
} DeviceRun;

typedef LIST(DeviceRun) Report;

static inline bool is_measured(const Result *result) {
    return result && equal(result->status, "ok");
}

/* report.c */

/* The first result of each name and unit. */
typedef LIST(const Result *) Rows;
Rows report_rows(const Report *report);

/* Null if the run has no such result. */
const Result *result_like(const DeviceRun *run, const Result *row);

/* Null if no run has measured it. */
const Result *best_like(const Report *report, const Result *row);

/* Such as "B cuda:0", and the name with all else that is known of the run. */
const char *run_label(const Report *report, size_t index);
const char *run_description(const DeviceRun *run);

/* Three or four digits; and the spread as a percentage of the median. */
const char *figure_text(double value);
const char *spread_text(const Result *result);

void add_table(const Report *report, Text *out);

/* store.c */
void add_report_json(const Report *report, Text *out);
void read_report(const char *path, Report *report);

/* page.c */
void add_page(const Report *report, Text *out);

/* measure.c */
DeviceRun measure_device(const ag_device_info *device, bool is_quick);

#endif
