/* The fast hash's floor, the automatic seed that avoids it, and filters that have both seeds. */
#include "support.h"

#include "insides.h"

/* Long enough for the two seeds to give different hashes. */
struct url {
    char text[64];
};

static struct url url(uint64_t number) {
    struct url made;
    snprintf(made.text, sizeof made.text, "https://example.org/a/long/path/%llu",
             (unsigned long long)number);
    return made;
}

/* Each returns the number of yes answers, which must be the same in a batch as one by one. */
static uint64_t use_urls(bitsift_set *set, uint64_t first, size_t count, bool add) {
    struct url *urls = malloc(count * sizeof *urls);
    bitsift_key *keys = malloc(count * sizeof *keys);
    uint8_t *answers = malloc(count);
    bitsift_set *copy;
    assert_ok(bitsift_copy(set, &copy));
    for (size_t i = 0; i < count; i++) {
        urls[i] = url(first + i);
        keys[i] = (bitsift_key){TEXT(urls[i].text)};
    }
    assert_ok(add ? bitsift_add_batch(set, keys, count, answers, NULL)
                  : bitsift_may_contain_batch(set, keys, count, answers));
    uint64_t yes = 0;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(answers[i], add ? bitsift_add(copy, TEXT(urls[i].text))
                                         : bitsift_may_contain(copy, TEXT(urls[i].text)));
        yes += answers[i];
    }
    assert_same_set(set, copy);
    bitsift_free(copy);
    free(urls);
    free(keys);
    free(answers);
    return yes;
}

static uint64_t add_urls(bitsift_set *set, uint64_t first, size_t count) {
    return use_urls(set, first, count, true);
}

static uint64_t find_urls(bitsift_set *set, uint64_t first, size_t count) {
    return use_urls(set, first, count, false);
}

static uint64_t planned_seed(const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    assert_ok(bitsift_plan(options, &plan));
    return plan.seed;
}

TEST(a_rate_near_the_floor_takes_the_automatic_seed) {
    assert_int_equal(planned_seed(NULL), 0);
    assert_int_equal(planned_seed(OPTIONS(.capacity = 144000000)), 0);
    assert_int_equal(planned_seed(OPTIONS(.capacity = 100000000000, .error_rate = 1e-6)), 0);
    assert_int_equal(planned_seed(OPTIONS(.capacity = 145000000)), BITSIFT_AUTO_SEED);
    assert_int_equal(planned_seed(OPTIONS(.error_rate = 9e-10)), BITSIFT_AUTO_SEED);
    assert_int_equal(planned_seed(OPTIONS(.capacity = 9, .max_bytes = 9999)), BITSIFT_AUTO_SEED);
    assert_int_equal(planned_seed(OPTIONS(.error_rate = 1e-20, .seed = 5)), 5);
    assert_int_equal(planned_seed(OPTIONS(.error_rate = 1e-20, .keys = BITSIFT_KEYS_INT)), 0);
    assert_int_equal(planned_seed(OPTIONS(.error_rate = 1e-20, .flags = BS_KEEP_SEED)), 0);
}

TEST(clearing_keeps_the_seed) {
    bitsift_set *made = make_set(OPTIONS(.error_rate = 1e-20, .imitated_version = 2)), *set;
    struct bytes bytes = saved_bytes(made);
    assert_ok(bitsift_load_memory(bytes.data, bytes.size, NULL, &set));
    assert_ok(bitsift_clear(set));
    assert_int_equal(info_of(set).seed, 0);
    assert_int_equal(info_of(set).old_stages, 0);
    free(bytes.data);
    bitsift_free(made);
    bitsift_free(set);
}

TEST(the_floor_and_the_stages_keep_the_rate_up_to_a_trillion_keys) {
    static const uint64_t capacities[] = {0, 1, 1000, 1000000, 100000000, 1000000000};
    static const double rates[] = {1e-9, 3e-9, 1e-8, 1e-6};
    for (size_t i = 0; i < COUNT(capacities) * COUNT(rates); i++) {
        bitsift_options *options = OPTIONS(.capacity = capacities[i % COUNT(capacities)],
                                           .error_rate = rates[i / COUNT(capacities)]);
        struct bs_shape last;
        struct bs_total total = {0};
        assert_ok(bs_plan_first_stage(options, &last));
        for (bs_add_to_total(&total, &last); total.capacity < 1e12;
             bs_add_to_total(&total, &last)) {
            assert_true(total.error_rate + (double)total.unseeded_capacity * 0x1p-64 <=
                        options->error_rate);
            struct bs_shape next;
            assert_ok(bs_plan_next_stage(options, &total, &next));
            assert_true(next.seed == options->seed || total.capacity + next.capacity > 2e9);
            last = next;
        }
    }
}

