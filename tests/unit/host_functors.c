/* Functors that are functions of the host. */
#include <pthread.h>

#include "support.h"

typedef struct Seen {
    pthread_t thread;
    bool strayed;
    int64_t calls, elements, fail_from;
    int releases;
} Seen;

/* Gives the sum of its f64 operands, plus 1 if there is only one; or for a bool, whether the first is
 * greater. */
static int32_t compute(void *context, int64_t count, int32_t operand_count, const int32_t *dtypes,
                       void *const *blocks) {
    Seen *seen = context;
    seen->strayed |= !pthread_equal(seen->thread, pthread_self());
    seen->calls++;
    seen->elements += count;
    for (int64_t k = 0; k < count && blocks[operand_count]; k++) {
        Number a = load_number(dtypes[0], blocks[0], k),
               b = operand_count > 1 ? load_number(dtypes[1], blocks[1], k) : 1;
        store_number(dtypes[operand_count], blocks[operand_count], k,
                     dtypes[operand_count] == IXV_BOOL ? a > b : a + b);
    }
    return seen->fail_from && seen->calls >= seen->fail_from ? 42 : 0;
}

static void count_release(void *context) {
    ((Seen *)context)->releases++;
}

static ixv_functor *host_functor(Seen *seen) {
    ixv_functor *out;
    seen->thread = pthread_self();
    OK(ixv_functor_from_host(compute, NULL, seen, &out));
    return keep(out);
}

CPU_CASE(host_functors, fail_at_the_callers_position_under_a_prepared_index) {
    enum { COUNT = 300000, EXTENT = 1 << 20 };
    int64_t *positions = host_memory(COUNT * sizeof *positions), found[2];
    for (int64_t k = 0; k < COUNT; k++)
        positions[k] = random_below(EXTENT);
    ixv_array *index = on_host(IXV_I64, SHAPE(COUNT), positions),
              *indices[] = {index, prepare(index, EXTENT, 0)};
    ixv_array *targets[] = {zeros(IXV_F64, SHAPE(EXTENT)), zeros(IXV_F64, SHAPE(EXTENT))};
    for (int k = 0; k < 2; k++) {
        Seen seen = {.fail_from = 3};
        UPDATE(view(targets[k], 0, indices[k], 0), IXV_ADD,
               apply(host_functor(&seen), IXV_F64, ARRAYS(counting(IXV_F64, 0, SHAPE(COUNT)))));
        found[k] = ixv_error_position(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 42"));
        CHECK_INT(found[k], seen.elements / 3 * 2);
    }
    CHECK_INT(found[1], found[0]);
    CHECK_BYTES(targets[1], download(targets[0]));
}

CPU_CASE(host_functors, serve_every_use_in_blocks_on_the_calling_thread) {
    enum { COUNT = 300000 };
    Seen seen = {0};
    ixv_functor *function = host_functor(&seen);
    ixv_array *data = zeros(IXV_F64, SHAPE(COUNT)), *out;
    OK(ixv_for_each(queue, data, function, 0, 0));
    OK(ixv_for_each_copy(queue, data, function, 0, 0));
    OK(ixv_bulk(queue, SHAPE(COUNT), NULL, function, 0, 0));
    CHECK_INT(seen.elements, 3 * COUNT);
    CHECK(seen.calls < COUNT / 100);
    OK(ixv_reduce_with(queue, apply(function, IXV_F64, ARRAYS(data, I32(2))), function, scalar(IXV_F64, 5),
                       -1, NULL, 0, &out));
    CHECK_VALUES(keep(out), 3 * COUNT + 5);
    OK(ixv_argsort(queue, F64(1, 3, 2, 3), function, 0, &out));
    CHECK_VALUES(keep(out), 1, 3, 2, 0);
    OK(ixv_for_each(queue, view(data, 0, I64(1, 1, -1), IXV_SKIP), function, 0, 0));
    CHECK_VALUES(slice(data, 0, 0, 3, 1), 1, 3, 1);
    CHECK(!seen.strayed);
}

CPU_CASE(host_functors, a_failure_skips_its_block_and_ends_the_calls) {
    enum { COUNT = 100000 };
    Seen seen = {.fail_from = 2};
    ixv_functor *function = host_functor(&seen);
    ixv_array *data = zeros(IXV_F64, SHAPE(COUNT)), *out;
    OK(ixv_for_each(queue, data, function, 0, 0));
    ixv_error *error = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 42");
    int64_t done = ixv_error_position(error);
    CHECK_INT(seen.calls, 2);
    CHECK_INT(ixv_error_count(error), COUNT - done);
    CHECK_VALUES(slice(data, 0, done - 1, 2, 1), 1, 0);
    OK(ixv_bulk(queue, SHAPE(INT64_C(1) << 40), NULL, function, 0, 0));
    CHECK_INT(ixv_error_count(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 42")), INT64_C(1) << 40);
    seen.calls = 0;
    OK(ixv_reduce_with(queue, data, function, scalar(IXV_F64, 0), -1, NULL, 0, &out));
    keep(out);
    CHECK_INT(ixv_error_position(FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 42")), -1);
    CHECK_INT(seen.calls, 2);
    seen.calls = 0;
    OK(ixv_sort(queue, data, function, 0, &out));
    keep(out);
    FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "in sort");
    CHECK_INT(seen.calls, 2);
}

static int32_t use_queues(void *context, int64_t count, int32_t operand_count, const int32_t *dtypes,
                          void *const *blocks) {
    (void)count, (void)operand_count, (void)dtypes, (void)blocks;
    ixv_error **errors = context;
    ixv_queue *other;
    errors[0] = ixv_sync(queue);
    errors[1] = ixv_queue_create(IXV_CPU, 0, NULL, &other);
    errors[2] = ixv_sync(other);
    ixv_release(other);
    return 0;
}

CPU_CASE(host_functors, may_use_any_queue_but_their_own) {
    ixv_error *errors[3];
    ixv_functor *function;
    OK(ixv_functor_from_host(use_queues, NULL, errors, &function));
    OK(ixv_bulk(queue, SHAPE(1), NULL, keep(function), 0, 0));
    FAILS(errors[0], IXV_ERROR_ARGUMENT, "the queue that is calling it");
    OK(errors[1]);
    OK(errors[2]);
}

CPU_CASE(host_functors, are_released_with_the_last_expression) {
    Seen seen = {0};
    ixv_functor *function;
    ixv_array *node;
    OK(ixv_functor_from_host(compute, count_release, &seen, &function));
    OK(ixv_apply(function, IXV_F64, ARRAYS(F64(1)), &node));
    ixv_release(function);
    CHECK_VALUES(node, 2);
    CHECK_INT(seen.releases, 0);
    ixv_release(node);
    CHECK_INT(seen.releases, 1);
}

GPU_TEST(host_functors)

GPU_CASE(host_functors, a_gpu_refuses_them_and_arrays_on_the_host) {
    Seen seen = {0};
    ixv_array *data = F64(1), *out;
    FAILS(ixv_for_each(queue, data, host_functor(&seen), 0, 0), IXV_ERROR_DEVICE,
          "a host function cannot run");
    FAILS(ixv_sort(queue, data, host_functor(&seen), 0, &out), IXV_ERROR_DEVICE,
          "a host function cannot run");
    ixv_functor *bound = bind_arrays(functor("void f(double *x, ixv_f64_1d a) {}"),
                                     ARRAYS(on_host(IXV_F64, SHAPE(1), &(double){0})));
    FAILS(ixv_for_each(queue, data, bound, 0, 0), IXV_ERROR_DEVICE, "array 0 is on");
    CHECK_VALUES(data, 1);
}
