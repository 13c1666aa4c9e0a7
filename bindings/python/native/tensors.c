/* Describing PyTorch's tensors, by DLPack's C exchange API where PyTorch has that. */
#include "native.h"

#include "api/dlpack_types.h"

/* The start of a DLPackExchangeAPI. */
typedef struct ExchangeApi {
    uint32_t major, minor;
    void *previous, *allocate, *export_owned, *import_owned;
    int (*describe)(void *object, PackTensor *out); /* may be NULL */
} ExchangeApi;

static const ExchangeApi *exchange_api; /* or NULL */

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
    return Py_TYPE(tensor) == (PyTypeObject *)hooks.Tensor ||
           Py_TYPE(tensor) == (PyTypeObject *)hooks.Parameter;
}

/* False, perhaps with an exception, for a tensor that a hook must look at. */
static bool describe_by_api(PyObject *tensor, PackTensor *pack) {
    return exchange_api && is_plain_tensor(tensor) && !exchange_api->describe(tensor, pack);
}

static void *address_in(const PackTensor *pack) {
    return pack->data ? (char *)pack->data + pack->byte_offset : NULL;
}

bool exchange(PyObject *tensor, Layout *layout) {
    PackTensor pack;
    if (!describe_by_api(tensor, &pack))
        return false;
    layout->address = address_in(&pack);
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

/* False, perhaps with an exception, unless the storage is seen to hold it. No stride is negative. */
static bool is_held(PyObject *storage, const Layout *layout) {
    long long start = 0, size = 0, last = 0;
    for (int32_t axis = 0; axis < layout->ndim; ++axis) {
        if (!layout->shape[axis])
            return true;
        last += (layout->shape[axis] - 1) * layout->strides[axis];
    }
    bool is_known =
        !drop_as_integer(ASK(storage, data_ptr), &start) && !drop_as_integer(ASK(storage, nbytes), &size);
    return is_known && start &&
           (intptr_t)layout->address - start + (last + 1) * ixv.dtype_size(layout->dtype) <= size;
}

static int ask_for_layout(PyObject *tensor, Layout *layout) {
    PyErr_Clear();
    PyObject *tuple = CALL(hooks.layout_of, tensor);
    int status = tuple ? layout_from_tuple(tuple, layout) : -1;
    Py_XDECREF(tuple);
    return status;
}

int tensor_layout(PyObject *tensor, Layout *layout) {
    return exchange(tensor, layout) ? 0 : ask_for_layout(tensor, layout);
}

PyObject *tensor_storage(PyObject *tensor, Layout *layout) {
    PyObject *storage = exchange(tensor, layout) ? ASK(tensor, untyped_storage) : NULL;
    if (storage && is_held(storage, layout))
        return storage;
    Py_XDECREF(storage);
    return ask_for_layout(tensor, layout) ? NULL : ASK(tensor, untyped_storage);
}

int is_in_forward_mode(void) {
    long long level;
    return drop_as_integer(PyObject_GetAttr(hooks.forward_ad, names._current_level), &level) ? -1
                                                                                             : level >= 0;
}

static int has_moved(PyObject *tensor, PyObject *address) {
    PackTensor pack;
    if (describe_by_api(tensor, &pack))
        return address_in(&pack) != PyLong_AsVoidPtr(address);
    PyErr_Clear();
    return 1; /* the hook will look */
}

int require_usable(PyObject *tensors) {
    int may_be_dual = IS_EMPTY(tensors) ? 0 : is_in_forward_mode();
    if (may_be_dual < 0)
        return -1;
    for (Py_ssize_t k = 0; k < Py_SIZE(tensors); ++k) {
        PyObject *entry = PyTuple_GetItem(tensors, k);
        PyObject *tensor = PyTuple_GetItem(entry, 0), *address = PyTuple_GetItem(entry, 1);
        int is_suspect = may_be_dual ? 1 : drop_as_truth(PyObject_GetAttr(tensor, names.requires_grad));
        is_suspect = is_suspect ? is_suspect : has_moved(tensor, address);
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
static Node *describe(PyObject *tensor, Layout *layout) {
    PyObject *storage = tensor_storage(tensor, layout);
    int is_suspect = storage ? has_other_values(tensor, layout) : -1;
    is_suspect = is_suspect ? is_suspect : is_in_forward_mode();
    bool is_refused = is_suspect < 0 || (is_suspect && drop(CALL(hooks.require_plain_values, tensor)));
    PyObject *origins = is_refused ? NULL : origins_of_device(layout->device);
    Node *node = origins ? wrap_owned(layout, 0, storage, origins, Py_None) : NULL;
    Py_XDECREF(storage);
    Py_XDECREF(origins);
    return node;
}

/* Whether a description is still true, as it is not after t_() or an assignment to the tensor's data. */
static int is_current(const ixv_array *array, PyObject *tensor, Layout *layout) {
    if (tensor_layout(tensor, layout))
        return -1;
    if (layout->address != ixv.array_data(array) || layout->dtype != ixv.array_dtype(array) ||
        layout->ndim != ixv.array_ndim(array))
        return 0;
    const int64_t *shape = ixv.array_shape(array), *strides = ixv.array_strides(array);
    for (int32_t axis = 0; axis < layout->ndim; ++axis)
        if (layout->shape[axis] != shape[axis] || (shape[axis] > 1 && layout->strides[axis] != strides[axis]))
            return 0;
    int is_other = is_conjugate(tensor, layout);
    return is_other < 0 ? -1 : !is_other;
}

/* NULL, perhaps with an exception, if none is kept. */
static Node *find_kept(PyObject *tensor) {
    PyObject *key = PyDict_Size(hooks.recent) ? PyLong_FromVoidPtr(tensor) : NULL;
    Node *known = NULL;
    if (!key)
        return NULL;
    LOCK_OBJECT(hooks.recent); /* the collector's thread empties it */
    PyObject *entry = PyDict_GetItem(hooks.recent, key);
    known = entry ? (Node *)Py_NewRef(PyTuple_GetItem(entry, 0)) : NULL;
    UNLOCK_OBJECT();
    Py_DECREF(key);
    return known;
}

/* Takes over a description that is kept, and gives a node of its own, since that one must not refer to the
 * tensor. */
static Node *copy_of(Node *kept) {
    Node *node = node_blank(kept->origins, Py_None);
    if (node)
        ixv.retain(node->pointer = kept->pointer);
    Py_DECREF(kept);
    return node;
}

static Node *find_description(PyObject *tensor, Layout *layout) {
    Node *node = find_kept(tensor);
    int is_true = node ? is_current(node->pointer, tensor, layout) : PyErr_Occurred() ? -1 : 0;
    if (is_true > 0)
        return copy_of(node);
    Py_XDECREF((PyObject *)node);
    node = is_true < 0 ? NULL : describe(tensor, layout);
    if (!node || layout->device < 0)
        return node;
    if (!drop(CALL(hooks.keep_description, tensor, node)))
        return copy_of(node);
    Py_DECREF(node);
    return NULL;
}

static PyObject *from_tensor(PyObject *Py_UNUSED(module), PyObject *tensor) {
    int requires_grad = drop_as_truth(PyObject_GetAttr(tensor, names.requires_grad));
    if (requires_grad < 0 || (requires_grad && drop(CALL(hooks.require_no_grad, tensor))))
        return NULL;
    Layout layout;
    Node *node = find_description(tensor, &layout);
    PyObject *address = node ? PyLong_FromVoidPtr(layout.address) : NULL;
    PyObject *entry = address ? PyTuple_Pack(2, tensor, address) : NULL;
    if (!entry || replace(&node->tensors, PyTuple_Pack(1, entry)) || replace(&node->owner, Py_NewRef(tensor)))
        Py_CLEAR(node);
    Py_XDECREF(entry);
    Py_XDECREF(address);
    return (PyObject *)node;
}

static PyObject *use_exchange_api(PyObject *Py_UNUSED(module), PyObject *capsule) {
    const char *name = "dlpack_exchange_api";
    const ExchangeApi *api = PyCapsule_IsValid(capsule, name) ? PyCapsule_GetPointer(capsule, name) : NULL;
    exchange_api = api && api->major == PACK_MAJOR && api->describe ? api : NULL;
    return PyBool_FromLong(exchange_api != NULL);
}

static PyObject *require_usable_function(PyObject *Py_UNUSED(module), PyObject *tensors) {
    return require_type(tensors, &PyTuple_Type) || require_usable(tensors) ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"use_exchange_api", use_exchange_api, METH_O, NULL},
    {"from_tensor", from_tensor, METH_O, NULL},
    {"require_usable", require_usable_function, METH_O, NULL},
    {0},
};

int add_tensors(PyObject *module) {
    return PyModule_AddFunctions(module, functions);
}
