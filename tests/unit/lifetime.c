/* How long memory and handles must live, and when memory is given back. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/spares.h"
#include "support.h"

static void count_release(void *counter) {
    ++*(atomic_int *)counter;
}

/* The same vector under an owner that counts its releases. The caller releases it. */
static ixv_array *owned(ixv_array *memory, atomic_int *releases) {
    ixv_array *made;
    OK(ixv_wrap_owned(ixv_array_device_type(memory), 0, ixv_array_data(memory), ixv_array_dtype(memory), 1,
                      ixv_array_shape(memory), NULL, 0, count_release, releases, &made));
    return made;
}

static atomic_int *new_counter(void) {
    return host_memory(sizeof(atomic_int));
}

CASE(lifetime, host_memory_may_be_reused_when_the_call_returns) {
    enum { ROUNDS = 60, COUNT = 70000 };
    int64_t *index = host_memory(COUNT * sizeof *index);
    double *values = host_memory(COUNT * sizeof *values), *expected = host_memory(COUNT * sizeof *expected);
    ixv_array *x = zeros(IXV_F64, SHAPE(COUNT)), *source = on_host(IXV_F64, SHAPE(COUNT), values);
    ixv_array *selected = view(x, 0, on_host(IXV_I64, SHAPE(COUNT), index), 0);
    for (int round = 0; round < ROUNDS; round++) {
        for (int k = 0; k < COUNT; k++) {
            index[k] = random_below(COUNT);
            expected[index[k]] += values[k] = round + k;
        }
        UPDATE(selected, IXV_ADD, source);
        memset(index, 0xff, COUNT * sizeof *index);
        memset(values, 0xff, COUNT * sizeof *values);
    }
    CHECK_BYTES(x, expected);
}

CASE(lifetime, a_scalar_is_copied_when_it_is_made) {
    double value = 3;
    ixv_array *three;
    OK(ixv_scalar(IXV_F64, &value, &three));
    value = 4;
    CHECK_VALUES(keep(three), value - 1);
}

CASE(lifetime, memory_is_given_back_once_after_its_last_user) {
    atomic_int *releases = new_counter();
    ixv_array *memory = F64(1, 2, 3), *x = owned(memory, releases), *part, *negated;
    OK(ixv_slice(x, 0, 1, 2, 1, &part));
    OK(ixv_unary(IXV_NEGATE, part, &negated));
    ASSIGN(part, negated);
    ixv_retain(negated);
    void *handles[] = {x, part, negated, negated};
    for (int k = 0; k < COUNT_OF(handles); k++) {
        OK(ixv_sync(queue));
        CHECK_INT(*releases, 0);
        ixv_release(handles[k]);
    }
    OK(ixv_sync(queue));
    CHECK_INT(*releases, 1);
    CHECK_VALUES(memory, 1, -2, -3);
    CHECK_INT(*releases, 1);
}

CASE(lifetime, memory_is_given_back_after_a_fault_a_drop_or_a_refusal) {
    atomic_int *releases = new_counter();
    ixv_array *one = scalar(IXV_F64, 1), *bad = view(F64(0), 0, I64(1), 0);
    void *arrays[] = {owned(F64(0), releases), owned(F64(0), releases), owned(F64(0, 0), releases),
                      owned(on_host(IXV_F64, SHAPE(1), &(double){1}), releases)};
    OK(ixv_queue_set_label(queue, "held until the fault is read"));
    ASSIGN(arrays[0], bad);
    ASSIGN(arrays[1], one);
    FAILS(ixv_assign(queue, bad, arrays[2], 0), IXV_ERROR_SHAPE, "broadcast");
    ASSIGN(bad, arrays[3]);
    for (int k = 0; k < COUNT_OF(arrays); k++)
        ixv_release(arrays[k]);
    BAD_INDEX(ixv_sync(queue), .index = 1, .extent = 1, .count = 1, .dropped = 2);
    OK(ixv_sync(queue));
    CHECK_INT(*releases, COUNT_OF(arrays));
}

CASE(lifetime, a_failed_wrap_does_not_give_memory_back) {
    atomic_int *releases = new_counter();
    ixv_array *made;
    FAILS(ixv_wrap_owned(device, 0, NULL, IXV_F64, SHAPE(1), NULL, 0, count_release, releases, &made),
          IXV_ERROR_ARGUMENT, "NULL");
    OK(ixv_sync(queue));
    CHECK_INT(*releases, 0);
}

static void use_the_queue(void *counter) {
    ixv_release(ixv_queue_set_label(queue, "in a callback"));
    ixv_release(ixv_sync(queue));
    count_release(counter);
}

