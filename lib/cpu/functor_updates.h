/* A functor's ixv_add, ixv_min and ixv_max on the CPU. It follows scalar/prelude.h, and the generated text
 * defines IXV_DEFERS.
 *
 * An atomic instruction waits for its cache line, which another thread has if the element is hot. So if
 * IXV_DEFERS, a thread puts its updates off in a small table, where those of one element are combined. An
 * entry is applied when another needs its slot, by which time its line has been prefetched; when the thread
 * reads or sets that element; and at the end of each block of calls. */

enum { IXV_SLOT_BITS = 9, IXV_SLOTS = 1 << IXV_SLOT_BITS };

typedef struct ixv_pending {
    void *target;                              /* NULL if there is nothing to apply */
    void (*apply)(const struct ixv_pending *); /* NULL unless the slot is among those used */
    unsigned char value[8];
} ixv_pending;

typedef struct ixv_pending_table {
    ixv_pending slots[IXV_SLOTS];
    uint16_t used[IXV_SLOTS];
    int used_count;
} ixv_pending_table;

IXV_PER_THREAD(ixv_pending_table, ixv_table)

/* Fibonacci hashing, so that neither a stride nor the arrays' common alignment makes elements collide. */
IXV_INLINE ixv_pending *ixv_slot_of(const void *target) {
    return &ixv_table()->slots[(uintptr_t)target * 0x9e3779b97f4a7c15U >> (64 - IXV_SLOT_BITS)];
}

IXV_INLINE void ixv_settle(const void *element, int64_t size, int64_t part_size) {
    for (int64_t at = 0; IXV_DEFERS && at < size; at += part_size) {
        ixv_pending *slot = ixv_slot_of((const char *)element + at);
        if (__builtin_expect(slot->target == (const char *)element + at, 0)) {
            slot->apply(slot);
            slot->target = NULL;
        }
    }
}

static inline void ixv_settle_all(void) {
    for (int k = 0; k < ixv_table()->used_count; k++) {
        ixv_pending *slot = &ixv_table()->slots[ixv_table()->used[k]];
        if (slot->target)
            slot->apply(slot);
        slot->target = NULL;
        slot->apply = NULL;
    }
    ixv_table()->used_count = 0;
}

IXV_INLINE void ixv_vacate(ixv_pending *slot) {
    if (slot->target)
        slot->apply(slot);
    else if (!slot->apply)
        ixv_table()->used[ixv_table()->used_count++] = (uint16_t)(slot - ixv_table()->slots);
}

/* Defines ixv_<name>(target, value), where `result` combines `a` and `b`. */
#define IXV_RULE(name, T, result)                                                                          \
    IXV_INLINE T ixv_with_pending_##name(T a, const ixv_pending *pending) {                                \
        T b;                                                                                               \
        __builtin_memcpy(&b, pending->value, sizeof b);                                                    \
        return (T)(result);                                                                                \
    }                                                                                                      \
    static inline void ixv_apply_##name(const ixv_pending *pending) {                                      \
        T *target = pending->target, seen, wanted;                                                         \
        __atomic_load(target, &seen, __ATOMIC_RELAXED);                                                    \
        do                                                                                                 \
            wanted = ixv_with_pending_##name(seen, pending);                                               \
        while (                                                                                            \
            __builtin_memcmp(&wanted, &seen, sizeof seen) &&                                               \
            !__atomic_compare_exchange(target, &seen, &wanted, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
    }                                                                                                      \
    IXV_INLINE void ixv_##name(void *target, T value) {                                                    \
        ixv_pending at_once = {0}, *slot = IXV_DEFERS ? ixv_slot_of(target) : &at_once;                    \
        if (slot->target == target && slot->apply == ixv_apply_##name) {                                   \
            value = ixv_with_pending_##name(value, slot);                                                  \
        } else {                                                                                           \
            __builtin_prefetch(target, 1);                                                                 \
            if (IXV_DEFERS)                                                                                \
                ixv_vacate(slot);                                                                          \
            slot->target = target;                                                                         \
            slot->apply = ixv_apply_##name;                                                                \
        }                                                                                                  \
        __builtin_memcpy(slot->value, &value, sizeof value);                                               \
        if (!IXV_DEFERS)                                                                                   \
            ixv_apply_##name(slot);                                                                        \
    }

#define IXV_INTEGER_RULES(name, T)                     \
    IXV_RULE(add_##name, T, (uint64_t)a + (uint64_t)b) \
    IXV_RULE(min_##name, T, a < b ? a : b)             \
    IXV_RULE(max_##name, T, a > b ? a : b)

/* As `least` in scalar/float_functions.h, NaN wins and -0 is below +0. */
#define IXV_FLOAT_RULES(name, T)                                               \
    IXV_RULE(add_##name, T, a + b)                                             \
    IXV_RULE(min_##name, T, a < b || a != a || (a == b && signbit(a)) ? a : b) \
    IXV_RULE(max_##name, T, a > b || a != a || (a == b && !signbit(a)) ? a : b)

/* clang-format off */
IXV_INTEGER_RULES(i8, int8_t) IXV_INTEGER_RULES(i16, int16_t) IXV_INTEGER_RULES(i32, int32_t) IXV_INTEGER_RULES(i64, int64_t)
IXV_INTEGER_RULES(u8, uint8_t) IXV_INTEGER_RULES(u16, uint16_t) IXV_INTEGER_RULES(u32, uint32_t) IXV_INTEGER_RULES(u64, uint64_t)
IXV_FLOAT_RULES(f32, float) IXV_FLOAT_RULES(f64, double)

#define ixv_add_bool ixv_max_u8
#define ixv_min_bool ixv_min_u8
#define ixv_max_bool ixv_max_u8

IXV_INLINE void ixv_add_complex64(ixv_complex64 *target, ixv_complex64 value) {
    ixv_add_f32(&target->re, value.re);
    ixv_add_f32(&target->im, value.im);
}

IXV_INLINE void ixv_add_complex128(ixv_complex128 *target, ixv_complex128 value) {
    ixv_add_f64(&target->re, value.re);
    ixv_add_f64(&target->im, value.im);
}

/* The prelude has refused the minima and maxima of complex numbers. */
#define IXV_COMBINE(op, target, value) \
    _Generic(value, bool: op##_bool, float: op##_f32, double: op##_f64, \
             int8_t: op##_i8, int16_t: op##_i16, int32_t: op##_i32, int64_t: op##_i64, \
             uint8_t: op##_u8, uint16_t: op##_u16, uint32_t: op##_u32, uint64_t: op##_u64, \
             ixv_complex64: ixv_add_complex64, ixv_complex128: ixv_add_complex128)(target, value)
/* clang-format on */
