/* What a set is made with, and what can be told of it. No call here allocates, and any thread may
 * make them. */
#ifndef BITSIFT_OPTIONS_H
#define BITSIFT_OPTIONS_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "status.h"

#define BITSIFT_DEFAULT_ERROR_RATE 1e-9
#define BITSIFT_MIN_ERROR_RATE 1e-24
#define BITSIFT_MAX_BYTES (UINT64_C(1) << 46)
#define BITSIFT_MAX_HASHES 255

/* Seed 0 picks a fast hash, which is not good enough for every error rate. So a new filter that
 * has a seed gets this one in place of 0 if its rate is below 1e-9, or its capacity is above its
 * rate times 2^57. With any seed but 0 the hash is XXH3-128. A filter of integers never gets this
 * seed. Blocked filters with these two seeds still merge. See docs/reference/sizing.md. */
#define BITSIFT_AUTO_SEED UINT64_C(0x62697473696674)

typedef enum bitsift_structure {
    BITSIFT_BLOCKED = 0, /* the fast Bloom filter: a key touches a few cache lines */
    BITSIFT_CLASSIC = 1, /* the textbook Bloom filter, as Guava's; grows only if imported */
    BITSIFT_BITMAP = 2,  /* exact, for integers from 0 to BITSIFT_BITMAP_MAX */
    BITSIFT_TABLE = 3,   /* fingerprints: a key touches one cache line, and can be removed */
    BITSIFT_WINDOW = 4,  /* fingerprints that expire; the option window or window_keys picks it */
    BITSIFT_REDISBLOOM = 5, /* a filter taken over from RedisBloom; see redisbloom.h */
} bitsift_structure;

/* What a structure can do. Ask for these, and a program also works with later structures. */
enum bitsift_ability {
    /* It answers "yes" by mistake at an error rate. It has a capacity, an allowlist and, unless it
     * is imported, a plan. */
    BITSIFT_HAS_RATE = 1 << 0,
    BITSIFT_HAS_SEED = 1 << 1,
    /* When it is full it can grow by a stage, which is a further filter for the keys to come. */
    BITSIFT_ADDS_STAGES = 1 << 2,
    /* It takes bits, hashes and a funnel, and goes to and from Guava's format. */
    BITSIFT_MATCHES_GUAVA = 1 << 3,
    /* It keeps the keys themselves, which bitsift_bitmap_of gives. */
    BITSIFT_KEEPS_KEYS = 1 << 4,
    BITSIFT_REMOVES = 1 << 5,
    /* Each add leaves a copy of its key, and each removal takes one away. */
    BITSIFT_COUNTS_COPIES = 1 << 6,
    /* It forgets keys by their age, as window.h describes. It does not merge. */
    BITSIFT_FORGETS = 1 << 7,
    /* Only an import makes it, and it starts with another program's stages. It does not merge. */
    BITSIFT_IS_IMPORTED = 1 << 8,
    /* It is a filter that its name and a size are enough to make. */
    BITSIFT_IS_LAYOUT = 1 << 9,
    /* It takes BITSIFT_OVERFILL, as its keys share bits and so never run out of room. */
    BITSIFT_OVERFILLS = 1 << 10,
};

/* The structure's abilities, ORed together. 0 for an unknown structure. */
uint32_t bitsift_abilities(bitsift_structure structure);