CASE(lifetime, a_callback_may_call_the_library) {
    atomic_int *releases = new_counter();
    ixv_array *memory = F64(0), *x;
    OK(ixv_wrap_owned(device, 0, ixv_array_data(memory), IXV_F64, SHAPE(1), NULL, 0, use_the_queue, releases,
                      &x));
    ASSIGN(x, scalar(IXV_F64, 1));
    ixv_release(x);
    OK(ixv_sync(queue));
    CHECK_INT(*releases, 1);
}

enum { HANDLES = 6 };

static void *release_all(void *handles) {
    for (int k = 0; k < HANDLES; k++)
        ixv_release(((void **)handles)[k]);
    return NULL;
}

/* Queues result[index] += values, and lists the handles that it took in a random order. */
static void queue_work(ixv_array *result, ixv_array *source, atomic_int *releases, void **handles) {
    ixv_queue *worker;
    ixv_array *x = owned(result, releases), *index, *selected, *values, *doubled;
    OK(ixv_queue_create(device, 0, NULL, &worker));
    OK(ixv_copy(worker, source, &index));
    OK(ixv_copy(worker, source, &values));
    OK(ixv_view(x, 0, index, 0, &selected));
    OK(ixv_binary(IXV_ADD, values, values, &doubled));
    OK(ixv_update(worker, selected, IXV_ADD, doubled, 0));
    void *made[HANDLES] = {worker, x, index, selected, values, doubled};
    for (int k = 0; k < HANDLES; k++) {
        int64_t other = random_below(k + 1);
        handles[k] = handles[other];
        handles[other] = made[k];
    }
}

CASE(lifetime, another_thread_may_release_everything_in_any_order) {
    enum { ROUNDS = 40, COUNT = 100000 };
    atomic_int *releases = new_counter();
    ixv_array *result = zeros(IXV_I64, SHAPE(COUNT)), *source = counting(IXV_I64, 0, SHAPE(COUNT));
    for (int round = 0; round < ROUNDS; round++) {
        void *handles[HANDLES] = {0};
        queue_work(result, source, releases, handles);
        pthread_t thread;
        CHECK(!pthread_create(&thread, NULL, release_all, handles) && !pthread_join(thread, NULL));
    }
    const int64_t *sums = download(result);
    for (int64_t k = 0; k < COUNT; k++)
        CHECK_INT(sums[k], 2 * k * ROUNDS);
    OK(ixv_sync(queue));
    CHECK_INT(*releases, ROUNDS);
}

CASE(lifetime, arrays_and_errors_outlive_their_queue) {
    ixv_queue *brief;
    ixv_array *result;
    OK(ixv_queue_create(device, 0, NULL, &brief));
    OK(ixv_queue_set_label(brief, "brief.c:1"));
    OK(ixv_copy(brief, view(F64(4, 5), 0, I64(1, 2), 0), &result));
    ixv_error *fault = FAILS(ixv_sync(brief), IXV_FAULT_BOUNDS, "index 2");
    ixv_release(brief);
    ixv_retain(fault);
    ixv_release(fault);
    CHECK_VALUES(keep(result), 5, 0);
    CHECK_TEXT(ixv_error_label(fault), "brief.c:1");
}

CASE(lifetime, repeated_work_leaves_nothing_behind) {
    int64_t live[3];
    for (int round = 0; round < 3; round++) {
        ixv_array *x = F64(1, 2, 3), *reversed = view(x, 0, I64(2, 1, 0), IXV_STRICT);
        ASSIGN(reversed, x);
        CHECK_VALUES(copy(reversed), 1, 2, 3);
        restart_case();
        OK(ixv_sync(queue));
        live[round] = memory_live_blocks();
    }
    CHECK_INT(live[2], live[1]);
}

GPU_TEST(lifetime)

Test(lifetime, large_host_blocks_are_reused_within_a_bound_and_given_back) {
    const size_t size = MOST_SPARE_BYTES / 4;
    int64_t live = memory_live_blocks();
    void *blocks[6];
    for (int k = 0; k < 6; k++)
        blocks[k] = spares_take(size);
    for (int k = 0; k < 6; k++)
        spares_give(blocks[k]);
    CHECK_INT(spares_bytes(), MOST_SPARE_BYTES);
    CHECK_INT(memory_live_blocks(), live);

    void *again = spares_take(size - size / 8), *smaller = spares_take(size / 2);
    CHECK(again == blocks[5]);
    CHECK_INT(spares_bytes(), 2 * size); /* none fitted the smaller, so one made way for it */
    spares_give(again);
    spares_give(smaller);

    nanosleep(&(struct timespec){SPARE_SECONDS, 50000000}, NULL);
    ixv_collect();
    CHECK_INT(spares_bytes(), 0);
}
