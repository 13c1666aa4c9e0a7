/* Describing PyTorch's tensors, by DLPack's C exchange API where PyTorch has that. */
#include "native.h"

#include "api/dlpack_types.h"

/* The start of a DLPackExchangeAPI. */
typedef struct ExchangeApi {
    uint32_t major, minor;
    void *previous, *allocate, *export_owned, *import_owned;
    int (*describe)(void *object, PackTensor *out); /* may be NULL */
} ExchangeApi;

static int32_t dtype_of(const PackTensor *tensor) {
    static const struct {
        uint8_t code, bits;
        int32_t dtype;
    } types[] = {
        {PACK_FLOAT, 32, IXV_F32},
        {PACK_INT, 64, IXV_I64},
        {PACK_INT, 32, IXV_I32},
        {PACK_FLOAT, 64, IXV_F64},
        {PACK_BFLOAT, 16, IXV_BF16},
        {PACK_FLOAT, 16, IXV_F16},
        {PACK_BOOL, 8, IXV_BOOL},
        {PACK_INT, 8, IXV_I8},
        {PACK_INT, 16, IXV_I16},
        {PACK_UINT, 8, IXV_U8},
        {PACK_UINT, 16, IXV_U16},
        {PACK_UINT, 32, IXV_U32},
        {PACK_UINT, 64, IXV_U64},
        {PACK_COMPLEX, 64, IXV_COMPLEX64},
        {PACK_COMPLEX, 128, IXV_COMPLEX128},
    };
    for (size_t k = 0; k < sizeof types / sizeof *types; ++k)
        if (tensor->code == types[k].code && tensor->bits == types[k].bits && tensor->lanes == 1)
            return types[k].dtype;
    return 0;
}

bool is_plain_tensor(PyObject *tensor) {
    for (Py_ssize_t k = 0; k < Py_SIZE(hooks.plain_tensor_types); ++k)
        if ((PyObject *)Py_TYPE(tensor) == PyTuple_GetItem(hooks.plain_tensor_types, k))
            return true;
    return false;
}

bool exchange(PyObject *tensor, Layout *layout) {
    if (hooks.exchange_api == Py_None || !is_plain_tensor(tensor))
        return false;
    const ExchangeApi *api = PyCapsule_GetPointer(hooks.exchange_api, "dlpack_exchange_api");
    PackTensor pack;
    if (!api || api->major != PACK_MAJOR || !api->describe || api->describe(tensor, &pack))
        return false;
    layout->address = pack.data ? (char *)pack.data + pack.byte_offset : NULL;
    layout->device = pack.device_type == IXV_CUDA ? pack.device_id : -1;
    layout->dtype = dtype_of(&pack);
    layout->ndim = pack.ndim;
    if (!layout->dtype || pack.ndim > IXV_MAX_AXES ||
        (pack.device_type != IXV_CUDA && pack.device_type != IXV_CPU))
        return false;
    for (int32_t axis = 0; axis < pack.ndim; ++axis) {
        layout->shape[axis] = pack.shape[axis];
        layout->strides[axis] = pack.strides[axis];
    }
    return true;
}

/* False, perhaps with an exception, unless the tensor's storage is seen to hold it. No stride is negative. */
static bool is_held(PyObject *tensor, const Layout *layout) {
    long long start = 0, size = 0, last = 0;
    for (int32_t axis = 0; axis < layout->ndim; ++axis) {
        if (!layout->shape[axis])
            return true;
        last += (layout->shape[axis] - 1) * layout->strides[axis];
    }
    PyObject *storage = ASK(tensor, untyped_storage);
    bool is_known = storage && !drop_as_integer(ASK(storage, data_ptr), &start) &&
                    !drop_as_integer(ASK(storage, nbytes), &size);
    Py_XDECREF(storage);
    return is_known && start &&
           (intptr_t)layout->address - start + (last + 1) * ixv.dtype_size(layout->dtype) <= size;
}

int tensor_layout(PyObject *tensor, bool is_checked, Layout *layout) {
    if (exchange(tensor, layout) && (!is_checked || is_held(tensor, layout)))
        return 0;
    PyErr_Clear();
    PyObject *tuple = CALL(hooks.layout_of, tensor);
    int status = tuple ? layout_from_tuple(tuple, layout) : -1;
    Py_XDECREF(tuple);
    return status;
}

int is_in_forward_mode(void) {
    long long level;
    return drop_as_integer(PyObject_GetAttr(hooks.forward_ad, names._current_level), &level) ? -1
                                                                                             : level >= 0;
}

int require_usable(PyObject *tensors) {
    int may_be_dual = IS_EMPTY(tensors) ? 0 : is_in_forward_mode();
    if (may_be_dual < 0)
        return -1;
    for (Py_ssize_t k = 0; k < Py_SIZE(tensors); ++k) {
        PyObject *entry = PyTuple_GetItem(tensors, k);
        PyObject *tensor = PyTuple_GetItem(entry, 0), *address = PyTuple_GetItem(entry, 1);
        int is_suspect = may_be_dual ? 1 : drop_as_truth(PyObject_GetAttr(tensor, names.requires_grad));
        if (!is_suspect) {
            PyObject *now = ASK(tensor, data_ptr);
            is_suspect = now ? PyObject_RichCompareBool(now, address, Py_NE) : -1;
            Py_XDECREF(now);
        }
        if (is_suspect < 0 || (is_suspect && drop(CALL(hooks.require_tensor, tensor, address))))
            return -1;
    }
    return 0;
}

