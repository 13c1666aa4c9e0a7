#include "codegen/signature.h"

/* Elements. A longer stride is more likely the size of a problem, which should need no new code. */
enum { MAX_FIXED_STRIDE = 1024 };

_Static_assert(sizeof(AddressCode) == 36 && sizeof(StepSignature) == 44, "a signature has padding");

static u64 *put_stride(int64_t stride, int bit, AddressCode *code, u64 *word) {
    code->present |= (uint16_t)((stride != 0) << bit);
    code->unit |= (uint16_t)((stride == 1) << bit);
    code->fixed |= (uint16_t)((stride > 1 && stride == code->row) << bit);
    if (stride != 0 && stride != 1 && stride != code->row)
        *word++ = (u64)stride;
    return word;
}

static u64 *put_address(const Plan *plan, const Address *address, AddressCode *code, u64 *word) {
    *word++ = signature_origin(address);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        word = put_stride(address->strides[axis], axis, code, word);
    for (int k = 0; k < address->term_count; k++) {
        code->terms[k] = address->terms[k];
        word = put_stride(address->term_strides[k], MAX_AXES + k, code, word);
    }
    return word;
}

static u64 *put_step(const Step *step, u64 *word) {
    StepKind kind = step->code.kind;
    if (kind == STEP_SCALAR || kind == STEP_INDEX || kind == STEP_COORDINATE)
        *word++ = step->value.words[0];
    if (kind == STEP_COORDINATE || (kind == STEP_SCALAR && step->code.dtype == IXV_COMPLEX128))
        *word++ = step->value.words[1];
    return word;
}

/* The least that an address moves by, or 0 if that is too much to compile in. */
static int64_t least_stride(const Plan *plan, const Address *address) {
    int64_t least = INT64_MAX;
    for (int k = 0; k < plan->loop.ndim + address->term_count; k++) {
        int64_t stride =
            k < plan->loop.ndim ? address->strides[k] : address->term_strides[k - plan->loop.ndim];
        least = stride ? lesser(least, magnitude(stride)) : least;
    }
    return least <= MAX_FIXED_STRIDE ? least : 0;
}

/* The lead of the team that stores to an address, or -1. The CPU may move a team's addresses to its bins, so
 * they share words with no others. */
static int team_of(const Plan *plan, int address) {
    for (const Store *store = plan->stores; store < plan->stores + plan->store_count; store++)
        if (store->repeats && store->address == address)
            return store->lead;
    return -1;
}

static void find_leader(const Plan *plan, int number, AddressCode *codes) {
    const Address *address = &plan->addresses[number];
    int64_t row = least_stride(plan, address), size = address->dtype ? dtype_size(address->dtype) : 1;
    for (int k = 0; row > 1 && k < number; k++) {
        int64_t bytes = (int64_t)(signature_origin(address) - signature_origin(&plan->addresses[k]));
        if (codes[k].leader != k || bytes <= -row * size || bytes >= row * size || bytes % size ||
            !plan_parallel_addresses(plan, address, &plan->addresses[k]) ||
            team_of(plan, k) != team_of(plan, number))
            continue;
        codes[number].leader = (uint8_t)k;
        codes[number].displacement = (int16_t)(bytes / size);
        codes[k].row = (uint16_t)row;
        return;
    }
}

/* An earlier leader that has the same words, and differs only in its terms; or NULL. */
static const AddressCode *find_twin(const Plan *plan, int number, const AddressCode *codes) {
    const Address *address = &plan->addresses[number];
    for (int k = 0; plan->unrolled && address->term_count && k < number; k++) {
        const Address *other = &plan->addresses[k];
        if (codes[k].leader == k && codes[k].row == codes[number].row && other->dtype == address->dtype &&
            signature_origin(other) == signature_origin(address) &&
            other->term_count == address->term_count &&
            !memcmp(other->strides, address->strides, (size_t)plan->loop.ndim * sizeof(int64_t)) &&
            !memcmp(other->term_strides, address->term_strides,
                    (size_t)address->term_count * sizeof(int64_t)) &&
            team_of(plan, k) == team_of(plan, number))
            return &codes[k];
    }
    return NULL;
}

