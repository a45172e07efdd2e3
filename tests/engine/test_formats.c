/* Each record format must give the same records wherever the input happens to be cut. reading.h
 * explains the notation of the expected records. */
#include "checks.h"

#include "records/quotes.h"

#include <stdio.h>

#define TABS(number) ((struct syntax){.terminator = '\n', COLUMN(number), .framing = FRAMING_TSV})
#define CSV(number) ((struct syntax){.terminator = '\n', COLUMN(number), .delimiter = ','})
#define VALUES ((struct syntax){.terminator = '\n', .separator = ','})

static const struct skipping text_keys = {0};
static const struct skipping domains = {.kind = BITSIFT_KEYS_DOMAIN};
static const struct skipping senders = {.kind = BITSIFT_KEYS_DOMAIN, .reads_senders = true};

static void append_copies(struct buffer *buffer, const char *bytes, size_t size, size_t count) {
    for (size_t i = 0; i < count; i++)
        append(buffer, bytes, size);
}

/* Only the middle of a file is mapped. So this puts a long header before the text, and empty lines
 * after it. */
static void assert_middle_reads(struct syntax syntax, struct skipping skipping, bitsift_key text,
                                const char *expected) {
    enum { HEADER_BYTES = 4096, EMPTY_LINES = 300 };
    struct buffer file = {0}, all_expected = {0};
    append_copies(&file, "h", 1, HEADER_BYTES);
    append(&file, &syntax.terminator, 1);
    append(&file, text.data, text.size);
    append_copies(&file, &syntax.terminator, 1, EMPTY_LINES);

    append(&all_expected, "<", 1);
    append_copies(&all_expected, "h", 1, HEADER_BYTES);
    append(&all_expected, ">", 1);
    append(&all_expected, expected, strlen(expected));
    bool keeps_empty_lines = skipping.kind == BITSIFT_KEYS_TEXT && !syntax.separator &&
                             !syntax.field_count && !syntax.delimiter;
    if (keeps_empty_lines && !strchr(expected, '!'))
        append_copies(&all_expected, "[]", 2, EMPTY_LINES);
    append(&all_expected, "", 1);

    syntax.has_header = true;
    syntax.framing = syntax.framing || syntax.field_count || syntax.delimiter || syntax.separator
                         ? syntax.framing
                         : FRAMING_LINES;
    struct reading reading = {.syntax = syntax,
                              .skipping = skipping,
                              .first_line = 0,
                              .sample_size = HEADER_BYTES,
                              .maps_files = true};
    size_t mapped_records = 0;
    for (size_t size = 1; size <= text.size + 1; size++) {
        reading.chunk_size = size;
        struct transcript transcript =
            transcribe(&reading, (bitsift_key){file.bytes, file.size}, FROM_FILE);
        mapped_records += transcript.lent_records;
        assert_transcript(transcript, all_expected.bytes, size, FROM_FILE);
    }
    choose_format(&syntax);
    assert_int_equal(mapped_records > 0, syntax.format->may_be_mapped && expected[0] != '!');
    release(file.bytes);
    release(all_expected.bytes);
}

/* For whole records, which read the same at the start of a list and in its middle. */
static void assert_reads(struct syntax syntax, struct skipping skipping, bitsift_key text,
                         const char *expected) {
    assert_list_reads(syntax, skipping, text, expected);
    assert_middle_reads(syntax, skipping, text, expected);
}

TEST(lines_are_their_own_keys_but_for_a_cr) {
    assert_reads(LINES, text_keys, BYTES("a\n\nb c\n# d\n\"e\n"), "[a][][b c][# d][\"e]");
    assert_reads(LINES, text_keys, BYTES("a\r\nb\n\r\nc\rd\r\r\n"),
                 "[a\r=a][b][\r=][c\rd\r\r=c\rd\r]");
}

TEST(raw_and_nul_ended_records_keep_every_byte) {
    struct syntax raw = {.terminator = '\n', .is_raw = true}, nul_ended = {.terminator = '\0'};
    assert_reads(raw, text_keys, BYTES("a\r\nb\r\n"), "[a\r][b\r]");
    assert_reads(nul_ended, text_keys, BYTES("a\nb\0\0c\r\0"), "[a\nb][][c\r]");
}

TEST(other_kinds_than_text_skip_blank_lines_and_comments) {
    assert_reads(LINES, domains, BYTES("# list\na.test\n\n \r\nb.test\r\n#x@c.test\n"),
                 "[a.test][b.test\r=b.test]");
}

