/* What the unit tests share. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include "bitsift_front_ends.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define OPTIONS(...) (&(bitsift_options){.struct_size = sizeof(bitsift_options), __VA_ARGS__})
#define TEST(name) static void name(__attribute__((unused)) void **state)
#define TEXT(string) (string), strlen(string)
#define assert_ok(call) assert_int_equal(call, BITSIFT_OK)
#define assert_yes(call) assert_int_equal(call, BITSIFT_YES)
#define assert_no(call) assert_int_equal(call, BITSIFT_NO)

uint64_t next_random(uint64_t *state);

/* These two import a small dump for a structure that only an import makes. */
bitsift_status try_to_make_set(const bitsift_options *options, bitsift_set **set);
bitsift_set *make_set(const bitsift_options *options);
/* As bitsift_open, but BITSIFT_CREATE makes the set as those two do. */
bitsift_status open_any_set(const char *path, const bitsift_options *options, bitsift_set **set);
bitsift_info info_of(const bitsift_set *set);
double rate_of(const bitsift_set *set);

/* On the integers from `first` on. Each returns the number of yes answers. */
uint64_t add_range(bitsift_set *set, int64_t first, uint64_t count);
uint64_t count_found(const bitsift_set *set, int64_t first, uint64_t count);

/* Each row is a line and its normal form, which the allowlist shows; NULL if it is refused. */
void assert_forms(const bitsift_options *options, const char *const rows[][2], size_t count);

struct bytes {
    uint8_t *data;
    size_t size;
};

/* RedisBloom's dump of a filter with its default settings, and with the one key "hello". */
struct bytes hello_dump(void);

struct bytes saved_bytes(const bitsift_set *set);
bool saves_as(const bitsift_set *set, struct bytes expected);
void assert_same_set(const bitsift_set *a, const bitsift_set *b);

/* Fails allocation number `fail_at`, counted from 1, and keeps accounts. */
struct ledger {
    bitsift_allocator allocator;
    size_t calls, fail_at, live, largest;
};

const bitsift_allocator *open_ledger(struct ledger *ledger, size_t fail_at);

/* For a group of tests: works in a new directory, and removes it. */
int enter_scratch_directory(void **state);
int leave_scratch_directory(void **state);
void write_file(const char *path, struct bytes bytes);
struct bytes read_file(const char *path);

#endif
