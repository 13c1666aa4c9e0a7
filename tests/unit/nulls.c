/* A null is a value that is not known: in expressions, as an index, in results, and where only numbers fit.
 */
#include <math.h>
#include <stdlib.h>

#include "support_tables.h"

GPU_TEST(nulls)

static ixv_array *number(Number value) {
    return literal(IXV_I64, value);
}

static ixv_array *reduced(ixv_array *src, int32_t op, int32_t count, const int32_t *axes) {
    ixv_array *out;
    OK(ixv_reduce(queue, src, op, count, axes, 0, &out));
    return keep(out);
}

CASE(nulls, and_and_or_have_three_values) {
    ixv_array *a = COLUMN(IXV_BOOL, 0, 0, 0, 1, 1, 1, NONE, NONE, NONE),
              *b = COLUMN(IXV_BOOL, 0, 1, NONE, 0, 1, NONE, 0, 1, NONE);
    for (int logical = 0; logical < 2; logical++) {
        CHECK_NULLABLE(binary(logical ? IXV_LOGICAL_AND : IXV_AND, a, b), 0, 0, 0, 0, 1, NONE, 0, NONE, NONE);
        CHECK_NULLABLE(binary(logical ? IXV_LOGICAL_OR : IXV_OR, a, b), 0, 1, NONE, 1, 1, 1, NONE, 1, NONE);
    }
    CHECK_NULLABLE(binary(IXV_XOR, a, b), 0, 1, NONE, 1, 0, NONE, NONE, NONE, NONE);
    CHECK_NULLABLE(binary(IXV_AND, COLUMN(IXV_I32, NONE, 3), number(0)), NONE, 0);
    CHECK_VALUES(filter(range(0, 9), binary(IXV_OR, a, b)), 1, 3, 4, 5, 7);
    CHECK_VALUES(filter(range(0, 9), unary(IXV_NOT, binary(IXV_AND, a, b))), 0, 1, 2, 3, 6);
}

CASE(nulls, a_choice_has_the_nulls_of_what_it_chooses) {
    ixv_array *n = COLUMN(IXV_I64, 1, NONE, NONE, 4), *m = I64(5, 6, 7, 8), *stacked;
    CHECK_NULLABLE(where(COLUMN(IXV_BOOL, 0, 1, 0, NONE), m, n), 1, 6, NONE, NONE);
    CHECK_NULLABLE(null_filled(n, COLUMN(IXV_F64, 0, 2.5, NONE, NONE)), 1, 2.5, NONE, 4);
    CHECK(ixv_array_is_nullable(n) && !ixv_array_is_nullable(null_filled(n, number(0))));
    OK(ixv_stack(ARRAYS(m, n), 1, &stacked));
    CHECK_NULLABLE(keep(stacked), 5, 1, 6, NONE, 7, NONE, 8, 4);
}

CASE(nulls, nothing_faults_on_one) {
    ixv_array *n = COLUMN(IXV_I64, 6, NONE), *zero_under_null = nullable(I64(2, 0), BOOLS(1, 0));
    CHECK_NULLABLE(binary(IXV_FLOOR_DIVIDE, n, I64(2, 0)), 3, NONE);
    CHECK_NULLABLE(binary(IXV_FLOOR_DIVIDE, I64(6, 6), zero_under_null), 3, NONE);
    CHECK_NULLABLE(binary(IXV_POWER, n, I64(1, -1)), 6, NONE);
    CHECK_NULLABLE(cast(nullable(F64(1, NAN), BOOLS(1, 0)), IXV_I32), 1, NONE);
    CHECK_NULLABLE(apply(functor("int64_t f(int64_t x) { if (!x) fail(1); return 8 / (x + !x); }"), IXV_I64,
                         ARRAYS(zero_under_null)),
                   4, NONE);
    copy(binary(IXV_FLOOR_DIVIDE, n, I64(0, 0)));
    ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "position 0");
    CHECK(ixv_error_count(fault) == 1 && ixv_error_later_count(fault) == 0);
}

