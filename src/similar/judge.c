/* A passage of runs is a repeat if over a share of them were seen. Two things keep that right:
 *
 * - A run that comes twice in a passage is seen the second time. It gets the first one's answer.
 * - In a compact set, a few runs can all be false positives. So enough distinct ones must have been
 *   seen that chance explains them only at the set's rate. While the set is nearly empty, one is.
 *
 * Both need a table of the passage's runs, which is made only if they could change the verdict. */
#include "similar/features.h"

#include "keys/keys.h"

#include <math.h>

static uint8_t *answers_of(const bitsift_features *features, const struct bs_passage *passage) {
    return features->answers.each + passage->first_feature;
}

/* ---- One passage ---- */

struct tally {
    size_t seen, distinct, distinct_seen;
};

/* A slot has the number of a run's first place, from 1. */
static struct tally tally_runs(bitsift_features *features, const struct bs_passage *passage,
                               size_t count) {
    const bitsift_hash *runs = features->hashes.each + passage->first_feature;
    const uint8_t *is_absent = answers_of(features, passage);
    const size_t size = bs_run_table_size(count);
    uint32_t *slots = memset(features->run_table.each, 0, size * sizeof *slots);
    const unsigned shift = 64 - bs_highest_bit(size);
    struct tally tally = {0};
    for (uint32_t i = 0; i < count; i++) {
        size_t slot = runs[i].low >> shift;
        while (slots[slot] && runs[slots[slot] - 1].low != runs[i].low)
            slot = (slot + 1) & (size - 1);
        if (!slots[slot]) {
            slots[slot] = i + 1;
            tally.distinct++;
            tally.distinct_seen += !is_absent[i];
        }
        tally.seen += !is_absent[slots[slot] - 1];
    }
    return tally;
}

static double log_factorial(size_t number) {
    int sign;
    return lgamma_r((double)number + 1, &sign);
}

/* That chance is at most the ways to pick so many runs, times the chance that those are all false.
 */
static bool is_beyond_chance(const bitsift_features *features, struct tally tally,
                             double run_rate) {
    double ways = log_factorial(tally.distinct) - log_factorial(tally.distinct_seen) -
                  log_factorial(tally.distinct - tally.distinct_seen);
    return ways + (double)tally.distinct_seen * log(run_rate) <=
           log(features->comparison.error_rate);
}

static bool is_over(size_t seen, size_t runs, double overlap) {
    return seen == runs || (double)seen / (double)runs > overlap;
}

static bool is_repeat(bitsift_features *features, const struct bs_passage *passage, double overlap,
                      double run_rate) {
    const uint8_t *is_absent = answers_of(features, passage);
    const size_t count = passage->feature_count, ngram = features->comparison.ngram;
    size_t seen = count == 1 ? !*is_absent : bs_kernel()->count_bytes(is_absent, count, 0);
    if (seen == count || seen == 0 || !ngram)
        return seen > 0;
    if (passage->word_count < ngram)
        return false;
    size_t runs = passage->word_count - ngram + 1;
    if (!is_over(bs_min(seen, runs), runs, overlap))
        return false;
    struct tally tally = tally_runs(features, passage, runs);
    return is_over(tally.seen, runs, overlap) &&
           (!bs_is_compact(&features->comparison) || is_beyond_chance(features, tally, run_rate));
}

/* ---- An add ---- */

static const char *end_of(bitsift_key span) {
    return (const char *)span.data + span.size;
}

/* A line goes with the line end after it. Lines that end the text take the one before them. */
static void cut_line(bitsift_features *features, struct bs_text *text, bitsift_key line) {
    bitsift_key *cuts = features->cuts.each + text->first_passage;
    bool is_last = end_of(line) == end_of(text->text);
    if (!text->cut_count || end_of(cuts[text->cut_count - 1]) != line.data)
        cuts[text->cut_count++] = (bitsift_key){line.data, 0};
    bitsift_key *cut = &cuts[text->cut_count - 1];
    cut->size += line.size + !is_last;
    if (!is_last)
        return;
    bitsift_key before = {text->text.data, text->text.size - cut->size};
    const char *earlier_end = text->cut_count > 1 ? end_of(cut[-1]) : text->text.data;
    if (bs_skip_last(&before, '\n') && end_of(before) > earlier_end)
        bs_skip_last(&before, '\r');
    *cut = (bitsift_key){end_of(before), text->text.size - before.size};
}

