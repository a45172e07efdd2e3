/* Blank lines and comments, which a list of any key kind but text may have.
 *
 * A list of senders, looked up in a blocklist, needs more care. There a '#' may start a
 * comment or be part of an address, as in #bob@spam.example. And such a lookup makes what it can of
 * any key, so it would find a domain that a comment only mentions. So comments are cut off the
 * keys, and a line that could be either is looked up, and counts as a comment if it is
 * not found. */
#ifndef RECORDS_COMMENTS_H
#define RECORDS_COMMENTS_H

#include "records/format.h"

/* The kinds whose lists may have rules, and whose lookups try more than the key itself. */
static inline bool is_blocklist_kind(bitsift_key_kind kind) {
    return kind == BITSIFT_KEYS_DOMAIN || kind == BITSIFT_KEYS_ACCESS;
}

static inline bool has_comments(bitsift_key_kind kind) {
    return is_blocklist_kind(kind) || kind == BITSIFT_KEYS_EMAIL;
}

/* Only with its space is it surely no sender, as "!bob@spam.example" is. */
static inline bool is_adblock_comment(bitsift_key_kind kind, bitsift_key line) {
    const char *text = line.data;
    return line.size >= 2 && text[0] == '!' && text[1] == ' ' && is_blocklist_kind(kind);
}

/* For a row that starts with '#': whether its first cell cannot be data, as "#12" can. */
bool is_surely_comment(bitsift_key row, char delimiter);

/* A quick test that most records fail: all that a kind skips starts with '#', a space or less. */
static inline bool may_be_skipped(bitsift_key span) {
    return span.size == 0 || *(const unsigned char *)span.data <= '#';
}

static inline bool is_skipped(bitsift_key_kind kind, bitsift_key span) {
    return may_be_skipped(span) && bitsift_is_blank_line(kind, span.data, span.size);
}

/* Whether the text is a list of senders and has a '#' anywhere. */
bool may_have_sender_comments(struct text text, struct skipping skipping);

/* Whether it is one word that starts with '#' and has an '@', and so could be either. */
bool is_comment_or_address(bitsift_key key);

/* Cuts a comment off if what stands before it can be looked up. */
bitsift_key without_comment(const struct syntax *syntax, bitsift_key key);

/* Whether a record is a comment after all, given that its key was not found. */
bool is_comment_if_absent(bitsift_key span, bitsift_key key);

#endif
