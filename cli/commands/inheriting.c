/* The allowlist is read twice. The first reading fills the new set while nobody waits for it. The
 * second comes with the replacement itself, and shows what other processes have changed since. */
#include "commands/inheriting.h"

#include "common/abilities.h"
#include "common/memory.h"

#include <stdlib.h>

struct inheritance {
    struct target *target;
    struct records given, latest;
    int job_status;
};

static bitsift_status collect_key(void *context, bitsift_key key) {
    struct records *records = context;
    reserve_records(records, records->count + 1);
    memcpy(room_in_key(records, key.size), key.data, key.size);
    extend_key(records, key.size);
    key = finish_key(records);
    keep_record(records, (bitsift_key){0}, key); /* no line holds it */
    return BITSIFT_OK;
}

static struct records no_keys(void) {
    struct records records = {0};
    reserve(&records.rewritten, 0);
    reserve_records(&records, 1);
    return records;
}

static int compare_keys(const void *first, const void *second) {
    const bitsift_key *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return memcmp(a->data, b->data, a->size);
}

/* `known` must be sorted. The keys do not go the way of a list, as they may hold line ends or look
 * like rules. */
static struct failure edit_unless_known(struct target *target, enum verb verb,
                                        const struct records *keys, const struct records *known) {
    enum { AT_ONCE = 4096 }; /* so that no command holds a server up */
    struct records others = no_keys();
    for (size_t i = 0; i < keys->count; i++)
        if (!bsearch(&keys->keys[i], known->keys, known->count, sizeof(bitsift_key), compare_keys))
            collect_key(&others, keys->keys[i]);
    struct answers answers = {.values = allocate_zeroed(others.count + 1)};
    if (others.count && !has_abilities(target->info.structure, BITSIFT_HAS_RATE))
        fail_at(&answers.failure, NULL, "a bitmap has no allowlist");
    while (answers.count < others.count && !has_failed(&answers.failure)) {
        struct question question = {.records = &others,
                                    .count = smaller(others.count, answers.count + AT_ONCE)};
        ask_target(target, verb, &question, &answers);
    }
    return answers.failure;
}

static bitsift_status note_key(void *inheritance, bitsift_key key) {
    return collect_key(&((struct inheritance *)inheritance)->latest, key);
}

static bool catch_up(void *context) {
    struct inheritance *inheritance = context;
    struct target *target = inheritance->target;
    struct records *given = &inheritance->given, *latest = &inheritance->latest;
    qsort(latest->own_keys, latest->count, sizeof(bitsift_key), compare_keys);
    struct failure failure = edit_unless_known(target, VERB_UNALLOW, given, latest);
    if (!has_failed(&failure))
        failure = edit_unless_known(target, VERB_ALLOW, latest, given);
    if (has_failed(&failure)) {
        say("%s: %s", target->name, failure.message);
        say("%s: the keys that you allowed do not all fit the new set; take them off with 'bitsift "
            "allow --remove', or give others with --allow",
            target->name);
    }
    *given = *latest;
    *latest = no_keys();
    inheritance->job_status = failure.job_status;
    return !has_failed(&failure);
}

bool publish_with_allowed_keys(struct target *target, const struct job *job, int *job_status) {
    struct inheritance inheritance = {.target = target, .given = no_keys(), .latest = no_keys()};
    struct heir heir = {note_key, catch_up, &inheritance};
    target->backend->recall(target->name, job, note_key, &inheritance);
    bool is_published = catch_up(&inheritance) && target->backend->publish(target, job, &heir);

    *job_status = inheritance.job_status;
    return is_published;
}
