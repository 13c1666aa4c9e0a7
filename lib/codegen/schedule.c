#include "codegen/schedule.h"

#include "codegen/segments.h"

enum {
    VECTOR_BYTES = 16,
    MAX_ORDERED_WIDTH = 4,
    HUGE_PROGRAM = 256,       /* steps; with two lanes, 1,000 took 4.3 s to compile */
    LONG_FUSED_PROGRAM = 160, /* steps; one of 86 is 12% faster in 64 registers, and one of 208 spills them */
    MAX_CLIMBING_STEP = 4,    /* elements, on average, from one target to the next */
};

static bool gathers(const Plan *plan) {
    for (int k = 0; k < plan->address_count; k++)
        if (!(plan->store_count && k == plan->stores[0].address) && plan->addresses[k].dtype &&
            plan->addresses[k].term_count)
            return true;
    return false;
}

int schedule_most_lanes(const Plan *plan) {
    int most = 16;
    for (const Call *call = plan->calls; call < plan->calls + plan->call_count; call++) {
        int lanes = call->functor->routine->is_long ? 1 : call->code.can_fail ? 8 : most;
        most = lanes < most ? lanes : most;
    }
    return plan->stores[0].by_step || plan->step_count > HUGE_PROGRAM ? 1 : most;
}

static bool ascends(const Plan *plan) {
    return plan->keys != NO_ADDRESS || (plan->prepared && plan->prepared->prepared.sorted);
}

/* Without repeats, only a sum is faster as an atomic: by 38% into random elements, and by 8% if its values
 * are gathered. Into ascending elements it is 15% slower. */
static bool updates_alone(const Plan *plan) {
    const Store *store = plan->stores;
    if (store->repeats)
        return false;
    return (ascends(plan) && !gathers(plan)) || plan->order == ORDER_LOOP ||
           plan_aggregator(plan) != IXV_ADD || dtype_size(store->dtype) < 4 ||
           store->dtype != plan->steps[store->value].code.dtype;
}

Combining schedule_combining(const Plan *plan, const Store *store) {
    if (!plan->store_count || store->reduces)
        return COMBINE_NOT;
    if ((plan->order == ORDER_LOOP && store->repeats && plan->keys != NO_ADDRESS) ||
        (store->op && !plan->fused && updates_alone(plan)))
        return COMBINE_ALONE;
    int dtype = store->dtype, value_dtype = plan->steps[store->value].code.dtype;
    bool sums = store->op == IXV_ADD || store->op == IXV_SUBTRACT;
    /* Unless it is one aligned store, racing assignments could leave the parts of two values. */
    if (!store->op)
        return plan_stores_whole(plan, store) || !store->repeats ? COMBINE_NOT : COMBINE_LOCKED;
    if (dtype_size(dtype) < 4)
        return COMBINE_EXCHANGE;
    if (plan_store_aggregator(plan, store) == IXV_MULTIPLY)
        return COMBINE_MULTIPLY;
    if (dtype_family(dtype) == FAMILY_COMPLEX)
        return sums ? COMBINE_ADD : COMBINE_LOCKED;
    if (dtype_category(dtype) == CATEGORY_FLOAT)
        return sums ? COMBINE_ADD : COMBINE_EXCHANGE;
    if (dtype != value_dtype)
        return COMBINE_EXCHANGE;
    switch (store->op) {
    case IXV_MINIMUM:
        return COMBINE_MIN;
    case IXV_MAXIMUM:
        return COMBINE_MAX;
    case IXV_AND:
        return COMBINE_AND;
    case IXV_OR:
        return COMBINE_OR;
    case IXV_XOR:
        return COMBINE_XOR;
    default:
        return sums ? COMBINE_ADD : COMBINE_EXCHANGE;
    }
}

int schedule_alignment(const Plan *plan, const Address *address, int along) {
    int64_t size = dtype_size(address->dtype);
    int64_t offsets = VECTOR_BYTES | ((int64_t)(uintptr_t)address->data + address->start * size);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        offsets |= axis == along ? 0 : address->strides[axis] * size;
    for (int k = 0; k < address->term_count; k++)
        offsets |= address->term_strides[k] * size;
    return (int)(offsets & -offsets);
}

/* Whether every `count` neighbours along an axis, from a multiple of `count` on, are one aligned vector. */
static bool is_vector(const Plan *plan, const Address *address, int along, int count) {
    return schedule_alignment(plan, address, count > 1 ? along : -1) >=
               lesser((int64_t)count * dtype_size(address->dtype), VECTOR_BYTES) &&
           (count == 1 || (address->strides[along] == 1 && !plan_terms_vary(plan, address, along)));
}

static bool takes_vectors(const Plan *plan, const Store *store, Combining combining, int architecture) {
    return combining == COMBINE_NOT || combining == COMBINE_ALONE ||
           (combining == COMBINE_ADD && store->dtype == IXV_F32 && plan_value_dtype(plan, store) == IXV_F32 &&
            architecture >= 90);
}

