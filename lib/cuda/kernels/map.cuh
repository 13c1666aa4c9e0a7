/* The map skeleton, plain or tiled: every element is computed on its own, then stored or combined.
 *
 * The generated text defines RANK, WIDTH, GROUPS, EVEN, TILED, MIRRORED, WIDE, WORDS, TESTS, SPLITTING,
 * FAULTING and PROGRAM, and if anything can fault ORDER and SITES. No thread returns early, because faults
 * are recorded by whole warps.
 */
#include "cuda/kernels/steps.cuh"

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_map(const Arguments arguments) {
    Thread thread = {};
    thread.open = gate_is_open(arguments.launch);
    place_thread(arguments, thread);

    PROGRAM

    if (!thread.open)
        count_as_dropped(arguments.launch);
#if FAULTING
    bool any = false;
    EACH_GROUP (g)
        EACH_COLUMN (w)
            any |= thread.has(g, w) & thread.failed<FAULTING>(g, w);
    if (!__any_sync(WHOLE_WARP, any) || !thread.open)
        return;

    u32 count = 0;
    Culprit culprit = {~0ULL};
    EACH_GROUP (g)
        EACH_COLUMN (w) {
            if (!(thread.has(g, w) & thread.failed<FAULTING>(g, w)))
                continue;
            count++;
            if (ORDER < culprit.element) {
                culprit.element = ORDER;
                SITES {}
            }
        }
    record_faults(arguments.launch, culprit, count);
#endif
}
