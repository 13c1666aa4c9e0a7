/* Bare arrays, for the operations of ixview.torch. */
#include "native.h"

static Handle *blank(void) {
    return (Handle *)PyType_GenericAlloc((PyTypeObject *)hooks.Lazy, 0);
}

static PyObject *filled(Handle *result, ixv_error *error) {
    if (check(error))
        Py_CLEAR(result);
    return (PyObject *)result;
}

static PyObject *binary(int32_t op, PyObject *a, PyObject *b) {
    Handle *result = require_type(a, handle_type) || require_type(b, handle_type) ? NULL : blank();
    return result ? filled(result, ixv.binary(op, POINTER_OF(a), POINTER_OF(b), HANDLE_OUT(result))) : NULL;
}

static PyObject *add(PyObject *a, PyObject *b) {
    return binary(IXV_ADD, a, b);
}

static PyObject *subtract(PyObject *a, PyObject *b) {
    return binary(IXV_SUBTRACT, a, b);
}

static PyObject *multiply(PyObject *a, PyObject *b) {
    return binary(IXV_MULTIPLY, a, b);
}

static PyObject *divide(PyObject *a, PyObject *b) {
    return binary(IXV_DIVIDE, a, b);
}

static PyObject *apply(Handle *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t op;
    if ((count != 1 && require_count(count, 2)) || to_int32(arguments[0], &op))
        return NULL;
    if (count == 2)
        return binary(op, (PyObject *)self, arguments[1]);
    Handle *result = blank();
    return result ? filled(result, ixv.unary(op, self->pointer, HANDLE_OUT(result))) : NULL;
}

static PyObject *cast_to(Handle *self, PyObject *code) {
    int32_t dtype;
    Handle *result = to_int32(code, &dtype) ? NULL : blank();
    return result ? filled(result, ixv.cast(self->pointer, dtype, HANDLE_OUT(result))) : NULL;
}

PyObject *lazy_take(PyObject *parent, int32_t axis, PyObject *index, uint32_t flags) {
    Handle *result = require_type(parent, handle_type) || require_type(index, handle_type) ? NULL : blank();
    return result ? filled(result,
                           ixv.view(POINTER_OF(parent), axis, POINTER_OF(index), flags, HANDLE_OUT(result)))
                  : NULL;
}

static PyObject *take(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t axis, flags;
    if (require_count(count, 3) || to_int32(arguments[0], &axis) || to_int32(arguments[2], &flags))
        return NULL;
    return lazy_take(self, axis, arguments[1], (uint32_t)flags);
}

static PyObject *with_shape(Handle *self, PyObject *shape, __typeof__(ixv_reshape) *function) {
    int64_t sizes[IXV_MAX_AXES];
    int32_t ndim = to_sizes(shape, sizes);
    Handle *result = ndim < 0 ? NULL : blank();
    return result ? filled(result, function(self->pointer, ndim, sizes, HANDLE_OUT(result))) : NULL;
}

static PyObject *reshape(Handle *self, PyObject *shape) {
    return with_shape(self, shape, ixv.reshape);
}

static PyObject *broadcast(Handle *self, PyObject *shape) {
    return with_shape(self, shape, ixv.broadcast);
}

static PyObject *where(Handle *self, PyObject *const *arguments, Py_ssize_t count) {
    if (require_count(count, 2) || require_type(arguments[0], handle_type) ||
        require_type(arguments[1], handle_type))
        return NULL;
    Handle *result = blank();
    if (!result)
        return NULL;
    ixv_array *condition = POINTER_OF(arguments[0]), *other = POINTER_OF(arguments[1]);
    return filled(result, ixv.where(condition, self->pointer, other, HANDLE_OUT(result)));
}

static PyObject *skip_unless(Handle *self, PyObject *condition) {
    Handle *result = require_type(condition, handle_type) ? NULL : blank();
    return result ? filled(result, ixv.view_masked(self->pointer, POINTER_OF(condition), HANDLE_OUT(result)))
                  : NULL;
}

PyObject *lazy_of(PyObject *tensor, bool is_checked, int32_t ndim) {
    Layout layout;
    Handle *result = (is_checked ? drop(tensor_storage(tensor, &layout)) : tensor_layout(tensor, &layout))
                         ? NULL
                         : blank();
    if (!result)
        return NULL;
    for (; layout.ndim < ndim; ++layout.ndim)
        if (layout.ndim < IXV_MAX_AXES)
            layout.shape[layout.ndim] = layout.strides[layout.ndim] = 1;
    bool is_gpu = layout.device >= 0;
    return filled(result,
                  ixv.wrap(is_gpu ? IXV_CUDA : IXV_CPU, is_gpu ? layout.device : 0, layout.address,
                           layout.dtype, layout.ndim, layout.shape, layout.strides, 0, HANDLE_OUT(result)));
}

static PyObject *borrow(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    int32_t ndim = 0;
    if (count != 1 && (require_count(count, 2) || to_int32(arguments[1], &ndim)))
        return NULL;
    return lazy_of(arguments[0], true, ndim);
}

static PyMethodDef functions[] = {FAST_FUNCTION("borrow", borrow), {0}};

static PyMethodDef methods[] = {
    FAST_FUNCTION("apply", apply),
    FAST_FUNCTION("take", take),
    FAST_FUNCTION("where", where),
    {"cast_to", (PyCFunction)cast_to, METH_O, NULL},
    {"reshape", (PyCFunction)reshape, METH_O, NULL},
    {"broadcast", (PyCFunction)broadcast, METH_O, NULL},
    {"skip_unless", (PyCFunction)skip_unless, METH_O, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_nb_add, add},           {Py_nb_subtract, subtract},
    {Py_nb_multiply, multiply}, {Py_nb_true_divide, divide},
    {Py_tp_methods, methods},   {0},
};

static PyType_Spec spec = {"ixview._native.LazyBase", sizeof(Handle), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};

int add_lazy(PyObject *module) {
    return add_type(module, &spec, handle_type) ? PyModule_AddFunctions(module, functions) : -1;
}
