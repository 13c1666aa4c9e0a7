/* Moves that run operations on arrays, and the host function that some of them call. */
#include <string.h>

#include "stress/fuzz/pool.h"

typedef struct Behaviour {
    uint8_t seed;
    bool reenters;
    int calls_before_failing; /* or negative, for never */
} Behaviour;

/* Touches every byte of every block. As a comparison it is no order at all. */
static int32_t scramble(void *context, int64_t count, int32_t operand_count, const int32_t *dtypes,
                        void *const *blocks) {
    Behaviour *behaviour = context;
    if (behaviour->reenters)
        REQUIRE(!succeeds(ixv_sync(queue)));
    uint8_t sum = behaviour->seed, *results = blocks[operand_count];
    for (int k = 0; k < operand_count; k++)
        for (int64_t at = 0; at < count * ixv_dtype_size(dtypes[k]); at++)
            sum += ((const uint8_t *)blocks[k])[at];
    int64_t size = results ? ixv_dtype_size(dtypes[operand_count]) : 0;
    for (int64_t at = 0; at < count * size; at++)
        results[at] = at % size ? 0 : (uint8_t)((sum + at / size) % 3);
    return behaviour->calls_before_failing >= 0 && behaviour->calls_before_failing-- == 0 ? 1 + sum : 0;
}

static void make_functor(void) {
    Behaviour *behaviour = lend(sizeof *behaviour);
    *behaviour = (Behaviour){(uint8_t)draw_below(256), draw_one_in(8), draw_below(6) - 3};
    MAKE(FUNCTORS, ixv_functor_from_host, scramble, give_back, behaviour);
}

static void assign(void) {
    ixv_array *dst = draw_light(ARRAYS);
    succeeds(ixv_assign(queue, dst, draw_fitting(ixv_array_dtype(dst), length_of(dst)),
                        draw_flags(IXV_ORDERED | IXV_REPRODUCIBLE)));
}

static void update(void) {
    int32_t op = draw_int32(IXV_SHIFT_RIGHT + 2);
    ixv_array *dst = draw_light(ARRAYS);
    succeeds(ixv_update(queue, dst, op, draw_fitting(ixv_array_dtype(dst), length_of(dst)),
                        draw_flags(IXV_ORDERED | IXV_REPRODUCIBLE | IXV_OVERWRITE)));
}

static void add_scalar_at(void) {
    int32_t dtype = draw_dtype(), index_dtype = draw_dtype();
    int length = draw_below(6), count = draw_below(6);
    size_t index_size = (size_t)count * (size_t)ixv_dtype_size(index_dtype);
    void *data = lend((size_t)length * (size_t)ixv_dtype_size(dtype)), *index = lend(index_size);
    draw_bytes(index, index_size);
    uint32_t flags = DRAW_VIEW_FLAGS(IXV_ORDERED | IXV_REPRODUCIBLE | IXV_HOST_INDEX);
    succeeds(
        ixv_add_scalar_at(queue, dtype, data, length, index_dtype, index, count, (int64_t[2]){1}, flags));
    give_back(data);
    give_back(index);
}

static void copy(void) {
    MAKE(ARRAYS, ixv_copy, queue, draw_light(ARRAYS));
}

/* A read that fails leaves the host's memory as it was. */
static void read_part(void) {
    ixv_array *src = draw_light(ARRAYS);
    int64_t positions[LIST_SIZE], size = ixv_dtype_size(ixv_array_dtype(src));
    int32_t count = draw_sizes(positions, 3);
    for (int axis = count < 0 ? 0 : count; axis < ixv_array_ndim(src); axis++)
        size *= ixv_array_shape(src)[axis];
    size = draw_one_in(32) ? draw_below(256) : size;
    char *host = lend((size_t)size);
    if (!succeeds(count ? ixv_read_at(queue, src, count, positions, host, size)
                        : ixv_read(queue, src, host, size)))
        REQUIRE(!size || (!host[0] && !memcmp(host, host + 1, (size_t)size - 1)));
    give_back(host);
}

static void take_fault(void) {
    const uint32_t *flag;
    REQUIRE(succeeds(ixv_poll_flag(queue, &flag)));
    bool faulted = *flag;
    REQUIRE(succeeds(draw_one_in(2) ? ixv_poll(queue) : ixv_sync(queue)) != faulted);
    REQUIRE(!*flag);
}

static void set_label(void) {
    char label[8] = {0};
    draw_bytes(label, (size_t)draw_below(sizeof label));
    REQUIRE(succeeds(ixv_queue_set_label(queue, *label ? label : NULL)));
}

