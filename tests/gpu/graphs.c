/* Operations captured in a CUDA graph and replayed. */
#include "base/memory.h"
#include "gpu/caller.h"

GPU_TEST(graphs)

GPU_CASE(graphs, a_replay_after_a_fault_computes_its_results_and_keeps_the_first_report) {
    CUstream stream = use_new_stream();
    ixv_array *data = F64(5, 6), *index = I64(0, 9), *count = F64(0);
    for (int captured = 0; captured < 2; captured++) { /* the first loads the kernels */
        ixv_array *gathered;
        if (captured)
            begin_capture(stream);
        gathered = copy(view(data, 0, index, 0));
        UPDATE(count, IXV_ADD, scalar(IXV_F64, 1));
        if (!captured) {
            FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 9");
            continue;
        }
        Graph graph = end_capture(stream);
        replay(graph, stream);
        ixv_queue *other = new_queue(IXV_CUDA, stream);
        OK(ixv_assign(other, index, I64(8, 1), 0));
        replay(graph, stream);
        ixv_error *fault =
            BAD_INDEX(ixv_sync(queue), .index = 9, .position = 1, .extent = 2, .count = 1, .dropped = 2);
        CHECK_INT(ixv_error_later_count(fault), 1);
        CHECK_VALUES(gathered, 0, 6);
        CHECK_VALUES(count, 0);
        destroy_graph(graph);
    }
}

GPU_CASE(graphs, nothing_runs_until_a_replay_and_each_reads_the_index_anew) {
    CUstream stream = use_new_stream();
    ixv_array *data = F64(0, 0, 0), *index = I64(0, 0, 2), *other = I64(1, 1, 1);
    begin_capture(stream);
    UPDATE(view(data, 0, index, 0), IXV_ADD, scalar(IXV_F64, 1)); /* compiled during the capture */
    Graph graph = end_capture(stream);
    CHECK_VALUES(data, 0, 0, 0);
    replay(graph, stream);
    replay(graph, stream);
    CHECK_VALUES(data, 4, 0, 2);
    ASSIGN(index, other);
    replay(graph, stream);
    CHECK_VALUES(data, 4, 3, 2);
    destroy_graph(graph);
}

GPU_CASE(graphs, scans_and_searches_replay_and_what_waits_is_refused) {
    enum { COUNT = 20000 };
    CUstream stream = use_new_stream();
    ixv_array *weights = zeros(IXV_F64, SHAPE(COUNT)), *groups = zeros(IXV_I32, SHAPE(COUNT)),
              *targets = F64(9, 1000);
    ixv_array *offsets = I64(0, 1), *sums, *places, *top, *tops, *rows, *refused;
    begin_capture(stream);
    OK(ixv_scan(queue, weights, IXV_ADD, 0, 0, &sums));
    OK(ixv_searchsorted(queue, keep(sums), targets, 0, &places));
    OK(ixv_argreduce(queue, sums, IXV_MAXIMUM, -1, NULL, 0, &top));
    OK(ixv_argreduce_groups(queue, sums, groups, 2, IXV_MAXIMUM, 0, &tops, &rows));
    FAILS(ixv_unique(queue, sums, 0, &refused, NULL, NULL, NULL), IXV_ERROR_CAPTURE, "ixv_unique");
    FAILS(ixv_prepare_offsets(queue, offsets, 1, 0, &refused), IXV_ERROR_CAPTURE, "ixv_prepare_offsets");
    Graph graph = end_capture(stream);
    replay(graph, stream);
    CHECK_VALUES(keep(places), COUNT, COUNT);
    CHECK_VALUES(keep(top), 0);
    ASSIGN(weights, scalar(IXV_F64, 2));
    replay(graph, stream);
    CHECK_VALUES(places, 4, 499);
    CHECK_VALUES(top, COUNT - 1);
    CHECK_VALUES(keep(tops), 2 * COUNT, 0);
    CHECK_VALUES(keep(rows), COUNT - 1, COUNT);
    destroy_graph(graph);
}

