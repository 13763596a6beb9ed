/* The toolkit's headers that NVRTC gets though the source doesn't include them itself.
 *
 * <cublas_v2.h>, <cub/cub.cuh> and most of Thrust are for the host too, so NVRTC can't read them.
 * In their place it gets the parts that the device's code names. */
#include "lang/cuda/cuda.h"
#include "lang/pp/preprocessor.h"

static const struct {
    const char *header, *names;
} thrust_parts[] = {
    {"thrust/pair.h", "pair make_pair"},
    {"thrust/tuple.h", "tuple make_tuple tie get tuple_size tuple_element"},
    {"thrust/functional.h",
     "plus minus multiplies divides modulus negate square identity maximum minimum equal_to not_equal_to less less_equal greater greater_equal logical_and logical_or logical_not bit_and bit_or bit_xor unary_function binary_function placeholders"},
    {"thrust/iterator/counting_iterator.h", "counting_iterator make_counting_iterator"},
    {"thrust/iterator/constant_iterator.h", "constant_iterator make_constant_iterator"},
    {"thrust/iterator/transform_iterator.h", "transform_iterator make_transform_iterator"},
    {"thrust/iterator/zip_iterator.h", "zip_iterator make_zip_iterator"},
};

static const char *thrust_header(const Token *name) {
    for (size_t i = 0; i < COUNT_OF(thrust_parts); i++)
        if (is_one_of(spelling(name), thrust_parts[i].names))
            return thrust_parts[i].header;
    return NULL;
}

bool is_in_thrust_for_nvrtc(const Token *name) {
    return thrust_header(name) || is_declared(name);
}

typedef struct Preamble {
    Unit *unit;
    Text text;
    bool has_cub, has_thrust, has_halves, has_complex; /* among the headers that were left out */
    bool uses_thrust;                                  /* by a using-directive */
} Preamble;

static bool is_new(Unit *unit, const char *part) {
    Symbol *key = intern_string(unit, unit_format(unit, "<%s>", part));
    bool was_new = !key->emitted;
    key->emitted = key;
    return was_new;
}

static void add_header(Preamble *p, const char *name, bool may_be_missing) {
    if (!is_new(p->unit, name))
        return;
    const char *inclusion = toolkit_inclusion(p->unit, name);
    if (may_be_missing)
        inclusion = unit_format(p->unit, "#if __has_include(<%s>)\n%s\n#endif", name, inclusion);
    text_printf(&p->text, "%s\n", inclusion);
}

static void add_file(Preamble *p, const char *path) {
    if (is_new(p->unit, path))
        text_add(&p->text, embedded_text(path));
}

/* BlockRadixSort is in cub/block/block_radix_sort.cuh, and BLOCK_LOAD_DIRECT in block_load.cuh. */
static const char *cub_header(Unit *unit, const char *name) {
    static const char *const functions[][2] = {{"BLOCK_LOAD", "BlockLoad"},
                                               {"LoadDirect", "BlockLoad"},
                                               {"BLOCK_STORE", "BlockStore"},
                                               {"StoreDirect", "BlockStore"},
                                               {"BLOCK_SCAN", "BlockScan"},
                                               {"BLOCK_REDUCE", "BlockReduce"},
                                               {"BLOCK_HISTO", "BlockHistogram"},
                                               {"WARP_LOAD", "WarpLoad"},
                                               {"WARP_STORE", "WarpStore"},
                                               {"LowerBound", "ThreadSearch"},
                                               {"UpperBound", "ThreadSearch"},
                                               {"MergePathSearch", "ThreadSearch"},
                                               {"LOAD_", "ThreadLoad"},
                                               {"STORE_", "ThreadStore"},
                                               {"StableOddEvenSort", "ThreadSort"}};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        name = starts_with(name, functions[i][0]) ? functions[i][1] : name;
    if (starts_with(name, "CacheModified"))
        return strstr(name, "Input") ? "cub/iterator/cache_modified_input_iterator.cuh"
                                     : "cub/iterator/cache_modified_output_iterator.cuh";
    const char *folder = starts_with(name, "Block")    ? "block"
                         : starts_with(name, "Warp")   ? "warp"
                         : starts_with(name, "Thread") ? "thread"
                                                       : NULL;
    if (!folder || !is_identifier(name))
        return NULL;
    Text path = NEW_TEXT(unit);
    text_printf(&path, "cub/%s/", folder);
    for (const char *c = name; *c && !equal(c, "Algorithm"); c++)
        text_printf(&path, *c >= 'A' && *c <= 'Z' && c > name ? "_%c" : "%c",
                    *c >= 'A' && *c <= 'Z' ? *c | 32 : *c);
    return unit_format(unit, "%s.cuh", path.data);
}

