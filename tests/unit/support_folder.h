/* A temporary folder for each test of a suite. */
#ifndef TESTS_SUPPORT_FOLDER_H
#define TESTS_SUPPORT_FOLDER_H

extern char root[];

/* For the suite's .init and .fini. */
void make_root(void);
void remove_root(void);

/* The path of a name in the folder. It belongs to the case. */
const char *path_of(const char *name);

#endif
