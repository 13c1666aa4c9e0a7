#include "ir/call.h"

Call call_describe(const Functor *functor, Use use, int dtype, int operand_count,
                   const uint8_t *operand_dtypes) {
    const Routine *routine = functor->routine;
    CallCode code = {.hashes = {routine->hashes[0], routine->hashes[1]},
                     .value_words = (uint16_t)(routine->by_value ? (routine->state_size + 7) / 8 : 0),
                     .use = (uint8_t)use,
                     .dtype = (uint8_t)dtype,
                     .operand_count = (uint8_t)operand_count,
                     .array_count = (uint8_t)functor->array_count,
                     .has_state = routine->state_size > 0,
                     .can_fail = routine->calls_fail || functor->array_count};
    memcpy(code.operand_dtypes, operand_dtypes, (size_t)operand_count);
    for (int k = 0; k < functor->array_count; k++) {
        code.array_dtypes[k] = (uint8_t)functor->arrays[k]->dtype;
        code.array_axes[k] = (uint8_t)functor->arrays[k]->shape.ndim;
    }
    return (Call){.code = code, .functor = functor};
}

u64 *call_put_arrays(const Call *call, u64 *words) {
    for (int k = 0; k < call->code.array_count; k++) {
        const Array *array = call->functor->arrays[k];
        *words++ = (uintptr_t)array->memory.data;
        *words++ = use_has_effects(call->code.use) && !array->memory.read_only;
        for (int axis = 0; axis < array->shape.ndim; axis++)
            *words++ = (u64)array->shape.sizes[axis];
        for (int axis = 0; axis < array->shape.ndim; axis++)
            *words++ = (u64)array->memory.strides[axis];
    }
    return words;
}
