#include "jobs/comparing.h"

#include "backends/features.h"
#include "common/memory.h"
#include "jobs/adding.h"
#include "records/cutting.h"
#include "records/scan.h"

/* A short question is no easier to find for having its answer beside it. */
static bool has_short_field(const bitsift_info *info, bitsift_key joined) {
    bitsift_features **features = hold_features();
    bool has_one = false;
    for (const char *at = joined.data; at < end_of(joined) && !has_one;) {
        bitsift_key field = span_between(at, find_byte(at, end_of(joined), '\t'));
        die_if_out_of_memory(bitsift_find_features(info, &field, 1, features) < 0);
        has_one = field.size && bitsift_facts_of_text(*features, 0).is_short;
        at = end_of(field) + 1;
    }
    let_go(features);
    return has_one;
}

static uint8_t decide_on_added_text(const void *context, const struct answered_record *record,
                                    struct buffer *rewriting) {
    const struct adding *adding = context;
    bitsift_text_facts facts =
        bitsift_facts_of_text(*(bitsift_features *const *)record->own, record->index);
    if (!adding->output && record->records->syntax->field_count > 1)
        facts.is_short = has_short_field(&adding->target->info, record->keys[0]);
    add_text_counts(record->text_counts, (struct text_counts){facts.is_short, facts.paragraphs,
                                                              facts.repeated_paragraphs});
    if (record->answers[0] && facts.cut_count && adding->output)
        append_without_cuts(rewriting, record, facts.cuts, facts.cut_count);
    return record->answers[0];
}

void prepare_for_texts(const struct target *target, struct pass *pass) {
    const bitsift_info *info = &target->info;
    if (!bitsift_compares_texts(info))
        return;
    if (pass->use == BITSIFT_TO_ALLOW || pass->use == BITSIFT_TO_UNALLOW)
        die("%s: a set that compares texts has no allowlist, as texts share what it keeps of them",
            target->name);
    pass->works_ahead = true;
    pass->skipping.texts = info->flags & BITSIFT_PARAGRAPHS ? AS_PARAGRAPHS : AS_WORDS;
    if (pass->use == BITSIFT_TO_ADD && !(info->flags & BITSIFT_NEAR))
        pass->decider = (struct decider){decide_on_added_text, pass->context};
}

static void warn_of_short_texts(const bitsift_info *info, uint64_t count) {
    if (info->flags & BITSIFT_PARAGRAPHS)
        warning("%s had no line of %d words or more, and can be found only as a whole",
                counted(count, "record").text, BITSIFT_LEAST_PARAGRAPH_WORDS);
    else
        warning("%s had a text of fewer than %u words, which cannot be found inside a longer one; "
                "a lower --ngram would find it",
                counted(count, "record").text, info->ngram);
}

void remark_on_texts(const struct target *target, const struct pass *pass,
                     const struct totals *totals) {
    const bitsift_info *info = &target->info;
    bool only_stores = !pass->outputs;
    if (only_stores && totals->text_counts.short_texts)
        warn_of_short_texts(info, totals->text_counts.short_texts);
    if (pass->only_looks_up && info->overlap == 0 && info->shortest_match > info->ngram)
        warning("%s: dedup made this set, which keeps runs too loosely to tell one from chance; "
                "this found matches of %u words or more, and a set from 'bitsift create' finds %u",
                target->name, info->shortest_match, info->ngram);
}
