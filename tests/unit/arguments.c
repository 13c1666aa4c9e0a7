/* Wrong arguments: each gives an error that names the cause, clears `*out` and queues nothing. */
#include "support.h"

/* Calls a function with `out` added, which it must refuse and clear. */
#define REFUSES(code, fragment, function, ...)                      \
    do {                                                            \
        void *out = &out;                                           \
        FAILS(function(__VA_ARGS__, (void *)&out), code, fragment); \
        CHECK(!out);                                                \
    } while (0)

#define BAD(...) REFUSES(IXV_ERROR_ARGUMENT, __VA_ARGS__)
#define BAD_CALL(fragment, call) FAILS(call, IXV_ERROR_ARGUMENT, fragment)

static void never_called(void *context) {
    (void)context;
    FAIL("memory was given back by a call that failed");
}

CASE(arguments, a_null_out) {
    ixv_array *x = I64(0);
    void *data = ixv_array_data(x);
    void *errors[] = {
        ixv_device_count(device, NULL),
        ixv_device_name(device, 0, NULL),
        ixv_queue_create(device, 0, NULL, NULL),
        ixv_fault_flag(queue, NULL),
        ixv_poll_flag(queue, NULL),
        ixv_wrap(device, 0, data, IXV_I64, SHAPE(1), NULL, 0, NULL),
        ixv_wrap_owned(device, 0, data, IXV_I64, SHAPE(1), NULL, 0, never_called, NULL, NULL),
        ixv_empty(queue, IXV_I64, SHAPE(1), NULL),
        ixv_scalar(IXV_F64, &(double){1}, NULL),
        ixv_literal(IXV_F64, &(double){1}, NULL),
        ixv_view(x, 0, x, 0, NULL),
        ixv_view_paired(x, LIST(int32_t, 0), &x, 0, NULL),
        ixv_slice(x, 0, 0, 1, 1, NULL),
        ixv_select(x, 0, 0, NULL),
        ixv_permute(x, LIST(int32_t, 0), NULL),
        ixv_reshape(x, SHAPE(1), NULL),
        ixv_broadcast(x, SHAPE(1), NULL),
        ixv_unary(IXV_ABS, x, NULL),
        ixv_binary(IXV_ADD, x, x, NULL),
        ixv_where(x, x, x, NULL),
        ixv_cast(x, IXV_F64, NULL),
        ixv_copy(queue, x, NULL),
    };
    for (int k = 0; k < COUNT_OF(errors); k++) {
        note("call %d", k);
        BAD_CALL("`out` is NULL", errors[k]);
    }
}

static void refuse_as_queue(void *wrong, const char *fragment) {
    ixv_array *x = I64(0);
    int64_t host = 0;
    BAD_CALL(fragment, ixv_queue_set_label(wrong, "label"));
    BAD_CALL(fragment, ixv_queue_set_trap(wrong, 1));
    BAD_CALL(fragment, ixv_poll(wrong));
    BAD_CALL(fragment, ixv_sync(wrong));
    BAD_CALL(fragment, ixv_assign(wrong, x, x, 0));
    BAD_CALL(fragment, ixv_update(wrong, x, IXV_ADD, x, 0));
    BAD_CALL(fragment, ixv_add_scalar_at(wrong, IXV_I64, NULL, 0, IXV_I64, NULL, 0, &host, 0));
    BAD_CALL(fragment, ixv_read(wrong, x, &host, sizeof host));
    BAD_CALL(fragment, ixv_read_at(wrong, x, SHAPE(0), &host, sizeof host));
    BAD(fragment, ixv_fault_flag, wrong);
    BAD(fragment, ixv_poll_flag, wrong);
    BAD(fragment, ixv_empty, wrong, IXV_I64, SHAPE(1));
    BAD(fragment, ixv_copy, wrong, x);
}

CASE(arguments, what_is_not_a_queue) {
    refuse_as_queue(NULL, "`queue` must be a queue, but is NULL");
    refuse_as_queue(I64(0), "but is an array");
    refuse_as_queue(keep(ixv_sync(NULL)), "but is an error");
    refuse_as_queue(host_memory(64), "but is no live handle");
}

