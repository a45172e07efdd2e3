/* Removes a state file after an error, if this run made it and has committed no key to it. The file
 * would otherwise hold the next run to the very options that the error told the user to change. */
#ifndef COMMON_UNDO_H
#define COMMON_UNDO_H

/* The caller holds the file's lock from now until one of the two below. */
void note_new_file(const char *path);
void keep_new_file(void);
/* Does nothing if there is no such file. Safe in a signal handler and from any thread. */
void remove_new_file(void);

#endif
