#include "array/array.h"

#include "base/hash.h"
#include "base/memory.h"

void array_start(Array *node, NodeKind kind, int dtype, const Shape *shape) {
    handle_init(&node->handle, HANDLE_ARRAY, NULL);
    node->kind = kind;
    node->dtype = dtype;
    node->depth = node->uses = 1;
    node->device = (Device){IXV_CPU, 0};
    node->shape = *shape;
    node->input_count = 0;
    node->has_inbounds = node->has_skips = node->has_nulls = false;
    node->unit = NULL;
    node->has_parts = kind == NODE_STACK || kind == NODE_FOLD;
}

void array_attach(Array *node, Array *input) {
    node->depth = input->depth < node->depth ? node->depth : input->depth + 1;
    node->uses = (int)lesser(node->uses + input->uses, IXV_MAX_NODES);
    node->has_inbounds |= input->has_inbounds;
    node->has_skips |= input->has_skips;
    node->has_nulls |= input->has_nulls;
    node->has_parts |= input->has_parts;
    if (!node->input_count && (array_is_view(node) || node->kind == NODE_NULLABLE))
        node->unit = input->unit;
    if (node->device.type == IXV_CPU)
        node->device = input->device;
    node->inputs[node->input_count++] = input;
}

/* It keeps a list, since a chain may be too deep for the stack. */
static void destroy(Handle *handle) {
    for (Array *array = (Array *)handle, *next = NULL; array;
         array = next, next = next ? next->next_to_destroy : NULL) {
        array->handle.kind = 0;
        for (int k = 0; k < array->input_count; k++)
            if (handle_drop(array->inputs[k])) {
                array->inputs[k]->next_to_destroy = next;
                next = array->inputs[k];
            }
        if (array->kind == NODE_MEMORY)
            buffer_disown(array->memory.buffer);
        if (array->kind == NODE_PREPARED)
            handle_release(array->prepared.reordered);
        if (array->kind == NODE_CALL)
            handle_release(array->calling.functor);
        memory_free(array);
    }
}

Error *array_publish(const Array *node, Array **out) {
    if (node->depth > IXV_MAX_NODES)
        return error_new(
            IXV_ERROR_LIMIT,
            "the expression would be %d nodes deep, and the limit is %d (each array, scalar, view or "
            "operator is a node). Evaluate a part of it first.",
            node->depth, IXV_MAX_NODES);
    Array *array = memory_allocate(sizeof *array);
    if (!array)
        return error_no_memory();
    /* For the whole struct GCC has a string instruction, which takes twice as long as all else here. */
    size_t details = offsetof(Array, memory),
           size = node->kind == NODE_REMAPPED ? sizeof node->map : sizeof(Memory);
    _Static_assert(sizeof(Prepared) <= sizeof(Memory), "only a map is larger than Memory");
    memcpy(array, node, details);
    memcpy((char *)array + details, (const char *)node + details, size);
    handle_init(&array->handle, HANDLE_ARRAY, destroy);
    for (int k = 0; k < array->input_count; k++)
        handle_retain(array->inputs[k]);
    if (array->kind == NODE_MEMORY)
        buffer_own(array->memory.buffer);
    if (array->kind == NODE_CALL)
        handle_retain(array->calling.functor);
    *out = array;
    return NULL;
}

Error *array_publish_tree(Array *node, Array **out) {
    if (node->handle.destroy) {
        handle_retain(*out = node);
        return NULL;
    }
    Array copy = *node;
    Error *error = NULL;
    int made = 0;
    while (made < node->input_count && !(error = array_publish_tree(node->inputs[made], &copy.inputs[made])))
        made++;
    error = error ? error : array_publish(&copy, out);
    while (made > 0)
        handle_release(copy.inputs[--made]);
    return error;
}

void scalar_describe(Array *node, int dtype, const void *value, bool literal) {
    static const Shape no_axes = {0};
    array_start(node, NODE_SCALAR, dtype, &no_axes);
    node->scalar = (Scalar){.literal = literal};
    memcpy(&node->scalar.value, value, (size_t)dtype_size(dtype));
}

