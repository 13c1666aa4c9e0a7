#include "kernels.cuh"

/* Each cell's faces, from starts[cell]: the cell beyond, and the outward normal. */
struct Sides {
    const int32_t *starts, *other;
    const double *nx, *ny;
};

INLINE void face_flux(const Flux &m, int face, int &left, int &right, double flux[4]) {
    double a[4], b[4], nx = __ldg(m.nx + face), ny = __ldg(m.ny + face);
    left = __ldg(m.left + face);
    right = __ldg(m.right + face);
    load_row<4>(m.state, left, a);
    load_row<4>(m.state, right, b);
    rusanov(a, b, nx, ny, flux);
}

static __global__ void plain(Flux m) {
    int face = thread_number(), left, right;
    if (face >= m.faces)
        return;
    double flux[4];
    face_flux(m, face, left, right, flux);
    EACH(k, 4) atomicAdd(m.residual + 4 * left + k, -flux[k]);
    EACH(k, 4) atomicAdd(m.residual + 4 * right + k, flux[k]);
}

/* A thread computes one face, and then four neighbouring lanes add to one row. */
static __global__ void transposed(Flux m) {
    int face = thread_number(), left = -1, right = -1, k = threadIdx.x % 4;
    double flux[4] = {};
    if (face < m.faces)
        face_flux(m, face, left, right, flux);
    transpose(flux);
    EACH(j, 4) {
        int from = from_lane(left, j), to = from_lane(right, j);
        if (from >= 0) {
            atomicAdd(m.residual + 4 * from + k, -flux[j]);
            atomicAdd(m.residual + 4 * to + k, flux[j]);
        }
    }
}

/* LANES threads share a cell and compute all of its faces, so each flux is computed twice and nothing is
 * atomic. */
template <int LANES> static __global__ void by_cell(Flux m, Sides sides) {
    int cell = thread_number() / LANES, lane = threadIdx.x % LANES;
    double sum[4] = {}, old[4 / LANES], own[4], other[4], flux[4];
    if (cell < m.cells) {
        load_row<4>(m.state, cell, own);
        load_row<4 / LANES>(m.residual, thread_number(), old);
        for (int side = __ldg(sides.starts + cell) + lane, end = __ldg(sides.starts + cell + 1); side < end;
             side += LANES) {
            load_row<4>(m.state, __ldg(sides.other + side), other);
            rusanov(own, other, __ldg(sides.nx + side), __ldg(sides.ny + side), flux);
            EACH(k, 4) sum[k] += flux[k];
        }
    }
    if constexpr (LANES == 4) {
        transpose(sum);
        if (cell < m.cells)
            m.residual[thread_number()] = old[0] - (sum[0] + sum[1] + sum[2] + sum[3]);
    } else if (cell < m.cells) {
        double2 *row = reinterpret_cast<double2 *>(m.residual) + 2 * cell;
        EACH(k, 2) row[k] = make_double2(old[2 * k] - sum[2 * k], old[2 * k + 1] - sum[2 * k + 1]);
    }
}

PEER(flux_plain, Flux, Sides) {
    plain<<<blocks_for(m.faces, threads), threads>>>(m);
    return launched();
}

PEER(flux_transposed, Flux, Sides) {
    transposed<<<blocks_for(m.faces, threads), threads>>>(m);
    return launched();
}

PEER(flux_by_cell, Flux, Sides) {
    by_cell<1><<<blocks_for(m.cells, threads), threads>>>(m, own);
    return launched();
}

PEER(flux_by_cell_in_fours, Flux, Sides) {
    by_cell<4><<<blocks_for(4 * m.cells, threads), threads>>>(m, own);
    return launched();
}
