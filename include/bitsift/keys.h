/* Adding, removing and looking up keys, and the allowlist.
 *
 * A key comes as bytes, as an integer, or as a hash that was made beforehand. An integer is the
 * same key as its decimal text, and is fastest in a set with BITSIFT_KEYS_INT.
 *
 * A batch gives the answers of the single calls made in order, several times faster. Each answer is
 * one byte, 0 or 1. An add that fails has dealt with the first `*done` keys of its batch, and no
 * others. It may be given NULL for `is_new`, and any call may be given NULL for `done`. */
#ifndef BITSIFT_KEYS_H
#define BITSIFT_KEYS_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "set.h"

typedef struct bitsift_key {
    const void *data;
    size_t size;
} bitsift_key;

typedef struct bitsift_hash {
    uint64_t low, high;
} bitsift_hash;

/* What a key is wanted for, as not every call takes the same keys. The numbers never change. */
typedef enum bitsift_key_use {
    BITSIFT_TO_ADD = 0,
    BITSIFT_TO_REMOVE = 1,
    BITSIFT_TO_ALLOW = 2,
    BITSIFT_TO_UNALLOW = 3,
    BITSIFT_TO_LOOK_UP = 4,
} bitsift_key_use;

/* ---- Adding ---- */

/* Adds a key, and takes it off the allowlist. BITSIFT_YES if the key is new, which means that a
 * lookup would have answered "no". BITSIFT_NO if the set had it, or took it for a key that it had.
 * A table then counts a further copy of the key, so that this add too can be undone by a removal.
 *
 * BITSIFT_ERROR_KEY if the key is not of the set's key kind, or has one of the flaws that
 * bitsift_key_flaw lists. BITSIFT_ERROR_RANGE for an integer that the set cannot hold.
 * BITSIFT_ERROR_FULL if a filter has no room for the key or its copy, and cannot grow.
 * BITSIFT_ERROR_TOO_LARGE if a bitmap would pass its max_bytes. BITSIFT_ERROR_NO_TIME is in
 * window.h. */
bitsift_status bitsift_add(bitsift_set *set, const void *key, size_t size);

/* As bitsift_add, for an integer. */
bitsift_status bitsift_add_int(bitsift_set *set, int64_t key);

/* As bitsift_add, for a hash from bitsift_hash_batch. */
bitsift_status bitsift_add_hash(bitsift_set *set, bitsift_hash hash);

/* As bitsift_add for each key. It returns BITSIFT_OK, and `is_new` gets the answers. */
bitsift_status bitsift_add_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                 uint8_t *is_new, size_t *done);

/* As bitsift_add_batch, for integers. */
bitsift_status bitsift_add_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                     uint8_t *is_new, size_t *done);

/* As bitsift_add_batch, for hashes from bitsift_hash_batch. */
bitsift_status bitsift_add_hash_batch(bitsift_set *set, const bitsift_hash *hashes, size_t count,
                                      uint8_t *is_new, size_t *done);

/* ---- Adding only what is new ----
 *
 * Each is as the call without "_if_new", but counts no further copy of a key that the set claims.
 * So a table does not grow with repeats. But a false positive is not added, and is lost when the
 * key that it was taken for is removed. On other structures there is no difference. */

bitsift_status bitsift_add_if_new(bitsift_set *set, const void *key, size_t size);

bitsift_status bitsift_add_if_new_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                        uint8_t *is_new, size_t *done);

bitsift_status bitsift_add_if_new_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                            uint8_t *is_new, size_t *done);

bitsift_status bitsift_add_if_new_hash_batch(bitsift_set *set, const bitsift_hash *hashes,
                                             size_t count, uint8_t *is_new, size_t *done);

/* ---- Removing ---- */

/* Takes a value out of a bitmap, or one copy of a key out of a table. BITSIFT_YES if there was one.
 * A key on the allowlist stays there. In a set of domains no parent is tried.
 *
 * A table finds every key that bitsift_add has added more often than it was removed, provided that
 * no key is removed more often than it was added. Such a removal takes another key's copy, with a
 * chance of at most the error rate.
 *
 * BITSIFT_ERROR_KEY and BITSIFT_ERROR_RANGE are as for bitsift_add, but see bitsift_key_flaw.
 * BITSIFT_ERROR_UNSUPPORTED for a structure without BITSIFT_REMOVES. */
bitsift_status bitsift_remove(bitsift_set *set, const void *key, size_t size);

/* As bitsift_remove, for an integer. */
bitsift_status bitsift_remove_int(bitsift_set *set, int64_t key);

