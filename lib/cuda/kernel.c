#include "cuda/kernel.h"

#include "cuda/calls.h"

/* For n below 2^31, n / divisor is (n + the high half of n * low word) >> high word (Granlund and Montgomery,
 * "Division by invariant integers using multiplication"). */
static u64 reciprocal(u64 divisor) {
    u64 shift = divisor > 1 ? 64 - (u64)__builtin_clzll(divisor - 1) : 0;
    return shift << 32 | (((((u64)1 << shift) - divisor) << 32) / divisor + 1);
}

/* Returns the blocks needed. */
static int64_t put_grid(const Shape *loop, const Path *path, u64 *words) {
    int last = loop->ndim - 1;
    int64_t units = 1;
    for (int axis = 0; axis <= last; axis++) {
        int64_t size = loop->sizes[axis];
        if (path->tiled && axis >= last - 1)
            size = divide_up(size, TILE_SIZE);
        else if (path_follows_keys(path) && axis == path->key_axis)
            size = divide_up(size, path->groups);
        else if (axis == last)
            size = (size + path->width - 1) >> __builtin_ctz(path->width);
        units *= size;
        if (axis == 0)
            continue;
        words[GRID_DIVISOR(axis)] = (u64)size;
        words[GRID_DIVISOR(axis) + 1] = path->wide ? 0 : reciprocal((u64)size);
    }
    words[GRID_UNITS] = (u64)units;
    words[GRID_COLUMNS] = (u64)loop->sizes[last];
    words[GRID_ROWS] = last ? (u64)loop->sizes[last - 1] : 1;
    if (path_follows_keys(path))
        return divide_up(units, BLOCK_THREADS);
    if (path->sink == SINK_VISITED || path->sink == SINK_REDUCED)
        return 0; /* these choose their own */
    return path->tiled ? units : ((units - 1) >> __builtin_ctz(BLOCK_THREADS * path->groups)) + 1;
}

static u64 *put_stride(int64_t stride, int bit, AddressCode *code, u64 *word) {
    code->present |= (uint16_t)((stride != 0) << bit);
    code->unit |= (uint16_t)((stride == 1) << bit);
    if (stride != 0 && stride != 1)
        *word++ = (u64)stride;
    return word;
}

static u64 *put_address(const Plan *plan, const Address *address, AddressCode *code, u64 *word) {
    *word++ = address->dtype ? (uintptr_t)address->data + (u64)(address->start * dtype_size(address->dtype))
                             : (u64)address->start;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        word = put_stride(address->strides[axis], axis, code, word);
    for (int k = 0; k < address->term_count; k++) {
        code->terms[k] = address->terms[k];
        word = put_stride(address->term_strides[k], MAX_AXES + k, code, word);
    }
    return word;
}

static u64 *put_step(const Step *step, u64 *word) {
    StepKind kind = step->code.kind;
    if (kind == STEP_SCALAR || kind == STEP_INDEX || kind == STEP_COORDINATE)
        *word++ = step->value.words[0];
    if (kind == STEP_COORDINATE || (kind == STEP_SCALAR && step->code.dtype == IXV_COMPLEX128))
        *word++ = step->value.words[1];
    return word;
}

/* Where something is indexed, the cache is better spent on that than on what is read in order and once. */
static bool is_streamed(const Plan *plan, const Address *address, bool indexed) {
    return indexed && !address->term_count &&
           plan_address_varies(plan, address) == (1U << plan->loop.ndim) - 1;
}

Error *kernel_prepare(const Plan *plan, const Machine *machine, Preference preference, Kernel *kernel) {
    Signature *signature = &kernel->signature;
    SignatureHead *head = memset(&signature->head, 0, sizeof *head);
    head->path = path_choose(plan, machine, preference);
    u64 *words = kernel->arguments.words, *word = words + GRID_WORDS(plan->loop.ndim);
    word += head->path.sink == SINK_DIRECT ? 0 : SINK_WORDS;
    int64_t blocks = put_grid(&plan->loop, &head->path, words);
    if (blocks > INT32_MAX)
        return error_new(IXV_ERROR_LIMIT, "a loop of shape %s is too large for one kernel",
                         SHAPE_TEXT(&plan->loop));
    kernel->blocks = (unsigned)blocks;

    for (int k = 0; k < plan->step_count; k++) {
        const Step *step = &plan->steps[k];
        signature->steps[k] = (StepSignature){step->code, (uint32_t)(word - words)};
        word = put_step(step, word);
        head->tests |= step->code.bit;
        if (step->varies >> (plan->loop.ndim - 1) & 1 || step->code.needs & head->splitting)
            head->splitting |= step->code.bit;
    }
    bool indexed = plan_is_indexed(plan);
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        AddressCode *code = &signature->addresses[k];
        *code = (AddressCode){.word = (uint16_t)(word - words), .indexed = address->term_count > 0};
        word = put_address(plan, address, code, word);
        if (address->dtype) {
            code->reach = (uint8_t)path_reach(plan, &head->path, k);
            code->streamed = !path_follows_keys(&head->path) && is_streamed(plan, address, indexed);
        }
    }
    for (int k = 0; k < plan->call_count; k++) {
        signature->calls[k] = plan->calls[k].code;
        signature->routines[k] = plan->calls[k].functor->routine;
        head->call_words[k] = (uint16_t)(word - words);
        word = calls_put_words(&plan->calls[k], word);
    }
    head->call_count = (uint8_t)plan->call_count;
    head->reduction_op = plan->reduction.out ? plan->reduction.op : 0;
    head->reduction_call = plan->reduction.out ? plan->reduction.call : 0;
    head->rank = (uint8_t)plan->loop.ndim;
    head->order = plan->order;
    head->address_count = (uint8_t)plan->address_count;
    head->store = (Store){.address = plan->store.address,
                          .dtype = plan->store.dtype,
                          .op = plan->store.op,
                          .zeroes = plan->store.zeroes,
                          .by_step = plan->store.by_step,
                          .packs = plan->store.packs,
                          .value = plan->store.value};
    head->step_count = (uint16_t)plan->step_count;
    head->word_count = (uint16_t)(word - words);
    head->faulting = plan->faulting;
    return NULL;
}