TEST(senders_lose_their_comments_but_keep_what_may_be_an_address) {
    assert_reads(LINES, senders, BYTES("# x@a.test\n#x@a.test\nb.test # c.test\n\"a #b\"@d.test\n"),
                 "[#x@a.test][b.test # c.test=b.test ][\"a #b\"@d.test]");
    assert_reads(TABS(2), senders, BYTES("# note\n1\t#x@a.test\n"), "[1\t#x@a.test=#x@a.test]");
}

TEST(tab_columns_have_no_quoting) {
    assert_reads(TABS(1), text_keys, BYTES("a\tb\nc\n\td\n"), "[a\tb=a][c](no key \td)");
    assert_reads(TABS(2), text_keys, BYTES("1\t\"a\n2\tb\"\tx\r\n\n3\tc\r\n"),
                 "[1\t\"a=\"a][2\tb\"\tx\r=b\"][3\tc\r=c]");
}

TEST(a_row_without_the_column_fails_at_its_line) {
    assert_reads(TABS(2), text_keys, BYTES("1\ta\n\n2,b\n3\tc\n"),
                 "[1\ta=a]!3: '2,b' has no column 2");
    assert_reads(CSV(2), text_keys, BYTES("\"1\n\n\",a\n\"2,b\"\n"),
                 "[\"1\n\n\",a=a]!4: '\"2,b\"' has no column 2");
}

TEST(only_rows_without_data_are_skipped) {
    assert_reads(CSV(2), domains, BYTES("# note\n,,\n\"\",\"\"\n#1,a.test\n2,\n"),
                 "[#1,a.test=a.test](no key 2,)");
    assert_reads(TABS(1), domains, BYTES("# a b\n\t\na.test\t1\n"), "[a.test\t1=a.test]");
}

TEST(csv_quotes_hold_delimiters_line_ends_and_quotes) {
    assert_reads(CSV(2), text_keys, BYTES("1,a\n2,\"b,c\"\n\"3\n\",d\r\n4,\"e\r\nf\",x\n"),
                 "[1,a=a][2,\"b,c\"=b,c][\"3\n\",d\r=d][4,\"e\r\nf\",x=e\r\nf]");
    assert_reads(CSV(1), text_keys, BYTES("\"a\"\"\n\"\"b\",1\n\"\"\n\"\"\"\"\n"),
                 "[\"a\"\"\n\"\"b\",1=a\"\n\"b][\"\"\"\"=\"]");
}

TEST(a_quote_inside_a_bare_csv_field_opens_nothing) {
    assert_reads(CSV(1), text_keys, BYTES("5\",a\nb\",c\n"), "[5\",a=5\"][b\",c=b\"]");
}

TEST(doubtful_csv_quoting_is_refused) {
    assert_reads(CSV(1), text_keys, BYTES("a\nb,\"x\nc,\"y\n"), "[a]!2: a quoted field has");
    assert_reads(CSV(2), text_keys, BYTES("1,b\n1, \"a\"\n"),
                 "[1,b=b]!2: a quoted field has a space");
    assert_reads(CSV(1), text_keys, BYTES("a\n\"b\nc\n"), "[a]!2: a quoted field is never closed");
}

TEST(split_values_lose_their_spaces_and_empty_ones_are_dropped) {
    assert_reads(VALUES, text_keys, BYTES("a, b c ,,d\r\n\n,e,\n"), "[a][b c][d][e]");
    assert_reads(VALUES, domains, BYTES("a.test,#note,b.test\n"), "[a.test][b.test]");
    struct syntax raw = VALUES;
    raw.is_raw = true;
    assert_reads(raw, text_keys, BYTES("a, b,,c\r\n"), "[a][ b][c\r]");
}

TEST(the_last_record_needs_no_terminator) {
    assert_list_reads(LINES, text_keys, BYTES("a\nb"), "[a][b]");
    assert_list_reads(TABS(2), text_keys, BYTES("1\ta"), "[1\ta=a]");
    assert_list_reads(CSV(1), text_keys, BYTES("a\n\"b\nc\""), "[a][\"b\nc\"=b\nc]");
    assert_list_reads(VALUES, text_keys, BYTES("a,b,cd"), "[a][b][cd]");
    assert_list_reads(VALUES, text_keys, BYTES("a,b,"), "[a][b]");
}

static struct syntax with_header(struct syntax syntax) {
    syntax.has_header = true;
    return syntax;
}