/* The calls need not pair up, and any moves may come between them. The text is whole lines. */
static void explain(void) {
    const char *text;
    if (draw_one_in(2)) {
        REQUIRE(succeeds(ixv_explain_begin(queue)));
        return;
    }
    REQUIRE(succeeds(ixv_explain_end(queue, &text)));
    REQUIRE(!*text || text[strlen(text) - 1] == '\n');
}

static void prepare(void) {
    MAKE(ARRAYS, ixv_prepare, queue, draw_index(), draw_number(9), DRAW_VIEW_FLAGS(0));
}

/* An index seldom has a drawn array's extent by chance. */
static void view_through_prepared(void) {
    ixv_array *parent = draw_handle(ARRAYS), *prepared;
    int32_t ndim = ixv_array_ndim(parent), axis = ndim ? draw_below(ndim) : 0;
    int64_t extent = ndim ? ixv_array_shape(parent)[axis] : 0;
    if (!succeeds(ixv_prepare(queue, draw_index(), extent, DRAW_VIEW_FLAGS(0), &prepared)))
        return;
    REQUIRE(ixv_prepared_extent(prepared) == extent);
    REQUIRE(ixv_prepared_bytes(prepared) <= 16 * element_count(prepared));
    MAKE(ARRAYS, ixv_view, parent, axis, prepared,
         ixv_prepared_is_unique(prepared) ? draw_flags(IXV_UNIQUE) : 0);
    ixv_release(prepared);
}

static void reduce(void) {
    int32_t axes[LIST_SIZE], count = draw_one_in(2) ? -1 : draw_axes(axes, 3);
    int32_t op = draw_reduction();
    if (draw_one_in(3))
        MAKE(ARRAYS, ixv_reduce_with, queue, draw_light(ARRAYS), draw_handle(FUNCTORS), draw_light(ARRAYS),
             count, axes, draw_flags(0));
    else
        MAKE(ARRAYS, ixv_reduce, queue, draw_light(ARRAYS), op, count, axes, draw_flags(0));
}

static void add_statement(ixv_fused *block) {
    ixv_array *dst = draw_light(ARRAYS), *src = draw_fitting(ixv_array_dtype(dst), length_of(dst));
    int32_t axes[LIST_SIZE], kind = draw_below(4);
    if (kind == 0)
        succeeds(ixv_fused_assign(block, dst, src, draw_flags(IXV_ORDERED | IXV_REPRODUCIBLE)));
    else if (kind < 3)
        succeeds(ixv_fused_update(block, dst, draw_int32(IXV_SHIFT_RIGHT + 2), src,
                                  draw_flags(IXV_ORDERED | IXV_REPRODUCIBLE)));
    else
        succeeds(ixv_fused_reduce(block, dst, draw_light(ARRAYS), draw_reduction(),
                                  draw_one_in(2) ? -1 : draw_axes(axes, 3), axes, draw_flags(0)));
}

/* Whatever statements a block has taken, it can be planned. */
static void run_block(void) {
    ixv_fused *block;
    const char *text;
    int32_t kernels;
    REQUIRE(succeeds(ixv_fused_create(&block)));
    for (int count = draw_below(6); count--;)
        add_statement(block);
    REQUIRE(succeeds(ixv_fused_kernels(block, &kernels)));
    bool is_here = succeeds(ixv_fused_describe(queue, block, &text));
    REQUIRE(is_here == (text != NULL));
    for (int count = 1 + draw_below(2); count--;)
        REQUIRE(!succeeds(ixv_fused_run(queue, block)) || is_here);
    ixv_release(block);
}

static ixv_functor *draw_order(void) {
    return draw_one_in(3) ? draw_handle(FUNCTORS) : NULL;
}

static void sort(void) {
    if (draw_one_in(2))
        MAKE(ARRAYS, ixv_sort, queue, draw_light(ARRAYS), draw_order(), draw_flags(IXV_DESCENDING));
    else
        MAKE(ARRAYS, ixv_argsort, queue, draw_light(ARRAYS), draw_order(),
             draw_flags(IXV_DESCENDING | IXV_ONE_BASED));
}

static void sort_by_key(void) {
    ixv_array *keys, *values;
    ixv_error *error = ixv_sort_by_key(queue, draw_light(ARRAYS), draw_light(ARRAYS), draw_order(),
                                       draw_flags(IXV_DESCENDING), &keys, &values);
    REQUIRE(!keys == !values);
    ixv_release(keys);
    pool_add(ARRAYS, error, values);
}

static void scan(void) {
    MAKE(ARRAYS, ixv_scan, queue, draw_light(ARRAYS), draw_reduction(), draw_int32(2),
         draw_flags(IXV_EXCLUSIVE));
}

