/* A disk in memory behind store/io.h, which knows what has and has not been synced. */
#ifndef FAKE_IO_H
#define FAKE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct fake_disk {
    size_t calls;
    size_t fail_at;  /* this call fails, counted from 1; 0 for none */
    bool stays_down; /* and so does every later one, as if the process had died */
    uint64_t random;
    int open_files;
};

extern struct fake_disk fake_disk;

void erase_fake_disk(void);
/* Keeps what was synced. Of the rest, any part survives: in any order, and torn at any byte. */
void cut_power(void);

#endif
