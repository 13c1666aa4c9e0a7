/* An array is a graph of immutable nodes, with memory and scalars at its leaves.
 *
 * Each `*_describe` function fills in a node that the caller provides and that borrows its inputs, so a node
 * needed for one call lives on the stack. array_publish turns such a node into a handle. */
#ifndef ARRAY_ARRAY_H
#define ARRAY_ARRAY_H

#include "array/buffer.h"
#include "array/shape.h"
#include "scalar/dtype.h"

typedef struct ixv_array Array;
typedef struct ixv_functor Functor;
typedef struct Unit Unit;

enum { MAX_OPERANDS = MAX_AXES };

typedef enum NodeKind {
    NODE_MEMORY,
    NODE_SCALAR,
    NODE_INDEXED,  /* inputs: the parent, then its indices */
    NODE_REMAPPED, /* a slice, permutation or broadcast of a parent that is not memory */
    NODE_RESHAPED, /* a reshape that strides cannot express */
    NODE_MASKED,   /* inputs: the parent and the mask */
    NODE_OPERATOR, /* inputs: the operands */
    NODE_WHERE,    /* inputs: the condition and both branches */
    NODE_CAST,
    NODE_REINTERPRET, /* the bits of an expression, as a type of the same size */
    NODE_ASSERT,      /* inputs: the value and the code */
    NODE_PREPARED,    /* inputs: see Prepared */
    NODE_CALL,        /* inputs: the operands */
    NODE_COUNTER,     /* i64, with one element for each point of its shape */
    NODE_BITS,        /* inputs: the bytes */
    NODE_STACK,       /* inputs: see Stack */
    NODE_FOLD,        /* a short reduction of its input */
    NODE_NULLABLE,    /* inputs: the values, and bools that are false at the nulls */
    NODE_VALIDITY,    /* bools that are false where its input is null */
    NODE_FILLED,      /* the first input, or the second where that is null */
} NodeKind;

typedef struct Memory {
    char *data;
    Buffer *buffer; /* NULL if the memory is borrowed */
    bool read_only;
    int64_t strides[MAX_AXES];
} Memory;

typedef struct Scalar {
    Value value;
    bool literal; /* it takes the type of what it meets */
} Scalar;

/* Beside the caller's flags: the library made the view, so a fault does not count it among the operands. */
#define VIEW_IS_OURS 0x80000000U

typedef struct Indexed {
    uint32_t flags;
    int first, ndim;       /* the view's axes that the indices span */
    int8_t axes[MAX_AXES]; /* the parent's axis that each index selects along */
} Indexed;

/* A parent's coordinate is start + step * the view's coordinate on `axis`, or just start if axis is -1. */
typedef struct AxisMap {
    int axis;
    int64_t start, step;
} AxisMap;

typedef struct Operator {
    int op, operand_dtype;
} Operator;

/* How a functor is called. */
typedef enum Use {
    USE_VALUE,  /* R f(A a, B b, ...) */
    USE_CHANGE, /* void f(T *x), whose result is what it leaves in x */
    USE_VISIT,  /* void f(A a, B b, ...) */
} Use;

/* Whether the functor may write to its arrays, and so must be called exactly once for each element. */
static inline bool use_has_effects(Use use) {
    return use != USE_VALUE;
}

typedef struct Calling {
    Functor *functor;
    Use use;
} Calling;

/* `first` plus the row-major position among some axes, given as bits. */
typedef struct Counter {
    unsigned axes;
    int64_t first;
} Counter;

/* Its inputs are the parts from number `first` on. If more than STACKED_PARTS are left, the input after those
 * is a stack of the same shape, which has the rest. */
enum { STACKED_PARTS = MAX_AXES };

typedef struct Stack {
    int axis, first;
} Stack;

typedef struct Packed {
    int64_t first_bit;
    bool immutable; /* the bytes are dense, and ours or a table's, so no destination overlaps them */
} Packed;

typedef struct Fold {
    int op;
    unsigned axes; /* of the input, as bits */
} Fold;

/* The inputs of a prepared index are dense memory, and hold keys as device/keys.h describes them. A range has
 * none. One that is sorted, or whose groups would take too much room, has only the first. */
enum {
    PREPARED_KEYS,        /* in the index's shape */
    PREPARED_SORTED,      /* the same keys, sorted */
    PREPARED_PERMUTATION, /* the row-major place that each of those came from */
};

enum { PREPARED_BYTES_EACH = 16 }; /* at most, for each entry */

typedef struct Prepared {
    int64_t extent;
    int64_t start, step; /* of a range; else the step is 0 */
    int64_t most_repeats;
    int64_t widest_gap; /* the most neighbouring positions that are never selected; known only on a GPU */
    uint64_t id;        /* unique in the process */
    Handle *_Atomic reordered; /* its keys in the order of another: see ops/reorder.h */
    uint32_t mode;
    bool sorted, skips;
} Prepared;

struct ixv_array {
    Handle handle;
    NodeKind kind;
    int dtype;
    int depth;
    int uses; /* the nodes under it, counting a shared one each time it is used, up to IXV_MAX_NODES */
    int input_count;
    bool has_inbounds; /* some index under it is promised to be in range */
    bool has_parts;    /* there is a stack or fold under it */
    bool has_skips;    /* some element may be skipped with no fault */
    bool has_nulls;    /* some element may be null */
    const Unit *unit;  /* what its integers count, or NULL: see unit.h */
    Device device;
    Shape shape;
    Array *inputs[1 + MAX_AXES];
    union {
        Memory memory;
        Scalar scalar;
        Indexed indexed;
        AxisMap map[MAX_AXES]; /* one for each axis of the parent */
        Operator operation;
        Prepared prepared;
        Calling calling;
        Counter counter;
        Stack stack;
        Fold fold;
        Packed packed;
    };
    Array *next_to_destroy;
};

/* Starts a node, with no inputs yet. */
void array_start(Array *node, NodeKind kind, int dtype, const Shape *shape);

void array_attach(Array *node, Array *input);

/* Refuses a depth of more than IXV_MAX_NODES. */
Error *array_publish(const Array *node, Array **out);

/* The same for a node whose inputs may be on the stack too. Those are published once for each use. */
Error *array_publish_tree(Array *node, Array **out);

void scalar_describe(Array *node, int dtype, const void *value, bool literal);

/* Whether two arrays are alike, node for node. False if they are too large for any operation. */
bool array_same(const Array *a, const Array *b);

/* Whether an operation may have elements to leave out. */
static inline bool array_has_gaps(const Array *array) {
    return array->has_skips || array->has_nulls;
}

static inline bool array_is_view(const Array *array) {
    return array->kind == NODE_INDEXED || array->kind == NODE_REMAPPED || array->kind == NODE_RESHAPED ||
           array->kind == NODE_MASKED;
}

#endif
