/* The start of the table is read once with each delimiter that it could have. Each such reading
 * finds its own header, below any titles, and is then rated by how well its rows fit. The best one
 * wins. Where two fit equally and the keys depend on the choice, the user has to make it. */
#include "records/dialect.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "records/first_row.h"
#include "records/header.h"
#include "records/lines.h"

#include <ctype.h>

enum { MOST_TITLES = 50 };

/* ---- Quoting, which only tabs leave in doubt ---- */

static bool needs_quotes(bitsift_key value) {
    for (const char *at = value.data; at < end_of(value); at++)
        if (strchr("\t\r\n\",;", *at))
            return true;
    return value.size == 0 || without_spaces(value).size < value.size;
}

static bool starts_with_letter(bitsift_key value) {
    return value.size && isalpha(*(const unsigned char *)value.data);
}

/* A program that quotes writes no quote outside a quoted field. It quotes either the fields that
 * need it, or all text. So "Giliap" among bare titles is a title with quotes. */
static bool has_quoted_fields(const struct sample *sample) {
    bool has_needed_quotes = sample->count == 0;
    uint64_t quoted_columns = 0, bare_columns = 0;
    for (size_t i = 0; i < sample->count; i++) {
        struct cells cells = cells_of(sample->rows[i].text, sample->dialect);
        for (unsigned column = 0; cells.at; column++) {
            struct cell cell;
            if (!take_cell(&cells, &cell) || (!cell.is_quoted && !sample->rows[i].is_comment &&
                                              memchr(cell.text.data, '"', cell.text.size)))
                return false;
            has_needed_quotes |= cell.is_quoted && needs_quotes(cell.text);
            /* R leaves NA bare. */
            bool is_bare_text = !cell.is_quoted && starts_with_letter(cell.text) &&
                                !are_same_bytes(cell.text, (bitsift_key){"NA", 2});
            quoted_columns |= (uint64_t)cell.is_quoted << column % 64;
            bare_columns |= (uint64_t)is_bare_text << column % 64;
        }
    }
    return has_needed_quotes || quoted_columns & ~bare_columns;
}

/* Whether each line could be a whole row of at least that many cells. */
static bool has_row_on_each_line(const struct syntax *syntax, struct text text, uint64_t width) {
    uint64_t tabs =
        count_byte(text.start, (size_t)(find_line_end(syntax, text) - text.start), '\t');
    for (const char *end; text.start < text.end; text.start = end + 1) {
        end = find_line_end(syntax, text);
        if (count_byte(text.start, (size_t)(end - text.start), '\t') != tabs)
            return false;
    }
    return tabs > 0 && tabs + 1 >= width;
}

enum quotes { QUOTES_ARE_TEXT, QUOTES_ENCLOSE, QUOTES_ARE_DOUBTFUL };

/* The text starts with the first row that has a quote. */
static enum quotes judge_quotes(const struct syntax *syntax, struct text text) {
    struct sample *sample = resize(NULL, sizeof *sample);
    take_sample(syntax, (struct dialect){'\t', .has_quoting = true}, text, sample);
    enum quotes quotes = has_quoted_fields(sample) ? QUOTES_ENCLOSE : QUOTES_ARE_TEXT;
    if (sample->count == 0 && sample->ends_in_quotes && has_row_on_each_line(syntax, text, 0))
        quotes = QUOTES_ARE_TEXT;
    for (size_t i = 0; i < sample->count && quotes == QUOTES_ENCLOSE; i++) {
        const struct row *row = &sample->rows[i];
        if (!memchr(row->text.data, syntax->terminator, row->text.size))
            continue;
        if (has_row_on_each_line(syntax, text, row->width))
            quotes = QUOTES_ARE_DOUBTFUL;
        break;
    }
    release(sample);
    return quotes;
}

static void fail_at_quotes(const char *row, struct failure *failure) {
    fail_at(failure, row,
            "from here on, quotes could join several lines into one row; give --format csv if they "
            "do, or --format tsv if they are only text");
}

const char *find_row_with_quote(const struct syntax *syntax, struct text text) {
    const char *quote = memchr(text.start, '"', size_of_text(text));
    if (!quote)
        return NULL;
    const char *above = memrchr(text.start, syntax->terminator, (size_t)(quote - text.start));
    return above ? above + 1 : text.start;
}