/* Which byte strings count as the same key. docs/reference/keys.md has the rules. */
typedef enum bitsift_key_kind {
    BITSIFT_KEYS_TEXT = 0,
    BITSIFT_KEYS_URL = 1,
    BITSIFT_KEYS_DOMAIN = 2, /* a lookup also tries the parent domains */
    BITSIFT_KEYS_EMAIL = 3,
    BITSIFT_KEYS_INT = 4,
    /* Mail addresses, domains, IP addresses and networks. A lookup goes as in Postfix's tables. */
    BITSIFT_KEYS_ACCESS = 5,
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

/* The static word for a structure, such as "blocked". It is NULL past the last structure, so that
 * counting up from 0 lists them all. */
const char *bitsift_structure_name(unsigned structure);

/* The same for a key kind, such as "url". */
const char *bitsift_key_kind_name(unsigned kind);

/* The same for a funnel, such as "utf8". */
const char *bitsift_funnel_name(unsigned funnel);

enum bitsift_flags {
    /* Saved with the set. */
    BITSIFT_NO_GROW = 1 << 0,        /* at capacity, fail with BITSIFT_ERROR_FULL */
    BITSIFT_CAPACITY_GUESS = 1 << 1, /* growth is likely: keep most of the error budget for it */
    BITSIFT_IGNORE_CASE = 1 << 2,    /* keys that differ only in letter case are one key */
    /* The URL rules are saved too, and need BITSIFT_KEYS_URL. */
    BITSIFT_SORT_QUERY = 1 << 3,    /* the order of a query's parameters does not matter */
    BITSIFT_DROP_TRACKING = 1 << 4, /* utm_source, gclid and the like are no part of the key */
    /* A fragment that starts "#!" or "#/" is part of the key. A new set has this rule unasked. */
    BITSIFT_KEEP_ROUTES = 1 << 5,
    /* A line with white space in it is taken for one URL too, and so is cut at its '#'. */
    BITSIFT_ANY_LINE = 1 << 13,
    /* Every line is cut at its '#'. It excludes the two rules above. */
    BITSIFT_DROP_ROUTES = 1 << 12,
    /* This is saved too, and needs a window. */
    BITSIFT_REFRESH = 1 << 6, /* a repeat restarts its key's age */
    /* This is saved too. error_rate is a program's own setting, and so counts as unchosen_rate. */
    BITSIFT_PRESET_RATE = 1 << 14,
    /* These are saved too. similar.h describes them. */
    BITSIFT_NEAR = 1 << 21,       /* a text is a repeat if it is similar to an earlier one */
    BITSIFT_PARAGRAPHS = 1 << 22, /* each line of a text is compared by itself */
    /* With ngram: keep a run in about 1.5 bytes and not 10. That is enough to tell a text whose
     * runs were mostly seen. But a lookup needs a match of `shortest_match` words, and not one run.
     */
    BITSIFT_COMPACT_RUNS = 1 << 23,
    /* For this handle. */
    BITSIFT_OVERFILL = 1 << 8,    /* when a Bloom filter is full, go on and let the rate rise */
    BITSIFT_THREAD_SAFE = 1 << 9, /* of several threads that add one key, one is told "new" */
    /* A table's rate rises from its first key on, and a Bloom filter's only near its capacity. This
     * gives a table a few more bits, so that its expected_drops are no more than a blocked filter's
     * with the same options, as far as fingerprints allow. Other structures ignore it. */
    BITSIFT_FEW_DROPS = 1 << 11,
    /* For files. */
    BITSIFT_WRITE = 1 << 16,   /* take the writer's lock and allow changes */
    BITSIFT_CREATE = 1 << 17,  /* as BITSIFT_WRITE, and make the set if the path is free */
    BITSIFT_SHARED = 1 << 18,  /* read from a mapping, so that processes share one copy */
    BITSIFT_NO_WAIT = 1 << 19, /* fail with BITSIFT_ERROR_LOCKED rather than wait for a writer */
    BITSIFT_REPLACE = 1 << 20, /* bitsift_save_file may replace what is at the path */
};

#define BITSIFT_URL_RULES                                                                          \
    (BITSIFT_SORT_QUERY | BITSIFT_DROP_TRACKING | BITSIFT_KEEP_ROUTES | BITSIFT_ANY_LINE |         \
     BITSIFT_DROP_ROUTES)
/* The flags that, with the key kind, say which byte strings count as the same key. */
#define BITSIFT_KEY_FLAGS (BITSIFT_IGNORE_CASE | BITSIFT_URL_RULES)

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
    uint64_t seed;      /* see BITSIFT_AUTO_SEED */
    uint32_t flags;
    uint32_t growth; /* a stage's capacity over the last one's; see docs/reference/sizing.md */
    uint64_t bits;   /* classic only, with hashes; rounded up to a multiple of 64 */
    uint32_t hashes;
    bitsift_funnel funnel;              /* classic only */
    const bitsift_allocator *allocator; /* copied; the default one asks for huge pages */
    uint64_t imitated_version;          /* for the module's old logs; leave it 0 */
    uint64_t window;                    /* forget a key after so many seconds; see window.h */
    uint64_t window_keys;               /* or after so many new keys */
    double similarity;                  /* of near copies; it implies BITSIFT_NEAR */
    uint64_t ngram;                     /* compare texts by their runs of so many words */
    /* With ngram: a text matches if over this share of its runs were seen. A new set keeps it, and
     * a handle of a saved set may have another. */
    double overlap;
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
    uint64_t count;    /* adds that set a bit, or a table's copies; see is_count_estimated */
    uint64_t capacity; /* of all stages so far */
    uint64_t initial_capacity; /* as created */
    double error_rate;         /* what it keeps to, over all stages */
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
    bool is_overfilled;        /* error_rate no longer holds; see BITSIFT_OVERFILL */
    double expected_drops;     /* bitsift_plan only: distinct keys called "seen" while filling up */
    uint32_t old_stages;       /* those that 0.1 made; see CHANGELOG.md */
    bool is_count_estimated;   /* after a filter's merge or import */
    uint64_t repeats;          /* those of a table's copies that take none of its capacity */
    uint32_t fingerprint_bits; /* in a table's newest stage */
    uint64_t window, window_keys;
    uint64_t time; /* in seconds; a window's own clock, at the start of its present generation */
    uint32_t imported_stages;   /* those that RedisBloom filled */
    double imported_error_rate; /* theirs, as their bits stand; it comes on top of error_rate */
    /* The set's whole rate, rounded up, if that is above the default and its maker did not choose
     * it. Otherwise 0. Such a rate may follow from a size, a preset or an import. A program that
     * drops what the set claims should have its user accept that rate first. In a plan, the same
     * options with this as their error_rate, and no capacity beside bits, make a set without it. */
    double unchosen_rate;
    double similarity, overlap;
    uint32_t bands, rows; /* of MinHash */
    uint32_t ngram;
    uint32_t shortest_match; /* the fewest words of a long text that a lookup can find it by */
} bitsift_info;

