#include "cuda/path.h"

#include "cuda/sink.h"

enum {
    VECTOR_BYTES = 16,
    MAX_FOLDED_WIDTH = 4,
    MAX_CLIMBING_STEP = 4, /* elements, on average, from one target to the next */
};

static bool gathers(const Plan *plan) {
    for (int k = 0; k < plan->address_count; k++)
        if (k != plan->store.address && plan->addresses[k].dtype && plan->addresses[k].term_count)
            return true;
    return false;
}

/* The most lanes that a thread should have, since each inlines the functors. */
static int most_lanes(const Plan *plan) {
    int most = 16;
    for (const Call *call = plan->calls; call < plan->calls + plan->call_count; call++) {
        int lanes = call->functor->routine->is_long ? 1 : call->code.can_fail ? 8 : most;
        most = lanes < most ? lanes : most;
    }
    return plan->store.by_step ? 1 : most;
}

static bool ascends(const Plan *plan) {
    return plan->keys != NO_ADDRESS || (plan->prepared && plan->prepared->prepared.sorted);
}

/* Without repeats, only a sum is faster as an atomic: by 38% into random elements, and by 8% if its values
 * are gathered. Into ascending elements it is 15% slower. */
static bool updates_alone(const Plan *plan) {
    const Store *store = &plan->store;
    if (store->repeats)
        return false;
    return (ascends(plan) && !gathers(plan)) || plan->ordered || plan_pooling(plan) != IXV_ADD ||
           dtype_size(store->dtype) < 4 || store->dtype != plan->steps[store->value].code.dtype;
}

