/* A call of an algorithm as a bundle stores it: its descriptor, with only the type and the place of
 * each buffer. That is in the public API's terms, so it holds for any device and any version. */
#ifndef ALGORITHMS_CALLS_H
#define ALGORITHMS_CALLS_H

#include "algorithms/call.h"
#include "core/bundles/bundle.h"

/* How a buffer's count goes with the size of the call. */
typedef enum Extent {
    EXTENT_MAIN,   /* it is that size */
    EXTENT_SECOND, /* it is a size of its own, as a table's or the segments' */
    EXTENT_ROOM,   /* it is enough for either */
    EXTENT_ONE,
    EXTENT_FIXED /* another count makes it another call, as for a histogram's bins */
} Extent;

typedef struct RecordedBuffer {
    ag_buffer *member; /* of the record's descriptor */
    Extent extent;
    ag_type type;
    size_t first_overlapping; /* among the record's buffers; it may be this one */
    bool is_inner;            /* it starts after its memory does */
    uint64_t count, offset, memory;
} RecordedBuffer;

enum { MAX_RECORDED_BUFFERS = MAX_NAMED + 8, MAX_RECORDED_REALS = 4 };

typedef struct CallRecord {
    const struct Algorithm *algorithm;
    union {
        ag_map_desc map;
        ag_fold_desc fold;
        ag_select_desc select;
        ag_sort_desc sort;
        ag_search_desc search;
        ag_move_desc move;
        ag_histogram_desc histogram;
        ag_random_desc random;
    } as;
    ag_buffer indices; /* ag_argsort's */
    ag_type map_type;  /* what ag_fold_map_type gives */

    size_t buffer_count, real_count;
    RecordedBuffer buffers[MAX_RECORDED_BUFFERS];
    double *reals[MAX_RECORDED_REALS];
} CallRecord;

/* Gives a zeroed record the function of that name, and a copy of its descriptor. */
ag_status record_start(const char *function, const void *desc, CallRecord *record);

/* For a record whose call has succeeded. */
ag_status record_write(Arena *arena, CallRecord *record, StoredCall *stored);

/* Fills a zeroed record. Its values are zeros, and its buffers' handles are left to the caller. */
ag_status record_read(Arena *arena, StoredCall stored, CallRecord *record);

/* Makes the call. */
ag_status record_run(CallRecord *record);

/* Whether the calling thread is within record_run. */
bool is_running_a_record(void);

#endif
