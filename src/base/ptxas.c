#include "base/ptxas.h"

#include <stdlib.h>

static const char entry_mark[] = "Compiling entry function '";

/* The number just before the first `label` in so many bytes, else 0. */
static uint64_t number_before(const char *from, size_t bytes, const char *label) {
    const char *at = memmem(from, bytes, label, strlen(label));
    if (!at)
        return 0;
    while (at > from && is_digit(at[-1]))
        at--;
    return strtoull(at, NULL, 10);
}

bool ptxas_index(const char *log, Arena *arena, NameIndex *reports) {
    for (const char *at = log; (at = strstr(at, entry_mark));) {
        at += strlen(entry_mark);
        name_index_add(reports, arena, at, strcspn(at, "'"), (size_t)(at - log));
    }
    return name_index_sort(reports);
}

PtxasReport ptxas_report(const char *log, const NameIndex *reports, const char *symbol) {
    size_t offset = 0;
    if (!name_index_find(reports, symbol, &offset))
        return (PtxasReport){0};
    const char *at = log + offset;
    const char *next = strstr(at, entry_mark);
    size_t bytes = next ? (size_t)(next - at) : strlen(at);
    return (PtxasReport){(uint32_t)number_before(at, bytes, " registers"),
                         number_before(at, bytes, " bytes smem"),
                         number_before(at, bytes, " bytes stack frame")};
}

uint64_t ptxas_max_threads(uint32_t registers) {
    /* Four schedulers have 16384 registers each, and hand them to warps in units of 256. */
    uint64_t per_warp = ((uint64_t)registers * 32 + 255) / 256 * 256;
    uint64_t threads = per_warp ? 16384 / per_warp * 4 * 32 : 1024;
    return threads < 1024 ? threads : 1024;
}

/* Adds a line of ptxas's with the plain name of the function that it quotes, as k for '_Z1kPf'. */
static void add_demangled(const char *line, size_t length, Text *out) {
    const char *quote = memmem(line, length, "'_Z", strlen("'_Z"));
    const char *end = quote ? memchr(quote + 1, '\'', (size_t)(line + length - quote - 1)) : NULL;
    const char *name = NULL;
    size_t name_length = 0;
    bool is_nested = end && quote[3] == 'N';
    for (const char *at = end ? quote + 3 + strspn(quote + 3, "NL") : "";
         is_digit(*at) && (!name || is_nested); at = name + name_length) {
        name_length = strtoul(at, NULL, 10);
        name = at + strspn(at, "0123456789");
        name_length = name_length < (size_t)(end - name) ? name_length : (size_t)(end - name);
    }
    if (name)
        text_printf(out, "%.*s%.*s%.*s", (int)(quote + 1 - line), line, (int)name_length, name,
                    (int)(line + length - end), end);
    else
        text_append(out, line, length);
}

static bool is_of_report(const char *line) {
    return starts_with(line, "ptxas info") || starts_with(line, "ptxas      ");
}

void ptxas_keep_report(const char *log, Text *out) {
    for (size_t length; *log; log += length + (log[length] == '\n')) {
        length = strcspn(log, "\n");
        if (is_of_report(log) && !memmem(log, length, "Compile time", strlen("Compile time")))
            text_printf(out, "%.*s\n", (int)length, log);
    }
}

void ptxas_strip(const char *log, Text *out) {
    for (size_t length; *log; log += length) {
        length = strcspn(log, "\n");
        bool noise = !length || is_of_report(log) || starts_with(log, "(): Warning: Function ");
        length += log[length] == '\n';
        if (!noise && starts_with(log, "ptxas"))
            add_demangled(log, length, out);
        else if (!noise)
            text_append(out, log, length);
    }
}
