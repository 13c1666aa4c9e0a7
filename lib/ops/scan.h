/* Running sums, products and extremes along an axis. */
#ifndef OPS_SCAN_H
#define OPS_SCAN_H

#include "queue/queue.h"

Error *ops_scan(Queue *queue, Array *src, int op, int axis, bool exclusive, Array **out);

/* Between dense memory of one shape on the queue's device, which may be the same. An integer or bool may be
 * scanned into any integer type. The queue has been begun. */
Error *scan_run(Queue *queue, const Array *in, int op, int axis, bool exclusive, const Array *out);

/* Replaces each of the counts by the sum of those before it, and puts their total after the last. */
Error *scan_counts(Stream *stream, u64 *counts, u64 count);

/* How many must fit there, with the total and the scan's own scratch. */
static inline u64 scan_counts_room(u64 count) {
    return count + 1 + count / SHORTEST_SCAN_SPAN;
}

#endif
