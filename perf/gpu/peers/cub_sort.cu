/* One sort alone, since compiling this file is also the peer for our first call with a new comparator. */
#include <cub/device/device_merge_sort.cuh>

#include "harness/comparator.h"
#include "peers.cuh"

namespace {

struct ByReference {
    const Table *table;
    __device__ bool operator()(int32_t a, int32_t b) const {
        return f(a, b, table);
    }
};

} // namespace

void cub_sort_rows_by_reference(const int32_t *rows, int32_t *sorted, int count, const void *device_table) {
    ByReference less = {static_cast<const Table *>(device_table)};
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceMergeSort::StableSortKeysCopy(scratch, size, rows, sorted, count, less, stream);
    });
}
