/* The updates that are one atomic instruction, or nearly always one. */
#ifndef CUDA_KERNELS_INSTRUCTIONS_CUH
#define CUDA_KERNELS_INSTRUCTIONS_CUH

#include "cuda/kernels/swapping.cuh"

template <class T> DEVICE T negated(T value) {
    return (T)0 - value;
}
DEVICE i32 negated(i32 value) {
    return (i32)(0 - (u32)value);
}
DEVICE i64 negated(i64 value) {
    return (i64)(0 - (u64)value);
}
DEVICE f32 negated(f32 value) {
    return -value;
}
DEVICE f64 negated(f64 value) {
    return -value;
}
DEVICE c64 negated(c64 value) {
    return {-value.re, -value.im};
}
DEVICE c128 negated(c128 value) {
    return {-value.re, -value.im};
}

/* Written as PTX's `red`, which returns nothing. In a kernel that has a fence, as the recording of a fault
 * does, atomicAdd compiles to the slower instruction that sends the old value back. */
#define REDUCTION(name, Type, operation, constraint)                                               \
    DEVICE void name(Type *target, Type value) {                                                   \
        asm volatile("red.global." operation " [%0], %1;" ::"l"(__cvta_generic_to_global(target)), \
                     constraint(value)                                                             \
                     : "memory");                                                                  \
    }
#define INTEGER_REDUCTIONS(Type, sign, bits, constraint)      \
    REDUCTION(atomic_add, Type, "add.u" bits, constraint)     \
    REDUCTION(atomic_min, Type, "min." sign bits, constraint) \
    REDUCTION(atomic_max, Type, "max." sign bits, constraint) \
    REDUCTION(atomic_and, Type, "and.b" bits, constraint)     \
    REDUCTION(atomic_or, Type, "or.b" bits, constraint)       \
    REDUCTION(atomic_xor, Type, "xor.b" bits, constraint)
INTEGER_REDUCTIONS(i32, "s", "32", "r")
INTEGER_REDUCTIONS(u32, "u", "32", "r")
INTEGER_REDUCTIONS(i64, "s", "64", "l")
INTEGER_REDUCTIONS(u64, "u", "64", "l")
REDUCTION(atomic_add, f64, "add.f64", "d")
REDUCTION(add_flushing, f32, "add.f32", "f")

/* ---- The instruction for f32 takes subnormals for zero. Beside a term of at least this size they round away
 * in any case, and no sum is one. ---- */

constexpr f32 LEAST_FLUSHING = 0x1p-101F;

/* Out of line, since it is rare and a kernel would have many copies. */
template <class V> __device__ __noinline__ void add_by_swapping(f32 *target, V value) {
    auto add = [](V a, V b) { return a + b; };
    update_by_swapping(
        target, value, -0.0F, add, [](f32 old, V term) { return (f32)(old + term); }, add);
}

/* These two are templates only so that a kernel which does not use them compiles sooner. */
template <class = void> DEVICE void atomic_add(f32 *target, f32 value) {
    if (!(fabsf(value) < LEAST_FLUSHING))
        add_flushing(target, value);
    else if (value != 0)
        add_by_swapping(target, value);
    else if (f32_bits(value) == 0)
        atomicCAS((u32 *)target, f32_bits(-0.0F), 0); /* which is all that adding +0 changes */
}

/* Adds the nearest f32, then works out from the old value what rounding the exact sum once would have given,
 * and adds the difference. So an element with one update gets the CPU's bits, and no thread ever tries again.
 */
template <class = void> DEVICE void atomic_add(f32 *target, f64 value) {
    f32 nearest = (f32)value;
    if ((f64)nearest == value)
        return atomic_add(target, nearest);
    if (!(fabsf(nearest) >= LEAST_FLUSHING && fabsf(nearest) <= 0x1p100F)) /* a larger one might overflow */
        return add_by_swapping(target, value);
    f32 old = atomicAdd(target, nearest), got = old + nearest, wanted = (f32)(old + value);
    if (got == wanted || got != got)
        return;
    if (got + (wanted - got) != wanted) { /* they cancelled, and the difference is no f32 */
        add_flushing(target, -got);
        got = 0;
    }
    atomic_add(target, wanted - got);
}

template <class Complex, class Value>
DEVICE auto atomic_add(Complex *target, Value value) -> decltype((void)value.re) {
    atomic_add(&target->re, value.re);
    atomic_add(&target->im, value.im);
}

/* The vector instructions need sm_90, and came with NVRTC 12.1. Each element is atomic, not the vector. */
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1201
template <int N> DEVICE void add_vector_flushing(f32 *target, const f32 (&v)[N]) {
    size_t address = __cvta_generic_to_global(target);
    if constexpr (N == 4)
        asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(address), "f"(v[0]), "f"(v[1]),
                     "f"(v[2]), "f"(v[3])
                     : "memory");
    else
        asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(address), "f"(v[0]), "f"(v[1]) : "memory");
}

template <int N> DEVICE void fetch_and_add_vector(f32 *target, const f32 (&v)[N], f32 (&old)[N]) {
    size_t address = __cvta_generic_to_global(target);
    if constexpr (N == 4)
        asm volatile("atom.global.add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};"
                     : "=f"(old[0]), "=f"(old[1]), "=f"(old[2]), "=f"(old[3])
                     : "l"(address), "f"(v[0]), "f"(v[1]), "f"(v[2]), "f"(v[3])
                     : "memory");
    else
        asm volatile("atom.global.add.v2.f32 {%0, %1}, [%2], {%3, %4};"
                     : "=f"(old[0]), "=f"(old[1])
                     : "l"(address), "f"(v[0]), "f"(v[1])
                     : "memory");
}

/* Zeros are common, as after a ReLU, so a vector with some stays one instruction. It adds zero for each small
 * term, then that term and any subnormal that it flushed. */
template <int N> DEVICE void atomic_add_vector(f32 *target, const f32 (&values)[N]) {
    f32 large[N], old[N];
    bool any_small = false;
#pragma unroll
    for (int k = 0; k < N; k++) {
        bool is_small = fabsf(values[k]) < LEAST_FLUSHING;
        large[k] = is_small ? copysignf(0, values[k]) : values[k];
        any_small |= is_small;
    }
    if (!any_small)
        return add_vector_flushing(target, values);
    fetch_and_add_vector(target, large, old);
#pragma unroll
    for (int k = 0; k < N; k++) {
        f32 rest = (fabsf(old[k]) < 0x1p-126F ? old[k] : 0) + values[k];
        if (large[k] == 0 && rest != 0)
            add_by_swapping(target + k, rest);
    }
}
#else
template <int N> DEVICE void atomic_add_vector(f32 *target, const f32 (&values)[N]) {
    for (int k = 0; k < N; k++)
        atomic_add(target + k, values[k]);
}
#endif

/* These two are for stream_launch_early. The first lets the next kernel start, once every block has called
 * it. */
DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DEVICE void wait_for_kernel_before() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

#endif
