/* The library's calls that only bitsift's own front ends need. This header is not installed, and
 * the shared library does not export them. The rules in bitsift.h hold for them. */
#ifndef BITSIFT_FRONT_ENDS_H
#define BITSIFT_FRONT_ENDS_H

#include "bitsift.h"

/* What messages call a structure, which must exist. */
typedef struct {
    const char *noun;  /* as in "a filter of 64 bytes" */
    const char *trait; /* as in "the set has a window" */
    const char *title;
} bitsift_words;

const bitsift_words *bitsift_words_for(bitsift_structure structure);

/* ---- Other programs' formats ---- */

enum bitsift_format_number {
    BITSIFT_GUAVA_FORMAT,
    BITSIFT_BITSET_FORMAT,
    BITSIFT_ROARING_FORMAT,
    BITSIFT_ROARING64_FORMAT,
    BITSIFT_REDIS_BITMAP_FORMAT,
    BITSIFT_REDISBLOOM_FORMAT, /* last, as it is the one that cannot be written */
    BITSIFT_FORMAT_COUNT,
};

typedef bitsift_status bitsift_exporter(const bitsift_set *set, const bitsift_stream *stream);

typedef struct {
    const char *name, *noun;
    __typeof__(bitsift_load) *read;
    bitsift_exporter *write;
    unsigned value_bits; /* 0 unless it holds a bitmap */
} bitsift_format;

extern const bitsift_format bitsift_formats[BITSIFT_FORMAT_COUNT];

/* What keeps a set from being written in a format that has a `write`: "structure", "range",
 * "stages", "allowed", "keys" or "ignore_case". NULL if nothing does. */
const char *bitsift_export_obstacle(const bitsift_set *set, const bitsift_format *format);

/* ---- A saved set and its user's options ---- */

/* For the options whose zero is also a value that a user can ask for. */
enum bitsift_ask {
    BITSIFT_ASKS_STRUCTURE = 1 << 0,
    BITSIFT_ASKS_KEYS = 1 << 1,
    BITSIFT_ASKS_SEED = 1 << 2,
    BITSIFT_ASKS_RANDOM_SEED = 1 << 3, /* any seed but 0 and BITSIFT_AUTO_SEED will do */
};

/* A saved set keeps its own options, whatever it is opened with. This gives the static name of an
 * option that the set contradicts, such as "capacity", or NULL if the set suits them all. An option
 * that is zero is not asked for. The structure, the key kind and the seed are only if `asks` says
 * so. Rates agree to four digits, or to three below 1e-4, or if bitsift_accepts_rate. */
const char *bitsift_find_contradiction(const bitsift_options *options, uint32_t asks,
                                       const bitsift_info *saved);

/* Whether the set has an unchosen_rate, and a user who gives this rate accepts that. */
bool bitsift_accepts_rate(double error_rate, const bitsift_info *saved);

/* Reads and checks whatever of the set is still only in its file. */
bitsift_status bitsift_read_all(const bitsift_set *set);

/* Whether the set is a writer with changes since its last commit. */
bool bitsift_has_uncommitted(const bitsift_set *set);

/* ---- Keys and blocklists ---- */

/* Goes through the keys, up to the first that the calls for this use refuse, and returns their
 * error. `*done` gets the number before it. Only the set's options matter.
 *
 * A lookup refuses nothing. For BITSIFT_TO_LOOK_UP the call stops, with BITSIFT_ERROR_KEY, at text
 * that is no key, such as "Bob,bob@a.example", so that a program can tell that from a key that is
 * absent. An integer of any size is a key, and so is a sender's address that is merely odd. */
bitsift_status bitsift_vet_batch(const bitsift_set *set, bitsift_key_use use,
                                 const bitsift_key *keys, size_t count, size_t *done);

/* As bitsift_normalise_with_flags, but it also refuses a key that has a flaw for this use. For
 * BITSIFT_TO_LOOK_UP it gives the first name that a lookup tries, such as the host of a URL. */
bitsift_status bitsift_normalise_for(bitsift_key_use use, bitsift_key_kind kind, uint32_t flags,
                                     const void *key, size_t size, void *normal,
                                     size_t *normal_size);

/* For a program that only asks whether it has met a name before. If the key has one of the first
 * three flaws of bitsift_key_flaw, this gives one with the same normal form that bitsift_add takes.
 * That lies in `room`, which needs BITSIFT_NAME_ROOM bytes. Any other key comes back as it is. */
