#include "output/permissions.h"

#include "input/lists.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char acl_name[] = "system.posix_acl_access";

static bool means_no_acl(int error) {
    return error == ENODATA || error == ENOTSUP;
}

/* In another group than the source's, anyone may have changed from one class to the other. */
static mode_t for_any_group(mode_t mode) {
    mode_t common = mode & mode >> 3 & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

void copy_permissions(const char *path, int fd) {
    struct stat source = stat_list(path);
    mode_t mode = source.st_mode & ACCESSPERMS;
    bool has_group = fchown(fd, (uid_t)-1, source.st_gid) == 0;
    char acl[XATTR_SIZE_MAX];
    ssize_t size = getxattr(path, acl_name, acl, sizeof acl);
    bool has_acl;
    if (size >= 0)
        has_acl = has_group && fsetxattr(fd, acl_name, acl, (size_t)size, 0) == 0;
    else /* The folder may have passed one on. */
        has_acl = means_no_acl(errno) && (fremovexattr(fd, acl_name) == 0 || means_no_acl(errno));
    if (!has_acl)
        mode &= S_IRWXU;
    /* Some file systems have no modes, and only root may give a file away. */
    fchmod(fd, has_group ? mode : for_any_group(mode));
    int ignored = fchown(fd, source.st_uid, (gid_t)-1);
    (void)ignored;
}
