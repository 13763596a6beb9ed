/* The C preprocessor. Every source goes through it, so signatures are read from exactly the tokens
 * that the device's compiler gets. */
#ifndef LANG_PP_PREPROCESSOR_H
#define LANG_PP_PREPROCESSOR_H

#include "lang/unit.h"

/* Preprocesses the request's program, whose main file is given. The tokens of built-in files and
 * headers come first, wherever those were included. */
Tokens preprocess(Unit *unit, const char *file, const char *text, size_t length);

/* Has the device's compiler confirm that `name` is no macro of its own. */
void assume_undefined(Unit *unit, Symbol *name);

/* A final source with the guards of those assumptions; or, for null, the guards alone. */
const char *guard_source(Unit *unit, const char *source);

/* Whether that source has MACRO_KERNEL where an assumption was wrong. */
bool reports_by_kernel(const Unit *unit);

/* Directives with which NVRTC includes one of the toolkit's headers. */
const char *toolkit_inclusion(Unit *unit, const char *name);

/* Whether the source has __half through a header that NVRTC doesn't get, such as cuBLAS's. */
bool left_out_header_has_halves(const Unit *unit);

/* Whether the request or the disk has that file. If so it joins the unit's paths. */
bool find_source_file(Unit *unit, const char *path, uint64_t identity[2]);

/* Adds a file's bytes, or fails with AG_ERROR_FILE. */
void read_source_file(Unit *unit, const Token *at, const char *path, Text *contents);

/* ---- Shared by the files of this folder ----------------------------------------------------- */

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_FILE_NAME,
    MACRO_BASE_FILE,
    MACRO_INCLUDE_LEVEL,
    MACRO_COUNTER,
    MACRO_DATE,
    MACRO_TIME,
} MacroKind;

/* How a header came to be read. The source didn't ask for an unasked or a latent one, and may
 * declare constants with the names of their macros. A latent one's don't count as defined. */
typedef enum Standing { ASKED, UNASKED, LATENT } Standing;

typedef struct Macro {
    Symbol *name;
    MacroKind kind;
    bool variadic;
    bool is_built_in;
    Standing standing;
    bool disabled; /* while its expansion is being read */
    size_t parameter_count;
    size_t length;
    const Token *body;
    unsigned *parameter_at; /* for each token of the body: 1 + its parameter, or 0 */
} Macro;

/* Tokens that are read before the file goes on. */
typedef struct Expansion {
    Tokens tokens;
    size_t next;
    Macro *macro;  /* to enable again at the end, or null */
    bool is_fence; /* reading stops at its end; its tokens are borrowed */
} Expansion;

typedef struct Header {
    const char *name;
    const char *embedded; /* its path in kernels/, or null */
    uint64_t identity[2]; /* on disk, else zeros */
    Tokens tokens;
    bool once;
    bool seen;
} Header;

typedef struct OpenFile {
    Header *header;
    const Token *next;
    const char *name;    /* as #line may have changed it */
    uint32_t line_shift; /* likewise */
    size_t condition_base;
    Standing standing;
    size_t next_folder; /* of the includes, where #include_next goes on */
} OpenFile;

typedef struct Condition {
    Token start;
    bool taken; /* one of its branches has been */
    bool in_else;
} Condition;

/* What #pragma push_macro keeps. */
typedef struct SavedMacro {
    Symbol *name;
    Macro *macro, *built_in_macro;
    bool was_settled;
} SavedMacro;

/* Tokens, and the directives that wait for the next one. */
typedef struct Output {
    Tokens tokens;
    Directive *pending, **pending_end;
} Output;

/* Those whose macros known_headers.c can tell by their names. */
enum { LIBRARY_COUNT = 15 };

typedef struct Preprocessor {
    Unit *unit;
    LIST(OpenFile) files;
    LIST(Header *) headers;
    LIST(Condition) conditions;
    LIST(Expansion) expansions;
    LIST(Tokens) spare_lists;
    LIST(Macro *) toolkit_settings; /* the source's macros that toolkit headers may read */
    LIST(SavedMacro) saved_macros;
    LIST(SavedMacro) fenced_macros;     /* each as it is on the fence's other side */
    LIST(const Symbol *) fenced_undefs; /* names that the compiler may have as macros of its own */
    bool is_inside_fence;
    const char *unread_headers[LIBRARY_COUNT]; /* for each library: one of its own, or null */
    Output built_in, own;
    size_t source_bytes;
    size_t steps;
    unsigned nesting;
    unsigned counter;
    bool has_built_in_cuda_std; /* in place of the toolkit's */
    bool in_condition;
    bool in_arguments;      /* of a macro */
    unsigned carried_flags; /* the space before a macro that expanded to nothing */
    Token end;
} Preprocessor;

