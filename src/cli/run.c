/* anygpu run */
#include "base/os.h"
#include "cli/difference.h"
#include "cli/numbers.h"
#include "cli/trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const double default_tolerance = 1e-5;

typedef LIST(Trial) Trials;

static void make_folder(const char *folder) {
    int error = folder ? os_make_folder(folder) : 0;
    if (error)
        fail("can't write to the folder %s: %s", folder, strerror(error));
}

/* With no folder, it shows the first and last few values. */
static void deliver(const Trial *trial, const char *folder) {
    make_folder(folder);
    for (const Output *output = trial->outputs.items; output < LIST_END(trial->outputs); output++) {
        const NpyArray *array = output->array;
        if (!folder) {
            printf("%s = ", output->name);
            print_preview(array);
            continue;
        }
        const char *path = arena_printf(&memory, "%s/%s.npy", folder, output->name);
        Text header = {.arena = &memory};
        npy_add_header(array, &header);
        int error =
            os_write_file(path, &header, array->data, array->shape.count * array->type.size);
        if (error)
            fail("can't write %s: %s", path, strerror(error));
    }
}

static void run_on_one(const Options *options) {
    Trial trial = {0};
    check(ag_context_create(AG_CONTEXT(.bundle = bundle_of(options)), &trial.context));
    check(ag_context_device(trial.context, &trial.device));
    check(trial_prepare(&trial, options));
    make_folder(options->out);
    check(trial_run(&trial));
    fprintf(stderr, "Ran %s on %s (%s).\n", options->kernel, trial.device->name,
            trial.device->backend);
    deliver(&trial, options->out);
    check(ag_context_destroy(trial.context));
}

/* ---- --all-devices -------------------------------------------------------------------------- */

static const char *label_of(const Trial *trial, char separator) {
    return arena_printf(&memory, "%s%c%" PRIu32, trial->device->backend, separator,
                        trial->device->index);
}

static bool try_device(const Options *options, Trial *trial) {
    bool failed = open_listed_device(trial->device, &trial->context) ||
                  trial_prepare(trial, options) || trial_run_and_time(trial);
    const char *name = printable(trial->device->name);
    if (failed) {
        printf("%-9s %13s  %s\n", label_of(trial, ':'), "failed", name);
        fflush(stdout);
        fprintf(stderr, "anygpu: %s: %s\n", label_of(trial, ':'), ag_error_message());
    } else {
        printf("%-9s %10.4f ms  %s (median of %zu)\n", label_of(trial, ':'), trial->seconds * 1e3,
               name, trial->timed_runs);
    }
    check(ag_context_destroy(trial->context));
    return !failed;
}

/* The source may declare other parameters for another backend. */
static bool are_alike(const Trial *a, const Trial *b) {
    bool alike = a->outputs.count == b->outputs.count;
    for (size_t i = 0; alike && i < a->outputs.count; i++) {
        Text headers[2] = {{.arena = &memory}, {.arena = &memory}};
        npy_add_header(a->outputs.items[i].array, &headers[0]);
        npy_add_header(b->outputs.items[i].array, &headers[1]);
        alike = equal(a->outputs.items[i].name, b->outputs.items[i].name) &&
                headers[0].length == headers[1].length &&
                memcmp(headers[0].data, headers[1].data, headers[0].length) == 0;
    }
    return alike;
}

/* Prints the largest difference in one output between any two devices, and returns it. */
static double compare_output(Trials trials, size_t index) {
    const char *name = trials.items[0].outputs.items[index].name;
    const char *where = "";
    double largest = 0;
    for (const Trial *a = trials.items; a < LIST_END(trials); a++) {
        for (const Trial *b = a + 1; b < LIST_END(trials); b++) {
            Difference d =
                largest_difference(a->outputs.items[index].array, b->outputs.items[index].array);
            if (d.measure <= largest)
                continue;
            largest = d.measure;
            where =
                arena_printf(&memory, " at %s[%" PRIu64 "]%s, which is %.*Lg on %s and %.*Lg on %s",
                             name, d.element, d.field, d.digits, d.values[0], label_of(a, ':'),
                             d.digits, d.values[1], label_of(b, ':'));
        }
    }
    printf("%s: the largest difference is %.3g%s\n", name, largest, where);
    return largest;
}

static void compare_all(Trials trials, double tolerance) {
    double largest = 0;
    if (trials.count == 1)
        fprintf(stderr, "Only one device ran it, so there is nothing to compare.\n");
    for (size_t i = 1; i < trials.count; i++)
        if (!are_alike(&trials.items[0], &trials.items[i]))
            fail("the kernel's outputs have other names or types on %s than on %s",
                 label_of(&trials.items[i], ':'), label_of(&trials.items[0], ':'));
    for (size_t i = 0; trials.count > 1 && i < trials.items[0].outputs.count; i++)
        largest = fmax(largest, compare_output(trials, i));
    if (largest > tolerance)
        fail("the results differ by %.3g, and the tolerance is %g; --tolerance sets it", largest,
             tolerance);
}

static void run_on_all(const Options *options) {
    Devices devices = all_devices();
    Trials trials = {0};
    make_folder(options->out);
    for (size_t i = 0; i < devices.count; i++) {
        Trial trial = {devices.items[i]};
        if (try_device(options, &trial))
            LIST_PUSH(&memory, trials, trial);
    }
    /* Only now, since an output may replace an input. */
    if (trials.count)
        deliver(&trials.items[0], options->out);
    for (size_t i = 0; options->out && i < trials.count; i++)
        deliver(&trials.items[i],
                arena_printf(&memory, "%s/%s", options->out, label_of(&trials.items[i], '-')));
    compare_all(trials, options->tolerance < 0 ? default_tolerance : options->tolerance);
    if (trials.count < devices.count)
        fail("%s failed on %zu of %zu devices", options->kernel, devices.count - trials.count,
             devices.count);
}

void command_run(const Options *options) {
    const ag_grid *grid = &options->grid;
    if (!options->kernel)
        fail_usage("run needs --kernel NAME; 'anygpu build FILE' lists the kernels");
    if (!grid->items.dims == !grid->groups.dims)
        fail_usage("run needs either --items or --groups");
    if (options->tolerance >= 0 && !options->all_devices)
        fail_usage("--tolerance is for --all-devices");
    (options->all_devices ? run_on_all : run_on_one)(options);
}
