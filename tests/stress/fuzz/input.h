/* Draws choices from the fuzzer's bytes. Once they run out, every choice is the first. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(items) ((int)(sizeof(items) / sizeof *(items)))

/* Ends the run with a report, so that the fuzzer saves the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
__attribute__((noreturn)) void give_up(const char *file, int line, const char *condition);

void input_start(const uint8_t *data, size_t size);
size_t input_left(void);

/* A number from 0 to `limit` - 1, where `limit` is at most 256. */
int draw_below(int limit);

/* True for about one input in `times`. */
bool draw_one_in(int times);

void draw_bytes(void *bytes, size_t size);

/* Mostly from 0 to `limit` - 1; else next to a power of two, of either sign, or any number at all. */
int64_t draw_number(int limit);
int32_t draw_int32(int limit);

/* Mostly some of the bits of `usual`, with at most one mode; else any bits. */
uint32_t draw_flags(uint32_t usual);

int32_t draw_dtype(void);

/* Mostly an operator that a reduction takes. */
int32_t draw_reduction(void);

#endif