bitsift_key bitsift_spell_out_name(bitsift_key_kind kind, bitsift_key key, char *room);

#define BITSIFT_MOST_BYTES_OF_A_UNIT 3

/* Writes the key that a Java string stands for, and returns its size. That is its UTF-8, with half
 * of a surrogate pair written as if it were a character, as the tool does for JSON. Java's own
 * encoder would give '?' for that, and so make one key of two strings. */
size_t bitsift_key_of_utf16(const uint16_t *units, size_t count, char *key);

/* As bitsift_allow, for a blocklist's own exception. It acts as any allowed key does. But it
 * belongs to its list, so a set that is rebuilt from newer lists should not keep it. */
bitsift_status bitsift_allow_exception(bitsift_set *set, const void *key, size_t size);

/* As bitsift_list_allowed, without the keys that only bitsift_allow_exception put there. */
bitsift_status bitsift_list_allowed_by_user(const bitsift_set *set,
                                            bitsift_status (*visit)(void *context, bitsift_key key),
                                            void *context);

/* Leaves the reader as if it had read these lines, which each end in `terminator`. It is far
 * quicker than reading them, so that threads can then share the reading. */
void bitsift_skip_rules(bitsift_rule_reader *reader, const void *text, size_t size,
                        char terminator);

/* Whether a line that is a valid key is now sure to be no more than that, unless it is indented. */
bool bitsift_takes_plain_keys(const bitsift_rule_reader *reader);

/* ---- Files that are made from others ---- */

/* As bitsift_export_file or, if `exporter` is NULL, as bitsift_save_file, for a set that was made
 * from the regular files at `sources`. Unless it replaces a file, the new one has the permissions
 * of the first of those. Either way, whoever may not read them all has no access to it at any
 * moment. */
bitsift_status bitsift_derive_file(const bitsift_set *set, const char *path, uint32_t flags,
                                   bitsift_exporter *exporter, const char *const *sources,
                                   size_t source_count);

/* As bitsift_derive_file with BITSIFT_REPLACE, for the file that `writer` has open for writing. The
 * lock is not let go in between, so what the caller has read from `writer` is the old file's last
 * state. `sources` may be NULL. The call frees `writer`, even if it fails, and does not commit it.
 */
bitsift_status bitsift_replace_file(bitsift_set *writer, const bitsift_set *set,
                                    const char *const *sources, size_t source_count);

/* The same rule on access, for a file that the caller writes. It should be private until this call.
 */
bitsift_status bitsift_copy_permissions(const char *source, int fd);

/* ---- Guards ---- */

/* As bitsift_guard_begin, where the set's key is derived from the one that the database is asked
 * for, as by changing its case. A miss is remembered for that spelling alone, and bitsift_guard_end
 * takes it in place of the key. Without a spelling, nothing is remembered and no query is shared.
 */
bitsift_status bitsift_guard_begin_as(bitsift_guard *guard, const void *key, size_t size,
                                      const bitsift_key *spelling, bitsift_guard_ticket *ticket);

/* Calls `visit` with the keys of each recent insert, for a program that logs what a draft gets. It
 * stops at an error, and returns that. `visit` must not call the guard. */
bitsift_status bitsift_guard_list_inserts(
    bitsift_guard *guard,
    bitsift_status (*visit)(void *context, const bitsift_key *keys, size_t count), void *context);

/* ---- A server ---- */

/* As bitsift_measure in bounded time, for a set that is in memory. Of a Bloom filter it reads about
 * 4 MiB at most. BITSIFT_YES if that was only a sample, so that the results are estimates. */
bitsift_status bitsift_sample(const bitsift_set *set, double *fill, double *error_rate);

/* While the limit is waived, no call on the bitmap is refused for max_bytes. Equal bitmaps can
 * differ in memory, so a replica needs this to repeat all that its primary has done. */
void bitsift_bitmap_waive_limit(bitsift_bitmap *bitmap, bool is_waived);

/* Makes the set grow and merge from now on as an earlier release did, faults included, and take
 * keys whatever their flaws. Give its format version, which is 2 for 0.1 and 3 for 0.2, or 0 for
 * today's rules. Any other is BITSIFT_ERROR_ARGUMENT. As the option imitated_version, it also makes
 * the first stage that way. It is not saved.
 *
 * It serves to replay a log of the keys that one of those releases called new. Such a log leaves
 * out the false positives, so the replay needs the same ones again. */
bitsift_status bitsift_imitate(bitsift_set *set, uint64_t format_version);

#endif
