/* The URL rules that change a query. Saved sets depend on the list of tracking parameters, so it
 * cannot grow. */
#include "keys/keys.h"

#include <stdlib.h>
#include <string.h>

static bitsift_key name_of(bitsift_key parameter) {
    const char *equals = memchr(parameter.data, '=', parameter.size);
    if (equals)
        parameter.size = (size_t)(equals - (const char *)parameter.data);
    return parameter;
}

static bool is_tracking(bitsift_key name) {
    static const char *const names[] = {
        "gclid",  "gclsrc",    "dclid",  "gbraid", "wbraid",  "gad_source", "srsltid",
        "_ga",    "_gl",       "fbclid", "igshid", "msclkid", "yclid",      "twclid",
        "ttclid", "li_fat_id", "mc_cid", "mc_eid", "_hsenc",  "_hsmi",      "mkt_tok"};
    if (bs_starts_with(name, "utm_"))
        return true;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (bs_is_word(name, names[i]))
            return true;
    return false;
}

/* Parameters of one name keep their order, which a server may read as a list's. */
static int compare_parameters(const void *one, const void *other) {
    const bitsift_key *first = one, *second = other;
    bitsift_key a = name_of(*first), b = name_of(*second);
    int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    if (order)
        return order;
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return (const char *)a.data < (const char *)b.data ? -1 : 1;
}

/* Leaves out the empty ones. Each is trimmed, as any may come to stand at the URL's end. */
static size_t list_parameters(bitsift_key query, uint32_t flags, bitsift_key *parameters) {
    size_t count = 0;
    while (query.size) {
        bitsift_key parameter = bs_trim(bs_take_until(&query, '&'));
        bool is_dropped = flags & BITSIFT_DROP_TRACKING && is_tracking(name_of(parameter));
        if (parameter.size && !is_dropped)
            parameters[count++] = parameter;
    }
    return count;
}

bitsift_status bs_rewrite_query(struct bs_normaliser *normaliser, bitsift_key query, char *out,
                                size_t *size) {
    size_t most = 1;
    for (size_t i = 0; i < query.size; i++)
        most += ((const char *)query.data)[i] == '&';
    bitsift_key *parameters =
        (bitsift_key *)bs_scratch_reserve(&normaliser->parameters, most * sizeof *parameters);
    if (!parameters)
        return BITSIFT_ERROR_MEMORY;
    size_t count = list_parameters(query, normaliser->flags, parameters);
    if (normaliser->flags & BITSIFT_SORT_QUERY)
        qsort(parameters, count, sizeof *parameters, compare_parameters);
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        out[(*size)++] = i ? '&' : '?';
        memcpy(out + *size, parameters[i].data, parameters[i].size);
        *size += parameters[i].size;
    }
    return BITSIFT_OK;
}
