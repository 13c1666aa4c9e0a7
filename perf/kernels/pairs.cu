#include "kernels.cuh"

static __global__ void plain(Pairs m) {
    int pair = thread_number();
    if (pair >= m.count)
        return;
    int first = __ldg(m.first + pair), second = __ldg(m.second + pair);
    double a[3], b[3], force[3];
    load_row<3>(m.position, first, a);
    load_row<3>(m.position, second, b);
    lennard_jones(a, b, m.cutoff_squared, force);
    EACH(k, 3) atomicAdd(m.force + 3 * first + k, force[k]);
    EACH(k, 3) atomicAdd(m.force + 3 * second + k, -force[k]);
}

/* LANES threads share a first particle, and sum its force among them. The forces on the second particles go
 * through shared memory, so that three neighbouring lanes add to one row. */
template <int LANES> static __global__ void by_particle(Pairs m) {
    extern __shared__ double staged[];
    int first = thread_number() / LANES, lane = threadIdx.x % WARP, pair = 0, end = 0;
    double *forces = staged + 3 * (threadIdx.x - lane), own[3] = {}, total[3] = {};
    if (first < m.particles) {
        pair = __ldg(m.starts + first) + lane % LANES;
        end = __ldg(m.starts + first + 1);
        load_row<3>(m.position, first, own);
    }
    for (; __any_sync(ALL_LANES, pair < end); pair += LANES) {
        int second = -1;
        if (pair < end) {
            double other[3], force[3];
            second = __ldg(m.second + pair);
            load_row<3>(m.position, second, other);
            lennard_jones(own, other, m.cutoff_squared, force);
            EACH(k, 3) {
                total[k] += force[k];
                forces[3 * lane + k] = force[k];
            }
        }
        __syncwarp();
        EACH(turn, 3) {
            int entry = turn * WARP + lane, target = __shfl_sync(ALL_LANES, second, entry / 3);
            if (target >= 0)
                atomicAdd(m.force + 3 * target + entry % 3, -forces[entry]);
        }
        __syncwarp();
    }
    EACH(k, 3) total[k] = sum_lanes<LANES>(total[k]);
    if (first < m.particles && lane % LANES == 0)
        EACH(k, 3) atomicAdd(m.force + 3 * first + k, total[k]);
}

template <int LANES> static int launch_by_particle(const Pairs &m, int threads) {
    by_particle<LANES>
        <<<blocks_for(LANES * m.particles, threads), threads, 3 * threads * sizeof(double)>>>(m);
    return launched();
}

PEER(pairs_plain, Pairs, Nothing) {
    plain<<<blocks_for(m.count, threads), threads>>>(m);
    return launched();
}

PEER(pairs_by_particle, Pairs, Nothing) {
    return launch_by_particle<1>(m, threads);
}

PEER(pairs_by_particle_in_fours, Pairs, Nothing) {
    return launch_by_particle<4>(m, threads);
}

PEER(pairs_by_particle_in_warps, Pairs, Nothing) {
    return launch_by_particle<WARP>(m, threads);
}
