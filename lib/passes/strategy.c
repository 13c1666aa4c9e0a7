#include "passes/strategy.h"

#include "base/pool.h"

enum {
    MIN_GROUPED = 1 << 15, /* fewer elements are done sooner than they are regrouped */

    /* On a GPU. */
    MIN_AGGREGATED = 1 << 12, /* fewer updates of one element take no longer than a launch */
    FEW_REPEATS = 32,
    MIN_FOR_EACH_SHARED_BIN = 64, /* updates; with fewer, adding up the blocks' bins costs what they save */
    MIN_PARTITIONED = 1 << 24,
    MIN_CACHES = 4,     /* the target's size, in L2 caches, from which partitioning pays */
    MAX_SPARSENESS = 8, /* elements of the target for each update; past that, few share a sector */
    MIN_FOLDED_ROW = 8,
    MIN_SORTED_ROW_BYTES = 256,    /* rows of 128 took as long sorted as not, and of 256 a quarter less */
    MIN_SORTED_REPEATS = 2,        /* on average, */
    MIN_BYTES_FOR_EACH_KEY = 1024, /* and this much between them */
    MIN_SORTED_BYTES = 1 << 28,    /* a little less took as long sorted as not */
    MIN_SEGMENTED_ROW = 64, /* elements, and so many in all, from which a sort takes less time than the passes
                               that fill a target or sum it in f32 */
    MIN_SEGMENTED = 1 << 25,
    MIN_SORTED_FACTORS = 1 << 18, /* fewer are swapped into one row in about the time of a sort */

    /* On the CPU. */
    THREAD_ELEMENTS = 1 << 16, /* less than this is done sooner than a thread is woken */
    MAX_BIN_BYTES = 256 << 10,
    MAX_TEAM_BIN_BYTES =
        4 << 20,           /* for a fused plan, whose threads would otherwise take turns at the target */
    MIN_FOR_EACH_BIN = 16, /* updates for each thread; with fewer, adding up the bins costs what they save */
    STEPS_FOR_EACH_STORE = 6, /* that take as long as one deferred update */
    MIN_SORTED_ROW = 32,      /* elements; sorting a row's key then costs less than a second thread saves */
};

int strategy_threads(const Plan *plan, Strategy asked) {
    if (plan_calls_host(plan) || plan->stores[0].by_step)
        return 1;
    int64_t wanted = asked > STRATEGY_PLAIN
                         ? MAX_OWNERS
                         : shape_count(&plan->loop) * strategy_weight(plan) / THREAD_ELEMENTS;
    return wanted < 2 ? 1 : (int)lesser(wanted, pool_size());
}

/* Regrouped, a product could overflow where the loop's does not. */
static bool teams_may_regroup(const Plan *plan) {
    bool may = plan->fused && !plan->order && !plan_calls_host(plan);
    EACH_TEAM (lead, plan)
        may &= plan_store_aggregator(plan, lead) && plan_store_aggregator(plan, lead) != IXV_MULTIPLY;
    return may;
}

bool strategy_may_reorder(const Plan *plan) {
    return plan->fused && plan->loop.ndim == 1 && teams_may_regroup(plan);
}

int strategy_threads_in_order(const Plan *plan, Strategy asked) {
    int computing = 0, storing = 0;
    for (int k = 0; k < plan->step_count; k++)
        computing += plan->steps[k].varies != 0;
    for (int k = 0; k < plan->store_count; k++)
        storing += plan->stores[k].repeats ? STEPS_FOR_EACH_STORE : 0;
    return plan->loop.ndim > 1 || !storing ? 1
           : asked > STRATEGY_PLAIN        ? MAX_OWNERS
                                           : 1 + computing / storing;
}

static int value_dtype(const Plan *plan) {
    return plan->steps[plan->stores[0].value].code.dtype;
}

bool strategy_has_one_value(const Plan *plan) {
    return !plan->steps[plan->stores[0].value].varies && dtype_size(value_dtype(plan)) <= 8 &&
           (dtype_is_integer(value_dtype(plan)) || plan_aggregator(plan) != IXV_MULTIPLY);
}

int64_t strategy_bin_bytes(const Plan *plan, const Store *lead) {
    int size = dtype_size(plan_value_dtype(plan, lead));
    bool counts = !plan->fused && strategy_has_one_value(plan);
    return divide_up(plan_team_span(plan, lead).length * (counts || size < 4 ? 4 : size), 16) * 16;
}

/* ---- For each strategy, whether it is valid and whether it pays ---- */

