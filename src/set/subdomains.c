/* A filter cannot tell what it holds, so a note says that it has been given an entry for subdomains
 * alone. As a note, that is saved, copied, merged and cleared with the keys. */
#include "set/set.h"

static const char note_name[] = "subdomains";

bool bs_has_subdomain_entries(const bitsift_set *set) {
    return set->notes.count && bs_is_blocklist_kind(set->options.keys) &&
           bs_notes_get(&set->notes, note_name).size;
}

size_t bs_count_before_subdomains(const bitsift_set *set, struct bs_keys keys) {
    if (keys.type != BS_BYTE_ITEMS || !bs_is_blocklist_kind(set->options.keys))
        return keys.count;
    size_t count = 0;
    while (count < keys.count && !bs_is_for_subdomains(((const bitsift_key *)keys.items)[count]))
        count++;
    return count;
}

void bs_unnote_subdomain_entries(bitsift_set *set) {
    bs_notes_put(&set->notes, note_name, (bitsift_key){0});
}

bitsift_status bs_note_subdomain_entries(bitsift_set *set, struct bs_keys keys, size_t *first) {
    *first = bs_has_subdomain_entries(set) ? keys.count : bs_count_before_subdomains(set, keys);
    if (*first < keys.count)
        BS_TRY(bs_notes_put(&set->notes, note_name, (bitsift_key){"1", 1}));
    return BITSIFT_OK;
}
