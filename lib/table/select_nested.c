#include "table/select_nested.h"

#include "array/expression.h"
#include "array/view.h"
#include "ops/compound.h"
#include "ops/radix.h"
#include "ops/result.h"
#include "ops/selection.h"
#include "ops/statement.h"
#include "passes/lower.h"
#include "table/join.h"

static Error *move(Queue *queue, const Selection *selection, const Table *table, const Part *part) {
    TRY(table_use(queue, table));
    return selection_move(queue, selection, part, table->rows > 0, &(Pass){.verb = VERB_TAKE});
}

static Error *add_child(Queue *queue, const Table *table, Keys keys, Table *result) {
    Table *child;
    TRY(select_by_keys(queue, table->children[0], keys, &child));
    return table_add_child(result, child);
}

Error *select_list(Queue *queue, const Selection *selection, const Part *offsets, u64 elements,
                   const Table *table, Table *result) {
    TRY(plan_check_size(&(Shape){1, {(int64_t)elements}}));
    TRY(move(queue, selection, table, offsets));
    return add_child(queue, table, (Keys){offsets->bytes_out, elements, (int)offsets->key_size}, result);
}

/* Lists of plain numbers, such as embeddings, are moved as wide values. */
static Error *move_whole_rows(Queue *queue, const Selection *selection, const Table *table, int64_t elements,
                              Table *result) {
    Table *child;
    size_t size;
    Part part = table_values_part(table->children[0]);
    TRY(table_new(table->children[0]->field, table->device, elements, 0, &child));
    TRY(table_add_child(result, child));
    TRY(type_values_size(table_type(child), elements, &size));
    TRY(table_allocate(queue, child, VALUES, size));
    part.width *= (u64)table_type(table)->length;
    part.out = child->buffers[VALUES].data;
    return size ? move(queue, selection, table, &part) : NULL;
}

/* A row that is skipped takes the elements of the first, so that a child that cannot be null gets none. */
static Error *find_element_keys(Queue *queue, const Selection *selection, const Table *table,
                                const Array *keys) {
    int64_t length = table_type(table)->length;
    Array rows, one, size, kept, last, within, sum;
    TRY(scratch_describe(&rows, queue, IXV_I64, &(Shape){2, {keys->shape.sizes[0], 1}}));
    TRY(move(queue, selection, table,
             &(Part){.kind = PART_FIXED, .width = sizeof(i64), .first = 1, .out = rows.memory.data}));
    TRY(operator_describe(&kept, IXV_MAXIMUM, &rows, number_describe(&one, 1)));
    TRY(operator_describe(&last, IXV_MULTIPLY, &kept, number_describe(&size, length)));
    TRY(counter_describe(&within, &keys->shape, 1, 1 - length));
    TRY(operator_describe(&sum, IXV_ADD, &last, &within));
    return ops_evaluate(queue, keys, &sum, &(Pass){.verb = VERB_TAKE});
}

Error *select_fixed_list(Queue *queue, const Selection *selection, const Table *table, Table *result) {
    const Table *child = table->children[0];
    const Type *type = table_type(child);
    Shape shape = {2, {result->rows, table_type(table)->length}};
    TRY(shape_check(&shape));
    TRY(plan_check_size(&shape));
    int64_t elements = shape_count(&shape);
    if (table->rows && type->kind == PART_FIXED && !child->child_count && !child->buffers[VALIDITY].data &&
        type->width * shape.sizes[1] <= INT32_MAX)
        return move_whole_rows(queue, selection, table, elements, result);
    Array keys;
    TRY(scratch_describe(&keys, queue, place_dtype(child->rows), &shape));
    if (elements)
        TRY(table->rows ? find_element_keys(queue, selection, table, &keys)
                        : queue->stream->backend->memory.zero(queue->stream, keys.memory.data,
                                                              (size_t)(elements * dtype_size(keys.dtype))));
    return add_child(queue, table, keys_of(&keys), result);
}

Error *select_by_runs(const Selection *selection, const Table *table, Table **out) {
    Runs runs = {0};
    Error *error = runs_add(&runs, (Table *)table, 0, 0);
    for (u64 at = 0; !error && at < selection->count; at++)
        if (!selection->chunks || bit_at((Bits){(const u8 *)selection->chunks, 0}, at)) {
            u64 row = selection->chunks ? at : row_of_key(selection->keys, at);
            error = runs_add(&runs, (Table *)table, row == NO_ROW ? NULL_ROWS : (int64_t)row, 1);
        }
    return runs_finish(error, &runs, out);
}