static bool is_cached(const Plan *plan, const Machine *machine) {
    return plan_target_bytes(plan) <= machine->cache_bytes;
}

static bool is_sorted(const Plan *plan) {
    return plan->prepared && plan->prepared->prepared.sorted;
}

static bool folds_factors(const Plan *plan, const Groups *groups) {
    return plan_aggregator(plan) == IXV_MULTIPLY && groups->row >= MIN_FOLDED_ROW / 2;
}

/* A sort costs more than the atomics that it saves, unless long rows would go to memory and back many times,
 * or they are factors, which take several swaps each on a hot row. */
static bool sorting_pays(const Plan *plan, const Groups *groups, const Machine *machine) {
    if (folds_factors(plan, groups))
        return groups->count * groups->row >= MIN_SORTED_FACTORS;
    int64_t row_bytes = groups->row * dtype_size(plan->stores[0].dtype), bytes = groups->count * row_bytes;
    return row_bytes >= MIN_SORTED_ROW_BYTES && bytes >= MIN_SORTED_BYTES &&
           groups->count / MIN_SORTED_REPEATS >= groups->limit &&
           bytes / MIN_BYTES_FOR_EACH_KEY >= groups->limit && !is_cached(plan, machine);
}

bool strategy_segments(const Plan *plan, Device device, const Machine *machine) {
    const Store *store = plan->stores;
    bool sums_halves = plan_aggregator(plan) == IXV_ADD && dtype_computed(store->dtype) != store->dtype;
    if (!machine_is_gpu(machine) || plan->store_count != 1 || !store->repeats || !plan_aggregator(plan) ||
        plan->order == ORDER_LOOP || !(plan->order || plan->overwritten || sums_halves) || !groups_fit(plan))
        return false;
    Groups groups;
    groups_find(plan, device, &groups);
    bool saves_passes =
        groups.row >= MIN_SEGMENTED_ROW && !groups.row_is_strewn && shape_count(&plan->loop) >= MIN_SEGMENTED;
    return groups.count > 1 && (plan->order || groups.keys || saves_passes);
}

/* Such a target is binned. */
static bool is_small(const Plan *plan) {
    return plan_target_bytes(plan) <= MAX_SHARED_BYTES;
}

static const char IN_ORDER[] = "the prepared index lets the target be written in order";

static const char *why_group_on_gpu(const Plan *plan, const Groups *groups, const Machine *machine) {
    if (!groups->keys && !sorting_pays(plan, groups, machine))
        return NULL;
    bool has_hubs =
        groups->prepared && groups->prepared->prepared.most_repeats > FEW_REPEATS && !is_small(plan);
    if (groups->row >= MIN_FOLDED_ROW || has_hubs || folds_factors(plan, groups))
        return plan->stores[0].repeats && plan_aggregator(plan)
                   ? "the rows of one target are combined before they are written"
                   : NULL;
    /* Gathering the values instead of scattering them is a loss if the cache holds the target. */
    bool pays = groups->permutation && groups_gather_less(plan, groups) &&
                (!groups->gathers || !is_cached(plan, machine));
    return pays ? IN_ORDER : NULL;
}

static const char *why_group_on_cpu(const Plan *plan, const Groups *groups, const Machine *machine) {
    bool gains_threads = plan->stores[0].repeats && strategy_threads(plan, STRATEGY_FASTEST) > 1;
    const char *for_threads = gains_threads ? "threads can then take different targets" : NULL;
    bool cached = is_cached(plan, machine);
    if (groups->row >= (cached && groups->gathers ? 4 * MIN_SORTED_ROW : MIN_SORTED_ROW))
        return for_threads;
    if (!groups->keys)
        return NULL;
    if (!groups->permutation)
        return for_threads;
    if (cached)
        return groups->gathers ? NULL : for_threads;
    return groups_gather_less(plan, groups) ? IN_ORDER : NULL;
}

/* Whether no store lies before its address's first word. Offsets can then share the registers of their
 * positions, without which a partitioned update spills some, and takes 30% longer. */
static bool counts_upwards(const Plan *plan) {
    const Address *store = &plan->addresses[plan->stores[0].address];
    bool upwards = plan->stores[0].repeats || !plan->unrolled; /* or it may share the word of a load */
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        upwards &= store->strides[axis] >= 0;
    for (int k = 0; k < store->term_count; k++)
        upwards &= store->term_strides[k] >= 0;
    return upwards;
}

