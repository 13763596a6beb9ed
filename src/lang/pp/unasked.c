/* The built-in headers that a source gets with no #include. */
#include "lang/pp/preprocessor.h"

/* Under nvcc these come through other headers. Here they come when one of the names follows
 * "std::". */
static const struct {
    const char *header, *names;
} implied[] = {
    {"algorithm", "clamp minmax min_element max_element fill fill_n copy copy_n"},
    {"array", "array"},
    {"bit", "bit_cast"},
    {"complex", "complex"},
    {"functional",
     "plus minus multiplies divides modulus bit_and bit_or bit_xor logical_and logical_or equal_to not_equal_to less less_equal greater greater_equal"},
    {"iterator", "begin end size distance next prev"},
    {"tuple", "tuple make_tuple tie forward_as_tuple tuple_cat"},
};

/* CUDA has these built in. For OpenCL they are read only if the source names one, to save time. */
static const struct {
    const char *header, *names;
} rare[] = {
    {"anygpu/builtin/cache_hints.h", "__ldc* __ldlu __stc* __stw*"},
    {"anygpu/builtin/collectives.h", "__fns __match_* __reduce_*"},
    {"anygpu/builtin/conversions.h", "__float2* __double2* __int2* __uint2* __ll2* __ull2*"},
    {"anygpu/builtin/rounding.h",
     "__fadd_* __fsub_* __fmul_* __fdiv_* __frcp_* __fsqrt_* __frsqrt_rn __fma* __dadd_* __dsub_* __dmul_* __ddiv_* __drcp_* __dsqrt_*"},
    {"anygpu/builtin/simd.h", "__v* __dp2a_* __dp4a"},
    {"anygpu/builtin/special_math.h",
     "erfinv* erfcinv* erfcx* normcdfinv* j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf cyl_bessel_i* rhypot* norm normf norm3d* norm4d* rnorm*"},
    {"anygpu/builtin/textures.h",
     "cudaTextureObject_t cudaSurfaceObject_t cudaSurfaceBoundaryMode cudaBoundaryMode* tex1D* tex2D* tex3D* surf1D* surf2D* surf3D*"},
};

static void open_as(Preprocessor *pp, Header *header, Standing standing) {
    size_t depth = pp->files.count;
    open_header(pp, header, NULL);
    if (pp->files.count > depth)
        current_file(pp)->standing = standing;
}

void open_unasked(Preprocessor *pp) {
    bool is_cuda = pp->unit->language == AG_LANGUAGE_CUDA_C;
    const char *prelude = is_cuda ? "cuda_on_opencl/prelude.cu" : "opencl_on_cuda/predefined.h";
    if (!unit_is_native(pp->unit))
        open_as(pp, embedded_header(pp, prelude, BUILT_IN_FILE), is_cuda ? UNASKED : ASKED);
    if (!is_cuda)
        return;
    open_as(pp, built_in_header(pp, "anygpu/latent.h"), LATENT);
    open_as(pp, built_in_header(pp, "anygpu/nvcc.h"), UNASKED);
}

static void read_built_in(Preprocessor *pp, const char *name) {
    open_header(pp, built_in_header(pp, name), NULL);
    read_all(pp);
}

/* A function's name counts only in a call, since the source may have a variable y1 or norm. */
static bool may_be_rare(const Token *token) {
    const char *word = spelling(token);
    return token->kind == TOKEN_WORD &&
           (is(token + 1, "(") || starts_with(word, "__") || starts_with(word, "cuda") ||
            starts_with(word, "tex") || starts_with(word, "surf"));
}

static void read_rare(Preprocessor *pp) {
    bool is_wanted[COUNT_OF(rare)] = {0};
    bool has_auto_list = false;
    for (size_t at = 1; at < pp->own.tokens.count; at++) {
        const Token *token = &pp->own.tokens.items[at - 1];
        has_auto_list |= at > 3 && is(token, "=") && is(token + 1, "{") &&
                         (is(token - 2, "auto") || is(token - 3, "auto"));
        if (may_be_rare(token))
            for (size_t i = 0; i < COUNT_OF(rare); i++)
                is_wanted[i] = is_wanted[i] || is_listed(spelling(token), rare[i].names);
    }
    for (size_t i = 0; i < COUNT_OF(rare); i++)
        if (is_wanted[i])
            read_built_in(pp, rare[i].header);
    if (has_auto_list)
        read_built_in(pp, "initializer_list");
}

/* One template stands in for std::tuple and cuda::std::tuple, which differ in layout. */
static void choose_tuples(Preprocessor *pp) {
    const Token *of_cuda = NULL;
    const Token *of_host = NULL;
    for (size_t at = 2; at + 2 < pp->own.tokens.count; at++) {
        const Token *token = &pp->own.tokens.items[at];
        if (!is(token, "std") ||
            !(is(token + 1, "::") ? is_one_of(spelling(token + 2), "tuple make_tuple")
                                  : is(token + 1, ";") && is(token - 1, "::")))
            continue;
        *(is(token - 1, "::") && is(token - 2, "cuda") ? &of_cuda : &of_host) = token;
    }
    if (of_cuda && of_host)
        warn_at(pp->unit, of_cuda,
                "beside std::tuple, cuda::std::tuple has that one's layout here, with the last "
                "element first");
    else if (of_cuda)
        read_built_in(pp, "anygpu/cuda_tuples.h");
}

void read_implied(Preprocessor *pp) {
    const Symbol *std = intern_string(pp->unit, "std");
    const Symbol *thrust = intern_string(pp->unit, "thrust");
    const Token *first = pp->own.tokens.items;
    bool is_wanted[COUNT_OF(implied)] = {0};
    bool names_std = false;
    bool names_thrust_complex = false;
    bool names_thrust_utility = false;
    bool names_cuda_std = false;
    bool has_cuda_namespace = false; /* of the source's own */
    for (const Token *token = first; token < LIST_END(pp->own.tokens); token++) {
        if (token->symbol == thrust && LIST_END(pp->own.tokens) - token > 2 &&
            is(token + 1, "::")) {
            names_thrust_complex |= is(token + 2, "complex");
            names_thrust_utility |= is_one_of(spelling(token + 2), "min max swap");
        }
        if (token->symbol != std)
            continue;
        names_std = true;
        names_cuda_std |= token - first >= 2 && is(token - 1, "::") && is(token - 2, "cuda");
        has_cuda_namespace |= token - first >= 3 && is(token - 2, "{") && is(token - 3, "cuda");
        for (size_t i = 0; i < COUNT_OF(implied) && LIST_END(pp->own.tokens) - token > 2; i++)
            is_wanted[i] |= is(token + 1, "::") && is_one_of(spelling(token + 2), implied[i].names);
    }
    if (!unit_is_native(pp->unit))
        read_rare(pp);
    read_built_in(pp, names_std ? "anygpu/std.h" : "anygpu/mixed_math.h");
    for (size_t i = 0; i < COUNT_OF(implied); i++)
        if (is_wanted[i])
            read_built_in(pp, implied[i].header);
    if (pp->has_built_in_cuda_std ||
        (names_cuda_std && !has_cuda_namespace && !unit_is_native(pp->unit))) {
        read_built_in(pp, "anygpu/cuda_std.h");
        choose_tuples(pp);
    }
    if (names_thrust_complex)
        read_built_in(pp, "thrust/complex.h");
    if (names_thrust_utility)
        read_built_in(pp, "anygpu/thrust.h");
}
