/* For the cross build alone, which has no libidn2 to link and uses no domain keys. */
#include <idn2.h>
#include <stdlib.h>

int idn2_lookup_u8(const uint8_t *name, uint8_t **ascii, int flags) {
    (void)name, (void)ascii, (void)flags;
    abort();
}

void idn2_free(void *memory) {
    (void)memory;
    abort();
}
