/* One declaration that NVRTC can't compile must not stop the kernels that don't need it. So after a
 * failure, what the log blames is left out, and the program is built again.
 *
 * Code that needed a type or a constant then fails in its turn. Code that needed a function might
 * find another overload instead, so whatever names the function gets its fault at once. */
#include "lang/cuda/cuda.h"
#include "lang/emit/writer.h"

#include <stdlib.h>

typedef struct Hollow {
    Outline *record;
    const char *fault;
} Hollow;

typedef struct Blamer {
    Unit *unit;
    Editor *editor;
    Outline **owners; /* of each token, or null */
    Outlines faulty;  /* these two have yet to spread */
    LIST(Hollow) hollow;
    const char **instance_faults;
    size_t instance_count;
    const char *missing_header; /* the line that says so, or "" */
    Outlines functions;
    const Failure *over_null;
    const char *log; /* that is being read */
    bool is_cause; /* the present fault is an earlier one, which explains a kernel's other errors */
    bool has_doubt; /* the present log has an error that nothing is blamed for yet */
} Blamer;

/* ---- Who has what -----------------------------------------------------------------------------
 */

static void take_tokens(Blamer *b, Outline *outline) {
    for (const Token *token = outline->entity.first; token < outline->entity.end; token++)
        b->owners[token - b->editor->tokens.items] = is_dropped(token) ? NULL : outline;
    if (function_name(outline))
        PUSH(b->unit, b->functions, outline);
    for (size_t i = 0; i < outline->names.count && outline->whole; i++)
        entity_declare(b->unit, &outline->entity, outline->names.items[i]->symbol);
    for (size_t i = 0; i < outline->parts.count; i++)
        take_tokens(b, outline->parts.items[i]);
}

/* The declaration that has a line hangs on this symbol; or the symbol itself, if several do. */
static Symbol *line_symbol(Unit *unit, const char *file, int file_length, unsigned long line) {
    return intern_string(unit, unit_format(unit, "%.*s(%lu)", file_length, file, line));
}

static void add_once(Unit *unit, Entities *list, Outline *outline) {
    if (!list->count || LIST_END(*list)[-1] != &outline->entity)
        PUSH(unit, *list, &outline->entity);
}

static void claim_line(Unit *unit, const char *file, unsigned long number, Outline *outline) {
    Symbol *symbol = line_symbol(unit, file, (int)strlen(file), number);
    symbol->emitted = !symbol->emitted || symbol->emitted == outline ? (void *)outline : symbol;
}

static bool is_shared_line(const Symbol *line) {
    return line->emitted == line;
}

/* Whether token `i` starts what one declaration has of one line. */
static bool starts_run(const Blamer *b, size_t i) {
    const Token *token = &b->editor->tokens.items[i];
    return b->owners[i] && (!i || b->owners[i] != b->owners[i - 1] ||
                            token->line != token[-1].line || token->file != token[-1].file);
}

static void index_tokens(Blamer *b) {
    for (size_t i = 0; i < b->editor->tokens.count; i++) {
        const Token *token = &b->editor->tokens.items[i];
        if (!b->owners[i])
            continue;
        if (token->directives && token != b->owners[i]->entity.first) /* a pragma's own line */
            claim_line(b->unit, token->file, token->line - 1, b->owners[i]);
        if (starts_run(b, i))
            claim_line(b->unit, token->file, token->line, b->owners[i]);
        if (token->kind == TOKEN_WORD && !token->symbol->name)
            token->symbol->name = NEW(b->unit, Name);
        if (token->kind == TOKEN_WORD)
            add_once(b->unit, &token->symbol->name->dependants, b->owners[i]);
    }
}

/* A log gives no columns. So declarations that share a line get file names of their own, by which
 * the next log tells them apart. */
static void separate_lines(Blamer *b) {
    const char **files = b->editor->files =
        ARENA_ARRAY(&b->unit->arena, const char *, b->editor->tokens.count);
    for (size_t i = 0; i < b->editor->tokens.count; i++) {
        const Token *token = &b->editor->tokens.items[i];
        if (!starts_run(b, i)) {
            files[i] = b->owners[i] ? files[i - 1] : NULL;
        } else if (is_shared_line(
                       line_symbol(b->unit, token->file, (int)strlen(token->file), token->line))) {
            files[i] = unit_format(b->unit, "%s" FILE_PART_MARK "%zu", token->file, i);
            claim_line(b->unit, files[i], token->line, b->owners[i]);
        }
    }
}

