#include "records/comments.h"

#include "common/memory.h"

#include <ctype.h>
#include <string.h>

bool is_surely_comment(bitsift_key row, char delimiter) {
    row = without_spaces(row);
    const char *after_mark = (const char *)row.data + 1;
    if (delimiter == ' ' || row.size == 1 || *after_mark == '#' ||
        isspace((unsigned char)*after_mark))
        return true;
    /* A line of a hosts file that has been turned off. */
    static const char *const addresses[] = {"0.0.0.0", "127.0.", "::"};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
        if (row.size > strlen(addresses[i]) &&
            !memcmp(after_mark, addresses[i], strlen(addresses[i])))
            return true;
    return false;
}

bool may_have_sender_comments(struct text text, struct skipping skipping) {
    return skipping.reads_senders && memchr(text.start, '#', size_of_text(text));
}

bool is_comment_or_address(bitsift_key key) {
    const unsigned char *text = key.data;
    if (!key.size || text[0] != '#')
        return false;
    while (isspace(text[key.size - 1]))
        key.size--;
    for (size_t i = 0; i < key.size; i++)
        if (isspace(text[i]))
            return false;
    return memchr(text, '@', key.size) != NULL;
}

static bool has_name_to_look_up(bitsift_key_kind kind, bitsift_key text) {
    char *form = resize(NULL, BITSIFT_NORMAL_FORM_ROOM(text.size));
    size_t size;
    bitsift_status status =
        bitsift_normalise_for(BITSIFT_TO_LOOK_UP, kind, 0, text.data, text.size, form, &size);
    release(form);
    return status == BITSIFT_OK;
}

/* A sender may have a '#' in its quotes, as in "a.b #c"@spam.example, or in its display name, as in
 * Store #5 <a@spam.example>. */
static bool is_whole_key(bitsift_key_kind kind, bitsift_key start, bitsift_key line) {
    line = without_spaces(line);
    bool is_display_name = end_of(line)[-1] == '>' && !memchr(start.data, '.', start.size);
    return !is_display_name && count_byte(start.data, start.size, '"') % 2 == 0 &&
           has_name_to_look_up(kind, start);
}

bitsift_key without_comment(const struct syntax *syntax, bitsift_key key) {
    const unsigned char *text = key.data;
    for (size_t i = 1; i < key.size; i++) {
        bitsift_key start = {text, i};
        if (text[i] == '#' && isspace(text[i - 1]))
            return is_whole_key(syntax->skipping.kind, start, key) ? start : key;
    }
    return key;
}

bool is_comment_if_absent(bitsift_key span, bitsift_key key) {
    return key.data == span.data && is_comment_or_address(key);
}
