/* Turns a mask or an index into a selection of rows, in scratch memory, and moves what it selects. The queue
 * has been begun. */
#ifndef OPS_SELECTION_H
#define OPS_SELECTION_H

#include "queue/queue.h"

/* The mask is of bools along one axis. The selection has room for every row. Later passes are joined to the
 * mask's. */
Error *selection_by_mask(Queue *queue, const Array *mask, Pass *pass, Selection *selection);

/* The index has one axis, and is tested as in a view of `rows` elements with these flags. */
Error *selection_by_index(Queue *queue, Array *index, int64_t rows, uint32_t flags, Pass *pass,
                          Selection *selection);

static inline u64 selection_tiles(const Selection *selection) {
    return spans_of(selection->count, SPAN_TILE);
}

/* Where the device has the number of rows that a mask keeps. */
static inline const u64 *selection_kept(const Selection *selection) {
    return selection->starts + selection_tiles(selection);
}

/* Adds the part's tally to `*total`, on the device. Text gets its `tallies`, ready to be moved. */
Error *selection_tally(Queue *queue, const Selection *selection, Part *part, u64 *total);

Error *selection_move(Queue *queue, const Selection *selection, const Part *parts, int64_t count, Pass *pass);

#endif
