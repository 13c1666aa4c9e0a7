#include "codegen/kernel.h"

#include "codegen/functor.h"

/* For n below 2^31, n / divisor is (n + the high half of n * low word) >> high word (Granlund and Montgomery,
 * "Division by invariant integers using multiplication"). */
static u64 reciprocal(u64 divisor) {
    u64 shift = divisor > 1 ? 64 - (u64)__builtin_clzll(divisor - 1) : 0;
    return shift << 32 | (((((u64)1 << shift) - divisor) << 32) / divisor + 1);
}

/* Returns the blocks needed. */
static int64_t put_grid(const Shape *loop, const Schedule *schedule, u64 *words) {
    int last = loop->ndim - 1;
    int64_t units = 1;
    for (int axis = 0; axis <= last; axis++) {
        int64_t size = loop->sizes[axis];
        if (schedule->tiled && axis >= last - 1)
            size = divide_up(size, TILE_SIZE);
        else if (schedule_follows_keys(schedule) && axis == schedule->key_axis)
            size = divide_up(size, schedule->vectors);
        else if (axis == last)
            size = (size + schedule->width - 1) >> __builtin_ctz(schedule->width);
        units *= size;
        if (axis == 0)
            continue;
        words[GRID_DIVISOR(axis)] = (u64)size;
        words[GRID_DIVISOR(axis) + 1] = schedule->wide ? 0 : reciprocal((u64)size);
    }
    words[GRID_UNITS] = (u64)units;
    words[GRID_COLUMNS] = (u64)loop->sizes[last];
    words[GRID_ROWS] = last ? (u64)loop->sizes[last - 1] : 1;
    if (schedule_follows_keys(schedule))
        return divide_up(units, BLOCK_THREADS);
    if (schedule->visits || schedule->reduces)
        return 0; /* these choose their own */
    return schedule->tiled ? units : ((units - 1) >> __builtin_ctz(BLOCK_THREADS * schedule->vectors)) + 1;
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

Error *kernel_prepare(const Plan *plan, const Machine *machine, Kernel *kernel) {
    Signature *signature = &kernel->signature;
    SignatureHead *head = memset(&signature->head, 0, sizeof *head);
    head->schedule = schedule_choose(plan, machine);
    u64 *words = kernel->arguments.words, *word = words + GRID_WORDS(plan->loop.ndim);
    word += schedule_is_plain_map(&head->schedule) ? 0 : JOB_WORDS;
    int64_t blocks = put_grid(&plan->loop, &head->schedule, words);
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
            code->reach = (uint8_t)schedule_reach(plan, &head->schedule, k);
            code->streamed = !schedule_follows_keys(&head->schedule) && is_streamed(plan, address, indexed);
        }
    }
    for (int k = 0; k < plan->call_count; k++) {
        signature->calls[k] = plan->calls[k].code;
        signature->routines[k] = plan->calls[k].functor->routine;
        head->call_words[k] = (uint16_t)(word - words);
        word = functor_put_words(&plan->calls[k], word);
    }
    head->call_count = (uint8_t)plan->call_count;
    if (plan->reduction.out) {
        head->reduction_value = plan->reduction.value;
        head->reduction_dtype = plan->reduction.dtype;
        head->reduction_op = plan->reduction.op;
        head->reduction_call = plan->reduction.call;
    }
    head->rank = (uint8_t)plan->loop.ndim;
    head->position = plan->position;
    head->address_count = (uint8_t)plan->address_count;
    head->store_count = (uint8_t)plan->store_count;
    for (int k = 0; k < plan->store_count; k++) {
        head->stores[k] = plan->stores[k];
        head->stores[k].repeats = false; /* the schedule has what follows from it */
    }
    head->step_count = (uint16_t)plan->step_count;
    head->word_count = (uint16_t)(word - words);
    head->faulting = plan->faulting;
    return NULL;
}
