/* What a call of a functor leaves behind if it fails. A user's source sees this, so every name has the
 * prefix. */
#ifndef IXV_SCALAR_TROUBLE_H
#define IXV_SCALAR_TROUBLE_H

enum { IXV_TROUBLE_NONE, IXV_TROUBLE_CODE, IXV_TROUBLE_INDEX, IXV_TROUBLE_WRITE };

typedef struct ixv_trouble {
    long long value, extent; /* the code; or the index, and the size of its axis */
    int kind;
    unsigned char array, axis, ndim; /* which of the functor's arrays, and where in it */
} ixv_trouble;

#endif
