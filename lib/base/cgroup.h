/* The CPU quota of the process's control groups, of version 1 or 2. */
#ifndef BASE_CGROUP_H
#define BASE_CGROUP_H

/* The least quota of the process's group and the groups above it, rounded up to whole cores, or 0 if none has
 * one. `root` is put before each path: it is "" outside tests. */
long cgroup_cores(const char *root);

#endif
