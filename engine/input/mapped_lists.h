/* The lists that a run has mapped. Exact dedup reads a key in its list again at each comparison, so
 * such a list must stay as it is until the run ends, and not only until it has been read. */
#ifndef INPUT_MAPPED_LISTS_H
#define INPUT_MAPPED_LISTS_H

#include "input/mapping.h"

/* A chain, from the newest list. It starts as NULL. */
struct mapped_list;

/* Shares the mapping, unless it is the newest already. The name must outlive the chain. */
void note_mapped_list(struct mapped_list **newest, struct mapping *mapping, const char *name);
/* Dies if one has been written anew. */
void check_mapped_lists(const struct mapped_list *newest);
void forget_mapped_lists(struct mapped_list **newest);

#endif
