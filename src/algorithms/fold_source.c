/* Writes the source of a reduction, a scan or a selection. */
#include "algorithms/fold.h"
#include "algorithms/operator.h"
#include "algorithms/source.h"
#include "base/half.h"

#include <stdlib.h>

enum { MAX_VALUE_BYTES = 1024 };

static ag_status add_term(Fold *fold) {
    Function term = {"AgTerm ag_term(AgElement ag_x, ulong i",
                     "AgElement x __attribute__((unused)) = ag_x;", "map"};
    Call *call = &fold->call;
    ag_type from = element_type(fold->input.type);
    if (fold->kind == SELECTS || fold->counts) {
        term.head = "bool ag_where(AgElement ag_x, ulong i";
        term.member = "where";
        TRY(add_function(call, &term, fold->desc.map));
        text_add(&call->source, "#define ag_term (AgTerm)ag_where\n");
        return AG_OK;
    }
    if (fold->term == AG_BOOL) /* An AgTerm is a uchar then, in which 256 and 0.5 would be false. */
        term.head = "bool ag_term(AgElement ag_x, ulong i";
    if (fold->desc.map)
        return add_function(call, &term, fold->desc.map);
    if (from != fold->term && (!type_scalar(from) || !type_scalar(fold->term) ||
                               ag_type_lanes(from) != ag_type_lanes(fold->term)))
        return FAIL(AG_ERROR_INVALID, "an input of %s needs a `map` to give terms of %s",
                    ag_type_name(fold->input.type), ag_type_name(fold->term));
    open_function(call, &term);
    text_add(&call->source, from == fold->term      ? "return "
                            : fold->term == AG_BOOL ? "return 0 != "
                                                    : "return convert_");
    if (from != fold->term && fold->term != AG_BOOL)
        add_type(call, fold->term);
    text_add(&call->source, "(x);");
    close_function(call);
    return AG_OK;
}

static ag_status add_join(Fold *fold) {
    static const Function join = {
        "AgTerm ag_operator(AgTerm ag_a, AgTerm ag_b",
        "AgTerm a __attribute__((unused)) = ag_a, b __attribute__((unused)) = ag_b;", "combine"};
    Call *call = &fold->call;
    if (fold->desc.combine)
        return add_function(call, &join, fold->desc.combine);
    if (finds_index(fold)) {
        text_add(&call->source,
                 fold->desc.op == AG_ARGMIN ? "#define AG_BEATS <\n" : "#define AG_BEATS >\n");
        return AG_OK;
    }
    open_function(call, &join);
    TRY(add_operator(call, fold->desc.op, fold->term));
    close_function(call);
    return AG_OK;
}

static bool gives_halves(const Fold *fold) {
    return fold->kind != SELECTS && type_scalar(fold->output.type) == SCALAR_F16;
}

static void add_types(Fold *fold) {
    Call *call = &fold->call;
    size_t vector_length = ag_type_lanes(fold->term) > 1 ? ag_type_lanes(fold->term) : 0;
    add_input_types(call, fold->input.type);
    add_typedef(call, fold->term, "AgTerm");
    add_typedef(call, fold->kind == SELECTS ? fold->term : fold->output.type, "AgOutput");
    if (gives_halves(fold))
        text_printf(&call->source,
                    "#define AG_TO_HALVES(term) as_ushort%.0zu(convert_half%.0zu(term))\n",
                    vector_length, vector_length);
}

/* `initial` has the output's type. */
static const void *initial_term(Fold *fold) {
    if (!gives_halves(fold))
        return fold->desc.initial;
    for (size_t lane = 0; lane < ag_type_lanes(fold->term); lane++) {
        uint16_t bits;
        memcpy(&bits, (const char *)fold->desc.initial + lane * sizeof bits, sizeof bits);
        fold->widened[lane] = (float)half_to_double(bits);
    }
    return fold->widened;
}

/* What has a result with no element in it, or null. */
static const char *what_needs_identity(const Fold *fold) {
    if (fold->runs.reduces)
        return fold->runs.segments.name ? "a reduction by segments" : NULL;
    if (fold->kind == REDUCES)
        return fold->input.count ? NULL : "an empty input";
    return fold->kind == SCANS_INCLUSIVELY ? NULL : "an exclusive scan";
}

static ag_status settle_initial(Fold *fold) {
    const ag_fold_desc *desc = &fold->desc;
    size_t size = ag_type_size(fold->term);
    if (desc->initial || !what_needs_identity(fold))
        return AG_OK;
    if (desc->combine)
        return FAIL(AG_ERROR_INVALID, "%s needs `initial`, since `combine` has no known identity",
                    what_needs_identity(fold));
    fold->identity = calloc(1, size > sizeof(uint64_t) ? size : sizeof(uint64_t));
    if (!fold->identity)
        return FAIL_MEMORY();
    store_identity(finds_index(fold) ? AG_MIN : desc->op,
                   fold->kind == SELECTS ? fold->term : fold->output.type, fold->identity);
    fold->desc.initial = fold->runs.reduces ? NULL : fold->identity;
    return AG_OK;
}

/* Runs have theirs in the scope, since each of them starts from it. */
static void add_initial(Fold *fold) {
    bool is_used = fold->desc.initial && fold->input.count && !has_runs(fold) &&
                   !(fold->lines_up && fold->kind == SELECTS);
    if (is_used)
        fold->call.shared[fold->call.shared_count++] =
            ag_arg_bytes(initial_term(fold), ag_type_size(fold->term));
    define(&fold->call, "AG_HAS_INITIAL", is_used);
}

