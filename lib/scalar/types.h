/* The element types, for host and device. NVRTC has no standard headers, so this defines its own. */
#ifndef SCALAR_TYPES_H
#define SCALAR_TYPES_H

#ifdef __CUDACC__
#define SHARED static __device__ __forceinline__
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#define SHARED static inline
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
#endif

typedef u8 b8;    /* a bool: any byte but 0 is true */
typedef u16 f16;  /* only stored: the halves are computed as f32 */
typedef u16 bf16; /* likewise */
typedef float f32;
typedef double f64;
typedef struct c64 {
    f32 re, im;
} c64;
typedef struct c128 {
    f64 re, im;
} c128;

/* Types of one family share their arithmetic and conversions. */
typedef enum Family {
    FAMILY_BOOL,
    FAMILY_SIGNED,
    FAMILY_UNSIGNED,
    FAMILY_HALF,  /* f16 */
    FAMILY_BRAIN, /* bf16 */
    FAMILY_REAL,
    FAMILY_COMPLEX,
    FAMILY_LIMIT
} Family;

SHARED u32 f32_bits(f32 value) {
    u32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED f32 f32_from_bits(u32 bits) {
    f32 value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED u64 f64_bits(f64 value) {
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
