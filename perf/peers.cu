#include "peers.h"

#include <cuda.h>
#include <dlfcn.h>

#include "peers.cuh"

cudaStream_t stream;

namespace {

constexpr int THREADS = 768;

int *device_flag, *host_flag;

unsigned blocks(int64_t count) {
    return static_cast<unsigned>((count + THREADS - 1) / THREADS);
}

__global__ void add_one(double *data, const int64_t *index, int64_t count) {
    int64_t k = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (k < count)
        data[index[k] - 1] += 1.0;
}

__global__ void find_bad(const int64_t *index, int64_t count, int64_t length, int *flag) {
    int64_t k = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (k < count && (index[k] < 1 || index[k] > length))
        *flag = 1;
}

__global__ void nothing() {}

} // namespace

void *peer_start() {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    device_flag = static_cast<int *>(peer_allocate(sizeof(int)));
    check(cudaMallocHost(&host_flag, sizeof(int)));
    return stream;
}

void *peer_allocate(size_t size) {
    void *data;
    check(cudaMalloc(&data, size));
    peer_clear(data, size);
    return data;
}

void peer_free(void *data) {
    check(cudaFree(data));
}

void peer_clear(void *data, size_t size) {
    check(cudaMemsetAsync(data, 0, size, stream));
    peer_wait();
}

void peer_copy(void *to, const void *from, size_t size) {
    check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream));
}

void peer_wait() {
    check(cudaStreamSynchronize(stream));
    check(cudaGetLastError());
}

void peer_add_one(double *data, const int64_t *index, int64_t count) {
    add_one<<<blocks(count), THREADS, 0, stream>>>(data, index, count);
}

int peer_in_bounds(const int64_t *index, int64_t count, int64_t length) {
    find_bad<<<blocks(count), THREADS, 0, stream>>>(index, count, length, device_flag);
    peer_copy(host_flag, device_flag, sizeof(int));
    peer_wait();
    if (!*host_flag)
        return 1;
    peer_clear(device_flag, sizeof(int));
    return 0;
}

void peer_launch_nothing() {
    nothing<<<1, 32, 0, stream>>>();
}

/* Only the driver can name an address's pool. */
uint64_t peer_pool_excess(void *data) {
    auto ask = reinterpret_cast<decltype(&cuPointerGetAttribute)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuPointerGetAttribute"));
    cudaMemPool_t pool;
    bench_require(ask && ask(&pool, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                             reinterpret_cast<CUdeviceptr>(data)) == CUDA_SUCCESS,
                  "finding the pool");
    uint64_t peak, present, zero = 0;
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &peak));
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &present));
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    return peak - present;
}
