/* One queued call on 20 elements: the time of many in a row and one wait, divided by their number. */
#include <ffi.h>

#include "gpu.h"

enum { CALLS = 1000, ROUNDS = 51, ARGUMENTS = 9 };

static ffi_cif call;
static ixv_array *view, *one;

static void run_add_scalar_at(void) {
    for (int k = 0; k < CALLS; k++)
        job_add(job.index, SMALL_COUNT, 0);
    bench_check(ixv_sync(job.queue));
}

static void run_update(void) {
    for (int k = 0; k < CALLS; k++)
        bench_check(ixv_update(job.queue, view, IXV_ADD, one, 0));
    bench_check(ixv_sync(job.queue));
}

static void run_through_libffi(void) {
    const double *scalar = &(double){1.0};
    void *arguments[ARGUMENTS] = {
        &job.queue, &(int32_t){IXV_F64},     &job.data, &(int64_t){DATA_LENGTH},   &(int32_t){IXV_I64},
        &job.index, &(int64_t){SMALL_COUNT}, &scalar,   &(uint32_t){IXV_ONE_BASED}};
    for (int k = 0; k < CALLS; k++) {
        ixv_error *error;
        ffi_call(&call, FFI_FN(ixv_add_scalar_at), &error, arguments);
        bench_check(error);
    }
    bench_check(ixv_sync(job.queue));
}

static void run_bare_launches(void) {
    for (int k = 0; k < CALLS; k++)
        peer_launch_nothing();
    peer_wait();
}

static void set_up(void) {
    static ffi_type *types[ARGUMENTS] = {&ffi_type_pointer, &ffi_type_sint32,  &ffi_type_pointer,
                                         &ffi_type_sint64,  &ffi_type_sint32,  &ffi_type_pointer,
                                         &ffi_type_sint64,  &ffi_type_pointer, &ffi_type_uint32};
    bench_require(ffi_prep_cif(&call, FFI_DEFAULT_ABI, ARGUMENTS, &ffi_type_pointer, types) == FFI_OK,
                  "ffi_prep_cif");
    ixv_array *data, *index;
    bench_check(ixv_wrap(IXV_CUDA, 0, job.data, IXV_F64, 1, &(int64_t){DATA_LENGTH}, NULL, 0, &data));
    bench_check(ixv_wrap(IXV_CUDA, 0, job.index, IXV_I64, 1, &(int64_t){SMALL_COUNT}, NULL, 0, &index));
    bench_check(ixv_view(data, 0, index, IXV_ONE_BASED, &view));
    bench_check(ixv_scalar(IXV_F64, &(double){1.0}, &one));
    ixv_release(data);
    ixv_release(index);
}

void measure_small_calls(void) {
    enum { BARE = 3 };
    set_up();
    Contender c[] = {{.name = "Small call from C, `ixv_add_scalar_at`", .run = run_add_scalar_at},
                     {.name = "Small call from C, `ixv_update`", .run = run_update},
                     {.name = "Small call through libffi", .run = run_through_libffi},
                     {.name = "empty kernel launch", .run = run_bare_launches}};
    for (int k = 0; k < BARE; k++)
        job_verify(&c[k], SMALL_COUNT, CALLS);
    bench_time(c, BARE + 1, ROUNDS);
    for (int k = 0; k <= BARE; k++)
        c[k].time.microseconds /= CALLS;
    for (int k = 0; k < BARE; k++)
        bench_report(c[k].name, 0, &c[k], &c[BARE], 1 / 1.25);
    ixv_release(view);
    ixv_release(one);
}
