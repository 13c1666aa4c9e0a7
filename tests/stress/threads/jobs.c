#include "stress/threads/jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATE_WORDS = 8 };

/* Every state has one number in all its words, so a torn one gives a negative result. */
static const char SHIFT[] = "int64_t f(int64_t x, const int64_t *s) { return s[0] == s[7] ? x + s[0] : -1; }";

/* ---- Inputs ---- */

static ixv_array *upload(ixv_queue *queue, int64_t *numbers, int64_t length) {
    ixv_array *host, *copy;
    OK(ixv_wrap(IXV_CPU, 0, numbers, IXV_I64, 1, &length, NULL, 0, &host));
    OK(ixv_copy(queue, host, &copy));
    ixv_release(host);
    return copy;
}

Inputs make_inputs(int32_t device, int64_t length) {
    Inputs made = {.length = length, .positions = new_numbers(length), .numbers = new_numbers(length)};
    unsigned seed = 1;
    for (int64_t k = 0; k < length; k++) {
        made.positions[k] = rand_r(&seed) % length;
        made.numbers[k] = rand_r(&seed) % length;
    }
    ixv_queue *queue;
    OK(ixv_queue_create(device, 0, NULL, &queue));
    made.index = upload(queue, made.positions, length);
    made.values = upload(queue, made.numbers, length);
    OK(ixv_prepare(queue, made.index, length, 0, &made.prepared));
    OK(ixv_table_wrap("l", 0, length, NULL, made.values, NULL, &made.column));
    const int64_t state[STATE_WORDS] = {0};
    OK(ixv_functor_create(SHIFT, "f", state, sizeof state, IXV_STATE_BY_VALUE, &made.shifts[0]));
    OK(ixv_functor_create(SHIFT, "f", state, sizeof state, IXV_STATE_BY_REFERENCE, &made.shifts[1]));
    OK(ixv_sync(queue));
    ixv_release(queue);
    return made;
}

void release_inputs(Inputs *inputs) {
    void *handles[] = {inputs->index,  inputs->values,    inputs->prepared,
                       inputs->column, inputs->shifts[0], inputs->shifts[1]};
    for (size_t k = 0; k < sizeof handles / sizeof *handles; k++)
        ixv_release(handles[k]);
    free(inputs->positions);
    free(inputs->numbers);
}

/* ---- What the jobs share. The macros need `self`, the job. ---- */

typedef struct Job {
    Worker *worker;
    Inputs in;
    int64_t *expected, *actual; /* zeroed, and as long as the inputs */
} Job;

static void **next_held(Worker *worker) {
    CHECK(worker->held_count < MOST_HELD);
    return &worker->held[worker->held_count++];
}

/* Gives the handle that a function writes to its last argument, and holds it until the job ends. */
#define MAKE(function, ...)                      \
    __extension__({                              \
        void **slot = next_held(self->worker);   \
        OK(function(__VA_ARGS__, (void *)slot)); \
        *slot;                                   \
    })

/* The first argument of an operation, which it counts. */
#define QUEUE (self->worker->operations++, self->worker->queue)

static ixv_array *scalar(Job *self, int64_t number) {
    return MAKE(ixv_scalar, IXV_I64, &number);
}

static ixv_array *view(Job *self, ixv_array *parent, ixv_array *index) {
    return MAKE(ixv_view, parent, 0, index, 0);
}

static ixv_array *binary(Job *self, int32_t op, ixv_array *a, ixv_array *b) {
    return MAKE(ixv_binary, op, a, b);
}

static ixv_functor *functor(Job *self, const char *source) {
    return MAKE(ixv_functor_create, source, "f", NULL, 0, 0);
}

static ixv_array *zeros(Job *self) {
    ixv_array *made = MAKE(ixv_empty, QUEUE, IXV_I64, 1, &self->in.length), *zero = scalar(self, 0);
    OK(ixv_assign(QUEUE, made, zero, 0));
    return made;
}

static void read_numbers(Job *self, ixv_array *array, int64_t count) {
    OK(ixv_read(QUEUE, array, self->actual, count * (int64_t)sizeof(int64_t)));
}

