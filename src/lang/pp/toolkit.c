/* NVRTC reads the toolkit's headers itself, with those of the source's macros that configure them.
 */
#include "lang/pp/preprocessor.h"

/* Under NVRTC the toolkit declares these itself, and otherwise than nvcc has them. */
static const char *const long_integers[] = {"int64_t",      "int_least64_t", "int_fast16_t",
                                            "int_fast32_t", "int_fast64_t",  "intmax_t",
                                            "intptr_t"};

static bool is_setting(const Macro *macro) {
    static const char *const prefixes[] = {"_", "CU", "CCCL", "LIBCU", "NV", "THRUST", "NDEBUG"};
    for (size_t i = 0;
         i < COUNT_OF(prefixes) && macro == macro->name->macro && macro->kind == MACRO_OBJECT; i++)
        if (starts_with(macro->name->text, prefixes[i]))
            return true;
    return false;
}

void note_toolkit_settings(Preprocessor *pp) {
    Unit *unit = pp->unit;
    Text before = NEW_TEXT(unit);
    Text after = NEW_TEXT(unit);
    spend_steps(pp, &pp->end, pp->toolkit_settings.count);
    for (size_t i = 0; i < pp->toolkit_settings.count; i++) {
        const Macro *macro = pp->toolkit_settings.items[i];
        if (!is_setting(macro))
            continue;
        text_printf(&before, "#undef %s\n#define %s ", macro->name->text, macro->name->text);
        spell_tokens(macro->body, macro->length, &before);
        text_add(&before, "\n");
        text_printf(&after, "#undef %s\n", macro->name->text); /* NVRTC has no push_macro. */
    }
    unit->toolkit_settings = text_string(&before);
    unit->toolkit_unsettings = text_string(&after);
}

/* The toolkit's own int64_t gets another name, and cuda::std gets the source's. */
static const char *with_our_integers(Unit *unit, const char *inclusion) {
    Text before = NEW_TEXT(unit);
    Text after = NEW_TEXT(unit);
    for (size_t i = 0; i < COUNT_OF(long_integers); i++) {
        const char *name = long_integers[i];
        text_printf(&before, "#define %s __ag_toolkit_%s\n#define u%s __ag_toolkit_u%s\n", name,
                    name, name, name);
        text_printf(
            &after,
            "#undef %s\n#undef u%s\nnamespace cuda { namespace std { typedef long %s; typedef unsigned long u%s; } }\n",
            name, name, name, name);
    }
    return unit_format(
        unit, "#ifdef __AG_INT64_IS_LONG\n%s#endif\n%s\n#ifdef __AG_INT64_IS_LONG\n%s#endif",
        before.data, inclusion, after.data);
}

const char *toolkit_inclusion(Unit *unit, const char *name) {
    const char *inclusion = with_our_integers(unit, unit_format(unit, "#include <%s>", name));
    return unit_format(
        unit,
        "#if __has_include(<%s>)\n%s%s\n%s#else\n#warning <%s> " HEADER_NOT_INSTALLED
        "; install the CUDA Toolkit, or its packages cuda-cudart-dev and cuda-cccl\n#endif",
        name, unit->toolkit_settings, inclusion, unit->toolkit_unsettings, name);
}

void pass_to_compiler(Preprocessor *pp, const char *name) {
    Unit *unit = pp->unit;
    Symbol *key = intern_string(unit, unit_format(unit, "#include <%s>", name));
    if (key->settled)
        return;
    key->settled = true;
    note_toolkit_settings(pp);
    const char *text = toolkit_inclusion(unit, name);
    text_printf(&unit->probe, "%s\n", text);
    add_directive(pp, text, (unsigned)unit->guards.count);
    start_epoch(pp);
}

bool left_out_header_has_halves(const Unit *unit) {
    for (size_t i = 0; i < unit->left_out_headers.count; i++)
        if (is_listed(unit->left_out_headers.items[i], "cuda_fp16.h cub/*"))
            return true;
    return false;
}
