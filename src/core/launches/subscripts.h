/* For the checked mode: the host's side of the records in lang/subscripts.h. */
#ifndef CORE_LAUNCHES_SUBSCRIPTS_H
#define CORE_LAUNCHES_SUBSCRIPTS_H

#include "core/launches/reach.h"

/* Gives the program's records the bounds of these arguments. */
void subscripts_bound(const Kernel *kernel, const Reach *of_args, SubscriptRecord *records);

/* Fails for the first subscript with that access whose record has a bad index. */
ag_status subscripts_examine(const Kernel *kernel, const Reach *of_args,
                             const SubscriptRecord *records, Access access);

#endif