static bool is_expected(Job *self, ixv_array *array, int64_t count) {
    read_numbers(self, array, count);
    return !memcmp(self->actual, self->expected, (size_t)count * sizeof(int64_t));
}

static int64_t item(Job *self, ixv_array *array) {
    read_numbers(self, array, 1);
    return self->actual[0];
}

/* ---- The jobs ---- */

static void gather_and_scatter_add(Job *self) {
    const Inputs *in = &self->in;
    ixv_array *host_index = MAKE(ixv_wrap, IXV_CPU, 0, in->positions, IXV_I64, 1, &in->length, NULL, 0);
    ixv_array *selected = view(self, in->values, host_index), *sums = zeros(self);
    ixv_array *gathered = MAKE(ixv_copy, QUEUE, selected), *target = view(self, sums, in->index);
    ixv_array *source = binary(self, IXV_MULTIPLY, gathered, scalar(self, self->worker->number + 1));
    OK(ixv_update(QUEUE, target, IXV_ADD, source, 0));
    for (int64_t k = 0; k < in->length; k++)
        self->expected[in->positions[k]] += in->numbers[in->positions[k]] * (self->worker->number + 1);
    CHECK(is_expected(self, sums, in->length));
}

static void scatter_in_order_onto_the_source(Job *self) {
    const Inputs *in = &self->in;
    ixv_array *data = MAKE(ixv_copy, QUEUE, in->values), *target = view(self, data, in->index);
    OK(ixv_assign(QUEUE, target, data, IXV_ORDERED));
    memcpy(self->expected, in->numbers, (size_t)in->length * sizeof(int64_t));
    for (int64_t k = 0; k < in->length; k++)
        self->expected[in->positions[k]] = in->numbers[k];
    CHECK(is_expected(self, data, in->length));
}

static void update_through_prepared_indices(Job *self) {
    const Inputs *in = &self->in;
    ixv_array *own = MAKE(ixv_prepare, QUEUE, in->values, in->length, 0), *sums = zeros(self);
    ixv_array *by_shared = view(self, sums, in->prepared), *by_own = view(self, sums, own);
    OK(ixv_update(QUEUE, by_shared, IXV_ADD, in->values, 0));
    OK(ixv_update(QUEUE, by_own, IXV_SUBTRACT, in->index, 0));
    for (int64_t k = 0; k < in->length; k++) {
        self->expected[in->positions[k]] += in->numbers[k];
        self->expected[in->numbers[k]] -= in->positions[k];
    }
    CHECK(is_expected(self, sums, in->length));
}

/* Whichever worker's state the operation gets, it must have the same for every element. */
static void apply_functors_whose_state_changes(Job *self) {
    const Inputs *in = &self->in;
    int64_t state[STATE_WORDS];
    for (int passing = 0; passing < 2; passing++) {
        for (int k = 0; k < STATE_WORDS; k++)
            state[k] = 1 + self->worker->operations * 100 + self->worker->number;
        OK(ixv_functor_set_state(in->shifts[passing], state, sizeof state));
        read_numbers(self, MAKE(ixv_apply, in->shifts[passing], IXV_I64, 1, &in->values), in->length);
        int64_t shift = self->actual[0] - in->numbers[0];
        CHECK(shift > 0);
        for (int64_t k = 0; k < in->length; k++)
            CHECK(self->actual[k] == in->numbers[k] + shift);
    }
}

static void visit_each_element(Job *self) {
    const Inputs *in = &self->in;
    ixv_array *data = zeros(self), *target = view(self, data, in->index);
    ixv_functor *count = functor(self, "void f(int64_t *x) { *x += 3; }");
    ixv_functor *add = functor(self, "void f(int64_t k, ixv_i64_1d a) { ixv_set(a, k, ixv_get(a, k) + k); }");
    add = MAKE(ixv_functor_bind, add, 1, &data);
    OK(ixv_for_each(QUEUE, target, count, 0, 0));
    OK(ixv_bulk(QUEUE, 1, &in->length, NULL, add, 0, 0));
    for (int64_t k = 0; k < in->length; k++) {
        self->expected[in->positions[k]] += 3;
        self->expected[k] += k;
    }
    CHECK(is_expected(self, data, in->length));
}

