/* Arrays from and to DLPack. */
#include "api/dlpack_types.h"
#include "unit/support.h"

static int deletions;

static void count_legacy(PackLegacy *self) {
    (void)self;
    deletions++;
}

static void count_versioned(PackVersioned *self) {
    (void)self;
    deletions++;
}

/* Elements 4, 2 and 0 of the memory. */
static PackVersioned backwards(ixv_array *memory) {
    static int64_t shape[] = {3}, strides[] = {-2};
    deletions = 0;
    return (PackVersioned){
        .major = 1,
        .deleter = count_versioned,
        .tensor = {ixv_array_data(memory), device, 0, 1, PACK_FLOAT, 64, 1, shape, strides, 32}};
}

CASE(dlpack, an_import_is_updated_in_place_and_deleted_once_after_its_work) {
    for (int legacy = 0; legacy < 2; legacy++) {
        ixv_array *memory = F64(0, 1, 2, 3, 4), *imported = NULL;
        PackVersioned versioned = backwards(memory);
        PackLegacy old = {versioned.tensor, NULL, count_legacy};
        OK(ixv_from_dlpack(legacy ? (void *)&old : &versioned, legacy ? IXV_DLPACK_LEGACY : 0, &imported));
        UPDATE(imported, IXV_ADD, F64(10, 20, 30));
        CHECK_INT(deletions, 0);
        ixv_release(imported);
        CHECK_VALUES(memory, 30, 1, 22, 3, 14);
        CHECK_INT(deletions, 1);
    }
}

CASE(dlpack, read_only_and_copied_tensors_are_no_destinations) {
    for (uint64_t flags = 0; flags <= PACK_COPIED; flags++) {
        PackVersioned *tensor = host_memory(sizeof *tensor);
        *tensor = backwards(F64(0, 1, 2, 3, 4));
        tensor->flags = flags;
        tensor->deleter = NULL;
        ixv_array *imported = NULL;
        OK(ixv_from_dlpack(tensor, flags ? 0 : IXV_READ_ONLY, &imported));
        FAILS(ixv_assign(queue, imported, scalar(IXV_F64, 1), 0), IXV_ERROR_ARGUMENT, "read-only");
        CHECK_VALUES(imported, 4, 2, 0);
        ixv_release(imported);
    }
}

CPU_CASE(dlpack, a_refused_tensor_stays_the_callers) {
    ixv_array *memory = F64(0, 1, 2, 3, 4), *imported = NULL;
    PackVersioned tensor = backwards(memory);
    tensor.major = 2;
    FAILS(ixv_from_dlpack(&tensor, 0, &imported), IXV_ERROR_ARGUMENT, "DLPack 2.0");
    tensor.major = 1;
    tensor.tensor.lanes = 4;
    FAILS(ixv_from_dlpack(&tensor, 0, &imported), IXV_ERROR_TYPE, "4 lanes");
    tensor.tensor.lanes = 1;
    tensor.tensor.device_type = 10;
    FAILS(ixv_from_dlpack(&tensor, 0, &imported), IXV_ERROR_DEVICE, "type 10");
    tensor.tensor.device_type = PACK_PINNED_HOST;
    tensor.tensor.byte_offset = 33;
    FAILS(ixv_from_dlpack(&tensor, 0, &imported), IXV_ERROR_ARGUMENT, "misaligned");
    tensor.tensor.ndim = 9;
    FAILS(ixv_from_dlpack(&tensor, 0, &imported), IXV_ERROR_LIMIT, "9");
    FAILS(ixv_from_dlpack(NULL, 0, &imported), IXV_ERROR_ARGUMENT, "managed");
    CHECK(imported == NULL && deletions == 0);
}

CASE(dlpack, an_export_describes_the_memory_and_keeps_it_alive) {
    ixv_array *result = NULL, *transposed = NULL, *again = NULL;
    void *managed = NULL;
    OK(ixv_copy(queue, counting(IXV_I32, 0, SHAPE(2, 3)), &result));
    OK(ixv_permute(result, 2, (int32_t[]){1, 0}, &transposed));
    OK(ixv_to_dlpack(transposed, IXV_READ_ONLY, &managed));
    const PackVersioned *versioned = managed;
    const PackTensor *tensor = &versioned->tensor;
    CHECK(versioned->major == 1 && versioned->flags == PACK_READ_ONLY);
    CHECK(tensor->data == ixv_array_data(result) && tensor->byte_offset == 0 &&
          tensor->device_type == device);
    CHECK(tensor->code == PACK_INT && tensor->bits == 32 && tensor->lanes == 1 && tensor->ndim == 2);
    CHECK(tensor->shape[0] == 3 && tensor->shape[1] == 2 && tensor->strides[0] == 1 &&
          tensor->strides[1] == 3);
    ixv_release(result);
    ixv_release(transposed);
    OK(ixv_sync(queue));
    copy(counting(IXV_I32, 50, SHAPE(2, 3))); /* would take the place of memory that was freed */
    OK(ixv_from_dlpack(managed, 0, &again));
    CHECK_VALUES(keep(again), 0, 3, 1, 4, 2, 5);
}

CASE(dlpack, every_type_survives_both_forms) {
    for (int32_t dtype = 1; ixv_dtype_size(dtype); dtype++)
        for (uint32_t flags = 0; flags <= IXV_DLPACK_LEGACY; flags += IXV_DLPACK_LEGACY) {
            ixv_array *array = zeros(dtype, SHAPE(2)), *again = NULL;
            void *managed = NULL;
            OK(ixv_to_dlpack(array, flags, &managed));
            OK(ixv_from_dlpack(managed, flags, &again));
            CHECK(ixv_array_same(array, keep(again)));
        }
}

CPU_CASE(dlpack, what_the_format_cannot_say_is_refused) {
    void *managed = NULL;
    FAILS(ixv_to_dlpack(view(F64(1), 0, I64(0), 0), 0, &managed), IXV_ERROR_ARGUMENT, "Copy it first");
    FAILS(ixv_to_dlpack(F64(1), IXV_DLPACK_LEGACY | IXV_READ_ONLY, &managed), IXV_ERROR_ARGUMENT,
          "read-only");
    CHECK(managed == NULL);
    OK(ixv_to_dlpack(slice(F64(1), 0, 0, 0, 1), 0, &managed));
    PackVersioned *empty = managed;
    CHECK(empty->tensor.data == NULL);
    empty->deleter(empty);
}

GPU_TEST(dlpack)
