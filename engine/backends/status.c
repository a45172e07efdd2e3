#include "backends/status.h"

#include "bitsift_protocol.h"
#include "common/abilities.h"
#include "common/phrases.h"
#include "compression/compression.h"
#include "input/tidying.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

const char *explain_status(bitsift_status status) {
    switch (status) {
    case BITSIFT_ERROR_IO:
        if (errno == EBUSY)
            return "the file is busy, as one that is mounted on its own cannot be replaced; mount "
                   "its directory instead";
        if (errno == ESTALE)
            return "the file was moved or replaced while this run was writing it; keys since the "
                   "last commit are not recorded";
        return strerror(errno);
    case BITSIFT_ERROR_FORMAT:
        return "not a bitsift set; the set comes before the lists, and 'bitsift create' makes one";
    case BITSIFT_ERROR_DAMAGED:
        return "the set is damaged or cut short; restore it from a copy, or rebuild it";
    case BITSIFT_ERROR_NEWER:
        return "the set was written by a later version of bitsift; upgrade to read it";
    case BITSIFT_ERROR_EXISTS:
        return "already exists; add --force to replace it";
    default:
        return bitsift_status_text(status);
    }
}

int system_error_of(bitsift_status status) {
    if (status == BITSIFT_ERROR_MEMORY)
        return ENOMEM;
    if (status == BITSIFT_ERROR_EXISTS)
        return EEXIST;
    if (status == BITSIFT_ERROR_DAMAGED || status == BITSIFT_ERROR_NEWER ||
        status == BITSIFT_ERROR_FORMAT)
        return EBADMSG;
    return status == BITSIFT_ERROR_IO ? errno : 0;
}

void require_success(bitsift_status status, const char *subject) {
    if (status < 0)
        die_of(system_error_of(status), "%s: %s", subject, explain_status(status));
}

const char *advice_for_other_file(const void *start, size_t size) {
    if (size >= strlen(SET_MAGIC) && memcmp(start, SET_MAGIC, strlen(SET_MAGIC)) == 0)
        return "it starts as a bitsift set does, which needs no import";
    bool may_match;
    if (compression_by_magic(start, size, &may_match))
        return "it starts as compressed data does, so unpack it first";
    return NULL;
}

void check_redisbloom_import(bitsift_status status, const bitsift_set *set, const char *subject) {
    if (status == BITSIFT_ERROR_FORMAT)
        die("%s: not the dump of a Bloom filter from RedisBloom 2.2.1 or later", subject);
    if (status == BITSIFT_ERROR_DAMAGED)
        die("%s: the dump has fewer or more bytes than its header says; it needs each chunk of "
            "BF.SCANDUMP once, in order",
            subject);
    if (status == BITSIFT_ERROR_UNSUPPORTED)
        die("%s: " REDISBLOOM_LIMITS, subject);
    if (status == BITSIFT_ERROR_TOO_LARGE)
        die("%s: the filter and its room for new keys would pass the memory limit; raise -m, or "
            "lower -n",
            subject);
    require_success(status, subject);
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    if (info.imported_error_rate > 2 * info.error_rate)
        warning("%s: RedisBloom's bits give false positives at a rate of %s; only the new keys' "
                "stages keep to %s",
                subject, rate_phrase(info.imported_error_rate).text,
                rate_phrase(info.error_rate).text);
}

static const char *kind_phrase(const bitsift_info *info) {
    static const char *const phrases[] = {
        [BITSIFT_KEYS_TEXT] = "valid UTF-8, as the chars funnel needs",
        [BITSIFT_KEYS_URL] = "a URL",
        [BITSIFT_KEYS_DOMAIN] = "a domain name",
        [BITSIFT_KEYS_EMAIL] = "a mail address",
        [BITSIFT_KEYS_INT] = "a decimal integer",
        [BITSIFT_KEYS_ACCESS] = "a mail address, a domain, an IP address or a network",
    };
    return phrases[info->keys];
}

static const char *range_phrase(const bitsift_info *info) {
    if (has_abilities(info->structure, BITSIFT_KEEPS_KEYS))
        return "a bitmap's range of 0 to 2^63 - 1; a filter with --keys int takes any 64-bit "
               "integer, and so does dedup --exact";
    if (has_abilities(info->structure, BITSIFT_MATCHES_GUAVA))
        return info->funnel == BITSIFT_FUNNEL_INT ? "the range of a Java int"
                                                  : "the range of a Java long";
    return "the range of 64-bit integers; use --keys text for longer numbers";
}

static bool is_access_key(bitsift_key key) {
    char normal[1024];
    size_t size;
    return key.size + BITSIFT_NORMAL_FORM_SLACK <= sizeof normal &&
           bitsift_normalise(BITSIFT_KEYS_ACCESS, key.data, key.size, normal, &size) == BITSIFT_OK;
}

static bool starts_with_access_key(bitsift_key line) {
    const unsigned char *text = line.data;
    size_t size = 0;
    while (size < line.size && !isspace(text[size]))
        size++;
    return size > 0 && is_access_key((bitsift_key){text, size});
}

static bool is_bare_url(bitsift_key key) {
    const char *text = key.data, *colon = memmem(text, key.size, "://", 3);
    while (text < end_of(key) && isalpha((unsigned char)*text))
        text++;
    return text == colon;
}

