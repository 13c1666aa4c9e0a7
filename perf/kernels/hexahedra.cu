#include "kernels.cuh"

static __global__ void plain(Hexahedra m) {
    int element = thread_number(), corners[8];
    if (element >= m.count)
        return;
    double local[8], row[8];
    EACH(j, 8) corners[j] = __ldg(m.corners + 8 * element + j);
    EACH(j, 8) local[j] = __ldg(m.x + corners[j]);
    EACH(i, 8) {
        double sum = 0;
        load_row<8>(m.matrices, 8 * element + i, row);
        EACH(j, 8) sum += row[j] * local[j];
        atomicAdd(m.y + corners[i], sum);
    }
}

/* A thread has one row of a matrix. Here and below, every warp has four whole elements or none. */
static __global__ void by_row(Hexahedra m) {
    if (thread_number() >= 8 * m.count)
        return;
    int corner = __ldg(m.corners + thread_number());
    double row[8], own = __ldg(m.x + corner), sum = 0;
    load_row<8>(m.matrices, thread_number(), row);
    EACH(j, 8) sum += row[j] * __shfl_sync(ALL_LANES, own, j, 8);
    atomicAdd(m.y + corner, sum);
}

/* A warp reads each of its four matrices in one coalesced load, which gives a lane a quarter of a row. */
static __global__ void coalesced(Hexahedra m) {
    if (thread_number() >= 8 * m.count)
        return;
    int lane = threadIdx.x % WARP, quarter = lane % 4, corner = __ldg(m.corners + thread_number());
    const double2 *entries =
        reinterpret_cast<const double2 *>(m.matrices) + 4 * (thread_number() - lane) + lane;
    double2 two[4];
    EACH(element, 4) two[element] = __ldcs(entries + WARP * element);
    double own = __ldg(m.x + corner), parts[4];
    EACH(element, 4) {
        int column = 8 * element + 2 * quarter;
        parts[element] = two[element].x * __shfl_sync(ALL_LANES, own, column) +
                         two[element].y * __shfl_sync(ALL_LANES, own, column + 1);
    }
    transpose(parts); /* now the four quarters of row lane / 4 of element lane % 4 */
    int target = __shfl_sync(ALL_LANES, corner, 8 * quarter + lane / 4);
    atomicAdd(m.y + target, parts[0] + parts[1] + parts[2] + parts[3]);
}

static int launch_warps(void kernel(Hexahedra), const Hexahedra &m, int threads) {
    if (m.count % 4)
        return UNSUITED;
    kernel<<<blocks_for(8 * m.count, threads), threads>>>(m);
    return launched();
}

PEER(hexahedra_plain, Hexahedra, Nothing) {
    plain<<<blocks_for(m.count, threads), threads>>>(m);
    return launched();
}

PEER(hexahedra_by_row, Hexahedra, Nothing) {
    return launch_warps(by_row, m, threads);
}

PEER(hexahedra_coalesced, Hexahedra, Nothing) {
    return launch_warps(coalesced, m, threads);
}
