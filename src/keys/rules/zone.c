/* Response policy zones, in the master file format of DNS. A record's owner is the name to act on,
 * followed by the zone's own name, the apex. The record's data is the action.
 *
 * Names are kept without their last dot. A file need not say what its apex is, as the server knows.
 * Then the origin and the apex both start out empty, and only relative owners can be read. */
#include "keys/rules/rules.h"

static bitsift_key text_of(const bitsift_rule_name *name) {
    return (bitsift_key){name->text, name->size};
}

/* Takes off the comment, and follows the brackets that let a record go on over several lines. */
static bitsift_key take_content(bitsift_key line, bool *is_in_brackets) {
    const char *text = line.data;
    bool is_quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        if (text[i] == '\\')
            i++;
        else if (text[i] == '"')
            is_quoted = !is_quoted;
        else if (text[i] == ';' && !is_quoted)
            line.size = i;
        else if ((text[i] == '(' || text[i] == ')') && !is_quoted)
            *is_in_brackets = text[i] == '(';
    }
    return line;
}

bitsift_key bs_take_record_type(bitsift_key *record) {
    bitsift_key word = bs_take_word(record);
    for (int i = 0; i < 2 && word.size; i++)
        if (bs_is_digit(*(const char *)word.data) || bs_is_word(word, "in"))
            word = bs_take_word(record);
    return word;
}

bool bs_starts_zone(bitsift_key line) {
    static const char *const directives[] = {"$ttl", "$origin", NULL};
    static const char *const types[] = {"soa", "cname", NULL};
    return bs_is_one_of(bs_take_word(&line), directives) ||
           (bs_is_one_of(bs_take_record_type(&line), types) && line.size);
}

/* Gives the whole of a name that may be relative to the origin. False if it is too long. */
static bool resolve(const bitsift_rule_reader *reader, bitsift_key word, bitsift_rule_name *name) {
    bitsift_rule_name origin = reader->origin;
    if (bs_is_word(word, "@")) {
        *name = origin;
        return true;
    }
    if (bs_skip_last(&word, '.'))
        origin.size = 0;
    size_t size = word.size + (origin.size ? 1U + origin.size : 0);
    if (size >= sizeof name->text)
        return false;
    memcpy(name->text, word.data, word.size);
    name->text[word.size] = '.';
    memcpy(name->text + word.size + 1, origin.text, origin.size);
    name->size = (uint8_t)size;
    return true;
}

static bool is_absolute(bitsift_key word) {
    return bs_skip_last(&word, '.');
}

/* False if the name is neither the ending nor below it. */
static bool skip_ending(bitsift_key *name, bitsift_key ending) {
    if (ending.size > name->size)
        return false;
    const char *end = (const char *)name->data + name->size - ending.size;
    for (size_t i = 0; i < ending.size; i++)
        if (bs_to_lower(end[i]) != bs_to_lower(((const char *)ending.data)[i]))
            return false;
    name->size -= ending.size;
    return ending.size == 0 || name->size == 0 || bs_skip_last(name, '.');
}

/* The first absolute name that stands for the zone is its apex, unless the SOA record has one. */
static void learn_apex(bitsift_rule_reader *reader, const bitsift_rule_name *apex) {
    reader->apex = *apex;
    if (!reader->has_absolute_origin)
        reader->origin = *apex;
    reader->has_absolute_origin = true;
}

static bitsift_rule read_directive(bitsift_rule_reader *reader, bitsift_key line) {
    bitsift_key directive = bs_take_word(&line), value = bs_take_word(&line);
    if (bs_is_word(directive, "$ttl"))
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    if (!bs_is_word(directive, "$origin") || !value.size ||
        !resolve(reader, value, &reader->origin))
        return bs_invalid_rule(
            "is a directive that cannot be followed; write the zone out in full, "
            "as named-compilezone does");
    if (is_absolute(value) && !reader->has_absolute_origin)
        learn_apex(reader, &reader->origin);
    return bs_without_keys(BITSIFT_RULE_KEYLESS);
}

