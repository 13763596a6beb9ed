/* Reads CUDA C's declarations just far enough to name its kernels, variables and struct members,
 * and to leave host code out. On CUDA, their types come from the compiler. */
#ifndef LANG_CUDA_CUDA_H
#define LANG_CUDA_CUDA_H

#include "lang/editor.h"
#include "lang/instances.h"
#include "lang/references.h"
#include "lang/stages.h"

/* What the words of one declaration show. */
typedef struct Outline {
    Entity entity;
    const char *scope;                /* such as "outer::" */
    Symbol *outermost;                /* of those namespaces, or null */
    bool is_in_unnamed;               /* one of them has no name */
    LIST(const Token *) names;        /* of its declarators */
    const Token *template_parameters; /* the "<" of its last template head, or null */
    const Token *specifiers;          /* what follows that head */
    const Token *parameters;          /* a function's "(", or null */
    const Token *body;                /* a function's "{", or null */
    const Token *tag_keyword;   /* struct, class, union or enum, if one is defined or announced */
    const Token *tag, *members; /* its name and its "{"; either may be null */
    bool is_template, is_specialisation, is_operator;
    bool is_kernel, is_for_device, is_shared, is_in_constant_memory;
    bool is_typedef, is_using, is_assertion;
    bool is_const, is_constexpr, is_static, is_extern, is_virtual, is_friend;
    bool is_pointer;       /* one of its declarators is */
    bool is_instantiation; /* an explicit one */
    bool has_bases;
    bool is_cut_short; /* by the next one, as the call of an unknown macro is */

    /* For scan.c and its helpers: */
    LIST(struct Outline *)
    parts;                 /* a struct's members that stay, and that its layout can do without */
    struct Outline *whole; /* that struct, for one of those */
    struct Declared *declared; /* for instances.c */
    bool is_unpaired;          /* a definition that no prototype is spelled like */
    bool loses_operations;     /* a class with constructors or operators for the host only */
    const char *hollowed_by;   /* a class that has lost its objects: the log that caused it */
    bool has_unknown_head;     /* its fault is a missing type that its users would need too */
    const char *fault;         /* why NVRTC can't have it, or null */
} Outline;

typedef LIST(Outline *) Outlines;

static inline bool is_function(const Outline *outline) {
    return outline->parameters && !outline->is_typedef && !outline->is_assertion &&
           !outline->is_using;
}

/* Of a struct's member that hasn't been dropped. */
static inline bool is_data(const Outline *member) {
    return !is_dropped(member->entity.first) && !member->parameters && !member->is_static &&
           !member->is_typedef && !member->is_using && !member->is_friend && !member->is_template &&
           !member->is_assertion;
}

/* A function's name, or null for an operator. */
static inline const Token *function_name(const Outline *outline) {
    return is_function(outline) && !outline->is_operator && outline->names.count
               ? LIST_END(outline->names)[-1]
               : NULL;
}

/* Whether a token that hasn't been dropped is one of the words or punctuators. */
static inline bool has_word(const Token *first, const Token *end, const char *words) {
    while (first < end && (is_dropped(first) || !is_one_of(spelling(first), words)))
        first++;
    return first < end;
}

static inline bool mentions(const Entity *entity, const char *words) {
    return has_word(entity->first, entity->end, words);
}

/* outline.c */
Outline *outline_of(Unit *unit, const Token *first);
/* Every declaration at namespace scope. */
Outlines outline_file(Unit *unit, const Tokens *tokens);
/* The comma or the closing bracket after one of a list's items, which may have template arguments.
 */
const Token *item_end(const Token *token, const Token *end);
/* With its namespaces, whether it was declared inside them or with them before it. */
const char *scoped_name(Unit *unit, const Outline *outline, const Token *name);
/* The next declaration among a struct's members from `*at` on, or null at their end. */
Outline *next_member(Unit *unit, const Token **at);
const Token *skip_attributes(const Token *token);
const Token *skip_angles(const Token *open);
bool takes_parentheses(const Token *token);

/* kernel.c: the names of a kernel and its parameters. */
Signature outline_kernel(Unit *unit, const Outline *outline);

/* In a source with packing, each by-value parameter of its own types needs the library's
 * __cl_aligned. */
bool has_packing(const Tokens *tokens);
void align_parameters(Editor *editor, const Outline *kernel);

typedef enum MemberKind {
    MEMBER_PLAIN,
    MEMBER_BITS,
    MEMBER_OPEN_STRUCT, /* an unnamed one, whose members follow up to a MEMBER_CLOSE */
    MEMBER_OPEN_UNION,
    MEMBER_CLOSE
} MemberKind;

typedef struct DeclaredMember {
    MemberKind kind;
    unsigned width; /* of a bit-field */
    /* The scanner gives a name and flags, and the compiler the rest. An unnamed bit-field has only
     * its type's size and alignment. */
    ag_field field;
    size_t size, alignment;
} DeclaredMember;

