/* Reads the resource report of NVIDIA's assembler, which both NVRTC and NVIDIA's OpenCL can log. */
#ifndef BASE_PTXAS_H
#define BASE_PTXAS_H

#include "base/name_index.h"

#include <stdint.h>

/* Above this level, ptxas 13.0 can merge the parts of a misaligned double into a wrong value. */
#define PTXAS_SAFE_LEVEL "1"

typedef struct PtxasReport {
    uint32_t registers;
    uint64_t shared_bytes;
    uint64_t stack_bytes;
} PtxasReport;

/* Notes where each kernel's report starts in the log. False if memory ran out. */
bool ptxas_index(const char *log, Arena *arena, NameIndex *reports);

/* All zeros if the log has no report on that kernel. */
PtxasReport ptxas_report(const char *log, const NameIndex *reports, const char *symbol);

/* The most threads that a block can have with that many registers each. */
uint64_t ptxas_max_threads(uint32_t registers);

/* Adds only the report's lines, which have nothing of the source but its functions' names. The
 * times are left out, so that a build repeats. */
void ptxas_keep_report(const char *log, Text *out);

/* Adds the log without the report, and with plain names for functions. */
void ptxas_strip(const char *log, Text *out);

#endif
