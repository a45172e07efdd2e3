#include "support.h"

#include "keys/integer.h"

#include <inttypes.h>

TEST(urls) {
    static const char *const rows[][2] = {
        {"  HTTP://WWW.H.Example/Path?Q=A#Part\t", "http://www.h.example/Path?Q=A"},
        {"http://h.example", "http://h.example/"},
        {"http://h.example#top", "http://h.example/"},
        {"http://h.example?q", "http://h.example/?q"},
        {"http://h.example/p/", "http://h.example/p/"},
        {"http://h.example:80/p", "http://h.example/p"},
        {"http://h.example:/p", "http://h.example/p"},
        {"HTTPS://h.example:0443", "https://h.example/"},
        {"https://h.example:80/", "https://h.example:80/"},
        {"ftp://Ann:PW@H.example:21/x", "ftp://Ann:PW@h.example/x"},
        {"http://[2001:DB8::80]/", "http://[2001:db8::80]/"},
        {"http://[::1]:80", "http://[::1]/"},
        {"http://h.example/a@B:80/%2F/../c d", "http://h.example/a@B:80/%2F/../c d"},
        {"http://h:80:80/", "http://h:80:80/"},
        {"http://h.example/p #x", "http://h.example/p #x"},
        {"file:///Tmp/x", "file:///Tmp/x"},
        {" Page.html#x ", "Page.html#x"},
        {"MAILTO:A@B", "MAILTO:A@B"},
        {" \t", NULL},
    };
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_URL), rows, COUNT(rows));
}

TEST(a_url_longer_than_the_stack_buffer) {
    char line[3000], normal[3000];
    snprintf(line, sizeof line, "HTTP://H.example/%02900d#x", 7);
    snprintf(normal, sizeof normal, "http://h.example/%02900d", 7);
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_URL), (const char *const[][2]){{line, normal}}, 1);
}

TEST(domains) {
    static const char *const rows[][2] = {
        {" Spam.EXAMPLE. ", "spam.example"},
        {"@Spam.example", "spam.example"},
        {"*@spam.example", "spam.example"},
        {".spam.example", NULL},
        {"**.Spam.example.", "**.spam.example"},
        {"203.0.113.7", "203.0.113.7"},
        {"spam.example  # since May", "spam.example"},
        {"_dmarc.a-b.example", "_dmarc.a-b.example"},
        {"B\xc3\x9c"
         "cher.example",
         "xn--bcher-kva.example"},
        {"bu\xcc\x88"
         "cher.example.",
         "xn--bcher-kva.example"},
        {"\u2603.example", "xn--n3h.example"},
        {"\u2603.fa\u00df.example", "xn--n3h.xn--fa-hia.example"},
        {".TK", ".tk"},
        {"bob@spam.example", NULL},
        {"tk", NULL},
        {"tk.", NULL},
        {"@tk", NULL},
        {"10.1", NULL},
        {"203.0.113.256", NULL},
        {"a..example", NULL},
        {"..example", NULL},
        {"*.example", NULL},
        {".", NULL},
        {"two words.example", NULL},
        {"http://h.example/", NULL},
        {"a@", NULL},
        {"<>", NULL},
        {"a@x.example,b@y.example", NULL},
        {"\xff.example", NULL},
        {"# note", NULL},
        {"a123456789b123456789c123456789d123456789e123456789f123456789g123.example", NULL},
    };
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN), rows, COUNT(rows));
}

TEST(mail_addresses) {
    static const char *const rows[][2] = {
        {" Bob.Lee+Tag@Mail.Example. ", "bob.lee+tag@mail.example"},
        {"a#b@B\xc3\xbc"
         "cher.example # note",
         "a#b@xn--bcher-kva.example"},
        {"mail.example", NULL},
        {"@mail.example", NULL},
        {"bob@", NULL},
        {"Bob <bob@mail.example>", NULL},
        {"a@x.example;b@y.example", NULL},
    };
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_EMAIL), rows, COUNT(rows));
}

