/* The handles that one input has made, from which its later calls draw their arguments.
 *
 * The caller is honest about memory and keeps its promises, but any other argument may be wrong. Any array
 * may be described, however large. So that no input is slow, only light ones are drawn for operations. */
#ifndef FUZZ_POOL_H
#define FUZZ_POOL_H

#include "ixview.h"

#include "stress/fuzz/input.h"

typedef enum Kind { ARRAYS, TABLES, FUNCTORS, KINDS } Kind;

enum {
    LIGHT = 1 << 13,             /* elements, or rows times fields: several of the CPU's blocks */
    LIST_SIZE = IXV_MAX_AXES + 1 /* of a list of axes or operands: a longer one is refused unread */
};

/* IXV_UNIQUE is a promise, so it is left out. IXV_INBOUNDS is checked, by IXVIEW_CHECK_BOUNDS. */
#define VIEW_FLAGS (IXV_MODE_MASK | IXV_ONE_BASED | IXV_NEGATIVE)
#define DRAW_VIEW_FLAGS(more) (draw_flags(VIEW_FLAGS | (more)) & ~IXV_UNIQUE)

extern ixv_queue *queue;

/* One call, or a few, with drawn arguments. Each list starts with one that needs no handle, and ends with
 * NULL. */
typedef void (*Move)(void);
extern const Move array_moves[], operation_moves[], table_moves[], foreign_moves[], row_moves[],
    scope_moves[];

void pool_open(void);

/* Releases every handle, the queue first or last, and requires that all lent memory came back. */
void pool_close(void);

/* Starts a move: what it makes is at least as heavy as the handles that it draws from now on. */
void pool_begin_move(void);

/* Mostly a handle of that kind; else NULL, or one of another kind. */
void *draw_handle(Kind kind);

/* Likewise, but NULL in place of a heavy one. */
void *draw_light(Kind kind);

/* Half the time as draw_light; else a new vector that is sure to suit, which joins the pool. */
ixv_array *draw_fitting(int32_t dtype, int64_t length);
ixv_array *draw_index(void);

/* Likewise a mask with the shape of some of the parent's axes, from `axis` on. */
ixv_array *draw_mask(const ixv_array *parent, int32_t axis);

/* The size of the first axis, or 0 if there is none. */
int64_t length_of(const ixv_array *array);

/* Checks and releases an error. True if there was none. */
bool succeeds(ixv_error *error);

/* Makes a call whose last argument is `out`, checks how it ends, and puts its result in the pool. */
#define MAKE(kind, function, ...)                                  \
    do {                                                           \
        void *made = &made;                                        \
        ixv_error *failure = function(__VA_ARGS__, (void *)&made); \
        pool_add(kind, failure, made);                             \
    } while (0)

void pool_add(Kind kind, ixv_error *error, void *made);

/* Exactly `size` bytes, so that AddressSanitizer sees a step outside. They must come to give_back. */
void *lend(size_t size);
void give_back(void *block);

/* The number of elements, or 1 for what is not an array. */
int64_t element_count(const ixv_array *array);

/* Likewise, but an axis of size 0 counts as 1, since a reduction along it gives all the other elements. */
int64_t array_weight(const ixv_array *array);

/* Fills a list with LIST_SIZE entries. Gives the count to claim for it, which is mostly below `limit`. */
int32_t draw_sizes(int64_t *list, int limit);
int32_t draw_axes(int32_t *list, int limit);

#endif
