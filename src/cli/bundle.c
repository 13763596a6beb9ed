/* anygpu build --out, and bundles in place of source files. */
#include "base/os.h"
#include "cli/cli.h"

#include <stdio.h>

/* By its name too, so that one whose start is damaged is refused as a bundle. A pipe has no size,
 * and must not be read twice. */
static bool is_bundle(const char *path) {
    const char *dot = strrchr(path, '.');
    FileStatus status;
    Text start = {0};
    if (dot && equal_ignoring_case(dot, ".agb"))
        return true;
    if (os_file_status(path, &status) && status.bytes)
        os_read_file(path, 0, &start);
    bool has_magic = starts_with(text_string(&start), "\211AGB");
    text_free(&start);
    return has_magic;
}

const ag_bundle_desc *bundle_of(const Options *options) {
    if (!options->file || !is_bundle(options->file))
        return NULL;
    if (*options->defines.items || *options->includes.items || options->names_instances ||
        options->math)
        fail_usage(
            "%s is a bundle, which takes -D, -I, --instance and --math only when it is built from source",
            options->file);
    ag_bundle_desc *bundle = ARENA_NEW(&memory, ag_bundle_desc);
    *bundle = *AG_BUNDLE(.path = options->file);
    return bundle;
}

static const char *counted(size_t count, const char *noun) {
    return arena_printf(&memory, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

const char *bundle_summary(const ag_bundle_info *info) {
    Text out = {.arena = &memory};
    if (info->program)
        text_printf(&out, "%s %s its source", info->program, info->has_source ? "with" : "without");
    if (info->call_count)
        text_join(&out, ", ", counted(info->call_count, "recorded call"));
    if (info->algorithm_count)
        text_join(&out, ", ", counted(info->algorithm_count, "algorithm program"));
    for (size_t i = 0; i < info->target_count; i++)
        text_printf(&out, "%s%s", i ? ", " : "; binaries for ", info->targets[i]);
    return printable(text_string(&out));
}

/* As make and ninja read it. */
static void add_rule_word(Text *out, const char *path) {
    if (strchr(path, '\n'))
        fail("--depfile can't name a path with a line break");
    for (; *path; path++)
        text_printf(out, *path == '$' ? "$%c" : strchr(" #", *path) ? "\\%c" : "%c", *path);
}

static void write_depfile(const Options *options, const ag_bundle_info *info) {
    Text rule = {.arena = &memory};
    add_rule_word(&rule, options->out);
    text_add(&rule, ":");
    for (size_t i = 0; i < info->file_count; i++) {
        text_add(&rule, " \\\n  ");
        add_rule_word(&rule, info->files[i]);
    }
    int error = os_write_file(options->depfile, &rule, "\n", 1);
    if (error)
        fail("can't write %s: %s", options->depfile, strerror(error));
}

static void refuse_to_overwrite(const char *out, const char *input) {
    uint64_t identities[2][2];
    if (os_file_identity(out, identities[0]) && os_file_identity(input, identities[1]) &&
        memcmp(identities[0], identities[1], sizeof *identities) == 0)
        fail_usage("--out names %s, which the bundle is built from", input);
}

void write_bundle(const Options *options) {
    const ag_bundle_desc *old = bundle_of(options);
    const ag_program_desc program = program_of(options);
    const ag_bundle_info *info;
    if (options->show_source)
        fail_usage("--show-source doesn't go with --out");
    if (options->file && !old)
        refuse_to_overwrite(options->out, options->file);
    for (const char **path = options->algorithms.items; *path; path++)
        refuse_to_overwrite(options->out, *path);
    check(ag_bundle_build(AG_RECIPE(.program = options->file && !old ? &program : NULL,
                                    .bundle = old, .algorithms = options->algorithms.items,
                                    .targets = options->targets.items,
                                    .groups = options->groups.items,
                                    .omits_source = options->no_source, .out = options->out),
                          &info));
    if (*info->warnings)
        fprintf(stderr, "%s\n", info->warnings);
    if (options->depfile)
        write_depfile(options, info);
    fprintf(stderr, "Wrote %s, %zu bytes: %s.\n", options->out, info->bytes, bundle_summary(info));
    ag_bundle_info_free(info);
}
