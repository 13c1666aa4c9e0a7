#include "passes/group.h"

#include "passes/subset.h"
#include "scalar/bounds.h"

/* The most that a derived plan adds: a key, its position, its place and that place's coordinates. Their
 * addresses and the new store's may stand beside the old store's, if the source loads from that. */
enum { ADDED_STEPS = 4 + MAX_AXES, ADDED_ADDRESSES = 5 };
_Static_assert((int)ADDED_STEPS <= (int)SPARE_STEPS, "a derived plan has room");

static const Address *store_of(const Plan *plan) {
    return &plan->addresses[plan->stores[0].address];
}

static void keep_key_steps(const Plan *plan, bool *kept) {
    subset_clear(plan, kept);
    for (int k = 0; k < store_of(plan)->term_count; k++)
        kept[store_of(plan)->terms[k]] = true;
    subset_keep_inputs(plan, kept);
}

/* The value, and the tests that the keys do not stand for. */
static void keep_value_steps(const Plan *plan, uint32_t key_tests, bool *kept) {
    for (int k = 0; k < plan->step_count; k++)
        kept[k] = k == plan->stores[0].value || plan->steps[k].code.bit & ~key_tests;
    subset_keep_inputs(plan, kept);
}

static unsigned kept_varies(const Plan *plan, const bool *kept) {
    unsigned varies = 0;
    for (int k = 0; k < plan->step_count; k++)
        varies |= kept[k] ? plan->steps[k].varies : 0;
    return varies;
}

/* Numbers the offsets that the store can have along the groups' axes. */
static void number_targets(const Plan *plan, Groups *groups) {
    const Address *store = store_of(plan);
    Span span = {store->start, 1};
    int64_t stride = 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (groups->axes >> axis & 1) {
            span_extend(&span, plan->loop.sizes[axis], store->strides[axis]);
            stride = common_divisor(stride, store->strides[axis]);
        }
    for (int k = 0; k < store->term_count; k++) {
        span_extend(&span, plan->steps[store->terms[k]].extent, store->term_strides[k]);
        stride = common_divisor(stride, store->term_strides[k]);
    }
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        groups->row_is_strewn |= !(groups->axes >> axis & 1) && plan->loop.sizes[axis] > 1 &&
                                 magnitude(store->strides[axis]) > stride;
    groups->start = span.lowest;
    groups->stride = stride ? stride : 1;
    groups->limit = (span.length - 1) / groups->stride + 1;
    groups->key_dtype = groups->limit <= UINT32_MAX ? IXV_U32 : IXV_U64;
    groups->permutation_dtype = groups->count <= UINT32_MAX ? IXV_U32 : IXV_U64;
}

/* Whether an address moves evenly from each element along the groups' axes to the next, and by what stride.
 */
static bool moves_evenly(const Plan *plan, unsigned axes, const Address *address, int64_t *stride) {
    int64_t dense[MAX_AXES];
    shape_strides_along(&plan->loop, axes, dense);
    *stride = axes ? address->strides[31 - __builtin_clz(axes)] : 0;
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (axes >> axis & 1 && address->strides[axis] != dense[axis] * *stride)
            return false;
    return true;
}

static bool takes_whole(const Plan *plan, const Groups *groups, const Address *address, const Array *memory) {
    int64_t stride;
    return address->memory == memory && groups->count == shape_count(&memory->shape) &&
           !address->term_count && !(plan_address_varies(plan, address) & ~groups->axes) &&
           moves_evenly(plan, groups->axes, address, &stride) && stride == 1;
}

bool groups_read_whole(const Plan *plan, const Groups *groups, const Array *memory) {
    for (int k = 0; k < plan->address_count; k++)
        if (takes_whole(plan, groups, &plan->addresses[k], memory))
            return true;
    return false;
}

static char *find_copy(const Plan *plan, const Groups *groups, const Address *address) {
    for (int k = 0; k < groups->copy_count; k++)
        if (takes_whole(plan, groups, address, groups->copies[k].memory))
            return groups->copies[k].data;
    return NULL;
}

