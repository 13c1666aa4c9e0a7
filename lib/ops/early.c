#include "ops/early.h"

#include "array/layout.h"
#include "base/memory.h"
#include "ops/operands.h"
#include "passes/derive.h"
#include "passes/overlap.h"
#include "passes/sift.h"

static Error *run_snapshot(Queue *queue, Plan *plan, int step, Plan *snapshot, Pass *pass) {
    TRY(plan_derive_snapshot(plan, step, snapshot));
    size_t size;
    char *data;
    TRY(layout_dense_size(snapshot->stores[0].dtype, &snapshot->loop, &size));
    TRY(queue_scratch(queue, size, &data));
    plan_place_snapshot(plan, step, snapshot, data);
    return queue_run(queue, snapshot, pass);
}

static int find_snapshot(const Plan *plan, bool on_cpu, int from) {
    bool may_overlap = plan->store_count && !plan->independent, may_recur = on_cpu && plan->loop.ndim > 1;
    for (; (may_overlap || may_recur) && from < plan->step_count; from++)
        if ((may_overlap && plan_load_overlaps(plan, from)) || (may_recur && plan_step_recurs(plan, from)))
            return from;
    return plan->step_count;
}

/* If the mask keeps no row, the loop gets the first, which it then skips. */
static Error *run_sift(Queue *queue, Plan *plan, uint32_t tests, Plan *derived, Pass *pass) {
    size_t size = (size_t)plan->loop.sizes[0];
    char *marks = queue_spare_scratch(queue, size);
    if (!marks)
        return NULL;
    sift_derive_marks(plan, tests, marks, derived);
    TRY(queue_run(queue, derived, pass));
    int64_t count = 0;
    for (const char *at = marks; (at = memchr(at, 1, size - (size_t)(at - marks))); at++)
        count++;
    char *room = queue_spare_scratch(queue, (size_t)(count + 1) * sizeof(int64_t));
    if (!room)
        return NULL;
    int64_t *rows = memset(room, 0, sizeof *rows);
    for (const char *at = marks; (at = memchr(at, 1, size - (size_t)(at - marks))); at++)
        *rows++ = at - marks;
    return sift_redirect(plan, room, IXV_I64, count ? count : 1);
}

/* A fault in a strict operation's test closes the gate on the main pass, as it does on any later one. */
static Error *run_passes(Queue *queue, Plan *plan, bool on_cpu, int step, Plan *derived, Pass *pass) {
    for (; step < plan->step_count; step = find_snapshot(plan, on_cpu, step + 1))
        TRY(run_snapshot(queue, plan, step, derived, pass));
    if (plan->strict && plan_derive_tests(plan, plan->indices, derived)) {
        pass->strict = true;
        TRY(queue_run(queue, derived, pass));
        pass->joined = false;
    }
    uint32_t tests = on_cpu ? sift_find_tests(plan) : 0;
    return tests ? run_sift(queue, plan, tests, derived, pass) : NULL;
}

Error *ops_run_early(Queue *queue, Plan *plan, Pass *pass) {
    bool on_cpu = !machine_is_gpu(queue->stream->machine);
    int step = find_snapshot(plan, on_cpu, 0);
    if (step == plan->step_count && !plan->strict && !(on_cpu && sift_find_tests(plan)))
        return NULL;
    Plan *derived = plan_new_derived(plan);
    Error *error = derived ? run_passes(queue, plan, on_cpu, step, derived, pass) : error_no_memory();
    memory_free(derived);
    return error;
}

Error *ops_run_empty(Queue *queue, const Plan *plan, Pass *pass) {
    Plan *tests = plan_new_derived(plan);
    Error *error = tests ? NULL : error_no_memory();
    if (tests && plan_derive_tests(plan, plan->indices, tests) && !(error = operands_gather(queue, tests)))
        error = queue_run(queue, tests, pass);
    memory_free(tests);
    return error;
}
