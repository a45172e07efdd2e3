#include "options/values.h"

#include "common/quantities.h"
#include "common/url_rules.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

static _Noreturn void refuse(const struct option_spec *option, const char *value,
                             const char *wanted) {
    char letter[8] = "";
    if (option->letter)
        snprintf(letter, sizeof letter, " (-%c)", option->letter);
    die("%s%s: %s is not %s", option_phrase(option).text, letter,
        quoted_phrase(value, strlen(value)).text, wanted);
}

static void store(const struct option_spec *option, struct job *job, const void *value,
                  size_t size) {
    if (size != option->field.size)
        die("%s: the option table gives it a field of the wrong type", option_phrase(option).text);
    memcpy((char *)job + option->field.offset, value, size);
}

static void store_number(const struct option_spec *option, struct job *job, uint64_t number) {
    uint8_t byte = (uint8_t)number;
    uint32_t word = (uint32_t)number;
    if (option->field.size == sizeof byte)
        store(option, job, &byte, sizeof byte);
    else if (option->field.size == sizeof word)
        store(option, job, &word, sizeof word);
    else
        store(option, job, &number, sizeof number);
}

static uint64_t count_in(const struct option_spec *option, const char *value) {
    uint64_t count;
    if (!parse_count(value, &count) || count < option->least || count > option->most) {
        char wanted[400];
        snprintf(wanted, sizeof wanted, "a whole number from %s to %s%s",
                 count_phrase(option->least).text, count_phrase(option->most).text,
                 option->most > UINT32_MAX ? ", such as 50000, 1e9 or 10M" : "");
        refuse(option, value, wanted);
    }
    return count;
}

void read_count(const struct option_spec *option, const char *value, struct job *job) {
    store_number(option, job, count_in(option, value));
}

void read_size(const struct option_spec *option, const char *value, struct job *job) {
    uint64_t bytes;
    if (!parse_size(value, &bytes) || bytes == 0)
        refuse(option, value, "a size, such as 1.25GB or 512MiB");
    store_number(option, job, bytes);
}

static unsigned choice_in(const struct option_spec *option, const char *value) {
    unsigned choice, first = (unsigned)option->least;
    if (!find_name(option->choices, value, &choice) || choice < first) {
        char wanted[128] = "one of";
        for (unsigned i = first; option->choices(i); i++) {
            size_t used = strlen(wanted);
            snprintf(wanted + used, sizeof wanted - used, "%s %s", i > first ? "," : "",
                     option->choices(i));
        }
        refuse(option, value, wanted);
    }
    return choice;
}

void read_choice(const struct option_spec *option, const char *value, struct job *job) {
    store_number(option, job, choice_in(option, value));
}

void read_layout(const struct option_spec *option, const char *value, struct job *job) {
    read_choice(option, value, job);
    /* Not every structure is a layout, so the two are numbered differently. */
    unsigned structure;
    find_name(bitsift_structure_name, value, &structure);
    store_number(option, job, structure);
}

void read_character(const struct option_spec *option, const char *value, struct job *job) {
    char character = value[0];
    if (strcmp(value, "\\t") == 0 || strcmp(value, "tab") == 0)
        character = '\t';
    else if (strlen(value) != 1 || strchr("\"\r\n", character))
        refuse(option, value, "one ASCII character other than a quote or a line end");
    store(option, job, &character, sizeof character);
}

void read_constant(const struct option_spec *option, const char *value, struct job *job) {
    (void)value;
    store_number(option, job, option->constant);
}

void read_seed(const struct option_spec *option, const char *value, struct job *job) {
    job->has_random_seed = strcmp(value, "random") == 0;
    if (!job->has_random_seed) {
        read_count(option, value, job);
        return;
    }
    uint64_t seed;
    if (getentropy(&seed, sizeof seed) < 0)
        die_of_errno("--seed random");
    store_number(option, job, seed);
}

void read_rate(const struct option_spec *option, const char *value, struct job *job) {
    double rate;
    if (!parse_fraction(value, &rate) || rate >= 1 || rate < BITSIFT_MIN_ERROR_RATE)
        refuse(option, value, "a rate from 1e-24 to below 1, such as 0.01, 1% or 1e-6");
    store(option, job, &rate, sizeof rate);
}

