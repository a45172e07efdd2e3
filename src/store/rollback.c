/* Taking a writer back to its last commit. Committed bytes never change, so the set is read again
 * from the file that it has open, and its lock is never let go of. */
#include "store/file.h"

static bool has_changes(const bitsift_set *set) {
    struct bs_section changes = bs_outline_section(set, false);
    return !bs_can_append(set) || bs_has_changed(&changes);
}

static bitsift_status read_again(bitsift_set *set) {
    /* A copy, so that the place of the last commit outlasts a failure. */
    struct bs_decoder log = set->file->log;
    log.position = BS_LOG_START;
    log.sections = log.max_bytes = 0;
    log.keeps_options = true;
    bs_set_empty(set);
    bitsift_status status = bs_decode(&log, set->file->log.position, set);
    if (status < 0) {
        bs_set_empty(set); /* it may hold half a section */
        return status;
    }
    bs_mark_committed(set);
    bs_pass_time_on(set);
    return BITSIFT_OK;
}

bool bitsift_has_uncommitted(const bitsift_set *set) {
    if (!set->file || set->is_read_only)
        return false;
    struct bs_access access;
    bool has_any = bs_begin_read(set, &access) == BITSIFT_OK && has_changes(set);
    bs_end(&access, BITSIFT_OK);
    return has_any;
}

bitsift_status bitsift_rollback(bitsift_set *set) {
    if (!set->file)
        return BITSIFT_ERROR_UNSUPPORTED;
    if (set->is_read_only)
        return BITSIFT_OK;
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status != BITSIFT_ERROR_FORKED && (status < 0 || has_changes(set)))
        status = set->fault = read_again(set);
    return bs_end(&access, status);
}
