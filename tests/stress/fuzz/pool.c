#include "stress/fuzz/pool.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 8 };

typedef struct Slot {
    void *handle;
    int64_t weight; /* of the heaviest part, which an operation may visit even if the whole is small */
} Slot;

ixv_queue *queue;
static Slot slots[KINDS][SLOTS];
static int added[KINDS];
static int64_t heaviest_drawn, loans;

/* Handles that lost their slots in this move, and may still be among its arguments. */
static void *displaced[SLOTS];
static int displaced_count;

void pool_open(void) {
    REQUIRE(succeeds(ixv_queue_create(IXV_CPU, 0, NULL, &queue)));
}

/* A fault is read first, or the queue would print it. */
static void release_queue(void) {
    succeeds(ixv_sync(queue));
    REQUIRE(succeeds(ixv_sync(queue)));
    ixv_release(queue);
}

void pool_close(void) {
    bool queue_first = (added[ARRAYS] + added[TABLES]) % 2;
    pool_begin_move();
    if (queue_first)
        release_queue();
    for (int kind = 0; kind < KINDS; kind++)
        for (int k = 0; k < SLOTS; k++)
            ixv_release(slots[kind][k].handle);
    if (!queue_first)
        release_queue();
    memset(slots, 0, sizeof slots);
    memset(added, 0, sizeof added);
    REQUIRE(loans == 0);
}

void pool_begin_move(void) {
    heaviest_drawn = 0;
    while (displaced_count)
        ixv_release(displaced[--displaced_count]);
}

/* Counts back from the newest, so that a run of zero bytes builds each result on the one before. */
static Slot draw_slot(Kind kind) {
    int choice = draw_below(256);
    if (choice >= 254)
        return (Slot){choice == 254 ? NULL : queue, 0};
    if (choice >= 252)
        kind = (kind + choice - 251) % KINDS;
    int filled = added[kind] < SLOTS ? added[kind] : SLOTS;
    return filled ? slots[kind][(added[kind] - 1 - choice % filled) % SLOTS] : (Slot){0};
}

static void *take(Slot slot) {
    heaviest_drawn = slot.weight > heaviest_drawn ? slot.weight : heaviest_drawn;
    return slot.handle;
}

void *draw_handle(Kind kind) {
    return take(draw_slot(kind));
}

void *draw_light(Kind kind) {
    Slot slot = draw_slot(kind);
    return slot.weight <= LIGHT ? take(slot) : NULL;
}

bool succeeds(ixv_error *error) {
    if (!error)
        return true;
    REQUIRE(ixv_error_code(error) > 0 && strlen(ixv_error_message(error)) > 0);
    REQUIRE(ixv_error_code(error) < IXV_FAULT_BOUNDS || strlen(ixv_error_operation(error)) > 0);
    ixv_release(error);
    return false;
}

int64_t array_weight(const ixv_array *array) {
    int64_t weight = 1;
    for (int axis = 0; axis < ixv_array_ndim(array); axis++)
        weight *= ixv_array_shape(array)[axis] ? ixv_array_shape(array)[axis] : 1;
    return weight;
}

/* A field costs as much as many rows. Counting stops once the table is heavy. */
static int64_t table_weight(ixv_table *table) {
    bool has_chunks = ixv_table_chunk_count(table) > 1;
    int64_t weight = has_chunks ? 0 : LIGHT / 32 + ixv_table_row_count(table);
    int64_t parts = has_chunks ? ixv_table_chunk_count(table)
                               : ixv_table_child_count(table) + ixv_table_has_dictionary(table);
    for (int k = 0; k < parts && weight <= LIGHT; k++) {
        ixv_table *part;
        REQUIRE(succeeds(has_chunks                         ? ixv_table_chunk(table, k, &part)
                         : k < ixv_table_child_count(table) ? ixv_table_child(table, k, &part)
                                                            : ixv_table_dictionary(table, &part)));
        weight += table_weight(part);
        ixv_release(part);
    }
    return weight;
}

void pool_add(Kind kind, ixv_error *error, void *made) {
    if (!succeeds(error)) {
        REQUIRE(!made);
        return;
    }
    REQUIRE(made);
    int64_t weight = kind == TABLES ? table_weight(made) : array_weight(made);
    Slot *slot = &slots[kind][added[kind]++ % SLOTS];
    REQUIRE(displaced_count < SLOTS);
    displaced[displaced_count++] = slot->handle;
    *slot = (Slot){made, weight > heaviest_drawn ? weight : heaviest_drawn};
}

void *lend(size_t size) {
    void *block =
        calloc(size, 1); /* NOLINT(clang-analyzer-optin.portability.UnixAPI): no bytes is a case too */
    REQUIRE(block);
    loans++;
    return block;
}

void give_back(void *block) {
    loans--;
    free(block);
}

int64_t element_count(const ixv_array *array) {
    int64_t count = 1;
    for (int axis = 0; axis < ixv_array_ndim(array); axis++)
        count *= ixv_array_shape(array)[axis];
    return count;
}

int64_t length_of(const ixv_array *array) {
    return ixv_array_ndim(array) ? ixv_array_shape(array)[0] : 0;
}

int32_t draw_sizes(int64_t *list, int limit) {
    int32_t count = draw_int32(limit);
    for (int k = 0; k < LIST_SIZE; k++)
        list[k] = k < count ? draw_number(6) : 1;
    return count;
}

int32_t draw_axes(int32_t *list, int limit) {
    int32_t count = draw_int32(limit);
    for (int k = 0; k < LIST_SIZE; k++)
        list[k] = k < count ? draw_int32(4) : k;
    return count;
}
