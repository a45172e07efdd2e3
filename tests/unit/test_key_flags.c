/* Letter case and the URL rules. tests/tool/test_key_flags.py holds the case of every letter
 * against Python's. */
#include "support.h"

#define URLS(rules) OPTIONS(.keys = BITSIFT_KEYS_URL, .flags = (rules))
#define QUERY_RULES (BITSIFT_SORT_QUERY | BITSIFT_DROP_TRACKING)

TEST(text_in_any_case) {
    static const char *const rows[][2] = {
        {" MiXed [@Z`{", " mixed [@z`{"},
        {"\u00c9COLE \u041c\u0418\u0420", "\u00e9cole \u043c\u0438\u0440"},
        {"\u03a3\u03c2", "\u03c3\u03c3"},
        {"\u212a", "k"},
        {"\u023a\u023a", "\u2c65\u2c65"}, /* which is longer */
        {"\u1e9e\u00df", "\u00df\u00df"},
    };
    assert_forms(OPTIONS(.flags = BITSIFT_IGNORE_CASE), rows, COUNT(rows));
}

TEST(ignoring_case_adds_only_utf8_but_still_finds_what_earlier_releases_added) {
    bitsift_set *set = make_set(OPTIONS(.flags = BITSIFT_IGNORE_CASE));
    assert_int_equal(bitsift_add(set, TEXT("A\xff\xc3Z\xe2\x84")), BITSIFT_ERROR_KEY);
    assert_ok(bitsift_imitate(set, 3));
    assert_yes(bitsift_add(set, TEXT("A\xff\xc3Z\xe2\x84")));
    assert_ok(bitsift_imitate(set, 0));
    assert_yes(bitsift_may_contain(set, TEXT("a\xff\xc3z\xe2\x84")));
    assert_yes(bitsift_allow(set, TEXT("a\xff\xc3Z\xe2\x84")));
    assert_no(bitsift_may_contain(set, TEXT("a\xff\xc3z\xe2\x84")));
    bitsift_free(set);
}

TEST(other_kinds_in_any_case) {
    static const char *const urls[][2] = {{"HTTP://H.example/Path?Q#X", "http://h.example/path?q"}};
    static const char *const addresses[][2] = {
        {"\u00c9ve@B\u00dccher.example", "\u00e9ve@xn--bcher-kva.example"}};
    assert_forms(URLS(BITSIFT_IGNORE_CASE), urls, 1);
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_EMAIL, .flags = BITSIFT_IGNORE_CASE), addresses, 1);
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_ACCESS, .flags = BITSIFT_IGNORE_CASE), addresses, 1);
}

TEST(sorted_queries) {
    static const char *const rows[][2] = {
        {"http://h.example/p?b=1&a=2#x", "http://h.example/p?a=2&b=1"},
        {"http://h.example?b&&a=&", "http://h.example/?a=&b"},
        {"http://h.example/?t=2&a=0&t=1", "http://h.example/?a=0&t=2&t=1"},
        {"http://h.example/?a1=0&a=1", "http://h.example/?a=1&a1=0"},
        {"http://h.example/b&a?", "http://h.example/b&a"},
        {"http://h.example/#?b&a", "http://h.example/"},
    };
    assert_forms(URLS(BITSIFT_SORT_QUERY), rows, COUNT(rows));
}

TEST(tracking_parameters) {
    static const char *const rows[][2] = {
        {"http://h.example/?z=1&utm_source=x&a=2&gclid=3", "http://h.example/?z=1&a=2"},
        {"http://h.example/p?fbclid=1&UTM_Medium", "http://h.example/p"},
        {"http://h.example/?q=utm_x&utm=1&gclid2=1", "http://h.example/?q=utm_x&utm=1&gclid2=1"},
        {"http://h.example/utm_source=x", "http://h.example/utm_source=x"},
    };
    assert_forms(URLS(BITSIFT_DROP_TRACKING), rows, COUNT(rows));
}

