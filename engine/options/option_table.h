/* Every option of every command, in the order of the help. options.h explains the columns.
 *
 * This file is included twice, with ROW defined to make the enum and then the array. So a new
 * option is a row here and, unless GIVEN is all that its users need, a field in struct job.
 * A command takes it through its group, or by naming it. */

/* clang-format off */
ROW(STATE, .name = "state", .letter = 's', .value = "SET", .names_file = true,
    .help = "remember keys across runs; creates SET if missing",
    .read = read_text, .field = FIELD(state))
ROW(SEEN, .name = "seen", .value = "FILE", .names_file = true, .may_repeat = true,
    .help = "this list's keys count as seen; may be repeated",
    .read = read_another_text, .field = FIELD(seen))
ROW(EXACT, .name = "exact",
    .help = "compare the keys' bytes, so no new line is ever dropped")
ROW(TEMP_DIR, .name = "temp-dir", .value = "DIR", .names_file = true,
    .help = "for what --exact cannot hold in -m (default: TMPDIR)",
    .read = read_text, .field = FIELD(temporary_directory),
    .needs_one_of = OPTION(EXACT))
ROW(INVERT, .name = "invert", .letter = 'v',
    .help = "print only the lines that would be left out")
ROW(LIMIT, .name = "limit", .value = "N",
    .help = "stop after N new lines",
    .read = read_count, .least = 0, .most = UINT64_MAX, .field = FIELD(limit))
ROW(SORT, .name = "sort",
    .help = "with a bitmap: print the values in ascending order",
    .excludes = OPTION(INVERT) | OPTION(CHECKPOINT), .needs_one_of = OPTION(STATE) | OPTION(BITMAP))
ROW(CHECKPOINT, .name = "checkpoint", .value = "SECONDS",
    .help = "commit the state this often (default 60; in a server 1)",
    .read = read_seconds, .field = FIELD(checkpoint_seconds),
    .needs_one_of = OPTION(STATE))
ROW(OUTPUT, .name = "output", .letter = 'o', .value = "FILE", .names_file = true,
    .help = "write FILE whole or not at all; it may be an input",
    .read = read_text, .field = FIELD(output),
    .excludes = OPTION(OUTPUT_DIR) | OPTION(CHECKPOINT) | OPTION(COUNT) | OPTION(SILENT))
ROW(DROPPED, .name = "dropped", .value = "FILE", .names_file = true,
    .help = "also write the records that were left out",
    .read = read_text, .field = FIELD(dropped),
    .excludes = OPTION(EXPLAIN) | OPTION(ANSWERS) | OPTION(SILENT))
ROW(OUTPUT_DIR, .name = "output-dir", .value = "DIR", .names_file = true,
    .help = "one output for each FILE, with its name and compression",
    .read = read_text, .field = FIELD(output_directory),
    .excludes = OPTION(LIMIT) | OPTION(SORT) | OPTION(KEY) | OPTION(COUNT) | OPTION(SILENT))
ROW(GIVE_UP, .name = "give-up",
    .help = "forget the state's unfinished --output-dir run",
    .needs_one_of = OPTION(STATE))
ROW(EXPLAIN, .name = "explain",
    .help = "print each key with the entry that decided",
    .excludes = OPTION(INVERT) | OPTION(ANSWERS) | OPTION(COUNT) | OPTION(SILENT))
ROW(ANSWERS, .name = "answers",
    .help = "print 1 or 0 for every line, as it arrives",
    .excludes = OPTION(INVERT) | OPTION(COUNT) | OPTION(SILENT) | OPTION(SPLIT))
ROW(KEY, .name = "key", .letter = 'k', .value = "KEY", .may_repeat = true,
    .help = "this key in place of a list; may be repeated",
    .read = read_typed_key,
    .excludes = OPTION(FIELD) | OPTION(DELIMITER) | OPTION(FORMAT) | OPTION(HEADER))
ROW(COUNT, .name = "count", .letter = 'c',
    .help = "print only the number of selected lines")
ROW(SILENT, .letter = 'q',
    .help = "print nothing; stop at the first selected line")
ROW(ALLOW, .name = "allow", .value = "FILE", .names_file = true,
    .help = "put these keys on the allowlist",
    .read = read_text, .field = FIELD(allow_file))
ROW(REMOVE, .name = "remove",
    .help = "take the keys off the allowlist")
ROW(LIST, .name = "list",
    .help = "print the allowlist",
    .excludes = OPTION(KEY) | OPTION(REMOVE))
ROW(OP, .name = "op", .value = "OP",
    .help = "for bitmaps: or (default), and, xor, andnot",
    .read = read_choice, .choices = operation_name, .field = FIELD(operation))
ROW(FROM, .name = "from", .value = "FORMAT",
    .help = "the format of IN, which is one of those above",
    .read = read_choice, .choices = import_format_name, .field = FIELD(exchange_format))
ROW(FILTER, .name = "filter", .value = "NAME",
    .help = "which of several RedisBloom filters in IN",
    .read = read_text, .field = FIELD(filter_name))
ROW(TO, .name = "to", .value = "FORMAT",
    .help = EXPORT_FORMAT_NAMES,
    .read = read_choice, .choices = export_format_name, .field = FIELD(exchange_format))
