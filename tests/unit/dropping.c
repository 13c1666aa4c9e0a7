/* A queue between a fault and the call that reports it. */
#include "support.h"

static void cause_fault(ixv_queue *on) {
    OK(ixv_update(on, view(F64(0), 0, I64(1), 0), IXV_ADD, scalar(IXV_F64, 1), 0));
}

static void check_fault(ixv_error *error, int64_t dropped) {
    BAD_INDEX(error, .index = 1, .extent = 1, .count = 1, .dropped = dropped);
}

/* All queues here share the default stream, so this lets their work finish and reads none of their faults. */
static void let_work_finish(void) {
    OK(ixv_sync(new_queue(device, NULL)));
}

CASE(dropping, only_what_follows_the_fault_is_dropped) {
    ixv_array *x = F64(0, 0);
    UPDATE(view(x, 0, I64(0, 1), 0), IXV_ADD, scalar(IXV_F64, 1));
    UPDATE(view(x, 0, I64(0, 2), 0), IXV_SUBTRACT, scalar(IXV_F64, 10));
    UPDATE(view(x, 0, I64(0, 1), 0), IXV_ADD, scalar(IXV_F64, 100));
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 2, .position = 1, .extent = 2, .count = 1, .dropped = 1);
    CHECK_TEXT(ixv_error_operation(fault), "update(subtract)");
    OK(ixv_sync(queue));
    CHECK_VALUES(x, -9, 1);
    UPDATE(view(x, 0, I64(0, 1), 0), IXV_ADD, scalar(IXV_F64, 100));
    CHECK_VALUES(x, 91, 101);
}

CASE(dropping, every_kind_of_operation_is_dropped_and_counted_once) {
    ixv_array *x = F64(1, 2, 3), *index = I64(2, 1, 0), *zero = scalar(IXV_F64, 0);
    cause_fault(queue);
    ASSIGN(x, zero);
    ASSIGN(x, F64(7, 8, 9));
    ASSIGN(x, on_host(IXV_F64, SHAPE(3), (double[]){4, 5, 6}));
    ASSIGN(view(x, 0, index, IXV_STRICT), zero);
    ASSIGN(view(x, 0, index, 0), x);
    ASSIGN(view(x, 0, index, IXV_STRICT), x);
    ASSIGN(view(x, 0, index, IXV_INBOUNDS), zero);
    OK(ixv_add_scalar_at(queue, IXV_F64, ixv_array_data(x), 3, IXV_I64, &(int64_t){0}, 1, &(double){1},
                         IXV_HOST_INDEX));
    ixv_error *fault = ixv_sync(queue);
    check_fault(fault, 8);
    CHECK_CONTAINS(ixv_error_message(fault), "8 later operations dropped");
    CHECK_VALUES(x, 1, 2, 3);
}

CASE(dropping, a_copy_is_computed_after_a_fault_unless_it_trusts_an_index) {
    enum { COUNT = 1000 };
    ixv_array *x = counting(IXV_F64, 1, SHAPE(COUNT));
    ixv_array *sources[] = {x, on_host(IXV_F64, SHAPE(COUNT), download(x)),
                            view(x, 0, counting(IXV_I64, 0, SHAPE(COUNT)), IXV_STRICT),
                            unary(IXV_ABS, view(x, 0, counting(IXV_I64, 0, SHAPE(COUNT)), IXV_INBOUNDS))};
    for (int k = 0; k < COUNT_OF(sources); k++) {
        bool dropped = k == 3;
        note("source %d", k);
        ixv_array *litter; /* so that the next allocation does not happen to be zero */
        OK(ixv_copy(queue, x, &litter));
        ixv_release(litter);
        cause_fault(queue);
        ixv_array *result = copy(sources[k]);
        check_fault(ixv_sync(queue), dropped);
        CHECK_BYTES(result, dropped ? host_memory(COUNT * sizeof(double)) : download(x));
    }
}

