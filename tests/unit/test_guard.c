#include "support.h"

/* Every key is a false positive of the set, until the database is given it. */
struct database {
    bitsift_set *set;
    bitsift_guard *guard;
    int queries;
    bitsift_status answer;
    void (*meanwhile)(struct database *database, bitsift_key key);
};

static bitsift_status load(void *context, bitsift_key key) {
    struct database *database = context;
    bitsift_status answer = database->answer;
    database->queries++;
    if (database->meanwhile)
        database->meanwhile(database, key);
    return answer;
}

static struct database open_database(bitsift_key_kind kind, size_t max_misses) {
    struct database database = {.set = make_set(OPTIONS(.keys = kind))};
    if (kind != BITSIFT_KEYS_DOMAIN)
        add_range(database.set, 0, 1000);
    assert_ok(bitsift_guard_create(database.set, max_misses, &database.guard));
    return database;
}

static void close_database(struct database *database) {
    bitsift_guard_free(database->guard);
    bitsift_free(database->set);
}

static bitsift_status get(struct database *database, const char *key) {
    return bitsift_guard_get(database->guard, TEXT(key), load, database);
}

static void insert(struct database *database, bitsift_key key) {
    database->answer = BITSIFT_YES;
    database->meanwhile = NULL;
    assert_true(bitsift_guard_add(database->guard, key.data, key.size) >= 0);
}

TEST(a_denied_key_never_reaches_the_database_and_a_false_positive_once) {
    struct database database = open_database(BITSIFT_KEYS_TEXT, 100);
    for (int i = 0; i < 5; i++) {
        assert_no(get(&database, "absent"));
        assert_no(get(&database, "7"));
    }
    assert_int_equal(database.queries, 1);
    insert(&database, (bitsift_key){TEXT("7")});
    assert_yes(get(&database, "7"));
    bitsift_guard_counts counts = bitsift_guard_describe(database.guard);
    assert_true(counts.blocked == 5 && counts.remembered == 4 && counts.leaked == 1 &&
                counts.found == 1);
    close_database(&database);
}

TEST(an_add_during_the_lookup_that_missed_is_not_undone) {
    struct database database = open_database(BITSIFT_KEYS_TEXT, 100);
    database.meanwhile = insert;
    assert_no(get(&database, "7"));
    assert_yes(get(&database, "7"));
    close_database(&database);
}

TEST(tickets_are_equal_until_the_key_is_added) {
    struct database database = open_database(BITSIFT_KEYS_TEXT, 100);
    bitsift_guard_ticket first, second, later;
    assert_no(bitsift_guard_begin(database.guard, TEXT("absent"), &first));
    assert_yes(bitsift_guard_begin(database.guard, TEXT("7"), &first));
    assert_yes(bitsift_guard_begin(database.guard, TEXT("7"), &second));
    assert_memory_equal(&first, &second, sizeof first);
    assert_no(bitsift_guard_add(database.guard, TEXT("7")));
    bitsift_guard_end(database.guard, TEXT("7"), &first, BITSIFT_NO);
    assert_yes(bitsift_guard_begin(database.guard, TEXT("7"), &later));
    assert_memory_not_equal(&first, &later, sizeof first);
    bitsift_guard_end(database.guard, TEXT("7"), &later, BITSIFT_NO);
    assert_no(bitsift_guard_begin(database.guard, TEXT("7"), &later));
    close_database(&database);
}

TEST(a_failed_query_is_not_a_miss) {
    struct database database = open_database(BITSIFT_KEYS_TEXT, 100);
    database.answer = BITSIFT_ERROR_IO;
    assert_int_equal(get(&database, "7"), BITSIFT_ERROR_IO);
    database.answer = BITSIFT_YES;
    assert_yes(get(&database, "7"));
    close_database(&database);
}

TEST(spellings_are_remembered_apart_and_forgotten_together) {
    struct database database = open_database(BITSIFT_KEYS_INT, 100);
    assert_no(get(&database, "007"));
    database.answer = BITSIFT_YES;
    assert_yes(get(&database, "7"));
    assert_no(get(&database, "007"));
    insert(&database, (bitsift_key){TEXT("07")});
    assert_yes(get(&database, "007"));
    close_database(&database);
}

TEST(the_memory_is_bounded_and_keeps_a_hot_key) {
    struct database database = open_database(BITSIFT_KEYS_TEXT, 10);
    for (int key = 1; key < 500; key++) {
        char text[16];
        snprintf(text, sizeof text, "%d", key);
        assert_no(get(&database, text));
        assert_no(get(&database, "0"));
    }
    assert_int_equal(database.queries, 500);
    assert_no(get(&database, "489"));
    assert_int_equal(database.queries, 501);
    bitsift_guard_forget(database.guard);
    assert_no(get(&database, "0"));
    assert_int_equal(database.queries, 502);
    close_database(&database);
}

TEST(a_malformed_name_under_a_listed_one_always_reaches_the_database) {
    struct database database = open_database(BITSIFT_KEYS_DOMAIN, 100);
    assert_yes(bitsift_guard_add(database.guard, TEXT("shop.example")));
    assert_no(get(&database, "#bob@shop.example"));
    assert_no(get(&database, "#bob@shop.example"));
    assert_int_equal(database.queries, 2);
    close_database(&database);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_denied_key_never_reaches_the_database_and_a_false_positive_once),
        cmocka_unit_test(an_add_during_the_lookup_that_missed_is_not_undone),
        cmocka_unit_test(tickets_are_equal_until_the_key_is_added),
        cmocka_unit_test(a_failed_query_is_not_a_miss),
        cmocka_unit_test(spellings_are_remembered_apart_and_forgotten_together),
        cmocka_unit_test(the_memory_is_bounded_and_keeps_a_hot_key),
        cmocka_unit_test(a_malformed_name_under_a_listed_one_always_reaches_the_database),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
