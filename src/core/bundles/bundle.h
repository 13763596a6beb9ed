/* A bundle's parts. docs/bundle-format.md has their bytes. */
#ifndef CORE_BUNDLES_BUNDLE_H
#define CORE_BUNDLES_BUNDLE_H

#include "core/bundles/wire.h"
#include "core/programs/build.h"

/* A program as one compiler has built it. */
typedef struct StoredProgram {
    Bytes interface; /* a section: what the core knows of it, from its Build */
    StoredBinaries binaries;
} StoredProgram;

typedef struct StoredAlgorithm {
    const char *key;     /* a digest of its source and types */
    const char *failure; /* null, or the error of a source that is only built to give one */
    StoredProgram program;
} StoredAlgorithm;

/* All that was compiled for one of the recipe's targets. */
typedef struct Edition {
    const char *backend;
    StoredProgram program; /* with no binaries if the bundle has no program */
    /* What the algorithms took the device to be. */
    const char *architecture;
    uint64_t max_local_bytes;
    LIST(StoredAlgorithm) algorithms;
} Edition;

/* A call of an algorithm. src/algorithms/calls.c has both sections. */
typedef struct StoredCall {
    Bytes pattern; /* equal for calls that need the same programs */
    Bytes sample;  /* the other numbers of the first such call */
} StoredCall;

typedef LIST(StoredCall) StoredCalls;

/* A zeroed one is empty. */
typedef struct Bundle {
    Arena arena;
    Text file;   /* unless the caller's memory is borrowed */
    Bytes whole; /* as it was read */
    const char *name;
    const char *version;
    const char *program_name; /* or null */
    Bytes source;             /* a section with a Source, or empty */
    StoredCalls calls;
    LIST(Edition) editions;
} Bundle;

/* What a program can be built from on any device. */
typedef struct Source {
    ag_program_desc desc;
    SourceFiles files;
} Source;

/* ---- bundle.c: the file --------------------------------------------------------------------- */

/* Checks the bundle, and finds its parts. With `borrows`, the caller's memory must outlast it. Call
 * bundle_free whether or not this succeeds. */
ag_status bundle_open(const ag_bundle_desc *desc, bool borrows, Bundle *bundle);
void bundle_free(Bundle *bundle);

/* The first gives the bundle its `whole`, and the second puts that in a file. */
ag_status bundle_write(Bundle *bundle);
ag_status bundle_save(const Bundle *bundle, const char *path);

/* Passes the status on, with the bundle's name before an AG_ERROR_FILE's message. */
ag_status bundle_blame(const Bundle *bundle, ag_status status);

/* Those of its binaries, without repeats. */
ag_status bundle_targets(Bundle *bundle, Names *targets);

/* These go by the call's pattern. Adding one that the bundle has does nothing. */
bool bundle_has_call(const Bundle *bundle, StoredCall call);
ag_status bundle_add_call(Bundle *bundle, StoredCall call);

void source_layout(Wire *wire, void *source);

/* ---- interface.c ---------------------------------------------------------------------------- */

ag_status interface_write(Arena *arena, Build *build, bool omits_source, Bytes *interface);

/* Fills in the translation and the job of a zeroed Build, and tells the compiler's language. */
ag_status interface_read(Bytes interface, Build *build, ag_language *target);

/* ---- load.c --------------------------------------------------------------------------------- */

/* 0 if the device can run none of its binaries, and higher for a better one. */
uint32_t stored_fit(const ag_plugin *plugin, const ag_device_info *device, const Edition *edition,
                    const StoredProgram *stored);

/* From its best binary. */
ag_status stored_load(Context *context, const StoredProgram *stored, ag_program *program);

/* Adds which devices the bundle has binaries for, and that this is none of them. */
void explain_cover(Bundle *bundle, const ag_plugin *plugin, const ag_device_info *device,
                   Text *why);

/* ---- pack.c --------------------------------------------------------------------------------- */

typedef struct Packing {
    Arena *arena; /* for what is stored */
    const ag_program_desc *desc;
    const SourceFiles *files; /* or null */
    bool omits_source;
    bool is_algorithm; /* so it needs no variants, and none of what follows */
    const ag_size *groups;
    Names *paths, *warnings; /* which it adds to */
    bool names_groups;       /* they are the user's, and not the usual ones */
} Packing;

/* Compiles a program and its variants. */
ag_status pack_program(Context *context, const Packing *packing, StoredProgram *stored);

#endif
