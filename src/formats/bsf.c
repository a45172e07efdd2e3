/* What reading and writing the .bsf format share. */
#include "formats/bsf.h"

#include "structures/options.h"

#include <string.h>

/* The high byte and the line ends show up a transfer in text mode. */
static const uint8_t magic[8] = {0x89, 'B', 'S', 'F', '\r', '\n', 0x1a, '\n'};

static uint64_t descriptors_bytes(const struct bs_header *header) {
    const struct bs_descriptor_calls *calls =
        bs_find_structure(header->options.structure)->descriptors;
    return calls ? header->descriptor_count * calls->descriptor_bytes : 0;
}

uint64_t bs_index_bytes(const struct bs_header *header) {
    return bs_whole_cache_lines(descriptors_bytes(header) +
                                header->run_count * sizeof(struct bs_run) +
                                header->page_count * sizeof(uint64_t) + header->entry_bytes);
}

uint64_t bs_section_bytes(const struct bs_header *header) {
    return sizeof *header + bs_index_bytes(header) + header->data_bytes;
}

struct bs_index bs_index_at(struct bs_header *header, void *bytes) {
    struct bs_index index = {.descriptors = {.count = header->descriptor_count,
                                             .items = bytes,
                                             .summary = header->summary}};
    index.runs = (struct bs_run *)((char *)bytes + descriptors_bytes(header));
    index.checksums = (uint64_t *)(index.runs + header->run_count);
    index.entries = (uint8_t *)(index.checksums + header->page_count);
    return index;
}

uint64_t bs_header_checksum(const struct bs_header *header, uint64_t previous) {
    return bs_kernel()->checksum(header, offsetof(struct bs_header, checksum), previous);
}

struct bs_stored_options bs_store_options(const bitsift_options *options) {
    return (struct bs_stored_options){
        .structure = (uint8_t)options->structure,
        .keys = (uint8_t)options->keys,
        .funnel = (uint8_t)options->funnel,
        .flags = (uint8_t)(options->flags & BS_SAVED_FLAGS),
        .growth = options->growth,
        .seed = options->seed,
        .capacity = options->capacity,
        .error_rate = options->error_rate,
        .max_bytes = options->max_bytes,
    };
}

static uint64_t root_checksum(const struct bs_root *root) {
    return bs_kernel()->checksum(root, offsetof(struct bs_root, checksum), 0);
}

void bs_make_root(struct bs_position position, struct bs_root *root) {
    *root = (struct bs_root){
        .version = BS_FORMAT_VERSION, .end = position.end, .section_checksum = position.checksum};
    memcpy(root->magic, magic, sizeof magic);
    root->checksum = root_checksum(root);
}

static bool has_magic(const struct bs_root *root) {
    return memcmp(root->magic, magic, sizeof magic) == 0;
}

bitsift_status bs_read_roots(struct bs_storage *storage, struct bs_roots *roots) {
    struct bs_root copies[2] = {0};
    bitsift_status status = storage->read(storage, 0, copies, sizeof copies);
    if (status < 0 && status != BITSIFT_ERROR_DAMAGED)
        return status;
    if (!has_magic(&copies[0]) && !has_magic(&copies[1]))
        return BITSIFT_ERROR_FORMAT;
    bool is_sound[2];
    for (unsigned i = 0; i < 2; i++) {
        is_sound[i] = has_magic(&copies[i]) && copies[i].checksum == root_checksum(&copies[i]);
        if (is_sound[i] && (copies[i].version > BS_FORMAT_VERSION || copies[i].required_features))
            return BITSIFT_ERROR_NEWER;
        /* No release wrote version 1, whose keys have other bits. */
        if (is_sound[i] && copies[i].version < BS_FIRST_RELEASED_VERSION)
            return BITSIFT_ERROR_FORMAT;
    }
    bool is_second_better = !is_sound[0] || (is_sound[1] && copies[1].end > copies[0].end);
    unsigned best = is_second_better ? 1 : 0;
    *roots = (struct bs_roots){.latest = {copies[best].end, copies[best].section_checksum},
                               .best_copy = best,
                               .both_are_sound = is_sound[0] && is_sound[1]};
    bool is_usable = status == BITSIFT_OK && is_sound[best] && copies[best].end > BS_FIRST_SECTION;
    return is_usable ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED;
}

bool bs_has_changed(const struct bs_section *changes) {
    for (size_t i = 0; bs_region_of(changes->set, i); i++)
        if (bs_region_of(changes->set, i)->has_new_descriptor)
            return true;
    return changes->header.page_count || changes->header.replaces;
}

bool bs_can_append(const bitsift_set *set) {
    for (size_t i = 0; bs_region_of(set, i); i++)
        if (bs_region_of(set, i)->is_reshaped)
            return false;
    return !bs_packing_of(set) || bs_packing_of(set)->can_append(set->contents);
}

void bs_mark_committed(bitsift_set *set) {
    for (size_t i = 0; bs_region_of(set, i); i++) {
        struct bs_region *region = bs_region_of(set, i);
        bs_region_forget_changes(region);
        region->is_reshaped = region->has_new_descriptor = false;
    }
    if (bs_packing_of(set))
        bs_packing_of(set)->forget_changes(set->contents);
    set->allowlist.changed = set->notes.changed = false;
}