static void refuse_as_array(void *wrong) {
    ixv_array *x = I64(0), *pair[] = {x, wrong};
    int64_t host;
    BAD("`parent` must be an array", ixv_view, wrong, 0, x, 0);
    BAD("`index` must be an array", ixv_view, x, 0, wrong, 0);
    BAD("`parent`", ixv_view_paired, wrong, LIST(int32_t, 0), pair, 0);
    BAD("`indices`", ixv_view_paired, reshape(x, SHAPE(1, 1)), LIST(int32_t, 0, 1), pair, 0);
    BAD("`parent`", ixv_slice, wrong, 0, 0, 1, 1);
    BAD("`parent`", ixv_select, wrong, 0, 0);
    BAD("`parent`", ixv_permute, wrong, LIST(int32_t, 0));
    BAD("`parent`", ixv_reshape, wrong, SHAPE(1));
    BAD("`parent`", ixv_broadcast, wrong, SHAPE(1));
    BAD("`a`", ixv_unary, IXV_ABS, wrong);
    BAD("`a`", ixv_binary, IXV_ADD, wrong, x);
    BAD("`b`", ixv_binary, IXV_ADD, x, wrong);
    BAD("`condition`", ixv_where, wrong, x, x);
    BAD("`a`", ixv_where, x, wrong, x);
    BAD("`b`", ixv_where, x, x, wrong);
    BAD("`a`", ixv_cast, wrong, IXV_F64);
    BAD("`src`", ixv_copy, queue, wrong);
    BAD_CALL("`dst`", ixv_assign(queue, wrong, x, 0));
    BAD_CALL("`src`", ixv_assign(queue, x, wrong, 0));
    BAD_CALL("`dst`", ixv_update(queue, wrong, IXV_ADD, x, 0));
    BAD_CALL("`src`", ixv_update(queue, x, IXV_ADD, wrong, 0));
    BAD_CALL("`src`", ixv_read(queue, wrong, &host, sizeof host));
    BAD_CALL("`src`", ixv_read_at(queue, wrong, SHAPE(0), &host, sizeof host));
    CHECK(!ixv_array_kind(wrong) && !ixv_array_dtype(wrong) && !ixv_array_ndim(wrong));
    CHECK(!ixv_array_shape(wrong) && !ixv_array_strides(wrong) && !ixv_array_data(wrong));
    CHECK(!ixv_array_device_type(wrong) && !ixv_array_device_id(wrong) && !ixv_array_same(wrong, wrong));
}

CASE(arguments, what_is_not_an_array) {
    refuse_as_array(NULL);
    refuse_as_array(queue);
    refuse_as_array(host_memory(64));
}

CASE(arguments, devices) {
    BAD("`device_type` is 3", ixv_queue_create, 3, 0, NULL);
    BAD("`device_type` is 0", ixv_device_name, 0, 0);
    BAD("`device_type` is -1", ixv_wrap, -1, 0, NULL, IXV_F64, SHAPE(0), NULL, 0);
    BAD("`stream` must be NULL", ixv_queue_create, IXV_CPU, 0, host_memory(1));
    REFUSES(IXV_ERROR_DEVICE, "-1", ixv_queue_create, device, -1, NULL);
    REFUSES(IXV_ERROR_DEVICE, "999", ixv_queue_create, device, 999, NULL);
    REFUSES(IXV_ERROR_DEVICE, "-1", ixv_device_name, device, -1);
    REFUSES(IXV_ERROR_DEVICE, "999", ixv_device_name, device, 999);
    REFUSES(IXV_ERROR_DEVICE, "`device_id` is 1", ixv_wrap, IXV_CPU, 1, NULL, IXV_F64, SHAPE(0), NULL, 0);
    int32_t count = 7;
    BAD_CALL("`device_type` is 3", ixv_device_count(3, &count));
    CHECK_INT(count, 0);
}

