/* Whether a set's maker chose its error rate. This is the rule behind bitsift_info's unchosen_rate,
 * which every front end goes by. */
#ifndef BS_CHOSEN_RATE_H
#define BS_CHOSEN_RATE_H

#include "bitsift.h"

/* BS_CHOSEN_RATE or BITSIFT_PRESET_RATE, for a new set's options before they are solved. */
uint32_t bs_origin_of_new_rate(const bitsift_options *options);
/* The same for a saved set's. It may give neither if the rate is not above the default. */
uint32_t bs_origin_of_saved_rate(const bitsift_options *options);

/* What a file keeps of those. It is neither at a rate where they make no difference. */
uint16_t bs_rate_origin_to_save(const bitsift_options *options);

/* What unchosen_rate is for a set with this rate, if nobody chose it. */
double bs_rate_to_accept(double rate);

#endif
