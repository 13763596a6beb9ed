/* A report as one HTML page, with no script and nothing to fetch. */
#include "base/embedded.h"
#include "cli/bench/report.h"
#include "cli/bench/workloads.h"

enum { HUES = 6 };

extern const EmbeddedFile page_files[];

/* All text from a report goes through here. */
static const char *escaped(const char *text) {
    Text out = {.arena = &memory};
    for (text = printable(text); *text; text++)
        text_printf(&out, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
    return text_string(&out);
}

static void add_legend(const Report *report, Text *out) {
    text_add(out, "<ul>\n");
    for (size_t i = 0; i < report->count; i++)
        text_printf(out, "<li class=\"hue%zu\"><b>%s</b> <bdi>%s</bdi><small>%s</small></li>\n",
                    i % HUES, escaped(run_label(report, i)), escaped(report->items[i].device),
                    escaped(run_description(&report->items[i])));
    text_add(out, "</ul>\n");
}

/* What the full width of a chart stands for. */
static double scale_of(const Report *report, const Result *row) {
    double most = 0;
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++) {
        const Result *result = result_like(run, row);
        most = is_measured(result) && result->median > most ? result->median : most;
        most = is_measured(result) && result->high > most ? result->high : most;
    }
    return most;
}

static void add_chart(const Report *report, const Result *row, Text *out) {
    const Workload *known = workload_named(row->name);
    double scale = scale_of(report, row);
    text_printf(out,
                "<section><h3>%s <small>%s, %s is better</small></h3><p class=\"soft\">%s</p>\n",
                escaped(row->name), escaped(row->unit), row->lower_is_better ? "lower" : "higher",
                known ? escaped(known->summary) : "");
    for (size_t i = 0; i < report->count; i++) {
        const Result *result = result_like(&report->items[i], row);
        const char *device = escaped(report->items[i].device);
        text_printf(
            out, "<div class=\"entry\"><span title=\"%s\">%s, <bdi>%s</bdi></span><b>%s</b></div>",
            device, escaped(run_label(report, i)), device,
            is_measured(result) ? figure_text(result->median)
            : result            ? escaped(result->status)
                                : "not run");
        if (is_measured(result))
            text_printf(
                out,
                "<div class=\"track hue%zu\"><div class=\"bar\" style=\"width:%.2f%%\"></div><div class=\"spread\" style=\"left:%.2f%%;width:%.2f%%\"></div></div>\n",
                i % HUES, result->median / scale * 100, result->low / scale * 100,
                (result->high - result->low) / scale * 100);
        else if (result)
            text_printf(out, "<small>%s</small>\n", escaped(result->reason));
    }
    text_add(out, "</section>\n");
}

static void add_row(const Report *report, const Result *row, Text *out) {
    const Result *best = report->count > 1 ? best_like(report, row) : NULL;
    text_printf(out, "<tr><th scope=\"row\">%s</th><td>%s</td>", escaped(row->name),
                escaped(row->unit));
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++) {
        const Result *result = result_like(run, row);
        text_printf(out, "<td%s>%s <small>%s</small></td>",
                    best && result == best ? " class=\"best\"" : "",
                    is_measured(result) ? figure_text(result->median)
                    : result            ? escaped(result->status)
                                        : "not run",
                    is_measured(result) ? escaped(spread_text(result)) : "");
    }
    text_add(out, "</tr>\n");
}

void add_page(const Report *report, Text *out) {
    Rows rows = report_rows(report);
    text_printf(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>anygpu bench</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>anygpu bench</h1>\n",
        embedded_find(page_files, "page.css"));
    add_legend(report, out);
    text_add(
        out,
        "<h2>Charts</h2>\n<p class=\"soft\">A bar is the median, and the line on it spans the quartiles. Each result was checked before it was timed.</p>\n<div class=\"charts\">\n");
    for (size_t row = 0; row < rows.count; row++)
        add_chart(report, rows.items[row], out);
    text_add(
        out,
        "</div>\n<h2>Table</h2>\n<div class=\"wide\"><table>\n<tr><th>Workload</th><th>Unit</th>");
    for (size_t i = 0; i < report->count; i++)
        text_printf(out, "<th scope=\"col\">%s</th>", escaped(run_label(report, i)));
    text_add(out, "</tr>\n");
    for (size_t row = 0; row < rows.count; row++)
        add_row(report, rows.items[row], out);
    text_add(out, "</table></div>\n</body>\n</html>\n");
}
