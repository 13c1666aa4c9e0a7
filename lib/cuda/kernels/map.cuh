/* The map skeleton, plain or tiled: every element is computed on its own, then stored or combined. With
 * AGGREGATES, a warp first aggregates the updates that have one target, and with HOT_LINES a block those of
 * hot lines. */
#include "cuda/kernels/program.cuh"

#ifdef AGGREGATES
#include "cuda/kernels/hot_lines.cuh"
#endif

struct Direct {
#ifdef RULES
    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
#ifdef AGGREGATES
        Updates<VECTORS> updates = updates_of(values, may, 0, offset);
        auto write = [&](i64 at, Rule::T value) { update_element<Rule>(base + at, value); };
        bool is_hot = HOT_LINES && has_hot_lines(updates);
        if (!is_hot) {
            updates.aggregate(1, write);
            updates.flush(write);
            EACH_VECTOR (g)
                updates.live[g] = false;
        }
        if (HOT_LINES && __syncthreads_or(is_hot)) {
            take_hot_lines(updates, write);
            updates.flush(write);
        }
#else
        update<Rule, REACH>(values, may, base, offset);
#endif
    }
#endif
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_map(ARGUMENTS arguments) {
    run_block(arguments, blockIdx.x, Direct{});
}
