#include "cpu/bins.h"

#include "cpu/update_loops.h"

size_t bins_size(const Plan *plan) {
    return (size_t)(plan_target_bytes(plan) + 63) / 64 * 64;
}

char *bins_start(const Plan *plan, const Loops *loops, char *room) {
    Span span = plan_target_span(plan);
    int size = dtype_size(plan->stores[0].dtype);
    Value empty = op_identity(plan_aggregator(plan), plan->stores[0].dtype);
    loops->move[size].copy(room, 1, &empty, 0, span.length);
    return room - span.lowest * size;
}

/* The bins had the update itself applied, so those of a difference are added. A bin that is still empty may
 * stand for a gap between the target's elements, which is not ours to write. */
void bins_finish(const Plan *plan, const char *room) {
    Span span = plan_target_span(plan);
    int dtype = plan->stores[0].dtype, aggregator = plan_aggregator(plan);
    size_t size = (size_t)dtype_size(dtype);
    Value empty = op_identity(aggregator, dtype);
    for (int64_t offset = span.lowest; offset < span.lowest + span.length; offset++, room += size)
        if (memcmp(room, &empty, size) != 0)
            update_loops[dtype][aggregator](plan->addresses[plan->stores[0].address].data, &offset, room, 1);
}
