#include "options.h"

#include <string.h>

/* clang-format off */
const struct option_spec option_specs[OPTION_COUNT] = {
    [OPT_STATE]      = {"state", 's', "SET", "remember keys across runs; creates SET if missing"},
    [OPT_INVERT]     = {"invert", 'v', NULL, "print the other lines instead"},
    [OPT_LIMIT]      = {"limit", 0, "N", "stop after N new lines"},
    [OPT_SORT]       = {"sort", 0, NULL, "with a bitmap: print the values in ascending order"},
    [OPT_CHECKPOINT] = {"checkpoint", 0, "SECONDS", "commit the state this often (default 60)"},
    [OPT_KEY]        = {"key", 'k', "KEY", "this key in place of a list; may be repeated"},
    [OPT_COUNT]      = {"count", 'c', NULL, "print only the number of selected lines"},
    [OPT_SILENT]     = {NULL, 'q', NULL, "print nothing; stop at the first selected line"},
    [OPT_ANSWERS]    = {"answers", 0, NULL, "print 1 or 0 for every line, as it arrives"},
    [OPT_ALLOW]      = {"allow", 0, "FILE", "put these keys on the allowlist"},
    [OPT_REMOVE]     = {"remove", 0, NULL, "take the keys off the allowlist"},
    [OPT_LIST]       = {"list", 0, NULL, "print the allowlist"},
    [OPT_OP]         = {"op", 0, "OP", "for bitmaps: or (default), and, xor, andnot"},
    [OPT_FROM]       = {"from", 0, "FORMAT", "guava or bitset"},
    [OPT_TO]         = {"to", 0, "FORMAT", "guava or bitset"},
    [OPT_FUNNEL]     = {"funnel", 0, "FUNNEL", "Guava's: utf8, bytes, chars, int or long"},
    [OPT_FORCE]      = {"force", 0, NULL, "replace an existing file"},
    [OPT_SOCKETMAP]  = {"socketmap", 0, "ADDRESS", "inet:127.0.0.1:PORT or unix:PATH"},
    [OPT_REPLY]      = {"reply", 0, "TEXT", "the value of a listed key (default: REJECT listed)"},
    [OPT_CAPACITY]   = {"capacity", 'n', "N", "expected distinct keys: 50000, 1e9, 10M, 1B"},
    [OPT_ERROR_RATE] = {"error-rate", 'p', "P", "false-positive rate: 0.01, 1%, 1e-6 (default 1e-9)"},
    [OPT_MEMORY]     = {"memory", 'm', "SIZE", "hard cap on the set: 1.25GB, 512MiB"},
    [OPT_NO_GROW]    = {"no-grow", 0, NULL, "stay at -n; when full, stop with exit status 3"},
    [OPT_OVERFILL]   = {"overfill", 0, NULL, "when full, warn and go on at a rising rate"},
    [OPT_BITMAP]     = {"bitmap", 0, NULL, "an exact bitmap of non-negative integers"},
    [OPT_LAYOUT]     = {"layout", 0, "LAYOUT", "blocked (default), or classic as in Guava"},
    [OPT_BITS]       = {"bits", 0, "M", "classic: the number of bits, with --hashes"},
    [OPT_HASHES]     = {"hashes", 0, "K", "classic: the bits that each key sets"},
    [OPT_KEYS]       = {"keys", 0, "KIND", "text (default), url, domain, email or int"},
    [OPT_SEED]       = {"seed", 0, "N|random", "the hash seed (default 0; automatic at tight rates)"},
    [OPT_SHARDS]     = {"shards", 0, "N", "in a server: spread the set over N keys"},
    [OPT_FIELD]      = {"field", 'f', "N", "take the key from column N"},
    [OPT_DELIMITER]  = {"delimiter", 'd', "C", "between columns: tab, or another with CSV quoting"},
    [OPT_HEADER]     = {"header", 0, NULL, "each file's first line is a header, not a key"},
    [OPT_SPLIT]      = {"split", 0, "C", "several values on a line, separated by C"},
    [OPT_NULL]       = {"null", 'z', NULL, "records end with NUL, not newline"},
    [OPT_RAW]        = {"raw", 0, NULL, "keep CR, byte-order marks and NUL in keys"},
    [OPT_THREADS]    = {"threads", 'j', "N", "default: the cores available; output is the same"},
    [OPT_JSON]       = {"json", 0, NULL, "print JSON"},
    [OPT_STATS]      = {"stats", 0, NULL, "a closing summary on standard error"},
    [OPT_QUIET]      = {"quiet", 0, NULL, "no progress or warnings"},
    [OPT_HELP]       = {"help", 'h', NULL, "show this help"},
};
/* clang-format on */

const char *layout_name(unsigned layout) {
    return layout < BITSIFT_BITMAP ? bitsift_structure_name(layout) : NULL;
}

const char *operation_name(unsigned operation) {
    static const char *const names[] = {"or", "and", "xor", "andnot"};
    return operation <= BITSIFT_ANDNOT ? names[operation] : NULL;
}

const char *format_name(unsigned format) {
    static const char *const names[] = {"guava", "bitset"};
    return format <= FORMAT_BITSET ? names[format] : NULL;
}

bool find_name(name_function *name_of, const char *word, unsigned *value) {
    for (*value = 0; name_of(*value); ++*value)
        if (strcmp(name_of(*value), word) == 0)
            return true;
    return false;
}
