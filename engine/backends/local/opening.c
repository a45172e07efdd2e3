#include "backends/local/opening.h"

#include "backends/set_options.h"
#include "backends/sizing.h"
#include "backends/status.h"
#include "common/clock.h"
#include "common/paths.h"
#include "options/address.h"

#include <errno.h>
#include <unistd.h>

bitsift_info describe_set(const bitsift_set *set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return info;
}

void tell_time(const bitsift_set *set) {
    bitsift_tell_time(set, milliseconds_of_calendar());
}

/* Some skew between the clocks of two machines is not worth a word. */
static void warn_of_late_clock(const bitsift_info *info, const char *path) {
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
    uint64_t now = milliseconds_of_calendar() / 1000;
    if (info->time <= now + MINUTE)
        return;
    uint64_t lead = info->time - now, unit = lead < DAY ? MINUTE : DAY;
    warning("%s: the set's time is at least %s ahead of the clock, so it forgets nothing until "
            "then; set the clock, or make a new set",
            path, age_phrase(lead - lead % unit).text);
}

void require_file_name(const char *path) {
    if (is_standard_stream(path))
        die("a set must be a file, not '-'");
    if (is_callers_output(path))
        die("%s is both the set and the output; write to another file", path);
    if (is_address(path))
        die("%s: this command works only on files; 'bitsift copy' moves a set to or from a server",
            path);
    struct stat file;
    if (stat(path, &file) == 0 && S_ISFIFO(file.st_mode))
        die("%s: a set must be a regular file, and this is a pipe; save the set to a file first",
            path);
}

static void require_memory(bitsift_status status, const bitsift_options *options) {
    if (status == BITSIFT_ERROR_MEMORY)
        die_of(ENOMEM, "not enough memory for a set of %s; lower -n or -m, or raise -p",
               size_phrase(plan_set(options).bytes).text);
}

struct opened_set create_set(const struct job *job, const struct lists *lists, bool will_be_saved) {
    bitsift_options options = options_to_create(job, lists, will_be_saved);
    bitsift_set *set;
    bitsift_status status = bitsift_create(&options, &set);
    require_memory(status, &options);
    require_success(status, "cannot make the set");
    tell_time(hold_set(set));
    return (struct opened_set){.set = set, .info = describe_set(set)};
}

/* The system's own wait could not be cancelled. */
void await_lock(const char *path, bool *has_waited) {
    if (!*has_waited)
        warning("%s: waiting for another process that is writing it", path);
    *has_waited = true;
    nap(0.01);
    die_if_stopped();
}

bitsift_status open_patiently(const char *path, bitsift_options options, bitsift_set **set) {
    options.flags |= BITSIFT_NO_WAIT;
    bitsift_status status;
    for (bool has_waited = false;
         (status = bitsift_open(path, &options, set)) == BITSIFT_ERROR_LOCKED;)
        await_lock(path, &has_waited);
    if (status == BITSIFT_OK)
        hold_set(*set);
    return status;
}

static struct opened_set accept_opened(bitsift_status status, const char *path,
                                       const struct job *job, bitsift_set *set) {
    struct stat file;
    if (status == BITSIFT_ERROR_FORMAT && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size == 0)
        die("%s: the file is empty, and so not a bitsift set; a new set needs a free name", path);
    require_success(status, path);
    tell_time(set);
    bitsift_info info = describe_set(set);
    check_agreement(path, job, &info);
    warn_of_late_clock(&info, path);
    warn_if_overfilled(info, path);
    return (struct opened_set){.set = set, .info = info};
}

static bitsift_options options_to_open(const struct job *job, uint32_t flags) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.flags = flags | (job->set.flags & BITSIFT_OVERFILL);
    options.overlap = job->set.overlap;
    return options;
}

struct opened_set open_set(const char *path, const struct job *job, uint32_t flags) {
    bitsift_set *set;
    require_file_name(path);
    bitsift_status status = open_patiently(path, options_to_open(job, flags), &set);
    return accept_opened(status, path, job, set);
}

struct new_file {
    const char *path; /* NULL unless it is to be removed */
    struct stat as_made;
    bitsift_set *set;
};

/* The lock keeps other writers out, but someone may have renamed another file to this path. */
static void remove_new_file(void *context) {
    struct new_file *file = context;
    struct stat now;
    if (file->path && lstat(file->path, &now) == 0 && is_same_file(&now, &file->as_made))
        unlink(file->path);
    bitsift_free(file->set);
}

void keep_new_file(struct new_file *file) {
    if (file)
        file->path = NULL;
}

/* The file holds the set, so that the lock lasts until the file is removed. */
static struct opened_set open_new(const char *path, const struct job *job,
                                  bitsift_options options) {
    struct new_file *file = hold(allocate_zeroed(sizeof *file), remove_new_file);
    options.flags |= BITSIFT_CREATE | BITSIFT_NO_WAIT;
    bool was_free, has_waited = false;
    bitsift_status status;
    /* Another process may be making the set too, and may fail and remove it. */
    while (was_free = access(path, F_OK) < 0,
           (status = bitsift_open(path, &options, &file->set)) == BITSIFT_ERROR_LOCKED)
        await_lock(path, &has_waited);
    require_memory(status, &options);
    /* Another process may have made the set since the path was seen to be free, and the library
     * does not say. If the set has any keys, it is not this run's to remove. */
    if (status == BITSIFT_OK && was_free) {
        bitsift_info info = describe_set(file->set);
        if (!info.count && !info.allowed && lstat(path, &file->as_made) == 0)
            file->path = path;
    }
    struct opened_set opened = accept_opened(status, path, job, file->set);
    opened.new_file = file;
    return opened;
}

struct opened_set open_or_create_set(const char *path, const struct job *job,
                                     const struct lists *lists) {
    bitsift_set *set;
    require_file_name(path);
    bitsift_status status = open_patiently(path, options_to_open(job, BITSIFT_WRITE), &set);
    if (status == BITSIFT_ERROR_IO && errno == ENOENT)
        return open_new(path, job, options_to_create(job, lists, true));
    return accept_opened(status, path, job, set);
}
