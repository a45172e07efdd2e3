#include "backends/exact/batch_keys.h"

#include "backends/status.h"
#include "bitsift_text.h"
#include "common/memory.h"

struct bundle {
    struct batch_keys *keys;
    const bitsift_key *forms;
    size_t first, count;
};

/* A form that is the start of its key stays in the text, where it need not be copied. Any other is
 * appended to `written_forms`, and has no data yet, as that buffer may still move. */
static void keep_bundle(void *context) {
    const struct bundle *bundle = context;
    struct batch_keys *keys = bundle->keys;
    const bitsift_key *forms = bundle->forms;
    size_t first = bundle->first, count = bundle->count;
    bitsift_key *kept = (bitsift_key *)keys->own_forms.bytes + first;
    for (size_t i = 0; i < count; i++) {
        bitsift_key form = forms[i], key = keys->forms[first + i];
        bool is_in_key = form.data == key.data ||
                         (form.size <= key.size && memcmp(form.data, key.data, form.size) == 0);
        kept[i] = (bitsift_key){is_in_key ? key.data : NULL, form.size};
        if (!is_in_key)
            append(&keys->written_forms, form.data, form.size);
    }
}

static void keep_forms(void *keys, size_t first, const bitsift_key *forms, size_t count) {
    attempt(keep_bundle, &(struct bundle){keys, forms, first, count});
}

static void find_normal_forms(const bitsift_info *info, const struct records *records,
                              struct batch_keys *keys, struct failure *failure) {
    reserve(&keys->own_forms, records->key_count * sizeof(bitsift_key));
    keys->written_forms.size = 0;
    bitsift_status status = bitsift_visit_normal_forms(info, records->keys, records->key_count,
                                                       keep_forms, keys, &keys->count);
    die_if_failed();
    if (status < 0)
        fail_at_key(failure, records, keys->count, status, info, NULL);
    bitsift_key *forms = (bitsift_key *)keys->own_forms.bytes;
    keys->forms = forms;
    if (keys->written_forms.size == 0)
        return;
    const char *written = keys->written_forms.bytes;
    for (size_t i = 0; i < keys->count; i++) {
        if (forms[i].data)
            continue;
        forms[i].data = written;
        written += forms[i].size;
    }
}

/* Each part has room in `order` for all the keys, of which it touches only its share. */
static void share_out(struct batch_keys *keys, const bitsift_hash *hashes, size_t part_count) {
    size_t count = keys->count;
    reserve(&keys->order, part_count * count * sizeof(uint32_t));
    uint32_t *order = (uint32_t *)keys->order.bytes;
    const bitsift_key *forms = keys->forms;
    size_t counts[MOST_PARTS] = {0}, bytes[MOST_PARTS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t part = part_of(hashes[i], part_count);
        order[part * count + counts[part]++] = (uint32_t)i;
        bytes[part] += stored_size(forms[i]);
    }
    for (size_t part = 0; part < part_count; part++)
        keys->shares[part] =
            (struct hashed_keys){forms, hashes, order + part * count, counts[part], bytes[part]};
}

static void free_batch_keys(void *own) {
    struct batch_keys *keys = own;
    release(keys->own_forms.bytes);
    release(keys->written_forms.bytes);
    release(keys->order.bytes);
    release(keys);
}

void prepare_batch_keys(const bitsift_info *info, const struct hashing *hashing, size_t part_count,
                        const struct records *records, struct hashes *hashes) {
    if (!hashes->own)
        hashes->own = hold(allocate_zeroed(sizeof(struct batch_keys)), free_batch_keys);
    struct batch_keys *keys = hashes->own;
    keys->forms = records->keys;
    keys->count = records->key_count;
    if (info->keys != BITSIFT_KEYS_TEXT || info->flags & BITSIFT_IGNORE_CASE)
        find_normal_forms(info, records, keys, &hashes->failure);
    hashes->count = keys->count;
    hash_keys_exactly(hashing, keys->forms, keys->count, hashes->values);
    share_out(keys, hashes->values, part_count);
}
