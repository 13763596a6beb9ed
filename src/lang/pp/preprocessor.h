/* The C preprocessor. Every source goes through it, so signatures are read from exactly the tokens
 * that the device's compiler gets. */
#ifndef LANG_PP_PREPROCESSOR_H
#define LANG_PP_PREPROCESSOR_H

#include "lang/unit.h"

/* Preprocesses the request's program, whose main file is given. */
Tokens preprocess(Unit *unit, const char *file, const char *text, size_t length);

/* Has the device's compiler confirm that `name` is no macro of its own. */
void assume_undefined(Unit *unit, Symbol *name);

/* Adds a file's bytes, or fails with AG_ERROR_FILE. */
void read_source_file(Unit *unit, const Token *at, const char *path, Text *contents);

/* ---- Shared by the files of this folder ----------------------------------------------------- */

typedef enum MacroKind {
    MACRO_OBJECT,
    MACRO_FUNCTION,
    MACRO_LINE,
    MACRO_FILE,
    MACRO_COUNTER
} MacroKind;

typedef struct Macro {
    Symbol *name;
    MacroKind kind;
    bool variadic;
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
    uint64_t identity[2]; /* on disk, else zeros */
    Tokens tokens;
    bool is_builtin;
    bool once;
    bool seen;
} Header;

typedef struct OpenFile {
    Header *header;
    const Token *next;
    const char *name;    /* as #line may have changed it */
    uint32_t line_shift; /* likewise */
    size_t condition_base;
} OpenFile;

typedef struct Condition {
    Token start;
    bool taken; /* one of its branches has been */
    bool in_else;
} Condition;

typedef struct Preprocessor {
    Unit *unit;
    LIST(OpenFile) files;
    LIST(Header *) headers;
    LIST(Condition) conditions;
    LIST(Expansion) expansions;
    LIST(Tokens) spare_lists;
    LIST(Macro *) toolkit_settings; /* the source's macros that toolkit headers may read */
    Directive *pending, **pending_end;
    size_t source_bytes;
    size_t steps;
    unsigned nesting;
    unsigned counter;
    bool in_condition;
    unsigned carried_flags; /* the space before a macro that expanded to nothing */
    Token end;
} Preprocessor;

/* directive.c */
Token next_from_file(Preprocessor *pp);
void add_directive(Preprocessor *pp, const char *text, unsigned epoch);
void add_pragma(Preprocessor *pp, const Token *tokens, size_t count);
void define_from_text(Preprocessor *pp, const char *origin, const char *definition);
bool is_defined(Preprocessor *pp, Symbol *name);

/* include.c */
void open_header(Preprocessor *pp, Header *header, const Token *at);
Header *make_header(Preprocessor *pp, const char *name, const char *text, size_t length);
void include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);
bool can_include(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);
void start_epoch(Preprocessor *pp);

/* macro.c */
void define_macro(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);
Token next_expanded(Preprocessor *pp);
Tokens expand_all(Preprocessor *pp, const Token *tokens, size_t count);
Tokens take_list(Preprocessor *pp);
void give_list(Preprocessor *pp, Tokens list);
void spend_steps(Preprocessor *pp, const Token *at, size_t steps);
void spell_tokens(const Token *tokens, size_t count, Text *out);

/* condition.c */
bool evaluate_condition(Preprocessor *pp, const Token *at, const Token *tokens, size_t count);

#endif
