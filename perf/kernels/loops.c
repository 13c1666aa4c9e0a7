/* The CPU's peers, all unchecked. Each problem is a serial loop, and two OpenMP loops: one with atomic
 * additions, and one in which every thread but the first adds to a copy of its own. */
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>

#include "problems.h"

typedef enum Sharing { SERIAL, ATOMIC, PRIVATE } Sharing;

/* Runs some of a problem's iterations, and adds their results to `out`. It returns its part of a sum. */
typedef double Loop(const void *problem, int64_t begin, int64_t end, double *restrict out, bool atomic);

enum { THREADS = 2 };

INLINE void add(double *target, double value, bool atomic) {
    if (atomic) { /* NOLINT(bugprone-branch-clone): the pragma is the difference */
#pragma omp atomic
        *target += value;
    } else {
        *target += value;
    }
}

/* Memory that is kept from call to call, and that its user leaves zero. */
static double *zeros(int64_t length) {
    static double *kept;
    static int64_t capacity;
    if (length > capacity) {
        free(kept);
        kept = calloc((size_t)length, sizeof *kept);
        capacity = length;
    }
    if (!kept)
        abort();
    return kept;
}

/* One thread's part of a parallel region. It is inlined there, and so then is the loop. */
INLINE double take_part(Loop *loop, const void *problem, int64_t count, double *out, double *copies,
                        int64_t length) {
    int thread = omp_get_thread_num(), threads = omp_get_num_threads();
    int64_t begin = count * thread / threads, end = count * (thread + 1) / threads;
    if (!copies)
        return loop(problem, begin, end, out, true);
    double sum = loop(problem, begin, end, thread ? copies + (thread - 1) * length : out, false);
#pragma omp barrier
    for (double *copy = copies; copy < copies + (threads - 1) * length; copy += length) {
#pragma omp for simd schedule(static) nowait
        for (int64_t k = 0; k < length; k++) {
            out[k] += copy[k];
            copy[k] = 0;
        }
    }
    return sum;
}

