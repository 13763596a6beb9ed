/* For the checked mode: the places where a kernel's own body indexes one of its pointer parameters,
 * and the records through which it tells of an index that is out of bounds. */
#ifndef LANG_SUBSCRIPTS_H
#define LANG_SUBSCRIPTS_H

#include <stdint.h>

typedef enum SubscriptMode {
    SUBSCRIPTS_IGNORED,
    SUBSCRIPTS_LISTED,
    /* Each kernel that has any also gets a last parameter, RECORDS_PARAMETER: a buffer with one
     * record for each of the program's subscripts. */
    SUBSCRIPTS_CHECKED
} SubscriptMode;

#define RECORDS_PARAMETER "__ag_records"

/* ACCESS_USED where the tokens around it don't tell. */
typedef enum Access { ACCESS_USED, ACCESS_READ, ACCESS_WRITTEN } Access;

typedef struct Subscript {
    const char *parameter, *file;
    uint32_t line;
    Access access;
} Subscript;

/* A greater distance counts as MOST_DISTANCE. */
#define MOST_DISTANCE (UINT32_MAX - 1)
#define NO_DISTANCE UINT32_MAX

/* Matches kernels/library/subscript.cl. */
typedef struct SubscriptRecord {
    int64_t first, end;    /* of the good indices */
    int64_t element_bytes; /* if the kernel's are of another size, all indices pass */
    int64_t harmless;      /* the index that stands in for a bad one */
    /* Of the bad ones past the end, and of those before the start; 0 is next to the good ones. */
    struct {
        uint32_t nearest, farthest;
    } distances[2];
} SubscriptRecord;

#endif
