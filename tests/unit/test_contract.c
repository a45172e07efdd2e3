/* What every structure must do. Each test runs once for each structure that the library lists, with
 * each of the options below that the structure accepts. So a new structure is tested by being
 * added. test_crashes.c does the same for kills, power cuts and full disks. */
#include "support.h"

#include <math.h>
#include <unistd.h>

/* The tests add up to KEYS keys, and fewer than 4,000 distinct ones. */
enum { KEYS = 6000, DISTINCT = 3900, SPACING = 1001 };

static const bitsift_options wishes[] = {
    {.structure = 0}, /* all the defaults */
    {.flags = BITSIFT_THREAD_SAFE},
    {.capacity = 5000, .error_rate = 0.2},
    {.capacity = 5000, .error_rate = 0.01, .flags = BITSIFT_NO_GROW},
    {.capacity = 5000, .error_rate = 1e-12, .keys = BITSIFT_KEYS_INT},
    {.capacity = 5000, .flags = BITSIFT_IGNORE_CASE},
    {.capacity = 5000, .keys = BITSIFT_KEYS_URL, .flags = BITSIFT_THREAD_SAFE},
    {.capacity = 1000000, .error_rate = 0.01}, /* read from its file page by page */
    {.capacity = 3, .error_rate = 0.3, .growth = 2},
    {.capacity = 700, .error_rate = 1e-6, .keys = BITSIFT_KEYS_INT, .seed = 9},
    {.capacity = 700, .error_rate = 0.1, .flags = BITSIFT_NO_GROW | BITSIFT_OVERFILL},
    {.capacity = 5000, .funnel = BITSIFT_FUNNEL_CHARS},
    {.bits = 1 << 22, .hashes = 255, .funnel = BITSIFT_FUNNEL_INT},
};

static bool has(const bitsift_options *options, uint32_t ability) {
    return bitsift_abilities(options->structure) & ability;
}

/* Key number `i`, in each of its forms. */
struct key {
    int64_t integer;
    char text[24];
};

static struct key key_number(uint64_t i) {
    struct key key = {.integer = (int64_t)i * SPACING};
    snprintf(key.text, sizeof key.text, "%lld", (long long)key.integer);
    return key;
}

static void add_keys(bitsift_set *set, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        assert_true(bitsift_add_int(set, key_number(i).integer) >= 0);
}

static void assert_has_keys(const bitsift_set *set, uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; i++)
        assert_yes(bitsift_may_contain(set, TEXT(key_number(i).text)));
}

static bitsift_set *open_set(const bitsift_options *options, uint32_t flags) {
    bitsift_options with_flags = *options;
    with_flags.flags |= flags;
    bitsift_set *set;
    assert_ok(open_any_set("set.bsf", &with_flags, &set));
    return set;
}

static bitsift_set *open_reader(void) {
    bitsift_set *set;
    assert_ok(bitsift_open("set.bsf", NULL, &set));
    return set;
}

/* ---- No false "no" ---- */

static void an_added_key_is_found_after_saving_and_loading(const bitsift_options *options) {
    bitsift_set *set = make_set(options), *loaded;
    add_keys(set, 0, DISTINCT);
    assert_has_keys(set, 0, DISTINCT);
    struct bytes bytes = saved_bytes(set);
    assert_ok(bitsift_load_memory(bytes.data, bytes.size, NULL, &loaded));
    assert_has_keys(loaded, 0, DISTINCT);
    assert_true(saves_as(loaded, bytes));
    free(bytes.data);
    bitsift_free(loaded);
    bitsift_free(set);
}

static void a_reader_has_exactly_the_committed_keys(const bitsift_options *options) {
    static const uint64_t ends[] = {1, 2, 40, 2000, 2001, DISTINCT};
    bitsift_set *twin = make_set(options), *writer = open_set(options, BITSIFT_CREATE);
    bitsift_set *reader = open_reader();
    uint64_t first = 0;
    for (size_t round = 0; round < COUNT(ends); round++) {
        add_keys(writer, first, ends[round]);
        assert_no(bitsift_refresh(reader));
        assert_ok(bitsift_commit(writer));
        assert_true(bitsift_refresh(reader) >= 0);
        assert_has_keys(reader, 0, ends[round]);
        add_keys(twin, first, ends[round]);
        first = ends[round];
        bitsift_free(writer);
        writer = open_set(options, BITSIFT_WRITE);
    }
    assert_same_set(reader, twin);
    assert_ok(bitsift_verify("set.bsf"));
    assert_int_equal(bitsift_add_int(reader, 1), BITSIFT_ERROR_READ_ONLY);
    bitsift_free(reader);
    bitsift_free(writer);
    bitsift_free(twin);
}

