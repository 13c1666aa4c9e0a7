/* Running cases, what they hold, and the plain checks. */
#include "support.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_SIZE = 256, GUARD_BYTE = 0xa5 }; /* the size keeps the elements as aligned as the block */

typedef struct Held {
    void *handle, *block;
    bool guarded; /* the handle is an array of bytes with a guard at each end */
    struct Held *next;
} Held;

int32_t device;
ixv_queue *queue;

static ixv_queue *side_queue; /* for uploads and guards, which no fault of the case's may drop */
static Held *held;
static const char *case_name = "";
static char case_note[200];
static uint64_t random_state;
static jmp_buf *case_exit; /* NULL in a test that is not a case */
static GpuCase *gpu_cases, **gpu_cases_end = &gpu_cases;

void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(case_note, sizeof case_note, format, values);
    va_end(values);
}

void fail_at(const char *file, int line, const char *format, ...) {
    char cause[2000];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    cr_expect_fail("%s:%d: %s%s%s: %s", file, line, case_name, *case_note ? ", " : "", case_note, cause);
    if (case_exit)
        longjmp(*case_exit, 1);
    criterion_abort_test();
}

void check_int(const char *file, int line, const char *code, int64_t actual, int64_t expected) {
    if (actual != expected)
        fail_at(file, line, "%s is %" PRId64 ", not %" PRId64, code, actual, expected);
}

void check_text(const char *file, int line, const char *code, const char *actual, const char *expected,
                bool whole) {
    if (!actual || (whole ? strcmp(actual, expected) != 0 : !strstr(actual, expected)))
        fail_at(file, line, "%s is \"%s\", but should %s \"%s\"", code, actual ? actual : "(NULL)",
                whole ? "be" : "contain", expected);
}

void check_ok(const char *file, int line, const char *code, ixv_error *error) {
    if (error)
        fail_at(file, line, "%s failed: %s", code, ixv_error_message(keep(error)));
}

ixv_error *check_fails(const char *file, int line, const char *code, ixv_error *error, int32_t expected,
                       const char *fragment) {
    keep(error);
    if (ixv_error_code(error) != expected || !strstr(ixv_error_message(error), fragment))
        fail_at(file, line, "%s gave error %d \"%s\", not error %d with \"%s\"", code, ixv_error_code(error),
                ixv_error_message(error), expected, fragment);
    return error;
}

ixv_error *check_bad_index(const char *file, int line, const char *code, ixv_error *error,
                           BadIndex expected) {
    check_fails(file, line, code, error, IXV_FAULT_BOUNDS, "out of bounds");
    check_int(file, line, "the fault's index", ixv_error_index(error), expected.index);
    check_int(file, line, "the fault's position", ixv_error_position(error), expected.position);
    check_int(file, line, "the fault's axis", ixv_error_axis(error), expected.axis);
    check_int(file, line, "the fault's extent", ixv_error_extent(error), expected.extent);
    check_int(file, line, "the fault's count", ixv_error_count(error), expected.count);
    check_int(file, line, "the count of dropped operations", ixv_error_dropped(error), expected.dropped);
    return error;
}

int64_t random_below(int64_t limit) {
    random_state = random_state * 6364136223846793005U + 1;
    return (int64_t)(random_state >> 24) % limit;
}

static void hold(Held item) {
    item.next = held;
    held = malloc(sizeof *held);
    if (!held)
        abort();
    *held = item;
}

void *keep(void *handle) {
    hold((Held){.handle = handle});
    return handle;
}

void *host_memory(size_t size) {
    void *block = calloc(size ? size : 1, 1);
    CHECK(block);
    hold((Held){.block = block});
    return block;
}

static void release_held(void) {
    for (Held *next; held; held = next) {
        next = held->next;
        ixv_release(held->handle);
        free(held->block);
        free(held);
    }
    queue = side_queue = NULL;
}

ixv_queue *new_queue(int32_t device_type, void *stream) {
    ixv_queue *made;
    OK(ixv_queue_create(device_type, 0, stream, &made));
    return keep(made);
}

ixv_array *upload(int32_t dtype, int32_t ndim, const int64_t *shape, const void *host) {
    size_t size = (size_t)ixv_dtype_size(dtype);
    for (int axis = 0; axis < ndim; axis++)
        size *= (size_t)shape[axis];
    unsigned char *bytes = host_memory(GUARD_SIZE + size + GUARD_SIZE);
    memset(bytes, GUARD_BYTE, GUARD_SIZE);
    memset(bytes + GUARD_SIZE + size, GUARD_BYTE, GUARD_SIZE);
    if (host)
        memcpy(bytes + GUARD_SIZE, host, size);

    ixv_array *whole, *inside;
    OK(ixv_copy(side_queue, on_host(IXV_U8, SHAPE((int64_t)(GUARD_SIZE + size + GUARD_SIZE)), bytes),
                &whole));
    hold((Held){.handle = whole, .guarded = true});
    OK(ixv_sync(side_queue));
    OK(ixv_wrap(device, 0, (char *)ixv_array_data(whole) + GUARD_SIZE, dtype, ndim, shape, NULL, 0, &inside));
    return keep(inside);
}

static void check_guard(ixv_array *whole, int64_t start) {
    unsigned char guard[GUARD_SIZE];
    OK(ixv_read(side_queue, slice(whole, 0, start, GUARD_SIZE, 1), guard, sizeof guard));
    for (int k = 0; k < GUARD_SIZE; k++)
        if (guard[k] != GUARD_BYTE)
            FAIL("byte %d of the guard %s an array was overwritten", k, start ? "after" : "before");
}

void begin_case(const char *name, int32_t device_type) {
    case_name = name;
    *case_note = '\0';
    random_state = 1;
    device = device_type;
    side_queue = new_queue(device, NULL);
    queue = new_queue(device, NULL);
}

void end_case(void) {
    OK(ixv_sync(queue));
    for (const Held *item = held; item; item = item->next)
        if (item->guarded) {
            check_guard(item->handle, 0);
            check_guard(item->handle, element_count(item->handle) - GUARD_SIZE);
        }
    release_held();
}

void restart_case(void) {
    end_case();
    begin_case(case_name, device);
}

void run_case(const char *name, int32_t device_type, void (*body)(void)) {
    static jmp_buf exit_point;
    case_exit = &exit_point;
    if (!setjmp(exit_point)) {
        begin_case(name, device_type);
        body();
        end_case();
    }
    case_exit = NULL;
    release_held();
}

void require_gpu(void) {
    int32_t count;
    ixv_error *error = ixv_device_count(IXV_CUDA, &count);
    char why[500];
    (void)snprintf(why, sizeof why, "%s", error ? ixv_error_message(error) : "the driver lists none");
    ixv_release(error);
    if (count > 0)
        return;
    const char *required = getenv("IXVIEW_TEST_GPU");
    if (required && !strcmp(required, "1"))
        cr_assert_fail("IXVIEW_TEST_GPU=1, but there is no GPU: %s", why);
    cr_skip_test("no GPU: %s", why);
}

void register_gpu_case(GpuCase *entry) {
    *gpu_cases_end = entry;
    gpu_cases_end = &entry->next;
}

void run_gpu_cases(const char *suite) {
    require_gpu();
    const char *only = getenv("IXVIEW_TEST_CASE");
    int found = 0;
    for (const GpuCase *entry = gpu_cases; entry; entry = entry->next)
        if (!strcmp(entry->suite, suite) && (!only || !strcmp(entry->name, only))) {
            run_case(entry->name, IXV_CUDA, entry->body);
            found++;
        }
    cr_assert(found, "the suite %s has no case to run", suite);
}
