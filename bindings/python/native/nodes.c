/* References to the library's objects, and the views and expressions that are made of two. */
#include "native.h"

/* A node joins its parts' tensors and callbacks, so each y * y would double them. Repeats do no harm and take
 * time to find, so they are dropped only past this many, which is well above the arrays of one operation. */
enum { MANY = 256 };

PyTypeObject *handle_type, *node_type;

/* The last reference may run an owner's Python code, which must not meet an exception on its way up. */
static void release(void **pointer) {
    void *held = *pointer;
    *pointer = NULL;
    if (!PyErr_Occurred()) {
        ixv.release(held);
        return;
    }
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    ixv.release(held);
    PyErr_Restore(type, value, traceback);
}

static void handle_dealloc(Handle *self) {
    release(&self->pointer);
    free_object((PyObject *)self);
}

static int handle_is_set(Handle *self) {
    return self->pointer != NULL;
}

static PyObject *handle_value(Handle *self, void *Py_UNUSED(closure)) {
    return self->pointer ? PyLong_FromVoidPtr(self->pointer) : Py_NewRef(Py_None);
}

static int handle_set_value(Handle *self, PyObject *value, void *Py_UNUSED(closure)) {
    void *pointer = value && value != Py_None ? PyLong_AsVoidPtr(value) : NULL;
    if (!pointer && PyErr_Occurred())
        return -1;
    release(&self->pointer);
    self->pointer = pointer;
    return 0;
}

static PyObject *handle_share(Handle *self, PyObject *other) {
    if (require_type(other, handle_type))
        return NULL;
    void *pointer = ((Handle *)other)->pointer;
    ixv.retain(pointer);
    release(&self->pointer);
    self->pointer = pointer;
    return Py_NewRef((PyObject *)self);
}

static PyGetSetDef handle_properties[] = {
    {"value", (getter)handle_value, (setter)handle_set_value, NULL, NULL},
    {"_as_parameter_", (getter)handle_value, NULL, NULL, NULL},
    {0},
};

static PyMethodDef handle_methods[] = {{"share", (PyCFunction)handle_share, METH_O, NULL}, {0}};

static PyType_Slot handle_slots[] = {
    {Py_tp_dealloc, handle_dealloc},
    {Py_nb_bool, handle_is_set},
    {Py_tp_getset, handle_properties},
    {Py_tp_methods, handle_methods},
    {0},
};

static PyType_Spec handle_spec = {"ixview._native.Handle", sizeof(Handle), 0,
                                  Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, handle_slots};

static PyMemberDef node_members[] = {
    {"callbacks", T_OBJECT_EX, offsetof(Node, callbacks), 0, NULL},
    {"origins", T_OBJECT_EX, offsetof(Node, origins), 0, NULL},
    {"owner", T_OBJECT_EX, offsetof(Node, owner), 0, NULL},
    {"parts", T_OBJECT_EX, offsetof(Node, parts), 0, NULL},
    {"tensors", T_OBJECT_EX, offsetof(Node, tensors), 0, NULL},
    {"watches", T_OBJECT_EX, offsetof(Node, watches), 0, NULL},
    {"_paired_indexing", T_OBJECT, offsetof(Node, paired_indexing), READONLY, NULL},
    {"write_flags", T_UINT, offsetof(Node, write_flags), 0, NULL},
    {0},
};

static int node_traverse(PyObject *self, visitproc visit, void *arg) {
    return visit_members(self, node_members, visit, arg);
}

static void node_dealloc(Node *self) {
    PyObject_GC_UnTrack(self);
    release(&self->pointer);
    PyObject *references[] = {self->callbacks, self->origins, self->owner,          self->parts,
                              self->tensors,   self->watches, self->paired_indexing};
    for (size_t k = 0; k < sizeof references / sizeof(PyObject *); ++k)
        Py_XDECREF(references[k]);
    free_object((PyObject *)self);
}