TEST(routes) {
    static const char *const rows[][2] = {
        {"http://h.example/#!/Inbox", "http://h.example/#!/Inbox"},
        {"http://h.example#/a?b#c", "http://h.example/#/a?b#c"},
        {"http://h.example/#top", "http://h.example/"},
        {"http://h.example/#", "http://h.example/"},
    };
    static const char *const with_all[][2] = {
        {"http://h.example/?b&utm_x&a#/z?y&utm_x", "http://h.example/?a&b#/z?y&utm_x"},
        {"/p?b&utm_x&a", "/p?a&b"},
        {"H.example/?utm_x#top", "H.example/#top"},
        {"?utm_x", "?utm_x"},
    };
    static const char *const dropped[][2] = {
        {"http://h.example/#!/Inbox", "http://h.example/"},
        {"http://h.example/x,Issue #1", "http://h.example/x,Issue"},
        {"http://h.example,Bob", "http://h.example,bob/"},
    };
    assert_forms(URLS(0), rows, COUNT(rows));
    assert_forms(URLS(BITSIFT_KEEP_ROUTES), rows, COUNT(rows));
    assert_forms(URLS(BITSIFT_ANY_LINE), rows, COUNT(rows));
    assert_forms(URLS(BITSIFT_ANY_LINE), dropped + 1, COUNT(dropped) - 1);
    assert_forms(URLS(QUERY_RULES), with_all, COUNT(with_all));
    assert_forms(URLS(BITSIFT_DROP_ROUTES), dropped, COUNT(dropped));
}

TEST(text_beside_a_url_stays_in_its_key) {
    static const char *const rows[][2] = {
        {"HTTP://H.example:80/x,Issue #1", "http://h.example/x,Issue #1"},
        {"http://h.example/x#top\t404", "http://h.example/x#top\t404"},
        {"http://h.example/?b&utm_x=1 Title & more", "http://h.example/?b&utm_x=1 Title & more"},
        {"GET /p?utm_x=1 404", "GET /p?utm_x=1 404"},
        {"http://h.example Bob:80", "http://h.example Bob:80"},
        {"http://h.example,Bob", "http://h.example,Bob"},
        {"http://h.example;Bob@X", "http://h.example;Bob@X"},
        {" http://h.example/x#top\r", "http://h.example/x"},
    };
    assert_forms(URLS(0), rows, COUNT(rows));
    assert_forms(URLS(QUERY_RULES), rows, COUNT(rows));
}

static uint32_t rules_after_saving(const bitsift_options *options) {
    bitsift_set *set = make_set(options), *loaded;
    struct bytes saved = saved_bytes(set);
    assert_ok(bitsift_load_memory(saved.data, saved.size, NULL, &loaded));
    uint32_t flags = info_of(loaded).flags;
    assert_int_equal(flags, info_of(set).flags);
    free(saved.data);
    bitsift_free(set);
    bitsift_free(loaded);
    return flags & BITSIFT_URL_RULES;
}

TEST(the_rules_that_a_set_reports_make_the_same_set_again) {
    enum { KEEP = BITSIFT_KEEP_ROUTES, ANY = BITSIFT_ANY_LINE, DROP = BITSIFT_DROP_ROUTES };
    static const struct {
        uint32_t given, imitated_version, reported;
    } rows[] = {{0, 0, KEEP}, {KEEP, 0, KEEP}, {ANY, 0, KEEP | ANY}, {DROP, 0, DROP},
                {0, 2, DROP}, {0, 3, DROP},    {KEEP, 3, KEEP | ANY}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_int_equal(
            rules_after_saving(OPTIONS(.keys = BITSIFT_KEYS_URL, .flags = rows[i].given,
                                       .imitated_version = rows[i].imitated_version)),
            rows[i].reported);
        assert_int_equal(rules_after_saving(URLS(rows[i].reported)), rows[i].reported);
    }
}

