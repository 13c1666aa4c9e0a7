#include <algorithm>
#include <parallel/algorithm>

#include "cpu.h"
#include "harness/comparator.h"

void peer_sort_rows(int32_t *rows, int count, const void *table, int threads) {
    auto less = [table](int32_t a, int32_t b) { return f(a, b, static_cast<const Table *>(table)); };
    if (threads == 1)
        std::stable_sort(rows, rows + count, less);
    else
        __gnu_parallel::stable_sort(rows, rows + count, less, __gnu_parallel::default_parallel_tag(threads));
}
