/* What only a real GPU can show: its memory runs out, it has no pool, it needs PTX, and other code breaks or
 * resets its context. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/inject.h"
#include "cuda/driver.h"
#include "mock_driver/check.h"

/* Each family needs two bytes or more for each element, and a full device has less than one left. The fill
 * leaves RESERVE bytes for code and local memory. */
enum { LENGTH = 1 << 28, RESERVE = 64 << 20, SMALLEST_FILL = 2 << 20, MAX_FILLS = 256 };

/* Calls the driver as other code in the process would. */
#define CUDA(name, types, ...) ((CUresult(*) types)find(#name))(__VA_ARGS__) /* NOLINT */

#define MAKE(out, function, ...)           \
    do {                                   \
        OK(function(__VA_ARGS__, &(out))); \
        keep(out);                         \
    } while (0)

static void *find(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY), *function = library ? dlsym(library, name) : NULL;
    CHECK(function);
    return function;
}

static ixv_queue *queue;

static void start(void) {
    CUdevice device;
    CUcontext context;
    MAKE(queue, ixv_queue_create, IXV_CUDA, 0, NULL);
    CHECK(!CUDA(cuDeviceGet, (CUdevice *, int), &device, 0));
    CHECK(!CUDA(cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice), &context, device));
    CHECK(!CUDA(cuCtxSetCurrent, (CUcontext), context));
}

static int32_t element(ixv_array *array, int64_t position) {
    int32_t value;
    OK(ixv_read_at(queue, array, 1, &position, &value, sizeof value));
    return value;
}

/* ---- Running out of memory ---- */

static CUdeviceptr fills[MAX_FILLS];
static int fill_count;
static ixv_array *ballast[MAX_FILLS];
static int ballast_count;

static bool allocate(CUdeviceptr *address, size_t size) {
    CUresult result = CUDA(cuMemAlloc_v2, (CUdeviceptr *, size_t), address, size);
    CHECK(result == CUDA_SUCCESS || result == CUDA_ERROR_OUT_OF_MEMORY);
    return result == CUDA_SUCCESS;
}

static void give_back(CUdeviceptr address) {
    CHECK(!CUDA(cuMemFree_v2, (CUdeviceptr), address));
}

/* A request that cannot be met first makes the library give back all that its pool can. */
static void fill_the_device(void) {
    ixv_array *huge;
    CUdeviceptr reserve;
    size_t room, total;
    OK(ixv_sync(queue));
    FAILS(ixv_empty(queue, IXV_U8, SHAPE((int64_t)1 << 44), &huge), IXV_ERROR_MEMORY, "out of device memory");
    CHECK(allocate(&reserve, RESERVE));
    CHECK(!CUDA(cuMemGetInfo_v2, (size_t *, size_t *), &room, &total));
    for (size_t size = room / 2; size >= SMALLEST_FILL;) {
        CHECK(fill_count < MAX_FILLS);
        if (allocate(&fills[fill_count], size))
            fill_count++;
        else
            size /= 2;
    }
    give_back(reserve);
}

static void empty_the_device(void) {
    while (fill_count)
        give_back(fills[--fill_count]);
}

/* `falling` is LENGTH - 1 down to 0. All but `truths` are i32. */
static ixv_array *falling, *target, *truths, *host_zeros;
static ixv_table *column, *host_column;
static ixv_functor *less;

