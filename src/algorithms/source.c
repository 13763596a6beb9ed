#include "algorithms/source.h"

#include "core/handles/type.h"

/* This runs at every call, so it does without printf. */
static void add_number(Text *text, uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    text_append(text, first, (size_t)(digits + sizeof digits - first));
}

#define ADD(text, ...) \
    add_all(text, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

/* A call adds hundreds of short parts. Inlined and unrolled, a literal one is a few moves. */
static inline __attribute__((always_inline)) void add_all(Text *text, const char *const *parts,
                                                          size_t count) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(parts[i]);
        if (text->length + length < text->capacity) {
            memcpy(text->data + text->length, parts[i], length + 1);
            text->length += length;
        } else {
            text_append(text, parts[i], length);
        }
    }
}

void define(Call *call, const char *name, uint64_t value) {
    ADD(&call->source, "#define ", name, " ");
    add_number(&call->source, value);
    ADD(&call->source, "\n");
}

static void need_type(Call *call, ag_type type) {
    const ag_type *listed = (const ag_type *)(void *)call->types.data;
    type = type_base(type);
    for (size_t i = 0; i < call->types.length / sizeof(ag_type); i++)
        if (listed[i] == type)
            return;
    if (ag_type_struct(type))
        text_append(&call->types, (const char *)&type, sizeof(ag_type));
}

void add_type(Call *call, ag_type type) {
    Scalar scalar = type_scalar(type);
    need_type(call, type);
    if (type_depth(type)) {
        add_type(call, ag_type_target(type));
        text_add(&call->source, " __global *");
    } else if (ag_type_struct(type)) {
        text_add(&call->source, ag_type_name(type));
    } else {
        scalar = type == AG_BYTES || type == AG_BOOL ? SCALAR_U8
                 : scalar == SCALAR_F16              ? SCALAR_U16
                                                     : scalar;
        text_add(&call->source, scalar_spelling(scalar, AG_LANGUAGE_OPENCL_C));
        if (ag_type_lanes(type) > 1)
            add_number(&call->source, ag_type_lanes(type));
    }
}

void add_typedef(Call *call, ag_type type, const char *name) {
    text_add(&call->source, "typedef ");
    add_type(call, type);
    ADD(&call->source, " ", name, ";\n");
}

static bool is_packed(ag_type type) {
    const ag_struct *record = ag_type_struct(type);
    for (size_t i = 0; record && i < record->field_count; i++) {
        const ag_field *field = &record->fields[i];
        if ((field->offset | record->alignment) % ag_type_alignment(field->type) ||
            is_packed(field->type))
            return true;
    }
    return false;
}

/* Where NVRTC 13 copies a packed struct from memory and uses one field, it loads that field as if
 * it were aligned. It gets words right. */
bool add_stored_type(Call *call, ag_type type, const char *name) {
    if (!is_packed(type)) {
        add_typedef(call, type, name);
        return false;
    }
    Operand words = {.size = ag_type_size(type), .offset = ag_type_alignment(type)};
    add_words(call, &words, &words, name);
    ADD(&call->source, "typedef union { ", name, " stored; ");
    add_type(call, type);
    ADD(&call->source, " value; } ", name, "Union;\n");
    return true;
}

void add_input_types(Call *call, ag_type stored) {
    size_t lanes = ag_type_lanes(stored);
    if (add_stored_type(call, stored, "AgInput"))
        text_add(&call->source, "#define AG_INPUT_IS_WORDS\n");
    if (stored == AG_BOOL)
        text_add(&call->source, "#define AG_INPUT_IS_BOOL\n");
    add_typedef(call, element_type(stored), "AgElement");
    if (type_scalar(stored) == SCALAR_F16)
        text_printf(&call->source,
                    lanes > 1 ? "#define AG_LOAD_HALVES vloada_half%zu\n"
                              : "#define AG_LOAD_HALVES vload_half\n",
                    lanes);
}

bool align_packs(Call *call, const char *name, const Operand *operand, uint64_t pack) {
    uint64_t alignment = clamped(alignment_of_bytes(pack * operand->size),
                                 ag_type_alignment(operand->type), UINT64_MAX);
    define(call, name, alignment);
    return operand->offset % alignment == 0;
}

ag_type unsigned_of(uint64_t bytes) {
    return bytes == 16  ? AG_VECTOR(AG_U32, 4)
           : bytes == 8 ? AG_U64
           : bytes == 4 ? AG_U32
           : bytes == 2 ? AG_U16
                        : AG_U8;
}

uint64_t add_words(Call *call, const Operand *a, const Operand *b, const char *name) {
    uint64_t word = alignment_of_bytes(a->size | a->offset | b->offset);
    text_add(&call->source, "typedef ");
    add_type(call, unsigned_of(word));
    ADD(&call->source, " ", name, "Word;\ntypedef struct { ", name, "Word words[");
    add_number(&call->source, a->size / word);
    ADD(&call->source, "]; } ", name, ";\n");
    return word;
}

/* ---- The scope ------------------------------------------------------------------------------ */

