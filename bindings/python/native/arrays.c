/* The bases of the public classes: what holds a node, and Array's brackets. */
#include "native.h"

typedef struct Holder {
    PyObject ob_base;
    PyObject *node; /* NULL in a class that computes its `_node` */
    char is_selected;
} Holder;

enum { DEFAULT_MODE = IXV_CHECKED | IXV_NEGATIVE };

static PyTypeObject *holder_type;
PyTypeObject *indexable_type;

static PyMemberDef holder_members[] = {
    {"_node", T_OBJECT_EX, offsetof(Holder, node), 0, NULL},
    {"_is_selected", T_BOOL, offsetof(Holder, is_selected), 0, NULL},
    {0},
};

static int holder_traverse(PyObject *self, visitproc visit, void *arg) {
    return visit_members(self, holder_members, visit, arg);
}

static int holder_clear(PyObject *self) {
    clear_members(self, holder_members);
    return 0;
}

static void holder_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    Py_XDECREF(((Holder *)self)->node);
    free_object(self);
}

static PyType_Slot holder_slots[] = {
    {Py_tp_dealloc, holder_dealloc},
    {Py_tp_traverse, holder_traverse},
    {Py_tp_clear, holder_clear},
    {Py_tp_members, holder_members},
    {0},
};

static PyType_Spec holder_spec = {"ixview._native.Holder", sizeof(Holder), 0,
                                  Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
                                  holder_slots};

Node *node_of(PyObject *array) {
    PyObject *node = NULL;
    if (Py_TYPE(array) == (PyTypeObject *)hooks.Array || PyObject_TypeCheck(array, holder_type)) {
        LOCK_OBJECT(array); /* a write turns an expression into memory */
        node = Py_XNewRef(((Holder *)array)->node);
        UNLOCK_OBJECT();
    } else if (Py_TYPE(array) == (PyTypeObject *)hooks.Node) {
        node = Py_NewRef(array);
    }
    return as_node(node ? node : PyObject_GetAttr(array, names._node));
}

PyObject *hold(PyObject *kind, Node *node, bool is_selected) {
    Holder *array = node ? (Holder *)PyType_GenericAlloc((PyTypeObject *)kind, 0) : NULL;
    if (!array) {
        Py_XDECREF((PyObject *)node);
        return NULL;
    }
    array->node = (PyObject *)node;
    array->is_selected = (char)is_selected;
    return (PyObject *)array;
}

static bool is_mask(const Node *index) {
    return ixv.array_dtype(index->pointer) == IXV_BOOL;
}

/* parent[index], for integers with at least one axis. For any other index it gives NULL with no exception. */
static PyObject *select_rows(Node *parent, Node *index) {
    if (is_mask(index) || !ixv.array_ndim(index->pointer))
        return NULL;
    Node *node = node_take(parent, 0, index, DEFAULT_MODE);
    PyObject *indices = node ? PyTuple_Pack(1, index) : NULL;
    PyObject *watches = indices ? watch_selection(parent, indices) : NULL;
    Py_XDECREF(indices);
    if (!watches) {
        Py_XDECREF((PyObject *)node);
        return NULL;
    }
    Py_DECREF(node->watches);
    node->watches = watches;
    return hold(hooks.Array, node, true);
}

/* The method `_get` takes the other keys, and says what is wrong with a bad one. */
static PyObject *get_item(Holder *self, PyObject *key) {
    if (key == Py_Ellipsis)
        return Py_NewRef((PyObject *)self);
    Reader reader = self->node && !PyLong_CheckExact(key) ? reader_of(key) : NULL;
    Node *parent = reader ? node_of((PyObject *)self) : NULL;
    Node *index = parent ? as_node(reader(NULL, key)) : NULL;
    PyObject *view = index ? select_rows(parent, index) : NULL;
    Py_XDECREF((PyObject *)index);
    Py_XDECREF((PyObject *)parent);
    if (view || (PyErr_Occurred() && !PyErr_ExceptionMatches(hooks.Error)))
        return view;
    PyErr_Clear();
    return PyObject_CallMethodObjArgs((PyObject *)self, names._get, key, NULL);
}

/* Which makes an array a sequence, for reversed() and the like. */
static PyObject *get_row(PyObject *self, Py_ssize_t position) {
    return PyObject_CallMethod(self, "__getitem__", "n", position);
}

