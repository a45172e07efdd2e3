#include "comments.h"

#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool is_comment_or_address(bitsift_key line) {
    const unsigned char *text = line.data;
    if (!line.size || text[0] != '#')
        return false;
    while (isspace(text[line.size - 1]))
        line.size--;
    for (size_t i = 0; i < line.size; i++)
        if (isspace(text[i]))
            return false;
    return memchr(text, '@', line.size) != NULL;
}

static bool is_domain_key(const void *text, size_t size) {
    char *form = resize(NULL, size + BITSIFT_NORMAL_FORM_SLACK);
    bitsift_status status = bitsift_normalise(BITSIFT_KEYS_DOMAIN, text, size, form, &size);
    free(form);
    return status == BITSIFT_OK;
}

bitsift_key without_comment(bitsift_key line) {
    const unsigned char *text = line.data;
    for (size_t i = 1; i < line.size; i++)
        if (text[i] == '#' && isspace(text[i - 1]))
            return is_domain_key(text, i) ? (bitsift_key){text, i} : line;
    return line;
}
