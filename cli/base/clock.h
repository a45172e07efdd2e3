/* A clock for measuring spans of time. It never steps back. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

double seconds_now(void);

#endif
