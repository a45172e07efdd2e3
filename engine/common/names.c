#include "common/names.h"

#include <string.h>

bool find_name(name_function *name_of, const char *word, unsigned *value) {
    for (unsigned each = 0; name_of(each); each++) {
        if (strcmp(name_of(each), word) == 0) {
            *value = each;
            return true;
        }
    }
    return false;
}
