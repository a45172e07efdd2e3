/* bitsift: "have I seen this before?" for billions of keys in little memory.
 *
 * A bitsift_set is a Bloom filter (never a false "no", a false "yes" at a chosen rate) or an exact
 * bitmap of integers. The same calls serve both, in memory or in a file.
 *
 * Failure: a call that can fail returns a negative bitsift_status and, unless it says otherwise,
 * changes nothing. The library never prints, exits, starts a thread or handles a signal.
 *
 * Threads: calls that take a const set may run at the same time. Any other call needs the set to
 * itself, unless the set has BITSIFT_THREAD_SAFE.
 *
 * Fork: a child may use its copy of a set, but only the process that opened a file can commit to
 * it or holds its lock. A set that another thread was changing at the fork is lost to the child.
 * If it has BITSIFT_THREAD_SAFE, a guard or a relay, calls on it there give BITSIFT_ERROR_FORKED,
 * and bitsift_describe shows it with no stages.
 *
 * Crashes: a kill, a power cut or a full disk costs the changes since the last finished
 * bitsift_commit and nothing else. Damage to a file is reported, never answered from. */
#ifndef BITSIFT_H
#define BITSIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define BITSIFT_VERSION "0.2.0"

/* ---- Results ---- */

/* These numbers never change. */
typedef enum bitsift_status {
    BITSIFT_YES = 1,
    BITSIFT_NO = 0,
    BITSIFT_OK = 0,
    BITSIFT_ERROR_ARGUMENT = -1,       /* a value out of range, or options that conflict */
    BITSIFT_ERROR_MEMORY = -2,         /* the allocator refused */
    BITSIFT_ERROR_TOO_LARGE = -3,      /* it would pass max_bytes or BITSIFT_MAX_BYTES */
    BITSIFT_ERROR_FULL = -4,           /* one more key would break the promised rate */
    BITSIFT_ERROR_KEY = -5,            /* the key is not of the set's kind */
    BITSIFT_ERROR_RANGE = -6,          /* an integer that this set cannot hold */
    BITSIFT_ERROR_MISMATCH = -7,       /* two sets that cannot be merged */
    BITSIFT_ERROR_UNSUPPORTED = -8,    /* this kind of set cannot do that */
    BITSIFT_ERROR_ALLOWLIST_FULL = -9, /* see BITSIFT_MAX_ALLOWED_KEYS */
    BITSIFT_ERROR_IO = -10,            /* errno has the cause */
    BITSIFT_ERROR_FORMAT = -11,        /* not a file of the expected format */
    BITSIFT_ERROR_NEWER = -12,         /* written by a later bitsift */
    BITSIFT_ERROR_DAMAGED = -13,       /* changed or cut short since it was written */
    BITSIFT_ERROR_EXISTS = -14,        /* the path is taken; see BITSIFT_REPLACE */
    BITSIFT_ERROR_LOCKED = -15,        /* another writer has the file; see BITSIFT_NO_WAIT */
    BITSIFT_ERROR_READ_ONLY = -16,     /* opened without BITSIFT_WRITE */
    BITSIFT_ERROR_FORKED = -17, /* the set belongs to the process that this was forked from */
} bitsift_status;

/* A static English phrase. */
const char *bitsift_status_text(bitsift_status status);

/* The version of the library in use, which may be later than BITSIFT_VERSION. */
const char *bitsift_version(void);

/* "portable", "avx2", "avx512" or "neon": the best that the CPU has, unless the environment
 * variable BITSIFT_KERNEL names another that it has. All give the same bits. */
const char *bitsift_kernel_name(void);

/* The bytes of memory and the cores that this process may use: the machine's, or fewer where its
 * control group, as in a container, sets a limit. The memory is looked up only once. */
uint64_t bitsift_usable_memory(void);
unsigned bitsift_usable_cores(void);

/* ---- Options ---- */

