/* What a set keeps beside its keys: notes, and who put each key on the allowlist. */
#include "support.h"

static void assert_note(const bitsift_set *set, const char *name, const char *expected) {
    char value[64];
    size_t size;
    assert_ok(bitsift_get_note(set, name, value, sizeof value, &size));
    assert_int_equal(size, strlen(expected));
    assert_memory_equal(value, expected, size);
}

TEST(a_note_is_put_changed_and_removed) {
    bitsift_set *set = make_set(NULL);
    assert_note(set, "b", "");
    assert_yes(bitsift_put_note(set, "b", TEXT("one")));
    assert_no(bitsift_put_note(set, "b", TEXT("one")));
    assert_yes(bitsift_put_note(set, "a", TEXT("other")));
    assert_yes(bitsift_put_note(set, "b", TEXT("second")));
    assert_note(set, "b", "second");
    assert_yes(bitsift_put_note(set, "b", NULL, 0));
    assert_no(bitsift_put_note(set, "b", NULL, 0));
    assert_note(set, "b", "");
    assert_note(set, "a", "other");
    assert_ok(bitsift_clear(set));
    assert_note(set, "a", "");
    bitsift_free(set);
}

TEST(notes_are_committed_with_every_structure_and_apart_from_the_allowlist) {
    for (unsigned structure = BITSIFT_BLOCKED; structure <= BITSIFT_TABLE; structure++) {
        bool has_rate = structure != BITSIFT_BITMAP;
        bitsift_set *writer, *reader;
        remove("set");
        assert_ok(bitsift_open("set",
                               OPTIONS(.structure = structure, .capacity = has_rate ? 1000 : 0,
                                       .error_rate = has_rate ? 0.01 : 0, .flags = BITSIFT_CREATE),
                               &writer));
        assert_ok(bitsift_open("set", NULL, &reader));
        add_range(writer, 0, 10);
        bitsift_allow(writer, TEXT("7"));
        assert_ok(bitsift_commit(writer));
        static const char *const values[] = {"first", "second", ""};
        for (size_t i = 0; i < COUNT(values); i++) {
            assert_yes(bitsift_put_note(writer, "name", TEXT(values[i])));
            assert_ok(bitsift_commit(writer));
            assert_yes(bitsift_refresh(reader));
            assert_note(reader, "name", values[i]);
            assert_int_equal(count_found(reader, 0, 10), has_rate ? 9 : 10);
        }
        assert_int_equal(bitsift_put_note(reader, "name", TEXT("x")), BITSIFT_ERROR_READ_ONLY);
        bitsift_free(writer);
        bitsift_free(reader);
    }
}

TEST(a_copy_has_the_notes_and_a_union_prefers_its_own) {
    bitsift_set *set = make_set(NULL), *other = make_set(NULL), *copy;
    assert_yes(bitsift_put_note(set, "both", TEXT("ours")));
    assert_yes(bitsift_put_note(other, "both", TEXT("theirs")));
    assert_yes(bitsift_put_note(other, "one", TEXT("only")));
    assert_ok(bitsift_merge(set, other));
    assert_ok(bitsift_copy(set, &copy));
    assert_note(copy, "both", "ours");
    assert_note(copy, "one", "only");
    bitsift_free(set);
    bitsift_free(other);
    bitsift_free(copy);
}

TEST(notes_past_the_limits_are_refused) {
    bitsift_set *set = make_set(NULL);
    char *huge = calloc(1, BITSIFT_MAX_NOTE_BYTES), name[16];
    assert_int_equal(bitsift_put_note(set, "a", huge, BITSIFT_MAX_NOTE_BYTES - 1),
                     BITSIFT_ERROR_TOO_LARGE);
    for (int i = 0; i < BITSIFT_MAX_NOTES; i++) {
        snprintf(name, sizeof name, "%d", i);
        assert_yes(bitsift_put_note(set, name, TEXT("x")));
    }
    assert_int_equal(bitsift_put_note(set, "more", TEXT("x")), BITSIFT_ERROR_TOO_LARGE);
    assert_yes(bitsift_put_note(set, "0", TEXT("y")));
    free(huge);
    bitsift_free(set);
}

static bitsift_status join(void *text, bitsift_key key) {
    strncat(text, key.data, key.size);
    return BITSIFT_OK;
}

TEST(a_saved_set_tells_the_users_keys_from_exceptions) {
    bitsift_set *set = make_set(NULL), *loaded;
    assert_yes(bitsift_allow(set, TEXT("a")));
    assert_no(bitsift_allow_exception(set, TEXT("a")));
    assert_yes(bitsift_allow_exception(set, TEXT("b")));
    assert_yes(bitsift_allow_exception(set, TEXT("c")));
    assert_yes(bitsift_allow(set, TEXT("c")));
    struct bytes saved = saved_bytes(set);
    assert_ok(bitsift_load_memory(saved.data, saved.size, NULL, &loaded));
    char all[8] = "", by_user[8] = "";
    assert_ok(bitsift_list_allowed(loaded, join, all));
    assert_ok(bitsift_list_allowed_by_user(loaded, join, by_user));
    assert_string_equal(all, "abc");
    assert_string_equal(by_user, "ac");
    free(saved.data);
    bitsift_free(set);
    bitsift_free(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_note_is_put_changed_and_removed),
        cmocka_unit_test(notes_are_committed_with_every_structure_and_apart_from_the_allowlist),
        cmocka_unit_test(a_copy_has_the_notes_and_a_union_prefers_its_own),
        cmocka_unit_test(notes_past_the_limits_are_refused),
        cmocka_unit_test(a_saved_set_tells_the_users_keys_from_exceptions),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
