#include <cub/device/device_for.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/permutation_iterator.h>

#include "harness/comparator.h"
#include "peers.cuh"

namespace {

template <class T> struct AddOne {
    __device__ void operator()(T &element) const {
        element += 1;
    }
};

struct AddOneAt {
    double *data;
    __device__ void operator()(int64_t k) const {
        data[k] += 1;
    }
};

struct Gather {
    const double *data;
    const int64_t *index;
    double *out;
    __device__ void operator()(int64_t k) const {
        out[k] = data[index[k]];
    }
};

struct ByValue {
    Table table;
    __device__ bool operator()(int32_t a, int32_t b) const {
        return f(a, b, &table);
    }
};

} // namespace

void cub_add_one_u8(uint8_t *data, int64_t count) {
    check(cub::DeviceFor::ForEachN(data, count, AddOne<uint8_t>{}, stream));
}

void cub_add_one_f64(double *data, int64_t count) {
    check(cub::DeviceFor::ForEachN(data, count, AddOne<double>{}, stream));
}

void cub_bulk_add_one(double *data, int64_t count) {
    check(cub::DeviceFor::Bulk(count, AddOneAt{data}, stream));
}

void cub_sum(const double *data, int64_t count, double *sum) {
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceReduce::Sum(scratch, size, data, sum, static_cast<int>(count), stream);
    });
}

void cub_gather_then_sum(const double *data, const int64_t *index, int64_t count, double *gathered,
                         double *sum) {
    check(cub::DeviceFor::Bulk(count, Gather{data, index, gathered}, stream));
    cub_sum(gathered, count, sum);
}

void cub_sum_through_iterator(const double *data, const int64_t *index, int64_t count, double *sum) {
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceReduce::Sum(scratch, size, thrust::make_permutation_iterator(data, index), sum,
                                      static_cast<int>(count), stream);
    });
}

void cub_radix_sort(const uint32_t *keys, uint32_t *sorted, int64_t count) {
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceRadixSort::SortKeys(scratch, size, keys, sorted, static_cast<int>(count), 0, 32,
                                              stream);
    });
}

void cub_select(const double *data, const uint8_t *mask, double *kept, int64_t *kept_count, int count) {
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceSelect::Flagged(scratch, size, data, mask, kept, kept_count, count, stream);
    });
}

void cub_sort_rows_by_value(const int32_t *rows, int32_t *sorted, int count, const void *host_table) {
    ByValue less = {*static_cast<const Table *>(host_table)};
    with_scratch([&](void *scratch, size_t &size) {
        return cub::DeviceMergeSort::StableSortKeysCopy(scratch, size, rows, sorted, count, less, stream);
    });
}