static PyObject *node_indexing(Node *self, void *Py_UNUSED(closure)) {
    if (self->paired_indexing)
        return Py_NewRef(self->paired_indexing);
    return self->axis < 0 ? Py_NewRef(Py_None) : Py_BuildValue("(i)I", self->axis, self->view_flags);
}

static int node_set_indexing(Node *self, PyObject *value, void *Py_UNUSED(closure)) {
    PyObject *old = self->paired_indexing;
    self->paired_indexing = Py_XNewRef(value);
    Py_XDECREF(old);
    return 0;
}

static PyObject *node_shape(Node *self, void *Py_UNUSED(closure)) {
    return from_sizes(ixv.array_ndim(self->pointer), ixv.array_shape(self->pointer));
}

static PyObject *node_ndim(Node *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(ixv.array_ndim(self->pointer));
}

static PyObject *node_kind(Node *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(ixv.array_kind(self->pointer));
}

static bool has_elements(const ixv_array *array) {
    const int64_t *shape = ixv.array_shape(array);
    for (int32_t axis = ixv.array_ndim(array); axis-- > 0;)
        if (!shape[axis])
            return false;
    return true;
}

bool node_region(const Node *node, Layout *region) {
    if (!has_elements(node->pointer))
        return false;
    while (!IS_EMPTY(node->parts))
        node = (const Node *)PyTuple_GetItem(node->parts, 0);
    const ixv_array *array = node->pointer;
    if (ixv.array_kind(array) != IXV_KIND_MEMORY || !has_elements(array))
        return false;
    region->address = ixv.array_data(array);
    region->dtype = ixv.array_dtype(array);
    region->ndim = ixv.array_ndim(array);
    for (int32_t axis = 0; axis < region->ndim; ++axis) {
        region->shape[axis] = ixv.array_shape(array)[axis];
        region->strides[axis] = ixv.array_strides(array)[axis];
    }
    return true;
}

PyObject *region_tuple(const Layout *region) {
    return Py_BuildValue("NiNN", PyLong_FromVoidPtr(region->address), ixv.dtype_size(region->dtype),
                         from_sizes(region->ndim, region->shape), from_sizes(region->ndim, region->strides));
}

static PyObject *node_region_method(Node *self, PyObject *Py_UNUSED(arguments)) {
    Layout region;
    return node_region(self, &region) ? region_tuple(&region) : Py_NewRef(Py_None);
}

static PyGetSetDef node_properties[] = {
    {"indexing", (getter)node_indexing, (setter)node_set_indexing, NULL, NULL},
    {"shape", (getter)node_shape, NULL, NULL, NULL},
    {"ndim", (getter)node_ndim, NULL, NULL, NULL},
    {"kind", (getter)node_kind, NULL, NULL, NULL},
    {0},
};

static PyMethodDef node_methods[] = {{"region", (PyCFunction)node_region_method, METH_NOARGS, NULL}, {0}};

/* The collector breaks a cycle at a watch or an owner, and not here: the log of writes may still find a node
 * through a watch that is about to go. */
static PyType_Slot node_slots[] = {
    {Py_tp_dealloc, node_dealloc},   {Py_tp_traverse, node_traverse}, {Py_tp_members, node_members},
    {Py_tp_getset, node_properties}, {Py_tp_methods, node_methods},   {0},
};

static PyType_Spec node_spec = {"ixview._native.NodeBase", sizeof(Node), 0,
                                Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, node_slots};

Node *node_blank(PyObject *origins, PyObject *owner) {
    Node *node = (Node *)PyType_GenericAlloc((PyTypeObject *)hooks.Node, 0);
    if (!node)
        return NULL;
    node->callbacks = Py_NewRef(empty_tuple);
    node->origins = Py_NewRef(origins);
    node->owner = Py_NewRef(owner);
    node->parts = Py_NewRef(empty_tuple);
    node->tensors = Py_NewRef(empty_tuple);
    node->watches = Py_NewRef(Py_None);
    node->axis = -1;
    return node;
}

