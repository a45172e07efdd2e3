/* CLAIM and CONFIRM, with which dedup prints a line before the set gets its item.
 *
 * CLAIM answers as adds would, but only keeps the new items aside. CONFIRM adds all that the run
 * has claimed. If its connection ends first, they are simply new again. Any other run that meets a
 * claimed item is told so, and asks again later. Nothing here waits, so nothing can deadlock.
 *
 *     BITSIFT.CLAIM key run FIRST|MORE|AGAIN patience form items
 *     BITSIFT.CONFIRM key run
 *
 * The items are packed, and `run` is a random 64-bit number that the client picks. It gives FIRST
 * when it has no claims on the key, and MORE after that. While it has any, it sends MORE at each
 * heartbeat, with no items if need be. A CLAIM also ends the claims of any run that has been silent
 * for longer than its `patience`, in milliseconds. After REPLY_LAPSED, the client claims what it
 * has printed with AGAIN, and repeats its command. bitsift_protocol.h has the answers.
 *
 * For a set of near copies, the items of FIRST and MORE are the bands of one text after another. */
#include "claims.h"

#include "budget.h"
#include "statistics.h"

#include <string.h>

enum { RUN = 2, TURN, PATIENCE, FORM };
enum { PREFETCH_ITEMS = 16 };

struct claiming {
    const bitsift_set *set;
    struct holder *holder;
    uint64_t clock; /* the set's, as if the holder's claims had been added */
    uint64_t room;
    size_t bands; /* 0 unless the items are those of whole texts */
    bool counts_keys, refreshes;
};

static void note_repeat(const struct claiming *claiming, struct claim **slot, bitsift_hash hash) {
    /* Only a clock that counts keys runs ahead of the set's, and so needs a claim for a repeat. */
    if (!*slot && claiming->counts_keys)
        take_slot(claiming->holder, slot, hash)->is_repeat = true;
    if (*slot && (*slot)->holder == claiming->holder)
        (*slot)->expiry = bitsift_expiry_from(claiming->set, claiming->clock);
}

static bool is_own_claim(const struct claiming *claiming, const struct claim *claim) {
    return claim && claim->holder == claiming->holder && claim->expiry > claiming->clock;
}

static bool is_held_by_other(const struct claiming *claiming, const struct claim *claim) {
    return claim && claim->holder != claiming->holder && !claim->is_repeat;
}

/* It sets the expiry to 0 if the set will have forgotten the item by its turn. */
static uint8_t claim_item(struct claiming *claiming, bitsift_outlook *outlook) {
    struct holder *holder = claiming->holder;
    bool is_in_set = outlook->expiry > claiming->clock;
    if (!is_in_set)
        outlook->expiry = 0;
    else if (!claiming->refreshes)
        return CLAIM_IS_SEEN;
    struct claim **slot = slot_for(holder->board, outlook->hash);
    if (is_in_set || is_own_claim(claiming, *slot)) {
        if (claiming->refreshes)
            note_repeat(claiming, slot, outlook->hash);
        return CLAIM_IS_SEEN;
    }
    if (is_held_by_other(claiming, *slot))
        return CLAIM_IS_HELD;
    if (holder->board->new_items >= claiming->room)
        return ITEM_MEETS_FULL;
    holder->new_items++;
    holder->board->new_items++;
    claiming->clock += claiming->counts_keys;
    struct claim *claim = take_slot(holder, slot, outlook->hash);
    claim->expiry = bitsift_expiry_from(claiming->set, claiming->clock);
    claim->is_repeat = false;
    return CLAIM_IS_NEW;
}

/* If some of a text's bands were claimed and the text was not printed, it would be lost as its own
 * repeat. So this gives the answer for all of them where none may be claimed, and otherwise
 * CLAIM_IS_NEW. */
static uint8_t look_at_text(const struct claiming *claiming, const bitsift_outlook *bands) {
    const struct holder *holder = claiming->holder;
    size_t seen = 0, held = 0;
    for (size_t i = 0; i < claiming->bands; i++) {
        const struct claim *claim = *slot_for(holder->board, bands[i].hash);
        if (bands[i].expiry > claiming->clock || is_own_claim(claiming, claim))
            seen++;
        else
            held += is_held_by_other(claiming, claim);
    }
    if (held && !seen)
        return CLAIM_IS_HELD;
    size_t unknown = claiming->bands - seen - held;
    return unknown && holder->board->new_items + unknown > claiming->room ? ITEM_MEETS_FULL
                                                                          : CLAIM_IS_NEW;
}

/* Claims the first `*count` items, or lowers that and fails. */
static bitsift_status claim_items(struct claiming *claiming, const struct items *items,
                                  bitsift_outlook *outlooks, size_t *count) {
    struct holder *holder = claiming->holder;
    uint64_t last_clock = claiming->clock + (claiming->counts_keys ? *count : 0);
    size_t total = *count, most_claims = 0;
    for (size_t i = 0; i < total; i++)
        most_claims += claiming->refreshes || outlooks[i].expiry <= last_clock;
    if (!most_claims) {
        memset(items->answers, CLAIM_IS_SEEN, total);
        return BITSIFT_OK;
    }
    *count = 0;
    if (!begin_lot(holder, most_claims))
        return BITSIFT_ERROR_MEMORY;
    claiming->room = bitsift_room(claiming->set, holder->board->new_items + most_claims);
    uint8_t *is_kept = server.Alloc(total);
    bool keeps_repeats = claiming->refreshes && claiming->counts_keys;
    size_t done = 0;
    for (uint8_t of_text = CLAIM_IS_NEW; done < total; done++) {
        if (done + PREFETCH_ITEMS < total && outlooks[done + PREFETCH_ITEMS].expiry <= last_clock)
            prefetch_slot(holder->board, outlooks[done + PREFETCH_ITEMS].hash);
        if (claiming->bands && done % claiming->bands == 0 && total - done >= claiming->bands)
            of_text = look_at_text(claiming, &outlooks[done]);
        uint8_t answer = of_text == CLAIM_IS_NEW ? claim_item(claiming, &outlooks[done]) : of_text;
        items->answers[done] = answer;
        if (answer == ITEM_MEETS_FULL)
            break;
        is_kept[done] = answer == CLAIM_IS_NEW || (keeps_repeats && answer == CLAIM_IS_SEEN);
    }
    struct packed kept = pack_items(items, done, is_kept);
    bool is_stored = end_lot(holder, kept);
    server.Free((void *)kept.bytes.data);
    server.Free(is_kept);
    if (!is_stored)
        return BITSIFT_ERROR_MEMORY;
    *count = done;
    return done < total ? BITSIFT_ERROR_FULL : BITSIFT_OK;
}

