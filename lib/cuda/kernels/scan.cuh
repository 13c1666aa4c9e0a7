/* A scan along an axis. A block has one span of some columns, and takes it a tile at a time. The first kernel
 * finds the totals of all the spans but the last, and the second starts from those. No block waits for
 * another.
 *
 * The generated text defines SCAN_TYPES and COMBINED. */
#include "cuda/kernels/warp.cuh"
#include "device/scan.h"
#include "scalar/functions.h"

#define TYPES(Source, source_family, Type, Part, Unsigned, family, Stored, StoredPart, stored_family) \
    typedef Source Element;                                                                           \
    typedef Type T;                                                                                   \
    typedef Unsigned U;                                                                               \
    typedef Stored Result;                                                                            \
    DEVICE T as_value(Element element) {                                                              \
        return CONVERT(source_family, family, Type, Part, element);                                   \
    }                                                                                                 \
    DEVICE Result as_result(T value) {                                                                \
        return CONVERT(family, stored_family, Stored, StoredPart, value);                             \
    }
SCAN_TYPES

#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < SCAN_ITEMS; k++)

DEVICE T combine(T a, T b) {
    return (T)(COMBINED);
}

/* A thread's part of a tile, which wide instructions load where it lies side by side. */
struct alignas(sizeof(Element) > 1 ? 16 : SCAN_ITEMS) Elements {
    Element at[SCAN_ITEMS];
};

/* A gap now and then keeps the threads out of each other's banks. */
DEVICE constexpr u32 padded(u32 at) {
    return at + at / (sizeof(Result) > 4 ? 128 / sizeof(Result) : 32);
}

/* The values of the block's threads: the last that each has. */
__shared__ T lasts[BLOCK_THREADS];

struct Scanner {
    const ScanJob &job;
    u32 lane, span;
    u32 lead; /* the thread that is lane 0 of this column */
    u64 column, origin;
    u64 begin, end; /* of the span */
    bool inside;
    T items[SCAN_ITEMS];
    T total = {}; /* of the span's tiles so far */

    DEVICE explicit Scanner(const ScanJob &given) : job(given) {
        const Scan &scan = job.scan;
        lane = threadIdx.x / job.near % job.lanes;
        lead = threadIdx.x - lane * job.near;
        span = blockIdx.x / job.groups;
        column = (u64)(blockIdx.x % job.groups) * (BLOCK_THREADS / job.lanes) +
                 threadIdx.x / (job.near * job.lanes) * job.near + threadIdx.x % job.near;
        inside = column < scan.outer * scan.inner;
        origin = column / scan.inner * scan.length * scan.inner + column % scan.inner;
        begin = span * job.span;
        end = min(begin + job.span, scan.length);
    }

    DEVICE T &last_of(u32 which) const {
        return lasts[lead + which * job.near];
    }

    DEVICE T &total_of(u32 which) const {
        return global<T>((u64)job.scan.scratch)[which * job.scan.outer * job.scan.inner + column];
    }

    /* What lies past the end is zero, and changes only the results after it. The last element of an exclusive
     * scan is not read, since it may be uninitialised. */
    DEVICE void load(u64 first) {
        const Element *at = global<const Element>((u64)job.scan.in) + origin + first * job.scan.inner;
        u64 limit = job.scan.length - job.scan.exclusive;
        int count = inside && first < limit ? (int)min(limit - first, (u64)SCAN_ITEMS) : 0;
        Elements elements;
        if (job.scan.inner == 1 && count == SCAN_ITEMS && (u64)at % alignof(Elements) == 0)
            elements = *(const Elements *)at;
        else
            EACH_ITEM (k)
                elements.at[k] = k < count ? at[k * job.scan.inner] : Element{};
        EACH_ITEM (k)
            items[k] = as_value(elements.at[k]);
    }

