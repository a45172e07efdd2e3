#include "commands/cautions.h"

#include "backends/local/opening.h"
#include "common/abilities.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Plans the filter's first stage again, as only a plan has the expected loss. */
static struct phrase loss_phrase(const bitsift_info *info) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_info plan = BITSIFT_INFO_INIT;
    options.structure = info->structure;
    options.keys = info->keys;
    options.capacity = info->initial_capacity;
    options.flags = info->flags;
    options.window = info->window;
    options.window_keys = info->window_keys;
    if (has_abilities(info->structure, BITSIFT_MATCHES_GUAVA)) {
        options.bits = info->bytes * 8;
        options.hashes = info->hashes;
    } else {
        options.error_rate = info->error_rate;
        options.max_bytes = info->max_bytes;
    }
    struct phrase phrase = {"some distinct lines"};
    if (bitsift_plan(&options, &plan) == BITSIFT_OK)
        snprintf(phrase.text, sizeof phrase.text, "about %.32s of the first %.32s distinct lines",
                 mean_phrase(plan.expected_drops).text, count_phrase(plan.capacity).text);
    return phrase;
}

void warn_of_loose_rate(const struct target *target, const struct arguments *arguments) {
    /* -p accepts the filter's own rate, but not that of imported stages. */
    bool has_further_rate = target->info.imported_error_rate > 0;
    bool is_accepted = GIVEN(arguments, ERROR_RATE) && !has_further_rate;
    if (is_accepted || whole_rate(&target->info) <= BITSIFT_DEFAULT_ERROR_RATE)
        return;
    struct phrase rate = rate_phrase(whole_rate(&target->info));
    /* With --bits, adding -p would change the capacity, or be refused. */
    struct phrase remedy = {"--quiet"};
    if (!GIVEN(arguments, BITS) && !has_further_rate)
        snprintf(remedy.text, sizeof remedy.text, "-p %.32s", rate.text);
    warning("%s%sthe filter's error rate is %s, so dedup drops %s by mistake; make a larger one, "
            "or accept that with %s",
            target->name ? target->name : "", target->name ? ": " : "", rate.text,
            loss_phrase(&target->info).text, remedy.text);
}

void warn_of_forgotten_kind(const char *path, const struct arguments *arguments,
                            bitsift_key_kind kind) {
    bitsift_set *old;
    if (GIVEN(arguments, KEYS) || kind != BITSIFT_KEYS_TEXT || bitsift_open(path, NULL, &old) < 0)
        return;
    bitsift_key_kind old_kind = describe_set(old).keys;
    bitsift_free(old);
    if (old_kind != kind)
        warning("%s: replacing a set of %s keys with one of text, as --keys was not given", path,
                bitsift_key_kind_name(old_kind));
}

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
