/* Runs the generated program for a thread's lanes, for every skeleton that has one.
 *
 * The generated text defines RANK, WIDTH, VECTORS, EVEN, TILED, MIRRORED, CLIMBS, WIDE, WORDS, TESTS,
 * OBEYED, SPLITTING, FAULTING and PROGRAM; if anything can fault, POSITION and SITES; and for an update,
 * RULES. An update is handed to writer.take<REACH>(values, may, base, offset). */
#ifndef CUDA_KERNELS_PROGRAM_CUH
#define CUDA_KERNELS_PROGRAM_CUH

#include "cuda/kernels/steps.cuh"

#ifdef RULES
RULES
#endif

/* The program has this if anything can fault. */
#define REPORT_FAULTS                                                    \
    [&] {                                                                \
        bool any = false;                                                \
        EACH_VECTOR (g)                                                  \
            EACH_COLUMN (w)                                              \
                any |= thread.has(g, w) & thread.failed<FAULTING>(g, w); \
        if (!__any_sync(WHOLE_WARP, any) || !thread.open)                \
            return;                                                      \
        u32 count = 0;                                                   \
        Culprit culprit = {~0ULL};                                       \
        EACH_VECTOR (g)                                                  \
            EACH_COLUMN (w) {                                            \
                if (!(thread.has(g, w) & thread.failed<FAULTING>(g, w))) \
                    continue;                                            \
                count++;                                                 \
                if (POSITION < culprit.element) {                        \
                    culprit.element = POSITION;                          \
                    SITES {}                                             \
                }                                                        \
            }                                                            \
        restore_base(culprit);                                           \
        record_faults(arguments.launch, culprit, count);                 \
    }();

/* If anything can fault, whole warps must call this, because they record faults together. */
template <class Writer> DEVICE void run_program(const Arguments &arguments, Thread &thread, Writer &&writer) {
    PROGRAM
}

/* Runs one block of the loop, or counts the pass as dropped. */
template <class Writer> DEVICE void run_block(const Arguments &arguments, Count block, Writer &&writer) {
    Thread thread = {};
    thread.open = gate_is_open(arguments.launch);
    place_thread(arguments, block, thread);
    run_program(arguments, thread, writer);
    if (!thread.open && block == blockIdx.x)
        count_as_dropped(arguments.launch);
}

#endif
