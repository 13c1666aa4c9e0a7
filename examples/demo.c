/* data[index] += 1.0 with every index checked, on the GPU if there is one, and then a bad index.
 *
 *     cc demo.c $(pkg-config --cflags --libs ixview)
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <ixview.h>

enum { LENGTH = 10000000, COUNT = 5000000, ROUNDS = 20 };

static double values[LENGTH];
static int64_t indices[COUNT];

static void require(int condition, const char *what) {
    if (condition)
        return;
    (void)fprintf(stderr, "demo failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static void check(ixv_error *error) {
    require(!error, ixv_error_message(error));
}

static double seconds(void) {
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ixv_queue *open_queue(void) {
    ixv_queue *queue;
    ixv_error *no_gpu = ixv_queue_create(IXV_CUDA, 0, NULL, &queue);
    if (no_gpu) {
        printf("Running on the CPU, as there is no GPU to use:\n  %s\n\n", ixv_error_message(no_gpu));
        ixv_release(no_gpu);
        check(ixv_queue_create(IXV_CPU, 0, NULL, &queue));
    } else {
        const char *name;
        check(ixv_device_name(IXV_CUDA, 0, &name));
        printf("Running on the GPU: %s\n\n", name);
    }
    return queue;
}

/* Copies a host vector to the queue's device. */
static ixv_array *upload(ixv_queue *queue, void *host, int32_t dtype, int64_t length) {
    ixv_array *wrapped, *copy;
    check(ixv_wrap(IXV_CPU, 0, host, dtype, 1, &length, NULL, IXV_READ_ONLY, &wrapped));
    check(ixv_copy(queue, wrapped, &copy));
    ixv_release(wrapped);
    return copy;
}

/* view(data, index), counting from 1, with the index on the queue's device. */
static ixv_array *view_at(ixv_queue *queue, ixv_array *data, int64_t *host_index, int64_t count) {
    ixv_array *index = upload(queue, host_index, IXV_I64, count), *view;
    check(ixv_view(data, 0, index, IXV_ONE_BASED, &view));
    ixv_release(index);
    return view;
}

static void add_through_indices(ixv_queue *queue, ixv_array *data, ixv_array *one) {
    for (int64_t k = 0; k < COUNT; k++)
        indices[k] = k + 1;
    ixv_array *view = view_at(queue, data, indices, COUNT);
    check(ixv_update(queue, view, IXV_ADD, one, 0)); /* the first call may compile a kernel */
    check(ixv_sync(queue));
    double start = seconds();
    for (int round = 0; round < ROUNDS; round++) {
        check(ixv_update(queue, view, IXV_ADD, one, 0));
        check(ixv_sync(queue));
    }
    double each = (seconds() - start) / ROUNDS;
    ixv_release(view);

    check(ixv_read(queue, data, values, sizeof values));
    for (int64_t k = 0; k < LENGTH; k++)
        require(values[k] == (k < COUNT ? ROUNDS + 1 : 0), "the result is wrong");
    printf(
        "view(data, 1:%d) .+= 1.0 on %d f64 values, every index checked\n  %.0f microseconds a call; result "
        "verified\n\n",
        COUNT, LENGTH, 1e6 * each);
}

static void recover_from_bad_index(ixv_queue *queue, ixv_array *data, ixv_array *one) {
    ixv_array *bad = view_at(queue, data, (int64_t[]){1, LENGTH + 1, 2}, 3);
    ixv_array *good = view_at(queue, data, (int64_t[]){LENGTH}, 1);
    check(ixv_queue_set_label(queue, "demo.c, in recover_from_bad_index"));
    check(ixv_update(queue, bad, IXV_ADD, one, 0));
    ixv_error *fault = ixv_sync(queue);
    require(ixv_error_code(fault) == IXV_FAULT_BOUNDS, "the bad index was not reported");
    printf("A bad index is an ordinary error:\n  %s\n\n", ixv_error_message(fault));
    ixv_release(fault);

    double last;
    check(ixv_update(queue, good, IXV_ADD, one, 0));
    check(ixv_read(queue, good, &last, sizeof last));
    require(last == 1, "the operation after the fault was not done");
    printf("The next operation succeeds: data[%d] is now %g\n", LENGTH, last);
    ixv_release(bad);
    ixv_release(good);
}

int main(void) {
    ixv_queue *queue = open_queue();
    ixv_array *data = upload(queue, values, IXV_F64, LENGTH), *one;
    check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    add_through_indices(queue, data, one);
    recover_from_bad_index(queue, data, one);
    ixv_release(one);
    ixv_release(data);
    ixv_release(queue);
    return 0;
}
