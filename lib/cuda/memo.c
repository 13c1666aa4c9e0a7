#include "cuda/memo.h"

#include "base/memory.h"

typedef struct Memo {
    Handle handle;
    Functions functions; /* with a reference to their code */
    const Gpu *gpu;
    Strategy asked;
    Schedule schedule;
    unsigned blocks;
    int64_t bin_bytes;
    size_t word_bytes;
    u64 words[];
} Memo;

static void destroy(Handle *handle) {
    handle_release(((Memo *)handle)->functions.code);
    memory_free(handle);
}

static Error *remember(const CudaStream *self, const Plan *plan, const Functions *functions) {
    const Kernel *kernel = &self->kernel;
    size_t word_bytes = kernel->signature.head.word_count * sizeof(u64);
    Memo *memo = memory_allocate(sizeof *memo + word_bytes);
    if (!memo)
        return error_no_memory();
    *memo = (Memo){.functions = *functions,
                   .gpu = self->gpu,
                   .asked = self->stream.asked,
                   .schedule = kernel->signature.head.schedule,
                   .blocks = kernel->blocks,
                   .bin_bytes = kernel->bin_bytes,
                   .word_bytes = word_bytes};
    memcpy(memo->words, kernel->arguments.words, word_bytes);
    handle_init(&memo->handle, HANDLE_MEMO, destroy);
    handle_retain(functions->code);
    plan_remember(plan, &memo->handle);
    handle_release(memo);
    return NULL;
}

Error *memo_find_kernel(CudaStream *self, const Plan *plan, Functions *functions) {
    Kernel *kernel = &self->kernel;
    const Memo *memo = plan->memo ? (const Memo *)*plan->memo : NULL;
    if (!memo || memo->gpu != self->gpu || memo->asked != self->stream.asked) {
        TRY(kernel_prepare(plan, self->stream.machine, kernel));
        TRY(kernel_cache_find(self, &kernel->signature, functions));
        return plan->memo && !memo ? remember(self, plan, functions) : NULL;
    }
    kernel->signature.head.schedule = memo->schedule;
    kernel->signature.head.rank = (uint8_t)plan->loop.ndim;
    kernel->blocks = memo->blocks;
    kernel->bin_bytes = memo->bin_bytes;
    memcpy(kernel->arguments.words, memo->words, memo->word_bytes);
    *functions = memo->functions;
    handle_retain(functions->code);
    return self->stream.keep_code(self->stream.keeper, functions->code);
}
