/* Memory that another library uses or owns, and when it is given back. */
#include "gpu/caller.h"

enum { LARGE = 1 << 20 }; /* elements */

GPU_TEST(loans)

static ixv_array *filled(ixv_queue *on, Number value) {
    ixv_array *result;
    OK(ixv_copy(on, broadcast(scalar(IXV_F64, value), SHAPE(LARGE)), &result));
    return result;
}

/* What another library would make of it. */
static ixv_array *by_address(ixv_array *memory) {
    ixv_array *bare;
    OK(ixv_wrap(IXV_CUDA, 0, ixv_array_data(memory), IXV_F64, SHAPE(LARGE), NULL, 0, &bare));
    return keep(bare);
}

GPU_CASE(loans, lent_memory_is_not_reused_under_its_reader_who_holds_nobody_up) {
    use_new_stream();
    CUstream reader = new_stream();
    ixv_queue *reading = new_queue(IXV_CUDA, reader);
    ixv_array *seen = zeros(IXV_F64, SHAPE(LARGE));
    for (int round = 0; round < 2; round++) { /* the first loads the kernels */
        ixv_array *result = filled(queue, 1 + round), *lent;
        OK(ixv_lend(result, reader, &lent));
        ixv_release(result);
        if (round)
            stall(reader);
        OK(ixv_assign(reading, seen, by_address(lent), 0));
        ixv_release(lent);
        for (int k = 0; k < 3; k++)
            keep(filled(queue, 100));
        OK(ixv_sync(queue));
        if (round)
            resume();
        OK(ixv_sync(reading));
        CHECK_VALUES(slice(seen, 0, 0, 2, LARGE - 1), 1 + round, 1 + round);
    }
}

GPU_CASE(loans, memory_is_kept_for_a_reader_that_is_being_captured_when_the_loan_ends) {
    use_new_stream();
    CUstream reader = new_stream();
    ixv_queue *reading = new_queue(IXV_CUDA, reader);
    ixv_array *seen = zeros(IXV_F64, SHAPE(LARGE));
    OK(ixv_assign(reading, seen, by_address(keep(filled(reading, 0))), 0)); /* loads the kernels */
    OK(ixv_sync(reading));
    ixv_array *result = filled(queue, 1), *lent;
    OK(ixv_lend(result, reader, &lent));
    ixv_release(result);
    stall(reader);
    OK(ixv_assign(reading, seen, by_address(lent), 0));
    begin_capture(reader);
    ixv_release(lent);
    for (int k = 0; k < 3; k++)
        keep(filled(queue, 100));
    OK(ixv_sync(queue));
    resume();
    destroy_graph(end_capture(reader));
    uint64_t held = pool_in_use();
    OK(ixv_sync(reading));
    CHECK(pool_in_use() + LARGE * sizeof(double) <= held);
    CHECK_VALUES(slice(seen, 0, 0, 2, LARGE - 1), 1, 1);
}

GPU_CASE(loans, the_reader_waits_for_the_writer_even_if_its_queue_has_ended) {
    CUstream reader = use_new_stream(), writer = new_stream();
    ixv_array *seen = zeros(IXV_F64, SHAPE(LARGE));
    ASSIGN(seen, keep(filled(queue, 0)));
    OK(ixv_sync(queue));
    for (int ends = 0; ends < 2; ends++) {
        ixv_queue *writing;
        ixv_array *lent;
        OK(ixv_queue_create(IXV_CUDA, 0, writer, &writing));
        stall(writer);
        ixv_array *result = keep(filled(writing, 1 + ends));
        ends ? ixv_release(writing) : (void)keep(writing);
        OK(ixv_lend(result, reader, &lent));
        ASSIGN(seen, by_address(keep(lent)));
        resume();
        CHECK_VALUES(slice(seen, 0, 0, 2, LARGE - 1), 1 + ends, 1 + ends);
    }
}

GPU_CASE(loans, a_large_result_is_freed_at_its_release) {
    use_new_stream();
    uint64_t before = pool_in_use();
    for (int round = 0; round < 4; round++) {
        note("round %d", round);
        ixv_array *result = filled(queue, 1);
        if (round & 1)
            CHECK(ixv_array_data(result));
        if (round & 2)
            OK(ixv_sync(queue));
        ixv_release(result);
        CHECK_INT(pool_in_use(), before);
    }
}

GPU_CASE(loans, work_on_the_owners_stream_does_not_keep_its_memory) {
    CUstream stream = use_new_stream(), other = new_stream();
    ixv_array *data = zeros(IXV_F64, SHAPE(LARGE)), *one = scalar(IXV_F64, 1);
    UPDATE(data, IXV_ADD, one);
    for (int is_owners = 0; is_owners < 2; is_owners++) {
        int releases = 0;
        ixv_array *watched = counted(data, &releases);
        OK(ixv_set_owner_stream(watched, is_owners ? stream : other));
        stall(stream);
        UPDATE(watched, IXV_ADD, one);
        ixv_release(watched);
        ixv_collect();
        int early = releases;
        resume();
        wait_for_stream(stream);
        ixv_collect();
        CHECK_INT(early, is_owners);
        CHECK_INT(releases, 1);
    }
    FAILS(ixv_set_owner_stream(keep(filled(queue, 1)), stream), IXV_ERROR_ARGUMENT,
          "allocated by the library");
}
