/* Sorting, against qsort with the position as the last key. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

typedef struct Item {
    Number key;
    int64_t position;
} Item;

static int compare_items(const void *left, const void *right) {
    const Item *a = left, *b = right;
    if (isnan(a->key) != isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    return a->key < b->key ? -1 : a->key > b->key ? 1 : a->position < b->position ? -1 : 1;
}

static ixv_array *sorted(ixv_array *keys, ixv_functor *less, uint32_t flags) {
    ixv_array *out;
    OK(ixv_sort(queue, keys, less, flags, &out));
    return keep(out);
}

static ixv_array *argsorted(ixv_array *keys, ixv_functor *less, uint32_t flags) {
    ixv_array *out;
    OK(ixv_argsort(queue, keys, less, flags, &out));
    return keep(out);
}

/* Without a comparator the keys are random bits, a third of them repeats; with one, small numbers. */
static void check_sort(int32_t dtype, int64_t count, ixv_functor *less, uint32_t flags) {
    note("%" PRId64 " of %s, flags %#x", count, ixv_dtype_name(dtype), flags);
    size_t size = (size_t)ixv_dtype_size(dtype), room = (size_t)count + 1;
    char *host = host_memory(room * size), *expected = host_memory(room * size);
    Item *items = host_memory(room * sizeof *items);
    int64_t *positions = host_memory(room * sizeof *positions);
    for (int64_t k = 0; k < count; k++) {
        for (size_t byte = 0; byte < size; byte++)
            host[k * size + byte] = (char)random_below(dtype == IXV_BOOL ? 2 : 256);
        if (less)
            store_number(dtype, host, k, random_below(dtype == IXV_U8 ? 200 : 2000));
        else if (k && random_below(3) == 0)
            memcpy(host + k * size, host + random_below(k) * size, size);
        items[k] = (Item){load_number(dtype, host, k) * (flags & IXV_DESCENDING ? -1 : 1), k};
    }
    qsort(items, (size_t)count, sizeof *items, compare_items);
    for (int64_t k = 0; k < count; k++) {
        positions[k] = items[k].position;
        memcpy(expected + k * size, host + positions[k] * size, size);
    }
    ixv_array *keys = upload(dtype, 1, &count, host);
    CHECK_BYTES(sorted(keys, less, flags), expected);
    CHECK_BYTES(argsorted(keys, less, flags), positions);
    CHECK_BYTES(keys, host);
}

GPU_TEST(sort)

CASE(sort, every_ordered_type_is_stable_either_way) {
    for (int32_t dtype = IXV_BOOL; dtype <= IXV_F64; dtype++)
        for (uint32_t flags = 0; flags <= IXV_DESCENDING; flags += IXV_DESCENDING)
            check_sort(dtype, 9001, NULL, flags);
    const int64_t counts[] = {0, 1, 2, 4095, 4096, 4097};
    for (int k = 0; k < COUNT_OF(counts); k++)
        check_sort(IXV_I32, counts[k], NULL, 0);
    check_sort(IXV_F32, device == IXV_CPU ? 300000 : 2400000, NULL, IXV_DESCENDING);
}

CASE(sort, nan_is_last_whatever_its_sign_and_zeros_are_equal) {
    double values[200];
    for (int k = 0; k < 200; k++)
        values[k] = k == 17 ? copysign(NAN, -1) : k * 7 % 200;
    ixv_array *keys = upload(IXV_F64, SHAPE(200), values);
    CHECK_VALUES(slice(sorted(keys, NULL, 0), 0, 198, 2, 1), 199, NAN);
    CHECK_VALUES(slice(sorted(keys, NULL, IXV_DESCENDING), 0, 198, 2, 1), 0, NAN);
    keys = upload(IXV_F64, SHAPE(5), (double[]){0.0, INFINITY, -0.0, -INFINITY, 0.0});
    CHECK_VALUES(argsorted(keys, NULL, IXV_ONE_BASED), 4, 1, 3, 5, 2);
}

CASE(sort, every_true_byte_is_the_same_key) {
    CHECK_VALUES(argsorted(upload(IXV_BOOL, SHAPE(5), (uint8_t[]){7, 1, 0, 2, 1}), NULL, 0), 2, 0, 1, 3, 4);
}

CASE(sort, rows_follow_keys_that_are_any_expression) {
    ixv_array *keys = unary(IXV_NEGATE, slice(I32(5, 0, 9, 0, 5, 0, 1), 0, 6, 4, -2)), *keys_out, *values_out;
    OK(ixv_sort_by_key(queue, keys, counting(IXV_F32, 0, SHAPE(4, 2)), NULL, 0, &keys_out, &values_out));
    CHECK_VALUES(keep(keys_out), -9, -5, -5, -1);
    CHECK_VALUES(keep(values_out), 4, 5, 2, 3, 6, 7, 0, 1);
    FAILS(ixv_sort_by_key(queue, keys, F64(1), NULL, 0, &keys_out, &values_out), IXV_ERROR_SHAPE, "(1)");
    FAILS(ixv_sort(queue, reshape(keys, SHAPE(2, 2)), NULL, 0, &keys_out), IXV_ERROR_SHAPE, "(2, 2)");
    FAILS(ixv_sort(queue, VECTOR(IXV_COMPLEX64, 1), NULL, 0, &keys_out), IXV_ERROR_TYPE,
          "needs a comparator");
}

