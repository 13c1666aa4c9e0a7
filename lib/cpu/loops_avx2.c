/* The loops for x86-64 processors with AVX2. */
#include "cpu/loops.h"

#if defined(__x86_64__)
#define TABLE loops_avx2
#define TARGET __attribute__((target("avx2")))
#include "cpu/loops_template.h"
#endif