/* Vectors pay if the access that matters most can use them: the store, or else the widest load. */
static int choose_width(const Plan *plan, Combining combining, int architecture) {
    int last = plan->loop.ndim - 1;
    const Address *widest = NULL;
    bool scattered = false;
    for (const Address *address = plan->addresses; address < plan->addresses + plan->address_count;
         address++) {
        if (!address->dtype || !(plan_address_varies(plan, address) >> last & 1))
            continue;
        scattered |= plan_terms_vary(plan, address, last);
        if (!widest || dtype_size(address->dtype) > dtype_size(widest->dtype))
            widest = address;
    }
    /* Neighbouring threads should take neighbouring indices, whose targets are often neighbours too. */
    if (!widest || plan->stores[0].packs || (scattered && dtype_size(widest->dtype) >= 4))
        return 1;
    if (!takes_vectors(plan, plan->stores, combining, architecture))
        return 1;
    int width = VECTOR_BYTES / dtype_size(widest->dtype);
    width =
        (int)lesser(width, lesser(schedule_most_lanes(plan), plan->step_count > LONG_PROGRAM ? 2 : width));
    const Address *leader =
        !plan->store_count || plan->stores[0].reduces ? widest : &plan->addresses[plan->stores[0].address];
    while (width > 1 && !is_vector(plan, leader, last, width))
        width /= 2;
    return width;
}

/* Enough loads in flight to fill the memory pipeline. One vector does that, and beat two by 2 to 8% on dense
 * arrays; behind an index two are better by 1%. Four single elements beat one by 12% in a gather. */
static int choose_vectors(const Plan *plan, int width) {
    if (plan->step_count > LONG_PROGRAM || width > 4)
        return 1;
    int vectors = width == 1 || plan->reduction.out ? 4 : plan_is_indexed(plan) ? 2 : 1;
    if (plan_has_effects(plan) && plan->steps[0].code.kind == STEP_NUMBER)
        vectors = 8; /* a bulk has nothing to load while it waits for the gate */
    if (plan->keys != NO_ADDRESS && !plan->stores[0].repeats && width == 1 && !gathers(plan))
        vectors = 2; /* ascending elements, which four reach 3% slower */
    return (int)lesser(vectors, schedule_most_lanes(plan) / width);
}

/* As in a + a.T, where it saves 14%. */
static bool reads_own_transpose(const Plan *plan) {
    int last = plan->loop.ndim - 1;
    if (plan->loop.sizes[last] != plan->loop.sizes[last - 1])
        return false;
    const Address *end = plan->addresses + plan->address_count;
    for (const Address *a = plan->addresses; a < end; a++)
        for (const Address *b = a + 1; b < end; b++)
            if (a->dtype && a->data == b->data && a->start == b->start &&
                a->strides[last] == b->strides[last - 1] && a->strides[last - 1] == b->strides[last])
                return true;
    return false;
}

static void follow_keys(const Plan *plan, int architecture, Schedule *schedule) {
    schedule->key_axis = (uint8_t)plan_key_axis(plan);
    schedule->key_size = (uint8_t)dtype_size(plan->addresses[plan->keys].dtype);
    if (!schedule->ordered) {
        segments_schedule(plan, schedule);
        return;
    }
    bool rows = schedule->key_axis < plan->loop.ndim - 1;
    schedule->width =
        (uint8_t)(rows ? lesser(choose_width(plan, schedule->combining, architecture), MAX_ORDERED_WIDTH)
                       : 1);
    schedule->vectors = 2; /* for rows of 128 f32, 33% faster than four */
}

/* Short rows, and updates that are combined or transposed through the warp, take one element at a time. */
static void schedule_fused(const Plan *plan, int architecture, Schedule *schedule) {
    *schedule = (Schedule){.strategy = STRATEGY_PLAIN, .wide = schedule->wide, .fused = true};
    int width = choose_width(plan, COMBINE_NOT, architecture);
    int64_t shared = STAGED_BYTES * BLOCK_THREADS + (plan->call_count ? FAILURE_BYTES : 0);
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++) {
        bool is_binned = plan_leads_team(plan, store) && store->strategy == STRATEGY_BINNED;
        shared += is_binned ? strategy_bin_bytes(plan, store) : 0;
        schedule->resident |= is_binned || store->reduces;
        if (store->repeats && (store->strategy != STRATEGY_PLAIN || plan->loop.ndim == 1 ||
                               !takes_vectors(plan, store, schedule_combining(plan, store), architecture)))
            width = 1;
    }
    schedule->transposes = shared <= MAX_SHARED_BYTES;
    schedule->width = (uint8_t)width;
    schedule->vectors = (uint8_t)(plan_is_indexed(plan) ? 1 : lesser(choose_vectors(plan, width), 2));
    schedule->is_long = plan->step_count > LONG_FUSED_PROGRAM;
}

