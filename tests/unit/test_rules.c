/* Each row is a line of a blocklist, and its effect followed by its keys. */
#include "support.h"

static void assert_rules(bitsift_key_kind kind, bool is_adblock_list, const char *const rows[][2],
                         size_t count) {
    static const char *const effects[] = {"none", "empty", "blocks", "allows", "left out"};
    for (size_t i = 0; i < count; i++) {
        bitsift_rule rule = bitsift_read_rule(kind, is_adblock_list, TEXT(rows[i][0]));
        char got[256];
        size_t size = (size_t)snprintf(got, sizeof got, "%s", effects[rule.effect]);
        for (bitsift_key key; bitsift_next_rule_key(&rule, &key);)
            size += (size_t)snprintf(got + size, sizeof got - size, " %.*s", (int)key.size,
                                     (const char *)key.data);
        if (strcmp(got, rows[i][1]) != 0)
            fail_msg("'%s' gives '%s', not '%s'", rows[i][0], got, rows[i][1]);
    }
}

static void assert_rules_of_both_kinds(const char *const rows[][2], size_t count) {
    assert_rules(BITSIFT_KEYS_DOMAIN, false, rows, count);
    assert_rules(BITSIFT_KEYS_ACCESS, false, rows, count);
}

TEST(hosts_files) {
    static const char *const rows[][2] = {
        {"0.0.0.0 a.example b.example", "blocks a.example b.example"},
        {"  127.0.0.1\t\ta.example   localhost b.example#note c.example\r",
         "blocks a.example b.example"},
        {":: a.example # b.example", "blocks a.example"},
        {"0 a.example", "blocks a.example"},
        {"127.0.0.1 localhost localhost.localdomain local", "empty"},
        {"255.255.255.255 broadcasthost", "empty"},
        {"fe80::1%lo0 localhost", "empty"},
        {"ff02::2 ip6-allrouters", "empty"},
        {"0.0.0.0 0.0.0.0", "empty"},
        {"#0.0.0.0 good.example", "empty"},
        {"192.0.2.1 intranet.example", "left out"},
        {"127.0.1.1 me.example me", "left out"},
        {"0.0.0.0 http://a.example/", "none"},
        {"a.example b.example", "none"},
    };
    assert_rules_of_both_kinds(rows, COUNT(rows));
}

TEST(wildcards_and_plain_keys) {
    static const char *const rows[][2] = {
        {"*.a.example", "blocks a.example"},
        {".a.example # note", "blocks a.example"},
        {"*@a.example", "blocks a.example"},
        {"a.example", "none"},
        {"ads*.a.example", "none"},
        {"*.", "none"},
        {" ", "empty"},
    };
    assert_rules_of_both_kinds(rows, COUNT(rows));
}

TEST(dnsmasq) {
    static const char *const rows[][2] = {
        {"local=/a.example/", "blocks a.example"},
        {"server=/a.example/.b.example/", "blocks a.example b.example"},
        {"address=/a.example/0.0.0.0", "blocks a.example"},
        {"address=/a.example/::", "blocks a.example"},
        {"address=/a.example/#", "blocks a.example"},
        {"server=/ok.a.example/#", "allows ok.a.example"},
        {"address=/a.example/192.0.2.1", "left out"},
        {"server=/a.example/127.0.0.1", "left out"},
        {"address=/#/0.0.0.0", "left out"},
        {"local=//", "left out"},
        {"cache-size=100", "none"},
    };
    assert_rules_of_both_kinds(rows, COUNT(rows));
}

TEST(adblock) {
    static const char *const rows[][2] = {
        {"[Adblock Plus 2.0]", "empty"},
        {"! Title: a.example", "empty"},
        {"||a.example^", "blocks a.example"},
        {"||a.example^$important", "blocks a.example"},
        {"@@||ok.a.example^|", "allows ok.a.example"},
        {"||a.example^$third-party", "left out"},
        {"@@||a.example^$script", "left out"},
        {"@@||*.a.example^", "left out"},
        {"||a.example/ads/", "left out"},
        {"||a.example^*/ads.js", "left out"},
        {"||a.example", "left out"},
        {"||ads*.example^", "left out"},
        {"|https://a.example/", "left out"},
        {"a.example##.banner", "left out"},
        {"a.example,b.example#@#.banner", "left out"},
    };
    static const char *const only_in_such_a_list[][2] = {
        {"-ad.js", "left out"},
        {"/banner/*", "left out"},
        {"##.banner", "left out"},
        {"# note", "empty"},
        {"ads.example", "blocks ads.example"},
    };
    assert_rules_of_both_kinds(rows, COUNT(rows));
    assert_rules(BITSIFT_KEYS_DOMAIN, true, rows, COUNT(rows));
    assert_rules(BITSIFT_KEYS_DOMAIN, true, only_in_such_a_list, COUNT(only_in_such_a_list));
    assert_true(bitsift_starts_adblock_list(TEXT("[Adblock Plus 2.0]")));
    assert_true(bitsift_starts_adblock_list(TEXT("! Title")));
    assert_false(bitsift_starts_adblock_list(TEXT("!bob@a.example")));
    assert_false(bitsift_starts_adblock_list(TEXT("!10.0.0.0/8 REJECT")));
    assert_false(bitsift_starts_adblock_list(TEXT("# hosts")));
}

TEST(postfix_tables) {
    static const char *const rows[][2] = {
        {"a.example REJECT", "blocks a.example"},
        {".a.example\t550 go away, b.example", "blocks a.example"},
        {"a.example discard", "blocks a.example"},
        {"good.example OK", "allows good.example"},
        {"good.example DUNNO", "allows good.example"},
        {"good.example RELAY", "allows good.example"},
        {".a.example OK", "left out"},
        {"   OK", "left out"},
        {"   info", "none"},
        {"   reject_me.example", "none"},
        {"!10.0.0.0/8 REJECT", "left out"},
        {"a.example HOLD", "left out"},
        {"a.example reject_unknown_sender_domain", "left out"},
        {"a.example 550", "none"},
    };
    static const char *const as_domains[][2] = {
        {"bob@a.example REJECT", "left out"},
        {"bob@a.example OK", "left out"},
        {"192.0.2 REJECT", "left out"},
    };
    static const char *const as_entries[][2] = {
        {"bob@a.example REJECT", "blocks bob@a.example"},
        {"postmaster@ OK", "allows postmaster@"},
        {"192.0.2.0/24 REJECT", "blocks 192.0.2.0/24"},
        {"192.0.2.0/24 ; SBL1", "blocks 192.0.2.0/24"},
        {"; a list of networks", "empty"},
        {"192.0.2.1 spammer", "none"},
    };
    assert_rules_of_both_kinds(rows, COUNT(rows));
    assert_rules(BITSIFT_KEYS_DOMAIN, false, as_domains, COUNT(as_domains));
    assert_rules(BITSIFT_KEYS_ACCESS, false, as_entries, COUNT(as_entries));
}

TEST(other_kinds_have_no_rules) {
    static const char *const rows[][2] = {{"||a.example^", "none"}, {"", "none"}};
    assert_rules(BITSIFT_KEYS_TEXT, false, rows, COUNT(rows));
    assert_rules(BITSIFT_KEYS_EMAIL, true, rows, COUNT(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_files),    cmocka_unit_test(wildcards_and_plain_keys),
        cmocka_unit_test(dnsmasq),        cmocka_unit_test(adblock),
        cmocka_unit_test(postfix_tables), cmocka_unit_test(other_kinds_have_no_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
