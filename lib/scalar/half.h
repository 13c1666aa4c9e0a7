/* Converting to and from f16 and bf16, rounded once to the nearest even, for host and device. */
#ifndef SCALAR_HALF_H
#define SCALAR_HALF_H

#include "scalar/types.h"

#ifdef __CUDACC__
SHARED f32 f16_to_f32(f16 half) {
    f32 value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half));
    return value;
}

SHARED f16 f16_from_f32(f32 value) {
    f16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
}
#else
SHARED f32 f16_to_f32(f16 half) {
    u32 sign = (u32)(half & 0x8000U) << 16, magnitude = half & 0x7fffU;
    u32 normal = (magnitude << 13) + (magnitude >= 0x7c00 ? (255U - 31) << 23 : (127U - 15) << 23);
    u32 subnormal = f32_bits((f32)(i32)magnitude * 0x1p-24F);
    return f32_from_bits(sign | (magnitude < 0x400 ? subnormal : normal));
}

SHARED f16 f16_from_f32(f32 value) {
    u32 sign = f32_bits(value) >> 16 & 0x8000U, magnitude = f32_bits(value) & 0x7fffffffU;
    u32 normal = (magnitude - ((127U - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    /* Beside 0.5 an f32 has a spacing of 2^-24, that of f16's subnormals, so the addition rounds for us. */
    u32 subnormal = f32_bits(f32_from_bits(magnitude) + 0.5F) - f32_bits(0.5F);
    u32 finite = magnitude < f32_bits(0x1p-14F) ? subnormal : normal;
    u32 too_large = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (f16)(sign | (magnitude >= f32_bits(0x1p16F) ? too_large : finite));
}
#endif

SHARED f32 bf16_to_f32(bf16 half) {
    return f32_from_bits((u32)half << 16);
}

SHARED bf16 bf16_from_f32(f32 value) {
    u32 bits = f32_bits(value);
    return (bf16)((value != value ? bits | 0x400000U : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Rounds to odd: toward zero, with the last bit set if anything was lost. Rounding that result to a half
 * gives what rounding the exact value would, which rounding to nearest twice does not. */
SHARED f32 odd_f32(f64 value) {
    f32 nearest = (f32)value;
    if ((f64)nearest == value || value != value)
        return nearest;
    return f32_from_bits((f32_bits(nearest) - (fabs((f64)nearest) > fabs(value))) | 1);
}

/* Likewise for an integer, whose low bits an f64 may not hold. */
SHARED f32 odd_f32_from_u64(u64 value) {
    return odd_f32((f64)(value >> 53 && value & 0x7ff ? (value & ~(u64)0x7ff) | 0x800 : value));
}

SHARED f32 odd_f32_from_i64(i64 value) {
    return value < 0 ? -odd_f32_from_u64(0 - (u64)value) : odd_f32_from_u64((u64)value);
}

#endif
