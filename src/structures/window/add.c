/* Adding keys to a filter with a window.
 *
 * add_key says what an add does. add_run does the same for many keys at once, for as long as they
 * fit the first stage that has room, and stay within one generation. */
#include "structures/window/window.h"

#include "base/status.h"

/* A run that stops early has looked its other keys up in vain, so it is only this much longer than
 * its room. */
enum { RUN_SURPLUS_KEYS = 64 };

static bool refreshes(const struct bs_window *window) {
    return window->row.options->flags & BITSIFT_REFRESH;
}

static uint64_t room_in(const struct bs_window *window, size_t number, uint64_t clock) {
    const struct bs_stage *stage = &window->row.stages[number];
    uint64_t entries = bs_count_alive(window, stage->census.entries, clock);
    return stage->shape.capacity - bs_min(entries, stage->shape.capacity);
}

/* ---- Counting ---- */

/* For an entry that has been given a full life, and had this one before, or 0. */
static void count_fresh_entry(struct bs_window *window, size_t stage, unsigned life) {
    uint64_t *entries = window->row.stages[stage].census.entries;
    if (life)
        bs_count_down(&entries[life - 1]);
    entries[BS_FULL_LIFE - 1]++;
}

static void count_outdated_entry(struct bs_window *window, size_t stage, unsigned life) {
    window->row.stages[stage].census.outdated[life - 1]++;
}

/* ---- One key ---- */

static bitsift_status grow(struct bs_window *window, uint64_t clock) {
    size_t last = window->row.length - 1;
    /* Only keys that were chosen against the hash fill a page of a stage that is half empty. Each
     * few of those must not triple the memory. */
    bool is_attacked = room_in(window, last, clock) > window->row.stages[last].shape.capacity / 2;
    if (is_attacked)
        return BITSIFT_ERROR_FULL;
    struct bs_total total = bs_row_total(&window->row);
    struct bs_shape next;
    BS_TRY(bs_plan_if_allowed(bs_plan_next_window_stage, window->row.options, &total, &next));
    return bs_row_append(&window->row, &next);
}

/* Gives the key a full life in this stage, and says whether it had or found a slot there. */
static bool write_key(struct bs_window *window, size_t stage, struct bs_window_key key,
                      uint64_t clock) {
    uint8_t life;
    return bs_visit_window_stage(window, stage,
                                 (struct bs_window_sweep){.stamp = bs_stamp_at(window, clock),
                                                          .renews = true,
                                                          .inserts = true,
                                                          .room = room_in(window, stage, clock),
                                                          .keys = &key,
                                                          .count = 1,
                                                          .lives = &life});
}

enum taking { AS_IT_IS, AS_NEW, AS_REPEAT };

/* A new key belongs to the generation that it may begin. But the clock moves only once the key has
 * its place, so that a failure changes nothing. */
static bitsift_status add_key(struct bs_window *window, struct bs_window_key key,
                              enum taking taking) {
    struct bs_holders holder;
    uint64_t clock = window->clock;
    bs_find_window_holders(window, clock, BS_NO_STAGE, &key, 1, &holder);
    bool is_new = taking == AS_NEW || !holder.lives[0];
    if (!is_new && !refreshes(window))
        return BITSIFT_NO;
    if (is_new && taking != AS_REPEAT && window->row.options->window_keys) {
        clock++;
        bs_find_window_holders(window, clock, BS_NO_STAGE, &key, 1, &holder);
    }
    size_t stage = 0;
    while (!write_key(window, stage, key, clock))
        if (++stage == window->row.length)
            BS_TRY(grow(window, clock));

    bs_advance_clock(window, clock);
    bool has_moved = holder.lives[0] && holder.stages[0] != stage;
    if (has_moved)
        count_outdated_entry(window, holder.stages[0], holder.lives[0]);
    count_fresh_entry(window, stage, has_moved ? 0 : holder.lives[0]);
    bs_drop_empty_stages(window);
    return is_new;
}

/* ---- A run of keys ---- */

struct run {
    struct bs_window *window;
    size_t open_stage;            /* the first that has room, or the last */
    struct bs_window_sweep sweep; /* of all the run's keys, for that stage */
    uint8_t *is_new;
};

/* Visits the stage, and counts the entries that get a full life. */
static size_t visit_and_count(struct bs_window *window, size_t stage,
                              struct bs_window_sweep sweep) {
    size_t settled = bs_visit_window_stage(window, stage, sweep);
    uint64_t *entries = window->row.stages[stage].census.entries;
    entries[BS_FULL_LIFE - 1] += window->row.kernel->count_bytes(sweep.lives, settled, 0);
    for (unsigned life = 1; life < BS_FULL_LIFE && sweep.renews; life++) {
        uint64_t renewed = window->row.kernel->count_bytes(sweep.lives, settled, (uint8_t)life);
        entries[life - 1] -= bs_min(renewed, entries[life - 1]);
        entries[BS_FULL_LIFE - 1] += renewed;
    }
    return settled;
}

static size_t run_in_only_stage(const struct run *run) {
    size_t settled = visit_and_count(run->window, 0, run->sweep);
    const uint8_t *lives = run->sweep.lives;
    uint8_t *is_new = run->is_new;
    for (size_t i = 0; i < settled; i++)
        is_new[i] = lives[i] == 0;
    return settled;
}

