#include "terminal/set_report.h"

#include "backends/set_options.h"
#include "backends/status.h"
#include "bitsift_protocol.h"
#include "common/abilities.h"
#include "common/phrases.h"
#include "common/url_rules.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *json_boolean(bool value) {
    return value ? "true" : "false";
}

static bool is_exact(const bitsift_info *info) {
    return !has_abilities(info->structure, BITSIFT_HAS_RATE);
}

/* Every set shows a capacity and a rate, and every filter a seed. */
static bool is_shown(const bitsift_field *field, const bitsift_info *info) {
    if (strcmp(field->name, "max_bytes") == 0)
        return info->max_bytes;
    return has_abilities(info->structure, field->needs) || !strcmp(field->name, "capacity") ||
           !strcmp(field->name, "error_rate") || (!strcmp(field->name, "seed") && !is_exact(info));
}

/* A bitmap's capacity is one short, so that it fits the signed integers of those who read it. */
static void begin_json(bitsift_info info) {
    info.capacity = is_exact(&info) ? BITSIFT_BITMAP_MAX : info.capacity;
    for (size_t i = 0; bitsift_info_field(i); i++) {
        const bitsift_field *field = bitsift_info_field(i);
        const char *quote = field->type == BITSIFT_FIELD_WORD ? "\"" : "";
        if (is_shown(field, &info))
            printf("%s\"%s\": %s%s%s", i ? ", " : "{", field->name, quote,
                   field->type == BITSIFT_FIELD_BOOLEAN
                       ? json_boolean(bitsift_get_field(field, &info).number)
                       : field_as_text(field, &info).text,
                   quote);
    }
    if (!is_exact(&info))
        printf(", \"layout\": \"%s\", \"seed_automatic\": %s",
               bitsift_structure_name(info.structure),
               json_boolean(info.seed == BITSIFT_AUTO_SEED));
}

static void print_structure(const bitsift_info *info) {
    printf("structure:   %s", bitsift_words_for(info->structure)->title);
    if (has_abilities(info->structure, BITSIFT_MATCHES_GUAVA) && info->stages > 1) {
        printf(", grown by blocked stages: %s funnel", bitsift_funnel_name(info->funnel));
    } else if (has_abilities(info->structure, BITSIFT_MATCHES_GUAVA)) {
        printf(": %s bits, %u hashes, %s funnel", count_phrase(info->bytes * 8).text, info->hashes,
               bitsift_funnel_name(info->funnel));
    } else if (info->lines && !info->imported_stages) {
        printf(": %s a key", counted(info->lines, "cache line").text);
        if (has_abilities(info->structure, BITSIFT_COUNTS_COPIES))
            printf(", fingerprints of %u bits", info->fingerprint_bits);
        if (has_abilities(info->structure, BITSIFT_OVERFILLS))
            printf(", %u bits in each", info->hashes / info->lines);
    }
    printf("\n");
}

static void print_window(const bitsift_info *info) {
    printf("window:      %s%s, from %s\n",
           info->window ? age_phrase(info->window).text : count_phrase(info->window_keys).text,
           info->window ? "" : " keys",
           info->flags & BITSIFT_REFRESH ? "a key's latest add" : "when a key was new");
}

/* A classic filter may be too small for its rate, if --bits or an earlier release sized it. */
static void print_rate(const bitsift_info *info) {
    bool is_missed = has_abilities(info->structure, BITSIFT_MATCHES_GUAVA) &&
                     info->unchosen_rate > info->error_rate * 1.01 /* as it is rounded up */;
    if (is_missed)
        printf("error rate:  %s, though it was made for %s\n",
               rate_phrase(info->unchosen_rate).text, rate_phrase(info->error_rate).text);
    else
        printf("error rate:  %s\n", rate_phrase(info->error_rate).text);
}

