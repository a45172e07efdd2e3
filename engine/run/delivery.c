/* The system has no event for a pipe that has become empty, so it is asked again and again. */
#include "run/delivery.h"

#include "common/clock.h"

#include <math.h>
#include <time.h>

static const double first_nap_seconds = 50e-6, longest_nap_seconds = 0.02;
static const double seconds_after_stop = 1;

static bool await_until(struct output *output, double deadline, bool ends_at_stop) {
    double nap = first_nap_seconds;
    while (has_unread_output(output)) {
        if (seconds_now() >= deadline || (ends_at_stop && must_stop()))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        nap = fmin(2 * nap, longest_nap_seconds);
    }
    return true;
}

bool await_reader_for(struct output *output, double seconds) {
    return await_until(output, seconds_now() + seconds, true);
}

bool await_reader(struct output *output) {
    return await_reader_for(output, INFINITY) ||
           await_until(output, seconds_now() + seconds_after_stop, false);
}
