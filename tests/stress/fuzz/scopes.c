/* Moves that run a scope from its beginning to its end, beside a model of what it must keep. */
#include <stdio.h>
#include <string.h>

#include "base/inject.h"
#include "queue/queue.h"
#include "stress/fuzz/pool.h"

enum { MOST_STEPS = 20, ANY_CODE = -1 };

typedef struct Model {
    ixv_scope *scope;
    int calls;
    int32_t code;    /* of the first error, or 0 */
    char words[128]; /* that its message holds */
    int faults;      /* that were handed to the scope, each of which must come out again */
    ixv_array *made[MOST_STEPS];
    int made_count;
    void *loans[MOST_STEPS];
    int loan_count;
} Model;

static Model model;

static bool is_fault(const ixv_error *error) {
    return ixv_error_code(error) >= IXV_FAULT_BOUNDS;
}

static bool fail_all(const char *call) {
    (void)call;
    return true;
}

static void expect_error(int32_t code, const char *words) {
    if (model.code || !code)
        return;
    model.code = code;
    (void)snprintf(model.words, sizeof model.words, "%s", words);
}

static void count_call(const char *function, int32_t code) {
    char place[sizeof model.words];
    (void)snprintf(place, sizeof place, "in %s, call %d of its scope", function, ++model.calls);
    expect_error(code, place);
}

/* Only light arrays become operands. */
static void check_made(ixv_array *made) {
    REQUIRE(!made == (model.code != 0));
    if (made && array_weight(made) <= LIGHT)
        model.made[model.made_count++] = made;
}

static void check_twins(const char *function, ixv_error *error, ixv_array *plain, ixv_array *made) {
    count_call(function, ixv_error_code(error));
    check_made(made);
    REQUIRE(!made ||
            (ixv_array_dtype(made) == ixv_array_dtype(plain) &&
             ixv_array_ndim(made) == ixv_array_ndim(plain) && element_count(made) == element_count(plain)));
    ixv_release(error);
    ixv_release(plain);
}

