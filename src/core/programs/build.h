/* The two halves of ag_program_build. A bundle is what lies between them. */
#ifndef CORE_PROGRAMS_BUILD_H
#define CORE_PROGRAMS_BUILD_H

#include "core/programs/cache.h"
#include "core/programs/program.h"

/* What one build needs and its program doesn't keep. */
typedef struct Build {
    Context *context;
    Arena arena;
    const SourceFiles *files; /* as in a LangRequest */
    SubscriptMode subscripts;
    ag_program_desc desc;
    LangRequest request;
    ag_plugin_build given; /* only its options */
    ag_plugin_build job;
    Translation translation;
    Compiled compiled;
    bool is_imported;        /* from a bundle's binary */
    StoredBinaries variants; /* of such a program */
} Build;

/* Translates and compiles. */
ag_status build_compile(Build *build, const ag_program_desc *desc);

/* Adds all that the front end and the compiler said. */
void build_add_log(const Build *build, Text *log);

/* Makes the program, which takes over the compiled one. */
ag_status build_publish(Build *build, ag_program *handle);

void build_free(Build *build);

/* Both halves. `files` may be null. */
ag_status program_build(Context *context, const ag_program_desc *desc, const SourceFiles *files,
                        ag_program *program);

#endif
