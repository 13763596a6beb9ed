/* What a native compiler predefines is unknown here. Each name that a condition tests is taken for
 * undefined, and a guard in the final source has the compiler tell if that was wrong. A toolkit
 * header defines more names, so the guards come in epochs: one before each, and one after the last.
 */
#include "lang/pp/preprocessor.h"

static bool is_assumed(Unit *unit, Symbol *name) {
    bool was = !unit_is_native(unit) || name->settled || name->assumed == unit->guards.count;
    name->assumed = (unsigned)unit->guards.count;
    return was;
}

/* The name has that value if `macro` is defined and, unless it is null, `condition` holds. */
static void add_guard(Unit *unit, const char *macro, const char *condition, const Symbol *name,
                      const char *value) {
    const char *found = unit_format(unit, "#define __AG_MISTAKEN\n__AG_FOUND(\"%u %s\", %s)\n",
                                    name->assumed - 1, name->text, value);
    if (condition)
        found = unit_format(unit, "#if %s\n%s#endif\n", condition, found);
    const char *guard = unit_format(unit, "#ifdef %s\n%s#endif\n", macro, found);
    text_add(&unit->guards.items[unit->guards.count - 1], guard);
    text_add(&unit->probe, guard);
}

void assume_undefined(Unit *unit, Symbol *name) {
    /* NVRTC defines these as 0 when they are off. nvcc doesn't, so sources test them with #ifdef.
     */
    bool is_switch = is_one_of(name->text, "__USE_FAST_MATH__ __CUDA_FTZ");
    if (!is_assumed(unit, name))
        add_guard(unit, name->text, is_switch ? name->text : NULL, name, name->text);
}

bool is_defined(Preprocessor *pp, const Token *name) {
    const Macro *macro = macro_of(pp, name) ? macro_of(pp, name) : name->symbol->macro;
    if (macro || is_query(name->symbol))
        return !macro || macro->standing != LATENT;
    if (is_built_in(name))
        return false;
    assume_undefined(pp->unit, name->symbol);
    warn_if_from_unread_header(pp, name);
    return false;
}

/* The answer is learned as a macro whose name spells the question. */
bool ask_compiler(Preprocessor *pp, const char *test, const char *operand) {
    Unit *unit = pp->unit;
    Text text = NEW_TEXT(unit);
    text_printf(&text, "%s__", test);
    for (const char *c = operand; *c; c++)
        text_printf(&text, is_word_character(*c) ? "%c" : "_%02x", (unsigned char)*c);
    Symbol *name = intern(unit, text.data, text.length);
    if (!name->macro && !is_assumed(unit, name))
        add_guard(unit, test, unit_format(unit, "%s(%s)", test, operand), name, "1");
    return name->macro != NULL;
}

void start_epoch(Preprocessor *pp) {
    Unit *unit = pp->unit;
    for (const LearnedMacro *learned = unit->request->learned; learned; learned = learned->next) {
        Symbol *name = intern_string(unit, learned->name);
        if (learned->epoch != unit->guards.count || name->settled)
            continue;
        define_built_in(pp, unit_format(unit, "%s %s", learned->name, learned->value));
        name->settled = false; /* An #undef must reach the compiler too. */
    }
    PUSH(unit, unit->guards, NEW_TEXT(unit));
}

bool reports_by_kernel(const Unit *unit) {
    return unit->probe.length && unit->request->can_run && unit->language == AG_LANGUAGE_OPENCL_C;
}

/* The mark is in two parts, so that a log's echo of its line doesn't have it. */
#define SPELL_MACROS                         \
    "#define __AG_QUOTE(...) #__VA_ARGS__\n" \
    "#define __AG_REPORT(name, ...) \"anygpu\" \" macro \" name \"=\" __AG_QUOTE(__VA_ARGS__) \"=end\"\n"

const char *guard_source(Unit *unit, const char *source) {
    if (!unit->probe.length)
        return source;
    const char *guards = source ? text_string(&unit->guards.items[0]) : unit->probe.data;
    source = source ? source : "";
    if (!reports_by_kernel(unit))
        return unit_format(
            unit,
            SPELL_MACROS "#define __AG_FOUND(name, value) %s(0, __AG_REPORT(name, value));\n%s%s",
            unit->language == AG_LANGUAGE_CUDA_C ? "static_assert" : "_Static_assert", guards,
            source);
    return unit_format(
        unit,
        "#define __AG_FOUND(name, value)\n%s#ifdef __AG_MISTAKEN\n" SPELL_MACROS
        "#undef __AG_FOUND\n#define __AG_FOUND(name, value) __AG_REPORT(name, value)\n"
        "__constant char __ag_report[] =\n%s;\n"
        "__kernel void " MACRO_KERNEL "(__global char *out) {\n"
        "    for (size_t i = 0; i < sizeof __ag_report && i < %d; i++) out[i] = __ag_report[i];\n"
        "}\n#else\n%s\n#endif\n",
        guards, guards, MACRO_REPORT_BYTES, source);
}
