/* CONVERT(family of a, family of T, T, P, a) turns `a` into a T whose parts are P, for host and device.
 * A float must be known to fit before it becomes an integer: see fault.h. */
#ifndef SCALAR_CONVERT_H
#define SCALAR_CONVERT_H

#include "scalar/half.h"

#define CONVERT(from, to, T, P, a) TO_##to(from, T, P, a)

/* The real part, as a number that C can convert. */
#define RE_BOOL(a) ((a) != 0)
#define RE_SIGNED(a) (a)
#define RE_UNSIGNED(a) (a)
#define RE_HALF(a) f16_to_f32(a)
#define RE_BRAIN(a) bf16_to_f32(a)
#define RE_REAL(a) (a)
#define RE_COMPLEX(a) ((a).re)

#define IM_BOOL(a) 0
#define IM_SIGNED(a) 0
#define IM_UNSIGNED(a) 0
#define IM_HALF(a) 0
#define IM_BRAIN(a) 0
#define IM_REAL(a) 0
#define IM_COMPLEX(a) ((a).im)

/* The real part as an f32 that can be rounded again. */
#define ODD_BOOL(a) ((f32)RE_BOOL(a))
#define ODD_SIGNED(a) (sizeof(a) < 4 ? (f32)(a) : odd_f32_from_i64(a))
#define ODD_UNSIGNED(a) (sizeof(a) < 4 ? (f32)(a) : odd_f32_from_u64(a))
#define ODD_HALF(a) RE_HALF(a)
#define ODD_BRAIN(a) RE_BRAIN(a)
#define ODD_REAL(a) (sizeof(a) == 4 ? (f32)(a) : odd_f32(a))
#define ODD_COMPLEX(a) ODD_REAL((a).re)

#define TO_BOOL(from, T, P, a) ((T)(RE_##from(a) != 0 || IM_##from(a) != 0))
#define TO_SIGNED(from, T, P, a) ((T)RE_##from(a))
#define TO_UNSIGNED(from, T, P, a) ((T)RE_##from(a))
#define TO_HALF(from, T, P, a) f16_from_f32(ODD_##from(a))
#define TO_BRAIN(from, T, P, a) bf16_from_f32(ODD_##from(a))
#define TO_REAL(from, T, P, a) ((T)RE_##from(a))
#define TO_COMPLEX(from, T, P, a) PAIR(T, (P)RE_##from(a), (P)IM_##from(a))

#ifdef __CUDACC__
#define PAIR(T, re, im) (T{re, im})
#else
#define PAIR(T, re, im) ((T){re, im})
#endif

#endif
