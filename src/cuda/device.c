/* Lists CUDA devices, and opens their primary contexts. */
#include "cuda/plugin.h"

#include <stdio.h>
#include <stdlib.h>

enum { PARAMETER_BYTES = 4096 };

static struct Device {
    ag_device_info info;
    CUdevice handle;
    Nvrtc *nvrtc;
    char name[256];
    char pci_address[32];
    char architecture[16];
} * found;

static const ag_device_info **listed; /* ends with null */
static char driver_version[32];
static size_t count_without_compiler;
static char missing_compiler[1024];

static uint32_t attribute(CUdevice device, unsigned which) {
    int value = 0;
    return driver.cuDeviceGetAttribute(&value, which, device) ? 0 : (uint32_t)value;
}

/* 90 for sm_90. */
static int card_of(CUdevice device) {
    return (int)(10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                 attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

/* What every card that NVRTC knows has in common. */
static ag_device_info common_info(const char *name) {
    return (ag_device_info){
        .struct_size = sizeof(ag_device_info),
        .backend = "cuda",
        .name = name,
        .vendor = "NVIDIA Corporation",
        .driver = "",
        .pci_address = "",
        .type = AG_DEVICE_GPU,
        .sub_group_width = 32,
        .max_local_bytes = 48 << 10,
        .max_parameter_bytes = PARAMETER_BYTES,
        .max_group_items = 1024,
        .max_group = {1024, 1024, 64},
        .max_groups = {INT32_MAX, UINT16_MAX, UINT16_MAX},
        .has_fp64 = true,
        .has_fp16 = true,
        .has_generic_pointers = true,
        .has_addressable_buffers = true,
        .architecture = name,
        .max_constant_bytes = 64 << 10,
    };
}

/* The limits for layers are the lowest of those for 1D and 2D textures and surfaces. */
static void describe_images(CUdevice device, ag_device_info *info) {
    info->max_image_2d[0] = attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH);
    info->max_image_2d[1] = attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT);
    for (unsigned axis = 0; axis < 3; axis++)
        info->max_image_3d[axis] =
            attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH + axis);
    info->max_image_layers =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS);
    info->max_image_1d_buffer =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH);
    info->image_start_bytes = attribute(device, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
    info->image_row_pixels = attribute(device, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
}

static void describe_hardware(struct Device *device) {
    CUdevice handle = device->handle;
    ag_device_info *info = &device->info;
    snprintf(device->architecture, sizeof device->architecture, "sm_%d", card_of(handle));
    info->architecture = device->architecture;
    info->has_host_buffers = attribute(handle, CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING);
    info->clock_hertz = UINT64_C(1000) * attribute(handle, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    info->cache_bytes = attribute(handle, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    info->max_constant_bytes = attribute(handle, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
}

static CUresult describe(struct Device *device, int index) {
    size_t memory = 0;
    CUresult result = driver.cuDeviceGet(&device->handle, index);
    if (!result)
        result = driver.cuDeviceGetName(device->name, sizeof device->name, device->handle);
    if (!result)
        result = driver.cuDeviceTotalMem_v2(&memory, device->handle);
    driver.cuDeviceGetPCIBusId(device->pci_address, sizeof device->pci_address, device->handle);
    for (char *c = device->pci_address; *c; c++)
        *c = (char)(*c >= 'A' && *c <= 'F' ? *c | 32 : *c);

    CUdevice handle = device->handle;
    ag_device_info *info = &device->info;
    *info = common_info(device->name);
    info->driver = driver_version;
    info->pci_address = device->pci_address;
    info->index = (uint32_t)index;
    info->memory_bytes = info->max_buffer_bytes = memory;
    info->compute_units = attribute(handle, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->sub_group_width = attribute(handle, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    info->shares_host_memory = attribute(handle, CU_DEVICE_ATTRIBUTE_INTEGRATED);
    info->max_local_bytes =
        attribute(handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    info->max_group_items = attribute(handle, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    for (unsigned axis = 0; axis < 3; axis++) {
        info->max_group[axis] = attribute(handle, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + axis);
        info->max_groups[axis] = attribute(handle, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + axis);
    }
    describe_hardware(device);
    describe_images(handle, info);
    return result;
}

/* While any card has a compiler, all stay listed, so that indices are the driver's. Otherwise they
 * yield to OpenCL. */
static bool find_compilers(int count, int driver_major, Text *why) {
    bool has_all = true;
    bool any_is_known = false;
    for (int i = count - 1; i >= 0; i--) { /* The first card's reason is the one that stays. */
        struct Device *device = &found[i];
        int card = card_of(device->handle);
        text_clear(why);
        text_printf(why, "%s is present, but ", device->name);
        device->nvrtc = nvrtc_find(card, driver_major, why);
        has_all &= device->nvrtc != NULL;
        any_is_known |= device->nvrtc && nvrtc_knows(device->nvrtc, card, why);
    }
    return has_all && any_is_known;
}

static size_t find_devices(Text *why) {
    int version = 0;
    int count = 0;
    if (!driver_load(why))
        return 0;
    CUresult result = driver.cuDriverGetVersion(&version);
    if (!result)
        result = driver.cuDeviceGetCount(&count);
    found = calloc((size_t)count + 1, sizeof *found);
    listed = calloc((size_t)count + 1, sizeof *listed);
    if (!found || !listed) {
        text_add(why, "out of host memory");
        return 0;
    }
    snprintf(driver_version, sizeof driver_version, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    for (int i = 0; i < count && !result; i++) {
        result = describe(&found[i], i);
        listed[i] = &found[i].info;
    }
    if (result || !count) {
        text_add(why, "the driver shows no card: ");
        driver_describe(result ? result : CUDA_ERROR_NO_DEVICE, why);
        return 0;
    }
    if (find_compilers(count, version / 1000, why))
        return (size_t)count;
    count_without_compiler = (size_t)count;
    snprintf(missing_compiler, sizeof missing_compiler, "%s", text_string(why));
    return 0;
}

size_t cuda_devices_without_compiler(const ag_device_info *const **devices) {
    *devices = listed;
    return count_without_compiler;
}

const char *cuda_missing_compiler(void) {
    return missing_compiler;
}

const char *cuda_target_name(const ag_device_info *device) {
    return device->architecture;
}

ag_status cuda_devices(const ag_device_info *const **devices, size_t *count) {
    Text why = {0};
    *count = find_devices(&why);
    *devices = listed;
    ag_status status = *count ? AG_OK : host->fail(AG_ERROR_NO_DEVICE, "%s", text_string(&why));
    text_free(&why);
    return status;
}

static ag_plugin_context *new_context(uint32_t index) {
    ag_plugin_context *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->device = found[index].handle;
    fresh->card = card_of(fresh->device);
    fresh->multiprocessors = attribute(fresh->device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    fresh->nvrtc = found[index].nvrtc;
    snprintf(fresh->architecture, sizeof fresh->architecture, "sm_%d", fresh->card);
    snprintf(fresh->compiler, sizeof fresh->compiler, "%s %s", fresh->architecture,
             fresh->nvrtc ? fresh->nvrtc->identity : "");
    return fresh;
}

ag_status cuda_context_create(uint32_t index, ag_plugin_context **context) {
    ag_plugin_context *fresh = new_context(index);
    if (!fresh)
        return cuda_fail_memory();
    fresh->is_primary = true;
    CUresult result = driver.cuDevicePrimaryCtxRetain(&fresh->handle, fresh->device);
    if (result) {
        free(fresh);
        return cuda_fail(result, "cuDevicePrimaryCtxRetain");
    }
    *context = fresh;
    return AG_OK;
}

ag_status cuda_context_adopt(void *native, void *native_queue, uint32_t *index,
                             ag_plugin_context **context) {
    (void)native_queue; /* A context has one device. */
    CUdevice device = 0;
    const struct { CUcontext handle; } theirs = {native};
    if (IN_CONTEXT(&theirs, cuCtxGetDevice(&device)))
        return host->fail(AG_ERROR_INVALID, "%p is no live CUDA context", native);
    for (*index = 0; listed[*index]; ++*index) {
        if (found[*index].handle != device)
            continue;
        *context = new_context(*index);
        if (!*context)
            return cuda_fail_memory();
        (*context)->handle = native;
        return AG_OK;
    }
    return host->fail(AG_ERROR_NO_DEVICE,
                      "the context's device is none that 'anygpu devices' lists");
}

ag_status cuda_target_create(const char *target, const ag_device_info **device,
                             ag_plugin_context **context) {
    if (!starts_with(target, "sm_") || !is_digit(target[3]) || !is_identifier(target) ||
        strlen(target) >= sizeof(*context)->architecture)
        return host->fail(AG_ERROR_NO_DEVICE, "its targets are named like sm_90");
    ag_plugin_context *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return cuda_fail_memory();
    Text why = {0};
    fresh->card = (int)(strtol(target + strlen("sm_"), NULL, 10) % 10000);
    fresh->nvrtc = nvrtc_find(fresh->card, 0, &why);
    ag_status status = fresh->nvrtc ? cuda_require_compiler(fresh)
                                    : host->fail(AG_ERROR_UNSUPPORTED, "%s", text_string(&why));
    text_free(&why);
    if (status) {
        free(fresh);
        return status;
    }
    memcpy(fresh->architecture, target, strlen(target) + 1);
    fresh->target = common_info(fresh->architecture);
    *device = &fresh->target;
    *context = fresh;
    return AG_OK;
}

void cuda_context_destroy(ag_plugin_context *context) {
    if (context->is_primary)
        driver.cuDevicePrimaryCtxRelease_v2(context->device);
    free(context);
}

const char *cuda_driver_version(void) {
    return driver_version;
}

void cuda_survey(void (*add)(void *user, const ag_finding *finding), void *user) {
    if (driver_file())
        add(user, &(ag_finding){"driver", driver_file(),
                                *driver_version ? driver_version : "doesn't start"});
    for (const Nvrtc *nvrtc = nvrtcs_found(); nvrtc; nvrtc = nvrtc->next)
        add(user, &(ag_finding){"compiler", nvrtc->file, "NVRTC"});
}
