/* Claims for a set of near copies. The server gets each text's bands in its place, and claims all
 * of them or none. */
#include "backends/features.h"
#include "backends/server/keys.h"

/* So many fit one command with any number of bands. */
enum { TEXTS_AT_ONCE = 4096 };

static uint8_t answer_for_text(const uint8_t *bands, size_t count) {
    return memchr(bands, 0, count) ? 0 : bands[0];
}

struct remote_outcome claim_bands(struct remote *remote, const bitsift_key *texts, size_t count,
                                  uint8_t *answers) {
    const size_t bands = remote->target.info.bands, room = smaller(count, TEXTS_AT_ONCE) * bands;
    bitsift_features **features = hold_features();
    bitsift_key *keys = resize(NULL, room * sizeof *keys);
    uint8_t *band_answers = resize(NULL, room);
    memset(answers, NO_ANSWER, count);
    struct remote_outcome outcome = {.status = BITSIFT_OK};
    for (size_t at = 0, band_count; at < count && !outcome.status; at += TEXTS_AT_ONCE) {
        size_t some = smaller(count - at, TEXTS_AT_ONCE);
        die_if_out_of_memory(
            bitsift_find_features(&remote->target.info, texts + at, some, features) < 0);
        const bitsift_hash *hashes = bitsift_list_features(*features, &band_count);
        for (size_t i = 0; i < band_count; i++)
            keys[i] = (bitsift_key){&hashes[i], sizeof *hashes};
        outcome = send_keys(remote, VERB_ADD_IF_NEW, keys, band_count, band_answers);
        for (size_t i = 0; i < outcome.answered / bands; i++)
            answers[at + i] = answer_for_text(band_answers + i * bands, bands);
        outcome.answered = at + outcome.answered / bands;
    }
    release(band_answers);
    release(keys);
    let_go(features);
    return outcome;
}
