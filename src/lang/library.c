#include "lang/library.h"

#include "lang/references.h"

#define OPERATIONS(prefix) prefix "_add " prefix "_min " prefix "_max "
#define COLLECTIVES(scope)      \
    OPERATIONS(scope "_reduce") \
    OPERATIONS(scope "_scan_inclusive") OPERATIONS(scope "_scan_exclusive")
#define UPDATES(suffix)                                                              \
    "atomic_exchange" suffix " atomic_fetch_add" suffix " atomic_fetch_sub" suffix   \
    " atomic_fetch_min" suffix " atomic_fetch_max" suffix " atomic_fetch_and" suffix \
    " atomic_fetch_or" suffix " atomic_fetch_xor" suffix

/* A function's shapes differ by their last parameters, of which `optional` may be left out. */
static const struct {
    const char *shape;
    size_t optional;
    const char *names;
} functions[] = {
    {"f", 0,
     "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id"},
    {"z", 0, "get_local_linear_id"},
    {"n", 0, "sub_group_elect"},
    {"vfn", 1, "sub_group_barrier work_group_barrier"},
    {"nn", 0, "sub_group_all sub_group_any work_group_all work_group_any"},
    {"4n", 0, "sub_group_ballot"},
    {"zf", 0, "sub_group_match_byte"},
    {"v*f", 0, "sub_group_prefetch"},
    {"gg", 0, COLLECTIVES("sub_group") COLLECTIVES("work_group")},
    {"ggf", 0,
     "sub_group_broadcast sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down"},
    {"ggzzz", 2, "work_group_broadcast"},
    {"vfnn", 0, "atomic_work_item_fence"},
    {"gp", 0, "atomic_load"},
    {"gpnn", 1, "atomic_load_explicit"},
    {"vps", 0, "atomic_store atomic_init"},
    {"vpsnn", 1, "atomic_store_explicit"},
    {"gps", 0, UPDATES("")},
    {"gpsnn", 1, UPDATES("_explicit")},
    {"Bpps", 0, "atomic_compare_exchange_strong atomic_compare_exchange_weak"},
    {"Bppsnnn", 1, "atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit"},
};

static size_t find_function(const char *name) {
    size_t i = 0;
    while (i < COUNT_OF(functions) && !is_one_of(name, functions[i].names))
        i++;
    return i;
}

const char *library_shape(Unit *unit, const char *name, size_t argument_count) {
    size_t i = find_function(name);
    if (i == COUNT_OF(functions))
        return NULL;
    size_t length = strlen(functions[i].shape);
    bool fits = argument_count < length && argument_count + 1 + functions[i].optional >= length;
    return unit_format(unit, "%.*s", (int)(fits ? argument_count + 1 : length), functions[i].shape);
}

const char *library_padding(const char *name, size_t count) {
    size_t i = find_function(name);
    size_t missing = i < COUNT_OF(functions) ? strlen(functions[i].shape) - 1 - count : 0;
    return !missing || missing > functions[i].optional ? "" : missing == 1 ? ", 0" : ", 0, 0";
}

bool library_needs_scratch(const char *name) {
    return starts_with(name, "work_group_") && !equal(name, "work_group_barrier") &&
           find_function(name) < COUNT_OF(functions);
}

bool library_constant(const Unit *unit, const char *name, int *value) {
    static const struct {
        const char *name;
        int value;
    } constants[] = {
        {"memory_order_relaxed", 0},   {"memory_order_acquire", 2},
        {"memory_order_release", 3},   {"memory_order_acq_rel", 4},
        {"memory_order_seq_cst", 5},   {"memory_scope_work_item", 0},
        {"memory_scope_sub_group", 4}, {"memory_scope_work_group", 1},
        {"memory_scope_device", 2},    {"CLK_LOCAL_MEM_FENCE", 1},
        {"CLK_GLOBAL_MEM_FENCE", 2},
    };
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        *value = constants[i].value;
        if (equal(constants[i].name, name))
            return name[0] == 'm' || unit->language == AG_LANGUAGE_CUDA_C;
    }
    return false;
}

