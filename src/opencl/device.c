/* Describes OpenCL devices, and opens contexts on them. */
#include "opencl/plugin.h"

#include <stdlib.h>

enum { MAX_DEVICES = 64 };

/* Queries that OpenCL 1.2's headers lack. */
enum {
    SVM_CAPABILITIES = 0x1053,
    GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069,
    PCI_BUS_INFO_KHR = 0x410F,
    WARP_SIZE_NV = 0x4003,
    TOPOLOGY_AMD = 0x4037,
    BOARD_NAME_AMD = 0x4038,
    WAVEFRONT_WIDTH_AMD = 0x4043,
};

static Device found[MAX_DEVICES];
static const ag_device_info *listed[MAX_DEVICES];
static Arena strings;

/* An integer of any width, or 0 where the driver doesn't answer. */
static uint64_t number(cl_device_id device, cl_device_info query) {
    uint64_t value = 0;
    return cl.clGetDeviceInfo(device, query, sizeof value, &value, NULL) ? 0 : value;
}

static const char *string(cl_device_id device, cl_device_info query) {
    size_t size = 0;
    char *value =
        cl.clGetDeviceInfo(device, query, 0, NULL, &size) ? NULL : arena_alloc(&strings, size + 1);
    if (!value || cl.clGetDeviceInfo(device, query, size, value, NULL))
        return "";
    for (size_t length = strlen(value); length && value[length - 1] == ' ';)
        value[--length] = '\0';
    return value + strspn(value, " ");
}

static const char *pci_address(cl_device_id device, const char *extensions) {
    cl_uint at[4] = {0}; /* domain, bus, device, function */
    unsigned char topology[24];
    if (is_one_of("cl_amd_device_attribute_query", extensions) &&
        !cl.clGetDeviceInfo(device, TOPOLOGY_AMD, sizeof topology, topology, NULL)) {
        for (int i = 1; i < 4; i++)
            at[i] = topology[20 + i];
    } else if (!is_one_of("cl_khr_pci_bus_info", extensions) ||
               cl.clGetDeviceInfo(device, PCI_BUS_INFO_KHR, sizeof at, at, NULL)) {
        return "";
    }
    Text address = {.arena = &strings};
    text_printf(&address, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]);
    return text_string(&address);
}

/* AMD's name is the architecture, such as gfx906; people know the board's. */
static const char *device_name(cl_device_id device, bool is_amd) {
    const char *name = string(device, CL_DEVICE_NAME);
    const char *board = is_amd ? string(device, BOARD_NAME_AMD) : "";
    if (!*board)
        return name;
    Text both = {.arena = &strings};
    text_printf(&both, "%s (%s)", board, name);
    return text_string(&both);
}

/* NVIDIA's compiler has them, though its devices don't say so. */
static const char *generic_option(const Device *device) {
    cl_device_id id = device->ids.device;
    if (device->is_nvidia || starts_with(string(id, CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 2."))
        return "-cl-std=CL2.0";
    return starts_with(string(id, CL_DEVICE_VERSION), "OpenCL 3.") &&
                   number(id, GENERIC_ADDRESS_SPACE_SUPPORT)
               ? "-cl-std=CL3.0"
               : NULL;
}

static void describe(Device *device, uint32_t index) {
    cl_device_id id = device->ids.device;
    const char *extensions = string(id, CL_DEVICE_EXTENSIONS);
    bool is_amd = is_one_of("cl_amd_device_attribute_query", extensions);
    device->is_nvidia = is_one_of("cl_nv_compiler_options", extensions);
    device->generic_option = generic_option(device);
    device->rounds_division =
        number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    uint64_t width = device->is_nvidia ? number(id, WARP_SIZE_NV)
                     : is_amd          ? number(id, WAVEFRONT_WIDTH_AMD)
                                       : 0;
    size_t lengths[16] = {1, 1, 1};
    cl.clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof lengths, lengths, NULL);
    device->info = (ag_device_info){
        .struct_size = sizeof(ag_device_info),
        .backend = "opencl",
        .name = device_name(id, is_amd),
        .vendor = string(id, CL_DEVICE_VENDOR),
        .driver = string(id, CL_DRIVER_VERSION),
        .pci_address = pci_address(id, extensions),
        .index = index,
        .type = opencl_is_cpu(id) ? AG_DEVICE_CPU : AG_DEVICE_GPU,
        .compute_units = (uint32_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .sub_group_width = width ? (uint32_t)width : 1,
        .memory_bytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .max_local_bytes = number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_parameter_bytes = number(id, CL_DEVICE_MAX_PARAMETER_SIZE),
        .max_group_items = number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .max_group = {lengths[0], lengths[1], lengths[2]},
        /* OpenCL states no limit, but drivers count groups in 32 bits. */
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .has_fp64 = is_one_of("cl_khr_fp64", extensions),
        .has_generic_pointers = device->generic_option != NULL,
        .has_addressable_buffers = cl.clSVMAlloc &&
                                   !starts_with(string(id, CL_DEVICE_VERSION), "OpenCL 1.") &&
                                   number(id, SVM_CAPABILITIES),
    };
}

ag_status opencl_devices(const ag_device_info *const **devices, size_t *count) {
    FoundDevice ids[MAX_DEVICES];
    Text why = {0};
    *devices = listed;
    *count = opencl_find_devices(ids, MAX_DEVICES, &why);
    for (uint32_t i = 0; i < *count; i++) {
        found[i].ids = ids[i];
        describe(&found[i], i);
        listed[i] = &found[i].info;
    }
    ag_status status = *count ? AG_OK : host->fail(AG_ERROR_NO_DEVICE, "%s", text_string(&why));
    text_free(&why);
    return status;
}

ag_status opencl_context_create(uint32_t index, ag_plugin_context **context) {
    ag_plugin_context *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    const FoundDevice *ids = &found[index].ids;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)ids->platform,
                                          0};
    cl_int error = CL_SUCCESS;
    fresh->device = &found[index];
    fresh->context = cl.clCreateContext(properties, 1, &ids->device, NULL, NULL, &error);
    if (!error)
        fresh->housekeeping = cl.clCreateCommandQueue(fresh->context, ids->device, 0, &error);
    ag_status status =
        opencl_check(error, fresh->context ? "clCreateCommandQueue" : "clCreateContext");
    if (status)
        opencl_context_destroy(fresh);
    else
        *context = fresh;
    return status;
}

void opencl_context_destroy(ag_plugin_context *context) {
    if (context->housekeeping)
        cl.clReleaseCommandQueue(context->housekeeping);
    if (context->context)
        cl.clReleaseContext(context->context);
    amd_target_destroy(context->target);
    free(context);
}
