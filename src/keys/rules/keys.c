/* From the names in a rule to its keys. */
#include "keys/rules/rules.h"

#include "base/memory.h"

bitsift_key bs_take_word(bitsift_key *text) {
    *text = bs_trim(*text);
    bitsift_key word = {text->data, 0};
    while (word.size < text->size && !bs_is_space(((const char *)word.data)[word.size]))
        word.size++;
    *text = bs_text_from(*text, word.size);
    return word;
}

bool bs_is_one_of(bitsift_key word, const char *const *words) {
    for (; *words; words++)
        if (bs_is_word(word, *words))
            return true;
    return false;
}

bool bs_is_key_for(bitsift_key_use use, bitsift_key_kind kind, bitsift_key text) {
    struct bs_normaliser normaliser;
    bs_normaliser_init(&normaliser, kind, 0, &bs_default_allocator);
    normaliser.use = use;
    bitsift_status status = bs_normalise(&normaliser, text, &text);
    bs_normaliser_release(&normaliser);
    return status == BITSIFT_OK;
}

static bool has_marks_of_a_key(bitsift_key text) {
    return bs_has_byte(text, '@') || bs_has_byte(text, '#') || bs_starts_with(text, ".") ||
           bs_starts_with(text, "*") || bs_trim(text).size < text.size;
}

bool bs_is_name(bitsift_key_kind kind, bitsift_key text) {
    return !has_marks_of_a_key(text) && bs_is_key_for(BITSIFT_TO_LOOK_UP, kind, text);
}

bitsift_rule bs_rule_for_name(struct bs_rule_target target, bitsift_rule_effect effect,
                              bitsift_key name, bool is_for_subdomains) {
    /* Only in a Postfix table is "10.1" a network. */
    bool is_part_of_address =
        bs_is_numeric_name(name) && !bs_is_key_for(BITSIFT_TO_ADD, BITSIFT_KEYS_DOMAIN, name);
    if (has_marks_of_a_key(name) || is_part_of_address)
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    if (!is_for_subdomains && bs_is_key_for(BITSIFT_TO_ADD, target.kind, name))
        return bs_with_key(effect, name);
    if (!target.room || name.size == 0)
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    /* Only a name that is not a number can have the mark for subdomains. */
    bitsift_key key = {target.room, BS_SUBDOMAINS_MARK_SIZE + name.size};
    memmove(target.room + BS_SUBDOMAINS_MARK_SIZE, name.data, name.size);
    memcpy(target.room, BS_SUBDOMAINS_MARK, BS_SUBDOMAINS_MARK_SIZE);
    if (!bs_is_key_for(BITSIFT_TO_ADD, target.kind, key))
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    if (!is_for_subdomains) {
        key.size = 1 + name.size;
        memmove(target.room, target.room + BS_SUBDOMAINS_MARK_SIZE - 1, key.size);
    }
    return bs_with_key(effect, key);
}

bool bitsift_next_rule_key(bitsift_rule *rule, bitsift_key *key) {
    if (rule->effect != BITSIFT_RULE_BLOCKS && rule->effect != BITSIFT_RULE_ALLOWS)
        return false;
    while (rule->unread.size) {
        if (!rule->separator) {
            *key = rule->unread;
            rule->unread.size = 0;
            return true;
        }
        if (rule->separator == ' ') {
            *key = bs_take_word(&rule->unread);
            if (bs_is_own_name(*key))
                continue;
            return true;
        }
        *key = bs_take_until(&rule->unread, rule->separator);
        if (rule->separator == '/')
            bs_skip_prefix(key, ".");
        return true;
    }
    return false;
}
