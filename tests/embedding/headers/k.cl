#include "common/inner.h"

#include <outer.h>

kernel void k(global int *x) {
    *x = outer() + MORE;
}