TEST(a_header_is_one_whole_line_or_row) {
    assert_list_reads(with_header(LINES), text_keys, BYTES("id"), "<id>");
    assert_list_reads(with_header(TABS(2)), text_keys, BYTES("k\tv\r\n1\ta\nb\n"),
                      "<k\tv\r>[1\ta=a]!3: 'b' has no");
    assert_list_reads(with_header(CSV(2)), text_keys, BYTES("\"k\n\",v\n1,a\nb\n"),
                      "<\"k\n\",v>[1,a=a]!4: 'b' has no");
    assert_list_reads(with_header(VALUES), text_keys, BYTES("x,y,z\na,b\n"), "<x,y,z>[a][b]");
}

#define FIELDS(count, ...) .terminator = '\n', .field_count = (count), .fields = {__VA_ARGS__}

TEST(named_columns_are_found_in_the_header) {
    struct syntax by_name = {FIELDS(1, NAMED("e mail"))};
    assert_list_reads(by_name, text_keys, BYTES("\"i\nd\",\" E Mail\"\r\n1,\"a\"\r\n"),
                      "<\"i\nd\",\" E Mail\"\r>[1,\"a\"\r=a]");
    assert_list_reads(by_name, text_keys, BYTES("E mail\te mail\n1\ta,b\n"),
                      "<E mail\te mail>[1\ta,b=a,b]");
    assert_list_reads(by_name, text_keys, BYTES("id,name\n1,a\n"), "!1: the header has no column");
    assert_list_reads(by_name, text_keys, BYTES("e mail,x\na,1\nb,c,2\n"),
                      "<e mail,x>[a,1=a]!3: 'b,c,2' has more than");
}

TEST(several_columns_join_so_that_no_two_rows_are_confused) {
    struct syntax two = {FIELDS(2, NAMED("b"), NAMED("a"))};
    struct syntax whole = {.terminator = '\n', .delimiter = ','};
    assert_list_reads(two, text_keys, BYTES("a,b\nc,ab\n\"bc\",a\n\"x\t\",\\\n"),
                      "<a,b>[c,ab=ab\tc][\"bc\",a=a\tbc][\"x\t\",\\=\\\\\tx\\t]");
    assert_reads(whole, text_keys, BYTES("1,\"a\nb\"\n\"1\",c\r\n"),
                 "[1,\"a\nb\"=1\ta\nb][\"1\",c\r=1\tc]");
}

/* The rows are scanned 64 bytes at a time, and a stray quote sends a stretch down a slower way. */
TEST(csv_quotes_are_followed_from_one_stretch_into_the_next) {
    for (int padding = 50; padding < 70; padding++) {
        char text[200], expected[300];
        int size =
            snprintf(text, sizeof text, "%0*d,5\" x\n\"a\"\"\n,\",\"\"\nb,\"\nc\"\n", padding, 0);
        snprintf(expected, sizeof expected,
                 "[%0*d,5\" x=5\" x](no key \"a\"\"\n,\",\"\")[b,\"\nc\"=\nc]", padding, 0);
        assert_reads(CSV(2), text_keys, (bitsift_key){text, (size_t)size}, expected);
    }
}

/* The reader starts its scan at a late quote, and the splitter at the first byte. */
TEST(csv_rows_end_where_a_scan_of_all_the_text_ends_them) {
    enum { LENGTH = 7, TEXTS = 78125 /* 5 to that power */ };
    for (int is_padded = 0; is_padded < 2; is_padded++) {
        struct syntax syntax = CSV(1);
        syntax.table.dialect = (struct dialect){',', true, is_padded};
        for (unsigned number = 0; number < TEXTS; number++) {
            char text[LENGTH + 1 + BUFFER_SLACK] = {[LENGTH] = '\n'};
            for (unsigned i = 0, rest = number; i < LENGTH; i++, rest /= 5)
                text[i] = "\" ,a\n"[rest % 5];
            struct quoting quoting = quoting_of(syntax.table.dialect, '\n');
            const char *end = find_end_of_rows(&quoting, text, text + LENGTH + 1);
            assert_int_equal(
                csv_format.measure_records(&syntax, text, LENGTH + 1, &(struct search){0}),
                end ? end - text : 0);
        }
    }
}

