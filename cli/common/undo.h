/* Removes the files that must not outlast an error.
 *
 * One is a state file, if this run made it and has committed no key to it. That would otherwise
 * hold the next run to the very options that the error told the user to change. The other is the
 * draft of an output. */
#ifndef COMMON_UNDO_H
#define COMMON_UNDO_H

/* The caller holds the file's lock from when it is noted until it is kept or removed. Removing does
 * nothing if there is no such file, and is safe in a signal handler and from any thread. */
void note_new_file(const char *path);
void keep_new_file(void);
void remove_new_file(void);

void note_draft(const char *path);
void keep_draft(void);
void remove_draft(void);

#endif
