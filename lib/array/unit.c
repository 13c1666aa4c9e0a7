#include "array/unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

static const struct {
    char letter;
    const char *name;
    int64_t nanoseconds;
} ticks[] = {{'D', "days", 86400000000000},
             {'s', "s", 1000000000},
             {'m', "ms", 1000000},
             {'u', "us", 1000},
             {'n', "ns", 1}};

enum { DAYS, SECONDS, MILLISECONDS, TICKS = sizeof ticks / sizeof *ticks };

static const Unit *_Atomic units;

static bool parse(const char *format, Unit *unit) {
    int k = 0;
    if (format[0] != 't' || !format[1] || !format[2])
        return false;
    while (k < TICKS && ticks[k].letter != format[2])
        k++;
    *unit = (Unit){.dtype = IXV_I32, .quantity = QUANTITY_MONTHS, .tick = 1};
    if (k == TICKS)
        return !strcmp(format, "tiM");
    unit->tick = ticks[k].nanoseconds;
    unit->dtype = k == DAYS || (format[1] == 't' && k <= MILLISECONDS) ? IXV_I32 : IXV_I64;
    if (format[1] == 's' && k != DAYS && format[3] == ':') {
        unit->quantity = format[4] ? QUANTITY_ZONED : QUANTITY_NAIVE;
        return true;
    }
    unit->quantity = format[1] == 'd' ? QUANTITY_NAIVE : format[1] == 't' ? QUANTITY_TIME : QUANTITY_DURATION;
    return !format[3] &&
           (format[1] == 'd' ? k == DAYS || k == MILLISECONDS : strchr("tD", format[1]) && k != DAYS);
}

/* Units are never freed, so they are not counted among the library's blocks. */
Error *unit_find(const char *format, const Unit **out) {
    Unit parsed, *made = NULL;
    *out = NULL;
    if (!parse(format, &parsed))
        return NULL;
    for (const Unit *first = units;;) {
        for (*out = first; *out; *out = (*out)->next)
            if (!strcmp((*out)->format, format)) {
                free(made);
                return NULL;
            }
        size_t size = strlen(format) + 1;
        if (!made && !(made = malloc(sizeof *made + size)))
            return error_no_memory();
        parsed.next = first;
        *made = parsed;
        memcpy(made->format, format, size);
        if (atomic_compare_exchange_strong(&units, &first, *out = made))
            return NULL;
    }
}

static int number_of_tick(int64_t tick) {
    int k = 0;
    while (ticks[k].nanoseconds > tick)
        k++;
    return k;
}

Error *unit_derive(const Unit *like, int64_t tick, const Unit **out) {
    char letter = ticks[number_of_tick(lesser(tick, ticks[SECONDS].nanoseconds))].letter;
    Text text = {0};
    if (like)
        text_add(&text, "ts%c:%s", letter,
                 like->quantity == QUANTITY_ZONED ? like->format + strlen("tss:") : "");
    else
        text_add(&text, "tD%c", letter);
    char *format = text_finish(&text);
    Error *error = format ? unit_find(format, out) : error_no_memory();
    memory_free(format);
    return error;
}

Phrase phrase_of_unit(const Unit *unit) {
    if (!unit || unit->quantity == QUANTITY_MONTHS)
        return unit ? (Phrase){"an interval of months"} : (Phrase){"a plain number"};
    if (unit->format[1] == 'd')
        return (Phrase){"a date"};
    static const char *const nouns[] = {"timestamp", "timestamp", "time of day", "duration"},
                             *const zones[] = {" with no zone", " with a zone", "", ""};
    Phrase phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "a %s in %s%s", nouns[unit->quantity],
                   ticks[number_of_tick(unit->tick)].name, zones[unit->quantity]);
    return phrase;
}
