/* Finding the thread's queue for a stream, labelling what goes on it, and reading its faults. */
#include "native.h"

PyTypeObject *queue_type;

/* They are cleared in this order, so the stream's keeper outlives the handle. */
static PyMemberDef queue_members[] = {
    {"handle", T_OBJECT_EX, offsetof(Queue, handle), READONLY, NULL},
    {"keeper", T_OBJECT, offsetof(Queue, keeper), 0, NULL},
    {"may_capture", T_BOOL, offsetof(Queue, may_capture), 0, NULL},
    {"_code", T_OBJECT_EX, offsetof(Queue, code), READONLY, NULL},
    {"_number", T_OBJECT, offsetof(Queue, number), READONLY, NULL},
    {"_literal", T_OBJECT, offsetof(Queue, literal), READONLY, NULL},
    {"_labels", T_OBJECT_EX, offsetof(Queue, labels), READONLY, NULL},
    {0},
};

static PyObject *queue_new(PyTypeObject *type, PyObject *Py_UNUSED(arguments),
                           PyObject *Py_UNUSED(keywords)) {
    Queue *queue = (Queue *)PyType_GenericAlloc(type, 0);
    if (!queue)
        return NULL;
    queue->code = Py_NewRef(Py_None);
    queue->handle = PyType_GenericAlloc(handle_type, 0);
    queue->labels = queue->handle ? PyDict_New() : NULL;
    if (!queue->labels)
        Py_CLEAR(queue);
    return (PyObject *)queue;
}

static int queue_traverse(PyObject *self, visitproc visit, void *arg) {
    return visit_members(self, queue_members, visit, arg);
}

static void queue_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    clear_members(self, queue_members);
    free_object(self);
}

static PyObject *key_of(PyObject *origin) {
    if (origin == Py_None)
        return Py_NewRef(Py_None);
    PyObject *device = PyObject_GetAttr(origin, names.device);
    PyObject *stream = device ? ASK(origin, stream) : NULL;
    PyObject *key = stream ? PyTuple_Pack(2, device, stream) : NULL;
    Py_XDECREF(stream);
    Py_XDECREF(device);
    return key;
}

Queue *queue_of(PyObject *origin) {
    PyObject *key = key_of(origin);
    PyObject *queues = key ? PyObject_GetAttr(hooks.local, names.queues) : NULL;
    PyObject *queue = queues ? Py_XNewRef(PyDict_GetItem(queues, key)) : NULL;
    if (queues && !queue)
        queue = CALL(hooks.open_queue, key, origin);
    Py_XDECREF(queues);
    Py_XDECREF(key);
    return (Queue *)queue;
}

static int is_passed_over(PyObject *code) {
    PyObject *file = PyObject_GetAttr(code, names.co_filename);
    int is_found = file ? 0 : -1;
    PyObject *folders = hooks.passed_over;
    for (Py_ssize_t k = 0; !is_found && k < Py_SIZE(folders); ++k)
        is_found = (int)PyUnicode_Tailmatch(file, PyTuple_GetItem(folders, k), 0, PY_SSIZE_T_MAX, -1);
    Py_XDECREF(file);
    return is_found;
}

/* The nearest frame that is not ours, or None if no Python code is running. `known` is a user's code. */
static PyObject *users_frame(PyObject *known) {
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    if (!frame)
        return Py_NewRef(Py_None);
    for (Py_INCREF(frame);;) {
        PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
        int is_ours = code == known ? 0 : is_passed_over(code);
        Py_DECREF(code);
        if (!is_ours)
            return frame;
        PyObject *caller = is_ours < 0 ? NULL : PyObject_GetAttr(frame, names.f_back);
        if (caller == Py_None) {
            Py_DECREF(caller);
            return frame;
        }
        Py_DECREF(frame);
        frame = caller;
        if (!frame)
            return NULL;
    }
}

/* Gives (code, text). They are kept by instruction, since a line number is slow to find. */
static PyObject *find_label(Queue *queue, PyObject *frame, PyObject *code, PyObject *instruction) {
    PyObject *known = PyDict_GetItem(queue->labels, instruction);
    if (known && PyTuple_GetItem(known, 0) == code)
        return Py_NewRef(known);
    PyObject *label = Py_BuildValue("ON", code, CALL(hooks.label_of, frame));
    if (label && PyDict_SetItem(queue->labels, instruction, label))
        Py_CLEAR(label);
    return label;
}