/* ---- Spreading a fault ------------------------------------------------------------------------
 */

static void give_fault(Blamer *b, Outline *outline, const char *fault) {
    if (outline->fault)
        return;
    const char *reason =
        strstr(fault, "error: ") ? strstr(fault, "error: ") + strlen("error: ") : fault;
    if (outline->is_assertion && !is_built_in(outline->entity.first))
        warn_at(b->unit, outline->entity.first, "this static_assert is not checked, since %.*s",
                (int)strcspn(reason, "\n"), reason);
    outline->fault = fault;
    edit_erase(b->editor, outline->entity.first, outline->entity.end);
    PUSH(b->unit, b->faulty, outline);
}

static void give_to_dependants(Blamer *b, Name *name, const char *fault) {
    if (name->spreads_fault)
        return;
    name->fault = fault;
    name->spreads_fault = true;
    for (size_t i = 0; i < name->dependants.count; i++)
        give_fault(b, (Outline *)name->dependants.items[i], fault);
}

/* A class gets away with being hollow, unless a later log blames it again. */
static void give_fault_or_hollow(Blamer *b, Outline *outline, const char *fault) {
    if (outline->fault || (outline->hollowed_by && outline->hollowed_by == b->log))
        return;
    if (outline->hollowed_by || !is_worth_hollowing(outline)) {
        give_fault(b, outline, fault);
        return;
    }
    outline->hollowed_by = b->log;
    hollow_out(b->editor, outline, fault);
    PUSH(b->unit, b->hollow, ((Hollow){outline, fault}));
}

static void spread_from_hollow(Blamer *b, Hollow hollow) {
    const Token *tag = hollow.record->tag;
    Name *name = tag->symbol->name;
    name->fault = name->fault ? name->fault : hollow.fault;
    name->is_hollow = true;
    for (size_t i = 0; i < name->dependants.count; i++) {
        Outline *user = (Outline *)name->dependants.items[i];
        if (is(user->entity.first, "using") && is(user->entity.first + 2, "::"))
            continue; /* It keeps the class's name, by which its own uses are found. */
        for (const Token *token = user->entity.first; token < user->entity.end; token++)
            if (token->symbol == tag->symbol && token != tag && !is_dropped(token) &&
                b->owners[token - b->editor->tokens.items] == user && names_whole_class(token))
                give_fault_or_hollow(b, user, hollow.fault);
    }
}

/* Whether its users might still compile without it. */
static bool has_substitutes(const Outline *outline, const Name *name) {
    for (size_t i = 0; i < name->declarers.count && outline->is_specialisation; i++) {
        const Outline *primary = (const Outline *)name->declarers.items[i];
        if (primary->fault && primary->tag && !primary->is_specialisation)
            return false;
    }
    if (outline->has_unknown_head)
        return false;
    if (is_built_in(outline->entity.first) || outline->is_kernel)
        return outline->is_specialisation;
    if (outline->whole)
        return is_function(outline) && (name->declarers.count > 1 || outline->whole->has_bases);
    return is_function(outline) || outline->is_specialisation;
}

static void spread_from(Blamer *b, Outline *outline) {
    bool is_unnamed = outline->is_operator || outline->is_virtual;
    if (outline->whole && is_unnamed && outline->is_for_device &&
        (outline->is_virtual || !outline->has_unknown_head)) {
        give_fault(b, outline->whole, outline->fault);
    } else if (outline->is_operator && !outline->whole && !outline->has_unknown_head &&
               !is_built_in(outline->entity.first)) {
        for (const Token *token = outline->parameters, *end = skip_group(token); token < end;
             token++)
            if (token->symbol->name &&
                (token[1].kind == TOKEN_WORD || is_one_of(spelling(token + 1), "& && <")) &&
                !is_one_of(spelling(token),
                           "const volatile struct bool char short int long unsigned float double"))
                give_to_dependants(b, token->symbol->name, outline->fault);
    }
    for (size_t i = 0; i < outline->entity.names.count; i++) {
        Name *name = outline->entity.names.items[i];
        name->fault = name->fault ? name->fault : outline->fault;
        /* A method that is defined outside its class has the class's name too. */
        bool is_of_hollow = name->is_hollow && is_function(outline) && class_of(outline) &&
                            class_of(outline)->symbol->name == name;
        if (has_substitutes(outline, name) && !is_of_hollow)
            give_to_dependants(b, name, outline->fault);
    }
}

