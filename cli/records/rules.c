#include "records/rules.h"

#include "records/comments.h"
#include "records/lines.h"
#include "records/scan.h"

#include <ctype.h>

static bool may_have_rules(const struct syntax *syntax, struct text text) {
    if (text.start == text.end)
        return false;
    if (syntax->rule_context.is_adblock_list || *text.start == '.')
        return true;
    /* Every rule has one of these bytes or an "@@", or starts with a dot. */
    const uint8_t terminator = (uint8_t)syntax->terminator;
    for (const char *at = text.start; at < text.end; at += PIECE_BYTES) {
        piece bytes = piece_at(at), next = piece_at(at + 1);
        piece_matches is_end = (bytes == terminator) | ((bytes == '\r') & (next == terminator));
        piece_matches is_mark = ((bytes < '+') & ~is_end) | (bytes == '|') | (bytes == '=') |
                                (bytes == ';') | (bytes == '[');
        piece_matches is_pair = (is_end & (next == '.')) | ((bytes == '@') & (next == '@'));
        if (mask_of(is_mark | is_pair))
            return true;
    }
    return false;
}

/* A sender can make its address look like a rule, as in ok.example OK@spam.example. So a lookup
 * takes a line for a rule only if that hides no '@'. */
static bool hides_address(bitsift_key line, bitsift_rule rule) {
    const char *start = line.data, *comment = memmem(start, line.size, " #", 2);
    const char *at = memrchr(start, '@', comment ? (size_t)(comment - start) : line.size);
    if (!at || is_adblock_comment(BITSIFT_KEYS_DOMAIN, line))
        return false;
    return rule.effect == BITSIFT_RULE_EMPTY || at >= end_of(rule.unread);
}

static bitsift_rule read_rule(const struct syntax *syntax, bitsift_key line) {
    const struct skipping *skipping = &syntax->skipping;
    bitsift_rule rule = bitsift_read_rule(skipping->kind, syntax->rule_context.is_adblock_list,
                                          line.data, line.size);
    if (rule.effect && skipping->reads_senders &&
        (rule.effect == BITSIFT_RULE_LEFT_OUT || hides_address(line, rule)))
        rule.effect = BITSIFT_RULE_NONE;
    if (rule.effect == BITSIFT_RULE_ALLOWS && skipping->takes_exceptions_as_keys)
        rule.effect = BITSIFT_RULE_BLOCKS;
    return rule;
}

static void keep_keys_of(bitsift_rule rule, bitsift_key span, struct records *records) {
    bitsift_key key;
    while (bitsift_next_rule_key(&rule, &key)) {
        reserve_records(records, records->count + 1);
        keep_record(records, span, key);
        records->shares_lines |= span.size == 0;
        span.size = 0;
    }
}

static void split_rules(const struct syntax *syntax, struct text text, struct records *records) {
    struct line_reading reading = line_reading_for(syntax, text);
    records->may_hold_comments = reading.has_sender_comments;
    begin_keeping(records);
    for (const char *at = text.start; at < text.end; records->line_ends++) {
        bitsift_key span = span_between(at, find_byte(at, text.end, syntax->terminator));
        if (end_of(span) == text.end)
            die_as_changed(text);
        at = end_of(span) + 1;
        bitsift_rule rule = read_rule(syntax, span);
        if (rule.effect == BITSIFT_RULE_NONE) {
            reserve_records(records, records->count + 1);
            keep_whole_line(syntax, reading, span, records);
        } else if (rule.effect == BITSIFT_RULE_BLOCKS) {
            keep_keys_of(rule, span, records);
        } else if (rule.effect == BITSIFT_RULE_ALLOWS) {
            set_aside(records, (struct aside){ASIDE_EXCEPTION, span, rule});
        } else if (rule.effect == BITSIFT_RULE_LEFT_OUT) {
            set_aside(records, (struct aside){ASIDE_LEFT_OUT, span, rule});
        }
    }
}

static bool settle(struct syntax *syntax, struct text text, struct failure *failure) {
    (void)failure;
    bitsift_key content = without_spaces(span_between(text.start, text.end));
    if (content.size == 0)
        return false;
    const char *end = memchr(content.data, syntax->terminator, content.size);
    bitsift_key line = end ? span_between(content.data, end) : content;
    syntax->rule_context.is_adblock_list = bitsift_starts_adblock_list(line.data, line.size);
    return true;
}

static void split(const struct syntax *syntax, struct text text, struct records *records) {
    if (may_have_rules(syntax, text))
        split_rules(syntax, text, records);
    else
        lines_format.split(syntax, text, records);
}

const struct record_format rules_format = {
    .name = "lines",
    .measure_records = measure_lines,
    .count_in_sample = count_lines,
    .settle = settle,
    .split = split,
    .may_be_mapped = true,
    .prints_whole_lines = true,
};

void collect_exceptions(struct buffer *exceptions, const struct records *records, size_t asides) {
    for (size_t i = 0; i < asides; i++) {
        bitsift_rule rule = records->asides[i].rule;
        bitsift_key key;
        while (records->asides[i].kind == ASIDE_EXCEPTION && bitsift_next_rule_key(&rule, &key)) {
            append(exceptions, key.data, key.size);
            append(exceptions, "\n", 1);
        }
    }
}
