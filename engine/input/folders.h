/* Turns the paths that the user gave into lists. A folder stands for the files in it and below. */
#ifndef INPUT_FOLDERS_H
#define INPUT_FOLDERS_H

#include "input/lists.h"

/* What a job writes or looks keys up in. It is no list, even inside a folder. Each may be NULL. */
struct own_files {
    const char *set, *output_directory;
};

/* A folder's files come in the byte order of their paths, and are named by their paths below it. Of
 * several folders, each adds its own name to those. Dies as lists_at does. */
struct lists lists_in(const char *const *paths, size_t count, struct syntax syntax,
                      struct own_files own);

#endif
