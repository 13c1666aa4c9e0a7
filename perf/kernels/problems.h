/* The problems as the hand-written peers see them, and the arithmetic that those on both devices share.
 * problems.py fills each struct, member by member in this order. */
#ifndef PERF_PROBLEMS_H
#define PERF_PROBLEMS_H

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define INLINE static __device__ __forceinline__
#else
#define INLINE static inline __attribute__((always_inline))
#endif

typedef struct Flux {
    int64_t faces, cells;
    const int32_t *left, *right;
    const double *nx, *ny, *state; /* rows of density, momentum and energy */
    double *residual;
} Flux;

typedef struct Particles {
    int64_t count, width; /* the grid has width by width nodes */
    double dt;
    const double *u, *v;
    double *x, *y, *charge;
} Particles;

typedef struct Pairs {
    int64_t count, particles;
    double cutoff_squared;
    const int32_t *first, *second, *starts; /* particle i is the first of the pairs from starts[i] */
    const double *position;
    double *force;
} Pairs;

typedef struct Hexahedra {
    int64_t count, nodes;
    const int32_t *corners;
    const double *matrices, *x;
    double *y;
} Hexahedra;

/* Between steps q is zero, and *squared is r . r. */
typedef struct Gradients {
    int64_t triangles, nodes;
    const int32_t *corners;
    const double *matrices;
    double *u, *r, *p, *q, *squared;
} Gradients;

/* Rusanov's flux for the Euler equations, from state a to state b. */
INLINE void rusanov(const double a[4], const double b[4], double nx, double ny, double flux[4]) {
    double volume_a = 1 / a[0], volume_b = 1 / b[0];
    double pa = 0.4 * (a[3] - 0.5 * (a[1] * a[1] + a[2] * a[2]) * volume_a);
    double pb = 0.4 * (b[3] - 0.5 * (b[1] * b[1] + b[2] * b[2]) * volume_b);
    double va = (a[1] * nx + a[2] * ny) * volume_a, vb = (b[1] * nx + b[2] * ny) * volume_b;
    double sa = fabs(va) + sqrt(1.4 * pa * volume_a), sb = fabs(vb) + sqrt(1.4 * pb * volume_b);
    double speed = sa > sb ? sa : sb;
    double from_a = va + speed, from_b = vb - speed;
    flux[0] = 0.5 * (a[0] * from_a + b[0] * from_b);
    flux[1] = 0.5 * (a[1] * from_a + b[1] * from_b + (pa + pb) * nx);
    flux[2] = 0.5 * (a[2] * from_a + b[2] * from_b + (pa + pb) * ny);
    flux[3] = 0.5 * (a[3] * from_a + b[3] * from_b + (pa * va + pb * vb));
}

/* A particle's shares for the corners of its cell, from its place within that. */
INLINE void cloud_in_cell(double a, double b, double shares[4]) {
    shares[0] = (1 - a) * (1 - b);
    shares[1] = (1 - a) * b;
    shares[2] = a * (1 - b);
    shares[3] = a * b;
}

/* The Lennard-Jones force on the particle at a from that at b. */
INLINE void lennard_jones(const double a[3], const double b[3], double cutoff_squared, double force[3]) {
    double dx = a[0] - b[0], dy = a[1] - b[1], dz = a[2] - b[2];
    double squared = dx * dx + dy * dy + dz * dz, inverse = 1 / squared, sixth = inverse * inverse * inverse;
    /* A product, since a processor would often mispredict a branch on the cutoff. */
    double scale = 48 * (squared < cutoff_squared) * sixth * (sixth - 0.5) * inverse;
    force[0] = scale * dx;
    force[1] = scale * dy;
    force[2] = scale * dz;
}

#endif