static void add_cub(Preamble *p, const Token *token) {
    static const char *const basics[] = {"cub/util_type.cuh", "cub/util_ptx.cuh",
                                         "cub/util_math.cuh", "cub/thread/thread_operators.cuh"};
    bool names_library = is(token, "cub") || (is(token, "cuda") && is(token + 1, "::")) ||
                         starts_with(spelling(token), "CUB_");
    for (size_t i = 0; i < COUNT_OF(basics) && names_library; i++)
        add_header(p, basics[i], false);
    const char *header = cub_header(p->unit, spelling(token));
    if (header)
        add_header(p, header, true);
}

static void add_thrust(Preamble *p, const Token *token) {
    p->uses_thrust |= is(token, "namespace") && is(token + 1, "thrust");
    const Token *name = is(token, "thrust") && is(token + 1, "::") ? token + 2 : NULL;
    if (!name && p->uses_thrust && is(token + 1, "<"))
        name = token;
    if (name && thrust_header(name))
        add_header(p, thrust_header(name), false);
}

/* `half` is a common name for a variable too. */
static bool names_half(const Token *token) {
    const char *word = spelling(token);
    if (starts_with(word, "__") || starts_with(word, "make_") || equal(word, "half2"))
        return strstr(word, "half") != NULL;
    return equal(word, "half") && !is(token + 1, "=");
}

static void add_for_word(Preamble *p, const Token *token) {
    const char *word = spelling(token);
    if (p->has_cub)
        add_cub(p, token);
    if (p->has_thrust)
        add_thrust(p, token);
    if (is_declared(token))
        return;
    if (p->has_halves && names_half(token))
        add_header(p, "cuda_fp16.h", true);
    if (p->has_halves && strstr(word, "nv_bfloat16"))
        add_header(p, "cuda_bf16.h", true);
    if (p->has_halves && starts_with(word, "__") && strstr(word, "bfloat16"))
        add_header(p, "cuda_bf16.h", true);
    if (p->has_complex && (starts_with(word, "cuC") || starts_with(word, "make_cu") ||
                           is_one_of(word, "cuFloatComplex cuDoubleComplex")))
        add_header(p, "cuComplex.h", true);
}

/* nvcc makes it a long, but code for NVRTC, and the toolkit's own there, may pass a pointer to one
 * for a pointer to a long long. */
const Failure *failure_over_int64(const Unit *unit) {
    const Failure *first = NULL;
    for (const Failure *failure = unit->request->failures; failure; failure = failure->earlier)
        if (strstr(failure->log, "int64_t *") ||
            (strstr(failure->log, "long *") && strstr(failure->log, "(aka ")))
            first = failure;
    return first;
}

static const Token *first_null(const Tokens *tokens) {
    const Token *token = tokens->items;
    while (token->kind != TOKEN_END && (is_dropped(token) || !is(token, "NULL")))
        token++;
    return token->kind == TOKEN_END ? NULL : token;
}

/* nvcc makes it a long, but a call or an operator in code for NVRTC may be ambiguous unless it is
 * an int. */