/* The size of runs.cl's AgRun. */
static uint64_t run_bytes(const Fold *fold) {
    uint64_t counter = ag_type_size(place_type(fold));
    uint64_t alignment = finds_index(fold) ? sizeof(uint64_t) : ag_type_alignment(fold->term);
    return round_up(round_up(fold->value_bytes, counter) + counter, alignment);
}

/* What AG_ARGMIN and AG_ARGMAX compare. */
static ag_status settle_key(Fold *fold) {
    const ag_fold_desc *desc = &fold->desc;
    ag_type key = desc->key_type;
    if (!key && desc->map)
        TRY(fold_map_type(desc, &key));
    /* With the index `i`, signed arithmetic wraps round to ulong. */
    if (!desc->key_type && key == AG_U64 && scalar_is_signed_integer(type_scalar(fold->input.type)))
        key = AG_I64;
    fold->term = element_type(key ? key : fold->input.type);
    if (!type_scalar(fold->term) || ag_type_lanes(fold->term) > 1)
        return FAIL(
            AG_ERROR_INVALID,
            "AG_ARGMIN and AG_ARGMAX compare numbers, and not %s; give a `map` and its `key_type`",
            ag_type_name(fold->term));
    return AG_OK;
}

static ag_status settle_term(Fold *fold) {
    const ag_fold_desc *desc = &fold->desc;
    if (!desc->op == !desc->combine || (unsigned)desc->op > AG_ARGMAX)
        return FAIL(AG_ERROR_INVALID, "it needs either `op`, such as AG_SUM, or `combine`");
    fold->term = fold->kind == SELECTS ? place_type(fold) : element_type(fold->output.type);
    fold->value_bytes = finds_index(fold) ? 2 * sizeof(uint64_t) : ag_type_size(fold->term);
    if (fold->value_bytes > MAX_VALUE_BYTES)
        return FAIL(AG_ERROR_UNSUPPORTED, "a term of %s has %zu bytes, and the limit is %d",
                    ag_type_name(fold->term), ag_type_size(fold->term), MAX_VALUE_BYTES);
    if (!finds_index(fold))
        return desc->key_type ? FAIL(AG_ERROR_INVALID, "`key_type` is for AG_ARGMIN and AG_ARGMAX")
                              : AG_OK;
    if (fold->term != AG_U64 || desc->initial || fold->kind == SCANS_EXCLUSIVELY)
        return FAIL(
            AG_ERROR_INVALID,
            "AG_ARGMIN and AG_ARGMAX need an output of u64, and take no `initial` and no exclusive scan");
    return settle_key(fold);
}

static ag_status build_kernels(Fold *fold) {
    const char *files[14] = {"common.cl", "element.cl", "term.cl"};
    const char *kernels[MAX_KERNELS + 1] = {NULL};
    size_t count = 3;
    if (has_runs(fold)) {
        files[count++] = "rank.cl";
        files[count++] = "runs.cl";
    }
    if (fold->has_board)
        files[count++] = "board.cl";
    files[count++] = "fold.cl";
    files[count++] = fold->looks_back ? "look_back.cl" : "reduce.cl";
    if (fold->kind == REDUCES) {
        kernels[REDUCE_INPUT] = "ag_reduce_input";
        kernels[REDUCE_TOTALS] = fold->has_board ? NULL : "ag_reduce_totals";
    } else if (fold->lines_up) {
        files[count++] = "compact.cl";
        if (fold->kind != SELECTS)
            files[count++] = "parts.cl";
        files[count++] = fold->kind == SELECTS  ? "select.cl"
                         : reduces_by_key(fold) ? "reduce_runs.cl"
                                                : "scan_lines.cl";
        files[count] = "one_pass.cl";
        kernels[SCAN_INPUT] = "ag_one_pass";
    } else {
        files[count++] = "scan.cl";
        files[count] = fold->looks_back ? "scan_once.cl" : "scan_in_steps.cl";
        kernels[SCAN_INPUT] = "ag_scan_input";
        kernels[SCAN_REDUCE_INPUT] = fold->looks_back ? NULL : "ag_reduce_input";
        kernels[SCAN_TOTALS] = "ag_scan_totals";
    }
    return call_build(&fold->call, files, kernels);
}

ag_status fold_build(Fold *fold) {
    Call *call = &fold->call;
    const ag_fold_desc *desc = &fold->desc;
    Operand buffers[MAX_SCOPE];
    TRY(settle_term(fold));
    TRY(settle_initial(fold));
    fold->part_bytes = fold->value_bytes;
    fold->value_bytes = has_runs(fold) ? run_bytes(fold) : fold->value_bytes;
    const ag_named *own =
        runs_scope(fold, has_runs(fold) && desc->initial ? initial_term(fold) : NULL);
    TRY(add_scope(call, (Scope){desc->with, desc->preamble, desc->types, own}, buffers));
    TRY(check_indexed(desc->map, buffers, call->shared_count, fold->input.count));
    add_types(fold);
    TRY(runs_add_source(fold));
    TRY(add_term(fold));
    TRY(add_join(fold));
    fold_choose_sizes(fold);
    add_initial(fold);
    define(call, "AG_SCANS", fold->kind != REDUCES);
    define(call, "AG_EXCLUDES", fold->kind == SCANS_EXCLUSIVELY);
    define(call, "AG_SELECTS", fold->kind == SELECTS);
    define(call, "AG_PARTITIONS", fold->partitions);
    return build_kernels(fold);
}
