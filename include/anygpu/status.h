/* Statuses and error messages. Include <anygpu/anygpu.h> instead of this file. */
#ifndef ANYGPU_STATUS_H
#define ANYGPU_STATUS_H

#ifdef __cplusplus
#define AG_API extern "C" __attribute__((visibility("default")))
#else
#define AG_API extern __attribute__((visibility("default")))
#endif

#define AG_STATUS_TABLE(X)                                                                  \
    X(AG_OK, 0)                                                                             \
    X(AG_ERROR_INVALID, 1)      /* a value that the function doesn't take */                \
    X(AG_ERROR_HANDLE, 2)       /* a stale, zero or other-context handle */                 \
    X(AG_ERROR_RANGE, 3)        /* elements outside a buffer */                             \
    X(AG_ERROR_MEMORY, 4)       /* out of host or device memory */                          \
    X(AG_ERROR_BACKEND, 5)      /* no backend has that name */                              \
    X(AG_ERROR_NO_DEVICE, 6)    /* no usable device matches */                              \
    X(AG_ERROR_FILE, 7)         /* a file can't be read */                                  \
    X(AG_ERROR_BUILD, 8)        /* kernel source doesn't compile or can't be translated */  \
    X(AG_ERROR_LAYOUT, 9)       /* host and kernel disagree on a struct */                  \
    X(AG_ERROR_NAME, 10)        /* no kernel, variable, struct or field has that name */    \
    X(AG_ERROR_ARGUMENT, 11)    /* an argument doesn't fit the kernel's signature */        \
    X(AG_ERROR_GRID, 12)        /* a launch size that the kernel or device can't take */    \
    X(AG_ERROR_UNSUPPORTED, 13) /* this device or context can't do that */                  \
    X(AG_ERROR_DRIVER, 14)      /* the driver refused; the context is still usable */       \
    X(AG_ERROR_DEVICE_LOST, 15) /* the device faulted; the context can only be destroyed */ \
    X(AG_ERROR_FORKED, 16)      /* the process forked after it first used the library */

#define AG_STATUS_ENUMERATOR_(name, value) name = (value),
typedef enum ag_status { AG_STATUS_TABLE(AG_STATUS_ENUMERATOR_) } ag_status;

/* The enumerator's spelling, such as "AG_ERROR_RANGE". */
AG_API const char *ag_status_name(ag_status status);

/* What the calling thread's last failed call said. Never null; valid until its next call. */
AG_API const char *ag_error_message(void);

#endif
