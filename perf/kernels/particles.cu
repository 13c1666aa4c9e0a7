#include "kernels.cuh"

/* Four sums for each cell, which are zero between steps. */
struct Cells {
    double *corners;
};

enum { MOST_SHARED_BYTES = 48 << 10 };

/* Moves a particle, and gives its cell and its shares. */
INLINE int2 move(const Particles &m, int particle, double shares[4]) {
    double x = m.x[particle] + __ldg(m.u + particle) * m.dt, y = m.y[particle] + __ldg(m.v + particle) * m.dt;
    m.x[particle] = x;
    m.y[particle] = y;
    int i = int(x), j = int(y);
    cloud_in_cell(x - i, y - j, shares);
    return make_int2(i, j);
}

INLINE void move_and_deposit(const Particles &m, int particle, double *charge) {
    double shares[4];
    int2 cell = move(m, particle, shares);
    EACH(k, 4) atomicAdd(charge + (cell.x + k / 2) * int(m.width) + cell.y + k % 2, shares[k]);
}

static __global__ void plain(Particles m) {
    if (thread_number() < m.count)
        move_and_deposit(m, thread_number(), m.charge);
}

static __global__ void binned(Particles m) {
    extern __shared__ double bins[];
    int nodes = m.width * m.width;
    for (int node = threadIdx.x; node < nodes; node += blockDim.x)
        bins[node] = 0;
    __syncthreads();
    for (int particle = thread_number(); particle < m.count; particle += thread_count())
        move_and_deposit(m, particle, bins);
    __syncthreads();
    for (int node = threadIdx.x; node < nodes; node += blockDim.x)
        atomicAdd(m.charge + node, bins[node]);
}

/* Four neighbouring lanes add one particle's shares: to its nodes, or BY_CELL to its cell's one sector. */
template <bool BY_CELL> static __global__ void transposed(Particles m, double *out) {
    int first = -1, k = threadIdx.x % 4, width = m.width;
    double shares[4] = {};
    if (thread_number() < m.count) {
        int2 cell = move(m, thread_number(), shares);
        first = BY_CELL ? 4 * (cell.x * (width - 1) + cell.y) : cell.x * width + cell.y;
    }
    transpose(shares);
    EACH(j, 4) {
        int target = from_lane(first, j);
        if (target >= 0)
            atomicAdd(out + target + (BY_CELL ? k : k / 2 * width + k % 2), shares[j]);
    }
}

/* Each node takes its corner of the cells around it. */
static __global__ void gather_corners(Particles m, double *corners) {
    int node = thread_number(), width = m.width, side = width - 1;
    if (node >= width * width)
        return;
    double sum = m.charge[node];
    EACH(k, 4) {
        int i = node / width - k / 2, j = node % width - k % 2;
        if (i >= 0 && i < side && j >= 0 && j < side) {
            sum += corners[4 * (i * side + j) + k];
            corners[4 * (i * side + j) + k] = 0;
        }
    }
    m.charge[node] = sum;
}

PEER(particles_plain, Particles, Cells) {
    plain<<<blocks_for(m.count, threads), threads>>>(m);
    return launched();
}

PEER(particles_binned, Particles, Cells) {
    size_t bytes = m.width * m.width * sizeof(double);
    if (bytes > MOST_SHARED_BYTES)
        return UNSUITED;
    binned<<<resident_blocks<binned>(m.count, threads, bytes), threads, bytes>>>(m);
    return launched();
}

PEER(particles_transposed, Particles, Cells) {
    transposed<false><<<blocks_for(m.count, threads), threads>>>(m, m.charge);
    return launched();
}

PEER(particles_by_cell, Particles, Cells) {
    transposed<true><<<blocks_for(m.count, threads), threads>>>(m, own.corners);
    gather_corners<<<blocks_for(m.width * m.width, threads), threads>>>(m, own.corners);
    return launched();
}
