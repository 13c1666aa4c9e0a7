/* data[index[k] - 1] += 1 by hand, with no check: as most would write it, and as an expert might. */
#include <cub/device/device_radix_sort.cuh>

#include "peers.cuh"

namespace {

constexpr int PLAIN_THREADS = 768, THREADS = 256;

unsigned blocks(int64_t count, int each) {
    return static_cast<unsigned>((count + each - 1) / each);
}

__device__ int64_t thread_number() {
    return static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
}

template <bool ATOMIC> __global__ void add_one(double *data, const int64_t *index, int64_t count) {
    int64_t k = thread_number();
    if (k >= count)
        return;
    if (ATOMIC)
        atomicAdd(&data[index[k] - 1], 1.0);
    else
        data[index[k] - 1] += 1.0;
}

/* A block's tile of the index, by streaming loads, which leave L2 to the data. Past the end is 0. */
template <int ITEMS>
__device__ void load(int64_t (&at)[ITEMS], const int64_t *index, int64_t tile, int64_t count) {
#pragma unroll
    for (int item = 0; item < ITEMS; item++) {
        int64_t k = (tile * ITEMS + item) * blockDim.x + threadIdx.x;
        at[item] = k < count ? __ldcs(&index[k]) : 0;
    }
}

/* Each thread has all its loads in flight before its first store. */
template <int ITEMS, bool ATOMIC>
__global__ void add_several(double *__restrict__ data, const int64_t *__restrict__ index, int64_t count) {
    int64_t at[ITEMS];
    double old[ITEMS];
    load(at, index, blockIdx.x, count);
#pragma unroll
    for (int item = 0; item < ITEMS; item++)
        old[item] = !ATOMIC && at[item] ? data[at[item] - 1] : 0;
#pragma unroll
    for (int item = 0; item < ITEMS; item++)
        if (at[item] && ATOMIC)
            atomicAdd(&data[at[item] - 1], 1.0);
        else if (at[item])
            data[at[item] - 1] = old[item] + 1.0;
}

constexpr int SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS, COUNTING_THREADS = 1024, COUNTING_ITEMS = 4;

/* Counts in a hash table in shared memory. A slot goes to the first index that asks, so frequent ones get
 * theirs, wherever in the array they are. Indices must fit 32 bits. */
__global__ void __launch_bounds__(COUNTING_THREADS, 2)
    add_counting(double *__restrict__ data, const int64_t *__restrict__ index, int64_t count) {
    __shared__ unsigned owners[SLOTS], counts[SLOTS];
    for (int slot = threadIdx.x; slot < SLOTS; slot += COUNTING_THREADS)
        owners[slot] = counts[slot] = 0;
    __syncthreads();
    for (int64_t tile = blockIdx.x; tile * COUNTING_ITEMS * COUNTING_THREADS < count; tile += gridDim.x) {
        int64_t at[COUNTING_ITEMS];
        load(at, index, tile, count);
#pragma unroll
        for (int item = 0; item < COUNTING_ITEMS; item++) {
            unsigned key = static_cast<unsigned>(at[item]), slot = key * 2654435761U >> (32 - SLOT_BITS);
            if (!key)
                continue;
            unsigned owner = *static_cast<volatile unsigned *>(&owners[slot]);
            if (!owner)
                owner = atomicCAS(&owners[slot], 0, key);
            if (!owner || owner == key)
                atomicAdd(&counts[slot], 1);
            else
                atomicAdd(&data[key - 1], 1.0);
        }
    }
    __syncthreads();
    for (int slot = threadIdx.x; slot < SLOTS; slot += COUNTING_THREADS)
        if (counts[slot])
            atomicAdd(&data[owners[slot] - 1], static_cast<double>(counts[slot]));
}

template <int ITEMS, bool ATOMIC> void several(const Increment *job) {
    add_several<ITEMS, ATOMIC>
        <<<blocks(job->count, ITEMS * THREADS), THREADS, 0, stream>>>(job->data, job->index, job->count);
}

void counting(const Increment *job) {
    static int processors;
    if (!processors)
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
    add_counting<<<2 * processors, COUNTING_THREADS, 0, stream>>>(job->data, job->index, job->count);
}

/* One pass of a radix sort, on the top 8 bits, so that the part of the data in use stays in L2. */
void partitioned(const Increment *job) {
    int bits = 64 - __builtin_clzll(static_cast<uint64_t>(job->length));
    size_t size = job->scratch_size;
    check(cub::DeviceRadixSort::SortKeys(job->scratch, size, reinterpret_cast<const uint64_t *>(job->index),
                                         reinterpret_cast<uint64_t *>(job->sorted),
                                         static_cast<int>(job->count), bits - 8, bits, stream));
    Increment sorted = *job;
    sorted.index = job->sorted;
    several<4, true>(&sorted);
}

__global__ void draw(int64_t *index, int64_t count, int64_t length, Pattern pattern) {
    int64_t k = thread_number();
    if (k >= count)
        return;
    uint64_t bits = (k + 1) * 0x9e3779b97f4a7c15U; /* SplitMix64 */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    double uniform = static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53,
           extent = static_cast<double>(length);
    index[k] =
        pattern == PATTERN_RANGE
            ? k + 1
            : static_cast<int64_t>(pattern == PATTERN_RANDOM ? 1 + uniform * extent : pow(extent, uniform));
}

__global__ void find_bad(const int64_t *index, int64_t count, int64_t length, int *flag) {
    int64_t k = thread_number();
    if (k < count && (index[k] < 1 || index[k] > length))
        *flag = 1;
}

__global__ void find_different(const double *a, const double *b, int64_t count, int *flag) {
    int64_t k = thread_number();
    if (k < count && a[k] != b[k])
        *flag = 1;
}

template <class Launch> int finds_nothing(Launch launch) {
    static int *device_flag, *host_flag;
    if (!device_flag) {
        device_flag = static_cast<int *>(peer_allocate(sizeof(int)));
        check(cudaMallocHost(&host_flag, sizeof(int)));
    }
    launch(device_flag);
    peer_copy(host_flag, device_flag, sizeof(int));
    peer_wait();
    if (*host_flag)
        peer_clear(device_flag, sizeof(int));
    return !*host_flag;
}

} // namespace

