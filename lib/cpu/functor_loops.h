/* What a functor's shared library exports: see compiled.h. It follows the functor's ixv_call. The generated
 * text defines IXV_CAN_FAIL, IXV_HAS_RESULT, IXV_KEEPS_TYPE, IXV_CHANGES and IXV_COMPARES, and IXV_OTHERS(X)
 * as X(1) X(2)
 * ... for the operands after the first. */
#define IXV_EXPORT __attribute__((visibility("default")))

IXV_INLINE int ixv_take_failure(ixv_failure *failure) {
    if (!IXV_CAN_FAIL || __builtin_expect(!ixv_own.kind, 1))
        return 0;
    *failure = ixv_own;
    ixv_own.kind = 0;
    return 1;
}

IXV_INLINE int64_t ixv_finish(int64_t stop) {
    if (IXV_DEFERS)
        ixv_settle_all();
    return stop;
}

#define IXV_DECLARE(n) const ixv_operand_##n *in_##n = blocks[n];
#define IXV_PASS(n) in_##n[k],
#define IXV_LOOP(first)                                                                       \
    for (int64_t k = begin; k < end; k++) {                                                   \
        ixv_result result =                                                                   \
            ixv_call(((const ixv_operand_0 *)(first))[k], IXV_OTHERS(IXV_PASS) state, words); \
        if (ixv_take_failure(failure))                                                        \
            return ixv_finish(k);                                                             \
        if (IXV_HAS_RESULT)                                                                   \
            out[k] = result;                                                                  \
    }

/* A loop that may read what it writes is vectorised only if the compiler knows that it does. */
IXV_EXPORT IXV_FLATTEN int64_t ixv_run(void *const *blocks, void *results, int64_t begin, int64_t end,
                                       const void *restrict state, const int64_t *restrict words,
                                       ixv_failure *failure) {
    ixv_result *out = results;
    const void *in_0 = blocks[0];
    IXV_OTHERS(IXV_DECLARE)
    if (IXV_KEEPS_TYPE && in_0 == results) {
        IXV_LOOP(out)
    } else {
        IXV_LOOP(in_0)
    }
    return ixv_finish(end);
}

#if IXV_CHANGES
IXV_EXPORT IXV_FLATTEN int64_t ixv_change(void *data, const int64_t *offsets, int64_t begin, int64_t end,
                                          const void *restrict state, const int64_t *restrict words,
                                          ixv_failure *failure) {
    for (int64_t k = begin; k < end; k++) {
        ixv_result *element = (ixv_result *)data + offsets[k], result = ixv_call(*element, state, words);
        if (ixv_take_failure(failure))
            return ixv_finish(k);
        *element = result;
    }
    return ixv_finish(end);
}
#endif

#if IXV_COMPARES
#define IXV_KEY_SIZE ((int64_t)sizeof(ixv_operand_0))
#define IXV_BEFORE(a, b) ixv_less(job, (const ixv_operand_0 *)(a), (const ixv_operand_0 *)(b))

IXV_INLINE int ixv_less(ixv_merging *job, const ixv_operand_0 *a, const ixv_operand_0 *b) {
    int less = ixv_call(*a, *b, job->state, job->words);
    ixv_take_failure(&job->failure);
    return less;
}

static inline void ixv_merge_runs(ixv_merging *given);

IXV_EXPORT void ixv_merge(ixv_merging *job) {
    ixv_merge_runs(job);
}
#endif
