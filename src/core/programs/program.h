/* Built programs. */
#ifndef CORE_PROGRAMS_PROGRAM_H
#define CORE_PROGRAMS_PROGRAM_H

#include "base/name_index.h"
#include "core/memory/buffer.h"
#include "lang/lang.h"
#include "types/type.h"

typedef struct ProgramVariable {
    Buffer *root; /* with a reference; null where there is no device, or the compiler dropped it */
    uint64_t offset, bytes;
} ProgramVariable;

/* A program or one of its variants, as a bundle has it for one target. */
typedef struct StoredBinary {
    const char *variant; /* "" for the program itself */
    ag_plugin_binary binary;
} StoredBinary;

typedef LIST(StoredBinary) StoredBinaries;

typedef struct Program {
    Object object;
    ag_plugin_program *native;
    Arena arena;
    ag_program_info info;
    ag_kernel *kernels;         /* beside info.kernel_names */
    ProgramVariable *variables; /* beside info.variables */
    Buffer *storage[STORAGE_COUNT];
    const char *templates;                  /* the names of its template kernels, or null */
    NameIndex kernel_names, variable_names; /* positions in the info's lists */
    NameIndex struct_aliases, struct_tags;
    bool has_struct_with_pointers;
    bool has_variable_with_pointers;

    /* If its kernels test their subscripts. */
    const Subscript *subscripts;
    size_t subscript_count;
    Buffer *records; /* with a reference */

    ag_plugin_build job; /* as it was compiled; its source is "" if a bundle left that out */
    bool is_imported;    /* from a bundle's binary */
    StoredBinaries stored_variants;
    Mutex variant_mutex;
    bool has_tried_ungrouped;
    ag_plugin_program *ungrouped;
} Program;

static inline const char *program_keep(Program *program, const char *string) {
    return arena_string(&program->arena, string, strlen(string));
}

/* options.c: gives the job the plugin's options. Those that are a preprocessor's go to the
 * descriptor and the request instead. */
ag_status options_take(const Context *context, Arena *arena, ag_program_desc *desc,
                       LangRequest *request, ag_plugin_build *job);

static inline void program_index(Program *program, NameIndex *index, const char *name,
                                 size_t number) {
    name_index_add(index, &program->arena, name, strlen(name), number);
}

/* variant.c */

/* Adds a variant's name in a bundle, and what goes before its source. It is the sized one for that
 * group, or with null the ungrouped one. */
void variant_describe(ag_language target, const uint64_t group[3], Text *name, Text *prefix);

ag_status variants_keep(Program *program, StoredBinaries variants);

/* structs.c */
ag_status structs_list(Program *program, const Translation *translation);

/* Whether the program's kernels may find pointers in memory of this type. */
bool may_hold_pointers(const Program *program, ag_type type);

/* subscripts.c */
ag_status subscripts_keep(Program *program, const Translation *translation);

/* Whether the build that tests its subscripts allows each launch that the plain one does. */
bool program_can_stand_in(const Context *context, ag_program tested, ag_program plain);

/* variable.c */
ag_status variables_create(Program *program, const Translation *translation);
void variables_release(Program *program);

#endif