static void make_operands(void) {
    ixv_array *numbers, *reversed, *yes;
    MAKE(numbers, ixv_range, 0, LENGTH);
    MAKE(reversed, ixv_slice, numbers, 0, LENGTH - 1, LENGTH, -1);
    MAKE(falling, ixv_empty, queue, IXV_I32, SHAPE(LENGTH));
    MAKE(target, ixv_empty, queue, IXV_I32, SHAPE(LENGTH));
    MAKE(truths, ixv_empty, queue, IXV_BOOL, SHAPE(LENGTH));
    MAKE(yes, ixv_scalar, IXV_BOOL, &(bool){true});
    OK(ixv_assign(queue, falling, reversed, 0));
    OK(ixv_assign(queue, truths, yes, 0));
    static int32_t *zeros;
    CHECK((zeros = calloc(LENGTH, sizeof *zeros)));
    MAKE(host_zeros, ixv_wrap, IXV_CPU, 0, zeros, IXV_I32, SHAPE(LENGTH), NULL, 0);
    MAKE(column, ixv_table_wrap, "i", 0, LENGTH, NULL, falling, NULL);
    MAKE(host_column, ixv_table_wrap, "i", 0, LENGTH, NULL, host_zeros, NULL);
    MAKE(less, ixv_functor_create, "bool f(int a, int b) { return a < b; }", "f", NULL, 0, 0);
}

/* Each family gives a vector of i32, or writes `target`, which starts as `falling`, and gives nothing. */

static ixv_array *through(ixv_array *parent, ixv_array *index) {
    ixv_array *out;
    MAKE(out, ixv_view, parent, 0, index, 0);
    return out;
}

static ixv_error *values_of(ixv_error *error, ixv_table *const *table, ixv_array **out) {
    CHECK(!error != !*table);
    if (!error)
        OK(ixv_table_values(*table, out));
    ixv_release(*table);
    return error;
}

static ixv_error *gather(ixv_array **out) {
    return ixv_copy(queue, through(falling, falling), out);
}

static ixv_error *host_source(ixv_array **out) {
    (void)out;
    return ixv_update(queue, target, IXV_MULTIPLY, host_zeros, 0);
}

static ixv_error *overlap(ixv_array **out) {
    (void)out;
    return ixv_assign(queue, target, through(target, falling), 0);
}

static ixv_error *ordered_update(ixv_array **out) {
    (void)out;
    return ixv_update(queue, through(target, falling), IXV_ADD, falling, IXV_ORDERED);
}

static ixv_error *prepare(ixv_array **out) {
    ixv_array *prepared;
    ixv_error *error = ixv_prepare(queue, falling, LENGTH, 0, &prepared);
    if (!error)
        OK(ixv_view(falling, 0, prepared, 0, out));
    ixv_release(prepared);
    return error;
}

static ixv_error *reduce(ixv_array **out) {
    ixv_array *pairs;
    MAKE(pairs, ixv_reshape, falling, SHAPE(LENGTH / 2, 2));
    return ixv_reduce(queue, pairs, IXV_MINIMUM, 1, (int32_t[]){1}, 0, out);
}

static ixv_error *radix_sort(ixv_array **out) {
    return ixv_sort(queue, falling, NULL, 0, out);
}

static ixv_error *merge_sort(ixv_array **out) {
    return ixv_sort(queue, falling, less, 0, out);
}

static ixv_error *compact(ixv_array **out) {
    (void)out;
    ixv_array *count;
    ixv_error *error = ixv_compact(queue, target, through(falling, falling), truths, 0, &count);
    ixv_release(count);
    return error;
}

static ixv_error *filter(ixv_array **out) {
    return ixv_filter(queue, falling, truths, 0, out);
}

static ixv_error *read_back(ixv_array **out) {
    static int32_t *host;
    CHECK(host || (host = calloc(LENGTH, sizeof *host)));
    ixv_error *error = ixv_read(queue, through(falling, falling), host, LENGTH * (int64_t)sizeof *host);
    if (!error)
        OK(ixv_wrap(IXV_CPU, 0, host, IXV_I32, SHAPE(LENGTH), NULL, 0, out));
    return error;
}

static ixv_error *table_to_device(ixv_array **out) {
    ixv_table *table;
    return values_of(ixv_table_to_device(queue, host_column, &table), &table, out);
}

static ixv_error *table_filter(ixv_array **out) {
    ixv_table *table;
    return values_of(ixv_table_filter(queue, column, truths, 0, &table), &table, out);
}

