/* Notes which algorithms an application calls, for a bundle to carry. */
#ifndef ALGORITHMS_RECORD_H
#define ALGORITHMS_RECORD_H

#include <anygpu/anygpu.h>

/* Starts each public algorithm. While calls are being recorded, record_call makes this one. `extra`
 * is null, or points to ag_argsort's indices or to ag_fold_map_type's result. */
#define RECORD_INSTEAD(desc, extra)                    \
    do {                                               \
        if (is_recording() && (desc))                  \
            return record_call(__func__, desc, extra); \
    } while (0)

/* False within record_call, so the calls that algorithms make of each other aren't recorded. */
bool is_recording(void);

ag_status record_call(const char *function, const void *desc, void *extra);

#endif