Node *node_filled(Node *node, ixv_error *error) {
    if (check(error))
        Py_CLEAR(node);
    return node;
}

int replace(PyObject **member, PyObject *value) {
    if (!value)
        return -1;
    PyObject *old = *member;
    *member = value;
    Py_DECREF(old);
    return 0;
}

static int join(PyObject **member, PyObject *first, PyObject *second) {
    return IS_EMPTY(first) && IS_EMPTY(second) ? 0 : replace(member, PySequence_Concat(first, second));
}

/* A node to fill with a view or an expression of two parts. */
static Node *child_of(Node *first, Node *second) {
    Node *node = node_blank(first->origins, first->owner);
    if (!node)
        return NULL;
    node->write_flags = first->write_flags;
    bool agree = first->origins == second->origins || IS_EMPTY(second->origins);
    if ((!agree && replace(&node->origins, CALL(hooks.join_origins, first->origins, second))) ||
        join(&node->tensors, first->tensors, second->tensors) ||
        join(&node->callbacks, first->callbacks, second->callbacks) ||
        replace(&node->parts, PyTuple_Pack(2, first, second)) ||
        ((Py_SIZE(node->tensors) > MANY || Py_SIZE(node->callbacks) > MANY) &&
         drop(CALL(hooks.drop_repeats, node))))
        Py_CLEAR(node);
    return node;
}

Node *node_take(Node *parent, int32_t axis, Node *index, uint32_t flags) {
    Node *node = child_of(parent, index);
    if (!node)
        return NULL;
    node->axis = axis;
    node->view_flags = flags;
    replace(&node->watches, Py_NewRef(empty_tuple));
    return node_filled(node, ixv.view(parent->pointer, axis, index->pointer, flags, HANDLE_OUT(node)));
}

Node *node_combine(int32_t op, Node *a, Node *b) {
    Node *node = child_of(a, b);
    return node ? node_filled(node, ixv.binary(op, a->pointer, b->pointer, HANDLE_OUT(node))) : NULL;
}

static PyObject *blank(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count && require_type(arguments[0], &PyTuple_Type))
        return NULL;
    return (PyObject *)node_blank(count > 0 ? arguments[0] : empty_tuple, count > 1 ? arguments[1] : Py_None);
}

static PyObject *take(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    int32_t axis, flags;
    if (require_count(count, 4) || require_type(arguments[0], node_type) || to_int32(arguments[1], &axis) ||
        require_type(arguments[2], node_type) || to_int32(arguments[3], &flags))
        return NULL;
    return (PyObject *)node_take((Node *)arguments[0], axis, (Node *)arguments[2], (uint32_t)flags);
}

static PyObject *combine(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    int32_t op;
    if (require_count(count, 3) || to_int32(arguments[0], &op) || require_type(arguments[1], node_type) ||
        require_type(arguments[2], node_type))
        return NULL;
    return (PyObject *)node_combine(op, (Node *)arguments[1], (Node *)arguments[2]);
}

static PyObject *out_parameter(PyObject *Py_UNUSED(module), PyObject *value) {
    if (!PyObject_TypeCheck(value, handle_type))
        return CALL(hooks.pointer_parameter, value);
    return PyObject_CallFunction(hooks.c_void_p, "N",
                                 PyLong_FromVoidPtr((void *)&((Handle *)value)->pointer));
}

static PyMethodDef functions[] = {
    {"out_parameter", out_parameter, METH_O, NULL},
    FAST_FUNCTION("blank", blank),
    FAST_FUNCTION("take", take),
    FAST_FUNCTION("combine", combine),
    {0},
};

int add_nodes(PyObject *module) {
    handle_type = add_type(module, &handle_spec, NULL);
    node_type = handle_type ? add_type(module, &node_spec, handle_type) : NULL;
    return !node_type || PyModule_AddIntMacro(module, MANY) ? -1 : PyModule_AddFunctions(module, functions);
}
