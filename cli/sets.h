/* Making, opening and saving sets as the command line asks. Each call dies on failure, with a
 * message that gives the cause and the way out. */
#ifndef SETS_H
#define SETS_H

#include "arguments.h"
#include "quantities.h"
#include "survey.h"

bitsift_info plan_set(const bitsift_options *options);
/* Without -n, these two take the size from the lists. */
bitsift_options options_to_create(const struct arguments *arguments, const struct lists *lists,
                                  bool will_be_saved);
bitsift_set *create_set(const struct arguments *arguments, const struct lists *lists,
                        bool will_be_saved);
/* With BITSIFT_WRITE, waits for another writer and says so. */
bitsift_set *open_set(const char *path, const struct arguments *arguments, uint32_t flags);
/* A set that this makes is noted in undo.h. */
bitsift_set *open_or_create_set(const char *path, const struct arguments *arguments,
                                const struct lists *lists);
void commit_set(bitsift_set *set, const char *path);
/* Even one that is damaged, or from a later version. */
bool holds_a_set(const char *path);
/* Before any work is done: dies if the path is taken and --force was not given. */
void check_can_save(const char *path, const struct arguments *arguments);
void save_set(const bitsift_set *set, const char *path, const struct arguments *arguments);

bitsift_info describe_set(const bitsift_set *set);
void warn_if_overfilled(bitsift_info info, const char *path);
void check_agreement(const char *path, const struct arguments *arguments,
                     const bitsift_info *saved);
void require_file_name(const char *path);
/* The only conflict of options that the tool leaves to the library to find. */
_Noreturn void refuse_funnel(void);
/* The cause of a failure. Call it before anything can change errno. */
const char *explain_status(bitsift_status status);
void require_success(bitsift_status status, const char *path);

#endif
