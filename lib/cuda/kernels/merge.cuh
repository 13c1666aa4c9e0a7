/* A stable merge sort by a functor. One kernel sorts tiles. Each round then merges pairs of runs: it finds
 * where each tile of the output splits its pair (the "merge path" of Odeh, Green and others), checks those
 * splits, and merges.
 *
 * A comparator that is no strict order can give splits that cross, which would lose or repeat keys. Wherever
 * any do, the runs are split as if they were in order already. Each thread moves exactly the keys between its
 * split and the next, so the result is always a permutation.
 *
 * The generated text defines KEY, VALUE_SIZE, ITEMS, DESCENDING and LESS. */
#include "cuda/kernels/call.cuh"

#define WORD(k) job.words[k]

#if VALUE_SIZE == 8
typedef u64 Place;
#else
typedef u32 Place;
#endif

constexpr u32 TILE = ITEMS * BLOCK_THREADS;

struct Tile {
    KEY keys[TILE];
    Place places[VALUE_SIZE ? TILE : 1];

    DEVICE void put(u32 to, KEY key, const Tile &source, u32 from) {
        keys[to] = key;
        if (VALUE_SIZE)
            places[to] = source.places[from];
    }

    DEVICE void read(const MergeJob &job, u32 to, u64 from) {
        keys[to] = global<const KEY>((u64)job.keys)[from];
        if (VALUE_SIZE)
            places[to] = job.values ? global<const Place>((u64)job.values)[from] : (Place)from;
    }

    DEVICE void write(const MergeJob &job, u32 count) const {
        __syncthreads();
        for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS) {
            global<KEY>((u64)job.keys_out)[(u64)blockIdx.x * TILE + k] = keys[k];
            if (VALUE_SIZE)
                global<Place>((u64)job.values_out)[(u64)blockIdx.x * TILE + k] = places[k];
        }
    }
};

struct Comparator {
    const MergeJob &job;
    FirstFailure failure = {};

    /* Whether a later key must go before an earlier one. */
    DEVICE bool overtakes(KEY later, KEY earlier) {
        return DESCENDING ? LESS(failure, earlier, later) : LESS(failure, later, earlier);
    }
};

/* Merges the runs of `left` and `right` keys that start at `first`. This thread writes from `done` keys on.
 */
DEVICE void merge_in_tile(Comparator &less, const Tile &from, Tile &to, u32 first, u32 left, u32 right,
                          u32 done) {
    __shared__ u32 splits[BLOCK_THREADS];
    u32 total = left + right, end = min(done + ITEMS, total), middle = first + left;
    done = min(done, total);
    u32 low = done > right ? done - right : 0, high = min(done, left);
    __syncthreads();
    /* Where runs mingle evenly the split is near its share, so the first two probes bracket that. */
    constexpr u32 NEAR = 32;
    u32 share = total ? done * left / total : 0;
    for (int step = high - low > 4 * NEAR ? 0 : 2; low < high; step++) {
        u32 guess = step == 0 ? share + NEAR - 1 : max(share, NEAR) - NEAR;
        u32 probe = step < 2 ? min(max(guess, low), high - 1) : (low + high) / 2;
        if (less.overtakes(from.keys[middle + done - 1 - probe], from.keys[first + probe]))
            high = probe;
        else
            low = probe + 1;
    }
    splits[threadIdx.x] = low;
    __syncthreads();
    high = end == total ? left : splits[threadIdx.x + 1];
    if (__syncthreads_or(high - low > end - done)) {
        low = min(done, left);
        high = min(end, left);
    }
    u32 a = first + low, a_end = first + high, b = middle + done - low, b_end = middle + end - high;
    for (u32 at = first + done; at < first + end; at++) {
        bool takes_b = a == a_end || (b < b_end && less.overtakes(from.keys[b], from.keys[a]));
        u32 taken = takes_b ? b++ : a++;
        to.put(at, from.keys[taken], from, taken);
    }
}