/* Defines name(problem, sharing), which runs name_loop over `count` iterations into `length` elements. */
#define SHARE_OUT(name, Problem, count, out, length)                                           \
    double name(const Problem *m, Sharing sharing);                                            \
    double name(const Problem *m, Sharing sharing) {                                           \
        if (sharing == SERIAL)                                                                 \
            return name##_loop(m, 0, count, out, false);                                       \
        double sum = 0, *copies = sharing == PRIVATE ? zeros((THREADS - 1) * (length)) : NULL; \
        _Pragma("omp parallel num_threads(THREADS) reduction(+ : sum)") sum +=                 \
            take_part(name##_loop, m, count, out, copies, length);                             \
        return sum;                                                                            \
    }

INLINE double flux_loop(const void *problem, int64_t begin, int64_t end, double *restrict out, bool atomic) {
    const Flux m = *(const Flux *)problem;
    for (int64_t face = begin; face < end; face++) {
        int64_t left = m.left[face], right = m.right[face];
        double flux[4];
        rusanov(m.state + 4 * left, m.state + 4 * right, m.nx[face], m.ny[face], flux);
        for (int k = 0; k < 4; k++)
            add(&out[4 * left + k], -flux[k], atomic);
        for (int k = 0; k < 4; k++)
            add(&out[4 * right + k], flux[k], atomic);
    }
    return 0;
}
SHARE_OUT(flux, Flux, m->faces, m->residual, 4 * m->cells)

INLINE double particles_loop(const void *problem, int64_t begin, int64_t end, double *restrict out,
                             bool atomic) {
    const Particles m = *(const Particles *)problem;
    for (int64_t particle = begin; particle < end; particle++) {
        double x = m.x[particle] + m.u[particle] * m.dt, y = m.y[particle] + m.v[particle] * m.dt, shares[4];
        m.x[particle] = x;
        m.y[particle] = y;
        int32_t i = (int32_t)x, j = (int32_t)y;
        cloud_in_cell(x - i, y - j, shares);
        for (int k = 0; k < 4; k++)
            add(&out[(i + k / 2) * m.width + j + k % 2], shares[k], atomic);
    }
    return 0;
}
SHARE_OUT(particles, Particles, m->count, m->charge, m->width * m->width)

/* The first particle's position and force stay in registers for all of its pairs. */
INLINE double pairs_loop(const void *problem, int64_t begin, int64_t end, double *restrict out, bool atomic) {
    const Pairs m = *(const Pairs *)problem;
    for (int64_t first = begin; first < end; first++) {
        double own[3] = {m.position[3 * first], m.position[3 * first + 1], m.position[3 * first + 2]};
        double total[3] = {0}, force[3];
        for (int32_t pair = m.starts[first]; pair < m.starts[first + 1]; pair++) {
            int64_t second = m.second[pair];
            lennard_jones(own, m.position + 3 * second, m.cutoff_squared, force);
            for (int k = 0; k < 3; k++) {
                total[k] += force[k];
                add(&out[3 * second + k], -force[k], atomic);
            }
        }
        for (int k = 0; k < 3; k++)
            add(&out[3 * first + k], total[k], atomic);
    }
    return 0;
}
SHARE_OUT(pairs, Pairs, m->particles, m->force, 3 * m->particles)

/* Adds one element's matrix times its part of x, and returns the product of that with the same part. */
INLINE double multiply_element(int size, const int32_t *corners, const double *matrix, const double *x,
                               double *restrict out, bool atomic) {
    double local[8], product[8], energy = 0;
    for (int j = 0; j < size; j++)
        local[j] = x[corners[j]];
    for (int i = 0; i < size; i++, matrix += size) {
        product[i] = matrix[0] * local[0];
        for (int j = 1; j < size; j++)
            product[i] += matrix[j] * local[j];
    }
    for (int i = 0; i < size; i++) {
        add(&out[corners[i]], product[i], atomic);
        energy += product[i] * local[i];
    }
    return energy;
}

INLINE double hexahedra_loop(const void *problem, int64_t begin, int64_t end, double *restrict out,
                             bool atomic) {
    const Hexahedra m = *(const Hexahedra *)problem;
    for (int64_t element = begin; element < end; element++)
        multiply_element(8, m.corners + 8 * element, m.matrices + 64 * element, m.x, out, atomic);
    return 0;
}
SHARE_OUT(hexahedra, Hexahedra, m->count, m->y, m->nodes)

INLINE double triangles_loop(const void *problem, int64_t begin, int64_t end, double *restrict out,
                             bool atomic) {
    const Gradients m = *(const Gradients *)problem;
    double energy = 0;
    for (int64_t element = begin; element < end; element++)
        energy += multiply_element(3, m.corners + 3 * element, m.matrices + 9 * element, m.p, out, atomic);
    return energy;
}
SHARE_OUT(triangles, Gradients, m->triangles, m->q, m->nodes)

void gradients(const Gradients *m, Sharing sharing);
void gradients(const Gradients *m, Sharing sharing) {
    double alpha = *m->squared / triangles(m, sharing), squared = 0;
    double *restrict u = m->u, *restrict r = m->r, *restrict p = m->p, *restrict q = m->q;
    int64_t nodes = m->nodes;
#pragma omp parallel for simd num_threads(THREADS) if (parallel : sharing != SERIAL) reduction(+ : squared)
    for (int64_t k = 0; k < nodes; k++) {
        u[k] += alpha * p[k];
        r[k] -= alpha * q[k];
        q[k] = 0;
        squared += r[k] * r[k];
    }
    double beta = squared / *m->squared;
#pragma omp parallel for simd num_threads(THREADS) if (parallel : sharing != SERIAL)
    for (int64_t k = 0; k < nodes; k++)
        p[k] = r[k] + beta * p[k];
    *m->squared = squared;
}
