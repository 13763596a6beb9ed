#include "lang/unit.h"

#include "base/embedded.h"

extern const EmbeddedFile embedded_kernels[];

static void out_of_memory(Arena *arena) {
    Unit *unit = (Unit *)arena;
    if (arena->used > arena->limit)
        fail_as(unit, AG_ERROR_BUILD, NULL,
                "the source is too large: reading it takes more than 896 MiB");
    fail_as(unit, AG_ERROR_MEMORY, NULL, "out of host memory");
}

void unit_init(Unit *unit, const LangRequest *request) {
    *unit =
        (Unit){.arena = {.limit = MAX_UNIT_BYTES, .exhausted = out_of_memory}, .request = request};
    unit->probe = unit->warnings = NEW_TEXT(unit);
}

static void grow_table(Unit *unit) {
    size_t room = unit->symbol_room ? 4 * unit->symbol_room : 1024;
    Symbol **table = ARENA_ARRAY(&unit->arena, Symbol *, room);
    for (size_t i = 0; i < unit->symbol_room; i++) {
        for (Symbol *symbol = unit->symbols[i], *next; symbol; symbol = next) {
            next = symbol->chain;
            symbol->chain = table[symbol->hash & (room - 1)];
            table[symbol->hash & (room - 1)] = symbol;
        }
    }
    unit->symbols = table;
    unit->symbol_room = room;
}

Symbol *intern(Unit *unit, const char *text, size_t length) {
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    if (unit->symbol_count == unit->symbol_room)
        grow_table(unit);
    Symbol **bucket = &unit->symbols[hash & (unit->symbol_room - 1)];
    for (Symbol *symbol = *bucket; symbol; symbol = symbol->chain)
        if (symbol->hash == hash && symbol->length == length &&
            memcmp(symbol->text, text, length) == 0)
            return symbol;
    Symbol *symbol = NEW(unit, Symbol);
    *symbol = (Symbol){arena_string(&unit->arena, text, length), (uint32_t)length, hash,
                       .chain = *bucket};
    unit->symbol_count++;
    return *bucket = symbol;
}

const char *unit_format(Unit *unit, const char *format, ...) {
    Text text = NEW_TEXT(unit);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

noreturn void fail_as(Unit *unit, ag_status status, const Token *at, const char *message) {
    text_clear(&unit->message);
    if (at)
        text_printf(&unit->message, "%s:%u: error: ", at->file, at->line);
    text_add(&unit->message, message);
    unit->status = status;
    longjmp(*unit->escape, 1);
}

noreturn void fail_at(Unit *unit, const Token *at, const char *format, ...) {
    Text message = NEW_TEXT(unit);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    fail_as(unit, AG_ERROR_BUILD, at, text_string(&message));
}

void warn_at(Unit *unit, const Token *at, const char *format, ...) {
    if (unit->warning_count > MAX_WARNINGS)
        return;
    Text line = NEW_TEXT(unit);
    if (at) {
        const char *mark = strstr(at->file, FILE_PART_MARK);
        text_printf(&line, "%.*s:%u: ", mark ? (int)(mark - at->file) : -1, at->file, at->line);
    }
    text_add(&line, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    Symbol *said = intern(unit, line.data, line.length);
    if (said->was_said)
        return;
    said->was_said = true;
    text_join(&unit->warnings, "\n",
              unit->warning_count++ < MAX_WARNINGS ? line.data
                                                   : "warning: more warnings are left out");
}

bool unit_try(Unit *unit, void (*step)(void *user), void *user) {
    jmp_buf escape;
    jmp_buf *outer = unit->escape;
    unit->escape = &escape;
    if (setjmp(escape)) {
        unit->escape = outer;
        /* Only the outermost attempt can recover from a lack of memory. */
        if (outer && (unit->status == AG_ERROR_MEMORY || unit->arena.used > unit->arena.limit))
            longjmp(*outer, 1);
        return false;
    }
    step(user);
    unit->escape = outer;
    return true;
}

bool is_busy_default_constructor(const Token *name) {
    if (!name || !is(name + 1, "("))
        return false;
    const Token *end = skip_group(name + 1);
    const Token *token = name + 2 + is(name + 2, "void");
    bool has_parameters = token < end - 1;
    while (token < end - 1 && !is_one_of(spelling(token), ", ="))
        token = step_over(token);
    if (has_parameters && !is(token, "="))
        return false;
    end += is(end, "noexcept");
    return is(end, ":") || (is(end, "{") && !is(end + 1, "}"));
}

const Token *skip_group(const Token *open) {
    size_t depth = 0;
    for (const Token *token = open;; token++) {
        if (token->kind == TOKEN_END)
            return token;
        if (opens_group(token))
            depth++;
        else if (closes_group(token) && !--depth)
            return token + 1;
    }
}

const char *embedded_text(const char *name) {
    return embedded_find(embedded_kernels, name);
}