/* A region's offsets must fit in 32 bits, and there are 256 regions. */
static bool can_partition(const Plan *plan) {
    return plan_scatters(plan) && counts_upwards(plan) && plan_aggregator(plan) && !plan->order &&
           plan->keys == NO_ADDRESS && dtype_size(value_dtype(plan)) <= 8 &&
           plan->step_count <= LONG_PROGRAM && !plan->call_count &&
           plan_target_span(plan).length <= (int64_t)1 << 40;
}

static bool partitioning_pays(const Plan *plan, const Machine *machine) {
    int64_t count = shape_count(&plan->loop);
    return count >= MIN_PARTITIONED && plan_target_bytes(plan) >= MIN_CACHES * machine->cache_bytes &&
           plan_target_span(plan).length <= MAX_SPARSENESS * count && !is_sorted(plan);
}

/* The CPU's bins are for integers, whose order does not matter. */
static bool can_bin(const Plan *plan, bool on_gpu) {
    if (!plan_aggregator(plan))
        return false;
    return on_gpu ? strategy_bin_bytes(plan, plan->stores) <=
                        MAX_SHARED_BYTES - (plan->call_count ? FAILURE_BYTES : 0)
                  : dtype_is_integer(plan->stores[0].dtype) && plan_target_bytes(plan) <= MAX_BIN_BYTES;
}

/* A mesh in its natural order shows a few repeats in every warp, which take longer to combine than to apply.
 */
static bool aggregating_pays(const Plan *plan) {
    return !plan->prepared || is_sorted(plan) || plan->prepared->prepared.most_repeats > FEW_REPEATS;
}

static const char SMALL_TARGET[] = "the target is small, and each element has many updates";

/* Whether the request leaves a valid strategy to be taken. */
static bool takes(const Request *request, Strategy strategy, bool pays) {
    return !(request->ruled_out >> strategy & 1) && (request->asked ? request->asked == strategy : pays);
}

static Choice because(const Request *request, Strategy strategy, const char *reason) {
    return (Choice){strategy, request->asked == strategy ? "IXVIEW_PATH asks for it" : reason};
}

Choice strategy_choose(const Plan *plan, const Request *request, Groups *groups) {
    const Machine *machine = request->machine;
    bool on_gpu = machine_is_gpu(machine), has_keys = plan->keys != NO_ADDRESS,
         repeats = plan->stores[0].repeats;
    bool must_group = strategy_must_group(plan, machine);
    int64_t count = shape_count(&plan->loop);
    groups->count = 0;
    if (plan->store_count > 1)
        return (Choice){STRATEGY_PLAIN, "there are several stores"};

    /* A host function's failure skips the elements after it in row-major order, so that order must stay. */
    if (!has_keys && (must_group || ((repeats || plan->prepared) && !plan_calls_host(plan) &&
                                     takes(request, STRATEGY_GROUPED, count >= MIN_GROUPED)))) {
        groups_find(plan, request->device, groups);
        if (groups->count == 1)
            return (Choice){STRATEGY_PLAIN, "a single index cannot repeat"};
        const char *why = groups->row_is_strewn
                              ? NULL
                              : (on_gpu ? why_group_on_gpu : why_group_on_cpu)(plan, groups, machine);
        if (!must_group && takes(request, STRATEGY_GROUPED, why) && groups_fit(plan))
            return because(request, STRATEGY_GROUPED, why);
    }
    if (must_group)
        return (Choice){STRATEGY_GROUPED, plan->order == ORDER_LOOP
                                              ? "the updates of one element must be made in order"
                                          : plan->order ? "the result must be the same on every run"
                                                        : "each target is then written once"};

    if (on_gpu && takes(request, STRATEGY_PARTITIONED, count >= MIN_PARTITIONED) && can_partition(plan) &&
        (request->asked || partitioning_pays(plan, machine)))
        return because(request, STRATEGY_PARTITIONED, "the target is several times as large as the cache");
    if (!repeats)
        return (Choice){STRATEGY_PLAIN, "no element is stored to twice"};
    if (has_keys && on_gpu && plan_aggregator(plan))
        return (Choice){STRATEGY_GROUPED, NULL};
    int threads = on_gpu ? 0 : strategy_threads(plan, request->asked);
    if (on_gpu ? takes(request, STRATEGY_PLAIN, count < MIN_AGGREGATED) : threads == 1)
        return because(request, STRATEGY_PLAIN,
                       on_gpu ? "there are few updates" : "there is work for one thread");
    if (has_keys && !on_gpu)
        return (Choice){STRATEGY_GROUPED, NULL};
    if (!plan_scatters(plan))
        return (Choice){STRATEGY_PLAIN, "whole rows are stored"};

    int64_t for_each_bin = on_gpu ? MIN_FOR_EACH_SHARED_BIN : (int64_t)MIN_FOR_EACH_BIN * threads;
    if (can_bin(plan, on_gpu) &&
        takes(request, STRATEGY_BINNED, count >= for_each_bin * plan_target_span(plan).length))
        return because(request, STRATEGY_BINNED, SMALL_TARGET);
    if (!on_gpu)
        return takes(request, STRATEGY_OWNED, !is_cached(plan, machine))
                   ? because(request, STRATEGY_OWNED, "the target is larger than one core's cache")
                   : (Choice){STRATEGY_PLAIN, "one thread is as fast as several"};
    if (!plan_aggregator(plan))
        return (Choice){STRATEGY_PLAIN, "two stores to one element cannot be combined"};
    return request->asked || aggregating_pays(plan)
               ? because(request, STRATEGY_AGGREGATED, "neighbouring indices may repeat")
               : (Choice){STRATEGY_PLAIN, "the prepared index has few repeats"};
}