TEST(integers) {
    static const char *const rows[][2] = {
        {" 007 ", "7"},
        {"+12", "12"},
        {"-0", "0"},
        {"-00042", "-42"},
        {"00001234", "1234"},
        {"000000000000000000000000001", "1"},
        {"9007199254740993", "9007199254740993"},
        {"-9223372036854775808", "-9223372036854775808"},
        {"018446744073709551615", "18446744073709551615"},
        {"18446744073709551616", NULL},
        {"-9223372036854775809", NULL},
        {"12abc", NULL},
        {"1e3", NULL},
        {"1,234", NULL},
        {"id", NULL},
        {"1.0", NULL},
        {"-", NULL},
        {"", NULL},
        {"1 2", NULL},
        {"0x10", NULL},
    };
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_INT), rows, COUNT(rows));
}

TEST(integers_that_share_bits_or_a_double_are_distinct) {
    static const char *const keys[] = {"9007199254740992", "9007199254740993", "-1",
                                       "18446744073709551615"};
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_INT));
    for (size_t i = 0; i < COUNT(keys); i++)
        assert_yes(bitsift_add(set, TEXT(keys[i])));
    bitsift_free(set);
}

TEST(the_quick_parser_agrees_with_the_careful_one) {
    uint64_t random = 1, plain = 0;
    for (int round = 0; round < 300000; round++) {
        char text[20];
        size_t size = next_random(&random) % sizeof text;
        for (size_t i = 0; i < size; i++)
            text[i] = (char)(next_random(&random) % 20 ? '0' + next_random(&random) % 10
                                                       : next_random(&random));
        uint64_t value;
        struct bs_integer integer;
        if (!bs_parse_plain_digits((bitsift_key){text, size}, &value))
            continue;
        plain++;
        assert_ok(bs_parse_integer((bitsift_key){text, size}, &integer));
        assert_int_equal(value, integer.value);
    }
    assert_true(plain > 100000);
}

TEST(a_batch_stops_at_a_bad_key_and_a_lookup_does_not) {
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_INT));
    const bitsift_key keys[] = {{TEXT("1")}, {TEXT("x")}, {TEXT("2")}, {TEXT("1")}};
    uint8_t answers[4];
    size_t done;
    assert_int_equal(bitsift_add_batch(set, keys, 4, answers, &done), BITSIFT_ERROR_KEY);
    assert_int_equal(done, 1);
    assert_ok(bitsift_may_contain_batch(set, keys, 4, answers));
    assert_memory_equal(answers, "\1\0\0\1", 4);
    bitsift_free(set);
}

TEST(bad_keys_anywhere_in_a_long_lookup_leave_the_other_answers_in_place) {
    enum { KEYS = 3000 };
    static const bitsift_key present = {"7", 1}, absent = {"8", 1}, bad = {"x", 1};
    static bitsift_key keys[KEYS];
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_INT;
    bitsift_set *set = make_set(&options);
    assert_yes(bitsift_add_int(set, 7));
    uint64_t random = 1;
    for (uint64_t one_bad_in = 1; one_bad_in <= 1024; one_bad_in *= 2) {
        for (size_t i = 0; i < KEYS; i++) {
            keys[i] = next_random(&random) % 2 ? present : absent;
            if (next_random(&random) % one_bad_in == 0)
                keys[i] = bad;
        }
        uint8_t found[KEYS];
        assert_ok(bitsift_may_contain_batch(set, keys, KEYS, found));
        for (size_t i = 0; i < KEYS; i++)
            assert_int_equal(found[i], keys[i].data == present.data);
    }
    bitsift_free(set);
}

static void assert_written_as_by_printf(uint64_t bits) {
    char ours[BS_INTEGER_CHARS], theirs[BS_INTEGER_CHARS + 1];
    for (int is_unsigned = 0; is_unsigned <= (bits > INT64_MAX); is_unsigned++) {
        int size = is_unsigned ? snprintf(theirs, sizeof theirs, "%" PRIu64, bits)
                               : snprintf(theirs, sizeof theirs, "%" PRId64, (int64_t)bits);
        bitsift_key digits =
            bs_format_integer((struct bs_integer){(int64_t)bits, is_unsigned}, ours);
        assert_int_equal(digits.size, size);
        assert_memory_equal(digits.data, theirs, digits.size);
    }
}

