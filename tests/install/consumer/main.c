#include <bitsift.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = BITSIFT_KEYS_DOMAIN; /* so that the link needs libidn2 */
    bitsift_set *set;
    if (bitsift_create(&options, &set) < 0)
        return 1;
    const char *names[] = {"b\303\274cher.example", "other.example", "xn--bcher-kva.example"};
    for (int i = 0; i < 3; i++)
        puts(bitsift_add(set, names[i], strlen(names[i])) == BITSIFT_YES ? "new" : "seen");
    bitsift_free(set);
    return 0;
}
