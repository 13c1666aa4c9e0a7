#include "base/spares.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/os.h"

typedef struct Spare {
    void *block;
    size_t size;
    double since;
} Spare;

/* Under LOCK_SPARES, with the oldest first. */
static Spare spares[MOST_SPARE_BYTES / SMALLEST_SPARE];
static size_t count, bytes;

static void *withdraw(size_t k) {
    void *block = spares[k].block;
    bytes -= spares[k].size;
    memmove(spares + k, spares + k + 1, (--count - k) * sizeof *spares);
    memory_count_live(1);
    return block;
}

static void shrink_to(size_t most) {
    double expired = os_now() - SPARE_SECONDS;
    while (count && (bytes > most || spares->since < expired))
        memory_free(withdraw(0));
}

/* The smallest that wastes at most a quarter of `size`, or else `count`. */
static size_t best_fit(size_t size) {
    size_t best = count;
    for (size_t k = 0; k < count; k++)
        if (spares[k].size >= size && spares[k].size - size <= size / 4 &&
            (best == count || spares[k].size <= spares[best].size))
            best = k;
    return best;
}

void *spares_take(size_t size) {
    if (size <= MOST_SPARE_BYTES)
        size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    lock_take(os_lock(LOCK_SPARES));
    size_t best = best_fit(size);
    void *block = best < count ? withdraw(best) : NULL;
    shrink_to(block ? bytes : bytes > size ? bytes - size : 0);
    lock_drop(os_lock(LOCK_SPARES));
    return block ? block : memory_allocate_data(size);
}

void spares_give(void *block) {
    size_t size = malloc_usable_size(block) / HUGE_PAGE * HUGE_PAGE;
    if (size > MOST_SPARE_BYTES || madvise(block, size, MADV_FREE)) {
        memory_free(block);
        return;
    }
    lock_take(os_lock(LOCK_SPARES));
    shrink_to(MOST_SPARE_BYTES - size);
    spares[count++] = (Spare){block, size, os_now()};
    bytes += size;
    memory_count_live(-1);
    lock_drop(os_lock(LOCK_SPARES));
}

void spares_expire(void) {
    lock_take(os_lock(LOCK_SPARES));
    shrink_to(bytes);
    lock_drop(os_lock(LOCK_SPARES));
}

size_t spares_bytes(void) {
    lock_take(os_lock(LOCK_SPARES));
    size_t held = bytes;
    lock_drop(os_lock(LOCK_SPARES));
    return held;
}
