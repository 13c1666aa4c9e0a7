/* Reading an error. */
#include "base/error.h"

static const Error *or_blank(const Error *error) {
    static const Error blank;
    return handle_is(error, HANDLE_ERROR) ? error : &blank;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

int32_t ixv_error_code(const ixv_error *error) {
    return or_blank(error)->code;
}

const char *ixv_error_message(const ixv_error *error) {
    return or_empty(or_blank(error)->message);
}

const char *ixv_error_operation(const ixv_error *error) {
    return or_empty(or_blank(error)->operation);
}

const char *ixv_error_label(const ixv_error *error) {
    return or_empty(or_blank(error)->label);
}

int64_t ixv_error_index(const ixv_error *error) {
    return or_blank(error)->fields.index;
}

int32_t ixv_error_index_dtype(const ixv_error *error) {
    return or_blank(error)->fields.index_dtype;
}

double ixv_error_value(const ixv_error *error) {
    return or_blank(error)->fields.value;
}

int32_t ixv_error_functor_code(const ixv_error *error) {
    return or_blank(error)->fields.functor_code;
}

int32_t ixv_error_functor_array(const ixv_error *error) {
    return or_blank(error)->fields.functor_array - 1;
}

int64_t ixv_error_position(const ixv_error *error) {
    return or_blank(error)->fields.position;
}

int32_t ixv_error_axis(const ixv_error *error) {
    return or_blank(error)->fields.axis;
}

int32_t ixv_error_ndim(const ixv_error *error) {
    return or_blank(error)->fields.ndim;
}

int32_t ixv_error_operand(const ixv_error *error) {
    return or_blank(error)->fields.operand - 1;
}

int32_t ixv_error_statement(const ixv_error *error) {
    return or_blank(error)->fields.statement;
}

int64_t ixv_error_extent(const ixv_error *error) {
    return or_blank(error)->fields.extent;
}

int64_t ixv_error_count(const ixv_error *error) {
    return or_blank(error)->fields.count;
}

int64_t ixv_error_dropped(const ixv_error *error) {
    return or_blank(error)->fields.dropped;
}

int64_t ixv_error_later_count(const ixv_error *error) {
    return or_blank(error)->fields.later_count;
}