TEST(growth_near_the_floor_takes_the_second_seed_and_needs_the_keys) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 1000));
    filter_of(set)->row.stages[0].shape.error_rate =
        1e-9 - 1e-16; /* as if billions of keys had come */
    assert_int_equal(add_urls(set, 0, 1000), 1000);
    bitsift_hash hash;
    assert_ok(bitsift_hash_batch(set, &(bitsift_key){TEXT(url(1000).text)}, 1, &hash, NULL));
    assert_int_equal(bitsift_add_hash(set, hash), BITSIFT_ERROR_UNSUPPORTED);
    assert_no(bitsift_may_contain_hash(set, hash));

    assert_int_equal(add_urls(set, 900, 2000), 1900);
    assert_int_equal(filter_of(set)->row.stages[1].shape.seed, BITSIFT_AUTO_SEED);
    assert_int_equal(find_urls(set, 0, 4000), 2900);
    assert_int_equal(bitsift_may_contain_hash(set, hash), BITSIFT_ERROR_UNSUPPORTED);
    bitsift_free(set);
}

TEST(sets_of_both_seeds_merge_and_go_on_working) {
    for (unsigned round = 0; round < 4; round++) {
        bitsift_key_kind kind = round / 2 ? BITSIFT_KEYS_URL : BITSIFT_KEYS_TEXT;
        uint32_t flags = round / 2 ? BITSIFT_DROP_ROUTES : 0;
        bitsift_set *sets[] = {
            make_set(OPTIONS(.keys = kind, .flags = flags, .capacity = 2000, .error_rate = 1e-15)),
            make_set(OPTIONS(.keys = kind, .capacity = 2000, .error_rate = 1e-15,
                             .imitated_version = 2))};
        bitsift_set *set = sets[round % 2], *other = sets[1 - round % 2], *loaded;
        add_urls(set, 0, 600);
        add_urls(other, 500, 600);
        assert_ok(bitsift_imitate(set, 0));
        assert_yes(bitsift_allow(other, TEXT(url(1000).text)));
        assert_ok(bitsift_merge(set, other));
        assert_int_equal(find_urls(set, 0, 2000), 1099);
        assert_int_equal(add_urls(set, 0, 9000), 9000 - 1099);

        struct bytes bytes = saved_bytes(set);
        assert_ok(bitsift_load_memory(bytes.data, bytes.size, NULL, &loaded));
        assert_int_equal(find_urls(loaded, 0, 10000), 9000);
        assert_true(rate_of(loaded) <= 1e-15);

        bitsift_guard *guard;
        assert_ok(bitsift_guard_create(loaded, 10, &guard));
        assert_yes(bitsift_guard_add(guard, TEXT(url(9000).text)));
        assert_int_equal(find_urls(loaded, 9000, 2), 1);
        bitsift_guard_free(guard);
        free(bytes.data);
        bitsift_free(loaded);
        bitsift_free(set);
        bitsift_free(other);
    }
}

TEST(a_merge_cannot_bring_in_a_floor_above_the_rate) {
    bitsift_set *tight = make_set(OPTIONS(.error_rate = 1e-18)), *plain = make_set(NULL);
    add_urls(plain, 0, 100);
    assert_true(rate_of(plain) < 1e-24);
    assert_int_equal(bitsift_merge(tight, plain), BITSIFT_ERROR_FULL);
    bitsift_free(tight);
    bitsift_free(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_near_the_floor_takes_the_automatic_seed),
        cmocka_unit_test(clearing_keeps_the_seed),
        cmocka_unit_test(the_floor_and_the_stages_keep_the_rate_up_to_a_trillion_keys),
        cmocka_unit_test(growth_near_the_floor_takes_the_second_seed_and_needs_the_keys),
        cmocka_unit_test(sets_of_both_seeds_merge_and_go_on_working),
        cmocka_unit_test(a_merge_cannot_bring_in_a_floor_above_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
