/* Stands in front of the C library's allocator, for the calls that anygpu and its plugins make. */
#ifndef TESTS_FAULTS_HEAP_H
#define TESTS_FAULTS_HEAP_H

#include <stddef.h>

extern long allocations_to_failure; /* if positive, that allocation from now fails */

/* Starts to watch the parts of anygpu that are loaded by now, on this thread. */
void heap_watch(void);

size_t heap_live_blocks(void);

#endif