static ixv_error *table_take(ixv_array **out) {
    ixv_table *table;
    return values_of(ixv_table_take(queue, column, falling, 0, &table), &table, out);
}

static ixv_error *table_fill(ixv_array **out) {
    ixv_table *table;
    return values_of(ixv_table_fill(queue, "i", &(int32_t){7}, sizeof(int32_t), LENGTH, &table), &table, out);
}

/* Element k of what it gives is first + step * k. */
typedef struct Family {
    const char *name;
    ixv_error *(*run)(ixv_array **out);
    int32_t first, step;
} Family;

#define FAMILY(run, first, step) \
    { #run, run, first, step }

static const Family families[] = {
    FAMILY(gather, 0, 1),
    FAMILY(host_source, 0, 0),
    FAMILY(overlap, 0, 1),
    FAMILY(ordered_update, LENGTH - 1, 0),
    FAMILY(prepare, 0, 1),
    FAMILY(reduce, LENGTH - 2, -2),
    FAMILY(radix_sort, 0, 1),
    FAMILY(merge_sort, 0, 1),
    FAMILY(compact, 0, 1),
    FAMILY(filter, LENGTH - 1, -1),
    FAMILY(read_back, 0, 1),
    FAMILY(table_to_device, 0, 0),
    FAMILY(table_filter, LENGTH - 1, -1),
    FAMILY(table_take, 0, 1),
    FAMILY(table_fill, 7, 0),
};
enum { FAMILIES = sizeof families / sizeof *families };

static void check_line(const char *name, ixv_array *array, int32_t first, int32_t step) {
    int64_t length = ixv_array_shape(array)[0], positions[] = {0, 1, length / 3, length - 1};
    for (size_t k = 0; k < sizeof positions / sizeof *positions; k++) {
        int32_t value = element(array, positions[k]);
        if (value != first + step * positions[k])
            FAIL("after %s, element %ld is %d", name, (long)positions[k], value);
    }
}

/* The pool cannot give back the blocks that the operands share with free space, so that is taken too. */
static void use_up_the_pool(void) {
    ixv_error *error;
    while (!(error = ixv_empty(queue, IXV_U8, SHAPE(LENGTH), &ballast[ballast_count])))
        CHECK(++ballast_count < MAX_FILLS);
    FAILS(error, IXV_ERROR_MEMORY, "out of device memory");
}

TEST(each_family_reports_a_full_device_changes_nothing_and_works_once_there_is_room) {
    start();
    make_operands();
    OK(ixv_assign(queue, target, falling, 0));
    check_line("the start", target, LENGTH - 1, -1);
    fill_the_device();
    use_up_the_pool();
    for (const Family *family = families; family < families + FAMILIES; family++) {
        ixv_array *out = NULL;
        check_error(__FILE__, __LINE__, family->name, family->run(&out), IXV_ERROR_MEMORY, "memory");
        CHECK(!out);
        OK(ixv_sync(queue));
        check_line(family->name, target, LENGTH - 1, -1);
    }
    empty_the_device();
    while (ballast_count)
        ixv_release(ballast[--ballast_count]);
    for (const Family *family = families; family < families + FAMILIES; family++) {
        ixv_array *out = NULL;
        OK(ixv_assign(queue, target, falling, 0));
        check_error(__FILE__, __LINE__, family->name, family->run(&out), 0, "");
        check_line(family->name, out ? out : target, family->first, family->step);
        ixv_release(out);
    }
    release_kept();
}

/* ---- No pool ---- */

static bool refuse_a_pool(const char *call) {
    return !strcmp(call, "cuMemPoolCreate");
}

static size_t free_bytes(void) {
    size_t room, total;
    CHECK(!CUDA(cuMemGetInfo_v2, (size_t *, size_t *), &room, &total));
    return room;
}

/* Each family takes blocks that the last has freed, so a block that is handed out too early shows. */
TEST(each_family_works_with_plain_memory) {
    inject_hook = refuse_a_pool;
    start();
    make_operands();
    for (const Family *family = families; family < families + FAMILIES; family++) {
        ixv_array *out = NULL;
        OK(ixv_assign(queue, target, falling, 0));
        check_error(__FILE__, __LINE__, family->name, family->run(&out), 0, "");
        check_line(family->name, out ? out : target, family->first, family->step);
        ixv_release(out);
    }
    release_kept();
}

/* ---- A reset ---- */

static ixv_array *sevens(int64_t length) {
    ixv_array *x, *seven;
    MAKE(x, ixv_empty, queue, IXV_I32, SHAPE(length));
    MAKE(seven, ixv_scalar, IXV_I32, &(int32_t){7});
    OK(ixv_assign(queue, x, seven, 0));
    return x;
}

static void reset(void) {
    CHECK(!CUDA(cuDevicePrimaryCtxReset_v2, (CUdevice), 0));
}

static void check_that_faults_are_seen(void) {
    ixv_array *x = sevens(3);
    CHECK(element(x, 2) == 7);
    OK(ixv_update(queue, through(x, sevens(1)), IXV_ADD, sevens(1), 0));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 7");
}

/* It exits after a reset, with a queue that has work. */
TEST(after_a_reset_old_handles_are_refused_and_new_ones_work) {
    for (int k = 0; k < 3; k++) {
        const uint32_t *flag;
        ixv_array *out;
        start();
        check_that_faults_are_seen();
        ixv_queue *old_queue = queue;
        ixv_array *old = sevens(3);
        OK(ixv_poll_flag(queue, &flag));
        reset();
        CHECK(*flag == 0);
        OK(ixv_poll(queue));
        FAILS(ixv_sync(queue), IXV_ERROR_DEVICE, "has been reset");
        if (k == 0)
            release_kept();
        start();
        check_that_faults_are_seen();
        if (k > 0) {
            FAILS(ixv_copy(old_queue, old, &out), IXV_ERROR_DEVICE, "reset since the queue");
            FAILS(ixv_copy(queue, old, &out), IXV_ERROR_DEVICE, "reset since an operand");
        }
        release_kept();
    }
    start();
    sevens(3);
    reset();
}

/* Other processes may share the GPU, so the array is large and the margin wide. */
TEST(memory_that_outlives_a_reset_is_freed_once_it_is_released) {
    start();
    CHECK(element(sevens(1), 0) == 7);
    size_t before = free_bytes();
    CHECK(element(sevens(LENGTH), 0) == 7);
    reset();
    release_kept();
    start();
    OK(ixv_sync(queue));
    CHECK(free_bytes() + LENGTH * sizeof(int32_t) / 2 > before);
}

/* ---- PTX, and large parameters ---- */

static CUresult (*load_anything)(CUmodule *module, const void *code);
static int texts_loaded;

static CUresult load_only_ptx(CUmodule *module, const void *code) {
    if (!memcmp(code, "\177ELF", 4))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    texts_loaded++;
    return load_anything(module, code);
}

TEST(kernels_run_from_ptx_where_the_driver_takes_no_cubin) {
    ixv_array *numbers, *reversed, *sorted;
    CHECK(!setenv("IXVIEW_CACHE_DIR", "/dev/null/none", 1));
    start();
    load_anything = driver.cuModuleLoadData;
    driver.cuModuleLoadData = load_only_ptx;
    check_that_faults_are_seen();
    MAKE(numbers, ixv_range, 0, 100000);
    MAKE(reversed, ixv_slice, numbers, 0, 99999, 100000, -1);
    ixv_array *keys = sevens(100000);
    OK(ixv_assign(queue, keys, reversed, 0));
    MAKE(sorted, ixv_sort, queue, keys, NULL, 0);
    check_line("a sort", sorted, 0, 1);
    CHECK(texts_loaded > 2);
    release_kept();
}

TEST(a_kernel_may_have_more_than_4096_bytes_of_parameters) {
    start();
    ixv_array *x = sevens(3), *value = x, *out;
    for (int32_t k = 1; k <= 8; k++) {
        int32_t state[256] = {[255] = k};
        ixv_functor *add;
        MAKE(add, ixv_functor_create, "int f(int x, const int *s) { return x + s[255]; }", "f", state,
             sizeof state, IXV_STATE_BY_VALUE);
        MAKE(out, ixv_apply, add, IXV_I32, 1, &value);
        value = out;
    }
    ixv_error *error = ixv_assign(queue, x, value, 0);
    if (error)
        FAILS(error, IXV_ERROR_LIMIT, " 12.0");
    CHECK(element(x, 2) == (error ? 7 : 7 + 36));
    release_kept();
}

/* ---- A broken context ---- */

static void launch_foreign_kernel(const char *instructions) {
    char ptx[300];
    CUmodule module;
    CUfunction function;
    (void)snprintf(ptx, sizeof ptx,
                   ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry ruin()\n{\n%s\nret;\n}\n",
                   instructions);
    CHECK(!CUDA(cuModuleLoadData, (CUmodule *, const void *), &module, ptx));
    CHECK(!CUDA(cuModuleGetFunction, (CUfunction *, CUmodule, const char *), &function, module, "ruin"));
    CHECK(!CUDA(cuLaunchKernel,
                (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream,
                 void **, void **),
                function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
}

/* It exits with the queue and one array still alive. */
static void check_a_context_broken_by(const char *instructions) {
    ixv_array *x, *one, *out;
    ixv_queue *other;
    int32_t value = 5;
    start();
    ixv_retain(queue);
    MAKE(x, ixv_empty, queue, IXV_I32, SHAPE(1));
    MAKE(one, ixv_scalar, IXV_I32, &(int32_t){1});
    OK(ixv_assign(queue, x, one, 0));
    CHECK(element(x, 0) == 1);
    MAKE(out, ixv_copy, queue, x);
    ixv_retain(out);
    launch_foreign_kernel(instructions);
    FAILS(ixv_sync(queue), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    FAILS(ixv_assign(queue, x, one, 0), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    FAILS(ixv_copy(queue, x, &out), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    FAILS(ixv_sort(queue, x, NULL, 0, &out), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    FAILS(ixv_read(queue, x, &value, sizeof value), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    CHECK(value == 5);
    /* A new queue asks nothing of the context, so it may learn only at its first wait. */
    ixv_error *error = ixv_queue_create(IXV_CUDA, 0, NULL, &other);
    FAILS(error ? error : ixv_sync(keep(other)), IXV_ERROR_DRIVER, "CUDA_ERROR_");
    release_kept();
    check_that_the_cpu_works();
}

TEST(after_another_kernel_traps_calls_fail_and_releases_and_exit_are_clean) {
    check_a_context_broken_by("trap;");
}

TEST(after_another_kernel_writes_a_wild_address_calls_fail_and_releases_and_exit_are_clean) {
    check_a_context_broken_by(
        ".reg .u64 a;\n.reg .u32 v;\nmov.u64 a, 16;\nmov.u32 v, 1;\nst.global.u32 [a], v;");
}

/* In a child, since a process that has started CUDA cannot hand it to the tests' own. */
static void look_for_a_gpu(void) {
    int32_t count;
    ixv_error *error = ixv_device_count(IXV_CUDA, &count);
    if (count > 0)
        return;
    printf("no GPU, so the tests of a full device and a broken context cannot run: %s\n",
           ixv_error_message(error));
    ixv_release(error);
    exit(1);
}

int main(void) {
    const char *required = getenv("IXVIEW_TEST_GPU");
    return passes_in_child(look_for_a_gpu) ? run_tests() : required && !strcmp(required, "1");
}
