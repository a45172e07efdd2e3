#include "keys/walk.h"

#include "base/status.h"

#include <string.h>

/* Makes USER@HOST the present name, if that could be in a set. */
static bool take_address(struct bs_name_walk *walk, bitsift_key user, bitsift_key host,
                         bitsift_cause cause) {
    if (user.size == 0 || user.size > BS_MAX_LOCAL_PART)
        return false;
    const char *letters = user.data;
    for (size_t i = 0; i < user.size; i++)
        walk->text[i] = bs_to_lower(letters[i]);
    walk->text[user.size] = '@';
    if (host.size)
        memcpy(walk->text + user.size + 1, host.data, host.size);
    walk->name = (bitsift_key){walk->text, user.size + 1 + host.size};
    walk->cause = cause;
    return true;
}

static bool take_subdomains(struct bs_name_walk *walk) {
    if (!walk->tries_subdomains || walk->is_host_whole || walk->host.size == 0)
        return false;
    memcpy(walk->text, BS_SUBDOMAINS_MARK, BS_SUBDOMAINS_MARK_SIZE);
    memcpy(walk->text + BS_SUBDOMAINS_MARK_SIZE, walk->host.data, walk->host.size);
    walk->name = (bitsift_key){walk->text, BS_SUBDOMAINS_MARK_SIZE + walk->host.size};
    walk->cause = BITSIFT_BY_PARENT;
    return true;
}

static bool take_host(struct bs_name_walk *walk) {
    walk->name = walk->host;
    if (!walk->is_host_whole)
        walk->cause = BITSIFT_BY_PARENT;
    else
        walk->cause = walk->user.size ? BITSIFT_BY_DOMAIN : BITSIFT_BY_NAME;
    return walk->host.size > 0;
}

static bool take_name_of_step(struct bs_name_walk *walk) {
    static const bitsift_key no_host = {0};
    switch (walk->step) {
    case BS_AT_ADDRESS:
        return walk->is_host_whole && take_address(walk, walk->user, walk->host, BITSIFT_BY_NAME);
    case BS_AT_BARE_ADDRESS:
        return walk->is_host_whole &&
               take_address(walk, walk->bare_user, walk->host, BITSIFT_BY_ADDRESS);
    case BS_AT_SUBDOMAINS:
        return take_subdomains(walk);
    case BS_AT_HOST:
        return take_host(walk);
    case BS_AT_USER:
        return take_address(walk, walk->user, no_host, BITSIFT_BY_USER);
    default:
        return take_address(walk, walk->bare_user, no_host, BITSIFT_BY_USER);
    }
}

/* Stops at the first step from this one on that has a name. */
static bool settle_from(struct bs_name_walk *walk, enum bs_walk_step first) {
    for (walk->step = first; walk->step < BS_AT_END; walk->step++)
        if (take_name_of_step(walk))
            return true;
    return false;
}

static void set_user(struct bs_name_walk *walk, const char *text, size_t size) {
    const char *plus = size ? memchr(text, '+', size) : NULL;
    walk->user = (bitsift_key){text, size};
    walk->bare_user = (bitsift_key){text, plus ? (size_t)(plus - text) : 0};
}

void bs_begin_walk(bitsift_key_kind kind, bitsift_key normal, struct bs_name_walk *walk) {
    walk->name = normal;
    walk->cause = BITSIFT_BY_NAME;
    walk->step = BS_AT_END;
    if (!bs_is_blocklist_kind(kind))
        return;
    size_t host = kind == BITSIFT_KEYS_ACCESS ? bs_host_start(normal) : 0;
    if (kind == BITSIFT_KEYS_ACCESS && !host && bs_parse_network(normal, &walk->network)) {
        walk->step = BS_AT_NETWORK;
        return;
    }
    set_user(walk, normal.data, host ? host - 1 : 0);
    walk->host = (bitsift_key){(const char *)normal.data + host, normal.size - host};
    bool is_for_subdomains = !host && bs_skip_prefix(&walk->host, BS_SUBDOMAINS_MARK);
    walk->is_host_whole = walk->host.size > 0 && !is_for_subdomains;
    if (host)
        walk->step = walk->host.size ? BS_AT_ADDRESS : BS_AT_USER;
    else
        walk->step = is_for_subdomains ? BS_AT_SUBDOMAINS : BS_AT_HOST;
}

static bitsift_status begin_sender_walk(struct bs_normaliser *normaliser, bitsift_key sender,
                                        struct bs_name_walk *walk) {
    bitsift_status status =
        bs_find_sender_domain(sender, &normaliser->normal, &walk->host, &walk->is_host_whole);
    if (status == BITSIFT_ERROR_KEY)
        walk->host.size = 0;
    else
        BS_TRY(status);
    size_t host = normaliser->kind == BITSIFT_KEYS_ACCESS ? bs_host_start(sender) : 0;
    bitsift_key user = {sender.data, host ? host - 1 : 0};
    if (normaliser->flags & BITSIFT_IGNORE_CASE)
        BS_TRY(bs_fold_case(user, user.size, &normaliser->folded, &user));
    set_user(walk, user.data, user.size);
    return settle_from(walk, BS_AT_ADDRESS) ? BITSIFT_OK : BITSIFT_ERROR_KEY;
}

bitsift_status bs_begin_loose_walk(struct bs_normaliser *normaliser, bitsift_key text,
                                   struct bs_name_walk *walk) {
    bitsift_key inner, normal;
    if (bs_unwrap(normaliser->kind, text, walk->unwrapped, &inner)) {
        bitsift_status status = bs_normalise(normaliser, inner, &normal);
        if (status == BITSIFT_OK)
            bs_begin_walk(normaliser->kind, normal, walk);
        if (status != BITSIFT_ERROR_KEY)
            return status;
        text = inner;
    }
    return bs_is_blocklist_kind(normaliser->kind) ? begin_sender_walk(normaliser, text, walk)
                                                  : BITSIFT_ERROR_KEY;
}

static bool go_to_parent(struct bs_name_walk *walk) {
    bitsift_key parent = walk->host;
    bs_take_until(&parent, '.');
    if (parent.size == 0 || bs_is_numeric_name(parent))
        return false;
    walk->host = parent;
    walk->is_host_whole = false;
    return settle_from(walk, BS_AT_SUBDOMAINS);
}

bool bs_name_walk_on(struct bs_name_walk *walk) {
    if (walk->step == BS_AT_NETWORK) {
        if (!bs_widen_network(&walk->network))
            return false;
        walk->name = bs_format_network(&walk->network, walk->text);
        walk->cause = BITSIFT_BY_NETWORK;
        return true;
    }
    if (walk->step == BS_AT_HOST && go_to_parent(walk))
        return true;
    return walk->step != BS_AT_END && settle_from(walk, walk->step + 1);
}