#define BITSIFT_DEFAULT_ERROR_RATE 1e-9
#define BITSIFT_MIN_ERROR_RATE 1e-24
#define BITSIFT_MAX_BYTES (UINT64_C(1) << 46)
#define BITSIFT_MAX_HASHES 255

/* Seed 0 picks a fast hash that cannot keep every rate. So a new blocked filter gets this seed in
 * place of 0, and with it XXH3-128, if its rate is below 1e-9 or its capacity is above its rate
 * times 2^57. A filter of integers never does. Sets with these two seeds still merge.
 * docs/sizing.md has the reason. */
#define BITSIFT_AUTO_SEED UINT64_C(0x62697473696674)

typedef enum bitsift_structure {
    BITSIFT_BLOCKED = 0, /* the fast Bloom filter: a key touches a few cache lines */
    BITSIFT_CLASSIC = 1, /* the textbook Bloom filter, bit for bit Guava's; never grows */
    BITSIFT_BITMAP = 2,  /* exact, for integers from 0 to BITSIFT_BITMAP_MAX */
} bitsift_structure;

/* Which byte strings count as the same key. docs/keys.md has the rules. */
typedef enum bitsift_key_kind {
    BITSIFT_KEYS_TEXT = 0,
    BITSIFT_KEYS_URL = 1,
    BITSIFT_KEYS_DOMAIN = 2, /* a lookup also tries the parent domains */
    BITSIFT_KEYS_EMAIL = 3,
    BITSIFT_KEYS_INT = 4,
} bitsift_key_kind;

/* How the classic layout turns a key into the bytes that Guava hashes. */
typedef enum bitsift_funnel {
    BITSIFT_FUNNEL_AUTO = 0,  /* LONG for BITSIFT_KEYS_INT, otherwise UTF8 */
    BITSIFT_FUNNEL_UTF8 = 1,  /* stringFunnel(UTF_8) */
    BITSIFT_FUNNEL_BYTES = 2, /* byteArrayFunnel() */
    BITSIFT_FUNNEL_CHARS = 3, /* unencodedCharsFunnel(); keys are still given as UTF-8 */
    BITSIFT_FUNNEL_INT = 4,   /* integerFunnel(); implies BITSIFT_KEYS_INT */
    BITSIFT_FUNNEL_LONG = 5,  /* longFunnel(); implies BITSIFT_KEYS_INT */
} bitsift_funnel;

/* The word for a value of each of those enums, such as "blocked", "url" or "utf8". NULL past the
 * last value, so that counting up from 0 lists them all. */
const char *bitsift_structure_name(unsigned structure);
const char *bitsift_key_kind_name(unsigned kind);
const char *bitsift_funnel_name(unsigned funnel);

enum bitsift_flags {
    /* Saved with the set. */
    BITSIFT_NO_GROW = 1 << 0,        /* at capacity, fail with BITSIFT_ERROR_FULL */
    BITSIFT_CAPACITY_GUESS = 1 << 1, /* growth is likely: keep most of the error budget for it */
    /* For this handle. */
    BITSIFT_OVERFILL = 1 << 8,    /* when full, go on adding and let the rate rise */
    BITSIFT_THREAD_SAFE = 1 << 9, /* of several threads that add one key, one is told "new" */
    /* Never take BITSIFT_AUTO_SEED, so that its hashes serve all sets of seed 0. A
     * program compiled against the header of 0.1 gets this unasked. */
    BITSIFT_KEEP_SEED = 1 << 10,
    /* For files. */
    BITSIFT_WRITE = 1 << 16,   /* take the writer's lock and allow changes */
    BITSIFT_CREATE = 1 << 17,  /* as BITSIFT_WRITE, and make the set if the path is free */
    BITSIFT_SHARED = 1 << 18,  /* read from a mapping, so that processes share one copy */
    BITSIFT_NO_WAIT = 1 << 19, /* fail with BITSIFT_ERROR_LOCKED rather than wait for a writer */
    BITSIFT_REPLACE = 1 << 20, /* bitsift_save_file may replace what is at the path */
};

