/* Which operand a fault blames, and what a destination's skips keep from faulting. */
#include "support.h"

static void check_operand(int32_t operand, const char *words) {
    ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, words);
    CHECK_INT(ixv_error_operand(fault), operand);
}

CASE(operands, a_fault_names_the_destination_or_the_indexed_source) {
    ixv_array *x = F64(0, 0), *y = F64(1, 2), *good = I64(0, 1), *bad = I64(0, 5);
    ixv_array *fine = view(y, 0, good, 0), *faulty = view(y, 0, bad, 0);
    UPDATE(view(x, 0, bad, 0), IXV_ADD, faulty);
    check_operand(0, "in the destination of update(add)");
    ASSIGN(view(x, 0, good, 0), binary(IXV_ADD, y, faulty));
    check_operand(1, "in indexed source 1 of assign");
    ASSIGN(x, binary(IXV_ADD, binary(IXV_MULTIPLY, fine, view(y, 0, prepare(good, 2, 0), 0)), faulty));
    check_operand(3, "in indexed source 3 of assign");
    ASSIGN(x, binary(IXV_ADD, binary(IXV_MULTIPLY, fine, fine), faulty));
    check_operand(2, "in indexed source 2 of assign");
    compact(x, binary(IXV_ADD, fine, faulty), BOOLS(1, 1));
    check_operand(2, "in indexed source 2 of compact");
}

CASE(operands, an_index_of_an_index_belongs_to_the_same_operand) {
    ixv_array *x = F64(0, 0), *y = F64(1, 2), *good = I64(0, 1), *nested = view(good, 0, I64(0, 5), 0);
    ASSIGN(view(x, 0, nested, 0), y);
    check_operand(0, "the destination");
    ASSIGN(x, binary(IXV_ADD, view(y, 0, view(good, 0, good, 0), 0), view(y, 0, nested, 0)));
    check_operand(2, "source 2");
}

CASE(operands, other_errors_name_none) {
    ixv_array *prepared;
    CHECK_INT(
        ixv_error_operand(FAILS(ixv_prepare(queue, I64(4), 2, 0, &prepared), IXV_FAULT_BOUNDS, "in prepare")),
        -1);
    ASSIGN(I64(0), binary(IXV_FLOOR_DIVIDE, I64(1), I64(0)));
    CHECK_INT(ixv_error_operand(FAILS(ixv_sync(queue), IXV_FAULT_DIVISION, "in assign")), -1);
    CHECK_INT(ixv_error_operand(NULL), -1);
}

CASE(operands, what_a_destination_skips_cannot_fault) {
    ixv_array *padded = I64(1, -1, 0, 1), *y = I64(10, 20), *index = I64(0, (Number)(1LL << 40), 1, 1);
    ixv_array *destinations[] = {padded, prepare(padded, 2, IXV_SKIP)};
    ixv_array *sources[] = {view(y, 0, index, 0), view(y, 0, index, IXV_STRICT),
                            view(y, 0, index, IXV_INBOUNDS),
                            view(y, 0, view(I64(0, 1), 0, index, 0), IXV_SKIP),
                            binary(IXV_FLOOR_DIVIDE, I64(10, 1, 20, 20), I64(1, 0, 1, 1))};
    for (int k = 0; k < 4 * COUNT_OF(sources); k++) {
        note("round %d", k);
        ixv_array *x = I64(0, 0);
        OK(ixv_update(queue, view(x, 0, destinations[k % 2], IXV_SKIP), IXV_ADD, sources[k / 4],
                      k / 2 % 2 ? IXV_ORDERED : 0));
        CHECK_VALUES(x, 20, 30);
    }
    UPDATE(view(I64(0, 0), 0, padded, IXV_SKIP), IXV_ADD, view(y, 0, I64(0, 9, 8, 1), 0));
    BAD_INDEX(ixv_sync(queue), .index = 8, .position = 2, .extent = 2, .count = 1);
}

GPU_TEST(operands)