/* A kernel passes most URLs without normalising them. */
TEST(a_url_hashes_as_its_normal_form_under_any_flags) {
    static const char *const parts[] = {"?",
                                        "&",
                                        "#",
                                        "#!",
                                        "#/",
                                        "/",
                                        "=",
                                        "A",
                                        "b",
                                        "utm_x",
                                        " ",
                                        ",",
                                        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"};
    bitsift_set *texts = make_set(NULL);
    uint64_t random = 1;
    for (uint32_t flags = 0; flags <= BITSIFT_KEY_FLAGS; flags++) {
        if (flags & ~(uint32_t)BITSIFT_KEY_FLAGS || bitsift_check_options(URLS(flags)).reason)
            continue;
        bitsift_set *urls = make_set(URLS(flags));
        for (int round = 0; round < 5000; round++) {
            char url[400] = "https://h.example", normal[BITSIFT_NORMAL_FORM_ROOM(sizeof url)];
            size_t size = strlen(url);
            for (int i = round % 10; i > 0; i--)
                size += (size_t)snprintf(url + size, sizeof url - size, "%s",
                                         parts[next_random(&random) % COUNT(parts)]);
            bitsift_key form = {normal, 0};
            bitsift_hash found, expected, again;
            assert_ok(bitsift_normalise_with_flags(BITSIFT_KEYS_URL, flags, url, size, normal,
                                                   &form.size));
            assert_ok(bitsift_hash_batch(texts, &form, 1, &expected, NULL));
            assert_ok(bitsift_hash_batch(urls, &(bitsift_key){url, size}, 1, &found, NULL));
            assert_ok(bitsift_hash_batch(urls, &form, 1, &again, NULL));
            if (memcmp(&found, &expected, sizeof found) != 0 ||
                memcmp(&again, &expected, sizeof again) != 0)
                fail_msg("'%s' with flags %u", url, flags);
        }
        bitsift_free(urls);
    }
    bitsift_free(texts);
}

TEST(the_flags_are_saved_and_must_agree_in_a_merge) {
    const uint32_t flags = BITSIFT_KEY_FLAGS & ~BITSIFT_DROP_ROUTES;
    bitsift_set *set = make_set(URLS(flags)), *plain = make_set(URLS(0)), *loaded;
    assert_yes(bitsift_add(set, TEXT("http://h.example/A?b&a&gclid=1#/r")));
    struct bytes saved = saved_bytes(set);
    assert_ok(bitsift_load_memory(saved.data, saved.size, NULL, &loaded));
    assert_int_equal(info_of(loaded).flags & BITSIFT_KEY_FLAGS, flags);
    assert_yes(bitsift_may_contain(loaded, TEXT("http://h.example/a?a&b#/R")));
    assert_no(bitsift_may_contain(loaded, TEXT("http://h.example/a?a&b")));
    assert_int_equal(bitsift_merge(plain, loaded), BITSIFT_ERROR_MISMATCH);
    assert_ok(bitsift_merge(set, loaded));
    free(saved.data);
    bitsift_free(set);
    bitsift_free(plain);
    bitsift_free(loaded);
}

TEST(url_rules_need_urls) {
    bitsift_set *set;
    assert_int_equal(bitsift_create(OPTIONS(.flags = BITSIFT_SORT_QUERY), &set),
                     BITSIFT_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_in_any_case),
        cmocka_unit_test(ignoring_case_adds_only_utf8_but_still_finds_what_earlier_releases_added),
        cmocka_unit_test(other_kinds_in_any_case),
        cmocka_unit_test(sorted_queries),
        cmocka_unit_test(tracking_parameters),
        cmocka_unit_test(routes),
        cmocka_unit_test(text_beside_a_url_stays_in_its_key),
        cmocka_unit_test(the_rules_that_a_set_reports_make_the_same_set_again),
        cmocka_unit_test(a_url_hashes_as_its_normal_form_under_any_flags),
        cmocka_unit_test(the_flags_are_saved_and_must_agree_in_a_merge),
        cmocka_unit_test(url_rules_need_urls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
