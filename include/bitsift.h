/* bitsift: "have I seen this before?" for billions of keys in little memory.
 *
 * A bitsift_set holds keys in one of several structures. A filter takes any key in a few
 * bytes. It never answers "no" for a key that was added, and answers "yes" for any other at an
 * error rate that you choose. Of the filters, a table can also remove keys, and a Bloom filter
 * cannot. A filter with a window forgets old keys. A bitmap takes only integers, and is exact. The
 * same calls serve all of them, in memory or in a file.
 *
 * Include this header alone. Its parts, listed below, give each call's contract. These rules hold
 * for every call that does not say otherwise.
 *
 * Failure. A call that can fail returns a negative bitsift_status, and changes nothing. An error is
 * true in an `if`, so compare a result with BITSIFT_YES, BITSIFT_NO or zero. Any call that
 * allocates can give BITSIFT_ERROR_MEMORY, and any call that changes a set BITSIFT_ERROR_READ_ONLY.
 * A call that makes something gives NULL for it when it fails. The library never prints, exits,
 * reads a clock, starts a thread or handles a signal.
 *
 * Memory. The library keeps no pointer to a key, a path, a buffer or options after a call returns.
 *
 * Threads. Calls that take a const set may run at the same time. Any other call needs the set to
 * itself, unless the set has BITSIFT_THREAD_SAFE.
 *
 * Fork. A child may use its copy of a set. The file's lock stays with the process that opened it,
 * and only that process can commit. If another thread was changing a set at the moment of the fork,
 * the child's copy is half changed, and the child must not use it. The library guards against that
 * mistake in a set that has BITSIFT_THREAD_SAFE, a guard or a relay. The child's calls then give
 * BITSIFT_ERROR_FORKED, and bitsift_describe shows no stages.
 *
 * Crashes. A kill, a power cut or a full disk costs the changes since the last finished
 * bitsift_commit, and nothing else. Damage to a file is reported, and never answered from. */
#ifndef BITSIFT_H
#define BITSIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BITSIFT_VERSION "0.3.0"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* clang-format off */
#include "bitsift/status.h"     /* results, and facts about the library and the machine */
#include "bitsift/options.h"    /* what a set is made with, and what can be told of it */
#include "bitsift/set.h"        /* making, copying, merging and freeing a set */
#include "bitsift/keys.h"       /* adding, removing and looking up keys, and the allowlist */
#include "bitsift/window.h"     /* a filter that forgets keys by their age */
#include "bitsift/similar.h"    /* near copies, repeated paragraphs and runs of words */
#include "bitsift/rules.h"      /* hosts files, AdBlock lists and other blocklists */
#include "bitsift/notes.h"      /* small texts that are saved with a set */
#include "bitsift/storage.h"    /* files, streams and memory */
#include "bitsift/relay.h"      /* several threads that add one ordered stream */
#include "bitsift/guard.h"      /* a guard in front of a database */
#include "bitsift/java.h"       /* Guava's and BitSet's formats */
#include "bitsift/roaring.h"    /* Roaring's formats, and Redis's bitmaps */
#include "bitsift/redisbloom.h" /* RedisBloom's dumps */
#include "bitsift/bitmap.h"     /* all of java.util.BitSet, with 64-bit indexes */
#include "bitsift/fields.h"     /* options and info by name, for front ends and bindings */
/* clang-format on */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
