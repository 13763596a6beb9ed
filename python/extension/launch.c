/* Launches with everyday arguments. Any other goes to the kernel's _launch_converted, in Python. */
#include "extension.h"

typedef struct Launcher {
    PyObject base;
    ag_kernel kernel;
    const ag_kernel_info *info;
    char has_packers;
    uint64_t default_queue;
} Launcher;

enum { ITEMS, GROUPS, GROUP, OFFSET, SHARED, QUEUE, KEYWORD_COUNT };

static const char *const keyword_names[] = {"items",  "groups", "group",
                                            "offset", "shared", "queue"};
static PyObject *keywords[KEYWORD_COUNT], *packers_name, *lender_name, *route_name;
static PyTypeObject *queue_type, *numpy_integer, *numpy_floating;
PyTypeObject *buffer_type;

/* ---- The grid ------------------------------------------------------------------------------- */

static bool read_length(PyObject *value, size_t keyword, uint64_t *length) {
    PyObject *index = PyNumber_Index(value);
    *length = index ? PyLong_AsUnsignedLongLong(index) : UINT64_MAX;
    Py_XDECREF(index);
    if (*length != UINT64_MAX || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    PyErr_Format(index ? PyExc_ValueError : PyExc_TypeError,
                 "%s takes whole numbers from 0 to 2**64 - 1, not %R", keyword_names[keyword],
                 value);
    return false;
}

static bool read_size(PyObject *value, size_t keyword, ag_size *size) {
    *size = ag_1d(1);
    if (PyLong_CheckExact(value) || !(PyTuple_Check(value) || PyList_Check(value)))
        return read_length(value, keyword, size->length);
    size->dims = (size_t)PySequence_Size(value);
    bool is_read = size->dims >= 1 && size->dims <= 3;
    if (!is_read)
        PyErr_Format(PyExc_ValueError, "%s takes one to three numbers, not %R",
                     keyword_names[keyword], value);
    for (size_t axis = 0; is_read && axis < size->dims; axis++) {
        PyObject *item = PySequence_GetItem(value, (Py_ssize_t)axis);
        is_read = item && read_length(item, keyword, &size->length[axis]);
        Py_XDECREF(item);
    }
    return is_read;
}

static size_t keyword_of(PyObject *name) {
    for (size_t i = 0; i < KEYWORD_COUNT; i++)
        if (name == keywords[i])
            return i;
    size_t i = 0;
    while (i < KEYWORD_COUNT && PyUnicode_CompareWithASCIIString(name, keyword_names[i]))
        i++;
    return i;
}

static bool read_option(PyObject *name, PyObject *value, ag_grid *grid) {
    ag_size *const sizes[] = {&grid->items, &grid->groups, &grid->group, &grid->offset};
    size_t keyword = keyword_of(name);
    if (keyword == KEYWORD_COUNT) {
        PyErr_Format(
            PyExc_TypeError,
            "a launch takes items, groups, group, offset, shared and queue by name, and not %R",
            name);
        return false;
    }
    if (value == Py_None)
        return true;
    if (keyword < SHARED)
        return read_size(value, keyword, sizes[keyword]);
    if (keyword == SHARED)
        return read_length(value, keyword, &grid->shared_bytes);
    if (!PyObject_TypeCheck(value, queue_type)) {
        PyErr_Format(PyExc_TypeError, "queue takes an anygpu.Queue, not %R", value);
        return false;
    }
    grid->queue.id = ((Handle *)value)->id;
    return true;
}

static bool read_grid(PyObject *options, ag_grid *grid) {
    PyObject *name;
    PyObject *value;
    *grid = (ag_grid){sizeof *grid};
    for (Py_ssize_t at = 0; options && PyDict_Next(options, &at, &name, &value);)
        if (!read_option(name, value, grid))
            return false;
    return true;
}

/* ---- Launching ------------------------------------------------------------------------------ */

bool read_number(PyObject *value, ag_arg *arg) {
    int overflows = 0;
    if (PyLong_Check(value) || PyObject_TypeCheck(value, numpy_integer))
        *arg = ag_arg_int(PyLong_AsLongLongAndOverflow(value, &overflows));
    else if (PyFloat_Check(value) || PyObject_TypeCheck(value, numpy_floating))
        *arg = ag_arg_float(PyFloat_AsDouble(value));
    else
        return false;
    if (!PyErr_Occurred())
        return !overflows;
    PyErr_Clear();
    return false;
}

static bool read_argument(PyObject *value, const ag_param_info *param, ag_arg *arg) {
    if (!PyObject_TypeCheck(value, buffer_type))
        return read_number(value, arg);
    const Handle *array = (Handle *)value;
    *arg = ag_arg_buffer((ag_buffer){array->is_records ? array->view_id : array->id});
    if (param->image_uses || !array->id) /* Python copies it to an image, or into C order. */
        return false;
    return array->is_records
               ? array->view_type == (uintptr_t)param->type
               : !array->short_row || array->short_row % ag_type_lanes(param->type) == 0;
}

/* What a short cut can't take goes the slow way, which has the better message. Ctrl-C stays. */
static void forget_refusal(void) {
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_Exception))
        PyErr_Clear();
}

