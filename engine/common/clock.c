#include "common/clock.h"

#include "common/messages.h"
#include "common/quantities.h"

#include <stdlib.h>
#include <time.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static const char *given_time(void) {
    const char *given = getenv("BITSIFT_TIME");
    return given && given[0] ? given : NULL;
}

bool is_time_given(void) {
    return given_time() != NULL;
}

uint64_t milliseconds_of_calendar(void) {
    /* Any more must be milliseconds, which would stop a saved set's clock for ages. */
    const double latest_seconds = 1e11;
    const char *given = given_time();
    if (given) {
        double seconds;
        if (!parse_seconds(given, &seconds) || seconds > latest_seconds)
            die("BITSIFT_TIME must be the seconds since 1970, as 'date +%%s' prints them");
        return (uint64_t)(seconds * 1000);
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}
