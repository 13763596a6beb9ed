/* Infers which address space each pointer has.
 *
 * Pointers that meet, as in an assignment, get one space. Each function has a graph of what must be
 * equal. The part of it that callers can see is copied into theirs at each call. */
#ifndef LANG_CPP_SPACES_H
#define LANG_CPP_SPACES_H

#include "lang/cpp/opencl/objects.h"
#include "lang/cpp/opencl/opencl.h"

/* One space, or as bits all that a pointer may have. */
typedef enum Space {
    SPACE_PRIVATE = 1,
    SPACE_GLOBAL = 2,
    SPACE_LOCAL = 4,
    SPACE_CONSTANT = 8,
    SPACE_TESTED = 16,    /* only as a bit: the pointer is compared with null */
    SPACE_ANY = 32,       /* only as one space: generic or, on a CPU, plain addresses */
    SPACE_NULLED = 64,    /* only as a bit: the pointer may be null */
    SPACE_EXAMINED = 128, /* only as a bit: it is compared with another, or becomes an integer */
} Space;

/* Stands for a value that has pointers, or for the space of some pointers. A pointer's node has
 * edges to its space and to its target's value, and a class's has one for each field. */
typedef struct Node {
    struct Node *merged; /* into this one, or null */
    struct Edge *edges;
    unsigned spaces;
    /* Memory that the inference can't follow, such as a buffer's. Every edge leads back to it. */
    bool is_unknown;
    size_t port;           /* 1 + its place among those that callers see, or 0 */
    const Token *mixed_at; /* where it got a second space */
} Node;

typedef LIST(Node *) Nodes;

typedef struct Summary {
    Progress progress;
    Nodes nodes, ports;
    Node *unknown, *result; /* or null */
    LIST(const Expr *) calls;
    /* In it or below it, where a pointer gets constant and other memory, or two others; or null. */
    const Token *mixes_constant, *mixes_others;
    LIST(struct Version *) versions;
} Summary;

/* What the emitter knows of a variable. */
typedef struct Storing {
    const char *name;
    Node *node;         /* of one in a thread */
    bool varies;        /* it may differ between the threads of a block */
    size_t declared_in; /* the number of the last function that declared it */
    Space space;        /* of one that isn't in a thread */
    bool is_stored;     /* in a hidden buffer: */
    Storage storage;
    uint64_t offset;
} Storing;

/* A function with a space for each of its ports. */
typedef struct Version {
    Function *function;
    const Space *spaces;           /* null for a kernel */
    bool constants_are_global;     /* since no generic pointer reaches constant memory */
    const ImagePlan *images;       /* or null */
    bool meets, diverges;          /* see divergence.c */
    struct Printing *printings[2]; /* plain and in lockstep */
} Version;

/* ---- graph.c -------------------------------------------------------------------------------- */

typedef struct Graph {
    Reader *r;
    Summary *summary;
    const Token *at;
    Nodes waiting; /* in pairs, to be merged */
} Graph;

extern const char region_edge[], target_edge[];

Node *graph_node(Graph *g, unsigned spaces);
Node *unknown_node(Graph *g);
Node *root_of(Node *node);

/* Makes the edge if there is none. */
Node *follow(Graph *g, Node *node, const void *key);
Node *region_of(Node *pointer);

/* Either may be null. Returns the one that isn't. */
Node *merge(Graph *g, Node *a, Node *b);

/* Makes ports of the node and all that it leads to. */
void expose(Graph *g, Node *node);

/* A new node for each of the callee's ports. */
Node **copy_ports(Graph *g, const Summary *callee);

/* ---- inference.c and version.c -------------------------------------------------------------- */

Summary *summary_of(Output *output, Function *function);
Version *kernel_version(Output *output, Function *kernel, const ImagePlan *images);
Version *callee_version(Output *output, const Version *caller, const Expr *call);

/* Where a pointer points. */
Space space_in(const Output *output, const Version *version, Node *pointer);

/* Where a variable lies. */
Space home_in(Output *output, const Version *version, Variable *variable);

/* The string literal that a pointer is the start of, or null. */
const Variable *literal_behind(const Expr *pointer);

/* ---- divergence.c --------------------------------------------------------------------------- */

/* Whether the device has no warps, so that the group must meet where a warp would. */
bool emulates_warps(const Output *output);

/* Whether it has none, or its threads may not take different ways to a barrier or a warp function.
 */
bool may_need_lockstep(const Output *output);

/* Whether the whole group must pass through this together. Only with may_need_lockstep. */
bool expression_meets(Output *output, const Version *version, const Expr *expr);
bool statement_meets(Output *output, const Version *version, const Stmt *statement,
                     bool counts_labels);

/* The variable, the temporary or the pointer's target that a place is a part of. */
const Expr *whole_place(const Expr *place);

Space space_of_place(Output *output, const Version *version, const Expr *place);
bool may_be_shared(Output *output, const Version *version, const Expr *place);

/* Whether a store to this place must be seen by the warp's other threads before their next load. */
bool store_meets(Output *output, const Version *version, const Expr *place);

/* Sets the version's `meets` and `diverges`. */
void study_divergence(Output *output, Version *version);

/* ---- split_barriers.c ----------------------------------------------------------------------- */

/* Call it on a function's callees first. */
void warn_of_split_barriers(Output *output, Function *function);

/* After that: whether the function is a barrier of the block, or leads to one. */
bool is_barrier(const Reader *r, const Function *function);

bool is_thread_axis(const Expr *expr);

#endif