static ag_status type_of_value(const Call *call, const ag_named *named, ag_type *type) {
    const ag_arg *arg = &named->arg;
    *type = named->type                 ? named->type
            : arg->kind == AG_ARG_INT   ? AG_I64
            : arg->kind == AG_ARG_UINT  ? AG_U64
            : arg->kind == AG_ARG_FLOAT ? AG_F64
            : arg->kind == AG_ARG_VALUE ? arg->type
                                        : NULL;
    if (!*type || arg->kind == AG_ARG_NULL || arg->kind >= AG_ARG_LOCAL ||
        type_scalar(*type) == SCALAR_F16)
        return FAIL(AG_ERROR_ARGUMENT,
                    "'%s' must be a buffer, or a value whose type is known and is no half",
                    named->name);
    if (*type == AG_F64 && !call->device->has_fp64)
        return FAIL(AG_ERROR_UNSUPPORTED, "'%s' is a double, and %s has no fp64; make it a float",
                    named->name, call->device->name);
    return type_take(*type, type);
}

/* Whether the code has the name only in the form "name[...] =". */
static bool only_stores(const char *code, const char *name) {
    static const char spaces[] = " \t\r\n";
    const char *at = code ? find_word(code, name) : NULL;
    for (bool stores = at; stores;) {
        const char *next = at + strlen(name);
        next += strspn(next, spaces);
        size_t depth = *next == '[';
        stores = depth;
        while (depth && *++next)
            depth += (size_t)(*next == '[') - (*next == ']');
        next += *next ? 1 + strspn(next + 1, spaces) : 0;
        stores = stores && *next == '=' && next[1] != '=';
        at = find_word(at + strlen(name), name);
        if (!at)
            return stores;
    }
    return false;
}

/* Defines the name's type, and gives its argument to the kernels. Bools in a buffer are read as
 * uchars, so that any byte but 0 is true. But a store of 256 or 0.5 is true only through a bool. */
static ag_status add_named(Call *call, const ag_named *named, const Operand *buffer,
                           const char *code) {
    ag_type type = buffer->type;
    if (!buffer->name)
        TRY(type_of_value(call, named, &type));
    text_add(&call->source, "#define AG_TYPE_OF_");
    ADD(&call->source, named->name, " ");
    if (type_scalar(type) == SCALAR_F16)
        text_add(&call->source, "half");
    else if (type == AG_BOOL && (!buffer->name || only_stores(code, named->name)))
        text_add(&call->source, "bool");
    else
        add_type(call, type);
    text_add(&call->source, buffer->name ? " __global *\n" : "\n");
    call->shared[call->shared_count++] = named->arg;
    return AG_OK;
}

static ag_status check_name(const ag_named *list, size_t index) {
    const char *name = list[index].name;
    if (index == MAX_NAMED)
        return FAIL(AG_ERROR_INVALID, "'with' has more than %d names", MAX_NAMED);
    if (!is_identifier(name) || equal(name, "i") || starts_with(name, "ag_"))
        return FAIL(
            AG_ERROR_INVALID,
            "a snippet can't use the name '%s': it must be an identifier, and neither i nor ag_...",
            name);
    for (size_t i = 0; i < index; i++)
        if (equal(list[i].name, name))
            return FAIL(AG_ERROR_INVALID, "'with' has the name '%s' twice", name);
    return AG_OK;
}

/* Then a map may load several elements before it stores the first. */
static bool are_apart(const Call *call, const Operand *buffers, size_t count) {
    const ag_type *structs = (const ag_type *)(void *)call->types.data;
    bool apart = true;
    for (size_t i = 0; i < call->types.length / sizeof(ag_type); i++)
        apart &= !type_pointer_count(structs[i]);
    for (size_t i = 0; i < count; i++) {
        apart &= !type_depth(buffers[i].type) && buffers[i].type != AG_BYTES;
        for (size_t j = 0; j < i; j++)
            apart &= !overlap(&buffers[i], &buffers[j]);
    }
    return apart;
}

/* The kernels take a buffer as void, which they can whatever its type's spelling. */
static void add_lists(Text *source, const ag_named *with, size_t count, bool restricts) {
    text_add(source, "#define AG_SCOPE");
    for (size_t i = 0; i < count; i++)
        if (with[i].arg.kind == AG_ARG_BUFFER)
            ADD(source, ", __global void *", restricts ? "restrict" : "", " ag_with_",
                with[i].name);
        else
            ADD(source, ", AG_TYPE_OF_", with[i].name, " ag_with_", with[i].name);
    text_add(source, "\n#define AG_PASS_SCOPE");
    for (size_t i = 0; i < count; i++)
        ADD(source, ", ag_with_", with[i].name);
    text_add(source, "\n#define AG_NAME_SCOPE ");
    for (size_t i = 0; i < count; i++)
        ADD(source, "AG_TYPE_OF_", with[i].name, " ", with[i].name,
            " __attribute__((unused)) = ag_with_", with[i].name, "; ");
    /* This fails to compile where one of the user's macros would hide a variable. */
    text_add(source, "\n#define AG_CHECK_NAMES ");
    for (size_t i = 0; i < count; i++)
        ADD(source, "{ char ", with[i].name, " __attribute__((unused)); } ");
    text_add(source, "\n");
}

