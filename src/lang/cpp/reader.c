/* Prepares the tokens, moves over them, and fails. */
#include "lang/cpp/reader.h"

#include "lang/packing.h"

/* Reading recurses through declarations that need each other, each with its own nesting. */
enum { MAX_TOTAL_NESTING = 6 * MAX_NESTING };

#define SPECIFIER(mark) (WORD_SPECIFIER | (mark) << WORD_BITS)

static const struct {
    unsigned keyword;
    const char *words;
} keywords[] = {
    {WORD_OTHER,
     "alignof __alignof __alignof__ asm __asm __asm__ break case catch const_cast continue default delete do "
     "dynamic_cast else false for goto if namespace new noexcept nullptr operator private protected public "
     "reinterpret_cast return sizeof static_assert _Static_assert static_cast switch template this throw true try "
     "typeid using while __unroll"},
    {WORD_BASIC,
     "void bool char char16_t char32_t wchar_t short int long float double signed __signed__ unsigned __int128 _Complex"},
    {WORD_TAG, "struct class union enum"},
    {WORD_TYPE, "auto decltype __decltype __typeof __typeof__ typename __underlying_type"},
    {WORD_QUALIFIER,
     "const __const __const__ volatile __volatile __volatile__ __restrict __restrict__"},
    {WORD_ATTRIBUTE,
     "__attribute__ __attribute alignas __align__ __builtin_align__ __launch_bounds__ __maxnreg__ __cluster_dims__ __declspec"},
    {SPECIFIER(MARK_STATIC), "static"},
    {SPECIFIER(MARK_EXTERN), "extern"},
    {SPECIFIER(MARK_TYPEDEF), "typedef"},
    {SPECIFIER(MARK_CONSTEXPR), "constexpr"},
    {SPECIFIER(MARK_FRIEND), "friend"},
    {SPECIFIER(MARK_VIRTUAL), "virtual"},
    {SPECIFIER(MARK_EXPLICIT), "explicit"},
    {SPECIFIER(MARK_MUTABLE), "mutable"},
    {SPECIFIER(MARK_FORCE_INLINE), "__forceinline__"},
    {SPECIFIER(MARK_KERNEL), "__global__"},
    {SPECIFIER(MARK_DEVICE), "__device__"},
    {SPECIFIER(MARK_SHARED), "__shared__"},
    {SPECIFIER(MARK_CONSTANT), "__constant__"},
    {SPECIFIER(MARK_HARMLESS),
     "inline __inline __inline__ __noinline__ __inline_hint__ register thread_local __host__ __grid_constant__ __extension__"},
};

static void mark_keywords(Unit *unit) {
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        for (const char *word = keywords[i].words; *word; word += *word == ' ') {
            size_t length = strcspn(word, " ");
            intern(unit, word, length)->keyword = keywords[i].keyword;
            word += length;
        }
    }
}

/* ---- Preparing ------------------------------------------------------------------------------ */

typedef struct Preparation {
    Unit *unit;
    Tokens tokens;
    LIST(uint32_t) partners;
    LIST(uint32_t) open; /* brackets */
} Preparation;

static void add_one(Preparation *p, Token token, bool is_joined) {
    uint32_t index = (uint32_t)p->tokens.count;
    PUSH(p->unit, p->tokens, token);
    PUSH(p->unit, p->partners, is_joined);
    if (is_opener(&token))
        PUSH(p->unit, p->open, index);
    while (token.kind == TOKEN_END && p->open.count)
        p->partners.items[p->open.items[--p->open.count]] = index;
    if (p->open.count && is_closer(&token))
        p->partners.items[p->open.items[--p->open.count]] = index + 1;
}

/* A ">>" may close two lists of template arguments, so it becomes two tokens. */
static void add_token(Preparation *p, Token token) {
    if (token.kind == TOKEN_PUNCTUATOR && starts_with(spelling(&token), ">>")) {
        Symbol *rest = intern_string(p->unit, spelling(&token) + 1);
        token.symbol = intern_string(p->unit, ">");
        add_one(p, token, true);
        token.symbol = rest;
        token.directives = NULL;
    }
    add_one(p, token, false);
}

