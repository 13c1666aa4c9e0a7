/* What a functor expects of C's standard headers, which NVRTC lacks. The sizes are those of 64-bit Linux. */
#ifndef IXV_CUDA_KERNELS_C_LIBRARY_CUH
#define IXV_CUDA_KERNELS_C_LIBRARY_CUH

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
#define restrict __restrict__
#define _Bool bool
#ifndef NULL
#define NULL nullptr
#endif
#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#define INT64_C(number) number##L
#define UINT64_C(number) number##UL
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#define HUGE_VAL (1.0 / 0.0)
#define HUGE_VALF INFINITY
#define INT32_C(number) number
#define UINT32_C(number) number##U
#define SIZE_MAX UINT64_MAX
#define LONG_MAX INT64_MAX
#define LONG_MIN INT64_MIN
#define ULONG_MAX UINT64_MAX
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define CHAR_BIT 8

/* Functors lie inside this namespace, so these hide C++'s overloads. Each takes doubles, as in C, where
 * sqrt(2) is not ambiguous and sin(1.0f) is not rounded to a float. */
namespace ixv_c {
/* clang-format off */
#define IXV_UNARY(name) static __forceinline__ double name(double x) { return ::name(x); }
#define IXV_BINARY(name) static __forceinline__ double name(double x, double y) { return ::name(x, y); }
IXV_UNARY(sqrt) IXV_UNARY(cbrt) IXV_UNARY(fabs) IXV_UNARY(floor) IXV_UNARY(ceil) IXV_UNARY(trunc) IXV_UNARY(round)
IXV_UNARY(rint) IXV_UNARY(nearbyint) IXV_UNARY(exp) IXV_UNARY(exp2) IXV_UNARY(expm1) IXV_UNARY(log) IXV_UNARY(log2)
IXV_UNARY(log10) IXV_UNARY(log1p) IXV_UNARY(sin) IXV_UNARY(cos) IXV_UNARY(tan) IXV_UNARY(asin) IXV_UNARY(acos)
IXV_UNARY(atan) IXV_UNARY(sinh) IXV_UNARY(cosh) IXV_UNARY(tanh) IXV_UNARY(asinh) IXV_UNARY(acosh) IXV_UNARY(atanh)
IXV_UNARY(erf) IXV_UNARY(erfc) IXV_UNARY(tgamma) IXV_UNARY(lgamma)
IXV_BINARY(pow) IXV_BINARY(atan2) IXV_BINARY(hypot) IXV_BINARY(fmod) IXV_BINARY(remainder) IXV_BINARY(fmin)
IXV_BINARY(fmax) IXV_BINARY(fdim) IXV_BINARY(copysign) IXV_BINARY(nextafter)
static __forceinline__ double fma(double x, double y, double z) { return ::fma(x, y, z); }
/* clang-format on */
} // namespace ixv_c

#endif