typedef struct bitsift_allocator {
    void *(*allocate_zeroed)(void *context, size_t size); /* aligned as by malloc, or NULL */
    void (*release)(void *context, void *memory);
    void *context;
} bitsift_allocator;

/* Start from BITSIFT_OPTIONS_INIT. Zero means the default in every field, and so does a NULL
 * pointer to options. Any two of capacity, error_rate and max_bytes decide the third. */
typedef struct bitsift_options {
    size_t struct_size;
    bitsift_structure structure;
    bitsift_key_kind keys;
    uint64_t capacity;  /* expected distinct keys; by default a small guess that grows */
    double error_rate;  /* over all stages; below 1 */
    uint64_t max_bytes; /* a hard cap; for a bitmap, by default half of bitsift_usable_memory */
    uint64_t seed;      /* blocked only; see BITSIFT_AUTO_SEED */
    uint32_t flags;
    uint32_t growth; /* a stage's capacity over the last one's; docs/sizing.md has the default */
    uint64_t bits;   /* classic only, with hashes; rounded up to a multiple of 64 */
    uint32_t hashes;
    bitsift_funnel funnel;              /* classic only */
    const bitsift_allocator *allocator; /* copied; the default one asks for huge pages */
    uint64_t imitated_version;          /* see bitsift_imitate */
} bitsift_options;

/* clang-format off */
#ifdef __cplusplus
#define BITSIFT_OPTIONS_INIT [] { bitsift_options o{}; o.struct_size = sizeof o; return o; }()
#define BITSIFT_INFO_INIT [] { bitsift_info i{}; i.struct_size = sizeof i; return i; }()
#else
#define BITSIFT_OPTIONS_INIT {.struct_size = sizeof(bitsift_options)}
#define BITSIFT_INFO_INIT {.struct_size = sizeof(bitsift_info)}
#endif
/* clang-format on */

/* Start from BITSIFT_INFO_INIT. Fields that do not apply to the structure are zero. */
typedef struct bitsift_info {
    size_t struct_size;
    bitsift_structure structure;
    bitsift_key_kind keys;
    uint64_t count;            /* adds that set a bit, unless is_count_estimated */
    uint64_t capacity;         /* of all stages so far */
    uint64_t initial_capacity; /* as created */
    double error_rate;         /* the promise */
    uint64_t bytes;            /* of the bits */
    uint64_t max_bytes;
    uint64_t seed;
    uint64_t allowed; /* keys on the allowlist */
    uint32_t flags;   /* those saved with the set */
    uint32_t growth;
    uint32_t stages;
    uint32_t lines;  /* cache lines that a key touches in the newest stage */
    uint32_t hashes; /* bits that it sets there */
    bitsift_funnel funnel;
    bool is_overfilled;      /* the promise no longer holds; see BITSIFT_OVERFILL */
    double expected_drops;   /* bitsift_plan only: distinct keys called "seen" while filling up */
    uint32_t old_stages;     /* those that 0.1 made; see docs/upgrading.md */
    bool is_count_estimated; /* after a filter's merge or import */
} bitsift_info;

/* Describes the filter that bitsift_create would make. A pure function: allocates nothing. */
bitsift_status bitsift_plan(const bitsift_options *options, bitsift_info *info);

/* ---- Sets ---- */

typedef struct bitsift_set bitsift_set;

bitsift_status bitsift_create(const bitsift_options *options, bitsift_set **set);

/* Takes NULL too. Releases the file, if any, and drops changes that were not committed. */
void bitsift_free(bitsift_set *set);

/* The copy is writable, in memory only, and has the same allocator. */
bitsift_status bitsift_copy(const bitsift_set *set, bitsift_set **copy);

/* Back to the first stage, with no keys and no allowlist. */
bitsift_status bitsift_clear(bitsift_set *set);

