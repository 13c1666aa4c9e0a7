/* Shapes and devices, as values. */
#ifndef ARRAY_SHAPE_H
#define ARRAY_SHAPE_H

#include "base/error.h"

enum { MAX_AXES = IXV_MAX_AXES };

/* The most elements in an array, and the most bytes that one may span. No sum of offsets can then overflow.
 */
#define MAX_ELEMENTS ((int64_t)1 << 56)

typedef struct Shape {
    int ndim;
    int64_t sizes[MAX_AXES];
} Shape;

typedef struct Device {
    int32_t type, id;
} Device;

/* A value in a message. The text lives to the end of the full expression. */
typedef struct Phrase {
    char text[24 * MAX_AXES];
} Phrase;

Phrase phrase_of_numbers(int count, const int64_t *numbers);
Phrase phrase_of_device(Device device);
#define SHAPE_TEXT(shape) (phrase_of_numbers((shape)->ndim, (shape)->sizes).text)
#define DEVICE_TEXT(device) (phrase_of_device(device).text)

static inline bool device_same(Device a, Device b) {
    return a.type == b.type && a.id == b.id;
}

static inline int64_t shape_count(const Shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        count *= shape->sizes[axis];
    return count;
}

static inline int64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

static inline int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : magnitude(a);
}

bool shape_same(const Shape *a, const Shape *b);

/* Refuses a negative size, and sizes whose product, zeros aside, is past MAX_ELEMENTS. */
Error *shape_check(const Shape *shape);
Error *shape_check_named(const Shape *shape, const char *name);

/* Whether `from` can be broadcast to `to`. */
bool shape_stretches(const Shape *from, const Shape *to);

/* Makes `shape` the broadcast of itself and `other`. `what` names the two in an error. */
Error *shape_join(Shape *shape, const Shape *other, const char *what);

/* Row-major strides. An empty axis counts as having one element. */
void shape_dense_strides(const Shape *shape, int64_t *strides);

/* The strides of a dense array that has only some of the axes, given as bits. They are 0 along the others. */
void shape_strides_along(const Shape *shape, unsigned axes, int64_t *strides);

#endif
