/* Rules that turn others off, as AdBlock's $badfilter does. A filter cannot take a key out again,
 * and the allowlist would also undo every other rule for the name. So a rule that can be cancelled
 * waits until all have been read. */
#include "keys/rules/rules.h"

#include "base/memory.h"

#include <stdlib.h>

bool bitsift_must_hold_rule(const bitsift_rule *rule) {
    return rule->effect == BITSIFT_RULE_ALLOWS || rule->spelling;
}

static bool cancels(const bitsift_rule *rule) {
    return rule->spelling &&
           (rule->effect == BITSIFT_RULE_CANCELS || rule->effect == BITSIFT_RULE_LEFT_OUT);
}

static int compare_rules(const void *left, const void *right) {
    const bitsift_rule *a = left, *b = right;
    if (a->spelling != b->spelling)
        return a->spelling - b->spelling;
    if (a->unread.size != b->unread.size)
        return a->unread.size < b->unread.size ? -1 : 1;
    int order = 0;
    for (size_t i = 0; i < a->unread.size && !order; i++)
        order = bs_to_lower(((const char *)a->unread.data)[i]) -
                bs_to_lower(((const char *)b->unread.data)[i]);
    return order;
}

bitsift_status bitsift_cancel_rules(bitsift_rule *rules, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += cancels(&rules[i]);
    if (found == 0)
        return BITSIFT_OK;
    bitsift_rule *sorted = bs_allocate(&bs_default_allocator, found * sizeof *sorted);
    if (!sorted)
        return BITSIFT_ERROR_MEMORY;
    for (size_t i = 0, at = 0; i < count; i++)
        if (cancels(&rules[i]))
            sorted[at++] = rules[i];
    qsort(sorted, found, sizeof *sorted, compare_rules);
    for (size_t i = 0; i < count; i++)
        if (!cancels(&rules[i]) && bsearch(&rules[i], sorted, found, sizeof *sorted, compare_rules))
            rules[i].effect = BITSIFT_RULE_EMPTY;
    bs_release(&bs_default_allocator, sorted);
    return BITSIFT_OK;
}