/* Whether the destination has no index but the prepared one, and takes all of that in its own order. */
static bool follows_prepared(const Plan *plan, const Groups *groups) {
    const Address *store = store_of(plan);
    if (store->term_count != 1)
        return false;
    const StepCode *index = &plan->steps[store->terms[0]].code, *load = &plan->steps[index->operands[0]].code;
    if (index->kind != STEP_INDEX || index->needs || load->kind != STEP_LOAD)
        return false;
    int64_t moved;
    return takes_whole(plan, groups, &plan->addresses[load->address],
                       plan->prepared->inputs[PREPARED_KEYS]) &&
           moves_evenly(plan, groups->axes, store, &moved) && moved == 0;
}

static void take_prepared(const Plan *plan, Groups *groups) {
    const Array *index = plan->prepared;
    bool moved = index->input_count > PREPARED_PERMUTATION;
    if (!moved && !index->prepared.sorted)
        return;
    const Array *keys = index->inputs[moved ? PREPARED_SORTED : PREPARED_KEYS];
    groups->start = store_of(plan)->start;
    groups->stride = store_of(plan)->term_strides[0];
    groups->limit = index->prepared.extent;
    groups->key_dtype = keys->dtype;
    groups->keys = keys->memory.data;
    groups->permutation = moved ? index->inputs[PREPARED_PERMUTATION]->memory.data : NULL;
    groups->prepared = index;
    if (moved)
        groups->copies[groups->copy_count++] = (SortedCopy){index->inputs[PREPARED_KEYS], groups->keys};
}

void groups_find_unsorted(const Plan *plan, Groups *groups) {
    bool for_keys[MAX_STEPS], for_values[MAX_STEPS];
    keep_key_steps(plan, for_keys);
    *groups = (Groups){.count = 1, .row = 1, .tests = subset_tests(plan, for_keys)};
    unsigned varies = kept_varies(plan, for_keys);
    for (int axis = 0; axis < plan->loop.ndim; axis++) {
        /* An index that is broadcast does not vary along its axis, and neither does the store. */
        bool spanned = plan->loop.sizes[axis] > 1 && (varies >> axis & 1 || !store_of(plan)->strides[axis]);
        groups->axes |= (unsigned)spanned << axis;
        *(spanned ? &groups->count : &groups->row) *= plan->loop.sizes[axis];
    }
    keep_value_steps(plan, groups->tests, for_values);
    groups->gathers = kept_varies(plan, for_values) & groups->axes;
    number_targets(plan, groups);
}

void groups_find(const Plan *plan, Device device, Groups *groups) {
    groups_find_unsorted(plan, groups);
    if (plan->prepared && device_same(plan->prepared->device, device) && follows_prepared(plan, groups))
        take_prepared(plan, groups);
}

bool groups_gather_less(const Plan *plan, const Groups *groups) {
    int64_t values = groups->count * groups->row * dtype_size(plan->steps[plan->stores[0].value].code.dtype);
    return !groups->gathers || values < plan_target_bytes(plan);
}

bool groups_fit(const Plan *plan) {
    uint32_t tests = 0;
    for (int k = 0; k < plan->step_count; k++)
        tests |= plan->steps[k].code.bit;
    return plan->address_count + ADDED_ADDRESSES <= MAX_ADDRESSES && tests != UINT32_MAX;
}

static uint8_t add_address(Plan *plan, const Address *address) {
    plan->addresses[plan->address_count] = *address;
    return (uint8_t)plan->address_count++;
}

static uint16_t add_step(Plan *plan, Step step) {
    plan->steps[plan->step_count] = step;
    return (uint16_t)plan->step_count++;
}

static uint16_t add_conversion(Plan *plan, uint16_t from, int dtype) {
    StepCode code = {.kind = STEP_CONVERT,
                     .dtype = (uint8_t)dtype,
                     .operands = {from},
                     .operand_count = 1,
                     .address = NO_ADDRESS};
    return add_step(plan, (Step){.code = code});
}