/* No output waits on the items that the set has. As adds they restart an age, and are logged. */
static void add_repeats(const struct call *call, const struct items *items,
                        const bitsift_outlook *outlooks, size_t count) {
    struct items repeats;
    make_room_for_items(&repeats, count, items->digests != NULL);
    repeats.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (items->answers[i] != CLAIM_IS_SEEN)
            continue;
        if (!outlooks[i].expiry)
            operations.adds++; /* it repeats a claim */
        else if (items->digests)
            repeats.digests[repeats.count++] = items->digests[i];
        else
            repeats.keys[repeats.count++] = items->keys[i];
    }
    size_t done;
    if (repeats.count)
        add_batch(call, CHANGE_ADD_IF_NEW, &repeats, &done);
    release_items(&repeats);
}

static void remove_silent_holders(struct board *board, uint64_t now, uint64_t patience) {
    for (struct holder *holder = LIST_FIRST(&board->holders), *next; holder; holder = next) {
        next = LIST_NEXT(holder, in_set);
        if (now - holder->heard_at > patience)
            remove_holder(holder);
    }
}

/* A set that has come from another node left its claims there. Their holders get a moment to make
 * them again. */
static bool is_settling(const struct call *call, const struct board *board, uint64_t now) {
    return !call->value->made_in_term && now - board->made_at < SETTLING_MILLISECONDS &&
           server.GetContextFlags(call->context) & CONTEXT_IS_CLUSTER;
}

/* Replies with an error and returns false if the run may not claim now. */
static bool begin_claiming(const struct call *call, struct claiming *claiming) {
    uint64_t run, patience, now = steady_milliseconds();
    bool is_first = is_word(call->argv[TURN], "FIRST"), is_more = is_word(call->argv[TURN], "MORE");
    bool is_again = is_word(call->argv[TURN], "AGAIN");
    if (!read_number(call->argv[RUN], UINT64_MAX, &run) || !(is_first || is_more || is_again) ||
        !read_number(call->argv[PATIENCE], UINT64_MAX, &patience)) {
        reply_error(call, "ERR syntax error");
        return false;
    }
    struct board *board = board_of(call->value, now);
    struct holder *holder = find_holder(board, run);
    if (is_more && !holder) {
        reply_error(call, REPLY_LAPSED);
        return false;
    }
    if (!holder)
        holder = add_holder(board, run);
    holder->heard_at = now;
    holder->client = server.GetClientId(call->context);
    remove_silent_holders(board, now, patience);
    if (!is_again && is_settling(call, board, now)) {
        reply_error(call, REPLY_SETTLING);
        return false;
    }
    bitsift_info info = describe_value(call->value);
    *claiming = (struct claiming){.set = call->value->set,
                                  .holder = holder,
                                  .clock = bitsift_clock(call->value->set) +
                                           (info.window_keys ? holder->new_items : 0),
                                  .bands = is_again ? 0 : info.bands,
                                  .counts_keys = info.window_keys != 0,
                                  .refreshes = info.flags & BITSIFT_REFRESH};
    return true;
}

void own_claim(struct call *call) {
    struct items items;
    struct claiming claiming;
    if (!require_packed_items(call, FORM, &items))
        return;
    if (begin_claiming(call, &claiming)) {
        bitsift_outlook *outlooks = server.Alloc((items.count + 1) * sizeof *outlooks);
        size_t done;
        bitsift_status foreseen = bitsift_foresee(claiming.set, batch_of(&items), outlooks, &done);
        bitsift_status claimed = claim_items(&claiming, &items, outlooks, &done);
        add_repeats(call, &items, outlooks, done);
        if (claimed == BITSIFT_ERROR_FULL)
            note_refused_adds(call->value, 1);
        reply_answers_as_digits(call, &items, done, claimed < 0 ? claimed : foreseen);
        server.Free(outlooks);
    }
    release_items(&items);
}

void own_confirm(struct call *call) {
    uint64_t run;
    if (!read_number(call->argv[RUN], UINT64_MAX, &run)) {
        reply_error(call, "ERR syntax error");
        return;
    }
    if (!require_set(call))
        return;
    struct holder *holder = find_holder(call->value->board, run);
    if (!holder) {
        reply_error(call, REPLY_LAPSED);
        return;
    }
    bitsift_status status = BITSIFT_OK;
    for (const struct lot *lot = holder->first; lot && status == BITSIFT_OK; lot = lot->next) {
        struct items items;
        size_t done;
        if (!lot->items.bytes.size || !unpack_items(lot->items, SIZE_MAX, &items))
            continue;
        status = add_batch(call, CHANGE_ADD_IF_NEW, &items, &done);
        release_items(&items);
    }
    remove_holder(holder);
    if (status < 0)
        reply_error(call, error_for(status));
    else
        reply_ok(call);
}