static inline OpenFile *current_file(Preprocessor *pp) {
    return &pp->files.items[pp->files.count - 1];
}

/* The source's macros don't reach into built-in text, though its conditions may test them. */
static inline Macro *macro_of(const Preprocessor *pp, const Token *token) {
    const Symbol *name = token->symbol;
    return token->flags & TOKEN_SHIELDED && (name->built_in_macro || !pp->in_condition)
               ? name->built_in_macro
               : name->macro;
}

/* preprocess.c */
/* Reads all that is open, and returns the end. */
Token read_all(Preprocessor *pp);
void add_directive(Preprocessor *pp, const char *text, unsigned epoch);
/* In C++, makes a word such as `and` its punctuator. */
void respell_operator(Unit *unit, Token *token);

/* directive.c */
Token next_from_file(Preprocessor *pp);
void define_from_text(Preprocessor *pp, const char *origin, const char *definition);
void define_built_in(Preprocessor *pp, const char *definition);
void undefine(Preprocessor *pp, Symbol *name, bool is_built_in);

/* pragma.c */
void obey_pragma(Preprocessor *pp, const Token *tokens, size_t count);
/* Undefines the compiler's macro of that name; inside a fence, only for there. */
void undefine_compilers(Preprocessor *pp, const Symbol *name);
/* Comes before the name's macro changes. */
void fence_macro(Preprocessor *pp, Symbol *name);
/* A pragma among a macro's arguments travels with them as one token. */
Token pack_pragma(Preprocessor *pp, const Token *tokens, size_t count);
/* Obeys it if it is such a token, or _Pragma. */
bool take_pragma(Preprocessor *pp, const Token *token);

/* assumption.c */
bool is_defined(Preprocessor *pp, const Token *name);
/* The native compiler's answer to a test such as __has_builtin(name), which is no at first. */
bool ask_compiler(Preprocessor *pp, const char *test, const char *operand);
void start_epoch(Preprocessor *pp);

/* query.c: __has_include, __has_attribute and the like. */
bool is_query(const Symbol *name);
uint64_t answer_query(Preprocessor *pp, const Token *query, const Token *tokens, size_t count);

/* include.c */
void open_header(Preprocessor *pp, Header *header, const Token *at);
Header *make_header(Preprocessor *pp, const char *name, const char *text, size_t length);
/* A file of kernels/, or null. */
Header *embedded_header(Preprocessor *pp, const char *path, const char *name);
/* The built-in header of that name, or null. */
Header *built_in_header(Preprocessor *pp, const char *name);
/* `at` is the directive's or the query's name, which tells its _next form. */
void include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);
bool can_include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);

/* unasked.c: the built-in headers that come before any source of its route; and those that the
 * source has turned out to need. */
void open_unasked(Preprocessor *pp);
void read_implied(Preprocessor *pp);

/* toolkit.c */
void note_toolkit_settings(Preprocessor *pp);
void pass_to_compiler(Preprocessor *pp, const char *name);

/* known_headers.c */
typedef enum HeaderKind {
    HEADER_UNKNOWN,
    HEADER_HOST,    /* a standard, system or toolkit header that has nothing more for a kernel */
    HEADER_TOOLKIT, /* one of CUDA's with device code, which NVRTC takes */
    HEADER_MIXED,   /* one of CUB's or Thrust's with device code, which NVRTC may not take */
} HeaderKind;
/* Whether a list of words has the name. One that ends in * stands for all that start so. */
bool is_listed(const char *name, const char *list);
HeaderKind header_kind(const char *name, ag_language language);
/* Call for a header that is left out. A condition that then tests one of its macros gets a warning.
 */
void note_unread_header(Preprocessor *pp, const char *name);
void warn_if_from_unread_header(Preprocessor *pp, const Token *macro);

/* macro.c */
void define_macro(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);
Token next_expanded(Preprocessor *pp);
Token next_unexpanded(Preprocessor *pp);
Tokens expand_all(Preprocessor *pp, const Token *tokens, size_t count);
Tokens take_list(Preprocessor *pp);
void give_list(Preprocessor *pp, Tokens list);
void spend_steps(Preprocessor *pp, const Token *at, size_t steps);
void spell_tokens(const Token *tokens, size_t count, Text *out);

/* condition.c */
bool evaluate_condition(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);

#endif
