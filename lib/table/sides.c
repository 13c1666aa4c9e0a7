#include "table/sides.h"

#include <stdlib.h>

#include "array/expression.h"
#include "base/memory.h"
#include "ops/result.h"
#include "table/checks.h"
#include "table/join.h"
#include "table/operations.h"

/* A number beside a decimal is first widened to one of the types that a side can have. */
static Error *widen(Queue *queue, Table *table, Table **out) {
    int dtype = table_type(table)->dtype;
    if (!dtype)
        return table_to_device(queue, table, out);
    Array *numbers, wide;
    TRY(table_numbers(table, &numbers));
    Error *error = cast_describe(&wide, numbers,
                                 dtype == IXV_U64          ? dtype
                                 : dtype_is_integer(dtype) ? IXV_I64
                                                           : IXV_F64);
    error = error ? error : table_from_array(queue, &wide, out);
    handle_release(numbers);
    return error;
}

/* In a comparison with a column of that scale. */
static Side side_of(const Table *table, int64_t scale) {
    const Type *type = table_type(table);
    Side side = {.values = table_values_part(table),
                 .encoding = type->dtype == IXV_F64                        ? ENCODING_FLOAT
                             : type->dtype == IXV_U64                      ? ENCODING_UNSIGNED
                             : type->dtype || *table->field->format == 'd' ? ENCODING_SIGNED
                                                                           : ENCODING_BYTES,
                 .step = table->rows != 1,
                 .digits = (u64)greater(scale - type->scale, 0),
                 .factor = 1,
                 .times = pow(10, (f64)greater(-type->scale, 0)),
                 .over = pow(10, (f64)greater(type->scale, 0))};
    for (u64 k = 0; side.factor && k < side.digits; k++)
        side.factor = side.factor <= INT64_MAX / 10 ? 10 * side.factor : 0;
    side.most = side.factor ? INT64_MAX / side.factor : 0;
    if (type->kind == PART_TEXT && !side.values.bytes) /* so that offsets which span any are not sound */
        side.values.end.size = 0;
    return side;
}

static Error *run_begun(Queue *queue, Comparison job, Table *const *tables, Array **result) {
    Stream *stream = queue->stream;
    u64 unsound[2];
    char *words;
    TRY(queue_require_waiting(queue, "comparing columns"));
    TRY(queue_new_array(queue, IXV_BOOL, &(Shape){1, {(int64_t)job.count}}, result));
    TRY(queue_scratch(queue, sizeof unsound, &words));
    TRY(stream->backend->memory.zero(stream, words, sizeof unsound));
    job.out = (b8 *)(*result)->memory.data;
    for (int k = 0; k < 2; k++) {
        Side *side = k ? &job.b : &job.a;
        *side = side_of(tables[k], table_type(tables[!k])->scale);
        side->values.unsound = (u64 *)words + k;
        TRY(table_use(queue, tables[k]));
    }
    TRY(job.count ? stream->backend->rows.compare(stream, &job) : NULL);
    TRY(queue_download(queue, unsound, words, sizeof unsound));
    for (int k = 0; k < 2; k++)
        if (unsound[k]) {
            TRY(table_check_offsets(stream, tables[k], (int64_t)~unsound[k], 1));
            return table_require_bytes(tables[k], 1);
        }
    return NULL;
}

static Error *run(Queue *queue, Comparison job, Table *a, Table *b, Array **out) {
    Table *tables[2] = {0};
    Array *result = NULL;
    Error *error = widen(queue, a, &tables[0]);
    error = error ? error : widen(queue, b, &tables[1]);
    error = error ? error : queue_begin(queue);
    error = error ? error : queue_end(queue, run_begun(queue, job, tables, &result));
    handle_release(tables[0]);
    handle_release(tables[1]);
    return ops_hand_over(error, result, out);
}

Error *sides_compare(Queue *queue, int op, Table *a, Table *b, Array **out) {
    static const u32 wanted[] = {
        [IXV_EQUAL] = IS_EQUAL,     [IXV_NOT_EQUAL] = IS_LESS | IS_GREATER | IS_UNORDERED,
        [IXV_LESS] = IS_LESS,       [IXV_LESS_EQUAL] = IS_LESS | IS_EQUAL,
        [IXV_GREATER] = IS_GREATER, [IXV_GREATER_EQUAL] = IS_GREATER | IS_EQUAL};
    return run(queue, (Comparison){.wanted = wanted[op], .count = (u64)(a->rows == 1 ? b : a)->rows}, a, b,
               out);
}

Error *sides_search(Queue *queue, Table *column, Table *sorted, Array **out) {
    return run(queue,
               (Comparison){.count = (u64)column->rows, .searches = true, .set_rows = (u64)sorted->rows},
               column, sorted, out);
}

static int compare_runs(const void *a, const void *b, void *context) {
    u32 standing =
        compare_rows(context, (u64)((const Run *)a)->first, context, (u64)((const Run *)b)->first, true);
    return standing == IS_LESS ? -1 : standing == IS_GREATER;
}

static Error *sort_on_host(Table *set, Table **out) {
    Side side = side_of(set, table_type(set)->scale);
    if (side.values.kind != PART_FIXED)
        TRY(table_check_each_row(set, 0, set->rows));
    Run *runs = memory_allocate((size_t)(set->rows + 1) * sizeof *runs);
    int64_t count = 0;
    if (!runs)
        return error_no_memory();
    runs[0] = (Run){set, 0, 0};
    for (int64_t row = 0; row < set->rows; row++)
        if (bit_at(side.values.bits, (u64)row) &&
            compare_rows(&side, (u64)row, &side, (u64)row, true) == IS_EQUAL)
            runs[count++] = (Run){set, row, 1};
    qsort_r(runs, (size_t)count, sizeof *runs, compare_runs, &side);
    Error *error = table_join(runs, greater(count, 1), out);
    memory_free(runs);
    return error;
}

Error *sides_sort(Queue *queue, Table *set, Table **out) {
    Table *wide = NULL, *host = NULL, *sorted = NULL;
    Error *error = table_type(set)->dtype ? widen(queue, set, &wide) : NULL;
    error = error ? error : table_to_host(queue, wide ? wide : set, &host);
    error = error ? error : sort_on_host(host, &sorted);
    error = error ? error : table_to_device(queue, sorted, out);
    handle_release(wide);
    handle_release(host);
    handle_release(sorted);
    return error;
}
