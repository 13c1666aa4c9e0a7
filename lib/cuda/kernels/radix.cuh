/* One pass of a stable radix sort, for keys of KEY_SIZE bytes and values of VALUE_SIZE. In the first kernel a
 * block counts the digits of one span, and notes how far each count has come at each tile. Once the spans'
 * counts are scanned, a block of the second sorts one tile in shared memory, and writes each digit's run.
 *
 * Runs end inside sectors, so neighbouring tiles must be written at about the same time, while the cache
 * still has those. With a span for each block, moving takes nearly twice as long.
 *
 * FLOATS says that the keys are, and WIDE that there are 2^32 or more. */
#include "cuda/kernels/warp.cuh"
#include "device/keys.h"

/* clang-format off */
template <int SIZE> struct Unsigned { typedef u32 Stored, Held; };
template <> struct Unsigned<1> { typedef u8 Stored; typedef u32 Held; };
template <> struct Unsigned<2> { typedef u16 Stored; typedef u32 Held; };
template <> struct Unsigned<8> { typedef u64 Stored, Held; };
/* clang-format on */
typedef Unsigned<KEY_SIZE>::Stored StoredKey;
typedef Unsigned<KEY_SIZE>::Held Key;
typedef Unsigned<VALUE_SIZE>::Held Payload;
typedef Unsigned<WIDE ? 8 : 4>::Held Count;

constexpr int DIGITS = 1 << MAX_DIGIT_BITS, ITEMS = SPAN_TILE / BLOCK_THREADS, WARPS = BLOCK_THREADS / 32;
static_assert(DIGITS == BLOCK_THREADS, "a thread looks after one digit");

#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < ITEMS; k++)

DEVICE u32 digit_of(const RadixPass &pass, Key key) {
    Key rank = FLOATS ? FLOAT_RANK(Key, key, KEY_SIZE, pass.order) : key ^ (Key)pass.order.flip;
    return (u32)(rank >> pass.shift) & ((1U << pass.bits) - 1);
}

/* A warp has a contiguous part of the tile, so that ranking its items in turn keeps their order. */
DEVICE u32 place_in_tile(int item) {
    return (threadIdx.x / 32 * ITEMS + item) * 32 + warp_lane();
}

/* Calls `run` with the number of keys from `tile` on in one tile, which for a whole one is known when it is
 * compiled. */
template <class Run> DEVICE void with_count(const RadixPass &pass, Count tile, Run run) {
    if ((Count)pass.keys.count - tile >= SPAN_TILE)
        run((u32)SPAN_TILE);
    else
        run((u32)((Count)pass.keys.count - tile));
}

DEVICE u32 &count_before(const RadixPass &pass, Count tile) {
    return global<u32>((u64)pass.tile_counts)[tile / SPAN_TILE * DIGITS + threadIdx.x];
}

