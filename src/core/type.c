#include "core/type.h"

#include <stdatomic.h>

ag_status type_take(ag_type type, ag_type *canonical) {
    Text why = {0};
    return error_take(type_canonical(type, canonical, &why), &why);
}

ag_status ag_type_define(const ag_struct *description, ag_type *type) {
    REQUIRE(description);
    REQUIRE(type);
    return type_take((ag_type)description, type);
}

ag_status ag_type_declaration(ag_type type, ag_language language, const char **text) {
    REQUIRE(text);
    *text = NULL;
    TRY(type_take(type, &type));
    if (!ag_type_struct(type))
        return FAIL(AG_ERROR_INVALID, "only a struct has a declaration, and %s is none",
                    ag_type_name(type));
    if (language != AG_LANGUAGE_OPENCL_C && language != AG_LANGUAGE_CUDA_C)
        return FAIL(AG_ERROR_INVALID,
                    "a declaration is in AG_LANGUAGE_OPENCL_C or AG_LANGUAGE_CUDA_C");
    const char *_Atomic *kept = &((Canonical *)type)->declarations[language];
    *text = *kept;
    if (*text)
        return AG_OK;
    Text fresh = {0};
    if (!declare_with_needs(ag_type_struct(type), language, &fresh))
        return error_take(AG_ERROR_LAYOUT, &fresh);
    if (fresh.failed || !atomic_compare_exchange_strong(kept, text, fresh.data))
        text_free(&fresh);
    *text = *kept;
    return *text ? AG_OK : FAIL_MEMORY();
}