    /* Where a column is dense, its lanes first trade items, so that neighbours store side by side. */
    DEVICE void store(u64 tile) const {
        __shared__ Result traded[padded(SCAN_ITEMS * BLOCK_THREADS)];
        Result *out = global<Result>((u64)job.scan.out) + origin + tile * job.scan.inner;
        u32 count = inside ? (u32)min(job.scan.length - tile, (u64)job.lanes * SCAN_ITEMS) : 0;
        if (job.scan.inner == 1) {
            EACH_ITEM (k)
                traded[padded(threadIdx.x * SCAN_ITEMS + k)] = as_result(items[k]);
            __syncthreads();
            EACH_ITEM (k)
                if (u32 at = k * job.lanes + lane; at < count)
                    out[at] = traded[padded(lead * SCAN_ITEMS + at)];
        } else {
            EACH_ITEM (k)
                if (u32 at = lane * SCAN_ITEMS + k; at < count)
                    out[at * job.scan.inner] = as_result(items[k]);
        }
    }

    DEVICE void follow(T before) {
        EACH_ITEM (k)
            items[k] = combine(before, items[k]);
    }

    /* Makes the items the span's own results. Lanes join as in Sklansky's adder: at each step, the second
     * half of each group follows the last result of the first, which that step does not write. */
    DEVICE void scan_tile(u64 tile) {
        load(tile + lane * SCAN_ITEMS);
        EACH_ITEM (k)
            if (k)
                items[k] = combine(items[k - 1], items[k]);
        __syncthreads();
        last_of(lane) = items[SCAN_ITEMS - 1];
        __syncthreads();
        for (u32 half = 1; half < job.lanes; half *= 2) {
            if (lane & half) {
                follow(last_of((lane & ~(half - 1)) - 1));
                last_of(lane) = items[SCAN_ITEMS - 1];
            }
            __syncthreads();
        }
        T own = last_of(job.lanes - 1);
        if (tile != begin)
            follow(total);
        total = tile != begin ? combine(total, own) : own;
    }

    /* Gives each item the value of the one before, and the tile's first `before`. */
    DEVICE void shift(T before) {
        __syncthreads();
        last_of(lane) = items[SCAN_ITEMS - 1];
        __syncthreads();
        before = lane ? last_of(lane - 1) : before;
        EACH_ITEM (k) {
            T own = items[k];
            items[k] = before;
            before = own;
        }
    }

    /* The last result of the span before, which exists. The lanes fetch the totals, and one combines them in
     * order. */
    DEVICE T find_carry() const {
        T carry = {};
        for (u32 first = 0; first < span; first += job.lanes) {
            last_of(lane) = inside && first + lane < span ? total_of(first + lane) : T{};
            __syncthreads();
            u32 count = lane == 0 ? min(job.lanes, span - first) : 0;
            for (u32 k = 0; k < count; k++)
                carry = first + k ? combine(carry, last_of(k)) : last_of(k);
            __syncthreads();
        }
        if (lane == 0)
            last_of(0) = carry;
        __syncthreads();
        return last_of(0);
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_total_spans(const __grid_constant__ ScanJob job) {
    Scanner scanner(job);
    for (u64 tile = scanner.begin; tile < scanner.end; tile += job.lanes * SCAN_ITEMS)
        scanner.scan_tile(tile);
    if (scanner.inside && scanner.lane == 0)
        scanner.total_of(scanner.span) = scanner.total;
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS)
    ixview_scan_spans(const __grid_constant__ ScanJob job) {
    Scanner scanner(job);
    const T carry = scanner.span ? scanner.find_carry() : same_bits<T>(job.scan.initial);
    T before = carry;
    for (u64 tile = scanner.begin; tile < scanner.end; tile += job.lanes * SCAN_ITEMS) {
        scanner.scan_tile(tile);
        if (scanner.span)
            scanner.follow(carry);
        if (job.scan.exclusive)
            scanner.shift(before);
        scanner.store(tile);
        before = scanner.span ? combine(carry, scanner.total) : scanner.total;
    }
}
