/* Cutting paragraphs out of a field. A record that is rewritten must still be one valid record,
 * with just the rest of its text in that field, and the same in the others.
 *
 * The first byte chooses the format and the way to compare. The rest is the list. */
#include "exercise.h"

#include "../tests/engine/reading.h"
#include "backends/features.h"
#include "backends/status.h"
#include "records/cutting.h"
#include "records/format.h"

static struct syntax syntax_for(uint8_t choice, bool picks_other_field) {
    const char *name = picks_other_field ? "b" : "a";
    struct syntax syntax = {.field_count = 1,
                            .fields = {{{name, 1}, true, picks_other_field ? 3 : 2}},
                            .terminator = '\n',
                            .skips_invalid = true,
                            .format = choice & 1 ? &csv_format : &jsonl_format,
                            .skipping.texts = picks_other_field ? AS_ONE_KEY : AS_PARAGRAPHS};
    if (choice & 1)
        syntax.table.dialect = (struct dialect){',', true, choice & 2};
    return syntax;
}

/* Its size is 0 unless the text is one record that has a key. */
static bitsift_key key_of(const struct syntax *syntax, bitsift_key record) {
    struct buffer text = {0};
    append(&text, record.data, record.size);
    append(&text, "\n", 1);
    struct records records = {0};
    find_records(syntax, (struct text){text.bytes, text.bytes + text.size, "list"}, false,
                 &records);
    return records.count == 1 && !records.aside_count ? records.keys[0] : (bitsift_key){"", 0};
}

static void check_rewriting(uint8_t choice, const struct answered_record *record,
                            bitsift_text_facts facts, bitsift_key rest) {
    struct buffer out = {0};
    append_without_cuts(&out, record, facts.cuts, facts.cut_count);
    bitsift_key rewritten = {out.bytes, out.size};
    struct syntax other = syntax_for(choice, true);
    REQUIRE(are_same_bytes(key_of(record->records->syntax, rewritten), rest));
    REQUIRE(are_same_bytes(key_of(&other, rewritten), key_of(&other, record->span)));
}

static bitsift_set *make_set(uint8_t choice) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.flags = BITSIFT_PARAGRAPHS;
    options.capacity = 100;
    options.ngram = choice >> 2 & 7;
    options.overlap = options.ngram ? (choice >> 5) / 7.0 : 0;
    bitsift_set *set;
    REQUIRE(bitsift_create(&options, &set) == BITSIFT_OK);
    return hold_set(set);
}

static int try_input(void *input) {
    const uint8_t *data = ((bitsift_key *)input)->data, choice = data[0];
    struct syntax syntax = syntax_for(choice, false);
    struct buffer text = {0}, rest = {0};
    append(&text, data + 1, ((bitsift_key *)input)->size - 1);
    append(&text, "\n", 1);
    size_t size =
        syntax.format->measure_records(&syntax, text.bytes, text.size, &(struct search){0});
    struct records records = {0};
    find_records(&syntax, (struct text){text.bytes, text.bytes + size, "list"}, false, &records);

    bitsift_set *set = make_set(choice), *twin = make_set(choice);
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    bitsift_features **features = hold_features();
    REQUIRE(bitsift_find_features(&info, records.keys, records.count, features) == BITSIFT_OK);
    for (size_t i = 0, done; i < records.count; i++) {
        bitsift_key key = records.keys[i];
        uint8_t is_kept;
        bitsift_cause cause;
        reserve(&rest, BITSIFT_NORMAL_FORM_ROOM(key.size));
        REQUIRE(bitsift_explain(set, key.data, key.size, &cause, rest.bytes, &rest.size) >= 0 &&
                rest.size <= 2 * key.size);
        REQUIRE(bitsift_add_features(set, (bitsift_text_range){*features, i, i + 1}, &is_kept,
                                     &done) == BITSIFT_OK);
        REQUIRE(bitsift_cut_repeats(twin, key.data, key.size, rest.bytes, &rest.size) == is_kept);
        struct answered_record record = {
            .records = &records, .index = i, .span = records.spans[i], .keys = &key};
        if (is_kept)
            check_rewriting(choice, &record, bitsift_facts_of_text(*features, i),
                            (bitsift_key){rest.bytes, rest.size});
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 1)
        REQUIRE(in_scope(try_input, &(bitsift_key){data, size}) == JOB_SUCCEEDED);
    return 0;
}