static void reduce(Job *self) {
    const Inputs *in = &self->in;
    int64_t sum = 0, parity = 0;
    for (int64_t k = 0; k < in->length; k++) {
        sum += in->numbers[in->positions[k]];
        parity ^= in->numbers[k];
    }
    ixv_array *selected = view(self, in->values, in->index), *zero = scalar(self, 0);
    ixv_functor *combine = functor(self, "int64_t f(int64_t a, int64_t b) { return a ^ b; }");
    CHECK(item(self, MAKE(ixv_reduce, QUEUE, selected, IXV_ADD, -1, NULL, 0)) == sum);
    CHECK(item(self, MAKE(ixv_reduce_with, QUEUE, in->values, combine, zero, -1, NULL, 0)) == parity);
}

static void run_a_block(Job *self) {
    const Inputs *in = &self->in;
    ixv_array *sums = zeros(self), *total = MAKE(ixv_empty, QUEUE, IXV_I64, 0, NULL);
    ixv_array *flux = binary(self, IXV_SUBTRACT, view(self, in->values, in->index), in->values);
    ixv_fused **block = (ixv_fused **)next_held(self->worker);
    OK(ixv_fused_create(block));
    OK(ixv_fused_update(*block, view(self, sums, in->index), IXV_SUBTRACT, flux, 0));
    OK(ixv_fused_update(*block, view(self, sums, in->values), IXV_ADD, flux, 0));
    OK(ixv_fused_reduce(*block, total, flux, IXV_ADD, -1, NULL, 0));
    OK(ixv_fused_run(QUEUE, *block));
    int64_t sum = 0;
    for (int64_t k = 0; k < in->length; k++) {
        int64_t moved = in->numbers[in->positions[k]] - in->numbers[k];
        self->expected[in->positions[k]] -= moved;
        self->expected[in->numbers[k]] += moved;
        sum += moved;
    }
    CHECK(is_expected(self, sums, in->length) && item(self, total) == sum);
}

/* Pairs of a key and its position that rise strictly are the one stable order. */
static void sort(Job *self) {
    const Inputs *in = &self->in;
    ixv_functor *comparators[] = {NULL, functor(self, "bool f(int64_t a, int64_t b) { return a < b; }")};
    for (int which = 0; which < 2; which++) {
        read_numbers(self, MAKE(ixv_argsort, QUEUE, in->values, comparators[which], 0), in->length);
        for (int64_t k = 0, before = -1; k < in->length; k++) {
            int64_t from = self->actual[k];
            CHECK(from >= 0 && from < in->length && in->numbers[from] * in->length + from > before);
            before = in->numbers[from] * in->length + from;
        }
    }
}

/* Puts the numbers that it keeps in `expected`. */
static ixv_array *make_mask(Job *self, int64_t *kept) {
    const Inputs *in = &self->in;
    *kept = 0;
    for (int64_t k = 0; k < in->length; k++)
        if (in->positions[k] < in->numbers[k])
            self->expected[(*kept)++] = in->numbers[k];
    return binary(self, IXV_LESS, in->index, in->values);
}

static void compact(Job *self) {
    int64_t kept;
    ixv_array *mask = make_mask(self, &kept), *out = zeros(self);
    CHECK(item(self, MAKE(ixv_compact, QUEUE, out, self->in.values, mask, 0)) == kept);
    CHECK(is_expected(self, out, self->in.length));
    CHECK(is_expected(self, MAKE(ixv_filter, QUEUE, self->in.values, mask, 0), kept));
}

