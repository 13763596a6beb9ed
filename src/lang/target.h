/* What a device and its compiler can do. Code asks this, and never which vendor made them. */
#ifndef LANG_TARGET_H
#define LANG_TARGET_H

#include <anygpu/anygpu.h>

#include <string.h>

typedef struct Target {
    ag_language language; /* that the compiler takes */
    const ag_device_info *device;
    unsigned lanes; /* work-items that run in step; 0 where the driver doesn't tell */
    /* Kernels take memory by its address, to which the host may add an offset. Otherwise they take
     * a handle, and offsets travel as hidden arguments. */
    bool has_real_addresses;
    uint64_t max_launch_items; /* the device's, or UINT64_MAX where it has no limit */
    /* As OpenCL says, a barrier needs the whole group, and a sub-group function all its lanes.
     * NVIDIA's and AMD's own drivers do without those that have returned or gone another way. */
    bool needs_convergence;
} Target;

/* An older plugin's description ends before it says so. */
static inline bool target_has_fp16(const Target *target) {
    return target->device->struct_size > offsetof(ag_device_info, has_fp16) &&
           target->device->has_fp16;
}

static inline bool is_nvidias_opencl(const Target *target) {
    const char *vendor = target->device->vendor;
    return target->language == AG_LANGUAGE_OPENCL_C && vendor && strstr(vendor, "NVIDIA");
}

/* False for an older plugin, whose compiler has always been given a source's images. */
static inline bool target_lacks_images(const Target *target) {
    return target->device->struct_size > offsetof(ag_device_info, max_image_2d) &&
           !target->device->max_image_2d[0];
}

#endif
