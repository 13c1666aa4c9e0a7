#include "codegen/stages.h"

#include "scalar/bounds.h"
#include "scalar/op.h"

/* Roughly in cycles, for one element at a time. */
enum { CHEAP = 1, EXTREME = 3, SLOW = 8, FOR_EACH_CROSSING = 2 };

/* A skip is told by the position that its index gave, or by what its guard was given. */
static int add_skips(const Stages *stages, uint32_t tests, uint16_t *uses, int count) {
    for (tests &= ~stages->faulting; tests; tests &= tests - 1) {
        uint16_t test = stages->tests[__builtin_ctz(tests)];
        const StepCode *code = &stages->signature->steps[test].code;
        uses[count++] = code->kind == STEP_INDEX ? test : code->operands[0];
    }
    return count;
}

static int add_terms(const Stages *stages, int address, uint16_t *uses, int count) {
    const AddressCode *code = &stages->signature->addresses[address];
    for (int k = 0; k < MAX_TERMS; k++)
        if (code->present >> (MAX_AXES + k) & 1)
            uses[count++] = code->terms[k];
    return count;
}

int stages_step_uses(const Stages *stages, int step, uint16_t *uses) {
    const StepCode *code = &stages->signature->steps[step].code;
    int count = code->operand_count;
    memcpy(uses, code->operands, sizeof code->operands);
    if (code->address != NO_ADDRESS && code->kind != STEP_INDEX)
        count = add_terms(stages, code->address, uses, count);
    return code->kind == STEP_LOAD || code->bit & stages->faulting
               ? add_skips(stages, code->needs, uses, count)
               : count;
}

int stages_store_uses(const Stages *stages, const Store *store, uint16_t *uses) {
    uses[0] = stages_stored_value(stages, store);
    return add_skips(stages, signature_obeyed(stages->signature, store), uses,
                     add_terms(stages, store->address, uses, 1));
}

/* What a step costs if vector instructions can take it over; -1 if they cannot, and 0 if it hardly matters.
 */
static int vector_gain(const Signature *signature, int step) {
    const StepCode *code = &signature->steps[step].code;
    int from = signature->steps[code->operands[0]].code.dtype, op = code->op;
    bool is_float = dtype_category(from) >= CATEGORY_FLOAT,
         gives_float = dtype_category(code->dtype) >= CATEGORY_FLOAT;
    if (code->kind == STEP_LOAD) {
        const AddressCode *address = &signature->addresses[code->address];
        bool is_dense = address->unit >> (signature->head.rank - 1) & 1;
        return address->indexed || code->needs || !is_dense  ? -1
               : gives_float || dtype_size(code->dtype) <= 4 ? CHEAP
                                                             : 0;
    }
    if (code->kind == STEP_INDEX)
        return code->site.rule & (INDEX_CLIP | INDEX_WRAP) ? -1 : 0;
    if (code->kind == STEP_COORDINATE || code->kind == STEP_NUMBER ||
        dtype_family(code->dtype) == FAMILY_COMPLEX || dtype_family(from) == FAMILY_COMPLEX)
        return -1;
    if (code->kind == STEP_REINTERPRET)
        return 0;
    if (code->kind == STEP_CONVERT && is_float != gives_float)
        return dtype_size(is_float ? code->dtype : from) == 8 ? -1 : CHEAP;
    if (code->kind != STEP_COMPUTE)
        return code->kind == STEP_CONVERT && dtype_size(code->dtype) != 2 ? 0 : EXTREME;
    if (op == IXV_DIVIDE || op == IXV_SQRT)
        return SLOW;
    if (op_is_call(op))
        return -1;
    return !is_float ? 0 : op == IXV_MINIMUM || op == IXV_MAXIMUM ? SLOW : CHEAP;
}

