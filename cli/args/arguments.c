#include "args/arguments.h"

#include "input/survey.h"

#include <stdlib.h>

void free_arguments(struct arguments *arguments) {
    free(arguments->typed_keys.bytes);
}

struct lists lists_of(const struct arguments *arguments, size_t first) {
    static const char *const standard_input = "-";
    const struct buffer *typed = &arguments->typed_keys;
    if (GIVEN(arguments, KEY))
        return list_of_typed_keys((bitsift_key){typed->bytes, typed->size}, arguments->syntax);
    if (arguments->operand_count <= first)
        return lists_at(&standard_input, 1, arguments->syntax);
    struct lists lists = lists_at((const char *const *)arguments->operands + first,
                                  arguments->operand_count - first, arguments->syntax);
    check_starts(&lists);
    return lists;
}
