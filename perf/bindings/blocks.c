/* The yardstick for Julia's blocks: those of kernels/kernels.jl, built through the C API on Julia's memory.
 * Each takes its problem's arrays and numbers in the order of kernels/problems.jl. Indices count from 1. */
#include "harness/bench.h"

typedef struct Rows {
    void *data;
    int64_t count, width;
    int32_t device_type;
} Rows;

typedef ixv_fused *Builder(const Rows *arrays, const double *numbers);
Builder from_c_flux, from_c_advection, from_c_pairs, from_c_particles, from_c_hexahedra;

/* Runs the block `steps` times on the default stream of device 0, and waits. */
void from_c_run(int32_t device_type, ixv_fused *block, int32_t steps);

/* ---- Expressions that nest as calls. They are released when their block is finished. ---- */

enum { MOST_NODES = 256 };
static ixv_array *nodes[MOST_NODES];
static int node_count;

static ixv_array **next_node(void) {
    bench_require(node_count < MOST_NODES, "a block has too many nodes");
    return &nodes[node_count++];
}

#define RETURN_NODE(function, ...)           \
    ixv_array **out = next_node();           \
    bench_check(function(__VA_ARGS__, out)); \
    return *out

/* Rows of one number are a vector. */
static ixv_array *wrap(Rows rows, int32_t dtype) {
    int64_t shape[] = {rows.count, rows.width};
    RETURN_NODE(ixv_wrap, rows.device_type, 0, rows.data, dtype, rows.width > 1 ? 2 : 1, shape, NULL, 0);
}

static ixv_array *real(double value) {
    RETURN_NODE(ixv_scalar, IXV_F64, &value);
}
static ixv_array *whole(int32_t value) {
    RETURN_NODE(ixv_scalar, IXV_I32, &value);
}
static ixv_array *unary(int32_t op, ixv_array *a) {
    RETURN_NODE(ixv_unary, op, a);
}
static ixv_array *binary(int32_t op, ixv_array *a, ixv_array *b) {
    RETURN_NODE(ixv_binary, op, a, b);
}
static ixv_array *add(ixv_array *a, ixv_array *b) {
    return binary(IXV_ADD, a, b);
}
static ixv_array *sub(ixv_array *a, ixv_array *b) {
    return binary(IXV_SUBTRACT, a, b);
}
static ixv_array *mul(ixv_array *a, ixv_array *b) {
    return binary(IXV_MULTIPLY, a, b);
}
static ixv_array *inverse(ixv_array *a) {
    return binary(IXV_DIVIDE, real(1), a);
}
static ixv_array *where(ixv_array *test, ixv_array *a, ixv_array *b) {
    RETURN_NODE(ixv_where, test, a, b);
}
static ixv_array *truncated(ixv_array *a) {
    RETURN_NODE(ixv_cast, a, IXV_I32);
}
static ixv_array *at(ixv_array *a, ixv_array *index) {
    RETURN_NODE(ixv_view, a, 0, index, IXV_ONE_BASED);
}
static ixv_array *column(ixv_array *a, int64_t k) {
    RETURN_NODE(ixv_select, a, 1, k);
}
static ixv_array *row_of_four(ixv_array *const parts[4]) {
    RETURN_NODE(ixv_stack, 4, parts, 1);
}
static ixv_array *sum(ixv_array *a) {
    RETURN_NODE(ixv_reduce_lazy, a, IXV_ADD, 1, (int32_t[]){1});
}

static ixv_array *reshaped(ixv_array *a, int32_t ndim, const int64_t *shape) {
    RETURN_NODE(ixv_reshape, a, ndim, shape);
}

typedef struct Update {
    ixv_array *dst;
    int32_t op;
    ixv_array *src;
} Update;

static ixv_fused *finish(int count, const Update *updates) {
    ixv_fused *block;
    bench_check(ixv_fused_create(&block));
    for (int k = 0; k < count; k++)
        bench_check(ixv_fused_update(block, updates[k].dst, updates[k].op, updates[k].src, 0));
    while (node_count > 0)
        ixv_release(nodes[--node_count]);
    return block;
}

/* r[from] -= amount; r[to] += amount */
static ixv_fused *transfer(ixv_array *r, ixv_array *from, ixv_array *to, ixv_array *amount) {
    return finish(2, (Update[]){{at(r, from), IXV_SUBTRACT, amount}, {at(r, to), IXV_ADD, amount}});
}

/* ---- The kernels ---- */

typedef struct Side {
    ixv_array *q[4], *pressure, *velocity, *speed;
} Side;

static Side side(ixv_array *state, ixv_array *nx, ixv_array *ny) {
    Side s;
    for (int k = 0; k < 4; k++)
        s.q[k] = column(state, k);
    ixv_array *volume = inverse(s.q[0]), *squared = add(mul(s.q[1], s.q[1]), mul(s.q[2], s.q[2]));
    s.pressure = mul(real(0.4), sub(s.q[3], mul(mul(real(0.5), squared), volume)));
    s.velocity = mul(add(mul(s.q[1], nx), mul(s.q[2], ny)), volume);
    s.speed = add(unary(IXV_ABS, s.velocity), unary(IXV_SQRT, mul(mul(real(1.4), s.pressure), volume)));
    return s;
}

