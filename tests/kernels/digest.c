/* Forces each kernel in turn through the same work, and prints a digest of everything that it
 * answered and saved. Needs no test library, so that it also runs under qemu. */
#include "kernels/kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS = 3001, TEXT_BYTES = 20000 };

extern const struct bs_kernel simulated_kernel;
static uint64_t digest, state;
static uint8_t text[TEXT_BYTES];

static uint64_t next(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

static void absorb(const void *data, size_t size) {
    digest = XXH3_64bits_withSeed(data, size, digest);
}

static void absorb_result(int64_t result) {
    if (result < 0)
        abort();
    absorb(&result, sizeof result);
}

static ptrdiff_t absorb_saved(void *context, const void *data, size_t size) {
    (void)context;
    absorb(data, size);
    return (ptrdiff_t)size;
}

static void use_filter(bitsift_structure structure, double rate, uint64_t capacity, uint64_t seed,
                       bitsift_key_kind kind) {
    static bitsift_key keys[KEYS];
    static int64_t ints[KEYS];
    static uint8_t answers[KEYS];
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.structure = structure;
    options.error_rate = rate;
    options.capacity = capacity;
    options.seed = seed;
    options.keys = kind;
    if (structure == BITSIFT_WINDOW) {
        options.error_rate =
            rate < BITSIFT_MIN_WINDOW_ERROR_RATE ? BITSIFT_MIN_WINDOW_ERROR_RATE : rate;
        options.window_keys = KEYS / 8;
        options.flags = seed % 2 ? BITSIFT_REFRESH : 0;
    }
    bitsift_set *set;
    absorb_result(bitsift_create(&options, &set));
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = (bitsift_key){text + next() % (TEXT_BYTES - 2000), i % 50 ? i % 260 : i % 2000};
        ints[i] = (int64_t)next();
    }
    bool uses_ints = kind == BITSIFT_KEYS_INT;
    absorb_result(uses_ints ? bitsift_add_int_batch(set, ints, KEYS / 2, answers, NULL)
                            : bitsift_add_batch(set, keys, KEYS / 2, answers, NULL));
    absorb(answers, KEYS / 2);
    absorb_result(uses_ints ? bitsift_may_contain_int_batch(set, ints, KEYS, answers)
                            : bitsift_may_contain_batch(set, keys, KEYS, answers));
    absorb(answers, KEYS);
    for (size_t i = 0; i < KEYS; i += 3) {
        absorb_result(uses_ints ? bitsift_may_contain_int(set, ints[i])
                                : bitsift_may_contain(set, keys[i].data, keys[i].size));
        absorb_result(uses_ints ? bitsift_add_int(set, ints[i])
                                : bitsift_add(set, keys[i].data, keys[i].size));
    }
    absorb_result(bitsift_save(set, &(bitsift_stream){.write = absorb_saved}));
    bitsift_free(set);
}

static void use_bitmaps(void) {
    for (int operation = BITSIFT_OR; operation <= BITSIFT_ANDNOT; operation++) {
        bitsift_bitmap *a, *b;
        uint64_t count;
        absorb_result(bitsift_bitmap_from_bytes(text, TEXT_BYTES, NULL, &a));
        absorb_result(bitsift_bitmap_from_bytes(text + 7, TEXT_BYTES / 2, NULL, &b));
        absorb_result((int64_t)bitsift_bitmap_combined_count(a, (bitsift_operation)operation, b));
        absorb_result(bitsift_bitmap_combine(a, (bitsift_operation)operation, b, &count));
        absorb_result((int64_t)(count + bitsift_bitmap_count(a)));
        absorb_result((uint32_t)bitsift_bitmap_hash_code(a));
        bitsift_bitmap_free(a);
        bitsift_bitmap_free(b);
    }
}

