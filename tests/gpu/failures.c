/* Driver calls and allocations that fail, and the kernel caches. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda/gpu.h"
#include "gpu/caller.h"

GPU_TEST(failures)

static int countdown, compiles;
static const char *failed_call;

/* Nothing can be done about a failure to undo or to free, so those calls are spared. */
static bool fail_one(const char *call) {
    compiles += !strcmp(call, "nvrtcCompileProgram");
    if (strstr(call, "Pop") || strstr(call, "Exchange") || strstr(call, "Free") || strstr(call, "Destroy") ||
        --countdown)
        return false;
    failed_call = call;
    return true;
}

GPU_CASE(failures, whichever_call_fails_the_operation_is_done_whole_or_not_at_all) {
    int64_t reversal[] = {2, 1, 0};
    ixv_array *data = VECTOR(IXV_I16, 0, 0, 0), *start = VECTOR(IXV_I16, 1, 2, 3);
    ixv_array *reversed = view(data, 0, on_host(IXV_I64, SHAPE(3), reversal), IXV_STRICT);
    ASSIGN(reversed, data);
    OK(ixv_sync(queue));
    uint64_t device_bytes = pool_in_use();
    set_context(NULL);
    int errors = 0, round = 0;
    do {
        ASSIGN(data, start);
        failed_call = NULL;
        countdown = ++round;
        inject_hook = fail_one;
        ixv_error *error = keep(ixv_assign(queue, reversed, data, 0));
        inject_hook = NULL;
        note("when %s failed", failed_call ? failed_call : "nothing");
        CHECK(current_context() == NULL);
        errors += error != NULL;
        CHECK_VALUES(data, error ? 1 : 3, 2, error ? 3 : 1);
    } while (failed_call);
    CHECK(errors >= 10);
    CHECK_INT(pool_in_use(), device_bytes);
}

static bool fail_device_allocation(const char *call) {
    return !strcmp(call, "cuMemAllocFromPoolAsync");
}

GPU_CASE(failures, without_scratch_a_partitioned_update_runs_plain_and_an_ordered_one_is_refused) {
    CHECK(!setenv("IXVIEW_PATH", "partitioned", 1));
    restart_case();
    unsetenv("IXVIEW_PATH");
    ixv_array *data = F64(0, 0), *selected = view(data, 0, I64(1, 0, 1), 0), *values = F64(1, 2, 4);
    inject_hook = fail_device_allocation;
    ixv_error *plain = keep(ixv_update(queue, selected, IXV_ADD, values, 0));
    ixv_error *ordered = ixv_update(queue, selected, IXV_ADD, values, IXV_ORDERED);
    inject_hook = NULL;
    CHECK(!plain);
    FAILS(ordered, IXV_ERROR_MEMORY, "out of device memory");
    CHECK_VALUES(data, 2, 5);
}

GPU_CASE(failures, running_out_of_device_memory_is_an_error_and_the_queue_goes_on) {
    ixv_array *huge = NULL, *data = F64(1);
    FAILS(ixv_empty(queue, IXV_U8, SHAPE((int64_t)1 << 44), &huge), IXV_ERROR_MEMORY, "17592186044416 bytes");
    CHECK(huge == NULL);
    CHECK_VALUES(copy(data), 1);
}

/* Runs one operation, and returns how many kernels NVRTC compiled for it. */
static int compiles_for(ixv_array *data, Number value, bool forget) {
    Gpu *gpu = NULL;
    OK(gpu_find(0, &gpu));
    ixv_array *factor = scalar(IXV_U16, value);
    if (forget)
        code_release(code_cache_trim(&gpu->kernels, 0));
    compiles = 0;
    countdown = -1;
    inject_hook = fail_one;
    ixv_error *error = ixv_update(queue, data, IXV_MULTIPLY, factor, 0);
    inject_hook = NULL;
    OK(error);
    return compiles;
}

/* Cuts each entry short, or with a size of 0 removes it. */
static void damage_cache(const char *path, off_t size) {
    DIR *folder = opendir(path);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int file = openat(dirfd(folder), entry->d_name, O_WRONLY);
        if (file < 0)
            continue;
        CHECK_INT(size ? ftruncate(file, size) : unlinkat(dirfd(folder), entry->d_name, 0), 0);
        close(file);
    }
    if (folder)
        closedir(folder);
}

