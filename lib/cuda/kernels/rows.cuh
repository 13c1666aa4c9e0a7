/* Loads and stores of short rows, of which each thread has one. A place is an address, or 0 for what a thread
 * may not touch.
 *
 * If each thread stored its own row, a warp's instruction would touch 32 sectors for 32 elements, and the
 * cache makes atomics a sector at a time. So a warp can transpose its rows in shared memory: neighbouring
 * lanes then have neighbouring elements of one row. Whole warps call these functions.
 *
 * A row is loaded in vectors by its own thread, since the first-level cache keeps the rest of each sector.
 * For 8 x 8 matrices, transposing the loads took 25% longer at best. */
#ifndef CUDA_KERNELS_ROWS_CUH
#define CUDA_KERNELS_ROWS_CUH

#include "cuda/kernels/steps.cuh"

#define EACH_PART(k, count) _Pragma("unroll") for (int k = 0; k < (count); k++)

/* Some neighbours that one instruction moves. */
template <class T, int N> struct alignas(N > 1 ? N * sizeof(T) : alignof(T)) Packet { T at[N]; };

DEVICE char *warp_stage() {
    __shared__ uint4 stages[BLOCK_THREADS / 32][32 * STAGED_BYTES / sizeof(uint4)];
    return (char *)stages[threadIdx.x / 32];
}

/* In turn `turn` of N, a lane has one part of some lane's row. In shared memory rows lie an odd number of
 * parts apart, so that lanes which each take the same part of their own use different banks. */
template <int N> struct Transposed {
    static constexpr int PITCH = N | 1;
    int owner, part;

    DEVICE explicit Transposed(int turn)
        : owner((turn * 32U + warp_lane()) / N), part((turn * 32U + warp_lane()) % N) {}
    DEVICE int slot() const {
        return owner * PITCH + part;
    }
    static DEVICE int own_slot(int part) {
        return warp_lane() * PITCH + part;
    }
};

/* The N elements of a thread's row, in packets of LENGTH. */
template <class T, int N, int LENGTH> struct Row {
    typedef Packet<T, LENGTH> Part;
    Part parts[N / LENGTH] = {};

    template <bool STREAMED> DEVICE void load(u64 place, bool may) {
        if (may)
            EACH_PART (k, N / LENGTH)
                parts[k] = fetch < STREAMED ? FETCH_STREAMED : FETCH_PLAIN > (global<const Part>(place) + k);
    }
};

template <class T> struct Item {
    T value;
    u64 place;
};

/* Calls write(place, value) for each item that has a place. If they are a row of `Element`, only the first's
 * is looked at. */
template <class Element, bool IS_ROW, class T, int N, class Write>
DEVICE void write_transposed(const Item<T> (&items)[N], Write write) {
    T *values = (T *)warp_stage();
    u64 *places = (u64 *)(values + 32 * Transposed<N>::PITCH);
    EACH_PART (k, N) {
        values[Transposed<N>::own_slot(k)] = items[k].value;
        if constexpr (!IS_ROW)
            places[Transposed<N>::own_slot(k)] = items[k].place;
    }
    __syncwarp();
    EACH_PART (turn, N) {
        Transposed<N> at(turn);
        if (u64 place = IS_ROW ? __shfl_sync(WHOLE_WARP, items[0].place, at.owner) : places[at.slot()])
            write(place + (IS_ROW ? at.part * sizeof(Element) : 0), values[at.slot()]);
    }
    __syncwarp();
}

template <int LENGTH, bool TRANSPOSES, class T, int N> DEVICE void assign_row(const Item<T> (&items)[N]) {
    if constexpr (TRANSPOSES) {
        write_transposed<T, true>(items, [](u64 place, T value) { *global<T>(place) = value; });
    } else if (items[0].place) {
        Packet<T, LENGTH> parts[N / LENGTH];
        EACH_PART (k, N)
            parts[k / LENGTH].at[k % LENGTH] = items[k].value;
        EACH_PART (k, N / LENGTH)
            global<Packet<T, LENGTH>>(items[0].place)[k] = parts[k];
    }
}

#define LOAD_ROW(row, Type, count, length, streamed, indexed, needs, place)          \
    Row<Type, count, length> row[VECTORS];                                           \
    EACH_VECTOR (g) {                                                                \
        constexpr int w = 0;                                                         \
        row[g].template load<streamed>(place, Permit<indexed, needs>{thread}(g, w)); \
    }

#define PART(r, Type, row, packet, k) STEP(r, Type, LANE(r) = row[g].parts[packet].at[k])

/* With `zeroes`, what is skipped or dropped is stored as zero. */
#define ITEM(r, zeroes, tests, place)                                                        \
    {!(zeroes) || Permit<true, tests>{thread}(g, w) ? LANE(r) : Value{}, Permit < !(zeroes), \
     (zeroes)                   ? 0                                                          \
     : (tests) > {thread}(g, w) ? place                                                      \
                                : 0},

#define ASSIGN_ROW(Type, length, transposes, ...) \
    EACH_VECTOR (g) {                             \
        constexpr int w = 0;                      \
        typedef Type Value;                       \
        Item<Value> items[] = {__VA_ARGS__};      \
        assign_row<length, transposes>(items);    \
    }

#endif
