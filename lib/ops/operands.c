#include "ops/operands.h"

#include "array/pack.h"
#include "ops/calls.h"

/* Whether the address is loaded only to be used as an index, which any integer type can be. */
static bool is_only_an_index(const Plan *plan, int address) {
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        for (int k = 0; k < step->code.operand_count; k++)
            if (plan->steps[step->code.operands[k]].code.address == address && step->code.kind != STEP_INDEX)
                return false;
    for (int k = 0; k < plan->store_count; k++)
        if (plan->steps[plan->stores[k].value].code.address == address)
            return false;
    return !plan->reduction.out || plan->steps[plan->reduction.value].code.address != address;
}

static bool reads(const Address *address, const Array *memory) {
    return address->memory == memory && !address->data;
}

/* 64-bit indices cross the bus as 32-bit ones, which halves the time, unless one turns out not to fit. */
static bool may_narrow(const Plan *plan, const Array *memory) {
    if (memory->dtype != IXV_I64 && memory->dtype != IXV_U64)
        return false;
    for (int k = 0; k < plan->address_count; k++)
        if (reads(&plan->addresses[k], memory) && !is_only_an_index(plan, k))
            return false;
    return true;
}

static Error *upload_as(Queue *queue, const Array *memory, int dtype, char **data, bool *fits) {
    int64_t strides[MAX_AXES];
    TRY(queue_scratch(queue, (size_t)(pack_layout(memory, strides) * dtype_size(dtype)), data));
    return queue->stream->backend->transfers->upload(queue->stream, memory, dtype != memory->dtype, *data,
                                                     fits);
}

static Error *upload(Queue *queue, Plan *plan, const Array *memory) {
    int dtype = memory->dtype == IXV_I64 ? IXV_I32 : IXV_U32;
    char *data = NULL;
    bool fits = false;
    plan->memo = NULL;
    if (may_narrow(plan, memory))
        TRY(upload_as(queue, memory, dtype, &data, &fits));
    if (!fits) {
        dtype = memory->dtype;
        TRY(upload_as(queue, memory, dtype, &data, &fits));
    }
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->code.kind == STEP_LOAD && reads(&plan->addresses[step->code.address], memory))
            step->code.dtype = (uint8_t)dtype;
    for (Address *address = plan->addresses; address < plan->addresses + plan->address_count; address++)
        if (reads(address, memory)) {
            address->data = data;
            address->dtype = dtype;
        }
    return NULL;
}

Error *operands_gather(Queue *queue, Plan *plan) {
    for (int k = 0; k < plan->call_count; k++)
        TRY(calls_gather(queue, &plan->calls[k],
                         !plan->store_count ? NULL : plan->addresses[plan->stores[0].address].memory));
    for (int k = 0; k < plan->alias_count; k++)
        TRY(queue_use(queue, plan->aliases[k]));
    for (const Address *address = plan->addresses; address < plan->addresses + plan->address_count;
         address++) {
        const Array *memory = address->memory;
        if (!memory)
            continue;
        if (device_same(memory->device, queue->stream->device))
            TRY(queue_use_memory(queue, memory));
        else if (!address->data && shape_count(&memory->shape) > 0)
            TRY(upload(queue, plan, memory));
    }
    return NULL;
}
