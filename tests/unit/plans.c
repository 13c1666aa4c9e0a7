/* What the passes make of a statement, as its plans' text shows. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

static const char *explain(ixv_array *dst, int32_t op, ixv_array *src) {
    const char *text;
    OK(ixv_explain_begin(queue));
    OK(op ? ixv_update(queue, dst, op, src, 0) : ixv_assign(queue, dst, src, 0));
    OK(ixv_explain_end(queue, &text));
    return text;
}

CPU_CASE(plans, a_scatter_add) {
    CHECK_TEXT(explain(view(F64(0, 0, 0), 0, I64(2, 0), 0), IXV_ADD, scalar(IXV_F64, 1.5)),
               "loop (2) on the CPU: 1 thread\n"
               "  strategy plain, because there is work for one thread\n"
               "  r0: i64 = a0[i0]\n"
               "  r1: i64 = index r0 of 3, else fault\n"
               "  r2: f64 = 1.5\n"
               "  a1[r1] add= r2, may repeat\n");
}

static ixv_array *next_of(ixv_array *x, ixv_array *i) {
    return view(x, 0, binary(IXV_ADD, i, literal(IXV_I64, 1)), 0);
}

CPU_CASE(plans, equal_expressions_are_shared_though_each_has_its_own_scalar) {
    ixv_array *x = F64(1, 2, 3), *i = I32(0, 1);
    CHECK_TEXT(explain(F64(0, 0), 0, binary(IXV_MULTIPLY, next_of(x, i), next_of(x, i))),
               "loop (2) on the CPU: 1 thread\n"
               "  r0: i32 = a0[i0]\n"
               "  r1: i64 = 1\n"
               "  r2: i32 = convert(r1)\n"
               "  r3: i32 = add(r0, r2)\n"
               "  r4: i64 = index r3 of 3, else fault\n"
               "  r5: f64 = a1[r4]\n"
               "  r6: f64 = multiply(r5, r5)\n"
               "  a2[i0] = r6\n");
}

CASE(plans, a_shared_index_is_one_test_however_often_it_is_written) {
    ixv_array *x = F64(1, 2, 3), *i = I32(0, 1), *sum = next_of(x, i);
    for (int k = 1; k < 300; k++)
        sum = binary(IXV_ADD, sum, next_of(x, i));
    CHECK_VALUES(sum, 600, 900);
    ixv_array *out = F64(0, 0);
    ASSIGN(out, binary(IXV_ADD, sum, view(x, 0, I32(0, 3), 0)));
    FAILS(ixv_sync(queue), IXV_FAULT_BOUNDS, "indexed source 301");
}

CPU_CASE(plans, scalars_that_happen_to_be_equal_stay_apart) {
    ixv_array *left = binary(IXV_MULTIPLY, F64(1, 2), scalar(IXV_F64, 2)),
              *right = binary(IXV_MULTIPLY, F64(3, 4), scalar(IXV_F64, 2));
    CHECK_TEXT(explain(F64(0, 0), 0, binary(IXV_ADD, left, right)), "loop (2) on the CPU: 1 thread\n"
                                                                    "  r0: f64 = a0[i0]\n"
                                                                    "  r1: f64 = 2\n"
                                                                    "  r2: f64 = multiply(r0, r1)\n"
                                                                    "  r3: f64 = a1[i0]\n"
                                                                    "  r4: f64 = 2\n"
                                                                    "  r5: f64 = multiply(r3, r4)\n"
                                                                    "  r6: f64 = add(r2, r5)\n"
                                                                    "  a2[i0] = r6\n");
}

CPU_CASE(plans, axes_follow_the_destination_and_merge) {
    ixv_array *out = permute(zeros(IXV_I32, SHAPE(4, 3, 2)), LIST(int32_t, 2, 1, 0));
    CHECK_TEXT(explain(out, 0, reshape(I32(1, 2), SHAPE(2, 1, 1))), "loop (12, 2) on the CPU: 1 thread\n"
                                                                    "  r0: i32 = a0[i1]\n"
                                                                    "  a1[2*i0 + i1] = r0\n");
}

CPU_CASE(plans, a_load_that_overlaps_the_store_is_copied_first) {
    ixv_array *x = I32(1, 2, 3, 4);
    CHECK_TEXT(explain(slice(x, 0, 1, 3, 1), 0, slice(x, 0, 0, 3, 1)), "loop (3) on the CPU: 1 thread\n"
                                                                       "  r0: i32 = a0[i0]\n"
                                                                       "  a1[i0] = r0\n"
                                                                       "loop (3) on the CPU: 1 thread\n"
                                                                       "  r0: i32 = a0[i0]\n"
                                                                       "  a1[i0] = r0\n");
}

CPU_CASE(plans, a_strict_index_is_tested_first) {
    CHECK_TEXT(explain(view(I32(0, 0, 0), 0, I64(2, 0), IXV_STRICT), 0, I32(5, 6)),
               "loop (2) on the CPU: 1 thread\n"
               "  r0: i64 = a0[i0]\n"
               "  r1: i64 = index r0 of 3, else fault\n"
               "loop (2) on the CPU: 1 thread\n"
               "  strategy plain, because there is work for one thread\n"
               "  r0: i64 = a0[i0]\n"
               "  r1: i64 = index r0 of 3, else fault\n"
               "  r2: i32 = a1[i0]\n"
               "  a2[r1] = r2, may repeat\n");
}

CPU_CASE(plans, halves_are_summed_in_accumulators) {
    CHECK_TEXT(explain(view(zeros(IXV_F16, SHAPE(3)), 0, I64(2, 2), 0), IXV_ADD, scalar(IXV_F16, 1)),
               "loop (3) on the CPU: 1 thread\n"
               "  r0: f16 = a0[i0]\n"
               "  r1: f32 = convert(r0)\n"
               "  a1[i0] = r1\n"
               "  a2[i0] = r1\n"
               "loop (2) on the CPU: 1 thread\n"
               "  strategy plain, because there is work for one thread\n"
               "  r0: i64 = a0[i0]\n"
               "  r1: i64 = index r0 of 3, else fault\n"
               "  r2: f16 = 1\n"
               "  r3: f32 = convert(r2)\n"
               "  a1[r1] add= r3, may repeat\n"
               "loop (3) on the CPU: 1 thread\n"
               "  r0: f32 = a0[i0]\n"
               "  r1: u32 = a0[i0]\n"
               "  r2: u32 = a1[i0]\n"
               "  r3: bool = not_equal(r1, r2)\n"
               "  r4: u64 = convert(r3)\n"
               "  r5: i64 = index r4 of 1 from 1, else skip\n"
               "  r6: f16 = convert(r0)\n"
               "  a2[i0] = r6\n");
}

CPU_CASE(plans, a_grouped_plan_follows_sorted_keys) {
    CHECK(!setenv("IXVIEW_PATH", "grouped", 1));
    OK(ixv_set_threads(2));
    restart_case();
    CHECK(!unsetenv("IXVIEW_PATH"));
    CHECK_TEXT(explain(view(I32(0, 0, 0), 0, I64(2, 0, 2), 0), IXV_ADD, I32(4, 5, 6)),
               "loop (3) on the CPU: 2 threads\n"
               "  r0: i64 = a0[i0]\n"
               "  r1: i64 = index r0 of 3, else fault\n"
               "  r2: i64 = r1 + 1\n"
               "  r3: u32 = convert(r2)\n"
               "  a1[i0] = r3\n"
               "loop (3) on the CPU: 2 threads\n"
               "  strategy grouped, because IXVIEW_PATH asks for it\n"
               "  r0: u32 = a0[i0]\n"
               "  r1: i64 = index r0 of 3 from 1, else skip\n"
               "  r2: u32 = a1[i0]\n"
               "  r3: i64 = convert(r2)\n"
               "  r4: i32 = a2[r3]\n"
               "  a3[r1] add= r4, may repeat\n");
}

CPU_CASE(plans, a_reduction) {
    ixv_array *out;
    const char *text;
    OK(ixv_explain_begin(queue));
    OK(ixv_reduce(queue, counting(IXV_F32, 0, SHAPE(2, 40)), IXV_ADD, LIST(int32_t, 1), 0, &out));
    keep(out);
    OK(ixv_explain_end(queue, &text));
    CHECK_TEXT(text, "loop (2, 40) on the CPU: 1 thread\n"
                     "  r0: f32 = a0[40*i0 + i1]\n"
                     "  result[i0] add= r0\n");
}

CASE(plans, are_recorded_only_from_the_last_beginning_to_the_end) {
    const char *text;
    ixv_array *x = I32(1, 2), *y = I32(3, 4);
    OK(ixv_explain_begin(queue));
    ASSIGN(x, y);
    OK(ixv_explain_begin(queue));
    for (int round = 0; round < 2; round++) {
        OK(ixv_explain_end(queue, &text));
        CHECK_TEXT(text, "");
        ASSIGN(x, y);
    }
}

CASE(plans, the_log_has_the_same_text) {
    ixv_array *x = view(F64(0, 0, 0), 0, I64(2, 0), 0), *one = scalar(IXV_F64, 1);
    const char *text;
    CHECK(!setenv("IXVIEW_LOG", "1", 1));
    ixv_queue *logging = new_queue(device, NULL);
    CHECK(!unsetenv("IXVIEW_LOG"));
    OK(ixv_explain_begin(logging));
    FILE *log = tmpfile();
    int saved = dup(STDERR_FILENO);
    CHECK(log && saved >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
    ixv_error *error = ixv_update(logging, x, IXV_ADD, one, 0);
    dup2(saved, STDERR_FILENO);
    close(saved);
    OK(error);
    OK(ixv_sync(logging));
    OK(ixv_explain_end(logging, &text));
    char logged[4096] = "";
    rewind(log);
    CHECK(fread(logged, 1, sizeof logged - 1, log) > 0 && !fclose(log));
    CHECK_CONTAINS(text, "strategy plain, because there");
    CHECK_CONTAINS(logged, text);
}

GPU_TEST(plans)
