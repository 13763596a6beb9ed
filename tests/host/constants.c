/* The values that programs built against version 1.0 hold, and that abidiff can't see. */
#include "support/support.h"

#include <anygpu/plugin.h>

Test(constants, keep_the_values_of_version_1) {
    const ag_type scalars[] = {AG_BYTES, AG_BOOL, AG_I8,  AG_U8,  AG_I16, AG_U16, AG_I32,
                               AG_U32,   AG_I64,  AG_U64, AG_F16, AG_F32, AG_F64};
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        cr_assert_eq((uintptr_t)scalars[i], 4 * (i + 1));
    cr_assert_eq((uintptr_t)AG_VECTOR(AG_F32, 4), 560);
    cr_assert_eq((uintptr_t)AG_POINTER_TO(AG_F32), 49);
    const int flags[] = {AG_FIELD_TO_CONST, AG_FIELD_ENUM, AG_PLUGIN_VERSION};
    cr_assert_arr_eq(flags, ((int[]){1, 2, 1}), sizeof flags);
}

Test(constants, the_version_and_its_number_agree) {
    cr_assert_str_eq(ag_version(),
                     formatted("%d.%d.%d", AG_VERSION_NUMBER / 10000, AG_VERSION_NUMBER / 100 % 100,
                               AG_VERSION_NUMBER % 100));
}
