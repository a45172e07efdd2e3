#include "set/set.h"

bitsift_status bitsift_sample(const bitsift_set *set, double *fill, double *error_rate) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK && set->structure->sample)
        status = set->structure->sample(set->contents, fill, error_rate);
    else if (status == BITSIFT_OK)
        set->structure->measure(set->contents, fill, error_rate);
    if (status >= 0 && bs_compares_texts(&set->options))
        *error_rate = bs_rate_of_texts(&set->comparison, *error_rate);
    return bs_end(&access, status);
}
