#include "output/output_dir.h"

#include "output/output_names.h"

#include <errno.h>
#include <unistd.h>

struct output_dir {
    struct output_dir_plan plan;
    output_judge *judge; /* or NULL */
    void *judge_context;
    size_t finished;

    struct draft *draft; /* NULL between two outputs */
    struct written_output written;
};

/* A power cut must not take it away from under a commit, and one that exists may be from a run that
 * was killed before it could sync. */
static void make_folder(const char *path, mode_t mode) {
    require(access(path, F_OK) == 0 || mkdir(path, mode) == 0 || errno == EEXIST, path);
    sync_directory(path_in(path, "..").text);
}

struct output_dir *open_output_dir(struct output_dir_plan plan) {
    check_output_names(&plan);
    struct path path = format_path("%s/", plan.directory);
    for (const char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        bool is_last = slash[strspn(slash, "/")] == '\0'; /* it mirrors a sole folder */
        make_folder(format_path("%.*s", (int)(slash - path.text), path.text).text,
                    is_last ? 0777 & ~plan.lists->denied_by_sole_folder : 0777);
    }
    require(access(path.text, R_OK | W_OK) == 0, plan.directory);
    struct output_dir *output_dir = allocate_zeroed(sizeof *output_dir);
    output_dir->plan = plan;
    return output_dir;
}

void set_output_judge(struct output_dir *output_dir, output_judge *judge, void *context) {
    output_dir->judge = judge;
    output_dir->judge_context = context;
}

/* A folder that keeps others away from its files must do so for their outputs too. */
static void mirror_folders(const char *directory, const char *input, const char *name) {
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        struct path model = format_path("%.*s", (int)(slash - input), input);
        struct stat status;
        require(stat(model.text, &status) == 0, model.text);
        make_folder(path_in(directory, model.text + (name - input)).text,
                    (status.st_mode & 0777) | 0700);
    }
}

static void begin_output_of_list(struct output_dir *output_dir, size_t list) {
    const struct lists *lists = output_dir->plan.lists;
    mirror_folders(output_dir->plan.directory, lists->paths[list], lists->names[list]);
    struct path output = path_of_output(&output_dir->plan, list);
    struct draft_plan plan = {.path = output.text,
                              .suffix = output_dir->plan.draft_suffix,
                              .threads = output_dir->plan.threads,
                              .model = lists->paths[list]};
    if (!output_dir->plan.text_suffix) {
        plan.compression = compression_of_file(lists, list);
        plan.parquet = (struct parquet_inputs){&lists->paths[list], is_parquet_list(lists, list)};
    }
    output_dir->draft = begin_draft(plan);
    output_dir->written = (struct written_output){.list = list};
}

void write_output_of_list(struct output_dir *output_dir, size_t list, const char *bytes,
                          size_t size, struct keys_of_list keys) {
    if (!output_dir->draft)
        begin_output_of_list(output_dir, list);
    output_dir->written.keys.has_any |= keys.has_any;
    output_dir->written.keys.has_new |= keys.has_new;
    write_draft(output_dir->draft, bytes, size);
}

void finish_output_of_list(struct output_dir *output_dir) {
    output_dir->written.digest = finish_draft(output_dir->draft);
    close_draft(output_dir->draft,
                !output_dir->judge ||
                    output_dir->judge(output_dir->judge_context, &output_dir->written));
    output_dir->draft = NULL;
    output_dir->finished++;
}

bool has_every_output(const struct output_dir *output_dir) {
    return output_dir->finished == output_dir->plan.lists->count;
}
