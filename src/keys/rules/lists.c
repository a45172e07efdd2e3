/* Which format a blocklist's line has. Most can be told apart line by line. But AdBlock's patterns
 * may look like anything, and a zone's records depend on each other, so a list's start decides
 * those two. And in a Postfix table, an indented line goes on with the entry before it. */
#include "keys/rules/rules.h"

enum format { BEFORE_ANY_LINE, AFTER_COMMENTS, MIXED, ADBLOCK, ZONE };

/* The last line that could be continued. The reader's `owner` has the text of a lone word. */
enum previous_line { NO_ENTRY, LONE_WORD, ACCESS_ENTRY };

/* Lists that have been joined have one at the start of each. */
static bitsift_key without_byte_order_mark(bitsift_key line) {
    bs_skip_prefix(&line, "\xef\xbb\xbf");
    return line;
}

static bool is_indented(bitsift_key line) {
    return line.size && bs_is_space(*(const char *)line.data);
}

/* As in "*.a.example", ".a.example" and "*@a.example", which all block the name itself too. */
static bitsift_rule read_wildcard(struct bs_rule_target target, bitsift_key line) {
    bitsift_key name = line;
    bool has_wildcard =
        bs_skip_prefix(&name, "*.") || bs_skip_prefix(&name, ".") || bs_skip_prefix(&name, "*@");
    bitsift_rule rule = has_wildcard ? bs_rule_for_name(target, BITSIFT_RULE_BLOCKS, name, false)
                                     : (bitsift_rule){0};
    bool lacks_room = rule.effect && !target.room && bs_is_name(target.kind, name);
    return rule.unread.size || lacks_room ? rule : bs_without_keys(BITSIFT_RULE_NONE);
}

/* Lists of networks have such comments. */
static bitsift_rule read_key_before_semicolon(bitsift_key_kind kind, bitsift_key line) {
    bitsift_key key = bs_take_word(&line);
    bool fits = kind == BITSIFT_KEYS_ACCESS && bs_starts_with(bs_trim(line), ";") &&
                bs_is_key_for(BITSIFT_TO_ADD, kind, key);
    return fits ? bs_with_key(BITSIFT_RULE_BLOCKS, key) : bs_without_keys(BITSIFT_RULE_NONE);
}

/* For a line that is no plain key, and has lost its comment. */
static bitsift_rule read_any_format(struct bs_rule_target target, bitsift_key line) {
    if (bs_starts_with(line, "|") || bs_starts_with(line, "@@"))
        return bs_read_adblock_rule(target, line);
    bitsift_rule rule = bs_read_dnsmasq_line(target, line);
    if (!rule.effect)
        rule = bs_read_unbound_line(target, line);
    if (!rule.effect)
        rule = bs_read_access_line(target, line);
    if (!rule.effect)
        rule = read_key_before_semicolon(target.kind, line);
    return rule.effect ? rule : bs_read_hosts_line(target.kind, line);
}

static bitsift_rule read_lone_line(struct bs_rule_target target, bool is_in_adblock_list,
                                   bitsift_key line) {
    bitsift_key whole = bs_trim(line), text = bs_trim(bs_without_comment(whole));
    if (text.size == 0) {
        bool is_rule = is_in_adblock_list && bs_is_cosmetic(whole);
        return bs_without_keys(is_rule ? BITSIFT_RULE_LEFT_OUT : BITSIFT_RULE_EMPTY);
    }
    if ((is_indented(line) && bs_is_action(text)) || bs_is_negated_entry(text))
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    bitsift_rule rule = {0};
    if (!is_in_adblock_list || bs_starts_with(text, "*@"))
        rule = read_wildcard(target, text);
    if (rule.effect ||
        (!is_in_adblock_list && bs_is_key_for(BITSIFT_TO_LOOK_UP, target.kind, text)))
        return rule;
    if (bs_starts_with(text, "!") || bs_starts_with(text, ";") || bs_is_adblock_title(text))
        return bs_without_keys(BITSIFT_RULE_EMPTY);
    rule = read_any_format(target, text);
    if (rule.effect)
        return rule;
    if (is_in_adblock_list)
        return bs_read_adblock_rule(target, text);
    return bs_without_keys(bs_is_cosmetic(text) ? BITSIFT_RULE_LEFT_OUT : BITSIFT_RULE_NONE);
}

