#include "output/output_names.h"

#include <errno.h>
#include <stdlib.h>

/* A corpus may have many thousands of files, so both checks on pairs of them sort. */
struct input {
    const char *path, *name;
    struct stat status;
};

static int compare_names(const void *one, const void *other) {
    const struct input *a = one, *b = other;
    return strcmp(a->name, b->name);
}

static int compare_files(const void *one, const void *other) {
    const struct stat *a = &((const struct input *)one)->status;
    const struct stat *b = &((const struct input *)other)->status;
    if (a->st_dev != b->st_dev)
        return a->st_dev < b->st_dev ? -1 : 1;
    return (a->st_ino > b->st_ino) - (a->st_ino < b->st_ino);
}

static void refuse_equal_names(struct input *inputs, size_t count) {
    qsort(inputs, count, sizeof *inputs, compare_names);
    for (size_t i = 1; i < count; i++)
        if (compare_names(&inputs[i - 1], &inputs[i]) == 0)
            die("%s and %s would have one output, as they have one name; give their folders in "
                "place of the files, or a folder above both, or rename one",
                inputs[i - 1].path, inputs[i].path);
}

/* The inputs are sorted by file. Says whether anything is at the path. */
static bool check_path(const char *path, const struct input *inputs, size_t count) {
    struct input found = {.path = path};
    if (!find_file(path, &found.status))
        return false;
    const struct input *input = bsearch(&found, inputs, count, sizeof *inputs, compare_files);
    if (input)
        die("%s is both an input and an output; name another --output-dir", input->path);
    if (!S_ISREG(found.status.st_mode))
        die("%s: already exists, and is not a regular file", path);
    return true;
}

struct path path_of_output(const struct output_dir_plan *plan, size_t list) {
    return format_path("%s%s", path_in(plan->directory, plan->lists->names[list]).text,
                       plan->text_suffix ? plan->text_suffix : "");
}

void check_output_names(const struct output_dir_plan *plan) {
    const struct lists *lists = plan->lists;

    size_t count = lists->count + plan->seen->count;
    struct input *inputs = resize(NULL, count * sizeof *inputs);
    for (size_t i = 0; i < lists->count; i++) {
        if (!is_named_file(lists, i))
            die("--output-dir names each output after its input, which must be a regular file, "
                "and %s is not",
                list_name(lists->paths[i]));
        inputs[i] = (struct input){lists->paths[i], lists->names[i], stat_list(lists->paths[i])};
    }
    refuse_equal_names(inputs, lists->count);
    for (size_t i = 0; i < plan->seen->count; i++)
        inputs[lists->count + i] =
            (struct input){plan->seen->paths[i], NULL, stat_list(plan->seen->paths[i])};
    qsort(inputs, count, sizeof *inputs, compare_files);
    for (size_t i = 0; i < lists->count; i++) {
        struct path output = path_of_output(plan, i);
        check_path(hidden_path(output.text, DRAFT_SUFFIX).text, inputs, count);
        check_path(hidden_path(output.text, MARKER_SUFFIX).text, inputs, count);
        if (check_path(output.text, inputs, count) && plan->refuses_existing)
            die_of(EEXIST, "%s: already exists; add --force to replace it", output.text);
        if (plan->set && are_one_place(plan->set, output.text))
            die("%s is both the set and an output; give the set another name", plan->set);
        if (plan->dropped && are_one_place(plan->dropped, output.text))
            die("%s is both --dropped and an output; give --dropped another name", plan->dropped);
    }
    release(inputs);
}
