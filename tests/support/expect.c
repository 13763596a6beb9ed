#include "base/os.h"
#include "support/support.h"

#include <stdlib.h>

static void out_of_memory(Arena *arena) {
    (void)arena;
    abort();
}

Arena scratch = {.exhausted = out_of_memory};

const char *formatted(const char *format, ...) {
    Text text = {.arena = &scratch};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

bool is_in_ci(void) {
    const char *value = os_env("CI");
    return value && !is_one_of(value, "false 0");
}

void expect_parts(const char *file, int line, const char *text, const char *const *parts) {
    for (; *parts; parts++)
        cr_assert(strstr(text, *parts), "%s:%d: '%s' is not in: %.4000s", file, line, *parts, text);
}

/* OpenCL leaves both optional. A test that uses one in passing can't say anything without it. */
static void skip_if_device_lacks(const char *message) {
    static const char *const features[] = {"fp64", "64-bit atomics"};
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (device && !device->has_fp64 && strstr(message, formatted("has no %s", features[i])))
            cr_skip_test("the device has no %s", features[i]);
}

void expect_status(const char *file, int line, ag_status got, ag_status wanted,
                   const char *const *parts) {
    if (got && !wanted)
        skip_if_device_lacks(ag_error_message());
    if (got && !wanted && strstr(ag_error_message(), "ROCm's compiler lacks a header of its own"))
        LACKS_A_TOOL("ROCm's compiler here lacks a header of its own");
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
    if (outcome.status && !status)
        skip_if_device_lacks(outcome.err);
    cr_assert_eq(outcome.status, status, "%s:%d: expected exit status %d, got %d: %s", file, line,
                 status, outcome.status, outcome.err);
    expect_parts(file, line, outcome.err, parts);
    return outcome;
}