/* A struct of the source whose members the compiler is asked about. */
typedef struct DeclaredStruct {
    const Token *at;
    const char *name;     /* its typedef name, else its tag */
    const char *alias;    /* its tag, else that name, with its namespaces; null inside a struct */
    const char *spelling; /* for the compiler */
    LIST(DeclaredMember) members;
    const Token *copy;    /* from find_copy, in a source with packing */
    uint64_t pack;        /* from #pragma pack, or 0 */
    bool may_be_packed;   /* the source has packing somewhere */
    bool has_unsure_bits; /* the members' text doesn't settle where its bit-fields lie */
    ag_struct draft;
} DeclaredStruct;

typedef LIST(DeclaredStruct) DeclaredStructs;

/* members.c: lists the struct that a declaration defines, if it is plain enough, and those in it.
 */
void list_struct(Editor *editor, const Outline *outline, DeclaredStructs *all);

/* runtime_structs.c: lists those of the CUDA runtime's structs that the source names. */
void list_runtime_structs(Unit *unit, const Tokens *tokens, DescribedTypes described,
                          DeclaredStructs *all);

/* bit_fields.c: gives their fields a place, once the compiler has told of the other members. */
void place_bit_fields(Unit *unit, DeclaredStruct *declared);

/* How the probes spell a listed struct. */
#define LISTED_STRUCT "__ag_struct%zu"

/* scan.c: takes the host's code out, and lists the kernels, variables and structs. */
DeclaredStructs scan_cuda(Unit *unit, Tokens *tokens, DescribedTypes described, Translation *out);

/* prototypes.c */
/* The name of a method's class, inside that or outside; or else null. */
const Token *class_of(const Outline *function);
/* Call for each function, in order. */
void note_prototype(Unit *unit, Outline *function);
/* For a definition with no __device__: an earlier declaration that is spelled like it, or null. */
const Outline *pair_with_prototype(Unit *unit, const Outline *definition);
/* For one that has none, once the whole file is paired. */
bool must_define_device_function(Unit *unit, const Outline *definition);

/* hollow.c: a class with a member that NVRTC can't have may keep its constants, nested types and
 * static functions. Code that could see its layout is refused. */
bool is_worth_hollowing(const Outline *record);
/* Takes out what belongs to an object. The parts among that get the fault. */
void hollow_out(Editor *editor, Outline *record, const char *fault);
/* Whether the token names a class otherwise than before "::". */
bool names_whole_class(const Token *token);

/* unevaluated.c: warns where a trait or a decltype would have seen the host's functions, and where
 * an object would have had the host's constructor. */
void warn_of_unseen_functions(Unit *unit, Outlines kept);

/* host.c: drops the host's functions, methods and variables, and returns the other declarations. */
Outlines drop_host_code(Editor *editor, Outlines all);

/* faults.c: gives a fault to each of the declarations, or their parts, that the request's failures
 * blame or that would mean something else without those, and drops it. Returns each instance's. */
const char **blame_faults(Editor *editor, Outlines kept, size_t instance_count);

/* The made-up file whose line N names instance N - 1, so that NVRTC's log tells them apart. */
#define INSTANCES_FILE "<instances>"

/* gnu.c: writes the GNU forms that nvcc takes, and NVRTC doesn't, as standard C++. */
void rewrite_gnu_forms(Unit *unit, Tokens *tokens);

/* flexible.c */
void rewrite_flexible_members(Unit *unit, Tokens *tokens);

/* toolkit.c: what must come before the device's code, and the options that it needs. */
const char *cuda_preamble(Unit *unit, const Tokens *tokens, Translation *out);
bool is_in_thrust_for_nvrtc(const Token *name);
/* The failure after which int64_t is a long long, or null. */
const Failure *failure_over_int64(const Unit *unit);
/* The failure after which NULL is an int, or null. */
const Failure *failure_over_null(const Unit *unit, const Tokens *tokens);

/* yield.c: for both routes. The source's own declarations replace built-in ones of the same name.
 */
void yield_built_ins(Unit *unit, Tokens *tokens);

/* attributes.c: gives them a place and a spelling that NVRTC obeys. */
void mend_attributes(Unit *unit, Tokens *tokens);
/* The "{" if the token is the keyword that starts a class's or an enum's definition, else null. */
const Token *members_after(const Token *keyword);

/* layouts.c: makes NVRTC lay structs out as nvcc does. */
void mend_layouts(Unit *unit, Tokens *tokens);
/* Where the functions first declare a variable or a parameter of the struct's type, or null. */
const Token *find_copy(Outlines kept, const Outline *record);
/* Call once the compiler has told of the struct's members. */
void warn_of_misaligned_copy(Unit *unit, const DeclaredStruct *declared);

/* objects.c: lists the images of kernels whose parameters are known. */
void list_native_objects(Unit *unit, Translation *out);

/* probe.c: has NVRTC spell out types, and reads its answers. */
typedef struct Probes {
    Unit *unit;
    Translation *out;
    DescribedTypes described;
    DeclaredStructs declared;
    const Mangler *mangler; /* once the source has compiled */
} Probes;

const char *write_probes(const Probes *probes);
void read_probes(const Probes *probes);

#endif
