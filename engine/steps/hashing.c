#include "steps/hashing.h"

#include "backends/set_options.h"
#include "backends/status.h"

bitsift_info describe_hashes(const struct job *job) {
    bitsift_options options = job->set;
    options.max_bytes = 0;
    bitsift_info info = plan_set(&options);
    /* Every hash is kept whole, so nothing has to make up for false positives. */
    info.flags &= ~(uint32_t)BITSIFT_COMPACT_RUNS;
    return info;
}

static void free_secret(void *secret) {
    bitsift_secret_free(secret);
}

struct pass hashing_pass(struct hasher *hasher, const struct answerer *answerer,
                         const struct job *job, const struct task *task, struct outputs *outputs) {
    size_t count = task->secrets.size / BITSIFT_SECRET_BYTES;
    hasher->target = (struct target){.answerer = answerer, .info = describe_hashes(job)};
    hasher->width =
        bitsift_compares_texts(&hasher->target.info) ? hasher->target.info.bands : count;
    hasher->secrets = resize(NULL, count * sizeof(bitsift_secret *));
    for (size_t i = 0; i < count; i++) {
        const char *bytes = (const char *)task->secrets.data + i * BITSIFT_SECRET_BYTES;
        hasher->secrets[i] = hold(bitsift_secret_create(bytes), free_secret);
        die_if_out_of_memory(!hasher->secrets[i]);
    }
    struct pass pass = adding_pass(&hasher->adding, &hasher->target, job, VERB_ADD_IF_NEW);
    hasher->adding.output = &outputs->kept;
    pass.takes_any_name = true;
    return pass;
}

static void free_hashed_batch(void *own) {
    struct hashed_batch *batch = own;
    bitsift_features_free(batch->features);
    release(batch->fingerprints.bytes);
    release(batch->is_absent.bytes);
    release(batch->matches.bytes);
    release(batch->report.bytes);
    release(batch);
}

static struct hashed_batch *begin_hashing(const struct records *records, struct hashes *hashes) {
    if (!hashes->own)
        hashes->own = hold(allocate_zeroed(sizeof(struct hashed_batch)), free_hashed_batch);
    hashes->count = records->key_count;
    return hashes->own;
}

void find_hashes(struct target *target, const struct records *records, struct hashes *hashes) {
    const struct hasher *hasher = (struct hasher *)target;
    const bitsift_info *info = &target->info;
    struct hashed_batch *batch = begin_hashing(records, hashes);
    if (bitsift_compares_texts(info)) {
        die_if_out_of_memory(
            bitsift_find_features(info, records->keys, records->key_count, &batch->features) < 0);
        return;
    }
    reserve(&batch->fingerprints, records->key_count * hasher->width * sizeof(bitsift_hash));
    bitsift_hash *fingerprints = (bitsift_hash *)batch->fingerprints.bytes;
    for (size_t secret = 0; secret < hasher->width; secret++) {
        bitsift_status status = bitsift_fingerprint(hasher->secrets[secret], info, records->keys,
                                                    hashes->count, hashes->values, &hashes->count);
        if (status < 0)
            fail_at_key(&hashes->failure, records, hashes->count, status, info, NULL);
        for (size_t key = 0; key < hashes->count; key++)
            fingerprints[key * hasher->width + secret] = hashes->values[key];
    }
}

void count_hashes(struct target *target, const struct records *records, struct hashes *hashes) {
    if (((struct hasher *)target)->width)
        begin_hashing(records, hashes);
    else
        find_hashes(target, records, hashes);
}

const bitsift_hash *list_hashes(const struct hashed_batch *batch) {
    size_t count;
    return batch->features ? bitsift_list_features(batch->features, &count)
                           : (const bitsift_hash *)batch->fingerprints.bytes;
}
