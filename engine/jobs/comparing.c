#include "jobs/comparing.h"

#include "bitsift_features.h"
#include "records/cutting.h"

static uint8_t decide_on_added_text(const void *context, const struct answered_record *record,
                                    struct buffer *rewriting) {
    const struct pass *pass = context;
    bitsift_text_facts facts =
        bitsift_facts_of_text(*(bitsift_features *const *)record->own, record->index);
    add_text_counts(record->text_counts, (struct text_counts){facts.is_short, facts.paragraphs,
                                                              facts.repeated_paragraphs});
    if (record->answers[0] && facts.cut_count && pass->outputs)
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
        pass->decider = (struct decider){decide_on_added_text, pass};
}

static void warn_of_short_texts(const bitsift_info *info, uint64_t count) {
    if (info->flags & BITSIFT_PARAGRAPHS)
        warning("%s had no line of %d words or more, and can be found only as a whole",
                counted(count, "record").text, BITSIFT_LEAST_PARAGRAPH_WORDS);
    else
        warning("%s had fewer than %u words, and can be found only as a whole, not inside a longer "
                "text; a set with a lower --ngram would find %s there",
                counted(count, "record").text, info->ngram, count == 1 ? "it" : "them");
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
