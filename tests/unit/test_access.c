/* Access lists, and what bitsift_explain says of any set. */
#include "support.h"

static bitsift_set *access_set(const char *const *entries, size_t count) {
    bitsift_set *set =
        make_set(OPTIONS(.capacity = 100, .error_rate = 1e-9, .keys = BITSIFT_KEYS_ACCESS));
    for (size_t i = 0; i < count; i++)
        assert_yes(bitsift_add(set, TEXT(entries[i])));
    return set;
}

/* `expected` is the cause and the entry, with a space between. */
static void assert_explained(const bitsift_set *set, const char *key, const char *expected) {
    char entry[1024], got[1100];
    size_t size;
    bitsift_cause cause;
    bitsift_status found = bitsift_explain(set, TEXT(key), &cause, entry, &size);
    snprintf(got, sizeof got, "%s %.*s", bitsift_cause_name(cause), (int)size, entry);
    assert_string_equal(got, expected);
    assert_int_equal(found, cause > BITSIFT_BY_ALLOWLIST);
    assert_int_equal(bitsift_may_contain(set, TEXT(key)), found);
}

TEST(entries) {
    static const char *const rows[][2] = {
        {" Bob+Tag@Spam.Example. # note", "bob+tag@spam.example"},
        {"Bob@", "bob@"},
        {"@Spam.example", "spam.example"},
        {"\u2603.example", "xn--n3h.example"},
        {"<>", "<>"},
        {".Com", ".com"},
        {"**.Spam.example", "**.spam.example"},
        {"bob@localhost", "bob@localhost"},
        {"192.0.2.1", "192.0.2.1"},
        {"192.0.2.1/32", "192.0.2.1"},
        {"192.0.2", "192.0.2.0/24"},
        {"10", "10.0.0.0/8"},
        {"0.0.0.0/0", "0.0.0.0/0"},
        {"2001:0DB8:0:0:1:0:0:1", "2001:db8::1:0:0:1"},
        {"2001:db8:0:1:1:1:1:1", "2001:db8:0:1:1:1:1:1"},
        {"2001:db8", "2001:db8::/32"},
        {"[2001:db8::]/48", "2001:db8::/48"},
        {"::ffff:192.0.2.1", "192.0.2.1"},
        {"::ffff:192.0.2.0/120", "192.0.2.0/24"},
        {"10.1.2.3/8", NULL},
        {"192.0.2.0/33", NULL},
        {"192.0.2.0/", NULL},
        {"192.0.2.256", NULL},
        {"192.0.02.1", NULL},
        {"1.2.3.4.5", NULL},
        {"2001:db8::1::2", NULL},
        {"[", NULL},
        {"/8", NULL},
        {"@", NULL},
        {"Bob,bob@", NULL},
        {"Email", NULL},
        {"@com", NULL},
        {"**.192.0.2", NULL},
    };
    assert_forms(OPTIONS(.keys = BITSIFT_KEYS_ACCESS), rows, COUNT(rows));
}

/* Each entry in turn is the first that a set still has. */
TEST(an_address_is_looked_up_in_postfixs_order) {
    static const char *const entries[] = {
        "bob+x@a.b.example", "bob@a.b.example", "a.b.example", "b.example",
        ".example",          "bob+x@",          "bob@"};
    static const char *const causes[] = {"name",   "address", "domain", "parent",
                                         "parent", "user",    "user"};
    for (size_t first = 0; first < COUNT(entries); first++) {
        bitsift_set *set = access_set(entries + first, COUNT(entries) - first);
        char expected[64];
        snprintf(expected, sizeof expected, "%s %s", causes[first],
                 entries[first] + (entries[first][0] == '.'));
        assert_explained(set, "Bob+X@A.b.example", expected);
        assert_explained(set, "ann@other.test", "none ");
        bitsift_free(set);
    }
}

TEST(an_entry_matches_nothing_wider_than_itself) {
    static const char *const entries[] = {"bob+x@a.example", "ann@a.example", "b.example",
                                          "192.0.2.128/25"};
    static const char *const keys[] = {
        "bob@a.example", "bob+y@a.example", "a.example",    "ann@sub.a.example", "ann@",
        "ab.example",    "192.0.2.127",     "192.0.2.0/24", "::192.0.2.200",     "<>"};
    bitsift_set *set = access_set(entries, COUNT(entries));
    for (size_t i = 0; i < COUNT(keys); i++)
        assert_explained(set, keys[i], "none ");
    bitsift_free(set);
}

TEST(the_narrowest_entry_decides_between_the_set_and_its_allowlist) {
    static const char *const entries[] = {"10.0.0.0/8", "10.1.2.3", "spam.example",
                                          "eve@ok.spam.example", "2001:db8::/32"};
    bitsift_set *set = access_set(entries, COUNT(entries));
    assert_yes(bitsift_allow(set, TEXT("10.1")));
    assert_yes(bitsift_allow(set, TEXT("ok.spam.example")));
    assert_yes(bitsift_allow(set, TEXT("ann@spam.example")));
    assert_explained(set, "10.2.0.1", "network 10.0.0.0/8");
    assert_explained(set, "10.1.9.9", "allowlist 10.1.0.0/16");
    assert_explained(set, "[10.1.2.3]", "name 10.1.2.3");
    assert_explained(set, "::ffff:10.2.0.1", "network 10.0.0.0/8");
    assert_explained(set, "2001:DB8:1::5", "network 2001:db8::/32");
    assert_explained(set, "bob@x.ok.spam.example", "allowlist ok.spam.example");
    assert_explained(set, "eve+1@ok.spam.example", "address eve@ok.spam.example");
    assert_explained(set, "ann+1@spam.example", "allowlist ann@spam.example");
    bitsift_free(set);
}

