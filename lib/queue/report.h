/* Turns a recorded fault into an error. */
#ifndef QUEUE_REPORT_H
#define QUEUE_REPORT_H

#include "plan/backend.h"

/* Takes the stream's fault, or returns NULL if it has none. The stream's work has passed. */
Error *report_fault(Stream *stream);

#endif
