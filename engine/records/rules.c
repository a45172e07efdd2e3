#include "records/rules.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "records/comments.h"
#include "records/lines.h"
#include "records/scan.h"

#include <ctype.h>

static bool may_have_rules(const struct syntax *syntax, struct text text) {
    if (text.start == text.end)
        return false;
    if (!bitsift_takes_plain_keys(&syntax->rule_context.at_end) || *text.start == '.')
        return true;
    /* Every rule has one of these bytes or an "@@", starts with a dot, or ends in a colon. */
    const uint8_t terminator = (uint8_t)syntax->terminator;
    for (const char *at = text.start; at < text.end; at += PIECE_BYTES) {
        piece bytes = piece_at(at), next = piece_at(at + 1);
        piece_matches is_end = (bytes == terminator) | ((bytes == '\r') & (next == terminator));
        piece_matches is_mark = ((bytes < '+') & ~is_end) | (bytes == '|') | (bytes == '=') |
                                (bytes == ';') | (bytes == '[') |
                                (bytes == (uint8_t)BYTE_ORDER_MARK[0]);
        piece_matches is_pair = (is_end & (next == '.')) | ((bytes == '@') & (next == '@')) |
                                ((bytes == ':') & (next < ' '));
        if (mask_of(is_mark | is_pair))
            return true;
    }
    return false;
}

/* A sender can make its address look like a rule, as in ok.example OK a@spam.example. */
static bool may_be_sender(bitsift_key line, bitsift_rule rule) {
    const char *start = line.data, *comment = memmem(start, line.size, " #", 2);
    const char *end = comment ? comment : end_of(line),
               *at = memrchr(start, '@', (size_t)(end - start));
    if (!at)
        return false;
    if (rule.effect ==
        BITSIFT_RULE_EMPTY) /* only with its space is such a mark surely a comment's */
        return line.size < 2 || start[1] != ' ';
    bitsift_key host = without_spaces(span_between(at + 1, end));
    for (const char *each = host.data; each < end_of(host); each++)
        if (isspace((unsigned char)*each) || *each == '|')
            return false;
    return at > start;
}

/* A URL can look like a rule for how a page looks, and in an AdBlock list like a pattern. */
static bool is_url(bitsift_key line) {
    const char *at = line.data;
    while (at < end_of(line) && isalpha((unsigned char)*at))
        at++;
    return at > (const char *)line.data && end_of(line) - at > 3 && memcmp(at, "://", 3) == 0;
}

/* A lookup has no set to leave a rule out of. */
static bitsift_rule_effect effect_in_lookup(bitsift_key line, bitsift_rule rule) {
    if (may_be_sender(line, rule) || (rule.effect == BITSIFT_RULE_LEFT_OUT && is_url(line)))
        return BITSIFT_RULE_NONE;
    return rule.effect == BITSIFT_RULE_LEFT_OUT ? BITSIFT_RULE_KEYLESS : rule.effect;
}

/* Any keys that it has to write lie at the end of the records' rewritten ones. */
static bitsift_rule read_rule(const struct syntax *syntax, bitsift_rule_reader *reader,
                              bitsift_key line, struct records *records) {
    const struct skipping *skipping = &syntax->skipping;
    char *room = room_in_key(records, BITSIFT_RULE_ROOM(line.size));
    bitsift_rule rule = bitsift_read_next_rule(reader, skipping->kind, line.data, line.size, room);
    if (rule.unread.data == room) {
        extend_key(records, rule.unread.size);
        finish_key(records);
    }
    if (!syntax->rule_context.holds_rules) {
        rule.spelling = 0;
        rule.effect = rule.effect == BITSIFT_RULE_CANCELS ? BITSIFT_RULE_LEFT_OUT : rule.effect;
    }
    if (rule.effect && skipping->reads_senders)
        rule.effect = effect_in_lookup(line, rule);
    if (rule.effect == BITSIFT_RULE_ALLOWS && skipping->takes_exceptions_as_keys)
        rule.effect = BITSIFT_RULE_BLOCKS;
    return rule;
}

static void keep_with_keys_of(bitsift_rule rule, bitsift_key span, struct records *records) {
    size_t before = records->added_keys.size;
    for (bitsift_key key; bitsift_next_rule_key(&rule, &key);)
        add_key(records, key);
    if (records->added_keys.size == before)
        return;
    append_record(records, span.data, end_of(span));
    end_keys_of_record(records);
}

static void keep_plain_line(const struct syntax *syntax, struct line_reading reading,
                            bitsift_key span, struct records *records) {
    size_t before = records->count;
    reserve_records(records, before + 1);
    keep_whole_line(syntax, reading, span, records);
    if (records->count == before)
        return;
    add_key(records, records->own_keys[before]);
    end_keys_of_record(records);
}

