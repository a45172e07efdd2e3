/* The hashes that stand for a batch's keys in a key file. A whole key has a fingerprint from each
 * of the job's secrets, and a text has its features. */
#ifndef STEPS_HASHING_H
#define STEPS_HASHING_H

#include "bitsift_features.h"
#include "jobs/adding.h"
#include "steps/task.h"

/* Of the result, only what tells how to hash counts. Dies if the options conflict. */
bitsift_info describe_hashes(const struct job *job);

/* A step's own struct starts with this one. */
struct hasher {
    struct target target;
    struct adding adding;
    bitsift_secret **secrets;
    size_t width; /* the hashes of each key, or 0 if their number varies */
};

/* What is a batch's own. */
struct hashed_batch {
    bitsift_features *features; /* comes first, where comparing.c looks for it */
    struct buffer fingerprints, is_absent, matches, report;
};

/* Fills in the hasher, and gives a dedup's pass that asks the answerer. */
struct pass hashing_pass(struct hasher *hasher, const struct answerer *answerer,
                         const struct job *job, const struct task *task, struct outputs *outputs);

/* For an answerer's `hash`. The second does no more than it takes to count them. */
void find_hashes(struct target *target, const struct records *records, struct hashes *hashes);
void count_hashes(struct target *target, const struct records *records, struct hashes *hashes);

/* After the first: those of all keys in turn. */
const bitsift_hash *list_hashes(const struct hashed_batch *batch);

static inline size_t hashes_of_key(const struct hasher *hasher, const struct hashed_batch *batch,
                                   size_t key) {
    return hasher->width ? hasher->width
                         : bitsift_facts_of_text(batch->features, key).feature_count;
}

#endif
