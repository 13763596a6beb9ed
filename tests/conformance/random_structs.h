/* Makes random structs, each both as a description and as a declaration for either language. The
 * offsets are worked out here, apart from the library. */
#ifndef TESTS_RANDOM_STRUCTS_H
#define TESTS_RANDOM_STRUCTS_H

#include "support/support.h"

enum { FAMILY = 5, MAX_FIELDS = 6 };

typedef struct Member {
    const char *name;
    const char *base; /* as the declaration spells it */
    bool is_pointer;
    size_t rank, shape[3];
    size_t alignment; /* from an attribute, else 0 */
    size_t offset;
    bool is_left_out;
} Member;

typedef enum Packing { NATURAL, PACKED, PACKED_TO_2 } Packing;

typedef struct Sample {
    const char *name;

    size_t alignment; /* from an attribute, else 0 */
    size_t member_count;
    Member members[MAX_FIELDS];
    Packing packing;
    unsigned needs; /* a bit for each of the family that it leads to, itself included */
    size_t leaf_count;
    ag_type type;
} Sample;

/* Each may hold, or point to, those before it. A left-out member is in the declaration only. */
void make_family(Sample family[FAMILY], bool leaves_out);

/* Declares those in `needs`, with `changed` in place of the one of its name, unless null. */
const char *declare_samples(const Sample family[FAMILY], unsigned needs, const Sample *changed);

enum { MUTATIONS = 7 };

/* False if that kind of mutation doesn't apply to the member. */
bool mutate(Sample *sample, size_t member, int kind);

#endif
