/* Drives the library as a language with no C compiler does: dlopen, then every call through libffi. So it
 * leaves out ixview.h, and spells out the constants, whose values never change.
 *
 *     libffi path/to/libixview.so
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <ffi.h>

enum {
    CPU = 1,
    CUDA = 2,
    I64 = 5,
    F64 = 13,
    ADD = 1,
    ONE_BASED = 0x100,
    HOST_INDEX = 0x1000,
    FAULT_BOUNDS = 100
};
enum { LENGTH = 10000000, COUNT = 5000000, MAX_ARGUMENTS = 9, MAX_HANDLES = 16 };

typedef union Value {
    void *pointer;
    int64_t i64;
    int32_t i32;
    ffi_sarg widened; /* libffi returns a narrow integer in a whole word */
} Value;

static void *library;
static double values[LENGTH], expected[LENGTH];
static int64_t indices[COUNT];

static void *queue, *data, *one;
static void *handles[MAX_HANDLES];
static int handle_count;

static ffi_type *type_of(char letter) {
    switch (letter) {
    case 'p':
        return &ffi_type_pointer;
    case 'l':
        return &ffi_type_sint64;
    case 'i':
        return &ffi_type_sint32;
    case 'u':
        return &ffi_type_uint32;
    default:
        return &ffi_type_void;
    }
}

/* `signature` is the result, a colon, then the arguments: p for a pointer, l for int64_t, i for int32_t, u
 * for uint32_t and v for void. */
static Value call(const char *name, const char *signature, ...) {
    ffi_type *types[MAX_ARGUMENTS];
    Value arguments[MAX_ARGUMENTS], result = {0};
    void *addresses[MAX_ARGUMENTS];
    unsigned count = 0;
    va_list given;
    va_start(given, signature);
    for (const char *letter = signature + 2; *letter; letter++, count++) {
        types[count] = type_of(*letter);
        addresses[count] = &arguments[count];
        if (*letter == 'p')
            arguments[count].pointer = va_arg(given, void *);
        else if (*letter == 'l')
            arguments[count].i64 = va_arg(given, int64_t);
        else
            arguments[count].i32 = va_arg(given, int32_t);
    }
    va_end(given);

    union {
        void *address;
        void (*function)(void);
    } symbol = {dlsym(library, name)};
    ffi_cif interface;
    if (!symbol.address ||
        ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, type_of(*signature), types) != FFI_OK) {
        printf("cannot call %s\n0 passed, 1 failed\n", name);
        exit(EXIT_FAILURE);
    }
    ffi_call(&interface, symbol.function, &result, addresses);
    return result;
}

static const char *message_of(void *error) {
    return call("ixv_error_message", "p:p", error).pointer;
}

static bool succeeds(Value result) {
    if (result.pointer)
        printf("  %s\n", message_of(result.pointer));
    call("ixv_release", "v:p", result.pointer);
    return !result.pointer;
}

/* Where to put a handle that is released when the device's tests end. */
static void **new_handle(void) {
    return &handles[handle_count++];
}

/* These two give NULL on failure, which the next call refuses. */
static void *upload(void *host, int32_t dtype, int64_t length) {
    void **wrapped = new_handle(), **copy = new_handle();
    succeeds(call("ixv_wrap", "p:iipiippup", CPU, 0, host, dtype, 1, &length, NULL, 0, wrapped));
    succeeds(call("ixv_copy", "p:ppp", queue, *wrapped, copy));
    return *copy;
}

static void *view_at(int64_t *index, int64_t count) {
    void **view = new_handle();
    succeeds(call("ixv_view", "p:pipup", data, 0, upload(index, I64, count), ONE_BASED, view));
    return *view;
}

static bool add_one(void *view) {
    return succeeds(call("ixv_update", "p:ppipu", queue, view, ADD, one, 0));
}

static void expect_one_more(const int64_t *index, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        if (index[k] >= 1 && index[k] <= LENGTH)
            expected[index[k] - 1] += 1;
}

static bool data_is_as_expected(void) {
    if (!succeeds(call("ixv_read", "p:pppl", queue, data, values, (int64_t)sizeof values)))
        return false;
    for (int64_t k = 0; k < LENGTH; k++)
        if (values[k] != expected[k]) {
            printf("  element %lld is %g, not %g\n", (long long)k, values[k], expected[k]);
            return false;
        }
    return true;
}