/* A struct's or a vector's bytes, or the buffer for another library's array, from the function that
 * the kernel's _packers has for it. Null if that can't take the value. */
static PyObject *pack(PyObject *self, size_t index, PyObject *value) {
    PyObject *packers = PyObject_GetAttr(self, packers_name);
    PyObject *packer = packers ? PyList_GetItem(packers, (Py_ssize_t)index) : NULL;
    PyObject *bytes = NULL;
    if (packer && packer != Py_None) {
        Py_INCREF(packer); /* Another thread may replace it. */
        bytes = PyObject_CallFunctionObjArgs(packer, value, NULL);
        Py_DECREF(packer);
    }
    Py_XDECREF(packers);
    if (!bytes)
        forget_refusal();
    return bytes;
}

ag_status launch_unlocked(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count) {
    /* A launch waits when the driver's queue is full, or a variant has to be built. */
    PyThreadState *thread = PyEval_SaveThread();
    ag_status status = ag_launch(kernel, grid, args, count);
    PyEval_RestoreThread(thread);
    return status;
}

PyObject *none_or_failure(PyObject *self, ag_status status) {
    if (status)
        return PyObject_CallMethod(self, "_fail", "iy", (int)status, ag_error_message());
    Py_RETURN_NONE;
}

static PyObject *run(PyObject *self, PyObject *options, const ag_arg *args, size_t count) {
    ag_grid grid;
    if (!read_grid(options, &grid))
        return NULL;
    if (!grid.queue.id)
        grid.queue.id = ((Launcher *)self)->default_queue;
    return none_or_failure(self, launch_unlocked(((Launcher *)self)->kernel, &grid, args, count));
}

static ag_status order(ag_queue first, ag_queue second) {
    ag_event event;
    ag_status status = ag_event_record(first, &event);
    if (status)
        return status;
    status = ag_queue_await(second, event);
    ag_event_destroy(event);
    return status;
}

PyObject *order_queues(PyObject *module, PyObject *arguments) {
    (void)module;
    unsigned long long first;
    unsigned long long second;
    if (!PyArg_ParseTuple(arguments, "KK", &first, &second))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ag_status status = order((ag_queue){first}, (ag_queue){second});
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}

typedef struct Arguments {
    size_t count, packed_count;
    bool has_ours, has_theirs; /* arrays of anygpu's, and of another library's */
    ag_arg args[MAX_QUICK_ARGS];
    PyObject *packed[MAX_QUICK_ARGS];
} Arguments;

/* With another library's arrays, as _lenders.py explains. Null with no exception asks for the slow
 * way. */
static PyObject *run_lent(PyObject *self, PyObject *options, const Arguments *given) {
    const Launcher *launcher = (Launcher *)self;
    ag_grid grid;
    if (!read_grid(options, &grid))
        return NULL;
    PyObject *lender = PyObject_GetAttr(self, lender_name);
    PyObject *route = lender ? PyObject_CallMethodObjArgs(lender, route_name, NULL) : NULL;
    Py_XDECREF(lender);
    if (!route) {
        forget_refusal();
        return NULL;
    }
    ag_queue theirs = {PyLong_AsUnsignedLongLong(PyTuple_GetItem(route, 0))};
    bool is_apart = PyTuple_GetItem(route, 1) == Py_True && !given->has_ours && !grid.queue.id;
    Py_DECREF(route);
    grid.queue.id = is_apart ? theirs.id : grid.queue.id ? grid.queue.id : launcher->default_queue;
    PyThreadState *thread = PyEval_SaveThread();
    bool is_ordered = is_apart || !order(theirs, grid.queue); /* A graph's queue refuses. */
    ag_status status =
        is_ordered ? ag_launch(launcher->kernel, &grid, given->args, given->count) : AG_OK;
    if (is_ordered && !status)
        status = is_apart ? ag_queue_flush(theirs) : order(grid.queue, theirs);
    PyEval_RestoreThread(thread);
    return is_ordered ? none_or_failure(self, status) : NULL;
}

static bool add_argument(PyObject *self, PyObject *value, Arguments *given) {
    const Launcher *launcher = (Launcher *)self;
    const ag_param_info *param = launcher->info->params[given->count];
    ag_arg *arg = &given->args[given->count++];
    if (read_argument(value, param, arg)) {
        given->has_ours |= arg->kind == AG_ARG_BUFFER;
        return true;
    }
    PyObject *packed = launcher->has_packers ? pack(self, given->count - 1, value) : NULL;
    if (!packed)
        return false;
    given->packed[given->packed_count++] = packed;
    if (PyBytes_CheckExact(packed)) {
        *arg = (ag_arg){AG_ARG_VALUE, param->type, PyBytes_AsString(packed)};
        return (size_t)PyBytes_Size(packed) == ag_type_size(param->type);
    }
    given->has_theirs = true;
    return read_argument(packed, param, arg);
}

