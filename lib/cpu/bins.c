#include "cpu/bins.h"

#include "cpu/update_loops.h"

enum { BATCH = 256, LINE = 64 };

static size_t padded(size_t size) {
    return (size + LINE - 1) / LINE * LINE;
}

static size_t team_bytes(const Plan *plan, const Store *lead) {
    return padded((size_t)(plan_team_span(plan, lead).length * dtype_size(lead->dtype)));
}

static size_t plan_bytes(const Plan *plan) {
    return padded(sizeof *plan + (size_t)plan->address_count * sizeof(Address));
}

int64_t bins_count_updates(const Plan *plan) {
    int64_t updates = 0, bins = 0;
    EACH_TEAM (lead, plan) {
        updates += shape_count(&plan->loop) * plan_team_size(plan, lead);
        bins += plan_team_span(plan, lead).length;
    }
    return bins ? updates / bins : 0;
}

size_t bins_size(const Plan *plan) {
    size_t size = plan_bytes(plan);
    EACH_TEAM (lead, plan)
        size += team_bytes(plan, lead);
    return size;
}

const Plan *bins_redirect(const Plan *plan, char *room) {
    Plan *redirected = memcpy(room, plan, offsetof(Plan, stores) + (size_t)plan->store_count * sizeof(Store));
    redirected->addresses =
        memcpy(redirected + 1, plan->addresses, (size_t)plan->address_count * sizeof(Address));
    room += plan_bytes(plan);
    EACH_TEAM (lead, plan) {
        const char *lowest =
            plan->addresses[lead->address].data + plan_team_span(plan, lead).lowest * dtype_size(lead->dtype);
        EACH_IN_TEAM (store, plan, lead)
            redirected->addresses[store->address].data =
                room + (plan->addresses[store->address].data - lowest);
        room += team_bytes(plan, lead);
    }
    return redirected;
}

void bins_empty(const Plan *redirected, const Loops *loops) {
    EACH_TEAM (lead, redirected) {
        Span span = plan_team_span(redirected, lead);
        int size = dtype_size(lead->dtype);
        Value empty = op_identity(plan_store_aggregator(redirected, lead), lead->dtype);
        loops->move[size].copy(redirected->addresses[lead->address].data + span.lowest * size, 1, &empty, 0,
                               span.length);
    }
}

/* Lists the offsets from `first` on whose bins are not empty, and returns how many. */
static inline int64_t find_used(const char *bins, int64_t first, int64_t count, const Value *empty,
                                size_t size, int64_t *offsets) {
    int64_t used = 0;
    for (int64_t offset = first; offset < first + count; offset++) {
        offsets[used] = offset;
        used += memcmp(bins + offset * (int64_t)size, empty, size) != 0;
    }
    return used;
}

/* The bins had the update itself applied, so those of a difference are added. A bin that is still empty may
 * stand for a gap between the target's elements, which is not ours to write. */
void bins_apply(const Plan *plan, const Plan *redirected, const Loops *loops) {
    EACH_TEAM (lead, plan) {
        Span span = plan_team_span(plan, lead);
        int aggregator = plan_store_aggregator(plan, lead), size = dtype_size(lead->dtype);
        const char *bins = redirected->addresses[lead->address].data;
        Value empty = op_identity(aggregator, lead->dtype), values[BATCH];
        for (int64_t first = span.lowest, offsets[BATCH]; first < span.lowest + span.length; first += BATCH) {
            int64_t count = lesser(BATCH, span.lowest + span.length - first);
            count = size == 8   ? find_used(bins, first, count, &empty, 8, offsets)
                    : size == 4 ? find_used(bins, first, count, &empty, 4, offsets)
                                : find_used(bins, first, count, &empty, (size_t)size, offsets);
            loops->move[size].gather(values, bins, offsets, count);
            update_loops[lead->dtype][aggregator](plan->addresses[lead->address].data, offsets, values,
                                                  count);
        }
    }
}
