/* The watches of lazy results, and the latest writes. _watches.py says what they are for, and searches them.
 *
 * A write waits here until a search needs it. Usually the last watch ends first, and then it is forgotten. */
#include "native.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_WAITING = 32, MANY_WATCHES = 256 };

typedef struct Watch {
    PyObject ob_base;
    PyObject *array, *spoiled_by;
    long long time, written_through;
    struct Watch *next, *previous;
#ifdef Py_GIL_DISABLED
    PyObject *weak; /* the list still has a watch that another thread has begun to release */
#endif
} Watch;

typedef struct Write {
    Layout region;
    long long time, instruction;
    PyObject *code;
} Write;

static PyTypeObject *watch_type;
static _Thread_local long long thread_time; /* of this thread's last logged write */

/* These change only under the lock, where no Python code may run. */
static Watch *newest_watch;
static _Atomic Py_ssize_t watch_count;
static _Atomic long long clock_time; /* counts the logged writes */
static Write waiting[MAX_WAITING];
static int waiting_count;

#ifdef Py_GIL_DISABLED
static PyMutex mutex;
#define LOCK() PyMutex_Lock(&mutex)
#define UNLOCK() PyMutex_Unlock(&mutex)
#define WATCH_FLAGS Py_TPFLAGS_MANAGED_WEAKREF

static int start_listing(Watch *watch) {
    return (watch->weak = PyWeakref_NewRef((PyObject *)watch, NULL)) ? 0 : -1;
}

static PyObject *listed(Watch *watch) {
    PyObject *object = NULL;
    return watch->weak && PyWeakref_GetRef(watch->weak, &object) > 0 ? object : NULL;
}

static void end_listing(Watch *watch) {
    PyObject_ClearWeakRefs((PyObject *)watch);
    Py_XDECREF(watch->weak);
}
#else
#define LOCK() ((void)0)
#define UNLOCK() ((void)0)
#define WATCH_FLAGS 0
#define start_listing(watch) 0
#define listed(watch) Py_NewRef((PyObject *)(watch))
#define end_listing(watch) ((void)0)
#endif

static void forget_writes(long long until) {
    PyObject *codes[MAX_WAITING];
    int count = 0;
    LOCK();
    for (; count < waiting_count && waiting[count].time <= until; ++count)
        codes[count] = waiting[count].code;
    waiting_count -= count;
    memmove(waiting, waiting + count, (size_t)waiting_count * sizeof *waiting);
    UNLOCK();
    while (count--)
        Py_DECREF(codes[count]);
}

static PyMemberDef watch_members[] = {
    {"array", T_OBJECT, offsetof(Watch, array), READONLY, NULL},
    {"spoiled_by", T_OBJECT, offsetof(Watch, spoiled_by), 0, NULL},
    {"time", T_LONGLONG, offsetof(Watch, time), 0, NULL},
    {0},
};

static PyObject *watch_on(PyObject *array) {
    Watch *watch = (Watch *)PyType_GenericAlloc(watch_type, 0);
    if (!watch)
        return NULL;
    watch->array = Py_NewRef(array);
    watch->written_through = -1;
    int status = start_listing(watch);
    LOCK();
    watch->time = clock_time;
    watch->next = newest_watch;
    if (newest_watch)
        newest_watch->previous = watch;
    newest_watch = watch;
    ++watch_count;
    UNLOCK();
    if (status)
        Py_CLEAR(watch);
    return (PyObject *)watch;
}

static PyObject *watch_new(PyTypeObject *Py_UNUSED(type), PyObject *arguments,
                           PyObject *Py_UNUSED(keywords)) {
    PyObject *array;
    return PyArg_ParseTuple(arguments, "O", &array) ? watch_on(array) : NULL;
}

static int watch_traverse(PyObject *self, visitproc visit, void *arg) {
    return visit_members(self, watch_members, visit, arg);
}

static int watch_clear(PyObject *self) {
    clear_members(self, watch_members);
    return 0;
}

static void watch_dealloc(Watch *self) {
    PyObject_GC_UnTrack(self);
    LOCK();
    *(self->previous ? &self->previous->next : &newest_watch) = self->next;
    if (self->next)
        self->next->previous = self->previous;
    long long unwatched_until = --watch_count ? 0 : clock_time;
    UNLOCK();
    end_listing(self);
    if (unwatched_until)
        forget_writes(unwatched_until);
    clear_members((PyObject *)self, watch_members);
    free_object((PyObject *)self);
}

