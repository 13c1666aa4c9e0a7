/* Prepared indices from the offsets of a CSR matrix. */
#include "support.h"

GPU_TEST(offsets)

static ixv_array *from_offsets(ixv_array *offsets, int64_t count, uint32_t flags) {
    ixv_array *index;
    OK(ixv_prepare_offsets(queue, offsets, count, flags, &index));
    CHECK_INT(ixv_prepared_extent(index), element_count(offsets) - 1);
    CHECK_INT(element_count(index), count);
    return keep(index);
}

/* Counted from 1, so that 0 is an entry that is skipped. */
static ixv_array *groups_of(ixv_array *index) {
    return view(range(1, ixv_prepared_extent(index)), 0, index, 0);
}

CASE(offsets, each_entry_has_the_group_that_spans_it) {
    enum { GROUPS = 3000, HUB = 40000 };
    Number *offsets = host_memory((GROUPS + 1) * sizeof *offsets),
           *groups = host_memory((HUB + 3 * GROUPS) * sizeof *groups);
    int64_t count = 0;
    for (int group = 1; group <= GROUPS; group++) {
        for (int64_t left = group == 700 ? HUB : random_below(4); left > 0; left--)
            groups[count++] = group;
        offsets[group] = (Number)count;
    }
    ixv_array *index = from_offsets(vector(IXV_I32, GROUPS + 1, offsets), count, 0);
    CHECK_NUMBERS(groups_of(index), count, groups);
    CHECK_INT(ixv_prepared_is_sorted(index), 1);
    CHECK_INT(ixv_prepared_most_repeats(index), HUB);
}

CASE(offsets, any_integers_from_either_base_serve_a_sum) {
    for (int32_t dtype = IXV_I8; dtype <= IXV_U64; dtype++) {
        ixv_array *sums = zeros(IXV_F64, SHAPE(5));
        ixv_array *index = from_offsets(VECTOR(dtype, 1, 1, 3, 3, 4, 4), 3, IXV_ONE_BASED);
        UPDATE(view(sums, 0, index, 0), IXV_ADD, F64(1, 2, 4));
        CHECK_VALUES(sums, 0, 3, 0, 4, 0);
    }
    CHECK_INT(ixv_prepared_is_range(from_offsets(range(0, 5), 4, 0)), 1);
    CHECK_VALUES(groups_of(from_offsets(on_host(IXV_I64, SHAPE(2), (int64_t[]){0, 2}), 2, 0)), 1, 1);
    from_offsets(I64(0), 0, 0);
    from_offsets(I64(0, 0, 0), 0, 0);
}

CASE(offsets, with_skip_they_may_span_a_part) {
    CHECK_VALUES(groups_of(from_offsets(I64(2, 3, 5), 6, IXV_SKIP)), 0, 0, 1, 2, 2, 0);
    CHECK_VALUES(groups_of(from_offsets(I64(2, 3), 2, IXV_SKIP | IXV_ONE_BASED)), 0, 1);
    CHECK_VALUES(groups_of(from_offsets(I64(1), 2, IXV_SKIP)), 0, 0);
}

static void check_refused(ixv_array *offsets, int64_t count, uint32_t flags, int32_t code, const char *text) {
    ixv_array *out;
    FAILS(ixv_prepare_offsets(queue, offsets, count, flags, &out), code, text);
    CHECK(!out);
}

CASE(offsets, bad_ones_are_refused_with_their_values) {
    check_refused(I32(0, 4, 3, 2, 5), 5, 0, IXV_ERROR_RANGE, "4 is followed by 3 at position 2");
    check_refused(I32(1, -7), 5, IXV_ONE_BASED, IXV_ERROR_RANGE, "by -7 at position 2, counting from 1");
    check_refused(I32(1, 5), 5, 0, IXV_ERROR_RANGE, "the first offset is 1, but must be 0");
    check_refused(I32(-1, 5), 5, IXV_SKIP, IXV_ERROR_RANGE, "the first offset is -1, but must be 0 or more");
    check_refused(I32(0, 5), 5, IXV_SKIP | IXV_ONE_BASED, IXV_ERROR_RANGE, "is 0, but must be 1 or more");
    check_refused(I32(0, 4), 5, 0, IXV_ERROR_RANGE,
                  "the last offset is 4, but with a `count` of 5 it must be 5");
    check_refused(VECTOR(IXV_U64, 0, UINT64_MAX), 5, IXV_SKIP, IXV_ERROR_RANGE, "is 18446744073709551615");
    check_refused(F64(0, 1), 1, 0, IXV_ERROR_TYPE, "f64");
    check_refused(zeros(IXV_I64, SHAPE(0)), 0, 0, IXV_ERROR_SHAPE, "shape (0");
    check_refused(view(I32(0, 1), 0, I64(0, 9), 0), 1, 0, IXV_FAULT_BOUNDS, "index 9");
}