GPU_CASE(graphs, a_segmented_update_replays_from_the_values_as_they_stand) {
    enum { COUNT = 20000 };
    CUstream stream = use_new_stream();
    ixv_array *out = F64(9, 9, 9), *x = F64(1, 2),
              *odd = binary(IXV_AND, range(0, COUNT), literal(IXV_I64, 1));
    ixv_array *dst = view(out, 0, prepare(odd, 3, 0), 0), *src = view(x, 0, prepare(odd, 2, 0), 0);
    begin_capture(stream);
    OK(ixv_update(queue, dst, IXV_ADD, src, IXV_OVERWRITE));
    OK(ixv_update(queue, view(out, 0, odd, 0), IXV_ADD, src, IXV_REPRODUCIBLE));
    Graph graph = end_capture(stream);
    replay(graph, stream);
    CHECK_VALUES(out, COUNT, 2 * COUNT, 0);
    UPDATE(x, IXV_MULTIPLY, scalar(IXV_F64, 2));
    replay(graph, stream);
    CHECK_VALUES(out, 2 * COUNT, 4 * COUNT, 0);
    destroy_graph(graph);
}

GPU_CASE(graphs, ordered_and_prepared_updates_replay_and_fault_like_any_other) {
    CUstream stream = use_new_stream();
    ixv_array *data = F64(0, 0, 0), *index = I64(2, 0, 2), *values = F64(1, 2, 4), *prepared, *refused;
    OK(ixv_prepare(queue, index, 3, 0, &prepared));
    begin_capture(stream);
    FAILS(ixv_prepare(queue, index, 3, 0, &refused), IXV_ERROR_CAPTURE, "ixv_prepare");
    OK(ixv_assign(queue, view(data, 0, index, 0), values, IXV_ORDERED));
    ixv_array *through;
    OK(ixv_view(data, 0, prepared, 0, &through));
    OK(ixv_update(queue, through, IXV_ADD, values, IXV_ORDERED));
    Graph graph = end_capture(stream);
    ixv_release(through);
    ixv_release(prepared);
    replay(graph, stream);
    CHECK_VALUES(data, 4, 0, 9);
    ASSIGN(index, I64(1, 7, 1));
    replay(graph, stream);
    replay(graph, stream);
    BAD_INDEX(ixv_sync(queue), .index = 7, .position = 1, .extent = 3, .count = 1, .dropped = 3);
    CHECK_VALUES(data, 4, 4, 9);
    destroy_graph(graph);
}

static void check_faulting_replays(uint32_t mode) {
    CUstream stream = use_new_stream();
    ixv_array *before = F64(0), *data = F64(0, 0), *after = F64(0), *index = I64(0, 7),
              *one = scalar(IXV_F64, 1);
    begin_capture(stream);
    UPDATE(before, IXV_ADD, one);
    OK(ixv_queue_set_label(queue, "captured.c:1"));
    UPDATE(view(data, 0, index, mode), IXV_ADD, one);
    OK(ixv_queue_set_label(queue, "captured.c:2"));
    UPDATE(after, IXV_ADD, one);
    Graph graph = end_capture(stream);
    OK(ixv_sync(queue));
    for (int round = 1; round <= 2; round++) {
        for (int k = 0; k < 3; k++)
            replay(graph, stream);
        ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "index 7 at position 1");
        CHECK_TEXT(ixv_error_label(fault), "captured.c:1");
        CHECK_INT(ixv_error_count(fault), 1);
        CHECK_INT(ixv_error_dropped(fault), 1 + 3 + 3);
        CHECK_VALUES(before, round);
        CHECK_VALUES(data, mode == IXV_STRICT ? 0 : round, 0);
        CHECK_VALUES(after, 0);
    }
    ASSIGN(index, scalar(IXV_I64, 1));
    replay(graph, stream);
    CHECK_VALUES(data, mode == IXV_STRICT ? 0 : 2, 2);
    CHECK_VALUES(after, 1);
    destroy_graph(graph);
}

