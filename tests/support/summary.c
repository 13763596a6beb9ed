#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <stdio.h>
#include <stdlib.h>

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