static void add_term(Address *address, uint16_t step, int64_t stride) {
    address->terms[address->term_count] = step;
    address->term_strides[address->term_count++] = stride;
}

void groups_derive_keys(const Plan *plan, const Groups *groups, uint32_t faulting, char *keys,
                        Plan *derived) {
    bool kept[MAX_STEPS];
    Renumbering renumbering;
    keep_key_steps(plan, kept);
    subset_copy(plan, kept, faulting, derived, &renumbering);

    const Address *store = store_of(plan);
    Address key = {.start = (store->start - groups->start) / groups->stride + 1};
    Address out = {.dtype = groups->key_dtype, .data = keys};
    shape_strides_along(&plan->loop, groups->axes, out.strides);
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (groups->axes >> axis & 1)
            key.strides[axis] = store->strides[axis] / groups->stride;
        else
            derived->loop.sizes[axis] = 1;
    for (int k = 0; k < store->term_count; k++)
        add_term(&key, renumbering.steps[store->terms[k]], store->term_strides[k] / groups->stride);
    uint16_t number = add_step(
        derived,
        (Step){.code = {.kind = STEP_NUMBER, .dtype = IXV_I64, .address = add_address(derived, &key)}});
    derived->stores[derived->store_count++] =
        (Store){.address = add_address(derived, &out),
                .dtype = (uint8_t)groups->key_dtype,
                .zeroes = true,
                .value = add_conversion(derived, number, groups->key_dtype)};
    derived->weight = groups->row;
    if (derived->faulting)
        derived->position = add_address(derived, &plan->addresses[plan->position]);
    plan_trace(derived);
}

/* The grouped plan's loop has the keys along the last of the groups' axes. */
typedef struct Regrouping {
    const Plan *plan;
    const Groups *groups;
    Plan *grouped;
    int axis;
    uint16_t place;                 /* the register of a key's place before the sort */
    uint16_t coordinates[MAX_AXES]; /* and those of that place's coordinates */
} Regrouping;

static uint16_t add_load(Regrouping *self, int dtype, char *data) {
    Address address = {.dtype = dtype, .data = data};
    address.strides[self->axis] = 1;
    StepCode code = {
        .kind = STEP_LOAD, .dtype = (uint8_t)dtype, .address = add_address(self->grouped, &address)};
    return add_step(self->grouped, (Step){.code = code});
}

/* `bit` is for the test that skips a key of 0. */
static uint8_t add_store_address(Regrouping *self, uint32_t bit) {
    const Groups *groups = self->groups;
    uint16_t key = add_load(self, groups->key_dtype, groups->keys);
    self->grouped->keys = self->grouped->steps[key].code.address;
    StepCode code = {.kind = STEP_INDEX,
                     .dtype = IXV_I64,
                     .bit = bit,
                     .operands = {key},
                     .operand_count = 1,
                     .address = NO_ADDRESS,
                     .site = {.rule = INDEX_ONE_BASED}};
    Address address = *store_of(self->plan);
    address.start = groups->start;
    address.term_count = 0;
    add_term(&address, add_step(self->grouped, (Step){.code = code, .extent = groups->limit}),
             groups->stride);
    for (int axis = 0; axis < self->plan->loop.ndim; axis++)
        if (groups->axes >> axis & 1)
            address.strides[axis] = 0;
    return add_address(self->grouped, &address);
}

static void add_coordinates(Regrouping *self) {
    Address place = {0};
    if (self->groups->permutation)
        add_term(&place, self->place, 1);
    else
        place.strides[self->axis] = 1;
    StepCode code = {
        .kind = STEP_COORDINATE, .dtype = IXV_I64, .address = add_address(self->grouped, &place)};
    int64_t divisors[MAX_AXES];
    shape_strides_along(&self->plan->loop, self->groups->axes, divisors);
    for (int axis = 0; axis < self->plan->loop.ndim; axis++)
        if (divisors[axis])
            self->coordinates[axis] = add_step(
                self->grouped,
                (Step){.code = code, .extent = self->plan->loop.sizes[axis], .divisor = divisors[axis]});
}