static void print_comparison(const bitsift_info *info) {
    printf("compares:    %s", comparison_phrase(info).text);
    if (info->bands)
        printf(", by %s of %u rows", counted(info->bands, "band").text, info->rows);
    if (info->overlap != 0)
        printf(", at an overlap above %g", info->overlap > BITSIFT_ANY_OVERLAP ? info->overlap : 0);
    else if (info->shortest_match > info->ngram)
        printf("; check needs a match of %u", info->shortest_match);
    printf("\n");
}

static void print_memory(const bitsift_info *info) {
    printf("memory:      %s (%s bytes", size_phrase(info->bytes).text,
           count_phrase(info->bytes).text);
    double bytes_each = info->capacity ? (double)info->bytes / (double)info->capacity : 0;
    const char *unit = what_is_counted(info);
    if (bitsift_compares_texts(info))
        printf(", %.2f a %.*s", bytes_each, (int)strlen(unit) - 1, unit);
    else if (info->capacity)
        printf(", %.2f bits a key", bytes_each * 8);
    if (info->max_bytes)
        printf(", capped at %s", size_phrase(info->max_bytes).text);
    printf(")\n");
}

static void print_shape(const bitsift_info *info) {
    print_structure(info);
    if (has_abilities(info->structure, BITSIFT_FORGETS))
        print_window(info);
    if (bitsift_compares_texts(info))
        print_comparison(info);
    else
        printf("keys:        %s%s\n", bitsift_key_kind_name(info->keys),
               info->flags & BITSIFT_IGNORE_CASE ? ", ignoring case" : "");
    if (info->flags & BITSIFT_URL_RULES)
        printf("URL rules:   %s\n", url_rules_phrase(info->flags).text);
    print_memory(info);
    if (is_exact(info))
        return;
    printf("capacity:    %s%s%s\n", count_phrase(info->capacity).text,
           has_abilities(info->structure, BITSIFT_FORGETS) ? " in a window and a quarter" : "",
           info->flags & BITSIFT_NO_GROW ? " (fixed)" : "");
    print_rate(info);
}

static void print_seed(uint64_t seed) {
    printf("seed:        %" PRIu64 "%s\n", seed, seed == BITSIFT_AUTO_SEED ? " (automatic)" : "");
}

/* In twentieths, from where next to nothing is caught. */
enum { FIRST_CURVE_STEP = 4, CURVE_STEPS = 20 };

static void print_curve_as_json(const bitsift_info *plan) {
    for (int step = FIRST_CURVE_STEP; step <= CURVE_STEPS; step++) {
        double similarity = (double)step / CURVE_STEPS;
        printf("%s{\"similarity\": %g, \"caught\": %s}",
               step == FIRST_CURVE_STEP ? ", \"curve\": [" : ", ", similarity,
               fraction_as_text(bitsift_chance_of_match(plan, similarity)).text);
    }
    printf("]");
}

static void print_curve(const bitsift_info *plan) {
    printf("similarity: ");
    for (int step = FIRST_CURVE_STEP; step <= CURVE_STEPS; step += 2)
        printf(" %7.1f", (double)step / CURVE_STEPS);
    printf("\ncaught:     ");
    for (int step = FIRST_CURVE_STEP; step <= CURVE_STEPS; step += 2)
        printf(" %6.2f%%", 100 * bitsift_chance_of_match(plan, (double)step / CURVE_STEPS));
    printf("\n");
}

void print_plan_as_json(const bitsift_info *plan, const struct unsaved_plan *unsaved) {
    begin_json(*plan);
    printf(", \"expected_drops\": %s", fraction_as_text(plan->expected_drops).text);
    if (plan->bands)
        print_curve_as_json(plan);
    if (unsaved->bytes)
        printf(", \"dedup_table\": {\"structure\": \"%s\", \"bytes\": %" PRIu64
               ", \"expected_drops\": %s}",
               unsaved->is_sieve ? "sieve" : bitsift_structure_name(unsaved->structure),
               unsaved->bytes, fraction_as_text(unsaved->expected_drops).text);
    printf("}\n");
}