/* Makes `set` the union of both. They must agree in structure, key kind and seed. Stages planned
 * alike share their bits while the keys fit; otherwise `set` takes the other's stages as its own.
 * BITSIFT_ERROR_FULL if neither keeps the rate. An allowlist entry stays only if neither set
 * answers yes to it. */
bitsift_status bitsift_merge(bitsift_set *set, const bitsift_set *other);

/* After bitsift_merge has returned BITSIFT_ERROR_MISMATCH or BITSIFT_ERROR_FULL: a static English
 * phrase for the difference or the limit that stood in its way, and the way round it. NULL if there
 * is none. */
const char *bitsift_merge_obstacle(const bitsift_set *set, const bitsift_set *other);

/* With 2, the format version of release 0.1, the set grows and merges from now on as it would have
 * there, faults included; with 0, as today. As an option it also makes the first stage that way. It
 * is not saved. It serves to replay an older release's log of new keys, which leaves out the false
 * positives and so needs the same ones again. */
bitsift_status bitsift_imitate(bitsift_set *set, uint64_t format_version);

void bitsift_describe(const bitsift_set *set, bitsift_info *info);

/* Reads every bit, for the share of them that are set and the exact chance that a key never added
 * is answered yes. For the classic layout that is Guava's expectedFpp. */
bitsift_status bitsift_measure(const bitsift_set *set, double *fill, double *error_rate);

/* ---- Keys ----
 *
 * A key comes as bytes, as an integer, or as a hash made beforehand. An integer is the same key as
 * its decimal text, and is fastest with BITSIFT_KEYS_INT.
 *
 * An add returns BITSIFT_YES if the key is new and BITSIFT_NO if the set already claimed it. A
 * lookup returns BITSIFT_NO for a key that is not of the set's kind. In a set of domains, though,
 * it tries what follows the last '@' whatever comes before, and each parent that is a valid name.
 *
 * A batch gives the answers of the single calls made in order, several times faster, as one byte
 * (0 or 1) for each key. A batch that fails has dealt with the first `*done` keys and no others.
 * An add may pass NULL for `is_new`, and any call for `done`. */

typedef struct bitsift_key {
    const void *data;
    size_t size;
} bitsift_key;

typedef struct bitsift_hash {
    uint64_t low, high;
} bitsift_hash;

bitsift_status bitsift_add(bitsift_set *set, const void *key, size_t size);
bitsift_status bitsift_add_int(bitsift_set *set, int64_t key);
bitsift_status bitsift_add_hash(bitsift_set *set, bitsift_hash hash);

bitsift_status bitsift_may_contain(const bitsift_set *set, const void *key, size_t size);
bitsift_status bitsift_may_contain_int(const bitsift_set *set, int64_t key);
bitsift_status bitsift_may_contain_hash(const bitsift_set *set, bitsift_hash hash);

bitsift_status bitsift_add_batch(bitsift_set *set, const bitsift_key *keys, size_t count,
                                 uint8_t *is_new, size_t *done);
bitsift_status bitsift_add_int_batch(bitsift_set *set, const int64_t *keys, size_t count,
                                     uint8_t *is_new, size_t *done);
bitsift_status bitsift_add_hash_batch(bitsift_set *set, const bitsift_hash *hashes, size_t count,
                                      uint8_t *is_new, size_t *done);

bitsift_status bitsift_may_contain_batch(const bitsift_set *set, const bitsift_key *keys,
                                         size_t count, uint8_t *found);
bitsift_status bitsift_may_contain_int_batch(const bitsift_set *set, const int64_t *keys,
                                             size_t count, uint8_t *found);
bitsift_status bitsift_may_contain_hash_batch(const bitsift_set *set, const bitsift_hash *hashes,
                                              size_t count, uint8_t *found);

