/* The '#' in a list of senders, which starts a comment but may also be part of an address. A lookup
 * in a set of domains makes what it can of any key, so it must not be given a comment. */
#ifndef COMMENTS_H
#define COMMENTS_H

#include "bitsift.h"

/* Whether a line that starts as a comment is also one word with an '@', as #bob@spam.example is. */
bool is_comment_or_address(bitsift_key line);

/* Cuts a comment off if what stands before it is a domain or an address. */
bitsift_key without_comment(bitsift_key line);

#endif
