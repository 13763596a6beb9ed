/* anygpu bench --compare, which needs no device. */
#include "support/support.h"

#define RUN(device, results)                                                                                                                                             \
    "{\"backend\": \"opencl\", \"index\": 0, \"device\": \"" device                                                                                                      \
    "\", \"vendor\": \"V\", \"type\": \"gpu\", \"driver\": \"1.0\", \"anygpu\": \"0.1.0\", \"date\": \"2026-01-02T03:04:05Z\", \"quick\": false, \"results\": [" results \
    "]}"
#define FILE_OF(runs) "{\"format\": 1, \"runs\": [" runs "]}"
#define RESULT(name, median)                                                                                                   \
    "{\"name\": \"" name                                                                                                       \
    "\", \"unit\": \"GB/s\", \"lower_is_better\": false, \"status\": \"ok\", \"size\": 8, \"samples\": 5, \"median\": " median \
    ", \"low\": 90, \"high\": 110}"

static void set_up(void) {
    enter_folder();
    write_file("a.json", FILE_OF(RUN("Alpha", RESULT("upload", "100"))));
}

TestSuite(reports, .init = set_up, .fini = leave_folder);

/* This is format 1 as it is stored. It must stay readable. */
Test(reports, are_merged_side_by_side_with_every_row_of_each) {
    write_file(
        "other/b.json",
        "\xef\xbb\xbf" FILE_OF(RUN(
            "B\\u00e9ta \\ud83d\\ude00",
            RESULT("novel", "1e2") ",\r\n" RESULT(
                "upload",
                "2000") ","
                        "{\"name\": \"fp64\", \"unit\": \"GFLOP/s\", \"lower_is_better\": false, \"status\": \"skipped\", \"reason\": \"none\", \"later\": [null]}")));
    const char *table = SUCCEEDS("anygpu bench --compare a.json other/b.json").out;
    CONTAINS(table, "A opencl:0  Alpha (V, driver 1.0, 2026-01-02, from a.json)\n",
             "B opencl:0  Béta 😀 (", "B opencl:0, fp64: none\n");
    CONTAINS(table, "\nupload  GB/s            100   ±10%        2000    ±0%\n",
             "\nnovel   GB/s              -                100   ±10%\n",
             "\nfp64    GFLOP/s           -            skipped\n");
    cr_assert_str_eq(
        SUCCEEDS(
            "anygpu bench --json --compare a.json other/b.json >c.json && anygpu bench --compare c.json")
            .out,
        table);
}

Test(reports, outside_text_stays_text_in_the_page_and_on_the_terminal) {
    write_file("<i>.json",
               FILE_OF(RUN("<script>\\\"'&\\u001b[2J\\u009b %s", RESULT("</h3><img>", "100"))));
    cr_assert(!strpbrk(SUCCEEDS("anygpu bench --compare a.json '<i>.json' --html page.html").out,
                       "\x1b\x9b"));
    const char *page = read_file("page.html").data;
    CONTAINS(page, "&#60;script&#62;&#34;&#39;&#38; [2J  %s", "&#60;/h3&#62;&#60;img&#62;",
             "from &#60;i&#62;.json", "width:90.91%");
    cr_assert(!strstr(page, "<script") && !strstr(page, "<img") && !strstr(page, "<i>") &&
              !strstr(page, "//"));
}

Test(reports, a_file_that_is_none_is_refused_with_the_place) {
    static const char *const cases[][2] = {
        {"", "line 1: it ends too soon"},
        {"{\n\"format\": 1,\n}", "line 3: a name and a colon"},
        {"{\"format\": 1e999}", "too large"},
        {"{\"a\": \"\\x\"}", "bad escape"},
        {"{} {}", "more follows"},
        {"\xff\xfe{", "UTF-16"},
        {"[]", "\"format\" should be a number"},
        {"{\"format\": 2}", "has format 2, and this anygpu reads 1"},
        {FILE_OF("{}"), "runs[0] is not from 'anygpu bench --json': \"backend\""},
        {FILE_OF(RUN("B", RESULT("x", "\"fast\""))), "results[0] is not from"},
        {FILE_OF(RUN("B", RESULT("x", "0"))), "the median must be above 0"},
        {FILE_OF(RUN("B", RESULT("x", "100") "," RESULT("x", "100"))), "a second result for 'x'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("b.json", cases[i][0]);
        cr_assert_str_empty(
            EXITS("anygpu bench --compare a.json b.json", 1, "b.json", cases[i][1]).out);
    }
    EXITS("printf %0100000d 0 | tr 0 [ >b.json; anygpu bench --compare b.json", 1,
          "nested too deeply");
    EXITS("anygpu bench --compare absent.json", 1, "absent.json: No such file");
}

Test(reports, the_page_loses_neither_figures_nor_an_input_nor_a_link) {
    CONTAINS(EXITS("anygpu bench --compare a.json --html absent/page.html", 1,
                   "can't write absent/page.html")
                 .out,
             "upload");
    EXITS("anygpu bench --compare a.json --html ./a.json", 2, "would overwrite");
    SUCCEEDS(
        "ln -s real.html link && anygpu bench --compare a.json --html link && test -L link && grep -q Alpha real.html");
}