static PyType_Slot watch_slots[] = {
    {Py_tp_new, watch_new},     {Py_tp_dealloc, watch_dealloc}, {Py_tp_traverse, watch_traverse},
    {Py_tp_clear, watch_clear}, {Py_tp_members, watch_members}, {0},
};

static PyType_Spec watch_spec = {"ixview._native.Watch", sizeof(Watch), 0,
                                 Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | WATCH_FLAGS, watch_slots};

/* Takes over a watch, which may be NULL after a failure. */
static PyObject *as_tuple(PyObject *watch) {
    PyObject *tuple = watch ? PyTuple_Pack(1, watch) : NULL;
    Py_XDECREF(watch);
    return tuple;
}

/* Takes over `watches`, which may be NULL, and adds those of a lazy result of the parts. */
static PyObject *add_parts(PyObject *watches, PyObject *parts) {
    for (Py_ssize_t k = 0; watches && k < Py_SIZE(parts); ++k) {
        Node *part = (Node *)PyTuple_GetItem(parts, k);
        PyObject *more =
            part->watches == Py_None ? as_tuple(watch_on((PyObject *)part)) : Py_NewRef(part->watches);
        PyObject *both = more ? PySequence_Concat(watches, more) : NULL;
        Py_XDECREF(more);
        Py_DECREF(watches);
        watches = both;
    }
    if (!watches || Py_SIZE(watches) <= MANY_WATCHES)
        return watches;
    return PyObject_CallFunction(hooks.distinct_watches, "(N)", watches);
}

PyObject *watch_parts(PyObject *parts) {
    return add_parts(Py_NewRef(empty_tuple), parts);
}

static bool has_watches(const Node *node) {
    return node->watches != Py_None && !IS_EMPTY(node->watches);
}

PyObject *watch_selection(Node *parent, PyObject *indices) {
    PyObject *watched = parent->watches == Py_None ? (PyObject *)parent : Py_None;
    return add_parts(has_watches(parent) ? Py_NewRef(parent->watches) : as_tuple(watch_on(watched)), indices);
}

int require_fresh(PyObject *watches, Py_ssize_t first) {
    int status = 0;
    if (watches == Py_None || Py_SIZE(watches) <= first)
        return 0;
    Py_INCREF(watches);
    for (Py_ssize_t k = first; !status && k < Py_SIZE(watches); ++k) {
        Watch *watch = (Watch *)PyTuple_GetItem(watches, k);
        if (watch->time != clock_time)
            status = drop(CALL(hooks.refuse_stale, watch));
    }
    Py_DECREF(watches);
    return status;
}

/* False if there is no room. */
static bool add_write(const Node *dst, PyObject *code, long long instruction) {
    LOCK();
    bool has_room = waiting_count < MAX_WAITING;
    Write *write = &waiting[waiting_count];
    if (has_room)
        thread_time = ++clock_time;
    if (has_room && node_region(dst, &write->region)) {
        write->time = thread_time;
        write->code = Py_NewRef(code);
        write->instruction = instruction;
        ++waiting_count;
    }
    UNLOCK();
    return has_room;
}

int log_write(Node *dst, PyObject *code, long long instruction) {
    if (!watch_count)
        return 0;
    Watch *parent = has_watches(dst) ? (Watch *)Py_NewRef(PyTuple_GetItem(dst->watches, 0)) : NULL;
    bool is_doubtful = parent && parent->time < thread_time && thread_time != parent->written_through;
    int is_stale = is_doubtful ? drop_as_truth(CALL(hooks.is_stale, parent)) : 0;
    while (is_stale >= 0 && !add_write(dst, code, instruction))
        is_stale = drop(PyObject_CallNoArgs(hooks.move_writes)) ? -1 : is_stale;
    if (parent && !is_stale)
        parent->written_through = thread_time;
    Py_XDECREF((PyObject *)parent);
    return is_stale < 0 ? -1 : 0;
}

/* Gives a tuple. */
static PyObject *to_nodes(PyObject *sequence) {
    PyObject *nodes = PySequence_Tuple(sequence);
    for (Py_ssize_t k = 0; nodes && k < Py_SIZE(nodes); ++k)
        if (require_type(PyTuple_GetItem(nodes, k), node_type))
            Py_CLEAR(nodes);
    return nodes;
}