/* Hashes keys for any set with this one's structure, key kind, funnel and seed, as bitsift_describe
 * gives them. Safe while another thread adds, so that threads can share the hashing and take turns
 * at the set. A hash stands for one name: its lookup tries no parent domains, and meets the
 * allowlist by its 128 bits.
 *
 * A filter that has stages of both seed 0 and BITSIFT_AUTO_SEED needs the keys themselves, and
 * answers a hash with BITSIFT_ERROR_UNSUPPORTED. It gets them from a merge of the two, or by
 * growing to billions of keys. With BITSIFT_KEEP_SEED it does not grow that way. */
bitsift_status bitsift_hash_batch(const bitsift_set *set, const bitsift_key *keys, size_t count,
                                  bitsift_hash *hashes, size_t *done);

/* Finds up to `capacity` lines that end in `terminator` and returns how many. Each points into
 * `text` and leaves its terminator out. */
size_t bitsift_split_lines(const void *text, size_t size, char terminator, bitsift_key *lines,
                           size_t capacity);

/* Whether a list of this kind skips the line, as blank or a comment. Such a line is not a key. */
bool bitsift_is_blank_line(bitsift_key_kind kind, const void *line, size_t size);

/* A static English phrase if adding or allowing this key is unlikely to do what was meant, such as
 * "stands for its whole domain" for a mail address in a set of domains; otherwise NULL. */
const char *bitsift_key_caution(bitsift_key_kind kind, const void *key, size_t size);

/* Writes the one form that stands for a key of this kind. `normal` needs room for `size` plus
 * BITSIFT_NORMAL_FORM_SLACK bytes. */
#define BITSIFT_NORMAL_FORM_SLACK 256
bitsift_status bitsift_normalise(bitsift_key_kind kind, const void *key, size_t size, void *normal,
                                 size_t *normal_size);

/* ---- A relay: several threads add one ordered stream of batches ----
 *
 * The batches follow each other through the filter a part apart, so their cache misses overlap, and
 * still get the answers and leave the bits of bitsift_add_hash_batch calls made in order. */

typedef struct bitsift_relay bitsift_relay;

/* The set must outlive the relay. Until every bitsift_relay_add has returned, which they may do in
 * any order, the only other call allowed on the set is bitsift_hash_batch. */
bitsift_status bitsift_relay_create(bitsift_set *set, bitsift_relay **relay);
void bitsift_relay_free(bitsift_relay *relay);

/* As bitsift_add_hash_batch, but needs `is_new` and may overwrite `hashes`. The next call may start
 * once this one has returned or has called `hand_over`, which must only signal another thread and
 * return. It is called at most once, and only for a batch that will succeed. Batches overlap only
 * in a loaded, blocked filter with room for them, no allowlist and no BITSIFT_THREAD_SAFE. */
bitsift_status bitsift_relay_add(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                 uint8_t *is_new, size_t *done, void (*hand_over)(void *context),
                                 void *context);

/* ---- The allowlist: exact keys that a filter answers "no" to, until they are added again ---- */

#define BITSIFT_MAX_ALLOWED_KEYS 2000000
#define BITSIFT_MAX_ALLOWED_BYTES (256 << 20) /* of all keys together */

/* Each returns BITSIFT_YES if it changed the list. */
bitsift_status bitsift_allow(bitsift_set *set, const void *key, size_t size);
bitsift_status bitsift_unallow(bitsift_set *set, const void *key, size_t size);

/* Calls `visit` with each key in its normal form, in byte order, until that returns other than
 * BITSIFT_OK, and returns the same. `visit` must not use the set. */
bitsift_status bitsift_list_allowed(const bitsift_set *set,
                                    bitsift_status (*visit)(void *context, bitsift_key key),
                                    void *context);

/* ---- Files ----
 *
 * Calls that read a set take only the handle's flags, the file flags, the allocator and max_bytes
 * (as a limit on what they will load) from their options: the rest is in the file. */

/* A large filter is read and checked piece by piece as keys need it, so any later call can report
 * BITSIFT_ERROR_DAMAGED. Readers take no lock. The library never changes committed bytes, but if
 * another program truncates a file opened with BITSIFT_SHARED, the reader gets SIGBUS. */
