/* What the surrounding application may do. */
#include "support/support.h"

#include <locale.h>
#include <stdlib.h>

TestSuite(application, .init = enter_folder, .fini = leave_folder);

Test(application, a_locale_with_decimal_commas_has_no_effect) {
    if (shell("localedef -i de_DE -f UTF-8 ./de_DE").status)
        cr_skip_test("the locale de_DE can't be made; Debian's package is locales");
    setenv("LOCPATH", ".", 1);
    cr_assert(setlocale(LC_ALL, "de_DE") && equal(formatted("%.1f", 0.5), "0,5"));
    open_device();
    EACH_LANGUAGE(language) {
        ag_buffer x = zeros(AG_F32, 1);
        const char *source =
            "KERNEL void k(GLOBAL float *x, float y) { enum { N = (int)2.75e1 }; *x = N + 0.25f + y; }";
        OK(AG_LAUNCH(kernel_of(in_language(language, AG_PROGRAM(.source = source)), "k"),
                     ag_items(1), x, 0.5));
        HOLDS(x, float, 27.75F);
    }
    close_device();
}

Test(application, objects_may_be_freed_from_atexit) {
    cr_assert_str_empty(SUCCEEDS("frees-at-exit").err);
}
