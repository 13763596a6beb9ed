/* Finds out which type a fold's `map` gives. The snippet is built with static assertions in place
 * of a `return`, and the one that fails names the type. So it never has to run. */
#include "algorithms/fold.h"
#include "algorithms/source.h"
#include "base/diagnostics.h"

/* A log may echo the source, which therefore has this in two literals. */
#define MARK "anygpu type: "
#define SPLIT_MARK "\"anygpu\" \" type: \" "

enum { MAX_RETURNS = 64 };

/* In order: each takes for granted that the earlier ones don't hold. */
static const struct {
    const char *condition;
    ag_type type;
} tests[] = {
    {"vec_step(AgGiven) > 1", AG_BYTES},
    {"sizeof((AgGiven)0 + 0L) < 8", AG_F32},
    {"sizeof((AgGiven)0 + 0.0f) == 8", AG_F64},
    {"(AgGiven)2 == 1", AG_BOOL},
    {"(AgGiven)-1 < 0 && sizeof(AgGiven) == 1", AG_I8},
    {"(AgGiven)-1 < 0 && sizeof(AgGiven) == 2", AG_I16},
    {"(AgGiven)-1 < 0 && sizeof(AgGiven) == 4", AG_I32},
    {"(AgGiven)-1 < 0", AG_I64},
    {"sizeof(AgGiven) == 1", AG_U8},
    {"sizeof(AgGiven) == 2", AG_U16},
    {"sizeof(AgGiven) == 4", AG_U32},
    {"1", AG_U64},
};

/* Makes each `return` a block that only names its value's type, and tests the chosen one's. Returns
 * how many there are. */
static size_t rewrite(const char *snippet, size_t chosen, Text *out) {
    size_t count = 0;
    bool is_expression = !find_word(snippet, "return");
    for (const char *at; (at = is_expression && !count ? snippet : find_word(snippet, "return"));
         count++) {
        const char *value = at + (is_expression ? 0 : strlen("return"));
        const char *end = end_of_statement(value);
        text_printf(out, "%.*s{ typedef __typeof__((%.*s\n)) AgGiven;", (int)(at - snippet),
                    snippet, (int)(end - value), value);
        for (size_t i = 0; count == chosen && i < COUNT_OF(tests); i++)
            text_printf(out, " _Static_assert(!(%s), " SPLIT_MARK "\"%s.\");", tests[i].condition,
                        ag_type_name(tests[i].type));
        text_add(out, " }");
        snippet = end + (*end == ';');
    }
    /* This one fails if the preprocessor has taken the chosen `return` out. */
    text_printf(out, "%s\n_Static_assert(0, " SPLIT_MARK "\"none.\");", snippet);
    return count;
}

/* AG_BYTES for what is no single number, or a snippet that doesn't compile; null for no type.
 * After an error in the snippet, newer compilers go on with int and test that. */
static ag_type read_answer(const char *message) {
    const char *error = diagnostics_first_error(message);
    const char *mark = error ? memmem(error, strcspn(error, "\n"), MARK, strlen(MARK)) : NULL;
    for (size_t i = 0; mark && i < COUNT_OF(tests); i++) {
        const char *name = ag_type_name(tests[i].type);
        if (starts_with(mark + strlen(MARK), name))
            return tests[i].type;
    }
    return mark ? NULL : AG_BYTES;
}

static ag_type common_type(ag_type a, ag_type b) {
    static const ag_type winners[] = {AG_BYTES, AG_F64, AG_F32, AG_U64};
    if (!a || !b || a == b)
        return a ? a : b;
    for (size_t i = 0; i < COUNT_OF(winners); i++)
        if (a == winners[i] || b == winners[i])
            return winners[i];
    return AG_I64;
}

typedef struct Question {
    const char *snippet;
    size_t head_length; /* of the call's source before the snippet */
} Question;

static ag_status ask(Call *call, const void *recipe, Made *made) {
    static const Function function = {"void ag_term(AgElement ag_x, ulong i",
                                      "AgElement x __attribute__((unused)) = ag_x;"};
    const Question *question = recipe;
    for (size_t chosen = 0, count = 1; chosen < count && made->type != AG_BYTES; chosen++) {
        ag_program program = {0};
        call->source.length = question->head_length;
        open_function(call, &function);
        text_add(&call->source, FENCE);
        count = rewrite(question->snippet, chosen, &call->source);
        text_add(&call->source, "\n" FENCE);
        close_function(call);
        ag_status status = call_compile(call, &program);
        ag_program_destroy(program);
        if (status && status != AG_ERROR_BUILD)
            return status;
        made->type =
            common_type(made->type, status && count <= MAX_RETURNS ? read_answer(ag_error_message())
                                                                   : AG_BYTES);
    }
    return AG_OK;
}

static ag_status find_type(Call *call, const ag_fold_desc *desc, ag_type *type) {
    Operand input;
    Operand buffers[MAX_SCOPE];
    TRY(call_take(call, "input", desc->input, &input));
    *type = element_type(input.type);
    if (desc->map) {
        TRY(add_scope(call, (Scope){desc->with, desc->preamble, desc->types}, buffers));
        add_typedef(call, *type, "AgElement");
        Question question = {desc->map, call->source.length};
        text_add(&call->source, desc->map);
        TRY(call_make(call, ask, &question));
        *type = call->made.type;
    }
    *type = *type != AG_BYTES && *type == ag_type_scalar(*type) ? *type : NULL;
    return AG_OK;
}

ag_status fold_map_type(const ag_fold_desc *desc, ag_type *type) {
    Call call = {0};
    ag_status status = find_type(&call, desc, type);
    call_finish(&call, AG_OK);
    return status;
}

ag_status ag_fold_map_type(const ag_fold_desc *desc, ag_type *type) {
    ag_fold_desc wanted;
    REQUIRE(type);
    *type = NULL;
    RECORD_INSTEAD(desc, type);
    REQUIRE(desc);
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_fold_desc));
    ag_status status = fold_map_type(&wanted, type);
    *type = status ? NULL : *type;
    return status ? FAIL(status, "%s: %s", __func__, ag_error_message()) : AG_OK;
}