static void a_union_has_the_keys_of_both_and_can_be_committed(const bitsift_options *options) {
    bitsift_set *set = open_set(options, BITSIFT_CREATE), *other = make_set(options);
    add_keys(set, 0, 300);
    assert_ok(bitsift_commit(set));
    add_keys(other, 200, 600);
    if (has(options, BITSIFT_FORGETS | BITSIFT_IS_IMPORTED)) {
        const char *cause = has(options, BITSIFT_FORGETS) ? "window" : "RedisBloom";
        assert_int_equal(bitsift_merge(set, other), BITSIFT_ERROR_MISMATCH);
        assert_non_null(strstr(bitsift_merge_obstacle(set, other), cause));
        add_keys(set, 200, 600);
    } else {
        assert_ok(bitsift_merge(set, other));
    }
    assert_null(bitsift_merge_obstacle(set, set));
    assert_ok(bitsift_commit(set));
    bitsift_set *reader = open_reader();
    assert_has_keys(reader, 0, 600);
    assert_same_set(reader, set);
    bitsift_free(reader);
    bitsift_free(other);
    bitsift_free(set);
}

static void a_copy_is_equal_and_apart_and_clear_starts_again(const bitsift_options *options) {
    bitsift_set *set = open_set(options, BITSIFT_CREATE), *fresh = make_set(options), *copy;
    add_keys(set, 0, 3000);
    if (has(options, BITSIFT_HAS_RATE))
        assert_yes(bitsift_allow(set, TEXT(key_number(0).text)));
    assert_ok(bitsift_commit(set));
    assert_ok(bitsift_copy(set, &copy));
    assert_same_set(set, copy);
    assert_ok(bitsift_clear(set));
    assert_ok(bitsift_commit(set));
    bitsift_set *reader = open_reader();
    if (has(options, BITSIFT_IS_IMPORTED))
        assert_ok(bitsift_clear(fresh));
    assert_int_equal(info_of(reader).count, 0);
    assert_same_set(reader, fresh);
    assert_has_keys(copy, 1, 3000);
    assert_int_equal(info_of(copy).allowed, has(options, BITSIFT_HAS_RATE));
    bitsift_free(reader);
    bitsift_free(copy);
    bitsift_free(fresh);
    bitsift_free(set);
}

/* ---- The rate holds ---- */

static void it_keeps_its_rate_or_says_that_it_does_not(const bitsift_options *options) {
    enum { MOST_KEYS = 20000, PROBES = 100000 };
    bitsift_set *set = make_set(options);
    bitsift_status status = BITSIFT_OK;
    for (int64_t key = 0; key < MOST_KEYS && status >= 0; key++)
        status = bitsift_add_int(set, key);
    assert_true(status >= 0 || status == BITSIFT_ERROR_FULL);
    bitsift_info info = info_of(set);
    assert_int_equal(info.is_overfilled, (options->flags & BITSIFT_OVERFILL) != 0);
    double rate = info.error_rate + info.imported_error_rate; /* 0 for an exact structure */
    /* Guava's sizing misses a loose rate in a full filter, as docs/jobs/migrating.md says. */
    if (has(options, BITSIFT_MATCHES_GUAVA))
        rate *= 1.01 + rate;
    double expected = rate * PROBES;
    double found = (double)count_found(set, MOST_KEYS, PROBES);
    assert_true(info.is_overfilled || found <= expected + 5 * sqrt(expected));
    bitsift_free(set);
}

