/* The kernels and variables of a CUDA C++ program, on their way to OpenCL. */
#ifndef LANG_CPP_PROGRAM_H
#define LANG_CPP_PROGRAM_H

#include "lang/cpp/cpp.h"
#include "lang/cpp/reader.h"

/* ---- reach.c: reads what a kernel needs, and only that ----------------------------------------
 */

/* Reads the bodies that the function leads to. Failures are kept for check_reached. */
void read_reached(Reader *r, Function *function);

/* Call once every kernel and variable has been read. */
void finish_reaching(Reader *r);

/* Fails unless the function, and all that it calls, can be translated. */
void check_reached(Reader *r, Function *function);

/* Fails unless device code can use the variable. Its first value is then known. */
void check_variable(Reader *r, const Token *at, Variable *variable);

/* ---- waits.c: sets the world's `may_lock` for a loop that may wait for another thread -------- */

void find_waits(Reader *r, const Stmt *first);

/* Looks into the functions that such loops call, once all have been read. */
void finish_waits(Reader *r);

/* ---- describe.c: types as the host sees them ------------------------------------------------ */

/* Compares the described structs with the source's, and lists all of the source's. */
void list_records(Reader *r, DescribedTypes described, Translation *out);

/* Describes an object as a buffer of its innermost elements. */
ag_param_info describe_object(Reader *r, const Type *type);

void describe_parameters(Reader *r, const Function *kernel, Signature *signature);

#endif
