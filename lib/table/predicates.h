/* What comparisons, membership and the test for nulls share: each makes a mask from columns of any type. */
#ifndef TABLE_PREDICATES_H
#define TABLE_PREDICATES_H

#include "table/operations.h"

/* The handles that one predicate makes on its way, which are released together. */
typedef struct Steps {
    Queue *queue;
    int op;
    Table *other;            /* a set, or one row for all; else NULL */
    bool swapped;            /* that is the left operand */
    const Table *dictionary; /* the last that was tested, which the next chunk may share */
    Array *answers;          /* for its values */
    void *made[24];
    int count;
} Steps;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the last argument is a type */
#define KEPT(self, Kind) ((Kind **)&(self)->made[(self)->count++])

/* Releases all but the first `count`, and passes the error on. With 0 it ends the steps. */
Error *steps_release(Steps *self, int count, Error *error);

typedef enum Class {
    CLASS_NULL,
    CLASS_NUMBER,
    CLASS_DECIMAL,
    CLASS_TIME,
    CLASS_BYTES,
    CLASS_INTERVAL,
    CLASS_NESTED
} Class;

/* That of its values, under any dictionaries. */
Class predicate_class(const Table *table);

/* Refuses types that cannot be told equal or, if it `orders`, be ordered. */
Error *predicate_check_types(const char *call, bool orders, const Table *a, const Table *b);

/* Whether the values of both can be arrays. */
bool predicate_has_numbers(const Table *a, const Table *b);

Error *predicate_constant(int64_t rows, bool truth, bool is_null, Array **out);

/* Replaces `*table` by its rows' values, in one piece. */
Error *predicate_decode(Steps *self, Table **table);

/* Tests each value of a dictionary once, and looks the rows up among those answers. */
typedef Error *(*Predicate)(Steps *self, Table *column, Array **out);
Error *predicate_through_dictionary(Steps *self, Predicate test, Table *column, Array **out);

/* Tests the chunks of one or two columns one by one, since their text or dictionaries may not fit in one
 * piece. */
typedef Error *(*ChunkTest)(Steps *self, Table *const *chunks, Array **out);
Error *predicate_test_all(Steps *self, ChunkTest test, Table *const *tables, int count, Array **out);

#endif
