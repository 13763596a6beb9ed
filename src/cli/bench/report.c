/* Lines results up, and writes them as a table. */
#include "cli/bench/report.h"

static bool are_alike(const Result *a, const Result *b) {
    return equal(a->name, b->name) && equal(a->unit, b->unit);
}

Rows report_rows(const Report *report) {
    Rows rows = {0};
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++) {
        for (const Result *result = run->results.items; result < LIST_END(run->results); result++) {
            size_t row = 0;
            while (row < rows.count && !are_alike(rows.items[row], result))
                row++;
            if (row == rows.count)
                LIST_PUSH(&memory, rows, result);
        }
    }
    return rows;
}

const Result *result_like(const DeviceRun *run, const Result *row) {
    for (const Result *result = run->results.items; result < LIST_END(run->results); result++)
        if (are_alike(result, row))
            return result;
    return NULL;
}

const Result *best_like(const Report *report, const Result *row) {
    const Result *best = NULL;
    for (const DeviceRun *run = report->items; run < LIST_END(*report); run++) {
        const Result *result = result_like(run, row);
        if (is_measured(result) &&
            (!best || (result->median < best->median) == row->lower_is_better))
            best = result;
    }
    return best;
}

const char *run_label(const Report *report, size_t index) {
    const DeviceRun *run = &report->items[index];
    const char *round = index < 26 ? "" : arena_printf(&memory, "%zu", index / 26);
    return arena_printf(&memory, "%c%s %s:%.0f", (int)('A' + index % 26), round, run->backend,
                        run->index);
}

const char *run_description(const DeviceRun *run) {
    return arena_printf(&memory, "%s, driver %s, %.10s%s%s%s", run->vendor, run->driver, run->date,
                        run->is_quick ? ", quick" : "", *run->source ? ", from " : "", run->source);
}

const char *figure_text(double value) {
    if (value >= 1e9 || value < 0.01)
        return arena_printf(&memory, "%.3g", value);
    return arena_printf(&memory, "%.*f", (value < 100) + (value < 10) + (value < 1), value);
}

const char *spread_text(const Result *result) {
    double spread = 50 * (result->high - result->low) / result->median;
    return arena_printf(&memory, "±%.0f%%", spread < 999 ? spread : 999);
}

static const char *cell_text(const Result *result) {
    return is_measured(result)
               ? arena_printf(&memory, "%s %7s", figure_text(result->median), spread_text(result))
               : arena_printf(&memory, "%s %6s", result ? result->status : "-", "");
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

/* Each line has a name, a unit and the runs. */
static void add_grid(const char *const *cells, size_t lines, size_t columns, Text *out) {
    size_t *widths = ARENA_ARRAY(&memory, size_t, columns);
    for (size_t i = 0; i < lines * columns; i++)
        if (width_of(cells[i]) > widths[i % columns])
            widths[i % columns] = width_of(cells[i]);
    for (size_t i = 0; i < lines * columns; i++) {
        size_t column = i % columns;
        int padding = (int)(widths[column] - width_of(cells[i]));
        text_printf(out, "%*s%s%*s", column < 2 ? 0 : padding, "", cells[i],
                    column < 2 ? padding + 2 : 2, "");
        while (column + 1 == columns && out->length && out->data[out->length - 1] == ' ')
            out->length--;
        text_add(out, column + 1 == columns ? "\n" : "");
    }
}

void add_table(const Report *report, Text *out) {
    Rows rows = report_rows(report);
    Strings cells = {0};
    Text notes = {.arena = &memory};
    LIST_PUSH(&memory, cells, "");
    LIST_PUSH(&memory, cells, "");
    for (size_t i = 0; i < report->count; i++) {
        const char *label = printable(run_label(report, i));
        text_printf(out, "%-11s %s (%s)\n", label, printable(report->items[i].device),
                    printable(run_description(&report->items[i])));
        LIST_PUSH(&memory, cells, arena_printf(&memory, "%s %6s", label, ""));
    }
    for (size_t row = 0; row < rows.count; row++) {
        LIST_PUSH(&memory, cells, printable(rows.items[row]->name));
        LIST_PUSH(&memory, cells, printable(rows.items[row]->unit));
        for (size_t i = 0; i < report->count; i++) {
            const Result *result = result_like(&report->items[i], rows.items[row]);
            LIST_PUSH(&memory, cells, printable(cell_text(result)));
            if (result && !is_measured(result))
                text_printf(&notes, "%s\n",
                            printable(arena_printf(&memory, "%s, %s: %s", run_label(report, i),
                                                   result->name, result->reason)));
        }
    }
    text_add(out, "\n");
    add_grid(cells.items, rows.count + 1, report->count + 2, out);
    text_printf(
        out,
        "\nMedians, with half the distance between the quartiles. Lower is better for times (us), and higher for the rest.\n%s",
        text_string(&notes));
}
