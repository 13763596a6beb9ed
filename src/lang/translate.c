/* The pipeline: read, preprocess, declare, parse, emit. */
#include "lang/cpp/cpp.h"
#include "lang/cuda/cuda.h"
#include "lang/emit/writer.h"
#include "lang/pp/preprocessor.h"

#include <stdlib.h>

typedef struct Job {
    Unit unit;
    Translation *out;
    const Symbol *fp16_macro;  /* null for CUDA C++, or if the driver defines cl_khr_fp16 */
    LIST(const char *) pieces; /* of a source that tests that macro: its text, by declarations */
    Probes probes;             /* which has the described types, whatever the language */
} Job;

static ag_language language_of(Unit *unit, const char *file, const Text *text) {
    const char *dot = strrchr(file, '.');
    if (unit->request->desc->language)
        return unit->request->desc->language;
    if (dot && (equal_ignoring_case(dot, ".cl") || equal_ignoring_case(dot, ".ocl")))
        return AG_LANGUAGE_OPENCL_C;
    if (dot && (equal_ignoring_case(dot, ".cu") || equal_ignoring_case(dot, ".cuh")))
        return AG_LANGUAGE_CUDA_C;
    /* Tokens, so that comments don't count. */
    Tokens tokens = strstr(text_string(text), "__global__")
                        ? lex(unit, file, text->data, text->length)
                        : (Tokens){0};
    for (size_t i = 0; i < tokens.count; i++)
        if (is(&tokens.items[i], "__global__"))
            return AG_LANGUAGE_CUDA_C;
    return AG_LANGUAGE_OPENCL_C;
}

static bool follows_long(const Token *tokens, size_t count) {
    while (count && is_one_of(spelling(&tokens[count - 1]), "int signed unsigned const volatile"))
        count--;
    return count && is(&tokens[count - 1], "long");
}

/* OpenCL C reserves `long long`, and clang makes it 128 bits. People mean 64, as on the host. */
static void shorten_long_long(Unit *unit, Tokens *tokens) {
    size_t kept = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        Token token = tokens->items[i];
        if (is(&token, "long") && follows_long(tokens->items, kept) && !token.directives)
            continue;
        const char *text = spelling(&token);
        const char *suffix = token.kind == TOKEN_NUMBER ? strpbrk(text, "lL") : NULL;
        if (suffix && suffix[1] == suffix[0])
            token.symbol = intern_string(
                unit, unit_format(unit, "%.*s%s", (int)(suffix - text), text, suffix + 1));
        tokens->items[kept++] = token;
    }
    tokens->count = kept;
}

/* Otherwise the compiler would find the fault in what is added after the user's source. */
static void check_brackets(Unit *unit, const Tokens *tokens) {
    LIST(const Token *) open = {0};
    for (const Token *token = tokens->items; token < LIST_END(*tokens); token++) {
        if (opens_group(token))
            PUSH(unit, open, token);
        if (!closes_group(token) && (token->kind != TOKEN_END || !open.count))
            continue;
        if (!open.count)
            fail_at(unit, token, "this '%s' closes nothing", spelling(token));
        const Token *opener = open.items[--open.count];
        const char *closer = is(opener, "(") ? ")" : is(opener, "[") ? "]" : "}";
        if (!is(token, closer))
            fail_at(unit, token, "expected '%s' to close the '%s' at %s:%u", closer,
                    spelling(opener), opener->file, opener->line);
    }
}

/* A literal without a suffix is left to the compiler, which makes it a float there. */
static void refuse_doubles(Unit *unit, const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (is_one_of(spelling(token),
                      "double double2 double3 double4 double8 double16 atomic_double") &&
            !is_built_in(token))
            fail_at(unit, token, "%s has no fp64, so it can't take a %s",
                    unit->request->target->device->name, spelling(token));
}

static bool turns_fusing_off(const Tokens *tokens) {
    for (size_t i = 0; i < tokens->count; i++)
        for (const Directive *d = tokens->items[i].directives; d; d = d->next)
            if (starts_with(d->text, "#pragma ") &&
                (strstr(d->text, " FP_CONTRACT OFF") ||
                 (strstr(d->text, " fp contract") && strstr(d->text, "off"))))
                return true;
    return false;
}

