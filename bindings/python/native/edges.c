/* A graph's edges in one call of an operation of ixview.torch: its queue, views and new memory.
 * torch/_edges.py says what places are, and has the methods that few calls need. */
#include "native.h"

enum { SOURCES, EDGES, DESTINATIONS, PLACES };

/* Only results are written, and PyTorch reads them whatever came before. */
enum { FILLING = IXV_NEVER_DROP | IXV_OVERWRITE };

typedef struct Edges {
    PyObject ob_base;
    PyObject *like, *dtype, *origins, *queue, *held;
    PyObject *positions[PLACES]; /* NULL in a place that has no index */
    PyObject *prepared[PLACES];  /* what is known of an index, if it serves as a prepared one */
    Layout row;
    int64_t sizes[PLACES];
    int32_t axis;
    uint32_t mode;
    char is_capturing, is_deterministic, is_quiet;
} Edges;

static PyMemberDef members[] = {
    {"_like", T_OBJECT, offsetof(Edges, like), READONLY, NULL},
    {"_dtype", T_OBJECT, offsetof(Edges, dtype), READONLY, NULL},
    {"origins", T_OBJECT, offsetof(Edges, origins), READONLY, NULL},
    {"_queue", T_OBJECT, offsetof(Edges, queue), READONLY, NULL},
    {"_held", T_OBJECT, offsetof(Edges, held), READONLY, NULL},
    {"_src", T_OBJECT, offsetof(Edges, positions[SOURCES]), READONLY, NULL},
    {"_dst", T_OBJECT, offsetof(Edges, positions[DESTINATIONS]), READONLY, NULL},
    {"_prepared_src", T_OBJECT, offsetof(Edges, prepared[SOURCES]), READONLY, NULL},
    {"_prepared_dst", T_OBJECT, offsetof(Edges, prepared[DESTINATIONS]), READONLY, NULL},
    {"ndim", T_INT, offsetof(Edges, row.ndim), READONLY, NULL},
    {"_axis", T_INT, offsetof(Edges, axis), READONLY, NULL},
    {"_mode", T_UINT, offsetof(Edges, mode), READONLY, NULL},
    {0},
};

static void dealloc(PyObject *self) {
    clear_members(self, members);
    free_object(self);
}

static int find_queue(Edges *self) {
    if (PySet_Size(hooks.open_blocks) && drop(PyObject_CallNoArgs(hooks.refuse_in_block)))
        return -1;
    self->origins = origins_of_device(self->row.device);
    if (!self->origins)
        return -1;
    PyObject *origin = IS_EMPTY(self->origins) ? Py_None : PyTuple_GetItem(self->origins, 0);
    Queue *queue = queue_of(origin);
    self->queue = (PyObject *)queue;
    if (!queue || (self->mode != IXV_SKIP && queue_label(queue))) /* or nothing can fault */
        return -1;
    int is_capturing = queue->may_capture ? drop_as_truth(CALL(hooks.note_capture, origin)) : 0;
    self->is_capturing = (char)is_capturing;
    return is_capturing < 0 ? -1 : 0;
}

/* `extent` and `mode` are as the caller gave them. */
static int add_end(Edges *self, int place, PyObject *index, PyObject *extent, PyObject *mode) {
    if (index == Py_None)
        return 0;
    PyObject *found = PyDict_Size(hooks.prepared) ? CALL(hooks.find_prepared, index, extent, mode,
                                                         self->is_capturing ? Py_True : Py_False)
                                                  : Py_NewRef(Py_None);
    if (found && found != Py_None) {
        PyObject *prepared = PyTuple_GetItem(found, 1);
        self->positions[place] = Py_NewRef(PyTuple_GetItem(found, 0));
        self->prepared[place] = prepared == Py_None ? NULL : Py_NewRef(prepared);
    } else if (found) {
        self->positions[place] = lazy_of(index, true, 0);
    }
    Py_XDECREF(found);
    return self->positions[place] ? 0 : -1;
}