/* ---- Reading a log ----------------------------------------------------------------------------
 */

/* The first name in quotes, on the diagnostic's first line, for which `test` gives a text. */
static const char *about_quoted(Unit *unit, const char *text,
                                const char *(*test)(Unit *, const Symbol *)) {
    const char *end = text + strcspn(text, "\n");
    for (const char *at = text; at < end; at++) {
        const char *word = at + 1;
        size_t length = 0;
        while (*at == '"' && is_word_character(word[length]))
            length++;
        const char *answer =
            length && word[length] == '"' ? test(unit, intern(unit, word, length)) : NULL;
        if (answer)
            return answer;
    }
    return NULL;
}

static const char *earlier_fault(Unit *unit, const Symbol *word) {
    (void)unit;
    return word->name ? word->name->fault : NULL;
}

static const char *as_hosts(Unit *unit, const Symbol *word) {
    return word->is_hosts
               ? unit_format(unit, "; the source declares '%s' for the host only", word->text)
               : NULL;
}

static bool is_about_missing_name(const char *text) {
    size_t length = strcspn(text, "\n");
    return memmem(text, length, "is undefined", 12) || memmem(text, length, "has no member", 13) ||
           memmem(text, length, "not a template", 14);
}

/* The diagnostic as the user reads it; or the fault of something that it misses. */
static const char *fault_text(Blamer *b, const char *diagnostic) {
    Unit *unit = b->unit;
    Text mapped = NEW_TEXT(unit);
    lang_map_log(diagnostic, "", &mapped);
    const char *text = text_string(&mapped);
    int length = (int)strcspn(text, "\n");
    bool misses = is_about_missing_name(text);
    const char *cause = misses ? about_quoted(unit, text, earlier_fault) : NULL;
    const char *note = misses ? about_quoted(unit, text, as_hosts) : NULL;
    b->is_cause = cause != NULL;
    return cause ? cause
                 : unit_format(unit, "%s%.*s%s%s", misses ? b->missing_header : "", length, text,
                               note ? note : "", text + length);
}

/* Whether the error names one of a function's parameter types, or of a specialisation's arguments.
 * Then no code that compiles can have meant it. */
static bool is_about_head(Unit *unit, const Outline *outline, const char *text) {
    const Token *first = outline->parameters          ? outline->parameters
                         : outline->is_specialisation ? outline->tag
                                                      : NULL;
    const Token *end = outline->parameters ? skip_group(first)
                       : first             ? skip_angles(first + 1)
                                           : NULL;
    size_t length = strcspn(text, "\n");
    for (const Token *token = first; token < end && is_about_missing_name(text); token++) {
        const char *quoted = unit_format(unit, "\"%s\"", spelling(token));
        if (token->kind == TOKEN_WORD && token > first &&
            memmem(text, length, quoted, strlen(quoted)))
            return true;
    }
    return false;
}

/* NVRTC's own words for it are about a template that it lacks, and about types in its users. */
static void blame_texture_reference(Blamer *b, Outline *outline) {
    const Token *word = outline->entity.first + is(outline->entity.first, "static");
    if (!is_one_of(spelling(word), "texture surface") || !is(word + 1, "<") || is_declared(word))
        return;
    const char *fault =
        unit_format(b->unit, "%s:%u: error: CUDA 12 has dropped %s references; use a %s object",
                    word->file, word->line, spelling(word), spelling(word));
    give_fault(b, outline, fault);
    for (size_t i = 0; i < outline->entity.names.count; i++)
        give_to_dependants(b, outline->entity.names.items[i], fault);
}