TEST(a_dialect_is_found_however_the_bytes_arrive) {
    struct syntax by_name = {FIELDS(1, NAMED("b"))}, by_number = {.terminator = '\n', COLUMN(2)};
    assert_list_reads(by_name, text_keys, BYTES("B;\n\na;b\n1;\"x\ny\"\na;b\n2;z"),
                      "<B;\n\na;b>[1;\"x\ny\"=x\ny][2;z=z]");
    assert_list_reads(by_number, text_keys, BYTES("id, name\n1, \"x, y\"\n"),
                      "<id, name>[1, \"x, y\"=x, y]");
    assert_list_reads(by_number, text_keys, BYTES("1\ta\tx\n2\t\"b\nc\"\tx\n"),
                      "[1\ta\tx=a][2\t\"b\nc\"\tx=b\nc]");
}

TEST(json_fields_are_unescaped) {
    struct syntax one = {FIELDS(1, NAMED("m.u")), .framing = FRAMING_JSONL};
    struct syntax two = {FIELDS(2, NAMED("b"), NAMED("a.1"))};
    assert_list_reads(one, text_keys,
                      BYTES("{\"m\":{\"u\":\"\\u00e9\"}}\n\n{\"m\":{\"u\":[1, 2]}}\r\n{\"u\":1}\n"),
                      "[{\"m\":{\"u\":\"\\u00e9\"}}=\u00e9][{\"m\":{\"u\":[1, 2]}}\r=[1,2]]"
                      "!4: '{\"u\":1}' has no field 'm.u'");
    assert_list_reads(two, text_keys, BYTES("{\"a\":[0,true],\"b\":\"x\"}"),
                      "[{\"a\":[0,true],\"b\":\"x\"}=x\ttrue]");
}

TEST(invalid_lines_can_be_set_aside) {
    struct syntax json = {FIELDS(1, NAMED("a")), .framing = FRAMING_JSONL, .skips_invalid = true};
    struct syntax table = CSV(2);
    table.skips_invalid = true;
    assert_list_reads(json, text_keys, BYTES("{\"a\":1\n{\"a\":2}\n{\"a\":null}\n"),
                      "(invalid {\"a\":1)[{\"a\":2}=2](no key {\"a\":null})");
    assert_list_reads(table, text_keys, BYTES("1\n2,b\n"), "(invalid 1)[2,b=b]");
}

TEST(a_rule_has_any_number_of_keys) {
    assert_reads(LINES, domains,
                 BYTES("0.0.0.0 a.test b.test\n::1 localhost\nc.test OK\n||d.test/x\ne.test\n"),
                 "[0.0.0.0 a.test b.test=a.test=b.test](no key ::1 localhost)"
                 "(allow c.test OK)(left out ||d.test/x)"
                 "[e.test]");
    assert_list_reads(LINES, domains, BYTES("\n[Adblock]\n-ad.js\na.test\n"),
                      "(left out -ad.js)[a.test]");
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_their_own_keys_but_for_a_cr),
        cmocka_unit_test(raw_and_nul_ended_records_keep_every_byte),
        cmocka_unit_test(other_kinds_than_text_skip_blank_lines_and_comments),
        cmocka_unit_test(senders_lose_their_comments_but_keep_what_may_be_an_address),
        cmocka_unit_test(tab_columns_have_no_quoting),
        cmocka_unit_test(a_row_without_the_column_fails_at_its_line),
        cmocka_unit_test(only_rows_without_data_are_skipped),
        cmocka_unit_test(csv_quotes_hold_delimiters_line_ends_and_quotes),
        cmocka_unit_test(a_quote_inside_a_bare_csv_field_opens_nothing),
        cmocka_unit_test(doubtful_csv_quoting_is_refused),
        cmocka_unit_test(split_values_lose_their_spaces_and_empty_ones_are_dropped),
        cmocka_unit_test(the_last_record_needs_no_terminator),
        cmocka_unit_test(a_header_is_one_whole_line_or_row),
        cmocka_unit_test(named_columns_are_found_in_the_header),
        cmocka_unit_test(several_columns_join_so_that_no_two_rows_are_confused),
        cmocka_unit_test(csv_quotes_are_followed_from_one_stretch_into_the_next),
        cmocka_unit_test(csv_rows_end_where_a_scan_of_all_the_text_ends_them),
        cmocka_unit_test(a_dialect_is_found_however_the_bytes_arrive),
        cmocka_unit_test(json_fields_are_unescaped),
        cmocka_unit_test(invalid_lines_can_be_set_aside),
        cmocka_unit_test(a_rule_has_any_number_of_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
