/* Memory that is released while other queues, or other threads, have work on it. */
#include <pthread.h>
#include <string.h>

#include "mock_driver/programs.h"

enum { LARGE = 10 << 20 };

#define PER_THREAD ((void *)2) /* NOLINT(*int-to-ptr): CUDA's own handle */

static ixv_queue *new_queue(void *handle) {
    ixv_queue *out;
    OK(ixv_queue_create(IXV_CUDA, 0, handle, &out));
    return out;
}

static ixv_array *bytes(ixv_queue *owner, int64_t count) {
    ixv_array *out;
    OK(ixv_empty(owner, IXV_U8, SHAPE(count), &out));
    return out;
}

static void in_another_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, body, argument) && !pthread_join(thread, NULL));
}

static void *release(void *handle) {
    ixv_release(handle);
    return NULL;
}

static int calls_until_capture;

static CUresult capture_soon(const char *call) {
    (void)call;
    if (--calls_until_capture == 0)
        mock_begin_capture(stream);
    return CUDA_SUCCESS;
}

TEST(a_release_on_another_thread_leaves_a_capture_valid_whenever_that_begins) {
    start_program(fill_an_array);
    for (int calls = 1; calls_until_capture <= 0; calls++) {
        int before = mock.live[DEVICE_MEMORY];
        ixv_array *array = bytes(queue, LARGE);
        calls_until_capture = calls;
        mock.interfere = capture_soon;
        in_another_thread(release, array);
        mock.interfere = NULL;
        if (calls_until_capture <= 0)
            mock_destroy_graph(mock_end_capture(stream));
        else
            CHECK(mock.live[DEVICE_MEMORY] == before);
        OK(ixv_sync(queue));
    }
}

static bool is_full;

static CUresult refuse_until_a_free(const char *call) {
    is_full &= strcmp(call, "cuMemFreeAsync") != 0;
    return is_full && !strcmp(call, "cuMemAllocFromPoolAsync") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

TEST(an_allocation_takes_back_what_other_queues_kept_whether_they_live_or_not) {
    start_program(fill_an_array);
    mock.interfere = refuse_until_a_free;
    mock.behind = true;
    for (int way = 0; way < 4; way++) {
        ixv_queue *home = keep(new_queue(mock_new_stream())), *other = new_queue(mock_new_stream());
        ixv_array *array = bytes(home, LARGE);
        OK(ixv_update(other, array, IXV_XOR, array, 0));
        CHECK(!(way & 1) || ixv_array_data(array));
        way & 2 ? ixv_release(other) : (void)keep(other);
        ixv_release(array);
        is_full = true;
        keep(bytes(queue, LARGE));
    }
}

/* Ends a loan of new memory during a capture of the borrower. Returns how many blocks are left over. */
static int end_a_loan_in_a_capture(CUstream borrower, bool starts_there) {
    int before = mock.live[DEVICE_MEMORY];
    ixv_array *array = bytes(queue, LARGE), *lent;
    OK(ixv_update(queue, array, IXV_XOR, array, 0));
    if (starts_there)
        mock_begin_capture(borrower);
    OK(ixv_lend(array, borrower, &lent));
    if (!starts_there)
        mock_begin_capture(borrower);
    ixv_release(array);
    ixv_release(lent);
    OK(ixv_sync(queue));
    mock_destroy_graph(mock_end_capture(borrower));
    OK(ixv_sync(queue));
    return mock.live[DEVICE_MEMORY] - before;
}

TEST(a_loan_that_ends_in_a_capture_keeps_its_memory_for_the_streams_earlier_work) {
    start_program(fill_an_array);
    OK(ixv_sync(queue));
    CUstream borrower = mock_new_stream();
    CHECK(end_a_loan_in_a_capture(borrower, true) == 0);
    for (int way = 0; way < 3; way++) {
        ixv_array *small = keep(bytes(queue, 1)), *lent;
        int before = mock.live[DEVICE_MEMORY];
        CHECK(end_a_loan_in_a_capture(borrower, false) == 1);
        if (way == 0) {
            OK(ixv_sync(keep(new_queue(borrower))));
        } else if (way == 1) {
            OK(ixv_lend(small, borrower, &lent));
            ixv_release(lent);
        } else {
            mock.interfere = refuse_until_a_free;
            is_full = true;
            ixv_release(bytes(queue, LARGE));
        }
        CHECK(mock.live[DEVICE_MEMORY] == before);
    }
}

static int releases;

static void count_release(void *unused) {
    (void)unused;
    releases++;
}

static void *clear_on_own_stream(void *array) {
    OK(ixv_update(keep(new_queue(PER_THREAD)), array, IXV_XOR, array, 0));
    return NULL;
}

TEST(the_per_thread_stream_of_an_owner_is_not_that_of_another_thread) {
    ixv_array *array;
    start_program(fill_an_array);
    mock.behind = true;
    OK(ixv_wrap_owned(IXV_CUDA, 0, ixv_array_data(keep(bytes(queue, 64))), IXV_U8, SHAPE(64), NULL, 0,
                      count_release, NULL, &array));
    OK(ixv_set_owner_stream(array, PER_THREAD));
    in_another_thread(clear_on_own_stream, array);
    ixv_release(array);
    CHECK(releases == 0);
}

TEST(memory_that_is_wrapped_anew_for_each_use_is_one_operand_and_keeps_each_owner) {
    enum { USES = 200 };
    start_program(fill_an_array);
    ixv_array *out = keep(bytes(queue, 64)), *sum = NULL, *use, *longer;
    void *data = ixv_array_data(keep(bytes(queue, 64)));
    for (int k = 0; k < USES; k++, sum = longer) {
        OK(ixv_wrap_owned(IXV_CUDA, 0, data, IXV_U8, SHAPE(64), NULL, 0, count_release, NULL, &use));
        OK(ixv_binary(IXV_XOR, sum ? sum : use, use, &longer));
        ixv_release(use);
        ixv_release(sum);
    }
    mock.behind = true;
    OK(ixv_assign(queue, out, sum, 0));
    ixv_release(sum);
    CHECK(releases == 0);
    mock.behind = false;
    OK(ixv_sync(queue));
    CHECK(releases == USES);
}
