/* Parquet files as lists. The caller's library reads them, and gives the rows as JSON Lines. So a
 * row has the key that the same record has in that format. */
#ifndef INPUT_PARQUET_H
#define INPUT_PARQUET_H

#include "input/source.h"
#include "records/format.h"

bool has_parquet_name(const char *path);
/* For a regular file. One that cannot be read is not. */
bool has_parquet_marks(const char *path);

/* The options that say how text is written have no meaning there. */
struct syntax syntax_for_parquet(struct syntax syntax);

/* The names point into the room. */
struct field_path path_of_field(const struct field *field, char room[MAX_FIELD_NAME_BYTES + 1]);

/* Unless `digest` is NULL, it gets that of the file when the rows have ended. Dies on failure. */
struct source *open_parquet_source(const char *path, const struct syntax *syntax,
                                   struct digest *digest);

#endif
