/* anygpu bench */
#include "base/os.h"
#include "cli/bench/report.h"

#include <stdio.h>

static Report measure_all(bool is_quick) {
    Report report = {0};
    Devices devices = os_env("ANYGPU_DEVICE") ? chosen_device() : all_devices();
    for (size_t i = 0; i < devices.count; i++)
        LIST_PUSH(&memory, report, measure_device(devices.items[i], is_quick));
    return report;
}

static Report merge_files(const Options *options) {
    Report report = {0};
    for (size_t i = 0; i < options->files.count; i++)
        read_report(options->files.items[i], &report);
    if (!report.count)
        fail("these files have no runs");
    return report;
}

static void check_usage(const Options *options) {
    uint64_t page[2];
    uint64_t input[2];
    if (options->compare && (options->quick || !options->files.count))
        fail_usage("--compare takes files from 'anygpu bench --json', and measures nothing");
    if (!options->compare && options->files.count)
        fail_usage("unexpected argument '%s'; files need --compare", options->files.items[0]);
    for (size_t i = 0; options->html && i < options->files.count; i++)
        if (os_file_identity(options->html, page) &&
            os_file_identity(options->files.items[i], input) &&
            memcmp(page, input, sizeof page) == 0)
            fail_usage("--html would overwrite %s, which is to be compared", options->html);
}

static void fail_for_failures(const Report *report) {
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++)
        for (const Result *result = run->results.items; result < LIST_END(run->results); result++)
            if (equal(result->status, "failed"))
                fail("%s failed on %s: %s", result->name, printable(run->device), result->reason);
}

void command_bench(const Options *options) {
    check_usage(options);
    Report report = options->compare ? merge_files(options) : measure_all(options->quick);
    Text out = {.arena = &memory};
    /* These come first, so that a page that can't be written loses no figures. */
    (options->json ? add_report_json : add_table)(&report, &out);
    fputs(out.data, stdout);
    fflush(stdout);
    if (options->html) {
        text_clear(&out);
        add_page(&report, &out);
        int error = os_write_file(options->html, &out, NULL, 0);
        if (error)
            fail("can't write %s: %s", options->html, strerror(error));
    }
    if (!options->compare)
        fail_for_failures(&report);
}
