/* The one list of structures. */
#include "structures/structure.h"

static const struct bs_structure *const structures[] = {
    [BITSIFT_BLOCKED] = &bs_blocked_structure, [BITSIFT_CLASSIC] = &bs_classic_structure,
    [BITSIFT_BITMAP] = &bs_bitmap_structure,   [BITSIFT_TABLE] = &bs_table_structure,
    [BITSIFT_WINDOW] = &bs_window_structure,   [BITSIFT_REDISBLOOM] = &bs_redisbloom_structure,
};

const struct bs_structure *bs_find_structure(unsigned number) {
    size_t count = sizeof structures / sizeof(const struct bs_structure *);
    return number < count ? structures[number] : NULL;
}

const char *bitsift_structure_name(unsigned number) {
    const struct bs_structure *structure = bs_find_structure(number);
    return structure ? structure->name : NULL;
}

uint32_t bitsift_abilities(bitsift_structure number) {
    const struct bs_structure *structure = bs_find_structure(number);
    return structure ? structure->abilities : 0;
}

const bitsift_words *bitsift_words_for(bitsift_structure number) {
    return &bs_find_structure(number)->words;
}
