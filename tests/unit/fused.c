/* Fused blocks: how they are split, what they refuse, and what a run costs. The model tests their results. */
#include <malloc.h>
#include <string.h>

#include "base/inject.h"
#include "support_blocks.h"

GPU_TEST(fused)

static int occurrences(const char *text, const char *fragment) {
    int count = 0;
    for (; (text = strstr(text, fragment)); text++)
        count++;
    return count;
}

static void check_split(ixv_fused *block, int kernels, const char *reason) {
    CHECK_INT(kernels_of(block), kernels);
    CHECK_CONTAINS(description_of(block), reason);
    OK(ixv_fused_run(queue, block));
}

/* ---- The split ---- */

CASE(fused, a_flux_is_one_kernel_that_loads_and_tests_each_index_once) {
    Mesh mesh = new_mesh(5, 3);
    ixv_fused *block = flux_block(mesh);
    check_split(block, 1, "2 statements in 1 kernel");
    const char *text = description_of(block);
    CHECK_INT(occurrences(text, ": i32 = a"), 2);
    CHECK_INT(occurrences(text, "else fault"), 2);
    CHECK_INT(occurrences(text, "subtract(r"), 4);
    CHECK_VALUES(component(mesh.residual, 3), 0, 4, 4, 0, -8);
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(component(mesh.residual, 0), 0, 8, 8, 0, -16);
}

CASE(fused, particles_move_and_deposit_in_one_kernel) {
    ixv_array *x = F64(0.5, 1.25, 1.75), *grid = F64(0, 0, 0, 0), *cell = cast(x, IXV_I32);
    ixv_array *share = binary(IXV_SUBTRACT, x, cell), *one = literal(IXV_I64, 1);
    ixv_fused *block = new_block();
    THEN_UPDATE(x, IXV_ADD, F64(0.25, 1, -1));
    THEN_UPDATE(view(grid, 0, cell, 0), IXV_ADD, binary(IXV_SUBTRACT, one, share));
    THEN_UPDATE(view(grid, 0, binary(IXV_ADD, cell, one), 0), IXV_ADD, share);
    check_split(block, 1, "3 statements in 1 kernel");
    CHECK_VALUES(grid, 0.5, 1.5, 0.75, 0.25);
}

CASE(fused, a_total_ends_its_kernel_only_where_it_is_used) {
    ixv_array *x = F64(1, 2, 3), *y = F64(0, 0, 0), *dot = zeros(IXV_F64, 0, NULL);
    ixv_fused *block = new_block();
    THEN_SUM(dot, binary(IXV_MULTIPLY, x, x));
    THEN_UPDATE(x, IXV_ADD, literal(IXV_I64, 1));
    THEN_ASSIGN(y, binary(IXV_MULTIPLY, x, dot));
    check_split(block, 2, "because statement 3 uses the result of the reduction in statement 1");
    CHECK_VALUES(y, 28, 42, 56);
}

CASE(fused, columns_of_one_array_share_a_kernel_and_shifted_rows_do_not) {
    ixv_array *table = counting(IXV_I64, 0, SHAPE(3, 2)), *x = I64(1, 2, 3, 4), *y = I64(0, 0, 0);
    ixv_fused *block = new_block();
    THEN_UPDATE(view(component(table, 0), 0, I64(2, 2, 0), 0), IXV_ADD, component(table, 1));
    THEN_ASSIGN(slice(x, 0, 0, 3, 1), component(table, 1));
    THEN_ASSIGN(y, slice(x, 0, 1, 3, 1));
    check_split(block, 2, "because statement 3 may read what statement 2 writes in another iteration");
    CHECK_VALUES(table, 5, 1, 2, 3, 8, 5);
    CHECK_VALUES(y, 3, 5, 4);
}

CASE(fused, a_statement_does_not_overwrite_what_an_earlier_one_has_yet_to_read) {
    ixv_array *x = I64(1, 2, 3), *y = I64(0, 0, 0);
    ixv_fused *block = new_block();
    THEN_ASSIGN(y, view(x, 0, I64(2, 0, 0), 0));
    THEN_ASSIGN(x, literal(IXV_I64, 9));
    check_split(block, 2, "because statement 1 may read what statement 2 writes in another iteration");
    CHECK_VALUES(y, 3, 1, 1);
}

