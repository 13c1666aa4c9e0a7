/* The step of examples/particles as one kernel: a particle for each thread, and no check. */
extern "C" __global__ void step(double *__restrict__ xs, double *__restrict__ ys,
                                const double *__restrict__ us, const double *__restrict__ vs,
                                double *__restrict__ charge, long long count, long long width, double time) {
    int particle = blockIdx.x * blockDim.x + threadIdx.x;
    if (particle >= count)
        return;
    double x = xs[particle] + us[particle] * time, y = ys[particle] + vs[particle] * time;
    xs[particle] = x;
    ys[particle] = y;
    int i = (int)x, j = (int)y;
    double a = x - i, b = y - j, *node = charge + i * width + j;
    atomicAdd(node, (1 - a) * (1 - b));
    atomicAdd(node + 1, (1 - a) * b);
    atomicAdd(node + width, a * (1 - b));
    atomicAdd(node + width + 1, a * b);
}
