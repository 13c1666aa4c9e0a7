/* Assignments and updates. */
#include "native.h"

/* Giving up the GIL takes as long as adding so many elements, and far longer if another thread takes it. */
enum { FEW_ELEMENTS = 256 };

/* Any other statement may compile a kernel, wait or take long, as one does that overwrites its whole parent.
 */
static bool is_short(const ixv_array *dst, const ixv_array *src) {
    int32_t kind = ixv.array_kind(src);
    return (kind == IXV_KIND_SCALAR || kind == IXV_KIND_MEMORY) && ixv.array_device_type(dst) == IXV_CPU &&
           ixv.array_ndim(dst) == 1 && ixv.array_shape(dst)[0] <= FEW_ELEMENTS;
}

ixv_error *write_to(ixv_queue *queue, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags) {
    PyThreadState *thread = !(flags & IXV_OVERWRITE) && is_short(dst, src) ? NULL : PyEval_SaveThread();
    ixv_error *error =
        op == ASSIGN ? ixv.assign(queue, dst, src, flags) : ixv.update(queue, dst, op, src, flags);
    if (thread)
        PyEval_RestoreThread(thread);
    return error;
}

/* Tells the watches, and autograd. */
static int note_write(Queue *queue, Node *dst) {
    if (log_write(dst, queue->code, queue->instruction))
        return -1;
    if (IS_EMPTY(dst->tensors) || PyTuple_GetItem(PyTuple_GetItem(dst->tensors, 0), 0) != dst->owner)
        return 0;
    PyObject *written = PyTuple_Pack(1, dst->owner);
    int status = written ? drop(CALL(hooks.increment_versions, written)) : -1;
    Py_XDECREF(written);
    return status;
}

static Node *to_source(PyObject *value, PyObject *target) {
    Reader reader = reader_of(value);
    if (reader) {
        Node *source = as_node(reader(NULL, value));
        if (source || !PyErr_ExceptionMatches(PyExc_OverflowError))
            return source;
        PyErr_Clear(); /* a large integer may yet serve as a float */
    }
    return as_node(CALL(hooks.to_source, value, target));
}

static bool is_number(PyObject *value) {
    return PyLong_CheckExact(value) || PyFloat_CheckExact(value);
}

/* A loop adds the same constant again and again. `queue` may be NULL. */
static Node *find_source(PyObject *value, PyObject *target, Queue *queue) {
    if (queue && queue->number == value)
        return (Node *)Py_NewRef(queue->literal);
    Node *source = to_source(value, target);
    /* What a large integer becomes depends on the target. */
    if (source && queue && is_number(value) &&
        (PyFloat_CheckExact(value) || ixv.array_dtype(source->pointer) == IXV_I64)) {
        PyObject *number = queue->number, *literal = queue->literal;
        queue->number = Py_NewRef(value);
        queue->literal = Py_NewRef((PyObject *)source);
        Py_XDECREF(number);
        Py_XDECREF(literal);
    }
    return source;
}

static bool is_unsigned(const Node *node) {
    int32_t dtype = ixv.array_dtype(node->pointer);
    return dtype == IXV_U8 || dtype == IXV_U16 || dtype == IXV_U32 || dtype == IXV_U64;
}

/* A write goes to the parent, whatever that holds, so of the destination only the indices must be unchanged.
 */
static int require_operands(Node *dst, int32_t op, Node *src, PyObject *value) {
    if (op != ASSIGN && !is_number(value) && is_unsigned(dst) &&
        drop(PyObject_CallFunction(hooks.require_sign, "OiO", dst, op, src)))
        return -1;
    bool is_refused = require_fresh(dst->watches, 1) || require_fresh(src->watches, 0) ||
                      require_usable(dst->tensors) || require_usable(src->tensors);
    return is_refused ? -1 : 0;
}

/* Whether a statement, as far as its destination goes, only has to be queued on one stream. */
static bool is_simple(const Node *dst) {
    return Py_SIZE(dst->origins) <= 1 && IS_EMPTY(dst->callbacks) && !PySet_Size(hooks.open_blocks);
}