bitsift_status bitsift_open(const char *path, const bitsift_options *options, bitsift_set **set);

/* Makes all changes durable, in one atomic step. After a failure the file holds this commit or the
 * one before, the set keeps its changes, and the call can be repeated. A large commit renames a new
 * file over the old one, which fails with EBUSY if the file alone is mounted into a container. */
bitsift_status bitsift_commit(bitsift_set *set);

/* Brings a reader up to the latest commit, or to a file renamed over its own. Returns BITSIFT_YES
 * if anything changed, and costs two system calls if not. After a failure every lookup fails too,
 * until a refresh succeeds. */
bitsift_status bitsift_refresh(bitsift_set *set);

/* Writes the set as a new file, which appears whole or not at all. `flags` may hold
 * BITSIFT_REPLACE and BITSIFT_NO_WAIT. */
bitsift_status bitsift_save_file(const bitsift_set *set, const char *path, uint32_t flags);

/* Checks every committed byte of a file, in little memory. */
bitsift_status bitsift_verify(const char *path);

/* ---- Memory and streams: the same bytes as a file, moved in pieces ---- */

typedef struct bitsift_stream {
    /* Each moves up to `size` bytes and returns how many: 0 at the end, negative on failure. */
    ptrdiff_t (*read)(void *context, void *buffer, size_t size);
    ptrdiff_t (*write)(void *context, const void *buffer, size_t size);
    void *context;
    /* The bytes there are to read, or 0 if unknown. Data that claims more is refused before any
     * allocation; where the length is unknown, set max_bytes for data that you do not trust. */
    uint64_t length;
} bitsift_stream;

/* Reads the bytes of `*unread`, which must outlive the stream and moves on past each read. */
bitsift_stream bitsift_memory_stream(bitsift_key *unread);

bitsift_status bitsift_save(const bitsift_set *set, const bitsift_stream *stream);
bitsift_status bitsift_load(const bitsift_stream *stream, const bitsift_options *options,
                            bitsift_set **set);

uint64_t bitsift_saved_size(const bitsift_set *set);
/* BITSIFT_ERROR_ARGUMENT if `size` is less than bitsift_saved_size, which another thread's add may
 * have raised. Bytes past the set's end are left alone, and loading ignores them. */
bitsift_status bitsift_save_memory(const bitsift_set *set, void *buffer, size_t size);
/* Any `size` of those bytes from `offset` on, for a sender that keeps no state between pieces. If
 * the set changes meanwhile, the pieces will not load. */
bitsift_status bitsift_save_part(const bitsift_set *set, uint64_t offset, void *buffer,
                                 size_t size);
bitsift_status bitsift_load_memory(const void *buffer, size_t size, const bitsift_options *options,
                                   bitsift_set **set);

/* ---- A guard in front of a database ----
 *
 * The set holds every key that the database has. A key that it denies never reaches the database; a
 * false positive reaches it once and is then remembered as missing. Any thread may call a guard. */

typedef struct bitsift_guard bitsift_guard;

typedef struct bitsift_guard_counts {
    uint64_t blocked;    /* denied by the set */
    uint64_t remembered; /* denied as a known false positive */
    uint64_t leaked;     /* reached the database, and was missing */
    uint64_t found;      /* reached the database, and was there */
} bitsift_guard_counts;

/* Remembers up to `max_misses` false positives, from 2 to twice BITSIFT_MAX_ALLOWED_KEYS, and
 * always the half of those used most lately. The set must outlive the guard, and have
 * BITSIFT_THREAD_SAFE if it is also used directly meanwhile. */
bitsift_status bitsift_guard_create(bitsift_set *set, size_t max_misses, bitsift_guard **guard);
void bitsift_guard_free(bitsift_guard *guard);

/* BITSIFT_NO if the key is known to be missing. Otherwise returns what `load` does: BITSIFT_YES if
 * the database has the key, BITSIFT_NO if not, or an error. No lock is held during `load`. */