CASE(fused, updates_by_two_operators_are_split) {
    ixv_array *x = I64(1, 1), *target = view(x, 0, I64(0, 0, 1), 0);
    ixv_fused *block = new_block();
    THEN_UPDATE(target, IXV_ADD, I64(1, 2, 3));
    THEN_UPDATE(target, IXV_MULTIPLY, I64(2, 3, 5));
    check_split(block, 2, "because statements 1 and 2 may write one element in different iterations");
    CHECK_VALUES(x, 24, 20);
}

CASE(fused, memory_that_is_written_as_one_type_is_read_as_another) {
    ixv_array *words = VECTOR(IXV_U32, 0, 0), *pairs, *floats, *y = zeros(IXV_I64, SHAPE(2, 2)),
              *z = F64(0, 0);
    OK(ixv_wrap(device, 0, ixv_array_data(words), IXV_U16, SHAPE(2, 2), NULL, 0, &pairs));
    OK(ixv_wrap(device, 0, ixv_array_data(words), IXV_F32, SHAPE(2), NULL, 0, &floats));
    ixv_fused *block = new_block();
    THEN_ASSIGN(words, VECTOR(IXV_U32, 0x3f800000, 0x40400000));
    THEN_ASSIGN(z, keep(floats));
    THEN_ASSIGN(y, keep(pairs));
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(z, 1, 3);
    CHECK_VALUES(y, 0, 0x3f80, 0, 0x4040);
}

CASE(fused, a_functor_sees_what_earlier_statements_wrote_to_its_arrays) {
    ixv_array *x = I64(1, 2, 3), *y = I64(0, 0, 0), *z = I64(0, 0, 0);
    ixv_functor *mirror = functor("int64_t f(int64_t k, ixv_i64_1d a) { return ixv_get(a, 2 - k); }");
    ixv_array *mirrored = apply(bind_arrays(mirror, ARRAYS(x)), IXV_I64, ARRAYS(range(0, 3)));
    ixv_fused *block = new_block();
    THEN_ASSIGN(y, mirrored);
    THEN_UPDATE(x, IXV_MULTIPLY, literal(IXV_I64, 10));
    THEN_ASSIGN(z, mirrored);
    check_split(block, 3, "may read what statement 2 writes");
    CHECK_VALUES(y, 3, 2, 1);
    CHECK_VALUES(z, 30, 20, 10);
}

CASE(fused, other_loops_and_empty_ones_are_split_off) {
    ixv_array *x = I64(1, 2, 3), *one = literal(IXV_I64, 1);
    ixv_fused *block = new_block();
    THEN_UPDATE(x, IXV_ADD, one);
    THEN_UPDATE(slice(x, 0, 0, 2, 1), IXV_ADD, one);
    THEN_UPDATE(slice(x, 0, 0, 0, 1), IXV_ADD, one);
    check_split(block, 3, "statement 2 loops over the leading axis of (2), and statement 1 over that of (3)");
    CHECK_CONTAINS(description_of(block), "because statement 3 has no elements");
    CHECK_VALUES(x, 3, 4, 4);
}

CASE(fused, a_block_with_no_statements_does_nothing) {
    check_split(new_block(), 0, "0 statements in 0 kernels");
}

/* ---- Sums ---- */

/* In any other order, a large term swallows a small one that the loop keeps. */
CASE(fused, one_ordered_update_orders_all_that_interleave_with_it) {
    ixv_array *x = F64(0), *target = view(x, 0, I64(0, 0), 0);
    ixv_fused *block = new_block();
    THEN_UPDATE(target, IXV_ADD, F64(1e30, 1));
    OK(ixv_fused_update(block, target, IXV_SUBTRACT, F64(1e30, -2), IXV_ORDERED));
    check_split(block, 1, "2 statements");
    CHECK_VALUES(x, 3);
}

CASE(fused, halves_are_rounded_once_for_each_kernel) {
    ixv_array *x = zeros(IXV_F16, SHAPE(1)), *total = zeros(IXV_F32, 0, NULL), *one = scalar(IXV_F16, 1);
    ixv_array *target = view(x, 0, zeros(IXV_I32, SHAPE(2049)), 0);
    ixv_fused *block = new_block();
    THEN_UPDATE(target, IXV_ADD, one);
    THEN_UPDATE(target, IXV_ADD, scalar(IXV_F16, 3));
    THEN_SUM(total, broadcast(one, SHAPE(2049)));
    check_split(block, 2, "because statement 3 rounds its result to a half before converting it");
    CHECK_VALUES(cast(x, IXV_F64), 8192);
    CHECK_VALUES(total, 2048);
}

