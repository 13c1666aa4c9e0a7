/* A scope owns the handles made in it, and keeps the first error. */
#include "base/memory.h"
#include "support.h"

static ixv_array *vector_of(ixv_scope *s, ixv_array *memory) {
    return ixv_scope_vector(s, ixv_array_data(memory), ixv_array_dtype(memory), element_count(memory));
}

static ixv_array *at(ixv_scope *s, ixv_array *memory, ixv_array *index) {
    return ixv_scope_view(s, vector_of(s, memory), 0, vector_of(s, index), IXV_CHECKED);
}

static void add_one_at(ixv_scope *s, ixv_array *x, int64_t index) {
    ixv_scope_update(s, at(s, x, I64(index)), IXV_ADD, ixv_scope_integer(s, 1), 0);
}

static void spoil(ixv_scope *s) {
    CHECK(!ixv_scope_vector(s, NULL, IXV_F64, -3));
}

static void count_release(void *count) {
    ++*(int *)count;
}

/* An array that counts its releases, as another call's result. */
static ixv_array *keep_counted(ixv_scope *s, int *count) {
    ixv_array *array;
    ixv_scope_keep(s,
                   ixv_wrap_owned(IXV_CPU, 0, count, IXV_I32, 0, NULL, NULL, 0, count_release, count, &array),
                   &array);
    return array;
}

CASE(scopes, a_statement_runs_from_raw_pointers) {
    ixv_array *out = F64(0, 0, 1), *x = F64(1, 10, 100), *w = F64(2, 3, 4);
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_array *product = ixv_scope_binary(s, IXV_MULTIPLY, vector_of(s, w), at(s, x, I64(1, 2, 0)));
    CHECK_INT(ixv_array_device_type(product), device);
    ixv_scope_update(s, at(s, out, I32(0, 0, 2)), IXV_ADD, product, 0);
    OK(ixv_scope_end(s));
    CHECK_VALUES(out, 320, 0, 5);
}

CASE(scopes, literals_take_the_type_that_they_meet_and_memory_has_any_layout) {
    ixv_array *out = zeros(IXV_F32, SHAPE(2, 2));
    const float host[] = {1, 2, 3, 4};
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_array *turned = ixv_scope_wrap(s, IXV_CPU, 0, host, IXV_F32, SHAPE(2, 2), (int64_t[]){1, 2}, 0);
    ixv_array *half = ixv_scope_binary(s, IXV_MULTIPLY, turned, ixv_scope_real(s, 0.5));
    ixv_array *sum =
        ixv_scope_binary(s, IXV_ADD, ixv_scope_unary(s, IXV_NEGATE, half), ixv_scope_integer(s, 3));
    CHECK_INT(ixv_array_dtype(sum), IXV_F32);
    ixv_scope_assign(s, out, sum, 0);
    OK(ixv_scope_end(s));
    CHECK_VALUES(out, 2.5, 1.5, 2, 1);
}

CASE(scopes, the_first_error_is_kept_and_later_calls_do_nothing) {
    ixv_array *x = F64(0, 0), *one = scalar(IXV_F64, 1);
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_scope_assign(s, x, one, 0);
    CHECK(!ixv_scope_binary(s, IXV_ADD, x, F64(1, 2, 3)));
    spoil(s);
    CHECK(!ixv_scope_real(s, 1) && !ixv_scope_unary(s, IXV_NEGATE, x) && !ixv_scope_queue(s));
    ixv_scope_update(s, x, IXV_ADD, one, 0);
    ixv_scope_keep(s, ixv_update(ixv_scope_queue(s), x, IXV_ADD, one, 0), NULL);
    FAILS(ixv_scope_end(s), IXV_ERROR_SHAPE, "\n  in ixv_scope_binary, call 2 of its scope");
    CHECK_VALUES(x, 1, 1);
}

CASE(scopes, the_end_brings_the_fault_and_clears_it) {
    ixv_array *x = F64(0, 0);
    ixv_scope *s = ixv_scope_begin(queue);
    add_one_at(s, x, 1);
    add_one_at(s, x, 7);
    add_one_at(s, x, 0);
    BAD_INDEX(ixv_scope_end(s), .index = 7, .extent = 2, .count = 1, .dropped = 1);
    CHECK_VALUES(x, 0, 1);
}

CASE(scopes, a_fault_comes_before_a_later_error) {
    ixv_scope *s = ixv_scope_begin(queue);
    add_one_at(s, F64(0, 0), 7);
    spoil(s);
    BAD_INDEX(ixv_scope_end(s), .index = 7, .extent = 2, .count = 1);
}

