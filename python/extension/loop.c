/* Repeated operators and maps, whose kernels Python has chosen before. */
#include "extension.h"

/* The two kernels of kernels/arrays/loop.cl for one formula. */
typedef struct Loop {
    PyObject base;
    uint64_t context, default_queue, flat, strided;
    uint64_t group, rows; /* work-items in a group, and elements for each in the flat kernel */
    uint64_t result_type;
    char gives_reals;
} Loop;

static PyObject *context_name, *shape_name, *dtype_name;

static ag_status launch(const Loop *loop, bool is_strided, uint64_t count, uint64_t queue,
                        const ag_arg *args, size_t arg_count) {
    uint64_t tile = loop->group * (is_strided ? 1 : loop->rows);
    ag_grid grid = ag_groups(ag_groups_for(count, tile), loop->group);
    grid.queue.id = queue ? queue : loop->default_queue;
    return launch_unlocked((ag_kernel){is_strided ? loop->strided : loop->flat}, &grid, args,
                           arg_count);
}

static bool read_buffer(PyObject *value, ag_arg *arg) {
    if (!PyObject_TypeCheck(value, buffer_type) || !((Handle *)value)->id)
        return false;
    *arg = ag_arg_buffer((ag_buffer){((Handle *)value)->id});
    return true;
}

static bool read_bytes(PyObject *value, ag_arg *arg) {
    if (!PyBytes_CheckExact(value))
        return false;
    *arg = (ag_arg){AG_ARG_BYTES, NULL, PyBytes_AsString(value),
                    .as.bytes = (uint64_t)PyBytes_Size(value)};
    return true;
}

static PyObject *run(PyObject *self, PyObject *const *values, Py_ssize_t count) {
    enum { IS_STRIDED, COUNT, QUEUE, FIRST };
    if (count < FIRST || count - FIRST >= MAX_QUICK_ARGS)
        return PyErr_Format(PyExc_TypeError, "a loop can't take %zd arguments", count);
    uint64_t elements = PyLong_AsUnsignedLongLong(values[COUNT]);
    uint64_t queue = PyLong_AsUnsignedLongLong(values[QUEUE]);
    if (PyErr_Occurred())
        return NULL;
    ag_arg args[MAX_QUICK_ARGS] = {ag_arg_uint(elements)};
    size_t used = 1;
    for (Py_ssize_t i = FIRST; i < count; i++, used++)
        if (!read_buffer(values[i], &args[used]) && !read_bytes(values[i], &args[used]) &&
            !read_number(values[i], &args[used]))
            return PyErr_Format(PyExc_TypeError, "a loop can't take %R", Py_TYPE(values[i]));
    return none_or_failure(
        self, launch((Loop *)self, values[IS_STRIDED] == Py_True, elements, queue, args, used));
}

static bool have_one_shape(PyObject *a, PyObject *b) {
    PyObject *first = PyObject_GetAttr(a, shape_name);
    PyObject *second = first ? PyObject_GetAttr(b, shape_name) : NULL;
    int are_equal = second ? PyObject_RichCompareBool(first, second, Py_EQ) : -1;
    Py_XDECREF(first);
    Py_XDECREF(second);
    if (are_equal < 0)
        PyErr_Clear();
    return are_equal > 0;
}

/* `model` becomes the first array, whose shape the others must have. */
static bool read_operand(PyObject *value, PyObject **model, ag_arg *arg) {
    const int64_t exact = INT64_C(1) << 53; /* NumPy rounds larger ones twice to make a float. */
    if (!read_buffer(value, arg))
        return read_number(value, arg) &&
               (arg->kind != AG_ARG_INT || (arg->as.i < exact && arg->as.i > -exact));
    if (!*model)
        *model = value;
    return value == *model || have_one_shape(*model, value);
}

