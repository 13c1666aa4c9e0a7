/* The arithmetic operators of arrays and columns, and Array's in-place ones. The hooks take all but the
 * commonest operands. */
#include "native.h"

static PyTypeObject *operand_type;

/* Takes over a new expression, which may be NULL after a failure. */
static PyObject *from_expression(Node *node) {
    if (node && (!ixv.array_ndim(node->pointer) || PySet_Size(hooks.open_blocks)))
        return PyObject_CallFunction(hooks.from_expression, "N", node);
    if (node && replace(&node->watches, watch_parts(node->parts)))
        Py_CLEAR(node);
    return hold(hooks.Expression, node, false);
}

static PyObject *operate(int32_t op, PyObject *left, PyObject *right) {
    if (!PyObject_TypeCheck(left, operand_type))
        return PyObject_CallFunction(hooks.operate_reflected, "iOO", op, right, left);
    Reader reader = PyLong_CheckExact(right) ? NULL : reader_of(right); /* a large one may serve as a float */
    if (!reader)
        return PyObject_CallFunction(hooks.operate, "iOO", op, left, right);
    Node *b = as_node(reader(NULL, right)), *a = b ? node_of(left) : NULL;
    PyObject *result = a ? from_expression(node_combine(op, a, b)) : NULL;
    Py_XDECREF((PyObject *)a);
    Py_XDECREF((PyObject *)b);
    return result;
}

/* clang-format off */
#define OPERATORS(X) \
    X(add, IXV_ADD) X(subtract, IXV_SUBTRACT) X(multiply, IXV_MULTIPLY) X(true_divide, IXV_DIVIDE) \
    X(floor_divide, IXV_FLOOR_DIVIDE) X(remainder, IXV_FLOOR_REMAINDER) X(lshift, IXV_SHIFT_LEFT) \
    X(rshift, IXV_SHIFT_RIGHT) X(xor, IXV_XOR) X(and, IXV_AND) X(or, IXV_OR)
/* clang-format on */

#define DEFINE_OPERATOR(name, op)                                      \
    static PyObject *operate_##name(PyObject *left, PyObject *right) { \
        return operate(op, left, right);                               \
    }                                                                  \
    static PyObject *update_##name(PyObject *self, PyObject *value) {  \
        return run_statement(op, self, value);                         \
    }
#define OPERATOR_SLOT(name, op) {Py_nb_##name, operate_##name},
#define UPDATE_SLOT(name, op) {Py_nb_inplace_##name, update_##name},

OPERATORS(DEFINE_OPERATOR)

static PyObject *operate_power(PyObject *left, PyObject *right, PyObject *modulus) {
    return modulus == Py_None ? operate(IXV_POWER, left, right) : Py_NewRef(Py_NotImplemented);
}

static PyObject *update_power(PyObject *self, PyObject *value, PyObject *Py_UNUSED(modulus)) {
    return run_statement(IXV_POWER, self, value);
}

static PyType_Slot operand_slots[] = {{Py_nb_power, operate_power}, OPERATORS(OPERATOR_SLOT){0}};

static PyType_Slot array_slots[] = {{Py_nb_inplace_power, update_power}, OPERATORS(UPDATE_SLOT){0}};

static PyType_Spec operand_spec = {"ixview._native.Operand", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                                   operand_slots};

static PyType_Spec array_spec = {"ixview._native.ArrayBase", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                                 array_slots};

int add_operators(PyObject *module) {
    operand_type = add_type(module, &operand_spec, NULL);
    return operand_type && add_type(module, &array_spec, indexable_type) ? 0 : -1;
}