static void take_format(struct syntax *syntax) {
    syntax->format = syntax->table.dialect.has_quoting ? &csv_format : &tsv_format;
}

void settle_quoting(struct syntax *syntax, struct text text, struct failure *failure) {
    enum quotes quotes = judge_quotes(syntax, text);
    if (quotes == QUOTES_ARE_DOUBTFUL)
        fail_at_quotes(text.start, failure);
    syntax->table.is_quoting_open = false;
    syntax->table.dialect.has_quoting = quotes == QUOTES_ENCLOSE;
    take_format(syntax);
}

/* ---- One reading ---- */

/* From the worst to the best. */
enum fit {
    FIT_NONE,   /* the delimiter is not there, or the quotes do not go with it */
    FIT_STRAY,  /* some rows have it */
    FIT_RAGGED, /* the first row has it, or most do */
    FIT_EVEN,   /* all rows have the same number of cells */
};

struct reading {
    struct dialect dialect;
    bool is_quoting_open;
    const char *doubtful_quotes;
    struct row first; /* below the titles; all zeros if there is no row */
    enum first_row first_row;
    bool is_header_a_value;
    size_t found_names; /* of those that -f gives */
    enum fit fit;
};

static size_t count_found_names(const struct syntax *syntax, const struct sample *sample,
                                size_t index) {
    size_t found = 0;
    uint64_t count;
    for (size_t i = 0; i < syntax->field_count; i++)
        found += syntax->fields[i].is_named &&
                 find_column(cells_of(sample->rows[index].text, sample->dialect),
                             &syntax->fields[i], &count);
    return found;
}

/* As "Customers, March" is above "id,name". */
static bool is_prose_above(const struct row *above, const struct row *row) {
    return above->filled > 1 && above->is_padded && !row->is_padded;
}

/* Whether the rows above this one could be titles: each is a comment, a label such as "Date:",
 * prose, or clearly smaller. */
static bool is_below_titles(const struct sample *sample, size_t index) {
    const struct row *row = &sample->rows[index];
    for (const struct row *above = sample->rows; above < row; above++) {
        const char *start = above->text.data;
        const char *cell_end = find_byte(start, end_of(above->text), sample->dialect.delimiter);
        bool is_label = cell_end > start && cell_end[-1] == ':';
        bool is_set_apart =
            2 * above->filled <= row->filled || above->width < row->width || row->follows_gap;
        if (!above->is_comment && !is_label && !is_prose_above(above, row) &&
            !(above->filled < row->filled && is_set_apart))
            return false;
    }
    return true;
}

/* A title can look like a header too, so a later row takes its place if that is larger. */
static bool replaces_header(const struct sample *sample, size_t header, size_t index) {
    const struct row *old = &sample->rows[header];
    return (old->is_comment || is_prose_above(old, &sample->rows[index]) ||
            old->filled < sample->rows[index].filled) &&
           is_below_titles(sample, index);
}

/* Each of these two gives the header's index, or the sample's count if it finds none. */

static size_t guess_header(const struct sample *sample) {
    size_t header = sample->count;
    for (size_t i = 0, titles = 0; i < sample->count && titles < MOST_TITLES; i++) {
        if (sample->rows[i].is_comment)
            continue;
        titles++;
        bool has_place =
            header < i ? replaces_header(sample, header, i) : is_below_titles(sample, i);
        if (has_place && judge_row(sample, i) == FIRST_ROW_IS_HEADER)
            header = i;
    }
    return header;
}

/* A name is such good evidence that any rows can be titles, if an empty row or the header's look
 * sets them apart. */
static size_t find_named_header(const struct syntax *syntax, const struct sample *sample,
                                size_t *found_names) {
    size_t header = sample->count;
    for (size_t i = 0, titles = 0; i < sample->count && titles < MOST_TITLES; i++) {
        titles += !sample->rows[i].is_comment;
        if (header < i && !replaces_header(sample, header, i))
            continue;
        size_t found = count_found_names(syntax, sample, i);
        if (found == 0 || found < *found_names)
            continue;
        bool has_place = found == *found_names
                             ? judge_row(sample, i) != FIRST_ROW_IS_DATA
                             : sample->rows[i].follows_gap || is_below_titles(sample, i) ||
                                   judge_row(sample, i) == FIRST_ROW_IS_HEADER;
        if (has_place) {
            header = i;
            *found_names = found;
        }
    }
    return header;
}

