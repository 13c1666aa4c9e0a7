/* Asking about the library, its devices, its constants and its errors. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

CPU_CASE(library, has_the_version_of_its_header) {
    char text[32];
    (void)snprintf(text, sizeof text, "%d.%d.%d", IXV_VERSION / 10000, IXV_VERSION / 100 % 100,
                   IXV_VERSION % 100);
    CHECK_INT(ixv_version(), IXV_VERSION);
    CHECK_TEXT(ixv_version_string(), text);
}

CASE(library, counts_and_names_devices) {
    int32_t count;
    const char *name, *again;
    OK(ixv_device_count(device, &count));
    CHECK(device == IXV_CPU ? count == 1 : count >= 1);
    OK(ixv_device_name(device, count - 1, &name));
    OK(ixv_device_name(device, count - 1, &again));
    CHECK(*name && name == again);
    FAILS(ixv_device_name(device, count, &name), IXV_ERROR_DEVICE, "device");
    CHECK(!name);
}

GPU_TEST(library)

CPU_CASE(library, a_missing_gpu_is_an_error_and_never_the_cpu) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    int32_t count = 1;
    const char *name;
    ixv_queue *made = queue;
    FAILS(ixv_device_count(IXV_CUDA, &count), IXV_ERROR_DEVICE, "CUDA");
    FAILS(ixv_device_name(IXV_CUDA, 0, &name), IXV_ERROR_DEVICE, "CUDA");
    FAILS(ixv_queue_create(IXV_CUDA, 0, NULL, &made), IXV_ERROR_DEVICE, "CUDA");
    CHECK(!count && !name && !made);
}

CPU_CASE(library, names_and_sizes_each_type) {
    const char *names[] = {"bool", "i8",  "i16",  "i32", "i64", "u8",        "u16",       "u32",
                           "u64",  "f16", "bf16", "f32", "f64", "complex64", "complex128"};
    const int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_COMPLEX128; dtype++) {
        CHECK_TEXT(ixv_dtype_name(dtype), names[dtype - IXV_BOOL]);
        CHECK_INT(ixv_dtype_size(dtype), sizes[dtype - IXV_BOOL]);
    }
    const int32_t unknown[] = {0, -1, IXV_COMPLEX128 + 1, 256 + IXV_F64, INT32_MIN, INT32_MAX};
    for (int k = 0; k < COUNT_OF(unknown); k++)
        CHECK(!ixv_dtype_name(unknown[k]) && !ixv_dtype_size(unknown[k]));
}

CPU_CASE(library, gives_each_operation_a_name_of_its_own) {
    for (int32_t op = -300; op < 600; op++) {
        note("operation %d", op);
        const char *name = ixv_op_name(op);
        CHECK_INT(name != NULL,
                  (op >= IXV_ADD && op <= IXV_COMPLEX) || (op >= IXV_NEGATE && op <= IXV_CONJUGATE));
        for (int32_t earlier = 0; name && earlier < op; earlier++)
            CHECK(!ixv_op_name(earlier) || strcmp(name, ixv_op_name(earlier)) != 0);
    }
    CHECK_TEXT(ixv_op_name(IXV_ADD), "add");
    CHECK_TEXT(ixv_op_name(IXV_FLOOR_DIVIDE), "floor_divide");
    CHECK_TEXT(ixv_op_name(IXV_CONJUGATE), "conjugate");
}

CPU_CASE(library, what_is_not_a_fault_has_empty_fields) {
    const ixv_error *refusal = keep(ixv_sync(NULL)), *errors[] = {NULL, (void *)queue, refusal};
    for (int k = 0; k < 3; k++) {
        const ixv_error *error = errors[k];
        CHECK_INT(ixv_error_code(error), error == refusal ? IXV_ERROR_ARGUMENT : 0);
        CHECK_INT(*ixv_error_message(error) != '\0', error == refusal);
        CHECK_TEXT(ixv_error_operation(error), "");
        CHECK_TEXT(ixv_error_label(error), "");
        CHECK(!ixv_error_index(error) && !ixv_error_index_dtype(error) && ixv_error_value(error) == 0);
        CHECK(!ixv_error_position(error) && !ixv_error_axis(error) && !ixv_error_ndim(error));
        CHECK(!ixv_error_extent(error) && !ixv_error_count(error) && !ixv_error_dropped(error));
    }
}

CPU_CASE(library, retain_and_release_leave_alone_what_is_no_handle) {
    const char *untouched = host_memory(64);
    char *block = host_memory(64);
    ixv_retain(NULL);
    ixv_release(NULL);
    ixv_retain(block);
    CHECK(!memcmp(block, untouched, 64));
    ixv_release(block);
    CHECK(!memcmp(block, untouched, 64));
}