/* The translation obeys some of these, and the others change no result. */
static void check_pragmas(Unit *unit, const Tokens *tokens) {
    static const char *const known[] = {"unroll",
                                        "nounroll",
                                        "pack",
                                        "OPENCL EXTENSION",
                                        "OPENCL FP_CONTRACT",
                                        "STDC FP_CONTRACT",
                                        "clang fp contract",
                                        "clang diagnostic",
                                        "GCC diagnostic",
                                        "clang loop",
                                        "GCC unroll",
                                        "ivdep",
                                        "region",
                                        "endregion",
                                        "mark"};
    for (const Token *token = tokens->items; token < LIST_END(*tokens); token++) {
        for (const Directive *d = token->directives; d; d = d->next) {
            size_t i = 0;
            while (i < COUNT_OF(known) && !starts_with(d->text + strlen("#pragma "), known[i]))
                i++;
            if (starts_with(d->text, "#pragma OPENCL SELECT_ROUNDING_MODE") &&
                !strstr(d->text, " rte"))
                fail_at(unit, token, "%s can't be translated to CUDA", d->text);
            if (i == COUNT_OF(known))
                warn_at(unit, token, "the pragma before this line is unknown, and is left out: %s",
                        d->text);
        }
    }
}

static bool names_half(const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        const char *text = spelling(token);
        if (token->kind == TOKEN_NUMBER
                ? (text[token->symbol->length - 1] | 32) == 'h'
                : strstr(text, "half") || strstr(text, "_imageh") || starts_with(text, "HALF_") ||
                      (starts_with(text, "M_") && strstr(text, "_H")))
            return true;
    }
    return false;
}

static const char *from_opencl(Job *job, Tokens tokens) {
    Unit *unit = &job->unit;
    if (unit->request->desc->instances && *unit->request->desc->instances)
        fail_as(unit, AG_ERROR_INVALID, NULL, "OpenCL C has no templates to instantiate");
    if (!unit_is_native(unit))
        check_pragmas(unit, &tokens);
    shorten_long_long(unit, &tokens);
    spell_out_work_items(unit, &tokens);
    job->probes.described = declare_described(unit, &tokens);
    unit->names_half = names_half(&tokens);
    if (!unit->request->target->device->has_fp64)
        refuse_doubles(unit, &tokens);
    Tree tree = parse(unit, tokens.items);
    read_signatures(unit, &tree, job->probes.described, job->out);
    return unit_is_native(unit) ? emit_native_opencl(unit, tokens, &tree, job->out)
                                : emit_opencl_as_cuda(unit, &tree, job->out);
}

static const char *from_cuda(Job *job, Tokens tokens) {
    yield_built_ins(&job->unit, &tokens);
    if (!unit_is_native(&job->unit)) {
        DescribedTypes described = declare_described(&job->unit, &tokens);
        return translate_cuda(&job->unit, tokens, described, job->out);
    }
    mend_attributes(&job->unit, &tokens);
    rewrite_gnu_forms(&job->unit, &tokens);
    mend_layouts(&job->unit, &tokens);
    job->probes.described = declare_described(&job->unit, &tokens);
    job->probes.declared = scan_cuda(&job->unit, &tokens, job->probes.described, job->out);
    return emit_native_cuda(&job->unit, tokens, cuda_preamble(&job->unit, &tokens, job->out),
                            write_probes(&job->probes));
}

/* A refusal's first line, "file:line: error: text", without the word. */
static const char *as_reason(Unit *unit, const char *refusal) {
    const char *word = strstr(refusal, "error: ");
    const char *text = word ? word + strlen("error: ") : refusal;
    return unit_format(unit, "%.*s%.*s", word ? (int)(word - refusal) : 0, refusal,
                       (int)strcspn(text, "\n"), text);
}

/* Refused kernels stop the build only if they leave none but those that they would launch. */
static void weigh_refusals(Unit *unit, const Translation *out) {
    const char *first = NULL;
    bool has_kernel = false;
    for (const Signature *k = out->kernels.items; k < LIST_END(out->kernels); k++) {
        first = first ? first : k->refusal;
        has_kernel |= !k->refusal && !k->unusable && !k->is_child;
    }
    if (first && !has_kernel)
        fail_as(unit, AG_ERROR_BUILD, NULL, first);
    for (const Signature *k = out->kernels.items; k < LIST_END(out->kernels); k++)
        if (k->refusal)
            warn_at(unit, NULL, "the kernel %s is left out: %s", k->name,
                    as_reason(unit, k->refusal));
}