static int start(Edges *self, PyObject *src, PyObject *dst, PyObject *sources, PyObject *extent,
                 PyObject *mode) {
    long long source_count, destination_count, flags;
    if (drop_as_integer(Py_NewRef(sources), &source_count) ||
        drop_as_integer(Py_NewRef(extent), &destination_count) ||
        drop_as_integer(PyObject_GetItem(hooks.modes, mode), &flags) || tensor_layout(self->like, &self->row))
        return -1;
    if (self->row.ndim > IXV_MAX_AXES) /* the library words that */
        return drop(lazy_of(self->like, false, 0));
    if (self->axis < 0 || self->axis >= self->row.ndim) {
        PyErr_Format(PyExc_IndexError, "dim is %d, but the data has %d axes", self->axis, self->row.ndim);
        return -1;
    }
    self->mode = (uint32_t)flags;
    int is_deterministic = drop_as_truth(PyObject_CallNoArgs(hooks.is_deterministic));
    if (is_deterministic < 0 || !(self->dtype = PyObject_GetAttr(self->like, names.dtype)) ||
        !(self->held = PyList_New(0)) || find_queue(self) || add_end(self, SOURCES, src, sources, mode) ||
        add_end(self, DESTINATIONS, dst, extent, mode))
        return -1;
    const ixv_array *positions = src == Py_None ? NULL : POINTER_OF(self->positions[SOURCES]);
    if (positions && !ixv.array_ndim(positions)) {
        PyErr_SetString(PyExc_IndexError, "src has no axes, but must have one");
        return -1;
    }
    self->sizes[SOURCES] = source_count;
    self->sizes[EDGES] = positions ? ixv.array_shape(positions)[0] : source_count;
    self->sizes[DESTINATIONS] = destination_count;
    self->is_deterministic = (char)is_deterministic;
    return 0;
}

static PyObject *edges_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PyObject *like, *src, *dst, *sources, *extent, *dim, *mode;
    if (!PyArg_UnpackTuple(arguments, "Edges", 7, 7, &like, &src, &dst, &sources, &extent, &dim, &mode))
        return NULL;
    Edges *self = (Edges *)PyType_GenericAlloc(type, 0);
    if (!self)
        return NULL;
    self->like = Py_NewRef(like);
    if (to_int32(dim, &self->axis) || start(self, src, dst, sources, extent, mode))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static int to_place(PyObject *value, int32_t *place) {
    if (to_int32(value, place))
        return -1;
    if (*place >= 0 && *place < PLACES)
        return 0;
    PyErr_Format(PyExc_ValueError, "there is no place %d", *place);
    return -1;
}

static PyObject *shape_in(Edges *self, int32_t place) {
    self->row.shape[self->axis] = self->sizes[place];
    return from_sizes(self->row.ndim, self->row.shape);
}

static PyObject *shape(Edges *self, PyObject *value) {
    int32_t place;
    return to_place(value, &place) ? NULL : shape_in(self, place);
}

static PyObject *take(const Edges *self, int32_t place, PyObject *array, int32_t axis) {
    if (!self->positions[place])
        return Py_NewRef(array);
    uint32_t flags = self->is_quiet && self->mode == IXV_CHECKED ? IXV_SKIP : self->mode;
    return lazy_take(array, axis, self->positions[place], self->prepared[place] ? 0 : flags);
}

static PyObject *read_rows(Edges *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t place, axis = self->axis;
    if ((count != 2 && (require_count(count, 3) || to_int32(arguments[2], &axis))) ||
        to_place(arguments[0], &place))
        return NULL;
    return take(self, place, arguments[1], axis);
}

/* PyTorch parses sizes a third sooner as separate arguments, and with no keyword. */
static PyObject *new_tensor(const Edges *self, PyObject *sizes, PyObject *dtype) {
    if (self->is_deterministic || IS_EMPTY(sizes))
        return CALL(hooks.unfilled, self->like, sizes, dtype);
    PyObject *keywords = dtype == self->dtype ? NULL : Py_BuildValue("{OO}", names.dtype, dtype);
    PyObject *method =
        keywords || dtype == self->dtype ? PyObject_GetAttr(self->like, names.new_empty) : NULL;
    PyObject *tensor = method ? PyObject_Call(method, sizes, keywords) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(keywords);
    return tensor;
}

