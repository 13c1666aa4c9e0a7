#include "support_blocks.h"

ixv_fused *new_block(void) {
    ixv_fused *block;
    OK(ixv_fused_create(&block));
    return keep(block);
}

int32_t kernels_of(ixv_fused *block) {
    int32_t count;
    OK(ixv_fused_kernels(block, &count));
    return count;
}

const char *description_of(ixv_fused *block) {
    const char *text;
    OK(ixv_fused_describe(queue, block, &text));
    return text;
}

ixv_array *stack(int32_t axis, int32_t count, ixv_array *const *parts) {
    ixv_array *out;
    OK(ixv_stack(count, parts, axis, &out));
    return keep(out);
}

ixv_array *lazy_sum(ixv_array *src, int32_t axis) {
    ixv_array *out;
    OK(ixv_reduce_lazy(src, IXV_ADD, 1, &axis, &out));
    return keep(out);
}

ixv_array *component(ixv_array *matrix, int64_t column) {
    ixv_array *out;
    OK(ixv_select(matrix, 1, column, &out));
    return keep(out);
}

Mesh new_mesh(int64_t cells, int64_t faces) {
    int32_t *left = host_memory((size_t)faces * sizeof *left),
            *right = host_memory((size_t)faces * sizeof *right);
    for (int64_t k = 0; k < faces; k++) {
        left[k] = (int32_t)(k % cells);
        right[k] = (int32_t)(7 * k % cells);
    }
    return (Mesh){counting(IXV_F64, 0, SHAPE(cells, 4)), zeros(IXV_F64, SHAPE(cells, 4)),
                  upload(IXV_I32, SHAPE(faces), left), upload(IXV_I32, SHAPE(faces), right)};
}

ixv_fused *flux_block(Mesh mesh) {
    ixv_fused *block = new_block();
    ixv_array *left = view(mesh.state, 0, mesh.left, 0), *right = view(mesh.state, 0, mesh.right, 0),
              *parts[4];
    for (int k = 0; k < 4; k++)
        parts[k] = binary(IXV_SUBTRACT, component(left, k), component(right, k));
    ixv_array *flux = stack(1, 4, parts);
    THEN_UPDATE(view(mesh.residual, 0, mesh.left, 0), IXV_SUBTRACT, flux);
    THEN_UPDATE(view(mesh.residual, 0, mesh.right, 0), IXV_ADD, flux);
    return block;
}