const Tuning peer_tunings[TUNINGS] = {
    {"2 a thread", several<2, false>, 0},        {"4 a thread", several<4, false>, 0},
    {"8 a thread", several<8, false>, 0},        {"2 atomics a thread", several<2, true>, 1},
    {"4 atomics a thread", several<4, true>, 1}, {"8 atomics a thread", several<8, true>, 1},
    {"counts in shared memory", counting, 1},    {"partitioned by CUB", partitioned, 1},
};

void peer_add_one(double *data, const int64_t *index, int64_t count) {
    add_one<false><<<blocks(count, PLAIN_THREADS), PLAIN_THREADS, 0, stream>>>(data, index, count);
}

void peer_add_one_atomically(double *data, const int64_t *index, int64_t count) {
    add_one<true><<<blocks(count, PLAIN_THREADS), PLAIN_THREADS, 0, stream>>>(data, index, count);
}

void peer_draw_indices(int64_t *index, int64_t count, int64_t length, Pattern pattern) {
    draw<<<blocks(count, THREADS), THREADS, 0, stream>>>(index, count, length, pattern);
    peer_wait();
}

int peer_in_bounds(const int64_t *index, int64_t count, int64_t length) {
    return finds_nothing([&](int *flag) {
        find_bad<<<blocks(count, PLAIN_THREADS), PLAIN_THREADS, 0, stream>>>(index, count, length, flag);
    });
}

int peer_equal(const double *a, const double *b, int64_t count) {
    return finds_nothing([&](int *flag) {
        find_different<<<blocks(count, THREADS), THREADS, 0, stream>>>(a, b, count, flag);
    });
}
