#include "jobs/contested.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/phrases.h"

#include <poll.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, LINES_AT_ONCE = 2048, LONGEST_NAP_MILLISECONDS = 200 };

/* In the buffer, it is followed by the line and then by the key, unless that is the line. */
struct entry {
    size_t line_size, key_size;
    bool is_own_key;
};

static void put_aside(struct contested *contested, bitsift_key line, bitsift_key key) {
    struct entry entry = {line.size, key.size, key.data == line.data && key.size == line.size};
    append(&contested->lines, &entry, sizeof entry);
    append(&contested->lines, line.data, line.size);
    if (!entry.is_own_key)
        append(&contested->lines, key.data, key.size);
    contested->count++;
}

void put_contested_aside(struct contested *contested, const struct records *records,
                         struct answers *answers) {
    uint8_t *end = answers->values + answers->count;
    for (uint8_t *at = answers->values; (at = memchr(at, CONTESTED, (size_t)(end - at)));) {
        size_t key = (size_t)(at - answers->values);
        if (contested)
            put_aside(contested, records->spans[record_of_key(records, key)], records->keys[key]);
        *at = 0;
    }
}

static const char *read_entry(const char *at, bitsift_key *line, bitsift_key *key) {
    struct entry entry;
    memcpy(&entry, at, sizeof entry);
    *line = (bitsift_key){at + sizeof entry, entry.line_size};
    *key = entry.is_own_key ? *line : (bitsift_key){end_of(*line), entry.key_size};
    return end_of(*key);
}

static void print_those_now_new(struct contested *contested, const struct records *records) {
    uint8_t values[LINES_AT_ONCE];
    struct answers answers = {.values = values};
    contested->answer(contested->context,
                      &(struct question){.records = records, .count = records->count}, &answers);
    if (has_failed(&answers.failure)) {
        say("%s", answers.failure.message);
        die_with(answers.failure.job_status);
    }
    struct buffer output = {0};
    for (size_t i = 0; i < answers.count; i++) {
        if (values[i] != 1)
            continue;
        append(&output, records->spans[i].data, records->spans[i].size);
        append(&output, &contested->terminator, 1);
        contested->printed++;
    }
    write_output(contested->output, output.bytes, output.size);
    release(output.bytes);
}

static void ask_again(struct contested *contested) {
    struct buffer lines = contested->lines;
    contested->lines = (struct buffer){0};
    contested->count = 0;
    for (size_t at = 0; at < lines.size;) {
        bitsift_key spans[LINES_AT_ONCE], keys[LINES_AT_ONCE];
        struct records records = {.spans = spans, .keys = keys};
        for (; at < lines.size && records.count < LINES_AT_ONCE; records.count++)
            at =
                (size_t)(read_entry(lines.bytes + at, &spans[records.count], &keys[records.count]) -
                         lines.bytes);
        count_keys(&records);
        print_those_now_new(contested, &records);
    }
    release(lines.bytes);
}

/* A claim that outlasts the wait is that of a run which was heard from meanwhile. That run may be
 * stuck until this one ends, as when one program reads their outputs in turn. Its lines are not in
 * the state until it has printed them, so they are safe with it. */
static void await_at_most(struct contested *contested, size_t most_bytes) {
    double deadline = seconds_now() + contested->target->patience_seconds;
    for (int nap = 1; contested->lines.size > most_bytes && !must_stop();
         nap = (int)smaller(2 * (uint64_t)nap, LONGEST_NAP_MILLISECONDS)) {
        /* The other run may be waiting for this one in the same way. */
        if (!has_unread_output(contested->output)) {
            sync_output(contested->output);
            commit_target(contested->target);
        }
        poll(NULL, 0, nap);
        bool is_last_try = seconds_now() > deadline;
        ask_again(contested);
        if (is_last_try && contested->lines.size > most_bytes) {
            warning("%s: left %s to another run, which is waiting for its reader",
                    contested->target->name, counted(contested->count, "line").text);
            contested->lines.size = contested->count = 0;
        }
    }
}

bool revisit_contested(struct contested *contested) {
    if (!contested->count)
        return true;
    ask_again(contested);
    await_at_most(contested, MOST_BYTES);
    return false;
}

void await_contested(struct contested *contested) {
    await_at_most(contested, 0);
}
