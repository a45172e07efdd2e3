/* Sets that compare texts: what only the library's calls can show. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TEXTS = 300, TEXT_BYTES = 700 };

static const bitsift_options ways[] = {
    {.flags = BITSIFT_NEAR},
    {.flags = BITSIFT_NEAR, .window_keys = 1000000},
    {.flags = BITSIFT_PARAGRAPHS},
    {.ngram = 13},
    {.ngram = 3, .flags = BITSIFT_PARAGRAPHS, .overlap = 0.8},
};

static char bytes[TEXTS][TEXT_BYTES];
static bitsift_key texts[TEXTS];

/* Each has seven lines of seven words. The second is the first with one word changed. */
static int write_texts(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t i = 0; i < TEXTS; i++) {
        int size = 0;
        for (int word = 0; word < 49; word++)
            size += snprintf(bytes[i] + size, 16, "%08x%c", (unsigned)next_random(&random),
                             word % 7 == 6 ? '\n' : ' ');
        texts[i] = (bitsift_key){bytes[i], (size_t)size};
    }
    memcpy(bytes[1] + 9, bytes[0] + 9, TEXT_BYTES - 9);
    return 0;
}

static bitsift_options options_for(size_t way, uint64_t capacity, uint32_t flags) {
    bitsift_options options = ways[way];
    options.struct_size = sizeof options;
    options.capacity = capacity;
    options.flags |= flags;
    return options;
}

TEST(a_full_set_takes_no_part_of_the_text_that_it_refuses) {
    for (size_t way = 0; way < COUNT(ways); way++) {
        bitsift_options options = options_for(way, 103, BITSIFT_NO_GROW);
        bitsift_set *set = make_set(&options), *before = make_set(&options);
        size_t done;
        assert_int_equal(bitsift_add_batch(set, texts, TEXTS, NULL, &done), BITSIFT_ERROR_FULL);
        assert_true(done > 0);
        assert_ok(bitsift_add_batch(before, texts, done, NULL, NULL));
        assert_same_set(set, before);
        assert_no(bitsift_add(set, texts[0].data, texts[0].size));
        bitsift_free(set);
        bitsift_free(before);
    }
}

TEST(a_lack_of_memory_leaks_nothing_and_loses_no_near_copy) {
    for (size_t way = 0; way < COUNT(ways); way++) {
        bitsift_status status = BITSIFT_ERROR_MEMORY;
        struct ledger ledger = {0};
        for (size_t failing = 1; status < 0 || ledger.calls >= ledger.fail_at; failing++) {
            bitsift_options options = options_for(way, 5, 0);
            options.allocator = open_ledger(&ledger, 0);
            bitsift_set *set = make_set(&options);
            ledger.fail_at = ledger.calls + failing;
            uint8_t found[TEXTS];
            size_t done, calls;
            status = bitsift_add_batch(set, texts, 60, NULL, &done);
            assert_true(status == BITSIFT_OK || status == BITSIFT_ERROR_MEMORY);
            calls = ledger.calls;
            ledger.calls = ledger.fail_at;
            assert_ok(bitsift_may_contain_batch(set, texts, 61, found));
            assert_null(memchr(found, 0, done));
            if (options.flags & BITSIFT_NEAR && done != 1)
                assert_int_equal(found[done], 0);
            bitsift_free(set);
            assert_int_equal(ledger.live, 0);
            ledger.calls = calls;
        }
    }
}

static atomic_size_t new_texts;

static void *add_all(void *set) {
    for (size_t i = 2; i < TEXTS; i++)
        new_texts += bitsift_add(set, texts[i].data, texts[i].size) == BITSIFT_YES;
    return NULL;
}

TEST(of_several_threads_that_add_a_text_one_is_told_that_it_is_new) {
    for (size_t way = 0; way < COUNT(ways); way++) {
        bitsift_options options = options_for(way, 100000, BITSIFT_THREAD_SAFE);
        bitsift_set *set = make_set(&options);
        pthread_t threads[4];
        new_texts = 0;
        for (size_t i = 0; i < COUNT(threads); i++)
            assert_int_equal(pthread_create(&threads[i], NULL, add_all, set), 0);
        for (size_t i = 0; i < COUNT(threads); i++)
            pthread_join(threads[i], NULL);
        assert_int_equal(new_texts, TEXTS - 2);
        bitsift_free(set);
    }
}

TEST(any_key_is_a_text_and_no_hash_stands_for_one) {
    for (size_t way = 0; way < COUNT(ways); way++) {
        bitsift_options options = options_for(way, 0, 0);
        bitsift_set *set = make_set(&options);
        assert_yes(bitsift_add_int(set, 42));
        assert_yes(bitsift_add(set, NULL, 0));
        assert_yes(bitsift_may_contain(set, TEXT("(42)")));
        assert_yes(bitsift_may_contain(set, NULL, 0));
        assert_no(bitsift_may_contain_int(set, 43));
        assert_yes(bitsift_add(set, texts[0].data, texts[0].size));
        assert_int_equal(bitsift_short_texts(set), options.flags & BITSIFT_NEAR ? 0 : 2);
        bitsift_hash hash;
        assert_int_equal(bitsift_hash_batch(set, texts, 1, &hash, NULL), BITSIFT_ERROR_UNSUPPORTED);
        assert_int_equal(bitsift_allow(set, TEXT("42")), BITSIFT_ERROR_UNSUPPORTED);
        assert_ok(bitsift_clear(set));
        assert_no(bitsift_may_contain_int(set, 42));
        bitsift_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_set_takes_no_part_of_the_text_that_it_refuses),
        cmocka_unit_test(a_lack_of_memory_leaks_nothing_and_loses_no_near_copy),
        cmocka_unit_test(of_several_threads_that_add_a_text_one_is_told_that_it_is_new),
        cmocka_unit_test(any_key_is_a_text_and_no_hash_stands_for_one),
    };
    return cmocka_run_group_tests(tests, write_texts, NULL);
}