TEST(an_integers_digits_are_those_of_printf) {
    for (uint64_t power = 1, exponent = 0; exponent < 20; power *= 10, exponent++) {
        for (uint64_t factor = 0; factor <= 10000; factor++) {
            assert_written_as_by_printf(power * factor);
            assert_written_as_by_printf(power * factor - 1);
            assert_written_as_by_printf(-power * factor);
        }
    }
    assert_written_as_by_printf(INT64_MAX);
    assert_written_as_by_printf((uint64_t)INT64_MIN);
}

TEST(the_chars_funnel_refuses_what_is_not_utf8) {
    static const char *const bad[] = {
        "\x80", "\xc3", "\xc0\xaf", "\xed\xa0(", "\xf4\x90\x80\x80", "\xe2(\xa1"};
    bitsift_set *set = make_set(
        OPTIONS(.structure = BITSIFT_CLASSIC, .capacity = 9, .funnel = BITSIFT_FUNNEL_CHARS));
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(bitsift_add(set, TEXT(bad[i])), BITSIFT_ERROR_KEY);
    /* Half of a surrogate pair, which a Java string may have. */
    assert_int_equal(bitsift_add(set, TEXT("\xed\xa0\x80")), BITSIFT_YES);
    bitsift_free(set);
}

/* A kernel passes most URLs without normalising them, and must never pass one that would change. */
TEST(a_url_hashes_as_its_normal_form_wherever_a_mark_falls) {
    static const char marks[] = "#/:?@AZ \t\xc3";
    static const char *const starts[] = {"http://",  "https://", "Http://",
                                         "httpS://", "ftp://",   "http:/"};
    bitsift_set *urls = make_set(OPTIONS(.keys = BITSIFT_KEYS_URL)), *texts = make_set(NULL);
    uint64_t random = 1;
    for (int round = 0; round < 300000; round++) {
        size_t size = 12 + next_random(&random) % 220;
        char *url = malloc(size), normal[240 + BITSIFT_NORMAL_FORM_SLACK];
        const char *start = starts[next_random(&random) % (round % 4 ? 2 : COUNT(starts))];
        memset(url, 'a', size);
        for (size_t i = 0; start[i]; i++)
            url[i] = start[i];
        url[8 + next_random(&random) % (size < 80 ? size - 8 : 72)] = '/';
        for (int i = round % 3; i > 0; i--)
            url[next_random(&random) % size] = marks[next_random(&random) % (sizeof marks - 1)];
        bitsift_key form = {normal, 0};
        bitsift_hash found, expected;
        assert_ok(bitsift_normalise(BITSIFT_KEYS_URL, url, size, normal, &form.size));
        assert_ok(bitsift_hash_batch(texts, &form, 1, &expected, NULL));
        assert_ok(bitsift_hash_batch(urls, &(bitsift_key){url, size}, 1, &found, NULL));
        assert_memory_equal(&found, &expected, sizeof found);
        free(url);
    }
    bitsift_free(urls);
    bitsift_free(texts);
}

TEST(a_sender_cannot_hide_a_listed_domain) {
    char long_user[300], long_host[5000];
    snprintf(long_user, sizeof long_user, "%0257d@spam.example", 0);
    snprintf(long_host, sizeof long_host, "bob@%04900d.spam.example", 0);
    const char *const listed[] = {"#bob@spam.example",
                                  "\"a #b\"@spam.example",
                                  "good.example #b@spam.example",
                                  "a@good.example@spam.example",
                                  "a b\t;\x01@SPAM.example.",
                                  "bob@\xe2\x98\x83.spam.example",
                                  "bob@\u2603\u3002spam\uff0eexample",
                                  "bob@a..spam.example",
                                  "*.spam.example",
                                  "spam.example # from bob@good.example",
                                  long_user,
                                  long_host};
    const char *const unlisted[] = {"# spam.example",    "#spam.example@good.example", "#bob@",
                                    "bob@*spam.example", "#bob@*.ok.spam.example",     ""};
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN));
    assert_yes(bitsift_add(set, TEXT("spam.example")));
    assert_yes(bitsift_allow(set, TEXT("ok.spam.example")));
    for (size_t i = 0; i < COUNT(listed); i++)
        if (bitsift_may_contain(set, TEXT(listed[i])) != BITSIFT_YES)
            fail_msg("%s", listed[i]);
    for (size_t i = 0; i < COUNT(unlisted); i++)
        assert_no(bitsift_may_contain(set, TEXT(unlisted[i])));
    assert_int_equal(bitsift_add(set, TEXT(listed[0])), BITSIFT_ERROR_KEY);
    bitsift_free(set);
}