GPU_CASE(graphs, a_replay_faults_into_the_queue_and_later_replays_are_dropped) {
    check_faulting_replays(IXV_CHECKED);
    check_faulting_replays(IXV_STRICT);
}

GPU_CASE(graphs, a_replay_on_another_stream_faults_into_the_capturing_queue) {
    CUstream stream = use_new_stream(), other = new_stream();
    ixv_array *bad = view(F64(0), 0, I64(3), 0);
    begin_capture(stream);
    UPDATE(bad, IXV_ADD, scalar(IXV_F64, 1));
    Graph graph = end_capture(stream);
    replay(graph, other);
    wait_for_stream(other);
    FAILS(ixv_poll(queue), IXV_FAULT_BOUNDS, "index 3");
    destroy_graph(graph);
}

GPU_CASE(graphs, what_must_wait_is_refused_and_the_capture_goes_on) {
    CUstream stream = use_new_stream();
    ixv_array *data = F64(1), *one = scalar(IXV_F64, 1);
    UPDATE(view(data, 0, I64(5), 0), IXV_ADD, one);
    wait_for_stream(stream);
    begin_capture(stream);
    double value = 0;
    OK(ixv_poll(queue));
    FAILS(ixv_sync(queue), IXV_ERROR_CAPTURE, "ixv_sync");
    FAILS(ixv_read(queue, data, &value, sizeof value), IXV_ERROR_CAPTURE, "captured");
    UPDATE(data, IXV_ADD, one);
    Graph graph = end_capture(stream);
    FAILS(ixv_poll(queue), IXV_FAULT_BOUNDS, "index 5");
    replay(graph, stream);
    CHECK_VALUES(data, 2);
    destroy_graph(graph);
}

GPU_CASE(graphs, host_operands_temporaries_and_results_belong_to_the_graph_and_memory_stays_flat) {
    CUstream stream = use_new_stream();
    ixv_array *data = I64(1, 2, 3, 4), *total = I64(0, 0, 0, 0), *result = NULL;
    int64_t reversal[] = {3, 2, 1, 0};
    int releases = 0;
    uint64_t at_start = pool_in_use();
    ixv_array *watched = counted(total, &releases);
    begin_capture(stream);
    ASSIGN(view(data, 0, on_host(IXV_I64, SHAPE(4), reversal), 0), data);
    OK(ixv_copy(queue, data, &result));
    UPDATE(watched, IXV_ADD, result);
    ixv_release(result);
    ixv_release(watched);
    Graph graph = end_capture(stream);
    reversal[0] = 99;

    uint64_t device_bytes = pool_in_use();
    int64_t host_blocks = memory_live_blocks();
    for (int k = 0; k < 1001; k++)
        replay(graph, stream);
    CHECK_INT(pool_in_use(), device_bytes);
    CHECK(memory_live_blocks() <= host_blocks); /* the driver may have ended an earlier graph meanwhile */
    CHECK_VALUES(data, 4, 3, 2, 1);
    CHECK_VALUES(total, 2504, 2503, 2502, 2501);
    CHECK_INT(releases, 0);
    destroy_graph(graph);
    await_release(&releases);
    CHECK_INT(pool_in_use(), at_start);
}

GPU_CASE(graphs, a_graph_outlives_its_queue_and_handles_can_be_released_during_a_capture) {
    CUstream stream = new_stream();
    ixv_queue *capturing = NULL, *bystander = NULL;
    ixv_array *data = F64(0), *idle = NULL, *fresh = NULL;
    int releases = 0;
    ixv_array *watched = counted(data, &releases);
    OK(ixv_queue_create(IXV_CUDA, 0, new_stream(), &bystander));
    OK(ixv_empty(bystander, IXV_F64, SHAPE(1), &idle));
    OK(ixv_sync(bystander));
    OK(ixv_empty(bystander, IXV_F64, SHAPE(1), &fresh));
    begin_capture(stream);
    OK(ixv_queue_create(IXV_CUDA, 0, stream, &capturing));
    OK(ixv_assign(capturing, fresh, scalar(IXV_F64, 2), 0));
    OK(ixv_update(capturing, watched, IXV_ADD, fresh, 0));
    void *handles[] = {watched, fresh, idle, bystander, capturing};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
    Graph graph = end_capture(stream);
    replay(graph, stream);
    wait_for_stream(stream);
    CHECK_VALUES(data, 2);
    destroy_graph(graph);
    await_release(&releases);
}

