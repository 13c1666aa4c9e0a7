/* Stopping long calls on the CPU. */
#include <pthread.h>
#include <ucontext.h>

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/pool.h"
#include "support.h"

enum { COUNT = 1100000, STEP = 7919 }; /* every loop polls within this many, and STEP permutes them */

static int checks, stop_at;
static pthread_t caller;
static bool strayed;

static int32_t count_and_stop(void) {
    strayed |= !pthread_equal(caller, pthread_self());
    return ++checks == stop_at;
}

static void check_at_every_poll(ixv_interrupt_check check, int stopping_at) {
    interrupt_seconds = 0;
    caller = pthread_self();
    checks = 0;
    stop_at = stopping_at;
    ixv_set_interrupt_check(check, 0);
}

static ixv_array *endless(void) {
    return broadcast(unary(IXV_SIN, counting(IXV_F64, 0, SHAPE(1024))), SHAPE(1 << 30, 1024));
}

static ixv_array *shuffled(int32_t count) {
    int32_t *host = host_memory((size_t)count * sizeof *host);
    for (int64_t k = 0; k < count; k++)
        host[k] = (int32_t)(k * STEP % count);
    return on_host(IXV_I32, SHAPE(count), host);
}

CPU_CASE(interrupts, stop_hours_of_work_on_any_number_of_threads) {
    for (int threads = 1; threads <= 4; threads += 3) {
        ixv_array *out;
        OK(ixv_set_threads(threads));
        caller = pthread_self();
        stop_at = checks + 2;
        ixv_set_interrupt_check(count_and_stop, 0);
        FAILS(ixv_reduce(queue, endless(), IXV_ADD, -1, NULL, 0, &out), IXV_ERROR_INTERRUPTED, "interrupted");
        CHECK(!out && !strayed && checks == stop_at);
    }
}

typedef enum Operation {
    GATHER,
    EXPRESSION,
    REDUCE,
    SORT,
    SORT_BY,
    FILTER,
    PREPARE,
    SCAN,
    SEARCH,
    READ,
    OPERATIONS
} Operation;

typedef struct Operands {
    ixv_array *keys, *fewer_keys, *counted, *gathered, *negated, *odd;
    ixv_functor *less;
    int32_t *host;
} Operands;

enum { FEWER = 70000 };

static Operands make_operands(void) {
    ixv_array *keys = shuffled(COUNT);
    return (Operands){keys,
                      shuffled(FEWER),
                      counting(IXV_I32, 0, SHAPE(FEWER)),
                      view(counting(IXV_I32, 0, SHAPE(COUNT)), 0, keys, 0),
                      unary(IXV_NEGATE, keys),
                      cast(binary(IXV_AND, keys, I32(1)), IXV_BOOL),
                      functor("bool f(int a, int b) { return a < b; }"),
                      host_memory(COUNT * sizeof(int32_t))};
}

static ixv_error *run(Operation operation, const Operands *with, ixv_array **out) {
    switch (operation) {
    case GATHER:
        return ixv_copy(queue, with->gathered, out);
    case EXPRESSION:
        return ixv_copy(queue, with->negated, out);
    case REDUCE:
        return ixv_reduce(queue, with->negated, IXV_ADD, -1, NULL, 0, out);
    case SORT:
        return ixv_sort(queue, with->keys, NULL, 0, out);
    case SORT_BY:
        return ixv_sort(queue, with->fewer_keys, with->less, 0, out);
    case FILTER:
        return ixv_filter(queue, with->keys, with->odd, 0, out);
    case PREPARE:
        return ixv_prepare(queue, with->keys, COUNT, 0, out);
    case SCAN:
        return ixv_scan(queue, with->keys, IXV_MAXIMUM, 0, 0, out);
    case SEARCH:
        return ixv_searchsorted(queue, with->counted, with->fewer_keys, 0, out);
    default:
        *out = NULL;
        return ixv_read(queue, with->negated, with->host, COUNT * sizeof(int32_t));
    }
}

static void check_result(Operation operation, const Operands *with, ixv_array *out) {
    if (operation == PREPARE) {
        CHECK_INT(ixv_prepared_most_repeats(out), 1);
        return;
    }
    if (operation == SCAN) {
        CHECK_VALUES(slice(out, 0, COUNT - 1, 1, 1), COUNT - 1);
        return;
    }
    if (operation == SEARCH) {
        CHECK_BYTES(cast(out, IXV_I32), ixv_array_data(with->fewer_keys));
        return;
    }
    if (operation == REDUCE) {
        CHECK_VALUES(out, -(Number)COUNT * (COUNT - 1) / 2);
        return;
    }
    const int32_t *got = out ? ixv_array_data(out) : with->host, *keys = ixv_array_data(with->keys);
    for (int32_t k = 0; k < (operation == SORT_BY ? FEWER : COUNT); k++) {
        int32_t wanted = operation == SORT || operation == SORT_BY    ? k
                         : operation == GATHER || operation == FILTER ? keys[k]
                                                                      : -keys[k];
        if ((operation != FILTER || wanted % 2) && *got++ != wanted)
            FAIL("element %d is %d, not %d", k, got[-1], wanted);
    }
}

