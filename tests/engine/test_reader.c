/* The reader and its sources, whatever the record format. reading.h explains the notation of the
 * expected records. */
#include "checks.h"

#include <stdio.h>
#include <unistd.h>

static const struct skipping text_keys = {0};

TEST(an_empty_list_has_no_records) {
    assert_list_reads(LINES, text_keys, BYTES(""), "");
}

TEST(byte_order_marks_are_cut_at_the_start_of_each_line) {
    assert_list_reads(LINES, text_keys, BYTES(BYTE_ORDER_MARK), "");
    assert_list_reads(LINES, text_keys, BYTES(BYTE_ORDER_MARK "x\n" BYTE_ORDER_MARK "y\n"),
                      "^[x][y]");
    assert_list_reads(LINES, text_keys, BYTES(BYTE_ORDER_MARK BYTE_ORDER_MARK "x"), "^[x]");
    assert_list_reads(LINES, text_keys, BYTES("\xef\xbb\n"), "[\xef\xbb]");
    struct syntax csv = {.terminator = '\n', COLUMN(1), .delimiter = ','};
    assert_list_reads(csv, text_keys, BYTES(BYTE_ORDER_MARK "\"x\ny\"\n"), "^[\"x\ny\"=x\ny]");
    struct syntax raw = {.terminator = '\n', .is_raw = true};
    assert_list_reads(raw, text_keys, BYTES(BYTE_ORDER_MARK "x\n"), "[" BYTE_ORDER_MARK "x]");
}

TEST(what_is_no_text_list_is_refused) {
    assert_list_reads(LINES, text_keys, BYTES("x\0\n\0"), "!: holds a NUL byte");
    assert_list_reads(LINES, text_keys, BYTES("\xff\xfex\0\n\0y"), "[x]!: starts as UTF-16");
}

TEST(utf_16_and_crs_become_plain_lines) {
    assert_list_reads(LINES, text_keys, BYTES("\xff\xfex\0\n\0\x34\xd8\x1e\xdd"),
                      "[x][\U0001d11e]");
    assert_list_reads(LINES, text_keys, BYTES("\xfe\xff\0x\0\r\0y"), "[x][y]");
    assert_list_reads(LINES, text_keys, BYTES("a\rb\rc\r"), "[a][b][c]");
    assert_list_reads(LINES, text_keys, BYTES("a\r"), "[a\r=a]");
    assert_list_reads(LINES, text_keys, BYTES("a\nb\rc"), "[a][b\rc]");
}

TEST(each_list_has_its_own_mark_header_line_numbers_and_last_line) {
    struct reading reading = {
        .syntax = {.terminator = '\n', .has_header = true, COLUMN(2), .delimiter = '\t'},
        .first_line = 1};
    for (size_t size = 1; size <= 16; size++) {
        struct test_list lists[] = {
            make_list(BYTES(BYTE_ORDER_MARK "k\n1\ta\n2\tb"), FROM_FILE),
            make_list(BYTES(""), FROM_PIPE),
            make_list(BYTES(BYTE_ORDER_MARK "k\n3\tc\nd\n"), GZIPPED),
        };
        const char *paths[] = {lists[0].path, lists[1].path, lists[2].path};
        reading.chunk_size = size;
        assert_transcript(read_lists(&reading, paths, 3),
                          "^<k>[1\ta=a][2\tb=b]^<k>[3\tc=c]!3: 'd' has no", size, FROM_FILE);
        for (size_t i = 0; i < 3; i++)
            remove_list(&lists[i]);
    }
}

static void assert_packed_reads(const char *packed, size_t packed_size, const char *expected) {
    struct reading reading = {.syntax = LINES, .first_line = 1};
    for (size_t size = 1; size <= packed_size + 1; size++) {
        reading.chunk_size = size;
        for (unsigned way = NAMED_AS_GZIP; way <= (NAMED_AS_GZIP | FROM_PIPE); way++)
            assert_transcript(transcribe(&reading, (bitsift_key){packed, packed_size}, way),
                              expected, size, way);
    }
}

TEST(gzip_members_join_up_even_inside_a_line) {
    struct buffer packed = {0};
    append_gzipped(&packed, BYTES("a\nb"));
    append_gzipped(&packed, BYTES(""));
    append_gzipped(&packed, BYTES("c\nd"));
    assert_packed_reads(packed.bytes, packed.size, "[a][bc][d]");
    release(packed.bytes);
}

TEST(a_gzip_header_with_every_optional_part_may_be_cut_anywhere) {
    enum { FLAGS_AT = 3, FIXED_HEADER_BYTES = 10, EXTRA_NAME_AND_COMMENT = 4 | 8 | 16 };
    static const char parts[] = "\3\0xyz"
                                "name\0"
                                "comment";
    struct buffer plain = {0}, packed = {0};
    append_gzipped(&plain, BYTES("a\nb"));
    plain.bytes[FLAGS_AT] = EXTRA_NAME_AND_COMMENT;
    for (int member = 0; member < 2; member++) {
        append(&packed, plain.bytes, FIXED_HEADER_BYTES);
        append(&packed, parts, sizeof parts);
        append(&packed, plain.bytes + FIXED_HEADER_BYTES, plain.size - FIXED_HEADER_BYTES);
    }
    assert_packed_reads(packed.bytes, packed.size, "[a][ba][b]");
    release(plain.bytes);
    release(packed.bytes);
}

