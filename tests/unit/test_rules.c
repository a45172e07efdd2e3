/* Each row is a line of a blocklist, and its effect followed by its keys. */
#include "support.h"

static void assert_rule(bitsift_rule rule, const char *const row[2]) {
    static const char *const effects[] = {"none",     "empty",   "blocks",  "allows",
                                          "left out", "keyless", "cancels", "invalid"};
    char got[256];
    size_t size = (size_t)snprintf(got, sizeof got, "%s", effects[rule.effect]);
    for (bitsift_key key; bitsift_next_rule_key(&rule, &key);)
        size += (size_t)snprintf(got + size, sizeof got - size, " %.*s", (int)key.size,
                                 (const char *)key.data);
    if (strcmp(got, row[1]) != 0)
        fail_msg("'%s' gives '%s', not '%s'", row[0], got, row[1]);
}

static void assert_rules(bitsift_key_kind kind, bool is_adblock_list, const char *const rows[][2],
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_rule(bitsift_read_rule(kind, is_adblock_list, TEXT(rows[i][0])), rows[i]);
}

/* The rows are one list. It is read from each line on, with the lines before that skipped. */
static void assert_list(const char *const rows[][2], size_t count) {
    char earlier[4096], room[BITSIFT_RULE_ROOM(200)];
    for (size_t first = 0, size = 0; first < count; first++) {
        bitsift_rule_reader reader = {0};
        bitsift_key_kind kind = first % 2 ? BITSIFT_KEYS_ACCESS : BITSIFT_KEYS_DOMAIN;
        bitsift_skip_rules(&reader, earlier, size, '\n');
        for (size_t i = first; i < count; i++)
            assert_rule(bitsift_read_next_rule(&reader, kind, TEXT(rows[i][0]), room), rows[i]);
        size += (size_t)snprintf(earlier + size, sizeof earlier - size, "%s\n", rows[first][0]);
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
        {"0.0.0.0 reject_ads.example", "blocks reject_ads.example"},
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
        {"a.example\t550 go away, b.example", "blocks a.example"},
        {".a.example REJECT", "left out"},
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

TEST(names_that_do_not_stand_in_the_line) {
    static const char *const rows[][2] = {
        {"server=/*.a.example/#", "allows **.a.example"},
        {"address=/b.example/*.a.example/.lan/c/", "blocks b.example **.a.example .lan .c"},
        {"address=/*a.example/", "left out"},
        {"address=/10.1/", "left out"},
        {".a.example REJECT", "blocks **.a.example"},
        {".a.example OK", "allows **.a.example"},
        {"top REJECT", "blocks .top"},
        {"||*.a.example^", "blocks **.a.example"},
        {"@@||*.a.example^", "allows **.a.example"},
        {"||com^", "blocks .com"},
        {"*.com", "blocks .com"},
        {"com", "none"},
        {"127.0.0.1 localhost", "keyless"},
        {"0.0.0.0 com.", "keyless"},
        {"||a.example^$badfilter", "cancels"},
        {"||a.example^$third-party,badfilter", "left out"},
        {"@@|ok.a.example^|", "allows ok.a.example"},
        {"|a.example|", "blocks a.example"},
        {"|a.example", "left out"},
    };
    assert_list(rows, COUNT(rows));
}

TEST(an_indented_line_goes_on_with_a_postfix_entry) {
    static const char *const rows[][2] = {
        {"  a.example REJECT", "blocks a.example"},
        {"  b.example REJECT", "blocks b.example"},
        {"c.example REJECT please write to", "blocks c.example"},
        {"# note", "empty"},
        {"", "empty"},
        {"\tgood.example", "keyless"},
        {"  good.example REJECT", "keyless"},
        {"d.example", "none"},
        {"  e.example", "none"},
        {"good.example", "none"},
        {"  OK", "allows good.example"},
        {"f.example", "none"},
        {"  550 ask", "keyless"},
        {"  good.example", "keyless"},
        {"g.example", "none"},
        {"  HOLD", "invalid"},
        {".h.example", "blocks h.example"},
        {"  OK", "invalid"},
    };
    assert_list(rows, COUNT(rows));
}

TEST(unbound) {
    static const char *const rows[][2] = {
        {"server:", "keyless"},
        {"  local-zone: \"a.example.\" always_nxdomain # note", "blocks a.example"},
        {"local-zone: a.example refuse", "blocks a.example"},
        {"local-zone:\"zip.\" static", "blocks .zip"},
        {"local-zone: \"a.example\" redirect", "blocks a.example"},
        {"local-zone: \"ok.a.example\" always_transparent", "allows ok.a.example"},
        {"local-zone: \"10.in-addr.arpa.\" nodefault", "left out"},
        {"local-zone: \".\" refuse", "left out"},
        {"local-zone: \"a.example\" always_nx", "none"},
        {"local-data: \"a.example. 60 IN A 0.0.0.0\"", "blocks a.example"},
        {"local-data: 'a.example AAAA ::1'", "blocks a.example"},
        {"local-data: \"localhost. A 127.0.0.1\"", "keyless"},
        {"local-data: \"nas.example A 192.0.2.5\"", "left out"},
        {"local-data: \"a.example A 0.0", "none"},
    };
    assert_list(rows, COUNT(rows));
}

TEST(policy_zones) {
    static const char *const unnamed[][2] = {
        {"; a list", "empty"},
        {"$TTL 2h", "keyless"},
        {"@ IN SOA localhost. root.localhost. ( ; (", "keyless"},
        {"1 ; serial", "keyless"},
        {"  6h 1h 1w 2h )", "keyless"},
        {"  IN NS localhost.", "keyless"},
        {"a.example CNAME . ; note", "blocks a.example"},
        {"*.a.example 60 IN CNAME *.", "blocks **.a.example"},
        {"b.example IN 1h cname rpz-drop.", "blocks b.example"},
        {"c.example A 192.0.2.1", "left out"},
        {"\tAAAA ::", "blocks c.example"},
        {"zip CNAME .", "blocks .zip"},
        {"ok.a.example CNAME rpz-passthru.", "allows ok.a.example"},
        {"*.ok.a.example CNAME rpz-passthru.", "allows **.ok.a.example"},
        {"old.a.example CNAME old.a.example.", "allows old.a.example"},
        {"d.example CNAME garden.example.", "left out"},
        {"d.example CNAME rpz-tcp-only.", "left out"},
        {"d.example TXT \"( ;\"", "left out"},
        {"32.7.2.0.192.rpz-ip CNAME .", "left out"},
        {"ns.example.rpz-nsdname CNAME .", "left out"},
        {"* CNAME .", "left out"},
        {"e.example.rpz.local. CNAME .", "invalid"},
        {"$INCLUDE more", "invalid"},
        {"cut.example", "invalid"},
        {"cut.example CNAME", "invalid"},
    };
    static const char *const dumped[][2] = {
        {"$ORIGIN .", "keyless"},
        {"rpz.local IN SOA ns. me. 1 2 3 4 5", "keyless"},
        {"  NS localhost.", "keyless"},
        {"$ORIGIN example.RPZ.local.", "keyless"},
        {"a CNAME .", "blocks a.example"},
        {"$ORIGIN a", "keyless"},
        {"* CNAME .", "blocks **.a.example"},
        {"@ CNAME rpz-passthru.", "allows a.example"},
        {"b.example.rpz.local. CNAME .", "blocks b.example"},
        {"b.example.myrpz.local. CNAME .", "left out"},
    };
    static const char *const transferred[][2] = {
        {"rpz. 300 IN SOA ns. me. 1 2 3 4 5", "keyless"},
        {"a.example.rpz. 300 IN CNAME .", "blocks a.example"},
        {"b.example CNAME .", "blocks b.example"},
    };
    assert_list(unnamed, COUNT(unnamed));
    assert_list(dumped, COUNT(dumped));
    assert_list(transferred, COUNT(transferred));
}

TEST(other_kinds_have_no_rules) {
    static const char *const rows[][2] = {{"||a.example^", "none"}, {"", "none"}};
    assert_rules(BITSIFT_KEYS_TEXT, false, rows, COUNT(rows));
    assert_rules(BITSIFT_KEYS_EMAIL, true, rows, COUNT(rows));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_files),
        cmocka_unit_test(wildcards_and_plain_keys),
        cmocka_unit_test(dnsmasq),
        cmocka_unit_test(adblock),
        cmocka_unit_test(postfix_tables),
        cmocka_unit_test(other_kinds_have_no_rules),
        cmocka_unit_test(names_that_do_not_stand_in_the_line),
        cmocka_unit_test(an_indented_line_goes_on_with_a_postfix_entry),
        cmocka_unit_test(unbound),
        cmocka_unit_test(policy_zones),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
