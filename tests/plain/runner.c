/* Runs each test of criterion/criterion.h, beside this file, in a child process. */
#include "base/os.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static PlainEntry *entries;
static const PlainEntry *running;

void plain_add(PlainEntry *entry) {
    entry->next = entries;
    entries = entry;
}

__attribute__((format(printf, 4, 5))) _Noreturn void plain_end(int status, const char *file,
                                                               int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s %s::%s at %s:%d: ", status == PLAIN_SKIPPED ? "SKIPPED" : "FAILED",
            running->suite, running->name, file, line);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    _exit(status);
}

static void run(const PlainEntry *test) {
    const PlainEntry *suite = entries;
    while (suite && (suite->test || !equal(suite->suite, test->suite)))
        suite = suite->next;
    running = test;
    if (suite && suite->init)
        suite->init();
    test->test();
    if (suite && suite->fini)
        suite->fini();
    exit(0);
}

int main(void) {
    size_t passed = 0;
    size_t failed = 0;
    size_t skipped = 0;
    unsigned busy = 0;
    for (const PlainEntry *entry = entries; entry || busy;) {
        int status = 0;
        if (entry && busy < os_cpu_count()) {
            pid_t child = entry->test ? fork() : -1;
            if (!child)
                run(entry);
            busy += child > 0;
            failed += entry->test && child < 0;
            entry = entry->next;
        } else if (wait(&status) > 0) {
            busy--;
            ++*(!status ? &passed : WEXITSTATUS(status) == PLAIN_SKIPPED ? &skipped : &failed);
        }
    }
    printf("%zu passed, %zu failed, %zu skipped\n", passed, failed, skipped);
    return failed || !passed;
}
