/* What the files of the anygpu command share. Failures end the process. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/text.h"

#include <anygpu/anygpu.h>
#include <stdnoreturn.h>

enum { EXIT_USAGE = 2 };

typedef LIST(const char *) Strings;

typedef struct Options {
    const char *file;
    const char *kernel;
    const char *depfile;
    const char *out;
    const char *html;
    uint64_t seconds;
    double tolerance; /* negative if it isn't given */
    bool json, show_source, quick, compare, all_devices, no_source;
    bool names_instances; /* by --instance */
    ag_math math;
    LIST(ag_size) groups; /* each --group, and then a zeroed one */
    ag_grid grid;
    Strings defines, includes, instances, targets, algorithms; /* each ends with a null */
    Strings assignments;                                       /* PARAMETER=VALUE */
    Strings files;                                             /* FILES */
} Options;

/* Lasts until the process ends. */
extern Arena memory;

noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* Prints a message once, however often it is given. */
void warn(const char *format, ...) PRINTF_LIKE(1);

/* Fails with the library's message unless the status is AG_OK. */
void check(ag_status status);

/* `allowed` lists the command's options; FILE, FILES, ACTION and PARAMETER=VALUE stand for its
 * operands. */
Options parse_options(char **arguments, const char *allowed);

/* A whole number with nothing around it. */
bool parse_count(const char *text, uint64_t *count);

ag_program_desc program_of(const Options *options);

/* Null unless the options' file is a bundle. */
const ag_bundle_desc *bundle_of(const Options *options);

/* One line on what it holds. */
const char *bundle_summary(const ag_bundle_info *info);

void write_bundle(const Options *options);

/* Builds or loads the options' file, and shows the compiler's warnings. */
ag_status build_file(ag_context context, const Options *options, ag_program *program);

/* Outside text, with nothing in it that a terminal would obey. */
const char *printable(const char *text);

typedef LIST(const ag_device_info *) Devices;

/* Those of every backend, or of ANYGPU_BACKEND; and the one that the environment chooses. Both fail
 * if there is none. */
Devices all_devices(void);
Devices chosen_device(void);

ag_status open_listed_device(const ag_device_info *device, ag_context *context);
const char *device_type_name(const ag_device_info *device);

void command_devices(const Options *options);
void command_doctor(const Options *options);
void command_cache(const Options *options);
void command_build(const Options *options);
void command_run(const Options *options);
void command_bench(const Options *options);

#endif
