#include "backends/exact/normal_forms.h"

#include "backends/status.h"
#include "common/memory.h"

/* A form that is the start of its key stays in the text, where it need not be copied. Any other is
 * appended to `written`, and has no data yet, as that buffer may still move. */
static bitsift_status normalise(const bitsift_info *info, bitsift_key key, struct buffer *written,
                                bitsift_key *form) {
    size_t needed = written->size + BITSIFT_NORMAL_FORM_ROOM(key.size);
    if (needed > written->capacity)
        reserve(written, written->size + needed);
    char *out = written->bytes + written->size;
    bitsift_status status =
        bitsift_normalise_with_flags(info->keys, info->flags, key.data, key.size, out, &form->size);
    bool is_in_key = form->size <= key.size && memcmp(out, key.data, form->size) == 0;
    form->data = is_in_key ? key.data : NULL;
    if (!is_in_key)
        written->size += form->size;
    return status;
}

void find_normal_forms(const bitsift_info *info, const struct records *records,
                       struct hashes *hashes) {
    hashes->normal_forms = records->keys;
    hashes->count = records->count;
    if (info->keys == BITSIFT_KEYS_TEXT && !(info->flags & BITSIFT_IGNORE_CASE))
        return;
    reserve(&hashes->own_forms, records->count * sizeof(bitsift_key));
    bitsift_key *forms = (bitsift_key *)hashes->own_forms.bytes;
    hashes->normal_forms = forms;
    hashes->written_forms.size = 0;
    for (size_t i = 0; i < hashes->count; i++) {
        bitsift_status status =
            normalise(info, records->keys[i], &hashes->written_forms, &forms[i]);
        if (status < 0) {
            fail_at_key(&hashes->failure, records, i, status, info, NULL);
            hashes->count = i;
        }
    }
    const char *written = hashes->written_forms.bytes;
    for (size_t i = 0; i < hashes->count; i++) {
        if (forms[i].data)
            continue;
        forms[i].data = written;
        written += forms[i].size;
    }
}