static void its_plan_is_what_it_makes(const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    if (!has(options, BITSIFT_HAS_RATE)) {
        assert_int_equal(bitsift_plan(options, &plan), BITSIFT_ERROR_UNSUPPORTED);
        return;
    }
    if (has(options, BITSIFT_IS_IMPORTED)) {
        assert_int_equal(bitsift_plan(options, &plan), BITSIFT_ERROR_ARGUMENT);
        return;
    }
    assert_ok(bitsift_plan(options, &plan));
    bitsift_set *set = make_set(options);
    bitsift_info made = info_of(set);
    for (size_t i = 0; bitsift_info_field(i); i++)
        assert_int_equal(bitsift_get_field(bitsift_info_field(i), &plan).number,
                         bitsift_get_field(bitsift_info_field(i), &made).number);
    bitsift_free(set);
}

/* ---- Damage is reported, and a failure loses nothing ---- */

static void a_damaged_or_cut_file_is_refused(const bitsift_options *options) {
    bitsift_set *set = make_set(options), *loaded;
    add_keys(set, 0, 500);
    struct bytes bytes = saved_bytes(set);
    assert_int_equal(bitsift_load_memory(bytes.data, bytes.size - 1, NULL, &loaded),
                     BITSIFT_ERROR_DAMAGED);
    bytes.data[bytes.size - 1] ^= 1;
    assert_int_equal(bitsift_load_memory(bytes.data, bytes.size, NULL, &loaded),
                     BITSIFT_ERROR_DAMAGED);
    write_file("set.bsf", bytes);
    assert_int_equal(bitsift_verify("set.bsf"), BITSIFT_ERROR_DAMAGED);
    free(bytes.data);
    bitsift_free(set);
}

/* Makes, fills, copies and merges a set. A call that fails for want of memory is made again. */
static bitsift_set *build_despite_a_failure(const bitsift_options *options) {
    bitsift_set *set, *copy;
    if (try_to_make_set(options, &set) == BITSIFT_ERROR_MEMORY)
        set = make_set(options);
    for (uint64_t i = 0; i < 200; i++) {
        if (bitsift_add_int(set, key_number(i).integer) == BITSIFT_ERROR_MEMORY)
            assert_yes(bitsift_add_int(set, key_number(i).integer));
    }
    if (bitsift_copy(set, &copy) == BITSIFT_ERROR_MEMORY)
        assert_ok(bitsift_copy(set, &copy));
    if (bitsift_merge(set, copy) == BITSIFT_ERROR_MEMORY)
        assert_ok(bitsift_merge(set, copy));
    bitsift_free(copy);
    return set;
}

static void a_failed_allocation_changes_nothing_and_leaks_nothing(const bitsift_options *options) {
    bitsift_set *expected = build_despite_a_failure(options);
    bitsift_options failing = *options;
    bool has_failed = true;
    for (size_t nth = 1; has_failed; nth++) {
        struct ledger ledger;
        failing.allocator = open_ledger(&ledger, nth);
        bitsift_set *set = build_despite_a_failure(&failing);
        has_failed = ledger.calls >= nth;
        ledger.fail_at = 0;
        assert_same_set(set, expected);
        bitsift_free(set);
        assert_int_equal(ledger.live, 0);
    }
    bitsift_free(expected);
}

/* ---- The latest word about a key wins ---- */

static void the_latest_word_about_a_key_wins(const bitsift_options *options) {
    enum { FEW_KEYS = 300 };
    bitsift_set *set = make_set(options);
    if (!has(options, BITSIFT_HAS_RATE)) {
        assert_int_equal(bitsift_allow(set, TEXT("1")), BITSIFT_ERROR_UNSUPPORTED);
        bitsift_free(set);
        return;
    }
    bool added[FEW_KEYS] = {0}, allowed[FEW_KEYS] = {0};
    bool is_all_but_exact = info_of(set).error_rate <= 1e-6;
    uint64_t random = 3;
    for (int step = 0; step < 20000; step++) {
        uint64_t i = next_random(&random) % FEW_KEYS, action = next_random(&random) % 8;
        struct key key = key_number(i);
        bitsift_status found = bitsift_may_contain(set, TEXT(key.text));
        assert_int_equal(bitsift_may_contain_int(set, key.integer), found);
        if (added[i] || allowed[i] || is_all_but_exact)
            assert_int_equal(found, added[i] && !allowed[i]);
        if (action == 0)
            assert_int_equal(bitsift_add_int(set, key.integer), !found);
        else if (action < 5)
            assert_int_equal(bitsift_allow(set, TEXT(key.text)), !allowed[i]);
        else
            assert_int_equal(bitsift_unallow(set, TEXT(key.text)), allowed[i]);
        added[i] |= action == 0;
        allowed[i] = action > 0 && action < 5;
    }
    bitsift_free(set);
}

