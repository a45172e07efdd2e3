/* A state's list of finished inputs, at sizes that would take too long with real files. */
#include "checks.h"

#include "jobs/finished_inputs.h"

#include <stdio.h>
#include <stdlib.h>

static bitsift_set *set;

static struct buffer get_note(__attribute__((unused)) struct target *target, const char *name) {
    struct buffer note = {0};
    reserve(&note, BITSIFT_MAX_NOTE_BYTES);
    assert_true(bitsift_get_note(set, name, note.bytes, note.capacity, &note.size) >= 0);
    return note;
}

static void put_note(__attribute__((unused)) struct target *target, const char *name,
                     bitsift_key value) {
    assert_true(bitsift_put_note(set, name, value.data, value.size) >= 0);
}

TEST(a_full_list_forgets_its_oldest_inputs_and_knows_that) {
    enum { INPUTS = 300000, NAME_BYTES = 250 };
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    assert_int_equal(bitsift_create(&options, &set), BITSIFT_OK);
    struct backend backend = {.get_note = get_note, .put_note = put_note};
    struct target target = {.backend = &backend, .name = "s.bsf"};
    char(*names)[NAME_BYTES] = calloc(INPUTS, NAME_BYTES);
    struct finished_inputs done = load_finished_inputs(&target);
    for (unsigned i = 0; i < INPUTS; i++) {
        snprintf(names[i], NAME_BYTES, "%0*u", NAME_BYTES - 1, i);
        struct ledger_entry entry = {.input_folder = "/a", .output_folder = "/b", .name = names[i]};
        record_finished_input(&done, entry, true);
    }
    assert_false(has_unrecorded_keys(&done));
    note_finished_inputs(&done);

    done = load_finished_inputs(&target);
    assert_true(has_unrecorded_keys(&done));
    assert_int_equal(entries_named(done.index, names[0]).count, 0);
    for (unsigned i = INPUTS - INPUTS / 4; i < INPUTS; i++)
        assert_int_equal(entries_named(done.index, names[i]).count, 1);
    free(names);
    bitsift_free(set);
}

TEST(a_note_that_is_cut_short_is_malformed) {
    struct ledger whole = {.heading = 7};
    add_to_ledger(&whole, (struct ledger_entry){"/a", "/b", "name", {1, 2}, {3, 4}, 1});
    struct buffer note = write_ledger(&whole, 0);
    for (size_t size = 1; size <= note.size; size++) {
        struct buffer start = {0};
        append(&start, note.bytes, size);
        struct ledger read;
        assert_int_equal(read_ledger(&read, start), size == sizeof(uint64_t) || size == note.size);
        assert_int_equal(read.count, size == note.size);
    }
    release(note.bytes);
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_list_forgets_its_oldest_inputs_and_knows_that),
        cmocka_unit_test(a_note_that_is_cut_short_is_malformed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