/* Gives the tensor and its array. */
static PyObject *allocate(const Edges *self, PyObject *sizes, PyObject *dtype) {
    PyObject *tensor = new_tensor(self, sizes, dtype);
    PyObject *array = tensor && !PyList_Append(self->held, tensor) ? lazy_of(tensor, false, 0) : NULL;
    PyObject *both = array ? PyTuple_Pack(2, tensor, array) : NULL;
    Py_XDECREF(array);
    Py_XDECREF(tensor);
    return both;
}

static PyObject *empty(Edges *self, PyObject *const *arguments, Py_ssize_t count) {
    if (require_count(count, 2) || require_type(arguments[0], &PyTuple_Type))
        return NULL;
    return allocate(self, arguments[0], arguments[1]);
}

static int store(const Edges *self, PyObject *dst, int32_t op, PyObject *src, uint32_t flags) {
    if (require_type(dst, handle_type) || require_type(src, handle_type))
        return -1;
    Queue *queue = (Queue *)self->queue;
    ixv_error *error = write_to(QUEUE_POINTER(queue), POINTER_OF(dst), op, POINTER_OF(src), flags);
    if (!error || ixv.error_code(error) != IXV_ERROR_MEMORY)
        return check(error) ? -1 : queue_poll(queue);
    ixv.release(error);
    return drop(PyObject_CallFunction(hooks.write_with_room, "OOiOI", self->origins, dst, op, src, flags));
}

static int overwrite(const Edges *self, PyObject *dst, int32_t op, PyObject *src) {
    return store(self, dst, op, src,
                 FILLING | (op != ASSIGN && self->is_deterministic ? IXV_REPRODUCIBLE : 0));
}

static PyObject *fill(Edges *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t op;
    if (require_count(count, 3) || to_int32(arguments[1], &op) ||
        overwrite(self, arguments[0], op, arguments[2]))
        return NULL;
    return Py_NewRef(Py_None);
}

static PyObject *update(Edges *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t op;
    if (require_count(count, 3) || to_int32(arguments[1], &op) ||
        store(self, arguments[0], op, arguments[2], IXV_NEVER_DROP))
        return NULL;
    return Py_NewRef(Py_None);
}

static PyObject *reduce(Edges *self, PyObject *const *arguments, Py_ssize_t count) {
    int32_t place, op;
    if (require_count(count, 4) || to_place(arguments[0], &place) || to_int32(arguments[1], &op))
        return NULL;
    PyObject *sizes = shape_in(self, place);
    PyObject *result = sizes ? allocate(self, sizes, arguments[3]) : NULL;
    PyObject *dst = result ? take(self, place, PyTuple_GetItem(result, 1), self->axis) : NULL;
    if (!dst || overwrite(self, dst, self->positions[place] ? op : ASSIGN, arguments[2]))
        Py_CLEAR(result);
    self->is_quiet = true;
    Py_XDECREF(dst);
    Py_XDECREF(sizes);
    return result;
}

static PyMethodDef methods[] = {
    {"shape", (PyCFunction)shape, METH_O, NULL},
    FAST_FUNCTION("read", read_rows),
    FAST_FUNCTION("empty", empty),
    FAST_FUNCTION("fill", fill),
    FAST_FUNCTION("update", update),
    FAST_FUNCTION("reduce", reduce),
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, edges_new}, {Py_tp_dealloc, dealloc}, {Py_tp_members, members}, {Py_tp_methods, methods}, {0},
};

static PyType_Spec spec = {"ixview._native.EdgesBase", sizeof(Edges), 0,
                           Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};

int add_edges(PyObject *module) {
    return add_type(module, &spec, NULL) ? 0 : -1;
}