bitsift_status bitsift_guard_get(bitsift_guard *guard, const void *key, size_t size,
                                 bitsift_status (*load)(void *context, bitsift_key key),
                                 void *context);
/* Call it once the database has the key. Adds it to the set and forgets that it was missing, even
 * if a lookup that found it missing is still under way. */
bitsift_status bitsift_guard_add(bitsift_guard *guard, const void *key, size_t size);
/* Forgets all misses: for when keys came into the set by another way, such as a refresh. */
void bitsift_guard_forget(bitsift_guard *guard);
bitsift_guard_counts bitsift_guard_describe(bitsift_guard *guard);

/* ---- Java ---- */

/* Reads what Guava's BloomFilter.writeTo wrote. The file does not name its funnel, so
 * options->funnel must. Nor does it hold a capacity: give that or error_rate, or else the filter is
 * full at twice the rate that its hash count is best for. */
bitsift_status bitsift_import_guava(const bitsift_stream *stream, const bitsift_options *options,
                                    bitsift_set **set);
/* BITSIFT_ERROR_UNSUPPORTED unless the set is classic and its allowlist empty. */
bitsift_status bitsift_export_guava(const bitsift_set *set, const bitsift_stream *stream);
/* Guava's approximateElementCount of a classic set; BITSIFT_ERROR_FULL where Guava throws. */
bitsift_status bitsift_approximate_count(const bitsift_set *set, uint64_t *count);

/* The bytes of BitSet.toByteArray, to and from a bitmap. Exporting a value that Java cannot hold,
 * 2^31 or more, is BITSIFT_ERROR_RANGE. */
bitsift_status bitsift_import_bitset(const bitsift_stream *stream, const bitsift_options *options,
                                     bitsift_set **set);
bitsift_status bitsift_export_bitset(const bitsift_set *set, const bitsift_stream *stream);

/* Writes what `exporter`, one of the two above, makes of the set as a file that appears whole or
 * not at all. `flags` are those of bitsift_save_file. */
bitsift_status bitsift_export_file(const bitsift_set *set, const char *path, uint32_t flags,
                                   bitsift_status (*exporter)(const bitsift_set *set,
                                                              const bitsift_stream *stream));

/* ---- Bitmaps: all of java.util.BitSet, with 64-bit indexes ----
 *
 * A range is [from, to). Reading or clearing past BITSIFT_BITMAP_MAX is fine; setting there is
 * BITSIFT_ERROR_RANGE. These calls take no lock. */

#define BITSIFT_BITMAP_MAX ((UINT64_C(1) << 42) - 1)
#define BITSIFT_NO_INDEX UINT64_MAX

typedef struct bitsift_bitmap bitsift_bitmap;

typedef enum bitsift_operation {
    BITSIFT_OR = 0,
    BITSIFT_AND = 1,
    BITSIFT_XOR = 2,
    BITSIFT_ANDNOT = 3,
} bitsift_operation;

/* Uses max_bytes and the allocator of the options. */
bitsift_status bitsift_bitmap_create(const bitsift_options *options, bitsift_bitmap **bitmap);
bitsift_status bitsift_bitmap_copy(const bitsift_bitmap *bitmap, bitsift_bitmap **copy);
void bitsift_bitmap_free(bitsift_bitmap *bitmap);

/* The bitmap inside a set, or NULL for a filter. The set owns it, a commit saves its changes, and
 * a refresh may replace it. Do not change that of a set opened without BITSIFT_WRITE. */
bitsift_bitmap *bitsift_bitmap_of(bitsift_set *set);

bool bitsift_bitmap_get(const bitsift_bitmap *bitmap, uint64_t index);
/* BITSIFT_YES if the bit was clear. */
bitsift_status bitsift_bitmap_set(bitsift_bitmap *bitmap, uint64_t index);
void bitsift_bitmap_clear(bitsift_bitmap *bitmap, uint64_t index);
bitsift_status bitsift_bitmap_flip(bitsift_bitmap *bitmap, uint64_t index);

