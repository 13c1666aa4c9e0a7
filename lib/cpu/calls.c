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
    if (!block->careful) {
        call_range(block, code, in, out, 0, count);
        return;
    }
    for (int64_t begin = 0, end = 0; begin < count; begin = end + 1) {
        for (end = begin; end < count && !is_skipped(block, code, end);)
            end++;
        call_range(block, code, in, out, begin, end);
        if (end < count)
            memset(out + end * size, 0, (size_t)size);
    }
}

static void run_change(Block *block, const StepCode *code) {
    const Address *address = &block->plan->addresses[code->address];
    ConvertLoop widen = block->loops->convert[address->dtype][code->dtype],
                narrow = block->loops->convert[code->dtype][address->dtype];
    access_offsets(block, address, SPREAD_ALL);
    for (int64_t k = 0, resume; k < block_count(block, SPREAD_ALL); k++) {
        if (is_skipped(block, code, k))
            continue;
        char *element = address->data + block->offsets[k] * dtype_size(address->dtype),
             *copy = block->spare[0];
        widen(copy, element, 1);
        if (caller_run(&block->callers[code->op], (const char *[]){copy}, copy, 0, 1, &resume) == 1)
            narrow(element, copy, 1);
        else
            note_failure(block, code, k, k + 1);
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
