/* The back end's find_leaders. */
#ifndef CPU_LEADERS_H
#define CPU_LEADERS_H

#include "device/backend.h"

Error *cpu_find_leaders(Stream *stream, const Leaders *job);

#endif
