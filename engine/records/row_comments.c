/* A row that starts with '#' may be a comment, a row that was turned off, or data such as "#12".
 * Where that is not sure, it has no key: so it is neither blocked nor lost. */
#include "records/row_comments.h"

#include "common/memory.h"
#include "records/comments.h"

#include <ctype.h>

static bool is_valid_key(bitsift_key_kind kind, bitsift_key key) {
    char form[1024];
    size_t size;
    return key.size + BITSIFT_NORMAL_FORM_SLACK <= sizeof form &&
           bitsift_normalise(kind, key.data, key.size, form, &size) == BITSIFT_OK;
}

static bool takes_comment(const struct syntax *syntax, bitsift_key row, const bitsift_key *key,
                          struct records *records) {
    char delimiter = syntax->table.dialect.delimiter;
    bool has_header = syntax->table.first_row == FIRST_ROW_IS_HEADER;
    bool is_between_cells =
        strchr(USUAL_DELIMITERS, delimiter) && memchr(row.data, delimiter, row.size);
    if (!key || !(has_header || is_between_cells))
        return true;
    bool is_numbered =
        isdigit(((const unsigned char *)row.data)[1]) && !is_surely_comment(row, delimiter);
    bool is_valid = is_valid_key(syntax->skipping.kind, *key);
    if (is_valid && (has_header || is_numbered))
        return false;
    if (is_between_cells && (is_valid || has_header || is_numbered))
        set_aside_as_keyless(records, row);
    return true;
}

/* Hosts files, Postfix's tables and dnsmasq's lines have columns too, of which -f may pick the
 * name. An exception whose key does not stand in the row, as in ".com OK", is left out. */
static bool takes_entry(const struct syntax *syntax, bitsift_key row, bitsift_key key,
                        struct records *records) {
    enum { LONGEST_ROW = 1024 };
    char delimiter = syntax->table.dialect.delimiter, room[BITSIFT_RULE_ROOM(LONGEST_ROW)];
    if (syntax->table.first_row == FIRST_ROW_IS_HEADER ||
        !is_blocklist_kind(syntax->skipping.kind) ||
        (delimiter != '/' && !isblank((unsigned char)delimiter)) || syntax->skipping.reads_senders)
        return false;
    bitsift_rule rule = bitsift_read_next_rule(&(bitsift_rule_reader){0}, syntax->skipping.kind,
                                               row.data, smaller(row.size, LONGEST_ROW), room);
    if (rule.effect == BITSIFT_RULE_KEYLESS && key.data != row.data &&
        bitsift_key_flaw(syntax->skipping.kind, 0, BITSIFT_TO_ADD, key.data, key.size)) {
        set_aside_as_keyless(records, row);
        return true;
    }
    if (rule.effect != BITSIFT_RULE_ALLOWS || syntax->skipping.takes_exceptions_as_keys)
        return false;
    if (rule.unread.data == room) {
        set_aside(records, (struct aside){.kind = ASIDE_LEFT_OUT, .span = row});
        return true;
    }
    if (end_of(key) <= (const char *)rule.unread.data ||
        (const char *)key.data >= end_of(rule.unread))
        return false;
    set_aside(records, (struct aside){.kind = ASIDE_EXCEPTION, .span = row, .rule = rule});
    return true;
}

bool takes_row_as_rule(const struct syntax *syntax, bitsift_key row, const bitsift_key *key,
                       struct records *records) {
    if (is_adblock_comment(syntax->skipping.kind, row) || is_skipped(syntax->skipping.kind, row))
        return takes_comment(syntax, row, key, records);
    return key && takes_entry(syntax, row, *key, records);
}
