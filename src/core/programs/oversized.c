#include "core/programs/oversized.h"

static bool is_oversized(const Signature *kernel, uint64_t limit) {
    for (size_t i = 0; i < kernel->params.count; i++) {
        const ag_param_info *param = &kernel->params.items[i];
        if (param->kind == AG_PARAM_VALUE && ag_type_struct(param->type) && param->size > limit)
            return true;
    }
    return false;
}

/* `head` follows a GROUP_ATTRIBUTE, and so has a kernel's name before its first parenthesis. */
static bool is_head_of(const char *head, const char *symbol) {
    const char *end = head + strcspn(head, "(");
    while (end > head && !is_word_character(end[-1]))
        end--;
    const char *name = end;
    while (name > head && is_word_character(name[-1]))
        name--;
    return (size_t)(end - name) == strlen(symbol) && starts_with(name, symbol);
}

/* In GNU C, such an inline definition is compiled only into its callers. PoCL defines the plain
 * `inline` away. */
static const char *make_inline(const char *source, const char *symbol, Arena *arena) {
    Text edited = {.arena = arena};
    for (const char *at; (at = strstr(source, GROUP_ATTRIBUTE));) {
        at += strlen(GROUP_ATTRIBUTE);
        text_append(&edited, source, (size_t)(at - source));
        if (*at != '\n' && is_head_of(at, symbol))
            text_add(&edited, " __attribute__((gnu_inline, always_inline)) extern __inline__");
        source = at;
    }
    text_add(&edited, source);
    return edited.failed ? NULL : edited.data;
}

const char *without_oversized_kernels(const Translation *translation, const Target *target,
                                      Arena *arena) {
    const char *source = translation->source;
    for (size_t i = 0; source && i < translation->kernels.count; i++) {
        const Signature *kernel = &translation->kernels.items[i];
        if (target->language == AG_LANGUAGE_OPENCL_C && kernel->symbol &&
            is_oversized(kernel, target->device->max_parameter_bytes))
            source = make_inline(source, kernel->symbol, arena);
    }
    return source;
}