static bool copy_attribute(PyObject *to, PyObject *from, PyObject *name) {
    PyObject *value = PyObject_GetAttr(from, name);
    bool is_copied = value && !PyObject_SetAttr(to, name, value);
    Py_XDECREF(value);
    return is_copied;
}

/* As short_row in _memory.py. */
static unsigned char short_row_of(PyObject *array) {
    PyObject *shape = PyObject_GetAttr(array, shape_name);
    Py_ssize_t rank = shape ? PyTuple_Size(shape) : 0;
    Py_ssize_t row = rank > 1 ? PyLong_AsSsize_t(PyTuple_GetItem(shape, rank - 1)) : 0;
    Py_XDECREF(shape);
    return row > 1 && row <= 16 ? (unsigned char)row : 0;
}

/* An array like the model, of the loop's dtype and with no buffer yet. */
static PyObject *new_result(PyObject *loop, PyObject *model) {
    PyObject *result = PyType_GenericAlloc(Py_TYPE(model), 0);
    if (result &&
        !(copy_attribute(result, model, context_name) &&
          copy_attribute(result, model, shape_name) && copy_attribute(result, loop, dtype_name)))
        Py_CLEAR(result);
    if (result && ((Loop *)loop)->gives_reals)
        ((Handle *)result)->short_row = short_row_of(result);
    return result;
}

static ag_status allocate(const Loop *loop, uint64_t count, Handle *result) {
    ag_buffer buffer;
    PyThreadState *thread = PyEval_SaveThread();
    ag_status status = ag_buffer_create((ag_context){loop->context}, (ag_type)loop->result_type,
                                        count, NULL, &buffer);
    PyEval_RestoreThread(thread);
    result->id = status ? 0 : buffer.id;
    return status;
}

/* A failure gives None too: the slow way either gets round it or explains it. */
static PyObject *apply(PyObject *self, PyObject *const *values, Py_ssize_t count) {
    ag_arg args[MAX_QUICK_ARGS];
    PyObject *model = NULL;
    uint64_t elements = 0;
    bool is_quick = count > 1 && count < MAX_QUICK_ARGS;
    for (Py_ssize_t i = 1; is_quick && i < count; i++)
        is_quick = read_operand(values[i], &model, &args[i]);
    if (!is_quick || !model || ag_buffer_count((ag_buffer){((Handle *)model)->id}, &elements) ||
        !elements)
        Py_RETURN_NONE;
    bool is_new = values[0] == Py_None;
    PyObject *result = is_new ? new_result(self, model) : Py_NewRef(values[0]);
    if (!result)
        return NULL;
    args[0] = ag_arg_uint(elements);
    is_quick = is_new ? !allocate((Loop *)self, elements, (Handle *)result)
                      : result == model || have_one_shape(model, result);
    if (is_quick && read_buffer(result, &args[count]) &&
        !launch((Loop *)self, false, elements, 0, args, (size_t)count + 1))
        return result;
    Py_DECREF(result);
    Py_RETURN_NONE;
}

/* What decides a map's program: its texts, and each variable's name and dtype or class. */
static PyObject *key_of_map(PyObject *code, PyObject *preamble, PyObject *variables) {
    PyObject *key = PyTuple_New(2 + 2 * PyDict_Size(variables));
    PyObject *name;
    PyObject *value;
    if (!key)
        return NULL;
    PyTuple_SetItem(key, 0, Py_NewRef(code));
    PyTuple_SetItem(key, 1, Py_NewRef(preamble));
    for (Py_ssize_t at = 0, i = 2; key && PyDict_Next(variables, &at, &name, &value); i += 2) {
        PyObject *kind = PyObject_TypeCheck(value, buffer_type)
                             ? PyObject_GetAttr(value, dtype_name)
                             : Py_NewRef((PyObject *)Py_TYPE(value));
        PyTuple_SetItem(key, i, Py_NewRef(name));
        if (!kind || PyTuple_SetItem(key, i + 1, kind))
            Py_CLEAR(key);
    }
    return key;
}

