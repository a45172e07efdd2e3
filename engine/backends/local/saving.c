#include "backends/local/saving.h"

#include "backends/local/opening.h"
#include "backends/status.h"
#include "common/memory.h"
#include "common/paths.h"
#include "options/address.h"
#include "records/history.h"

#include <errno.h>
#include <sys/stat.h>

void commit_set(bitsift_set *set, const char *path) {
    bitsift_status status = bitsift_commit(set);
    if (status < 0)
        die_of(system_error_of(status), "%s: cannot save: %s", path, explain_status(status));
}

bool holds_a_set(const char *path) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.max_bytes = 1; /* so that nothing is loaded */
    bitsift_status status = bitsift_open(path, &options, &set);
    if (status == BITSIFT_ERROR_IO)
        require_success(status, path);
    bitsift_free(set);
    return status != BITSIFT_ERROR_FORMAT;
}

void check_can_save(const char *path, bool may_replace) {
    struct stat status;
    require_file_name(path);
    if (stat(path, &status) < 0) {
        require_success(errno == ENOENT ? BITSIFT_OK : BITSIFT_ERROR_IO, path);
        return;
    }
    if (!S_ISREG(status.st_mode))
        die("%s: a set must be a regular file", path);
    if (status.st_size && !holds_a_set(path))
        die("%s: already exists and is not a bitsift set; the set to write needs a name of its "
            "own, so check the order of the arguments",
            path);
    if (!may_replace)
        require_success(BITSIFT_ERROR_EXISTS, path);
}

struct buffer note_of(bitsift_set *set, const char *name, const char *path) {
    struct buffer value = {0};
    require_success(bitsift_get_note(set, name, NULL, 0, &value.size), path);
    reserve(&value, value.size);
    bitsift_get_note(set, name, value.bytes, value.size, &value.size);
    return value;
}

static bool is_unreadable(bitsift_status status) {
    return status == BITSIFT_ERROR_DAMAGED || status == BITSIFT_ERROR_NEWER;
}

struct old_set recall_saved_set(const char *path, const struct job *job, key_visitor *visit,
                                void *context) {
    check_can_save(path, GIVEN(job, FORCE));
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.flags = BITSIFT_SHARED;
    bitsift_set *set;
    bitsift_status status = bitsift_open(path, &options, &set);
    if (status == BITSIFT_ERROR_FORMAT || (status == BITSIFT_ERROR_IO && errno == ENOENT))
        return (struct old_set){0};
    if (is_unreadable(status))
        return (struct old_set){.damage = bitsift_status_text(status)};
    require_success(status, path);
    struct old_set old = {.info = describe_set(hold_set(set))};
    if (visit)
        require_success(bitsift_list_allowed_by_user(set, visit, context), path);
    else
        old.history = note_of(set, HISTORY_NOTE, path);
    let_go(set);
    return old;
}

static bool is_regular_file(const char *name) {
    struct stat status;
    return !is_standard_stream(name) && !is_address(name) && stat(name, &status) == 0 &&
           S_ISREG(status.st_mode);
}

bitsift_status derive_file(const bitsift_set *set, const char *path, bool may_replace,
                           bitsift_exporter *write_set, const char *const *sources, size_t count) {
    const char **files = allocate_zeroed((count + 1) * sizeof *files);
    size_t file_count = 0;
    for (size_t i = 0; i < count; i++)
        if (is_regular_file(sources[i]))
            files[file_count++] = sources[i];
    uint32_t flags = BITSIFT_NO_WAIT | (may_replace ? BITSIFT_REPLACE : 0);
    bitsift_status status;
    for (bool has_waited = false;
         (status = bitsift_derive_file(set, path, flags, write_set, files, file_count)) ==
         BITSIFT_ERROR_LOCKED;)
        await_lock(path, &has_waited);
    return status;
}

static bool replace_set(bitsift_set *old, const bitsift_set *set, const char *path,
                        const char *source, const struct heir *heir) {
    require_success(bitsift_list_allowed_by_user(old, heir->visit, heir->context), path);
    if (heir->settle && !heir->settle(heir->context))
        return false;
    disown(old);
    require_success(bitsift_replace_file(old, set, &source, source && is_regular_file(source)),
                    path);
    return true;
}

bool save_set(const bitsift_set *set, const char *path, bool may_replace, const char *source,
              const struct heir *heir) {
    bool inherits = may_replace && heir;
    bitsift_status status;
    do {
        if (inherits) {
            bitsift_options options = BITSIFT_OPTIONS_INIT;
            bitsift_set *old;
            options.flags = BITSIFT_WRITE;
            status = open_patiently(path, options, &old);
            if (status == BITSIFT_OK)
                return replace_set(old, set, path, source, heir);
            /* A file that appears meanwhile has an allowlist too. One that is damaged has none. */
            may_replace = status != BITSIFT_ERROR_IO || errno != ENOENT;
            if (may_replace && !is_unreadable(status) && status != BITSIFT_ERROR_FORMAT)
                require_success(status, path);
        }
        status = derive_file(set, path, may_replace, NULL, &source, source != NULL);
    } while (inherits && status == BITSIFT_ERROR_EXISTS);
    require_success(status, path);
    return true;
}