static int set_item(PyObject *self, PyObject *key, PyObject *value) {
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "cannot delete elements of an ixview.Array");
        return -1;
    }
    if (value == self && key == Py_Ellipsis) /* as `a[...] += v` ends */
        return 0;
    return drop(PyObject_CallMethodObjArgs(self, names._set, key, value, NULL));
}

static PyType_Slot indexable_slots[] = {
    {Py_mp_subscript, get_item},
    {Py_sq_item, get_row},
    {Py_mp_ass_subscript, set_item},
    {0},
};

static PyType_Spec indexable_spec = {"ixview._native.Indexable", sizeof(Holder), 0,
                                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, indexable_slots};

/* For the parts of a live view, which forgets their watches. */
static Node *to_fresh_node(PyObject *value) {
    Reader reader = reader_of(value);
    Node *node = as_node(reader ? reader(NULL, value) : CALL(hooks.to_node, value));
    if (node && require_fresh(node->watches, 0))
        Py_CLEAR(node);
    return node;
}

static PyObject *to_fresh_node_function(PyObject *Py_UNUSED(module), PyObject *value) {
    return (PyObject *)to_fresh_node(value);
}

static PyObject *node_of_function(PyObject *Py_UNUSED(module), PyObject *array) {
    return (PyObject *)node_of(array);
}

static PyObject *view_of(Node *parent, int32_t axis, Node *index, uint32_t flags) {
    if (!(IS_EMPTY(parent->parts) && IS_EMPTY(index->parts)) && drop(CALL(hooks.mark_viewed, parent, index)))
        return NULL;
    if (is_mask(index))
        return Py_NewRef(Py_None);
    int32_t ndim = axis < 0 ? ixv.array_ndim(parent->pointer) : 0;
    return hold(hooks.Array, node_take(parent, axis < -ndim ? axis : axis + ndim, index, flags), false);
}

static PyObject *view_at(PyObject *a, int32_t axis, PyObject *positions, uint32_t flags) {
    Node *parent = to_fresh_node(a), *index = parent ? to_fresh_node(positions) : NULL;
    PyObject *array = index ? view_of(parent, axis, index, flags) : NULL;
    Py_XDECREF((PyObject *)index);
    Py_XDECREF((PyObject *)parent);
    return array;
}

static PyObject *view(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    int32_t axis, flags;
    if (require_count(count, 4) || to_int32(arguments[1], &axis) || to_int32(arguments[3], &flags))
        return NULL;
    return view_at(arguments[0], axis, arguments[2], (uint32_t)flags);
}

/* ixview.view. Filling in the defaults of the Python function would take an eighth of a small statement. */
static PyObject *public_view(PyObject *Py_UNUSED(self), PyObject *arguments, PyObject *keywords) {
    if (!keywords && Py_SIZE(arguments) == 2 && reader_of(PyTuple_GetItem(arguments, 1))) {
        PyObject *array =
            view_at(PyTuple_GetItem(arguments, 0), 0, PyTuple_GetItem(arguments, 1), DEFAULT_MODE);
        if (array != Py_None)
            return array;
        Py_DECREF(array);
    }
    return PyObject_Call(hooks.view, arguments, keywords);
}

static PyObject *make_public_view(PyObject *Py_UNUSED(module), PyObject *arguments) {
    static PyMethodDef method = {"view", (PyCFunction)(void (*)(void))public_view,
                                 METH_VARARGS | METH_KEYWORDS, NULL};
    PyObject *module_name;
    if (!PyArg_ParseTuple(arguments, "Us", &module_name, &method.ml_doc))
        return NULL;
    Py_INCREF(arguments); /* for ever, since it holds that text */
    return PyCFunction_NewEx(&method, NULL, module_name);
}

static PyMethodDef functions[] = {
    {"make_public_view", make_public_view, METH_VARARGS, NULL},
    {"node_of", node_of_function, METH_O, NULL},
    {"to_fresh_node", to_fresh_node_function, METH_O, NULL},
    FAST_FUNCTION("view", view),
    {0},
};

int add_arrays(PyObject *module) {
    holder_type = add_type(module, &holder_spec, NULL);
    indexable_type = holder_type ? add_type(module, &indexable_spec, holder_type) : NULL;
    return indexable_type ? PyModule_AddFunctions(module, functions) : -1;
}