static bool stays_simple(const Node *dst, const Node *src) {
    bool has_one_stream = IS_EMPTY(dst->origins) || IS_EMPTY(src->origins) || src->origins == dst->origins;
    return has_one_stream && IS_EMPTY(src->callbacks);
}

static int run_in_python(Node *dst, int32_t op, Node *src) {
    return drop(PyObject_CallFunction(hooks.run_statement, "OiO", dst, op, src));
}

static int run_on(Queue *queue, Node *dst, int32_t op, Node *src) {
    if (queue_label(queue))
        return -1;
    ixv_error *error = write_to(QUEUE_POINTER(queue), dst->pointer, op, src->pointer, dst->write_flags);
    if (!error)
        return note_write(queue, dst) ? -1 : queue_poll(queue);
    if (IS_EMPTY(dst->origins) || ixv.error_code(error) != IXV_ERROR_MEMORY)
        return drop(PyObject_CallFunction(hooks.refuse, "NO", returned(error), dst->owner));
    ixv.release(error);
    return run_in_python(dst, op, src); /* which makes room */
}

/* `queue` is NULL unless the destination is simple. */
static int run(Queue *queue, PyObject *target, Node *dst, int32_t op, PyObject *value) {
    Node *src = find_source(value, target, queue);
    int status = !src || require_operands(dst, op, src, value) ? -1
                 : queue && stays_simple(dst, src)             ? run_on(queue, dst, op, src)
                                                               : run_in_python(dst, op, src);
    Py_XDECREF((PyObject *)src);
    return status;
}

/* Never NotImplemented: Python would fall back on the plain operator, and rebind the name without writing. */
PyObject *run_statement(int32_t op, PyObject *target, PyObject *value) {
    Node *dst = node_of(target);
    if (!dst)
        return NULL;
    bool wants_queue = is_simple(dst);
    Queue *queue =
        wants_queue ? queue_of(IS_EMPTY(dst->origins) ? Py_None : PyTuple_GetItem(dst->origins, 0)) : NULL;
    bool has_run = (queue || !wants_queue) && !run(queue, target, dst, op, value);
    Py_XDECREF((PyObject *)queue);
    Py_DECREF(dst);
    return has_run ? Py_NewRef(target) : NULL;
}

static PyObject *statement(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    int32_t op;
    if (require_count(count, 3) || to_int32(arguments[0], &op))
        return NULL;
    return run_statement(op, arguments[1], arguments[2]);
}

static int to_pointer(PyObject *handle, void **pointer) {
    if (require_type(handle, handle_type))
        return -1;
    *pointer = POINTER_OF(handle);
    return 0;
}

static PyObject *write_function(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    void *queue, *dst, *src;
    int32_t op, flags;
    if (require_count(count, 5) || to_pointer(arguments[0], &queue) || to_pointer(arguments[1], &dst) ||
        to_int32(arguments[2], &op) || to_pointer(arguments[3], &src) || to_int32(arguments[4], &flags))
        return NULL;
    return returned(write_to(queue, dst, op, src, (uint32_t)flags));
}

static PyObject *run_block(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    void *queue, *block;
    if (require_count(count, 2) || to_pointer(arguments[0], &queue) || to_pointer(arguments[1], &block))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    ixv_error *error = ixv.fused_run(queue, block);
    PyEval_RestoreThread(thread);
    return returned(error);
}

static PyObject *note_write_function(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                     Py_ssize_t count) {
    if (require_count(count, 2) || require_type(arguments[0], queue_type) ||
        require_type(arguments[1], node_type))
        return NULL;
    return note_write((Queue *)arguments[0], (Node *)arguments[1]) ? NULL : Py_NewRef(Py_None);
}

static PyObject *increment_versions(PyObject *Py_UNUSED(module), PyObject *tensors) {
    return CALL(hooks.increment_versions, tensors);
}

static PyMethodDef functions[] = {
    {"increment_versions", increment_versions, METH_O, NULL},
    FAST_FUNCTION("statement", statement),
    FAST_FUNCTION("write", write_function),
    FAST_FUNCTION("run_block", run_block),
    FAST_FUNCTION("note_write", note_write_function),
    {0},
};

int add_statements(PyObject *module) {
    return PyModule_AddIntMacro(module, ASSIGN) ? -1 : PyModule_AddFunctions(module, functions);
}
