/* Compares the rows of columns whose values no plan can hold, for host and device: text, and decimals. */
#ifndef DEVICE_COMPARE_H
#define DEVICE_COMPARE_H

#include "device/text.h"

/* How two values stand, as bits. A NaN is unordered. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

typedef enum Encoding {
    ENCODING_BYTES,    /* text, or binary of a fixed size */
    ENCODING_SIGNED,   /* a decimal or an integer, of 4 to 32 bytes */
    ENCODING_UNSIGNED, /* u64 */
    ENCODING_FLOAT,    /* f64 */
} Encoding;

typedef struct Side {
    Part values; /* with no output */
    Encoding encoding;
    u32 step;         /* from row to row: 0 if one row stands for all */
    u64 digits;       /* that a decimal is shifted by, to the other's scale */
    i64 factor, most; /* 10 to that power, and the greatest i64 that it can multiply; or 0 */
    f64 times, over;  /* make it a float */
} Side;

typedef struct Comparison {
    Side a, b;
    u32 wanted; /* the ways to stand that give true */
    u64 count;
    bool searches; /* `b` is a sorted set with no nulls, and the result is whether it has the row of `a` */
    u64 set_rows;
    b8 *out;
} Comparison;

#define STANDING(a, b) ((a) < (b) ? IS_LESS : (a) > (b) ? IS_GREATER : (a) == (b) ? IS_EQUAL : IS_UNORDERED)

enum { LIMBS = 8 };

typedef struct Magnitude {
    u32 limbs[LIMBS]; /* the lowest first */
    bool negative, overflows;
} Magnitude;

SHARED Magnitude magnitude_at(const Side *side, u64 row) {
    Magnitude number = {{0}, false, false};
    u32 count = (u32)side->values.width / 4;
    const u32 *limbs = (const u32 *)side->values.in + row * count;
    number.negative = side->encoding == ENCODING_SIGNED && limbs[count - 1] >> 31;
    u64 carry = number.negative;
    for (u32 k = 0; k < LIMBS; k++, carry >>= 32) {
        carry += k >= count ? 0 : number.negative ? ~limbs[k] : limbs[k];
        number.limbs[k] = k < count ? (u32)carry : 0;
    }
    return number;
}

SHARED Magnitude shifted_at(const Side *side, u64 row) {
    Magnitude number = magnitude_at(side, row);
    u32 any = 1;
    for (u64 digit = 0; digit < side->digits && any && !number.overflows; digit++) {
        u64 carry = any = 0;
        for (u32 k = 0; k < LIMBS; k++, carry >>= 32)
            any |= number.limbs[k] = (u32)(carry += 10 * (u64)number.limbs[k]);
        number.overflows = carry != 0;
    }
    return number;
}

/* Whether the shifted value is an i64, as nearly all are. */
SHARED bool small_at(const Side *side, u64 row, i64 *value) {
    u32 count = (u32)side->values.width / 4;
    const i32 *limbs = (const i32 *)side->values.in + row * count;
    i64 low = count == 1 ? limbs[0] : (i64)((u64)(u32)limbs[1] << 32 | (u32)limbs[0]);
    bool small = low <= side->most && low >= -side->most && (low >= 0 || side->encoding == ENCODING_SIGNED);
    for (u32 k = 2; k < count; k++)
        small &= limbs[k] == (low < 0 ? -1 : 0);
    *value = small ? low * side->factor : 0;
    return small;
}

SHARED f64 float_at(const Side *side, u64 row) {
    if (side->encoding == ENCODING_FLOAT)
        return ((const f64 *)side->values.in)[row];
    Magnitude number = magnitude_at(side, row);
    f64 value = 0;
    for (u32 k = LIMBS; k--;)
        value = value * 4294967296.0 + number.limbs[k];
    return value == 0 ? 0 : (number.negative ? -value : value) * side->times / side->over;
}

SHARED u32 compare_numbers(const Side *a, u64 i, const Side *b, u64 j) {
    if (a->encoding == ENCODING_FLOAT || b->encoding == ENCODING_FLOAT) {
        f64 left = float_at(a, i), right = float_at(b, j);
        return STANDING(left, right);
    }
    i64 first, second;
    if (small_at(a, i, &first) && small_at(b, j, &second))
        return STANDING(first, second);
    Magnitude left = shifted_at(a, i), right = shifted_at(b, j);
    if (left.negative != right.negative)
        return left.negative ? IS_LESS : IS_GREATER;
    u32 x = left.overflows, y = right.overflows;
    for (u32 k = LIMBS; k-- && x == y;) {
        x = left.limbs[k];
        y = right.limbs[k];
    }
    return left.negative ? STANDING(y, x) : STANDING(x, y);
}

SHARED const u8 *bytes_at(const Part *values, u64 row, u64 *length) {
    *length = values->width;
    return (const u8 *)(values->kind == PART_FIXED ? values->in + row * values->width
                                                   : text_bytes(text_at(values, row, length)));
}

/* Of two rows that are valid and sound. Unless `orders`, text that differs may be called unordered. */
SHARED u32 compare_rows(const Side *a, u64 i, const Side *b, u64 j, bool orders) {
    if (a->encoding != ENCODING_BYTES)
        return compare_numbers(a, i, b, j);
    u64 m, n;
    const u8 *left = bytes_at(&a->values, i, &m), *right = bytes_at(&b->values, j, &n);
    if (m != n && !orders)
        return IS_UNORDERED;
    for (u64 k = 0; k < m && k < n; k++)
        if (left[k] != right[k])
            return left[k] < right[k] ? IS_LESS : IS_GREATER;
    return STANDING(m, n);
}

/* Whether a row is valid and sound. One that is not sound is noted, as by a tally. */
SHARED bool side_can_be_read(const Side *side, u64 row) {
    const Part *values = &side->values;
    if (!bit_at(values->bits, row))
        return false;
    if (values->kind == PART_FIXED || text_is_sound(values, row, text_limit(values)))
        return true;
    ATOMIC_MAX(values->unsound, ~row);
    return false;
}

SHARED bool comparison_at(const Comparison *job, u64 row) {
    u64 i = row * job->a.step, j = row * job->b.step;
    if (!side_can_be_read(&job->a, i))
        return false;
    if (!job->searches) {
        bool orders = !(job->wanted & IS_LESS) != !(job->wanted & IS_GREATER);
        return side_can_be_read(&job->b, j) && compare_rows(&job->a, i, &job->b, j, orders) & job->wanted;
    }
    for (u64 low = 0, high = job->set_rows; low < high;) {
        u64 middle = (low + high) / 2;
        u32 standing = compare_rows(&job->a, i, &job->b, middle, true);
        if (standing == IS_EQUAL)
            return true;
        low = standing == IS_GREATER ? middle + 1 : low;
        high = standing == IS_GREATER ? high : middle;
    }
    return false;
}

#endif
