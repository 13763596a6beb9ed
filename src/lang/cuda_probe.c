/* A CUDA C kernel's parameter types, exactly as the compiler sees them. kernels/cuda/probe.cu packs
 * each into a number, and the numbers come back in a mangled name. */
#include "lang/stages.h"

#include <stdlib.h>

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
        signature->address_expression = unit_format(unit, "&%s", signature->name);
        signature->probe_expression =
            unit_format(unit, "&__ag_probe<__ag_signature<decltype(&%s)>::codes>", signature->name);
        PUSH(unit, out->expressions, signature->address_expression);
        PUSH(unit, out->expressions, signature->probe_expression);
    }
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

void read_probe(Unit *unit, DescribedTypes described, Signature *signature, const char *mangled) {
    Signature named = *signature;
    signature->params.items = NULL;
    signature->params.count = signature->params.capacity = 0;
    for (const char *at = mangled; (at = strstr(at, "Ly")); at++) {
        size_t i = signature->params.count;
        bool has_name =
            i < named.params.count; /* a parameter pack has fewer names than parameters */
        ag_param_info info = decode(unit, described, strtoull(at + 2, NULL, 10),
                                    has_name ? named.type_names.items[i] : NULL);
        info.name = has_name ? named.params.items[i].name : unit_format(unit, "arg%zu", i + 1);
        PUSH(unit, signature->params, info);
    }
}
