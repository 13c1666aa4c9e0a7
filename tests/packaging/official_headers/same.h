/* Assertions that a declaration of ours is an official header's. */
#ifndef TESTS_OFFICIAL_HEADERS_SAME_H
#define TESTS_OFFICIAL_HEADERS_SAME_H

#include <stddef.h>

#define SAME_VALUE(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #theirs)

#define SAME_FIELD(Ours, ours, Theirs, theirs)                                     \
    _Static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&             \
                       sizeof(((Ours *)0)->ours) == sizeof(((Theirs *)0)->theirs), \
                   #Theirs "." #theirs)

#endif
