/* ixview._native: what the Python package does at each call. _native.pyi describes what it exports.
 *
 * It does the common case itself, and calls the package's hooks for the rare ones and to word each error.
 * As in Python's own API, a function gives a new reference, and fails with NULL or -1 and an exception.
 * It avoids Py_RETURN_NONE, which some later headers define without the reference that Python 3.11 needs.
 *
 * It also runs with no GIL. A node never changes once another thread can see it, a queue is written only by
 * its thread, and a hook is never released. What else threads share has a lock. */
#ifndef NATIVE_H
#define NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include "ixview.h"

#include <stdbool.h>

#ifdef Py_GIL_DISABLED
#define LOCK_OBJECT(object) Py_BEGIN_CRITICAL_SECTION(object)
#define UNLOCK_OBJECT() Py_END_CRITICAL_SECTION()
#else
#define LOCK_OBJECT(object) {
#define UNLOCK_OBJECT() }
#endif

/* ---- module.c ---- */

/* clang-format off */
#define LIBRARY_FUNCTIONS(X) \
    X(array_data) X(array_device_type) X(array_dtype) X(array_kind) X(array_ndim) X(array_shape) \
    X(array_strides) X(assign) X(binary) X(broadcast) X(cast) X(dtype_size) X(error_code) X(fused_run) \
    X(literal) X(poll) X(poll_flag) X(queue_set_label) X(release) X(reshape) X(retain) X(sync) X(sync_ended) \
    X(unary) X(update) X(view) X(view_masked) X(where) X(wrap) X(wrap_owned)

/* The package's classes, functions and state. The module that defines one passes it to connect(). */
#define HOOKS(X) \
    X(Array) X(Error) X(Expression) X(Node) X(Parameter) X(Returned) X(Tensor) X(c_void_p) X(check) \
    X(distinct_watches) X(drop_repeats) X(forward_ad) X(from_expression) X(from_large_integer) \
    X(from_odd_ndarray) X(increment_versions) X(is_stale) X(join_origins) X(keep_description) X(label_of) \
    X(layout_of) X(local) X(mark_viewed) X(move_writes) X(open_blocks) X(open_queue) X(operate) \
    X(operate_reflected) X(passed_over) X(pointer_parameter) X(readers) X(recent) X(refuse) X(refuse_stale) \
    X(require_no_grad) X(require_plain_values) X(require_sign) X(require_tensor) X(run_statement) X(to_node) \
    X(to_source) X(torch_origins) X(view) TORCH_HOOKS(X)

/* Those of ixview.torch. */
#define TORCH_HOOKS(X) \
    X(Lazy) X(find_prepared) X(is_copy_on_write) X(is_deterministic) X(is_grad_enabled) X(is_inference_mode) \
    X(modes) X(note_capture) X(observers) X(prepared) X(refuse_in_block) X(set_eval_frame) X(unfilled) \
    X(write_with_room)

/* The attributes that it asks for. */
#define NAMES(X) \
    X(_current_level) X(_get) X(_node) X(_set) X(co_filename) X(data_ptr) X(device) X(dtype) X(f_back) \
    X(f_lasti) X(is_conj) X(is_neg) X(nbytes) X(new_empty) X(queues) X(requires_grad) X(stream) \
    X(untyped_storage)
/* clang-format on */

#define DECLARE_FUNCTION(name) __typeof__(ixv_##name) *(name);
#define DECLARE_OBJECT(name) PyObject *name; // NOLINT(bugprone-macro-parentheses)

extern struct Library { LIBRARY_FUNCTIONS(DECLARE_FUNCTION) } ixv;

extern struct Hooks { HOOKS(DECLARE_OBJECT) } hooks;

extern struct Names { NAMES(DECLARE_OBJECT) } names;

extern PyObject *empty_tuple;

#define CALL(function, ...) PyObject_CallFunctionObjArgs(function, __VA_ARGS__, NULL)
#define ASK(object, method) PyObject_CallMethodObjArgs(object, names.method, NULL)
#define FAST_FUNCTION(name, function) \
    { name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }

/* These three take over a call's result, which may be NULL. */
int drop(PyObject *result);
int drop_as_truth(PyObject *result);
int drop_as_integer(PyObject *result, long long *out);

/* Takes over the error, and raises it as ixview's exception. */
int check(ixv_error *error);

/* Takes over the error, and gives a Returned, or None for success. */
PyObject *returned(ixv_error *error);

int require_count(Py_ssize_t given, Py_ssize_t wanted);
int require_type(PyObject *value, PyTypeObject *type);
int to_int32(PyObject *value, int32_t *out);

/* Gives the length of a tuple of integers, of which it copies at most IXV_MAX_AXES. */
int32_t to_sizes(PyObject *tuple, int64_t *sizes);
PyObject *from_sizes(int32_t count, const int64_t *sizes);

/* A type's references are those in its table of members. */
int visit_members(PyObject *self, const PyMemberDef *members, visitproc visit, void *arg);
void clear_members(PyObject *self, const PyMemberDef *members);
void free_object(PyObject *self);
PyTypeObject *add_type(PyObject *module, PyType_Spec *spec, PyTypeObject *base);

/* ---- nodes.c ---- */

typedef struct Handle {
    PyObject ob_base;
    void *pointer;
} Handle;

