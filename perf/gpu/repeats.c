/* Functors whose calls share elements, against a kernel that calls atomicAdd. */
#include "harness/repeats.h"

#include "gpu.h"

enum { ROUNDS = 31 };

static int64_t *indices;
static ixv_array *selected;
static ixv_functor *adding, *changing;

static void run_bulk(void) {
    bench_check(ixv_bulk(job.queue, 1, &(int64_t){INDEX_COUNT}, NULL, adding, 0, 0));
    bench_check(ixv_sync(job.queue));
}

static void run_for_each(void) {
    bench_check(ixv_for_each(job.queue, selected, changing, 0, 0));
    bench_check(ixv_sync(job.queue));
}

static void run_kernel(void) {
    peer_add_one_atomically(job.data, indices, INDEX_COUNT);
    peer_wait();
}

static void measure(const Repeats *from, int64_t *host_index) {
    double *sums = repeats_draw(from, host_index), *expected = job_upload(sums, DATA_LENGTH * sizeof *sums);
    peer_copy(indices, host_index, INDEX_COUNT * sizeof *indices);
    Contender all[] = {{.name = "ixview", .run = run_bulk},
                       {.name = "ixview", .run = run_for_each},
                       {.name = "`atomicAdd`, unchecked", .run = run_kernel}};
    for (int k = 0; k < 3; k++) {
        peer_clear(job.data, DATA_LENGTH * sizeof *job.data);
        all[k].run();
        bench_require(peer_equal(job.data, expected, DATA_LENGTH), "a sum is wrong");
    }
    bench_time(all, 3, ROUNDS);
    bench_report(bench_name("`ixv_add` in `bulk`, %s", from->name), 0, &all[0], &all[2], 0);
    bench_report(bench_name("`for_each`, %s", from->name), 0, &all[1], &all[2], 0);
    peer_free(expected);
    free(sums);
}

void measure_repeats(void) {
    int64_t *host_index = bench_allocate(INDEX_COUNT * sizeof *host_index);
    indices = peer_allocate(INDEX_COUNT * sizeof *indices);
    ixv_array *arrays[] = {job_wrap(indices, IXV_I64, INDEX_COUNT), job_wrap(job.data, IXV_F64, DATA_LENGTH)};
    ixv_functor *unbound = bench_functor(ADDING_SOURCE, NULL, 0, 0);
    bench_check(ixv_functor_bind(unbound, 2, arrays, &adding));
    changing = bench_functor(CHANGING_SOURCE, NULL, 0, 0);
    bench_check(ixv_view(arrays[1], 0, arrays[0], IXV_ONE_BASED, &selected));
    for (int k = 0; k < REPEATS; k++)
        measure(&repeats[k], host_index);
    void *handles[] = {selected, changing, adding, unbound, arrays[0], arrays[1]};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
    peer_free(indices);
    free(host_index);
}
