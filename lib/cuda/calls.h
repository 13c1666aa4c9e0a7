/* Functors in kernels: their words among the arguments, and their text. */
#ifndef CUDA_CALLS_H
#define CUDA_CALLS_H

#include "plan/call.h"

/* Writes a call's state or its address, then its arrays. Returns the end. */
u64 *calls_put_words(const Call *call, u64 *words);

/* Writes what must come before any kernel's header: the prelude, for blocks of at most `most_threads`. */
void calls_write_prelude(int most_threads, Text *text);

/* Writes the functor's source, and defines CALL_<number> as its CALLER, given the first of its words. */
void calls_write_functor(int number, const CallCode *code, const Routine *routine, int word, Text *text);

#endif
