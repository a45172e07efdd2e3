/* The only place that checks options. The table in base/fields.c gives each option's type and the
 * ability that it needs, and the structure adds the rules that join several options. */
#include "structures/options.h"

#include "base/memory.h"
#include "base/status.h"
#include "structures/chosen_rate.h"
#include "structures/structure.h"

#include <string.h>

static bitsift_refusal out_of_range(const char *option) {
    return (bitsift_refusal){BITSIFT_REFUSED_VALUE, option, "is out of range"};
}

static bitsift_refusal copy_options(const bitsift_options *given, bitsift_options *options) {
    const size_t least_size = offsetof(bitsift_options, window_keys) + sizeof given->window_keys;
    *options = (bitsift_options)BITSIFT_OPTIONS_INIT;
    if (given) {
        /* A program built for an earlier release gets the default of each field that it lacks. One
         * built for a later release is fine while it leaves the later fields zero. */
        size_t shared = bs_min(given->struct_size, sizeof *options);
        if (shared < least_size ||
            !bs_is_zero((const char *)given + shared, given->struct_size - shared))
            return out_of_range("struct_size");
        memcpy(options, given, shared);
        options->struct_size = sizeof *options;
    }
    if (!options->allocator)
        options->allocator = &bs_default_allocator;
    return BS_ACCEPTED;
}

/* The fields that belong to a handle, and so are not in the table. */
static bitsift_refusal check_handle_options(const bitsift_options *options) {
    if (options->flags & ~(uint32_t)(BS_SAVED_FLAGS | BS_HANDLE_FLAGS | BS_FILE_FLAGS))
        return out_of_range("flags");
    if (!bs_can_imitate(options->imitated_version))
        return out_of_range("imitated_version");
    bool can_allocate = options->allocator->allocate_zeroed != NULL;
    bool can_release = options->allocator->release != NULL;
    if (can_allocate != can_release)
        return (bitsift_refusal){BITSIFT_REFUSED_VALUE, "allocator", "needs both its functions"};
    return BS_ACCEPTED;
}

static bool is_in_range(const bitsift_field *field, bitsift_value value) {
    if (field->type == BITSIFT_FIELD_RATE)
        return value.rate == 0 || (value.rate >= BITSIFT_MIN_ERROR_RATE && value.rate <= 1);
    return field->type != BITSIFT_FIELD_WORD || field->word((unsigned)value.number);
}

static bool is_default(const bitsift_field *field, bitsift_value value) {
    static const bitsift_options defaults = BITSIFT_OPTIONS_INIT;
    if (field->type == BITSIFT_FIELD_RATE)
        return value.rate == 0;
    return value.number == bitsift_get_field(field, &defaults).number;
}

static bitsift_refusal check_fields(const bitsift_options *options) {
    uint32_t abilities = bitsift_abilities(options->structure);
    if (options->error_rate == 1)
        return out_of_range("error_rate");
    for (size_t i = 0; bitsift_option_field(i); i++) {
        const bitsift_field *field = bitsift_option_field(i);
        bitsift_value value = bitsift_get_field(field, options);
        if (!is_in_range(field, value))
            return out_of_range(field->name);
        bool applies = (field->needs & abilities) == field->needs;
        if (!applies && !is_default(field, value))
            return (bitsift_refusal){BITSIFT_REFUSED_OPTION, field->name,
                                     "does not apply to this structure"};
        if (field->flag & options->flags & BITSIFT_URL_RULES && options->keys != BITSIFT_KEYS_URL)
            return (bitsift_refusal){BITSIFT_REFUSED_URL_RULE, field->name,
                                     "applies only to url keys"};
    }
    return BS_ACCEPTED;
}

/* A window needs a structure of its own, which it picks in place of the default one. */
static bitsift_refusal settle_structure(bitsift_options *options) {
    bool has_window = options->window || options->window_keys;
    if (has_window && options->structure == BITSIFT_BLOCKED)
        options->structure = BITSIFT_WINDOW;
    if (!has_window && options->flags & BITSIFT_REFRESH)
        return (bitsift_refusal){BITSIFT_REFUSED_OPTION, "refresh", "needs window or window_keys"};
    return BS_ACCEPTED;
}

static bitsift_refusal check_url_rules(const bitsift_options *options) {
    uint32_t flags = options->flags;
    if (flags & BITSIFT_DROP_ROUTES && flags & (BITSIFT_KEEP_ROUTES | BITSIFT_ANY_LINE))
        return (bitsift_refusal){BITSIFT_REFUSED_CONFLICT, "drop_routes",
                                 "cannot go with keep_routes or any_line"};
    if (flags & BS_SPARES_TEXT && (!(flags & BITSIFT_KEEP_ROUTES) || flags & BITSIFT_ANY_LINE))
        return out_of_range("flags");
    return BS_ACCEPTED;
}

/* The rules of a set that exists follow from the flags that its file has. */
static uint32_t implied_url_rules(uint32_t flags) {
    if (!(flags & BITSIFT_KEEP_ROUTES))
        return BITSIFT_DROP_ROUTES;
    return flags & BS_SPARES_TEXT ? 0 : BITSIFT_ANY_LINE;
}