static int set_label(Queue *queue, const char *text, PyObject *code, long long instruction) {
    if (check(ixv.queue_set_label(QUEUE_POINTER(queue), text)))
        return -1;
    PyObject *old = queue->code;
    queue->code = Py_NewRef(code);
    queue->instruction = instruction;
    Py_DECREF(old);
    return 0;
}

static int label_at(Queue *queue, PyObject *frame) {
    PyObject *instruction = PyObject_GetAttr(frame, names.f_lasti);
    if (!instruction)
        return -1;
    PyObject *code = (PyObject *)PyFrame_GetCode((PyFrameObject *)frame);
    long long offset = PyLong_AsLongLong(instruction);
    int status = 0;
    if (code != queue->code || offset != queue->instruction) {
        PyObject *label = find_label(queue, frame, code, instruction);
        const char *text = label ? PyBytes_AsString(PyTuple_GetItem(label, 1)) : NULL;
        status = text ? set_label(queue, text, code, offset) : -1;
        Py_XDECREF(label);
    }
    Py_DECREF(code);
    Py_DECREF(instruction);
    return status;
}

int queue_label(Queue *queue) {
    PyObject *frame = users_frame(queue->code);
    if (!frame)
        return -1;
    int status = frame == Py_None ? set_label(queue, NULL, Py_None, 0) : label_at(queue, frame);
    Py_DECREF(frame);
    return status;
}

static int is_faulted(Queue *queue) {
    const uint32_t *flag;
    if (!queue->fault_flag) {
        if (check(ixv.poll_flag(QUEUE_POINTER(queue), &flag)))
            return -1;
        queue->fault_flag = flag;
    }
    return *queue->fault_flag != 0;
}

static int wait_for(Queue *queue, ixv_error *(*function)(ixv_queue *)) {
    PyThreadState *thread = PyEval_SaveThread();
    ixv_error *error = function(QUEUE_POINTER(queue));
    PyEval_RestoreThread(thread);
    return check(error);
}

int queue_poll(Queue *queue) {
    int has_fault = is_faulted(queue);
    return has_fault > 0 ? wait_for(queue, ixv.poll) : has_fault;
}

static PyObject *queue_faulted(Queue *self, void *Py_UNUSED(closure)) {
    int has_fault = is_faulted(self);
    return has_fault < 0 ? NULL : PyBool_FromLong(has_fault);
}

static PyObject *label_method(Queue *self, PyObject *Py_UNUSED(arguments)) {
    return queue_label(self) ? NULL : Py_NewRef(Py_None);
}

static PyObject *poll_method(Queue *self, PyObject *Py_UNUSED(arguments)) {
    return queue_poll(self) ? NULL : Py_NewRef(Py_None);
}

static PyObject *sync_method(Queue *self, PyObject *Py_UNUSED(arguments)) {
    return wait_for(self, ixv.sync) ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef queue_methods[] = {
    {"label", (PyCFunction)label_method, METH_NOARGS, NULL},
    {"poll", (PyCFunction)poll_method, METH_NOARGS, NULL},
    {"sync", (PyCFunction)sync_method, METH_NOARGS, NULL},
    {0},
};

static PyGetSetDef queue_properties[] = {{"faulted", (getter)queue_faulted, NULL, NULL, NULL}, {0}};

static PyType_Slot queue_slots[] = {
    {Py_tp_new, queue_new},
    {Py_tp_dealloc, queue_dealloc},
    {Py_tp_traverse, queue_traverse},
    {Py_tp_members, queue_members},
    {Py_tp_methods, queue_methods},
    {Py_tp_getset, queue_properties},
    {0},
};

static PyType_Spec queue_spec = {"ixview._native.QueueBase", sizeof(Queue), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, queue_slots};

static PyObject *queue_of_function(PyObject *Py_UNUSED(module), PyObject *origin) {
    return (PyObject *)queue_of(origin);
}

static PyObject *users_frame_function(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return users_frame(Py_None);
}

static PyObject *sync_ended(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    PyThreadState *thread = PyEval_SaveThread();
    ixv_error *error = ixv.sync_ended();
    PyEval_RestoreThread(thread);
    return check(error) ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"sync_ended", sync_ended, METH_NOARGS, NULL},
    {"queue_of", queue_of_function, METH_O, NULL},
    {"users_frame", users_frame_function, METH_NOARGS, NULL},
    {0},
};

int add_queues(PyObject *module) {
    queue_type = add_type(module, &queue_spec, NULL);
    return queue_type ? PyModule_AddFunctions(module, functions) : -1;
}
