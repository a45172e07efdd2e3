/* Prints the number of lines, and a digest of them that ignores their order:  digest < LIST */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    static char buffer[1 << 17];
    setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
    char *line = NULL;
    size_t capacity = 0;
    uint64_t lines = 0, sum = 0;
    for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0; lines++)
        sum += XXH3_64bits(line, (size_t)size);
    free(line);
    printf("%" PRIu64 "\t%016" PRIx64 "\n", lines, sum);
    return ferror(stdin) != 0;
}