static void cut_into_pieces(Job *job, const Tokens *tokens) {
    Unit *unit = &job->unit;
    Text piece = NEW_TEXT(unit);
    int depth = 0;
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        text_printf(&piece, "%s ", spelling(token));
        depth += opens_group(token) - closes_group(token);
        if (!depth && (is(token, ";") || is(token, "}"))) {
            PUSH(unit, job->pieces, text_string(&piece));
            piece = NEW_TEXT(unit);
        }
    }
}

static void translate(void *user) {
    Job *job = user;
    Unit *unit = &job->unit;
    const ag_program_desc *desc = unit->request->desc;
    const char *file = desc->path ? desc->path : "<source>";
    Text text = NEW_TEXT(unit);
    if (desc->source)
        text_add(&text, desc->source);
    else
        read_source_file(unit, NULL, file, &text);
    job->out->language = unit->language = language_of(unit, file, &text);
    if (unit->language == AG_LANGUAGE_OPENCL_C &&
        !(unit_is_native(unit) && target_has_fp16(unit->request->target)))
        job->fp16_macro = intern_string(unit, "cl_khr_fp16");
    Tokens tokens = preprocess(unit, file, text_string(&text), text.length);
    check_brackets(unit, &tokens);
    if (job->fp16_macro && !unit_is_native(unit) &&
        (job->fp16_macro->assumed || unit->defines_fp16))
        cut_into_pieces(job, &tokens);
    if (unit->request->subscripts)
        find_subscripts(unit, &tokens, job->out);
    job->out->forbids_fusing = !(unit_is_native(unit) && unit->language == AG_LANGUAGE_OPENCL_C) &&
                               turns_fusing_off(&tokens);
    const char *source =
        unit->language == AG_LANGUAGE_CUDA_C ? from_cuda(job, tokens) : from_opencl(job, tokens);
    weigh_refusals(unit, job->out);
    job->out->source = guard_source(unit, source);
}

/* The failure may come from a branch that the device's compiler would not have taken. */
static void offer_probe(void *user) {
    Job *job = user;
    job->out->source = guard_source(&job->unit, NULL);
}

static ag_status report(Job *job, bool succeeded) {
    job->out->warnings = text_string(&job->unit.warnings);
    job->out->paths.items = job->unit.paths.items;
    job->out->paths.count = job->unit.paths.count;
    job->out->templates = job->unit.template_kernels;
    job->out->heeds_failures =
        job->unit.language == AG_LANGUAGE_CUDA_C && unit_is_native(&job->unit);
    job->out->may_have_macro_kernel = reports_by_kernel(&job->unit);
    job->out->error =
        job->unit.message.failed ? "out of host memory" : text_string(&job->unit.message);
    return succeeded ? AG_OK : job->unit.status;
}

/* What becomes of halves where no driver has cl_khr_fp16. To claim them is to define that macro. */
enum { HALVES_AS_WRITTEN, HALVES_EMULATED = 1, HALVES_CLAIMED = 2 };

static ag_status translate_once(const LangRequest *request, unsigned halves,
                                Translation *translation) {
    Job *job = calloc(1, sizeof *job);
    *translation =
        (Translation){.unit = (Unit *)job, .error = "out of host memory", .warnings = ""};
    if (!job)
        return AG_ERROR_MEMORY;
    job->out = translation;
    job->probes = (Probes){&job->unit, translation};
    unit_init(&job->unit, request);
    job->unit.emulates_half = halves & HALVES_EMULATED;
    job->unit.defines_fp16 = halves & HALVES_CLAIMED;
    if (unit_try(&job->unit, translate, job))
        return report(job, true);
    translation->expressions.count = 0;
    if (job->unit.probe.length && job->unit.status != AG_ERROR_MEMORY && !request->failures)
        unit_try(&job->unit, offer_probe, job);
    return report(job, false);
}

static void explain_halves(void *user) {
    Job **jobs = user; /* as written, and emulated */
    Unit *unit = &jobs[0]->unit;
    warn_at(unit, NULL, "%s has no cl_khr_fp16, and halves can't be computed in float here: %s",
            unit->request->target->device->name, as_reason(unit, jobs[1]->out->error));
}

