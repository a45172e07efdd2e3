/* A state file that this run made and has put no key in. An error removes it, as it would otherwise
 * hold the next run to options that the message may have told the user to change. */
#ifndef UNDO_H
#define UNDO_H

/* The caller holds the file's lock from now until one of the two below. */
void note_new_file(const char *path);
void keep_new_file(void);
/* Does nothing if there is no such file. Safe in a signal handler and from any thread. */
void remove_new_file(void);

#endif
