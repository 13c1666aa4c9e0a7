/* Turns a recorded fault into an error. */
#ifndef QUEUE_REPORT_H
#define QUEUE_REPORT_H

#include "device/backend.h"

/* Takes the stream's fault, or returns NULL if it has none. The stream's work has passed, but
 * if a graph of its queue's `may_be_replaying` on another stream and has the fault, this waits for the
 * device. */
Error *report_fault(Stream *stream, bool may_be_replaying);

#endif