GPU_CASE(graphs, a_busy_queue_released_during_a_capture_ends_when_its_stream_is_next_used) {
    CUstream stream = use_new_stream();
    ixv_queue *early = NULL;
    int releases = 0;
    ixv_array *data = F64(0), *watched = counted(data, &releases), *one = scalar(IXV_F64, 1);
    OK(ixv_queue_create(IXV_CUDA, 0, stream, &early));
    OK(ixv_update(early, watched, IXV_ADD, one, 0));
    ixv_release(watched);
    begin_capture(stream);
    ixv_release(early);
    UPDATE(data, IXV_ADD, one);
    Graph graph = end_capture(stream);
    replay(graph, stream);
    await_release(&releases);
    CHECK_VALUES(data, 2);
    destroy_graph(graph);
}

GPU_CASE(graphs, functors_reductions_and_sorts_replay_with_the_state_that_they_had) {
    CUstream stream = use_new_stream();
    static int32_t table[1000] = {[1] = 7, [2] = 1, [7] = 2};
    ixv_functor *step;
    OK(ixv_functor_create("void f(int32_t *x, const int32_t *table) { *x = table[*x]; }", "f", table,
                          sizeof table, 0, &step));
    ixv_array *data = I32(1, 2, 1), *sum, *sorted;
    begin_capture(stream);
    OK(ixv_for_each(queue, data, step, 0, 0));
    OK(ixv_reduce(queue, data, IXV_ADD, -1, NULL, 0, &sum));
    OK(ixv_sort(queue, data, NULL, 0, &sorted));
    Graph graph = end_capture(stream);
    OK(ixv_functor_set_state(step, host_memory(sizeof table), sizeof table));
    ixv_release(step);
    replay(graph, stream);
    CHECK_VALUES(keep(sum), 15);
    CHECK_VALUES(keep(sorted), 1, 7, 7);
    replay(graph, stream);
    CHECK_VALUES(sum, 11);
    CHECK_VALUES(sorted, 2, 2, 7);
    destroy_graph(graph);
}

GPU_CASE(graphs, a_compaction_reads_its_mask_anew_and_counts_on_the_device) {
    CUstream stream = use_new_stream();
    ixv_array *src = F64(1, 2, 3), *dst = F64(0, 0), *doubled = F64(0, 0, 0), *mask = BOOLS(1, 0, 1),
              *refused;
    ixv_array *second = BOOLS(0, 0, 1), *all = BOOLS(1, 1, 1);
    begin_capture(stream);
    FAILS(ixv_filter(queue, src, mask, 0, &refused), IXV_ERROR_CAPTURE, "ixv_filter");
    ixv_array *count = compact(dst, src, mask);
    compact(doubled, binary(IXV_ADD, src, src), unary(IXV_LOGICAL_NOT, mask));
    Graph graph = end_capture(stream);
    replay(graph, stream);
    CHECK_VALUES(count, 2);
    CHECK_VALUES(dst, 1, 3);
    CHECK_VALUES(doubled, 4, 0, 0);
    ASSIGN(mask, second);
    replay(graph, stream);
    CHECK_VALUES(count, 1);
    CHECK_VALUES(dst, 3, 3);
    CHECK_VALUES(doubled, 2, 4, 0);
    ASSIGN(mask, all);
    replay(graph, stream);
    CHECK_INT(ixv_error_dropped(FAILS(ixv_sync(queue), IXV_FAULT_CAPACITY, "keeps 3 rows")), 1);
    destroy_graph(graph);
}
