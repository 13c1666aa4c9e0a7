/* Prepared indices: what they find, what they refuse, and that they stand on their own. */
#include "support.h"

typedef struct Findings {
    int64_t range, sorted, most_repeats, bytes;
} Findings;

static void check_findings(ixv_array *index, int64_t extent, uint32_t flags, Findings expected) {
    ixv_array *prepared = prepare(index, extent, flags);
    CHECK_INT(ixv_array_kind(prepared), IXV_KIND_PREPARED);
    CHECK_INT(ixv_array_device_type(prepared), device);
    CHECK_INT(ixv_prepared_extent(prepared), extent);
    CHECK_INT(ixv_prepared_is_range(prepared), expected.range);
    CHECK_INT(ixv_prepared_is_sorted(prepared), expected.sorted);
    CHECK_INT(ixv_prepared_is_unique(prepared), expected.most_repeats <= 1);
    CHECK_INT(ixv_prepared_most_repeats(prepared), expected.most_repeats);
    CHECK_INT(ixv_prepared_bytes(prepared), expected.bytes);
}

CASE(prepared, says_what_it_found) {
    check_findings(I64(2, 3, 4), 9, 0, (Findings){1, 1, 1, 0});
    check_findings(I64(-1, 5, 2), 9, IXV_NEGATIVE, (Findings){1, 0, 1, 0});
    check_findings(I64(7), 9, 0, (Findings){1, 1, 1, 0});
    check_findings(zeros(IXV_I64, SHAPE(0)), 0, 0, (Findings){1, 1, 0, 0});
    check_findings(I64(4, 4, 4), 9, 0, (Findings){0, 1, 3, 12});
    check_findings(I64(1, 2, 9), 9, IXV_ONE_BASED, (Findings){0, 1, 1, 12});
    check_findings(I64(5, 1, 5, 0, 5, 1), 9, IXV_UNIQUE, (Findings){0, 0, 3, 72});
    check_findings(I64(-1, 0, 1, -1, -1), 9, IXV_SKIP, (Findings){0, 0, 1, 60});
    check_findings(I64(-1, -1), 0, IXV_SKIP, (Findings){0, 1, 0, 8});
    check_findings(I64(-5, 9, 20), 9, IXV_CLIP, (Findings){0, 1, 2, 12});
    check_findings(I64(1LL << 40, 3, 1LL << 40), 1LL << 41, 0, (Findings){0, 0, 2, 24});
    CHECK_INT(ixv_prepared_extent(I64(1)), 0);
    CHECK_INT(ixv_prepared_is_unique(NULL), 0);
}

CASE(prepared, finds_the_most_repeats_of_a_long_index) {
    enum { COUNT = 300007, EXTENT = 70001 };
    int32_t *index = host_memory(COUNT * sizeof *index), *counts = host_memory(EXTENT * sizeof *counts),
            most = 0;
    for (int k = 0; k < COUNT; k++) {
        index[k] = (int32_t)random_below(1 + random_below(EXTENT));
        most = ++counts[index[k]] > most ? counts[index[k]] : most;
    }
    check_findings(on_host(IXV_I32, SHAPE(COUNT), index), EXTENT, 0, (Findings){0, 0, most, 12L * COUNT});
}

CPU_CASE(prepared, one_odd_entry_is_found_anywhere_in_a_long_index) {
    enum { COUNT = 1100, EXTENT = 4 * COUNT };
    int32_t *index = host_memory(COUNT * sizeof *index);
    ixv_array *array = on_host(IXV_I32, SHAPE(COUNT), index);
    for (int k = 0; k < COUNT; k++)
        index[k] = 3 * k + k % 2;
    for (int k = 1; k < COUNT; k++) {
        int32_t usual = index[k];
        note("entry %d", k);
        index[k] = index[k - 1];
        check_findings(array, EXTENT, 0, (Findings){0, 1, 2, 4L * COUNT});
        index[k] = k > 1 ? index[k - 1] - 1 : -1;
        check_findings(array, EXTENT, IXV_SKIP, (Findings){0, 0, 1, 12L * COUNT});
        index[k] = usual;
    }
}

CASE(prepared, reports_a_bad_index_at_once_as_a_view_would) {
    ixv_array *out = I64(0), *index = reshape(I64(0, 1, 12, 2, -1, 3), SHAPE(2, 3));
    OK(ixv_queue_set_label(queue, "mesh.c:7"));
    ixv_error *fault = BAD_INDEX(ixv_prepare(queue, index, 10, IXV_INBOUNDS, &out), .index = 12,
                                 .position = 2, .extent = 10, .count = 2);
    CHECK(!out);
    CHECK_TEXT(ixv_error_operation(fault), "prepare");
    CHECK_TEXT(ixv_error_label(fault), "mesh.c:7");
    FAILS(ixv_prepare(queue, binary(IXV_FLOOR_DIVIDE, I64(1, 2), I64(1, 0)), 10, 0, &out), IXV_FAULT_DIVISION,
          "position 1");
}

