/* Each column gives a vote, or none. "price" above numbers speaks for a header, and so does a word
 * that columns are often called by. A number above numbers speaks for data, and so does a cell that
 * comes again below. Only a unanimous vote decides. */
#include "records/first_row.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_JUDGED_COLUMNS = 64 };

enum trait {
    IS_NUMBER = 1 << 0, /* or a date or a time: it has a digit, and no letter */
    IS_ADDRESS = 1 << 1,
    HAS_DIGIT = 1 << 2,
    HAS_SLASH = 1 << 3,
    HAS_DOT = 1 << 4,
    IS_CAPITALISED = 1 << 5,

    ONLY_OF_VALUES = IS_NUMBER | IS_ADDRESS,
    MOSTLY_OF_VALUES = ONLY_OF_VALUES | HAS_DIGIT | HAS_SLASH | HAS_DOT,
};

static unsigned traits_of(bitsift_key value) {
    const unsigned char *text = value.data;
    unsigned traits = isupper(text[0]) ? IS_CAPITALISED : 0;
    bool has_letter = false;
    for (size_t i = 0; i < value.size; i++) {
        has_letter |= isalpha(text[i]) || text[i] >= 0x80;
        traits |= isdigit(text[i]) ? HAS_DIGIT : 0;
        traits |= text[i] == '/' ? HAS_SLASH : 0;
        traits |= text[i] == '.' ? HAS_DOT : 0;
        traits |= text[i] == '@' && i > 0 ? IS_ADDRESS : 0;
    }
    traits |= memmem(text, value.size, "://", 3) ? IS_ADDRESS : 0;
    return traits & HAS_DIGIT && !has_letter ? traits | IS_NUMBER : traits;
}

/* `words` has a space after each. */
static bool is_among(bitsift_key word, const char *words) {
    for (; *words; words = strchr(words, ' ') + 1)
        if (strcspn(words, " ") == word.size && strncasecmp(words, word.data, word.size) == 0)
            return true;
    return false;
}

static bool is_placeholder(bitsift_key value) {
    return is_among(value, "- ? \\N NA N/A NaN nil none null unknown true false ");
}

static bool is_usual_word(bitsift_key word) {
    return is_among(word, "address age amount author category city code color colour comment "
                          "company content count country date department description domain e-mail "
                          "email firstname host hostname id ip item key label language lastname "
                          "link location mail message name note notes number path phone price "
                          "product quantity question region score sku source state status street "
                          "subject surname tag tags text time timestamp title town type url user "
                          "username value website word year zip ");
}

/* As "name", "First name" and "user_id" are, but not "Kansas City". */
static bool is_usual_name(bitsift_key value) {
    const char *start = value.data, *last = end_of(value);
    while (last > start && last[-1] != ' ' && last[-1] != '_')
        last--;
    bitsift_key word = span_between(last, end_of(value));
    bool has_two_words = last > start && !memchr(start, ' ', (size_t)(last - 1 - start));
    return last == start
               ? is_usual_word(word)
               : has_two_words && (last[-1] == '_' ? is_usual_word(word)
                                                   : is_among(word, "name id address date "));
}

struct column {
    bitsift_key first; /* the cell in question */
    unsigned shared;   /* the traits that all the values below it have */
    bool has_values, repeats_first;
};

static size_t read_first_cells(const struct sample *sample, size_t index, struct column *columns) {
    struct cells cells = cells_of(sample->rows[index].text, sample->dialect);
    struct cell cell;
    size_t count = 0;
    while (count < MOST_JUDGED_COLUMNS && cells.at && take_cell(&cells, &cell))
        columns[count++] = (struct column){.first = without_spaces(cell.text), .shared = ~0U};
    return count;
}

static bool are_alike(bitsift_key one, bitsift_key other) {
    return one.size == other.size && strncasecmp(one.data, other.data, one.size) == 0;
}

/* A row like the first tells nothing, as it may be the header of a file that was joined on. */
static void read_values(struct cells cells, struct column *columns, size_t count) {
    bitsift_key values[MOST_JUDGED_COLUMNS];
    struct cell cell;
    size_t taken = 0, alike = 0;
    for (; taken < count && cells.at && take_cell(&cells, &cell); taken++) {
        values[taken] = without_spaces(cell.text);
        for (size_t i = 0; i < count; i++) {
            if (are_alike(values[taken], columns[i].first)) {
                alike++;
                break;
            }
        }
    }
    for (size_t i = 0; i < taken && alike < count; i++) {
        if (values[i].size == 0 || is_placeholder(values[i]))
            continue;
        columns[i].has_values = true;
        columns[i].shared &= traits_of(values[i]);
        columns[i].repeats_first |= are_same_bytes(values[i], columns[i].first);
    }
}

static enum first_row vote_of(const struct column *column, bool is_row_in_lower_case) {
    if (column->first.size == 0)
        return FIRST_ROW_IS_DOUBTFUL;
    unsigned traits = traits_of(column->first), shared = column->has_values ? column->shared : 0;
    if (traits & ONLY_OF_VALUES || column->repeats_first || is_placeholder(column->first))
        return FIRST_ROW_IS_DATA;
    if (is_usual_name(column->first) || shared & ONLY_OF_VALUES)
        return FIRST_ROW_IS_HEADER;
    if (shared & MOSTLY_OF_VALUES)
        return traits & shared & MOSTLY_OF_VALUES ? FIRST_ROW_IS_DATA : FIRST_ROW_IS_HEADER;
    return is_row_in_lower_case && shared & IS_CAPITALISED ? FIRST_ROW_IS_HEADER
                                                           : FIRST_ROW_IS_DOUBTFUL;
}

static size_t read_columns(const struct sample *sample, size_t index, struct column *columns) {
    size_t count = read_first_cells(sample, index, columns);
    for (size_t i = index + 1; i < sample->count; i++)
        if (!sample->rows[i].is_comment)
            read_values(cells_of(sample->rows[i].text, sample->dialect), columns, count);
    return count;
}

bool could_be_value(const struct sample *sample, size_t index) {
    struct column columns[MOST_JUDGED_COLUMNS];
    if (read_columns(sample, index, columns) == 0 || !columns[0].has_values ||
        !columns[0].first.size)
        return true;
    return !(columns[0].shared & MOSTLY_OF_VALUES & ~traits_of(columns[0].first));
}

enum first_row judge_row(const struct sample *sample, size_t index) {
    struct column columns[MOST_JUDGED_COLUMNS];
    size_t count = read_columns(sample, index, columns);
    bool is_in_lower_case = count > 1;
    for (size_t i = 0; i < count; i++)
        is_in_lower_case &=
            !columns[i].first.size || islower(*(const unsigned char *)columns[i].first.data);
    bool has_vote[FIRST_ROW_IS_DOUBTFUL + 1] = {false};
    for (size_t i = 0; i < count; i++)
        has_vote[vote_of(&columns[i], is_in_lower_case)] = true;
    if (has_vote[FIRST_ROW_IS_HEADER] == has_vote[FIRST_ROW_IS_DATA])
        return FIRST_ROW_IS_DOUBTFUL;
    return has_vote[FIRST_ROW_IS_HEADER] ? FIRST_ROW_IS_HEADER : FIRST_ROW_IS_DATA;
}
