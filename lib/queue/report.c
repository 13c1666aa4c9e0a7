#include "queue/report.h"

#include <inttypes.h>

#include "base/memory.h"
#include "queue/label.h"
#include "scalar/bounds.h"
#include "scalar/dtype.h"

static ErrorFields fields_of(const Fault *fault) {
    const Culprit *culprit = &fault->culprit;
    ErrorFields fields = {.position = (int64_t)culprit->position,
                          .extent = (int64_t)culprit->extent,
                          .count = (int64_t)fault->count,
                          .dropped = (int64_t)fault->dropped,
                          .later_count = (int64_t)fault->later_count,
                          .axis = culprit->site.axis,
                          .ndim = culprit->site.ndim};
    if (culprit->position == NO_POSITION)
        fields.count = 0;
    bool of_groups = fault->pass.verb == VERB_ARGREDUCE && !culprit->site.operand;
    if (culprit->site.kind == FAULT_BOUNDS && fault->pass.verb != VERB_PREPARE &&
        fault->pass.verb != VERB_TAKE && !of_groups)
        fields.operand = culprit->site.operand + 1;
    if (culprit->site.kind == FAULT_FUNCTOR) {
        bool is_index = culprit->site.rule == IXV_FAILURE_INDEX;
        fields.functor_code = culprit->site.rule == IXV_FAILURE_CODE ? (int32_t)culprit->value : 0;
        fields.value = culprit->site.rule == IXV_FAILURE_VALUE ? (int32_t)culprit->value : 0;
        fields.functor_array = culprit->site.rule == IXV_FAILURE_CODE ? 0 : culprit->site.dtype + 1;
        fields.index = is_index ? (int64_t)culprit->value : 0;
        fields.index_dtype = is_index ? IXV_I64 : 0;
    } else if (culprit->site.kind == FAULT_CAST) {
        memcpy(&fields.value, &culprit->value, sizeof fields.value);
    } else if (culprit->site.kind != FAULT_DIVISION && culprit->site.kind != FAULT_NULL) {
        fields.index = (int64_t)culprit->value;
        fields.index_dtype =
            culprit->site.kind != FAULT_BOUNDS || culprit->site.rule & INDEX_SIGNED ? IXV_I64 : IXV_U64;
    }
    return fields;
}

static int32_t describe_failure(Text *text, FaultSite site, const ErrorFields *fields) {
    if (site.rule == IXV_FAILURE_INDEX)
        text_add(text,
                 "index %" PRId64 " is out of bounds for axis %d with size %" PRId64
                 " of the functor's array %d",
                 fields->index, fields->axis, fields->extent, site.dtype);
    else if (site.rule == IXV_FAILURE_WRITE)
        text_add(text, "the functor wrote to its array %d, which it may only read", site.dtype);
    else if (site.rule == IXV_FAILURE_VALUE)
        text_add(text, "the functor updated its array %d with %.0f, which that array's type cannot hold",
                 site.dtype, fields->value);
    else
        text_add(text, "the functor failed with code %d", fields->functor_code);
    if (fields->position >= 0)
        text_add(text, ", at position %" PRId64, fields->position);
    return site.rule == IXV_FAILURE_INDEX ? IXV_FAULT_BOUNDS : IXV_FAULT_FUNCTOR;
}

static int32_t describe_cause(Text *text, FaultSite site, const ErrorFields *fields) {
    int base = site.rule & INDEX_ONE_BASED;
    switch (site.kind) {
    case FAULT_BOUNDS:
        if (fields->index_dtype == IXV_U64)
            text_add(text, "index %" PRIu64, (uint64_t)fields->index);
        else
            text_add(text, "index %" PRId64, fields->index);
        text_add(text, " at position %" PRId64 " is out of bounds for axis %d with size %" PRId64 "%s",
                 fields->position + base, fields->axis + base, fields->extent,
                 base ? ", counting from 1" : "");
        return IXV_FAULT_BOUNDS;
    case FAULT_FUNCTOR:
        return describe_failure(text, site, fields);
    case FAULT_DIVISION:
        text_add(text, "integer division by zero at position %" PRId64, fields->position);
        return IXV_FAULT_DIVISION;
    case FAULT_POWER:
        text_add(text, "an integer is raised to the negative power %" PRId64 " at position %" PRId64,
                 fields->index, fields->position);
        return IXV_FAULT_POWER;
    case FAULT_ASSERTION:
        text_add(text, "an assertion failed with code %" PRId64 " at position %" PRId64, fields->index,
                 fields->position);
        return IXV_FAULT_ASSERTION;
    case FAULT_NULL:
        text_add(text,
                 "the null at position %" PRId64
                 " cannot become a plain number, so give it a value with fill_null",
                 fields->position);
        return IXV_FAULT_NULL;
    case FAULT_CAPACITY:
        text_add(text, "the mask keeps %" PRId64 " rows, but the destination has room for %" PRId64,
                 fields->index, fields->extent);
        return IXV_FAULT_CAPACITY;
    default:
        if (isnan(fields->value))
            text_add(text, "NaN");
        else
            text_add(text, "%.17g", fields->value);
        text_add(text, " at position %" PRId64 " cannot be cast to %s", fields->position,
                 dtype_name(site.dtype));
        return IXV_FAULT_CAST;
    }
}

