/* The command line's kernel on one device. A mistake in the command ends the process, and a status
 * is the device's or its compiler's. */
#ifndef CLI_TRIAL_H
#define CLI_TRIAL_H

#include "cli/bindings.h"

typedef struct Output {
    const char *name;
    const NpyArray *array;
} Output;

/* The caller opens and destroys the context. The outputs outlive it. */
typedef struct Trial {
    const ag_device_info *device;
    ag_context context;
    ag_program program;
    ag_kernel kernel;
    const ag_grid *grid;
    Bindings bindings;
    ag_arg *args;
    size_t arg_count;
    LIST(Output) outputs;
    size_t timed_runs;
    double seconds; /* their median */
} Trial;

ag_status trial_prepare(Trial *trial, const Options *options);

/* Launches once, and reads the outputs. */
ag_status trial_run(Trial *trial);

/* The same, and then times further runs, each on the inputs as they were given. */
ag_status trial_run_and_time(Trial *trial);

#endif