/* To the library, 0 would mean the default. */
void read_share(const struct option_spec *option, const char *value, struct job *job) {
    double share, least = (double)option->least / 100;
    if (!parse_fraction(value, &share) || share > 1 || share < least) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a share from %g to 1, such as 0.8 or 80%%", least);
        refuse(option, value, wanted);
    }
    share = share > BITSIFT_ANY_OVERLAP ? share : BITSIFT_ANY_OVERLAP;
    store(option, job, &share, sizeof share);
}

void read_seconds(const struct option_spec *option, const char *value, struct job *job) {
    double seconds;
    if (!parse_seconds(value, &seconds))
        refuse(option, value, "a number of seconds");
    store(option, job, &seconds, sizeof seconds);
}

/* The library takes bare digits for seconds. Here they may have been meant as keys. */
void read_age(const struct option_spec *option, const char *value, struct job *job) {
    uint64_t seconds, count;
    bool has_unit = value[strspn(value, "0123456789")] != '\0';
    if (has_unit && bitsift_parse_age(value, strlen(value), &seconds) == BITSIFT_OK && seconds) {
        store_number(option, job, seconds);
        return;
    }
    refuse(option, value,
           parse_count(value, &count)
               ? "an age with its unit, such as 90s, 15m, 12h, 7d or 2w; --window-keys counts keys"
               : "an age from 1s to 5200w, as one whole number and s, m, h, d or w");
}

void read_text(const struct option_spec *option, const char *value, struct job *job) {
    store(option, job, &value, sizeof value);
}

void read_another_text(const struct option_spec *option, const char *value, struct job *job) {
    append((struct buffer *)((char *)job + option->field.offset), &value, sizeof value);
}

void read_set_flag(const struct option_spec *option, const char *value, struct job *job) {
    (void)value;
    job->set.flags |= (uint32_t)option->constant;
}

struct part {
    char text[MAX_FIELD_NAME_BYTES + 1];
};

/* One of the parts between a value's commas, as a string. */
static struct part string_of(const struct option_spec *option, bitsift_key typed) {
    struct part part = {""};
    if (typed.size == 0 || typed.size > MAX_FIELD_NAME_BYTES)
        die("%s: each of its parts between commas needs 1 to %d bytes", option_phrase(option).text,
            MAX_FIELD_NAME_BYTES);
    memcpy(part.text, typed.data, typed.size);
    return part;
}

void read_set_flags(const struct option_spec *option, const char *value, struct job *job) {
    for (bitsift_key rest = {value, strlen(value)}; rest.data;) {
        struct part word = string_of(option, take_typed_part(&rest, ','));
        job->set.flags |= url_rule_flag(choice_in(option, word.text));
    }
}

static void add_field(const struct option_spec *option, bitsift_key typed, struct syntax *syntax) {
    if (syntax->field_count == MAX_FIELDS)
        die("--field (-f) takes at most %d fields", MAX_FIELDS);
    struct part part = string_of(option, typed);
    uint64_t column;
    /* Such as "-1" and "2-4", which other tools take for numbers, are refused as those. */
    bool is_number =
        parse_count(part.text, &column) || !part.text[strspn(part.text, "0123456789-")];
    syntax->fields[syntax->field_count++] =
        (struct field){.typed = typed,
                       .is_named = !is_number,
                       .column = is_number ? count_in(option, part.text) : 0};
}

void read_fields(const struct option_spec *option, const char *value, struct job *job) {
    bitsift_key rest = {value, strlen(value)};
    uint64_t column;
    if (parse_count(value, &column)) { /* 1,000 is one number here too */
        add_field(option, rest, &job->syntax);
        return;
    }
    while (rest.data)
        add_field(option, take_typed_part(&rest, ','), &job->syntax);
}

/* A -z may still follow, so each key ends with a NUL until the terminator is known. */
void read_typed_key(const struct option_spec *option, const char *value, struct job *job) {
    (void)option;
    append(&job->typed_keys, value, strlen(value) + 1);
}