/* The automatic funnel, which is 0, is had by leaving the option out. */
ROW(FUNNEL, .name = "funnel", .value = "FUNNEL",
    .help = "Guava's: utf8, bytes, chars, int or long",
    .read = read_choice, .choices = bitsift_funnel_name, .least = BITSIFT_FUNNEL_UTF8,
    .field = FIELD(set.funnel))
ROW(FORCE, .name = "force",
    .help = "replace an existing file")
ROW(SOCKETMAP, .name = "socketmap", .value = "ADDRESS",
    .help = "inet:127.0.0.1:PORT or unix:PATH",
    .read = read_text, .field = FIELD(socketmap))
ROW(REPLY, .name = "reply", .value = "TEXT",
    .help = "the value of a listed key (default: REJECT listed)",
    .read = read_text, .field = FIELD(reply))
ROW(LOG_HITS, .name = "log-hits",
    .help = "say on standard error which keys were found, and why")

ROW(CAPACITY, .name = "capacity", .letter = 'n', .value = "N", .group = SET_OPTIONS,
    .help = "expected distinct keys: 50000, 1e9, 10M, 1B",
    .read = read_count, .least = 1, .most = UINT64_MAX, .field = FIELD(set.capacity))
ROW(ERROR_RATE, .name = "error-rate", .letter = 'p', .value = "P", .group = SET_OPTIONS,
    .help = "false-positive rate: 0.01, 1%, 1e-6 (default 1e-9)",
    .read = read_rate, .field = FIELD(set.error_rate))
ROW(MEMORY, .name = "memory", .letter = 'm', .value = "SIZE", .group = SET_OPTIONS,
    .help = "hard cap on the set: 1.25GB, 512MiB",
    .read = read_size, .field = FIELD(set.max_bytes))
ROW(NO_GROW, .name = "no-grow", .group = SET_OPTIONS,
    .help = "stay at -n; when full, stop with exit status 3",
    .read = read_set_flag, .constant = BITSIFT_NO_GROW)
ROW(OVERFILL, .name = "overfill",
    .help = "when full, warn and go on at a rising rate",
    .read = read_set_flag, .constant = BITSIFT_OVERFILL)
ROW(BITMAP, .name = "bitmap", .group = SET_OPTIONS,
    .help = "an exact bitmap of non-negative integers",
    .read = read_constant, .constant = BITSIFT_BITMAP, .field = FIELD(set.structure),
    .excludes = OPTION(ALLOW) | OPTION(FUNNEL) | OPTION(CAPACITY) | OPTION(ERROR_RATE) |
                OPTION(NO_GROW) | OPTION(OVERFILL) | OPTION(LAYOUT) | OPTION(BITS) |
                OPTION(HASHES) | OPTION(SEED) | OPTION(IGNORE_CASE) | OPTION(URL_RULE) |
                TEXT_OPTIONS | OPTION(OVERLAP))
ROW(WINDOW, .name = "window", .value = "AGE", .group = SET_OPTIONS,
    .help = "forget a key after 90s, 15m, 12h, 7d or 2w",
    .read = read_age, .field = FIELD(set.window),
    .excludes = OPTION(WINDOW_KEYS) | OPTION(BITMAP) | OPTION(LAYOUT) | OPTION(BITS) |
                OPTION(FUNNEL) | OPTION(OVERFILL))
ROW(WINDOW_KEYS, .name = "window-keys", .value = "N", .group = SET_OPTIONS,
    .help = "forget a key once N newer ones have come",
    .read = read_count, .least = 1, .most = BITSIFT_MAX_BYTES, .field = FIELD(set.window_keys),
    .excludes = OPTION(BITMAP) | OPTION(LAYOUT) | OPTION(BITS) | OPTION(FUNNEL) | OPTION(OVERFILL))
ROW(REFRESH, .name = "refresh", .group = SET_OPTIONS,
    .help = "with a window: a repeat restarts its key's age",
    .read = read_set_flag, .constant = BITSIFT_REFRESH)
ROW(SHARDS, .name = "shards", .value = "N",
    .help = "in a server: split the set into N parts",
    .read = read_count, .least = 1, .most = MAX_SHARDS, .field = FIELD(shards),
    .excludes = OPTION(BITMAP) | OPTION(BITS))
ROW(LAYOUT, .name = "layout", .value = "LAYOUT", .group = SET_OPTIONS,
    .help = "blocked, classic as in Guava, or table to remove",
    .read = read_layout, .choices = layout_name, .field = FIELD(set.structure))
ROW(BITS, .name = "bits", .value = "M", .group = SET_OPTIONS,
    .help = "classic: the number of bits, with --hashes",
    .read = read_count, .least = 1, .most = UINT64_MAX, .field = FIELD(set.bits),
    .needs_one_of = OPTION(HASHES))
ROW(HASHES, .name = "hashes", .value = "K", .group = SET_OPTIONS,
    .help = "classic: the bits that each key sets",
    .read = read_count, .least = 1, .most = BITSIFT_MAX_HASHES, .field = FIELD(set.hashes),
    .needs_one_of = OPTION(BITS))