TEST(an_ip_address_has_no_parents) {
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN));
    assert_yes(bitsift_add(set, TEXT(".10.1")));
    assert_yes(bitsift_add(set, TEXT("1.example")));
    assert_yes(bitsift_may_contain(set, TEXT("10.1")));
    assert_no(bitsift_may_contain(set, TEXT("203.0.10.1")));
    assert_no(bitsift_may_contain(set, TEXT("bob@*.10.1")));
    assert_yes(bitsift_may_contain(set, TEXT("203.0.10.1.example")));
    bitsift_free(set);
}

TEST(only_the_widest_keys_get_a_caution) {
    const bitsift_key_kind domain = BITSIFT_KEYS_DOMAIN, access = BITSIFT_KEYS_ACCESS;
    assert_non_null(strstr(bitsift_key_caution(domain, TEXT(".com # all")), "top-level"));
    assert_non_null(strstr(bitsift_key_caution(access, TEXT("**.com")), "top-level"));
    assert_non_null(strstr(bitsift_key_caution(access, TEXT("0.0.0.0/0")), "every IP"));
    assert_non_null(strstr(bitsift_key_caution(access, TEXT("0::/0")), "every IP"));
    assert_null(bitsift_key_caution(domain, TEXT(".a.example")));
    assert_null(bitsift_key_caution(access, TEXT("10.0.0.0/08")));
    assert_null(bitsift_key_caution(BITSIFT_KEYS_TEXT, TEXT(".com")));
}

/* Each row is a text and the first name that a lookup tries for it, or NULL if it is no key. */
static void assert_lookups(bitsift_key_kind kind, const char *const rows[][2], size_t count) {
    bitsift_set *set = make_set(OPTIONS(.keys = kind));
    for (size_t i = 0; i < count; i++) {
        char name[1024];
        size_t size;
        bitsift_key text = {TEXT(rows[i][0])};
        bitsift_status vetted = bitsift_vet_batch(set, BITSIFT_TO_LOOK_UP, &text, 1, NULL);
        if (vetted != (rows[i][1] ? BITSIFT_OK : BITSIFT_ERROR_KEY))
            fail_msg("'%s' gives %d", rows[i][0], vetted);
        bitsift_normalise_for(BITSIFT_TO_LOOK_UP, kind, 0, text.data, text.size, name, &size);
        name[size] = '\0';
        if (rows[i][1])
            assert_string_equal(name, rows[i][1]);
    }
    bitsift_free(set);
}

TEST(a_lookup_goes_by_the_host_or_the_address) {
    static const char *const hosts[][2] = {
        {"HTTPS://A.example", "a.example"},
        {"http://a.example:8080/b.example?to=c.example#d.example", "a.example"},
        {"http://a.example?to=bob@b.example", "a.example"},
        {"http://b.example:pw@a.example/", "a.example"},
        {"http://a.example\\@b.example/", "a.example"},
        {"http://a.example/ #bob@b.example", "a.example"},
        {"http:/\\/%61.example./", "a.example"},
        {"git+ssh://git@a.example/x", "a.example"},
        {"//a.example/x.b.example", "a.example"},
        {"a.example/?to=www.b.example", "a.example"},
        {"http://x..a.example/", "a.example"},
        {"a.example:443", "a.example"},
        {"192.0.2.7:25", "192.0.2.7"},
        {"localhost", "localhost"},
        {"a.example,b.example", NULL},
        {"1,http://a.example/", NULL},
        {"a.example b.example", NULL},
        {"a..example", NULL},
        {"/path/a.example", NULL},
        {"file:///a.example", NULL},
        {"N/A", NULL},
        {"<html>", NULL},
    };
    static const char *const no_addresses[][2] = {
        {"Bob,bob@a.example", NULL},
        {"Bob\tbob@a.example", NULL},
        {"bob@a.example,Bob", NULL},
        {"a@a.example;b@b.example", NULL},
        {"Al <al@a.example>, Bob <bob@b.example>", NULL},
        {"al@a.example, Bob <bob@b.example>", NULL},
    };
    static const char *const addresses[][2] = {
        {"Bob <Bob@A.example>", "bob@a.example"},
        {"<bob@a.example> # note", "bob@a.example"},
        {"\"Doe, <al@b.example>\" <bob@a.example>", "bob@a.example"},
        {"al@b.example <bob@a.example>", "bob@a.example"},
        {"mailto:bob%40a.example?cc=al@b.example", "bob@a.example"},
        {"<>", ""},
        {"a.example", NULL},
    };
    static const char *const networks[][2] = {{"http://[2001:DB8::7]:8080/", "2001:db8::7"},
                                              {"[2001:db8::7]:25", "2001:db8::7"},
                                              {"10.1.2.3/8", NULL}};
    assert_lookups(BITSIFT_KEYS_DOMAIN, hosts, COUNT(hosts));
    assert_lookups(BITSIFT_KEYS_ACCESS, hosts, COUNT(hosts));
    assert_lookups(BITSIFT_KEYS_ACCESS, networks, COUNT(networks));
    assert_lookups(BITSIFT_KEYS_ACCESS, addresses, COUNT(addresses) - 2);
    assert_lookups(BITSIFT_KEYS_EMAIL, addresses, COUNT(addresses));
    assert_lookups(BITSIFT_KEYS_DOMAIN, no_addresses, COUNT(no_addresses));
    assert_lookups(BITSIFT_KEYS_ACCESS, no_addresses, COUNT(no_addresses));
    assert_lookups(BITSIFT_KEYS_EMAIL, no_addresses, COUNT(no_addresses));
}

