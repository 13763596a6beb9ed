/* anygpu doctor */
#include "cli/cli.h"

#include <stdio.h>

static void add_json(const ag_finding *finding, bool is_first, Text *out) {
    const char *const strings[][2] = {{"area", finding->area},
                                      {"subject", finding->subject},
                                      {"detail", finding->detail},
                                      {"fix", finding->fix}};
    text_printf(out, "%s\n  {\"fault\": %s", is_first ? "" : ",", finding->fix ? "true" : "false");
    for (size_t i = 0; i < COUNT_OF(strings) && strings[i][1]; i++) {
        text_printf(out, ", \"%s\": ", strings[i][0]);
        text_add_json(out, strings[i][1]);
    }
    text_add(out, "}");
}

static void add_row(const ag_finding *finding, Text *out) {
    text_printf(out, "%-5s %-8s %s: %s\n", finding->fix ? "FAULT" : "", finding->area,
                finding->subject, finding->detail);
    if (finding->fix)
        text_printf(out, "%14s Fix: %s\n", "", finding->fix);
}

void command_doctor(const Options *options) {
    const ag_report *report;
    Text out = {.arena = &memory};
    check(ag_doctor((double)options->seconds, &report));
    bool is_healthy = report->is_healthy;
    for (size_t i = 0; i < report->finding_count; i++) {
        if (options->json)
            add_json(report->findings[i], !i, &out);
        else
            add_row(report->findings[i], &out);
    }
    ag_report_free(report);
    if (options->json)
        printf("{\"healthy\": %s, \"findings\": [%s\n]}\n", is_healthy ? "true" : "false",
               text_string(&out));
    else
        fputs(text_string(&out), stdout);
    if (!is_healthy)
        fail("no device works, or the machine has a GPU and only its CPU does");
}
