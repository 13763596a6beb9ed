/* The algorithms that a bundle has brought to a context. */
#ifndef CORE_BUNDLES_CARGO_H
#define CORE_BUNDLES_CARGO_H

#include "core/bundles/bundle.h"

/* It doesn't change once the application has the context. */
typedef struct Cargo {
    Bundle bundle;
    Edition *edition; /* whose algorithms suit the device; or null */
    /* The context's device as the algorithms see it: with the limits that the edition was built
     * for, so that they ask for the same sources. */
    ag_device_info device;
    /* Null, except while a bundle is being built. This context then compiles what the edition
     * lacks, which goes into `arena`. */
    Context *packer;
    Arena *arena;
    ag_status packer_status; /* of its last failure */
    ag_plugin mute;          /* the context's plugin then, which must last as long as it does */
} Cargo;

/* The caller frees the cargo, whether or not this succeeds. */
ag_status cargo_open(const ag_bundle_desc *desc, Cargo **cargo);

/* Null does nothing. */
void cargo_free(Cargo *cargo);

/* A Cover's question: whether the cargo's bundle has a binary that the device runs. */
bool cargo_covers(const void *cargo, const ag_plugin *plugin, const ag_device_info *device);

/* Chooses the edition, and lets go of a bundle that has no algorithms. */
void cargo_settle(Context *context);

static inline const ag_device_info *algorithm_device(const Context *context) {
    return context->cargo && context->cargo->edition ? &context->cargo->device : context->device;
}

/* ag_program_build for an algorithm, whose descriptor has only a name, a source and types. */
ag_status algorithm_build(ag_context context, const ag_program_desc *desc, ag_program *program);

#endif
