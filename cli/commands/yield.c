#include "commands/yield.h"

#include <ctype.h>
#include <strings.h>

static bitsift_key from_first_word(bitsift_key text) {
    const char *at = text.data;
    while (at < end_of(text) && isspace((unsigned char)*at))
        at++;
    return span_between(at, end_of(text));
}

/* To a set of text or URLs, each line of a server's error page is a valid key. */
static bool starts_web_page(bitsift_key text) {
    static const char *const starts[] = {"<!doctype html", "<html", "<?xml "};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (text.size >= strlen(starts[i]) &&
            strncasecmp(text.data, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void note_yield(void *yields, const struct batch *batch) {
    const struct records *records = &batch->records;
    if (batch->chunk.text.start == batch->chunk.text.end || has_failed(&batch->chunk.failure))
        return;
    struct yield *yield = (struct yield *)yields + batch->chunk.list;
    if (!yield->has_text) {
        bitsift_key text =
            from_first_word(span_between(batch->chunk.text.start, batch->chunk.text.end));
        yield->has_text = text.size > 0;
        yield->is_web_page = starts_web_page(text);
    }
    yield->records += records->count;
    for (size_t i = 0; i < records->key_count && !yield->has_key; i++)
        yield->has_key = from_first_word(records->keys[i]).size > 0;
    for (size_t i = 0; i < records->aside_count; i++) {
        const struct aside *aside = &records->asides[i];
        /* A rule that could be cancelled is added only at the lists' end. */
        bool is_held = aside->kind == ASIDE_EXCEPTION && aside->rule.effect == BITSIFT_RULE_BLOCKS;
        yield->records += is_held;
        yield->has_key |= is_held;
        yield->invalid_lines += aside->kind == ASIDE_INVALID;
    }
}

static void say_web_page(const char *name) {
    say("%s: is a web page, and not a list; fetch it again, or leave it out", name);
}

void name_web_pages(const struct lists *lists, const struct yield *yields) {
    for (size_t i = 0; i < lists->count; i++)
        if (yields[i].is_web_page)
            say_web_page(list_name(lists->paths[i]));
}

/* A list of only comments or exceptions was written so on purpose, and may stand beside others. */
static bool is_sound(const struct yield *yield, const char *name) {
    if (!yield->has_text)
        say("%s: is empty, as a failed download is; fetch it again, or leave it out", name);
    else if (yield->is_web_page)
        say_web_page(name);
    else if (yield->invalid_lines > yield->records)
        say("%s: most of its lines have no valid key, so it is not a list of this set's kind; "
            "fetch it again, or leave it out",
            name);
    else
        return true;
    return false;
}

bool can_rebuild_from(const struct lists *lists, const struct yield *yields) {
    bool has_key = false;
    for (size_t i = 0; i < lists->count; i++) {
        if (!is_sound(&yields[i], list_name(lists->paths[i])))
            return false;
        has_key |= yields[i].has_key;
    }
    if (!has_key)
        say("%s no key", lists->count == 1 ? "the list has" : "the lists have");
    return has_key;
}
