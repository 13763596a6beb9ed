/* Writes the user's part of an algorithm's source: types, snippets and what those may name. */
#ifndef ALGORITHMS_SOURCE_H
#define ALGORITHMS_SOURCE_H

#include "algorithms/call.h"

/* Stands before and after the user's text, whose macros then don't reach ours. */
#define FENCE "#pragma __anygpu_fence\n"

typedef struct Scope {
    const ag_named *with;
    const char *preamble;
    const ag_type *types;
    const ag_named *own; /* null, or the algorithm's; their names start with ag_ */
    const char *code;    /* null, or the one snippet, if that may store */
} Scope;

void define(Call *call, const char *name, uint64_t value);

/* In OpenCL C, as it is stored: a bool is a uchar, and a half a ushort. The type is canonical. */
void add_type(Call *call, ag_type type);
void add_typedef(Call *call, ag_type type, const char *name);

/* Like add_typedef, but a packed struct becomes words. Then it returns true, and also declares
 * NAMEUnion, of the words as `stored` and the struct as `value`. */
bool add_stored_type(Call *call, ag_type type, const char *name);

/* Halves are read as floats, and joined as floats. */
static inline ag_type element_type(ag_type stored) {
    return type_scalar(stored) == SCALAR_F16 ? type_of(SCALAR_F32, ag_type_lanes(stored)) : stored;
}

/* Declares AgInput as it is stored and AgElement as snippets see it, with AG_LOAD_HALVES if those
 * differ. */
void add_input_types(Call *call, ag_type stored);

/* Defines the alignment of a pack of that many elements, and returns whether the operand has it. */
bool align_packs(Call *call, const char *name, const Operand *operand, uint64_t pack);

/* The unsigned integer of 1, 2, 4 or 8 bytes, or for 16 a vector. */
ag_type unsigned_of(uint64_t bytes);

/* Declares the buffers' element as the widest words that both allow, and NAMEWord as one of those.
 * Returns a word's size. */
uint64_t add_words(Call *call, const Operand *a, const Operand *b, const char *name);

/* Checks the scope, makes its names the call's shared arguments, and adds the preamble. `buffers`
 * gets an operand for each name. */
ag_status add_scope(Call *call, Scope scope, Operand buffers[MAX_SCOPE]);

/* Adds a function whose body is the snippet, and which takes the scope after its own parameters.
 * `locals` makes variables of those, which hide the scope's names. */
typedef struct Function {
    const char *head; /* up to the end of its own parameters */
    const char *locals;
    const char *member; /* of the descriptor, for messages */
    bool is_void;
} Function;

void open_function(Call *call, const Function *function);
void close_function(Call *call);
ag_status add_function(Call *call, const Function *function, const char *snippet);

/* Outside comments, and not as a member. Null if it is not there. */
const char *find_word(const char *text, const char *word);

/* The next semicolon outside comments, or the text's end. */
const char *end_of_statement(const char *at);

/* Fails if the snippet has `name[i]` for one of the scope's buffers that is shorter than `count`.
 */
ag_status check_indexed(const char *snippet, const Operand *buffers, size_t names, uint64_t count);

#endif
