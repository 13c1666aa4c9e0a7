/* Included by functions.h once for each precision, with FLOAT, COMPLEX_FLOAT and NAME defined. */

/* The smaller of two, the same in either order: NaN wins, and -0 is below +0. */
SHARED FLOAT NAME(least)(FLOAT a, FLOAT b) {
    return (a < b) | (a != a) | ((a == b) & (NAME(copysign)((FLOAT)1, a) < 0)) ? a : b;
}

SHARED FLOAT NAME(floor_remainder)(FLOAT a, FLOAT b) {
    FLOAT rest = NAME(fmod)(a, b);
    if (rest == 0)
        return NAME(copysign)((FLOAT)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Rounding a / b would be wrong when that quotient has itself been rounded up to a whole number, as 1 / 0.1
 * is. Taking the exact remainder away first leaves a quotient that is whole but for its last bit. */
SHARED FLOAT NAME(whole_quotient)(FLOAT a, FLOAT b, bool toward_floor) {
    if (b == 0)
        return a / b;
    FLOAT rest = NAME(fmod)(a, b);
    FLOAT quotient = (a - rest) / b;
    if (toward_floor && rest != 0 && (rest < 0) != (b < 0))
        quotient -= 1;
    if (quotient == 0)
        return NAME(copysign)((FLOAT)0, a / b);
    FLOAT below = NAME(floor)(quotient);
    return quotient - below > (FLOAT)0.5 ? below + 1 : below;
}

SHARED FLOAT NAME(floor_divide)(FLOAT a, FLOAT b) {
    return NAME(whole_quotient)(a, b, true);
}

SHARED FLOAT NAME(trunc_divide)(FLOAT a, FLOAT b) {
    return NAME(copysign)(NAME(whole_quotient)(NAME(fabs)(a), NAME(fabs)(b), false), a / b);
}

/* A kernel without complex numbers leaves the rest out, and compiles sooner. */
#ifndef WITHOUT_COMPLEX

SHARED COMPLEX_FLOAT NAME(complex_multiply)(COMPLEX_FLOAT a, COMPLEX_FLOAT b) {
    return PAIR(COMPLEX_FLOAT, a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* Smith's method: scaling by the divisor's larger part keeps its square from overflowing. */
SHARED COMPLEX_FLOAT NAME(complex_divide)(COMPLEX_FLOAT a, COMPLEX_FLOAT b) {
    if (b.re == 0 && b.im == 0)
        return PAIR(COMPLEX_FLOAT, a.re / NAME(fabs)(b.re), a.im / NAME(fabs)(b.re));
    if (NAME(fabs)(b.re) >= NAME(fabs)(b.im)) {
        FLOAT ratio = b.im / b.re, norm = b.re + b.im * ratio;
        return PAIR(COMPLEX_FLOAT, (a.re + a.im * ratio) / norm, (a.im - a.re * ratio) / norm);
    }
    FLOAT ratio = b.re / b.im, norm = b.im + b.re * ratio;
    return PAIR(COMPLEX_FLOAT, (a.re * ratio + a.im) / norm, (a.im * ratio - a.re) / norm);
}

/* Times i and -i, which turn the circular functions into the hyperbolic ones. */
SHARED COMPLEX_FLOAT NAME(turn_left)(COMPLEX_FLOAT a) {
    return PAIR(COMPLEX_FLOAT, -a.im, a.re);
}

SHARED COMPLEX_FLOAT NAME(turn_right)(COMPLEX_FLOAT a) {
    return PAIR(COMPLEX_FLOAT, a.im, -a.re);
}

/* A product in which an exact zero wins over infinity, so that a real argument has a real result. */
SHARED FLOAT NAME(scale)(FLOAT size, FLOAT factor) {
    return factor == 0 && isinf(size) ? NAME(copysign)((FLOAT)1, size) * factor : size * factor;
}

SHARED COMPLEX_FLOAT NAME(complex_exp)(COMPLEX_FLOAT a) {
    FLOAT size = NAME(exp)(a.re);
    return PAIR(COMPLEX_FLOAT, size * NAME(cos)(a.im), NAME(scale)(size, NAME(sin)(a.im)));
}

SHARED COMPLEX_FLOAT NAME(complex_log)(COMPLEX_FLOAT a) {
    FLOAT size = NAME(hypot)(a.re, a.im), angle = NAME(atan2)(a.im, a.re);
    if (size == 0 || !isfinite(a.re) || !isfinite(a.im))
        return PAIR(COMPLEX_FLOAT, NAME(log)(size), angle);
    /* The size itself may overflow, and near the unit circle its rounding would be all of its logarithm. */
    FLOAT large = NAME(fmax)(NAME(fabs)(a.re), NAME(fabs)(a.im));
    FLOAT small = NAME(fmin)(NAME(fabs)(a.re), NAME(fabs)(a.im)), ratio = small / large;
    if (size > (FLOAT)0.5 && size < 2)
        return PAIR(COMPLEX_FLOAT, NAME(log1p)((large - 1) * (large + 1) + small * small) / 2, angle);
    return PAIR(COMPLEX_FLOAT, NAME(log)(large) + NAME(log1p)(ratio * ratio) / 2, angle);
}

SHARED COMPLEX_FLOAT NAME(complex_sqrt)(COMPLEX_FLOAT a) {
    if (isinf(a.im) || (a.re == 0 && a.im == 0))
        return PAIR(COMPLEX_FLOAT, NAME(fabs)(a.im), a.im);
    /* Large numbers are scaled down so that the sum cannot overflow, and small ones up. */
    FLOAT root_scale = NAME(fabs)(a.re) > 1 || NAME(fabs)(a.im) > 1 ? (FLOAT)0.5 : (FLOAT)0x1p32;
    FLOAT re = a.re * root_scale * root_scale, im = a.im * root_scale * root_scale;
    FLOAT large = NAME(sqrt)((NAME(fabs)(re) + NAME(hypot)(re, im)) / 2) / root_scale;
    FLOAT small = NAME(fabs)(a.im) / (2 * large);
    return a.re >= 0 ? PAIR(COMPLEX_FLOAT, large, NAME(copysign)(small, a.im))
                     : PAIR(COMPLEX_FLOAT, small, NAME(copysign)(large, a.im));
}

SHARED COMPLEX_FLOAT NAME(complex_power)(COMPLEX_FLOAT a, COMPLEX_FLOAT b) {
    COMPLEX_FLOAT one = {1, 0}, result = one;
    if (b.im == 0 && NAME(fabs)(b.re) < 100 && b.re == NAME(floor)(b.re)) {
        /* Small whole powers are multiplied out, so that i^2 is exactly -1. The first factor is taken as it
         * is: multiplying it by one would lose the sign of a zero, and make NaN of an infinity. */
        bool first = true;
        for (int rest = (int)NAME(fabs)(b.re); rest; rest >>= 1, a = NAME(complex_multiply)(a, a))
            if (rest & 1) {
                result = first ? a : NAME(complex_multiply)(result, a);
                first = false;
            }
        return b.re < 0 ? NAME(complex_divide)(one, result) : result;
    }
    if (a.re == 0 && a.im == 0 && b.re > 0)
        return PAIR(COMPLEX_FLOAT, 0, 0);
    return NAME(complex_exp)(NAME(complex_multiply)(b, NAME(complex_log)(a)));
}

SHARED COMPLEX_FLOAT NAME(complex_sinh)(COMPLEX_FLOAT a) {
    return PAIR(COMPLEX_FLOAT, NAME(sinh)(a.re) * NAME(cos)(a.im),
                NAME(scale)(NAME(cosh)(a.re), NAME(sin)(a.im)));
}

SHARED COMPLEX_FLOAT NAME(complex_cosh)(COMPLEX_FLOAT a) {
    return PAIR(COMPLEX_FLOAT, NAME(cosh)(a.re) * NAME(cos)(a.im),
                NAME(scale)(NAME(sinh)(a.re), NAME(sin)(a.im)));
}

/* Written in tanh and sech, which stay finite where sinh and cosh overflow. */
SHARED COMPLEX_FLOAT NAME(complex_tanh)(COMPLEX_FLOAT a) {
    FLOAT h = NAME(tanh)(a.re), t = NAME(tan)(a.im), sech = 1 / NAME(cosh)(a.re);
    FLOAT norm = 1 + h * h * t * t;
    return PAIR(COMPLEX_FLOAT, h * (1 + t * t) / norm, t * sech * sech / norm);
}

#endif

#undef FLOAT
#undef COMPLEX_FLOAT
#undef NAME
