/* The limits that control groups, of version 1 or 2, put on this process. */
#pragma once

#include <stdint.h>

/* Each is INT64_MAX if there is none. */
struct fh_cgroup_limits {
    int64_t cores; /* a quota of time, rounded up */
    int64_t memory_bytes;
};

/* The tightest from the process's own group up to the highest that it can see. The files are
 * /proc/self/cgroup and /proc/self/mountinfo. */
struct fh_cgroup_limits fh_read_cgroup_limits(const char *groups_file, const char *mounts_file);