/* The false positives that neither a host nor its parent accounts for. */
static size_t count_hits_on_other_names(const bitsift_set *set) {
    size_t found = 0;
    for (int i = 0; i < 2000; i++) {
        char host[32];
        size_t size = (size_t)snprintf(host, sizeof host, "x.t%dt", i);
        found += bitsift_may_contain(set, host, size) == BITSIFT_YES;
        bitsift_hash hashes[2];
        bitsift_key names[] = {{host, size}, {host + 1, size - 1}};
        assert_ok(bitsift_hash_batch(set, names, 2, hashes, NULL));
        found -=
            bitsift_may_contain_hash(set, hashes[0]) || bitsift_may_contain_hash(set, hashes[1]);
    }
    return found;
}

TEST(entries_for_subdomains_are_tried_only_in_a_set_that_has_one) {
    bitsift_set *set =
        make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN, .capacity = 1000, .error_rate = 0.1));
    for (int i = 0; i < 990; i++) {
        char host[32];
        bitsift_add(set, host, (size_t)snprintf(host, sizeof host, "h%d.example", i));
    }
    assert_int_equal(count_hits_on_other_names(set), 0);
    bitsift_hash hash;
    bitsift_key entry = {TEXT("**.a.example")};
    assert_int_equal(bitsift_hash_batch(set, &entry, 1, &hash, NULL), BITSIFT_ERROR_UNSUPPORTED);
    assert_yes(bitsift_add(set, entry.data, entry.size));
    assert_true(count_hits_on_other_names(set) > 0);
    bitsift_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls),
        cmocka_unit_test(a_url_longer_than_the_stack_buffer),
        cmocka_unit_test(domains),
        cmocka_unit_test(mail_addresses),
        cmocka_unit_test(integers),
        cmocka_unit_test(integers_that_share_bits_or_a_double_are_distinct),
        cmocka_unit_test(the_quick_parser_agrees_with_the_careful_one),
        cmocka_unit_test(a_batch_stops_at_a_bad_key_and_a_lookup_does_not),
        cmocka_unit_test(bad_keys_anywhere_in_a_long_lookup_leave_the_other_answers_in_place),
        cmocka_unit_test(an_integers_digits_are_those_of_printf),
        cmocka_unit_test(the_chars_funnel_refuses_what_is_not_utf8),
        cmocka_unit_test(a_url_hashes_as_its_normal_form_wherever_a_mark_falls),
        cmocka_unit_test(a_sender_cannot_hide_a_listed_domain),
        cmocka_unit_test(an_ip_address_has_no_parents),
        cmocka_unit_test(only_the_widest_keys_get_a_caution),
        cmocka_unit_test(a_lookup_goes_by_the_host_or_the_address),
        cmocka_unit_test(entries_for_subdomains_are_tried_only_in_a_set_that_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
