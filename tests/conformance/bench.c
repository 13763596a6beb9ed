/* anygpu bench and ANYGPU_TRACE, on the device. */
#include "cli/json.h"
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

TestSuite(bench, .init = enter_folder, .fini = leave_folder);
TestSuite(trace, .init = enter_folder, .fini = leave_folder);

static Json parsed(const char *path) {
    Json json;
    Text text = read_file(path);
    const char *problem = json_parse(&scratch, &text, &json);
    cr_assert_null(problem, "%s: %s", path, problem);
    return json;
}

static const Json *member(const Json *object, const char *key, JsonKind kind) {
    const Json *found = json_member(object, key, kind);
    cr_assert_not_null(found, "there is no '%s'", key);
    return found;
}

#define NUMBER(object, key) member(object, key, JSON_NUMBER)->number
#define STRING(object, key) member(object, key, JSON_STRING)->string

Test(bench, checks_and_times_every_workload_and_reads_its_own_file) {
    open_device();
    cr_assert(
        !strchr(SUCCEEDS("ANYGPU_DEVICE=%s:%u anygpu bench --quick --json --html page.html >a.json",
                         device->backend, device->index)
                    .err,
                '\r'));
    Json report = parsed("a.json");
    const Json *runs = member(&report, "runs", JSON_ARRAY);
    cr_assert(NUMBER(&report, "format") == 1 && runs->items.count == 1);
    cr_assert_str_eq(STRING(runs->items.items, "device"), device->name);
    const Json *results = member(runs->items.items, "results", JSON_ARRAY);
    cr_assert_eq(results->items.count, 18);
    for (const Json *r = results->items.items; r < LIST_END(results->items); r++)
        if (device->has_fp64 || !equal(STRING(r, "name"), "fp64"))
            cr_assert(equal(STRING(r, "status"), "ok") && NUMBER(r, "samples") >= 5 &&
                          NUMBER(r, "low") > 0 && NUMBER(r, "low") <= NUMBER(r, "median") &&
                          NUMBER(r, "median") <= NUMBER(r, "high"),
                      "%s", STRING(r, "name"));
    CONTAINS(read_file("page.html").data, "<h3>nbody", "class=\"bar\"");
    SUCCEEDS(
        "anygpu bench --compare a.json --json | sed 's/, \"source\": \"a.json\"//' | cmp - a.json");
    close_device();
}

/* The spans, as "category name bytes" and a semicolon each. */
static const char *spans_of(const Json *events, double *slow_seconds) {
    Text spans = {.arena = &scratch};
    double track = 0;
    double free_at = 0;
    for (const Json *event = events->items.items; event < LIST_END(events->items); event++) {
        if (equal(STRING(event, "ph"), "M"))
            continue;
        const Json *args = json_member(event, "args", JSON_OBJECT);
        text_printf(&spans, "%s %s %g;", STRING(event, "cat"), STRING(event, "name"),
                    args ? NUMBER(args, "bytes") : 0);
        cr_assert(NUMBER(event, "tid") != track || NUMBER(event, "ts") > free_at - 0.01,
                  "%s overlaps", spans.data);
        track = NUMBER(event, "tid");
        free_at = NUMBER(event, "ts") + NUMBER(event, "dur");
        if (equal(STRING(event, "name"), "k"))
            *slow_seconds = NUMBER(event, "dur") * 1e-6;
    }
    return text_string(&spans);
}

Test(trace, has_builds_copies_and_kernels_with_their_times_after_any_wait) {
    ag_graph graph;
    ag_grid grid = ag_items(1);
    double traced = 0;
    double timed;
    setenv("ANYGPU_TRACE", "trace.json", 1);
    open_device();
    ag_kernel quick = kernel_of(
        AG_PROGRAM(.path = "\"odd\"\n.cl", .source = "kernel void quick(global uint *x) { ++*x; }"),
        "quick");
    ag_kernel slow = slow_kernel();
    ag_buffer x = buffer_of(AG_U32, 2, (uint32_t[]){1, 2});
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(ag_queue_fill(grid.queue, x, 0, 1, &(uint32_t){0}));
    OK(AG_LAUNCH(quick, grid, x));
    OK(ag_graph_replay(graph, default_queue()));
    ag_event start = event_on(default_queue());
    OK(AG_LAUNCH(slow, ag_items(1), x, SLOW_STEPS));
    OK(ag_event_elapsed(start, event_on(default_queue()), &timed));
    Json events = parsed("trace.json");
    cr_assert_str_eq(
        spans_of(&events, &traced),
        "build \"odd\"\n.cl 0;build source 0;copy write 8;copy fill 4;kernel quick 0;kernel k 0;");
    cr_assert(traced > 1e-4 && traced < timed + 1e-5, "%g s within %g", traced, timed);
    CONTAINS(STRING(member(events.items.items, "args", JSON_OBJECT), "name"), device->name);
    HOLDS(x, uint32_t, slow_result(1), 2);
    close_device();
}

Test(trace, keeps_every_launch_of_a_long_run_and_may_be_named_by_the_process) {
    setenv("ANYGPU_TRACE", "missing/t.json", 1);
    FAILS(ag_context_create(NULL, &gpu), AG_ERROR_FILE, "ANYGPU_TRACE", "missing/t.json");
    setenv("ANYGPU_TRACE", "t%p.json", 1);
    open_device();
    ag_kernel kernel = kernel_from("kernel void k() {}");
    for (int i = 0; i < 2500; i++)
        OK(AG_LAUNCH(kernel, ag_items(1)));
    close_device();
    cr_assert_str_eq(SUCCEEDS("grep -c '\"cat\": \"kernel\"' t%d.json", getpid()).out, "2500\n");
}
