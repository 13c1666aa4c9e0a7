#include "cpu/caller.h"

#include "base/interrupt.h"

void caller_start(Caller *caller, const Call *call) {
    caller->call = call;
    caller->failure = (ixv_failure){0};
    call_put_arrays(call, (u64 *)caller->words);
}

static int32_t run_host(const Call *call, const char *const *operands, char *results, int64_t begin,
                        int64_t count) {
    const CallCode *code = &call->code;
    void *blocks[MAX_OPERANDS + 1] = {0};
    int32_t dtypes[MAX_OPERANDS + 1] = {0};
    for (int k = 0; k < code->operand_count; k++) {
        dtypes[k] = code->operand_dtypes[k];
        blocks[k] = (char *)operands[k] + begin * dtype_size(dtypes[k]);
    }
    if (code->use != USE_VISIT) {
        dtypes[code->operand_count] = code->dtype;
        blocks[code->operand_count] = results += begin * dtype_size(code->dtype);
    }
    if (code->use == USE_CHANGE)
        blocks[0] = memmove(results, operands[0] + begin * dtype_size(code->dtype),
                            (size_t)(count * dtype_size(code->dtype)));
    const Routine *routine = call->functor->routine;
    Watch *watch = interrupt_suspend();
    int32_t status = routine->host(routine->context, count, code->operand_count, dtypes, blocks);
    interrupt_resume(watch);
    return status;
}

int64_t caller_run(Caller *caller, const char *const *operands, char *results, int64_t begin, int64_t end,
                   int64_t *resume) {
    const Call *call = caller->call;
    if (!call_is_host(call)) {
        const Compiled *compiled = call->loaded;
        int64_t stop = compiled->run((void *const *)operands, results, begin, end, call->state, caller->words,
                                     &caller->failure);
        *resume = stop + 1;
        return stop;
    }
    int32_t code = caller->failure.kind ? 0 : run_host(call, operands, results, begin, end - begin);
    if (code)
        caller->failure = (ixv_failure){.kind = IXV_FAILURE_CODE, .value = code};
    *resume = end;
    return caller->failure.kind ? begin : end;
}

int64_t caller_change(Caller *caller, char *data, const int64_t *offsets, int64_t begin, int64_t end) {
    const Compiled *compiled = caller->call->loaded;
    return compiled->change(data, offsets, begin, end, caller->call->state, caller->words, &caller->failure);
}
