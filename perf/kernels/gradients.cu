/* The scalars stay on the device. Each sum is cleared by an earlier kernel, which saves a launch. */
#include "kernels.cuh"

struct Scratch {
    double *energy;         /* p . q, which is zero between steps */
    double *previous;       /* r . r as the step began */
    const double *by_entry; /* the matrices, as nine arrays with an element for each triangle */
};

/* Adds a triangle's matrix times its part of p to q, and returns its part of p . q. */
template <bool BY_ENTRY>
INLINE double multiply_triangle(const Gradients &m, const Scratch &own, int triangle) {
    int corners[3];
    double local[3], matrix[9], energy = 0;
    EACH(j, 3) corners[j] = __ldg(m.corners + 3 * triangle + j);
    EACH(k, 9)
    matrix[k] = __ldg(BY_ENTRY ? own.by_entry + k * m.triangles + triangle : m.matrices + 9 * triangle + k);
    EACH(j, 3) local[j] = __ldg(m.p + corners[j]);
    EACH(i, 3) {
        double product =
            matrix[3 * i] * local[0] + matrix[3 * i + 1] * local[1] + matrix[3 * i + 2] * local[2];
        atomicAdd(m.q + corners[i], product);
        energy += product * local[i];
    }
    return energy;
}

INLINE void begin_step(const Gradients &m, const Scratch &own) {
    if (thread_number() == 0) {
        *own.previous = *m.squared;
        *m.squared = 0;
    }
}

/* Returns the node's new residual. */
INLINE double advance_node(const Gradients &m, int node, double alpha) {
    double u = m.u[node] + alpha * m.p[node], r = m.r[node] - alpha * m.q[node];
    m.u[node] = u;
    m.r[node] = r;
    m.q[node] = 0;
    return r;
}

static __global__ void multiply(Gradients m, Scratch own) {
    begin_step(m, own);
    if (thread_number() < m.triangles)
        multiply_triangle<false>(m, own, thread_number());
}

static __global__ void dot(int count, const double *a, const double *b, double *total) {
    double sum = 0;
    for (int k = thread_number(); k < count; k += thread_count())
        sum += __ldg(a + k) * __ldg(b + k);
    add_block_sum(total, sum);
}

static __global__ void advance(Gradients m, Scratch own) {
    if (thread_number() < m.nodes)
        advance_node(m, thread_number(), *own.previous / *own.energy);
}

static __global__ void turn(Gradients m, Scratch own) {
    int node = thread_number();
    if (node < m.nodes)
        m.p[node] = m.r[node] + *m.squared / *own.previous * m.p[node];
    if (node == 0)
        *own.energy = 0;
}

template <bool BY_ENTRY> static __global__ void multiply_and_dot(Gradients m, Scratch own) {
    begin_step(m, own);
    double energy = 0;
    for (int triangle = thread_number(); triangle < m.triangles; triangle += thread_count())
        energy += multiply_triangle<BY_ENTRY>(m, own, triangle);
    add_block_sum(own.energy, energy);
}

static __global__ void advance_and_dot(Gradients m, Scratch own) {
    double alpha = *own.previous / *own.energy, squared = 0;
    for (int node = thread_number(); node < m.nodes; node += thread_count()) {
        double r = advance_node(m, node, alpha);
        squared += r * r;
    }
    add_block_sum(m.squared, squared);
}

template <bool BY_ENTRY> static int launch_fused(const Gradients &m, const Scratch &own, int threads) {
    constexpr auto first = multiply_and_dot<BY_ENTRY>;
    first<<<resident_blocks<first>(m.triangles, threads), threads>>>(m, own);
    advance_and_dot<<<resident_blocks<advance_and_dot>(m.nodes, threads), threads>>>(m, own);
    turn<<<blocks_for(m.nodes, threads), threads>>>(m, own);
    return launched();
}

PEER(gradients_plain, Gradients, Scratch) {
    int blocks = blocks_for(m.nodes, threads), dot_blocks = resident_blocks<dot>(m.nodes, threads);
    multiply<<<blocks_for(m.triangles, threads), threads>>>(m, own);
    dot<<<dot_blocks, threads>>>(m.nodes, m.p, m.q, own.energy);
    advance<<<blocks, threads>>>(m, own);
    dot<<<dot_blocks, threads>>>(m.nodes, m.r, m.r, m.squared);
    turn<<<blocks, threads>>>(m, own);
    return launched();
}

PEER(gradients_fused, Gradients, Scratch) {
    return launch_fused<false>(m, own, threads);
}

PEER(gradients_by_entry, Gradients, Scratch) {
    return launch_fused<true>(m, own, threads);
}