/* The count may be any constant expression, so the pragma becomes "__unroll(COUNT)". */
static void add_unrolling(Preparation *p, const Token *loop, const char *pragma) {
    bool forbids = starts_with(pragma, "#pragma nounroll");
    if (!forbids && !starts_with(pragma, "#pragma unroll"))
        return;
    const char *text =
        unit_format(p->unit, "__unroll(%s)", forbids ? "1" : pragma + strlen("#pragma unroll"));
    Tokens tokens = lex(p->unit, loop->file, text, strlen(text));
    for (size_t i = 0; i + 1 < tokens.count; i++) {
        tokens.items[i].line = loop->line;
        tokens.items[i].flags = loop->flags;
        add_token(p, tokens.items[i]);
    }
}

static void add_tokens(Preparation *p, Tokens tokens) {
    for (const Token *token = tokens.items; token < LIST_END(tokens); token++) {
        for (const Directive *d = token->directives; d; d = d->next)
            if (is_one_of(spelling(token), "for while do"))
                add_unrolling(p, token, d->text);
        add_token(p, *token);
    }
}

Reader reader_start(Unit *unit, Tokens tokens, Instances instances) {
    Preparation p = {unit};
    p.tokens.capacity = p.partners.capacity = tokens.count + tokens.count / 8 + 64;
    p.tokens.items = ARENA_ARRAY(&unit->arena, Token, p.tokens.capacity);
    p.partners.items = ARENA_ARRAY(&unit->arena, uint32_t, p.partners.capacity);
    mark_keywords(unit);
    add_tokens(&p, tokens);
    for (const Instance *instance = instances.items; instance < LIST_END(instances); instance++) {
        Tokens name = lex(unit, "<instance>", instance->spelling, strlen(instance->spelling));
        for (size_t i = 0; i < name.count && instance->at; i++) {
            name.items[i].file = instance->at->file;
            name.items[i].line = instance->at->line;
        }
        add_tokens(&p, name);
    }
    /* Looking a few tokens ahead needs no test for the end. */
    for (int i = 0; i < 4; i++)
        add_one(&p, tokens.items[tokens.count - 1], false);
    World *world = NEW(unit, World);
    Reader r = {unit, world, p.tokens.items};
    *world = (World){p.tokens.items,
                     LIST_END(p.tokens),
                     p.partners.items,
                     .constructor = intern_string(unit, "a constructor"),
                     .destructor = intern_string(unit, "the destructor"),
                     .conversion = intern_string(unit, "a conversion")};
    r.scope = world->global = new_scope(&r, SCOPE_NAMESPACE, NULL);
    types_start(&r);
    return r;
}

uint64_t packing_at(const Reader *r, const Token *token) {
    void **kept = table_entry(r, r->world, "packing");
    if (!*kept)
        *kept = packings_read(r->unit, r->world->tokens);
    return packings_find(*kept, token);
}

/* ---- Moving --------------------------------------------------------------------------------- */

/* Compilers put off the body of a template's function to the end of the file. */
static const Token *point_of(const Reader *r) {
    bool is_generic = r->scope->in_template || is_built_in(r->next);
    if (!r->function)
        return is_generic ? r->point : r->next;
    const Scope *home = r->function->home;
    return is_generic || r->function->origin || (home && home->in_template) ? NULL : r->next;
}

void warn_if_tried_early(const Reader *r, const Token *declared, const char *name) {
    const Token *point = r->is_trying && declared && !is_built_in(declared) ? point_of(r) : NULL;
    if (point && point < declared)
        warn_at(r->unit, point,
                "on OpenCL a template's test here sees the '%s' of %s:%u, which comes later; on "
                "CUDA it may not",
                name, declared->file, declared->line);
}

Reader reader_at(const Reader *from, const Token *next, Scope *scope) {
    return (Reader){from->unit,
                    from->world,
                    next,
                    scope,
                    .blame = is_built_in(from->next) ? from->blame : from->next,
                    .point = point_of(from),
                    .is_trying = from->is_trying,
                    .nesting = from->nesting,
                    .demands = from->demands};
}

void nest(Reader *r) {
    unsigned limit = r->demands > 1 ? MAX_TOTAL_NESTING : MAX_NESTING;
    if (++r->nesting > limit)
        refuse_at(r, r->next, "the source nests more than %u deep", limit);
    if (r->scope->in_template && ++r->world->steps > MAX_REREAD_STEPS)
        refuse_at(r, r->next, "templates take more than %d steps to instantiate", MAX_REREAD_STEPS);
}