bitsift_rule bitsift_read_rule(bitsift_key_kind kind, bool is_in_adblock_list, const void *line,
                               size_t size) {
    if (!bs_is_blocklist_kind(kind))
        return bs_without_keys(BITSIFT_RULE_NONE);
    bitsift_rule rule = read_lone_line((struct bs_rule_target){kind, NULL}, is_in_adblock_list,
                                       (bitsift_key){line, size});
    if (rule.effect == BITSIFT_RULE_KEYLESS)
        return bs_without_keys(BITSIFT_RULE_EMPTY);
    return rule.effect == BITSIFT_RULE_CANCELS ? bs_without_keys(BITSIFT_RULE_LEFT_OUT) : rule;
}

/* ---- From line to line ---- */

static void learn_format(bitsift_rule_reader *reader, bitsift_key line) {
    line = bs_trim(line);
    if (line.size == 0)
        return;
    if (reader->format == BEFORE_ANY_LINE && bitsift_starts_adblock_list(line.data, line.size))
        reader->format = ADBLOCK;
    else if (bs_starts_with(line, "#") || bs_starts_with(line, ";"))
        reader->format = AFTER_COMMENTS;
    else
        reader->format = bs_starts_zone(line) ? ZONE : MIXED;
    reader->has_owner = reader->format == ZONE; /* that is the apex, until a record names one */
}

static void note_entry(bitsift_rule_reader *reader, bitsift_key text) {
    bitsift_key rest = text;
    if (bs_take_word(&rest).size < text.size || text.size > sizeof reader->owner.text) {
        reader->previous_line = bs_is_access_line(text) ? ACCESS_ENTRY : NO_ENTRY;
        return;
    }
    reader->previous_line = LONE_WORD;
    reader->owner.size = (uint8_t)text.size;
    memcpy(reader->owner.text, text.data, text.size);
}

static bitsift_rule read_mixed_line(bitsift_rule_reader *reader, struct bs_rule_target target,
                                    bitsift_key line) {
    bitsift_key text = bs_trim(bs_without_comment(line));
    if (text.size == 0)
        return bs_without_keys(BITSIFT_RULE_EMPTY);
    if (!is_indented(line)) {
        note_entry(reader, text);
    } else if (reader->previous_line == ACCESS_ENTRY) {
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    } else if (reader->previous_line == LONE_WORD && bs_is_action(text)) {
        reader->previous_line = ACCESS_ENTRY;
        return bs_read_late_action(target, (bitsift_key){reader->owner.text, reader->owner.size},
                                   text);
    }
    return read_lone_line(target, false, line);
}

bitsift_rule bitsift_read_next_rule(bitsift_rule_reader *reader, bitsift_key_kind kind,
                                    const void *text, size_t size, char *room) {
    bitsift_key line = without_byte_order_mark((bitsift_key){text, size});
    struct bs_rule_target target = {.kind = kind};
    target.room = room;
    if (!bs_is_blocklist_kind(kind))
        return bs_without_keys(BITSIFT_RULE_NONE);
    if (reader->format < MIXED)
        learn_format(reader, line);
    if (reader->format == ZONE)
        return bs_read_zone_line(reader, target, line);
    if (reader->format == MIXED)
        return read_mixed_line(reader, target, line);
    return read_lone_line(target, reader->format == ADBLOCK, line);
}

/* In a mixed list, no line before the last that starts an entry can matter. */
static bitsift_key from_last_entry(bitsift_key lines, char terminator) {
    const char *text = lines.data;
    for (size_t end = lines.size; end;) {
        const char *previous = memrchr(text, terminator, end - 1);
        size_t start = previous ? (size_t)(previous + 1 - text) : 0;
        bitsift_key line = without_byte_order_mark((bitsift_key){text + start, end - 1 - start});
        if (line.size && !is_indented(line) && !bs_starts_with(line, "#"))
            return bs_text_from(lines, start);
        end = start;
    }
    return lines;
}

static void skip_line(bitsift_rule_reader *reader, bitsift_key *lines, char terminator) {
    bitsift_key line = bs_take_until(lines, terminator);
    bitsift_read_next_rule(reader, BITSIFT_KEYS_ACCESS, line.data, line.size, NULL);
}

void bitsift_skip_rules(bitsift_rule_reader *reader, const void *text, size_t size,
                        char terminator) {
    bitsift_key lines = {text, size};
    while (lines.size && reader->format < MIXED)
        skip_line(reader, &lines, terminator);
    if (reader->format == MIXED)
        lines = from_last_entry(lines, terminator);
    while (lines.size && reader->format != ADBLOCK)
        skip_line(reader, &lines, terminator);
}

bool bitsift_takes_plain_keys(const bitsift_rule_reader *reader) {
    return reader->format != ADBLOCK && reader->format != ZONE;
}
