/* The library's vector loops for the text that goes through the tool. This header is not installed,
 * and the shared library does not export them. Any thread may make these calls. */
#ifndef BITSIFT_TEXT_H
#define BITSIFT_TEXT_H

#include "bitsift.h"

/* ---- Normal forms ---- */

#define BITSIFT_MOST_VISITED_FORMS 64

/* Gets the forms of so many keys, from the one numbered `first` on. They last until it returns. */
typedef void bitsift_form_visitor(void *context, size_t first, const bitsift_key *forms,
                                  size_t count);

/* Gives the keys' normal forms to `visit`, in order, for the key kind and the flags in `info`. It
 * stops at the first key that an add would refuse, and `*done` gets the number before it. */
bitsift_status bitsift_visit_normal_forms(const bitsift_info *info, const bitsift_key *keys,
                                          size_t count, bitsift_form_visitor *visit, void *context,
                                          size_t *done);

/* The hashes that a blocked filter of text with this seed would give the keys. */
void bitsift_hash_bytes(uint64_t seed, const bitsift_key *keys, size_t count, bitsift_hash *hashes);

/* ---- Output ---- */

#define BITSIFT_JOIN_SLACK 96

/* Writes the lines whose answer is the wanted one, each with the terminator, and returns their
 * size. `out` needs room for all the lines. It may read BITSIFT_JOIN_SLACK bytes from the start of
 * any line, and write as many past that room. */
size_t bitsift_join_lines(const bitsift_key *lines, const uint8_t *answers, size_t count,
                          uint8_t wanted, char terminator, char *out);

#endif