CASE(nulls, a_null_index_gives_null_and_is_not_stored_through) {
    ixv_array *index = nullable(I64(2, 99, 0, 2), BOOLS(1, 0, 1, 1)), *x = I64(10, 20, 30);
    ixv_array *indices[] = {index, prepare(index, 3, 0)};
    for (int k = 0; k < 2; k++) {
        CHECK_NULLABLE(view(x, 0, indices[k], 0), 30, NONE, 10, 30);
        CHECK_VALUES(null_filled(view(x, 0, indices[k], 0), number(-1)), 30, -1, 10, 30);
        CHECK_NULLABLE(view(COLUMN(IXV_I64, NONE, 0, 7), 0, indices[k], 0), 7, NONE, NONE, 7);
        ixv_array *counts = I64(0, 0, 0);
        UPDATE(view(counts, 0, null_filled(view(I64(0, 0, 2), 0, indices[k], 0), number(1)), 0), IXV_ADD,
               number(1));
        CHECK_VALUES(counts, 1, 1, 2);
        for (uint32_t flags = 0; flags <= IXV_ORDERED; flags += IXV_ORDERED) {
            ixv_array *totals = F64(0, 0, 0);
            OK(ixv_update(queue, view(totals, 0, indices[k], 0), IXV_ADD, COLUMN(IXV_F64, 1, NONE, 2, 4),
                          flags));
            CHECK_VALUES(totals, 2, 0, 5);
        }
    }
    CHECK_NULLABLE(view(x, 0, view(I64(1, 1, 0), 0, index, 0), 0), 10, NONE, 20, 10);
    CHECK_NULLABLE(view(zeros(IXV_F64, SHAPE(0)), 0, COLUMN(IXV_I32, NONE), 0), NONE);
}

CASE(nulls, results_keep_them) {
    ixv_array *n = COLUMN(IXV_F64, 2, NONE, -1, 5), *out, *values;
    CHECK_NULLABLE(copy(binary(IXV_ADD, n, number(1))), 3, NONE, 0, 6);
    CHECK_NULLABLE(filter(n, BOOLS(0, 1, 1, 0)), NONE, -1);
    CHECK(ixv_array_kind(filter(n, binary(IXV_GREATER, n, number(0)))) == IXV_KIND_MEMORY);
    CHECK_NULLABLE(copy(view(n, 0, I32(9, 1, 0), IXV_SKIP)), 0, NONE, 2);
    OK(ixv_isin(queue, F64(0, 5), masked(n, BOOLS(0, 1, 1, 1)), 0, &out));
    CHECK_VALUES(keep(out), 0, 1);
    OK(ixv_searchsorted(queue, COLUMN(IXV_F64, 1, NONE), F64(NAN), IXV_RIGHT, &out));
    CHECK_VALUES(keep(out), 1);
    OK(ixv_scan(queue, n, IXV_ADD, 0, 0, &out));
    CHECK_NULLABLE(keep(out), 2, NONE, 1, 6);
    OK(ixv_sort_by_key(queue, n, COLUMN(IXV_I32, NONE, 1, 2, 3), NULL, IXV_DESCENDING, &out, &values));
    CHECK_NULLABLE(keep(out), 5, 2, -1, NONE);
    CHECK_NULLABLE(keep(values), 3, NONE, 2, 1);
    OK(ixv_argsort(queue, nullable(F64(2, 0, NAN, -1), BOOLS(1, 0, 1, 1)), NULL, 0, &out));
    CHECK_VALUES(keep(out), 3, 0, 2, 1);
    OK(ixv_searchsorted(queue, F64(0, 3), n, 0, &out));
    CHECK_NULLABLE(keep(out), 1, NONE, 0, 2);
    OK(ixv_unique(queue, n, 0, &values, NULL, &out, NULL));
    CHECK_VALUES(keep(values), -1, 2, 5);
    CHECK_NULLABLE(keep(out), 1, NONE, 0, 2);
    OK(ixv_isin(queue, n, COLUMN(IXV_I32, 5, NONE, 2), 0, &out));
    CHECK_NULLABLE(keep(out), 1, NONE, 0, 1);
    ixv_table *column = column_from(binary(IXV_GREATER, n, number(0)));
    CHECK_INT(ixv_table_null_count(column), 1);
    CHECK_NULLABLE(values_of(column), 1, NONE, 0, 1);
}