/* Threads of the pool may leave the caller nothing to do, so only one thread is sure to be stopped. */
CPU_CASE(interrupts, leave_nothing_behind_wherever_they_come) {
    Operands with = make_operands();
    for (int round = 0; round < 2 * OPERATIONS; round++) {
        Operation operation = (Operation)(round / 2);
        ixv_array *out;
        OK(ixv_set_threads(round % 2 ? 3 : 1));
        ixv_set_interrupt_check(NULL, 0);
        OK(run(operation, &with, &out)); /* fills the caches */
        ixv_release(out);
        int64_t blocks = memory_live_blocks();
        for (int at = 1;; at += 1 + at / 4) {
            note("operation %d on %d threads, stopped at check %d", operation, ixv_threads(), at);
            check_at_every_poll(count_and_stop, at);
            ixv_error *error = run(operation, &with, &out);
            if (checks < at) {
                OK(error);
                CHECK(at > 1 || round % 2);
                break;
            }
            CHECK(ixv_error_code(error) == IXV_ERROR_INTERRUPTED && !out && checks == at && !strayed);
            ixv_release(error);
            CHECK_INT(memory_live_blocks(), blocks);
        }
        ixv_set_interrupt_check(NULL, 0);
        check_result(operation, &with, keep(out));
    }
}

static ixv_array *tally;

/* The sort takes scratch memory of its own. */
static int32_t use_the_queue(void) {
    ixv_array *sorted;
    OK(ixv_queue_set_label(queue, "in the check"));
    OK(ixv_sort(queue, tally, NULL, 0, &sorted));
    ixv_release(sorted);
    UPDATE(tally, IXV_ADD, scalar(IXV_I32, 1));
    CHECK_VALUES(tally, ++checks);
    return 0;
}

CPU_CASE(interrupts, the_check_may_use_the_queue_of_the_call) {
    Operands with = make_operands();
    tally = I32(0);
    check_at_every_poll(use_the_queue, 0);
    OK(ixv_set_threads(1));
    for (Operation operation = 0; operation < OPERATIONS; operation++) {
        ixv_array *out;
        int before = checks;
        note("operation %d", operation);
        OK(run(operation, &with, &out));
        CHECK(checks > before);
        check_result(operation, &with, keep(out));
    }
    ixv_array *out;
    OK(ixv_queue_set_label(queue, "outside"));
    OK(ixv_copy(queue, view(zeros(IXV_I32, SHAPE(5)), 0, with.keys, 0), &out));
    keep(out);
    CHECK_TEXT(ixv_error_label(FAILS(ixv_poll(queue), IXV_FAULT_BOUNDS, "index 7919")), "outside");
}

static int32_t leave_a_fault(void) {
    if (!checks++)
        ASSIGN(view(I32(0), 0, I32(9), 0), I32(1));
    return 0;
}

static int32_t do_nothing(void *context, int64_t count, int32_t operands, const int32_t *dtypes,
                          void *const *blocks) {
    (void)context, (void)dtypes;
    memset(blocks[operands], 0, (size_t)count * sizeof(int32_t));
    return 0;
}

CPU_CASE(interrupts, a_fault_in_the_check_drops_later_writes_but_no_results) {
    ixv_functor *host;
    ixv_array *out, *lazy, *keys = shuffled(COUNT), *x = I32(5);
    OK(ixv_functor_from_host(do_nothing, NULL, NULL, &host));
    OK(ixv_apply(keep(host), IXV_I32, 1, &keys, &lazy));
    check_at_every_poll(leave_a_fault, 0);
    OK(ixv_copy(queue, keep(lazy), &out));
    keep(out);
    ASSIGN(x, I32(6));
    out = copy(x);
    FAILS(ixv_poll(queue), IXV_FAULT_BOUNDS, "1 later operation dropped");
    CHECK_VALUES(out, 5);
}

static int32_t try_to_read_the_fault(void) {
    FAILS(ixv_poll(queue), IXV_ERROR_ARGUMENT, "interrupt check");
    return 1;
}

CPU_CASE(interrupts, leave_the_fault_that_the_call_had_met) {
    ixv_array *out, *bad = view(zeros(IXV_I32, SHAPE(5)), 0, shuffled(COUNT), 0);
    OK(ixv_set_threads(1));
    OK(ixv_queue_set_label(queue, "stopped"));
    check_at_every_poll(count_and_stop, 1);
    FAILS(ixv_copy(queue, bad, &out), IXV_ERROR_INTERRUPTED, "interrupted");
    OK(ixv_queue_set_label(queue, "later"));
    ixv_set_interrupt_check(try_to_read_the_fault, 0);
    FAILS(ixv_reduce(queue, endless(), IXV_ADD, -1, NULL, 0, &out), IXV_ERROR_INTERRUPTED, "interrupted");
    CHECK_TEXT(ixv_error_label(FAILS(ixv_poll(queue), IXV_FAULT_BOUNDS, "index 7919")), "stopped");
}

