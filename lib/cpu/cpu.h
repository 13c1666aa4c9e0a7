/* The CPU back end. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include "device/backend.h"

extern const Backend cpu_backend;

#endif