/* _native.pyi says what the members are. */
typedef struct Node {
    PyObject ob_base;
    void *pointer;
    PyObject *callbacks, *origins, *owner, *parts, *tensors, *watches;
    PyObject *paired_indexing; /* or else NULL, and then a view by one index has the next two */
    int32_t axis;              /* or -1 */
    uint32_t view_flags, write_flags;
} Node;

/* The memory of an array, with strides in elements. */
typedef struct Layout {
    void *address;
    int32_t device; /* -1 for the CPU */
    int32_t dtype, ndim;
    int64_t shape[IXV_MAX_AXES], strides[IXV_MAX_AXES];
} Layout;

extern PyTypeObject *handle_type, *node_type;

#define IS_EMPTY(tuple) (Py_SIZE(tuple) == 0)
#define POINTER_OF(handle) (((Handle *)(handle))->pointer)
#define HANDLE_OUT(object) ((ixv_array **)&(object)->pointer)

int add_nodes(PyObject *module);
Node *node_blank(PyObject *origins, PyObject *owner);
Node *node_combine(int32_t op, Node *a, Node *b);
Node *node_take(Node *parent, int32_t axis, Node *index, uint32_t flags);

/* Sets a member of a new node. It takes over `value`, which may be NULL after a failure. */
int replace(PyObject **member, PyObject *value);

/* Takes over a node that a function has tried to fill, and gives it back unless that failed. */
Node *node_filled(Node *node, ixv_error *error);

/* Finds the memory that the node is, or is a view of. False if there is none, or it has no elements. */
bool node_region(const Node *node, Layout *region);
PyObject *region_tuple(const Layout *region);

/* ---- inputs.c ---- */

int add_inputs(PyObject *module);

/* Gives a node. It ignores its first argument, which lets it be a function of the module too. */
typedef PyObject *(*Reader)(PyObject *, PyObject *value);

/* NULL, with no exception, if the value's type has none yet. */
Reader reader_of(PyObject *value);
Node *as_node(PyObject *result);
int layout_from_tuple(PyObject *tuple, Layout *layout);

/* A node of memory that `keep` holds, for as long as an array or queued work needs it. */
Node *wrap_owned(const Layout *layout, uint32_t flags, PyObject *keep, PyObject *origins, PyObject *owner);

/* ---- tensors.c ---- */

int add_tensors(PyObject *module);

int tensor_layout(PyObject *tensor, Layout *layout);

/* Finds the layout too, and refuses a tensor whose storage does not hold its elements. */
PyObject *tensor_storage(PyObject *tensor, Layout *layout);
int require_usable(PyObject *tensors);

/* A subclass may only stand for memory, and then warns if it is asked for an address. */
bool is_plain_tensor(PyObject *tensor);

/* False, perhaps with an exception, for a tensor that DLPack's exchange API does not describe. */
bool exchange(PyObject *tensor, Layout *layout);

/* Whether it is a lazy conjugate or negation of what its memory holds. */
int has_other_values(PyObject *tensor, const Layout *layout);

/* Whether any tensor can have a tangent. */
int is_in_forward_mode(void);

/* Those of PyTorch's current stream on a GPU, or none for the CPU. */
PyObject *origins_of_device(int32_t device);

/* ---- watches.c ---- */

int add_watches(PyObject *module);
PyObject *watch_parts(PyObject *parts);
PyObject *watch_selection(Node *parent, PyObject *indices);

/* Of a tuple of watches or None, from the `first` on. */
int require_fresh(PyObject *watches, Py_ssize_t first);
int log_write(Node *dst, PyObject *code, long long instruction);

/* ---- queues.c ---- */

typedef struct Queue {
    PyObject ob_base;
    PyObject *handle, *keeper, *code, *labels;
    PyObject *number, *literal; /* the last number that a statement had for its source, and its node */
    long long instruction;
    char may_capture;                    /* its stream is a GPU's, and not the default one */
    const volatile uint32_t *fault_flag; /* NULL until it is first wanted */
} Queue;

extern PyTypeObject *queue_type;

#define QUEUE_POINTER(queue) ((ixv_queue *)POINTER_OF((queue)->handle))

int add_queues(PyObject *module);
Queue *queue_of(PyObject *origin);
int queue_label(Queue *queue);
int queue_poll(Queue *queue);

/* ---- statements.c, arrays.c and operators.c ---- */

enum { ASSIGN = 0 }; /* in place of an update's operator */

extern PyTypeObject *indexable_type;

int add_statements(PyObject *module);
int add_arrays(PyObject *module);
int add_operators(PyObject *module);
Node *node_of(PyObject *array);

/* An array of that class. It takes over the node, which may be NULL after a failure. */
PyObject *hold(PyObject *kind, Node *node, bool is_selected);

/* Gives `target`. */
PyObject *run_statement(int32_t op, PyObject *target, PyObject *value);

/* Only ixv_assign or ixv_update. */
ixv_error *write_to(ixv_queue *queue, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags);

/* ---- lazy.c, edges.c and routes.c, for ixview.torch ---- */

int add_lazy(PyObject *module);
int add_edges(PyObject *module);
int add_routes(PyObject *module);

/* With trailing axes until it has `ndim`. Unless the tensor is new, `is_checked` should test its storage. */
PyObject *lazy_of(PyObject *tensor, bool is_checked, int32_t ndim);
PyObject *lazy_take(PyObject *parent, int32_t axis, PyObject *index, uint32_t flags);

#endif