/* The stages before the open one are full, so their keys stay where they are. */
static void renew_in_earlier_stages(const struct run *run, const struct bs_holders *holders,
                                    size_t count) {
    struct bs_window_key keys[BS_BUNDLE_KEYS];
    struct bs_window_sweep sweep = {
        .stamp = run->sweep.stamp, .renews = true, .keys = keys, .lives = run->sweep.lives};
    for (size_t stage = 0; stage < run->open_stage; stage++) {
        sweep.count = 0;
        for (size_t i = 0; i < count; i++) {
            keys[sweep.count] = run->sweep.keys[i];
            sweep.count += holders->lives[i] && holders->stages[i] == stage;
        }
        visit_and_count(run->window, stage, sweep);
    }
}

static size_t run_among_stages(const struct run *run) {
    struct bs_window *window = run->window;
    struct bs_holders holders;
    size_t count = run->sweep.count;
    bs_find_window_holders(window, window->clock, run->open_stage, run->sweep.keys, count,
                           &holders);

    struct bs_window_key keys[BS_BUNDLE_KEYS];
    uint16_t positions[BS_BUNDLE_KEYS] = {0};
    struct bs_window_sweep sweep = run->sweep;
    sweep.keys = keys;
    sweep.count = 0;
    for (size_t i = 0; i < count; i++) {
        bool may_move = sweep.renews && holders.stages[i] > run->open_stage;
        keys[sweep.count] = run->sweep.keys[i];
        positions[sweep.count] = (uint16_t)i;
        sweep.count += !holders.lives[i] || may_move;
    }
    size_t settled = visit_and_count(window, run->open_stage, sweep);
    size_t done = settled < sweep.count ? positions[settled] : count;

    memset(run->is_new, 0, done);
    for (size_t i = 0; i < settled; i++) {
        size_t position = positions[i];
        if (!holders.lives[position])
            run->is_new[position] = sweep.lives[i] == 0;
        else if (!sweep.lives[i])
            count_outdated_entry(window, holders.stages[position], holders.lives[position]);
    }
    if (sweep.renews)
        renew_in_earlier_stages(run, &holders, done);
    return done;
}

/* Returns how many leading keys it has added, which may be none. */
static size_t add_run(struct bs_window *window, const struct bs_window_key *keys, size_t count,
                      uint8_t *is_new) {
    size_t open_stage = 0;
    while (open_stage + 1 < window->row.length && !room_in(window, open_stage, window->clock))
        open_stage++;
    uint64_t room =
        bs_min(room_in(window, open_stage, window->clock), bs_keys_left_in_generation(window));
    uint8_t lives[BS_BUNDLE_KEYS];
    struct run run = {.window = window,
                      .open_stage = open_stage,
                      .sweep = {.stamp = bs_stamp_at(window, window->clock),
                                .renews = refreshes(window),
                                .inserts = true,
                                .room = room,
                                .keys = keys,
                                .count = bs_min(count, room + RUN_SURPLUS_KEYS),
                                .lives = lives},
                      .is_new = is_new};
    size_t done = window->row.length == 1 ? run_in_only_stage(&run) : run_among_stages(&run);
    if (window->row.options->window_keys)
        window->clock += window->row.kernel->count_bytes(is_new, done, 1);
    return done;
}

/* ---- The structure's calls ---- */

static bitsift_status begin_adding(struct bs_window *window, const bitsift_hash *hashes,
                                   size_t count, struct bs_window_key *keys) {
    /* Keys would get the age of the last change, and be forgotten early. */
    if (window->row.options->window && window->time == BS_NO_TIME)
        return BITSIFT_ERROR_NO_TIME;
    bs_window_expire(window);
    return bs_window_prepare(window, hashes, count, keys);
}

bitsift_status bs_window_add(void *window, struct bs_bundle *bundle, uint8_t *is_new,
                             size_t *done) {
    struct bs_window_key keys[BS_BUNDLE_KEYS];
    size_t count = bundle->keys.count;
    *done = 0;
    BS_TRY(begin_adding(window, bs_bundle_hashes(bundle), count, keys));
    while (*done < count) {
        size_t added = add_run(window, keys + *done, count - *done, is_new + *done);
        if (added == 0) {
            bitsift_status answer = add_key(window, keys[*done], AS_IT_IS);
            BS_TRY(answer);
            is_new[*done] = (uint8_t)answer;
            added = 1;
        }
        *done += added;
    }
    return BITSIFT_OK;
}

static bitsift_status add_hash(struct bs_window *window, bitsift_hash hash, enum taking taking) {
    struct bs_window_key key;
    BS_TRY(begin_adding(window, &hash, 1, &key));
    return add_key(window, key, taking);
}

bitsift_status bs_window_add_as_new(void *window, bitsift_hash hash) {
    return add_hash(window, hash, AS_NEW);
}

bitsift_status bs_window_add_as_repeat(void *window, bitsift_hash hash) {
    return add_hash(window, hash, AS_REPEAT);
}

uint64_t bs_window_room(const void *contents, uint64_t wanted) {
    const struct bs_window *window = contents;
    uint64_t room = 0;
    for (size_t i = 0; i < window->row.length; i++)
        room += room_in(window, i, bs_present_clock(window));
    room = bs_room_with_growth(bs_plan_next_window_stage, window->row.options,
                               bs_row_total(&window->row), room, wanted);
    /* New keys make old ones expire, so the room is sure to run out only if it is less than that
     * takes. */
    return room >= bs_keys_left_in_generation(window) ? wanted : room;
}