/* A plan has the code and the preamble as the library gets them, then each variable's name and
 * type. A failure only gives false, since the slow way explains it. */
static bool run_map(PyObject *plan, PyObject *variables, uint64_t queue) {
    ag_named with[MAX_QUICK_ARGS + 1];
    Py_ssize_t count = PyDict_Size(variables);
    PyObject *value;
    if (count > MAX_QUICK_ARGS || PyTuple_Size(plan) != 2 + 2 * count)
        return false;
    for (Py_ssize_t at = 0, i = 0; PyDict_Next(variables, &at, NULL, &value); i++) {
        with[i].name = PyBytes_AsString(PyTuple_GetItem(plan, 2 + 2 * i));
        with[i].type = PyLong_AsVoidPtr(PyTuple_GetItem(plan, 3 + 2 * i));
        if (!read_buffer(value, &with[i].arg) && !read_number(value, &with[i].arg))
            return false;
    }
    with[count] = (ag_named){0};
    PyObject *preamble = PyTuple_GetItem(plan, 1);
    ag_map_desc desc = {sizeof desc,
                        PyBytes_AsString(PyTuple_GetItem(plan, 0)),
                        {queue},
                        with,
                        preamble == Py_None ? NULL : PyBytes_AsString(preamble)};
    PyThreadState *thread = PyEval_SaveThread();
    ag_status status = ag_map(&desc);
    PyEval_RestoreThread(thread);
    return !status;
}

PyObject *repeat_map(PyObject *module, PyObject *const *values, Py_ssize_t count) {
    enum { PLANS, CODE, PREAMBLE, VARIABLES, QUEUE, COUNT };
    (void)module;
    if (count != COUNT || !PyDict_Check(values[PLANS]) || !PyDict_Check(values[VARIABLES]))
        return PyErr_Format(PyExc_TypeError, "repeat_map got the wrong arguments");
    uint64_t queue = PyLong_AsUnsignedLongLong(values[QUEUE]);
    PyObject *key =
        PyErr_Occurred() ? NULL : key_of_map(values[CODE], values[PREAMBLE], values[VARIABLES]);
    PyObject *plan = key ? Py_XNewRef(PyDict_GetItem(values[PLANS], key)) : NULL;
    bool has_run = plan && run_map(plan, values[VARIABLES], queue);
    Py_XDECREF(plan);
    if (!has_run)
        return key;
    Py_DECREF(key);
    Py_RETURN_NONE;
}

bool add_loop_type(PyObject *module) {
    static PyMemberDef members[] = {{"_context", T_ULONGLONG, offsetof(Loop, context)},
                                    {"_default_queue", T_ULONGLONG, offsetof(Loop, default_queue)},
                                    {"_flat", T_ULONGLONG, offsetof(Loop, flat)},
                                    {"_strided", T_ULONGLONG, offsetof(Loop, strided)},
                                    {"_group", T_ULONGLONG, offsetof(Loop, group)},
                                    {"_rows", T_ULONGLONG, offsetof(Loop, rows)},
                                    {"_result_type", T_ULONGLONG, offsetof(Loop, result_type)},
                                    {"_gives_reals", T_BOOL, offsetof(Loop, gives_reals)},
                                    {0}};
    static PyMethodDef methods[] = {{"_run", (PyCFunction)(void (*)(void))run, METH_FASTCALL},
                                    {"_apply", (PyCFunction)(void (*)(void))apply, METH_FASTCALL},
                                    {0}};
    PyType_Slot slots[] = {{Py_tp_members, members}, {Py_tp_methods, methods}, {0}};
    return (context_name = PyUnicode_InternFromString("context")) &&
           (shape_name = PyUnicode_InternFromString("_shape")) &&
           (dtype_name = PyUnicode_InternFromString("_dtype")) &&
           add_type(module, "anygpu._core.LoopHandle", sizeof(Loop), slots);
}
