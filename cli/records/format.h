/* A record format says how text divides into records, and where the key is in each.
 *
 * A format works at two moments. While the input is being read, by one thread at a time, it only
 * looks at each list's start, and finds where the last whole record ends, so that the reader can
 * cut there. Later, on all threads at once, it splits each piece into its records. Each call covers
 * a whole piece of text, so a format's own loops make no call through a pointer.
 *
 * A new format is one file that defines a struct record_format, and a row in formats.c. */
#ifndef RECORDS_FORMAT_H
#define RECORDS_FORMAT_H

#include "records/fields.h"
#include "records/rule_context.h"

/* The values of --format. */
enum framing { FRAMING_NOT_GIVEN, FRAMING_LINES, FRAMING_CSV, FRAMING_TSV, FRAMING_JSONL };

/* The word for one, or NULL past the last. */
const char *framing_name(unsigned framing);

/* What a command makes of lines that are not just a key. All zeros takes every line for one. */
struct skipping {
    bitsift_key_kind kind; /* each kind but text has blank lines and comments, and two have rules */
    bool reads_senders;    /* for lookups in a blocklist; see comments.h */
    bool takes_exceptions_as_keys;
    bool keeps_blank_lines; /* even those that are no JSON */
};

/* How a list is written. */
struct syntax {
    /* As the command line says. */
    size_t field_count; /* 0 if the whole record is the key */
    struct field fields[MAX_FIELDS];
    enum framing framing;
    char terminator; /* newline, or NUL for -z */
    char delimiter;  /* between columns, or 0 for the format's own */
    char separator;  /* between the values of --split, or 0 */
    bool is_raw, has_header, skips_invalid, is_typed;

    /* From choose_format, and then from the list's name and its start. */
    bool is_named_as_csv;
    struct rule_context rule_context;
    char suspected_delimiter; /* of a list that is read as lines, but looks like a table */
    bool has_padded_name;     /* a named field has spaces around its name in the header */
    bool is_format_open;      /* `format` is only a stand-in until the first line has been seen */
    const struct record_format *format;
    uint64_t header_columns; /* how many, if a field was found there by its name */

    struct skipping skipping; /* as the command says */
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
    const char *name; /* for messages */
    char delimiter;   /* by default; 0 if it has no columns */

    /* The length of the whole records at the start of the text, or 0 if there is none yet. */
    size_t (*measure_records)(const struct syntax *syntax, const char *text, size_t size,
                              struct search *search);
    /* The same for a long line that has not ended yet, where `from` is the first byte that need be
     * searched. NULL if no record ends inside a line. */
    size_t (*measure_part_of_line)(const struct syntax *syntax, const char *text, size_t size,
                                   size_t from);
    /* About how many records end in a sample from anywhere in a list. */
    uint64_t (*count_in_sample)(const struct syntax *syntax, const char *sample, size_t size);

    /* Optional. Learns from a list's first text. It is given each later one until it says true. */
    bool (*settle)(struct syntax *syntax, struct text text, struct failure *failure);
    /* The terminator of the first line or row, which is the header. */
    const char *(*find_header_end)(const struct syntax *syntax, struct text text);
    /* Fills `records`, which has none yet, and adds the text's line ends to its count of them. */
    void (*split)(const struct syntax *syntax, struct text text, struct records *records);

    /* The message for a record that goes over line ends and never ends. NULL if none can. */
    const char *unended_message;
    /* True only if `split` stays inside the text even while another process changes it. */
    bool may_be_mapped;
    /* Whether the output is the input's own lines, which then keep their byte-order mark. */
    bool prints_whole_lines;
};

extern const struct record_format lines_format, values_format, csv_format, tsv_format, jsonl_format;

bool has_named_field(const struct syntax *syntax);

/* A list's format comes from the options. With a named field it may be left open, for the list's
 * name to decide, or else its first line. The name is given without a suffix such as ".gz". */
void choose_format(struct syntax *syntax);
struct syntax syntax_for_name(struct syntax syntax, const char *path, size_t size);
void choose_format_by_text(struct syntax *syntax, struct text text);

/* The format's `settle`, if it has one. */
bool settle_syntax(struct syntax *syntax, struct text text, struct failure *failure);

/* Replaces the contents of `records`. The header is taken off if the text `starts_list`. */
void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct records *records);

static inline size_t size_of_text(struct text text) {
    return (size_t)(text.end - text.start);
}

#endif