static uint32_t default_url_rules(uint32_t flags) {
    if (flags & BITSIFT_DROP_ROUTES)
        return 0;
    return BITSIFT_KEEP_ROUTES | (flags & BITSIFT_ANY_LINE ? 0 : BS_SPARES_TEXT);
}

enum set_age { SAVED_SET, NEW_SET };

static void fill_in_flags(bitsift_options *options, enum set_age age) {
    /* A set that an earlier release's log makes is as that release would have saved it. */
    bool is_new = age == NEW_SET && !options->imitated_version;
    if (options->keys == BITSIFT_KEYS_URL)
        options->flags |= (is_new ? default_url_rules : implied_url_rules)(options->flags);
    if (!(bitsift_abilities(options->structure) & BITSIFT_HAS_RATE))
        return;
    bool is_origin_plain = is_new || options->error_rate == 0;
    uint32_t origin = (is_origin_plain ? bs_origin_of_new_rate : bs_origin_of_saved_rate)(options);
    options->flags = (options->flags & ~(uint32_t)BS_RATE_ORIGINS) | origin;
}

static bitsift_refusal settle(bitsift_options *options, enum set_age age) {
    bitsift_refusal refusal = check_handle_options(options);
    if (!refusal.reason)
        refusal = settle_structure(options);
    if (!refusal.reason)
        refusal = check_fields(options);
    if (!refusal.reason)
        refusal = check_url_rules(options);
    if (!refusal.reason)
        refusal = bs_settle_comparison(options, age == NEW_SET);
    if (refusal.reason)
        return refusal;
    const struct bs_structure *structure = bs_find_structure(options->structure);
    if (structure->settle_options)
        refusal = structure->settle_options(options);
    if (!refusal.reason)
        fill_in_flags(options, age);
    return refusal;
}

static bitsift_refusal read_options(const bitsift_options *given, bitsift_options *options,
                                    enum set_age age) {
    bitsift_refusal refusal = copy_options(given, options);
    return refusal.reason ? refusal : settle(options, age);
}

static bitsift_refusal read_new_options(const bitsift_options *given, bitsift_options *options) {
    bitsift_refusal refusal = read_options(given, options, NEW_SET);
    if (refusal.reason)
        return refusal;
    const struct bs_structure *structure = bs_find_structure(options->structure);
    return structure->check_size ? structure->check_size(options) : BS_ACCEPTED;
}

static bitsift_status status_of(bitsift_refusal refusal) {
    return refusal.reason ? BITSIFT_ERROR_ARGUMENT : BITSIFT_OK;
}

bitsift_status bs_read_options(const bitsift_options *given, bitsift_options *options) {
    return status_of(read_options(given, options, SAVED_SET));
}

bitsift_status bs_read_new_options(const bitsift_options *given, bitsift_options *options) {
    return status_of(read_new_options(given, options));
}

bitsift_status bs_read_options_as(bitsift_structure structure, const bitsift_options *given,
                                  bitsift_options *options) {
    BS_TRY(status_of(copy_options(given, options)));
    options->structure = structure;
    return status_of(settle(options, NEW_SET));
}

bitsift_refusal bitsift_check_options(const bitsift_options *given) {
    bitsift_options options;
    return read_new_options(given, &options);
}

bitsift_info bs_describe_options(const bitsift_options *options) {
    bool is_chosen = options->flags & BS_CHOSEN_RATE;
    return (bitsift_info){
        .structure = options->structure,
        .keys = options->keys,
        .initial_capacity = options->capacity,
        .error_rate = options->error_rate,
        .max_bytes = options->max_bytes,
        .seed = options->seed,
        .flags = options->flags & BS_DESCRIBED_FLAGS,
        .growth = options->growth,
        .funnel = options->funnel,
        .window = options->window,
        .window_keys = options->window_keys,
        .unchosen_rate = is_chosen ? 0 : bs_rate_to_accept(options->error_rate),
    };
}

void bs_describe_texts(const struct bs_comparison *comparison, bitsift_info *info) {
    bs_describe_comparison(comparison, info);
    bool is_chosen = !(comparison->flags & BITSIFT_PRESET_RATE);
    info->unchosen_rate = is_chosen ? 0 : bs_rate_to_accept(comparison->error_rate);
}

void bs_write_info(const bitsift_info *info, bitsift_info *callers) {
    size_t size = callers->struct_size;
    memcpy(callers, info, bs_min(size, sizeof *info));
    callers->struct_size = size;
}

bitsift_status bitsift_plan(const bitsift_options *given, bitsift_info *info) {
    bitsift_options options;
    BS_TRY(bs_read_new_options(given, &options));
    const struct bs_structure *structure = bs_find_structure(options.structure);
    if (!structure->plan)
        return BITSIFT_ERROR_UNSUPPORTED;
    bitsift_info plan;
    struct bs_comparison comparison = bs_begin_comparison(&options);
    BS_TRY(structure->plan(&options, &plan));
    bs_finish_comparison(&comparison, &options);
    if (bs_compares_texts(&options))
        bs_describe_texts(&comparison, &plan);
    bs_write_info(&plan, info);
    return BITSIFT_OK;
}