static bool has_text_left(const bitsift_features *features, const struct bs_text *text) {
    const char *at = text->text.data;
    for (size_t i = 0; i < text->cut_count; i++) {
        bitsift_key cut = features->cuts.each[text->first_passage + i];
        if (bs_trim((bitsift_key){at, (size_t)((const char *)cut.data - at)}).size)
            return true;
        at = end_of(cut);
    }
    return bs_trim((bitsift_key){at, (size_t)(end_of(text->text) - at)}).size;
}

bool bs_judge_as_new(bitsift_features *features, size_t index, double run_rate) {
    struct bs_text *text = &features->texts.each[index];
    const struct bs_passage *passages = features->passages.each + text->first_passage;
    double overlap = features->comparison.overlap;
    overlap = overlap != 0 ? overlap : BITSIFT_DEFAULT_OVERLAP;
    if (!(features->comparison.flags & BITSIFT_PARAGRAPHS))
        return !is_repeat(features, passages, overlap, run_rate);
    if (text->is_short)
        return true;
    for (size_t i = 0; i < text->passage_count; i++) {
        if (is_repeat(features, &passages[i], overlap, run_rate)) {
            text->repeated_paragraphs++;
            cut_line(features, text, passages[i].text);
        }
    }
    return has_text_left(features, text);
}

void bitsift_judge_features(bitsift_features *features, const uint8_t *is_absent, uint8_t *is_new) {
    memcpy(features->answers.each, is_absent, features->hashes.count);
    for (size_t i = 0; i < features->texts.count; i++)
        is_new[i] = bs_judge_as_new(features, i, 0);
}

/* ---- A lookup ---- */

/* In a compact set one run tells nothing, but a streak of them does. */
static void keep_streaks(bitsift_features *features, const struct bs_passage *passage) {
    const bitsift_hash *runs = features->hashes.each + passage->first_feature;
    const size_t count = passage->feature_count, least = bs_least_streak(&features->comparison);
    uint8_t *is_absent = answers_of(features, passage);
    for (uint8_t *start = is_absent, *end = start + count;
         (start = memchr(start, 0, (size_t)(end - start)));) {
        uint8_t *stop = memchr(start, 1, (size_t)(end - start));
        size_t length = (size_t)((stop ? stop : end) - start);
        if (bs_count_distinct(runs + (start - is_absent), length, least) < least)
            memset(start, 1, length);
        start += length;
    }
}

bool bs_judge_as_found(bitsift_features *features, size_t index, double run_rate) {
    const struct bs_text *text = &features->texts.each[index];
    const uint8_t *is_absent = features->answers.each + text->first_feature;
    const double overlap = features->comparison.overlap;
    if (!memchr(is_absent, 1, text->feature_count))
        return true;
    for (size_t i = 0; i < text->passage_count; i++) {
        const struct bs_passage *passage = &features->passages.each[text->first_passage + i];
        if (overlap != 0 && !is_repeat(features, passage, overlap, run_rate))
            memset(answers_of(features, passage), 1, passage->feature_count);
        else if (overlap == 0 && bs_is_compact(&features->comparison))
            keep_streaks(features, passage);
    }
    return memchr(is_absent, 0, text->feature_count);
}

size_t bs_write_matches(const bitsift_features *features, char *start) {
    const struct bs_text *text = &features->texts.each[features->texts.count - 1];
    const char *spelled = features->words.spelled.each;
    size_t word = 0, after_last_match = 0;
    char *out = start;
    for (size_t i = 0; i < text->passage_count; i++) {
        const struct bs_passage *passage = &features->passages.each[text->first_passage + i];
        const uint8_t *is_absent = answers_of(features, passage);
        size_t ngram = features->comparison.ngram, count = passage->word_count;
        size_t length = ngram && ngram <= count ? ngram : count, matches_up_to = 0;
        for (; word < passage->first_word; word++)
            bs_next_spelled_word(&spelled);
        for (size_t k = 0; k < count; k++, word++) {
            bitsift_key letters = bs_next_spelled_word(&spelled);
            if (k + length <= count && !is_absent[k])
                matches_up_to = k + length;
            if (k >= matches_up_to)
                continue;
            if (out > start)
                out = stpcpy(out, word == after_last_match && k ? " " : " | ");
            out = mempcpy(out, letters.data, letters.size);
            after_last_match = word + 1;
        }
    }
    return (size_t)(out - start);
}
