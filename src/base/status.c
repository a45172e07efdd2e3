#include "bitsift.h"

const char *bitsift_version(void) {
    return BITSIFT_VERSION;
}

const char *bitsift_status_text(bitsift_status status) {
    switch (status) {
    case BITSIFT_YES:
    case BITSIFT_OK:
        return "success";
    case BITSIFT_ERROR_ARGUMENT:
        return "an argument is out of range or conflicts with another";
    case BITSIFT_ERROR_MEMORY:
        return "not enough memory";
    case BITSIFT_ERROR_TOO_LARGE:
        return "the set would pass its memory limit";
    case BITSIFT_ERROR_FULL:
        return "the filter is full";
    case BITSIFT_ERROR_KEY:
        return "the key is not of the set's kind";
    case BITSIFT_ERROR_RANGE:
        return "the integer is outside the set's range";
    case BITSIFT_ERROR_MISMATCH:
        return "the sets differ in structure, key kind, seed or size";
    case BITSIFT_ERROR_UNSUPPORTED:
        return "this kind of set cannot do that";
    case BITSIFT_ERROR_ALLOWLIST_FULL:
        return "the allowlist is full";
    case BITSIFT_ERROR_IO:
        return "a read or write failed";
    case BITSIFT_ERROR_FORMAT:
        return "not a file of the expected format";
    case BITSIFT_ERROR_NEWER:
        return "the set was written by a later version of bitsift";
    case BITSIFT_ERROR_DAMAGED:
        return "the set is damaged or cut short";
    case BITSIFT_ERROR_EXISTS:
        return "the file already exists";
    case BITSIFT_ERROR_LOCKED:
        return "another process is writing the set";
    case BITSIFT_ERROR_READ_ONLY:
        return "the set is open for reading only";
    case BITSIFT_ERROR_FORKED:
        return "the set belongs to the process that this one was forked from; open it again here";
    case BITSIFT_ERROR_NO_TIME:
        return "the set has a window, and has not been told the time";
    }
    return "unknown status";
}