CASE(sort, its_own_fault_makes_the_results_zero) {
    ixv_array *data = I32(3, 1, 2), *keys_out, *values_out;
    OK(ixv_sort_by_key(queue, data, view(data, 0, I64(0, 1, 3), 0), NULL, 0, &keys_out, &values_out));
    ixv_array *later = sorted(data, NULL, 0), *places = argsorted(data, NULL, 0);
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = 2, .extent = 3, .count = 1);
    CHECK_VALUES(keep(keys_out), 0, 0, 0);
    CHECK_VALUES(keep(values_out), 0, 0, 0);
    CHECK_VALUES(later, 1, 2, 3);
    CHECK_VALUES(places, 1, 2, 0);
}

CASE(sort, skipped_keys_come_last_either_way) {
    ixv_array *data = F64(2, NAN, -1, 0), *index = I64(9, 0, 1, -1, 2, 3), *keys_out, *values_out;
    ixv_array *sources[] = {view(data, 0, index, IXV_SKIP), view(data, 0, prepare(index, 4, IXV_SKIP), 0),
                            masked(F64(5, 2, NAN, -5, -1, 0), BOOLS(0, 1, 1, 0, 1, 1))};
    for (int k = 0; k < COUNT_OF(sources); k++) {
        note("source %d", k);
        CHECK_VALUES(sorted(sources[k], NULL, 0), -1, 0, 2, NAN, 0, 0);
        CHECK_VALUES(argsorted(sources[k], NULL, 0), 4, 5, 1, 2, 0, 3);
        OK(ixv_sort_by_key(queue, sources[k], range(10, 6), NULL, IXV_DESCENDING, &keys_out, &values_out));
        CHECK_VALUES(keep(keys_out), 2, 0, -1, NAN, 0, 0);
        CHECK_VALUES(keep(values_out), 11, 15, 14, 12, 10, 13);
    }
    CHECK_VALUES(
        sorted(masked(I32(3, 1, -2), BOOLS(1, 0, 1)), functor("bool f(int a, int b) { return a < b; }"), 0),
        -2, 3, 0);
}

GPU_TEST(comparators)

CASE(comparators, are_stable_either_way_at_any_length) {
    ixv_functor *less = functor("bool f(double a, double b) { return a < b; }");
    const int64_t counts[] = {0, 1, 2, 12, 1792, 1793, 2816, 2817, 16385, 200003};
    for (int k = 0; k < COUNT_OF(counts); k++)
        check_sort(IXV_I32, counts[k], less, 0);
    check_sort(IXV_F64, 40000, less, IXV_DESCENDING);
    check_sort(IXV_U8, 9000, less, 0);
    check_sort(IXV_F16, 9000, less, 0);
    ixv_array *numbers = upload(IXV_COMPLEX128, SHAPE(3), (double[]){1, 9, 2, 7, 3, 8});
    CHECK_VALUES(
        sorted(numbers, functor("int f(ixv_complex128 a, ixv_complex128 b) { return a.im < b.im; }"), 0), 2,
        3, 1);
}

CPU_CASE(comparators, threads_share_the_last_merges) {
    ixv_functor *less = functor("bool f(double a, double b) { return a < b; }");
    for (int threads = 1; threads < 200; threads = 3 * threads + 1) {
        OK(ixv_set_threads(threads));
        check_sort(IXV_I32, 16384 * 2 + threads, less, threads % 2 ? IXV_DESCENDING : 0);
        check_sort(IXV_I32, 100003, less, 0);
    }
}

CASE(comparators, may_have_a_large_table_of_ranks) {
    static int32_t ranks[1 << 14] = {2, 0, 1};
    ixv_functor *less =
        functor_with("bool f(int32_t a, int32_t b, const int32_t *ranks) { return ranks[a] < ranks[b]; }",
                     ranks, sizeof ranks, 0);
    CHECK_VALUES(sorted(I32(0, 1, 2), less, 0), 1, 2, 0);
}

CASE(comparators, one_that_is_no_order_gives_a_permutation) {
    enum { COUNT = 50021 };
    const char *source =
        "bool f(uint32_t a, uint32_t b, const int *kind) {"
        "    uint32_t noise = (a * 2654435761U ^ b) * 2246822519U;"
        "    return *kind == 0 ? true : *kind == 1 ? noise >> 31 : *kind == 2 ? (a - b) % 3 == 1"
        "         : (a * 7919 % 1000 < b * 7919 % 1000) != (noise >> 24 == 0); }";
    ixv_array *keys = counting(IXV_U32, 0, SHAPE(COUNT));
    for (int kind = 0; kind < 4; kind++) {
        note("kind %d", kind);
        CHECK_BYTES(sorted(sorted(keys, functor_with(source, &kind, sizeof kind, 0), 0), NULL, 0),
                    download(keys));
    }
}

CASE(comparators, a_bad_index_in_one_is_a_fault) {
    ixv_functor *less =
        functor("bool f(int64_t a, int64_t b, ixv_f64_1d by) { return ixv_get(by, a) < ixv_get(by, b); }");
    less = bind_arrays(less, ARRAYS(F64(0.5, 0.25, 0.75)));
    CHECK_VALUES(sorted(I64(0, 1, 2), less, 0), 1, 0, 2);
    ixv_array *result = sorted(I64(1, 3, 2), less, 0), *later = sorted(I64(1, 2), less, 0);
    BAD_INDEX(ixv_sync(queue), .index = 3, .position = -1, .extent = 3);
    CHECK_VALUES(result, 0, 0, 0);
    CHECK_VALUES(later, 1, 2);
}
