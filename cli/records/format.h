/* A record format says how text divides into records, and where the key is in each.
 *
 * A format works at two moments. While the input is being read, by one thread at a time, it only
 * finds where the last whole record ends, so that the reader can cut there. Later, on all threads
 * at once, it splits each piece into its records. Each call covers a whole piece of text, so a
 * format's own loops make no call through a pointer.
 *
 * A new format is one file that defines a struct record_format, and a row in formats.c. */
#ifndef RECORDS_FORMAT_H
#define RECORDS_FORMAT_H

#include "records/records.h"

/* How the lists of a run are written, as the command line says. */
struct syntax {
    const struct record_format *format; /* from choose_format */
    uint64_t column;                    /* of the key, from 1; 0 if the whole record is the key */
    char terminator;                    /* newline, or NUL for -z */
    char delimiter;                     /* between columns */
    char separator;                     /* between the values of --split, or 0 */
    bool is_raw, has_header;
};

/* Which records are left out as holding no key. All zeros leaves none out. */
struct skipping {
    bitsift_key_kind kind; /* each kind but text has blank lines and comments */
    bool reads_senders;    /* for lookups in a set of domains; see comments.h */
};

/* Whole records, the last with its terminator or separator. */
struct text {
    const char *start, *end;
    const char *list_name; /* for messages */
};

/* The search for a record's end in text that keeps growing. It remembers how far it came, so that a
 * long record is searched only once. It starts as all zeros. */
struct search {
    size_t fresh;   /* where the bytes that came since the last call begin; the caller sets it */
    size_t scanned; /* these two are the format's own */
    unsigned state;
};

struct record_format {
    /* Whether the options ask for this format. NULL for the default one. */
    bool (*is_chosen)(const struct syntax *syntax);

    /* The length of the whole records at the start of the text, or 0 if there is none yet. */
    size_t (*measure_records)(const struct syntax *syntax, const char *text, size_t size,
                              struct search *search);
    /* The same for a long line that has not ended yet, where `from` is the first byte that need be
     * searched. NULL if no record ends inside a line. */
    size_t (*measure_part_of_line)(const struct syntax *syntax, const char *text, size_t size,
                                   size_t from);
    /* About how many records end in a sample from anywhere in a list. */
    uint64_t (*count_in_sample)(const struct syntax *syntax, const char *sample, size_t size);

    /* The terminator of the first line or row, which is the header. */
    const char *(*find_header_end)(const struct syntax *syntax, struct text text);
    /* Fills `records`, which has none yet, and adds the text's line ends to its count of them. */
    void (*split)(const struct syntax *syntax, struct text text, struct skipping skipping,
                  struct records *records);

    /* The message for a record that goes over line ends and never ends. NULL if none can. */
    const char *unended_message;
    /* True only if every terminator ends a record, and `split` stays inside the text even while
     * another process changes it. */
    bool may_be_mapped;
    /* Whether the output is the input's own lines, which then keep their byte-order mark. */
    bool prints_whole_lines;
};

const struct record_format *choose_format(const struct syntax *syntax);

/* Replaces the contents of `records`. The header is taken off if the text `starts_list`. */
void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct skipping skipping, struct records *records);

static inline size_t size_of_text(struct text text) {
    return (size_t)(text.end - text.start);
}

#endif
