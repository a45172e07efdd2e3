/* Changes random cache lines, on one core:  floor BYTES LINES */
#include "floor.h"

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    struct floor_memory memory = floor_allocate(strtoull(argv[1], NULL, 10));
    floor_touch(&memory, strtoull(argv[2], NULL, 10), 1);
    free(memory.bytes);
    return 0;
}
