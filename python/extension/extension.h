/* anygpu._core: what ctypes is too slow for, or can't do. _core.pyi describes it. */
#ifndef PYTHON_EXTENSION_H
#define PYTHON_EXTENSION_H

#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <anygpu/anygpu.h>

/* launch.c */
bool add_launch_types(PyObject *module);

/* dlpack.c */
PyObject *export_tensor(PyObject *module, PyObject *arguments);
PyObject *import_tensor(PyObject *module, PyObject *capsule);

#endif