/* What lies past the end has the greatest rank, so it comes last. */
DEVICE void read_tile(const RadixPass &pass, Count tile, u32 count, Key (&keys)[ITEMS]) {
    const StoredKey *from = global<const StoredKey>((u64)pass.keys.data) + tile + place_in_tile(0);
    Key last = FLOATS ? (StoredKey)~0ULL : ~(Key)pass.order.flip;
    EACH_ITEM (k)
        keys[k] = count == SPAN_TILE || place_in_tile(k) < count ? from[32 * k] : last;
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_count_digits(const RadixPass pass) {
    __shared__ u32 counts[DIGITS]; /* a span has under 2^32 keys, since no device holds 2^40 */
    counts[threadIdx.x] = 0;
    Count first = (Count)(blockIdx.x * pass.span), end = (Count)min(first + pass.span, pass.keys.count);
    for (Count tile = first; tile < end; tile += SPAN_TILE)
        with_count(pass, tile, [&](u32 count) {
            Key keys[ITEMS];
            read_tile(pass, tile, count, keys);
            __syncthreads();
            count_before(pass, tile) = counts[threadIdx.x];
            __syncthreads();
            EACH_ITEM (k)
                if (count == SPAN_TILE || place_in_tile(k) < count)
                    atomicAdd(counts + digit_of(pass, keys[k]), 1);
        });
    __syncthreads();
    if (threadIdx.x >> pass.bits == 0)
        pass.counts[threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

/* The lanes that have this digit. A vote on each bit is faster than a match, where most digits differ. */
DEVICE u32 lanes_with(u32 digit) {
    u32 peers = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < MAX_DIGIT_BITS; bit++) {
        u32 alike;
        /* In PTX, so that one predicate serves both the vote and its inversion. */
        asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set "
                     "not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(digit & 1U << bit));
        peers &= alike;
    }
    return peers;
}

struct Sorting {
    u32 counts[WARPS][DIGITS]; /* then where each warp's run of a digit starts in the sorted tile */
    Count shifts[DIGITS];      /* from a place in the sorted tile to one in the output */
    union {
        Key keys[SPAN_TILE];
        Payload values[SPAN_TILE];
    };
};

/* Finds each key's place in the sorted tile. `next` is where this thread's digit starts in the output. */
DEVICE void rank_tile(const RadixPass &pass, const Key (&keys)[ITEMS], Sorting &sorting, Count next,
                      u32 (&places)[ITEMS]) {
    u32 *own = sorting.counts[threadIdx.x / 32];
#pragma unroll
    for (int digit = 0; digit < DIGITS; digit += 32)
        own[digit + warp_lane()] = 0;
    EACH_ITEM (k) {
        u32 digit = digit_of(pass, keys[k]), peers = lanes_with(digit);
        __syncwarp();
        places[k] = own[digit] + __popc(peers & lanes_below());
        __syncwarp();
        if (peers >> warp_lane() == 1)
            own[digit] = places[k] + 1;
    }
    __syncthreads();
    u32 counts[WARPS], length = 0, total;
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++)
        length += counts[warp] = sorting.counts[warp][threadIdx.x];
    u32 start = block_sum_before(length, total);
    sorting.shifts[threadIdx.x] = next - start;
#pragma unroll
    for (int warp = 0; warp < WARPS; start += counts[warp++])
        sorting.counts[warp][threadIdx.x] = start;
    __syncthreads();
    EACH_ITEM (k)
        places[k] += own[digit_of(pass, keys[k])];
}

DEVICE void move_tile(const RadixPass &pass, Sorting &sorting, Count next, Count tile, u32 count) {
    Key keys[ITEMS];
    u32 places[ITEMS];
    read_tile(pass, tile, count, keys);
    rank_tile(pass, keys, sorting, next, places);
    EACH_ITEM (k)
        sorting.keys[places[k]] = keys[k];
    Payload values[ITEMS];
    const Payload *from = (const Payload *)pass.values + tile + place_in_tile(0);
    EACH_ITEM (k) {
        bool given = VALUE_SIZE && pass.values && (count == SPAN_TILE || place_in_tile(k) < count);
        values[k] = given ? *global<const Payload>((u64)(from + 32 * k)) : (Payload)tile + place_in_tile(k);
    }
    __syncthreads();
    Count targets[ITEMS];
    EACH_ITEM (k) {
        u32 place = k * BLOCK_THREADS + threadIdx.x;
        Key key = sorting.keys[place];
        targets[k] = sorting.shifts[digit_of(pass, key)] + place;
        if (count == SPAN_TILE || place < count)
            global<StoredKey>((u64)pass.keys_out)[targets[k]] = (StoredKey)key;
    }
    if (!VALUE_SIZE)
        return;
    __syncthreads();
    EACH_ITEM (k)
        sorting.values[places[k]] = values[k];
    __syncthreads();
    EACH_ITEM (k) {
        u32 place = k * BLOCK_THREADS + threadIdx.x;
        if (count == SPAN_TILE || place < count)
            global<Payload>((u64)pass.values_out)[targets[k]] = sorting.values[place];
    }
}

/* Registers are worth more than resident blocks: one more block costs 7%. */
constexpr int RESIDENT = KEY_SIZE == 8 || VALUE_SIZE ? 2 : 3;

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT)
    ixview_move_digits(const RadixPass pass) {
    __shared__ Sorting sorting;
    Count tile = (Count)blockIdx.x * SPAN_TILE, next = 0;
    u32 each = (u32)(pass.span / SPAN_TILE), spans = (gridDim.x - 1) / each + 1;
    if (threadIdx.x >> pass.bits == 0)
        next = (Count)pass.counts[threadIdx.x * spans + blockIdx.x / each] + count_before(pass, tile);
    with_count(pass, tile, [&](u32 count) { move_tile(pass, sorting, next, tile, count); });
}