static bool runs_the_main_job(void) {
    expect_one_more(indices, COUNT);
    return add_one(view_at(indices, COUNT)) && data_is_as_expected();
}

static bool runs_it_in_one_call(void) {
    expect_one_more(indices, COUNT);
    void *address = call("ixv_array_data", "p:p", data).pointer;
    return succeeds(call("ixv_add_scalar_at", "p:pipliplpu", queue, F64, address, (int64_t)LENGTH, I64,
                         indices, (int64_t)COUNT, &(double){1}, ONE_BASED | HOST_INDEX)) &&
           data_is_as_expected();
}

static bool reports_a_bad_index(void) {
    int64_t index[] = {1, (INT64_C(1) << 32) + 1, 2};
    expect_one_more(index, 3);
    void *view = view_at(index, 3);
    bool queued = succeeds(call("ixv_queue_set_label", "p:pp", queue, "caller:7")) && add_one(view);
    queued = queued && add_one(view); /* which is dropped */
    void *fault = call("ixv_sync", "p:p", queue).pointer;
    bool described = call("ixv_error_code", "i:p", fault).widened == FAULT_BOUNDS &&
                     call("ixv_error_index", "l:p", fault).i64 == index[1] &&
                     call("ixv_error_position", "l:p", fault).i64 == 1 &&
                     call("ixv_error_extent", "l:p", fault).i64 == LENGTH &&
                     call("ixv_error_count", "l:p", fault).i64 == 1 &&
                     call("ixv_error_dropped", "l:p", fault).i64 == 1 &&
                     strstr(message_of(fault), "index 4294967297") && strstr(message_of(fault), "caller:7");
    if (!described)
        printf("  the fault was \"%s\"\n", message_of(fault));
    call("ixv_release", "v:p", fault);
    return queued && described && data_is_as_expected();
}

static bool recovers(void) {
    int64_t last = LENGTH;
    expect_one_more(&last, 1);
    return add_one(view_at(&last, 1)) && succeeds(call("ixv_poll", "p:p", queue)) && data_is_as_expected();
}

static const struct {
    const char *name;
    bool (*run)(void);
} TESTS[] = {
    {"runs the main job", runs_the_main_job},
    {"runs it in one call, with the index on the host", runs_it_in_one_call},
    {"reports a bad index", reports_a_bad_index},
    {"recovers", recovers},
};

enum { TEST_COUNT = sizeof TESTS / sizeof *TESTS };
static int passed, failed, skipped;

static void run_tests(int32_t device, const char *device_name) {
    if (!succeeds(call("ixv_queue_create", "p:iipp", device, 0, NULL, &queue))) {
        const char *required = getenv("IXVIEW_TEST_GPU");
        bool optional = device == CUDA && !(required && !strcmp(required, "1"));
        printf("%s %s: no queue\n", optional ? "skip" : "FAIL", device_name);
        *(optional ? &skipped : &failed) += TEST_COUNT;
        return;
    }
    for (int64_t k = 0; k < LENGTH; k++)
        expected[k] = 0.5 * (double)k;
    data = upload(expected, F64, LENGTH);
    succeeds(call("ixv_scalar", "p:ipp", F64, &(double){1}, &one));
    for (int k = 0; k < TEST_COUNT; k++) {
        bool right = TESTS[k].run();
        printf("%s %s: %s\n", right ? "ok  " : "FAIL", device_name, TESTS[k].name);
        ++*(right ? &passed : &failed);
    }
    call("ixv_release", "v:p", queue);
    call("ixv_release", "v:p", one);
    while (handle_count)
        call("ixv_release", "v:p", handles[--handle_count]);
}

int main(int argc, char **argv) {
    library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        printf("%s\n0 passed, 1 failed\n", argc == 2 ? dlerror() : "usage: libffi path/to/libixview.so");
        return EXIT_FAILURE;
    }
    for (int64_t k = 0; k < COUNT; k++)
        indices[k] = k + 1;
    run_tests(CPU, "CPU");
    run_tests(CUDA, "GPU");
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
