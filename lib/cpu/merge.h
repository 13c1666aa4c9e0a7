/* A stable merge sort by a functor. */
#ifndef CPU_MERGE_H
#define CPU_MERGE_H

#include "cpu/faults.h"
#include "device/backend.h"

Error *merge_sort(const MergeSort *sort, Faults *faults);

#endif
