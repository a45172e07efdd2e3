#include "input/parquet.h"

#include "common/paths.h"
#include "records/history.h"

#include <unistd.h>

enum { MARK_BYTES = 4 };

bool has_parquet_name(const char *path) {
    size_t size = strlen(path);
    return has_suffix(path, size, ".parquet") || has_suffix(path, size, ".parq") ||
           has_suffix(path, size, ".pq");
}

static bool is_mark(const char *bytes) {
    return memcmp(bytes, "PAR1", MARK_BYTES) == 0;
}

/* A list of words may start and end with the mark too, but has no size that fits before it. */
bool has_parquet_marks(const char *path) {
    struct {
        uint32_t footer_bytes;
        char mark[MARK_BYTES];
    } end;
    char start[MARK_BYTES];
    struct stat status;
    int fd = open_to_read(path);
    bool has_marks =
        pread(fd, start, sizeof start, 0) == sizeof start && is_mark(start) &&
        fstat(fd, &status) == 0 &&
        pread(fd, &end, sizeof end, status.st_size - (off_t)sizeof end) == sizeof end &&
        is_mark(end.mark) && end.footer_bytes < status.st_size &&
        end.footer_bytes < UINT32_C(1) << 27;
    close_descriptor(fd);
    return has_marks;
}

struct syntax syntax_for_parquet(struct syntax syntax) {
    syntax.is_parquet = syntax.is_raw = true;
    syntax.framing_by_name = FRAMING_JSONL;
    syntax.terminator = '\n';
    syntax.delimiter = syntax.separator = 0;
    syntax.has_header = syntax.has_no_header = false;
    choose_format(&syntax);
    return syntax;
}

struct field_path path_of_field(const struct field *field, char room[MAX_FIELD_NAME_BYTES + 1]) {
    struct field_path path = {.names = room};
    for (bitsift_key typed = field->typed; typed.data;) {
        path.size += name_of_typed(take_typed_part(&typed, '.'), room + path.size).size;
        room[path.size++] = '\0';
    }
    return path;
}

/* ---- The source ---- */

struct parquet_source {
    struct source source;
    void *reader;
    struct digest *digest;
    struct json_rows rows;
    size_t given;          /* of their text */
    uint64_t bytes_before; /* that the rows before them stand for */
};

static enum read_result read_rows(struct source *source, const struct read_request *request) {
    struct parquet_source *parquet = (struct parquet_source *)source;
    struct json_rows *rows = &parquet->rows;
    size_t wanted = request->size;
    while (wanted && !is_stopped(request->stop)) {
        if (parquet->given == rows->size) {
            parquet->bytes_before = source->bytes_read = rows->bytes_read;
            parquet->given = 0;
            if (!present_caller()->parquet->read(parquet->reader, rows))
                die_with(JOB_FAILED);
        }
        size_t size = smaller(wanted, rows->size - parquet->given);
        if (size == 0)
            break;
        append(request->into, rows->text + parquet->given, size);
        parquet->given += size;
        wanted -= size;
        double share = (double)parquet->given / (double)rows->size;
        source->bytes_read = parquet->bytes_before + 1 +
                             (uint64_t)(share * (double)(rows->bytes_read - parquet->bytes_before));
    }
    if (wanted < request->size)
        return READ_BYTES;
    if (is_stopped(request->stop))
        return READ_STOP;
    source->bytes_read = rows->bytes_read;
    if (parquet->digest)
        *parquet->digest = digest_of_file(source->name);
    return READ_END;
}

static void close_source(struct source *source) {
    let_go(((struct parquet_source *)source)->reader);
    release(source);
}

static const struct source_functions functions = {.read = read_rows, .close = close_source};

/* The fields of the set's history come too, or it could not be seen that the rows have them. */
static void *open_fields(const char *path, const struct syntax *syntax) {
    char rooms[2 * MAX_FIELDS][MAX_FIELD_NAME_BYTES + 1];
    struct field_path paths[2 * MAX_FIELDS];
    size_t count = 0;
    for (; count < syntax->field_count; count++)
        paths[count] = path_of_field(&syntax->fields[count], rooms[count]);
    const struct history *history = syntax->field_count ? syntax->history : NULL;
    for (size_t i = 0; history && i < history->field_count; i++, count++) {
        paths[count] = path_of_field(&history->fields[i], rooms[count]);
        paths[count].is_optional = true;
    }
    const struct caller *caller = present_caller();
    return hold(caller->parquet->open_reader(caller->context, path, paths, count),
                caller->parquet->close);
}

struct source *open_parquet_source(const char *path, const struct syntax *syntax,
                                   struct digest *digest) {
    if (!present_caller()->parquet)
        die("%s: is a Parquet file, which only dedup and check of the Python package read", path);
    struct parquet_source *parquet = resize(NULL, sizeof *parquet);
    *parquet = (struct parquet_source){.source = {.functions = &functions, .name = path},
                                       .reader = open_fields(path, syntax),
                                       .digest = digest};
    if (!parquet->reader)
        die_with(JOB_FAILED);
    return &parquet->source;
}
