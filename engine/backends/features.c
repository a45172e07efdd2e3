#include "backends/features.h"

#include "backends/status.h"
#include "common/memory.h"
#include "input/survey.h"
#include "input/tasting.h"

enum { TASTED_BYTES = 1 << 20 };

static void free_features(void *features) {
    bitsift_features_free(*(bitsift_features **)features);
    release(features);
}

bitsift_features **hold_features(void) {
    return hold(allocate_zeroed(sizeof(bitsift_features *)), free_features);
}

/* A measure that rises with the words of any script, and that needs no record's start. */
static uint64_t count_word_starts(const struct syntax *syntax, const char *sample, size_t size) {
    (void)syntax;
    const unsigned char *bytes = (const unsigned char *)sample;
    uint64_t count = 0;
    for (size_t i = 1; i < size; i++)
        count += (bytes[i] >= 0xe3) |
                 ((bytes[i] >= '0') & ((bytes[i - 1] < '0') | (bytes[i - 1] == '\\')));
    return count;
}

/* The first records tell what share of the words are in the field, and how many features they
 * make. */
uint64_t estimate_features(const struct lists *lists, const bitsift_info *info) {
    uint64_t all_starts = estimate_in_lists(lists, (struct survey){count_word_starts, FEW_SAMPLES});
    if (!all_starts)
        return 0;
    bitsift_features **features = hold_features();
    struct tasting tasting;
    begin_tasting(&tasting, lists);
    double starts = 1, found = 1;
    for (size_t bytes = 0, count; bytes < TASTED_BYTES && taste_more(&tasting);) {
        struct text text = tasting.chunk.text;
        require_success(
            bitsift_find_features(info, tasting.records.keys, tasting.records.key_count, features),
            "cannot start");
        bitsift_list_features(*features, &count);
        found += (double)count;
        starts += (double)count_word_starts(NULL, text.start, size_of_text(text));
        bytes += size_of_text(text);
    }
    end_tasting(&tasting);
    let_go(features);
    /* Where the start has next to no such words, it says little about the rest. */
    return (uint64_t)((double)all_starts * (found < 4 * starts ? found / starts : 4)) + 1;
}