CASE(arguments, an_array_on_another_device) {
    int64_t value = 0;
    ixv_array *x = I64(0), *far;
    OK(ixv_wrap(IXV_CUDA, 7, &value, IXV_I64, SHAPE(1), NULL, 0, &far));
    FAILS(ixv_assign(queue, keep(far), x, 0), IXV_ERROR_DEVICE, "the destination is on CUDA device 7");
    FAILS(ixv_assign(queue, x, far, 0), IXV_ERROR_DEVICE, "CUDA device 7");
    FAILS(ixv_read(queue, far, &value, sizeof value), IXV_ERROR_DEVICE, "CUDA device 7");
    REFUSES(IXV_ERROR_DEVICE, "CUDA device 7", ixv_copy, queue, far);
    if (device != IXV_CPU)
        FAILS(ixv_assign(queue, on_host(IXV_I64, SHAPE(1), &value), x, 0), IXV_ERROR_DEVICE, "ixv_read");
}

CASE(arguments, making_arrays) {
    char *data = ixv_array_data(F64(0, 0, 0));
    BAD("`dtype` is 0", ixv_wrap, device, 0, data, 0, SHAPE(1), NULL, 0);
    BAD("`dtype` is 16", ixv_empty, queue, 16, SHAPE(1));
    BAD("`ndim` is -1", ixv_wrap, device, 0, data, IXV_F64, -1, NULL, NULL, 0);
    BAD("`shape` is NULL", ixv_wrap, device, 0, data, IXV_F64, 1, NULL, NULL, 0);
    BAD("`shape` is NULL", ixv_empty, queue, IXV_F64, 1, NULL);
    BAD("`data` is NULL, but the shape is (2)", ixv_wrap, device, 0, NULL, IXV_F64, SHAPE(2), NULL, 0);
    BAD("misaligned: f64 needs a multiple of 8", ixv_wrap, device, 0, data + 4, IXV_F64, SHAPE(1), NULL, 0);
    BAD("0x100", ixv_wrap, device, 0, data, IXV_F64, SHAPE(1), NULL, IXV_ONE_BASED);
    BAD("`release` is NULL", ixv_wrap_owned, device, 0, data, IXV_F64, SHAPE(1), NULL, 0, NULL, NULL);
    BAD("`dtype` is -3", ixv_wrap_owned, device, 0, data, -3, SHAPE(1), NULL, 0, never_called, NULL);
    REFUSES(IXV_ERROR_SHAPE, "(2, -1)", ixv_wrap, device, 0, data, IXV_F64, SHAPE(2, -1), NULL, 0);
    REFUSES(IXV_ERROR_SHAPE, "(0, -1)", ixv_empty, queue, IXV_F64, SHAPE(0, -1));
    BAD("`value` is NULL", ixv_scalar, IXV_F64, NULL);
    BAD("`value` is NULL", ixv_literal, IXV_F64, NULL);
    BAD("`dtype` is 99", ixv_scalar, 99, &(double){1});
    REFUSES(IXV_ERROR_TYPE, "`dtype` is f32", ixv_literal, IXV_F32, &(float){1});
}

CASE(arguments, indexed_views) {
    ixv_array *x = zeros(IXV_F64, SHAPE(3, 4)), *index = I64(0, 1), *pair[] = {index, I64(0, 1, 2)};
    REFUSES(IXV_ERROR_SHAPE, "(3, 4) has no axis 2", ixv_view, x, 2, index, 0);
    REFUSES(IXV_ERROR_SHAPE, "no axis -1", ixv_view, x, -1, index, 0);
    REFUSES(IXV_ERROR_TYPE, "not f64", ixv_view, x, 0, x, 0);
    REFUSES(IXV_ERROR_TYPE, "not bool", ixv_view, x, 0, VECTOR(IXV_BOOL, 1), 0);
    BAD("mode 0x18", ixv_view, x, 0, index, IXV_CLIP | IXV_WRAP);
    BAD("0x20", ixv_view, x, 0, index, 0x20);
    BAD("0x1000", ixv_view, x, 0, index, IXV_HOST_INDEX);
    BAD("0x80000000", ixv_view, x, 0, index, 0x80000000U);
    BAD("`count` is 0", ixv_view_paired, x, 0, NULL, pair, 0);
    BAD("`axes` is NULL", ixv_view_paired, x, 2, NULL, pair, 0);
    BAD("`indices` is NULL", ixv_view_paired, x, LIST(int32_t, 0, 1), NULL, 0);
    REFUSES(IXV_ERROR_SHAPE, "axis 1 is given twice", ixv_view_paired, x, LIST(int32_t, 1, 1), pair, 0);
    REFUSES(IXV_ERROR_SHAPE, "(2) and (3)", ixv_view_paired, x, LIST(int32_t, 0, 1), pair, 0);
}