Schedule schedule_choose(const Plan *plan, const Machine *machine) {
    int architecture = machine->architecture;
    Combining combining = schedule_combining(plan, plan->stores);
    Schedule schedule = {.combining = (uint8_t)combining,
                         .wide = shape_count(&plan->loop) >= (int64_t)1 << 31};
    schedule.strategy = (uint8_t)plan->choice.strategy;
    schedule.ordered = plan->order == ORDER_LOOP && schedule_follows_keys(&schedule);
    if (plan->fused) {
        schedule_fused(plan, architecture, &schedule);
    } else if (plan->reduction.out || plan_has_effects(plan)) {
        schedule.reduces = plan->reduction.out;
        schedule.visits = !schedule.reduces;
        schedule.by_columns = plan->reduction.out && plan_reduces_by_columns(plan);
        schedule.large_blocks = plan->block_size > BLOCK_THREADS;
        schedule.width = schedule.by_columns ? 1 : (uint8_t)choose_width(plan, combining, architecture);
        schedule.vectors = (uint8_t)choose_vectors(plan, schedule.width);
    } else if (schedule_follows_keys(&schedule)) {
        follow_keys(plan, architecture, &schedule);
    } else if (schedule.strategy != STRATEGY_PLAIN) {
        schedule.width = 1;
        schedule.vectors = schedule.strategy == STRATEGY_PARTITIONED ? PARTITION_VECTORS
                           : schedule.strategy == STRATEGY_BINNED && plan->step_count <= HUGE_PROGRAM
                               ? (strategy_has_one_value(plan) ? 8 : 4)
                               : (uint8_t)choose_vectors(plan, 1);
        schedule.hot_lines = schedule.strategy == STRATEGY_AGGREGATED && plan->seeks_hot_lines;
        /* Few updates need more blocks: 1e4 into 1,000 bins took 2.9 us with four vectors, and 1.6 with two.
         */
        if (schedule.strategy == STRATEGY_AGGREGATED && !schedule.hot_lines)
            schedule.vectors = (uint8_t)lesser(schedule.vectors, 2);
        schedule.one_value = schedule.strategy != STRATEGY_AGGREGATED && strategy_has_one_value(plan);
    } else if (plan->transposed && combining == COMBINE_NOT && plan->step_count <= LONG_PROGRAM &&
               schedule_most_lanes(plan) >= TILE_RUN * TILE_RUN) {
        schedule.tiled = true;
        schedule.mirrored = reads_own_transpose(plan);
        schedule.width = schedule.vectors = TILE_RUN;
    } else {
        schedule.width = (uint8_t)choose_width(plan, combining, architecture);
        schedule.vectors = (uint8_t)choose_vectors(plan, schedule.width);
        schedule.climbs = combining == COMBINE_ALONE && ascends(plan) && plan_scatters(plan) &&
                          plan_target_span(plan).length <= MAX_CLIMBING_STEP * shape_count(&plan->loop);
    }
    /* With one axis, a kernel that handles any length costs no more, and a new length compiles nothing. */
    int last = plan->loop.ndim - 1;
    schedule.even = schedule.width == 1 || (last > 0 && plan->loop.sizes[last] % schedule.width == 0);
    return schedule;
}

Reach schedule_reach(const Plan *plan, const Schedule *schedule, int address) {
    const Address *place = &plan->addresses[address];
    int last = plan->loop.ndim - 1;
    unsigned varies = plan_address_varies(plan, place);
    if (schedule->width > 1 && !(varies >> last & 1) && !schedule->tiled)
        return REACH_ONCE;
    if (is_vector(plan, place, last, schedule->width))
        return REACH_VECTOR;
    if (schedule->tiled && is_vector(plan, place, last - 1, schedule->vectors))
        return REACH_ACROSS;
    return REACH_EACH;
}

const Skeleton *schedule_skeleton(const Schedule *schedule) {
    static const Skeleton map = {"map", {"ixview_map"}}, binned = {"binned", {"ixview_binned"}},
                          partitioned = {"partitioned",
                                         {"ixview_partition", "ixview_apply_partitions",
                                          "ixview_refine_partition"}},
                          segmented = {"segmented", {"ixview_segmented", "ixview_join_shares"}},
                          ordered = {"ordered", {"ixview_ordered"}}, visit = {"visit", {"ixview_visit"}},
                          reduce = {"reduce", {"ixview_reduce", "ixview_join_splits"}};
    static const Skeleton fused = {"fused", {"ixview_fused"}};
    if (schedule->fused)
        return &fused;
    if (schedule->visits || schedule->reduces)
        return schedule->visits ? &visit : &reduce;
    if (schedule_follows_keys(schedule))
        return schedule->ordered ? &ordered : &segmented;
    return schedule->strategy == STRATEGY_BINNED        ? &binned
           : schedule->strategy == STRATEGY_PARTITIONED ? &partitioned
                                                        : &map;
}
