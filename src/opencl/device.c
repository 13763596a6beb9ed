/* Describes OpenCL devices, and opens contexts on them. */
#include "opencl/plugin.h"

#include "base/os.h"

#include <inttypes.h>
#include <stdlib.h>

/* Queries that OpenCL 1.2's headers lack. */
enum {
    SVM_CAPABILITIES = 0x1053,
    GENERIC_ADDRESS_SPACE_SUPPORT = 0x1069,
    PCI_BUS_INFO_KHR = 0x410F,
    ARCHITECTURE_MAJOR_NV = 0x4000,
    ARCHITECTURE_MINOR_NV = 0x4001,
    WARP_SIZE_NV = 0x4003,
    TOPOLOGY_AMD = 0x4037,
    BOARD_NAME_AMD = 0x4038,
    WAVEFRONT_WIDTH_AMD = 0x4043,
};

static Device *found;
static size_t found_count;
static Arena strings;

static const char *string(const FoundDevice *device, cl_device_info query) {
    size_t size = 0;
    char *value = device->cl->clGetDeviceInfo(device->device, query, 0, NULL, &size)
                      ? NULL
                      : arena_alloc(&strings, size + 1);
    if (!value || device->cl->clGetDeviceInfo(device->device, query, size, value, NULL))
        return "";
    for (size_t length = strlen(value); length && value[length - 1] == ' ';)
        value[--length] = '\0';
    return value + strspn(value, " ");
}

static const char *pci_address(const FoundDevice *device, const char *extensions) {
    cl_uint at[4] = {0}; /* domain, bus, device, function */
    unsigned char topology[24];
    if (is_one_of("cl_amd_device_attribute_query", extensions) &&
        !device->cl->clGetDeviceInfo(device->device, TOPOLOGY_AMD, sizeof topology, topology,
                                     NULL)) {
        for (int i = 1; i < 4; i++)
            at[i] = topology[20 + i];
    } else if (!is_one_of("cl_khr_pci_bus_info", extensions) ||
               device->cl->clGetDeviceInfo(device->device, PCI_BUS_INFO_KHR, sizeof at, at, NULL)) {
        return "";
    }
    Text address = {.arena = &strings};
    text_printf(&address, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]);
    return text_string(&address);
}

