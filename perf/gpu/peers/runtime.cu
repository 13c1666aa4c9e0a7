#include "peers.h"

#include <cuda.h>
#include <dlfcn.h>

#include "peers.cuh"

cudaStream_t stream;

namespace {

__global__ void nothing() {}

} // namespace

void *peer_start() {
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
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