CASE(dropping, reductions_and_sorts_see_memory_as_the_fault_left_it) {
    ixv_array *x = F64(3, 1, 2), *sum, *sorted[2], *places, *keys, *values, *trusting;
    ixv_functor *less = functor("bool f(double a, double b) { return a < b; }");
    cause_fault(queue);
    UPDATE(x, IXV_ADD, scalar(IXV_F64, 10));
    OK(ixv_reduce(queue, x, IXV_ADD, -1, NULL, 0, &sum));
    OK(ixv_sort(queue, x, NULL, 0, &sorted[0]));
    OK(ixv_sort(queue, x, less, 0, &sorted[1]));
    OK(ixv_argsort(queue, x, NULL, 0, &places));
    OK(ixv_sort_by_key(queue, x, I64(7, 8, 9), NULL, 0, &keys, &values));
    OK(ixv_reduce(queue, view(x, 0, I64(0), IXV_INBOUNDS), IXV_ADD, -1, NULL, 0, &trusting));
    check_fault(ixv_sync(queue), 2);
    CHECK_VALUES(keep(sum), 6);
    CHECK_VALUES(keep(sorted[0]), 1, 2, 3);
    CHECK_VALUES(keep(sorted[1]), 1, 2, 3);
    CHECK_VALUES(keep(places), 1, 2, 0);
    CHECK_VALUES(keep(keys), 1, 2, 3);
    CHECK_VALUES(keep(values), 8, 9, 7);
    CHECK_VALUES(keep(trusting), 0);
}

CASE(dropping, a_statement_can_ask_not_to_be_dropped) {
    ixv_array *x = F64(0, 0), *one = scalar(IXV_F64, 1);
    cause_fault(queue);
    OK(ixv_assign(queue, x, F64(5, 6), IXV_NEVER_DROP));
    OK(ixv_update(queue, view(x, 0, I64(1, 1), 0), IXV_ADD, one, IXV_NEVER_DROP | IXV_ORDERED));
    OK(ixv_update(queue, view(x, 0, I64(0), IXV_INBOUNDS), IXV_ADD, one, IXV_NEVER_DROP));
    check_fault(ixv_sync(queue), 1);
    CHECK_VALUES(x, 5, 8);
}

CASE(dropping, a_later_fault_only_raises_a_count) {
    ixv_array *x = F64(5, 6), *index = I64(1, 7, 8);
    cause_fault(queue);
    ixv_array *checked = copy(view(x, 0, index, 0)), *strict = copy(view(x, 0, index, IXV_STRICT));
    ASSIGN(x, scalar(IXV_F64, 0));
    ixv_array *good = copy(x);
    ixv_error *fault = ixv_sync(queue);
    check_fault(fault, 1);
    CHECK_INT(ixv_error_later_count(fault), 4);
    CHECK_CONTAINS(ixv_error_message(fault), "4 more bad elements later");
    CHECK_VALUES(checked, 6, 0, 0);
    CHECK_VALUES(strict, 0, 0, 0);
    CHECK_VALUES(good, 5, 6);
    cause_fault(queue);
    CHECK_INT(ixv_error_later_count(keep(ixv_sync(queue))), 0);
}

CASE(dropping, a_second_fault_does_not_replace_the_first) {
    ixv_array *bad = view(F64(0, 0), 0, I64(9, 9), 0);
    cause_fault(queue);
    for (int k = 0; k < 300; k++)
        ASSIGN(bad, scalar(IXV_F64, 1));
    check_fault(ixv_sync(queue), 300);
}

CASE(dropping, refused_calls_and_those_with_nothing_to_do_are_not_counted) {
    ixv_array *x = F64(1, 2), *fresh;
    cause_fault(queue);
    ASSIGN(x, x);
    ASSIGN(slice(x, 0, 0, 0, 1), scalar(IXV_F64, 0));
    FAILS(ixv_assign(queue, x, F64(1, 2, 3), 0), IXV_ERROR_SHAPE, "broadcast");
    OK(ixv_empty(queue, IXV_F64, SHAPE(2), &fresh));
    keep(fresh);
    check_fault(ixv_sync(queue), 0);
}

CASE(dropping, another_queue_goes_on) {
    ixv_queue *other = new_queue(device, NULL);
    ixv_array *x = F64(1, 2);
    cause_fault(other);
    UPDATE(x, IXV_ADD, scalar(IXV_F64, 1));
    OK(ixv_sync(queue));
    OK(ixv_poll(queue));
    CHECK_VALUES(x, 2, 3);
    check_fault(ixv_sync(other), 0);
}

