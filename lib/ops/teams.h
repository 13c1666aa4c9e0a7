/* Runs a fused plan, whose operands are in place, and then what it has spilled. */
#ifndef OPS_TEAMS_H
#define OPS_TEAMS_H

#include "queue/queue.h"

Error *ops_run_teams(Queue *queue, Plan *plan, Pass *pass);

#endif
