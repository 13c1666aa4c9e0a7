/* Loads and stores of a thread's lanes. `offset(g, w)` gives a lane's element. A vector with a lane that may
 * not be touched falls back to single elements. */
#ifndef CUDA_KERNELS_MEMORY_CUH
#define CUDA_KERNELS_MEMORY_CUH

#include "cuda/kernels/lanes.cuh"

template <class T, int N> struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Vector { T at[N]; };

/* What a load tells the cache. */
enum { FETCH_PLAIN, FETCH_STREAMED, FETCH_AHEAD };

/* Has L2 fetch the 256 bytes around it, on the GPUs that can. */
template <class T> DEVICE T fetch_ahead(const T *from) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 8 && alignof(T) == 8) {
        u64 word;
        asm volatile("ld.global.L2::256B.u64 %0, [%1];"
                     : "=l"(word)
                     : "l"(__cvta_generic_to_global(from))
                     : "memory");
        return same_bits<T>(word);
    }
#endif
    return *from;
}

template <int HOW, class T> DEVICE T fetch(const T *from) {
    constexpr bool STREAMED = HOW == FETCH_STREAMED;
    if constexpr (HOW == FETCH_AHEAD)
        return fetch_ahead(from);
    else if constexpr (STREAMED && sizeof(T) == 4 && alignof(T) == 4)
        return same_bits<T>(__ldcs((const u32 *)from));
    else if constexpr (STREAMED && sizeof(T) == 8 && alignof(T) == 8)
        return same_bits<T>(__ldcs((const u64 *)from));
    else if constexpr (STREAMED && sizeof(T) == 16 && alignof(T) == 16)
        return same_bits<T>(__ldcs((const uint4 *)from));
    else
        return *from;
}

template <class May> DEVICE bool whole_vector(May may, int g) {
    bool whole = true;
    EACH_COLUMN (w)
        whole &= may(g, w);
    return whole;
}

template <int REACH, int HOW, class T, class May, class Offset>
DEVICE void load_vector(T (&lanes)[WIDTH], int g, May may, const T *base, Offset offset) {
    if constexpr (REACH == REACH_ONCE) {
        bool wanted = false;
        EACH_COLUMN (w)
            wanted |= may(g, w);
        T value = wanted ? base[offset(g, 0)] : T{};
        EACH_COLUMN (w)
            lanes[w] = value;
    } else if (REACH == REACH_VECTOR && whole_vector(may, g)) {
        Vector<T, WIDTH> vector = fetch<HOW>((const Vector<T, WIDTH> *)(base + offset(g, 0)));
        EACH_COLUMN (w)
            lanes[w] = vector.at[w];
    } else {
        EACH_COLUMN (w)
            lanes[w] = (REACH != REACH_VECTOR || WIDTH > 1) && may(g, w) ? base[offset(g, w)] : T{};
    }
}

template <int REACH, int HOW, class T, class May, class Offset>
DEVICE void load(Lanes<T> &lanes, May may, const T *base, Offset offset) {
    if constexpr (REACH == REACH_ACROSS) {
        bool whole = true;
        EACH_VECTOR (g)
            whole &= whole_vector(may, g);
        if (whole) {
            EACH_COLUMN (w) {
                Vector<T, VECTORS> vector = *(const Vector<T, VECTORS> *)(base + offset(0, w));
                EACH_VECTOR (g)
                    lanes.at[g][w] = vector.at[g];
            }
            return;
        }
    }
    EACH_VECTOR (g)
        load_vector<REACH, HOW>(lanes.at[g], g, may, base, offset);
}

template <int REACH, class T, class May, class Offset>
DEVICE void store(const Lanes<T> &lanes, May may, T *base, Offset offset) {
    EACH_VECTOR (g) {
        Vector<T, WIDTH> vector;
        EACH_COLUMN (w)
            vector.at[w] = lanes.at[g][w];
        if (REACH == REACH_VECTOR && whole_vector(may, g)) {
            *(Vector<T, WIDTH> *)(base + offset(g, 0)) = vector;
        } else if (REACH != REACH_VECTOR || WIDTH > 1) {
            EACH_COLUMN (w) {
                /* As one store, so that a complex number cannot tear. */
                if (REACH == REACH_VECTOR && may(g, w))
                    *(Vector<T, 1> *)(base + offset(g, w)) = {{vector.at[w]}};
                else if (may(g, w))
                    base[offset(g, w)] = vector.at[w];
            }
        }
    }
}