static bitsift_rule_effect effect_of(bitsift_key type, bitsift_key data, bitsift_key name) {
    static const char *const blocking[] = {".", "*.", "rpz-drop.", NULL};
    if (bs_is_word(type, "a") || bs_is_word(type, "aaaa"))
        return bs_leads_nowhere(data) ? BITSIFT_RULE_BLOCKS : BITSIFT_RULE_LEFT_OUT;
    if (!bs_is_word(type, "cname"))
        return BITSIFT_RULE_LEFT_OUT;
    if (bs_is_one_of(data, blocking))
        return BITSIFT_RULE_BLOCKS;
    if (bs_is_word(data, "rpz-passthru."))
        return BITSIFT_RULE_ALLOWS;
    /* Older zones let a name pass by pointing it at itself. */
    bool is_itself = bs_skip_last(&data, '.') && skip_ending(&data, name) && data.size == 0;
    return is_itself ? BITSIFT_RULE_ALLOWS : BITSIFT_RULE_LEFT_OUT;
}

/* Such an owner stands for an address in the answer, for a name server, or for the client. */
static bool is_other_trigger(bitsift_key name) {
    const char *dot = memrchr(name.data, '.', name.size);
    return dot &&
           bs_starts_with(bs_text_from(name, (size_t)(dot - (const char *)name.data)), ".rpz-");
}

static bitsift_rule read_policy(const bitsift_rule_reader *reader, struct bs_rule_target target,
                                bitsift_key type, bitsift_key data) {
    bitsift_key name = text_of(&reader->owner);
    if (!skip_ending(&name, text_of(&reader->apex)) || is_other_trigger(name))
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    if (name.size == 0)
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    bitsift_rule_effect effect = effect_of(type, data, name);
    if (effect == BITSIFT_RULE_LEFT_OUT || !target.room)
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    bool is_for_subdomains = bs_skip_prefix(&name, "*.");
    name.data = memcpy(target.room, name.data, name.size);
    return bs_rule_for_name(target, effect, name, is_for_subdomains);
}

static bool is_type(bitsift_key word) {
    return word.size && bs_is_letter(*(const char *)word.data) && !bs_has_byte(word, '.');
}

/* A record that starts with a space has the owner of the one before. */
static bitsift_rule read_record(bitsift_rule_reader *reader, struct bs_rule_target target,
                                bitsift_key line) {
    bool has_owner = !bs_is_space(*(const char *)line.data);
    bitsift_key owner = has_owner ? bs_take_word(&line) : (bitsift_key){0};
    bitsift_key type = bs_take_record_type(&line), data = bs_take_word(&line);
    bool is_start = bs_is_word(type, "soa"), is_placed = reader->has_absolute_origin || is_start;
    if (has_owner)
        reader->has_owner =
            resolve(reader, owner, &reader->owner) && (is_placed || !is_absolute(owner));
    if (!is_type(type) || data.size == 0)
        return bs_invalid_rule("is no whole record, though the list is a zone");
    if (is_start && is_absolute(owner))
        learn_apex(reader, &reader->owner);
    else if (is_start)
        reader->apex = reader->owner;
    if (is_start)
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    if (!reader->has_owner)
        return bs_invalid_rule("has an owner that cannot be told from the zone's own name; put "
                               "$ORIGIN and that name at the top");
    return read_policy(reader, target, type, data);
}

bitsift_rule bs_read_zone_line(bitsift_rule_reader *reader, struct bs_rule_target target,
                               bitsift_key line) {
    if (bs_starts_with(bs_trim(line), "#"))
        return bs_without_keys(BITSIFT_RULE_EMPTY);
    bool is_continued = reader->is_in_brackets;
    line = take_content(line, &reader->is_in_brackets);
    if (bs_trim(line).size == 0)
        return bs_without_keys(BITSIFT_RULE_EMPTY);
    if (is_continued)
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    return bs_starts_with(line, "$") ? read_directive(reader, line)
                                     : read_record(reader, target, line);
}
