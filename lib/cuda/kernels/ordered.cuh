/* The ordered update, for a grouped plan. A thread takes VECTORS neighbours along KEY_AXIS. A run of keys
 * belongs whole to the thread that has its first: that thread loads the element, applies the run in order
 * however far it goes, and stores the result. A grouped plan cannot fault, so threads need not keep together.
 */
#include "cuda/kernels/program.cuh"

struct Ordered {
    const Arguments &arguments;
    KEY keys[VECTORS + 2]; /* from the one before the thread's to the one after; 0 where there is none */
    Rule::Element carried[WIDTH];

    DEVICE bool starts(int g) const {
        return keys[g + 1] != keys[g];
    }
    DEVICE bool ends(int g) const {
        return keys[g + 1] != keys[g + 2];
    }

    template <int REACH, class May, class Offset>
    DEVICE void take(const Lanes<Rule::T> &values, May may, Rule::Element *base, Offset offset) {
        auto firsts = [&](int g, int w) { return may.thread.has(g, w) & starts(g); };
        auto lasts = [&](int g, int w) { return may.thread.has(g, w) & ends(g); };
        Lanes<Rule::Element> elements;
        load<REACH, FETCH_PLAIN>(elements, firsts, base, offset);
        EACH_VECTOR (g)
            EACH_COLUMN (w) {
                if (starts(g))
                    carried[w] = elements.at[g][w];
                if (may(g, w))
                    carried[w] = Rule::combine(carried[w], values.at[g][w]);
                elements.at[g][w] = carried[w];
            }
        store<REACH>(elements, lasts, base, offset);
    }

    DEVICE void read_keys(Count first) {
        const KEY *all = global<const KEY>(JOB_WORD(SEGMENT_KEYS));
#pragma unroll
        for (int k = 0; k < VECTORS + 2; k++) {
            Count at = first + k - 1; /* wraps to the greatest before the first key */
            keys[k] = at < (Count)JOB_WORD(SEGMENT_COUNT) ? all[at] : 0;
        }
    }
};

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_ordered(ARGUMENTS arguments) {
    Count unit = (Count)blockIdx.x * BLOCK_THREADS + threadIdx.x, at[RANK];
    bool open = gate_is_open(arguments.launch);
    if (unit >= (Count)WORD(GRID_UNITS))
        return;
    unravel(arguments, unit, at);
    at[RANK - 1] *= WIDTH;
    at[KEY_AXIS] *= VECTORS;
    int columns = EVEN ? WIDTH : lanes_inside(arguments, at[RANK - 1]);

    Ordered writer = {arguments};
    writer.read_keys(at[KEY_AXIS]);
    if (!open) {
        count_as_dropped(arguments.launch);
        return;
    }
    /* The keys that the thread applies are those above `floor`, up to `ceiling`. */
    KEY floor = writer.keys[0], ceiling = 0;
    EACH_VECTOR (g)
        ceiling = max(ceiling, writer.keys[g + 1]);
    while (ceiling > floor) {
        Thread thread = {};
        thread.open = true;
        EACH_VECTOR (g) {
#pragma unroll
            for (int axis = 0; axis < RANK; axis++)
                thread.start[g][axis] = at[axis] + (axis == KEY_AXIS ? g : 0);
            thread.inside[g] = writer.keys[g + 1] > floor && writer.keys[g + 1] <= ceiling ? columns : 0;
        }
        run_program(arguments, thread, writer);
        if (writer.keys[VECTORS + 1] != ceiling)
            return;
        at[KEY_AXIS] += VECTORS;
        writer.read_keys(at[KEY_AXIS]);
    }
}
