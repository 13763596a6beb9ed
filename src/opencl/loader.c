#include "opencl/loader.h"

#include "base/os.h"

enum { MAX_PLATFORMS = 32, MAX_PLATFORM_DEVICES = 64 };

OpenClApi cl;

/* The first function that the library lacks, or null. */
static const char *bind_all(void *library) {
#define BIND(name)                                  \
    if (!os_library_bind(library, #name, &cl.name)) \
        return #name;
    OPENCL_FUNCTIONS(BIND)
    if (os_library_bind(library, "clSVMFree", &cl.clSVMFree) &&
        os_library_bind(library, "clSetKernelExecInfo", &cl.clSetKernelExecInfo))
        os_library_bind(library, "clSVMAlloc", &cl.clSVMAlloc);
    return NULL;
}

static bool load(Text *why) {
    Text linker = {0};
    void *library = os_library_open("libOpenCL.so.1", &linker);
    const char *missing = library ? bind_all(library) : NULL;
    if (!library)
        text_printf(why, "the ICD loader is not installed; Debian calls it ocl-icd-libopencl1 (%s)",
                    text_string(&linker));
    else if (missing)
        text_printf(why, "libOpenCL.so.1 lacks %s, so it is older than OpenCL 1.2", missing);
    text_free(&linker);
    return library && !missing;
}

bool opencl_is_cpu(cl_device_id device) {
    cl_device_type type = 0;
    cl.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_CPU;
}

static int rank(cl_device_id device) {
    cl_bool integrated = CL_FALSE;
    cl.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof integrated, &integrated, NULL);
    return opencl_is_cpu(device) ? 2 : integrated ? 1 : 0;
}

static bool is_usable(cl_device_id device) {
    char version[256] = "";
    cl_bool available = CL_FALSE;
    cl_bool has_compiler = CL_FALSE;
    cl.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler,
                       NULL);
    return available && has_compiler && !starts_with(version, "OpenCL 1.0") &&
           !starts_with(version, "OpenCL 1.1");
}

static size_t add_platform(cl_platform_id platform, FoundDevice *devices, size_t count, size_t room,
                           Text *why) {
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint total = 0;
    if (cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &total))
        total = 0;
    for (size_t i = 0; i < total && i < COUNT_OF(ids) && count < room; i++) {
        if (!is_usable(ids[i]))
            continue;
        size_t at = count++;
        for (; at && rank(devices[at - 1].device) > rank(ids[i]); at--)
            devices[at] = devices[at - 1];
        devices[at] = (FoundDevice){platform, ids[i]};
    }
    char name[256] = "";
    cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    text_printf(why, "%sthe platform '%s' has no %s", why->length ? "; " : "", name,
                total ? "available device with a compiler and OpenCL 1.2" : "device");
    return count;
}

size_t opencl_find_devices(FoundDevice *devices, size_t room, Text *why) {
    if (!load(why))
        return 0;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint total = 0;
    if (cl.clGetPlatformIDs(COUNT_OF(platforms), platforms, &total) || !total) {
        const char *vendors = os_env("OCL_ICD_VENDORS");
        if (vendors)
            text_printf(why, "the ICD loader finds no driver, and OCL_ICD_VENDORS is '%s'",
                        vendors);
        else
            text_add(
                why,
                "the ICD loader finds no driver in /etc/OpenCL/vendors; install your GPU's, or pocl-opencl-icd for the CPU");
        return 0;
    }
    size_t count = 0;
    for (size_t i = 0; i < total && i < COUNT_OF(platforms); i++)
        count = add_platform(platforms[i], devices, count, room, why);
    return count;
}

const char *opencl_error_name(cl_int error) {
#define NAME(code) [-(code)] = #code
    static const char *const names[] = {
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MAP_FAILURE),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_PROGRAM_EXECUTABLE),
        NAME(CL_INVALID_KERNEL_NAME),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_GLOBAL_OFFSET),
        NAME(CL_INVALID_EVENT),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    bool known = error < 0 && error > -(cl_int)COUNT_OF(names) && names[-error];
    return known ? names[-error] : "an OpenCL error";
}
