#include "cpu/sweep.h"

#include "base/memory.h"
#include "base/pool.h"
#include "cpu/bins.h"
#include "cpu/owners.h"
#include "cpu/totals.h"
#include "cpu/workers.h"

enum {
    SHARE_ELEMENTS = 1 << 15, /* claimed at a time: some 20 us of the lightest work */
    FOR_EACH_BIN = 64,        /* updates in a share, so that adding up its bins takes a few percent */
    MAX_FIXED_SHARES = 256,   /* where each has bins or totals */
    MAX_SHARE_BITS = 6,
    TILE_ROWS = 16, /* a transposed load then uses whole cache lines of f32 */
    SMALL_WORKSPACE = 8 << 10,
    SAMPLED_BLOCKS = 16,
    SAMPLED_EACH = 32,
};

/* But for tiles, a block is part of one row or some whole rows, so that the blocks are in row-major order. */
static void cut_into_blocks(Sweep *sweep) {
    const Shape *loop = &sweep->plan->loop;
    int last = loop->ndim - 1;
    int64_t capacity = block_capacity(sweep->plan);
    sweep->columns = lesser(loop->sizes[last], sweep->plan->transposed ? capacity / TILE_ROWS : capacity);
    sweep->rows = last ? lesser(loop->sizes[last - 1], capacity / sweep->columns) : 1;
    sweep->whole = window_of(sweep, 0, 0, loop->sizes[0]);
    sweep->blocks = shape_count(&sweep->whole.grid);
}

/* A strategy that was asked for shares even a small loop. */
static void cut_into_shares(Sweep *sweep, Strategy asked) {
    const Plan *plan = sweep->plan;
    int64_t count = shape_count(&plan->loop);
    sweep->share_elements = lesser(SHARE_ELEMENTS / strategy_weight(plan), asked ? count / 8 + 1 : INT64_MAX);
    int64_t most = divide_up(count, sweep->share_elements), shares = 1;
    if (sweep->choice.strategy == STRATEGY_BINNED) {
        most = lesser(lesser(most, MAX_FIXED_SHARES), bins_count_updates(plan) / FOR_EACH_BIN);
        for (shares = plan->fused ? 2 : sweep->threads; 2 * shares <= most;)
            shares *= 2;
    } else if (sweep->repeats) {
        /* Shares that follow each other then lie far apart, so that in a mesh they can run side by side. */
        while (strategy_may_reorder(plan) && sweep->share_bits < MAX_SHARE_BITS &&
               2 * shares <= lesser(most, sweep->blocks))
            shares = (int64_t)1 << ++sweep->share_bits;
    } else if (!plan_calls_host(plan) && (sweep->has_totals || sweep->threads > 1)) {
        shares = sweep->has_totals ? lesser(2 * most, MAX_FIXED_SHARES) : most;
    }
    sweep->share_blocks = divide_up(sweep->blocks, shares);
    sweep->shares = sweep->share_bits ? shares : divide_up(sweep->blocks, sweep->share_blocks);
}

/* Looks at where blocks from all over the loop would store, and gives up the strategy if they say so. */
static Error *divide_among_owners(Sweep *sweep, const Stream *stream, int64_t *bounds) {
    char *workspace = memory_allocate_data(sweep->block_bytes);
    if (!workspace)
        return error_no_memory();
    Block block;
    block_init(&block, sweep->plan, sweep->loops, sweep->rows * sweep->columns, workspace);
    int64_t sample[SAMPLED_BLOCKS * SAMPLED_EACH];
    int count = 0;
    for (int k = 0; k < SAMPLED_BLOCKS; k++) {
        place_block(sweep, &sweep->whole, sweep->blocks * k / SAMPLED_BLOCKS, &block);
        count += block_sample(&block, SAMPLED_EACH, sample + count);
    }
    memory_free(workspace);
    sweep->bounds = bounds;
    sweep->threads = (int)lesser(sweep->threads, MAX_OWNERS);
    bool pays = count && owners_divide(sweep->plan, stream->machine, sample, count, sweep->threads, bounds);
    if (!pays && !(count && stream->asked))
        sweep->choice = (Choice){STRATEGY_PLAIN, "a sample of the indices lies close together"};
    return NULL;
}

/* Going by the first and last blocks of the first two shares. */
static bool shares_seem_apart(const Sweep *sweep) {
    Footprint footprints[2] = {0};
    for (int k = 0; k < 4; k++) {
        int64_t block =
            lesser(first_block_of(sweep, k / 2) + k % 2 * (sweep->share_blocks - 1), sweep->blocks - 1);
        int64_t first = block * sweep->columns;
        footprint_add(&footprints[k / 2], sweep->plan, sweep->loops, first,
                      lesser(first + SAMPLED_EACH, sweep->plan->loop.sizes[0]));
    }
    return !footprints_meet(&footprints[0], &footprints[1]);
}