/* Adds the steps that find where a key came from, as far as the kept steps will need them. They do not depend
 * on which copies could be had, since the number of steps has a say in how floats are grouped. */
static void add_place(Regrouping *self, const bool *kept) {
    const Plan *plan = self->plan;
    bool even = true;
    for (int k = 0; k < plan->step_count; k++) {
        const StepCode *code = &plan->steps[k].code;
        int64_t stride;
        if (kept[k] && code->kind != STEP_INDEX && code->address != NO_ADDRESS)
            even &= moves_evenly(plan, self->groups->axes, &plan->addresses[code->address], &stride);
    }
    if (self->groups->permutation)
        self->place = add_conversion(
            self->grouped, add_load(self, self->groups->permutation_dtype, self->groups->permutation),
            IXV_I64);
    if (!even)
        add_coordinates(self);
}

/* Each stride that this turns into a term stands for an axis of the array that had none, so the terms fit. */
static void redirect(const Regrouping *self, Address *address) {
    int64_t stride;
    bool even = moves_evenly(self->plan, self->groups->axes, address, &stride);
    char *copy = find_copy(self->plan, self->groups, address);
    address->data = copy ? copy : address->data;
    for (int axis = 0; axis < self->plan->loop.ndim; axis++) {
        if (!(self->groups->axes >> axis & 1))
            continue;
        if (!even && address->strides[axis])
            add_term(address, self->coordinates[axis], address->strides[axis]);
        address->strides[axis] = 0;
    }
    if (even && stride && self->groups->permutation && !copy)
        add_term(address, self->place, stride);
    else if (even)
        address->strides[self->axis] = stride;
}

void groups_derive_plan(const Plan *plan, const Groups *groups, Plan *grouped) {
    bool kept[MAX_STEPS];
    Renumbering renumbering;
    keep_value_steps(plan, groups->tests, kept);
    subset_start(plan, grouped, &renumbering);
    Regrouping self = {
        .plan = plan, .groups = groups, .grouped = grouped, .axis = 31 - __builtin_clz(groups->axes)};
    for (int axis = 0; axis < plan->loop.ndim; axis++)
        if (groups->axes >> axis & 1)
            grouped->loop.sizes[axis] = axis == self.axis ? groups->count : 1;

    uint32_t taken = subset_tests(plan, kept);
    uint8_t store = add_store_address(&self, groups->tests ? ~taken & (taken + 1) : 0);
    if (groups->gathers)
        add_place(&self, kept);
    int first = grouped->address_count;
    subset_append(plan, kept, 0, grouped, &renumbering);
    for (int k = first; k < grouped->address_count; k++)
        redirect(&self, &grouped->addresses[k]);

    grouped->stores[grouped->store_count++] = plan->stores[0];
    grouped->stores[0].address = store;
    grouped->overwritten = plan->overwritten;
    grouped->segmented = plan->segmented;
    grouped->stores[0].value = renumbering.steps[plan->stores[0].value];
    plan_trace(grouped);
}

bool groups_gather_often(const Plan *grouped, int step) {
    enum {
        MIN_KEYS = 1 << 18,
        MIN_ROW_BYTES = 512
    }; /* with rows of 256 bytes it took 6% longer, and of 1,024 10% less */
    const StepCode *code = &grouped->steps[step].code;
    int axis = plan_key_axis(grouped);
    int64_t keys = grouped->loop.sizes[axis];
    return code->kind == STEP_LOAD && grouped->steps[step].varies == 1U << axis && !code->needs &&
           grouped->addresses[code->address].term_count && grouped->address_count < MAX_ADDRESSES &&
           keys >= MIN_KEYS &&
           shape_count(&grouped->loop) / keys * dtype_size(grouped->stores[0].dtype) >= MIN_ROW_BYTES;
}