CASE(prepared, returns_an_earlier_fault) {
    ixv_array *out, *good = I64(1, 0, 1);
    UPDATE(view(F64(1, 2), 0, I64(5), 0), IXV_ADD, scalar(IXV_F64, 1));
    ixv_error *fault = BAD_INDEX(ixv_prepare(queue, good, 2, 0, &out), .index = 5, .extent = 2, .count = 1);
    CHECK_TEXT(ixv_error_operation(fault), "update(add)");
    CHECK_INT(ixv_prepared_most_repeats(prepare(good, 2, 0)), 2);
}

CASE(prepared, is_a_copy_that_keeps_its_own_rules_and_outlives_its_queue) {
    ixv_array *index = I64(3, 1, 3), *data = F64(10, 20, 30), *prepared;
    ixv_queue *other;
    OK(ixv_queue_create(device, 0, NULL, &other));
    OK(ixv_prepare(other, index, 3, IXV_ONE_BASED, &prepared));
    ixv_release(other);
    ASSIGN(index, scalar(IXV_I64, 99));
    ixv_array *selected = view(data, 0, prepared, IXV_NEGATIVE);
    ixv_release(prepared);
    CHECK_VALUES(selected, 30, 10, 30);
    UPDATE(selected, IXV_ADD, F64(1, 2, 4));
    CHECK_VALUES(data, 12, 20, 35);
}

CASE(prepared, on_the_cpu_serves_any_queue) {
    ixv_array *prepared, *data = F64(0, 0, 0);
    OK(ixv_prepare(new_queue(IXV_CPU, NULL), on_host(IXV_I64, SHAPE(3), (int64_t[]){2, 0, 2}), 3, 0,
                   &prepared));
    OK(ixv_update(queue, view(data, 0, keep(prepared), 0), IXV_ADD, F64(1, 2, 4), IXV_ORDERED));
    CHECK_VALUES(data, 2, 0, 5);
}

GPU_CASE(prepared, on_a_gpu_is_refused_by_the_cpu) {
    double data[3] = {0};
    ixv_array *selected = view(on_host(IXV_F64, SHAPE(3), data), 0, prepare(I64(0, 1), 3, 0), 0);
    FAILS(ixv_assign(new_queue(IXV_CPU, NULL), selected, scalar(IXV_F64, 1), 0), IXV_ERROR_DEVICE,
          "a prepared index is on");
}

CASE(prepared, refuses_another_extent_and_any_use_but_as_an_index) {
    ixv_array *prepared = prepare(I64(0, 2, 1), 3, 0), *out, *data = I64(1, 2, 3);
    FAILS(ixv_view(F64(1, 2, 3, 4), 0, prepared, 0, &out), IXV_ERROR_SHAPE,
          "extent of 3, but the axis has size 4");
    FAILS(ixv_view(data, 0, prepared, IXV_WRAP, &out), IXV_ERROR_ARGUMENT,
          "the mode wrap, but the index was prepared in the mode checked");
    FAILS(ixv_assign(queue, data, prepared, 0), IXV_ERROR_ARGUMENT, "`src` is a prepared index");
    FAILS(ixv_assign(queue, prepared, data, 0), IXV_ERROR_ARGUMENT, "`dst` is a prepared index");
    FAILS(ixv_slice(prepared, 0, 0, 1, 1, &out), IXV_ERROR_ARGUMENT, "`parent` is a prepared index");
    FAILS(ixv_binary(IXV_ADD, data, prepared, &out), IXV_ERROR_ARGUMENT, "`b` is a prepared index");
    FAILS(ixv_prepare(queue, prepared, 3, 0, &out), IXV_ERROR_ARGUMENT, "`index` is a prepared index");
    FAILS(ixv_prepare(queue, F64(1), 3, 0, &out), IXV_ERROR_TYPE, "not f64");
    FAILS(ixv_prepare(queue, data, -1, 0, &out), IXV_ERROR_ARGUMENT, "`extent` is -1");
    FAILS(ixv_prepare(queue, data, INT64_MAX, 0, &out), IXV_ERROR_LIMIT, "`extent`");
    FAILS(ixv_prepare(queue, data, 9, IXV_ORDERED, &out), IXV_ERROR_ARGUMENT, "0x800");
    FAILS(ixv_prepare(queue, data, 0, IXV_WRAP, &out), IXV_ERROR_RANGE, "size 0");
}

GPU_TEST(prepared)

CPU_CASE(prepared, a_regrouped_update_of_as_many_arrays_as_there_may_be) {
    enum { SIDE = 256, EXTENT = 8 * SIDE * SIDE };
    int64_t *index = host_memory(sizeof *index * SIDE * SIDE);
    for (int64_t k = 0; k < (int64_t)SIDE * SIDE; k++)
        index[k] = k * 7919 % EXTENT;
    ixv_array *prepared = prepare(upload(IXV_I64, SHAPE(SIDE, SIDE), index), EXTENT, 0);
    for (int columns = 89; columns <= 93; columns++) {
        ixv_array *selected = view(zeros(IXV_F64, SHAPE(EXTENT)), 0, prepared, 0), *source = selected;
        for (int k = 0; k < columns; k++)
            source = binary(IXV_ADD, source, counting(IXV_F64, 1, SHAPE(SIDE, 1)));
        UPDATE(selected, IXV_ADD, source);
        CHECK_VALUES(slice(slice(selected, 0, 0, 2, 1), 1, 9, 1, 1), columns, 2 * columns);
    }
}