static void argreduce(void) {
    int32_t axes[LIST_SIZE], count = draw_one_in(2) ? -1 : draw_axes(axes, 3);
    ixv_array *src = draw_light(ARRAYS), *values, *positions;
    if (draw_one_in(2)) {
        MAKE(ARRAYS, ixv_argreduce, queue, src, draw_reduction(), count, axes, draw_flags(IXV_ONE_BASED));
        return;
    }
    ixv_array *index = draw_fitting(IXV_I8, length_of(src));
    ixv_error *error = ixv_argreduce_groups(queue, src, index, draw_below(9), draw_reduction(),
                                            DRAW_VIEW_FLAGS(0), &values, &positions);
    REQUIRE(!values == !positions);
    ixv_release(values);
    pool_add(ARRAYS, error, positions);
}

static void search(void) {
    MAKE(ARRAYS, ixv_searchsorted, queue, draw_light(ARRAYS), draw_light(ARRAYS),
         draw_flags(IXV_RIGHT | IXV_ONE_BASED));
}

static void isin(void) {
    MAKE(ARRAYS, ixv_isin, queue, draw_light(ARRAYS), draw_light(ARRAYS), draw_flags(0));
}

static void unique(void) {
    ixv_array *src = draw_light(ARRAYS), *values, *more[3] = {0};
    int wanted = draw_below(8);
    ixv_error *error =
        ixv_unique(queue, src, draw_flags(IXV_ONE_BASED), &values, wanted & 1 ? &more[0] : NULL,
                   wanted & 2 ? &more[1] : NULL, wanted & 4 ? &more[2] : NULL);
    REQUIRE(error || length_of(values) <= element_count(src));
    for (int k = 0; k < 3; k++) {
        REQUIRE(!more[k] == (error || !(wanted >> k & 1)));
        ixv_release(more[k]);
    }
    pool_add(ARRAYS, error, values);
}

static void prepare_offsets(void) {
    MAKE(ARRAYS, ixv_prepare_offsets, queue, draw_index(), draw_below(9),
         draw_flags(IXV_ONE_BASED | IXV_SKIP));
}

static void compact(void) {
    ixv_array *src = draw_light(ARRAYS), *dst = draw_fitting(ixv_array_dtype(src), draw_below(6));
    MAKE(ARRAYS, ixv_compact, queue, dst, src, draw_fitting(IXV_BOOL, length_of(src)), draw_flags(0));
}

static void filter(void) {
    ixv_array *src = draw_light(ARRAYS);
    MAKE(ARRAYS, ixv_filter, queue, src, draw_fitting(IXV_BOOL, length_of(src)), draw_flags(0));
}

/* It gives all its results or none, and they are vectors of one length. */
static void nonzero(void) {
    ixv_array *mask = draw_mask(draw_light(ARRAYS), 0), *out[LIST_SIZE] = {0};
    int32_t count = draw_one_in(2) ? ixv_array_ndim(mask) : draw_int32(3);
    bool made = succeeds(ixv_nonzero(queue, mask, count, draw_flags(IXV_ONE_BASED), out));
    for (int k = 0; k < LIST_SIZE; k++) {
        REQUIRE(!out[k] == !(made && k < count));
        if (!out[k])
            continue;
        REQUIRE(ixv_array_ndim(out[k]) == 1 && length_of(out[k]) == length_of(out[0]));
        REQUIRE(length_of(out[k]) <= element_count(mask));
        pool_add(ARRAYS, NULL, out[k]);
    }
}

static void for_each(void) {
    ixv_array *array = draw_light(ARRAYS);
    ixv_functor *functor = draw_handle(FUNCTORS);
    int32_t block_size = draw_int32(1);
    if (draw_one_in(3))
        succeeds(ixv_for_each_n(queue, array, draw_number(6), functor, block_size, draw_flags(0)));
    else
        succeeds((draw_one_in(2) ? ixv_for_each_copy : ixv_for_each)(queue, array, functor, block_size,
                                                                     draw_flags(0)));
}

/* Over the shape of a light array. */
static void bulk(void) {
    int64_t first[LIST_SIZE];
    bool has_first = draw_sizes(first, LIST_SIZE);
    ixv_array *like = draw_light(ARRAYS);
    succeeds(ixv_bulk(queue, ixv_array_ndim(like), ixv_array_shape(like), has_first ? first : NULL,
                      draw_handle(FUNCTORS), draw_int32(1), draw_flags(0)));
}

const Move operation_moves[] = {make_functor, assign,
                                assign,       update,
                                update,       add_scalar_at,
                                copy,         read_part,
                                take_fault,   take_fault,
                                set_label,    explain,
                                prepare,      view_through_prepared,
                                reduce,       sort,
                                sort_by_key,  compact,
                                filter,       nonzero,
                                for_each,     bulk,
                                run_block,    run_block,
                                scan,         argreduce,
                                search,       isin,
                                unique,       prepare_offsets,
                                NULL};
