#include "cpu/update_loops.h"

#include "scalar/arithmetic.h"
#include "scalar/functions.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define LOOP(Type, Real, Unsigned, op, Result, expression)                                   \
    static void update_##Type##_##op(void *base, const int64_t *offsets, const void *values, \
                                     int64_t count) {                                        \
        typedef Type T;                                                                      \
        typedef Real P __attribute__((unused));                                              \
        typedef Unsigned U __attribute__((unused));                                          \
        for (int64_t k = 0; k < count; k++) {                                                \
            if (k + PREFETCH_DISTANCE < count)                                               \
                __builtin_prefetch((T *)base + offsets[k + PREFETCH_DISTANCE], 1);           \
            T *target = (T *)base + offsets[k], a = *target, b = ((const T *)values)[k];     \
            *target = expression;                                                            \
        }                                                                                    \
    }
#define LOOPS(unused, dtype, Type, name, family, Real, Unsigned) family##_UPDATES(LOOP, Type, Real, Unsigned)
DTYPES(LOOPS, 0)

#define ENTRY(dtype, Type, op, Result, expression) [dtype][op] = update_##Type##_##op,
#define ENTRIES(unused, dtype, Type, name, family, Real, Unsigned) family##_UPDATES(ENTRY, dtype, Type)
const UpdateLoop update_loops[DTYPE_LIMIT][OP_LIMIT] = {DTYPES(ENTRIES, 0)};
/* NOLINTEND(bugprone-macro-parentheses) */
