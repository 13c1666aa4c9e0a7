/* The scan of counts and the radix sort, which only other operations reach. */
#include <stdlib.h>

#include "ops/radix.h"
#include "ops/scan.h"
#include "support.h"

static const int64_t LENGTHS[] = {1, 31, 33, 4095, 4096, 4097, 8192, 70001, 3500017};

static char *memory_of(ixv_array *array) {
    return ixv_array_data(array);
}

CASE(primitives, a_scan_sums_what_comes_before) {
    for (int k = 0; k < COUNT_OF(LENGTHS); k++) {
        int64_t count = LENGTHS[k];
        note("%" PRId64 " values", count);
        u64 *values = host_memory(scan_counts_room(count) * sizeof *values),
            *expected = host_memory((count + 1) * sizeof *values);
        for (int64_t at = 0; at < count; at++) {
            values[at] = (u64)random_below(1LL << 36);
            expected[at + 1] = expected[at] + values[at];
        }
        ixv_array *array = upload(IXV_U64, SHAPE(scan_counts_room(count)), values);
        OK(queue_begin(queue));
        OK(queue_end(queue, scan_counts(queue->stream, (u64 *)memory_of(array), count)));
        CHECK_BYTES(slice(array, 0, 0, count + 1, 1), expected);
        restart_case();
    }
}

static u64 item(const void *items, int size, int64_t at) {
    return size == 4 ? ((const u32 *)items)[at] : ((const u64 *)items)[at];
}

static int32_t unsigned_type(int size) {
    return size == 8 ? IXV_U64 : IXV_U32;
}

/* The values are the keys' places, counted up or given counted down. Since the output then rises in key and
 * place, and each key is the one from its place, it is the one stable order. */
static void check_sort(int64_t count, int key_size, int bits, int value_size, bool given) {
    note("%" PRId64 " keys of %d bits in %d bytes, values of %d", count, bits, key_size, value_size);
    void *keys = host_memory(count * key_size), *values = host_memory(count * 8);
    for (int64_t at = 0; at < count; at++) {
        u64 key = ((u64)random_below(1LL << 32) << 32 | (u64)random_below(at % 3 ? 1LL << 32 : 2)) &
                  ~0ULL >> (64 - bits);
        memcpy((char *)keys + at * key_size, &key, key_size);
        store_number(unsigned_type(value_size), values, at, count - 1 - at);
    }
    ixv_array *in = upload(unsigned_type(key_size), 1, &count, keys),
              *out = zeros(unsigned_type(key_size), 1, &count);
    ixv_array *moved = zeros(unsigned_type(value_size), 1, &count);
    Sort sort = {
        {memory_of(in), count, key_size}, {0}, bits, NULL, value_size, memory_of(out), memory_of(moved)};
    sort.values = given ? memory_of(upload(unsigned_type(value_size), 1, &count, values)) : NULL;
    char *scratch = memory_of(zeros(IXV_U8, SHAPE((int64_t)sort_scratch_size(&sort))));
    OK(queue_begin(queue));
    OK(queue_end(queue, sort_run(queue, &sort, scratch)));
    CHECK_BYTES(in, keys);
    const void *sorted = download(out), *places = download(moved);
    u64 sum = 0;
    for (int64_t at = 0, before = -1; at < count; at++) {
        u64 key = item(sorted, key_size, at), last = at ? item(sorted, key_size, at - 1) : 0;
        CHECK(key >= last);
        sum += key - item(keys, key_size, at);
        if (!value_size)
            continue;
        int64_t place = (int64_t)item(places, value_size, at);
        place = given ? count - 1 - place : place;
        CHECK(place >= 0 && place < count && item(keys, key_size, place) == key &&
              (key > last || place > before));
        before = place;
    }
    CHECK_INT(sum, 0);
    restart_case();
}

CASE(primitives, a_sort_is_stable_at_every_length) {
    for (int k = 0; k < COUNT_OF(LENGTHS); k++)
        check_sort(LENGTHS[k], 4, 13, 4, false);
}

CASE(primitives, a_sort_takes_every_size_of_key_and_value) {
    for (int value_size = 0; value_size <= 8; value_size += 4) {
        check_sort(9001, 4, 1, value_size, false);
        check_sort(9001, 4, 32, value_size, value_size > 0);
        check_sort(9001, 8, 35, value_size, false);
        check_sort(9001, 8, 64, value_size, value_size > 0);
    }
}

GPU_TEST(primitives)