CASE(arguments, strided_views) {
    ixv_array *x = zeros(IXV_F64, SHAPE(3, 4));
    REFUSES(IXV_ERROR_SHAPE, "no axis 2", ixv_slice, x, 2, 0, 1, 1);
    BAD("step", ixv_slice, x, 0, 0, 1, 0);
    BAD("-1", ixv_slice, x, 0, 0, -1, 1);
    REFUSES(IXV_ERROR_RANGE, "axis 1 with size 4", ixv_slice, x, 1, 0, 3, 2);
    REFUSES(IXV_ERROR_RANGE, "from -1", ixv_slice, x, 0, -1, 2, 1);
    REFUSES(IXV_ERROR_RANGE, "steps of -1", ixv_slice, x, 0, 1, 3, -1);
    REFUSES(IXV_ERROR_RANGE, "out of bounds", ixv_slice, x, 0, 0, 3, INT64_MIN);
    REFUSES(IXV_ERROR_RANGE, "out of bounds", ixv_slice, x, 0, 1, 2, INT64_MAX);
    REFUSES(IXV_ERROR_SHAPE, "no axis 2", ixv_select, x, 2, 0);
    REFUSES(IXV_ERROR_SHAPE, "no axis -2147483648", ixv_select, x, INT32_MIN, 0);
    REFUSES(IXV_ERROR_RANGE, "index 3", ixv_select, x, 0, 3);
    REFUSES(IXV_ERROR_RANGE, "index -1", ixv_select, x, 0, -1);
    REFUSES(IXV_ERROR_SHAPE, "`ndim` is 1", ixv_permute, x, LIST(int32_t, 0));
    REFUSES(IXV_ERROR_SHAPE, "twice", ixv_permute, x, LIST(int32_t, 0, 0));
    REFUSES(IXV_ERROR_SHAPE, "no axis 2", ixv_permute, x, LIST(int32_t, 0, 2));
    BAD("`axes` is NULL", ixv_permute, x, 2, NULL);
    REFUSES(IXV_ERROR_SHAPE, "with 12 elements", ixv_reshape, x, SHAPE(5, 2));
    REFUSES(IXV_ERROR_SHAPE, "negative", ixv_reshape, x, SHAPE(-3, -4));
    REFUSES(IXV_ERROR_SHAPE, "(3, 4) to (4)", ixv_broadcast, x, SHAPE(4));
    REFUSES(IXV_ERROR_SHAPE, "(3, 4) to (3, 8)", ixv_broadcast, x, SHAPE(3, 8));
}

CASE(arguments, expressions) {
    ixv_array *two = F64(1, 2), *three = F64(1, 2, 3), *byte = VECTOR(IXV_U8, 1),
              *z = VECTOR(IXV_COMPLEX64, 1);
    BAD("`op` is 0", ixv_unary, 0, two);
    BAD("`op` is -1", ixv_unary, -1, two);
    BAD("`op` is 40", ixv_binary, 40, two, two);
    BAD("`op` is 257", ixv_binary, 257, two, two);
    BAD("add, which takes two", ixv_unary, IXV_ADD, two);
    BAD("sqrt, which takes one", ixv_binary, IXV_SQRT, two, two);
    BAD("`dtype` is 0", ixv_cast, two, 0);
    REFUSES(IXV_ERROR_SHAPE, "(2) and (3)", ixv_binary, IXV_ADD, two, three);
    REFUSES(IXV_ERROR_SHAPE, "(2) and (3)", ixv_where, two, two, three);
    REFUSES(IXV_ERROR_TYPE, "not defined for f64", ixv_unary, IXV_NOT, two);
    REFUSES(IXV_ERROR_TYPE, "xor is not defined for u8 and f64", ixv_binary, IXV_XOR, byte, two);
    REFUSES(IXV_ERROR_TYPE, "imaginary", ixv_cast, z, IXV_F32);
    REFUSES(IXV_ERROR_OVERFLOW, "256 does not fit in u8", ixv_binary, IXV_ADD, byte, literal(IXV_I64, 256));
    REFUSES(IXV_ERROR_OVERFLOW, "-1 does not fit in u8", ixv_where, byte, literal(IXV_I64, -1), byte);
}