/* As bitsift_remove for each key. It answers and fails as bitsift_add_batch does. */
bitsift_status bitsift_remove_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                    uint8_t *was_there, size_t *done);

/* As bitsift_remove_batch, for integers. */
bitsift_status bitsift_remove_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                        uint8_t *was_there, size_t *done);

/* `*copies` gets how many removals of this key would succeed. That is its adds less its removals,
 * and is too high with a chance of at most the error rate. It refuses a key that is not
 * of the set's key kind, and a structure without BITSIFT_COUNTS_COPIES. */
bitsift_status bitsift_count_copies(const bitsift_set *set, const void *key, size_t size,
                                    uint64_t *copies);

/* ---- Looking up ---- */

/* BITSIFT_YES if the key was added, or is a false positive. BITSIFT_NO if it was never added, has
 * expired, is on the allowlist, or is not of the set's key kind. It can fail only for want of
 * memory, or as the set's file does.
 *
 * A set of domains tries what follows the key's last '@', whatever comes before it. It also tries
 * each parent of that which is a valid name. A set of BITSIFT_KEYS_ACCESS tries those too, and the
 * other names that bitsift_cause lists. Both take a URL or "host:443" for its host. They and a set
 * of mail addresses take "Bob <bob@a.example>" or "mailto:bob@a.example" for the address. */
bitsift_status bitsift_may_contain(const bitsift_set *set, const void *key, size_t size);

/* As bitsift_may_contain, for an integer. */
bitsift_status bitsift_may_contain_int(const bitsift_set *set, int64_t key);

/* As bitsift_may_contain, for a hash from bitsift_hash_batch. It tries no parent domains. */
bitsift_status bitsift_may_contain_hash(const bitsift_set *set, bitsift_hash hash);

/* As bitsift_may_contain for each key. It returns BITSIFT_OK, and `found` gets the answers. After a
 * failure, none of them may be used. */
bitsift_status bitsift_may_contain_batch(const bitsift_set *set, const bitsift_key *keys,
                                         size_t count, uint8_t *found);

/* As bitsift_may_contain_batch, for integers. */
bitsift_status bitsift_may_contain_int_batch(const bitsift_set *set, const int64_t *keys,
                                             size_t count, uint8_t *found);

/* As bitsift_may_contain_batch, for hashes from bitsift_hash_batch. */
bitsift_status bitsift_may_contain_hash_batch(const bitsift_set *set, const bitsift_hash *hashes,
                                              size_t count, uint8_t *found);

/* What decided a lookup. The numbers never change. */
typedef enum bitsift_cause {
    BITSIFT_BY_NOTHING = 0,    /* no entry matches, so the answer is "no" */
    BITSIFT_BY_ALLOWLIST = 1,  /* the answer is "no" too */
    BITSIFT_BY_NAME = 2,       /* the key's own normal form */
    BITSIFT_BY_ADDRESS = 3,    /* the mail address without its +extension */
    BITSIFT_BY_DOMAIN = 4,     /* the mail address's domain */
    BITSIFT_BY_PARENT = 5,     /* a parent domain */
    BITSIFT_BY_USER = 6,       /* the mail address's user at any domain, as in "bob@" */
    BITSIFT_BY_NETWORK = 7,    /* a network that holds the IP address */
    BITSIFT_BY_SIMILARITY = 8, /* a similar text; the entry is empty */
    BITSIFT_BY_WORDS = 9,      /* the entry has the words that matched, with " | " at each gap */
} bitsift_cause;

/* The static word for a cause, such as "parent". It is NULL past the last. */
const char *bitsift_cause_name(unsigned cause);

/* As bitsift_may_contain, and also gives the cause and the entry that decided, in its normal form.
 * `entry` needs BITSIFT_NORMAL_FORM_ROOM(size) bytes, and gets no closing NUL. A filter does not
 * keep its keys, so the entry may be a false positive. */
bitsift_status bitsift_explain(const bitsift_set *set, const void *key, size_t size,
                               bitsift_cause *cause, void *entry, size_t *entry_size);

/* ---- Hashes ---- */

/* Hashes keys, up to the first that bitsift_add would refuse as BITSIFT_ERROR_KEY or
 * BITSIFT_ERROR_RANGE. `*done` gets the number hashed. The call is safe while another thread adds,
 * so that threads can share the hashing and take turns at the set. It also stops, with
 * BITSIFT_ERROR_UNSUPPORTED, at an entry for subdomains alone, which must be added as a key.
 *
 * The hashes serve any set with this one's structure, key kind, BITSIFT_KEY_FLAGS, funnel and
 * seed, as bitsift_describe gives them. A hash is matched against the allowlist by its 128 bits.
 *
 * A filter that has stages of both seed 0 and BITSIFT_AUTO_SEED needs the keys themselves, and
 * answers a hash with BITSIFT_ERROR_UNSUPPORTED. It gets such stages from a merge of the two, or by
 * growing to billions of keys. A filter with any other seed never has two. */