static Sharing choose_sharing(Sweep *sweep, Strategy asked) {
    Strategy strategy = sweep->choice.strategy;
    if (strategy != STRATEGY_PLAIN)
        return strategy == STRATEGY_BINNED  ? SHARING_BINS
               : strategy == STRATEGY_OWNED ? SHARING_RANGES
                                            : SHARING_RUNS;
    if (!sweep->repeats || sweep->threads == 1)
        return SHARING_FREELY;
    if (sweep->share_bits && shares_seem_apart(sweep))
        return SHARING_APART;
    sweep->threads = (int)lesser(sweep->threads, strategy_threads_in_order(sweep->plan, asked));
    return sweep->threads > 1 ? SHARING_IN_TURN : SHARING_FREELY;
}

/* Only machine code can defer stores. */
static void find_code(Sweep *sweep, const Stream *stream) {
    bool owns = sweep->sharing == SHARING_RANGES, in_turn = sweep->sharing == SHARING_IN_TURN;
    if (!owns || sweep->plan->loop.ndim == 1)
        native_begin(&sweep->native, stream, sweep->plan, (Pacing){.defers = owns || in_turn, .owns = owns},
                     sweep->loops != &loops_portable);
    if (in_turn && !sweep->native.run) {
        sweep->threads = 1;
        sweep->sharing = SHARING_FREELY;
    }
}

static void explain(const Sweep *sweep, Stream *stream) {
    STREAM_EXPLAIN(stream, sweep->plan, sweep->choice, "%d thread%s%s%s", sweep->threads,
                   sweep->threads > 1 ? "s" : "",
                   sweep->sharing == SHARING_APART     ? " on parts that lie apart"
                   : sweep->sharing == SHARING_IN_TURN ? " that store in turn"
                                                       : "",
                   sweep->native.run ? ", compiled" : "");
}

static Error *run_threads(Sweep *sweep, Stream *stream) {
    const Plan *plan = sweep->plan;
    const Native *native = &sweep->native;
    sweep->bin_bytes = sweep->sharing == SHARING_BINS ? bins_size(plan) : 0;
    sweep->thread_bytes = sweep->block_bytes + sweep->bin_bytes + native->room_bytes +
                          (size_t)divide_up(native->word_count, CACHE_LINE / sizeof(u64)) * CACHE_LINE;
    size_t own = (size_t)sweep->threads * sweep->thread_bytes;
    size_t progress = sweep->sharing == SHARING_APART ? (size_t)sweep->shares * sizeof(Progress) : 0;
    int64_t totalled = sweep->has_totals ? sweep->shares : 0;
    size_t size = own + progress + (size_t)(totalled * totals_count(plan)) * sizeof(Value);
    _Alignas(CACHE_LINE) char small[SMALL_WORKSPACE];
    char *large = size > sizeof small ? memory_allocate_data(size) : NULL;
    if (size > sizeof small && !large)
        return error_no_memory();
    sweep->workspace = large ? large : small;
    sweep->progress = progress ? memset(sweep->workspace + own, 0, progress) : NULL;
    sweep->totals = (Value *)(sweep->workspace + own + progress);
    explain(sweep, stream);
    sweep->turns.started = sweep->threads > 1 ? os_now() : 0;
    totals_start(plan, sweep->totals, totalled);
    pool_run(sweep->threads, workers_run, sweep);
    totals_store(plan, sweep->loops, sweep->totals, totalled);
    memory_free(large);
    return interrupt_error();
}

Error *sweep_plan(Stream *stream, const Plan *plan, const Loops *loops, Faults *faults) {
    Sweep sweep = {.plan = plan, .loops = loops, .choice = plan->choice, .lock = LOCK_INITIALIZER};
    sweep.threads = strategy_threads(plan, stream->asked);
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++) {
        sweep.repeats |= store->repeats;
        sweep.has_totals |= store->reduces;
    }
    cut_into_blocks(&sweep);
    sweep.block_bytes = block_workspace_size(plan, sweep.rows * sweep.columns);
    int64_t bounds[MAX_OWNERS + 1];
    TRY(sweep.choice.strategy == STRATEGY_OWNED ? divide_among_owners(&sweep, stream, bounds) : NULL);
    cut_into_shares(&sweep, stream->asked);
    sweep.sharing = choose_sharing(&sweep, stream->asked);
    find_code(&sweep, stream);
    Error *error = run_threads(&sweep, stream);
    native_end(&sweep.native);
    *faults = sweep.faults;
    return error;
}