static void blame(Blamer *b, Outline *outline, const char *text) {
    blame_texture_reference(b, outline);
    bool is_fatal =
        outline->is_assertion && !outline->whole && strstr(text, "static assertion failed");
    if (is_fatal && (b->faulty.count || b->hollow.count ||
                     b->has_doubt)) /* It may only follow from an earlier error. */
        return;
    if (is_fatal)
        fail_as(b->unit, AG_ERROR_BUILD, NULL, text);
    if (!outline->whole && !outline->entity.names.count && !outline->is_using &&
        !outline->is_operator && !outline->is_assertion)
        warn_at(b->unit, outline->entity.first, "a declaration is left out: %.*s",
                (int)strcspn(text, "\n"), text);
    outline->has_unknown_head |= is_about_head(b->unit, outline, text);
    if (outline->fault && outline->is_kernel && !strstr(outline->fault, text) &&
        strlen(outline->fault) < 4096)
        outline->fault = b->is_cause ? unit_format(b->unit, "%s\n%s", text, outline->fault)
                                     : unit_format(b->unit, "%s\n%s", outline->fault, text);
    give_fault_or_hollow(b, outline, text);
}

static bool blame_line(Blamer *b, const char *file, int file_length, unsigned long line,
                       const char *text) {
    if (file_length == (int)strlen(INSTANCES_FILE) && starts_with(file, INSTANCES_FILE) &&
        line - 1 < b->instance_count) {
        b->instance_faults[line - 1] =
            b->instance_faults[line - 1] ? b->instance_faults[line - 1] : text;
        return true;
    }
    const Symbol *symbol = line_symbol(b->unit, file, file_length, line);
    if (symbol->emitted && !is_shared_line(symbol))
        blame(b, symbol->emitted, text);
    b->has_doubt |= is_shared_line(symbol);
    return symbol->emitted != NULL;
}

/* An error inside a template is the fault of the outermost place that asked for the instance. */
static void blame_diagnostic(Blamer *b, const char *diagnostic, const char *bracket) {
    static const char mark[] = " at line ";
    const char *text = fault_text(b, diagnostic);
    LIST(const char *) places = {0};
    for (const char *at = strstr(diagnostic, "detected during"); at && (at = strstr(at, mark));)
        PUSH(b->unit, places, at += strlen(mark));
    while (places.count) {
        char *rest;
        unsigned long line = strtoul(places.items[--places.count], &rest, 10);
        bool has_file = starts_with(rest, " of ");
        if (has_file ? blame_line(b, rest + 4, (int)strcspn(rest + 4, "\n"), line, text)
                     : blame_line(b, diagnostic, (int)(bracket - diagnostic), line, text))
            return;
    }
    blame_line(b, diagnostic, (int)(bracket - diagnostic), strtoul(bracket + 1, NULL, 10), text);
}

/* ptxas has only a symbol, in single quotes. A mangled one has the name's length before it. */
static void blame_symbol(Blamer *b, const char *line) {
    Unit *unit = b->unit;
    const char *open = strchr(line, '\'');
    const char *close = open ? strchr(open + 1, '\'') : NULL;
    const char *symbol = close ? unit_format(unit, "%.*s", (int)(close - open - 1), open + 1) : "";
    bool is_missing = strstr(line, "Unresolved") != NULL;
    for (size_t i = 0; close && i < b->functions.count; i++) {
        Outline *function = b->functions.items[i];
        const Token *name = function_name(function);
        const char *found =
            strstr(symbol, unit_format(unit, "%u%s", name->symbol->length, spelling(name)));
        bool matches =
            equal(symbol, spelling(name)) || (found && found > symbol && !is_digit(found[-1]));
        if (!matches || (is_missing ? function->body != NULL : !function->is_kernel))
            continue;
        give_fault(
            b, function,
            unit_format(unit,
                        is_missing
                            ? "%s:%u: error: '%s' is declared, but this source doesn't define it"
                            : "%s:%u: error: the kernel '%s'%s",
                        name->file, name->line, spelling(name), close + 1));
    }
}

