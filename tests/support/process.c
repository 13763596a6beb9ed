#include "base/os.h"
#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/anygpu test é.XXXXXX";

const char *build_folder(void) {
    char *path = arena_alloc(&scratch, PATH_MAX);
    cr_assert(realpath("/proc/self/exe", path));
    *strrchr(path, '/') = '\0';
    *strrchr(path, '/') = '\0';
    return path;
}

void enter_folder(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("PATH", formatted("%s/bin:%s", build_folder(), getenv("PATH")), 1);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void leave_folder(void) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *text) {
    const char *slash = strrchr(path, '/');
    if (slash)
        cr_assert_eq(os_make_folder(formatted("%.*s", (int)(slash - path), path)), 0);
    cr_assert_eq(os_write_file(path, &(Text){0}, text, strlen(text)), 0);
}

void write_npy(const char *path, const char *descr, const char *shape, const void *data,
               size_t bytes) {
    const char *header =
        formatted("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape);
    Text head = {.arena = &scratch};
    text_append(&head, "\x93NUMPY\1", 8);
    text_append(&head, (char[]){(char)strlen(header), (char)(strlen(header) >> 8)}, 2);
    text_add(&head, header);
    cr_assert_eq(os_write_file(path, &head, data, bytes), 0);
}

Text read_file(const char *path) {
    Text contents = {.arena = &scratch};
    cr_assert_eq(os_read_file(path, 1 << 28, &contents), 0, "can't read %s", path);
    return contents;
}

Outcome shell(const char *format, ...) {
    Text command = {.arena = &scratch};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&command, format, arguments);
    va_end(arguments);
    int status =
        system(formatted("(%s) >.out 2>.err </dev/null", command.data)); /* NOLINT(cert-env33-c) */
    Text out = read_file(".out");
    Text err = read_file(".err");
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_string(&out),
                     text_string(&err)};
}
