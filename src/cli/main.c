#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "usage: anygpu devices [--json]\n"
    "       anygpu doctor [--json] [--timeout SECONDS]\n"
    "       anygpu build FILE [--target sm_90|gfx906|...] [-D N=V] [-I DIR]\n"
    "                  [--instance 'k<float>']... [--math strict|fast] [--show-source]\n"
    "       anygpu build [FILE] [--target T]... [--algorithms CALLS.agb]... [--group X[,Y,Z]]...\n"
    "                  [--no-source] [--depfile FILE.d] --out FILE.agb\n"
    "       anygpu run FILE --kernel NAME (--items X[,Y,Z] | --groups X[,Y,Z]) [--group X[,Y,Z]]\n"
    "                  [--shared BYTES] [-D N=V] [-I DIR] [--math strict|fast] [--out DIR]\n"
    "                  [--all-devices [--tolerance T]] PARAMETER=VALUE...\n"
    "       anygpu bench [--json] [--html FILE] [--quick | --compare FILE.json...]\n"
    "       anygpu cache info|clear\n"
    "       anygpu --version\n"
    "\n"
    "build --out writes a bundle, which runs with no compiler. build and run take one as their FILE.\n"
    "A VALUE is a number, a comma list for a vector, a .npy file, zeros:COUNT, or local:BYTES for\n"
    "a `local` pointer. --out writes each non-const buffer to DIR/PARAMETER.npy.\n"
    "An image or a texture is a .npy file of shape (h, w) or (h, w, channels), or zeros:WxH. A\n"
    "sampler is words such as linear,repeat,normalized, which may also follow a texture's file.\n"
    "--all-devices times the kernel on each device, and fails if the results differ by more than T.\n"
    "\n"
    "ANYGPU_BACKEND (cuda, opencl) and ANYGPU_DEVICE (1, opencl:1, gpu, cpu, part of a name)\n"
    "choose the device.\n";

static const struct {
    const char *name;
    void (*run)(const Options *options);
    const char *allowed;
} commands[] = {
    {"devices", command_devices, "--json"},
    {"doctor", command_doctor, "--json --timeout"},
    {"cache", command_cache, "ACTION"},
    {"build", command_build,
     "FILE --target -D -I --instance --math --show-source --out --no-source --algorithms --group --depfile"},
    {"run", command_run,
     "FILE --kernel --items --groups --group --shared -D -I --math --out --all-devices --tolerance PARAMETER=VALUE"},
    {"bench", command_bench, "--json --html --quick --compare FILES"},
};

static void out_of_memory(Arena *arena) {
    (void)arena;
    fail("out of host memory");
}

Arena memory = {.exhausted = out_of_memory};

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments) {
    fflush(stdout);
    fputs("anygpu: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
}

noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

noreturn void fail_usage(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    fputs("Try 'anygpu --help'.\n", stderr);
    exit(EXIT_USAGE);
}

void warn(const char *format, ...) {
    static Strings given;
    Text text = {.arena = &memory};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < given.count; i++)
        if (equal(given.items[i], text.data))
            return;
    LIST_PUSH(&memory, given, text.data);
    fprintf(stderr, "anygpu: warning: %s\n", text.data);
}

void check(ag_status status) {
    if (status)
        fail("%s", ag_error_message());
}

const char *printable(const char *text) {
    Text out = {.arena = &memory};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        bool is_wide_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        text_append(&out, *c < 0x20 || *c == 0x7f || is_wide_control ? " " : (const char *)c, 1);
        c += is_wide_control;
    }
    return text_string(&out);
}

static void dispatch(char **arguments) {
    for (char **argument = arguments; *argument && !equal(*argument, "--"); argument++) {
        if (is_one_of(*argument, "-h --help") || equal(*arguments, "help")) {
            fputs(help, stdout);
            return;
        }
    }
    if (equal(*arguments, "--version")) {
        printf("anygpu %s\n", ag_version());
        return;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (equal(*arguments, commands[i].name)) {
            Options options = parse_options(arguments + 1, commands[i].allowed);
            commands[i].run(&options);
            return;
        }
    }
    fail_usage(
        "unknown command '%s'; the commands are devices, doctor, build, run, bench and cache",
        *arguments);
}

int main(int argc, char **argv) {
    if (argc < 2 || !argv[1]) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    dispatch(argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail("can't write to standard output: %s", strerror(errno));
    return EXIT_SUCCESS;
}
