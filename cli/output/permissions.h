/* Who may read a file that was made from another. */
#ifndef OUTPUT_PERMISSIONS_H
#define OUTPUT_PERMISSIONS_H

/* Gives a file that is still private the mode, the access control list, the group and the owner of
 * the list at `path`. Where the system does not allow one of them, fewer people get access, and
 * never more. Dies if the list has gone. */
void copy_permissions(const char *path, int fd);

#endif
