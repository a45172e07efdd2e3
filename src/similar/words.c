#include "similar/words.h"

#include "base/status.h"
#include "keys/keys.h"
#include "keys/utf8.h"
#include "similar/letters.h"

/* A kernel reads whole cache lines, and 16 bytes of each word. */
enum { SPELLED_SLACK = 2 * BS_CACHE_LINE_BYTES };

struct spelling {
    const uint8_t *at, *end;
    char *start, *out;
    const struct bs_common_letters *common; /* NULL until it is needed */
};

static bool is_in_word(char spelled) {
    return spelled && spelled != '\n';
}

/* A lone space between words of another script is not worth a call of the kernel. */
static bool has_more_others(const uint8_t *at, size_t size) {
    return size && (at[0] > INT8_MAX || (at[0] == ' ' && size > 1 && at[1] > INT8_MAX));
}

/* Goes on up to the next ASCII. A byte that is no UTF-8 counts as a letter, or texts in another
 * encoding would be judged by their few digits and Latin words. */
static void spell_others(struct spelling *spelling) {
    if (!spelling->common)
        spelling->common = bs_common_letters();
    const struct bs_common_letters *common = spelling->common;
    const uint8_t *at = spelling->at, *end = spelling->end;
    char *out = spelling->out;
    bool follows_word = out > spelling->start && is_in_word(out[-1]), must_part = false;
    do {
        uint32_t code;
        size_t length = bs_decode_utf8(at, (size_t)(end - at), &code);
        enum bs_role role = BS_JOINS;
        if (length)
            role = code < BS_COMMON_LETTERS ? common->roles[code] : bs_find_role(code);
        bool is_kept = role == BS_COMBINES ? follows_word : role != BS_SEPARATES;
        if (follows_word && role != BS_COMBINES && (must_part || role != BS_JOINS))
            *out++ = 0;
        if (!length)
            *out++ = (char)*at;
        else if (is_kept)
            out += bs_encode_utf8(
                code < BS_COMMON_LETTERS ? common->folded[code] : bs_fold_character(code), out);
        must_part = role == BS_COMBINES ? must_part : role == BS_STANDS_ALONE;
        follows_word = is_kept;
        at += length ? length : 1;
    } while (has_more_others(at, (size_t)(end - at)));
    if (must_part)
        *out++ = 0;
    spelling->at = at;
    spelling->out = out;
}

/* No character becomes more than twice as long. */
static bitsift_status spell_out(const bitsift_allocator *allocator, bitsift_key text,
                                struct bs_words *words) {
    words->spelled.count = 0;
    BS_TRY(BS_MAKE_ROOM(allocator, words->spelled, 2 * text.size + SPELLED_SLACK));
    const uint8_t *bytes = text.data;
    struct spelling spelling = {bytes, bytes + text.size, words->spelled.each, words->spelled.each,
                                NULL};
    const struct bs_kernel *kernel = bs_kernel();
    while (spelling.at < spelling.end) {
        size_t plain = kernel->spell_ascii((const char *)spelling.at,
                                           (size_t)(spelling.end - spelling.at), spelling.out);
        spelling.at += plain;
        spelling.out += plain;
        if (spelling.at < spelling.end)
            spell_others(&spelling);
    }
    memset(spelling.out, 0, SPELLED_SLACK);
    words->spelled.count = (size_t)(spelling.out - spelling.start);
    return BITSIFT_OK;
}

static bitsift_status split_into_lines(const bitsift_allocator *allocator, bitsift_key text,
                                       struct bs_words *words) {
    const struct bs_kernel *kernel = bs_kernel();
    size_t newlines =
        kernel->count_bytes((const uint8_t *)words->spelled.each, words->spelled.count, '\n');
    BS_TRY(BS_MAKE_ROOM(allocator, words->lines, newlines + 1));
    BS_TRY(BS_MAKE_ROOM(allocator, words->line_ends, newlines + 1));
    bitsift_key *lines = words->lines.each;
    size_t count = kernel->split_lines(text.data, text.size, '\n', lines, newlines);
    const char *start = text.data, *rest = start;
    if (count)
        rest = (const char *)lines[count - 1].data + lines[count - 1].size + 1;
    lines[count] = (bitsift_key){rest, text.size - (size_t)(rest - start)};
    words->lines.count = words->line_ends.count = count + 1;
    return BITSIFT_OK;
}

bitsift_status bs_find_words(const bitsift_allocator *allocator, bitsift_key text, uint64_t seed,
                             bool wants_lines, struct bs_words *words) {
    words->hashes.count = words->lines.count = words->line_ends.count = 0;
    BS_TRY(spell_out(allocator, text, words));
    if (wants_lines)
        BS_TRY(split_into_lines(allocator, text, words));
    BS_TRY(BS_MAKE_ROOM(allocator, words->hashes, words->spelled.count / 2 + 1));
    bitsift_hash salts = {bs_salt_of(seed), bs_salt_of(~seed)};
    words->hashes.count =
        bs_kernel()->hash_words(words->spelled.each, words->spelled.count, salts,
                                words->hashes.each, wants_lines ? words->line_ends.each : NULL);
    if (wants_lines)
        words->line_ends.each[words->line_ends.count - 1] = words->hashes.count;
    return BITSIFT_OK;
}

void bs_release_words(const bitsift_allocator *allocator, struct bs_words *words) {
    bs_release(allocator, words->spelled.each);
    bs_release(allocator, words->hashes.each);
    bs_release(allocator, words->lines.each);
    bs_release(allocator, words->line_ends.each);
}

bitsift_key bs_next_spelled_word(const char **at) {
    while (!is_in_word(**at))
        ++*at;
    bitsift_key word = {*at, strcspn(*at, "\n")};
    *at += word.size;
    return word;
}
