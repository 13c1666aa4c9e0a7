/* What a call of a functor leaves behind if it fails. A user's source sees this, so every name has the
 * prefix. */
#ifndef IXV_SCALAR_FAILURE_H
#define IXV_SCALAR_FAILURE_H

enum { IXV_FAILURE_NONE, IXV_FAILURE_CODE, IXV_FAILURE_INDEX, IXV_FAILURE_WRITE, IXV_FAILURE_VALUE };

typedef struct ixv_failure {
    long long value, extent; /* the code; an update's value; or the index, and the size of its axis */
    int kind;
    unsigned char array, axis, ndim; /* which of the functor's arrays, and where in it */
} ixv_failure;

#endif
