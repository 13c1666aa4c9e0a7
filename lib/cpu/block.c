#include "cpu/block.h"

enum {
    REGISTER_BYTES = 16 << 10, /* half of a first-level cache; the rest is for the data passing through */
    MIN_CAPACITY = 512, /* a long program then spills to the second level, but 64 took 1.7 times as long */
    ALIGNMENT = 64,
};

int64_t block_capacity(const Plan *plan) {
    int64_t bytes = 0;
    for (int k = 0; k < plan->step_count; k++)
        bytes += dtype_size(plan->steps[k].code.dtype);
    int64_t capacity = MAX_BLOCK;
    while (capacity > MIN_CAPACITY && capacity * bytes > REGISTER_BYTES)
        capacity /= 2;
    return capacity;
}

static size_t padded(int64_t count, size_t size) {
    return ((size_t)count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* The elements that the largest team stores for a block, unless it has one store. */
static int64_t count_team_elements(const Plan *plan, int64_t capacity) {
    int64_t most = 0;
    EACH_TEAM (lead, plan)
        most = plan_team_size(plan, lead) > most ? plan_team_size(plan, lead) : most;
    return most > 1 ? most * capacity : 0;
}

static size_t total_bytes(const Plan *plan, int store, int64_t capacity) {
    return padded(plan->stores[store].reduces ? capacity : 0,
                  (size_t)dtype_size(plan_value_dtype(plan, &plan->stores[store])));
}

static size_t fused_bytes(const Plan *plan, int64_t capacity) {
    int64_t team = count_team_elements(plan, capacity);
    size_t size = padded(plan->store_count, sizeof(char *)) + padded(team, sizeof(int64_t)) +
                  padded(team, sizeof(Value));
    for (int k = 0; k < plan->store_count; k++)
        size += total_bytes(plan, k, capacity);
    return size;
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
    return size + (plan->fused ? fused_bytes(plan, capacity) : 0);
}

static void *carve(char **workspace, int64_t count, size_t size) {
    char *part = *workspace;
    *workspace += padded(count, size);
    return part;
}

void block_init(Block *block, const Plan *plan, const Loops *loops, int64_t capacity, char *workspace) {
    *block = (Block){.plan = plan, .loops = loops};
    if (plan->fused) {
        int64_t team = count_team_elements(plan, capacity);
        block->totals = (char **)carve(&workspace, plan->store_count, sizeof(char *));
        block->team_offsets = carve(&workspace, team, sizeof(int64_t));
        block->team_values = carve(&workspace, team, sizeof(Value));
        for (int k = 0; k < plan->store_count; k++)
            block->totals[k] = carve(&workspace, 1, total_bytes(plan, k, capacity));
    }
    block->registers = carve(&workspace, plan->step_count, sizeof(Values));
    for (int k = 0; k < plan->step_count; k++)
        block->registers[k] =
            (Values){.room = carve(&workspace, capacity, (size_t)dtype_size(plan->steps[k].code.dtype))};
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
    for (int axis = last; axis > 0; axis--) {
        int64_t size = grid->sizes[axis];
        block->at[axis] = size > 1 ? number % size : 0; /* a division takes as long as a short block */
        number = size > 1 ? number / size : number;
    }
    block->at[0] = number;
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