static int earliest_stage(const Stages *stages, int step) {
    const Signature *signature = stages->signature;
    const StepSignature *own = &signature->steps[step];
    int last = signature->head.rank - 1;
    int stage = own->varies >> last & 1                 ? STAGE_FIRST
                : last && own->varies >> (last - 1) & 1 ? STAGE_ROW
                                                        : STAGE_BLOCK;
    uint16_t uses[MAX_USES];
    int count = stages_step_uses(stages, step, uses);
    for (uint32_t needs = own->code.kind == STEP_LOAD ? own->code.needs & stages->faulting : 0; needs;
         needs &= needs - 1)
        uses[count++] = stages->tests[__builtin_ctz(needs)];
    while (count--)
        stage = stages->steps[uses[count]].stage > stage ? stages->steps[uses[count]].stage : stage;
    return stage;
}

static void note_use(Stages *stages, int step, int stage) {
    StagedStep *used = &stages->steps[step];
    used->last_use = stage > used->last_use ? stage : used->last_use;
}

static void find_last_uses(Stages *stages) {
    const SignatureHead *head = &stages->signature->head;
    uint16_t uses[MAX_USES];
    for (int k = 0; k < head->step_count; k++)
        for (int count = stages_step_uses(stages, k, uses); count--;)
            note_use(stages, uses[count], stages->steps[k].stage);
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++)
        for (int count = stages_store_uses(stages, store, uses); count--;) {
            note_use(stages, uses[count], stages->stores);
            stages->steps[uses[count]].deferred |= stages_defer(stages, store);
        }
    if (head->reduction_dtype)
        note_use(stages, head->reduction_value, stages->stores);
}

/* Returns what tiles would save. */
static int assign(Stages *stages, bool tiled) {
    const Signature *signature = stages->signature;
    int saved = 0;
    stages->stores = STAGE_FIRST;
    for (int k = 0; k < signature->head.step_count; k++) {
        int stage = earliest_stage(stages, k),
            gain = tiled && stage >= STAGE_FIRST ? vector_gain(signature, k) : 0;
        if (gain && (gain > 0) != (stage - STAGE_FIRST) % 2)
            stage++;
        stages->steps[k] = (StagedStep){stage, stage, 0, false};
        saved += gain > 0 ? gain : 0;
        int stores = stage + (stage - STAGE_FIRST) % 2;
        stages->stores = stage > STAGE_FIRST && stores > stages->stores ? stores : stages->stores;
    }
    find_last_uses(stages);
    for (const StagedStep *step = stages->steps; step < stages->steps + signature->head.step_count; step++)
        saved -= step->stage >= STAGE_FIRST && step->last_use > step->stage ? FOR_EACH_CROSSING : 0;
    return saved;
}

static bool is_plain(const Stages *stages) {
    const Signature *signature = stages->signature;
    const SignatureHead *head = &signature->head;
    for (int k = 0; k < head->step_count; k++)
        if (stages->steps[k].stage >= STAGE_FIRST &&
            (signature->steps[k].code.bit & stages->faulting ||
             (vector_gain(signature, k) < 0 && signature->steps[k].code.kind != STEP_INDEX &&
              !(signature->steps[k].code.kind == STEP_LOAD &&
                signature->addresses[signature->steps[k].code.address].unit >> (head->rank - 1) & 1))))
            return false;
    for (const Store *store = head->stores; store < head->stores + head->store_count; store++)
        if (!store->reduces && !(signature->addresses[store->address].unit >> (head->rank - 1) & 1))
            return false;
    return true;
}

void stages_assign(Stages *stages) {
    const Signature *signature = stages->signature;
    const SignatureHead *head = &signature->head;
    for (int k = 0; k < head->step_count; k++)
        if (signature->steps[k].code.bit)
            stages->tests[__builtin_ctz(signature->steps[k].code.bit)] = (uint16_t)k;
    /* The interpreter knows how a reduction leaves out what is skipped. */
    stages->faulting = head->reduction_dtype ? head->tests : head->faulting;
    assign(stages, false);
    stages->is_plain = is_plain(stages);
    if (!stages->is_plain && !stages_unroll_rows(stages) && assign(stages, true) <= 0)
        assign(stages, false);
}
