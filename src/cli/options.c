/* Reads the command line. */
#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>

static const char *read_count(const char *text, uint64_t *count) {
    char *end;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return is_digit(*text) && !errno ? end : NULL;
}

bool parse_count(const char *text, uint64_t *count) {
    const char *end = read_count(text, count);
    return end && !*end;
}

static ag_size parse_size(const char *option, const char *text) {
    ag_size size = {0};
    for (const char *at = text; size.dims < 3 && (at = read_count(at, &size.length[size.dims++]));
         at++) {
        if (!*at)
            return size;
        if (*at != ',')
            break;
    }
    fail_usage("%s takes one to three whole numbers with commas between them, not '%s'", option,
               text);
}

static double parse_tolerance(const char *text) {
    char *end;
    double tolerance = strtod(text, &end);
    if (*end || !(tolerance >= 0))
        fail_usage("--tolerance takes a number such as 0 or 1e-4, not '%s'", text);
    return tolerance;
}

static ag_math parse_math(const char *text) {
    if (!is_one_of(text, "default strict fast"))
        fail_usage("--math takes default, strict or fast, not '%s'", text);
    return equal(text, "fast")     ? AG_MATH_FAST
           : equal(text, "strict") ? AG_MATH_STRICT
                                   : AG_MATH_DEFAULT;
}

/* Null for an option that takes a value. */
static bool *flag_named(Options *options, const char *name) {
    return equal(name, "--json")          ? &options->json
           : equal(name, "--show-source") ? &options->show_source
           : equal(name, "--no-source")   ? &options->no_source
           : equal(name, "--quick")       ? &options->quick
           : equal(name, "--compare")     ? &options->compare
           : equal(name, "--all-devices") ? &options->all_devices
                                          : NULL;
}

static void set_value(Options *options, const char *name, const char *value) {
    if (equal(name, "-D"))
        LIST_PUSH(&memory, options->defines, value);
    else if (equal(name, "-I"))
        LIST_PUSH(&memory, options->includes, value);
    else if (equal(name, "--instance"))
        LIST_PUSH(&memory, options->instances, value);
    else if (equal(name, "--kernel"))
        options->kernel = value;
    else if (equal(name, "--target"))
        LIST_PUSH(&memory, options->targets, value);
    else if (equal(name, "--algorithms"))
        LIST_PUSH(&memory, options->algorithms, value);
    else if (equal(name, "--depfile"))
        options->depfile = value;
    else if (equal(name, "--math"))
        options->math = parse_math(value);
    else if (equal(name, "--timeout")) {
        if (!parse_count(value, &options->seconds) || !options->seconds)
            fail_usage("--timeout takes a whole number of seconds, not '%s'", value);
    } else if (equal(name, "--out"))
        options->out = value;
    else if (equal(name, "--html"))
        options->html = value;
    else if (equal(name, "--tolerance"))
        options->tolerance = parse_tolerance(value);
    else if (equal(name, "--items"))
        options->grid.items = parse_size(name, value);
    else if (equal(name, "--groups"))
        options->grid.groups = parse_size(name, value);
    else if (equal(name, "--group"))
        LIST_PUSH(&memory, options->groups, options->grid.group = parse_size(name, value));
    else if (!parse_count(value, &options->grid.shared_bytes))
        fail_usage("%s takes a whole number, not '%s'", name, value);
}

/* Takes --name, --name=value, --name value, -Dvalue and -D value. Returns the last word it used. */
static char **parse_option(Options *options, char **word, const char *allowed) {
    bool is_long = (*word)[1] == '-';
    size_t length = is_long ? strcspn(*word, "=") : 2;
    const char *name = arena_string(&memory, *word, length);
    const char *value = (*word)[length] ? *word + length + is_long : NULL;
    if (!is_one_of(name, allowed))
        fail_usage("this command has no option '%s'", is_long ? name : *word);
    bool *flag = flag_named(options, name);
    if (flag) {
        if (value)
            fail_usage("%s takes no value", name);
        *flag = true;
        return word;
    }
    value = value ? value : *++word;
    if (!value || !*value)
        fail_usage("%s needs a value", name);
    set_value(options, name, value);
    return word;
}

static void parse_operand(Options *options, const char *word, const char *allowed) {
    if (!options->file && (is_one_of("FILE", allowed) || is_one_of("ACTION", allowed)))
        options->file = word;
    else if (is_one_of("FILES", allowed))
        LIST_PUSH(&memory, options->files, word);
    else if (!is_one_of("PARAMETER=VALUE", allowed))
        fail_usage("unexpected argument '%s'", word);
    else if (word[0] == '=' || !strchr(word, '='))
        fail_usage("expected PARAMETER=VALUE, not '%s'", word);
    else
        LIST_PUSH(&memory, options->assignments, word);
}

Options parse_options(char **arguments, const char *allowed) {
    Options options = {.tolerance = -1, .grid.struct_size = sizeof(ag_grid)};
    bool only_operands = false;
    for (char **word = arguments; *word; word++) {
        if (only_operands || (*word)[0] != '-' || !(*word)[1])
            parse_operand(&options, *word, allowed);
        else if (equal(*word, "--"))
            only_operands = true;
        else
            word = parse_option(&options, word, allowed);
    }
    if (!options.file && !options.algorithms.count && is_one_of("FILE", allowed))
        fail_usage("this command needs a FILE");
    LIST_PUSH(&memory, options.defines, NULL);
    LIST_PUSH(&memory, options.includes, NULL);
    LIST_PUSH(&memory, options.targets, NULL);
    LIST_PUSH(&memory, options.algorithms, NULL);
    LIST_PUSH(&memory, options.groups, (ag_size){0});
    options.names_instances = options.instances.count != 0;
    if (options.kernel && strchr(options.kernel, '<'))
        LIST_PUSH(&memory, options.instances, options.kernel);
    LIST_PUSH(&memory, options.instances, NULL);
    return options;
}
