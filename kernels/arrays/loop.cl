/* Works out one formula for each element of some arrays. python/anygpu/_loops.py writes these
 * first:
 *
 *   PARAMETERS              the arrays, as NAME_memory, and the formula's other values
 *   INPUTS(X), RESULTS(X)   X(name, type, number) for each array that is read, or written
 *   POINTERS(X)             the same for each of whose element the formula gets the address
 *   FORMULA                 statements that set the results. They see the flat index `i` too.
 *   ARRAYS, MAX_RANK, GROUP, ROWS
 *
 * A result may be one of the inputs, but overlaps them in no other way. */

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define EACH(i, n) _Pragma("unroll") for (uint i = 0; i < (n); i++)
#define DECLARE(name, type, number) type name;

#define DECLARE_ROWS(name, type, number) type name##_rows[ROWS];
#define LOAD_ROW(name, type, number) name##_rows[row] = ((global const type *)name##_memory)[i];
#define TAKE_ROW(name, type, number) type name = name##_rows[row];
#define POINT_AT_ROW(name, type, number) global type *name = (global type *)name##_memory + i;
#define STORE_ROW(name, type, number) ((global type *)name##_memory)[i] = name;

/* For arrays of one shape in C order. A work-item loads all its elements before it stores the
 * first, so that more are in flight. */
KERNEL flat(ulong count PARAMETERS) {
    ulong top = (ulong)get_group_id(0) * (GROUP * ROWS) + get_local_id(0);
    INPUTS(DECLARE_ROWS)
    EACH(row, ROWS) {
        ulong i = top + row * GROUP;
        if (i < count) {
            INPUTS(LOAD_ROW)
        }
    }
    EACH(row, ROWS) {
        ulong i = top + row * GROUP;
        if (i < count) {
            INPUTS(TAKE_ROW)
            POINTERS(POINT_AT_ROW)
            RESULTS(DECLARE)
            FORMULA;
            RESULTS(STORE_ROW)
        }
    }
}

/* The last axis comes first, and strides are in bytes. */
typedef struct {
    long starts[ARRAYS];
    struct Axis {
        ulong length;
        long strides[ARRAYS];
    } axes[MAX_RANK];
} Walk;

#define ELEMENT(name, type, number) \
    (*(global type *)((global uchar *)name##_memory + places[number]))
#define LOAD(name, type, number) type name = ELEMENT(name, type, number);
#define POINT_AT(name, type, number) global type *name = &ELEMENT(name, type, number);
#define STORE(name, type, number) ELEMENT(name, type, number) = name;

KERNEL strided(ulong count, Walk walk PARAMETERS) {
    ulong i = (ulong)get_group_id(0) * GROUP + get_local_id(0);
    if (i >= count)
        return;
    long places[ARRAYS];
    EACH(array, ARRAYS)
    places[array] = walk.starts[array];
    ulong rest = i;
    EACH(axis, MAX_RANK) {
        if (rest) {
            ulong length = walk.axes[axis].length;
            ulong rows = rest < length ? 0 : rest / length;
            EACH(array, ARRAYS)
            places[array] += (long)(rest - rows * length) * walk.axes[axis].strides[array];
            rest = rows;
        }
    }
    INPUTS(LOAD)
    POINTERS(POINT_AT)
    RESULTS(DECLARE)
    FORMULA;
    RESULTS(STORE)
}