static const char *advice_for_bad_key(bitsift_key key, bitsift_key_kind kind) {
    if (key.size == 0)
        return "the field is empty, and --skip-invalid goes on past such lines";
    if (kind == BITSIFT_KEYS_ACCESS && !memchr(key.data, '<', key.size) &&
        starts_with_access_key(key))
        return "what follows the entry is no Postfix action that bitsift knows, such as REJECT or "
               "OK; correct the line, pick a column with -f, or go on past such lines with "
               "--skip-invalid";
    if ((kind == BITSIFT_KEYS_DOMAIN || kind == BITSIFT_KEYS_ACCESS) && is_bare_url(key))
        return "for a URL, give its host alone, or use a set of --keys url";
    if (memchr(key.data, ',', key.size) || memchr(key.data, '\t', key.size) ||
        *(const char *)key.data == '{')
        return "-f picks a column or a JSON field, and --split reads several values a line";
    if (kind == BITSIFT_KEYS_DOMAIN && is_access_key(key))
        return "a set of --keys access can hold it";
    if (kind == BITSIFT_KEYS_ACCESS && isxdigit(*(const unsigned char *)key.data) &&
        memchr(key.data, '/', key.size))
        return "a network's address must end in zeros, as in 192.0.2.0/24";
    return "correct the line, use --header if it is a heading, or go on past such lines with "
           "--skip-invalid";
}

static void fail_as_no_key(struct failure *failure, const void *at, bitsift_key key,
                           const bitsift_info *info) {
    struct phrase quoted = quoted_phrase(key.data, key.size);
    const char *flaw =
        bitsift_key_flaw(info->keys, info->flags, BITSIFT_TO_ADD, key.data, key.size);
    if (flaw)
        fail_at(failure, at,
                "%s %s. --header goes on past a heading, and --skip-invalid past any such line",
                quoted.text, flaw);
    else
        fail_at(failure, at, "%s is not %s; %s", quoted.text, kind_phrase(info),
                advice_for_bad_key(key, info->keys));
}

const char *what_is_counted(const bitsift_info *info) {
    if (info->ngram)
        return "runs";
    if (info->flags & BITSIFT_PARAGRAPHS)
        return "paragraphs";
    return info->flags & BITSIFT_NEAR ? "texts" : "keys";
}

static const char *limiting_option(const bitsift_info *info) {
    bool grew_to_its_cap = info->max_bytes && !(info->flags & BITSIFT_NO_GROW);
    return grew_to_its_cap ? "-m" : "-n";
}

static void fail_as_full(struct failure *failure, const void *at, const bitsift_info *info,
                         const char *set_name) {
    if (has_abilities(info->structure, BITSIFT_COUNTS_COPIES) &&
        info->count - info->repeats < info->capacity) {
        fail_at(failure, at,
                "the fingerprint table has no memory left to count repeated keys, so the run stops "
                "at this "
                "line; make one with a larger -m, or add each key once");
        return;
    }
    if (info->window) {
        fail_at(failure, at,
                "the filter is full at %s %s, so the run stops at this line; wait until some have "
                "expired, or make one with a larger %s",
                count_phrase(info->capacity).text, what_is_counted(info), limiting_option(info));
        return;
    }
    /* For a set that is not saved, --overfill makes the tool take a Bloom filter. */
    bool can_overfill = has_abilities(info->structure, BITSIFT_OVERFILLS) ||
                        (has_abilities(info->structure, BITSIFT_IS_LAYOUT) && !set_name);
    fail_at(failure, at,
            "the filter is full at %s %s, so the run stops at this line; make one with a larger "
            "%s%s",
            count_phrase(info->capacity).text, what_is_counted(info), limiting_option(info),
            can_overfill ? " or, for a file, add --overfill to go on at a rising error rate" : "");
}

void fail_at_key(struct failure *failure, const struct records *records, size_t index,
                 bitsift_status status, const bitsift_info *info, const char *set_name) {
    const char *cause = explain_status(status);
    int system_error = system_error_of(status);
    const void *at = place_of_key(records, index);
    bitsift_key key = records->keys[index];
    struct phrase quoted = quoted_phrase(key.data, key.size);
    switch (status) {
    case BITSIFT_ERROR_KEY:
        fail_as_no_key(failure, at, key, info);
        break;
    case BITSIFT_ERROR_RANGE:
        fail_at(failure, at, "%s is outside %s", quoted.text, range_phrase(info));
        break;
    case BITSIFT_ERROR_TOO_LARGE:
        fail_at(failure, at,
                "%s would take the bitmap past its memory limit, at %s; make one with a larger "
                "--memory, or use --keys int in place of --bitmap",
                quoted.text, size_phrase(info->bytes).text);
        break;
    case BITSIFT_ERROR_FULL:
        fail_as_full(failure, at, info, set_name);
        failure->job_status = JOB_MET_FULL_SET;
        break;
    case BITSIFT_ERROR_ALLOWLIST_FULL:
        fail_at(failure, at,
                "the allowlist is at its limit of %s keys or 256 MiB; rebuild the set with a "
                "lower -p, so that it needs fewer",
                count_phrase(BITSIFT_MAX_ALLOWED_KEYS).text);
        break;
    default:
        fail_at(failure, at, "%s: %s", set_name ? set_name : "cannot go on", cause);
        failure->system_error = system_error;
    }
}

void warn_if_overfilled(bitsift_info info, const char *set_name) {
    if (info.is_overfilled)
        warning("%s: the filter is past its capacity, so false positives are more common than %s",
                set_name, rate_phrase(info.error_rate).text);
}