ixv_fused *from_c_flux(const Rows *arrays, const double *numbers) {
    (void)numbers;
    ixv_array *left = wrap(arrays[0], IXV_I32), *right = wrap(arrays[1], IXV_I32);
    ixv_array *normal = wrap(arrays[2], IXV_F64), *u = wrap(arrays[3], IXV_F64);
    ixv_array *nx = column(normal, 0), *ny = column(normal, 1), *parts[4];
    Side a = side(at(u, left), nx, ny), b = side(at(u, right), nx, ny);
    ixv_array *speed = where(binary(IXV_GREATER, a.speed, b.speed), a.speed, b.speed);
    ixv_array *from_a = add(a.velocity, speed), *from_b = sub(b.velocity, speed);
    ixv_array *pressure = add(a.pressure, b.pressure);
    ixv_array *work = add(mul(a.pressure, a.velocity), mul(b.pressure, b.velocity));
    ixv_array *pushed[] = {NULL, mul(pressure, nx), mul(pressure, ny), work};
    for (int k = 0; k < 4; k++) {
        ixv_array *carried = add(mul(a.q[k], from_a), mul(b.q[k], from_b));
        parts[k] = mul(real(0.5), pushed[k] ? add(carried, pushed[k]) : carried);
    }
    return transfer(wrap(arrays[4], IXV_F64), left, right, row_of_four(parts));
}

ixv_fused *from_c_advection(const Rows *arrays, const double *numbers) {
    (void)numbers;
    ixv_array *left = wrap(arrays[0], IXV_I32), *right = wrap(arrays[1], IXV_I32);
    ixv_array *speed = sum(mul(wrap(arrays[3], IXV_F64), wrap(arrays[2], IXV_F64)));
    ixv_array *u = wrap(arrays[4], IXV_F64);
    ixv_array *upwind = where(binary(IXV_GREATER, speed, real(0)), at(u, left), at(u, right));
    return transfer(wrap(arrays[5], IXV_F64), left, right, mul(speed, upwind));
}

ixv_fused *from_c_pairs(const Rows *arrays, const double *numbers) {
    ixv_array *first = wrap(arrays[0], IXV_I32), *second = wrap(arrays[1], IXV_I32);
    ixv_array *x = wrap(arrays[2], IXV_F64), *force = wrap(arrays[3], IXV_F64);
    ixv_array *apart = sub(at(x, first), at(x, second)), *squared = sum(mul(apart, apart));
    ixv_array *closeness = inverse(squared), *sixth = mul(mul(closeness, closeness), closeness);
    ixv_array *scale = mul(mul(mul(real(48), sixth), sub(sixth, real(0.5))), closeness);
    scale = where(binary(IXV_LESS, squared, real(numbers[0])), scale, real(0));
    ixv_array *f = mul(reshaped(scale, 2, (int64_t[]){arrays[0].count, 1}), apart);
    return finish(2, (Update[]){{at(force, first), IXV_ADD, f}, {at(force, second), IXV_SUBTRACT, f}});
}

ixv_fused *from_c_particles(const Rows *arrays, const double *numbers) {
    ixv_array *x = wrap(arrays[0], IXV_F64), *moved = mul(real(numbers[0]), wrap(arrays[1], IXV_F64));
    ixv_array *width = whole((int32_t)numbers[1]), *next = whole(1);
    ixv_array *i = truncated(column(x, 0)), *j = truncated(column(x, 1));
    ixv_array *low = add(add(mul(j, width), i), next), *high = add(low, width);
    ixv_array *corners = row_of_four((ixv_array *[]){low, add(low, next), high, add(high, next)});
    ixv_array *a = sub(column(x, 0), i), *b = sub(column(x, 1), j);
    ixv_array *rest_a = sub(real(1), a), *rest_b = sub(real(1), b);
    ixv_array *shares[] = {mul(rest_a, rest_b), mul(a, rest_b), mul(rest_a, b), mul(a, b)};
    ixv_array *charge = at(wrap(arrays[2], IXV_F64), corners);
    return finish(2, (Update[]){{x, IXV_ADD, moved}, {charge, IXV_ADD, row_of_four(shares)}});
}

/* A matrix is stored by columns, so the sum is over its first axis. */
ixv_fused *from_c_hexahedra(const Rows *arrays, const double *numbers) {
    (void)numbers;
    int64_t count = arrays[0].count;
    ixv_array *cells = wrap(arrays[0], IXV_I32);
    ixv_array *matrices = reshaped(wrap(arrays[1], IXV_F64), 3, (int64_t[]){count, 8, 8});
    ixv_array *local = reshaped(at(wrap(arrays[2], IXV_F64), cells), 3, (int64_t[]){count, 8, 1});
    return finish(1, &(Update){at(wrap(arrays[3], IXV_F64), cells), IXV_ADD, sum(mul(matrices, local))});
}

void from_c_run(int32_t device_type, ixv_fused *block, int32_t steps) {
    static ixv_queue *queues[IXV_CUDA + 1];
    if (!queues[device_type])
        bench_check(ixv_queue_create(device_type, 0, NULL, &queues[device_type]));
    for (int32_t k = 0; k < steps; k++)
        bench_check(ixv_fused_run(queues[device_type], block));
    bench_check(ixv_sync(queues[device_type]));
}
