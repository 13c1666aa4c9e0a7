/* What the integers of dates, times and durations count. */
#ifndef ARRAY_UNIT_H
#define ARRAY_UNIT_H

#include "array/array.h"

typedef enum Quantity {
    QUANTITY_NAIVE, /* a date, or a timestamp with no zone */
    QUANTITY_ZONED, /* a timestamp with one, which counts from the epoch in UTC whatever that is */
    QUANTITY_TIME,  /* of day */
    QUANTITY_DURATION,
    QUANTITY_MONTHS,
} Quantity;

/* There is one for each format, and it lives as long as the process. */
struct Unit {
    const Unit *next;
    Quantity quantity;
    int dtype;
    int64_t tick;  /* in nanoseconds, or 1 for months */
    char format[]; /* Arrow's */
};

/* Gives NULL for a format that is none of those. */
Error *unit_find(const char *format, const Unit **out);

/* The timestamp with the zone of `like`, or else the duration, that has this tick, or seconds if it is
 * longer. */
Error *unit_derive(const Unit *like, int64_t tick, const Unit **out);

/* Such as "a timestamp in ms with a zone". NULL is "a plain number". */
Phrase phrase_of_unit(const Unit *unit);
#define UNIT_TEXT(unit) (phrase_of_unit(unit).text)

/* Whether it is a length of time, rather than a point. */
static inline bool unit_is_length(const Unit *unit) {
    return unit->quantity >= QUANTITY_DURATION;
}

#endif