TEST(a_sender_cannot_hide_an_entry) {
    static const char *const entries[] = {"spam.example", "eve@", "eve2@ok.example"};
    bitsift_set *set = access_set(entries, COUNT(entries));
    assert_explained(set, "\"a #b\"@spam.example", "domain spam.example");
    assert_explained(set, "bob@a..spam.example", "parent spam.example");
    assert_explained(set, "eve@[192.0.2.1]", "user eve@");
    assert_explained(set, "eve2+a;b@ok.example", "address eve2@ok.example");
    bitsift_free(set);
}

TEST(networks_match_as_their_masks_say) {
    enum { NETWORKS = 40, LOOKUPS = 3000 };
    uint32_t bases[NETWORKS], masks[NETWORKS];
    uint64_t random = 1, hits = 0;
    bitsift_set *set = access_set(NULL, 0);
    char text[32];
    for (size_t i = 0; i < NETWORKS; i++) {
        unsigned bits = 8 + (unsigned)(next_random(&random) % 25);
        masks[i] = UINT32_MAX << (32 - bits);
        uint32_t base = bases[i] = (uint32_t)next_random(&random) & masks[i];
        snprintf(text, sizeof text, "%u.%u.%u.%u/%u", base >> 24, base >> 16 & 255, base >> 8 & 255,
                 base & 255, bits);
        assert_true(bitsift_add(set, TEXT(text)) >= 0);
    }
    for (size_t round = 0; round < LOOKUPS; round++) {
        uint32_t address = bases[round % NETWORKS] ^ 1U << next_random(&random) % 32;
        bool is_listed = false;
        for (size_t i = 0; i < NETWORKS; i++)
            is_listed |= (address & masks[i]) == bases[i];
        snprintf(text, sizeof text, "%u.%u.%u.%u", address >> 24, address >> 16 & 255,
                 address >> 8 & 255, address & 255);
        assert_int_equal(bitsift_may_contain(set, TEXT(text)), is_listed);
        hits += is_listed;
    }
    assert_in_range(hits, LOOKUPS / 5, LOOKUPS * 4 / 5);
    bitsift_free(set);
}

/* As docs/jobs/blocklists.md says: one chance of a false positive for each name that is tried. */
TEST(a_lookup_errs_at_most_once_for_each_name_that_it_tries) {
    enum { KEYS = 20000, LOOKUPS = 20000 };
    const double rate = 1e-3;
    bitsift_set *set =
        make_set(OPTIONS(.capacity = KEYS, .error_rate = rate, .keys = BITSIFT_KEYS_ACCESS));
    char text[64];
    for (int i = 0; i < KEYS; i++)
        assert_true(bitsift_add(set, text, (size_t)sprintf(text, "n%d.example", i)) >= 0);
    uint64_t random = 1, addresses = 0;
    for (int i = 0; i < LOOKUPS; i++) {
        unsigned user = (unsigned)next_random(&random);
        snprintf(text, sizeof text, "u%u+x@a%d.t%d", user, i, i);
        addresses += bitsift_may_contain(set, TEXT(text)) == BITSIFT_YES;
    }
    assert_in_range(addresses, LOOKUPS * rate * 3, LOOKUPS * rate * 6 * 1.3);
    bitsift_free(set);
}

TEST(other_kinds_are_explained_too) {
    bitsift_set *domains = make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN)), *texts = make_set(NULL);
    bitsift_set *bitmap = make_set(OPTIONS(.structure = BITSIFT_BITMAP, .keys = BITSIFT_KEYS_INT));
    assert_yes(bitsift_add(domains, TEXT("spam.example")));
    assert_yes(bitsift_add(texts, TEXT("a")));
    assert_yes(bitsift_allow(texts, TEXT("b")));
    assert_yes(bitsift_add_int(bitmap, 7));
    assert_explained(domains, "Spam.example", "name spam.example");
    assert_explained(domains, "bob@mail.spam.example", "parent spam.example");
    assert_explained(texts, "a", "name a");
    assert_explained(texts, "b", "allowlist b");
    assert_explained(texts, "", "none ");
    assert_explained(bitmap, "007", "name 7");
    assert_explained(bitmap, "x", "none ");
    bitsift_free(domains);
    bitsift_free(texts);
    bitsift_free(bitmap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries),
        cmocka_unit_test(an_address_is_looked_up_in_postfixs_order),
        cmocka_unit_test(an_entry_matches_nothing_wider_than_itself),
        cmocka_unit_test(the_narrowest_entry_decides_between_the_set_and_its_allowlist),
        cmocka_unit_test(a_sender_cannot_hide_an_entry),
        cmocka_unit_test(networks_match_as_their_masks_say),
        cmocka_unit_test(a_lookup_errs_at_most_once_for_each_name_that_it_tries),
        cmocka_unit_test(other_kinds_are_explained_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