bitsift_status bitsift_bitmap_set_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);
bitsift_status bitsift_bitmap_clear_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);
bitsift_status bitsift_bitmap_flip_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);
/* Also gives the memory back; other calls keep emptied pages for reuse. */
void bitsift_bitmap_clear_all(bitsift_bitmap *bitmap);
/* A new bitmap of the range, moved down so that `from` becomes 0. */
bitsift_status bitsift_bitmap_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                    bitsift_bitmap **slice);

/* Batches, as for sets. With `was_clear`, setting is a test-and-set. */
void bitsift_bitmap_get_batch(const bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                              uint8_t *is_set);
bitsift_status bitsift_bitmap_set_batch(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                        size_t count, uint8_t *was_clear, size_t *done);

/* Each search starts at `from` itself, and returns BITSIFT_NO_INDEX if it finds nothing. */
uint64_t bitsift_bitmap_next_set(const bitsift_bitmap *bitmap, uint64_t from);
uint64_t bitsift_bitmap_next_clear(const bitsift_bitmap *bitmap, uint64_t from);
uint64_t bitsift_bitmap_previous_set(const bitsift_bitmap *bitmap, uint64_t from);
uint64_t bitsift_bitmap_previous_clear(const bitsift_bitmap *bitmap, uint64_t from);
/* Iteration: up to `capacity` set bits from `from` on, ascending. Returns how many. */
size_t bitsift_bitmap_list(const bitsift_bitmap *bitmap, uint64_t from, uint64_t *indexes,
                           size_t capacity);

/* The highest set bit plus one, so 0 for an empty bitmap. */
uint64_t bitsift_bitmap_length(const bitsift_bitmap *bitmap);
/* The memory that its bits and their index take. */
uint64_t bitsift_bitmap_bytes(const bitsift_bitmap *bitmap);
/* These three count as they go: their time grows with the bytes passed. */
uint64_t bitsift_bitmap_count(const bitsift_bitmap *bitmap);
/* The number of set bits below `index`. */
uint64_t bitsift_bitmap_rank(const bitsift_bitmap *bitmap, uint64_t index);
/* The set bit that has `rank` set bits below it, or BITSIFT_NO_INDEX. */
uint64_t bitsift_bitmap_select(const bitsift_bitmap *bitmap, uint64_t rank);

bool bitsift_bitmap_equals(const bitsift_bitmap *a, const bitsift_bitmap *b);
bool bitsift_bitmap_intersects(const bitsift_bitmap *a, const bitsift_bitmap *b);
/* bitmap = bitmap OPERATION other. `count`, unless NULL, gets the number of bits in the result. */
bitsift_status bitsift_bitmap_combine(bitsift_bitmap *bitmap, bitsift_operation operation,
                                      const bitsift_bitmap *other, uint64_t *count);
/* The number of bits in a OPERATION b, without building it. */
uint64_t bitsift_bitmap_combined_count(const bitsift_bitmap *a, bitsift_operation operation,
                                       const bitsift_bitmap *b);

/* Bit i is bit i % 8 of byte i / 8, and bit i % 64 of word i / 64. Each `to` call returns the
 * length of the whole form and writes as much of it as fits. */
uint64_t bitsift_bitmap_to_bytes(const bitsift_bitmap *bitmap, void *bytes, size_t capacity);
uint64_t bitsift_bitmap_to_words(const bitsift_bitmap *bitmap, uint64_t *words, size_t capacity);
bitsift_status bitsift_bitmap_from_bytes(const void *bytes, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap);
bitsift_status bitsift_bitmap_from_words(const uint64_t *words, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap);
/* "{0, 2, 9}", ended and cut as by snprintf. */
uint64_t bitsift_bitmap_to_text(const bitsift_bitmap *bitmap, char *text, size_t capacity);
/* BitSet.hashCode. */
int32_t bitsift_bitmap_hash_code(const bitsift_bitmap *bitmap);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
