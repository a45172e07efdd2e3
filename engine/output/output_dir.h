/* The outputs of --output-dir: one file for each list, with its name, its compression and its
 * permissions. Each is a draft until it is whole. Each call dies on failure. */
#ifndef OUTPUT_OUTPUT_DIR_H
#define OUTPUT_OUTPUT_DIR_H

#include "input/lists.h"
#include "output/draft.h"

struct output_dir_plan {
    const struct lists *lists; /* some may still be dropped before the first output is written */
    const char *directory;
    /* No output may take the place of one of these. The two paths may be NULL. */
    const struct lists *seen;
    const char *set, *dropped;
    const char
        *text_suffix; /* unless NULL, each output is plain text, and has this after its name */
    const char *draft_suffix; /* as in struct draft_plan */
    bool refuses_existing;
    unsigned threads;
};

struct output_dir;

/* Checks every name, and then makes the directory. */
struct output_dir *open_output_dir(struct output_dir_plan plan);

/* What a list, or a piece of it, had. */
struct keys_of_list {
    bool has_any, has_new;
};

/* An output that is whole, and still has its hidden name. */
struct written_output {
    size_t list;
    struct keys_of_list keys;
    struct digest digest;
};

/* Says whether it is to take its name. If not, the file that has the name stays. */
typedef bool output_judge(void *context, const struct written_output *written);
void set_output_judge(struct output_dir *output_dir, output_judge *judge, void *context);

/* These two are for one list after another. */
void write_output_of_list(struct output_dir *output_dir, size_t list, const char *bytes,
                          size_t size, struct keys_of_list keys);
/* When this returns, the output is on the disk. */
void finish_output_of_list(struct output_dir *output_dir);

/* Whether each list has its output. */
bool has_every_output(const struct output_dir *output_dir);

#endif
