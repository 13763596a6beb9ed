/* Which cards a bundle's binaries run on. A cubin's target is named like sm_90, and PTX's like
 * compute_90. */
#include "cuda/plugin.h"

#include <stdlib.h>

#define CUBIN "sm_"
#define PTX "compute_"

/* Any cubin is better than any PTX, which the driver has to compile. */
enum { CUBIN_FIT = 100000, LARGEST_CARD = 9999 };

uint32_t cuda_binary_fit(const ag_device_info *device, const char *target) {
    bool is_cubin = starts_with(target, CUBIN);
    if (!is_cubin && !starts_with(target, PTX))
        return 0;
    char *suffix;
    long built = strtol(target + strlen(is_cubin ? CUBIN : PTX), &suffix, 10);
    long card = strtol(cuda_target_name(device) + strlen(CUBIN), NULL, 10);
    if (built <= 0 || built > card || card > LARGEST_CARD)
        return 0;
    if (!is_cubin)
        return *suffix ? 0 : (uint32_t)built;
    /* An `a` stands for instructions of one card alone, and an `f` for those of its family. */
    bool runs = equal(suffix, "a")
                    ? built == card
                    : (!*suffix || equal(suffix, "f")) && card_runs_cubin((int)card, (int)built);
    return runs ? CUBIN_FIT + 2 * (uint32_t)built + (*suffix != '\0') : 0;
}

/* The PTX names the architecture, whichever option chose it. */
bool cuda_name_binaries(const char *ptx, Arena *arena, const char **cubin_target,
                        const char **ptx_target) {
    static const char directive[] = "\n.target " CUBIN;
    const char *at = strstr(ptx, directive);
    const char *number = at ? at + strlen(directive) : "";
    int length = (int)strcspn(number, ", \n");
    *cubin_target = arena_printf(arena, CUBIN "%.*s", length, number);
    *ptx_target = arena_printf(arena, PTX "%.*s", length, number);
    bool has_names = **cubin_target && **ptx_target;
    if (!length || !is_digit(number[length - 1]))
        *ptx_target = NULL; /* No other card could take it. */
    return has_names;
}
