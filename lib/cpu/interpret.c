#include "cpu/interpret.h"

#include "cpu/access.h"
#include "cpu/calls.h"

/* The type in which a test's operand is reported. */
static int widest(int dtype) {
    if (!dtype_is_integer(dtype))
        return IXV_F64;
    return dtype_family(dtype) == FAMILY_SIGNED ? IXV_I64 : IXV_U64;
}

static void note_marks(Block *block, const StepCode *code, int64_t count) {
    for (int64_t k = 0; k < count; k++)
        block->failed[k] |= block->marks[k] && !(block->failed[k] & code->needs) ? code->bit : 0;
}

static bool run_index(Block *block, const Step *step, const char *indices, u64 *out, int64_t count) {
    int dtype = plan_operand_dtype(block->plan, &step->code);
    if (dtype != widest(dtype)) {
        block->loops->convert[dtype][widest(dtype)](out, indices, count);
        indices = (const char *)out;
    }
    u64 extent = (u64)step->extent;
    if (block->loops->position(out, (const u64 *)indices, step->code.site.rule, extent, count) ||
        !step->code.bit)
        return true;
    if (!block->careful)
        return false;
    for (int64_t k = 0; k < count; k++)
        block->marks[k] = out[k] >= extent;
    note_marks(block, &step->code, count);
    return true;
}

static bool run_guard(Block *block, const StepCode *code, const char *in, char *out, int64_t count) {
    const Loops *loops = block->loops;
    int size = dtype_size(code->dtype);
    if (code->site.kind == FAULT_CAST) {
        f64 lowest, above;
        dtype_range(code->site.dtype, &lowest, &above);
        loops->impossible_casts(block->marks, in, code->dtype, lowest, above, count);
    } else {
        int test = code->site.kind == FAULT_DIVISION ? IXV_EQUAL
                   : code->site.kind == FAULT_POWER  ? IXV_LESS
                                                     : IXV_NOT_EQUAL;
        loops->compute[code->dtype][test](block->marks, in, memset(out, 0, (size_t)(count * size)), count);
    }
    if (!block->careful) {
        memcpy(out, in, (size_t)(count * size));
        return !memchr(block->marks, 1, (size_t)count);
    }
    note_marks(block, code, count);
    loops->convert[IXV_BOOL][code->dtype](out, block->marks, count);
    loops->move[size].select(out, block->marks, out, in, count);
    return true;
}

static void run_number(Block *block, const Step *step, Values *values) {
    const Address *address = &block->plan->addresses[step->code.address];
    values->spread = access_spread_of(block, address);
    values->data = values->room;
    access_offsets(block, address, values->spread);
    int64_t count = block_count(block, values->spread);
    if (step->code.kind == STEP_NUMBER)
        memcpy(values->room, block->offsets, (size_t)count * sizeof *block->offsets);
    else
        for (int64_t k = 0; k < count; k++)
            ((u64 *)values->room)[k] = (u64)block->offsets[k] / (u64)step->divisor % (u64)step->extent;
}

/* As access_spread, but a scalar is repeated once for all blocks. */
static const char *spread_operand(const Block *block, int step, unsigned spread, char *room) {
    Values *values = &block->registers[step];
    int64_t count = block_count(block, spread);
    if (block->plan->steps[step].code.kind != STEP_SCALAR || count == 1)
        return access_spread(block, step, spread, room);
    if (values->copies < count)
        access_spread(block, step, spread, values->room);
    values->copies = greater(values->copies, count);
    return values->room;
}

/* Runs a step that has operands. `window`, if not NULL, takes the result if that fills the block. */
static bool run_operation(Block *block, const Step *step, Values *values, char *window) {
    const StepCode *code = &step->code;
    const Loops *loops = block->loops;
    unsigned spread = block->careful ? SPREAD_ALL : 0;
    for (int k = 0; k < code->operand_count; k++)
        spread |= block->registers[code->operands[k]].spread;
    const char *in[3] = {block->spare[0]}; /* every such step has a first operand */
    for (int k = 0; k < code->operand_count; k++)
        in[k] = spread_operand(block, code->operands[k], spread, block->spare[k]);
    int64_t count = block_count(block, spread);
    char *out = window && count == block_count(block, SPREAD_ALL) ? window : values->room;
    values->data = out;
    values->spread = spread;
    int operand_dtype = plan_operand_dtype(block->plan, code);
    switch (code->kind) {
    case STEP_INDEX:
        return run_index(block, step, in[0], (u64 *)out, count);
    case STEP_GUARD:
        return run_guard(block, code, in[0], out, count);
    case STEP_CONVERT:
        loops->convert[operand_dtype][code->dtype](out, in[0], count);
        return true;
    case STEP_REINTERPRET:
        memmove(out, in[0], (size_t)(count * dtype_size(code->dtype)));
        return true;
    case STEP_COMPUTE:
        loops->compute[operand_dtype][code->op](out, in[0], in[1], count);
        return true;
    default:
        loops->move[dtype_size(code->dtype)].select(out, (const b8 *)in[0], in[1], in[2], count);
        return true;
    }
}