/* The other tests add integers, which a set of domains refuses. */
static void a_blocklist_finds_what_lies_under_its_names(const bitsift_options *options) {
    bitsift_options of_domains = *options;
    of_domains.keys = BITSIFT_KEYS_DOMAIN;
    bitsift_set *set, *loaded;
    if (!has(options, BITSIFT_HAS_RATE) || try_to_make_set(&of_domains, &set) < 0)
        return;
    assert_yes(bitsift_add(set, TEXT("**.a.example")));
    assert_true(bitsift_add(set, TEXT("b.example")) >= 0);
    assert_yes(bitsift_allow(set, TEXT("ok.b.example")));
    struct bytes bytes = saved_bytes(set);
    assert_ok(bitsift_load_memory(bytes.data, bytes.size, NULL, &loaded));
    assert_yes(bitsift_may_contain(loaded, TEXT("x.a.example")));
    assert_yes(bitsift_may_contain(loaded, TEXT("bob@x.b.example")));
    assert_no(bitsift_may_contain(loaded, TEXT("ok.b.example")));
    free(bytes.data);
    bitsift_free(loaded);
    bitsift_free(set);
}

/* ---- The answers do not depend on how the keys come ---- */

enum form { AS_BYTES, AS_INTEGER, AS_HASH, FORMS };

static struct {
    struct key keys[KEYS];
    bitsift_key bytes[KEYS];
    int64_t integers[KEYS];
    bitsift_hash hashes[KEYS];
} stream;

static void make_stream(const bitsift_set *set, uint64_t *random) {
    for (size_t i = 0; i < KEYS; i++) {
        stream.keys[i] = key_number(next_random(random) % DISTINCT);
        stream.bytes[i] = (bitsift_key){TEXT(stream.keys[i].text)};
        stream.integers[i] = stream.keys[i].integer;
    }
    assert_ok(bitsift_hash_batch(set, stream.bytes, KEYS, stream.hashes, NULL));
}

static size_t random_batch_size(size_t at, uint64_t *random) {
    size_t most = next_random(random) % 2 ? 40 : 1500, size = next_random(random) % most;
    return size < KEYS - at ? size : KEYS - at;
}

static void look_up_and_add(bitsift_set *set, enum form form, size_t at, size_t count,
                            uint8_t *found, uint8_t *is_new) {
    if (form == AS_BYTES) {
        assert_ok(bitsift_may_contain_batch(set, stream.bytes + at, count, found));
        assert_ok(bitsift_add_batch(set, stream.bytes + at, count, is_new, NULL));
    } else if (form == AS_INTEGER) {
        assert_ok(bitsift_may_contain_int_batch(set, stream.integers + at, count, found));
        assert_ok(bitsift_add_int_batch(set, stream.integers + at, count, is_new, NULL));
    } else {
        assert_ok(bitsift_may_contain_hash_batch(set, stream.hashes + at, count, found));
        assert_ok(bitsift_add_hash_batch(set, stream.hashes + at, count, is_new, NULL));
    }
}

static bitsift_status look_up_one(const bitsift_set *set, size_t i) {
    if (i % FORMS == AS_BYTES)
        return bitsift_may_contain(set, TEXT(stream.keys[i].text));
    if (i % FORMS == AS_INTEGER)
        return bitsift_may_contain_int(set, stream.integers[i]);
    return bitsift_may_contain_hash(set, stream.hashes[i]);
}

static bitsift_status add_one(bitsift_set *set, size_t i) {
    if (i % FORMS == AS_BYTES)
        return bitsift_add(set, TEXT(stream.keys[i].text));
    if (i % FORMS == AS_INTEGER)
        return bitsift_add_int(set, stream.integers[i]);
    return bitsift_add_hash(set, stream.hashes[i]);
}

