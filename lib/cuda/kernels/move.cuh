/* Moves the selected rows of a fixed width, in units of VALUE_SIZE bytes. A block has a tile. */
#include "cuda/kernels/selected.cuh"

#if VALUE_SIZE == 1
typedef u8 Unit;
#elif VALUE_SIZE == 2
typedef u16 Unit;
#elif VALUE_SIZE == 4
typedef u32 Unit;
#elif VALUE_SIZE == 8
typedef u64 Unit;
#else
typedef uint4 Unit;
#endif

constexpr int IN_FLIGHT = VALUE_SIZE == 16 ? 4 : 8;

/* `fetch(row)` gives a row that is one unit. The selected rows are shifted so that each warp's stores are
 * aligned. */
template <class Fetch> DEVICE void move_units(const SelectedRows &selected, Unit *out, Fetch fetch) {
    out += selected.start;
    for (int number = (int)threadIdx.x - (int)(selected.start % 32); number < (int)selected.count;
         number += IN_FLIGHT * BLOCK_THREADS) {
        Unit units[IN_FLIGHT];
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++) {
            u32 at = number + k * BLOCK_THREADS;
            u64 row = at < selected.count ? selected.row(at) : NO_ROW;
            units[k] = at < selected.count && (!KEY_SIZE || row != NO_ROW) ? fetch(row) : Unit{};
        }
#pragma unroll
        for (int k = 0; k < IN_FLIGHT; k++)
            if ((u32)(number + k * BLOCK_THREADS) < selected.count)
                out[number + k * BLOCK_THREADS] = units[k];
    }
}

/* Neighbouring threads take neighbouring units, of one row or the next. */
DEVICE void move_wide_rows(const SelectedRows &selected, Unit *out, const Unit *in, u32 units) {
    out += selected.start * units;
    for (u32 number = threadIdx.x / units, unit = threadIdx.x % units; number < selected.count;) {
        u64 row = selected.row(number);
        out[(u64)number * units + unit] = row == NO_ROW ? Unit{} : in[row * units + unit];
        unit += BLOCK_THREADS;
        number += unit / units;
        unit %= units;
    }
}

extern "C" __global__ void __launch_bounds__(BLOCK_THREADS) ixview_move(const PartJob job) {
    bool open = gate_is_open(job.launch);
    SelectedRows selected(selection_of(job), blockIdx.x);
    const Unit *in = global<const Unit>((u64)job.part.in);
    Unit *out = global<Unit>((u64)job.part.out);
    if (!open)
        count_as_dropped(job.launch);
    else if (!job.part.in)
        move_units(selected, out, [&](u64 row) { return same_bits<Unit>(job.part.first + row); });
    else if (job.part.width == VALUE_SIZE)
        move_units(selected, out, [&](u64 row) { return in[row]; });
    else
        move_wide_rows(selected, out, in, (u32)(job.part.width / VALUE_SIZE));
}
