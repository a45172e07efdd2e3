#include "adding.h"

#include "records.h"
#include "sets.h"

#include <string.h>

static const char *kind_phrase(const bitsift_info *info) {
    static const char *const phrases[] = {"valid UTF-8, as the chars funnel needs", "a URL",
                                          "a domain name", "a mail address", "a decimal integer"};
    return phrases[info->keys];
}

static const char *range_phrase(const bitsift_info *info) {
    if (info->structure == BITSIFT_BITMAP)
        return "a bitmap's range of 0 to 2^42 - 1; use a filter (--keys int) in place of --bitmap";
    if (info->structure == BITSIFT_CLASSIC)
        return info->funnel == BITSIFT_FUNNEL_INT ? "the range of a Java int"
                                                  : "the range of a Java long";
    return "the range of 64-bit integers; use --keys text for longer numbers";
}

static void fail_full(struct batch *batch, size_t index, const bitsift_info *info) {
    fail_at_record(batch, index, EXIT_FULL,
                   "the filter is full at %s keys, so the run stops at this line; make one with a "
                   "larger %s or, for a file, add --overfill to go on at a rising error rate",
                   count_phrase(info->capacity).text,
                   info->max_bytes && !(info->flags & BITSIFT_NO_GROW) ? "-m" : "-n");
}

void fail_at_key(struct batch *batch, size_t index, bitsift_status status, bitsift_info info,
                 const char *path) {
    const char *cause = explain_status(status);
    bitsift_key key = batch->keys[index];
    struct phrase quoted = quoted_phrase(key.data, key.size);
    bool has_columns = memchr(key.data, ',', key.size) || memchr(key.data, '\t', key.size);
    if (status == BITSIFT_ERROR_KEY)
        fail_at_record(batch, index, EXIT_ERROR, "%s is not %s; %s", quoted.text,
                       kind_phrase(&info),
                       has_columns ? "-f picks a column, and --split reads several values a line"
                                   : "correct the line, or use --header if it is a heading");
    else if (status == BITSIFT_ERROR_RANGE)
        fail_at_record(batch, index, EXIT_ERROR, "%s is outside %s", quoted.text,
                       range_phrase(&info));
    else if (status == BITSIFT_ERROR_TOO_LARGE)
        fail_at_record(
            batch, index, EXIT_ERROR,
            "%s would take the bitmap past its memory limit, at %s; for scattered values "
            "use a filter (--keys int) in place of --bitmap, or a bitmap with a larger --memory",
            quoted.text, size_phrase(info.bytes).text);
    else if (status == BITSIFT_ERROR_FULL)
        fail_full(batch, index, &info);
    else if (status == BITSIFT_ERROR_ALLOWLIST_FULL)
        fail_at_record(
            batch, index, EXIT_ERROR,
            "the allowlist is at its limit of %s keys or 256 MiB; rebuild the set with a "
            "lower -p, so that it needs fewer",
            count_phrase(BITSIFT_MAX_ALLOWED_KEYS).text);
    else
        fail_at_record(batch, index, EXIT_ERROR, "%s: %s", path ? path : "cannot go on", cause);
}

bool run_on_server(struct batch *batch, size_t first, size_t count, enum remote_verb verb,
                   struct target target, bitsift_info info) {
    struct remote_failure failure =
        remote_run(target.remote, verb, batch->keys + first, count, batch->answers + first);
    if (failure.status == BITSIFT_OK)
        return true;
    if (failure.status == BITSIFT_ERROR_IO)
        fail_at_record(batch, first + failure.index, EXIT_ERROR, "%s: %s", target.name,
                       failure.message);
    else
        fail_at_key(batch, first + failure.index, failure.status, info, target.name);
    /* Later keys that the server did record must still be printed, or they never would be. */
    if (verb == REMOTE_ADD)
        batch->count = first + count;
    return false;
}

static void hash_keys(void *context, struct batch *batch) {
    const struct adding *adding = context;
    size_t done;
    bitsift_status status =
        bitsift_hash_batch(adding->target.set, batch->keys, batch->count, batch->hashes, &done);
    if (status < 0)
        fail_at_key(batch, done, status, adding->before, adding->target.name);
}

static void watch_for_overfill(struct adding *adding) {
    bitsift_info info = describe_target(adding->target);
    adding->watches_for_overfill = !info.is_overfilled;
    if (info.is_overfilled)
        warning("the filter is past its capacity of %s keys; from here on, false positives are "
                "more common than %s",
                count_phrase(info.capacity).text, rate_phrase(info.error_rate).text);
}

static void collect_new_values(const struct adding *adding, struct batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        batch->hashes[count] = batch->hashes[i];
        count += batch->answers[i];
    }
    require_success(bitsift_add_hash_batch(adding->new_values, batch->hashes, count, NULL, NULL),
                    "cannot sort");
}

