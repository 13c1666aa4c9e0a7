/* Runs arithmetic in the default floating-point mode, whatever the caller's thread is set to: rounding to
 * nearest, with subnormals and no traps. Results are then the same on every thread, and on a GPU. */
#ifndef BASE_FLOAT_MODE_H
#define BASE_FLOAT_MODE_H

#if defined(__x86_64__)
#include <xmmintrin.h>

/* Only SSE is used, and its one register is far quicker to save than all of fenv_t. */
typedef unsigned FloatMode;

static inline FloatMode float_mode_reset(void) {
    FloatMode saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void float_mode_restore(FloatMode saved) {
    _mm_setcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t FloatMode;

static inline FloatMode float_mode_reset(void) {
    FloatMode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void float_mode_restore(FloatMode saved) {
    fesetenv(&saved);
}
#endif

#endif
