/* One translation's memory, spellings and way out. Any function that has a Unit may fail by
 * longjmp, which is safe because everything it allocates lives in the arena. */
#ifndef LANG_UNIT_H
#define LANG_UNIT_H

#include "lang/lang.h"

#include <setjmp.h>
#include <stdnoreturn.h>

/* A file's name may have this and a number after it, which users never see. */
#define FILE_PART_MARK "##"

/* docs/kernels.md states these. */
enum {
    MAX_SOURCE_BYTES = 32 << 20,
    MAX_TOKENS = 6 << 20,
    MAX_EXPANSION_STEPS = 24 << 20,
    MAX_INCLUDE_DEPTH = 200,
    MAX_NESTING = 256,
    MAX_EXPRESSION_HEIGHT = 4096,
    MAX_UNIT_BYTES = 896 << 20,
    MAX_WARNINGS = 100,
};

/* The made-up file of predefined macros, types and functions. */
#define BUILT_IN_FILE "<built in>"

/* A spelling. Equal spellings are one Symbol, on which each stage hangs what it knows. */
typedef struct Symbol {
    const char *text;
    uint32_t length;
    uint32_t hash;
    struct Symbol *chain;

    struct Macro *macro;
    struct Macro *built_in_macro; /* what it means to built-in text, whatever the source defines */
    bool settled;                 /* the source itself has defined or undefined it */
    bool is_poisoned;             /* by a pragma */
    unsigned assumed;             /* 1 + the epoch in which it was last taken for undefined */
    unsigned parameter;           /* 1 + its position, while a macro definition is read */

    unsigned keyword;
    struct Binding *binding;
    struct Binding *tag;

    struct Name *name;
    uint8_t word_traits;
    uint8_t built_in_as;       /* for cuda/yield.c */
    struct Declared *declared; /* for cuda/instances.c */
    bool is_hosts;             /* the name of a function or variable that was left out of CUDA C */
    bool hides_for_host;       /* one such is a variable in a namespace or a class */
    bool is_left_unbuilt;      /* a class whose constructors were all left out of CUDA C */
    bool loses_busy_default;   /* one of those needed no arguments, and did something */
    uint8_t heads;             /* for subscripts.c: how often it is declared or called, up to 2 */
    bool is_array;             /* for subscripts.c: something of this name is declared as one */
    bool has_early_alignment;  /* for cuda/layouts.c: a struct has one before its definition */
    bool is_fenced;            /* for pp/pragma.c */
    bool is_namespace;
    bool is_programs; /* the source declares it, so it is not the library's */
    bool was_said;    /* as a warning */

    void *emitted; /* a generated helper's name, or a prelude's pieces */
} Symbol;

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_PUNCTUATOR,
    TOKEN_STRAY,
} TokenKind;

enum {
    TOKEN_SPACED = 1, /* white space comes before it */
    TOKEN_STARTS_LINE = 2,
    TOKEN_EXPANDED = 4,  /* it came out of a macro */
    TOKEN_PAINTED = 8,   /* it named a macro inside that macro, and never expands */
    TOKEN_ADDED = 16,    /* by an Editor */
    TOKEN_BUILT_IN = 32, /* it stands in a built-in file or header */
    TOKEN_SHIELDED = 64, /* it was spelled in one, perhaps in a macro, and only theirs expand it */
    TOKEN_DROPPED = 128, /* by an Editor that hasn't finished */
};

/* A line for the device's compiler, such as a #pragma. */
typedef struct Directive {
    struct Directive *next;
    const char *text;
    unsigned epoch; /* not 0 for the inclusion of a toolkit header, which starts that epoch */
} Directive;

typedef struct Token {
    Symbol *symbol;
    const char *file;
    const Directive *directives; /* those just before it */
    uint32_t line;
    uint16_t column;
    uint8_t kind;
    uint8_t flags;
} Token;

/* A finished list ends with a TOKEN_END. */
typedef LIST(Token) Tokens;

typedef struct Unit {
    Arena arena;
    jmp_buf *escape;
    ag_status status;
    Text message;  /* on the heap, since the arena may be what ran out */
    Text warnings; /* one to a line */
    unsigned warning_count;
    /* The toolkit's headers for device code that were included, and that the compiler doesn't get.
     */
    LIST(const char *) left_out_headers;
    LIST(const char *) paths;     /* as in a Translation */
    const char *template_kernels; /* as in a Translation, once find_instances has run */
    LIST(Tokens) asked_instances; /* the descriptor's, with the source's macros expanded */
    const char *toolkit_settings; /* defines the source's macros that toolkit headers may read */
    const char *toolkit_unsettings;
    const LangRequest *request;
    ag_language language;
    /* In OpenCL C, variables that outlast a launch, which a variant wouldn't share. */
    bool has_variables;
    bool names_generic;       /* OpenCL C's generic address space, or one of its functions */
    bool converts_to_generic; /* a global or local pointer becomes one with no address space */
    bool names_half;          /* OpenCL C that may use halves, by its words */
    bool emulates_half;       /* for an OpenCL device without cl_khr_fp16 */
    bool defines_fp16;        /* where no driver defines the macro cl_khr_fp16 */
    bool needs_fp16;          /* as found while emulating it */
    Symbol **symbols;
    size_t symbol_count, symbol_room;
    /* For each epoch, source that fails if a name taken for undefined is a macro after all. */
    LIST(Text) guards;
    Text probe; /* the guards alone, with the toolkit headers between them */
} Unit;

