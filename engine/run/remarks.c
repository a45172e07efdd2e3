#include "run/remarks.h"

#include "common/phrases.h"

static struct remark describe(const struct batch *batch, const struct failure *failure) {
    return describe_failure(failure, &batch->chunk, batch->position.first_line);
}

void report_failure(const struct batch *batch, const struct failure *failure) {
    say_of(failure->system_error, "%s", describe(batch, failure).text);
}

static void show_invalid(const struct batch *batch, bitsift_key span) {
    for (size_t i = 0; i < batch->records.reason_count; i++)
        if (batch->records.reasons[i].at == span.data)
            warning("%s", describe(batch, &batch->records.reasons[i]).text);
}

void remark_on(struct remarks *remarks, const struct batch *batch, struct ending ending) {
    for (size_t i = 0; i < ending.asides; i++) {
        const struct aside *aside = &batch->records.asides[i];
        uint64_t earlier = remarks->asides[aside->kind]++;
        if (aside->kind == ASIDE_INVALID && earlier < SHOWN_INVALID_LINES)
            show_invalid(batch, aside->span);
        if (aside->kind == ASIDE_LEFT_OUT && earlier == 0) {
            struct failure words;
            bitsift_key rule = without_spaces(aside->span);
            fail_at(&words, aside->span.data, "%s", quoted_phrase(rule.data, rule.size).text);
            remarks->first_left_out = describe(batch, &words);
        }
    }
}