static void read_log(Blamer *b, const char *log) {
    b->log = log;
    b->has_doubt = false;
    const char *missing = strstr(log, HEADER_NOT_INSTALLED);
    const char *header = missing ? memrchr(log, '<', (size_t)(missing - log)) : NULL;
    b->missing_header =
        header ? unit_format(b->unit, "error: %.*s\n", (int)strcspn(header, "\n"), header) : "";
    for (const char *at = log; *(at += strspn(at, "\n"));) {
        size_t length = strcspn(at, "\n");
        const char *error = *at == ' ' ? NULL : memmem(at, length, "): error", 8);
        const char *bracket = error ? memrchr(at, '(', (size_t)(error - at)) : NULL;
        while (at[length] && at[length + 1] == ' ')
            length += 1 + strcspn(at + length + 1, "\n");
        const char *diagnostic = unit_format(b->unit, "%.*s", (int)length, at);
        if (bracket)
            blame_diagnostic(b, diagnostic, diagnostic + (bracket - at));
        else if (starts_with(at, "ptxas") &&
                 (strstr(diagnostic, "error") || strstr(diagnostic, "fatal")))
            blame_symbol(b, diagnostic);
        if (error &&
            starts_with(error, "): error: expected ")) /* The parser may have lost its place. */
            return;
        at += length;
    }
}

static void spread_faults(Blamer *b) {
    while (b->faulty.count || b->hollow.count) {
        if (b->hollow.count)
            spread_from_hollow(b, b->hollow.items[--b->hollow.count]);
        else
            spread_from(b, b->faulty.items[--b->faulty.count]);
    }
}

static void read_failures(Blamer *b, const Failure *failure) {
    if (!failure)
        return;
    read_failures(b, failure->earlier);
    if (failure != failure_over_int64(b->unit) && failure != b->over_null)
        read_log(b, failure->log);
    spread_faults(b);
}

/* ---- What is known beforehand -----------------------------------------------------------------
 */

/* Why NVRTC can't take what starts at the token, or null. */
static const char *known_fault(Unit *unit, const Token *token) {
    if (is(token, "<<") && is(token + 1, "<") && !is(token - 1, "operator"))
        return "a launch from inside a kernel is not supported";
    if (token->kind != TOKEN_WORD || !is(token + 1, "::"))
        return NULL;
    if (is(token, "cub") && starts_with(spelling(token + 2), "Device"))
        return unit_format(
            unit,
            "cub::%s launches kernels, which NVRTC can't do; CUB's block, warp and thread algorithms work",
            spelling(token + 2));
    if (is(token, "thrust") && !is_in_thrust_for_nvrtc(token + 2) && token[2].kind == TOKEN_WORD)
        return unit_format(
            unit,
            "NVRTC can't compile thrust::%s; Thrust's complex numbers, pairs, tuples, functors and fancy iterators work",
            spelling(token + 2));
    return NULL;
}

const char **blame_faults(Editor *editor, Outlines kept, size_t instance_count) {
    Unit *unit = editor->unit;
    Blamer b = {
        unit, editor, .instance_faults = ARENA_ARRAY(&unit->arena, const char *, instance_count),
        .instance_count = instance_count, .over_null = failure_over_null(unit, &editor->tokens)};
    LIST(const Token *) refused = {0};
    for (const Token *token = editor->tokens.items; token->kind != TOKEN_END; token++)
        if (!is_dropped(token) && !is_built_in(token) && known_fault(unit, token))
            PUSH(unit, refused, token);
    if (!refused.count && !unit->request->failures)
        return b.instance_faults;
    b.owners = ARENA_ARRAY(&unit->arena, Outline *, editor->tokens.count);
    for (size_t i = 0; i < kept.count; i++)
        take_tokens(&b, kept.items[i]);
    index_tokens(&b);
    if (unit->request->failures)
        separate_lines(&b);
    for (const Token **each = refused.items; each < LIST_END(refused); each++)
        if (b.owners[*each - editor->tokens.items])
            give_fault(&b, b.owners[*each - editor->tokens.items],
                       unit_format(unit, "%s:%u: error: %s", (*each)->file, (*each)->line,
                                   known_fault(unit, *each)));
    spread_faults(&b);
    read_failures(&b, unit->request->failures);
    return b.instance_faults;
}