#define NEW(unit, T) ARENA_NEW(&(unit)->arena, T)
#define PUSH(unit, list, ...) LIST_PUSH(&(unit)->arena, list, __VA_ARGS__)
#define NEW_TEXT(unit) ((Text){.arena = &(unit)->arena})

void unit_init(Unit *unit, const LangRequest *request);
Symbol *intern(Unit *unit, const char *text, size_t length);
const char *unit_format(Unit *unit, const char *format, ...) PRINTF_LIKE(2);

/* Fails with AG_ERROR_BUILD. `at` may be null. */
noreturn void fail_at(Unit *unit, const Token *at, const char *format, ...) PRINTF_LIKE(3);
noreturn void fail_as(Unit *unit, ag_status status, const Token *at, const char *message);

/* Adds "file:line: warning: text" to the program's log, unless it has that line. `at` may be null.
 */
void warn_at(Unit *unit, const Token *at, const char *format, ...) PRINTF_LIKE(3);

/* Runs `step`, and returns false if it fails. The status and message are then in the unit. */
bool unit_try(Unit *unit, void (*step)(void *user), void *user);

/* Whether the source goes to a compiler of its own language. */
static inline bool unit_is_native(const Unit *unit) {
    return unit->language == unit->request->target->language;
}

static inline Symbol *intern_string(Unit *unit, const char *text) {
    return intern(unit, text, strlen(text));
}

static inline const char *spelling(const Token *token) {
    return token->symbol->text;
}

static inline bool is(const Token *token, const char *text) {
    return token->symbol->text[0] == text[0] && equal(token->symbol->text, text);
}

static inline bool is_built_in(const Token *token) {
    return token->flags & TOKEN_BUILT_IN;
}

static inline bool opens_group(const Token *token) {
    return is(token, "(") || is(token, "[") || is(token, "{");
}

static inline bool closes_group(const Token *token) {
    return is(token, ")") || is(token, "]") || is(token, "}");
}

static inline bool opens_linkage_block(const Token *token) {
    return is(token, "extern") && token[1].kind == TOKEN_STRING && is(token + 2, "{");
}

/* The token after the bracket that closes `open`, or the end. */
const Token *skip_group(const Token *open);

/* The next token, or the one after the brackets that this one opens. */
static inline const Token *step_over(const Token *token) {
    return opens_group(token) ? skip_group(token) : token + 1;
}

/* Or the bracket that closes around the token, if that comes first. */
static inline const Token *semicolon_after(const Token *token) {
    while (token->kind != TOKEN_END && !closes_group(token) && !is(token, ";"))
        token = step_over(token);
    return token;
}

/* Whether the constructor of this name needs no arguments, and is defined here to do something. */
bool is_busy_default_constructor(const Token *name);

/* Text as editors save it becomes tokens. `file` must outlive them. */
Tokens lex(Unit *unit, const char *file, const char *text, size_t length);

/* An integer literal, a character or a string as C reads it. */
typedef struct IntegerLiteral {
    uint64_t value;
    bool is_unsigned; /* by its suffix */
    bool is_long;
    bool is_decimal;
} IntegerLiteral;

bool is_floating_literal(const Token *token);
IntegerLiteral read_integer(Unit *unit, const Token *token);
int64_t read_character(Unit *unit, const Token *token);
void read_string(Unit *unit, const Token *token, Text *bytes);

/* Adds `bytes` as a string literal. */
void add_quoted(Text *out, const char *bytes, size_t length);

/* How tightly a binary operator binds, from 1 for || up; 0 for any other token. */
int binary_precedence(const Token *token);

/* A shift, or its compound assignment. */
static inline bool is_shift(const char *op) {
    return starts_with(op, "<<") || starts_with(op, ">>");
}

/* Applies a binary operator other than && and ||. False for a division by zero. */
bool apply_operator(const char *op, bool is_unsigned, uint64_t left, uint64_t right,
                    uint64_t *result);

/* A file of kernels/, or null. */
const char *embedded_text(const char *name);

#endif
