// A step of conjugate gradients as CUDA.jl's broadcasts would run it: one kernel for each statement.
// Indices count from 1. Every parameter is eight bytes.

typedef long long i64;

#define ELEMENT (blockIdx.x * (i64)blockDim.x + threadIdx.x)

extern "C" __global__ void check(i64 count, const i64 *index, i64 extent, double *bad) {
    i64 k = ELEMENT;
    if (k < count && (index[k] < 1 || index[k] > extent))
        *bad = 1;
}

extern "C" __global__ void clear(i64 count, double *q) {
    i64 k = ELEMENT;
    if (k < count)
        q[k] = 0;
}

extern "C" __global__ void clear_at(i64 count, double *q, const i64 *index) {
    i64 k = ELEMENT;
    if (k < count)
        q[index[k] - 1] = 0;
}

// q[cells] .+= K .* p[cells], with a thread for each corner. A matrix is stored by columns.
extern "C" __global__ void multiply(i64 count, double *q, const i64 *__restrict__ cells,
                                    const double *__restrict__ p, const double *__restrict__ K) {
    i64 k = ELEMENT;
    if (k >= count)
        return;
    const i64 *cell = cells + k / 3 * 3;
    const double *row = K + k / 3 * 9 + k % 3;
    atomicAdd(&q[cells[k] - 1], row[0] * p[cell[0] - 1] + row[3] * p[cell[1] - 1] + row[6] * p[cell[2] - 1]);
}

// out .= a .+ scale .* b
extern "C" __global__ void add_scaled(i64 count, double *out, const double *a, double scale,
                                      const double *b) {
    i64 k = ELEMENT;
    if (k < count)
        out[k] = a[k] + scale * b[k];
}

// Adds to `total`, and clears `next` for the next call, which saves a launch.
extern "C" __global__ void dot(i64 count, const double *a, const double *b, double *total, double *next) {
    __shared__ double warps[32];
    double sum = 0;
    for (i64 k = ELEMENT; k < count; k += gridDim.x * (i64)blockDim.x)
        sum += a[k] * b[k];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
        sum += warps[warp];
    atomicAdd(total, sum);
    if (blockIdx.x == 0)
        *next = 0;
}
