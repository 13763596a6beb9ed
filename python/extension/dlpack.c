/* DLPack's capsules, in the form from before its version 1 and in the versioned one. A consumer may
 * call a deleter from any thread, even as Python ends, which is no place for a ctypes callback. */
#include "extension.h"

enum { DEVICE_CUDA = 2, MAJOR_VERSION = 1 };

typedef struct Tensor {
    void *data;
    int32_t device_type, device;
    int32_t rank;
    uint8_t kind, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} Tensor;

typedef struct Legacy {
    Tensor tensor;
    void *owner;
    void (*deleter)(struct Legacy *self);
} Legacy;

typedef struct Versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct Versioned *self);
    uint64_t flags;
    Tensor tensor;
} Versioned;

typedef struct Export {
    union {
        Legacy legacy;
        Versioned versioned;
    } as;
    int64_t lengths[]; /* the shape, then the strides */
} Export;

static const char legacy_name[] = "dltensor";
static const char versioned_name[] = "dltensor_versioned";

static void end_export(void *export, PyObject *owner) {
    free(export);
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(owner);
    PyGILState_Release(state);
}

static void delete_legacy(Legacy *self) {
    end_export(self, self->owner);
}

static void delete_versioned(Versioned *self) {
    end_export(self, self->owner);
}

/* A consumer renames the capsule, and the tensor is then its own to delete. */
static void destroy_capsule(PyObject *capsule) {
    PyObject *error[3];
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    if (PyCapsule_IsValid(capsule, legacy_name)) {
        Legacy *tensor = PyCapsule_GetPointer(capsule, legacy_name);
        if (tensor->deleter)
            tensor->deleter(tensor);
    } else if (PyCapsule_IsValid(capsule, versioned_name)) {
        Versioned *tensor = PyCapsule_GetPointer(capsule, versioned_name);
        if (tensor->deleter)
            tensor->deleter(tensor);
    }
    PyErr_Restore(error[0], error[1], error[2]);
}

PyObject *export_tensor(PyObject *module, PyObject *arguments) {
    (void)module;
    Tensor tensor = {.device_type = DEVICE_CUDA, .lanes = 1};
    PyObject *owner;
    PyObject *shape;
    PyObject *strides;
    unsigned long long address;
    unsigned long long flags;
    int is_versioned;
    if (!PyArg_ParseTuple(arguments, "OKibbO!O!pK", &owner, &address, &tensor.device, &tensor.kind,
                          &tensor.bits, &PyTuple_Type, &shape, &PyTuple_Type, &strides,
                          &is_versioned, &flags))
        return NULL;
    tensor.rank = (int32_t)PyTuple_Size(shape);
    Export *export = malloc(sizeof *export + 2 * (size_t)tensor.rank * sizeof(int64_t));
    if (!export)
        return PyErr_NoMemory();
    tensor.data = (void *)address;
    tensor.shape = export->lengths;
    tensor.strides = export->lengths + tensor.rank;
    for (int32_t axis = 0; axis < tensor.rank; axis++) {
        tensor.shape[axis] = PyLong_AsLongLong(PyTuple_GetItem(shape, axis));
        tensor.strides[axis] = PyLong_AsLongLong(PyTuple_GetItem(strides, axis));
    }
    if (is_versioned)
        export->as.versioned =
            (Versioned){MAJOR_VERSION, 0, owner, delete_versioned, flags, tensor};
    else
        export->as.legacy = (Legacy){tensor, owner, delete_legacy};
    PyObject *capsule =
        PyErr_Occurred()
            ? NULL
            : PyCapsule_New(export, is_versioned ? versioned_name : legacy_name, destroy_capsule);
    if (capsule)
        Py_INCREF(owner);
    else
        free(export);
    return capsule;
}

/* None for null. */
static PyObject *tuple_of(const int64_t *lengths, int32_t count) {
    if (!lengths && count)
        Py_RETURN_NONE;
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *length = PyLong_FromLongLong(lengths[i]);
        if (!length || PyTuple_SetItem(tuple, i, length))
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *import_tensor(PyObject *module, PyObject *capsule) {
    (void)module;
    bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
    const char *name = is_versioned ? versioned_name : legacy_name;
    void *managed = PyCapsule_GetPointer(capsule, name);
    if (!managed)
        return NULL;
    if (is_versioned && ((Versioned *)managed)->major != MAJOR_VERSION)
        return PyErr_Format(PyExc_BufferError, "the tensor is of DLPack %u, and anygpu reads %d",
                            ((Versioned *)managed)->major, MAJOR_VERSION);
    const Tensor *t = is_versioned ? &((Versioned *)managed)->tensor : &((Legacy *)managed)->tensor;
    PyObject *keeper = PyCapsule_New(managed, name, destroy_capsule);
    if (!keeper)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? "used_dltensor_versioned" : "used_dltensor");
    unsigned long long address = (uintptr_t)t->data + t->byte_offset;
    unsigned long long flags = is_versioned ? ((Versioned *)managed)->flags : 0;
    return Py_BuildValue("NK(iii)NNK", keeper, address, t->kind, t->bits, t->lanes,
                         tuple_of(t->shape, t->rank), tuple_of(t->strides, t->rank), flags);
}
