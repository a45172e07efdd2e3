/* The lists of fields, and the reasons for refusing options. */
#include "support.h"

static const bitsift_field *option_named(const char *name) {
    size_t i = 0;
    while (strcmp(bitsift_option_field(i)->name, name) != 0)
        i++;
    return bitsift_option_field(i);
}

static bitsift_status set_option(bitsift_options *options, const char *name, uint64_t number) {
    return bitsift_set_field(option_named(name), options, (bitsift_value){.number = number});
}

TEST(each_option_has_its_own_place) {
    bitsift_options *options = OPTIONS(.flags = 0);
    assert_ok(set_option(options, "structure", BITSIFT_CLASSIC));
    assert_ok(set_option(options, "keys", BITSIFT_KEYS_URL));
    assert_ok(set_option(options, "funnel", BITSIFT_FUNNEL_CHARS));
    assert_ok(set_option(options, "bits", 4));
    assert_ok(set_option(options, "hashes", 5));
    assert_ok(set_option(options, "capacity", 6));
    assert_ok(set_option(options, "max_bytes", 7));
    assert_ok(set_option(options, "seed", UINT64_MAX));
    assert_ok(set_option(options, "growth", 8));
    assert_ok(set_option(options, "grow", 0));
    assert_ok(set_option(options, "guess", 1));
    assert_ok(
        bitsift_set_field(option_named("error_rate"), options, (bitsift_value){.rate = 0.25}));
    const bitsift_options *expected =
        OPTIONS(.structure = BITSIFT_CLASSIC, .keys = BITSIFT_KEYS_URL,
                .funnel = BITSIFT_FUNNEL_CHARS, .bits = 4, .hashes = 5, .capacity = 6,
                .max_bytes = 7, .seed = UINT64_MAX, .growth = 8, .error_rate = 0.25,
                .flags = BITSIFT_NO_GROW | BITSIFT_CAPACITY_GUESS);
    assert_memory_equal(options, expected, sizeof *options);

    bitsift_options *copy = OPTIONS(.flags = 0);
    for (size_t i = 0; bitsift_option_field(i); i++) {
        const bitsift_field *field = bitsift_option_field(i);
        assert_ok(bitsift_set_field(field, copy, bitsift_get_field(field, options)));
    }
    assert_memory_equal(copy, expected, sizeof *copy);
    assert_ok(set_option(options, "grow", 1));
    assert_int_equal(options->flags, BITSIFT_CAPACITY_GUESS);
}

TEST(a_value_that_does_not_fit_is_refused_and_changes_nothing) {
    bitsift_options *options = OPTIONS(.flags = 0);
    assert_int_equal(set_option(options, "growth", UINT64_C(1) << 32), BITSIFT_ERROR_ARGUMENT);
    assert_int_equal(set_option(options, "keys", UINT64_C(1) << 32), BITSIFT_ERROR_ARGUMENT);
    assert_int_equal(set_option(options, "keys", 99), BITSIFT_ERROR_ARGUMENT);
    assert_int_equal(set_option(options, "grow", 2), BITSIFT_ERROR_ARGUMENT);
    assert_memory_equal(options, OPTIONS(.flags = 0), sizeof *options);
}

TEST(a_field_past_the_end_of_an_older_struct_is_left_alone) {
    bitsift_info info = {.struct_size = offsetof(bitsift_info, old_stages), .old_stages = 7};
    const bitsift_field *field = bitsift_info_field(18);
    assert_string_equal(field->name, "old_stages");
    assert_int_equal(bitsift_get_field(field, &info).number, 0);
    assert_int_equal(bitsift_set_field(field, &info, (bitsift_value){1}), BITSIFT_ERROR_ARGUMENT);
    assert_int_equal(info.old_stages, 7);
}

TEST(a_refusal_names_its_option_and_its_reason) {
    const struct {
        const bitsift_options *options;
        bitsift_reason reason;
        const char *option;
    } cases[] = {
        {&(bitsift_options){.struct_size = 8}, BITSIFT_REFUSED_VALUE, "struct_size"},
        {&(bitsift_options){.struct_size = offsetof(bitsift_options, imitated_version)},
         BITSIFT_REFUSED_VALUE, "struct_size"},
        {OPTIONS(.flags = 1 << 30), BITSIFT_REFUSED_VALUE, "flags"},
        {OPTIONS(.structure = 99), BITSIFT_REFUSED_VALUE, "structure"},
        {OPTIONS(.error_rate = 1), BITSIFT_REFUSED_VALUE, "error_rate"},
        {OPTIONS(.bits = 64, .hashes = 1), BITSIFT_REFUSED_OPTION, "bits"},
        {OPTIONS(.flags = BITSIFT_NO_GROW), BITSIFT_REFUSED_NO_SIZE, "capacity"},
        {OPTIONS(.structure = BITSIFT_CLASSIC), BITSIFT_REFUSED_NO_SIZE, "capacity"},
        {OPTIONS(.structure = BITSIFT_CLASSIC, .seed = 1), BITSIFT_REFUSED_OPTION, "seed"},
        {OPTIONS(.structure = BITSIFT_CLASSIC, .bits = 64), BITSIFT_REFUSED_VALUE, "hashes"},
        {OPTIONS(.structure = BITSIFT_CLASSIC, .bits = 64, .hashes = 256), BITSIFT_REFUSED_VALUE,
         "hashes"},
        {OPTIONS(.structure = BITSIFT_CLASSIC, .bits = 64, .hashes = 1, .capacity = 1,
                 .error_rate = 0.1),
         BITSIFT_REFUSED_TWO_SIZES, "bits"},
        {OPTIONS(.structure = BITSIFT_CLASSIC, .keys = BITSIFT_KEYS_INT,
                 .funnel = BITSIFT_FUNNEL_UTF8),
         BITSIFT_REFUSED_FUNNEL, "funnel"},
        {OPTIONS(.structure = BITSIFT_BITMAP, .keys = BITSIFT_KEYS_URL), BITSIFT_REFUSED_KEY_KIND,
         "keys"},
        {OPTIONS(.structure = BITSIFT_BITMAP, .flags = BITSIFT_NO_GROW), BITSIFT_REFUSED_OPTION,
         "grow"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        bitsift_set *set;
        bitsift_refusal refusal = bitsift_check_options(cases[i].options);
        assert_int_equal(refusal.reason, cases[i].reason);
        assert_string_equal(refusal.option, cases[i].option);
        assert_non_null(refusal.text);
        assert_int_equal(bitsift_create(cases[i].options, &set), BITSIFT_ERROR_ARGUMENT);
    }
    assert_int_equal(bitsift_check_options(NULL).reason, BITSIFT_ACCEPTED);
    assert_int_equal(bitsift_abilities(99), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_option_has_its_own_place),
        cmocka_unit_test(a_value_that_does_not_fit_is_refused_and_changes_nothing),
        cmocka_unit_test(a_field_past_the_end_of_an_older_struct_is_left_alone),
        cmocka_unit_test(a_refusal_names_its_option_and_its_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