/* AMD's name is the architecture, such as gfx906; people know the board's. */
static const char *device_name(const FoundDevice *device, bool is_amd) {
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
    const FoundDevice *id = &device->ids;
    if (device->is_nvidia || starts_with(string(id, CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 2."))
        return "-cl-std=CL2.0";
    return starts_with(string(id, CL_DEVICE_VERSION), "OpenCL 3.") &&
                   device_number(id, GENERIC_ADDRESS_SPACE_SUPPORT)
               ? "-cl-std=CL3.0"
               : NULL;
}

static unsigned pocl_version(const FoundDevice *id) {
    char vendor[256] = "";
    id->cl->clGetPlatformInfo(id->platform, CL_PLATFORM_VENDOR, sizeof vendor - 1, vendor, NULL);
    unsigned long major = strtoul(string(id, CL_DRIVER_VERSION), NULL, 10);
    return !contains_ignoring_case(vendor, "pocl") ? 0 : major ? (unsigned)major : 1;
}

/* A driver that runs clang in the process lets it print "1 warning generated.", unless carets are
 * off. The log keeps the warnings. PoCL hands clang only the options that it knows, but splits them
 * at spaces where clang splits at tabs too, so there the option follows a define. */
static const char *quiet_option(const Device *device) {
    if (device->pocl)
        return "-D__AG_QUIET\t-fno-caret-diagnostics";
    return device->is_oclgrind ? "-fno-caret-diagnostics" : NULL;
}

/* A rebuilt driver may keep its version, so its file counts too. So do the variables through which
 * drivers take further options. */
static const char *compiler_of(const FoundDevice *id) {
    static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                                            "AMD_OCL_BUILD_OPTIONS_APPEND",
                                            "GPU_ENABLE_WAVE32_MODE", "OCLGRIND_BUILD_OPTIONS"};
    const char *file = platform_file(id->platform);
    FileStatus status = {0};
    Text text = {.arena = &strings};
    os_file_status(file, &status);
    text_printf(&text, "%s %" PRIu64 " %" PRId64 " %s %s", file, status.bytes, status.seconds,
                string(id, CL_DEVICE_NAME), string(id, CL_DEVICE_VERSION));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text_printf(&text, "\n%s", os_env(variables[i]) ? os_env(variables[i]) : "");
    return text_string(&text);
}

/* AMD's name may go on with features, as in "gfx906:sramecc+:xnack-". */
static const char *architecture_of(const Device *device) {
    const char *name = string(&device->ids, CL_DEVICE_NAME);
    if (device->sm)
        return arena_printf(&strings, "sm_%u", device->sm);
    return device->is_amd && starts_with(name, "gfx")
               ? arena_printf(&strings, "%.*s", (int)strcspn(name, ":"), name)
               : "";
}

static void describe_hardware(Device *device, const char *extensions) {
    enum { FINE_GRAIN_BUFFER = 2 };
    const FoundDevice *id = &device->ids;
    ag_device_info *info = &device->info;
    device->has_fine_grain =
        info->has_addressable_buffers && device_number(id, SVM_CAPABILITIES) & FINE_GRAIN_BUFFER;
    info->has_host_buffers = device->has_fine_grain || info->shares_host_memory ||
                             is_one_of("cl_nv_create_buffer", extensions);
    info->architecture = architecture_of(device);
    info->clock_hertz = device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1000000;
    info->cache_bytes = device_number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    info->max_constant_bytes = device_number(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
}

/* AMD's binaries hold for an architecture. Any other driver's hold only for that version of it. */
static const char *target_name_of(const Device *device) {
    const char *name = string(&device->ids, CL_DEVICE_NAME);
    return device->is_amd ? name
                          : arena_printf(&strings, "%s with driver %s", name,
                                         string(&device->ids, CL_DRIVER_VERSION));
}

const char *opencl_target_name(const ag_device_info *device) {
    return ((const Device *)device)->target_name;
}

/* ROCm adds a card's settings to its name, as in gfx906:xnack-. A named target suits all. */
uint32_t opencl_binary_fit(const ag_device_info *device, const char *target) {
    const char *name = opencl_target_name(device);
    if (!*target || !starts_with(name, target))
        return 0;
    return equal(name, target) ? 2 : name[strlen(target)] == ':';
}

static void describe(Device *device, uint32_t index) {
    const FoundDevice *id = &device->ids;
    const char *extensions = string(id, CL_DEVICE_EXTENSIONS);
    bool is_amd = device->is_amd = is_one_of("cl_amd_device_attribute_query", extensions);
    device->is_nvidia = is_one_of("cl_nv_compiler_options", extensions);
    if (device->is_nvidia)
        device->sm = (unsigned)(10 * device_number(id, ARCHITECTURE_MAJOR_NV) +
                                device_number(id, ARCHITECTURE_MINOR_NV));
    device->pocl = pocl_version(id);
    device->is_oclgrind = starts_with(string(id, CL_DEVICE_NAME), "Oclgrind");
    /* PoCL acts its sub-groups out with barriers of the whole group, so they can't part ways. */
    if (!device->is_nvidia && !is_amd && !device->pocl)
        device->sub_groups = sub_groups_of(id, extensions, string(id, CL_DEVICE_VERSION));
    device->generic_option = generic_option(device);
    device->quiet_option = quiet_option(device);
    device->compiler = compiler_of(id);
    device->target_name = target_name_of(device);
    device->rounds_division =
        device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    uint64_t width = device->is_nvidia ? device_number(id, WARP_SIZE_NV)
                     : is_amd          ? device_number(id, WAVEFRONT_WIDTH_AMD)
                                       : device->sub_groups.width;
    size_t lengths[16] = {1, 1, 1};
    id->cl->clGetDeviceInfo(id->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof lengths, lengths,
                            NULL);
    device->info = (ag_device_info){
        .struct_size = sizeof(ag_device_info),
        .backend = "opencl",
        .name = device_name(id, is_amd),
        .vendor = string(id, CL_DEVICE_VENDOR),
        .driver = string(id, CL_DRIVER_VERSION),
        .pci_address = pci_address(id, extensions),
        .index = index,
        .type = opencl_is_cpu(id) ? AG_DEVICE_CPU : AG_DEVICE_GPU,
        .compute_units = (uint32_t)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .sub_group_width = width ? (uint32_t)width : 1,
        .memory_bytes = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer_bytes = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .max_local_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_parameter_bytes = device_number(id, CL_DEVICE_MAX_PARAMETER_SIZE),
        .max_group_items = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .max_group = {lengths[0], lengths[1], lengths[2]},
        /* OpenCL states no limit, but drivers count groups in 32 bits. */
        .max_groups = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
        .has_fp64 = is_one_of("cl_khr_fp64", extensions),
        .has_fp16 = is_one_of("cl_khr_fp16", extensions),
        .has_generic_pointers = device->generic_option != NULL,
        .has_addressable_buffers = id->cl->clSVMAlloc &&
                                   !starts_with(string(id, CL_DEVICE_VERSION), "OpenCL 1.") &&
                                   device_number(id, SVM_CAPABILITIES),
        .shares_host_memory = opencl_is_cpu(id) || device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
        .max_launch_items = is_amd ? UINT32_MAX : 0,
    };
    describe_hardware(device, extensions);
    opencl_describe_images(id, &device->info);
}

static void add_reason(void *user, const ag_finding *finding) {
    Text *why = user;
    text_printf(why, "%s%s%s %s", why->length ? "; " : "", finding->subject,
                starts_with(finding->detail, "the ") ? ":" : "", finding->detail);
    if (finding->fix)
        text_printf(why, " (%s)", finding->fix);
}

ag_status opencl_devices(const ag_device_info *const **devices, size_t *count) {
    const FoundDevice *ids = opencl_discover(count);
    Text why = {0};
    const ag_device_info **listed = ARENA_ARRAY(&strings, const ag_device_info *, *count + 1);
    found = ARENA_ARRAY(&strings, Device, *count + 1);
    if (!listed || !found)
        return opencl_fail_memory();
    found_count = *count;
    *devices = listed;
    for (uint32_t i = 0; i < *count; i++) {
        found[i].ids = ids[i];
        describe(&found[i], i);
        listed[i] = &found[i].info;
    }
    opencl_survey(add_reason, &why);
    ag_status status = *count ? AG_OK : host->fail(AG_ERROR_NO_DEVICE, "%s", text_string(&why));
    text_free(&why);
    return status;
}

const Device *opencl_device_of(cl_device_id id) {
    for (size_t i = 0; i < found_count; i++)
        if (found[i].ids.device == id)
            return &found[i];
    return NULL;
}

ag_status opencl_context_around(const Device *device, cl_context native,
                                ag_plugin_context **context) {
    const OpenClApi *cl = device->ids.cl;
    ag_plugin_context *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        cl->clReleaseContext(native);
        return opencl_fail_memory();
    }
    cl_int error = CL_SUCCESS;
    *fresh =
        (ag_plugin_context){NULL,
                            device,
                            cl,
                            native,
                            {cl, cl->clCreateCommandQueue(native, device->ids.device, 0, &error)}};
    const char *call = error ? "clCreateCommandQueue" : "clCreateBuffer";
    if (!error && device->is_amd)
        fresh->clock_word = cl->clCreateBuffer(native, 0, sizeof(cl_int), NULL, &error);
    if (error)
        opencl_context_destroy(fresh);
    else
        *context = fresh;
    return opencl_check(error, call);
}

ag_status opencl_context_create(uint32_t index, ag_plugin_context **context) {
    const FoundDevice *ids = &found[index].ids;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)ids->platform,
                                          0};
    cl_int error = CL_SUCCESS;
    cl_context native = ids->cl->clCreateContext(properties, 1, &ids->device, NULL, NULL, &error);
    return error ? opencl_check(error, "clCreateContext")
                 : opencl_context_around(&found[index], native, context);
}

void opencl_context_destroy(ag_plugin_context *context) {
    for (size_t i = 0; i < context->sampler_count; i++)
        context->cl->clReleaseSampler(context->samplers[i]);
    if (context->clock_word)
        context->cl->clReleaseMemObject(context->clock_word);
    if (context->housekeeping.queue)
        context->cl->clReleaseCommandQueue(context->housekeeping.queue);
    if (context->context)
        context->cl->clReleaseContext(context->context);
    amd_target_destroy(context->target);
    free(context);
}
