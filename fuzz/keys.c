/* The key kinds. A key's normal form must be the same key, since files and `allow --list`
 * hold it. A rule must give only valid keys. */
#include "exercise.h"

#include <string.h>

static bitsift_status add_to(void *set, bitsift_key normal) {
    REQUIRE(bitsift_add(set, normal.data, normal.size) == BITSIFT_YES);
    return BITSIFT_OK;
}

/* The kernels pass plain URLs without normalising them. */
static void check_url_shortcut(bitsift_key url, uint32_t flags) {
    static bitsift_set *texts, *sets[BITSIFT_KEY_FLAGS + 1];
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_URL;
    options.flags = flags;
    REQUIRE(texts || bitsift_create(NULL, &texts) == BITSIFT_OK);
    REQUIRE(sets[flags] || bitsift_create(&options, &sets[flags]) == BITSIFT_OK);
    char *normal = malloc(BITSIFT_NORMAL_FORM_ROOM(url.size));
    bitsift_key form = {normal, 0};
    bitsift_hash found, expected;
    bitsift_status status = bitsift_normalise_for(BITSIFT_TO_ADD, BITSIFT_KEYS_URL, flags, url.data,
                                                  url.size, normal, &form.size);
    REQUIRE(bitsift_hash_batch(sets[flags], &url, 1, &found, NULL) == status);
    REQUIRE(bitsift_hash_batch(texts, &form, 1, &expected, NULL) == BITSIFT_OK);
    REQUIRE(status < 0 || (found.low == expected.low && found.high == expected.high));
    free(normal);
}

static void check_explanation(const bitsift_set *set, bitsift_key key, bitsift_status expected) {
    char *entry = malloc(BITSIFT_NORMAL_FORM_ROOM(key.size));
    bitsift_cause cause;
    size_t size;
    REQUIRE(bitsift_explain(set, key.data, key.size, &cause, entry, &size) == expected);
    free(entry);
}

static void check_normal_form(bitsift_key_kind kind, bitsift_key key, uint32_t flags) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = kind;
    options.flags = kind == BITSIFT_KEYS_URL ? flags : flags & BITSIFT_IGNORE_CASE;
    options.structure = BITSIFT_CLASSIC; /* which is the quickest to plan */
    options.capacity = 1000;
    options.funnel = kind == BITSIFT_KEYS_TEXT ? BITSIFT_FUNNEL_CHARS : BITSIFT_FUNNEL_AUTO;
    bitsift_set *allowing, *adding;
    REQUIRE(bitsift_create(&options, &allowing) == BITSIFT_OK);
    REQUIRE(bitsift_create(&options, &adding) == BITSIFT_OK);
    bool is_key = bitsift_allow(allowing, key.data, key.size) == BITSIFT_YES;
    REQUIRE(!is_key || !bitsift_is_blank_line(kind, key.data, key.size));
    bool is_to_look_up = bitsift_vet_batch(adding, BITSIFT_TO_LOOK_UP, &key, 1, NULL) == BITSIFT_OK;
    REQUIRE(is_to_look_up || !is_key);
    /* With a case that is ignored, only an earlier release added all that can be allowed. */
    if (bitsift_key_flaw(kind, options.flags, BITSIFT_TO_ADD, key.data, key.size))
        REQUIRE(bitsift_imitate(adding, 3) == BITSIFT_OK);
    REQUIRE(bitsift_list_allowed(allowing, add_to, adding) == BITSIFT_OK);
    REQUIRE(bitsift_may_contain(adding, key.data, key.size) == is_key);
    check_explanation(adding, key, is_key);
    bitsift_free(allowing);
    bitsift_free(adding);
}

static void check_keys_of(bitsift_rule rule, bitsift_key_kind kind) {
    char *normal = malloc(BITSIFT_NORMAL_FORM_ROOM(rule.unread.size));
    size_t keys = 0, size;
    for (bitsift_key key; bitsift_next_rule_key(&rule, &key); keys++)
        REQUIRE(bitsift_normalise_for(BITSIFT_TO_ADD, kind, 0, key.data, key.size, normal, &size) ==
                BITSIFT_OK);
    REQUIRE((keys > 0) ==
            (rule.effect == BITSIFT_RULE_BLOCKS || rule.effect == BITSIFT_RULE_ALLOWS));
    free(normal);
}

/* Each line is read twice: after the lines before it, and after skipping them. */
static void check_list(bitsift_key_kind kind, const char *text, size_t size) {
    bitsift_rule_reader reader = {0};
    for (const char *at = text, *end; (end = memchr(at, '\n', size - (size_t)(at - text)));
         at = end + 1) {
        size_t length = (size_t)(end - at);
        char *room = malloc(BITSIFT_RULE_ROOM(length)),
             *other_room = malloc(BITSIFT_RULE_ROOM(length));
        bitsift_rule_reader skipper = {0};
        bitsift_skip_rules(&skipper, text, (size_t)(at - text), '\n');
        bitsift_rule rule = bitsift_read_next_rule(&reader, kind, at, length, room);
        bitsift_rule same = bitsift_read_next_rule(&skipper, kind, at, length, other_room);
        REQUIRE(rule.effect == same.effect && rule.unread.size == same.unread.size);
        check_keys_of(rule, kind);
        free(room);
        free(other_room);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bitsift_key key = {data, size};
    uint32_t flags =
        (uint32_t)size * BITSIFT_IGNORE_CASE & BITSIFT_KEY_FLAGS & ~BITSIFT_DROP_ROUTES;
    check_url_shortcut(key, 0);
    check_url_shortcut(key, BITSIFT_DROP_ROUTES);
    check_url_shortcut(key, flags);
    for (bitsift_key_kind kind = 0; bitsift_key_kind_name(kind); kind++) {
        check_normal_form(kind, key, flags);
        check_keys_of(bitsift_read_rule(kind, false, data, size), kind);
        check_keys_of(bitsift_read_rule(kind, true, data, size), kind);
    }
    check_list(size % 2 ? BITSIFT_KEYS_DOMAIN : BITSIFT_KEYS_ACCESS, (const char *)data, size);
    return 0;
}
