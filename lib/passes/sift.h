/* Makes a plan loop over only the rows that a mask keeps, so that its time follows those and not the whole
 * array. The rows are the loop's first axis. */
#ifndef PASSES_SIFT_H
#define PASSES_SIFT_H

#include "ir/plan.h"

/* The tests that skip whole rows, and leave nothing to do for them; or 0 if sifting is not worth a pass. */
uint32_t sift_find_tests(const Plan *plan);

/* Makes a plan that writes a bool for each row: whether it passes those tests. */
void sift_derive_marks(const Plan *plan, uint32_t tests, char *marks, Plan *derived);

/* Makes the loop run over a list of its rows, which has `count` positions of `dtype`, and at least one. */
Error *sift_redirect(Plan *plan, char *rows, int dtype, int64_t count);

#endif
