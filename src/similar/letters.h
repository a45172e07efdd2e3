/* What each character does in a word. */
#ifndef BS_LETTERS_H
#define BS_LETTERS_H

#include <stdint.h>

enum bs_role {
    BS_SEPARATES,
    BS_JOINS,       /* a letter or a digit */
    BS_COMBINES,    /* it belongs to the word before it, if one ends there */
    BS_STANDS_ALONE /* a letter of a script that is written without spaces */
};

enum bs_role bs_find_role(uint32_t code);

enum { BS_COMMON_LETTERS = 1 << 16 };

/* For nearly all text, the role and the folded case without a search. */
struct bs_common_letters {
    uint8_t roles[BS_COMMON_LETTERS];
    uint16_t folded[BS_COMMON_LETTERS];
};

const struct bs_common_letters *bs_common_letters(void);

#endif
