/* Fused blocks. */
#include "api/require.h"
#include "array/temporal.h"
#include "ops/replay.h"

static Error *require_statement(const Fused *fused, const Array *dst, const Array *src) {
    TRY(require_fused(fused));
    TRY(require_array(dst, "dst"));
    return require_array(src, "src");
}

ixv_error *ixv_fused_create(ixv_fused **out) {
    REQUIRE_OUT(out);
    return fused_create(out);
}

ixv_error *ixv_fused_set_label(ixv_fused *fused, const char *label) {
    TRY(require_fused(fused));
    return fused_set_label(fused, label);
}

ixv_error *ixv_fused_assign(ixv_fused *fused, ixv_array *dst, ixv_array *src, uint32_t flags) {
    TRY(require_statement(fused, dst, src));
    TRY(require_flags(flags, ORDER_FLAGS | IXV_NEVER_DROP));
    TRY(temporal_check_store(dst, 0, src));
    return fused_add(fused, (Statement){.dst = dst, .src = src, .flags = flags});
}

ixv_error *ixv_fused_update(ixv_fused *fused, ixv_array *dst, int32_t op, ixv_array *src, uint32_t flags) {
    TRY(require_statement(fused, dst, src));
    TRY(require_flags(flags, ORDER_FLAGS));
    TRY(require_update(op));
    TRY(temporal_check_store(dst, op, src));
    return fused_add(fused, (Statement){.dst = dst, .src = src, .op = op, .flags = flags});
}

ixv_error *ixv_fused_reduce(ixv_fused *fused, ixv_array *dst, ixv_array *src, int32_t op, int32_t count,
                            const int32_t *axes, uint32_t flags) {
    unsigned bits;
    TRY(require_statement(fused, dst, src));
    TRY(require_flags(flags, 0));
    TRY(require_reduced_axes(src, count, axes, &bits));
    TRY(require_op(op, 2));
    TRY(temporal_check_reduction(src, op));
    TRY(temporal_check_store(dst, 0, src));
    return fused_add(fused, (Statement){.dst = dst, .src = src, .op = op, .axes = bits, .reduces = true});
}

ixv_error *ixv_fused_run(ixv_queue *queue, ixv_fused *fused) {
    TRY(require_queue(queue));
    TRY(require_fused(fused));
    return replay_run(queue, fused);
}

ixv_error *ixv_fused_kernels(ixv_fused *fused, int32_t *out) {
    REQUIRE_OUT(out);
    TRY(require_fused(fused));
    TRY(fused_plan(fused));
    *out = fused->stage_count;
    return NULL;
}

ixv_error *ixv_fused_describe(ixv_queue *queue, ixv_fused *fused, const char **out) {
    REQUIRE_OUT(out);
    TRY(require_queue(queue));
    TRY(require_fused(fused));
    return replay_describe(queue, fused, out);
}
