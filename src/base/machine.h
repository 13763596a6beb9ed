/* What the machine shows of its GPUs, with no driver loaded. `root` is "", except in tests. */
#ifndef BASE_MACHINE_H
#define BASE_MACHINE_H

#include <anygpu/anygpu.h>

/* The finding lasts for the call only. */
typedef void (*FindingSink)(void *user, const ag_finding *finding);

/* Reports the PCI GPUs, the device nodes and the variables that mask cards. Returns "NVIDIA" or
 * "AMD" if there is such a GPU, else null. */
const char *machine_survey(const char *root, FindingSink add, void *user);

#endif