/* False if a test failed and the block must be run again with care. */
static bool run_steps(Block *block) {
    const Plan *plan = block->plan;
    for (int k = 0; k < plan->step_count; k++) {
        const Step *step = &plan->steps[k];
        Values *values = &block->registers[k];
        /* The last step comes after every test and load, so it can write straight to the destination. */
        bool is_result = k == plan->step_count - 1 && plan->store_count == 1 && k == plan->stores[0].value &&
                         !step->code.bit;
        if (step->code.kind == STEP_SCALAR) {
            values->data = (const char *)&step->value;
            values->spread = 0;
        } else if (step->code.kind == STEP_LOAD) {
            access_load(block, k);
        } else if (step->code.kind == STEP_BIT) {
            access_bits(block, k);
        } else if (step->code.kind == STEP_NUMBER || step->code.kind == STEP_COORDINATE) {
            run_number(block, step, values);
        } else if (step->code.kind == STEP_CALL || step->code.kind == STEP_CHANGE) {
            calls_run_step(block, k, is_result ? access_window(block, plan->stores) : NULL);
        } else if (!run_operation(block, step, values,
                                  is_result ? access_window(block, plan->stores) : NULL)) {
            return false;
        }
    }
    return true;
}

static void describe_culprit(Block *block, int64_t k) {
    const Plan *plan = block->plan;
    uint32_t failed = block->failed[k] & plan->faulting;
    const Step *step = plan->steps;
    while (!(step->code.bit & failed))
        step++;
    Culprit *culprit = &block->faults.culprit;
    *culprit = (Culprit){.element = (u64)block->offsets[k], .site = step->code.site};
    culprit->position = culprit->element;
    if (step->code.site.kind == FAULT_FUNCTOR) {
        culprit_take_failure(culprit, block->failures[k]);
        return;
    }
    int dtype = plan_operand_dtype(plan, &step->code);
    const char *operand = access_spread(block, step->code.operands[0], SPREAD_ALL, block->spare[0]);
    block->loops->convert[dtype][widest(dtype)](block->spare[1], operand + k * dtype_size(dtype), 1);
    memcpy(&culprit->value, block->spare[1], sizeof culprit->value);
    if (step->code.kind == STEP_INDEX) {
        access_offsets(block, &plan->addresses[step->code.address], SPREAD_ALL);
        culprit->position = (u64)block->offsets[k];
        culprit->extent = (u64)step->extent;
    }
}

static void note_faults(Block *block) {
    access_offsets(block, &block->plan->addresses[block->plan->position], SPREAD_ALL);
    int64_t first = -1;
    u64 earliest = block->faults.count ? block->faults.culprit.element : UINT64_MAX;
    for (int64_t k = 0; k < block_count(block, SPREAD_ALL); k++) {
        if (!(block->failed[k] & block->plan->faulting))
            continue;
        block->faults.count++;
        if ((u64)block->offsets[k] < earliest) {
            earliest = (u64)block->offsets[k];
            first = k;
        }
    }
    if (first >= 0)
        describe_culprit(block, first);
}

static void evaluate(Block *block) {
    block->careful = false;
    if (run_steps(block))
        return;
    block_take_care(block);
    run_steps(block);
}

int block_sample(Block *block, int most, int64_t *offsets) {
    block->rows = block->rows < most ? block->rows : most;
    block->columns = block->columns < most ? block->columns : most;
    evaluate(block);
    access_offsets(block, &block->plan->addresses[block->plan->stores[0].address], SPREAD_ALL);
    int count = 0;
    for (int64_t k = 0; k < block_count(block, SPREAD_ALL) && count < most; k++)
        if (!block->careful || !block->failed[k])
            offsets[count++] = block->offsets[k];
    return count;
}

static void interpret(Block *block) {
    evaluate(block);
    if (block->careful && block->plan->faulting)
        note_faults(block);
    for (int k = block->plan->stores[0].by_step; k < block->plan->store_count; k++)
        access_store(block, &block->plan->stores[k]);
}

/* The elements from number `done` on are the rest of one row, and then whole rows. */
static void interpret_rest(Block *block, int64_t done) {
    int last = block->plan->loop.ndim - 1;
    int64_t rows = block->rows, columns = block->columns, column = block->at[last];
    int64_t *row = &block->at[last ? last - 1 : MAX_AXES - 1], first_row = *row;
    for (block->first = done; block->first < rows * columns; block->first += block_count(block, SPREAD_ALL)) {
        int64_t before = block->first % columns;
        *row = first_row + block->first / columns;
        block->at[last] = column + before;
        block->columns = columns - before;
        block->rows = before ? 1 : rows - block->first / columns;
        interpret(block);
    }
    *row = first_row;
    block->at[last] = column;
    block->rows = rows;
    block->columns = columns;
    block->first = 0;
}

int64_t block_run(Block *block, int64_t layers) {
    const Plan *plan = block->plan;
    if (!block->native) {
        interpret(block);
        return 1;
    }
    Values *result = plan->reduction.out ? &block->registers[plan->reduction.value] : NULL;
    block->job.rows = block->rows;
    block->job.columns = block->columns;
    block->job.layers = layers;
    block->job.totals = result ? &result->room : block->totals;
    int64_t done = block->native(&block->job), each = block_count(block, SPREAD_ALL);
    if (done < layers * each) {
        if (block->job.await_turn)
            block->job.await_turn(block->job.context);
        if (done >= each)
            block->at[plan->loop.ndim - 3] += done / each;
        interpret_rest(block, result ? 0 : done % each);
        return done / each + 1;
    }
    if (result) {
        *result = (Values){result->room, SPREAD_ALL, result->room, 0};
        block->careful = false;
    }
    return layers;
}

void block_use_native(Block *block, const Native *native, const u64 *words, void *room) {
    block->native = native->run;
    block->job = (BlockJob){.words = words, .sizes = block->plan->loop.sizes, .at = block->at, .room = room};
}
