/* Users compare the outputs of two runs by their checksums, so a packer must repeat itself. */
#include "checks.h"

#include "common/memory.h"
#include "compression/compression.h"

enum { PACKERS = 300, MOST_TEXT_BYTES = 64, MOST_PACKED_BYTES = 256 };

struct packed {
    size_t size;
    uint8_t bytes[MOST_PACKED_BYTES];
};

static struct packed pack_whole(const struct coder *packer, void *state, const char *text,
                                size_t size) {
    struct packed packed = {0};
    struct flow flow = {(const uint8_t *)text, size, packed.bytes, MOST_PACKED_BYTES, true};
    enum step_result result = STEP_GOES_ON;
    while (result == STEP_GOES_ON && flow.out_size)
        result = packer->step(state, &flow);
    assert_int_equal(result, STEP_ENDS_MEMBER);
    packed.size = MOST_PACKED_BYTES - flow.out_size;
    return packed;
}

/* Short texts get a small table of matches, in which a stray entry shows most often. */
TEST(gzip_gives_the_same_bytes_wherever_its_state_lies) {
    static const char text[MOST_TEXT_BYTES] = "{\"k\": 283}\n{\"k\": 286}\n{\"k\": 177}\n"
                                              "{\"k\": 115}\n{\"k\": 293}\n{\"k\": 1";
    const struct coder *packer = &codec_of(compression_by_name("a.gz"))->packer;
    for (size_t size = 0; size <= MOST_TEXT_BYTES; size += 4) {
        void *states[PACKERS];
        for (size_t i = 0; i < PACKERS; i++)
            states[i] = packer->open(1);
        struct packed first = pack_whole(packer, states[0], text, size);
        for (size_t i = 1; i < PACKERS; i++) {
            struct packed other = pack_whole(packer, states[i], text, size);
            assert_memory_equal(&other, &first, sizeof first);
        }
        for (size_t i = 0; i < PACKERS; i++)
            let_go(states[i]);
    }
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_gives_the_same_bytes_wherever_its_state_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