/* Returns the index of the first row below the titles. */
static size_t find_first_row(const struct syntax *syntax, const struct sample *sample,
                             struct reading *reading) {
    if (syntax->has_no_header)
        return 0;
    size_t header = find_named_header(syntax, sample, &reading->found_names);
    if (header == sample->count)
        header = guess_header(sample);
    if (header < sample->count || syntax->has_header || has_named_field(syntax))
        reading->first_row = FIRST_ROW_IS_HEADER;
    else if (!sample->rows[0].is_comment)
        reading->first_row = judge_row(sample, 0);
    return header < sample->count ? header : 0;
}

static enum fit rate_fit(const struct sample *sample, size_t first, bool has_header) {
    size_t rows = 0, with_delimiter = 0, with_same_width = 0;
    uint32_t width = 0;
    for (size_t i = first; i < sample->count; i++) {
        const struct row *row = &sample->rows[i];
        if (row->is_comment && !(has_header && i == first))
            continue;
        if (row->is_badly_quoted && rows == 0)
            return FIT_NONE;
        width = rows++ ? width : row->width;
        with_delimiter += row->width > 1;
        with_same_width += row->width == width && !row->is_badly_quoted;
    }
    if (width > 1)
        return with_same_width == rows ? FIT_EVEN : FIT_RAGGED;
    if (!has_header && with_delimiter > 1 && 2 * with_delimiter > rows)
        return FIT_RAGGED;
    return with_delimiter ? FIT_STRAY : FIT_NONE;
}

static bool may_be_padded(const struct syntax *syntax, char delimiter) {
    for (size_t i = 0; i < syntax->field_count; i++)
        if (*(const char *)syntax->fields[i].typed.data == ' ')
            return false;
    return !syntax->is_raw && !isspace((unsigned char)delimiter);
}

/* A header shows that alone. Without one, all rows must. */
static bool is_padded(const struct sample *sample, size_t first, bool has_header) {
    bool is_so = sample->dialect.is_padded && sample->rows[first].width > 1;
    for (size_t i = first; i < (has_header ? first + 1 : sample->count); i++)
        is_so &=
            sample->rows[i].is_padded && (sample->rows[i].width > 1 || sample->rows[i].is_comment);
    return is_so;
}

static struct reading read_with(const struct syntax *syntax, char delimiter, struct text text,
                                struct sample *sample) {
    struct reading reading = {.dialect = {delimiter, .has_quoting = syntax->framing != FRAMING_TSV,
                                          .is_padded = may_be_padded(syntax, delimiter)}};
    if (delimiter == '\t' && !syntax->framing) {
        const char *row = find_row_with_quote(syntax, text);
        enum quotes quotes =
            row ? judge_quotes(syntax, (struct text){row, text.end, NULL}) : QUOTES_ARE_TEXT;
        reading.is_quoting_open = !row;
        reading.doubtful_quotes = quotes == QUOTES_ARE_DOUBTFUL ? row : NULL;
        reading.dialect.has_quoting = quotes == QUOTES_ENCLOSE;
    }
    take_sample(syntax, reading.dialect, text, sample);
    if (sample->count == 0) {
        reading.dialect.is_padded = false;
        return reading;
    }
    size_t first = find_first_row(syntax, sample, &reading);
    bool has_header = reading.first_row == FIRST_ROW_IS_HEADER;
    reading.first = sample->rows[first];
    reading.is_header_a_value = reading.first.filled == 1 && could_be_value(sample, first);
    reading.fit = rate_fit(sample, first, has_header);
    reading.dialect.is_padded = is_padded(sample, first, has_header);
    return reading;
}

/* ---- The choice ---- */