ROW(KEYS, .name = "keys", .value = "KIND", .group = SET_OPTIONS,
    .help = "text (default), url, domain, email, access or int",
    .read = read_choice, .choices = bitsift_key_kind_name, .field = FIELD(set.keys))
ROW(IGNORE_CASE, .name = "ignore-case", .letter = 'i', .group = SET_OPTIONS,
    .help = "keys that differ only in letter case are one key",
    .read = read_set_flag, .constant = BITSIFT_IGNORE_CASE)
ROW(URL_RULE, .name = "url-rule", .value = "RULE,...", .group = SET_OPTIONS, .may_repeat = true,
    .help = "for URLs: sort-query, drop-tracking, drop-routes, any-line",
    .read = read_set_flags, .choices = url_rule_name)
ROW(NEAR, .name = "near", .group = SET_OPTIONS,
    .help = "records are repeats if their texts are similar",
    .read = read_set_flag, .constant = BITSIFT_NEAR)
ROW(SIMILARITY, .name = "similarity", .value = "S", .group = SET_OPTIONS,
    .help = "how similar for --near: 0.5 to 1 (default 0.8)",
    .read = read_share, .least = 50, .field = FIELD(set.similarity))
ROW(PARAGRAPHS, .name = "paragraphs", .group = SET_OPTIONS,
    .help = "compare each line of the field; dedup cuts repeats",
    .read = read_set_flag, .constant = BITSIFT_PARAGRAPHS)
ROW(NGRAM, .name = "ngram", .value = "N", .group = SET_OPTIONS,
    .help = "compare texts by their runs of N words, such as 13",
    .read = read_count, .least = 1, .most = BITSIFT_MAX_NGRAM, .field = FIELD(set.ngram))
ROW(OVERLAP, .name = "overlap", .value = "SHARE", .group = SET_OPTIONS,
    .help = "of runs seen, above which texts match (dedup: 0.8)",
    .read = read_share, .field = FIELD(set.overlap))
ROW(SEED, .name = "seed", .value = "N|random", .group = SET_OPTIONS,
    .help = "the hash seed; by default a fixed one",
    .read = read_seed, .least = 0, .most = UINT64_MAX, .field = FIELD(set.seed))

ROW(FIELD, .name = "field", .letter = 'f', .value = "A,B", .group = LIST_OPTIONS,
    .may_repeat = true,
    .help = "the key's columns by number or name, or JSON fields",
    .read = read_fields, .least = 1, .most = UINT32_MAX)
ROW(FORMAT, .name = "format", .value = "FORMAT", .group = LIST_OPTIONS,
    .help = "lines, csv, tsv (never quoted) or jsonl",
    .read = read_choice, .choices = framing_name, .least = FRAMING_LINES,
    .field = FIELD(syntax.framing))
ROW(DELIMITER, .name = "delimiter", .letter = 'd', .value = "C", .group = LIST_OPTIONS,
    .help = "between columns: tab, or any other character",
    .read = read_character, .field = FIELD(syntax.delimiter))
ROW(HEADER, .name = "header", .group = LIST_OPTIONS,
    .help = "each file's first line is a header, not a key",
    .read = read_constant, .constant = true, .field = FIELD(syntax.has_header))
ROW(NO_HEADER, .name = "no-header", .group = LIST_OPTIONS,
    .help = "a table's first row is data, whatever it looks like",
    .read = read_constant, .constant = true, .field = FIELD(syntax.has_no_header),
    .excludes = OPTION(HEADER))
ROW(SPLIT, .name = "split", .value = "C", .group = LIST_OPTIONS,
    .help = "several values on a line, separated by C",
    .read = read_character, .field = FIELD(syntax.separator),
    .excludes = OPTION(FIELD) | OPTION(FORMAT) | OPTION(DELIMITER))
ROW(SKIP_INVALID, .name = "skip-invalid", .group = LIST_OPTIONS,
    .help = "go on past lines without a valid key, and count them",
    .read = read_constant, .constant = true, .field = FIELD(syntax.skips_invalid))
ROW(NULL, .name = "null", .letter = 'z', .group = LIST_OPTIONS,
    .help = "records end with NUL, not newline",
    .read = read_constant, .constant = '\0', .field = FIELD(syntax.terminator))
ROW(RAW, .name = "raw", .group = LIST_OPTIONS,
    .help = "keep CR, byte-order marks and NUL in keys",
    .read = read_constant, .constant = true, .field = FIELD(syntax.is_raw))
ROW(THREADS, .name = "threads", .letter = 'j', .value = "N", .group = LIST_OPTIONS,
    .help = "default: the cores available; output is the same",
    .read = read_count, .least = 1, .most = 256, .field = FIELD(threads))
ROW(STATS, .name = "stats", .group = LIST_OPTIONS,
    .help = "a closing summary on standard error")

ROW(JSON, .name = "json",
    .help = "print JSON, or give --stats as JSON")
ROW(QUIET, .name = "quiet",
    .help = "no progress or warnings")
ROW(HELP, .name = "help", .letter = 'h',
    .help = "show this help")
/* clang-format on */