static void batches_of_any_form_equal_single_calls(const bitsift_options *options) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        uint64_t random = seed;
        bitsift_set *batched = make_set(options), *single = make_set(options);
        make_stream(single, &random);
        for (size_t at = 0, count; at < KEYS; at += count) {
            uint8_t found[KEYS], is_new[KEYS];
            count = random_batch_size(at, &random);
            look_up_and_add(batched, next_random(&random) % FORMS, at, count, found, is_new);
            for (size_t i = 0; i < count; i++)
                assert_int_equal(found[i], look_up_one(single, at + i));
            for (size_t i = 0; i < count; i++)
                assert_int_equal(is_new[i], add_one(single, at + i));
        }
        assert_same_set(batched, single);
        bitsift_free(batched);
        bitsift_free(single);
    }
}

static void ignore_hand_over(void *context) {
    (void)context;
}

/* test_threads.c runs a relay on many threads. */
static void a_relay_equals_single_calls(const bitsift_options *options) {
    uint64_t random = 5;
    bitsift_set *relayed = make_set(options), *single = make_set(options);
    bitsift_relay *relay;
    assert_ok(bitsift_relay_create(relayed, &relay));
    make_stream(single, &random);
    for (size_t at = 0, count; at < KEYS; at += count) {
        static bitsift_hash hashes[KEYS];
        uint8_t is_new[KEYS];
        count = random_batch_size(at, &random);
        memcpy(hashes, stream.hashes + at, count * sizeof *hashes);
        assert_ok(bitsift_relay_add(relay, hashes, count, is_new, NULL, ignore_hand_over, NULL));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(is_new[i], add_one(single, at + i));
    }
    assert_same_set(relayed, single);
    bitsift_relay_free(relay);
    bitsift_free(relayed);
    bitsift_free(single);
}

/* ---- Running each on every structure ---- */

#define CLAUSE(function)                                                                           \
    { #function, function }

static const struct clause {
    const char *name;
    void (*check)(const bitsift_options *options);
} clauses[] = {
    CLAUSE(an_added_key_is_found_after_saving_and_loading),
    CLAUSE(a_reader_has_exactly_the_committed_keys),
    CLAUSE(a_union_has_the_keys_of_both_and_can_be_committed),
    CLAUSE(a_copy_is_equal_and_apart_and_clear_starts_again),
    CLAUSE(it_keeps_its_rate_or_says_that_it_does_not),
    CLAUSE(its_plan_is_what_it_makes),
    CLAUSE(a_damaged_or_cut_file_is_refused),
    CLAUSE(a_failed_allocation_changes_nothing_and_leaks_nothing),
    CLAUSE(the_latest_word_about_a_key_wins),
    CLAUSE(a_blocklist_finds_what_lies_under_its_names),
    CLAUSE(batches_of_any_form_equal_single_calls),
    CLAUSE(a_relay_equals_single_calls),
};

static bitsift_structure structure_under_test;

static void check_with_all_options(void **state) {
    const struct clause *clause = *state;
    size_t accepted = 0;
    for (size_t i = 0; i < COUNT(wishes); i++) {
        bitsift_options options = wishes[i];
        options.struct_size = sizeof options;
        options.structure = structure_under_test;
        if (has(&options, BITSIFT_FORGETS))
            options.window_keys = 30000; /* more than any test adds */
        bitsift_set *set;
        if (try_to_make_set(&options, &set) == BITSIFT_ERROR_ARGUMENT)
            continue;
        bitsift_free(set);
        accepted++;
        print_message("  with wishes[%zu]\n", i); /* so that a failure shows its options */
        unlink("set.bsf");
        clause->check(&options);
    }
    assert_true(accepted >= 2);
}

int main(void) {
    struct CMUnitTest tests[COUNT(clauses)];
    for (size_t i = 0; i < COUNT(clauses); i++)
        tests[i] = (struct CMUnitTest){.name = clauses[i].name,
                                       .test_func = check_with_all_options,
                                       .initial_state = (void *)&clauses[i]};
    int failures = enter_scratch_directory(NULL) != 0;
    for (; bitsift_structure_name(structure_under_test); structure_under_test++) {
        const char *name = bitsift_structure_name(structure_under_test);
        print_message("The %s structure\n", name);
        failures += cmocka_run_group_tests_name(name, tests, NULL, NULL);
    }
    return failures + (leave_scratch_directory(NULL) != 0);
}
