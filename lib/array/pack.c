#include "array/pack.h"

#include "base/pool.h"

enum {
    SHARE_BYTES =
        128 << 10, /* read by one thread at a time: about 15 us, far above the cost of claiming it */
    SHARES_PER_THREAD = 2,
};

typedef struct Packing {
    const char *data;
    int size;
    bool narrow, has_sign;
    Shape shape; /* with at least one axis, and neighbours merged where they can be */
    int64_t strides[MAX_AXES];
    int64_t first, count, share;
    char *out;
    atomic_int_least64_t claimed;
    atomic_bool overflowed;
} Packing;

int64_t pack_layout(const Array *memory, int64_t *strides) {
    int64_t count = 1;
    for (int axis = memory->shape.ndim - 1; axis >= 0; axis--) {
        strides[axis] = memory->memory.strides[axis] ? count : 0;
        count *= memory->memory.strides[axis] ? memory->shape.sizes[axis] : 1;
    }
    return count;
}

static void merge_axes(Packing *packing, const Array *memory) {
    int last = 0;
    packing->shape.sizes[0] = packing->strides[0] = 1;
    for (int axis = 0; axis < memory->shape.ndim; axis++) {
        int64_t size = memory->shape.sizes[axis], stride = memory->memory.strides[axis];
        if (size == 1 || stride == 0)
            continue;
        if (packing->shape.sizes[last] > 1 && packing->strides[last] != stride * size)
            packing->shape.sizes[++last] = 1;
        packing->shape.sizes[last] *= size;
        packing->strides[last] = stride;
    }
    packing->shape.ndim = last + 1;
}

static inline bool narrow_run(u32 *restrict out, const u64 *restrict in, int64_t stride, int64_t count,
                              bool has_sign) {
    u64 bias = has_sign ? (u64)1 << 31 : 0, seen = 0;
    for (int64_t k = 0; k < count; k++) {
        out[k] = (u32)in[k * stride];
        seen |= in[k * stride] + bias;
    }
    return seen >> 32 == 0;
}

static inline void copy_run(char *out, const char *in, int64_t stride, int64_t count, int64_t size) {
    for (int64_t k = 0; k < count; k++)
        memcpy(out + k * size, in + k * stride * size, (size_t)size);
}

/* The constants let the compiler make a loop for each common case. */
static void pack_run(Packing *packing, char *out, const char *in, int64_t count) {
    int64_t stride = packing->strides[packing->shape.ndim - 1];
    if (packing->narrow) {
        if (!(stride == 1 ? narrow_run((u32 *)out, (const u64 *)in, 1, count, packing->has_sign)
                          : narrow_run((u32 *)out, (const u64 *)in, stride, count, packing->has_sign)))
            packing->overflowed = true;
    } else if (stride == 1) {
        memcpy(out, in, (size_t)(count * packing->size));
    } else if (packing->size == 4) {
        copy_run(out, in, stride, count, 4);
    } else if (packing->size == 8) {
        copy_run(out, in, stride, count, 8);
    } else {
        copy_run(out, in, stride, count, packing->size);
    }
}

static void pack_share(Packing *packing, int64_t begin, int64_t end) {
    const Shape *shape = &packing->shape;
    int64_t row = shape->sizes[shape->ndim - 1];
    while (begin < end) {
        int64_t place = packing->first + begin, offset = 0, run = row - place % row;
        for (int axis = shape->ndim - 1; axis >= 0; place /= shape->sizes[axis--])
            offset += place % shape->sizes[axis] * packing->strides[axis];
        run = run < end - begin ? run : end - begin;
        pack_run(packing, packing->out + begin * (packing->narrow ? 4 : packing->size),
                 packing->data + offset * packing->size, run);
        begin += run;
    }
}

static void work(void *argument, int worker) {
    (void)worker;
    Packing *packing = argument;
    for (int64_t begin; (begin = atomic_fetch_add(&packing->claimed, packing->share)) < packing->count;)
        pack_share(packing, begin,
                   begin + packing->share < packing->count ? begin + packing->share : packing->count);
}

bool pack_elements(const Array *memory, int64_t first, int64_t count, bool narrow, void *out) {
    Packing packing = {.data = memory->memory.data,
                       .size = dtype_size(memory->dtype),
                       .narrow = narrow,
                       .has_sign = memory->dtype == IXV_I64,
                       .first = first,
                       .count = count,
                       .share = SHARE_BYTES / dtype_size(memory->dtype),
                       .out = out};
    merge_axes(&packing, memory);
    int64_t threads = count / packing.share / SHARES_PER_THREAD;
    pool_run(threads < 2 || threads < pool_size() ? (int)threads : pool_size(), work, &packing);
    return !packing.overflowed;
}