/* Says whether to go on. */
static bool take_rule(const struct syntax *syntax, bitsift_rule rule, bitsift_key span,
                      struct records *records) {
    if (bitsift_must_hold_rule(&rule))
        set_aside(records, (struct aside){ASIDE_EXCEPTION, span, rule});
    else if (rule.effect == BITSIFT_RULE_BLOCKS)
        keep_with_keys_of(rule, span, records);
    if (rule.effect == BITSIFT_RULE_LEFT_OUT)
        set_aside(records, (struct aside){.kind = ASIDE_LEFT_OUT, .span = span});
    if (rule.effect == BITSIFT_RULE_KEYLESS)
        set_aside_as_keyless(records, span);
    if (rule.effect != BITSIFT_RULE_INVALID)
        return true;
    bitsift_key line = without_spaces(span);
    fail_at(&records->failure, span.data, "%s %.*s", quoted_phrase(line.data, line.size).text,
            (int)rule.unread.size, (const char *)rule.unread.data);
    return pass_over_invalid(records, span, syntax->skips_invalid);
}

static void split_rules(const struct syntax *syntax, struct text text, struct records *records) {
    struct line_reading reading = line_reading_for(syntax, text);
    bitsift_rule_reader reader = syntax->rule_context.at_start;
    records->may_hold_comments = reading.has_sender_comments;
    begin_keeping(records);
    for (const char *at = text.start; at < text.end; records->line_ends++) {
        bitsift_key span = span_between(at, find_byte(at, text.end, syntax->terminator));
        if (end_of(span) == text.end)
            die_as_changed(text);
        at = end_of(span) + 1;
        span = reading.is_tidied ? without_mark(span) : span;
        bitsift_rule rule = read_rule(syntax, &reader, span, records);
        if (rule.effect == BITSIFT_RULE_NONE)
            keep_plain_line(syntax, reading, span, records);
        else if (!take_rule(syntax, rule, span, records))
            break;
    }
}

/* Any line may bear on the next, so this is never done. */
static bool settle(struct syntax *syntax, struct text text, struct failure *failure) {
    (void)failure;
    struct rule_context *context = &syntax->rule_context;
    if (!context->has_begun)
        text.start += syntax->head_size;
    context->has_begun = true;
    context->at_start = context->at_end;
    bitsift_skip_rules(&context->at_end, text.start, size_of_text(text), syntax->terminator);
    return false;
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

static void append_keys(struct buffer *lines, bitsift_rule rule) {
    for (bitsift_key key; bitsift_next_rule_key(&rule, &key);) {
        append(lines, key.data, key.size);
        append(lines, "\n", 1);
    }
}

/* A held rule has a line for each key. Where that is not just an exception's key, it starts with
 * this mark and a byte each for the effect and the spelling. No key starts so. */
enum { HELD_MARK = '\t', HELD_HEAD_BYTES = 3 };

void collect_exceptions(struct buffer *held, const struct records *records, size_t asides) {
    for (size_t i = 0; i < asides; i++) {
        bitsift_rule rule = records->asides[i].rule;
        if (records->asides[i].kind != ASIDE_EXCEPTION)
            continue;
        if (rule.spelling) {
            append(held, (uint8_t[]){HELD_MARK, (uint8_t)rule.effect, rule.spelling},
                   HELD_HEAD_BYTES);
            rule.effect = BITSIFT_RULE_ALLOWS; /* which gives its one key */
        }
        append_keys(held, rule);
    }
}

static bitsift_rule take_held_rule(const char **at, const char *end) {
    bitsift_rule rule = {.effect = BITSIFT_RULE_ALLOWS};
    if (end - *at > HELD_HEAD_BYTES && **at == HELD_MARK) {
        rule = (bitsift_rule){.effect = (uint8_t)(*at)[1], .spelling = (uint8_t)(*at)[2]};
        *at += HELD_HEAD_BYTES;
    }
    const char *line_end = memchr(*at, '\n', (size_t)(end - *at));
    rule.unread = span_between(*at, line_end ? line_end : end);
    *at = line_end ? line_end + 1 : end;
    return rule;
}

struct buffer keys_of_held_rules(const struct buffer *held, bitsift_rule_effect effect) {
    struct buffer keys = {0};
    if (held->size == 0)
        return keys;
    bitsift_rule *rules =
        resize(NULL, (count_byte(held->bytes, held->size, '\n') + 1) * sizeof *rules);
    size_t count = 0;
    for (const char *at = held->bytes, *end = at + held->size; at < end;)
        rules[count++] = take_held_rule(&at, end);
    die_if_out_of_memory(bitsift_cancel_rules(rules, count) < 0);
    for (size_t i = 0; i < count; i++)
        if (rules[i].effect == effect)
            append_keys(&keys, rules[i]);
    release(rules);
    return keys;
}