/* ---- Faults ---- */

CASE(fused, a_fault_skips_its_iteration_names_its_statement_and_drops_later_kernels) {
    ixv_array *x = I64(0, 0, 0), *rows = zeros(IXV_I64, SHAPE(2, 2)), *later = I64(0),
              *one = literal(IXV_I64, 1);
    char label[] = "step.c:1";
    ixv_fused *block = new_block();
    THEN_UPDATE(x, IXV_ADD, one);
    OK(ixv_fused_set_label(block, label));
    THEN_UPDATE(view(rows, 0, I64(1, 5, 1), 0), IXV_SUBTRACT, one);
    label[0] = 'X';
    OK(ixv_fused_set_label(block, NULL));
    THEN_ASSIGN(later, one);
    CHECK_CONTAINS(description_of(block), "statement 2: update(subtract) at step.c:1\n");
    CHECK_CONTAINS(description_of(block), "statement 3: assign\n");
    OK(ixv_queue_set_label(queue, "caller.c:9"));
    OK(ixv_fused_run(queue, block));
    ixv_error *fault =
        BAD_INDEX(ixv_sync(queue), .index = 5, .position = 1, .extent = 2, .count = 1, .dropped = 1);
    CHECK_INT(ixv_error_statement(fault), 2);
    CHECK_TEXT(ixv_error_label(fault), "step.c:1");
    CHECK_CONTAINS(ixv_error_message(fault), "1 iteration skipped");
    CHECK_VALUES(x, 1, 0, 1);
    CHECK_VALUES(rows, 0, 0, -2, -2);
    CHECK_VALUES(later, 0);
    ASSIGN(view(x, 0, I64(7), 0), one);
    fault = BAD_INDEX(ixv_sync(queue), .index = 7, .extent = 3, .count = 1);
    CHECK_INT(ixv_error_statement(fault), 0);
    CHECK_TEXT(ixv_error_label(fault), "caller.c:9");
}

CASE(fused, a_functor_that_fails_skips_its_iteration_and_each_run_has_its_state_anew) {
    int64_t most = 2;
    ixv_functor *checked =
        functor_with("int64_t f(int64_t x, const int64_t *most) { if (x > *most) fail(7); return x; }", &most,
                     sizeof most, 0);
    ixv_array *x = I64(0, 5, 1), *y = I64(0, 0, 0);
    ixv_fused *block = new_block();
    THEN_UPDATE(x, IXV_ADD, literal(IXV_I64, 1));
    THEN_ASSIGN(y, apply(checked, IXV_I64, ARRAYS(x)));
    check_split(block, 1, "2 statements");
    ixv_error *fault = FAILS(ixv_sync(queue), IXV_FAULT_FUNCTOR, "code 7, at position 1");
    CHECK_INT(ixv_error_statement(fault), 2);
    CHECK_VALUES(x, 1, 5, 2);
    CHECK_VALUES(y, 1, 0, 2);
    OK(ixv_functor_set_state(checked, &(int64_t){9}, sizeof most));
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(y, 2, 6, 3);
}

CASE(fused, a_lone_statement_also_skips_a_short_row_whole) {
    ixv_array *x = zeros(IXV_I64, SHAPE(2, 2));
    ixv_fused *block = new_block();
    THEN_ASSIGN(x, view(I64(7, 8), 0, reshape(I64(0, 2, 1, 0), SHAPE(2, 2)), 0));
    OK(ixv_fused_run(queue, block));
    BAD_INDEX(ixv_sync(queue), .index = 2, .position = 1, .extent = 2, .count = 1);
    CHECK_VALUES(x, 0, 0, 8, 7);
}

CASE(fused, no_element_of_a_row_tests_its_source_where_the_index_of_its_destination_skips) {
    ixv_array *x = counting(IXV_I64, 10, SHAPE(2, 8)), *index = view(I64(0, 1), 0, I64(1, 9), IXV_SKIP);
    ixv_array *divisors =
        binary(IXV_MULTIPLY, counting(IXV_I64, 1, SHAPE(8)), reshape(I64(1, 0), SHAPE(2, 1)));
    ixv_fused *block = new_block();
    THEN_UPDATE(view(x, 0, index, 0), IXV_FLOOR_DIVIDE, divisors);
    OK(ixv_fused_run(queue, block));
    CHECK_VALUES(slice(x, 0, 1, 1, 1), 18, 9, 6, 5, 4, 3, 3, 3);
}

