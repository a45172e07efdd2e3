#include "args/credentials.h"

#include "common/messages.h"
#include "options/address.h"
#include "options/options.h"

#include <string.h>

/* ---- The words of the command line ---- */

enum { NO_OPTION = OPTION_COUNT };

struct word {
    int option;
    char *value; /* NULL if it is the next word */
};

static struct word read_long_option(char *text) {
    size_t size = strcspn(text + 2, "=");
    char *value = text[2 + size] ? text + 2 + size + 1 : NULL;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const char *name = option_specs[id].name;
        if (name && option_specs[id].value && strlen(name) == size &&
            strncmp(text + 2, name, size) == 0)
            return (struct word){id, value};
    }
    return (struct word){NO_OPTION, value && strcspn(text + 2, ":@") > size ? value : text};
}

static struct word read_letters(char *text) {
    for (char *letter = text + 1; *letter; letter++)
        for (int id = 0; id < OPTION_COUNT; id++)
            if (option_specs[id].letter == *letter && option_specs[id].value)
                return (struct word){id, letter[1] ? letter + 1 : NULL};
    return (struct word){NO_OPTION, text};
}

static struct word read_word(char *text) {
    if (text[0] != '-')
        return (struct word){NO_OPTION, text};
    return text[1] == '-' ? read_long_option(text) : read_letters(text);
}

/* These may hold a URL. But one that has lost its value takes --state=redis://... for it. */
static bool is_free_text(struct word word) {
    bool takes_text =
        word.option == OPT_FIELD || word.option == OPT_REPLY || word.option == OPT_SOCKETMAP;
    return takes_text && !(word.value[0] == '-' && strstr(word.value, "://"));
}

void hide_credentials(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        struct word word = read_word(argv[i]);
        if (!word.value)
            word.value = argv[++i];
        /* A key is data, whatever it looks like, and must not be changed. */
        if (!word.value || word.option == OPT_KEY)
            continue;
        if (is_address(word.value)) {
            hide_credentials_of(word.value);
        } else if (!is_free_text(word) && may_show_password(word.value)) {
            die("argument %d is " MISTYPED_ADDRESS, i);
        }
    }
}
