/* What the files that lower arrays to a plan share.
 *
 * Lowering walks down each graph with the coordinates of the element wanted. A view changes the coordinates,
 * an operator asks its operands for the same ones, and memory turns them into an address. Each node is
 * lowered once for each way in which it is indexed: see visits.h. */
#ifndef PASSES_LOWERING_H
#define PASSES_LOWERING_H

#include "passes/lower.h"
#include "passes/visits.h"

typedef struct Lowering {
    Emitter emitter;
    const Statement *statement;
    Visits *visits;
    Visit *current; /* the top of the piece that is being lowered */
    int depth;      /* below that */
    Role role;
    uint32_t destination_tests;

    /* The tests of the destination's masks and skip modes, each with those that led to it. The source is not
     * tested where one of them fails. */
    uint32_t masks, skips;

    int source_count; /* of the indexed ones met so far */
    int operand;      /* the number of the last one, or 0 in the destination */

    /* In a fused plan. */
    int earlier_stores; /* those of the statements before this one */
    uint32_t *readers;  /* for each address, a bit for each statement that loads from it */
} Lowering;

/* The element of `input` that broadcasting gives to the coordinates that end just before `end`. */
static inline void place_in_input(Place *place, const Array *input, const Coordinate *end, uint32_t tests) {
    place->node = input;
    place->tests = tests;
    const Coordinate *from = end - input->shape.ndim;
    for (int axis = 0; axis < input->shape.ndim; axis++)
        place->at[axis] = input->shape.sizes[axis] == 1 ? (Coordinate){CONSTANT, 0, 0} : from[axis];
}

/* ---- lower_views.c ---- */

/* Moves the place down to the first node that is not a view. The result has only the validity of the indices
 * on the way, and those of the place's tests that skip at their nulls. */
Register lower_views(Lowering *lowering, Place *place);

/* The address of a place in memory. */
uint8_t lower_memory(Lowering *lowering, const Place *place);

/* The place's coordinate on an axis, plus the counter's first. */
Register lower_counter(Lowering *lowering, const Place *place, Counter counter);

/* A STEP_BIT, for a place in NODE_BITS that no index led to. */
Register lower_bit_in_bulk(Lowering *lowering, const Place *place);

/* The coordinates in a shape of a row-major position, which is an address. */
void lower_unravel(Lowering *lowering, uint8_t position, const Shape *shape, Coordinate *at);

/* ---- lower_values.c ---- */

/* Changes the place. */
Register lower_value(Lowering *lowering, Place *place);

/* The value of one of the node's inputs, which is broadcast to it. */
Register lower_operand(Lowering *lowering, const Place *place, int which);

/* Converts a value for an operator on `dtype`, and tests it if it is on the right of `op`, unless that is 0.
 */
Register lower_as_operand(Emitter *emitter, int op, Register value, int dtype, uint32_t needs);

/* What an address holds once the earlier statements have made their stores. */
Register lower_load(Lowering *lowering, uint8_t address, int dtype);

/* ---- lower_nulls.c ---- */

/* IXV_AND or IXV_OR of bools, where one operand may settle the result though the other is null. */
Register lower_logic(Emitter *emitter, int op, Register a, Register b);

/* Of a NODE_NULLABLE, NODE_VALIDITY or NODE_FILLED. */
Register lower_null_node(Lowering *lowering, const Place *place);

/* What a statement stores or reduces, once its NullRule is applied. `dtype` is that of a filler. */
Register lower_plain_value(Lowering *lowering, Place *place, int dtype);

/* ---- lower.c ---- */

/* Begins a statement, which stores `row` elements for each of the loop. If this succeeds, visits_end must
 * follow. */
Error *lower_begin(Lowering *lowering, const Statement *statement, int64_t row);

/* Adds the store of the destination's element whose coordinates end just before `end`. */
void lower_store(Lowering *lowering, const Coordinate *end, bool repeats, int operand_dtype);

/* Ends the plan. Of the tests that skip, those that are not in `obeyed` become optional. */
Error *lower_finish(Lowering *lowering, uint32_t obeyed);

#endif
