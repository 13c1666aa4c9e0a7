/* What the peers' files share. */
#ifndef PERF_PEERS_CUH
#define PERF_PEERS_CUH

#include "peers.h"

extern cudaStream_t stream;

inline void check(cudaError_t result) {
    if (result != cudaSuccess)
        bench_require(0, cudaGetErrorString(result));
}

/* Makes a call of CUB's, which takes scratch memory and its size. Only the first has to ask for that size. */
template <class Call> void with_scratch(Call call) {
    static void *scratch;
    static size_t size;
    if (!scratch) {
        check(call(nullptr, size));
        scratch = peer_allocate(size);
    }
    check(call(scratch, size));
}

#endif