static PyObject *call(PyObject *self, PyObject *values, PyObject *options) {
    const ag_kernel_info *info = ((Launcher *)self)->info;
    size_t count = (size_t)PyTuple_Size(values);
    Arguments given; /* Clearing its arrays would take longer than filling them. */
    given.count = given.packed_count = 0;
    given.has_ours = given.has_theirs = false;
    bool is_quick = info && count == info->param_count && count <= MAX_QUICK_ARGS;
    for (size_t i = 0; is_quick && i < count; i++)
        is_quick = add_argument(self, PyTuple_GetItem(values, (Py_ssize_t)i), &given);
    PyObject *result = !is_quick          ? NULL
                       : given.has_theirs ? run_lent(self, options, &given)
                                          : run(self, options, given.args, count);
    if (!result && !PyErr_Occurred())
        result = PyObject_CallMethod(self, "_launch_converted", "OO", values,
                                     options ? options : Py_None);
    while (given.packed_count)
        Py_DECREF(given.packed[--given.packed_count]);
    return result;
}

static PyObject *launch_at(PyObject *self, PyObject *arguments) {
    unsigned long long address;
    Py_ssize_t count;
    PyObject *options;
    return PyArg_ParseTuple(arguments, "KnO!", &address, &count, &PyDict_Type, &options)
               ? run(self, options, (const ag_arg *)address, (size_t)count)
               : NULL;
}

static PyObject *attach(PyObject *self, PyObject *id) {
    Launcher *launcher = (Launcher *)self;
    launcher->kernel.id = PyLong_AsUnsignedLongLong(id);
    if (PyErr_Occurred())
        return NULL;
    return PyLong_FromLong(ag_kernel_inspect(launcher->kernel, &launcher->info));
}

static PyObject *remember_view(PyObject *self, PyObject *arguments) {
    unsigned long long type;
    unsigned long long id;
    if (!PyArg_ParseTuple(arguments, "KK", &type, &id))
        return NULL;
    ((Handle *)self)->view_type = type;
    ((Handle *)self)->view_id = id;
    Py_RETURN_NONE;
}

static void destroy_buffer(PyObject *self) {
    ag_buffer buffer = {((Handle *)self)->id};
    PyThreadState *thread = PyEval_SaveThread(); /* Freeing may wait for the device. */
    ag_buffer_destroy(buffer);
    PyEval_RestoreThread(thread);
}

/* ---- The types ------------------------------------------------------------------------------ */

PyTypeObject *add_type(PyObject *module, const char *name, size_t size, PyType_Slot *slots) {
    PyType_Spec spec = {name, (int)size, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);
    return type && !PyModule_AddType(module, type) ? type : NULL;
}

bool add_launch_types(PyObject *module) {
    static PyMemberDef members[] = {
        {"_id", T_ULONGLONG, offsetof(Handle, id)},
        {"_is_records", T_BOOL, offsetof(Handle, is_records)},
        {"_short_row", T_UBYTE, offsetof(Handle, short_row)},
        {"_view_type", T_ULONGLONG, offsetof(Handle, view_type), READONLY},
        {0}};
    static PyMemberDef launcher_members[] = {
        {"_has_packers", T_BOOL, offsetof(Launcher, has_packers)},
        {"_default_queue", T_ULONGLONG, offsetof(Launcher, default_queue)},
        {0}};
    static PyMethodDef handle_methods[] = {{"_remember_view", remember_view, METH_VARARGS}, {0}};
    static PyMethodDef launcher_methods[] = {
        {"_attach", attach, METH_O}, {"_launch_at", launch_at, METH_VARARGS}, {0}};
    PyType_Slot handle[] = {{Py_tp_members, members}, {Py_tp_methods, handle_methods}, {0}};
    PyType_Slot buffer[] = {handle[0], handle[1], {Py_tp_finalize, SLOT(destroy_buffer)}, {0}};
    PyType_Slot launcher[] = {{Py_tp_call, SLOT(call)},
                              {Py_tp_methods, launcher_methods},
                              {Py_tp_members, launcher_members},
                              {0}};
    for (size_t i = 0; i < KEYWORD_COUNT; i++)
        if (!(keywords[i] = PyUnicode_InternFromString(keyword_names[i])))
            return false;
    PyObject *numpy = PyImport_ImportModule("numpy");
    bool is_added =
        numpy && (packers_name = PyUnicode_InternFromString("_packers")) &&
        (lender_name = PyUnicode_InternFromString("_lender")) &&
        (route_name = PyUnicode_InternFromString("route")) &&
        (numpy_integer = (PyTypeObject *)PyObject_GetAttrString(numpy, "integer")) &&
        (numpy_floating = (PyTypeObject *)PyObject_GetAttrString(numpy, "floating")) &&
        (buffer_type = add_type(module, "anygpu._core.BufferHandle", sizeof(Handle), buffer)) &&
        (queue_type = add_type(module, "anygpu._core.QueueHandle", sizeof(Handle), handle)) &&
        add_type(module, "anygpu._core.Launcher", sizeof(Launcher), launcher);
    Py_XDECREF(numpy);
    return is_added;
}