const char *library_type(const char *name) {
    static const char *const types[][2] = {
        {"atomic_int", "int"},     {"atomic_uint", "unsigned"},
        {"atomic_long", "long"},   {"atomic_ulong", "unsigned long"},
        {"atomic_float", "float"}, {"atomic_double", "double"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (equal(types[i][0], name))
            return types[i][1];
    return NULL;
}

/* ---- Native source -------------------------------------------------------------------------- */

static bool might_be_ours(const Token *token) {
    const char *word = spelling(token);
    return token->kind == TOKEN_WORD &&
           (strstr(word, "_group") || starts_with(word, "atomic_") ||
            starts_with(word, "memory_") || starts_with(word, "CLK_") ||
            starts_with(word, "get_local_l"));
}

/* Only OpenCL C 2's own fences and barriers order what is written to images. */
static bool fences_images(const Token *call) {
    for (const Token *token = call + 2, *end = skip_group(call + 1); token < end; token++)
        if (is(token, "CLK_IMAGE_MEM_FENCE"))
            return true;
    return false;
}

/* The text that stands for the token, or null. */
static const char *replacement_for(Unit *unit, const Token *token) {
    const char *word = spelling(token);
    int value;
    if (library_constant(unit, word, &value))
        return unit_format(unit, "%d", value);
    if (is(token + 1, "(") && find_function(word) < COUNT_OF(functions))
        return fences_images(token) ? NULL : unit_format(unit, "__cl_%s", word);
    return library_type(word);
}

static bool declares_it(const Unit *unit, const Token *token, const Token *first) {
    if (token->symbol->binding || is_declared(token))
        return true;
    if (token == first)
        return false;
    if (is_one_of(spelling(token - 1), ". -> ::"))
        return true;
    /* A kernel's first statement follows the macros of kernels/hooks.h. */
    bool follows_type = token[-1].kind == TOKEN_WORD &&
                        !starts_with(spelling(token - 1), "__AG_") &&
                        !is_one_of(spelling(token - 1), "return else do case sizeof");
    if (library_constant(unit, spelling(token), &(int){0}))
        return follows_type || is_one_of(spelling(token + 1), "= [");
    return follows_type && is(token + 1, "(");
}

bool library_applies(const Unit *unit) {
    const ag_option *option = unit->request->desc->options;
    for (; unit->language == AG_LANGUAGE_OPENCL_C && option && option->text; option++)
        if (starts_with(option->text, "-cl-std=") && !starts_with(option->text, "-cl-std=CL1"))
            return false;
    return true;
}

/* The function is a macro, so each argument gets parentheses. */
static void complete_call(Editor *editor, const Token *name) {
    const Token *close = skip_group(name + 1) - 1;
    size_t count = 1;
    bool takes_one = strlen(functions[find_function(spelling(name))].shape) == 2;
    if (close == name + 2)
        return;
    edit_replace(editor, name + 1, "((");
    for (const Token *token = name + 2; token < close && !takes_one;) {
        if (is(token, ",")) {
            edit_replace(editor, token, "), (");
            count++;
        }
        token = step_over(token);
    }
    edit_insert(editor, close,
                unit_format(editor->unit, ")%s", library_padding(spelling(name), count)));
}

void rename_library_uses(Editor *editor) {
    Unit *unit = editor->unit;
    const Token *first = editor->tokens.items;
    bool has_own_sub_groups = false; /* whose layout may not be ours */
    if (!library_applies(unit))
        return;
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        if (!might_be_ours(token))
            continue;
        token->symbol->is_programs |= declares_it(unit, token, first);
        has_own_sub_groups |= unit->language == AG_LANGUAGE_OPENCL_C && is(token + 1, "(") &&
                              strstr(spelling(token), "sub_group") &&
                              !strstr(spelling(token), "reqd_") && !token->symbol->is_programs &&
                              !replacement_for(unit, token);
    }
    for (const Token *token = first; token->kind != TOKEN_END; token++) {
        if (!might_be_ours(token) || token->symbol->is_programs ||
            (has_own_sub_groups && strstr(spelling(token), "sub_group")))
            continue;
        const char *replacement = replacement_for(unit, token);
        if (replacement)
            edit_replace(editor, token, replacement);
        if (replacement && replacement[0] == '_')
            complete_call(editor, token);
    }
}
