/* The stages between preprocessed tokens and a Translation. */
#ifndef LANG_STAGES_H
#define LANG_STAGES_H

#include "lang/c/tree.h"

/* A struct of the request's types, or one inside them. */
typedef struct Described {
    const ag_struct *type;
    const char *spelling; /* "Body" or "struct Body" */
    size_t position;      /* of the token that its declaration comes before */
    bool is_generated;
} Described;

typedef LIST(Described) DescribedTypes;

/* described.c: inserts declarations for the described structs that the source lacks. */
DescribedTypes declare_described(Unit *unit, Tokens *tokens);

/* signature.c: compares the described structs with the parsed ones, and reads the signatures. */
void read_signatures(Unit *unit, const Tree *tree, DescribedTypes described, Translation *out);

/* The kind of launch argument that an OpenCL C parameter takes. */
ag_param_kind parameter_kind(const Variable *parameter);

/* Whether a kernel can't tell that its grid was rounded up to whole groups. If so, it starts with a
 * test that ends the extra work-items, and any count of items runs in full groups. */
bool can_pad_grid(const Unit *unit, const Function *kernel);

/* Makes a canonical type, or fails. */
ag_type define_type(Unit *unit, const ag_struct *description);

/* cuda_scan.c: finds the kernels of CUDA C, and takes its host code out. */
void scan_cuda(Unit *unit, Tokens *tokens, Translation *out);

/* cuda_probe.c: has NVRTC spell out each kernel's parameter types, and reads its answer. */
void add_probes(Unit *unit, DescribedTypes described, Translation *out, Text *source);
void read_probe(Unit *unit, DescribedTypes described, Signature *signature, const char *mangled);

/* emit/: each returns the final source. */
const char *emit_native_opencl(Unit *unit, Tokens tokens, const Tree *tree);
const char *emit_native_cuda(Unit *unit, Tokens tokens, DescribedTypes described, Translation *out);
const char *emit_cuda_as_opencl(Unit *unit, const Tree *tree, Translation *out);
const char *emit_opencl_as_cuda(Unit *unit, const Tree *tree, Translation *out);

#endif