/* With ZEROES every lane inside the loop is stored, as zero if it was skipped or dropped. */
template <int REACH, bool ZEROES, u32 NEEDS, class T, class Offset>
DEVICE void assign(Lanes<T> lanes, const Thread &thread, T *base, Offset offset) {
    Permit<true, NEEDS> good = {thread};
    EACH_VECTOR (g)
        EACH_COLUMN (w)
            lanes.at[g][w] = !ZEROES || good(g, w) ? lanes.at[g][w] : T{};
    store<REACH>(lanes, Permit < !ZEROES, ZEROES ? 0 : NEEDS > {thread}, base, offset);
}

/* A vector of a warp is 32 neighbours, and so one word of bits. */
template <class Offset>
DEVICE void pack(const Lanes<b8> &lanes, const Thread &thread, u32 *base, Offset offset) {
    EACH_VECTOR (g) {
        u32 word = __ballot_sync(WHOLE_WARP, lanes.at[g][0] && Permit<true, OBEYED>{thread}(g, 0));
        if (warp_lane() == 0 && thread.has(g, 0))
            base[(u64)offset(g, 0) / 32] = word;
    }
}

/* Before factors are aggregated, those of a zero or an infinity keep only their signs: see `absorbs`. */
template <class Rule, class V, class T>
DEVICE void keep_signs_if_absorbed(V &factor, bool may, const T *target) {
    if constexpr (Rule::SCALES) {
        T element = may ? load_whole(target) : T{};
        if (absorbs(Rule::widen(element), Rule::widen(Rule::combine(element, factor))))
            factor = signs_of(factor);
    }
}

template <class Rule, class V, class May, class T, class Offset>
DEVICE void keep_signs_if_absorbed(Lanes<V> &factors, May may, const T *base, Offset offset) {
    if constexpr (Rule::SCALES) {
        EACH_VECTOR (g)
            EACH_COLUMN (w)
                keep_signs_if_absorbed<Rule>(factors.at[g][w], may(g, w), base + offset(g, w));
    }
}

/* Swaps are dear, so a thread first aggregates its own factors of one element, as it has where one row is
 * hot. */
template <class Rule, class T, class V, class May, class Offset>
DEVICE void multiply(Lanes<V> factors, May may, T *base, Offset offset) {
    bool live[VECTORS];
    EACH_VECTOR (g)
        live[g] = may(g, 0);
    EACH_VECTOR (g) {
#pragma unroll
        for (int later = g + 1; later < VECTORS; later++)
            if (live[g] && live[later] && offset(g, 0) == offset(later, 0)) {
                factors.at[g][0] = Rule::aggregate(factors.at[g][0], factors.at[later][0]);
                live[later] = false;
            }
        if (live[g])
            update_element<Rule>(base + offset(g, 0), factors.at[g][0]);
    }
}

template <class Rule, int REACH, class T, class V, class May, class Offset>
DEVICE void update(const Lanes<V> &lanes, May may, T *base, Offset offset) {
    if constexpr ((int)Rule::COMBINING == COMBINE_ALONE) {
        Lanes<T> elements;
        load<REACH, CLIMBS ? FETCH_AHEAD : FETCH_PLAIN>(elements, may, base, offset);
        EACH_VECTOR (g)
            EACH_COLUMN (w)
                if (may(g, w))
                    elements.at[g][w] = Rule::combine(elements.at[g][w], lanes.at[g][w]);
        store<REACH>(elements, may, base, offset);
    } else if constexpr ((int)Rule::COMBINING == COMBINE_MULTIPLY && WIDTH == 1) {
        multiply<Rule>(lanes, may, base, offset);
    } else {
        EACH_VECTOR (g) {
            if constexpr (REACH == REACH_VECTOR && WIDTH > 1) { /* only sums of f32 get such a path */
                if (whole_vector(may, g)) {
                    V terms[WIDTH];
                    EACH_COLUMN (w)
                        terms[w] = Rule::SUBTRACTS ? -lanes.at[g][w] : lanes.at[g][w];
                    atomic_add_vector(base + offset(g, 0), terms);
                    continue;
                }
            }
            EACH_COLUMN (w)
                if (may(g, w))
                    update_element<Rule>(base + offset(g, w), lanes.at[g][w]);
        }
    }
}

#endif
