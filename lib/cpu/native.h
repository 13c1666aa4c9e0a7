/* Plans as machine code. One is compiled once interpreting it has taken as long as that will, so a short
 * program never waits for the compiler. If there is none, or it fails, the interpreter goes on. */
#ifndef CPU_NATIVE_H
#define CPU_NATIVE_H

#include "codegen/block_job.h"
#include "codegen/signature.h"
#include "device/stream.h"

/* One run of a plan. Starts as zeros. */
typedef struct Native {
    BlockRun run; /* NULL if the plan is to be interpreted */
    size_t room_bytes;
    const u64 *words;
    int word_count;
    struct Described *described;
    double started;
} Native;

/* It cannot fail: whatever goes wrong, the plan is interpreted. */
void native_begin(Native *native, const Stream *stream, const Plan *plan, Pacing pacing, bool avx2);

/* Counts the time since then, if it was interpreted. */
void native_end(Native *native);

/* The words for a copy of the plan in which only the data of some addresses differs. */
void native_rebase(const Native *native, const Plan *copy, u64 *words);

#endif