/* A scope's function must do as `call` does, which writes `plain`. */
#define TWINS(call, function, ...)                                                \
    do {                                                                          \
        ixv_array *plain = NULL;                                                  \
        ixv_error *error = call;                                                  \
        check_twins(#function, error, plain, function(model.scope, __VA_ARGS__)); \
    } while (0)

static ixv_array *draw_own(void) {
    return model.made_count ? model.made[model.made_count - 1 - draw_below(model.made_count)] : NULL;
}

/* One bad argument spoils the rest of a scope, so most are of one type and length. */
static ixv_array *draw_operand(void) {
    return model.made_count && !draw_one_in(4) ? draw_own() : draw_fitting(IXV_I64, 4);
}

static void *borrow(int64_t count) {
    int64_t *block = model.loans[model.loan_count++] = lend((size_t)count * sizeof(int64_t[2]));
    for (int k = 0; k < count; k++)
        block[k] = draw_number(5);
    return draw_one_in(32) ? NULL : block;
}

static void make_vector(void) {
    int32_t dtype = draw_one_in(4) ? draw_dtype() : IXV_I64;
    int64_t length = draw_one_in(4) ? draw_below(8) - 1 : 4;
    void *data = borrow(length < 0 ? 0 : length);
    if (length < 0) {
        count_call("ixv_scope_vector", IXV_ERROR_ARGUMENT);
        check_made(ixv_scope_vector(model.scope, data, dtype, length));
        return;
    }
    TWINS(ixv_wrap(IXV_CPU, 0, data, dtype, 1, &length, NULL, 0, &plain), ixv_scope_vector, data, dtype,
          length);
}

static void make_matrix(void) {
    int64_t shape[] = {draw_below(4), 4}, columns_first[] = {1, shape[0]};
    const int64_t *strides = draw_one_in(2) ? columns_first : NULL;
    int32_t type = draw_one_in(16) ? draw_int32(4) : IXV_CPU, ndim = draw_one_in(16) ? -1 : 2;
    int32_t dtype = draw_dtype();
    uint32_t flags = draw_one_in(8) ? draw_flags(IXV_READ_ONLY) : 0;
    void *data = borrow(shape[0] * shape[1]);
    TWINS(ixv_wrap(type, 0, data, dtype, ndim, shape, strides, flags, &plain), ixv_scope_wrap, type, 0, data,
          dtype, ndim, shape, strides, flags);
}

static void make_literal(void) {
    int64_t integer = draw_number(6);
    double real = (double)integer / 2;
    if (draw_one_in(3))
        TWINS(ixv_literal(IXV_F64, &real, &plain), ixv_scope_real, real);
    else
        TWINS(ixv_literal(IXV_I64, &integer, &plain), ixv_scope_integer, integer);
}

static void run_out_of_memory(void) {
    inject_hook = fail_all;
    REQUIRE(!ixv_scope_integer(model.scope, 1));
    inject_hook = NULL;
    expect_error(IXV_ERROR_MEMORY, "");
}

static void make_view(void) {
    ixv_array *parent = draw_operand(), *index = draw_operand();
    int32_t axis = draw_int32(1);
    uint32_t flags = DRAW_VIEW_FLAGS(0);
    TWINS(ixv_view(parent, axis, index, flags, &plain), ixv_scope_view, parent, axis, index, flags);
}

static void make_unary(void) {
    int32_t op = (int32_t)(IXV_NEGATE + (uint32_t)draw_int32(IXV_CONJUGATE - IXV_NEGATE + 2));
    ixv_array *a = draw_operand();
    TWINS(ixv_unary(op, a, &plain), ixv_scope_unary, op, a);
}

static void make_binary(void) {
    int32_t op = draw_int32(IXV_COMPLEX + 2);
    ixv_array *a = draw_operand(), *b = draw_operand();
    TWINS(ixv_binary(op, a, b, &plain), ixv_scope_binary, op, a, b);
}

/* A statement has no twin, since that would change its operands. */
static void run_statement(void) {
    ixv_array *dst = draw_operand(), *src = draw_operand();
    uint32_t flags = draw_flags(IXV_ORDERED | IXV_REPRODUCIBLE);
    bool assigns = draw_one_in(2);
    if (assigns)
        ixv_scope_assign(model.scope, dst, src, flags);
    else
        ixv_scope_update(model.scope, dst, draw_int32(IXV_SHIFT_RIGHT + 2), src, flags);
    bool fails = !ixv_scope_queue(model.scope);
    REQUIRE(fails || (ixv_array_dtype(dst) && ixv_array_dtype(src)));
    count_call(assigns ? "ixv_scope_assign" : "ixv_scope_update", fails ? ANY_CODE : 0);
}

static void keep(ixv_error *error, void *address) {
    expect_error(ixv_error_code(error), ixv_error_message(error));
    model.faults += is_fault(error);
    ixv_scope_keep(model.scope, error, address);
}

static void keep_copy(void) {
    ixv_array *copy;
    ixv_error *error = ixv_copy(ixv_scope_queue(model.scope), draw_operand(), &copy);
    keep(error, (void *)&copy);
    check_made(copy);
}

static void queue_fault(void) {
    int64_t one = 1, data = 0;
    keep(ixv_add_scalar_at(ixv_scope_queue(model.scope), IXV_I64, &data, 1, IXV_I64, &one, 1, &one, 0), NULL);
}

/* With the queue itself, a scope that has failed can be handed a fault too. */
static void keep_fault(void) {
    keep(ixv_poll(draw_one_in(2) ? queue : ixv_scope_queue(model.scope)), NULL);
}

static void keep_any_handle(void) {
    void *handle = draw_handle(draw_below(KINDS)), *variable = handle;
    ixv_retain(handle);
    keep(NULL, (void *)&variable);
    REQUIRE(variable == (model.code ? NULL : handle));
}

/* What is refused stays the caller's. */
static void keep_wrongly(void) {
    ixv_scope *variable = model.scope;
    void *addresses[] = {NULL, queue, (void *)&variable},
         *address = addresses[draw_below(COUNT_OF(addresses))];
    bool wrong_error = !address || draw_one_in(2);
    ixv_scope_keep(model.scope, wrong_error ? (ixv_error *)queue : NULL, address);
    REQUIRE(variable == model.scope);
    expect_error(IXV_ERROR_ARGUMENT, wrong_error ? "`error`" : "`address`");
}

static void fail(void) {
    (draw_one_in(4) ? run_out_of_memory : keep_wrongly)();
}

static const Move steps[] = {make_vector,   make_vector, make_matrix, make_literal,  make_view,
                             make_view,     make_unary,  make_binary, run_statement, run_statement,
                             run_statement, keep_copy,   queue_fault, keep_fault,    keep_any_handle};

static void begin(void) {
    bool has_memory = !draw_one_in(32);
    ixv_queue *chosen = draw_one_in(16) ? draw_handle(ARRAYS) : queue;
    inject_hook = has_memory ? NULL : fail_all;
    model = (Model){.scope = ixv_scope_begin(chosen)};
    inject_hook = NULL;
    REQUIRE(model.scope);
    expect_error(has_memory ? 0 : IXV_ERROR_MEMORY, "");
    expect_error(chosen == queue ? 0 : IXV_ERROR_ARGUMENT, "`queue`");
}

static void take_step(void) {
    bool had_failed = model.code;
    uint64_t operations = queue->operations, passes = queue->serial;
    pool_begin_move();
    (draw_one_in(32) ? fail : steps[draw_below(COUNT_OF(steps))])();
    REQUIRE(ixv_scope_queue(model.scope) == (model.code ? NULL : queue));
    REQUIRE(!had_failed || (queue->operations == operations && queue->serial == passes));
}

static bool is_expected(const ixv_error *error) {
    if (!error || !model.code)
        return !error && !model.code;
    return (model.code == ANY_CODE || model.code == ixv_error_code(error)) &&
           strstr(ixv_error_message(error), model.words);
}

static int take_unread_faults(void) {
    int count = 0;
    while (!succeeds(ixv_sync_ended()))
        count++;
    return count;
}

/* A scope that is only released, or that began with an error, does not wait. */
static void end(bool has_queue) {
    const uint32_t *flag;
    REQUIRE(succeeds(ixv_poll_flag(queue, &flag)));
    int way = draw_below(4);
    bool faulted = *flag, takes_fault = faulted && has_queue && way < 2;
    ixv_error *error = NULL;
    if (way == 3)
        ixv_release(model.scope);
    else
        error = (way < 2 ? ixv_scope_end : ixv_scope_end_async)(model.scope);
    if (takes_fault && model.code < IXV_FAULT_BOUNDS)
        REQUIRE(is_fault(error));
    else
        REQUIRE(way == 3 || is_expected(error));
    REQUIRE(!*flag == (!faulted || takes_fault));
    REQUIRE(is_fault(error) + take_unread_faults() == model.faults + takes_fault);
    succeeds(error);
}

static void run_scope(void) {
    REQUIRE(!take_unread_faults());
    begin();
    bool has_queue = !model.code;
    for (int count = draw_below(MOST_STEPS + 1); count--;)
        take_step();
    end(has_queue);
    while (model.loan_count)
        give_back(model.loans[--model.loan_count]);
}

/* What is not a scope does nothing, but still takes over what it is given to keep. */
static void use_another_handle(void) {
    ixv_scope *scope = draw_handle(draw_below(KINDS));
    ixv_array *array = draw_light(ARRAYS), *variable = array == (void *)scope ? NULL : array;
    uint64_t operations = queue->operations;
    REQUIRE(!ixv_scope_queue(scope) && !ixv_scope_integer(scope, 1) && !ixv_scope_real(scope, 1));
    REQUIRE(!ixv_scope_vector(scope, NULL, IXV_I64, 0));
    REQUIRE(!ixv_scope_wrap(scope, IXV_CPU, 0, NULL, IXV_I64, 1, (int64_t[]){0}, NULL, 0));
    REQUIRE(!ixv_scope_view(scope, array, 0, array, 0) && !ixv_scope_unary(scope, IXV_NEGATE, array));
    REQUIRE(!ixv_scope_binary(scope, IXV_ADD, array, array));
    ixv_scope_assign(scope, array, array, 0);
    ixv_scope_update(scope, array, IXV_ADD, array, 0);
    ixv_retain(variable);
    ixv_scope_keep(scope, ixv_sync(NULL), (void *)&variable);
    REQUIRE(!variable && queue->operations == operations);
    REQUIRE(!succeeds(ixv_scope_end(scope)) && !succeeds(ixv_scope_end_async(scope)));
}

const Move scope_moves[] = {use_another_handle, run_scope, run_scope, run_scope, NULL};