const Failure *failure_over_null(const Unit *unit, const Tokens *tokens) {
    const Failure *first = NULL;
    for (const Failure *failure = unit->request->failures; failure; failure = failure->earlier)
        if (strstr(failure->log, " types are") && strstr(failure->log, "long"))
            first = failure;
    return first && first_null(tokens) ? first : NULL;
}

static void define_null(Preamble *p, const Tokens *tokens) {
    const Token *null = first_null(tokens);
    if (failure_over_null(p->unit, tokens))
        warn_at(p->unit, null,
                "NULL is an int here and not a long, since a call may need that; nullptr is the "
                "same everywhere");
    else if (null)
        text_add(&p->text, "#undef NULL\n#define NULL 0L\n");
}

static bool has_option(const Unit *unit, const char *part) {
    for (const ag_option *o = unit->request->desc->options; o && o->text; o++)
        if (strstr(o->text, part))
            return true;
    return false;
}

static bool starts_generic_parameters(const Token *token) {
    if (!is(token, "]") || !is(token + 1, "("))
        return false;
    for (token += 2;
         !is(token, "{") && !is(token, "]") && !is(token, ";") && token->kind != TOKEN_END; token++)
        if (is(token, "auto"))
            return true;
    return false;
}

/* C++20 also tries an operator== with its operands swapped, and for a "!=". */
static void choose_cpp20(Unit *unit, const Tokens *tokens, Translation *out) {
    PUSH(unit, out->options, "--std=c++20");
    const Token *token = tokens->items;
    while (token->kind != TOKEN_END && (!is(token, "operator") || !is(token + 1, "==") ||
                                        is_dropped(token) || is_built_in(token)))
        token++;
    if (token->kind != TOKEN_END)
        warn_at(unit, token,
                "designated initialisers make this source C++20, which unlike nvcc's C++17 may "
                "call an operator== for a != or with its operands swapped; drop the designators, "
                "or give cuda the option --std=c++20 if that is meant");
}

/* nvcc takes designated initialisers in C++17, which has none. NVRTC takes a part of a generic
 * lambda for the host's function, unless it is told that all are the device's. */
static void choose_options(Unit *unit, const Tokens *tokens, Translation *out) {
    bool has_designators = false;
    bool has_wide_integers = false;
    bool has_generic_lambdas = false;
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        has_designators |= is(token, "{") && is(token + 1, ".");
        has_generic_lambdas |= starts_generic_parameters(token);
        has_wide_integers |=
            is(token, "__int128") || is(token, "__int128_t") || is(token, "__uint128_t");
    }
    if (has_designators && !has_option(unit, "-std=c++"))
        choose_cpp20(unit, tokens, out);
    if (has_generic_lambdas && !has_option(unit, "-default-device") &&
        !has_option(unit, "-device-as-default"))
        PUSH(unit, out->options, "--device-as-default-execution-space");
    if (has_wide_integers && !has_option(unit, "-device-int128"))
        PUSH(unit, out->options, "--device-int128");
}

const char *cuda_preamble(Unit *unit, const Tokens *tokens, Translation *out) {
    Preamble p = {unit, NEW_TEXT(unit), .has_halves = left_out_header_has_halves(unit)};
    for (const char **name = unit->left_out_headers.items; name < LIST_END(unit->left_out_headers);
         name++) {
        p.has_cub |= starts_with(*name, "cub/");
        p.has_thrust |= starts_with(*name, "thrust/");
        p.has_complex |= equal(*name, "cuComplex.h");
    }
    text_add(&p.text, failure_over_int64(unit)
                          ? "#define __AG_LONG long long\n"
                          : "#define __AG_LONG long\n#define __AG_INT64_IS_LONG\n");
    define_null(&p, tokens);
    if (p.has_thrust)
        text_add(&p.text, "namespace thrust {}\n");
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_WORD)
            continue;
        if (starts_with(spelling(token), "__ag_gnu_"))
            add_file(&p, "cuda/gnu.cu");
        else if (unit->left_out_headers.count && !is_built_in(token))
            add_for_word(&p, token);
    }
    choose_options(unit, tokens, out);
    return p.text.data;
}
