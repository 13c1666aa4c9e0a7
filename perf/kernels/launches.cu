/* The least that a kernel can cost. */
#include "kernels.cuh"

static __global__ void nothing() {}

extern "C" int launch_nothing(int count) {
    for (int k = 0; k < count; k++)
        nothing<<<1, WARP>>>();
    return launched();
}