static Combining choose_combining(const Plan *plan) {
    const Store *store = &plan->store;
    if (store->address == NO_ADDRESS)
        return COMBINE_NOT;
    if (sink_is_ordered(plan) || (store->op && updates_alone(plan)))
        return COMBINE_ALONE;
    int dtype = store->dtype, value_dtype = plan->steps[store->value].code.dtype;
    bool sums = store->op == IXV_ADD || store->op == IXV_SUBTRACT;
    /* Unless it is one aligned store, racing assignments could leave the parts of two values. */
    if (!store->op)
        return plan_stores_whole(plan) || !store->repeats ? COMBINE_NOT : COMBINE_LOCKED;
    if (dtype_size(dtype) < 4)
        return COMBINE_EXCHANGE;
    if (plan_pooling(plan) == IXV_MULTIPLY)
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

/* Whether every `count` neighbours along an axis, from a multiple of `count` on, are one aligned vector. */
static bool is_vector(const Plan *plan, const Address *address, int along, int count) {
    int64_t size = dtype_size(address->dtype),
            bytes = count * size < VECTOR_BYTES ? count * size : VECTOR_BYTES;
    int64_t offsets = (int64_t)(uintptr_t)address->data + address->start * size;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        offsets |= axis == along && count > 1 ? 0 : address->strides[axis] * size;
    for (int k = 0; k < address->term_count; k++)
        offsets |= address->term_strides[k] * size;
    return (offsets & (bytes - 1)) == 0 &&
           (count == 1 || (address->strides[along] == 1 && !plan_terms_vary(plan, address, along)));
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
    if (!widest || plan->store.packs || (scattered && dtype_size(widest->dtype) >= 4))
        return 1;
    bool adds_vectors = combining == COMBINE_ADD && plan->store.dtype == IXV_F32 &&
                        plan->steps[plan->store.value].code.dtype == IXV_F32 && architecture >= 90;
    if (combining != COMBINE_NOT && combining != COMBINE_ALONE && !adds_vectors)
        return 1;
    int width = VECTOR_BYTES / dtype_size(widest->dtype);
    width = (int)lesser(width, lesser(most_lanes(plan), plan->step_count > LONG_PROGRAM ? 2 : width));
    const Address *leader =
        plan->store.address == NO_ADDRESS ? widest : &plan->addresses[plan->store.address];
    while (width > 1 && !is_vector(plan, leader, last, width))
        width /= 2;
    return width;
}

/* Enough loads in flight to fill the memory pipeline. One vector does that, and beat two by 2 to 8% on dense
 * arrays; behind an index two are better by 1%. Four single elements beat one by 12% in a gather. */
static int choose_groups(const Plan *plan, int width) {
    if (plan->step_count > LONG_PROGRAM || width > 4)
        return 1;
    int groups = width == 1 || plan->reduction.out ? 4 : plan_is_indexed(plan) ? 2 : 1;
    if (plan_has_effects(plan) && plan->steps[0].code.kind == STEP_NUMBER)
        groups = 8; /* a bulk has nothing to load while it waits for the gate */
    if (plan->keys != NO_ADDRESS && !plan->store.repeats && width == 1 && !gathers(plan))
        groups = 2; /* ascending elements, which four reach 3% slower */
    return (int)lesser(groups, most_lanes(plan) / width);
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

static void follow_keys(const Plan *plan, int architecture, Path *path) {
    path->key_axis = (uint8_t)plan_key_axis(plan);
    path->key_size = (uint8_t)dtype_size(plan->addresses[plan->keys].dtype);
    bool rows = path->key_axis < plan->loop.ndim - 1;
    int width = rows ? choose_width(plan, path->combining, architecture) : 1;
    path->width = (uint8_t)(width < MAX_FOLDED_WIDTH ? width : MAX_FOLDED_WIDTH);
    /* For rows of 128 f32, four fold 6% faster than two, but two are ordered 33% faster than four. */
    path->groups = plan->step_count > LONG_PROGRAM || path->sink == SINK_ORDERED ? 2 : 4;
}

Path path_choose(const Plan *plan, const Machine *machine, Preference preference) {
    int architecture = machine->architecture;
    Combining combining = choose_combining(plan);
    Path path = {.combining = (uint8_t)combining, .wide = shape_count(&plan->loop) >= (int64_t)1 << 31};
    if (combining != COMBINE_NOT)
        path.sink = (uint8_t)sink_choose(plan, preference);
    if (plan->reduction.out || plan_has_effects(plan)) {
        path.sink = plan->reduction.out ? SINK_REDUCED : SINK_VISITED;
        path.by_columns = plan->reduction.out && plan_reduces_by_columns(plan);
        path.large_blocks = plan->block_size > BLOCK_THREADS;
        path.width = path.by_columns ? 1 : (uint8_t)choose_width(plan, combining, architecture);
        path.groups = (uint8_t)choose_groups(plan, path.width);
    } else if (path_follows_keys(&path)) {
        follow_keys(plan, architecture, &path);
    } else if (path.sink != SINK_DIRECT) {
        path.width = 1;
        path.groups = path.sink == SINK_PARTITIONED ? PARTITION_GROUPS
                      : path.sink == SINK_BINNED    ? (sink_has_one_value(plan) ? 8 : 4)
                                                    : (uint8_t)choose_groups(plan, 1);
        path.one_value = path.sink != SINK_POOLED && sink_has_one_value(plan);
    } else if (plan->transposed && combining == COMBINE_NOT && plan->step_count <= LONG_PROGRAM &&
               most_lanes(plan) >= TILE_RUN * TILE_RUN) {
        path.tiled = true;
        path.mirrored = reads_own_transpose(plan);
        path.width = path.groups = TILE_RUN;
    } else {
        path.width = (uint8_t)choose_width(plan, combining, architecture);
        path.groups = (uint8_t)choose_groups(plan, path.width);
        path.climbs = combining == COMBINE_ALONE && ascends(plan) && plan_scatters(plan) &&
                      plan_target_span(plan).length <= MAX_CLIMBING_STEP * shape_count(&plan->loop);
    }
    /* With one axis, a kernel that handles any length costs no more, and a new length compiles nothing. */
    int last = plan->loop.ndim - 1;
    path.even = path.width == 1 || (last > 0 && plan->loop.sizes[last] % path.width == 0);
    return path;
}

Reach path_reach(const Plan *plan, const Path *path, int address) {
    const Address *place = &plan->addresses[address];
    int last = plan->loop.ndim - 1;
    unsigned varies = plan_address_varies(plan, place);
    if (path->width > 1 && !(varies >> last & 1) && !path->tiled)
        return REACH_ONCE;
    if (is_vector(plan, place, last, path->width))
        return REACH_VECTOR;
    if (path->tiled && is_vector(plan, place, last - 1, path->groups))
        return REACH_ACROSS;
    return REACH_EACH;
}

const char *path_name(const Path *path) {
    static const char *const names[] = {[SINK_DIRECT] = "plain",  [SINK_POOLED] = "pooled",
                                        [SINK_BINNED] = "binned", [SINK_PARTITIONED] = "partitioned",
                                        [SINK_FOLDED] = "folded", [SINK_ORDERED] = "ordered",
                                        [SINK_VISITED] = "plain", [SINK_REDUCED] = "by rows"};
    if (path->by_columns)
        return "by columns";
    return path->tiled ? "tiled" : names[path->sink];
}

const Skeleton *path_skeleton(const Path *path) {
    static const Skeleton map = {"map", {"ixview_map"}}, binned = {"binned", {"ixview_binned"}},
                          partitioned = {"partitioned", {"ixview_partition", "ixview_apply_partitions"}},
                          segmented = {"segmented", {"ixview_segmented"}},
                          visit = {"visit", {"ixview_visit"}},
                          reduce = {"reduce", {"ixview_reduce", "ixview_join_splits"}};
    if (path->sink == SINK_VISITED || path->sink == SINK_REDUCED)
        return path->sink == SINK_VISITED ? &visit : &reduce;
    if (path_follows_keys(path))
        return &segmented;
    return path->sink == SINK_BINNED ? &binned : path->sink == SINK_PARTITIONED ? &partitioned : &map;
}
