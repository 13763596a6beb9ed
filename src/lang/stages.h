/* The stages between preprocessed tokens and a Translation. */
#ifndef LANG_STAGES_H
#define LANG_STAGES_H

#include "lang/c/tree.h"
#include "lang/interface.h"

/* structs.c: compares the described structs with the parsed ones, and lists them all. */
void read_structs(Unit *unit, const Tree *tree, DescribedTypes described, Translation *out);

/* Describes an object as a buffer of its innermost elements. */
ag_param_info describe_elements(Unit *unit, const Type *type);

/* signature.c: reads the structs and the signatures. */
void read_signatures(Unit *unit, const Tree *tree, DescribedTypes described, Translation *out);

/* The kind of launch argument that an OpenCL C parameter takes. */
ag_param_kind parameter_kind(const Variable *parameter);

/* Whether a kernel can't tell that its grid was rounded up to whole groups. If so, it starts with a
 * test that ends the extra work-items, and any count of items runs in full groups. */
bool can_pad_grid(const Unit *unit, const Function *kernel);

/* Whether a kernel that can't be padded does its work without the rest of its group. */
bool can_ungroup(const Unit *unit, const Declaration *kernel);

/* opencl2.c: replaces get_global_linear_id and get_enqueued_local_size by what they stand for. */
void spell_out_work_items(Unit *unit, Tokens *tokens);

/* subscripts.c: lists them, and if the request says so has them tested. */
void find_subscripts(Unit *unit, Tokens *tokens, Translation *out);

/* Fails if the compiler gave none. */
const char *mangled_name(Unit *unit, const Mangler *mangler, const char *expression);

/* emit/: each returns the final source. */
const char *emit_native_opencl(Unit *unit, Tokens tokens, const Tree *tree, Translation *out);
const char *emit_native_cuda(Unit *unit, Tokens tokens, const char *preamble, const char *probes);
const char *emit_opencl_as_cuda(Unit *unit, const Tree *tree, Translation *out);

#endif
