#include "support/support.h"

#include <criterion/hooks.h>
#include <stdio.h>
#include <stdlib.h>

static void out_of_memory(Arena *arena) {
    (void)arena;
    abort();
}

Arena scratch = {.exhausted = out_of_memory};

/* Criterion passes a test whose tear-down fails or crashes, so those that end well are counted
 * here. */
static size_t ended_well;

ReportHook(POST_FINI)(struct criterion_test_stats *test) {
    if (test->test_status == CR_STATUS_PASSED && !test->failed_asserts)
        ended_well++;
}

/* Its own summary is also silent about skipped tests. */
ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    size_t skipped = 0;
    size_t failed_late = stats->tests_passed - ended_well;
    for (const struct criterion_suite_stats *suite = stats->suites; suite; suite = suite->next) {
        for (const struct criterion_test_stats *test = suite->tests; test; test = test->next) {
            if (test->test_status == CR_STATUS_SKIPPED && !test->test->data->disabled) {
                printf("SKIPPED %s::%s: %s\n", suite->suite->name, test->test->name,
                       test->message ? test->message : "");
                skipped++;
            }
        }
    }
    printf("%zu passed, %zu failed, %zu skipped\n", stats->tests_passed - failed_late,
           stats->tests_failed + failed_late, skipped);
    fflush(stdout);
    if (failed_late)
        exit(EXIT_FAILURE);
}

const char *formatted(const char *format, ...) {
    Text text = {.arena = &scratch};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

void expect_parts(const char *file, int line, const char *text, const char *const *parts) {
    for (; *parts; parts++)
        cr_assert(strstr(text, *parts), "%s:%d: '%s' is not in: %.4000s", file, line, *parts, text);
}

void expect_status(const char *file, int line, ag_status got, ag_status wanted,
                   const char *const *parts) {
    cr_assert_eq(got, wanted, "%s:%d: expected %s, got %s: %s", file, line, ag_status_name(wanted),
                 ag_status_name(got), got ? ag_error_message() : "");
    expect_parts(file, line, ag_error_message(), parts);
}

void expect_contents(const char *file, int line, ag_buffer buffer, const void *wanted,
                     size_t bytes) {
    ag_buffer raw;
    unsigned char *got = arena_alloc(&scratch, bytes);
    OK(ag_buffer_slice(buffer, 0, bytes, AG_BYTES, &raw));
    OK(ag_buffer_read(raw, 0, bytes, got));
    OK(ag_buffer_destroy(raw));
    size_t at = 0;
    while (at < bytes && got[at] == ((const unsigned char *)wanted)[at])
        at++;
    cr_assert_eq(at, bytes, "%s:%d: byte %zu is 0x%02x, not 0x%02x", file, line, at, got[at],
                 ((const unsigned char *)wanted)[at]);
}

Outcome expect_outcome(const char *file, int line, Outcome outcome, int status,
                       const char *const *parts) {
    cr_assert_eq(outcome.status, status, "%s:%d: expected exit status %d, got %d: %s", file, line,
                 status, outcome.status, outcome.err);
    expect_parts(file, line, outcome.err, parts);
    return outcome;
}
