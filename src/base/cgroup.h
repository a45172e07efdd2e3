/* What Linux's control groups allow the process. */
#ifndef BS_CGROUP_H
#define BS_CGROUP_H

#include <stdint.h>

/* Each field is UINT64_MAX where there is no limit. */
struct bs_limits {
    uint64_t bytes, cores;
};

/* `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
struct bs_limits bs_read_limits(const char *membership, const char *mount);

#endif