bitsift_status bitsift_hash_batch(const bitsift_set *set, const bitsift_key *keys, size_t count,
                                  bitsift_hash *hashes, size_t *done);

/* ---- The allowlist: exact keys that a filter answers "no" to, until they are added again ---- */

#define BITSIFT_MAX_ALLOWED_KEYS 2000000
#define BITSIFT_MAX_ALLOWED_BYTES (256 << 20) /* of all keys together */

/* Puts a key on the allowlist. BITSIFT_YES if it was not there before, or only as an exception.
 *
 * BITSIFT_ERROR_KEY and BITSIFT_ERROR_RANGE are as for bitsift_add, but see bitsift_key_flaw.
 * BITSIFT_ERROR_ALLOWLIST_FULL past either limit above. BITSIFT_ERROR_UNSUPPORTED for a structure
 * without a rate. */
bitsift_status bitsift_allow(bitsift_set *set, const void *key, size_t size);

/* Takes a key off the allowlist, without adding it. BITSIFT_YES if it was there. It fails as
 * bitsift_allow does. */
bitsift_status bitsift_unallow(bitsift_set *set, const void *key, size_t size);

/* Calls `visit` with each key on the allowlist, in its normal form and in the byte order of those.
 * A name that bitsift_allow takes only with a dot before it, such as ".com", has that dot. It stops
 * when `visit` returns other than BITSIFT_OK, and returns the same. `visit` must not use the set,
 * or keep the key's pointer. */
bitsift_status bitsift_list_allowed(const bitsift_set *set,
                                    bitsift_status (*visit)(void *context, bitsift_key key),
                                    void *context);

/* ---- Which keys a call takes. Any thread may make these calls. ---- */

/* Some keys have a normal form and can be looked up, but a change to the set would reach further
 * than they say. For such a key this gives a static English phrase with the cause and the way out.
 * For any other it gives NULL. These are the flaws, and the uses that refuse them:
 *
 *   a mail address in a set of domains                          every change
 *   a name of one label, such as "com", with no dot before it   all but BITSIFT_TO_UNALLOW
 *   part of an IP address in a set of domains                   all but BITSIFT_TO_UNALLOW
 *   bytes that are not UTF-8, with BITSIFT_IGNORE_CASE          BITSIFT_TO_ADD */
const char *bitsift_key_flaw(bitsift_key_kind kind, uint32_t flags, bitsift_key_use use,
                             const void *key, size_t size);

/* A static English phrase for a valid key that covers a whole top-level domain or every IP address,
 * and otherwise NULL. */
const char *bitsift_key_caution(bitsift_key_kind kind, const void *key, size_t size);

/* ---- Reading lists as the tool does. Any thread may make these calls. ---- */

/* Finds up to `capacity` lines that end in `terminator`, and returns how many. Each points into
 * `text`, and leaves its terminator out. Text after the last terminator is not a line. */
size_t bitsift_split_lines(const void *text, size_t size, char terminator, bitsift_key *lines,
                           size_t capacity);

/* Whether a list of this key kind skips the line, as blank or a comment. Such a line is not
 * a key. */
bool bitsift_is_blank_line(bitsift_key_kind kind, const void *line, size_t size);

#define BITSIFT_NORMAL_FORM_SLACK 256

/* Writes the key's normal form, which all spellings of one key share. `normal` needs room for
 * `size` plus BITSIFT_NORMAL_FORM_SLACK bytes, and gets no closing NUL.
 *
 * BITSIFT_ERROR_KEY if the key is not of the key kind. BITSIFT_ERROR_RANGE for an integer that
 * needs more than 64 bits. BITSIFT_ERROR_ARGUMENT for an unknown key kind. */
bitsift_status bitsift_normalise(bitsift_key_kind kind, const void *key, size_t size, void *normal,
                                 size_t *normal_size);

#define BITSIFT_NORMAL_FORM_ROOM(size) (2 * (size) + BITSIFT_NORMAL_FORM_SLACK)

/* The same for a set that has these flags, of which only BITSIFT_KEY_FLAGS matter. `normal` needs
 * BITSIFT_NORMAL_FORM_ROOM(size) bytes, as some letters are longer in lower case. */
bitsift_status bitsift_normalise_with_flags(bitsift_key_kind kind, uint32_t flags, const void *key,
                                            size_t size, void *normal, size_t *normal_size);

#endif
