#include "commands/loose_rate.h"

#include "common/abilities.h"

#include <stdio.h>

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

void check_loose_rate(const struct target *target, const struct arguments *arguments) {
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
