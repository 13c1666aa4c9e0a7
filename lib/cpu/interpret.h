/* Runs a plan's steps and stores over one block.
 *
 * A block is first run as if nothing could fail. If a test does, nothing has been stored yet, and the block
 * is run again with care: each element then has a word of the tests that it failed. */
#ifndef CPU_INTERPRET_H
#define CPU_INTERPRET_H

#include "cpu/block.h"
#include "cpu/native.h"

/* From now on the block runs the plan's machine code, if it has any, and interprets what that hands over. */
void block_use_native(Block *block, const Native *native, const u64 *words, void *room);

/* Runs the block given by `at`, `rows` and `columns`. Machine code may go on for up to `layers` such blocks,
 * along the axis before those two. Returns how many it has run. */
int64_t block_run(Block *block, int64_t layers);

/* Stores nothing, but gives up to `most` of the offsets that the block would store to. Returns how many. */
int block_sample(Block *block, int most, int64_t *offsets);

#endif
