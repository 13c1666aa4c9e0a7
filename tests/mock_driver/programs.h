/* Short programs that between them use each family of operations on the mock GPU. */
#ifndef TESTS_MOCK_DRIVER_PROGRAMS_H
#define TESTS_MOCK_DRIVER_PROGRAMS_H

#include "mock_driver/check.h"
#include "mock_driver/mock.h"

typedef struct Program {
    const char *name;
    void (*body)(void);
} Program;

/* The last has no name. */
extern const Program programs[];

/* A program of one kernel. */
void fill_an_array(void);

/* Of the program that runs. */
extern CUstream stream;
extern ixv_queue *queue;

/* Makes `queue`, then runs the body. What it made is left for end_program. */
void start_program(void (*body)(void));

/* Ends any capture, releases every handle, and then destroys any graph. */
void end_program(void);

/* Each release callback that a program gave to the library has run, once. */
void check_that_loans_have_ended(void);

/* If set, it is given the result of each of a program's calls. True means that it has taken the error, and
 * that the call is to be made again. Any other error fails the test. */
extern bool (*after_call)(const char *call, ixv_error *error);

#endif
