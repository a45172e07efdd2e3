#include "output/shards.h"

#include "output/shard_names.h"

#include <errno.h>
#include <unistd.h>

struct shards {
    struct shard_plan plan;
    shard_judge *judge; /* or NULL */
    void *judge_context;
    size_t finished;

    struct draft *draft; /* NULL between two outputs */
    struct written_shard shard;
};

/* A power cut must not take it away from under a commit, and one that exists may be from a run that
 * was killed before it could sync. */
static void make_folder(const char *path, mode_t mode) {
    require(access(path, F_OK) == 0 || mkdir(path, mode) == 0 || errno == EEXIST, path);
    sync_directory(path_in(path, "..").text);
}

struct shards *open_shards(struct shard_plan plan) {
    check_shard_names(&plan);
    struct path path = format_path("%s/", plan.directory);
    for (const char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        bool is_last = slash[strspn(slash, "/")] == '\0'; /* it mirrors a sole folder */
        make_folder(format_path("%.*s", (int)(slash - path.text), path.text).text,
                    is_last ? 0777 & ~plan.lists->denied_by_sole_folder : 0777);
    }
    require(access(path.text, R_OK | W_OK) == 0, plan.directory);
    struct shards *shards = allocate_zeroed(sizeof *shards);
    shards->plan = plan;
    return shards;
}

void set_shard_judge(struct shards *shards, shard_judge *judge, void *context) {
    shards->judge = judge;
    shards->judge_context = context;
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

static void begin_shard(struct shards *shards, size_t list) {
    const struct lists *lists = shards->plan.lists;
    mirror_folders(shards->plan.directory, lists->paths[list], lists->names[list]);
    struct path output = path_of_shard(&shards->plan, list);
    struct draft_plan plan = {.path = output.text,
                              .suffix = shards->plan.draft_suffix,
                              .threads = shards->plan.threads,
                              .model = lists->paths[list]};
    if (!shards->plan.text_suffix) {
        plan.compression = compression_of_file(lists, list);
        plan.parquet = (struct parquet_inputs){&lists->paths[list], is_parquet_list(lists, list)};
    }
    shards->draft = begin_draft(plan);
    shards->shard = (struct written_shard){.list = list};
}

void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys) {
    if (!shards->draft)
        begin_shard(shards, list);
    shards->shard.keys.has_any |= keys.has_any;
    shards->shard.keys.has_new |= keys.has_new;
    write_draft(shards->draft, bytes, size);
}

void finish_shard(struct shards *shards) {
    shards->shard.digest = finish_draft(shards->draft);
    close_draft(shards->draft,
                !shards->judge || shards->judge(shards->judge_context, &shards->shard));
    shards->draft = NULL;
    shards->finished++;
}

bool are_shards_finished(const struct shards *shards) {
    return shards->finished == shards->plan.lists->count;
}