CASE(nulls, reductions_leave_them_out_and_are_null_if_all_are) {
    ixv_array *grid = reshape(COLUMN(IXV_I64, 3, NONE, NONE, NONE, 5, -2), SHAPE(3, 2)), *out, *positions;
    CHECK_NULLABLE(reduced(grid, IXV_ADD, -1, NULL), 6);
    CHECK_NULLABLE(reduced(COLUMN(IXV_I64, NONE, NONE), IXV_MINIMUM, -1, NULL), NONE);
    CHECK_NULLABLE(reduced(grid, IXV_MULTIPLY, LIST(int32_t, 1)), 3, NONE, -10);
    CHECK_NULLABLE(reduced(masked(grid, BOOLS(0, 1)), IXV_MAXIMUM, LIST(int32_t, 1)), NONE, NONE, -2);
    OK(ixv_reduce_lazy(masked(grid, BOOLS(1, 0)), IXV_MINIMUM, LIST(int32_t, 1), &out));
    CHECK_NULLABLE(keep(out), 3, NONE, 5);
    OK(ixv_argreduce(queue, grid, IXV_MINIMUM, LIST(int32_t, 1), 0, &out));
    CHECK_NULLABLE(keep(out), 0, NONE, 1);
    OK(ixv_argreduce_groups(queue, COLUMN(IXV_I64, 3, NONE, 4), I32(0, 1, 0), 2, IXV_MAXIMUM, 0, &out,
                            &positions));
    CHECK_NULLABLE(keep(out), 4, NONE);
    CHECK_NULLABLE(keep(positions), 2, NONE);
}

CASE(nulls, only_an_actual_null_is_refused_as_a_number) {
    ixv_array *n = COLUMN(IXV_I64, 1, NONE), *x = I64(9, 9);
    int64_t host[2] = {7, 7};
    FAILS(ixv_read(queue, n, host, sizeof host), IXV_FAULT_NULL, "null at position 1");
    CHECK(host[0] == 7);
    CHECK_VALUES(slice(n, 0, 0, 1, 1), 1);
    UPDATE(x, IXV_ADD, n);
    FAILS(ixv_sync(queue), IXV_FAULT_NULL, "fill_null");
    UPDATE(masked(x, binary(IXV_GREATER, n, number(0))), IXV_ADD, n);
    CHECK_VALUES(x, 11, 9);
    CHECK_VALUES(compact(x, n, BOOLS(1, 0)), 1);
    compact(x, n, BOOLS(1, 1));
    FAILS(ixv_sync(queue), IXV_FAULT_NULL, "position 1");
    FAILS(ixv_assign(queue, copy(n), x, 0), IXV_ERROR_ARGUMENT, "may hold nulls");
    ixv_array *prepared;
    FAILS(ixv_prepare_offsets(queue, COLUMN(IXV_I64, NONE, 2), 2, 0, &prepared), IXV_FAULT_NULL,
          "position 0");
}

CASE(nulls, a_block_treats_them_as_its_statements_would) {
    ixv_array *valid = BOOLS(1, 0, 1), *n = nullable(F64(1, 2, 4), valid), *x = F64(0, 0, 0),
              *total = zeros(IXV_F64, 0, NULL);
    ixv_fused *block;
    OK(ixv_fused_create(&block));
    OK(ixv_fused_assign(keep(block), x, null_filled(n, number(-1)), 0));
    OK(ixv_fused_reduce(block, total, n, IXV_ADD, -1, NULL, 0));
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(x, 1, -1, 4);
    CHECK_VALUES(total, 5);
    ASSIGN(valid, number(0));
    OK(ixv_fused_run(queue, block));
    FAILS(ixv_sync(queue), IXV_FAULT_NULL, "statement 2");
    CHECK_VALUES(total, 5);
}

/* More columns than an operation has tests, and more rows than a block or a tile. */
CASE(nulls, a_long_predicate_agrees_with_a_loop) {
    setenv("IXVIEW_COMPILE", "always", 1);
    restart_case();
    enum { COLUMNS = 40, ROWS = 9001 };
    Number *expected = host_memory(ROWS * sizeof(Number)), *values = host_memory(ROWS * sizeof(Number));
    ixv_array *all = NULL;
    for (int k = 0; k < COLUMNS; k++) {
        Number settling = k % 2;
        for (int row = 0; row < ROWS; row++) {
            Number a = expected[row], b = values[row] = random_below(3)
                                                            ? (Number)(random_below(9) ? !settling : settling)
                                                            : NONE;
            expected[row] = !k                               ? b
                            : a == settling || b == settling ? settling
                            : isnan(a) || isnan(b)           ? NONE
                                                             : 1 - settling;
        }
        ixv_array *column = column_values(IXV_BOOL, ROWS, values);
        all = k ? binary(k % 2 ? IXV_OR : IXV_AND, all, column) : column;
    }
    check_nullable(HERE, all, ROWS, expected);
    check_nullable(HERE, slice(all, 0, 3, ROWS - 3, 1), ROWS - 3, expected + 3);
}
