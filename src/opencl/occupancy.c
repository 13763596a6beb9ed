/* How many groups a compute unit holds. OpenCL doesn't tell, so it follows from what the kernel
 * uses and what the card's architecture has. */
#include "base/numbers.h"
#include "opencl/plugin.h"

#include <stdlib.h>

/* A compute unit: NVIDIA's multiprocessor, AMD's CU or, from gfx10 on, its pair of CUs. Each wave
 * runs in one of its four parts. */
typedef struct Unit {
    uint32_t waves;                    /* in each part */
    uint32_t registers, register_step; /* for each lane of a part, and how they are handed out */
    uint32_t local_kib;
    uint32_t groups;
    uint32_t local_step, reserved_bytes; /* of local memory, for each group */
} Unit;

enum { PARTS = 4 };

static Unit nvidia_unit(unsigned sm) {
    static const struct {
        unsigned from_sm, waves, local_kib, groups;
    } kinds[] = {{0, 16, 48, 16},   {50, 16, 64, 32},   {52, 16, 96, 32},  {53, 16, 64, 32},
                 {61, 16, 96, 32},  {62, 16, 64, 32},   {70, 16, 96, 32},  {75, 8, 64, 16},
                 {80, 16, 164, 32}, {86, 12, 100, 16},  {87, 12, 164, 16}, {89, 12, 100, 24},
                 {90, 16, 228, 32}, {110, 12, 228, 24}, {120, 12, 100, 24}};
    size_t at = COUNT_OF(kinds) - 1;
    while (kinds[at].from_sm > sm)
        at--;
    return (Unit){
        kinds[at].waves,    512, 8, kinds[at].local_kib, kinds[at].groups, sm >= 80 ? 128 : 256,
        sm >= 80 ? 1024 : 0};
}

/* A group of one wave needs none of the unit's barriers. */
static Unit amd_unit(const char *name, bool needs_barrier) {
    Unit unit = {10, 256, 4, 64, 16, 512};
    if (equal(name, "gfx90a") || starts_with(name, "gfx94") || starts_with(name, "gfx95"))
        unit = (Unit){8, 512, 8, starts_with(name, "gfx95") ? 160 : 64, 16, 512};
    else if (starts_with(name, "gfx101"))
        unit = (Unit){20, 1024, 8, 128, 32, 512};
    else if (is_one_of(name, "gfx1100 gfx1101 gfx1151 gfx1200 gfx1201"))
        unit = (Unit){16, 1536, 24, 128, 32, 512};
    else if (strlen(name) > strlen("gfx906"))
        unit = (Unit){16, 1024, 16, 128, 32, 512};
    unit.groups = needs_barrier ? unit.groups : PARTS * unit.waves;
    return unit;
}

/* With no count of registers, they set no limit. */
static uint64_t groups_in(Unit unit, uint64_t waves, uint32_t registers, uint64_t local_bytes) {
    uint64_t each_part = unit.waves;
    if (registers)
        each_part = smaller(each_part, unit.registers / unit.register_step /
                                           ag_groups_for(registers, unit.register_step));
    uint64_t groups = smaller(unit.groups, PARTS * each_part / larger(waves, 1));
    uint64_t steps = ag_groups_for(local_bytes + unit.reserved_bytes, unit.local_step);
    return steps ? smaller(groups, unit.local_kib * 1024 / unit.local_step / steps) : groups;
}

/* ---- Registers on AMD ----------------------------------------------------------------------- */

/* The binary describes each kernel in MessagePack, with keys in alphabetical order. A string there
 * follows its length, and a number above 127 a byte that gives its width. */
static uint32_t find_registers(const unsigned char *binary, size_t size, const char *symbol) {
    static const char key[] = ".vgpr_count";
    enum { ONE_BYTE = 0xcc, TWO_BYTES = 0xcd, SHORT_STRING = 0xa0, LONGEST_HEAD = 3 };
    const unsigned char *end = binary + size;
    size_t length = strlen(symbol);
    for (const unsigned char *at = binary; (at = memmem(at, (size_t)(end - at), ".symbol", 7));) {
        at += 7;
        if ((size_t)(end - at) < LONGEST_HEAD + length + 3)
            return 0;
        const unsigned char *name = at + (length + 3 < 32 ? 1 : length + 3 < 256 ? 2 : 3);
        if (*at < SHORT_STRING || memcmp(name, symbol, length) != 0 ||
            memcmp(name + length, ".kd", 3) != 0)
            continue;
        at = memmem(at, (size_t)(end - at), key, strlen(key));
        if (!at || (size_t)(end - at) < strlen(key) + LONGEST_HEAD)
            return 0;
        at += strlen(key);
        return *at == TWO_BYTES ? (uint32_t)(at[1] << 8 | at[2]) : *at == ONE_BYTE ? at[1] : *at;
    }
    return 0;
}

/* 0 if the driver doesn't give the binary. */
static uint32_t amd_registers(const ag_plugin_kernel *kernel, Arena *arena) {
    const OpenClApi *cl = kernel->cl;
    cl_program program = NULL;
    size_t size = 0;
    size_t name_bytes = 0;
    if (cl->clGetKernelInfo(kernel->kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program,
                            NULL) ||
        cl->clGetKernelInfo(kernel->kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_bytes) ||
        cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL))
        return 0;
    char *name = arena_alloc(arena, name_bytes + 1);
    unsigned char *binary = arena_alloc(arena, size + 1);
    if (!name || !binary ||
        cl->clGetKernelInfo(kernel->kernel, CL_KERNEL_FUNCTION_NAME, name_bytes, name, NULL) ||
        cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        return 0;
    return find_registers(binary, size, name);
}

ag_status opencl_kernel_occupancy(ag_plugin_context *context, ag_plugin_kernel *kernel,
                                  const ag_kernel_info *info, uint64_t group_items,
                                  uint64_t local_bytes, uint32_t *groups) {
    const Device *device = context->device;
    uint64_t waves = ag_groups_for(group_items, device->info.sub_group_width);
    uint64_t bytes = info->local_bytes + local_bytes;
    uint64_t count = 1;
    if (device->is_amd && !kernel->registers) {
        Arena arena = {0};
        kernel->registers = amd_registers(kernel, &arena);
        arena_free(&arena);
    }
    if (device->is_nvidia)
        count = groups_in(nvidia_unit(device->sm), waves, info->registers, bytes);
    else if (device->is_amd && *device->info.architecture)
        count = groups_in(amd_unit(device->info.architecture, waves > 1), waves, kernel->registers,
                          bytes);
    else if (device->info.type == AG_DEVICE_GPU) /* It holds at least its largest group. */
        count = smaller(info->max_group_items / group_items,
                        bytes ? device->info.max_local_bytes / bytes : UINT32_MAX);
    *groups = (uint32_t)larger(count, 1);
    return AG_OK;
}
