/* Tells on which line of its list each record of a batch starts. */
#ifndef STEPS_LINE_NUMBERS_H
#define STEPS_LINE_NUMBERS_H

#include "run/batch.h"

struct line_numbers {
    const struct question *question;
    bool has_one_for_each_record;
    const char *counted_to;
    uint64_t line;
};

static inline struct line_numbers line_numbers_of(const struct question *question) {
    const struct records *records = question->records;
    return (struct line_numbers){
        question, records->line_ends == records->count && !records->syntax->separator,
        question->chunk->text.start, question->first_line};
}

/* For records in ascending order. */
static inline uint64_t line_of_record(struct line_numbers *numbers, size_t record) {
    if (numbers->has_one_for_each_record)
        return numbers->line + record;
    const struct records *records = numbers->question->records;
    const char *start = records->spans[record].data;
    numbers->line += count_byte(numbers->counted_to, (size_t)(start - numbers->counted_to),
                                records->syntax->terminator);
    numbers->counted_to = start;
    return numbers->line;
}

#endif
