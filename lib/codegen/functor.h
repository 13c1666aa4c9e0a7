/* Functors in kernels: their words among the arguments, and their text. */
#ifndef CODEGEN_FUNCTOR_H
#define CODEGEN_FUNCTOR_H

#include "ir/call.h"

/* Writes a call's state or its address, then its arrays. Returns the end. */
u64 *functor_put_words(const Call *call, u64 *words);

/* Writes what must come before any kernel's header: the prelude, for blocks of at most `most_threads`. */
void functor_write_prelude(int most_threads, Text *text);

/* Writes the functor's source, and defines CALL_<number> as its CALLER, given the first of its words. */
void functor_write_for_gpu(int number, const CallCode *code, const Routine *routine, int word, Text *text);

/* Writes a whole C file, with the loops of cpu/functor_loops.h. */
void functor_write_for_cpu(const CallCode *code, const Routine *routine, Text *text);

#endif