static int is_conjugate(PyObject *tensor, const Layout *layout) {
    bool is_complex = layout->dtype == IXV_COMPLEX64 || layout->dtype == IXV_COMPLEX128;
    return is_complex ? drop_as_truth(ASK(tensor, is_conj)) : 0;
}

int has_other_values(PyObject *tensor, const Layout *layout) {
    int is_other = is_conjugate(tensor, layout);
    return is_other ? is_other : drop_as_truth(ASK(tensor, is_neg));
}

PyObject *origins_of_device(int32_t device) {
    return device < 0 ? Py_NewRef(empty_tuple) : PyObject_CallFunction(hooks.torch_origins, "i", device);
}

/* The result holds the tensor's storage, but not the tensor. */
static Node *describe(PyObject *tensor) {
    Layout layout;
    if (tensor_layout(tensor, true, &layout))
        return NULL;
    int is_suspect = has_other_values(tensor, &layout);
    is_suspect = is_suspect ? is_suspect : is_in_forward_mode();
    if (is_suspect < 0 || (is_suspect && drop(CALL(hooks.require_plain_values, tensor))))
        return NULL;
    PyObject *origins = origins_of_device(layout.device);
    PyObject *storage = origins ? ASK(tensor, untyped_storage) : NULL;
    Node *node = storage ? wrap_owned(&layout, 0, storage, origins, Py_None) : NULL;
    Py_XDECREF(storage);
    Py_XDECREF(origins);
    if (node && layout.device >= 0 && drop(CALL(hooks.keep_description, tensor, node)))
        Py_CLEAR(node);
    return node;
}

/* Whether a description is still true, as it is not after t_() or an assignment to the tensor's data. */
static int is_current(const ixv_array *array, PyObject *tensor) {
    Layout layout;
    if (tensor_layout(tensor, false, &layout))
        return -1;
    if (layout.address != ixv.array_data(array) || layout.dtype != ixv.array_dtype(array) ||
        layout.ndim != ixv.array_ndim(array))
        return 0;
    const int64_t *shape = ixv.array_shape(array), *strides = ixv.array_strides(array);
    for (int32_t axis = 0; axis < layout.ndim; ++axis)
        if (layout.shape[axis] != shape[axis] || (shape[axis] > 1 && layout.strides[axis] != strides[axis]))
            return 0;
    int is_other = is_conjugate(tensor, &layout);
    return is_other < 0 ? -1 : !is_other;
}

static Node *find_description(PyObject *tensor) {
    PyObject *key = PyLong_FromVoidPtr(tensor);
    if (!key)
        return NULL;
    Node *known;
    LOCK_OBJECT(hooks.recent); /* the collector's thread empties it */
    PyObject *entry = PyDict_GetItem(hooks.recent, key);
    known = entry ? (Node *)Py_NewRef(PyTuple_GetItem(entry, 0)) : NULL;
    UNLOCK_OBJECT();
    Py_DECREF(key);
    int is_true = known ? is_current(known->pointer, tensor) : 0;
    if (is_true > 0)
        return known;
    Py_XDECREF((PyObject *)known);
    return is_true < 0 ? NULL : describe(tensor);
}

/* A node of its own, since a description that is kept must not refer to the tensor. */
static PyObject *from_tensor(PyObject *Py_UNUSED(module), PyObject *tensor) {
    int requires_grad = drop_as_truth(PyObject_GetAttr(tensor, names.requires_grad));
    if (requires_grad < 0 || (requires_grad && drop(CALL(hooks.require_no_grad, tensor))))
        return NULL;
    Node *described = find_description(tensor);
    PyObject *address = described ? ASK(tensor, data_ptr) : NULL;
    PyObject *entry = address ? PyTuple_Pack(2, tensor, address) : NULL;
    PyObject *tensors = entry ? PyTuple_Pack(1, entry) : NULL;
    Node *node = tensors ? node_blank(described->origins, tensor) : NULL;
    if (node) {
        ixv.retain(node->pointer = described->pointer);
        Py_DECREF(node->tensors);
        node->tensors = Py_NewRef(tensors);
    }
    Py_XDECREF(tensors);
    Py_XDECREF(entry);
    Py_XDECREF(address);
    Py_XDECREF((PyObject *)described);
    return (PyObject *)node;
}

static PyObject *require_usable_function(PyObject *Py_UNUSED(module), PyObject *tensors) {
    return require_type(tensors, &PyTuple_Type) || require_usable(tensors) ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"from_tensor", from_tensor, METH_O, NULL},
    {"require_usable", require_usable_function, METH_O, NULL},
    {0},
};

int add_tensors(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