noreturn void reject_expecting(const Reader *r, const char *what) {
    if (r->next->kind == TOKEN_END)
        reject(r, r->next, "expected %s, but the source ends", what);
    /* A missing semicolon belongs to the line that it should have ended. */
    reject(r, r->next - equal(what, "';'"), "expected %s before '%s'", what, spelling(r->next));
}

const Token *require(Reader *r, const char *text) {
    if (!is(r->next, text))
        reject_expecting(r, unit_format(r->unit, "'%s'", text));
    return r->next++;
}

const Token *require_name(Reader *r) {
    if (!is_plain_name(r->next))
        reject_expecting(r, "a name");
    return r->next++;
}

/* ---- Failing -------------------------------------------------------------------------------- */

static noreturn void fail_with(const Reader *r, const Token *at, bool is_rejection, Text *message) {
    const Token *user = is_built_in(r->next) ? r->blame : r->next;
    if (is_built_in(at) && user)
        at = user;
    else if (r->scope->in_template && r->blame && r->blame->line != at->line)
        text_printf(message, "\n%s:%u: note: the template is used here", r->blame->file,
                    r->blame->line);
    r->world->is_rejected = is_rejection;
    fail_as(r->unit, AG_ERROR_BUILD, at, text_string(message));
}

noreturn void reject(const Reader *r, const Token *at, const char *format, ...) {
    Text message = NEW_TEXT(r->unit);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    fail_with(r, at, true, &message);
}

noreturn void refuse_at(const Reader *r, const Token *at, const char *format, ...) {
    Text message = NEW_TEXT(r->unit);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    fail_with(r, at, false, &message);
}

noreturn void refuse_construct(const Reader *r, const Token *at, const char *what) {
    refuse_at(r, at, "%s can't be translated to OpenCL; the kernel runs on CUDA only", what);
}

noreturn void fail_again(const Reader *r, const char *error) {
    r->world->is_rejected = false;
    fail_as(r->unit, AG_ERROR_BUILD, NULL, error);
}

const char *without_position(const char *error) {
    const char *mark = strstr(error, ": error: ");
    return mark ? mark + strlen(": error: ") : error;
}

typedef struct Attempt {
    Reader reader;
    Step step;
    void *user;
} Attempt;

static void run_attempt(void *user) {
    Attempt *attempt = user;
    attempt->step(&attempt->reader, attempt->user);
}

static bool succeeds(Reader *r, Step step, void *user) {
    Attempt attempt = {*r, step, user};
    if (!unit_try(r->unit, run_attempt, &attempt))
        return false;
    *r = attempt.reader;
    return true;
}

static const char *last_error(const Reader *r) {
    r->world->was_rejected = r->world->is_rejected;
    r->world->is_rejected = false;
    return unit_format(r->unit, "%s", text_string(&r->unit->message));
}

bool attempt_step(Reader *r, Step step, void *user) {
    if (succeeds(r, step, user))
        return true;
    if (!r->world->is_rejected)
        fail_again(r, last_error(r));
    r->world->is_rejected = false;
    return false;
}

const char *catch_hard_step(Reader *r, Step step, void *user) {
    bool is_hard = !succeeds(r, step, user) && !r->world->is_rejected;
    r->world->is_rejected = false;
    return is_hard ? last_error(r) : NULL;
}

const char *catch_step(Reader *r, Step step, void *user) {
    return succeeds(r, step, user) ? NULL : last_error(r);
}

void demand(Reader *r, Progress *progress, Step step, void *user) {
    if (progress->stage == STAGE_WAITING) {
        Reader inner = *r;
        if (++inner.demands > MAX_DEMAND_DEPTH)
            refuse_at(r, r->next, "templates and declarations need each other more than %d deep",
                      MAX_DEMAND_DEPTH);
        inner.is_trying = false;
        progress->stage = STAGE_READING;
        progress->error = catch_step(&inner, step, user);
        progress->stage = progress->error ? STAGE_BROKEN : STAGE_DONE;
    }
    if (progress->stage == STAGE_BROKEN)
        fail_again(r, progress->error);
}
