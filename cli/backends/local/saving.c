#include "backends/local/saving.h"

#include "backends/local/opening.h"
#include "backends/status.h"

#include <sys/stat.h>
#include <unistd.h>

void commit_set(bitsift_set *set, const char *path) {
    bitsift_status status = bitsift_commit(set);
    if (status < 0)
        die("%s: cannot save: %s", path, explain_status(status));
}

bool holds_a_set(const char *path) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.max_bytes = 1; /* so that nothing is loaded */
    bitsift_status status = bitsift_open(path, &options, &set);
    bitsift_free(set);
    return status != BITSIFT_ERROR_FORMAT && status != BITSIFT_ERROR_IO;
}

void check_can_save(const char *path, bool may_replace) {
    struct stat status;
    require_file_name(path);
    if (stat(path, &status) < 0)
        return;
    if (!S_ISREG(status.st_mode))
        die("%s: a set must be a regular file", path);
    if (may_replace)
        return;
    if (access(path, R_OK) < 0)
        require_success(BITSIFT_ERROR_IO, path);
    /* Such a file is most likely one of the user's lists, so --force would be bad advice. */
    if (status.st_size && !holds_a_set(path))
        die("%s: already exists and is not a bitsift set; the set to write needs a name of its "
            "own, so check the order of the arguments",
            path);
    require_success(BITSIFT_ERROR_EXISTS, path);
}

void save_set(const bitsift_set *set, const char *path, bool may_replace) {
    uint32_t flags = may_replace ? BITSIFT_REPLACE : 0;
    bitsift_status status = bitsift_save_file(set, path, flags | BITSIFT_NO_WAIT);
    if (status == BITSIFT_ERROR_LOCKED) {
        announce_wait(path);
        status = bitsift_save_file(set, path, flags);
    }
    require_success(status, path);
}