static int64_t count_updates(const Plan *plan, const Store *lead) {
    return shape_count(&plan->loop) * plan_team_size(plan, lead);
}

/* `*shared` is the shared memory that is left. */
static Choice choose_for_gpu_team(const Plan *plan, const Request *request, const Store *lead,
                                  int64_t *shared) {
    int64_t count = count_updates(plan, lead);
    const Address *address = &plan->addresses[lead->address];
    if (takes(request, STRATEGY_PLAIN, count < MIN_AGGREGATED))
        return because(request, STRATEGY_PLAIN, "there are few updates");
    if (plan->loop.ndim > 1 && !plan_terms_vary(plan, address, plan->loop.ndim - 1))
        return (Choice){STRATEGY_PLAIN, "whole rows are stored"};
    if (!plan_store_aggregator(plan, lead))
        return (Choice){STRATEGY_PLAIN, "two stores to one element cannot be combined"};
    if (strategy_bin_bytes(plan, lead) > *shared ||
        !takes(request, STRATEGY_BINNED,
               count >= MIN_FOR_EACH_SHARED_BIN * plan_team_span(plan, lead).length))
        return because(request, STRATEGY_AGGREGATED, "neighbouring indices may repeat");
    *shared -= strategy_bin_bytes(plan, lead);
    return because(request, STRATEGY_BINNED, SMALL_TARGET);
}

static Choice choose_for_cpu_teams(const Plan *plan, const Request *request) {
    int64_t bins = 0, bytes = 0, count = 0;
    bool can = teams_may_regroup(plan);
    EACH_TEAM (lead, plan) {
        can &= lead->dtype == plan_value_dtype(plan, lead);
        bins += plan_team_span(plan, lead).length;
        bytes += plan_team_span(plan, lead).length * dtype_size(lead->dtype);
        count += count_updates(plan, lead);
    }
    bool pays = shape_count(&plan->loop) >= 2 * (int64_t)THREAD_ELEMENTS &&
                count / (4 * (int64_t)MIN_FOR_EACH_BIN) >= bins;
    return can && bytes <= MAX_TEAM_BIN_BYTES && takes(request, STRATEGY_BINNED, pays)
               ? because(request, STRATEGY_BINNED, SMALL_TARGET)
               : (Choice){STRATEGY_PLAIN,
                          plan->order ? "the updates must be made in order" : "bins would not pay"};
}

void strategy_choose_for_teams(Plan *plan, const Request *request) {
    int64_t shared = MAX_SHARED_BYTES - (plan->call_count ? FAILURE_BYTES : 0);
    Choice choice = {STRATEGY_PLAIN, NULL};
    for (Store *store = plan->stores; store < plan->stores + plan->store_count; store++) {
        if (!plan_leads_team(plan, store)) {
            store->strategy = store->repeats ? plan->stores[store->lead].strategy : STRATEGY_PLAIN;
            continue;
        }
        Choice own = machine_is_gpu(request->machine) ? choose_for_gpu_team(plan, request, store, &shared)
                     : choice.reason                  ? choice
                                                      : choose_for_cpu_teams(plan, request);
        store->strategy = (uint8_t)own.strategy;
        choice = choice.reason ? choice : own;
    }
    plan->choice = choice.reason ? choice : (Choice){STRATEGY_PLAIN, "no element is stored to twice"};
}