char delimiter_named_by(bitsift_key line) {
    const char *text = line.data;
    size_t quotes = line.size && text[0] == '"';
    if (line.size < 5 + 2 * quotes || memcmp(text + quotes, "sep=", 4) != 0)
        return 0;
    /* A spreadsheet may have filled the row up. */
    char delimiter = text[4 + quotes];
    for (size_t i = 5 + 2 * quotes; i < line.size; i++)
        if (text[i] != delimiter)
            return 0;
    return (char)(delimiter == '"' ? 0 : delimiter);
}

static uint64_t last_column(const struct syntax *syntax) {
    uint64_t last = 0;
    for (size_t i = 0; i < syntax->field_count; i++)
        last = larger(last, syntax->fields[i].column);
    return last;
}

static char usual_delimiter(const struct syntax *syntax) {
    enum framing framing = syntax->framing ? syntax->framing : syntax->framing_by_name;
    bool is_csv = framing == FRAMING_CSV || (framing != FRAMING_TSV && has_named_field(syntax));
    return is_csv ? ',' : '\t';
}

/* Whether a delimiter that fits is more likely to be one than to be text in a single column. */
static bool is_credible(const struct syntax *syntax, const struct reading *reading) {
    char delimiter = reading->dialect.delimiter;
    if (reading->found_names || last_column(syntax) > 1)
        return true;
    if (syntax->field_count ? reading->first.width < 2 && !reading->first.is_comment
                            : reading->fit < FIT_RAGGED)
        return false;
    if (delimiter == '\t' || reading->first_row == FIRST_ROW_IS_HEADER)
        return true;
    if (delimiter == '|' || (syntax->framing_by_name == FRAMING_TSV && !syntax->framing))
        return false;
    return reading->fit == FIT_EVEN || usual_delimiter(syntax) == ',';
}

/* Whether the other reading takes a whole header, with a name that -f gives, for a title. */
static bool has_header_in_titles_of(const struct reading *one, const struct reading *other) {
    return one->found_names && one->first.filled > 1 && !one->first.is_padded &&
           !one->first.is_comment && one->first.next < other->first.next;
}

/* Positive if the first is the better. Text seldom holds a tab, and often a '|'. */
static int compare_readings(const struct reading *one, const struct reading *other) {
    if (one->found_names != other->found_names)
        return one->found_names > other->found_names ? 1 : -1;
    /* The header of a single column shows no delimiter, so the earlier choice stands. */
    if (one->found_names && one->first.width < 2 && other->first.width < 2)
        return -1;
    if (has_header_in_titles_of(one, other) || has_header_in_titles_of(other, one))
        return one->first.next < other->first.next ? 1 : -1;
    if (one->fit != other->fit)
        return one->fit > other->fit ? 1 : -1;
    /* A header that fits the rows is no title, as in "name;sum" above "Bo;1,50". */
    if (one->fit == FIT_EVEN && one->first.text.data != other->first.text.data)
        return one->first.text.data < other->first.text.data ? 1 : -1;
    char ours = one->dialect.delimiter, theirs = other->dialect.delimiter;
    return (ours == '\t' || theirs == '|') - (theirs == '\t' || ours == '|');
}

static const char *option_for(char delimiter) {
    if (delimiter == '\t' || delimiter == ',')
        return delimiter == ',' ? "-d ," : "-d tab";
    return delimiter == ';' ? "-d ';'" : "-d '|'";
}

static bool pick_same_columns(const struct syntax *syntax, const struct reading *best) {
    return syntax->field_count == 0 || best->fit < FIT_RAGGED ||
           (has_named_field(syntax) && !best->found_names);
}

