/* A digest stands for a file's bytes, so that a later run can tell whether they are still the same.
 * It is no defence against a forger. */
#ifndef INPUT_DIGEST_H
#define INPUT_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct digest {
    uint64_t size, hash;
};

struct digester;

struct digester *open_digester(void);
void digest_bytes(struct digester *digester, const void *bytes, size_t size);
struct digest digest_so_far(const struct digester *digester);
/* Does nothing with NULL. */
void close_digester(struct digester *digester);

/* Dies if the file cannot be read. */
struct digest digest_of_file(const char *path);

static inline bool are_same_digests(struct digest a, struct digest b) {
    return a.size == b.size && a.hash == b.hash;
}

#endif