static void select_rows_of_a_table(Job *self) {
    const Inputs *in = &self->in;
    int64_t kept, last = in->length - 1;
    ixv_array *mask = make_mask(self, &kept);
    ixv_table *text = MAKE(ixv_table_fill, QUEUE, "u", "abc", 3, in->length);
    ixv_table *table = MAKE(ixv_table_from_columns, in->length, 2, (const char *[]){"number", "text"},
                            (ixv_table *[]){in->column, text});
    ixv_table *filtered = MAKE(ixv_table_filter, QUEUE, table, mask, 0);
    ixv_table *numbers = MAKE(ixv_table_column, filtered, 0);
    CHECK(is_expected(self, MAKE(ixv_table_values, numbers), kept));

    ixv_table *taken = MAKE(ixv_table_take, QUEUE, table, in->index, 0);
    ixv_table *row = MAKE(ixv_table_read_row, QUEUE, taken, last);
    numbers = MAKE(ixv_table_column, row, 0);
    text = MAKE(ixv_table_column, row, 1);
    CHECK(item(self, MAKE(ixv_table_values, numbers)) == in->numbers[in->positions[last]]);
    CHECK(!memcmp(ixv_table_buffer(text, 2), "abc", 3));
}

static void be_refused(Job *self) {
    ixv_array *data = zeros(self), *pair = MAKE(ixv_range, 0, 2),
              *half = MAKE(ixv_scalar, IXV_F64, &(double){.5});
    FAILS(ixv_assign(QUEUE, data, pair, 0), IXV_ERROR_SHAPE, "broadcast");
    FAILS(ixv_update(QUEUE, data, IXV_ADD, half, 0), IXV_ERROR_TYPE, "cast");
    FAILS(ixv_assign(QUEUE, pair, pair, ~0U), IXV_ERROR_ARGUMENT, "");
    CHECK(is_expected(self, data, self->in.length));
}

static void fault_and_recover(Job *self) {
    const Inputs *in = &self->in;
    int64_t shift = 1 + self->worker->number + in->length / 2, first = 0, bad = 0;
    for (int64_t k = 0; k < in->length; k++)
        if (in->positions[k] + shift < in->length)
            self->expected[in->positions[k] + shift] += in->numbers[k];
        else if (!bad++)
            first = k;
    char label[64];
    (void)snprintf(label, sizeof label, "worker %" PRId64 " at %" PRId64, self->worker->number,
                   self->worker->operations);
    ixv_array *sums = zeros(self);
    ixv_array *target = view(self, sums, binary(self, IXV_ADD, in->index, scalar(self, shift)));
    OK(ixv_queue_set_label(self->worker->queue, label));
    OK(ixv_update(QUEUE, target, IXV_ADD, in->values, 0));
    OK(ixv_queue_set_label(self->worker->queue, NULL));
    OK(ixv_assign(QUEUE, sums, in->values, 0));
    ixv_error *fault = *next_held(self->worker) = ixv_sync(self->worker->queue);
    CHECK(ixv_error_code(fault) == IXV_FAULT_BOUNDS && !strcmp(ixv_error_label(fault), label));
    CHECK(ixv_error_position(fault) == first && ixv_error_index(fault) == in->positions[first] + shift);
    CHECK(ixv_error_count(fault) == bad && ixv_error_dropped(fault) == 1);
    CHECK(is_expected(self, sums, in->length));
}

void run_job(Worker *worker, int job) {
    static void (*const jobs[JOBS])(Job *) = {apply_functors_whose_state_changes,
                                              gather_and_scatter_add,
                                              scatter_in_order_onto_the_source,
                                              update_through_prepared_indices,
                                              visit_each_element,
                                              reduce,
                                              run_a_block,
                                              sort,
                                              compact,
                                              select_rows_of_a_table,
                                              be_refused,
                                              fault_and_recover};
    int64_t length = worker->inputs->length;
    Job self = {worker, *worker->inputs, new_numbers(length), new_numbers(length)};
    jobs[job](&self);
    /* First made, first released: parts go before what is made of them. */
    for (int k = 0; k < worker->held_count; k++)
        (worker->dispose ? worker->dispose : ixv_release)(worker->held[k]);
    worker->held_count = 0;
    free(self.expected);
    free(self.actual);
}
