/* The table of operations: their names, operands and result types. What they compute is in arithmetic.h. */
#ifndef SCALAR_OP_H
#define SCALAR_OP_H

#include "scalar/dtype.h"
#include "scalar/fault.h"

enum { OP_LIMIT = IXV_CONJUGATE + 1 };

/* What becomes of the operands' promoted type before the operation is looked up. */
typedef enum Typing {
    TYPING_KEEP,
    TYPING_NUMBER,   /* a bool becomes i8 */
    TYPING_COMPARE,  /* likewise, and integers are compared exactly */
    TYPING_FLOAT,    /* a bool or integer becomes the smallest float that holds it */
    TYPING_QUOTIENT, /* a bool or integer becomes f64 */
    TYPING_LOGICAL,  /* everything becomes bool */
    TYPING_COMPLEX,  /* everything becomes complex */
} Typing;

typedef struct OpInfo {
    const char *name;
    int arity;
    Typing typing;
    FaultKind integer_fault; /* what the right operand is tested for, if it is an integer */
    bool modular;            /* the low bits of the result depend only on the low bits of the operands */
} OpInfo;

/* NULL for an unknown operation. */
const OpInfo *op_info(int op);

/* Whether it takes a call of the maths library, or a division of integers, and not a vector instruction. */
static inline bool op_is_call(int op) {
    return (op >= IXV_FLOOR_DIVIDE && op <= IXV_POWER) || op == IXV_ATAN2 || op == IXV_HYPOT ||
           (op > IXV_SQRT && op <= IXV_ERFC);
}

/* Whether ixv_update takes it. */
bool op_is_update(int op);

/* The type that the operands are converted to, given what they promote to. */
int op_operand_dtype(int op, int promoted);

/* The type of the result for operands of `dtype`, or 0 if the operation has no meaning for it. */
int op_result_dtype(int op, int dtype);

/* The operation by which the values of several updates of one element can be aggregated, to be applied as
 * one: a sum for sums and differences, and a product for products and real quotients. 0 if there is none. */
int op_aggregator(int op, int stored_dtype, int value_dtype);

/* The value that such an operation changes nothing by. */
Value op_identity(int aggregator, int dtype);

/* The text of the row of arithmetic.h. */
const char *op_expression(int op, int dtype);

#endif
