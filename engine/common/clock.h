#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* For measuring spans of time. It never steps back. */
double seconds_now(void);

/* For a set's window: the time since 1970, by BITSIFT_TIME or else by the system's clock. */
uint64_t milliseconds_of_calendar(void);
bool is_time_given(void);

#endif
