/* Bringing elements to the host. */
#include "support.h"

CASE(reads, an_element_a_row_or_the_whole) {
    ixv_array *x = counting(IXV_I32, 0, SHAPE(2, 3, 4));
    int32_t host[25];
    const int lengths[] = {24, 12, 4, 1};
    for (int32_t count = 0; count <= 3; count++) {
        int elements = lengths[count];
        note("%d positions", count);
        host[elements] = -1;
        OK(ixv_read_at(queue, x, count, (int64_t[]){1, 2, 3}, host, elements * (int64_t)sizeof *host));
        for (int k = 0; k < elements; k++)
            CHECK_INT(host[k], 24 - elements + k);
        CHECK_INT(host[elements], -1);
    }
}

CASE(reads, part_of_a_strided_array_or_an_expression) {
    ixv_array *turned = permute(counting(IXV_I32, 0, SHAPE(2, 3)), LIST(int32_t, 1, 0));
    int32_t row[2];
    OK(ixv_read_at(queue, turned, SHAPE(2), row, sizeof row));
    CHECK(row[0] == 2 && row[1] == 5);
    OK(ixv_read_at(queue, binary(IXV_MULTIPLY, turned, I32(10, 100)), SHAPE(1), row, sizeof row));
    CHECK(row[0] == 10 && row[1] == 400);
    OK(ixv_read(queue, scalar(IXV_I32, 7), row, sizeof *row));
    CHECK_INT(row[0], 7);
}

CASE(reads, only_the_index_that_is_read_is_tested) {
    ixv_array *selected = view(F64(5, 6), 0, I64(1, 9), 0);
    double value;
    OK(ixv_read_at(queue, selected, SHAPE(0), &value, sizeof value));
    CHECK(value == 6);
    BAD_INDEX(ixv_read_at(queue, selected, SHAPE(1), &value, sizeof value), .index = 9, .position = 1,
              .extent = 2, .count = 1);
    CHECK(value == 6);
}

CASE(reads, the_host_buffer_may_be_misaligned_or_be_the_source) {
    unsigned char bytes[1 + sizeof(uint64_t)] = {0};
    OK(ixv_read(queue, unary(IXV_NOT, I64(0)), bytes + 1, sizeof(uint64_t)));
    for (int k = 0; k < COUNT_OF(bytes); k++)
        CHECK_INT(bytes[k], k ? 0xff : 0);
    double values[] = {1, 2, 3};
    OK(ixv_read(queue, slice(on_host(IXV_F64, SHAPE(3), values), 0, 2, 3, -1), values, sizeof values));
    CHECK(values[0] == 3 && values[1] == 2 && values[2] == 1);
}

CASE(reads, a_wrong_position_or_size_is_refused) {
    ixv_array *x = zeros(IXV_F64, SHAPE(2, 3));
    double host[6] = {7};
    FAILS(ixv_read_at(queue, x, SHAPE(1, 3), host, 8), IXV_ERROR_RANGE,
          "index 3 is out of bounds for axis 1 with size 3");
    FAILS(ixv_read_at(queue, x, SHAPE(-1, 0), host, 8), IXV_ERROR_RANGE, "index -1");
    FAILS(ixv_read_at(queue, x, SHAPE(0, 0, 0), host, 8), IXV_ERROR_SHAPE, "no axis 2");
    FAILS(ixv_read_at(queue, x, SHAPE(0), host, 8), IXV_ERROR_ARGUMENT, "24 bytes");
    FAILS(ixv_read_at(queue, x, 1, NULL, host, 24), IXV_ERROR_ARGUMENT, "`positions` is NULL");
    FAILS(ixv_read_at(queue, x, -1, NULL, host, 24), IXV_ERROR_ARGUMENT, "`count` is -1");
    FAILS(ixv_read(queue, x, host, 49), IXV_ERROR_ARGUMENT, "48 bytes");
    FAILS(ixv_read(queue, x, host, -48), IXV_ERROR_ARGUMENT, "-48");
    FAILS(ixv_read(queue, x, NULL, 48), IXV_ERROR_ARGUMENT, "`host` is NULL");
    CHECK(host[0] == 7);
}

GPU_TEST(reads)
