#include "cpu/footprint.h"

#include "array/layout.h"
#include "scalar/bounds.h"

enum { BATCH = 512 };

/* The least and the greatest of the indices that were last scanned. */
typedef struct Scanned {
    const void *what; /* an array whose whole rows they were, or else an address */
    int64_t extremes[2];
} Scanned;

static void scan(const Loops *loops, const char *data, int dtype, int64_t stride, int64_t count,
                 int64_t *extremes) {
    int64_t size = dtype_size(dtype), width = lesser(count, BATCH), batch[BATCH], found[2][BATCH];
    for (int64_t done = 0; done < count; done += BATCH) {
        int64_t part = lesser(BATCH, count - done);
        const void *indices = data + done * stride * size;
        if (stride != 1) {
            loops->move[size].copy(batch, 1, indices, stride, part);
            indices = batch;
        }
        for (int k = 0; k < 2; k++)
            loops->compute[dtype][IXV_MINIMUM + k](found[k], done ? found[k] : indices, indices, part);
    }
    for (int k = 0; k < 2; k++) {
        char *own = (char *)found[k];
        for (int64_t left = width; left > 1; left -= left / 2)
            loops->compute[dtype][IXV_MINIMUM + k](own, own, own + (left - left / 2) * size, left / 2);
        loops->convert[dtype][IXV_I64](&extremes[k], own, 1);
    }
}

/* The columns of a dense index are scanned together, once. */
static void scan_load(const Plan *plan, const Loops *loops, const Address *load, int64_t begin, int64_t end,
                      Scanned *scanned) {
    int64_t stride = load->strides[0], size = dtype_size(load->dtype);
    bool has_rows = load->memory && layout_is_dense(load->memory) && stride > 1 &&
                    stride * plan->loop.sizes[0] == shape_count(&load->memory->shape);
    const void *what = has_rows ? (const void *)load->memory : load;
    if (what == scanned->what)
        return;
    scanned->what = what;
    if (has_rows)
        scan(loops, load->data + begin * stride * size, load->dtype, 1, (end - begin) * stride,
             scanned->extremes);
    else
        scan(loops, address_origin(load) + begin * stride * size, load->dtype, stride, end - begin,
             scanned->extremes);
}

/* The positions that a term can have: those of its index, if that is loaded and in range, and else any. */
static Span positions_of(const Plan *plan, const Loops *loops, const Step *term, int64_t begin, int64_t end,
                         Scanned *scanned) {
    const StepCode *load = &plan->steps[term->code.operands[0]].code;
    Span any = {0, term->extent};
    if (term->code.kind != STEP_INDEX || load->kind != STEP_LOAD || plan->addresses[load->address].term_count)
        return any;
    scan_load(plan, loops, &plan->addresses[load->address], begin, end, scanned);
    int64_t base = term->code.site.rule & INDEX_ONE_BASED, least = scanned->extremes[0],
            greatest = scanned->extremes[1];
    return least < base || greatest < least || greatest - base >= term->extent
               ? any
               : (Span){least - base, greatest - least + 1};
}

static void add_store(Footprint *footprint, int team, const Plan *plan, const Loops *loops,
                      const Address *address, int64_t begin, int64_t end, Scanned *scanned) {
    Span span = {address->start + begin * address->strides[0], 1};
    span_extend(&span, end - begin, address->strides[0]);
    for (int k = 0; k < address->term_count; k++) {
        Span positions = positions_of(plan, loops, &plan->steps[address->terms[k]], begin, end, scanned);
        span.lowest += positions.lowest * address->term_strides[k];
        span_extend(&span, positions.length, address->term_strides[k]);
    }
    int64_t size = dtype_size(address->dtype);
    uintptr_t lowest = (uintptr_t)address->data + (uintptr_t)(span.lowest * size),
              past = lowest + (uintptr_t)(span.length * size);
    if (!footprint->end[team] || lowest < footprint->lowest[team])
        footprint->lowest[team] = lowest;
    if (past > footprint->end[team])
        footprint->end[team] = past;
}

void footprint_add(Footprint *footprint, const Plan *plan, const Loops *loops, int64_t begin, int64_t end) {
    Scanned scanned = {NULL, {0, 0}};
    int team = 0;
    EACH_TEAM (lead, plan) {
        EACH_IN_TEAM (store, plan, lead)
            add_store(footprint, team, plan, loops, &plan->addresses[store->address], begin, end, &scanned);
        team += team < FOOTPRINT_SPANS - 1;
    }
}