DEVICE u32 keys_in_tile(const MergeJob &job) {
    return (u32)min((u64)TILE, job.count - (u64)blockIdx.x * TILE);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_sort_tiles(const __grid_constant__ MergeJob job) {
    __shared__ Tile tiles[2];
    if (!gate_is_open(job.launch)) {
        count_as_dropped(job.launch);
        return;
    }
    Comparator less = {job};
    u32 count = keys_in_tile(job), own = threadIdx.x * ITEMS, side = 0;
    for (u32 k = threadIdx.x; k < count; k += BLOCK_THREADS)
        tiles[1].read(job, k, (u64)blockIdx.x * TILE + k);
    __syncthreads();
    for (u32 k = own; k < min(own + ITEMS, count); k++) {
        u32 at = k;
        for (; at > own && less.overtakes(tiles[1].keys[k], tiles[0].keys[at - 1]); at--)
            tiles[0].put(at, tiles[0].keys[at - 1], tiles[0], at - 1);
        tiles[0].put(at, tiles[1].keys[k], tiles[1], k);
    }
    for (u32 threads = 1; threads * ITEMS < count; threads *= 2, side ^= 1) {
        u32 width = threads * ITEMS, first = min((threadIdx.x & ~(2 * threads - 1)) * ITEMS, count);
        u32 left = min(width, count - first);
        merge_in_tile(less, tiles[side], tiles[side ^ 1], first, left, min(width, count - first - left),
                      own - first);
    }
    tiles[side].write(job, count);
    less.failure.record(job.launch);
}

/* The pair of runs that a tile of the output comes from, and the tile's part of their merge. */
struct Pair {
    u64 first, left, right, done, end;

    DEVICE Pair(const MergeJob &job, u64 tile) {
        first = (tile & ~(2 * job.run_tiles - 1)) * TILE;
        left = min(job.run_tiles * TILE, job.count - first);
        right = min(job.run_tiles * TILE, job.count - first - left);
        done = tile * TILE - first;
        end = min(done + TILE, left + right);
    }

    /* How many of the left run's keys come before the end of the tile. */
    DEVICE u64 last_split(const MergeJob &job, u64 tile) const {
        return end == left + right ? left : job.splits[tile + 1];
    }
};

/* The word after the splits says that some of them cross. */
DEVICE u64 &crossing(const MergeJob &job) {
    return job.splits[job.tiles];
}

/* A warp finds one split, and cuts its range into 33 at each step: the steps wait for memory, one after
 * another. */
extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_find_splits(const __grid_constant__ MergeJob job) {
    u64 tile = ((u64)blockIdx.x * BLOCK_THREADS + threadIdx.x) / 32;
    if (tile >= job.tiles || !gate_is_open(job.launch))
        return;
    Comparator less = {job};
    Pair pair(job, tile);
    const KEY *keys = global<const KEY>((u64)job.keys) + pair.first;
    u64 low = pair.done > pair.right ? pair.done - pair.right : 0, high = min(pair.done, pair.left);
    while (low < high) {
        u64 probe = low + (high - low) * (warp_lane() + 1) / 33;
        u32 overtaken =
            __ballot_sync(WHOLE_WARP, less.overtakes(keys[pair.left + pair.done - 1 - probe], keys[probe]));
        int lane = overtaken ? __ffs(overtaken) - 1 : 32;
        u64 below = warp_read(WHOLE_WARP, probe, (lane + 31) % 32),
            above = warp_read(WHOLE_WARP, probe, lane % 32);
        low = lane > 0 ? below + 1 : low;
        high = lane < 32 ? max(above, low) : high;
    }
    if (warp_lane() == 0)
        job.splits[tile] = low;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        crossing(job) = 0;
    less.failure.record(job.launch);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_check_splits(const __grid_constant__ MergeJob job) {
    u64 tile = (u64)blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (tile >= job.tiles || !gate_is_open(job.launch))
        return;
    Pair pair(job, tile);
    if (pair.last_split(job, tile) - job.splits[tile] > pair.end - pair.done)
        atomicExch(&crossing(job), 1ULL);
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_merge_tiles(const __grid_constant__ MergeJob job) {
    __shared__ Tile tiles[2];
    if (!gate_is_open(job.launch))
        return;
    Comparator less = {job};
    Pair pair(job, blockIdx.x);
    bool crosses = crossing(job);
    u64 low = crosses ? min(pair.done, pair.left) : job.splits[blockIdx.x];
    u64 high = crosses ? min(pair.end, pair.left) : pair.last_split(job, blockIdx.x);
    u32 count = keys_in_tile(job), left = (u32)(high - low);
#pragma unroll
    for (u32 k = threadIdx.x, item = 0; item < ITEMS; item++, k += BLOCK_THREADS)
        if (k < count)
            tiles[0].read(job, k,
                          pair.first + (k < left ? low + k : pair.left + pair.done - low + (k - left)));
    merge_in_tile(less, tiles[0], tiles[1], 0, left, count - left, threadIdx.x * ITEMS);
    tiles[1].write(job, count);
    less.failure.record(job.launch);
}
