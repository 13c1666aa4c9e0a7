/* The module, its links to the library and the package, and what its types share. */
#include "native.h"

#include <dlfcn.h>

struct Library ixv;
struct Hooks hooks;
struct Names names;
PyObject *empty_tuple;

int drop(PyObject *result) {
    Py_XDECREF(result);
    return result ? 0 : -1;
}

int drop_as_truth(PyObject *result) {
    int truth = result ? PyObject_IsTrue(result) : -1;
    Py_XDECREF(result);
    return truth;
}

int drop_as_integer(PyObject *result, long long *out) {
    *out = result ? PyLong_AsLongLong(result) : -1;
    Py_XDECREF(result);
    return *out == -1 && PyErr_Occurred() ? -1 : 0;
}

PyObject *returned(ixv_error *error) {
    return error ? PyObject_CallFunction(hooks.Returned, "N", PyLong_FromVoidPtr(error)) : Py_NewRef(Py_None);
}

int check(ixv_error *error) {
    return error ? drop(PyObject_CallFunction(hooks.check, "N", returned(error))) : 0;
}

int require_count(Py_ssize_t given, Py_ssize_t wanted) {
    if (given == wanted)
        return 0;
    PyErr_Format(PyExc_TypeError, "expected %zd arguments, but got %zd", wanted, given);
    return -1;
}

int require_type(PyObject *value, PyTypeObject *type) {
    if (PyObject_TypeCheck(value, type))
        return 0;
    PyErr_Format(PyExc_TypeError, "expected %R, but got %R", type, Py_TYPE(value));
    return -1;
}

int to_int32(PyObject *value, int32_t *out) {
    long long number;
    if (drop_as_integer(Py_NewRef(value), &number))
        return -1;
    *out = (int32_t)number;
    if (*out == number)
        return 0;
    PyErr_Format(PyExc_OverflowError, "%lld does not fit in 32 bits", number);
    return -1;
}

int32_t to_sizes(PyObject *tuple, int64_t *sizes) {
    Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t k = 0; k < count && k < IXV_MAX_AXES; ++k) {
        sizes[k] = PyLong_AsLongLong(PyTuple_GetItem(tuple, k));
        if (sizes[k] == -1 && PyErr_Occurred())
            return -1;
    }
    return count < INT32_MAX ? (int32_t)count : INT32_MAX;
}

PyObject *from_sizes(int32_t count, const int64_t *sizes) {
    PyObject *tuple = PyTuple_New(count);
    for (int32_t k = 0; tuple && k < count; ++k) {
        PyObject *size = PyLong_FromLongLong(sizes[k]);
        if (!size || PyTuple_SetItem(tuple, k, size))
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject **reference_at(PyObject *self, const PyMemberDef *member) {
    bool is_object = member->type == T_OBJECT || member->type == T_OBJECT_EX;
    return is_object ? (PyObject **)((char *)self + member->offset) : NULL;
}

int visit_members(PyObject *self, const PyMemberDef *members, visitproc visit, void *arg) {
    for (; members->name; ++members) {
        PyObject **reference = reference_at(self, members);
        if (reference)
            Py_VISIT(*reference);
    }
    Py_VISIT(Py_TYPE(self));
    return 0;
}

void clear_members(PyObject *self, const PyMemberDef *members) {
    for (; members->name; ++members) {
        PyObject **reference = reference_at(self, members);
        if (reference)
            Py_CLEAR(*reference);
    }
}

void free_object(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    ((freefunc)PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF(type);
}

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpecWithBases(spec, (PyObject *)base);
    return type && !PyModule_AddType(module, type) ? type : NULL;
}

static PyObject *load(PyObject *Py_UNUSED(module), PyObject *address) {
    void *library = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred())
        return NULL;
#define FIND(name)                           \
    ixv.name = dlsym(library, "ixv_" #name); \
    if (!ixv.name)                           \
        return PyErr_Format(PyExc_AttributeError, "undefined symbol: ixv_" #name);
    LIBRARY_FUNCTIONS(FIND)
    return Py_NewRef(Py_None);
}

/* A hook that is replaced is never released, since another thread may be calling it. */
static PyObject *connect_hooks(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments), PyObject *given) {
    Py_ssize_t known = 0;
    PyObject *hook;
#define CONNECT(name)                                         \
    hook = given ? PyDict_GetItemString(given, #name) : NULL; \
    hooks.name = hook ? Py_NewRef(hook) : hooks.name;         \
    known += hook != NULL;
    HOOKS(CONNECT)
    if (given && known != PyDict_Size(given))
        return PyErr_Format(PyExc_TypeError, "not all of these are hooks: %R", given);
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"load", load, METH_O, NULL},
    {"connect", (PyCFunction)(void (*)(void))connect_hooks, METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "ixview._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
#define UNSET(name) hooks.name = Py_NewRef(Py_None);
    HOOKS(UNSET)
#define INTERN(name) names.name = PyUnicode_InternFromString(#name);
    NAMES(INTERN)
    empty_tuple = PyTuple_New(0);
    PyObject *module = PyErr_Occurred() ? NULL : PyModule_Create(&definition);
#ifdef Py_GIL_DISABLED
    if (module && PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED))
        Py_CLEAR(module);
#endif
    if (module && (add_nodes(module) || add_inputs(module) || add_tensors(module) || add_watches(module) ||
                   add_queues(module) || add_statements(module) || add_arrays(module) ||
                   add_operators(module) || add_lazy(module) || add_edges(module) || add_routes(module)))
        Py_CLEAR(module);
    return module;
}
