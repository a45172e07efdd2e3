/* The .bsf format, as docs/format.md specifies it: two copies of a root, then a log of records.
 * Committed records never change, so a reader needs no lock and a crash cannot tear them. */
#ifndef BS_NATIVE_H
#define BS_NATIVE_H

#include "set/set.h"

enum {
    BS_FORMAT_VERSION = 3,
    BS_ROOT_BYTES = 4096, /* apart, so that one torn sector cannot take both copies */
    BS_FIRST_RECORD = 2 * BS_ROOT_BYTES,
};

struct bs_root {
    uint8_t magic[8];
    uint32_t version, required_features;
    uint64_t end, record_checksum;
    uint8_t zeros[BS_ROOT_BYTES - 40];
    uint64_t checksum;
};

struct bs_stored_options {
    uint8_t structure, keys, funnel, flags;
    uint32_t growth;
    uint64_t seed, capacity;
    double error_rate;
    uint64_t max_bytes;
};

/* A record is this header, an index, and pages. */
struct bs_header {
    struct bs_stored_options options;
    uint32_t stage_count, has_allowlist;
    uint64_t run_count, page_count, allowlist_bytes, data_bytes;
    int64_t count_excess;
    uint64_t is_count_estimated;
    uint8_t zeros[16];
    uint64_t index_checksum, checksum;
};

enum bs_stage_flags {
    BS_STAGE_32_BIT_INDEXES = 1,
    BS_STAGE_SPREADS = 2,
    BS_STAGE_OTHER_SEED = 4,
};

struct bs_stored_stage {
    uint64_t bytes, capacity, count;
    double error_rate;
    uint16_t segments, lanes, hashes, flags;
};

/* Neighbouring pages of one stage; a bitmap counts as stage 0. */
struct bs_run {
    uint64_t stage, first_page, pages;
};

_Static_assert(sizeof(struct bs_root) == BS_ROOT_BYTES && sizeof(struct bs_header) == 128 &&
                   sizeof(struct bs_stored_stage) == 40 && sizeof(struct bs_run) == 24,
               "these structs are the bytes of the file");

struct bs_index {
    struct bs_stored_stage *stages;
    struct bs_run *runs;
    uint64_t *checksums;
    uint8_t *allowlist; /* each key is a 32-bit size and its bytes */
};

uint64_t bs_index_bytes(const struct bs_header *header);
uint64_t bs_record_bytes(const struct bs_header *header);
struct bs_index bs_index_at(const struct bs_header *header, void *bytes);
uint64_t bs_header_checksum(const struct bs_header *header, uint64_t previous);
struct bs_stored_options bs_store_options(const bitsift_options *options);

/* A place in the log: the end of a record, and the checksum that chains the next one to it. */
struct bs_position {
    uint64_t end, checksum;
};

#define BS_LOG_START ((struct bs_position){BS_FIRST_RECORD, 0})

void bs_make_root(struct bs_position position, struct bs_root *root);

struct bs_roots {
    struct bs_position latest;
    unsigned best_copy;
    bool both_are_sound;
};

/* The caller checks that the source is as long as the latest root says. */
bitsift_status bs_read_roots(struct bs_page_source *source, struct bs_roots *roots);

/* ---- Reading ---- */

enum bs_page_use {
    BS_LOAD_PAGES,  /* reads the source strictly in order */
    BS_INDEX_PAGES, /* leaves a filter's pages in the source, which must outlive the set */
    BS_CHECK_PAGES, /* as BS_INDEX_PAGES, but checks each page and keeps none */
};

struct bs_decoder {
    struct bs_page_source *source;
    enum bs_page_use page_use;
    uint64_t max_bytes; /* or 0 */
    struct bs_position position;
    uint64_t records; /* up to there */
};

/* Applies the records up to `target`. At the start of the log the set must be empty; after a
 * failure it must be emptied. */
bitsift_status bs_decode(struct bs_decoder *decoder, struct bs_position target, bitsift_set *set);

/* ---- Writing ---- */

struct bs_sink {
    bitsift_status (*write)(struct bs_sink *sink, const void *data, size_t size);
};

struct bs_record {
    const bitsift_set *set;
    bool is_whole; /* or only what changed since the last commit */
    struct bs_header header;
    void *index;
};

/* Enough for bs_record_bytes. Allocates and loads nothing. */
struct bs_record bs_outline_record(const bitsift_set *set, bool is_whole);
/* Writes the record, which follows `*position`, and moves that on. For a whole record the set must
 * be loaded, and the roots are written too. */
bitsift_status bs_write_record(struct bs_record record, struct bs_sink *sink,
                               struct bs_position *position);

/* Only the record's pages, which follow its index and need no checksums. */
bitsift_status bs_write_pages(const struct bs_record *record, struct bs_sink *sink);

/* From here on, changes are counted against what the file holds now. */
void bs_mark_committed(bitsift_set *set);

#endif