ag_status add_scope(Call *call, Scope scope, Operand buffers[MAX_SCOPE]) {
    ag_named all[MAX_SCOPE];
    size_t count = 0;
    bool is_alone = !call->device; /* the call has no other buffers */
    for (; scope.with && scope.with[count].name; count++) {
        TRY(check_name(scope.with, count));
        all[count] = scope.with[count];
    }
    for (const ag_named *own = scope.own; own && own->name; own++)
        all[count++] = *own;
    for (size_t i = 0; i < count; i++) {
        buffers[i] = (Operand){0};
        if (all[i].arg.kind == AG_ARG_BUFFER)
            TRY(call_take(call, all[i].name, all[i].arg.as.buffer, &buffers[i]));
    }
    if (!call->device)
        return FAIL(AG_ERROR_INVALID, "'with' needs a buffer");
    for (size_t i = 0; i < count; i++)
        TRY(add_named(call, &all[i], &buffers[i], scope.code));
    for (const ag_type *listed = scope.types; listed && *listed; listed++) {
        ag_type type;
        TRY(type_take(*listed, &type));
        need_type(call, type);
    }
    add_lists(&call->source, all, count, is_alone && are_apart(call, buffers, count));
    if (scope.preamble)
        ADD(&call->source, FENCE "#line 1 \"preamble\"\n", scope.preamble,
            "\n\n" FENCE "#line 1 \"<anygpu>\"\n");
    return AG_OK;
}

/* ---- Snippets ------------------------------------------------------------------------------- */

static const char *after_comment(const char *at) {
    if (starts_with(at, "//"))
        return at + strcspn(at, "\n");
    const char *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

const char *find_word(const char *text, const char *word) {
    for (const char *at = text; *at;) {
        const char *end = at;
        while (is_word_character(*end))
            end++;
        if ((size_t)(end - at) == strlen(word) && starts_with(at, word) &&
            (at == text || at[-1] != '.'))
            return at;
        at = end > at ? end : after_comment(at) > at ? after_comment(at) : at + 1;
    }
    return NULL;
}

const char *end_of_statement(const char *at) {
    while (*at && *at != ';')
        at = after_comment(at) > at ? after_comment(at) : at + 1;
    return at;
}

void open_function(Call *call, const Function *function) {
    ADD(&call->source, "static inline __attribute__((always_inline)) ", function->head,
        " AG_SCOPE) { AG_NAME_SCOPE { ", function->locals, " {\n");
}

void close_function(Call *call) {
    text_add(&call->source, "}}}\n#line 1 \"<anygpu>\"\n");
}

/* Without a last semicolon, and the comments after it. 0 if it has no code. */
static size_t length_of_code(const char *snippet, bool *has_statements) {
    size_t length = 0;
    bool has_ended_one = false;
    for (const char *at = snippet; *at; at = after_comment(at) > at ? after_comment(at) : at + 1) {
        has_ended_one |= *at == ';';
        if (after_comment(at) == at && !strchr("; \t\r\n", *at)) {
            length = (size_t)(at - snippet) + 1;
            *has_statements = has_ended_one;
        }
    }
    return length;
}

ag_status add_function(Call *call, const Function *function, const char *snippet) {
    bool has_statements = false;
    size_t length = snippet ? length_of_code(snippet, &has_statements) : 0;
    if (!length)
        return FAIL(AG_ERROR_INVALID, "'%s' is %s", function->member, snippet ? "empty" : "null");
    bool is_expression = !function->is_void && !find_word(snippet, "return");
    if (is_expression && has_statements)
        return FAIL(AG_ERROR_INVALID, "'%s' has several statements, so it needs a `return`",
                    function->member);
    open_function(call, function);
    ADD(&call->source, FENCE "AG_CHECK_NAMES {\n#line 1 \"", function->member, "\"\n",
        is_expression ? "return " : "");
    text_append(&call->source, snippet, length);
    /* A directive, such as a last #endif, must have its line to itself. */
    text_add(&call->source, memchr(snippet, '#', length) ? "\n;}\n" FENCE : ";\n}\n" FENCE);
    close_function(call);
    return AG_OK;
}

ag_status check_indexed(const char *snippet, const Operand *buffers, size_t names, uint64_t count) {
    for (const Operand *buffer = buffers; snippet && buffer < buffers + names; buffer++) {
        for (const char *at = snippet;
             buffer->name && buffer->count < count && (at = find_word(at, buffer->name));) {
            at += strlen(buffer->name);
            const char *next = at;
            for (const char *wanted = "[i]"; next && *wanted; wanted++)
                next = *(next += strspn(next, " ")) == *wanted ? next + 1 : NULL;
            if (next)
                return check_room(buffer, count);
        }
    }
    return AG_OK;
}
