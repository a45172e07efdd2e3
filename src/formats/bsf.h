/* The .bsf format, which docs/reference/format.md specifies.
 *
 * A file is two copies of a root, and then a log of sections. The first section holds the whole
 * set, and each later one holds the changes of a commit. The root says where the log ends. A
 * committed section never changes, so a reader needs no lock and a crash cannot tear it.
 *
 * Of a structure, the format sees only what its table gives: descriptors and regions, or packed
 * bytes. */
#ifndef BS_BSF_H
#define BS_BSF_H

#include "set/set.h"

enum {
    BS_FORMAT_VERSION = 4,
    BS_ROOT_BYTES = 4096, /* apart, so that one torn sector cannot take both copies */
    BS_FIRST_SECTION = 2 * BS_ROOT_BYTES,
};

struct bs_root {
    uint8_t magic[8];
    uint32_t version, required_features;
    uint64_t end, section_checksum;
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

/* The bits of a header's `replaces`. The section's entries hold all of each. */
enum { BS_REPLACES_ALLOWLIST = 1, BS_REPLACES_NOTES = 2 };

/* An entry is 32 bits, with its type above its size, and then its bytes. */
enum bs_entry_type { BS_ENTRY_ALLOWED, BS_ENTRY_EXCEPTION, BS_ENTRY_NOTE, BS_ENTRY_COMPARISON };
enum { BS_ENTRY_SIZE_BITS = 30 };

/* A section is this header, an index, and pages. */
struct bs_header {
    struct bs_stored_options options;
    uint32_t descriptor_count;
    uint16_t replaces, rate_origin;
    uint64_t run_count, page_count, entry_bytes, data_bytes;
    uint64_t summary[BS_SUMMARY_BYTES / 8]; /* the structure's */
    uint64_t window, window_keys;           /* options too, for which there was no room above */
    uint64_t index_checksum, checksum;
};

/* Neighbouring pages of one region. */
struct bs_run {
    uint64_t region, first_page, pages;
};

_Static_assert(sizeof(struct bs_root) == BS_ROOT_BYTES && sizeof(struct bs_header) == 128 &&
                   sizeof(struct bs_run) == 24,
               "these structs are the bytes of the file");

struct bs_index {
    struct bs_descriptors descriptors;
    struct bs_run *runs;
    uint64_t *checksums;
    uint8_t *entries;
};

/* For these three, the header must name a known structure. */
uint64_t bs_index_bytes(const struct bs_header *header);
uint64_t bs_section_bytes(const struct bs_header *header);
struct bs_index bs_index_at(struct bs_header *header, void *bytes);

uint64_t bs_header_checksum(const struct bs_header *header, uint64_t previous);
struct bs_stored_options bs_store_options(const bitsift_options *options);

/* A place in the log: the end of a section, and the checksum that chains the next one to it. */
struct bs_position {
    uint64_t end, checksum;
};

#define BS_LOG_START ((struct bs_position){BS_FIRST_SECTION, 0})

void bs_make_root(struct bs_position position, struct bs_root *root);

struct bs_roots {
    struct bs_position latest;
    unsigned best_copy;
    bool both_are_sound;
};

/* The caller checks that the storage is as long as the latest root says. */
bitsift_status bs_read_roots(struct bs_storage *storage, struct bs_roots *roots);

/* ---- Reading ---- */

enum bs_page_use {
    BS_LOAD_PAGES,  /* reads the storage strictly in order */
    BS_INDEX_PAGES, /* may leave pages in the storage, which must outlive the set */
    BS_CHECK_PAGES, /* as BS_INDEX_PAGES, but checks each page and keeps none */
};

struct bs_decoder {
    struct bs_storage *storage;
    enum bs_page_use page_use;
    bool keeps_options; /* the set has them already, and other threads may be hashing by them */
    uint64_t max_bytes; /* or 0 */
    struct bs_position position;
    uint64_t sections;    /* up to there */
    uint64_t whole_bytes; /* of a file with the set in one section, when that was last known */
};

/* Applies the sections up to `target`. At the start of the log the set must be empty; after a
 * failure it must be emptied. */
bitsift_status bs_decode(struct bs_decoder *decoder, struct bs_position target, bitsift_set *set);

/* ---- Writing ---- */

struct bs_sink {
    bitsift_status (*write)(struct bs_sink *sink, const void *data, size_t size);
};

struct bs_section {
    const bitsift_set *set;
    bool is_whole; /* or only what changed since the last commit */
    struct bs_header header;
    void *index;
};

/* Enough for bs_section_bytes. Allocates and loads nothing. */
struct bs_section bs_outline_section(const bitsift_set *set, bool is_whole);
/* Writes the section, which follows `*position`, and moves that on. For a whole section the set
 * must be loaded, and the roots are written too. */
bitsift_status bs_write_section(struct bs_section section, struct bs_sink *sink,
                                struct bs_position *position);

/* Only the section's pages, which follow its index and need no checksums. */
bitsift_status bs_write_pages(const struct bs_section *section, struct bs_sink *sink);

/* Whether anything has changed since the last commit, given the outline of those changes. */
bool bs_has_changed(const struct bs_section *changes);
/* Whether a section can express the changes since the last commit. */
bool bs_can_append(const bitsift_set *set);
/* From here on, changes are counted against what the file holds now. */
void bs_mark_committed(bitsift_set *set);

#endif
