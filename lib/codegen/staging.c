#include "codegen/staging.h"

#include "scalar/op.h"

enum { MAX_STAGED_BYTES = 32 << 10 };

int staging_dtype(const Signature *signature, int step) {
    const StepCode *code = &signature->steps[step].code;
    return code->kind == STEP_INDEX && signature->head.schedule.narrow_indices ? IXV_U32 : code->dtype;
}

bool staging_reads_target(const Signature *signature) {
    const Store *store = signature->head.stores;
    int dtype = signature->steps[store->value].code.dtype;
    return op_aggregator(store->op, store->dtype, dtype) == IXV_MULTIPLY && !dtype_is_integer(dtype);
}

/* Lists the registers that a step or the store reads through an address. */
static int list_terms(const AddressCode *address, uint16_t *inputs) {
    int count = 0;
    for (int k = 0; k < MAX_TERMS; k++)
        if (address->present >> (MAX_AXES + k) & 1)
            inputs[count++] = address->terms[k];
    return count;
}

static int list_inputs(const Signature *signature, const StepCode *code, uint16_t *inputs) {
    memcpy(inputs, code->operands, sizeof code->operands);
    bool has_terms = code->address != NO_ADDRESS && code->kind != STEP_INDEX;
    return code->operand_count +
           (has_terms ? list_terms(&signature->addresses[code->address], inputs + code->operand_count) : 0);
}

/* A step is an edge's if neither its value nor a test that it waits for differs along a row. Where the keys
 * run along the last axis, a block has a single column. */
static void find_edge_steps(const Signature *signature, uint8_t *places) {
    const SignatureHead *head = &signature->head;
    unsigned along_rows = head->schedule.key_axis == head->rank - 1 ? 0 : ~(1U << head->schedule.key_axis);
    uint32_t row_tests = 0;
    for (int k = 0; k < head->step_count; k++) {
        const StepCode *code = &signature->steps[k].code;
        uint16_t inputs[MAX_OPERANDS + MAX_TERMS];
        bool for_rows = signature->steps[k].varies & along_rows || code->needs & row_tests;
        for (int count = list_inputs(signature, code, inputs); count--;)
            for_rows |= places[inputs[count]] == FOR_ROWS;
        places[k] = for_rows ? FOR_ROWS : FOR_EDGES;
        row_tests |= for_rows ? code->bit : 0;
    }
}

/* A scalar, or a conversion to a wider type, is made again and not staged. */
static void need_for_rows(const Signature *signature, int step, uint8_t *places) {
    const StepCode *code = &signature->steps[step].code;
    bool widens = code->kind == STEP_CONVERT &&
                  dtype_size(code->dtype) > signature_type(signature, code->operands[0])->size;
    if (!(places[step] & FOR_ROWS))
        places[step] |= widens || code->kind == STEP_SCALAR ? FOR_ROWS : STAGED;
}

void staging_place_steps(const Signature *signature, uint8_t *places) {
    const SignatureHead *head = &signature->head;
    uint16_t inputs[MAX_OPERANDS + MAX_TERMS];
    find_edge_steps(signature, places);
    need_for_rows(signature, head->stores[0].value, places);
    if (staging_reads_target(signature))
        need_for_rows(signature, signature->addresses[head->stores[0].address].terms[0], places);
    int64_t bytes = head->schedule.key_size + 1;
    /* A failed test reaches the rows only by skipping their edge, so they repeat those that skip less. */
    uint32_t repeated = 0;
    for (int k = head->step_count; k--;) {
        const StepCode *code = &signature->steps[k].code;
        if (code->bit & repeated)
            places[k] = (uint8_t)((places[k] | FOR_ROWS) & ~STAGED);
        repeated |= places[k] & FOR_ROWS ? code->needs & head->optional : 0;
        for (int count = places[k] & FOR_ROWS ? list_inputs(signature, code, inputs) : 0; count--;)
            need_for_rows(signature, inputs[count], places);
        bytes += places[k] & STAGED ? dtype_size(staging_dtype(signature, k)) : 0;
    }
    if (bytes * (SEGMENT_THREADS / head->schedule.lanes) * (head->schedule.chunk + CHUNK_PADDING) >
        MAX_STAGED_BYTES)
        memset(places, FOR_ROWS, head->step_count);
}