CASE(scopes, an_end_with_no_wait_leaves_the_fault_in_the_queue) {
    ixv_scope *s = ixv_scope_begin(queue);
    add_one_at(s, F64(0, 0), 7);
    OK(ixv_scope_end_async(s));
    s = ixv_scope_begin(queue);
    spoil(s);
    FAILS(ixv_scope_end_async(s), IXV_ERROR_ARGUMENT, "`length` is -3");
    BAD_INDEX(ixv_sync(queue), .index = 7, .extent = 2, .count = 1);
}

CASE(scopes, other_calls_hand_over_their_results_and_a_retained_one_lives_on) {
    ixv_array *distinct, *counts;
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_array *keys = vector_of(s, I64(5, 3, 5));
    ixv_scope_keep(s, ixv_unique(ixv_scope_queue(s), keys, 0, &distinct, NULL, NULL, &counts), &distinct);
    ixv_scope_keep(s, NULL, &counts);
    ixv_array *product = ixv_scope_binary(s, IXV_MULTIPLY, distinct, counts);
    ixv_retain(product);
    OK(ixv_scope_end(s));
    CHECK_VALUES(keep(product), 3, 10);
}

CASE(scopes, a_fault_that_another_call_read_is_the_error) {
    double value;
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_scope_keep(s, ixv_read(ixv_scope_queue(s), at(s, F64(0, 0), I64(7)), &value, sizeof value), NULL);
    CHECK(!ixv_scope_queue(s));
    BAD_INDEX(ixv_scope_end(s), .index = 7, .extent = 2, .count = 1);
}

CPU_CASE(scopes, handles_last_until_the_end_but_those_after_an_error_go_at_once) {
    enum { MANY = 100 };
    int early = 0, late = 0;
    int64_t live = memory_live_blocks();
    ixv_scope *s = ixv_scope_begin(queue);
    for (int k = 0; k < MANY; k++)
        CHECK(keep_counted(s, &early));
    spoil(s);
    CHECK(!keep_counted(s, &late));
    CHECK(early == 0 && late == 1);
    ixv_release(ixv_scope_end(s));
    CHECK_INT(early, MANY);
    CHECK_INT(memory_live_blocks(), live);
}

CPU_CASE(scopes, a_fault_that_no_end_returns_counts_as_unread) {
    OK(ixv_sync_ended());
    ixv_array *x = F64(0, 0);
    int releases = 0;
    ixv_scope *s = ixv_scope_begin(queue);
    keep_counted(s, &releases);
    for (int64_t index = 7; index <= 8; index++) {
        UPDATE(view(x, 0, I64(index), 0), IXV_ADD, scalar(IXV_F64, 1));
        ixv_scope_keep(s, ixv_sync(queue), NULL);
    }
    BAD_INDEX(ixv_sync_ended(), .index = 8, .extent = 2, .count = 1);
    ixv_release(s);
    CHECK_INT(releases, 1);
    BAD_INDEX(ixv_sync_ended(), .index = 7, .extent = 2, .count = 1);
}

CPU_CASE(scopes, a_scope_keeps_its_queue_alive) {
    ixv_queue *own;
    OK(ixv_queue_create(IXV_CPU, 0, NULL, &own));
    ixv_scope *s = ixv_scope_begin(own);
    ixv_release(own);
    add_one_at(s, F64(0, 0), 7);
    BAD_INDEX(ixv_scope_end(s), .index = 7, .extent = 2, .count = 1);
}

CPU_CASE(scopes, a_scope_with_no_queue_has_failed_from_the_start) {
    ixv_scope *s = ixv_scope_begin(NULL);
    CHECK(s && !ixv_scope_integer(s, 1));
    ixv_retain(s);
    FAILS(ixv_scope_end(s), IXV_ERROR_ARGUMENT, "`queue` must be a queue, but is NULL");
    CHECK(!ixv_scope_vector(s, NULL, IXV_F64, 0));
    FAILS(ixv_scope_end(s), IXV_ERROR_ARGUMENT, "`queue`");
}

CPU_CASE(scopes, a_scope_cannot_own_itself) {
    ixv_scope *s = ixv_scope_begin(queue);
    ixv_scope_keep(s, NULL, &s);
    FAILS(ixv_scope_end(s), IXV_ERROR_ARGUMENT, "the scope itself");
}

GPU_TEST(scopes)
