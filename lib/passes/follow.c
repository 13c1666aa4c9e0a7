#include "passes/follow.h"

#include "array/layout.h"
#include "passes/arrange.h"
#include "passes/sift.h"

enum { FETCHED_BYTES = 64 }; /* the least that comes from memory at a time */

/* The address that takes all the prepared index's keys in their own order, or -1. */
static int find_keys(const Plan *plan) {
    const Array *keys = plan->prepared->inputs[PREPARED_KEYS];
    if (shape_count(&keys->shape) != plan->loop.sizes[0])
        return -1;
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        if (address->memory == keys && !address->start && !address->term_count && address->strides[0] == 1 &&
            plan_address_varies(plan, address) == 1)
            return k;
    }
    return -1;
}

static bool is_selected_by(const Plan *plan, const Address *address, int keys) {
    const StepCode *index = address->term_count ? &plan->steps[address->terms[0]].code : NULL;
    return index && index->kind == STEP_INDEX && plan->steps[index->operands[0]].code.address == keys;
}

/* The bytes of memory traffic that the order saves for each iteration at one address, or less than 0. */
static int64_t saving_at(const Plan *plan, int number, int keys) {
    const Address *address = &plan->addresses[number];
    bool selected = is_selected_by(plan, address, keys), stored = false;
    for (int k = 0; k < plan->store_count; k++)
        stored |= plan->stores[k].address == number;
    int64_t row =
        magnitude(selected ? address->term_strides[0] : address->strides[0]) * dtype_size(address->dtype);
    int64_t scattered = row > FETCHED_BYTES ? row : FETCHED_BYTES, count = plan->loop.sizes[0];
    int64_t repeats = count / lesser(count, plan->prepared->prepared.extent + 1);
    return (1 + stored) * (selected ? scattered - row / repeats : row ? row - scattered : 0);
}

/* An array counts once for all the elements of its row, and a target only if the cache cannot hold it. */
static int64_t saving(const Plan *plan, int keys, const Machine *machine) {
    int64_t bytes = -FETCHED_BYTES / 2; /* so that a small gain is not worth the risk */
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        bool is_first = address->memory && k != keys;
        for (int earlier = 0; is_first && earlier < k; earlier++)
            is_first = plan->addresses[earlier].memory != address->memory ||
                       !plan_parallel_addresses(plan, address, &plan->addresses[earlier]);
        int64_t saved = is_first ? saving_at(plan, k, keys) : 0;
        bytes += saved < 0 || (saved && (int64_t)layout_span_size(address->memory) > machine->cache_bytes)
                     ? saved
                     : 0;
    }
    return bytes;
}

static bool follow_pays(const Plan *plan, const Request *request) {
    const Array *index = plan->prepared;
    if (!index || index->input_count <= PREPARED_PERMUTATION || !machine_is_gpu(request->machine) ||
        !device_same(index->device, request->device) || plan->order || plan->address_count == MAX_ADDRESSES)
        return false;
    int keys = find_keys(plan);
    return keys >= 0 &&
           (request->asked ? request->asked == STRATEGY_GROUPED : saving(plan, keys, request->machine) > 0);
}

static Error *follow_prepared(Plan *plan) {
    const Array *sorted = plan->prepared->inputs[PREPARED_SORTED],
                *permutation = plan->prepared->inputs[PREPARED_PERMUTATION];
    int keys = find_keys(plan);
    TRY(sift_redirect(plan, permutation->memory.data, permutation->dtype, plan->loop.sizes[0]));
    plan->addresses[keys] =
        (Address){.dtype = sorted->dtype, .data = sorted->memory.data, .memory = sorted, .strides = {1}};
    return NULL;
}

Error *follow_and_choose(Plan *plan, const Request *request, bool spills) {
    TRY(!spills && follow_pays(plan, request) ? follow_prepared(plan) : NULL);
    plan_order_axes(plan);
    strategy_choose_for_teams(plan, request);
    return NULL;
}
