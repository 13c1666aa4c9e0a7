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
            size = schedule->ordered ? divide_up(size, schedule->vectors) : 1;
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
    if (schedule->ordered)
        return divide_up(units, BLOCK_THREADS);
    if (schedule->visits || schedule->reduces || schedule_is_segmented(schedule))
        return 0; /* these choose their own */
    return schedule->tiled ? units : ((units - 1) >> __builtin_ctz(BLOCK_THREADS * schedule->vectors)) + 1;
}

/* Where something is indexed, the cache is better spent on that than on what is read in order and once. */
static bool is_streamed(const Plan *plan, const Address *address, bool indexed) {
    return indexed && !address->term_count &&
           plan_address_varies(plan, address) == (1U << plan->loop.ndim) - 1;
}

static void describe_access(const Plan *plan, Signature *signature) {
    const Schedule *schedule = &signature->head.schedule;
    bool indexed = plan_is_indexed(plan);
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        AddressCode *code = &signature->addresses[k];
        if (!address->dtype)
            continue;
        code->reach = (uint8_t)schedule_reach(plan, schedule, k);
        code->alignment = (uint8_t)(code->row ? schedule_alignment(plan, address, -1) : 0);
        code->streamed = !schedule_follows_keys(schedule) && is_streamed(plan, address, indexed);
    }
    for (int k = 0; k < plan->store_count; k++) {
        Store *store = &signature->head.stores[k];
        store->combining = (uint8_t)schedule_combining(plan, &plan->stores[k]);
        store->repeats &= plan->fused; /* else the schedule has what follows from it */
    }
}

static u64 *put_bins(const Plan *plan, Kernel *kernel, u64 *word) {
    kernel->bin_bytes = 0;
    EACH_TEAM (lead, plan) {
        if (lead->strategy != STRATEGY_BINNED)
            continue;
        Span span = plan_team_span(plan, lead);
        word[BIN_TARGET] =
            (uintptr_t)plan->addresses[lead->address].data + (u64)(span.lowest * dtype_size(lead->dtype));
        word[BIN_COUNT] = (u64)span.length;
        word[BIN_START] = (u64)kernel->bin_bytes;
        word += BIN_WORDS;
        kernel->bin_bytes += strategy_bin_bytes(plan, lead);
    }
    return word;
}

Error *kernel_prepare(const Plan *plan, const Machine *machine, Kernel *kernel) {
    Schedule schedule = schedule_choose(plan, machine);
    u64 *words = kernel->arguments.words;
    int64_t blocks = put_grid(&plan->loop, &schedule, words);
    if (blocks > INT32_MAX)
        return error_new(IXV_ERROR_LIMIT, "a loop of shape %s is too large for one kernel",
                         SHAPE_TEXT(&plan->loop));
    kernel->blocks = (unsigned)blocks;

    Signature *signature = &kernel->signature;
    SignatureHead *head = &signature->head;
    signature->steps = kernel->steps;
    signature->addresses = kernel->addresses;
    signature_describe(plan, GRID_WORDS(plan->loop.ndim) + (schedule_is_plain_map(&schedule) ? 0 : JOB_WORDS),
                       signature, words);
    head->schedule = schedule;
    describe_access(plan, signature);
    u64 *word = words + head->word_count;
    for (int k = 0; k < plan->call_count; k++) {
        signature->calls[k] = plan->calls[k].code;
        signature->routines[k] = plan->calls[k].functor->routine;
        head->call_words[k] = (uint16_t)(word - words);
        word = functor_put_words(&plan->calls[k], word);
    }
    head->call_count = (uint8_t)plan->call_count;
    head->bin_words = (uint16_t)(word - words);
    head->word_count = (uint16_t)((plan->fused ? put_bins(plan, kernel, word) : word) - words);
    return NULL;
}
