#include "opencl/loader.h"

#include "base/os.h"

#include <CL/cl_icd.h>

typedef cl_int (*ListPlatforms)(cl_uint room, cl_platform_id *ids, cl_uint *count);

static void list_platforms(ListPlatforms list, Platforms *platforms) {
    if (list(MAX_PLATFORMS, platforms->ids, &platforms->count))
        platforms->count = 0;
    platforms->count = platforms->count < MAX_PLATFORMS ? platforms->count : MAX_PLATFORMS;
}

/* The first function that the library lacks, or null. */
static const char *bind_all(void *library, OpenClApi *cl) {
#define BIND(name)                                   \
    if (!os_library_bind(library, #name, &cl->name)) \
        return #name;
    OPENCL_FUNCTIONS(BIND)
#define BIND_AND(name) os_library_bind(library, #name, &cl->name) &&
    if (!(OPENCL_IMAGE_FUNCTIONS(BIND_AND) true))
        cl->clCreateImage = NULL;
    if (!(OPENCL_CALLBACK_FUNCTIONS(BIND_AND) true))
        cl->clCreateUserEvent = NULL;
    if (os_library_bind(library, "clSVMFree", &cl->clSVMFree) &&
        os_library_bind(library, "clSetKernelExecInfo", &cl->clSetKernelExecInfo))
        os_library_bind(library, "clSVMAlloc", &cl->clSVMAlloc);
    os_library_bind(library, "clGetKernelSubGroupInfo", &cl->clGetKernelSubGroupInfo);
    return NULL;
}

bool loader_open(OpenClApi *cl, Platforms *platforms, const char **file, Text *why) {
    ListPlatforms list = NULL;
    void *library = os_library_open("libOpenCL.so.1", why);
    if (!library)
        return false;
    const char *missing = os_library_bind(library, "clGetPlatformIDs", &list)
                              ? bind_all(library, cl)
                              : "clGetPlatformIDs";
    if (missing) {
        text_printf(why, "it lacks %s, so it is older than OpenCL 1.2", missing);
        return false;
    }
    /* Some loaders cut this variable short where it stands, which child processes would inherit. */
    char *filenames = (char *)os_env("OCL_ICD_FILENAMES");
    size_t length = filenames ? strlen(filenames) : 0;
    list_platforms(list, platforms);
    for (size_t i = 0; i < length; i++)
        if (!filenames[i])
            filenames[i] = ':';
    const void *address;
    memcpy(&address, &list, sizeof address);
    *file = os_library_file(address);
    return true;
}

bool driver_open(const char *library, Platforms *platforms, Text *why) {
    void *(*find)(const char *name) = NULL;
    ListPlatforms list = NULL;
    void *loaded = os_library_open(library, why);
    if (!loaded)
        return false;
    void *address = os_library_bind(loaded, "clGetExtensionFunctionAddress", &find)
                        ? find("clIcdGetPlatformIDsKHR")
                        : NULL;
    memcpy(&list, &address, sizeof address);
    if (list)
        list_platforms(list, platforms);
    else
        text_add(why, "it is no installable OpenCL driver");
    return list != NULL;
}

/* Each of a driver's objects starts with this. It has no length, and a slot can be null. */
static const cl_icd_dispatch *table_of(cl_platform_id platform) {
    return *(const cl_icd_dispatch *const *)platform;
}

const char *platform_bind(cl_platform_id platform, OpenClApi *cl) {
    const cl_icd_dispatch *table = table_of(platform);
    char version[256] = "";
    if (!table || !table->clGetPlatformInfo ||
        table->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL))
        return "clGetPlatformInfo";
    if (starts_with(version, "OpenCL 1.0") || starts_with(version, "OpenCL 1.1"))
        return "OpenCL 1.2";
#define TAKE(name)                 \
    if (!(cl->name = table->name)) \
        return #name;
    OPENCL_FUNCTIONS(TAKE)
#define TAKE_AND(name) (cl->name = table->name) &&
    if (!(OPENCL_IMAGE_FUNCTIONS(TAKE_AND) true))
        cl->clCreateImage = NULL;
    if (!(OPENCL_CALLBACK_FUNCTIONS(TAKE_AND) true))
        cl->clCreateUserEvent = NULL;
    if (!starts_with(version, "OpenCL 1.") && table->clSVMFree && table->clSetKernelExecInfo) {
        memcpy(&cl->clSVMAlloc, &table->clSVMAlloc, sizeof cl->clSVMAlloc);
        memcpy(&cl->clSVMFree, &table->clSVMFree, sizeof cl->clSVMFree);
        memcpy(&cl->clSetKernelExecInfo, &table->clSetKernelExecInfo,
               sizeof cl->clSetKernelExecInfo);
    }
    if (!starts_with(version, "OpenCL 1.") && !starts_with(version, "OpenCL 2.0"))
        memcpy(&cl->clGetKernelSubGroupInfo, &table->clGetKernelSubGroupInfo,
               sizeof cl->clGetKernelSubGroupInfo);
    return NULL;
}

bool platform_has_devices(cl_platform_id platform) {
    const cl_icd_dispatch *table = table_of(platform);
    cl_uint count = 0;
    return table && table->clGetDeviceIDs &&
           !table->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) && count;
}

void *platform_extension(cl_platform_id platform, const char *name) {
    const cl_icd_dispatch *table = table_of(platform);
    return table && table->clGetExtensionFunctionAddressForPlatform
               ? table->clGetExtensionFunctionAddressForPlatform(platform, name)
               : NULL;
}

const char *platform_file(cl_platform_id platform) {
    const void *address = NULL;
    if (table_of(platform))
        memcpy(&address, &table_of(platform)->clGetPlatformInfo, sizeof address);
    const char *file = os_library_file(address);
    return file ? file : "";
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
        NAME(CL_COMPILE_PROGRAM_FAILURE),
        NAME(CL_LINK_PROGRAM_FAILURE),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_IMAGE_DESCRIPTOR),
        NAME(CL_INVALID_SAMPLER),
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
        NAME(CL_INVALID_COMPILER_OPTIONS),
        NAME(CL_INVALID_LINKER_OPTIONS),
    };
    bool known = error < 0 && error > -(cl_int)COUNT_OF(names) && names[-error];
    return known ? names[-error] : "an OpenCL error";
}
