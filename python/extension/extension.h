/* anygpu._core: what ctypes is too slow for, or can't do. _core.pyi describes it. */
#ifndef PYTHON_EXTENSION_H
#define PYTHON_EXTENSION_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <anygpu/anygpu.h>
#include <structmember.h>

enum { MAX_QUICK_ARGS = 64 };

/* Python takes its slots' functions as object pointers. */
#define SLOT(function) __extension__(void *)(function)

typedef struct Handle {
    PyObject base;
    uint64_t id; /* 0 for an array that is no whole buffer */
    /* An array of records has a view for the struct that a kernel last took it as. */
    char is_records;
    uint64_t view_type, view_id;
    unsigned char short_row; /* the length of rows that may be meant as vectors, else 0 */
} Handle;

/* launch.c */
extern PyTypeObject *buffer_type;
bool add_launch_types(PyObject *module);
PyTypeObject *add_type(PyObject *module, const char *name, size_t size, PyType_Slot *slots);
ag_status launch_unlocked(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count);
PyObject *order_queues(PyObject *module, PyObject *arguments);
/* A failure is raised by the object's _fail. */
PyObject *none_or_failure(PyObject *self, ag_status status);
/* False leaves the value to Python, and sets no exception. */
bool read_number(PyObject *value, ag_arg *arg);

/* loop.c */
bool add_loop_type(PyObject *module);
PyObject *repeat_map(PyObject *module, PyObject *const *values, Py_ssize_t count);

/* dlpack.c */
PyObject *export_tensor(PyObject *module, PyObject *arguments);
PyObject *import_tensor(PyObject *module, PyObject *capsule);

#endif
