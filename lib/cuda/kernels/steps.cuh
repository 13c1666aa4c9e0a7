/* The words that a generated program is written in. Each step of the plan runs for all of a thread's lanes
 * before the next, so their loads are in flight together. */
#ifndef CUDA_KERNELS_STEPS_CUH
#define CUDA_KERNELS_STEPS_CUH

#include "cuda/kernels/memory.cuh"
#include "scalar/bounds.h"
#include "scalar/functions.h"

#ifdef IXV_MOST_THREADS
#include "cuda/kernels/call.cuh"
#endif

#define WORD(k) arguments.words[k]
#define JOB_WORD(k) WORD(GRID_WORDS(RANK) + (k))
#define AT(axis) thread.coordinate(g, w, axis)
#define LANE(r) r.at[g][w]
#define OFFSET(offset) [&](int g, int w) { return (i64)(offset); }

/* The compiler takes time in the square of the number of loops, so a single lane has none. */
#if VECTORS == 1 && WIDTH == 1
#define STEP(r, Type, ...)          \
    Lanes<Type> r;                  \
    {                               \
        constexpr int g = 0, w = 0; \
        __VA_ARGS__;                \
    }
#else
#define STEP(r, Type, ...) \
    Lanes<Type> r;         \
    EACH_VECTOR (g)        \
        EACH_COLUMN (w) {  \
            __VA_ARGS__;   \
        }
#endif

template <class T> DEVICE T scalar_at(const Arguments &arguments, int word) {
    if constexpr (sizeof(T) == 16)
        return {same_bits<f64>(WORD(word)), same_bits<f64>(WORD(word + 1))};
    else
        return same_bits<T>(WORD(word));
}

#define SCALAR(r, Type, word) STEP(r, Type, LANE(r) = scalar_at<Type>(arguments, word))

/* An indexed load waits for the gate: after a fault, an unchecked index may never have been computed. */
#define LOAD(r, Type, indexed, needs, reach, streamed, base, offset) \
    Lanes<Type> r;                                                   \
    load<reach, streamed>(r, Permit<indexed, needs>{thread}, global<const Type>(base), OFFSET(offset));

/* With a partitioned update's 16 lanes, keeping both an index and its position for a fault's report spills
 * registers, which cost 15%. So a bad index only loses its base, and is reported from this register. */
template <u32 RULE> DEVICE u64 position_of(u64 index, u64 extent) {
    if (VECTORS != PARTITION_VECTORS || !index_is_shifted(RULE))
        return index_position(index, RULE, extent);
    u64 position =
        RULE & INDEX_FROM_END && index + extent < extent ? index + extent : index - (RULE & INDEX_ONE_BASED);
    asm("" : "+l"(position)); /* or the compiler keeps the index all the same */
    return position;
}

/* Once for the thread: at each lane, the compiler would cancel it against the subtraction. */
DEVICE void restore_base(Culprit &culprit) {
    if (VECTORS == PARTITION_VECTORS && culprit.site.kind == FAULT_BOUNDS &&
        index_is_shifted(culprit.site.rule))
        culprit.value += culprit.site.rule & INDEX_ONE_BASED;
}

#define INDEX(r, index, bit, needs, rule, extent)                            \
    STEP(r, i64, u64 position = position_of<rule>((u64)LANE(index), extent); \
         (thread.test<bit, needs>(g, w, position < (extent))); LANE(r) = (i64)position)

#define NUMBER(r, number) STEP(r, i64, LANE(r) = (i64)(number))

#define COORDINATE(r, extent, divisor, number) STEP(r, i64, LANE(r) = (i64)((number) / (divisor) % (extent)))

#define GUARD(r, Type, operand, bit, needs, ...)                     \
    STEP(r, Type, Type a = LANE(operand); bool passed = __VA_ARGS__; \
         (thread.test<bit, needs>(g, w, passed)); LANE(r) = passed ? a : (Type)1)

#define CAST(r, Type, Real, family, operand, operand_family) \
    STEP(r, Type, LANE(r) = CONVERT(operand_family, family, Type, Real, LANE(operand)))

#define REINTERPRET(r, Type, operand, From) \
    STEP(r, Type, From a = LANE(operand); Type same; memcpy(&same, &a, sizeof same); LANE(r) = same)

#define COMPUTE(r, Result, left, right, Type, Unsigned, ...)                                 \
    STEP(r, Result, typedef Type T; typedef Unsigned U; T a = LANE(left); T b = LANE(right); \
         LANE(r) = (Result)(__VA_ARGS__))

#define SELECT(r, Type, condition, yes, no) STEP(r, Type, LANE(r) = LANE(condition) ? LANE(yes) : LANE(no))

/* Of all that its calls fail with, a thread keeps what its first element does first, and not in registers:
 * with one failure for each lane, a small functor took 56 of them. */
#if FAULTING && defined(IXV_MOST_THREADS)
__shared__ ixv_failure first_failures[IXV_MOST_THREADS];
#define KEEP_FAILURE(bit)                                        \
    if ((bit)&FAULTING && ~(u64)(POSITION) > thread.failed_at) { \
        thread.failed_at = ~(u64)(POSITION);                     \
        first_failures[threadIdx.x] = ixv_own;                   \
    }