static const char *plural(u64 count) {
    return count == 1 ? "" : "s";
}

/* What an operation that does nothing after a fault has not done, or NULL for one that goes on. */
static const char *undone(const Pass *pass) {
    if (pass->strict)
        return "written";
    if (pass->verb == VERB_PREPARE)
        return "prepared";
    if (pass->verb == VERB_UNIQUE)
        return "found";
    return pass->verb == VERB_TAKE ? "taken" : pass->verb == VERB_FILTER ? "kept" : NULL;
}

static void describe_effect(Text *text, const Fault *fault, const char *noun) {
    if (fault->culprit.position == NO_POSITION)
        text_add(text, " (the result means nothing");
    else if (undone(&fault->pass))
        text_add(text, " (%" PRIu64 " bad %s%s, so nothing was %s", fault->count, noun, plural(fault->count),
                 undone(&fault->pass));
    else
        text_add(text, " (%" PRIu64 " %s%s skipped", fault->count, noun, plural(fault->count));
    if (fault->dropped)
        text_add(text, "; %" PRIu64 " later operation%s dropped", fault->dropped, plural(fault->dropped));
    if (fault->later_count)
        text_add(text, "; %" PRIu64 " more bad element%s later", fault->later_count,
                 plural(fault->later_count));
    text_add(text, ")");
}

static void describe_operand(Text *text, int32_t operand) {
    if (operand == 0)
        text_add(text, "the destination of ");
    else if (operand > 0)
        text_add(text, "indexed source %d of ", operand);
}

/* Makes the fault of a fused kernel that of its statement. Returns what it then counts. */
static const char *blame_statement(Fault *fault) {
    const Label *kernel = fault->pass.label;
    if (!kernel || !kernel->part_count)
        return "element";
    const Label *label = fault->pass.label = kernel->parts[fault->culprit.site.statement];
    fault->pass.verb = label->statement.verb;
    fault->pass.op = label->statement.op;
    if (!kernel->row)
        return "element";
    fault->count = (fault->count + (u64)kernel->row - 1) / (u64)kernel->row;
    if (fault->culprit.site.kind != FAULT_BOUNDS)
        fault->culprit.position /= (u64)kernel->row;
    return "iteration";
}

static Error *describe(Fault fault) {
    const char *noun = blame_statement(&fault);
    const Label *label = fault.pass.label;
    ErrorFields fields = fields_of(&fault);
    fields.statement = label ? label->statement.number : 0;
    Text text = {0};
    label_write_operation(fault.pass.verb, fault.pass.op, &text);
    char *operation = text_finish(&text), *label_text = memory_copy_text(label ? label->text : "");
    text = (Text){.failed = !operation || !label_text};
    int32_t code = describe_cause(&text, fault.culprit.site, &fields);
    describe_effect(&text, &fault, noun);
    text_add(&text, "\n  in ");
    describe_operand(&text, fields.operand - 1);
    if (fields.statement)
        text_add(&text, "statement %d, ", fields.statement);
    if (operation && label_text)
        text_add(&text, "%s%s%s", operation, *label_text ? ", queued at " : "", label_text);
    Error *error = error_from_text(code, &text);
    if (error == error_no_memory()) {
        memory_free(operation);
        memory_free(label_text);
        return error;
    }
    error->operation = operation;
    error->label = label_text;
    error->fields = fields;
    return error;
}

Error *report_fault(Stream *stream, bool may_be_replaying) {
    if (!stream_faulted(stream))
        return NULL;
    Fault fault;
    TRY(stream->backend->read_fault(stream, &fault));
    /* The record is whole only once its kernel has ended, on whichever stream the graph was replayed. */
    if (fault.pass.captured && may_be_replaying) {
        TRY(stream->backend->ordering->wait(stream, true));
        TRY(stream->backend->read_fault(stream, &fault));
    }
    /* If the report cannot be made or the record not cleared, the fault stays for the next call. */
    Error *report = describe(fault);
    Error *error = report == error_no_memory() ? NULL : stream->backend->clear_fault(stream);
    if (!error)
        return report;
    handle_release(report);
    return error;
}