static bool same_memory(const Array *a, const Array *b) {
    for (int axis = 0; axis < a->shape.ndim; axis++)
        if (a->shape.sizes[axis] > 1 && a->memory.strides[axis] != b->memory.strides[axis])
            return false;
    return a->memory.data == b->memory.data && device_same(a->device, b->device);
}

static bool same_map(const Array *a, const Array *b) {
    for (int axis = 0; axis < a->inputs[0]->shape.ndim; axis++) {
        AxisMap left = a->map[axis], right = b->map[axis];
        if (left.axis != right.axis || left.start != right.start || left.step != right.step)
            return false;
    }
    return true;
}

/* Compares what two nodes of one kind have beside their inputs. */
static bool same_details(const Array *a, const Array *b) {
    switch (a->kind) {
    case NODE_MEMORY:
        return same_memory(a, b);
    case NODE_SCALAR:
        return a->scalar.literal == b->scalar.literal &&
               !memcmp(a->scalar.value.words, b->scalar.value.words, sizeof(Value));
    case NODE_INDEXED:
        return a->indexed.flags == b->indexed.flags &&
               !memcmp(a->indexed.axes, b->indexed.axes, (size_t)a->input_count - 1);
    case NODE_REMAPPED:
        return a->inputs[0]->shape.ndim == b->inputs[0]->shape.ndim && same_map(a, b);
    case NODE_OPERATOR:
        return a->operation.op == b->operation.op;
    case NODE_CALL:
        return a->calling.functor == b->calling.functor;
    case NODE_COUNTER:
        return a->counter.axes == b->counter.axes && a->counter.first == b->counter.first;
    case NODE_STACK:
        return a->stack.axis == b->stack.axis && a->stack.first == b->stack.first;
    case NODE_FOLD:
        return a->fold.op == b->fold.op && a->fold.axes == b->fold.axes;
    case NODE_BITS:
        return a->packed.first_bit == b->packed.first_bit;
    case NODE_PREPARED:
        return false;
    default:
        return true;
    }
}

static bool same_node(const Array *a, const Array *b) {
    /* NOLINTNEXTLINE(*NullDereference): the analyser loses track of which pairs are filled in */
    return a->kind == b->kind && a->dtype == b->dtype && a->unit == b->unit &&
           a->input_count == b->input_count && a->uses == b->uses && shape_same(&a->shape, &b->shape) &&
           same_details(a, b);
}

typedef struct Pair {
    const Array *a, *b;
    int next; /* in its bucket, plus one */
} Pair;

/* Lists each pair of nodes once, so that shared ones cost nothing more. `buckets` has `room` zeros. */
static bool same_graph(Pair *pairs, int *buckets, int room) {
    for (int at = 0, count = 1; at < count; at++) {
        if (!same_node(pairs[at].a, pairs[at].b))
            return false;
        for (int k = 0; k < pairs[at].a->input_count; k++) {
            const Array *a = pairs[at].a->inputs[k], *b = pairs[at].b->inputs[k];
            int *bucket = &buckets[hash_word(hash_word(0, (uintptr_t)a), (uintptr_t)b) % (unsigned)room],
                known = *bucket;
            while (known && (pairs[known - 1].a != a || pairs[known - 1].b != b))
                known = pairs[known - 1].next;
            if (known || a == b)
                continue;
            if (count == room)
                return false;
            pairs[count++] = (Pair){a, b, *bucket};
            *bucket = count;
        }
    }
    return true;
}

bool array_same(const Array *a, const Array *b) {
    enum { FEW = 32 };
    if (a == b || !same_node(a, b))
        return a == b;
    if (a->uses <= FEW)
        return same_graph((Pair[FEW]){{a, b, 0}}, (int[FEW]){0}, FEW);
    int room = 2 * a->uses;
    Pair *pairs = memory_zeroed((size_t)room * (sizeof *pairs + sizeof(int)));
    if (!pairs)
        return false;
    pairs[0] = (Pair){a, b, 0};
    bool same = same_graph(pairs, (int *)(pairs + room), room);
    memory_free(pairs);
    return same;
}