#else
#define KEEP_FAILURE(bit)
#endif

/* A call waits for the gate, and a lane that it is not made for has zero. */
/* clang-format off */
#define CALLING(r, Type, bit, needs, ...) \
    STEP(r, Type, \
         bool passed = true; \
         auto on_failure = [&] { passed = false; KEEP_FAILURE(bit) }; \
         LANE(r) = Type{}; \
         if (Permit<true, needs>{thread}(g, w)) { __VA_ARGS__; } \
         (thread.test<bit, needs>(g, w, passed)))

#define CALL(r, Type, bit, needs, call, ...) \
    CALLING(r, Type, bit, needs, LANE(r) = same_bits<Type>(call(on_failure, __VA_ARGS__)))

/* One thread may make the calls of many, so change_element records their faults, and the lane passes. */
#define CHANGE(r, Type, bit, needs, call, Real, family, Stored, StoredReal, stored_family, reach, streamed, base, offset) \
    CALLING(r, Type, bit, needs, \
            change_element<(bit) != 0>( \
                arguments.launch, global<Stored>(base) + (i64)(offset), CHANGE_POSITION, \
                [&](Stored old, auto &&on_failure) { \
                    Type value = CONVERT(stored_family, family, Type, Real, old); \
                    value = same_bits<Type>(call(on_failure, value)); \
                    return CONVERT(family, stored_family, Stored, StoredReal, value); \
                }))
#ifdef POSITION
#define CHANGE_POSITION (u64)(POSITION)
#else
#define CHANGE_POSITION 0
#endif
/* clang-format on */

#define FOLD(r) writer.fold(r, Permit<true, OBEYED>{thread});

#define ASSIGN(r, Type, zeroes, tests, reach, streamed, base, offset) \
    assign<reach, zeroes, tests>(r, thread, global<Type>(base), OFFSET(offset));

#define PACK(r, reach, streamed, base, offset) pack(r, thread, global<u32>(base), OFFSET(offset));

/* How an update combines a stored element `a` with a value `b`, which may be of a wider type; how it
 * aggregates two values; and the two words of the value that this starts from. */
#define RULE(Name, combined, aggregated, low, high, combining, sums, subtracts, assigns, scales, Stored, \
             StoredReal, stored_family, Type, Real, family, Unsigned)                                    \
    struct Name {                                                                                        \
        enum {                                                                                           \
            COMBINING = combining,                                                                       \
            SUMS = sums, /* aggregating adds */                                                          \
            SUBTRACTS = subtracts,                                                                       \
            ASSIGNS = assigns,                                                                           \
            SCALES = scales, /* it is a product or quotient of floats, in any order */                   \
            FAMILY = FAMILY_##family                                                                     \
        };                                                                                               \
        typedef Stored Element;                                                                          \
        typedef Type T;                                                                                  \
        typedef Unsigned U;                                                                              \
        static DEVICE T identity() {                                                                     \
            return same_bits<T>(ulonglong2{low, high});                                                  \
        }                                                                                                \
        static DEVICE T widen(Stored a) {                                                                \
            return CONVERT(stored_family, family, T, Real, a);                                           \
        }                                                                                                \
        static DEVICE Stored narrow(T a) {                                                               \
            return CONVERT(family, stored_family, Stored, StoredReal, a);                                \
        }                                                                                                \
        static DEVICE Stored combine(Stored old, T b) {                                                  \
            T a = widen(old);                                                                            \
            return ASSIGNS ? same_bits<Stored>(b) : narrow((T)combined);                                 \
        }                                                                                                \
        static DEVICE T aggregate(T a, T b) {                                                            \
            return (T)aggregated;                                                                        \
        }                                                                                                \
    };

#define KEEP_SIGNS(r, reach, streamed, base, offset)                                           \
    keep_signs_if_absorbed<Rule>(r, Permit<true, OBEYED>{thread}, global<Rule::Element>(base), \
                                 OFFSET(offset));

#define UPDATE(r, reach, streamed, base, offset) \
    KEEP_SIGNS(r, reach, streamed, base, offset) \
    writer.template take<reach>(r, Permit<true, OBEYED>{thread}, global<Rule::Element>(base), OFFSET(offset));

/* One link in a chain of else-ifs over the tests that can fault, in the order of their bits. */
#define SITE(bit, kind, rule, axis, ndim, dtype, statement, operand, bad, size, place) \
    if (thread.failed<bit>(g, w)) {                                                    \
        culprit.value = bad;                                                           \
        culprit.position = place;                                                      \
        culprit.extent = size;                                                         \
        culprit.site = {kind, rule, axis, ndim, dtype, statement, operand};            \
    } else

#define CALL_SITE(bit, number)                                       \
    if (thread.failed<bit>(g, w)) {                                  \
        culprit.site.statement = number;                             \
        culprit_take_failure(&culprit, first_failures[threadIdx.x]); \
        culprit.position = culprit.element;                          \
    } else

#endif