CASE(dropping, each_of_many_queues_has_its_own_record) {
    enum { QUEUES = 300 };
    ixv_queue *queues[QUEUES];
    ixv_array *x = F64(0), *one = scalar(IXV_F64, 1);
    for (int k = 0; k < QUEUES; k++) {
        queues[k] = new_queue(device, NULL);
        OK(ixv_update(queues[k], view(x, 0, scalar(IXV_I64, k % 2 ? k : 0), 0), IXV_ADD, one, 0));
    }
    for (int k = 0; k < QUEUES; k++)
        if (k % 2)
            BAD_INDEX(ixv_sync(queues[k]), .index = k, .extent = 1, .count = 1);
        else
            OK(ixv_sync(queues[k]));
    CHECK_VALUES(x, QUEUES / 2.0);
}

CASE(dropping, poll_returns_a_fault_once) {
    ixv_array *x = F64(0);
    OK(ixv_poll(queue));
    cause_fault(queue);
    ASSIGN(x, scalar(IXV_F64, 1));
    let_work_finish();
    check_fault(ixv_poll(queue), 1);
    OK(ixv_poll(queue));
    UPDATE(x, IXV_ADD, scalar(IXV_F64, 2));
    CHECK_VALUES(x, 2);
}

CASE(dropping, a_read_reports_the_fault_and_leaves_the_host_alone) {
    const int64_t counts[] = {3, 1500000}; /* a GPU stages a small read, and not a large one */
    for (int k = 0; k < COUNT_OF(counts); k++) {
        int64_t count = counts[k], size = count * (int64_t)sizeof(double);
        ixv_array *x = zeros(IXV_F64, SHAPE(count)), *sources[] = {x, unary(IXV_NEGATE, x)};
        double *host = host_memory((size_t)size);
        for (int64_t at = 0; at < count; at++)
            host[at] = 7;
        for (int lazy = 0; lazy < 2; lazy++) {
            cause_fault(queue);
            check_fault(ixv_read(queue, sources[lazy], host, size), 0);
            cause_fault(queue);
            check_fault(ixv_read_at(queue, sources[lazy], SHAPE(1), host, sizeof *host), 0);
        }
        for (int64_t at = 0; at < count; at++)
            CHECK(host[at] == 7);
    }
}

CASE(dropping, a_read_that_itself_faults_leaves_the_host_alone) {
    double host[] = {7, 7};
    BAD_INDEX(ixv_read(queue, view(F64(1), 0, I64(0, 4), 0), host, sizeof host), .index = 4, .position = 1,
              .extent = 1, .count = 1);
    CHECK(host[0] == 7 && host[1] == 7);
    cause_fault(queue);
    check_fault(ixv_read(queue, zeros(IXV_F64, SHAPE(0)), NULL, 0), 0);
}

static uint32_t read_flag(const uint32_t *flag) {
    ixv_array *word;
    uint32_t value;
    OK(ixv_wrap(device, 0, (void *)flag, IXV_U32, 0, NULL, NULL, IXV_READ_ONLY, &word));
    OK(ixv_read(new_queue(device, NULL), keep(word), &value, sizeof value));
    return value;
}

CASE(dropping, the_fault_flag_is_set_while_a_fault_is_unread) {
    const uint32_t *flag, *other_flag, *host_flag;
    OK(ixv_poll_flag(queue, &host_flag));
    OK(ixv_fault_flag(queue, &flag));
    OK(ixv_fault_flag(new_queue(device, NULL), &other_flag));
    for (int round = 0; round < 2; round++) {
        CHECK_INT(read_flag(flag), 0);
        cause_fault(queue);
        CHECK(read_flag(flag) != 0);
        CHECK_INT(read_flag(other_flag), 0);
        CHECK(*host_flag != 0);
        check_fault(ixv_sync(queue), 0);
        CHECK_INT(*host_flag, 0);
    }
    CHECK_INT(read_flag(flag), 0);
}

GPU_TEST(dropping)
