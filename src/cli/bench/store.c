/* A report as JSON. Users keep these files, so every format that was released must stay readable.
 */
#include "base/os.h"
#include "cli/bench/report.h"
#include "cli/json.h"

enum { FORMAT = 1, MAX_FILE_BYTES = 16 << 20, MAX_RESULTS = 100, MAX_RUNS = 200 };

/* A member of a JSON object, and where a struct has it. */
typedef struct Member {
    const char *key;
    JsonKind kind;
    unsigned offset;
    bool is_optional;
} Member;

static const Member run_members[] = {{"backend", JSON_STRING, offsetof(DeviceRun, backend)},
                                     {"index", JSON_NUMBER, offsetof(DeviceRun, index)},
                                     {"device", JSON_STRING, offsetof(DeviceRun, device)},
                                     {"vendor", JSON_STRING, offsetof(DeviceRun, vendor)},
                                     {"type", JSON_STRING, offsetof(DeviceRun, type)},
                                     {"driver", JSON_STRING, offsetof(DeviceRun, driver)},
                                     {"anygpu", JSON_STRING, offsetof(DeviceRun, version)},
                                     {"date", JSON_STRING, offsetof(DeviceRun, date)},
                                     {"quick", JSON_BOOL, offsetof(DeviceRun, is_quick)},
                                     {"source", JSON_STRING, offsetof(DeviceRun, source), true},
                                     {0}};

static const Member result_members[] = {
    {"name", JSON_STRING, offsetof(Result, name)},
    {"unit", JSON_STRING, offsetof(Result, unit)},
    {"lower_is_better", JSON_BOOL, offsetof(Result, lower_is_better)},
    {"status", JSON_STRING, offsetof(Result, status)},
    {"reason", JSON_STRING, offsetof(Result, reason), true},
    {0}};

static const Member figure_members[] = {{"size", JSON_NUMBER, offsetof(Result, size)},
                                        {"samples", JSON_NUMBER, offsetof(Result, samples)},
                                        {"median", JSON_NUMBER, offsetof(Result, median)},
                                        {"low", JSON_NUMBER, offsetof(Result, low)},
                                        {"high", JSON_NUMBER, offsetof(Result, high)},
                                        {0}};

static void add_members(const Member *members, const void *object, const char *separator,
                        Text *out) {
    for (const Member *member = members; member->key; member++, separator = ", ") {
        const void *place = (const char *)object + member->offset;
        if (member->is_optional && !**(const char *const *)place)
            continue;
        text_printf(out, "%s\"%s\": ", separator, member->key);
        if (member->kind == JSON_STRING)
            text_add_json(out, *(const char *const *)place);
        else if (member->kind == JSON_BOOL)
            text_add(out, *(const bool *)place ? "true" : "false");
        else
            text_printf(out, "%.12g", *(const double *)place);
    }
}

void add_report_json(const Report *report, Text *out) {
    text_printf(out, "{\"format\": %d, \"runs\": [", FORMAT);
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++) {
        add_members(run_members, run, run == report->items ? "\n  {" : ",\n  {", out);
        text_add(out, ", \"results\": [");
        for (const Result *result = run->results.items; result < LIST_END(run->results); result++) {
            add_members(result_members, result,
                        result == run->results.items ? "\n    {" : ",\n    {", out);
            if (is_measured(result))
                add_members(figure_members, result, ", ", out);
            text_add(out, "}");
        }
        text_add(out, "\n  ]}");
    }
    text_add(out, "\n]}\n");
}

static const Json *require(const char *where, const Json *object, const char *key, JsonKind kind) {
    static const char *const kinds[] = {[JSON_BOOL] = "true or false",
                                        [JSON_NUMBER] = "a number",
                                        [JSON_STRING] = "a string",
                                        [JSON_ARRAY] = "an array"};
    const Json *member = json_member(object, key, kind);
    if (!member)
        fail("%s is not from 'anygpu bench --json': \"%s\" should be %s", where, key, kinds[kind]);
    return member;
}

static void read_members(const char *where, const Json *object, const Member *members, void *into) {
    for (const Member *member = members; member->key; member++) {
        void *place = (char *)into + member->offset;
        if (member->is_optional && !json_member(object, member->key, member->kind))
            continue;
        const Json *value = require(where, object, member->key, member->kind);
        if (member->kind == JSON_STRING)
            *(const char **)place = value->string;
        else if (member->kind == JSON_BOOL)
            *(bool *)place = value->number != 0;
        else
            *(double *)place = value->number;
    }
}

static void read_result(const char *where, const Json *object, DeviceRun *run) {
    Result result = {"", "", "", ""};
    read_members(where, object, result_members, &result);
    if (result_like(run, &result))
        fail("%s is a second result for '%s'", where, printable(result.name));
    if (is_measured(&result)) {
        read_members(where, object, figure_members, &result);
        if (!(result.median > 0 && result.low >= 0 && result.low <= result.high))
            fail(
                "%s has figures that no run gives: the median must be above 0, and \"low\" from 0 to \"high\"",
                where);
    }
    LIST_PUSH(&memory, run->results, result);
}

void read_report(const char *path, Report *report) {
    Text text = {.arena = &memory};
    Json root;
    int error = os_read_file(path, MAX_FILE_BYTES, &text);
    if (error)
        fail("can't read %s: %s", path, strerror(error));
    const char *problem = json_parse(&memory, &text, &root);
    if (problem)
        fail("can't read %s: %s", path, problem);
    double format = require(path, &root, "format", JSON_NUMBER)->number;
    if (format != FORMAT)
        fail("%s has format %g, and this anygpu reads %d; a newer one may read it", path, format,
             FORMAT);
    const Json *runs = require(path, &root, "runs", JSON_ARRAY);
    for (size_t i = 0; i < runs->items.count; i++) {
        const char *where = arena_printf(&memory, "%s: runs[%zu]", path, i);
        DeviceRun run = {.source = last_component(path)};
        read_members(where, &runs->items.items[i], run_members, &run);
        const Json *results = require(where, &runs->items.items[i], "results", JSON_ARRAY);
        for (size_t j = 0; j < results->items.count && j <= MAX_RESULTS; j++)
            read_result(arena_printf(&memory, "%s.results[%zu]", where, j),
                        &results->items.items[j], &run);
        LIST_PUSH(&memory, *report, run);
        if (results->items.count > MAX_RESULTS || report->count > MAX_RUNS)
            fail("%s passes the limit of %d runs, each of %d results", where, MAX_RUNS,
                 MAX_RESULTS);
    }
}