static void replace_translation(Translation *translation, const Translation *other) {
    lang_free(translation);
    *translation = *other;
    Job *job = (Job *)translation->unit;
    if (job)
        job->out = job->probes.out = translation;
}

static bool has_all_pieces(const Job *job, const Job *of) {
    size_t found = 0;
    for (size_t i = 0; i < job->pieces.count && found < of->pieces.count; i++)
        found += !strcmp(job->pieces.items[i], of->pieces.items[found]);
    return found == of->pieces.count;
}

/* CUDA has halves, but release 1.0.0 had no macro for them, so a source's fallback must keep its
 * meaning. The macro is defined unless that breaks the source, or trades its code for halves. */
static ag_status claim_halves(const LangRequest *request, ag_status status,
                              Translation *translation) {
    const Job *plain = (Job *)translation->unit;
    if (status == AG_ERROR_MEMORY || !plain->fp16_macro->assumed)
        return status;
    Translation other;
    ag_status claimed = translate_once(request, HALVES_CLAIMED, &other);
    const Job *second = (Job *)other.unit;
    if (status || claimed == AG_ERROR_MEMORY ||
        (!claimed && (!second->unit.names_half || has_all_pieces(second, plain)))) {
        replace_translation(translation, &other);
        return claimed;
    }
    lang_free(&other);
    return status;
}

/* A source that does without cl_khr_fp16 is left as it is, even if it would use it. Otherwise its
 * halves are emulated. Where that fails the compiler gets them, since NVIDIA's may take them. */
static ag_status emulate_halves(const LangRequest *request, ag_status status,
                                Translation *translation) {
    Job *job = (Job *)translation->unit;
    bool demands_fp16 = status == AG_ERROR_BUILD && job->fp16_macro->assumed;
    if (!demands_fp16 && (status == AG_ERROR_MEMORY || !job->unit.names_half))
        return status;
    Translation other;
    ag_status emulated =
        translate_once(request, HALVES_EMULATED | (demands_fp16 ? HALVES_CLAIMED : 0), &other);
    Job *second = (Job *)other.unit;
    if (emulated == AG_ERROR_MEMORY || (!emulated && (demands_fp16 || second->unit.needs_fp16))) {
        replace_translation(translation, &other);
        return emulated;
    }
    if (!status && emulated && second->unit.needs_fp16)
        status = report(job, unit_try(&job->unit, explain_halves, (Job *[]){job, second}));
    lang_free(&other);
    return status;
}

ag_status lang_translate(const LangRequest *request, Translation *translation) {
    ag_status status = translate_once(request, HALVES_AS_WRITTEN, translation);
    const Job *job = (Job *)translation->unit;
    if (!job || !job->fp16_macro)
        return status;
    return unit_is_native(&job->unit) ? emulate_halves(request, status, translation)
                                      : claim_halves(request, status, translation);
}

const char *mangled_name(Unit *unit, const Mangler *mangler, const char *expression) {
    const char *name = mangler->mangle(mangler->user, expression);
    if (!name)
        fail_at(unit, NULL, "the compiler gave no name for %s", expression);
    return unit_format(unit, "%s", name);
}

static void finish(void *user) {
    Job *job = user;
    for (size_t i = 0; i < job->out->kernels.count; i++) {
        Signature *signature = &job->out->kernels.items[i];
        if (signature->expression)
            signature->symbol =
                mangled_name(&job->unit, job->probes.mangler, signature->expression);
    }
    if (job->unit.language == AG_LANGUAGE_CUDA_C && unit_is_native(&job->unit))
        read_probes(&job->probes);
}

ag_status lang_finish(Translation *translation, const Mangler *mangler) {
    Job *job = (Job *)translation->unit;
    job->probes.mangler = mangler;
    return report(job, unit_try(&job->unit, finish, job));
}

const char *lang_ungrouped_prefix(ag_language target) {
    return embedded_text(target == AG_LANGUAGE_CUDA_C ? "cuda/ungrouped.cu"
                                                      : "opencl/ungrouped.cl");
}

const char *lang_split_prefix(void) {
    return embedded_text("opencl/split.cl");
}

void lang_free(Translation *translation) {
    if (translation->unit) {
        text_free(&translation->unit->message);
        arena_free(&translation->unit->arena);
        free(translation->unit);
    }
    *translation = (Translation){0};
}