static PyObject *watch_function(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    PyObject *parts = count == 1 || !require_count(count, 2) ? to_nodes(arguments[0]) : NULL;
    PyObject *watches =
        parts ? add_parts(PySequence_Tuple(count == 2 ? arguments[1] : empty_tuple), parts) : NULL;
    Py_XDECREF(parts);
    return watches;
}

static PyObject *watch_selection_function(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                          Py_ssize_t count) {
    if (require_count(count, 2) || require_type(arguments[0], node_type))
        return NULL;
    PyObject *indices = to_nodes(arguments[1]);
    PyObject *watches = indices ? watch_selection((Node *)arguments[0], indices) : NULL;
    Py_XDECREF(indices);
    return watches;
}

static PyObject *require_fresh_function(PyObject *Py_UNUSED(module), PyObject *watches) {
    if (watches != Py_None && require_type(watches, &PyTuple_Type))
        return NULL;
    return require_fresh(watches, 0) ? NULL : Py_NewRef(Py_None);
}

static PyObject *log_write_function(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *dst, *code;
    long long instruction;
    if (!PyArg_ParseTuple(arguments, "O!OL", node_type, &dst, &code, &instruction))
        return NULL;
    return log_write((Node *)dst, code, instruction) ? NULL : Py_NewRef(Py_None);
}

static PyObject *was_just_written(PyObject *Py_UNUSED(module), PyObject *watch) {
    return require_type(watch, watch_type)
               ? NULL
               : PyBool_FromLong(((Watch *)watch)->written_through == thread_time);
}

static PyObject *tick(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    LOCK();
    thread_time = ++clock_time;
    UNLOCK();
    return PyLong_FromLongLong(thread_time);
}

static PyObject *count_watches(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    return PyLong_FromSsize_t(watch_count);
}

static PyObject *all_watches(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    PyObject *list = PyList_New(0);
    PyObject *refused = NULL;
    LOCK();
    for (Watch *watch = newest_watch; list && watch && !refused; watch = watch->next) {
        PyObject *item = listed(watch);
        if (item && PyList_Append(list, item))
            refused = item;
        else
            Py_XDECREF(item); /* which the list holds */
    }
    UNLOCK();
    if (refused)
        Py_CLEAR(list);
    Py_XDECREF(refused);
    return list;
}

/* From a copy, since making a tuple may collect the last watch. */
static PyObject *waiting_writes(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
    Write writes[MAX_WAITING];
    LOCK();
    int count = waiting_count;
    long long now = clock_time;
    for (int k = 0; k < count; ++k) {
        writes[k] = waiting[k];
        Py_INCREF(writes[k].code);
    }
    UNLOCK();
    PyObject *list = PyList_New(count);
    for (int k = 0; k < count; ++k) {
        const Write *write = &writes[k];
        PyObject *item = list ? Py_BuildValue("N(LOL)", region_tuple(&write->region), write->time,
                                              write->code, write->instruction)
                              : NULL;
        if (!item || PyList_SetItem(list, k, item))
            Py_CLEAR(list);
        Py_DECREF(write->code);
    }
    return Py_BuildValue("LN", now, list);
}

static PyObject *forget_writes_function(PyObject *Py_UNUSED(module), PyObject *time) {
    long long until;
    if (drop_as_integer(Py_NewRef(time), &until))
        return NULL;
    forget_writes(until);
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    FAST_FUNCTION("watch", watch_function),
    FAST_FUNCTION("watch_selection", watch_selection_function),
    {"require_fresh", require_fresh_function, METH_O, NULL},
    {"log_write", log_write_function, METH_VARARGS, NULL},
    {"was_just_written", was_just_written, METH_O, NULL},
    {"tick", tick, METH_NOARGS, NULL},
    {"count_watches", count_watches, METH_NOARGS, NULL},
    {"all_watches", all_watches, METH_NOARGS, NULL},
    {"waiting_writes", waiting_writes, METH_NOARGS, NULL},
    {"forget_writes", forget_writes_function, METH_O, NULL},
    {0},
};

int add_watches(PyObject *module) {
    watch_type = add_type(module, &watch_spec, NULL);
    return watch_type ? PyModule_AddFunctions(module, functions) : -1;
}
