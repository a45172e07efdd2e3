#include "input/folders.h"

#include "common/paths.h"
#include "common/phrases.h"

#include <errno.h>
#include <stdlib.h>

struct walk {
    struct own_files own;
    struct buffer paths, names; /* of pointers */
    uint64_t hidden_count;
    const char *first_hidden;
    mode_t denied;
};

static size_t count_found(const struct walk *walk) {
    return walk->paths.size / sizeof(char *);
}

static bool is_folder(const char *path) {
    struct stat status;
    return !is_standard_stream(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_at(const struct stat *file, const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 && is_same_inode(&status, file);
}

static mode_t denied_by(const char *folder) {
    struct stat status;
    require(stat(folder, &status) == 0, folder);
    return (status.st_mode & S_IXGRP ? 0 : S_IRWXG) | (status.st_mode & S_IXOTH ? 0 : S_IRWXO);
}

/* Such names are those of .git, .DS_Store and checksums, and a shell's * leaves them out too. */
static void pass_over_hidden(struct walk *walk, const char *folder, const char *name) {
    bool is_worth_a_word =
        strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !strstr(name, ".bitsift-");
    if (is_worth_a_word && walk->hidden_count++ == 0)
        walk->first_hidden = copy_string(path_in(folder, name).text);
}

/* Pointers to the paths. A folder is closed before those in it are opened. */
static struct buffer read_folder(struct walk *walk, const char *folder) {
    struct buffer paths = {0};
    DIR *entries = open_folder(folder);
    for (const struct dirent *entry; (errno = 0, entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            pass_over_hidden(walk, folder, entry->d_name);
        else
            append(&paths, &(char *){copy_string(path_in(folder, entry->d_name).text)},
                   sizeof(char *));
    }
    if (errno)
        die_of_errno(folder);
    let_go(entries);
    return paths;
}

/* The folders that the walk is in, from the innermost on. */
struct descent {
    const char *folder;
    const struct descent *outer;
};

/* Links are followed, as download caches are made of them. */
static void find_files(struct walk *walk, const struct descent *descent) {
    die_if_stopped();
    walk->denied |= denied_by(descent->folder);
    struct buffer entries = read_folder(walk, descent->folder);
    for (size_t i = 0; i < entries.size / sizeof(char *); i++) {
        const char *path = ((char **)entries.bytes)[i];
        struct stat status;
        if (stat(path, &status) < 0)
            die_of_errno(path);
        if (is_at(&status, walk->own.set) || is_at(&status, walk->own.output_directory))
            continue;
        if (S_ISREG(status.st_mode)) {
            append(&walk->paths, &path, sizeof path);
            continue;
        }
        if (!S_ISDIR(status.st_mode))
            die("%s: is no regular file, and so is read only if it is named by itself", path);
        for (const struct descent *each = descent; each; each = each->outer)
            if (is_at(&status, each->folder))
                die("%s: is a link back to %s, so its files would never end", path, each->folder);
        find_files(walk, &(struct descent){path, descent});
    }
    release(entries.bytes);
}

static int compare_paths(const void *one, const void *other) {
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static void add_folder(struct walk *walk, const char *given, bool adds_own_name) {
    struct path folder = format_path("%s", given);
    for (size_t size = strlen(given); size > 1 && given[size - 1] == '/'; size--)
        folder.text[size - 1] = '\0';
    const char *name = last_name(folder.text);
    if (adds_own_name && (strcmp(name, ".") == 0 || strcmp(name, "..") == 0))
        folder = real_path(given);
    size_t name_start = adds_own_name ? (size_t)(last_name(folder.text) - folder.text)
                                      : strlen(path_in(folder.text, "").text);
    size_t first = count_found(walk);
    find_files(walk, &(struct descent){folder.text, NULL});
    if (count_found(walk) == first)
        die("%s: the folder has no files to read", given);
    const char **paths = (const char **)walk->paths.bytes;
    qsort(paths + first, count_found(walk) - first, sizeof *paths, compare_paths);
    for (size_t i = first; i < count_found(walk); i++)
        append(&walk->names, &(const char *){paths[i] + name_start}, sizeof(char *));
}

/* A published corpus has a README beside its files. Spark's _SUCCESS is empty, and does no harm. */
static void refuse_text_among_parquet(const struct lists *lists) {
    size_t parquet = find_parquet_list(lists);
    for (size_t i = 0; parquet < lists->count && i < lists->count; i++)
        if (!syntax_of_list(lists, i).framing_by_name && stat_list(lists->paths[i]).st_size)
            die("%s: is not Parquet, as %s is, and every file in a folder is an input; name only "
                "the files or folders that have the data",
                list_name(lists->paths[i]), lists->paths[parquet]);
}

struct lists lists_in(const char *const *paths, size_t count, struct syntax syntax,
                      struct own_files own) {
    struct walk walk = {.own = own};
    size_t folders = 0;
    mode_t denied_by_sole_folder = 0;
    for (size_t i = 0; i < count; i++)
        folders += is_folder(paths[i]);
    for (size_t i = 0; i < count; i++) {
        if (is_folder(paths[i])) {
            add_folder(&walk, paths[i], folders > 1);
            denied_by_sole_folder = folders == 1 ? denied_by(paths[i]) : 0;
        } else {
            append(&walk.paths, &paths[i], sizeof(char *));
            append(&walk.names, &(const char *){last_name(paths[i])}, sizeof(char *));
        }
    }
    if (walk.hidden_count)
        warning("left out %s, such as %s; a hidden file is read only if it is named "
                "by itself",
                counted(walk.hidden_count, "hidden name").text, walk.first_hidden);
    struct lists lists =
        lists_at((const char *const *)walk.paths.bytes, count_found(&walk), syntax);
    lists.names = (const char *const *)walk.names.bytes;
    lists.denied_by_folders = walk.denied;
    lists.denied_by_sole_folder = denied_by_sole_folder;
    if (folders)
        refuse_text_among_parquet(&lists);
    return lists;
}
