#include "records/json_text.h"

const char *fail_in_json(struct json_text *text, const char *at, const char *reason) {
    bool is_cut = at >= text->end;
    text->error_at = is_cut ? text->end : at;
    text->error = is_cut ? "the line ends before its value does" : reason;
    return NULL;
}

/* Of the four digits at `at`, or -1. */
ALWAYS_INLINE int32_t hex_value(const char *at) {
    int32_t value = 0;
    for (int i = 0; i < 4; i++) {
        unsigned digit = (unsigned char)at[i] - (unsigned)'0';
        unsigned letter = ((unsigned char)at[i] | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return -1;
        value = value * 16 + (int32_t)(digit <= 9 ? digit : letter + 10);
    }
    return value;
}

/* What each escape of one letter stands for. */
static const char escaped[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                  ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

static size_t utf8_length(uint32_t code) {
    return 1U + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

/* Half of a surrogate pair is written as if it were a character, so that it stays distinct. */
static char *write_utf8(char *out, uint32_t code) {
    static const uint8_t first_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = utf8_length(code);
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(first_bits[length] | code);
    return out + length;
}

/* For a byte that skip_plain has stopped at, and that is not the closing quote. */
ALWAYS_INLINE const char *read_escape(struct json_text *text, const char *at, uint32_t *code) {
    if (!is_at(text, at, '\\'))
        return fail_in_json(text, at, "a string holds a tab or another control character");
    *code = (uint32_t)escaped[(unsigned char)at[1]];
    if (*code)
        return at + 2;
    int32_t unit = at[1] == 'u' ? hex_value(at + 2) : -1;
    if (unit < 0)
        return fail_in_json(text, at, "a string holds an unknown escape");
    *code = (uint32_t)unit;
    bool may_be_pair = unit >= 0xd800 && unit < 0xdc00 && at[6] == '\\' && at[7] == 'u';
    int32_t low = may_be_pair ? hex_value(at + 8) : 0;
    if (low < 0xdc00 || low >= 0xe000)
        return at + 6;
    *code = 0x10000 + ((*code - 0xd800) << 10) + (uint32_t)(low - 0xdc00);
    return at + 12;
}

const char *scan_rest_of_string(struct json_text *text, const char *at) {
    uint32_t code;
    while (!is_at(text, at, '"')) {
        at = read_escape(text, at, &code);
        if (!at)
            return NULL;
        at = skip_plain(text, at);
    }
    return at + 1;
}

enum { BLOCK_BYTES = 4 * PIECE_BYTES };

/* What a block unescapes to, if it has only escapes of two bytes. Otherwise 0. A step from each
 * escape to the next would mispredict a branch for every line of the text. */
ALWAYS_INLINE size_t measure_simple_block(const char *at) {
    piece counts = {0};
    piece_matches doubts = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_BYTES; i += PIECE_BYTES) {
        piece next = piece_at(at + i + 1);
        piece_matches escapes = piece_at(at + i) == '\\';
        doubts |= escapes & ((next == 'u') | (next == '\\'));
        counts -= (piece)escapes;
    }
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    /* The product adds up the bytes in its top one. */
    return mask_of(doubts) ? 0 : BLOCK_BYTES - ((halves[0] + halves[1]) * 0x0101010101010101 >> 56);
}

const char *skip_in_json_string(const char *at, const char *end, size_t size) {
    struct json_text text = {.end = end};
    while (at && at < end) {
        for (size_t block;
             size > BLOCK_BYTES && end - at > BLOCK_BYTES && (block = measure_simple_block(at));) {
            size_t cut_escape = at[BLOCK_BYTES - 1] == '\\';
            size -= block + cut_escape;
            at += BLOCK_BYTES + cut_escape;
        }
        size_t plain = (size_t)(skip_plain(&text, at) - at);
        if (plain >= size)
            return size < (size_t)(end - at) ? at + size : end;
        uint32_t code = 0;
        at = read_escape(&text, at + plain, &code);
        size -= plain + utf8_length(code);
    }
    return end;
}

const char *copy_json_string(struct json_text *text, const char *at, bool keeps_quoting,
                             char **out) {
    char *next = *out;
    for (const char *end = text->end; at < end;) {
        piece first = piece_at(at), second = piece_at(at + PIECE_BYTES);
        memcpy(next, &first, PIECE_BYTES);
        memcpy(next + PIECE_BYTES, &second, PIECE_BYTES);
        uint32_t marks = string_marks(first) | string_marks(second) << PIECE_BYTES;
        if (!marks) {
            at += 2 * sizeof(piece);
            next += 2 * sizeof(piece);
            continue;
        }
        at += __builtin_ctz(marks);
        next += __builtin_ctz(marks);
        if (is_at(text, at, '"')) {
            *out = next;
            return at + 1;
        }
        uint32_t code;
        at = read_escape(text, at, &code);
        if (!at)
            return NULL;
        if (keeps_quoting && (code == '"' || code == '\\'))
            *next++ = '\\';
        if (code < 0x80)
            *next++ = (char)code;
        else
            next = write_utf8(next, code);
    }
    return fail_in_json(text, at, NULL);
}

const char *scan_json_word(struct json_text *text, const char *at) {
    static const char *const words[] = {"true", "false", "null", "NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (*at != words[i][0])
            continue;
        size_t size = strlen(words[i]);
        if (size <= (size_t)(text->end - at) && memcmp(at, words[i], size) == 0)
            return at + size;
    }
    return fail_in_json(text, at, "a value should come");
}