/* Takes the outcome of adding the hashes from `first` to `end`, which stopped after `done`. A
 * filter with stages of two seeds, as one can become in mid-batch, needs the keys for the rest. */
static bool finish_adding(struct target target, struct batch *batch, bitsift_status status,
                          size_t first, size_t done, size_t end) {
    if (status == BITSIFT_ERROR_UNSUPPORTED) {
        first += done;
        status = bitsift_add_batch(target.set, batch->keys + first, end - first,
                                   batch->answers + first, &done);
    }
    if (status < 0)
        fail_at_key(batch, first + done, status, describe_set(target.set), target.name);
    return status >= 0;
}

static bool add_some(const struct adding *adding, struct batch *batch, size_t first, size_t count) {
    struct target target = adding->target;
    if (target.remote)
        return run_on_server(batch, first, count, REMOTE_ADD, target, adding->before);
    size_t done;
    bitsift_status status = bitsift_add_hash_batch(target.set, batch->hashes + first, count,
                                                   batch->answers + first, &done);
    return finish_adding(target, batch, status, first, done, first + count);
}

static void add_in_relay(const struct adding *adding, struct batch *batch) {
    size_t done;
    bitsift_status status = bitsift_relay_add(adding->relay, batch->hashes, batch->count,
                                              batch->answers, &done, hand_over, batch);
    finish_adding(adding->target, batch, status, 0, done, batch->count);
}

static void add_keys(void *context, struct batch *batch) {
    struct adding *adding = context;
    warn_of_keys(&adding->cautions, batch, adding->target.name, adding->before.keys);
    /* The rest need each batch's outcome before the next may start. */
    if (adding->relay && adding->limit == UINT64_MAX && !adding->new_values &&
        !adding->watches_for_overfill) {
        add_in_relay(adding, batch);
        return;
    }
    size_t at = 0;
    /* Never more keys at once than may still be new, so that none past the limit is recorded. */
    for (size_t count; at < batch->count && adding->limit; at += count) {
        count = batch->count - at < adding->limit ? batch->count - at : adding->limit;
        if (!add_some(adding, batch, at, count))
            break;
        if (adding->limit != UINT64_MAX)
            adding->limit -= count_byte((char *)batch->answers + at, count, 1);
    }
    if (!adding->limit) {
        batch->count = at;
        batch->is_last = true;
        batch->failure.exit_status = 0; /* a bad line past the limit does not matter */
    }
    if (adding->new_values)
        collect_new_values(adding, batch);
    if (adding->watches_for_overfill)
        watch_for_overfill(adding);
}

struct job adding_job(struct adding *adding, struct target target,
                      const struct arguments *arguments) {
    *adding = (struct adding){
        .target = target, .before = describe_target(target), .limit = arguments->limit};
    adding->watches_for_overfill = GIVEN(arguments, OVERFILL) && !adding->before.is_overfilled &&
                                   adding->before.structure != BITSIFT_BITMAP;
    return (struct job){.context = adding,
                        .prepare = target.set ? hash_keys : NULL,
                        .apply = add_keys,
                        .threads = threads_for(target, arguments),
                        .skipping.kind = adding->before.keys,
                        .selected_answer = 1};
}

struct totals run_adding(const struct job *job, const struct lists *lists) {
    struct adding *adding = job->context;
    if (adding->target.set)
        require_success(bitsift_relay_create(adding->target.set, &adding->relay), "cannot start");
    struct totals totals = run_pipeline(job, lists);
    bitsift_relay_free(adding->relay);
    return totals;
}

void report_adding(const struct adding *adding, const struct job *job, struct totals totals) {
    bitsift_info info = describe_target(adding->target);
    uint64_t new_keys = job->selected_answer ? totals.selected : totals.keys - totals.selected;
    say("%s lines, %s new, %s seen before, in %.2f s", count_phrase(totals.keys).text,
        count_phrase(new_keys).text, count_phrase(totals.keys - new_keys).text, totals.seconds);
    if (info.structure == BITSIFT_BITMAP)
        say("a bitmap of %s bytes with %s values", count_phrase(info.bytes).text,
            count_phrase(info.count).text);
    else
        say("a filter of %s bytes in %u stage%s with %s%s of %s keys, at a rate %s %s",
            count_phrase(info.bytes).text, info.stages, info.stages == 1 ? "" : "s",
            info.is_count_estimated ? "an estimated " : "", count_phrase(info.count).text,
            count_phrase(info.capacity).text, info.is_overfilled ? "above" : "of at most",
            rate_phrase(info.error_rate).text);
}
