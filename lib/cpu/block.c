#include "cpu/block.h"

enum {
    REGISTER_BYTES = 16 << 10, /* half of a first-level cache; the rest is for the data passing through */
    MIN_CAPACITY = 512, /* a long program then spills to the second level, but 64 took 1.7 times as long */
    MAX_CAPACITY = 2048,
    ALIGNMENT = 64,
};

int64_t block_capacity(const Plan *plan) {
    int64_t bytes = 0;
    for (int k = 0; k < plan->step_count; k++)
        bytes += dtype_size(plan->steps[k].code.dtype);
    int64_t capacity = MAX_CAPACITY;
    while (capacity > MIN_CAPACITY && capacity * bytes > REGISTER_BYTES)
        capacity /= 2;
    return capacity;
}

static size_t padded(int64_t count, size_t size) {
    return ((size_t)count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

size_t block_workspace_size(const Plan *plan, int64_t capacity) {
    size_t size = padded(plan->step_count, sizeof(Values)) + 3 * padded(capacity, sizeof(Value)) +
                  padded(capacity, sizeof(int64_t)) + padded(capacity, sizeof(uint32_t)) +
                  padded(capacity, 1);
    for (int k = 0; k < plan->step_count; k++)
        size += padded(capacity, (size_t)dtype_size(plan->steps[k].code.dtype));
    if (plan->call_count)
        size += padded(plan->call_count, sizeof(Caller)) + padded(MAX_OPERANDS * capacity, sizeof(Value)) +
                padded(capacity, sizeof(ixv_failure));
    return size;
}

static void *carve(char **workspace, int64_t count, size_t size) {
    char *part = *workspace;
    *workspace += padded(count, size);
    return part;
}

void block_init(Block *block, const Plan *plan, const Loops *loops, int64_t capacity, char *workspace) {
    *block = (Block){.plan = plan, .loops = loops};
    if (plan->store_count)
        block->target = plan->addresses[plan->stores[0].address].data;
    block->registers = carve(&workspace, plan->step_count, sizeof(Values));
    for (int k = 0; k < plan->step_count; k++)
        block->registers[k].room = carve(&workspace, capacity, (size_t)dtype_size(plan->steps[k].code.dtype));
    block->offsets = carve(&workspace, capacity, sizeof(int64_t));
    for (int k = 0; k < 3; k++)
        block->spare[k] = carve(&workspace, capacity, sizeof(Value));
    block->failed = carve(&workspace, capacity, sizeof(uint32_t));
    block->marks = carve(&workspace, capacity, 1);
    if (!plan->call_count)
        return;
    block->callers = carve(&workspace, plan->call_count, sizeof(Caller));
    block->operands = carve(&workspace, MAX_OPERANDS * capacity, sizeof(Value));
    block->failures = carve(&workspace, capacity, sizeof(ixv_failure));
    for (int k = 0; k < plan->call_count; k++)
        caller_start(&block->callers[k], &plan->calls[k]);
}

Shape block_grid(const Shape *shape, int64_t rows, int64_t columns) {
    Shape grid = *shape;
    int last = shape->ndim - 1;
    grid.sizes[last] = (shape->sizes[last] - 1) / columns + 1;
    if (last)
        grid.sizes[last - 1] = (shape->sizes[last - 1] - 1) / rows + 1;
    return grid;
}

/* Scales a coordinate from blocks to elements, and returns the block's size along that axis. */
static int64_t place_on_axis(int64_t *at, int64_t whole, int64_t size) {
    *at *= whole;
    return size - *at < whole ? size - *at : whole;
}

void block_place(Block *block, const Shape *shape, const Shape *grid, int64_t rows, int64_t columns,
                 int64_t number) {
    int last = shape->ndim - 1;
    for (int axis = last; axis >= 0; number /= grid->sizes[axis--])
        block->at[axis] = number % grid->sizes[axis];
    block->columns = place_on_axis(&block->at[last], columns, shape->sizes[last]);
    block->rows = last ? place_on_axis(&block->at[last - 1], rows, shape->sizes[last - 1]) : 1;
}

bool block_has_stopped(const Block *block) {
    for (int k = 0; k < block->plan->call_count; k++)
        if (block->callers[k].failure.kind && call_is_host(&block->plan->calls[k]))
            return true;
    return false;
}

void block_take_care(Block *block) {
    block->careful = true;
    memset(block->failed, 0, (size_t)block_count(block, SPREAD_ALL) * sizeof *block->failed);
}