/* These numbers never change, but a later release may have more. */
typedef enum bitsift_reason {
    BITSIFT_ACCEPTED = 0,
    BITSIFT_REFUSED_VALUE = 1,      /* it is out of range, or is missing */
    BITSIFT_REFUSED_OPTION = 2,     /* the structure does not take it */
    BITSIFT_REFUSED_KEY_KIND = 3,   /* the structure cannot hold such keys */
    BITSIFT_REFUSED_FUNNEL = 4,     /* the funnel is for another key kind */
    BITSIFT_REFUSED_NO_SIZE = 5,    /* nothing gives the size of a filter that cannot grow */
    BITSIFT_REFUSED_TWO_SIZES = 6,  /* the size is given twice over */
    BITSIFT_REFUSED_URL_RULE = 7,   /* the keys are not URLs */
    BITSIFT_REFUSED_CONFLICT = 8,   /* another option that was given excludes it */
    BITSIFT_REFUSED_COMPARISON = 9, /* it does not suit a set that compares texts, or needs one */
} bitsift_reason;

/* Both strings are static, and NULL if the options are accepted. With a space between them they
 * make an English sentence, such as "seed does not apply to this structure". */
typedef struct bitsift_refusal {
    bitsift_reason reason;
    const char *option; /* the name of the option at fault */
    const char *text;
} bitsift_refusal;

/* Says why bitsift_create would answer these options with BITSIFT_ERROR_ARGUMENT, if it would.
 * Options that it accepts may still ask for too much memory. */
bitsift_refusal bitsift_check_options(const bitsift_options *options);

/* Describes the filter that bitsift_create would make, without making it. It fails as that call
 * would for the options, and with BITSIFT_ERROR_UNSUPPORTED for a structure without a rate. */
bitsift_status bitsift_plan(const bitsift_options *options, bitsift_info *info);

#endif
