/* If every quote opened or closed a field, a byte would be inside quotes exactly when an odd number
 * of them came before it. That can be worked out for 64 bytes at once, from a mask of the quotes.
 * The result is then checked: each quote that it takes for an opening one must stand where a field
 * starts, or just after a closing one, as the second of a doubled quote does. If one does not, as
 * in 5" disk, those 64 bytes are scanned one by one. So is all of a padded table. */
#include "records/quotes.h"

#include "records/scan.h"

enum {
    STRETCH_BYTES = 64,
    PREFETCH_BYTES = 4096, /* the processor's own prefetch stops at the end of each page */
    INTO_SECOND_LEVEL = 2,
};

/* In each mask, bit i is about byte i of a stretch. */
struct terminators {
    uint64_t all, ending_rows;
};

ALWAYS_INLINE uint64_t match_stretch(const char *text, char byte) {
    uint64_t matches = 0;
    for (unsigned at = 0; at < STRETCH_BYTES; at += PIECE_BYTES)
        matches |= (uint64_t)match_byte(text + at, byte) << at;
    return matches;
}

/* Bit i is set if an odd number of bits up to it are. */
static uint64_t running_parity(uint64_t bits) {
    for (unsigned shift = 1; shift < STRETCH_BYTES; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* Returns the mask of the bytes that are inside quotes. */
static uint64_t scan_each_byte(struct quoting *quoting, const char *text, size_t size) {
    enum place past_quotes = quoting->is_padded ? PAST_QUOTES : MAY_OPEN_QUOTES;
    uint64_t inside = 0;
    for (size_t i = 0; i < size; i++) {
        if (quoting->place == IN_QUOTES)
            quoting->place = text[i] == '"' ? past_quotes : IN_QUOTES;
        else if (text[i] == quoting->delimiter || text[i] == quoting->terminator)
            quoting->place = MAY_OPEN_QUOTES;
        else if (text[i] == '"' && quoting->place != IN_BARE_TEXT)
            quoting->place = IN_QUOTES;
        else if (text[i] != ' ' || !quoting->is_padded || quoting->place == PAST_QUOTES)
            quoting->place = IN_BARE_TEXT;
        inside |= (uint64_t)(quoting->place == IN_QUOTES) << i;
    }
    return inside;
}

ALWAYS_INLINE struct terminators scan_stretch(struct quoting *quoting, const char *at,
                                              const char *end) {
    size_t size = end - at < STRETCH_BYTES ? (size_t)(end - at) : STRETCH_BYTES;
    uint64_t present = UINT64_MAX >> (STRETCH_BYTES - size);
    uint64_t quotes = match_stretch(at, '"') & present;
    uint64_t terminators = match_stretch(at, quoting->terminator) & present;
    uint64_t marks = quotes | terminators | match_stretch(at, quoting->delimiter);

    uint64_t inside = running_parity(quotes ^ (quoting->place == IN_QUOTES));
    uint64_t may_open = marks << 1 | (quoting->place == MAY_OPEN_QUOTES);
    if (quotes & inside & ~may_open || quoting->is_padded) {
        struct quoting copy = *quoting; /* so that the caller's can stay in registers */
        inside = scan_each_byte(&copy, at, size);
        quoting->place = copy.place;
    } else {
        bool ends_inside = inside >> (size - 1) & 1, ends_in_mark = marks >> (size - 1) & 1;
        enum place outside = ends_in_mark ? MAY_OPEN_QUOTES : IN_BARE_TEXT;
        quoting->place = ends_inside ? IN_QUOTES : outside;
    }
    return (struct terminators){.all = terminators, .ending_rows = terminators & ~inside};
}

const char *find_end_of_rows(struct quoting *quoting, const char *at, const char *end) {
    const char *past_last = NULL;
    for (; at < end; at += STRETCH_BYTES) {
        uint64_t ends = scan_stretch(quoting, at, end).ending_rows;
        past_last = ends ? at + STRETCH_BYTES - __builtin_clzll(ends) : past_last;
    }
    return past_last;
}

const char *list_rows(struct quoting quoting, const char *at, const char *end,
                      struct records *records) {
    const char *row = at;
    size_t count = 0;
    for (; at < end; at += STRETCH_BYTES) {
        __builtin_prefetch(at + PREFETCH_BYTES, 0, INTO_SECOND_LEVEL);
        struct terminators found = scan_stretch(&quoting, at, end);
        if (count + STRETCH_BYTES > records->capacity)
            reserve_records(records, count + STRETCH_BYTES);
        /* Whether a row ends in this stretch is as good as random. So its span is written in any
         * case, and counted only if it does. */
        uint64_t ends = found.ending_rows;
        do {
            const char *row_end = at + __builtin_ctzll(ends | UINT64_C(1) << 63);
            uintptr_t all_ones_if_ended = -(uintptr_t)(ends != 0);
            records->spans[count] = span_between(row, row_end);
            count += ends != 0;
            row += (uintptr_t)(row_end + 1 - row) & all_ones_if_ended;
            ends &= ends - 1;
        } while (ends);
        for (uint64_t quoted = found.all & ~found.ending_rows; quoted; quoted &= quoted - 1)
            records->line_ends++;
    }
    records->count = count;
    records->line_ends += count;
    return row;
}

const char *find_row_end(struct quoting quoting, const char *at, const char *end) {
    for (; at < end; at += STRETCH_BYTES) {
        uint64_t ends = scan_stretch(&quoting, at, end).ending_rows;
        if (ends)
            return at + __builtin_ctzll(ends);
    }
    return NULL;
}
