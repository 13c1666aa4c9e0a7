/* Whether an operation of ixview.torch can do without PyTorch's dispatcher, which takes longer than a launch.
 *
 * The dispatch keys of the thread and the tensors would say so exactly, but reading them takes a quarter of a
 * small call's time. */
#include "native.h"

enum { TO_KERNEL, TO_AUTOGRAD, TO_DISPATCHER };

/* Whether torch.compile would trace the next Python function, as it does after a graph break. */
static int is_tracing_frames(void) {
    PyObject *callback = CALL(hooks.set_eval_frame, Py_None);
    int is_tracing = !callback                                    ? -1
                     : callback == Py_None                        ? 0
                     : drop(CALL(hooks.set_eval_frame, callback)) ? -1
                                                                  : 1;
    Py_XDECREF(callback);
    return is_tracing;
}

/* Whether a mode, transform, tracer or profiler wants to see this thread's operations. */
static int is_observed(void) {
    int is_found = is_in_forward_mode();
    for (Py_ssize_t k = 0; !is_found && k < Py_SIZE(hooks.observers); ++k)
        is_found = drop_as_truth(PyObject_CallNoArgs(PyTuple_GetItem(hooks.observers, k)));
    return is_found ? is_found : is_tracing_frames();
}

/* Describing a prepared index would count as a write to it. */
static int needs_dispatcher(PyObject *tensor) {
    if (!is_plain_tensor(tensor))
        return 1;
    int is_prepared = PyDict_Size(hooks.prepared) ? drop_as_truth(CALL(hooks.is_copy_on_write, tensor)) : 0;
    Layout layout = {.dtype = IXV_COMPLEX64}; /* so that it is asked for both kinds of laziness */
    if (is_prepared ? is_prepared > 0 : exchange(tensor, &layout) && layout.address)
        return has_other_values(tensor, &layout);
    PyErr_Clear(); /* it has no memory of its own */
    return 1;
}

static int requires_grad(PyObject *tensor) {
    return drop_as_truth(PyObject_GetAttr(tensor, names.requires_grad));
}

/* Of the first `count` arguments, which are tensors or None. */
static int is_true_of_any(int (*test)(PyObject *), PyObject *arguments, Py_ssize_t count) {
    int is_true = 0;
    for (Py_ssize_t k = 0; !is_true && k < count; ++k) {
        PyObject *tensor = PyTuple_GetItem(arguments, k);
        is_true = tensor == Py_None ? 0 : test(tensor);
    }
    return is_true;
}

static int choose(PyObject *arguments, Py_ssize_t tensors) {
    int is_special = is_observed();
    is_special = is_special ? is_special : is_true_of_any(needs_dispatcher, arguments, tensors);
    if (is_special)
        return is_special < 0 ? -1 : TO_DISPATCHER;
    int is_recorded = drop_as_truth(PyObject_CallNoArgs(hooks.is_grad_enabled));
    is_recorded = is_recorded > 0 ? is_true_of_any(requires_grad, arguments, tensors) : is_recorded;
    if (is_recorded <= 0)
        return is_recorded ? -1 : TO_KERNEL;
    int is_inference = drop_as_truth(PyObject_CallNoArgs(hooks.is_inference_mode));
    return is_inference < 0 ? -1 : is_inference ? TO_KERNEL : TO_AUTOGRAD;
}

/* The tensors, and then a tuple of the other arguments. */
static PyObject *pack_options(PyObject *arguments, Py_ssize_t tensors) {
    PyObject *packed = PyTuple_New(tensors + 1);
    for (Py_ssize_t k = 0; packed && k <= tensors; ++k) {
        PyObject *item = k < tensors ? Py_NewRef(PyTuple_GetItem(arguments, k))
                                     : PyTuple_GetSlice(arguments, tensors, Py_SIZE(arguments));
        if (!item || PyTuple_SetItem(packed, k, item))
            Py_CLEAR(packed);
    }
    return packed;
}

static PyObject *route(PyObject *Py_UNUSED(module), PyObject *const *given, Py_ssize_t count) {
    int32_t tensors;
    if (require_count(count, 3) || require_type(given[0], &PyTuple_Type) || to_int32(given[1], &tensors) ||
        require_type(given[2], &PyTuple_Type))
        return NULL;
    int way = tensors < 0 || tensors > Py_SIZE(given[2]) ? TO_DISPATCHER : choose(given[2], tensors);
    PyObject *function = way < 0 ? NULL : PyTuple_GetItem(given[0], way);
    if (!function)
        return NULL;
    PyObject *arguments = way == TO_AUTOGRAD ? pack_options(given[2], tensors) : Py_NewRef(given[2]);
    PyObject *result = arguments ? PyObject_Call(function, arguments, NULL) : NULL;
    Py_XDECREF(arguments);
    return result;
}

static PyMethodDef functions[] = {FAST_FUNCTION("route", route), {0}};

int add_routes(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