TEST(bad_gzip_data_fails_after_the_lines_before_it) {
    enum { TRAILER_BYTES = 8 };
    struct buffer packed = {0};
    append_gzipped(&packed, BYTES("a\nb\nc"));
    for (size_t missing = 1; missing <= TRAILER_BYTES; missing++)
        assert_packed_reads(packed.bytes, packed.size - missing,
                            "[a][b]!: the gzip data is cut short");
    append(&packed, "junk", 4);
    assert_packed_reads(packed.bytes, packed.size, "[a][b]!: the data is damaged");
    packed.size -= 4;
    packed.bytes[packed.size - TRAILER_BYTES] ^= 1; /* the checksum */
    assert_packed_reads(packed.bytes, packed.size, "[a][b]!: the data is damaged");
    assert_packed_reads("plain\n", 6, "!: the data is damaged, or is not gzip");
    release(packed.bytes);
}

TEST(a_large_file_reads_the_same_whether_it_is_mapped_or_read_late) {
    struct buffer file = {0}, expected = {0};
    for (unsigned number = 0; file.size < 5 << 20; number++) {
        char line[80];
        size_t size = (size_t)snprintf(line, sizeof line, "%0*u", (int)(number % 60), number);
        append(&file, line, size);
        append(&file, "\n", 1);
        append(&expected, "[", 1);
        append(&expected, line, size);
        append(&expected, "]", 1);
    }
    append(&expected, "", 1);
    for (size_t size = 1000; size < 1 << 20; size = size * 5 + 1) {
        for (int maps_files = 0; maps_files < 2; maps_files++) {
            struct reading reading = {
                .syntax = LINES, .chunk_size = size, .maps_files = maps_files};
            struct transcript transcript =
                transcribe(&reading, (bitsift_key){file.bytes, file.size}, FROM_FILE);
            assert_true(transcript.lent_records > 100000);
            assert_transcript(transcript, expected.bytes, size, FROM_FILE);
        }
    }
    release(file.bytes);
    release(expected.bytes);
}

static void assert_chunk(struct reader *reader, struct chunk *chunk, const char *expected) {
    assert_true(read_chunk(reader, chunk, 0.001));
    assert_int_equal(size_of_text(chunk->text), strlen(expected));
    assert_memory_equal(chunk->text.start, expected, strlen(expected));
}

TEST(an_idle_pipe_gives_pauses_until_it_is_stopped) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", ends[0]);
    const char *path = name;
    struct syntax syntax = LINES;
    choose_format(&syntax);
    struct lists lists = lists_at(&path, 1, syntax);
    struct stop stop;
    struct reader reader;
    struct chunk chunk = {0};
    open_stop(&stop);
    open_reader(&reader, &lists, chunk_sizes_for(1), 1, &stop);

    assert_int_equal(write(ends[1], "a\nb", 3), 3);
    assert_chunk(&reader, &chunk, "a\n");
    assert_chunk(&reader, &chunk, "");
    assert_true(chunk.is_pause);
    assert_int_equal(write(ends[1], "c\nunfinished", 12), 12);
    assert_chunk(&reader, &chunk, "bc\n");
    assert_false(chunk.is_pause);
    request_stop(&stop);
    assert_false(read_chunk(&reader, &chunk, 0));

    free_chunk(&chunk);
    close_reader(&reader);
    close_stop(&stop);
    close(ends[0]);
    close(ends[1]);
}

TEST(typed_keys_are_not_inspected) {
    struct syntax syntax = LINES;
    choose_format(&syntax);
    struct lists lists = list_of_typed_keys(BYTES(BYTE_ORDER_MARK "x\ry\n"), syntax);
    struct stop stop;
    struct reader reader;
    struct chunk chunk = {0};
    open_stop(&stop);
    open_reader(&reader, &lists, chunk_sizes_for(1), 1, &stop);
    assert_chunk(&reader, &chunk, BYTE_ORDER_MARK "x\ry\n");
    free_chunk(&chunk);
    close_reader(&reader);
    close_stop(&stop);
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_list_has_no_records),
        cmocka_unit_test(byte_order_marks_are_cut_at_the_start_of_each_line),
        cmocka_unit_test(utf_16_and_crs_become_plain_lines),
        cmocka_unit_test(what_is_no_text_list_is_refused),
        cmocka_unit_test(each_list_has_its_own_mark_header_line_numbers_and_last_line),
        cmocka_unit_test(gzip_members_join_up_even_inside_a_line),
        cmocka_unit_test(a_gzip_header_with_every_optional_part_may_be_cut_anywhere),
        cmocka_unit_test(bad_gzip_data_fails_after_the_lines_before_it),
        cmocka_unit_test(a_large_file_reads_the_same_whether_it_is_mapped_or_read_late),
        cmocka_unit_test(an_idle_pipe_gives_pauses_until_it_is_stopped),
        cmocka_unit_test(typed_keys_are_not_inspected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
