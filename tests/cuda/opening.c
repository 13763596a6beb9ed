#include "cuda/standin.h"
#include "support/support.h"

#include <stdlib.h>

void open_standin(void) {
    clear_choice();
    open_target();
    close_device();
    setenv("ANYGPU_BACKEND", "cuda", 1);
    open_device();
    cr_assert_str_eq(device->name, "Stand-in Alpha");
}
