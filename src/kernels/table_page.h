/* Changes to a page of a table that are too rare to need a kernel's vectors. Lines are numbered
 * from the start of the page. */
#ifndef BS_TABLE_PAGE_H
#define BS_TABLE_PAGE_H

#include "kernels/table_line.h"

/* Puts in a fingerprint that the page does not have, and moves others to their other lines if need
 * be. Says whether there was a way. If not, it changes nothing. */
bool bs_put_in_page(const struct bs_slot_geometry *geometry, uint64_t *page, unsigned home,
                    struct bs_slot slot);

/* Takes a fingerprint out, and says whether it was there. */
bool bs_take_from_page(const struct bs_slot_geometry *geometry, uint64_t *page, unsigned home,
                       struct bs_slot slot);

#endif
