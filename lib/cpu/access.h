/* Moves a block's values between registers and memory. */
#ifndef CPU_ACCESS_H
#define CPU_ACCESS_H

#include "cpu/block.h"

/* A register's values with at least its own spread, in `room` if they must be repeated for that. */
const char *access_spread(const Block *block, int step, unsigned spread, char *room);

/* How an address differs within the block. With care, every element is on its own. */
unsigned access_spread_of(const Block *block, const Address *address);

/* Fills the block's `offsets` with an address's values. Uses spare[2]. */
void access_offsets(Block *block, const Address *address, unsigned spread);

/* The destination's part of the block, if it is contiguous and takes plain stores; else NULL. */
char *access_window(const Block *block, const Store *store);

/* Runs a load, with no copy if the memory can serve as the register. */
void access_load(Block *block, int step);

void access_store(Block *block, const Store *store);

/* Runs a STEP_BIT. */
void access_bits(Block *block, int step);

#endif
