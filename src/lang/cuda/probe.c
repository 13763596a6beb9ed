/* The types of CUDA C's parameters and variables, exactly as the compiler sees them.
 * kernels/cuda/probe.cu packs each into a number, and the numbers come back in a mangled name. */
#include "lang/cuda/cuda.h"

#include <stdlib.h>

typedef LIST(uint64_t) Codes;

static const char *kernel_probe(Unit *unit, const Signature *signature) {
    return unit_format(unit, "&__ag_probe<__ag_signature<decltype(&%s)>::codes>", signature->name);
}

static const char *variable_probe(Unit *unit, const DeviceVariable *variable) {
    const char *name = variable->info.name;
    return unit_format(unit, "&__ag_probe<__ag_codes<__ag_code<decltype(&%s)>, sizeof(%s)>>", name,
                       name);
}

void add_probes(Unit *unit, DescribedTypes described, Translation *out, Text *source) {
    text_add(source, embedded_text("cuda/probe.cu"));
    for (size_t i = 0; i < described.count; i++) {
        text_printf(source, "template <> constexpr unsigned __ag_described<%s> = %zu;\n",
                    described.items[i].spelling, i + 1);
        assert_layout(described.items[i].type, described.items[i].spelling, AG_LANGUAGE_CUDA_C,
                      source);
    }
    for (size_t i = 0; i < out->kernels.count; i++) {
        Signature *signature = &out->kernels.items[i];
        if (signature->unusable)
            continue;
        signature->expression = unit_format(unit, "&%s", signature->name);
        PUSH(unit, out->expressions, signature->expression);
        PUSH(unit, out->expressions, kernel_probe(unit, signature));
    }
    for (size_t i = 0; i < out->variables.count; i++) {
        PUSH(unit, out->expressions, unit_format(unit, "&%s", out->variables.items[i].info.name));
        PUSH(unit, out->expressions, variable_probe(unit, &out->variables.items[i]));
    }
}

static Codes read_codes(Unit *unit, const Mangler *mangler, const char *expression) {
    Codes codes = {0};
    for (const char *at = mangled_name(unit, mangler, expression); (at = strstr(at, "Ly")); at++)
        PUSH(unit, codes, strtoull(at + 2, NULL, 10));
    return codes;
}

static ag_param_info decode(Unit *unit, DescribedTypes described, uint64_t code,
                            const char *type_name) {
    size_t number = code >> 18 & 0x3fff;
    ag_param_info info = {
        .kind = code >> 10 & 1 ? AG_PARAM_BUFFER : AG_PARAM_VALUE,
        .is_const = code >> 11 & 1,
        .type = AG_VECTOR(code & 0x3ff, 0),
        .size = code >> 32,
        .alignment = (size_t)1 << (code >> 12 & 0x3f),
    };
    if (number && number <= described.count)
        info.type = (ag_type)described.items[number - 1].type;
    else if (!info.type)
        info.type =
            define_type(unit, &(ag_struct){.name = is_identifier(type_name) ? type_name : "unnamed",
                                           .size = info.size,
                                           .alignment = info.alignment});
    return info;
}

static void read_parameters(Unit *unit, DescribedTypes described, Signature *signature,
                            Codes codes) {
    Signature named = *signature;
    signature->params.items = NULL;
    signature->params.count = signature->params.capacity = 0;
    for (size_t i = 0; i < codes.count; i++) {
        bool has_name = i < named.params.count; /* A pack has fewer names than parameters. */
        ag_param_info info =
            decode(unit, described, codes.items[i], has_name ? named.type_names.items[i] : NULL);
        info.name = has_name ? named.params.items[i].name : unit_format(unit, "arg%zu", i + 1);
        PUSH(unit, signature->params, info);
    }
}

void read_probes(Unit *unit, DescribedTypes described, Translation *out, const Mangler *mangler) {
    for (size_t i = 0; i < out->kernels.count; i++) {
        Signature *signature = &out->kernels.items[i];
        read_parameters(unit, described, signature,
                        signature->expression
                            ? read_codes(unit, mangler, kernel_probe(unit, signature))
                            : (Codes){0});
    }
    for (size_t i = 0; i < out->variables.count; i++) {
        DeviceVariable *variable = &out->variables.items[i];
        Codes codes = read_codes(unit, mangler, variable_probe(unit, variable));
        if (codes.count != 2)
            fail_at(unit, NULL, "the compiler gave no type for %s", variable->info.name);
        ag_param_info info = decode(unit, described, codes.items[0], NULL);
        info.name = variable->info.name;
        info.is_const = variable->info.is_const;
        *variable = (DeviceVariable){
            info, codes.items[1], mangled_name(unit, mangler, unit_format(unit, "&%s", info.name))};
    }
}
