/* A plan as text for people. */
#ifndef IR_PRINT_H
#define IR_PRINT_H

#include "ir/plan.h"

/* Adds an indented line for the choice, if there was one, and for each step and store. It names no address,
 * so a statement gives the same text in each run. */
void plan_print(const Plan *plan, Choice choice, Text *text);

#endif
