/* One pass of a stable radix sort, for keys of KEY_SIZE bytes and values of VALUE_SIZE. A block has one span.
 * The first kernel counts its digits. Once the counts are scanned, the second takes it a tile at a time: it
 * sorts the tile in shared memory, and writes each digit's run after those of the tile before. */
#include "cuda/kernels/warp.cuh"
#include "scalar/keys.h"

template <int SIZE> struct Unsigned { typedef u32 Type; };
template <> struct Unsigned<8> { typedef u64 Type; };
typedef Unsigned<KEY_SIZE>::Type Key;
typedef Unsigned<VALUE_SIZE>::Type Payload;

constexpr int DIGITS = 1 << MAX_DIGIT_BITS, ITEMS = SPAN_TILE / BLOCK_THREADS, WARPS = BLOCK_THREADS / 32;
static_assert(DIGITS == BLOCK_THREADS, "a thread looks after one digit");

#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < ITEMS; k++)

DEVICE u32 digit_of(const RadixPass &pass, Key key) {
    return (u32)(key >> pass.shift) & ((1U << pass.bits) - 1);
}

/* A warp has a contiguous part of the tile, so that ranking its items in turn keeps their order. */
DEVICE u32 place_in_tile(int item) {
    return (threadIdx.x / 32 * ITEMS + item) * 32 + warp_lane();
}

DEVICE u64 span_end(const RadixPass &pass) {
    return min((blockIdx.x + 1) * pass.span, pass.keys.count);
}

/* What lies past the end has the greatest digit, so it is ranked last. */
DEVICE u32 read_tile(const RadixPass &pass, u64 tile, Key (&keys)[ITEMS]) {
    u32 count = (u32)min((u64)SPAN_TILE, span_end(pass) - tile);
    const Key *from = global<const Key>((u64)pass.keys.data) + tile;
    EACH_ITEM (k)
        keys[k] = place_in_tile(k) < count ? from[place_in_tile(k)] : ~(Key)0;
    return count;
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_count_digits(const RadixPass pass) {
    __shared__ u32 counts[DIGITS]; /* a span has under 2^32 keys, since no device holds 2^40 */
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (u64 tile = blockIdx.x * pass.span; tile < span_end(pass); tile += SPAN_TILE) {
        Key keys[ITEMS];
        u32 count = read_tile(pass, tile, keys);
        EACH_ITEM (k)
            if (place_in_tile(k) < count)
                atomicAdd(counts + digit_of(pass, keys[k]), 1);
    }
    __syncthreads();
    if (threadIdx.x >> pass.bits == 0)
        pass.counts[threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

/* The lanes that have this digit. A vote on each bit is faster than a match, where most digits differ. */
DEVICE u32 lanes_with(u32 digit) {
    u32 peers = WHOLE_WARP;
#pragma unroll
    for (int bit = 0; bit < MAX_DIGIT_BITS; bit++) {
        bool set = digit >> bit & 1;
        u32 votes = __ballot_sync(WHOLE_WARP, set);
        peers &= set ? votes : ~votes;
    }
    return peers;
}

struct Ranking {
    u32 counts[WARPS][DIGITS]; /* then where each warp's run of a digit starts in the sorted tile */
    u64 shifts[DIGITS];        /* from a place in the sorted tile to one in the output */
};

/* Finds each key's place in the sorted tile. `next` is where this thread's digit goes on in the output. */
DEVICE void rank_tile(const RadixPass &pass, const Key (&keys)[ITEMS], Ranking &ranking, u64 &next,
                      u32 (&places)[ITEMS]) {
    u32 *own = ranking.counts[threadIdx.x / 32];
    for (int digit = warp_lane(); digit < DIGITS; digit += 32)
        own[digit] = 0;
    __syncwarp();
    EACH_ITEM (k) {
        u32 digit = digit_of(pass, keys[k]), peers = lanes_with(digit), before = 0;
        if (!(peers & lanes_below()))
            before = atomicAdd(own + digit, __popc(peers));
        places[k] = __shfl_sync(WHOLE_WARP, before, __ffs(peers) - 1) + __popc(peers & lanes_below());
    }
    __syncthreads();
    u32 length = 0, total;
    for (int warp = 0; warp < WARPS; warp++)
        length += ranking.counts[warp][threadIdx.x];
    u32 start = block_sum_before(length, total);
    ranking.shifts[threadIdx.x] = next - start;
    next += length;
    for (int warp = 0; warp < WARPS; warp++) {
        u32 count = ranking.counts[warp][threadIdx.x];
        ranking.counts[warp][threadIdx.x] = start;
        start += count;
    }
    __syncthreads();
    EACH_ITEM (k)
        places[k] += own[digit_of(pass, keys[k])];
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, 3) ixview_move_digits(const RadixPass pass) {
    __shared__ Ranking ranking;
    __shared__ union {
        Key keys[SPAN_TILE];
        Payload values[SPAN_TILE];
    } sorted;
    u64 next = threadIdx.x >> pass.bits ? 0 : pass.counts[threadIdx.x * gridDim.x + blockIdx.x];
    for (u64 tile = blockIdx.x * pass.span; tile < span_end(pass); tile += SPAN_TILE) {
        Key keys[ITEMS];
        u32 count = read_tile(pass, tile, keys), places[ITEMS];
        rank_tile(pass, keys, ranking, next, places);
        EACH_ITEM (k)
            sorted.keys[places[k]] = keys[k];
        Payload values[ITEMS];
        const Payload *from = (const Payload *)pass.values + tile;
        EACH_ITEM (k)
            values[k] = VALUE_SIZE && pass.values && place_in_tile(k) < count
                            ? from[place_in_tile(k)]
                            : (Payload)(tile + place_in_tile(k));
        __syncthreads();
        u8 digits[ITEMS];
        EACH_ITEM (k) {
            u32 place = k * BLOCK_THREADS + threadIdx.x;
            Key key = sorted.keys[place];
            digits[k] = (u8)digit_of(pass, key);
            if (place < count)
                global<Key>((u64)pass.keys_out)[ranking.shifts[digits[k]] + place] = key;
        }
        if (!VALUE_SIZE)
            continue;
        __syncthreads();
        EACH_ITEM (k)
            sorted.values[places[k]] = values[k];
        __syncthreads();
        EACH_ITEM (k) {
            u32 place = k * BLOCK_THREADS + threadIdx.x;
            if (place < count)
                global<Payload>((u64)pass.values_out)[ranking.shifts[digits[k]] + place] =
                    sorted.values[place];
        }
    }
}
