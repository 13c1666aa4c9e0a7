/* data[index] += 1 through a range, where a mode's own cost shows most, in each way of treating the index. */
#include "gpu.h"

enum { ROUNDS = 501, HOST_ROUNDS = 41 };
static const double BYTES = 24.0 * INDEX_COUNT;

static int64_t *other_index; /* all bad, and later the target of the peer's copy */
static ixv_array *prepared_view, *one;

static void add_and_wait(const int64_t *index, uint32_t flags) {
    job_add(index, INDEX_COUNT, flags);
    bench_check(ixv_sync(job.queue));
}

static void run_checked(void) {
    add_and_wait(job.index, IXV_CHECKED);
}

static void run_inbounds(void) {
    add_and_wait(job.index, IXV_INBOUNDS);
}

static void run_strict(void) {
    add_and_wait(job.index, IXV_STRICT);
}

static void run_prepared(void) {
    bench_check(ixv_update(job.queue, prepared_view, IXV_ADD, one, 0));
    bench_check(ixv_sync(job.queue));
}

static void run_host_index(void) {
    add_and_wait(job.host_index, IXV_HOST_INDEX);
}

static void run_all_bad(void) {
    job_add(other_index, INDEX_COUNT, IXV_CHECKED);
    ixv_error *fault = ixv_sync(job.queue);
    bench_require(ixv_error_count(fault) == INDEX_COUNT && ixv_error_position(fault) == 0, "wrong fault");
    ixv_release(fault);
}

static void run_hand(void) {
    peer_add_one(job.data, job.index, INDEX_COUNT);
    peer_wait();
}

static void run_check_then_wait(void) {
    bench_require(peer_in_bounds(job.index, INDEX_COUNT, DATA_LENGTH), "the peer found a bad index");
    run_hand();
}

static void run_copy_then_hand(void) {
    peer_copy(other_index, job.host_index, INDEX_COUNT * sizeof(int64_t));
    peer_add_one(job.data, other_index, INDEX_COUNT);
    peer_wait();
}

static void measure_device_index(void) {
    enum { CHECKED, INBOUNDS, STRICT, CHECK_THEN_WAIT, ALL_BAD, CONTENDERS };
    Contender c[CONTENDERS] = {{.name = "ours, with none bad", .run = run_checked},
                               {.name = "our `inbounds`", .run = run_inbounds},
                               {.name = "strict", .run = run_strict},
                               {.name = "check, wait, then plain kernel", .run = run_check_then_wait},
                               {.name = "all bad", .run = run_all_bad}};
    for (int k = 0; k < CONTENDERS; k++)
        job_verify(&c[k], INDEX_COUNT, k != ALL_BAD);
    bench_time(c, CONTENDERS, ROUNDS);
    bench_report("Checked", BYTES, &c[CHECKED], &c[CHECK_THEN_WAIT], 1.6);
    bench_report("Strict", BYTES, &c[STRICT], &c[INBOUNDS], 1 / 1.4);
    bench_report("Every index bad", 0, &c[ALL_BAD], &c[CHECKED], 1.0 / 3);
}

static void measure_prepared_index(void) {
    ixv_array *data, *index, *prepared;
    bench_check(ixv_wrap(IXV_CUDA, 0, job.data, IXV_F64, 1, &(int64_t){DATA_LENGTH}, NULL, 0, &data));
    bench_check(ixv_wrap(IXV_CUDA, 0, job.index, IXV_I64, 1, &(int64_t){INDEX_COUNT}, NULL, 0, &index));
    bench_check(ixv_prepare(job.queue, index, DATA_LENGTH, IXV_ONE_BASED, &prepared));
    bench_check(ixv_view(data, 0, prepared, 0, &prepared_view));
    bench_check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    Contender c[] = {{.name = "prepared", .run = run_prepared},
                     {.name = "plain kernel, reading the index", .run = run_hand}};
    for (int k = 0; k < 2; k++)
        job_verify(&c[k], INDEX_COUNT, 1);
    bench_time(c, 2, ROUNDS);
    bench_report("Prepared, which makes a range a dense add", 16.0 * INDEX_COUNT, &c[0], &c[1], 1.6);
    void *handles[] = {data, index, prepared, prepared_view, one};
    for (int k = 0; k < 5; k++)
        ixv_release(handles[k]);
}

static void measure_host_index(void) {
    Contender c[] = {{.name = "host index", .run = run_host_index},
                     {.name = "pageable copy, then plain kernel", .run = run_copy_then_hand}};
    for (int k = 0; k < 2; k++)
        job_verify(&c[k], INDEX_COUNT, 1);
    bench_time(c, 2, HOST_ROUNDS);
    bench_report("Index on the host", 0, &c[0], &c[1], 2.5);
}

void measure_modes(void) {
    other_index = peer_allocate(INDEX_COUNT * sizeof(int64_t)); /* 0 is bad, counting from 1 */
    measure_device_index();
    measure_prepared_index();
    measure_host_index();
    measure_first_call();
}
