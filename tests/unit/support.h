/* What every C test shares: cases that run on each back end, checks, and short ways to make arrays.
 *
 * A handle or block that a helper returns belongs to the case, and is released when the case ends. The case
 * then also fails if `queue` has an unread fault or a guard byte has changed. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

#include <criterion/criterion.h>

#include "ixview.h"

/* ---- Cases ---- */

extern int32_t device;   /* the type of device that the case runs on */
extern ixv_queue *queue; /* new for each case, on that device's default stream */

/* A case for both back ends: the test suite/name on the CPU, and one part of GPU_TEST(suite). */
#define CASE(suite, name)          \
    CPU_CASE_HEAD(suite, name)     \
    REGISTER_GPU_CASE(suite, name) \
    static void suite##_##name(void)

#define CPU_CASE(suite, name)  \
    CPU_CASE_HEAD(suite, name) \
    static void suite##_##name(void)

#define GPU_CASE(suite, name)         \
    static void suite##_##name(void); \
    REGISTER_GPU_CASE(suite, name)    \
    static void suite##_##name(void)

/* The test gpu_suite/cases. Each test is a process that must start CUDA, so one runs all the suite's cases.
 * A case that fails is named, and the rest still run. IXVIEW_TEST_CASE=name runs only that one. */
#define GPU_TEST(suite)                                 \
    Test(gpu_##suite, cases, .timeout = TEST_SECONDS) { \
        run_gpu_cases(#suite);                          \
    }

enum { TEST_SECONDS = 480 }; /* only so that a hang ends */

/* Skips the test if there is no GPU, or fails it if IXVIEW_TEST_GPU=1. */
void require_gpu(void);

/* For a test that is not a case. It may leave out end_case, if it ruins the device on purpose. */
void begin_case(const char *name, int32_t device_type);
void end_case(void);

/* Releases all that the case holds, `queue` included, then goes on with a new `queue`. */
void restart_case(void);

/* Adds text to the failures that follow in this case, such as the round of a loop. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);

/* ---- Checks. A failure ends the case. Use them only on the case's own thread. ---- */

#define FAIL(...) fail_at(HERE, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_INT(actual, expected) check_int(HERE, #actual, (int64_t)(actual), (int64_t)(expected))
#define CHECK_TEXT(actual, expected) check_text(HERE, #actual, actual, expected, true)
#define CHECK_CONTAINS(actual, fragment) check_text(HERE, #actual, actual, fragment, false)

/* The call returns no error. */
#define OK(call) check_ok(HERE, #call, call)

/* The call returns an error with this code, and `fragment` in its message. Gives that error. */
#define FAILS(call, code, fragment) check_fails(HERE, #call, call, code, fragment)

/* The call returns a bounds fault with these fields, such as `.index = 3`, and 0 in the rest. Gives it. */
#define BAD_INDEX(call, ...) check_bad_index(HERE, #call, call, (BadIndex){__VA_ARGS__})

typedef struct BadIndex {
    int64_t index, position, axis, extent, count, dropped;
} BadIndex;

/* Reads an array through `queue`, and compares its elements with the numbers. NaN equals NaN. */
#define CHECK_VALUES(array, ...) check_values(HERE, #array, array, LIST(Number, __VA_ARGS__))
#define CHECK_NUMBERS(array, count, numbers) check_values(HERE, #array, array, count, numbers)

/* Likewise, bit for bit, with elements of the array's own type. */
#define CHECK_BYTES(array, expected) check_bytes(HERE, #array, array, expected)

/* ---- What the case holds ---- */

/* Takes over a handle, and returns it. */
void *keep(void *handle);

/* Zeroed host memory. */
void *host_memory(size_t size);

ixv_queue *new_queue(int32_t device_type, void *stream);

/* ---- Arrays ---- */

/* Holds every value of every real type exactly. */
typedef long double Number;

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items may be pointers */
#define COUNT_OF(items) ((int64_t)(sizeof(items) / sizeof *(items)))

/* The next of a fixed sequence of numbers below `limit`, which starts again with each case. */
int64_t random_below(int64_t limit);

/* Two arguments: how many items, and their address. */
#define LIST(type, ...) (int32_t)(sizeof((type[]){__VA_ARGS__}) / sizeof(type)), ((type[]){__VA_ARGS__})
#define SHAPE(...) LIST(int64_t, __VA_ARGS__)

/* Copies row-major elements (zeros, if `host` is NULL) to the device, between guard bytes. It uses a queue of
 * its own and waits, so a fault in `queue` does not drop it. */
ixv_array *upload(int32_t dtype, int32_t ndim, const int64_t *shape, const void *host);
ixv_array *zeros(int32_t dtype, int32_t ndim, const int64_t *shape);

/* first, first + 1, and so on, in row-major order. */
ixv_array *counting(int32_t dtype, Number first, int32_t ndim, const int64_t *shape);

/* An uploaded vector, such as F64(1, 2, 3). */
ixv_array *vector(int32_t dtype, int64_t count, const Number *numbers);
#define VECTOR(dtype, ...) vector(dtype, LIST(Number, __VA_ARGS__))
#define BOOLS(...) VECTOR(IXV_BOOL, __VA_ARGS__)
#define U8(...) VECTOR(IXV_U8, __VA_ARGS__)
#define I32(...) VECTOR(IXV_I32, __VA_ARGS__)
#define I64(...) VECTOR(IXV_I64, __VA_ARGS__)
#define F64(...) VECTOR(IXV_F64, __VA_ARGS__)

/* Describes row-major host memory, with no copy. */
ixv_array *on_host(int32_t dtype, int32_t ndim, const int64_t *shape, void *host);

/* The array's elements in row-major order, read through `queue`. */
void *download(ixv_array *array);

int64_t element_count(const ixv_array *array);

/* Element `at` of host memory, converted by plain C. A complex number is its real part. */
Number load_number(int32_t dtype, const void *host, int64_t at);
void store_number(int32_t dtype, void *host, int64_t at, Number number);

/* Each is the ixv_ function of its name, and must succeed. */
ixv_array *scalar(int32_t dtype, Number number);
ixv_array *literal(int32_t dtype, Number number);
ixv_array *view(ixv_array *parent, int32_t axis, ixv_array *index, uint32_t flags);
ixv_array *slice(ixv_array *parent, int32_t axis, int64_t start, int64_t count, int64_t step);
ixv_array *permute(ixv_array *parent, int32_t ndim, const int32_t *axes);
ixv_array *reshape(ixv_array *parent, int32_t ndim, const int64_t *shape);
ixv_array *broadcast(ixv_array *parent, int32_t ndim, const int64_t *shape);
ixv_array *unary(int32_t op, ixv_array *a);
ixv_array *binary(int32_t op, ixv_array *a, ixv_array *b);
ixv_array *where(ixv_array *condition, ixv_array *a, ixv_array *b);
ixv_array *cast(ixv_array *a, int32_t dtype);
ixv_array *copy(ixv_array *src);
ixv_array *prepare(ixv_array *index, int64_t extent, uint32_t flags);

ixv_array *masked(ixv_array *parent, ixv_array *mask);
ixv_array *range(int64_t first, int64_t count);
ixv_array *bits(ixv_array *bytes, int64_t offset, int64_t count);
ixv_array *filter(ixv_array *src, ixv_array *mask);
ixv_array *compact(ixv_array *dst, ixv_array *src, ixv_array *mask); /* gives the count */

/* parent[rows, columns], over the first two axes. */
ixv_array *view_paired(ixv_array *parent, ixv_array *rows, ixv_array *columns, uint32_t flags);

/* The function f of a source, with no state or with the bytes of a variable. */
ixv_functor *functor(const char *source);
ixv_functor *functor_with(const char *source, const void *state, int64_t size, uint32_t flags);

/* The last two arguments of each are ARRAYS(a, b, ...). */
ixv_functor *bind_arrays(ixv_functor *unbound, int32_t count, ixv_array *const *arrays);
ixv_array *apply(ixv_functor *function, int32_t dtype, int32_t count, ixv_array *const *operands);
#define ARRAYS(...) \
    (int32_t)(sizeof((void *[]){__VA_ARGS__}) / sizeof(uintptr_t)), ((ixv_array *[]){__VA_ARGS__})

/* Operations on `queue`, which must be accepted. */
#define ASSIGN(dst, src) OK(ixv_assign(queue, dst, src, 0))
#define UPDATE(dst, op, src) OK(ixv_update(queue, dst, op, src, 0))

/* ---- For the macros above ---- */

#define HERE __FILE__, __LINE__

#define CPU_CASE_HEAD(suite, name)                \
    static void suite##_##name(void);             \
    Test(suite, name, .timeout = TEST_SECONDS) {  \
        run_case(#name, IXV_CPU, suite##_##name); \
    }

#define REGISTER_GPU_CASE(suite, name)                                         \
    __attribute__((constructor)) static void register_##suite##_##name(void) { \
        static GpuCase entry = {#suite, #name, suite##_##name, NULL};          \
        register_gpu_case(&entry);                                             \
    }

typedef struct GpuCase {
    const char *suite, *name;
    void (*body)(void);
    struct GpuCase *next;
} GpuCase;

void register_gpu_case(GpuCase *entry);
void run_gpu_cases(const char *suite);
void run_case(const char *name, int32_t device_type, void (*body)(void));

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line, const char *format,
                                                             ...);
void check_int(const char *file, int line, const char *code, int64_t actual, int64_t expected);
void check_text(const char *file, int line, const char *code, const char *actual, const char *expected,
                bool whole);
void check_ok(const char *file, int line, const char *code, ixv_error *error);
ixv_error *check_fails(const char *file, int line, const char *code, ixv_error *error, int32_t expected,
                       const char *fragment);
ixv_error *check_bad_index(const char *file, int line, const char *code, ixv_error *error, BadIndex expected);
void check_values(const char *file, int line, const char *code, ixv_array *array, int64_t count,
                  const Number *expected);
void check_bytes(const char *file, int line, const char *code, ixv_array *array, const void *expected);

#endif
