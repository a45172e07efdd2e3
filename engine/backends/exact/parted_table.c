#include "backends/exact/parted_table.h"

#include "common/memory.h"

struct part {
    struct turns turns;
    struct key_table *table;
};

struct parted_table {
    struct part parts[MOST_PARTS];
    size_t part_count;
    uint64_t budget, next_ticket;
    atomic_uint_fast64_t bytes;
};

size_t parts_for(unsigned threads) {
    return threads == 1 ? 1 : smaller(2 * (size_t)threads, MOST_PARTS);
}

struct parted_table *make_parted_table(const struct hashing *hashing, size_t part_count,
                                       uint64_t budget, uint64_t count, uint64_t bytes) {
    struct parted_table *table = allocate_pages(sizeof *table); /* which aligns the turns */
    table->part_count = part_count;
    table->budget = budget;
    for (struct part *part = table->parts; part < table->parts + part_count; part++) {
        *part = (struct part){TURNS_INIT, make_key_table(hashing, budget / part_count)};
        expect_keys(part->table, count / part_count, bytes / part_count);
        table->bytes += table_bytes(part->table);
    }
    return table;
}

void free_parted_table(struct parted_table *table) {
    if (!table)
        return;
    for (size_t i = 0; i < table->part_count; i++)
        free_key_table(table->parts[i].table);
    let_go(table);
}

uint64_t parted_table_bytes(const struct parted_table *table) {
    return table->bytes;
}

static bool make_room_in(struct parted_table *table, size_t part, const struct batch_keys *keys,
                         bool may_pass_budget) {
    struct key_table *own = table->parts[part].table;
    uint64_t before = table_bytes(own);
    bool has_room = make_room(own, &keys->shares[part], may_pass_budget);
    table->bytes += table_bytes(own) - before;
    return has_room;
}

/* Far from the budget, each part makes its room when the batch gets there, as no one step can take
 * more than three times what it has. Near the budget, the batches go one at a time. */
bool can_take(struct parted_table *table, const struct batch_keys *keys) {
    if (table->bytes < table->budget / 5)
        return true;
    await_earlier_turns(&table->parts[table->part_count - 1].turns, table->next_ticket);
    for (size_t i = 0; i < table->part_count; i++)
        if (!make_room_in(table, i, keys, false))
            return false;
    return true;
}

void add_batch(struct parted_table *table, const struct batch_keys *keys, struct mapping *mapping,
               struct turn *turn, uint8_t *is_new) {
    uint64_t ticket = table->next_ticket++;
    if (turn)
        give_up_turn(turn);
    for (size_t i = 0; i < table->part_count; i++) {
        struct part *part = &table->parts[i];
        struct turn at_part = take_turn(&part->turns, ticket);
        keep_mapping(&part->table->store, mapping);
        die_if_out_of_memory(!make_room_in(table, i, keys, true));
        add_new_keys(part->table, &keys->shares[i], is_new);
        give_up_turn(&at_part);
    }
}

void find_batch(const struct parted_table *table, const struct batch_keys *keys, uint8_t *is_new) {
    for (size_t i = 0; i < table->part_count; i++)
        find_new_keys(table->parts[i].table, &keys->shares[i], is_new);
}