CASE(arguments, statements) {
    ixv_array *x = I32(1, 2), *one = scalar(IXV_I32, 1), *fixed;
    OK(ixv_wrap(device, 0, ixv_array_data(x), IXV_I32, SHAPE(2), NULL, IXV_READ_ONLY, &fixed));
    BAD_CALL("read-only", ixv_assign(queue, keep(fixed), one, 0));
    BAD_CALL("read-only", ixv_update(queue, view(slice(fixed, 0, 0, 1, 1), 0, I64(0), 0), IXV_ADD, one, 0));
    BAD_CALL("a scalar", ixv_assign(queue, one, one, 0));
    BAD_CALL("an expression", ixv_assign(queue, view(unary(IXV_ABS, x), 0, x, 0), one, 0));
    BAD_CALL("0x1", ixv_assign(queue, x, one, IXV_STRICT));
    BAD_CALL("0x400", ixv_update(queue, x, IXV_ADD, one, IXV_UNIQUE));
    BAD_CALL("`op` is 0", ixv_update(queue, x, 0, one, 0));
    BAD_CALL("less, which is not an update", ixv_update(queue, x, IXV_LESS, one, 0));
    BAD_CALL("negate", ixv_update(queue, x, IXV_NEGATE, one, 0));
    FAILS(ixv_assign(queue, x, I32(1, 2, 3), 0), IXV_ERROR_SHAPE,
          "a source of shape (3) to a destination of shape (2)");
    FAILS(ixv_assign(queue, F64(0), scalar(IXV_COMPLEX64, 1), 0), IXV_ERROR_TYPE, "complex64");
    FAILS(ixv_assign(queue, VECTOR(IXV_BOOL, 0), one, 0), IXV_ERROR_TYPE, "bool");
    FAILS(ixv_assign(queue, x, literal(IXV_I64, 0x1p31L), 0), IXV_ERROR_OVERFLOW, "2147483648");
    FAILS(ixv_update(queue, x, IXV_ADD, literal(IXV_U64, UINT64_MAX), 0), IXV_ERROR_OVERFLOW,
          "18446744073709551615");
    CHECK_VALUES(x, 1, 2);
}

CASE(arguments, add_scalar_at) {
    ixv_array *x = F64(1, 2);
    char *data = ixv_array_data(x), *index = ixv_array_data(I64(0, 0));
    const double one = 1;
    BAD_CALL("`dtype` is 0", ixv_add_scalar_at(queue, 0, data, 2, IXV_I64, index, 1, &one, 0));
    BAD_CALL("`data` is NULL", ixv_add_scalar_at(queue, IXV_F64, NULL, 2, IXV_I64, index, 1, &one, 0));
    BAD_CALL("`length` is -2", ixv_add_scalar_at(queue, IXV_F64, data, -2, IXV_I64, index, 1, &one, 0));
    BAD_CALL("`index_dtype` is 0", ixv_add_scalar_at(queue, IXV_F64, data, 2, 0, index, 1, &one, 0));
    BAD_CALL("`index` is NULL", ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_I64, NULL, 1, &one, 0));
    BAD_CALL("misaligned", ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_I64, index + 1, 1, &one, 0));
    BAD_CALL("`count` is -1", ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_I64, index, -1, &one, 0));
    BAD_CALL("`scalar` is NULL", ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_I64, index, 1, NULL, 0));
    BAD_CALL("0x2000", ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_I64, index, 1, &one, IXV_READ_ONLY));
    FAILS(ixv_add_scalar_at(queue, IXV_F64, data, 2, IXV_F64, index, 1, &one, 0), IXV_ERROR_TYPE, "not f64");
    FAILS(ixv_add_scalar_at(queue, IXV_F64, data, INT64_MAX, IXV_I64, index, 1, &one, 0), IXV_ERROR_LIMIT,
          "too large");
    CHECK_VALUES(x, 1, 2);
}

GPU_TEST(arguments)
