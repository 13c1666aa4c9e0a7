#include "cpu/calls.h"

#include "cpu/access.h"

static void note_failure(Block *block, const StepCode *code, int64_t begin, int64_t end) {
    if (!block->careful)
        block_take_care(block);
    for (int64_t k = begin; k < end; k++) {
        if (!(block->failed[k] & block->plan->faulting))
            block->failures[k] = block->callers[code->op].failure;
        block->failed[k] |= code->bit;
    }
}

static bool is_skipped(const Block *block, const StepCode *code, int64_t k) {
    return block->careful && block->failed[k] & code->needs;
}

/* The first element from `begin` on that is skipped, or `count`. */
static int64_t find_skipped(const Block *block, const StepCode *code, int64_t begin, int64_t count) {
    while (block->careful && begin < count && !is_skipped(block, code, begin))
        begin++;
    return block->careful ? begin : count;
}

static void call_range(Block *block, const StepCode *code, const char *const *in, char *out, int64_t begin,
                       int64_t end) {
    size_t size = (size_t)dtype_size(code->dtype);
    for (int64_t stop; begin < end;) {
        if ((stop = caller_run(&block->callers[code->op], in, out, begin, end, &begin)) == end)
            return;
        note_failure(block, code, stop, begin);
        memset(out + (size_t)stop * size, 0, (size_t)(begin - stop) * size);
    }
}

static void run_call(Block *block, const StepCode *code, char *out) {
    int64_t count = block_count(block, SPREAD_ALL), size = dtype_size(code->dtype);
    const char *in[MAX_OPERANDS];
    for (int k = 0; k < code->operand_count; k++)
        in[k] =
            access_spread(block, code->operands[k], SPREAD_ALL, block->operands + k * count * sizeof(Value));
    for (int64_t begin = 0, end; begin < count; begin = end + 1) {
        end = find_skipped(block, code, begin, count);
        call_range(block, code, in, out, begin, end);
        if (end < count)
            memset(out + end * size, 0, (size_t)size);
    }
}

/* For a host function, which takes dense blocks, and for the halves, which are computed as f32. */
static int64_t change_copies(Block *block, const StepCode *code, int64_t begin, int64_t end) {
    const Address *address = &block->plan->addresses[code->address];
    ConvertLoop widen = block->loops->convert[address->dtype][code->dtype],
                narrow = block->loops->convert[code->dtype][address->dtype];
    for (int64_t k = begin, resume; k < end; k++) {
        char *element = address->data + block->offsets[k] * dtype_size(address->dtype),
             *copy = block->spare[0];
        widen(copy, element, 1);
        if (caller_run(&block->callers[code->op], (const char *[]){copy}, copy, 0, 1, &resume) != 1)
            return k;
        narrow(element, copy, 1);
    }
    return end;
}

static void run_change(Block *block, const StepCode *code) {
    const Address *address = &block->plan->addresses[code->address];
    Caller *caller = &block->callers[code->op];
    bool in_place = address->dtype == code->dtype && !call_is_host(caller->call);
    int64_t count = block_count(block, SPREAD_ALL);
    access_offsets(block, address, SPREAD_ALL);
    for (int64_t begin = 0, end; begin < count; begin = end + 1) {
        end = find_skipped(block, code, begin, count);
        for (int64_t stop; begin < end; begin = stop + 1) {
            stop = in_place ? caller_change(caller, address->data, block->offsets, begin, end)
                            : change_copies(block, code, begin, end);
            if (stop < end)
                note_failure(block, code, stop, stop + 1);
        }
    }
}

void calls_run_step(Block *block, int step, char *window) {
    const StepCode *code = &block->plan->steps[step].code;
    Values *values = &block->registers[step];
    char *out = window ? window : values->room;
    values->data = out;
    values->spread = SPREAD_ALL;
    if (code->kind == STEP_CALL) {
        run_call(block, code, out);
        return;
    }
    memset(out, 0, (size_t)(block_count(block, SPREAD_ALL) * dtype_size(code->dtype)));
    run_change(block, code);
}