static struct reading choose_reading(const struct syntax *syntax, struct text text,
                                     struct sample *sample, struct failure *failure) {
    char usual = usual_delimiter(syntax), rival = 0, doubted = 0;
    const char delimiters[] = {usual, usual == ',' ? '\t' : ',', ';', '|'};
    struct reading best = read_with(syntax, usual, text, sample);
    bool has_credible = false;
    for (size_t i = 0; i < sizeof delimiters; i++) {
        if (i > 0 && !memchr(text.start, delimiters[i], size_of_text(text)))
            continue;
        struct reading reading = i ? read_with(syntax, delimiters[i], text, sample) : best;
        if (reading.fit == FIT_NONE && !reading.found_names)
            continue;
        if (!is_credible(syntax, &reading)) {
            bool is_text = syntax->framing_by_name == FRAMING_TSV && delimiters[i] != usual &&
                           reading.first_row == FIRST_ROW_IS_HEADER;
            doubted = (char)(doubted || is_text ? doubted : delimiters[i]);
            continue;
        }
        int order = has_credible ? compare_readings(&reading, &best) : 1;
        rival = (char)(order > 0 ? 0 : order == 0 ? delimiters[i] : rival);
        best = order > 0 ? reading : best;
        has_credible = true;
    }
    if (rival && !pick_same_columns(syntax, &best))
        fail_at(failure, text.start,
                "the columns could end at either of two delimiters; give %s or %s",
                option_for(best.dialect.delimiter), option_for(rival));
    if (has_credible || !syntax->field_count || has_named_field(syntax))
        return best;
    if (doubted &&
        (doubted == usual || !is_told_table(syntax) || syntax->framing_by_name == FRAMING_TSV))
        fail_at(
            failure, text.start,
            "it is not clear whether the lines have columns; give %s if they do, or leave out -f",
            option_for(doubted));
    else if (!is_told_table(syntax) && syntax->skipping.kind == BITSIFT_KEYS_TEXT &&
             memchr(text.start, ' ', size_of_text(text)))
        fail_at(failure, text.start,
                "the first lines have no tab, comma or semicolon; give the delimiter, as in -d ' "
                "', or leave out -f");
    return best;
}

void take_first_row_as_header(struct syntax *syntax) {
    syntax->table.first_row = FIRST_ROW_IS_HEADER;
    syntax->head_size = syntax->table.first_row_end;
}

void settle_table(struct syntax *syntax, struct text text, struct failure *failure) {
    const char *start = text.start, *line_end = find_line_end(syntax, text);
    char delimiter = delimiter_named_by(without_cr(span_between(start, line_end)));
    if (delimiter)
        text.start = line_end + 1;
    if (syntax->delimiter || syntax->framing == FRAMING_TSV)
        delimiter = (char)(syntax->delimiter ? syntax->delimiter : '\t');
    struct sample *sample = resize(NULL, sizeof *sample);
    struct reading reading = delimiter ? read_with(syntax, delimiter, text, sample)
                                       : choose_reading(syntax, text, sample, failure);
    release(sample);
    if (reading.doubtful_quotes)
        fail_at_quotes(reading.doubtful_quotes, failure);

    struct table_form *table = &syntax->table;
    bool is_one_column =
        !delimiter && !syntax->framing && reading.first.width < 2 && reading.fit < FIT_RAGGED;
    *table = (struct table_form){
        .dialect = reading.dialect,
        .is_quoting_open = reading.is_quoting_open,
        .width = larger(reading.first.width, is_one_column || reading.fit < FIT_RAGGED ? 1 : 2),
        .whole_key = is_one_column ? KEY_OF_ONE_COLUMN : KEY_OF_CELLS,
        .first_row = reading.first_row,
        .is_header_a_value = reading.is_header_a_value,
        .is_header_guessed = !has_named_field(syntax) && !syntax->has_header};
    take_format(syntax);
    syntax->head_size = (size_t)(text.start - start);
    if (!reading.first.next) {
        if (has_named_field(syntax))
            fail_at(failure, text.start, "%s",
                    memchr(text.start, '"', size_of_text(text))
                        ? csv_format.unended_message
                        : "the table starts with no header");
        return;
    }
    table->title_size = (size_t)((const char *)reading.first.text.data - start);
    table->first_row_end = (size_t)(reading.first.next - start);
    learn_names(table, reading.first.text);
    /* A program that reads the answers waits for one to every line that it sent as data. */
    if (table->is_header_guessed && syntax->skipping.keeps_blank_lines)
        table->first_row = FIRST_ROW_IS_DATA;
    if (table->first_row == FIRST_ROW_IS_HEADER)
        take_first_row_as_header(syntax);
    if (!has_failed(failure))
        find_named_columns(syntax, reading.first.text, failure);
}
