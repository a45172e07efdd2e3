#include "support.h"

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t next_random(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 31) * 0xd1342543de82ef95;
    value = (value ^ value >> 29) * 0xaf251af3b0f025b5;
    return value ^ value >> 32;
}

struct bytes hello_dump(void) {
    static const char header[] = "0100000000000000 01000000 05000000 02000000 "
                                 "9000000000000000 8004000000000000 0100000000000000 "
                                 "7b14ae47e17a743f e9862fb2350e2640 08000000 6400000000000000 00";
    static const unsigned bits[] = {537, 957, 97, 517, 809, 77, 497, 789};
    enum { HEADER_BYTES = 73, BIT_BYTES = 144 };
    struct bytes dump = {calloc(1, HEADER_BYTES + BIT_BYTES), HEADER_BYTES + BIT_BYTES};
    const char *digits = header;
    for (size_t i = 0; i < HEADER_BYTES; i++, digits += 2) {
        digits += *digits == ' ';
        dump.data[i] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    }
    for (size_t i = 0; i < COUNT(bits); i++)
        dump.data[HEADER_BYTES + bits[i] / 8] |= (uint8_t)(1 << bits[i] % 8);
    return dump;
}

static bool is_imported(const bitsift_options *options) {
    return options && bitsift_abilities(options->structure) & BITSIFT_IS_IMPORTED;
}

bitsift_status try_to_make_set(const bitsift_options *options, bitsift_set **set) {
    if (!is_imported(options))
        return bitsift_create(options, set);
    struct bytes dump = hello_dump();
    bitsift_key unread = {dump.data, dump.size};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    bitsift_status status = bitsift_import_redisbloom(&stream, options, set);
    free(dump.data);
    return status;
}

bitsift_set *make_set(const bitsift_options *options) {
    bitsift_set *set;
    assert_ok(try_to_make_set(options, &set));
    return set;
}

bitsift_status open_any_set(const char *path, const bitsift_options *options, bitsift_set **set) {
    if (!is_imported(options) || !(options->flags & BITSIFT_CREATE))
        return bitsift_open(path, options, set);
    bitsift_options to_write = *options;
    to_write.flags ^= BITSIFT_CREATE | BITSIFT_WRITE;
    bitsift_status status = try_to_make_set(options, set);
    if (status == BITSIFT_OK)
        status = bitsift_save_file(*set, path, 0);
    int cause = errno;
    bitsift_free(*set);
    *set = NULL;
    errno = cause;
    return status < 0 && status != BITSIFT_ERROR_EXISTS ? status
                                                        : bitsift_open(path, &to_write, set);
}

bitsift_info info_of(const bitsift_set *set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return info;
}

double rate_of(const bitsift_set *set) {
    double fill, rate;
    assert_ok(bitsift_measure(set, &fill, &rate));
    return rate;
}

static uint64_t use_range(bitsift_set *set, int64_t first, uint64_t count, bool add) {
    enum { BLOCK = 1000 };
    int64_t keys[BLOCK];
    uint8_t answers[BLOCK];
    uint64_t yes = 0;
    for (uint64_t at = 0; at < count; at += BLOCK) {
        size_t size = count - at < BLOCK ? count - at : BLOCK;
        for (size_t i = 0; i < size; i++)
            keys[i] = first + (int64_t)(at + i);
        assert_ok(add ? bitsift_add_int_batch(set, keys, size, answers, NULL)
                      : bitsift_may_contain_int_batch(set, keys, size, answers));
        for (size_t i = 0; i < size; i++)
            yes += answers[i];
    }
    return yes;
}

uint64_t add_range(bitsift_set *set, int64_t first, uint64_t count) {
    return use_range(set, first, count, true);
}

uint64_t count_found(const bitsift_set *set, int64_t first, uint64_t count) {
    return use_range((bitsift_set *)set, first, count, false);
}

static bitsift_status copy_key(void *out, bitsift_key key) {
    snprintf(out, 4096, "%.*s", (int)key.size, (const char *)key.data);
    return BITSIFT_OK;
}

void assert_forms(const bitsift_options *options, const char *const rows[][2], size_t count) {
    bitsift_options small = *options;
    small.capacity = 10;
    for (size_t i = 0; i < count; i++) {
        bitsift_set *set = make_set(&small);
        char normal[4096] = "(refused)";
        bitsift_status added = bitsift_add(set, TEXT(rows[i][0]));
        assert_int_equal(bitsift_may_contain(set, TEXT(rows[i][rows[i][1] != NULL])), added > 0);
        assert_int_equal(bitsift_allow(set, TEXT(rows[i][0])), added);
        assert_ok(bitsift_list_allowed(set, copy_key, normal));
        assert_string_equal(normal, rows[i][1] ? rows[i][1] : "(refused)");
        bitsift_free(set);
    }
}

struct bytes saved_bytes(const bitsift_set *set) {
    struct bytes bytes = {malloc(bitsift_saved_size(set)), bitsift_saved_size(set)};
    assert_ok(bitsift_save_memory(set, bytes.data, bytes.size));
    return bytes;
}

struct comparison {
    struct bytes expected;
    size_t at;
    bool differs;
};

static ptrdiff_t compare(void *context, const void *data, size_t size) {
    struct comparison *so_far = context;
    so_far->differs = so_far->differs || size > so_far->expected.size - so_far->at ||
                      memcmp(data, so_far->expected.data + so_far->at, size) != 0;
    so_far->at += size;
    return (ptrdiff_t)size;
}

/* It makes no copy, as a sanitizer would map fresh pages for each. */
bool saves_as(const bitsift_set *set, struct bytes expected) {
    struct comparison comparison = {.expected = expected};
    bitsift_stream stream = {.write = compare, .context = &comparison};
    assert_ok(bitsift_save(set, &stream));
    assert_int_equal(comparison.at, bitsift_saved_size(set));
    return !comparison.differs && comparison.at == expected.size;
}

void assert_same_set(const bitsift_set *a, const bitsift_set *b) {
    struct bytes bytes = saved_bytes(a);
    assert_true(saves_as(b, bytes));
    free(bytes.data);
}

static void *allocate(void *context, size_t size) {
    struct ledger *ledger = context;
    ledger->largest = size > ledger->largest ? size : ledger->largest;
    if (++ledger->calls == ledger->fail_at)
        return NULL;
    ledger->live++;
    return calloc(1, size);
}

static void release(void *context, void *memory) {
    ((struct ledger *)context)->live--;
    free(memory);
}

const bitsift_allocator *open_ledger(struct ledger *ledger, size_t fail_at) {
    *ledger = (struct ledger){.allocator = {allocate, release, ledger}, .fail_at = fail_at};
    return &ledger->allocator;
}

static char scratch[] = "/tmp/bitsift-test-XXXXXX";

int enter_scratch_directory(void **state) {
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_scratch_directory(void **state) {
    (void)state;
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, struct bytes bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

struct bytes read_file(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    struct bytes bytes = {malloc((size_t)status.st_size), (size_t)status.st_size};
    FILE *file = fopen(path, "rb");
    assert_int_equal(fread(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
    return bytes;
}
