#include "cautions.h"

#include <stdio.h>

/* Plans the filter's first stage again, as only a plan has the expected loss. */
static struct phrase loss_phrase(const bitsift_info *info) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_info plan = BITSIFT_INFO_INIT;
    options.structure = info->structure;
    options.capacity = info->initial_capacity;
    options.flags = info->flags;
    if (info->structure == BITSIFT_CLASSIC) {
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

void warn_of_loose_rate(struct target target, const struct arguments *arguments) {
    if (GIVEN(arguments, ERROR_RATE))
        return;
    bitsift_info info = describe_target(target);
    if (info.error_rate <= BITSIFT_DEFAULT_ERROR_RATE)
        return;
    struct phrase rate = rate_phrase(info.error_rate);
    warning("%s%sthe filter's error rate is %s, so dedup drops %s by mistake; make a larger one, "
            "or accept that with %s%s",
            target.name ? target.name : "", target.name ? ": " : "", rate.text,
            loss_phrase(&info).text, GIVEN(arguments, BITS) ? "--quiet" : "-p ",
            GIVEN(arguments, BITS) ? "" : rate.text);
}
