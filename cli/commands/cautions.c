#include "commands/cautions.h"

#include <ctype.h>
#include <string.h>

static bool is_first_of_its_kind(struct cautions *cautions, const char *caution) {
    for (size_t i = 0; i < cautions->count; i++)
        if (cautions->given[i] == caution)
            return false;
    if (cautions->count == sizeof cautions->given / sizeof *cautions->given)
        return false;
    cautions->given[cautions->count++] = caution;
    return true;
}

static bool ends_in_letter(bitsift_key key) {
    return key.size && isalpha((unsigned char)end_of(key)[-1]);
}

void warn_of_keys(struct cautions *cautions, const struct target *target,
                  const struct question *question) {
    if (target->info.keys != BITSIFT_KEYS_DOMAIN)
        return;
    /* Asking the library about every key would cost a fifth of the run. But a key that ends in a
     * letter can only be in doubt if it has a comment or is a mail address, and one warning about
     * addresses is enough. */
    struct text text = question->chunk->text;
    bool has_comments = memchr(text.start, '#', size_of_text(text));
    bool has_addresses = memchr(text.start, '@', size_of_text(text));
    for (size_t i = 0; i < question->count; i++) {
        bitsift_key key = question->records->keys[i];
        bool may_be_first_address = has_addresses && !cautions->has_met_address;
        if (!has_comments && !may_be_first_address && ends_in_letter(key))
            continue;
        if (!has_comments && memchr(key.data, '@', key.size))
            cautions->has_met_address = true;
        const char *caution = bitsift_key_caution(BITSIFT_KEYS_DOMAIN, key.data, key.size);
        if (caution && is_first_of_its_kind(cautions, caution))
            warning("%s: the set holds domains, so %s %s",
                    target->name ? target->name : text.list_name,
                    quoted_phrase(key.data, key.size).text, caution);
    }
}