void print_plan(const bitsift_info *plan, const struct unsaved_plan *unsaved) {
    print_shape(plan);
    if (plan->bands)
        print_curve(plan);
    if (plan->ngram && unsaved->bytes)
        printf("dedup:       makes a compact set of %s instead\n",
               size_phrase(unsaved->bytes).text);
    if (bitsift_compares_texts(plan))
        return;
    if (plan->seed == BITSIFT_AUTO_SEED)
        print_seed(plan->seed);
    printf("dropped:     %s distinct lines expected, in a dedup that fills it\n",
           mean_phrase(plan->expected_drops).text);
    if (unsaved->is_sieve)
        printf("no --state:  dedup takes a sieve of %s; the chance of any drop is at most %s\n",
               size_phrase(unsaved->bytes).text, rate_phrase(unsaved->expected_drops).text);
    else if (unsaved->bytes)
        printf("no --state:  dedup takes a fingerprint table of %s, and is expected to drop %s "
               "lines\n",
               size_phrase(unsaved->bytes).text, mean_phrase(unsaved->expected_drops).text);
}

void print_report_as_json(const struct set_report *report) {
    const bitsift_bitmap *bitmap = report->bitmap;
    const bitsift_info *info = &report->info;
    begin_json(*info);
    printf(", \"fill\": %s, \"current_error_rate\": %s", fraction_as_text(report->fill).text,
           fraction_as_text(report->error_rate).text);
    if (report->is_sampled)
        printf(", \"sampled\": true");
    if (bitmap)
        printf(", \"length\": %" PRIu64, bitsift_bitmap_length(bitmap));
    if (report->shards)
        printf(", \"shards\": %zu", report->shards);
    printf("}\n");
}

static const char *flaw_of_old_stages(const bitsift_info *info) {
    bool is_seeded = info->seed != 0 && info->seed != BITSIFT_AUTO_SEED;
    bool has_integers = info->keys == BITSIFT_KEYS_INT;
    if (has_integers && is_seeded)
        return ", which the seed does not defend against chosen keys; a rebuild cures that";
    if (!has_integers && !is_seeded)
        return ", which can miss the rate on structured keys; a rebuild cures that";
    return "";
}

static void print_old_stages(const bitsift_info *info) {
    printf("made by 0.1: %s%s\n", counted(info->old_stages, "stage").text,
           flaw_of_old_stages(info));
}

static void print_imported_stages(const bitsift_info *info) {
    printf("imported:    %s, whose rate of %s comes on top of the error rate\n",
           counted(info->imported_stages, "stage").text,
           rate_phrase(info->imported_error_rate).text);
}

void print_report(const struct set_report *report) {
    const bitsift_bitmap *bitmap = report->bitmap;
    const bitsift_info *info = &report->info;
    print_shape(info);
    printf("count:       %s%s\n", count_phrase(info->count).text,
           info->is_count_estimated ? " (estimated)" : "");
    if (info->repeats)
        printf("repeats:     %s of those\n", count_phrase(info->repeats).text);
    if (bitmap && info->count)
        printf("range:       %" PRIu64 " to %" PRIu64 "\n", bitsift_bitmap_next_set(bitmap, 0),
               bitsift_bitmap_length(bitmap) - 1);
    if (!is_exact(info)) {
        const char *doubt = report->is_sampled ? " (from a sample)" : "";
        printf("fill:        %.1f%% of the %s%s\nrate now:    %s%s\nstages:      %u\n"
               "allowlist:   %s\n",
               report->fill * 100,
               has_abilities(info->structure, BITSIFT_OVERFILLS) ? "bits" : "slots", doubt,
               rate_phrase(report->error_rate).text, doubt, info->stages,
               count_phrase(info->allowed).text);
        print_seed(info->seed);
    }
    if (report->shards)
        printf("shards:      %zu\n", report->shards);
    if (info->old_stages)
        print_old_stages(info);
    if (info->imported_stages)
        print_imported_stages(info);
}