static u64 *put_addresses(const Plan *plan, AddressCode *codes, const u64 *words, u64 *word) {
    for (int k = 0; k < plan->address_count; k++) {
        const Address *address = &plan->addresses[k];
        codes[k] = (AddressCode){.leader = (uint8_t)k,
                                 .dtype = (uint8_t)address->dtype,
                                 .varies = (uint8_t)plan_address_varies(plan, address),
                                 .indexed = address->term_count > 0};
        if (plan->unrolled)
            find_leader(plan, k, codes);
    }
    for (int k = 0; k < plan->address_count; k++) {
        int16_t displacement = codes[k].displacement;
        if (codes[k].leader == k) {
            const AddressCode *twin = find_twin(plan, k, codes);
            codes[k].word = twin ? twin->word : (uint16_t)(word - words);
            u64 *end = put_address(plan, &plan->addresses[k], &codes[k], word);
            word = twin ? word : end;
        } else {
            codes[k] = codes[codes[k].leader];
            codes[k].displacement = displacement;
        }
    }
    return word;
}

void signature_describe(const Plan *plan, int first, Signature *signature, u64 *words) {
    SignatureHead *head = memset(&signature->head, 0, offsetof(SignatureHead, stores) + sizeof(Store));
    u64 *word = words + first;
    for (int k = 0; k < plan->step_count; k++) {
        const Step *step = &plan->steps[k];
        signature->steps[k] = (StepSignature){step->code, (uint16_t)(word - words), step->varies};
        word = put_step(step, word);
        head->tests |= step->code.bit;
        if (step->varies >> (plan->loop.ndim - 1) & 1 || step->code.needs & head->splitting)
            head->splitting |= step->code.bit;
    }
    head->word_count = (uint16_t)(put_addresses(plan, signature->addresses, words, word) - words);
    if (plan->reduction.out) {
        head->reduction_value = plan->reduction.value;
        head->reduction_dtype = plan->reduction.dtype;
        head->into_existing = plan->reduction.into_existing;
        head->reduction_op = plan->reduction.op;
        head->reduction_call = plan->reduction.call;
    }
    for (int k = 0; k < plan->store_count; k++)
        head->stores[k] = plan->stores[k];
    head->rank = (uint8_t)plan->loop.ndim;
    head->position = plan->position;
    head->address_count = (uint8_t)plan->address_count;
    head->store_count = (uint8_t)plan->store_count;
    head->step_count = (uint16_t)plan->step_count;
    head->faulting = plan->faulting;
    head->optional = plan->optional;
}

CodeKey signature_key(const Signature *signature) {
    const SignatureHead *head = &signature->head;
    return (CodeKey){{head, signature->steps, signature->addresses, signature->calls},
                     {offsetof(SignatureHead, stores) + head->store_count * sizeof(Store),
                      head->step_count * sizeof(StepSignature), head->address_count * sizeof(AddressCode),
                      head->call_count * sizeof(CallCode)},
                     0};
}

void signature_write_offset(const Signature *signature, int address, Text *text) {
    const AddressCode *code = &signature->addresses[address];
    int word = code->word;
    text_add(text, "%d", code->displacement);
    for (int bit = 0; bit < MAX_AXES + MAX_TERMS; bit++) {
        if (!(code->present >> bit & 1))
            continue;
        if (bit < MAX_AXES)
            text_add(text, " + AT(%d)", bit);
        else
            text_add(text, " + (u64)LANE(r%d)", code->terms[bit - MAX_AXES]);
        if (code->fixed >> bit & 1)
            text_add(text, " * %d", code->row);
        else if (!(code->unit >> bit & 1))
            text_add(text, " * WORD(%d)", ++word);
    }
}

void signature_write_guard(const StepCode *guard, const char *operand, Text *text) {
    if (guard->site.kind != FAULT_CAST) {
        text_add(text, "%s %s 0", operand,
                 guard->site.kind == FAULT_DIVISION ? "!="
                 : guard->site.kind == FAULT_POWER  ? ">="
                                                    : "==");
        return;
    }
    f64 lowest, above;
    dtype_range(guard->site.dtype, &lowest, &above);
    text_add(text, "cast_is_possible(%s, %.0f.0, %.0f.0)", operand, lowest, above);
}