CPU_CASE(interrupts, an_abandoned_fault_is_unread_again) {
    ixv_error *refusal = ixv_sync(NULL);
    OK(ixv_sync_ended());
    ASSIGN(view(I32(0), 0, I32(9), 0), I32(1));
    ixv_error *fault = ixv_poll(queue);
    ixv_abandon(&refusal);
    ixv_abandon(&fault);
    CHECK(!refusal && !fault);
    FAILS(ixv_sync_ended(), IXV_FAULT_BOUNDS, "index 9");
    OK(ixv_sync_ended());
}

CPU_CASE(interrupts, spare_short_calls_and_writes_to_existing_arrays) {
    ixv_array *keys = shuffled(COUNT), *x = zeros(IXV_I32, SHAPE(COUNT)),
              *ones = zeros(IXV_I32, SHAPE(COUNT));
    OK(ixv_set_threads(1));
    check_at_every_poll(count_and_stop, 1);
    CHECK_VALUES(copy(I32(1, 2)), 1, 2);
    ASSIGN(ones, I32(1));
    UPDATE(view(x, 0, keys, IXV_STRICT), IXV_ADD, ones);
    OK(ixv_for_each(queue, x, functor("void f(int *x) { *x *= 2; }"), 0, 0));
    CHECK_INT(checks, 0);
    const int32_t *got = ixv_array_data(x);
    for (int k = 0; k < COUNT; k++)
        CHECK_INT(got[k], 2);
}

static void *sum_elsewhere(void *source) {
    ixv_array *out;
    ixv_error *error = ixv_reduce(queue, source, IXV_ADD, -1, NULL, 0, &out);
    ixv_release(out);
    return error;
}

CPU_CASE(interrupts, may_be_kept_to_the_main_thread) {
    ixv_array *source = unary(IXV_NEGATE, shuffled(COUNT));
    OK(ixv_set_threads(1));
    for (int main_only = 0; main_only <= 1; main_only++) {
        pthread_t thread;
        void *error;
        check_at_every_poll(count_and_stop, 1);
        ixv_set_interrupt_check(count_and_stop, main_only);
        CHECK(!pthread_create(&thread, NULL, sum_elsewhere, source) && !pthread_join(thread, &error));
        CHECK_INT(ixv_error_code(keep(error)), main_only ? 0 : IXV_ERROR_INTERRUPTED);
    }
    FAILS(sum_elsewhere(source), IXV_ERROR_INTERRUPTED, "interrupted");
}

static atomic_bool helper_came;

static void wait_in_the_pool(void *unused, int worker) {
    (void)unused;
    if (worker)
        helper_came = true;
    while (worker ? !interrupt_poll() : !helper_came)
        continue;
}

static bool ask(void *unused, ixv_interrupt_check check) {
    (void)unused;
    return check() != 0;
}

CPU_CASE(interrupts, reach_the_pool_after_the_caller_has_run_out_of_work) {
    Watch watch;
    check_at_every_poll(count_and_stop, 1);
    interrupt_begin(&watch, ask, NULL);
    pool_run(2, wait_in_the_pool, NULL);
    interrupt_end();
    CHECK(checks == 1 && !strayed);
}

static ucontext_t coroutines[2];

static int32_t switch_coroutine(void *context, int64_t count, int32_t operand_count, const int32_t *dtypes,
                                void *const *blocks) {
    (void)count, (void)operand_count, (void)dtypes, (void)blocks;
    int own = *(int *)context;
    return swapcontext(&coroutines[own], &coroutines[!own]);
}

static void call_and_switch(int own) {
    ixv_queue *separate;
    ixv_functor *host;
    OK(ixv_queue_create(IXV_CPU, 0, NULL, &separate));
    OK(ixv_functor_from_host(switch_coroutine, NULL, &own, &host));
    OK(ixv_bulk(separate, 1, (int64_t[]){1}, NULL, host, 0, 0));
    ixv_release(host);
    ixv_release(separate);
}

static void second_coroutine(void) {
    call_and_switch(1);
}

/* As Julia's tasks do: the call that began first also ends first. */
CPU_CASE(interrupts, leave_no_watch_after_calls_that_interleave_on_one_thread) {
    enum { STACK_BYTES = 4 << 20 };
    CHECK(getcontext(&coroutines[1]) == 0);
    coroutines[1].uc_stack = (stack_t){.ss_sp = host_memory(STACK_BYTES), .ss_size = STACK_BYTES};
    coroutines[1].uc_link = &coroutines[0];
    makecontext(&coroutines[1], second_coroutine, 0);
    call_and_switch(0);
    CHECK(!interrupt_watch());
    CHECK(swapcontext(&coroutines[0], &coroutines[1]) == 0);
    CHECK(!interrupt_watch());
}