GPU_CASE(failures, a_kernel_is_compiled_once_and_again_only_if_its_entry_is_damaged) {
    ixv_array *data = VECTOR(IXV_U16, 1, 2, 3);
    char cache[] = "/tmp/ixview-test-XXXXXX";
    CHECK(mkdtemp(cache) && !setenv("IXVIEW_CACHE_DIR", cache, 1));
    CHECK_INT(compiles_for(data, 2, false), 1);
    CHECK_INT(compiles_for(data, 3, true), 0);
    damage_cache(cache, 100);
    CHECK_INT(compiles_for(data, 5, false), 0);
    CHECK_INT(compiles_for(data, 7, true), 1);
    CHECK_INT(compiles_for(data, 11, true), 0);
    CHECK_VALUES(data, 2310, 4620, 6930);
    damage_cache(cache, 0);
    CHECK(!rmdir(cache) && !unsetenv("IXVIEW_CACHE_DIR"));
}

static bool out_of_memory_while_held(const char *call) {
    return !strcmp(call, "cuMemAllocFromPoolAsync") && pool_in_use() > countdown * (uint64_t)1024;
}

GPU_CASE(failures, memory_released_on_an_idle_queue_is_found_when_another_runs_out) {
    ixv_queue *idle = new_queue(IXV_CUDA, new_stream());
    ixv_array *large = NULL;
    countdown = (int)(pool_in_use() / 1024) + 512; /* the device is full while the large array exists */
    OK(ixv_empty(idle, IXV_U8, SHAPE(1 << 20), &large));
    ixv_release(large);
    inject_hook = out_of_memory_while_held;
    ixv_error *error = ixv_empty(queue, IXV_U8, SHAPE(1 << 20), &large);
    inject_hook = NULL;
    OK(error);
    keep(large);
}

GPU_CASE(failures, host_memory_declared_as_the_devices_is_refused_before_a_kernel_meets_it) {
    CUstream stream = use_new_stream();
    uint8_t *host = host_memory(64);
    ixv_array *wrong, *mask, *data = U8(1, 2), *out;
    ixv_table *table, *row;
    OK(ixv_wrap(IXV_CUDA, 0, host, IXV_U8, SHAPE(2), NULL, 0, &wrong));
    OK(ixv_wrap(IXV_CUDA, 0, host, IXV_BOOL, SHAPE(2), NULL, 0, &mask));
    OK(ixv_table_wrap("C", 0, 2, NULL, keep(wrong), NULL, &table));
    ixv_functor *reads =
        bind_arrays(functor("void f(uint8_t *x, ixv_u8_1d a) { *x = ixv_get(a, 0); }"), ARRAYS(wrong));
    ixv_error *errors[] = {
        ixv_assign(queue, wrong, data, 0),
        ixv_assign(queue, data, view(data, 0, wrong, 0), 0),
        ixv_add_scalar_at(queue, IXV_U8, ixv_array_data(data), 2, IXV_U8, host, 2, host, 0),
        ixv_read(queue, wrong, host + 2, 2),
        ixv_sort(queue, wrong, NULL, 0, &out),
        ixv_for_each(queue, data, reads, 0, 0),
        ixv_compact(queue, data, data, keep(mask), 0, &out),
        ixv_compact(queue, data, wrong, BOOLS(1, 1), 0, &out),
        ixv_table_take(queue, keep(table), range(0, 1), 0, &row),
        ixv_table_read_row(queue, table, 0, &row),
        ixv_table_to_host(queue, table, &row)};
    for (int k = 0; k < COUNT_OF(errors); k++) {
        note("call %d", k);
        FAILS(errors[k], IXV_ERROR_DEVICE, "is not CUDA memory");
    }
    begin_capture(stream);
    FAILS(ixv_assign(queue, data, wrong, 0), IXV_ERROR_DEVICE, "is not CUDA memory");
    destroy_graph(end_capture(stream));
    CHECK_VALUES(copy(data), 1, 2);
}
