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
#include "records/table.h"

/* The values of --format. */
enum framing { FRAMING_NOT_GIVEN, FRAMING_LINES, FRAMING_CSV, FRAMING_TSV, FRAMING_JSONL };

/* The word for one, or NULL past the last. */
const char *framing_name(unsigned framing);

/* What a set makes of a key. */
enum text_use { AS_ONE_KEY, AS_WORDS, AS_PARAGRAPHS };

/* What a command makes of lines that are not just a key. All zeros takes every line for one. */
struct skipping {
    bitsift_key_kind kind; /* each kind but text has blank lines and comments, and two have rules */
    enum text_use texts;
    bool reads_senders; /* for lookups in a blocklist; see comments.h */
    bool takes_exceptions_as_keys;
    bool reads_quoted_keys; /* as `allow --list` prints them */
    bool keeps_blank_lines; /* even those that are no JSON */
};

struct history;

/* How a list is written. */
struct syntax {
    /* As the command line says. */
    size_t field_count; /* 0 if the whole record is the key */
    struct field fields[MAX_FIELDS];
    enum framing framing;
    char terminator; /* newline, or NUL for -z */
    char delimiter;  /* between columns, or 0 to have it found */
    char separator;  /* between the values of --split, or 0 */
    bool is_raw, has_header, has_no_header, skips_invalid, is_typed;

    /* From the list's name and its start. Until that has been seen, `format` is a stand-in. */
    enum framing framing_by_name;
    const struct record_format *format;
    struct table_form table;
    size_t head_size; /* of the header and its titles, which are printed once */
    bool is_parquet;  /* its text has a line of JSON for each row */
    bool begins_history;
    bool is_seen_list;
    bool is_output; /* it is a list of --seen that the run appends to */
    struct rule_context rule_context;

    const struct history *history; /* of the set, or NULL */
    struct skipping skipping;      /* as the command says */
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
    /* Fills `records`, which has none yet, and adds the text's line ends to its count of them. */
    void (*split)(const struct syntax *syntax, struct text text, struct records *records);

    /* For a format that unescapes a lone field. The first gives where the value of a record's field
     * starts, and the second goes on from a place in it past so many bytes of the key. */
    const char *(*find_escaped)(const struct records *records, size_t index);
    const char *(*skip_escaped)(const char *at, const char *end, size_t size);

    /* The message for a record that goes over line ends and never ends. NULL if none can. */
    const char *unended_message;
    /* True only if `split` stays inside the text even while another process changes it. */
    bool may_be_mapped;
    /* Whether the output is the input's own lines, which then keep their byte-order mark. */
    bool prints_whole_lines;
};

extern const struct record_format lines_format, values_format, csv_format, tsv_format, jsonl_format;

bool has_named_field(const struct syntax *syntax);
/* Whether the options or the list's name say that it is a table. */
bool is_told_table(const struct syntax *syntax);

/* The first gives a stand-in for the format, by the options. The second adds what a list's name
 * says, which is given without a suffix such as ".gz". start.h has the rest. */
void choose_format(struct syntax *syntax);
struct syntax syntax_for_name(struct syntax syntax, const char *path, size_t size);

/* The format's `settle`, if it has one. */
bool settle_syntax(struct syntax *syntax, struct text text, struct failure *failure);

/* Replaces the contents of `records`. The header is taken off if the text `starts_list`. */
void find_records(const struct syntax *syntax, struct text text, bool starts_list,
                  struct records *records);

static inline size_t size_of_text(struct text text) {
    return (size_t)(text.end - text.start);
}

#endif