CASE(fused, a_block_keeps_its_arrays_and_a_fault_outlives_it) {
    ixv_array *x = I64(0, 0), *index, *target;
    ixv_fused *block;
    OK(ixv_fused_create(&block));
    OK(ixv_copy(queue, I64(1, 4), &index));
    OK(ixv_view(x, 0, index, 0, &target));
    OK(ixv_fused_set_label(block, "gone.c:3"));
    THEN_UPDATE(target, IXV_ADD, index);
    ixv_release(index);
    ixv_release(target);
    OK(ixv_fused_run(queue, block));
    ixv_release(block);
    CHECK_TEXT(ixv_error_label(FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "statement 1")), "gone.c:3");
    CHECK_VALUES(x, 0, 1);
}

/* ---- Refusals and limits ---- */

CASE(fused, a_refused_statement_leaves_the_block_as_it_was) {
    ixv_array *x = I64(1, 2, 3), *one = literal(IXV_I64, 1), *total = zeros(IXV_I64, 0, NULL), *far;
    OK(ixv_wrap(IXV_CUDA, 99, host_memory(24), IXV_I64, SHAPE(3), NULL, 0, &far));
    keep(far);
    ixv_fused *block = new_block();
    FAILS(ixv_fused_assign(block, far, I64(1, 2), 0), IXV_ERROR_SHAPE, "(2)");
    THEN_UPDATE(x, IXV_ADD, one);
    FAILS(ixv_fused_assign(block, x, I64(1, 2), 0), IXV_ERROR_SHAPE,
          "source of shape (2) to a destination of shape (3)");
    FAILS(ixv_fused_assign(block, x, F64(1, 2, 3), 0), IXV_ERROR_TYPE, "cast");
    FAILS(ixv_fused_update(block, x, IXV_DIVIDE, x, 0), IXV_ERROR_TYPE, "cast");
    FAILS(ixv_fused_assign(block, binary(IXV_ADD, x, x), x, 0), IXV_ERROR_ARGUMENT, "expression");
    FAILS(ixv_fused_assign(block, far, one, 0), IXV_ERROR_DEVICE,
          "on CUDA device 99, but the block's first is on");
    FAILS(ixv_fused_assign(block, x, far, 0), IXV_ERROR_DEVICE, "CUDA device 99");
    FAILS(ixv_fused_reduce(block, x, x, IXV_ADD, -1, NULL, 0), IXV_ERROR_SHAPE,
          "the reduction has shape (), but its destination has shape (3)");
    FAILS(ixv_fused_reduce(block, total, F64(1, 2), IXV_ADD, -1, NULL, 0), IXV_ERROR_TYPE, "cast");
    FAILS(ixv_fused_reduce(block, total, x, IXV_SUBTRACT, -1, NULL, 0), IXV_ERROR_ARGUMENT,
          "`op` is subtract");
    FAILS(ixv_fused_reduce(block, total, slice(x, 0, 0, 0, 1), IXV_MINIMUM, -1, NULL, 0), IXV_ERROR_SHAPE,
          "no minimum of no elements");
    THEN_SUM(total, x);
    check_split(block, 1, "2 statements in 1 kernel");
    CHECK_VALUES(total, 9);
}

CASE(fused, a_block_runs_only_on_its_own_device) {
    ixv_array *far;
    const char *text;
    OK(ixv_wrap(IXV_CUDA, 99, host_memory(24), IXV_I64, SHAPE(3), NULL, 0, &far));
    ixv_fused *block = new_block();
    THEN_ASSIGN(keep(far), literal(IXV_I64, 1));
    FAILS(ixv_fused_run(queue, block), IXV_ERROR_DEVICE,
          "destinations are on CUDA device 99, but the queue is on");
    FAILS(ixv_fused_describe(queue, block, &text), IXV_ERROR_DEVICE, "CUDA device 99");
}

