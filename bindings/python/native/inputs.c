/* Describing Python's numbers, and memory that a Python object holds. */
#include "native.h"

#include <stdatomic.h>

/* The first types that are met, which `readers` keeps alive. Calling through that dictionary takes a
 * fifteenth of a small statement. */
enum { QUICK_TYPES = 8 };

static struct {
    PyTypeObject *_Atomic type;
    Reader reader;
} quick[QUICK_TYPES];

static atomic_int quick_count;

Reader reader_of(PyObject *value) {
    for (int k = 0; k < QUICK_TYPES; ++k)
        if (quick[k].type == Py_TYPE(value))
            return quick[k].reader;
    PyObject *function = PyDict_GetItem(hooks.readers, (PyObject *)Py_TYPE(value));
    Reader reader = function ? PyCFunction_GetFunction(function) : NULL;
    int place = reader && quick_count < QUICK_TYPES ? quick_count++ : QUICK_TYPES;
    if (place < QUICK_TYPES) {
        quick[place].reader = reader;
        quick[place].type = Py_TYPE(value);
    }
    return reader;
}

Node *as_node(PyObject *result) {
    if (result && Py_TYPE(result) != (PyTypeObject *)hooks.Node && require_type(result, node_type))
        Py_CLEAR(result);
    return (Node *)result;
}

static PyObject *literal(int32_t dtype, const void *value) {
    Node *node = node_blank(empty_tuple, Py_None);
    if (!node)
        return NULL;
    Py_DECREF(node->watches);
    node->watches = Py_NewRef(empty_tuple);
    return (PyObject *)node_filled(node, ixv.literal(dtype, value, HANDLE_OUT(node)));
}

static PyObject *from_float(PyObject *Py_UNUSED(module), PyObject *value) {
    double number = PyFloat_AsDouble(value);
    return number == -1 && PyErr_Occurred() ? NULL : literal(IXV_F64, &number);
}

static PyObject *from_integer(PyObject *Py_UNUSED(module), PyObject *value) {
    int overflow;
    int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow)
        return CALL(hooks.from_large_integer, value);
    return number == -1 && PyErr_Occurred() ? NULL : literal(IXV_I64, &number);
}

/* The library calls it on any thread, and perhaps when the interpreter has ended. */
static void release_keeper(void *keep) {
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF((PyObject *)keep);
    PyGILState_Release(state);
}

Node *wrap_owned(const Layout *layout, uint32_t flags, PyObject *keep, PyObject *origins, PyObject *owner) {
    Node *node = node_blank(origins, owner);
    if (!node)
        return NULL;
    bool is_gpu = layout->device >= 0;
    ixv_error *error = ixv.wrap_owned(is_gpu ? IXV_CUDA : IXV_CPU, is_gpu ? layout->device : 0,
                                      layout->address, layout->dtype, layout->ndim, layout->shape,
                                      layout->strides, flags, release_keeper, keep, HANDLE_OUT(node));
    if (!error)
        Py_INCREF(keep);
    return node_filled(node, error);
}

/* The library refuses too many axes before it reads any. */
int layout_from_tuple(PyObject *tuple, Layout *layout) {
    PyObject *address, *shape, *strides;
    if (!PyArg_ParseTuple(tuple, "OiiOO", &address, &layout->device, &layout->dtype, &shape, &strides))
        return -1;
    *layout = (Layout){PyLong_AsVoidPtr(address), layout->device, layout->dtype, 0, {0}, {0}};
    if (PyErr_Occurred() || to_sizes(strides, layout->strides) < 0)
        return -1;
    layout->ndim = to_sizes(shape, layout->shape);
    return layout->ndim < 0 ? -1 : 0;
}

static PyObject *wrap(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *description, *keep, *origins, *owner;
    int is_read_only;
    Layout layout;
    if (!PyArg_ParseTuple(arguments, "O!pOO!O", &PyTuple_Type, &description, &is_read_only, &keep,
                          &PyTuple_Type, &origins, &owner) ||
        layout_from_tuple(description, &layout))
        return NULL;
    return (PyObject *)wrap_owned(&layout, is_read_only ? IXV_READ_ONLY : 0, keep, origins, owner);
}

/* The type of a format as NumPy writes it for aligned, native numbers, or else 0. */
static int32_t dtype_of_format(const char *format) {
    if (format[0] == 'Z')
        return format[1] == 'f' ? IXV_COMPLEX64 : format[1] == 'd' ? IXV_COMPLEX128 : 0;
    static const int32_t by_letter[128] = {
        ['?'] = IXV_BOOL, ['b'] = IXV_I8,  ['h'] = IXV_I16, ['i'] = IXV_I32, ['l'] = IXV_I64,
        ['q'] = IXV_I64,  ['B'] = IXV_U8,  ['H'] = IXV_U16, ['I'] = IXV_U32, ['L'] = IXV_U64,
        ['Q'] = IXV_U64,  ['e'] = IXV_F16, ['f'] = IXV_F32, ['d'] = IXV_F64,
    };
    return format[0] && !format[1] ? by_letter[format[0] & 127] : 0;
}

static bool read_buffer(const Py_buffer *buffer, Layout *layout) {
    layout->address = buffer->buf;
    layout->device = -1;
    layout->dtype = dtype_of_format(buffer->format);
    layout->ndim = buffer->ndim;
    if (!layout->dtype || ixv.dtype_size(layout->dtype) != buffer->itemsize || buffer->ndim > IXV_MAX_AXES)
        return false;
    for (int axis = 0; axis < buffer->ndim; ++axis) {
        if (buffer->strides[axis] % buffer->itemsize)
            return false;
        layout->shape[axis] = buffer->shape[axis];
        layout->strides[axis] = buffer->strides[axis] / buffer->itemsize;
    }
    return true;
}

/* A reference to a NumPy array keeps its memory in place, so its buffer need not be held. */
static PyObject *from_ndarray(PyObject *Py_UNUSED(module), PyObject *array) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO)) {
        PyErr_Clear();
        return CALL(hooks.from_odd_ndarray, array);
    }
    Layout layout;
    bool is_plain = read_buffer(&buffer, &layout);
    uint32_t flags = buffer.readonly ? IXV_READ_ONLY : 0;
    PyBuffer_Release(&buffer);
    return is_plain ? (PyObject *)wrap_owned(&layout, flags, array, empty_tuple, array)
                    : CALL(hooks.from_odd_ndarray, array);
}

static PyObject *address_of(PyObject *Py_UNUSED(module), PyObject *exporter) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(exporter, &buffer, PyBUF_RECORDS_RO))
        return NULL;
    PyObject *address = PyLong_FromVoidPtr(buffer.buf);
    PyBuffer_Release(&buffer);
    return address;
}

static PyMethodDef functions[] = {
    {"from_float", from_float, METH_O, NULL},     {"from_integer", from_integer, METH_O, NULL},
    {"from_ndarray", from_ndarray, METH_O, NULL}, {"address_of", address_of, METH_O, NULL},
    {"wrap", wrap, METH_VARARGS, NULL},           {0},
};

int add_inputs(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
