/* What the rows of arithmetic.h may call, for host and device. MATH(name) picks the form of a function that
 * suits the type P in scope: by libm's suffix on the host, and by overloading on the device. */
#ifndef SCALAR_FUNCTIONS_H
#define SCALAR_FUNCTIONS_H

#include "scalar/convert.h"

SHARED u64 integer_power(u64 base, u64 exponent) {
    u64 result = 1;
    for (; exponent; exponent >>= 1, base *= base)
        if (exponent & 1)
            result *= base;
    return result;
}

#ifdef __CUDACC__
#define MATH(name) name
#define F32_NAME(name) name
#else
#define MATH(name) _Generic((P)0, f32 : name##f, default : (name))
#define F32_NAME(name) name##f
#endif

#define FLOAT f32
#define COMPLEX_FLOAT c64
#define NAME(name) F32_NAME(name)
#include "scalar/float_functions.h"

#define FLOAT f64
#define COMPLEX_FLOAT c128
#define NAME(name) name
#include "scalar/float_functions.h"

#endif