/* Lists of values and of runs, of lengths around those of a vector. */
static bitsift_bitmap *make_lists(uint64_t longest_run) {
    bitsift_bitmap *bitmap;
    absorb_result(bitsift_bitmap_create(NULL, &bitmap));
    for (uint64_t page = 0; page < 150; page++) {
        for (uint64_t runs = 1 + next() % (page + 1); runs > 0; runs--) {
            uint64_t first = page * 65536 + 65535 - next() % 2000;
            absorb_result(
                bitsift_bitmap_set_range(bitmap, first - next() % longest_run, first + 1));
        }
    }
    return bitmap;
}

static void use_lists(void) {
    for (unsigned kinds = 0; kinds < 8; kinds++) {
        bitsift_bitmap *a = make_lists(kinds & 1 ? 9 : 1), *b = make_lists(kinds & 2 ? 9 : 1);
        absorb_result((int64_t)bitsift_bitmap_combined_count(a, BITSIFT_AND, b));
        absorb_result(bitsift_bitmap_combine(a, kinds & 4 ? BITSIFT_AND : BITSIFT_OR, b, NULL));
        absorb_result((int64_t)(bitsift_bitmap_count(a) + bitsift_bitmap_bytes(a)));
        absorb_result((uint32_t)bitsift_bitmap_hash_code(a));
        bitsift_bitmap_free(a);
        bitsift_bitmap_free(b);
    }
}

static void split_text(void) {
    static bitsift_key lines[TEXT_BYTES];
    for (size_t start = 0; start < 256; start += 5) {
        size_t count = bitsift_split_lines(text + start, TEXT_BYTES - 3 * start, (char)start, lines,
                                           start % 2 ? TEXT_BYTES : 9);
        for (size_t i = 0; i < count; i++)
            absorb_result(((const uint8_t *)lines[i].data - text) * TEXT_BYTES +
                          (int64_t)lines[i].size);
    }
}

static void hash_urls(void) {
    static const char marks[] = "#/:?@AZ[9. \xc3";
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_URL;
    bitsift_set *set;
    absorb_result(bitsift_create(&options, &set));
    for (size_t i = 0; i < KEYS; i++) {
        char url[140];
        size_t size = 20 + next() % 120;
        memset(url, 'a', size);
        for (size_t j = 0; j < 8; j++)
            url[j] = (i % 2 ? "https://" : "http://w")[j];
        url[8 + next() % (size - 8)] = '/';
        url[next() % size] = marks[next() % (sizeof marks - 1)];
        bitsift_hash hash;
        absorb_result(bitsift_hash_batch(set, &(bitsift_key){url, size}, 1, &hash, NULL));
        absorb(&hash, sizeof hash);
        bitsift_key normal = {0};
        bs_kernel()->cut_plain_urls(&(bitsift_key){url, size}, 1, 0, &normal);
        absorb_result((int64_t)normal.size);
    }
    bitsift_free(set);
}

/* A few lines take many fingerprints, so that most of them step on. */
static void use_sieve(void) {
    enum { HOMES = 300, STEPS = 4 };
    static struct bs_secret secret;
    static _Alignas(BS_CACHE_LINE_BYTES) struct bs_sieve_line each[HOMES + STEPS * BS_LONGEST_STEP];
    struct bs_sieve_lines lines = {each, HOMES, BS_HEAD_BITS, 6};
    for (size_t i = 0; i < sizeof secret; i++)
        ((uint8_t *)&secret)[i] = (uint8_t)(next() >> 40);
    memset(each, 0, sizeof each);
    for (size_t round = 0; round < 50; round++) {
        bitsift_key keys[BS_PRINTS_AT_ONCE];
        struct bs_print prints[BS_PRINTS_AT_ONCE];
        uint8_t is_new[BS_PRINTS_AT_ONCE] = {0};
        size_t count = BS_PRINTS_AT_ONCE - round % 9;
        uint64_t added = 0;
        for (size_t i = 0; i < count; i++)
            keys[i] = (bitsift_key){text + next() % 20, next() % (round % 5 ? 130 : 3000)};
        bs_kernel()->print_keys(&secret, keys, count, 0, prints);
        absorb(prints, count * sizeof *prints);
        for (unsigned steps = 0; steps < STEPS; steps++)
            count = bs_kernel()->sieve_prints(&lines, steps, prints, count, is_new, &added);
        absorb(is_new, sizeof is_new);
        absorb_result((int64_t)(added << 8 | count));
    }
}

