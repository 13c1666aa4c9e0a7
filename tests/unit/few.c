/* Short sums through an index, which the host does with no plan, against a plain loop. */
#include "support.h"

enum { EXTENT = 7, MOST = 1025 };

static void check_sum(int32_t dtype, int32_t index_dtype, int64_t count, uint32_t flags, int source) {
    note("%lld of %s at %s, source %d", (long long)count, ixv_dtype_name(dtype), ixv_dtype_name(index_dtype),
         source);
    static Number index[MOST], terms[MOST];
    Number expected[2 * EXTENT] = {0};
    for (int64_t k = 0; k < count; k++) {
        int64_t position = random_below(EXTENT);
        index[count - 1 - k] = (Number)(position + !!(flags & IXV_ONE_BASED));
        terms[k] = source ? -3 : (Number)(random_below(9) - 4);
        expected[2 * position + 1] += terms[k];
    }
    ixv_array *x = zeros(dtype, SHAPE(2 * EXTENT));
    ixv_array *reversed = slice(vector(index_dtype, count, index), 0, count - 1, count, -1);
    ixv_array *src = source == 0   ? vector(dtype, count, terms)
                     : source == 1 ? scalar(dtype, -3)
                                   : literal(source == 2 ? IXV_I64 : IXV_F64, -3);
    UPDATE(view(slice(x, 0, 1, EXTENT, 2), 0, reversed, flags), IXV_ADD, src);
    CHECK_NUMBERS(x, 2 * EXTENT, expected);
}

CASE(few, sums_equal_a_loop_on_both_sides_of_the_limit) {
    int32_t dtypes[] = {IXV_F32, IXV_F64, IXV_I32, IXV_I64, IXV_I16};
    int64_t counts[] = {1, 20, MOST - 1, MOST};
    for (int k = 0; k < COUNT_OF(dtypes); k++)
        for (int source = 0; source < (k < 2 ? 4 : 3); source++)
            check_sum(dtypes[k], k % 2 ? IXV_I32 : IXV_I64, counts[(k + source) % 4],
                      source % 2 ? IXV_ONE_BASED : IXV_CHECKED, source);
}

CASE(few, operands_that_overlap_the_destination_are_read_first) {
    ixv_array *x = I64(1, 2, 0);
    UPDATE(view(x, 0, x, IXV_CHECKED), IXV_ADD, literal(IXV_I64, 1));
    CHECK_VALUES(x, 2, 3, 1);
    UPDATE(view(x, 0, I64(1, 2, 0), IXV_CHECKED), IXV_ADD, x);
    CHECK_VALUES(x, 3, 5, 4);
}

CASE(few, a_literal_that_does_not_fit_is_refused) {
    ixv_array *v = view(I32(0), 0, I64(0), IXV_CHECKED);
    FAILS(ixv_update(queue, v, IXV_ADD, literal(IXV_I64, 4294967296), 0), IXV_ERROR_OVERFLOW, "4294967296");
}
