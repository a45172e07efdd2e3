#include "support.h"

TEST(an_entry_also_covers_a_false_positive_that_comes_later) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 20000, .error_rate = 0.3));
    for (int key = 0; key < 1000; key++) {
        char text[16];
        assert_yes(bitsift_allow(set, text, (size_t)snprintf(text, sizeof text, "%d", key)));
    }
    add_range(set, 2000, 20000);
    assert_int_equal(count_found(set, 0, 1000), 0);
    assert_true(count_found(set, 1000, 1000) > 100);
    bitsift_free(set);
}

TEST(the_most_specific_domain_decides) {
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN));
    assert_yes(bitsift_add(set, TEXT("host.example")));
    assert_yes(bitsift_allow(set, TEXT("good.host.example")));
    assert_yes(bitsift_add(set, TEXT("bad.good.host.example")));
    assert_yes(bitsift_may_contain(set, TEXT("bob@a.b.HOST.example")));
    assert_no(bitsift_may_contain(set, TEXT("good.host.example")));
    assert_no(bitsift_may_contain(set, TEXT("mail.good.host.example")));
    assert_yes(bitsift_may_contain(set, TEXT("mail.bad.good.host.example")));
    assert_no(bitsift_may_contain(set, TEXT("example")));
    assert_no(bitsift_may_contain(set, TEXT("ghost.example")));
    bitsift_free(set);
}

TEST(a_batch_of_the_deepest_names_is_answered_whole) {
    char name[254] = "";
    for (int i = 0; i < 253; i++)
        name[i] = i % 2 ? '.' : 'a';
    bitsift_key keys[20];
    uint8_t found[20];
    for (size_t i = 0; i < 20; i++)
        keys[i] = i % 3 ? (bitsift_key){TEXT(name)} : (bitsift_key){TEXT("b")};
    bitsift_set *set = make_set(OPTIONS(.keys = BITSIFT_KEYS_DOMAIN));
    assert_yes(bitsift_add(set, TEXT(".a")));
    assert_yes(bitsift_add(set, TEXT("**.c"))); /* so that each parent has two names */
    assert_ok(bitsift_may_contain_batch(set, keys, 20, found));
    for (size_t i = 0; i < 20; i++)
        assert_int_equal(found[i], i % 3 != 0);
    bitsift_free(set);
}

TEST(a_merge_keeps_an_entry_only_if_no_input_answers_yes) {
    bitsift_set *a = make_set(NULL), *b = make_set(NULL);
    add_range(a, 1, 3);
    add_range(b, 2, 3);
    bitsift_allow(a, TEXT("1")); /* unknown to b */
    bitsift_allow(a, TEXT("2")); /* b answers yes */
    bitsift_allow(a, TEXT("3")); /* allowed in both */
    bitsift_allow(b, TEXT("3"));
    bitsift_allow(b, TEXT("4")); /* unknown to a */
    assert_ok(bitsift_merge(a, b));
    assert_int_equal(info_of(a).allowed, 3);
    assert_int_equal(count_found(a, 1, 4), 1);
    assert_yes(bitsift_may_contain_int(a, 2));
    bitsift_free(a);
    bitsift_free(b);
}

TEST(the_list_takes_its_limit_and_no_more) {
    bitsift_set *set = make_set(NULL);
    for (uint32_t key = 0; key < BITSIFT_MAX_ALLOWED_KEYS; key++)
        assert_yes(bitsift_allow(set, &key, sizeof key));
    assert_int_equal(bitsift_allow(set, TEXT("one more")), BITSIFT_ERROR_ALLOWLIST_FULL);
    assert_no(bitsift_allow(set, &(uint32_t){5}, sizeof(uint32_t)));
    assert_ok(bitsift_clear(set));
    void *huge = calloc(1, BITSIFT_MAX_ALLOWED_BYTES + 1);
    assert_int_equal(bitsift_allow(set, huge, BITSIFT_MAX_ALLOWED_BYTES + 1),
                     BITSIFT_ERROR_ALLOWLIST_FULL);
    free(huge);
    bitsift_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_also_covers_a_false_positive_that_comes_later),
        cmocka_unit_test(the_most_specific_domain_decides),
        cmocka_unit_test(a_batch_of_the_deepest_names_is_answered_whole),
        cmocka_unit_test(a_merge_keeps_an_entry_only_if_no_input_answers_yes),
        cmocka_unit_test(the_list_takes_its_limit_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
