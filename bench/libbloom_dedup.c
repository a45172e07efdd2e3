/* dedup as a libbloom user would write it:  libbloom_dedup CAPACITY RATE < LIST */
#include <bloom.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    struct bloom filter;
    if (argc != 3 || bloom_init(&filter, (int)strtol(argv[1], NULL, 10), strtod(argv[2], NULL)))
        return 2;
    static char in[1 << 17], out[1 << 17];
    setvbuf(stdin, in, _IOFBF, sizeof in);
    setvbuf(stdout, out, _IOFBF, sizeof out);
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0;)
        if (bloom_add(&filter, line, (int)size) == 0)
            fwrite_unlocked(line, 1, (size_t)size, stdout);
    free(line);
    bloom_free(&filter);
    return 0;
}
