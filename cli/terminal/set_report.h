/* Prints what is known of a set, for people or as JSON: all that plan and info show. */
#ifndef TERMINAL_SET_REPORT_H
#define TERMINAL_SET_REPORT_H

#include "backends/backend.h"

/* What dedup takes when it saves nothing. All zeros if that is the set that was planned. */
struct unsaved_plan {
    bool is_sieve;
    bitsift_structure structure; /* of any other */
    uint64_t bytes;
    double expected_drops;
};

void print_plan(const bitsift_info *plan, const struct unsaved_plan *unsaved);
void print_plan_as_json(const bitsift_info *plan, const struct unsaved_plan *unsaved);

void print_report(const struct set_report *report);
void print_report_as_json(const struct set_report *report);

#endif
