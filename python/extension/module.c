#include "extension.h"

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyMethodDef functions[] = {
        {"export_tensor", export_tensor, METH_VARARGS, NULL},
        {"import_tensor", import_tensor, METH_O, NULL},
        {"order_queues", order_queues, METH_VARARGS, NULL},
        {"repeat_map", (PyCFunction)(void (*)(void))repeat_map, METH_FASTCALL, NULL},
        {0},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "anygpu._core", NULL, -1, functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(add_launch_types(module) && add_loop_type(module)))
        Py_CLEAR(module);
    return module;
}
