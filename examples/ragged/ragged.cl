#include "row.h"

/* Each group takes one row. */
kernel void twice(global const Row *rows) {
    Row row = rows[get_group_id(0)];
    for (int i = get_local_id(0); i < row.length; i += get_local_size(0))
        row.values[i] *= 2;
}
