/* A clock for measuring spans of time. It never steps back. */
#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

double seconds_now(void);

#endif
