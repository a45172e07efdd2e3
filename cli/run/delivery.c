/* The system has no event for a pipe that has become empty, so it is asked again and again. */
#include "run/delivery.h"

#include "common/clock.h"
#include "output/stdout.h"
#include "run/signals.h"

#include <math.h>
#include <time.h>

static const double first_nap_seconds = 50e-6, longest_nap_seconds = 0.02;
static const double seconds_after_signal = 1;

static bool await_until(double deadline, bool ends_at_signal) {
    double nap = first_nap_seconds;
    while (has_unread_output()) {
        if (seconds_now() >= deadline || (ends_at_signal && caught_signal()))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
        nap = fmin(2 * nap, longest_nap_seconds);
    }
    return true;
}

bool await_reader_for(double seconds) {
    return await_until(seconds_now() + seconds, true);
}

bool await_reader(void) {
    return await_reader_for(INFINITY) || await_until(seconds_now() + seconds_after_signal, false);
}
