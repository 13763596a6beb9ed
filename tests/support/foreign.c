#include "support/foreign.h"

#include "base/os.h"
#include "cuda/api.h"
#include "support/support.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#define CL(object) (*(const cl_icd_dispatch *const *)(object))

static DriverApi cu;

bool is_cuda(void) {
    if (!equal(device->backend, "cuda"))
        return false;
    void *library = os_library_open("libcuda.so.1", NULL);
    bool is_whole = true;
#define BIND(result, name, parameters) is_whole &= os_library_bind(library, #name, &cu.name);
    DRIVER_FUNCTIONS(BIND)
    cr_assert(is_whole);
    return true;
}

#define IN(context, call)                                     \
    cr_assert(!cu.cuCtxPushCurrent_v2(context) && !cu.call && \
                  !cu.cuCtxPopCurrent_v2(&(CUcontext){0}),    \
              #call)

static cl_device_id device_of(void *context) {
    cl_device_id id = NULL;
    cr_assert(!CL(context)->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &id,
                                             NULL));
    return id;
}

void *foreign_context(void) {
    if (is_cuda()) {
        CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
        CUcontext context = NULL;
        cr_assert(
            os_library_bind(os_library_open("libcuda.so.1", NULL), "cuCtxCreate_v2", &create));
        cr_assert(!create(&context, 0, (CUdevice)device->index) &&
                  !cu.cuCtxPopCurrent_v2(&context));
        return context;
    }
    void *ours = NULL;
    cl_int error = 0;
    OK(ag_context_native(gpu, &ours));
    cl_context context =
        CL(ours)->clCreateContext(NULL, 1, (cl_device_id[]){device_of(ours)}, NULL, NULL, &error);
    cr_assert_eq(error, 0);
    return context;
}

/* Null if the device doesn't state the properties. ROCm would drop them in silence. */
static void *opencl_queue(void *context, cl_command_queue_properties wanted) {
    cl_command_queue_properties stated = 0;
    CL(context)->clGetDeviceInfo(device_of(context), CL_DEVICE_QUEUE_PROPERTIES, sizeof stated,
                                 &stated, NULL);
    return wanted & ~stated
               ? NULL
               : CL(context)->clCreateCommandQueue(context, device_of(context), wanted, NULL);
}

void *foreign_queue(void *context, bool is_in_order) {
    CUstream stream = NULL;
    if (!is_cuda())
        return opencl_queue(context, is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    IN(context, cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

void *foreign_memory(void *context, size_t bytes) {
    CUdeviceptr address = 0;
    if (!is_cuda())
        return CL(context)->clCreateBuffer(context, 0, bytes, NULL, NULL);
    IN(context, cuMemAlloc_v2(&address, bytes));
    return (void *)address;
}

void *foreign_part(void *memory, size_t offset, size_t bytes) {
    if (is_cuda())
        return (char *)memory + offset;
    return CL(memory)->clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                         &(cl_buffer_region){offset, bytes}, NULL);
}

void foreign_write(void *context, void *queue, void *memory, uint64_t offset, const void *data,
                   size_t bytes) {
    if (!is_cuda()) {
        cr_assert(!CL(queue)->clEnqueueWriteBuffer(queue, memory, CL_TRUE, offset, bytes, data, 0,
                                                   NULL, NULL) &&
                  !CL(queue)->clFinish(queue));
        return;
    }
    IN(context, cuMemcpyHtoDAsync_v2((uintptr_t)memory + offset, data, bytes, queue));
    IN(context, cuStreamSynchronize(queue));
}

void foreign_read(void *context, void *queue, void *memory, uint64_t offset, void *data,
                  size_t bytes) {
    if (!is_cuda()) {
        cr_assert(!CL(queue)->clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, bytes, data, 0,
                                                  NULL, NULL));
        return;
    }
    IN(context, cuMemcpyDtoHAsync_v2(data, (uintptr_t)memory + offset, bytes, queue));
    IN(context, cuStreamSynchronize(queue));
}

void foreign_await(void *context, void *queue, void *event) {
    if (is_cuda())
        IN(context, cuStreamWaitEvent(queue, event, 0));
    else
        cr_assert(!CL(queue)->clEnqueueBarrierWithWaitList(queue, 1, (cl_event[]){event}, NULL));
}

void foreign_tune(void *context, void *kernel) {
    int registers = 0;
    if (!is_cuda()) {
        cr_assert(!CL(kernel)->clSetKernelArg(kernel, 2, 16, (uint64_t[2]){0}));
        return;
    }
    IN(context, cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
    cr_assert_gt(registers, 0);
}

void foreign_free(void *context, void *memory) {
    if (is_cuda())
        IN(context, cuMemFree_v2((uintptr_t)memory));
    else
        cr_assert(!CL(memory)->clReleaseMemObject(memory));
}

void foreign_end_queue(void *context, void *queue) {
    if (is_cuda())
        IN(context, cuStreamDestroy_v2(queue));
    else
        cr_assert(!CL(queue)->clReleaseCommandQueue(queue));
}