CASE(fused, counting_describing_or_running_a_block_seals_it) {
    ixv_array *x = I64(0), *one = literal(IXV_I64, 1);
    for (int way = 0; way < 3; way++) {
        ixv_fused *block = new_block();
        THEN_UPDATE(x, IXV_ADD, one);
        if (way == 0)
            kernels_of(block);
        else if (way == 1)
            description_of(block);
        else
            OK(ixv_fused_run(queue, block));
        FAILS(ixv_fused_update(block, x, IXV_ADD, one, 0), IXV_ERROR_ARGUMENT, "takes no more statements");
        check_split(block, 1, "1 statement in 1 kernel");
    }
    CHECK_VALUES(x, 4);
}

CASE(fused, a_block_takes_statements_up_to_the_limit) {
    ixv_array *x = I64(0, 1), *one = literal(IXV_I64, 1);
    ixv_fused *block = new_block();
    for (int k = 0; k < IXV_MAX_STATEMENTS; k++)
        THEN_UPDATE(x, IXV_ADD, one);
    FAILS(ixv_fused_update(block, x, IXV_ADD, one, 0), IXV_ERROR_LIMIT,
          "1025 statements, and the limit is 1024");
    check_split(block, 32, "because a kernel has at most 32 statements");
    CHECK_VALUES(x, 1024, 1025);
}

CASE(fused, a_kernel_ends_before_it_would_pass_a_limit) {
    ixv_array *table = I64(1, 2), *x = I64(0, 0), *rows = zeros(IXV_I64, SHAPE(2, 24));
    ixv_fused *block = new_block();
    for (int k = 0; k < 17; k++)
        THEN_UPDATE(x, IXV_ADD, binary(IXV_ADD, view(table, 0, I64(0, 1), 0), view(table, 0, I64(1, 1), 0)));
    check_split(block, 2, "because with statement 17, the operation");
    CHECK_VALUES(x, 51, 68);
    block = new_block();
    for (int k = 0; k < 3; k++)
        THEN_UPDATE(rows, IXV_ADD, reshape(lazy_sum(reshape(x, SHAPE(2, 1)), 1), SHAPE(2, 1)));
    check_split(block, 2, "because with statement 3, the operation needs more than 64 stores");
    CHECK_VALUES(component(rows, 23), 153, 204);
}

CASE(fused, stacks_and_lazy_reductions_refuse_what_does_not_fit) {
    ixv_array *parts[IXV_MAX_ROW + 1], *out;
    for (int k = 0; k <= IXV_MAX_ROW; k++)
        parts[k] = scalar(IXV_I64, k);
    CHECK_VALUES(lazy_sum(stack(0, IXV_MAX_ROW, parts), 0), 31 * 16);
    CHECK(ixv_error_code(keep(ixv_stack(IXV_MAX_ROW + 1, parts, 0, &out))));
    FAILS(ixv_stack(ARRAYS(I64(1, 2), I64(1, 2, 3)), 0, &out), IXV_ERROR_SHAPE, "(3)");
    FAILS(ixv_reduce_lazy(range(0, 33), IXV_ADD, -1, NULL, &out), IXV_ERROR_LIMIT,
          "33 elements of shape (33), and the limit is 32");
}

/* ---- Memory ---- */

static size_t most_in_use;

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* It is called at each allocation, and by a host function in the middle of the loop. */
static bool watch_heap(const char *call) {
    (void)call;
    size_t now = bytes_in_use();
    most_in_use = now > most_in_use ? now : most_in_use;
    return false;
}

static int32_t watch_and_give_ones(void *context, int64_t count, int32_t operand_count, const int32_t *dtypes,
                                   void *const *blocks) {
    (void)context;
    (void)dtypes;
    watch_heap("");
    for (int64_t k = 0; k < count; k++)
        ((double *)blocks[operand_count])[k] = 1;
    return 0;
}

CPU_CASE(fused, a_run_allocates_nothing_in_proportion_to_its_loop) {
    enum { FACES = 1 << 20 };
    Mesh mesh = new_mesh(100, FACES);
    ixv_array *total = zeros(IXV_F64, 0, NULL);
    ixv_functor *ones;
    OK(ixv_functor_from_host(watch_and_give_ones, NULL, NULL, &ones));
    ixv_fused *block = flux_block(mesh);
    THEN_SUM(total, apply(keep(ones), IXV_F64, ARRAYS(mesh.left)));
    CHECK_INT(kernels_of(block), 1);
    size_t before = bytes_in_use();
    inject_hook = watch_heap;
    OK(ixv_fused_run(queue, block));
    inject_hook = NULL;
    CHECK(most_in_use < before + FACES);
    CHECK_VALUES(total, FACES);
}