static void fold_and_join(void) {
    enum { LINES = 200 };
    static char ascii[TEXT_BYTES], folded_text[LINES * LINES], joined[2 * LINES * LINES];
    bitsift_key keys[LINES], folded[LINES];
    uint8_t answers[LINES];
    for (size_t i = 0; i < TEXT_BYTES; i++)
        ascii[i] = (char)(text[i] % 128);
    for (size_t i = 0; i < LINES; i++) {
        keys[i] = (bitsift_key){ascii + next() % 1000, i};
        answers[i] = (uint8_t)(next() % 3);
    }
    keys[LINES - 3].data = text;
    size_t count =
        bs_kernel()->fold_ascii_keys(keys, LINES, folded_text, sizeof folded_text, folded);
    absorb(joined, bs_kernel()->join_lines(folded, answers, count, 1, '\n', joined));
}

static void compare_texts(void) {
    static char prose[TEXT_BYTES];
    for (size_t i = 0; i < TEXT_BYTES; i++)
        prose[i] = (char)(i % 3000 < 100 ? text[i] : text[i] % 128);
    for (uint64_t way = 0; way < 4; way++) {
        bitsift_options options = BITSIFT_OPTIONS_INIT;
        options.similarity = way < 2 ? 0.5 + 0.3 * (double)way : 0;
        options.flags = way == 2 ? BITSIFT_PARAGRAPHS : 0;
        options.ngram = way == 3 ? 4 : 0;
        options.capacity = 1000;
        bitsift_set *set;
        absorb_result(bitsift_create(&options, &set));
        for (size_t i = 0; i < 150; i++)
            absorb_result(bitsift_add(set, prose + next() % 9000, i % 10 ? i : 40 * i));
        absorb_result(bitsift_save(set, &(bitsift_stream){.write = absorb_saved}));
        bitsift_free(set);
    }
}

static void report(const struct bs_kernel *kernel, const char *name) {
    static const double rates[] = {0.5,  0.3,  0.1,  0.05, 0.02,  0.01,
                                   4e-3, 1e-3, 1e-6, 1e-9, 1e-17, 1e-20};
    static const bitsift_structure structures[] = {BITSIFT_BLOCKED, BITSIFT_TABLE, BITSIFT_WINDOW};
    bs_force_kernel(kernel);
    digest = state = 0;
    for (size_t i = 0; i < TEXT_BYTES; i++)
        text[i] = (uint8_t)(i / 500 == 9 ? 0xff : next() >> 40);
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        for (size_t s = 0; s < sizeof structures / sizeof *structures; s++) {
            use_filter(structures[s], rates[i], 100000, 0, BITSIFT_KEYS_TEXT);
            use_filter(structures[s], rates[i], 100, i, BITSIFT_KEYS_TEXT);
            use_filter(structures[s], rates[i], 1300, i, BITSIFT_KEYS_INT);
        }
    }
    use_bitmaps();
    use_lists();
    split_text();
    hash_urls();
    use_sieve();
    fold_and_join();
    compare_texts();
    printf("%s %016" PRIx64 "\n", name, digest);
}

int main(void) {
    const struct bs_kernel *kernels[BS_MAX_KERNELS];
    for (size_t i = bs_usable_kernels(kernels); i-- > 0;)
        report(kernels[i], kernels[i]->name);
#ifdef HAS_SIMULATED_KERNEL
    report(&simulated_kernel, "simulated-avx512");
#endif
    return 0;
}
