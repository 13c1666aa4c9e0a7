#include "passes/arrange.h"

/* Tiles pay only if both of their axes fill a good part of one. */
enum { MIN_TILED_SIZE = 16 };

/* Fewer elements for each result are not worth sharing among threads, or a vector's lanes. */
enum { MIN_REDUCED_ROW = 16 };

/* Unless they are gathered: by columns, each would load its indices again. */
enum { MIN_GATHERED_ROW = 8 };

/* A block of the CPU has at least two rows this long. */
enum { MAX_FOLDED_ROW = 256 };

static void copy_axis(Plan *plan, int to, int from) {
    plan->loop.sizes[to] = plan->loop.sizes[from];
    for (int k = 0; k < plan->address_count; k++)
        plan->addresses[k].strides[to] = plan->addresses[k].strides[from];
}

static void swap(int64_t *pair) {
    int64_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

static void swap_with_next(Plan *plan, int axis) {
    swap(plan->loop.sizes + axis);
    for (int k = 0; k < plan->address_count; k++)
        swap(plan->addresses[k].strides + axis);
}

static void drop_single_axes(Plan *plan) {
    int kept = 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (plan->loop.sizes[axis] > 1)
            copy_axis(plan, kept++, axis);
    if (kept == 0) {
        plan->loop.sizes[kept++] = 1;
        for (int k = 0; k < plan->address_count; k++)
            plan->addresses[k].strides[0] = 0;
    }
    plan->loop.ndim = kept;
}

/* Orders the axes by the destination's strides. Only the axes that indices span can bring two stores to one
 * element; they all get one key, so the stable sort keeps them in order. */
static void follow_destination(Plan *plan) {
    const Address *store = &plan->addresses[plan->stores[0].address];
    int64_t indexed = INT64_MAX, keys[MAX_AXES];
    for (int k = 0; k < store->term_count; k++)
        if (magnitude(store->term_strides[k]) < indexed)
            indexed = magnitude(store->term_strides[k]);
    for (int axis = 0; axis < plan->loop.ndim; axis++) {
        keys[axis] = store->strides[axis] ? magnitude(store->strides[axis]) : indexed;
        for (int at = axis; at > 0 && keys[at - 1] < keys[at]; at--) {
            swap(keys + at - 1);
            swap_with_next(plan, at - 1);
        }
    }
}

/* How far the loads move along an axis, at most; the furthest of all if none does. */
static int64_t load_stride(const Plan *plan, int axis) {
    int64_t stride = 0;
    for (int k = 0; k < plan->address_count; k++)
        if (plan->addresses[k].dtype && magnitude(plan->addresses[k].strides[axis]) > stride)
            stride = magnitude(plan->addresses[k].strides[axis]);
    return stride ? stride : INT64_MAX;
}

/* Puts the kept axes together, in their order, and the reduced ones in that of the loads. Whichever group has
 * the axis that the loads move least along comes last. */
static void separate_reduced_axes(Plan *plan) {
    int nearest = 0;
    for (int axis = 1; axis < plan->loop.ndim; axis++)
        nearest = load_stride(plan, axis) <= load_stride(plan, nearest) ? axis : nearest;
    bool by_columns =
        plan_keeps_axis(plan, nearest) || shape_count(&plan->loop) / plan_count_results(plan) <
                                              (plan_is_indexed(plan) ? MIN_GATHERED_ROW : MIN_REDUCED_ROW);
    for (int axis = 1; axis < plan->loop.ndim; axis++)
        for (int at = axis; at > 0; at--) {
            bool kept = plan_keeps_axis(plan, at), in_order = kept == by_columns;
            if (kept == plan_keeps_axis(plan, at - 1))
                in_order = kept || load_stride(plan, at - 1) >= load_stride(plan, at);
            if (in_order)
                break;
            swap_with_next(plan, at - 1);
        }
}

static bool runs_into(const Plan *plan, int outer, int inner) {
    for (int k = 0; k < plan->address_count; k++) {
        const int64_t *strides = plan->addresses[k].strides;
        if (strides[outer] != strides[inner] * plan->loop.sizes[inner])
            return false;
    }
    return true;
}

static void merge_axes(Plan *plan) {
    int last = 0;
    for (int axis = 1; axis < plan->loop.ndim; axis++) {
        int64_t size = plan->loop.sizes[axis];
        if (runs_into(plan, last, axis))
            size *= plan->loop.sizes[last];
        else
            last++;
        copy_axis(plan, last, axis);
        plan->loop.sizes[last] = size;
    }
    plan->loop.ndim = last + 1;
}

/* If a load is contiguous along another axis than the last, brings that axis next to the last. */
static void find_transposed_load(Plan *plan) {
    int last = plan->loop.ndim - 1;
    if (plan->stores[0].repeats || plan->fused || plan->reduction.out || plan_has_effects(plan) ||
        plan->loop.sizes[last] < MIN_TILED_SIZE)
        return;
    for (const Address *address = plan->addresses; address < plan->addresses + plan->address_count;
         address++) {
        if (!address->dtype || magnitude(address->strides[last]) <= 1)
            continue;
        for (int axis = 0; axis < last; axis++)
            if (magnitude(address->strides[axis]) == 1 && plan->loop.sizes[axis] >= MIN_TILED_SIZE) {
                for (; axis < last - 1; axis++)
                    swap_with_next(plan, axis);
                plan->transposed = true;
                plan_trace(plan);
                return;
            }
    }
}

static bool others_repeat(const Plan *plan) {
    for (int k = 1; k < plan->store_count; k++)
        if (plan->stores[k].repeats)
            return true;
    return false;
}

void plan_order_axes(Plan *plan) {
    if (plan->loop.ndim == 1 && plan->loop.sizes[0] > 1)
        return;
    drop_single_axes(plan);
    if (plan->store_count && !others_repeat(plan))
        follow_destination(plan);
    else if (plan->reduction.out)
        separate_reduced_axes(plan);
    merge_axes(plan);
    plan_trace(plan);
}

void plan_arrange(Plan *plan) {
    plan_order_axes(plan);
    if (plan->loop.ndim > 1)
        find_transposed_load(plan);
}

void plan_arrange_for_blocks(Plan *plan) {
    int last = plan->loop.ndim - 1, first_kept = 0;
    if (!plan->reduction.out || last < 2 || !plan_reduces_by_columns(plan) ||
        plan->loop.sizes[last] > MAX_FOLDED_ROW)
        return;
    while (!plan_keeps_axis(plan, first_kept))
        first_kept++;
    if (first_kept == 0 || first_kept == last || plan->loop.sizes[first_kept - 1] < MIN_REDUCED_ROW ||
        load_stride(plan, first_kept - 1) > load_stride(plan, last - 1))
        return;
    for (int axis = first_kept; axis < last; axis++)
        for (int at = axis; at > axis - first_kept; at--)
            swap_with_next(plan, at - 1);
    plan_trace(plan);
}
