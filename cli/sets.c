#include "sets.h"

#include "remote/address.h"
#include "report.h"
#include "undo.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A long list may be mostly repeats, so its length alone commits only some 400 MB. */
enum { LEAST_GUESS = 4096, MOST_GUESS = 64000000 };
/* For input of unknown length, where no file is to be kept small: 13 MB stay in the cache. */
enum { BLIND_GUESS = 1 << 21 };

bitsift_info describe_set(const bitsift_set *set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return info;
}

const char *explain_status(bitsift_status status) {
    switch (status) {
    case BITSIFT_ERROR_IO:
        if (errno == EBUSY)
            return "the file is busy, as one that is mounted on its own cannot be replaced; mount "
                   "its directory instead";
        return errno == ESTALE ? "the file was moved or replaced while this run was writing it; "
                                 "keys since the last commit are not recorded"
                               : strerror(errno);
    case BITSIFT_ERROR_FORMAT:
        return "not a bitsift set; the set comes before the lists, and 'bitsift create' makes one";
    case BITSIFT_ERROR_DAMAGED:
        return "the set is damaged or cut short; restore it from a copy, or rebuild it";
    case BITSIFT_ERROR_NEWER:
        return "the set was written by a later version of bitsift; upgrade to read it";
    case BITSIFT_ERROR_EXISTS:
        return "already exists; add --force to replace it";
    default:
        return bitsift_status_text(status);
    }
}

void require_success(bitsift_status status, const char *path) {
    if (status < 0)
        die("%s: %s", path, explain_status(status));
}

static void check_options(const bitsift_options *options) {
    bool is_classic = options->structure == BITSIFT_CLASSIC;
    bool has_size = options->capacity || options->max_bytes || options->bits;
    if (options->structure == BITSIFT_BITMAP && options->keys && options->keys != BITSIFT_KEYS_INT)
        die("--bitmap holds only integers, so it cannot be used with --keys %s",
            bitsift_key_kind_name(options->keys));
    if (!is_classic && (options->bits || options->funnel))
        die("%s needs --layout classic", options->bits ? "--bits" : "--funnel");
    if (is_classic && options->seed)
        die("--layout classic takes no --seed, as Guava has none");
    if (options->bits && options->capacity && options->error_rate != 0)
        die("with --bits and --hashes, give -n or -p but not both: either decides the other");
    if (!has_size && (is_classic || options->flags & BITSIFT_NO_GROW))
        die("%s needs a size: give -n or -m", is_classic ? "--layout classic" : "--no-grow");
}

static _Noreturn void refuse_size(const bitsift_options *options) {
    bitsift_options uncapped = *options;
    bitsift_info plan = BITSIFT_INFO_INIT;
    uncapped.max_bytes = 0;
    uncapped.capacity += !options->capacity && !options->bits;
    if (options->error_rate == 0 && options->capacity && !options->bits)
        uncapped.error_rate = 0.5;
    if (bitsift_plan(&uncapped, &plan) < 0)
        die("%s asks for more than the limit of %s for a set; lower it, or raise -p",
            options->bits ? "--bits" : "--capacity (-n)", size_phrase(BITSIFT_MAX_BYTES).text);
    if (!options->capacity && !options->bits)
        die("--memory %s is too little even for one key, which needs about %s; raise -m",
            size_phrase(options->max_bytes).text, size_phrase(plan.bytes).text);
    if (options->error_rate == 0 && !options->bits)
        die("%s keys need about %s even at a rate of %s, more than --memory %s; raise -m, or "
            "lower -n",
            count_phrase(plan.capacity).text, size_phrase(plan.bytes).text,
            rate_phrase(plan.error_rate).text, size_phrase(options->max_bytes).text);
    die("%s keys at a rate of %s need about %s, more than --memory %s; raise -m or -p, or lower -n",
        count_phrase(plan.capacity).text, rate_phrase(plan.error_rate).text,
        size_phrase(plan.bytes).text, size_phrase(options->max_bytes).text);
}

void refuse_funnel(void) {
    die("--keys and --funnel disagree: the int and long funnels go with --keys int");
}

bitsift_info plan_set(const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    check_options(options);
    bitsift_status status = bitsift_plan(options, &plan);
    if (status == BITSIFT_ERROR_TOO_LARGE)
        refuse_size(options);
    if (status == BITSIFT_ERROR_ARGUMENT)
        refuse_funnel();
    /* Two keys whose hashes agree modulo the size share all their bits, which puts a floor of about
     * keys / bits^2 under the rate. */
    double bits = (double)plan.bytes * 8;
    if (plan.structure == BITSIFT_CLASSIC &&
        (double)plan.capacity * 10 > plan.error_rate * bits * bits)
        warning("a classic filter this small misses a rate of %s, as it does in Guava; the blocked "
                "layout keeps it",
                rate_phrase(plan.error_rate).text);
    return plan;
}

bitsift_options options_to_create(const struct arguments *arguments, const struct lists *lists,
                                  bool will_be_saved) {
    bitsift_options options = arguments->set, guess = options;
    plan_set(&options);
    /* A saved set under -m takes the whole cap at once, as that holds the most keys. */
    bool may_guess = options.structure == BITSIFT_BLOCKED && !options.capacity &&
                     !(options.flags & BITSIFT_NO_GROW) && !(options.max_bytes && will_be_saved);
    uint64_t keys = may_guess ? estimate_keys(lists) : 0;
    if (may_guess && !keys && !will_be_saved && !options.max_bytes)
        keys = BLIND_GUESS;
    if (!keys || (options.max_bytes && keys > MOST_GUESS))
        return options;
    guess.capacity = keys < LEAST_GUESS ? LEAST_GUESS : keys > MOST_GUESS ? MOST_GUESS : keys;
    guess.error_rate = options.error_rate != 0 ? options.error_rate : BITSIFT_DEFAULT_ERROR_RATE;
    guess.flags |= BITSIFT_CAPACITY_GUESS;
    bitsift_info plan = BITSIFT_INFO_INIT;
    bool fits = bitsift_plan(&guess, &plan) == BITSIFT_OK &&
                (!options.max_bytes || plan.bytes <= options.max_bytes / 4);
    return fits ? guess : options;
}

static void require_memory(bitsift_status status, const bitsift_options *options) {
    if (status == BITSIFT_ERROR_MEMORY)
        die("not enough memory for a set of %s; lower -n or -m, or raise -p",
            size_phrase(plan_set(options).bytes).text);
}

bitsift_set *create_set(const struct arguments *arguments, const struct lists *lists,
                        bool will_be_saved) {
    bitsift_options options = options_to_create(arguments, lists, will_be_saved);
    bitsift_set *set;
    bitsift_status status = bitsift_create(&options, &set);
    require_memory(status, &options);
    require_success(status, "cannot make the set");
    return set;
}

static void require_agreement(bool agrees, const char *path, const char *option,
                              const char *saved) {
    if (!agrees)
        die("%s: %s contradicts the saved set, which has %s; leave the option out, or make a new "
            "set",
            path, option, saved);
}

/* The automatic seed is what 0 becomes at a tight rate, and is no secret. */
static bool agrees_in_seed(const struct arguments *arguments, uint64_t saved) {
    bool is_default = saved == 0 || saved == BITSIFT_AUTO_SEED;
    if (arguments->has_random_seed)
        return !is_default;
    return arguments->set.seed ? arguments->set.seed == saved : is_default;
}

void check_agreement(const char *path, const struct arguments *arguments,
                     const bitsift_info *saved) {
    const bitsift_options *asked = &arguments->set;
    bool is_classic = saved->structure == BITSIFT_CLASSIC;
    const char *structure = saved->structure == BITSIFT_BITMAP ? "a bitmap"
                            : is_classic                       ? "the classic layout"
                                                               : "the blocked layout";
    if (GIVEN(arguments, BITMAP) || GIVEN(arguments, LAYOUT))
        require_agreement(asked->structure == saved->structure, path,
                          GIVEN(arguments, BITMAP) ? "--bitmap" : "--layout", structure);
    require_agreement(!GIVEN(arguments, KEYS) || asked->keys == saved->keys, path, "--keys",
                      bitsift_key_kind_name(saved->keys));
    require_agreement(!asked->capacity || asked->capacity == saved->initial_capacity, path,
                      "--capacity (-n)", count_phrase(saved->initial_capacity).text);
    /* As messages show it, since a rate that was worked out has more digits than anyone types. */
    struct phrase rate = rate_phrase(saved->error_rate);
    require_agreement(asked->error_rate == 0 ||
                          !strcmp(rate_phrase(asked->error_rate).text, rate.text),
                      path, "--error-rate (-p)", rate.text);
    require_agreement(!asked->max_bytes || asked->max_bytes == saved->max_bytes, path,
                      "--memory (-m)",
                      saved->max_bytes ? size_phrase(saved->max_bytes).text : "no cap");
    require_agreement(!GIVEN(arguments, NO_GROW) || saved->flags & BITSIFT_NO_GROW, path,
                      "--no-grow", "growth");
    require_agreement(
        !GIVEN(arguments, SEED) || agrees_in_seed(arguments, saved->seed), path, "--seed",
        saved->seed == BITSIFT_AUTO_SEED ? "the automatic seed" : count_phrase(saved->seed).text);
    if (!asked->bits)
        return;
    require_agreement(is_classic, path, "--bits", structure);
    require_agreement((asked->bits - 1) / 64 + 1 == saved->bytes / 8, path, "--bits",
                      count_phrase(saved->bytes * 8).text);
    require_agreement(asked->hashes == saved->hashes, path, "--hashes",
                      count_phrase(saved->hashes).text);
}

static void announce_wait(const char *path) {
    warning("%s: waiting for another process that is writing it", path);
}

static bitsift_status open_patiently(const char *path, bitsift_options options, bitsift_set **set) {
    options.flags |= BITSIFT_NO_WAIT;
    bitsift_status status = bitsift_open(path, &options, set);
    if (status != BITSIFT_ERROR_LOCKED)
        return status;
    announce_wait(path);
    options.flags &= ~(uint32_t)BITSIFT_NO_WAIT;
    return bitsift_open(path, &options, set);
}

void warn_if_overfilled(bitsift_info info, const char *path) {
    if (info.is_overfilled)
        warning("%s: the filter is past its capacity, so false positives are more common than %s",
                path, rate_phrase(info.error_rate).text);
}

static bitsift_set *accept_opened(bitsift_status status, const char *path,
                                  const struct arguments *arguments, bitsift_set *set) {
    struct stat file;
    if (status == BITSIFT_ERROR_FORMAT && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
        file.st_size == 0)
        die("%s: the file is empty, and so not a bitsift set; a new set needs a free name", path);
    require_success(status, path);
    bitsift_info info = describe_set(set);
    check_agreement(path, arguments, &info);
    warn_if_overfilled(info, path);
    return set;
}

static bitsift_options options_to_open(const struct arguments *arguments, uint32_t flags) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.flags = flags | (arguments->set.flags & BITSIFT_OVERFILL);
    return options;
}

void require_file_name(const char *path) {
    if (is_standard_stream(path))
        die("a set must be a file, not '-'");
    if (is_standard_output(path))
        die("%s is both the set and the output; write to another file", path);
    if (is_address(path))
        die("%s: this command works only on files; 'bitsift copy' moves a set to or from a server",
            path);
}

bitsift_set *open_set(const char *path, const struct arguments *arguments, uint32_t flags) {
    bitsift_set *set;
    require_file_name(path);
    bitsift_status status = open_patiently(path, options_to_open(arguments, flags), &set);
    return accept_opened(status, path, arguments, set);
}

/* BITSIFT_ERROR_LOCKED if another process is making the set too. */
static bitsift_status open_new(const char *path, bitsift_options options, bitsift_set **set) {
    options.flags |= BITSIFT_CREATE | BITSIFT_NO_WAIT;
    bool was_free = access(path, F_OK) < 0;
    bitsift_status status = bitsift_open(path, &options, set);
    require_memory(status, &options);
    /* The call opens a set that another process has just made, without saying so. */
    if (status == BITSIFT_OK && was_free && !describe_set(*set).count &&
        !describe_set(*set).allowed)
        note_new_file(path);
    return status;
}

bitsift_set *open_or_create_set(const char *path, const struct arguments *arguments,
                                const struct lists *lists) {
    bitsift_set *set;
    require_file_name(path);
    bitsift_status status = open_patiently(path, options_to_open(arguments, BITSIFT_WRITE), &set);
    if (status == BITSIFT_ERROR_IO && errno == ENOENT) {
        bitsift_options options = options_to_create(arguments, lists, true);
        status = open_new(path, options, &set);
        options.flags |= BITSIFT_CREATE;
        if (status == BITSIFT_ERROR_LOCKED)
            status = open_patiently(path, options, &set);
    }
    return accept_opened(status, path, arguments, set);
}

void commit_set(bitsift_set *set, const char *path) {
    bitsift_status status = bitsift_commit(set);
    if (status < 0)
        die("%s: cannot save: %s", path, explain_status(status));
}

bool holds_a_set(const char *path) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    bitsift_set *set;
    options.max_bytes = 1; /* so that nothing is loaded */
    bitsift_status status = bitsift_open(path, &options, &set);
    bitsift_free(set);
    return status != BITSIFT_ERROR_FORMAT && status != BITSIFT_ERROR_IO;
}

void check_can_save(const char *path, const struct arguments *arguments) {
    struct stat status;
    require_file_name(path);
    if (stat(path, &status) < 0)
        return;
    if (!S_ISREG(status.st_mode))
        die("%s: a set must be a regular file", path);
    if (GIVEN(arguments, FORCE))
        return;
    require_success(access(path, R_OK) ? BITSIFT_ERROR_IO : BITSIFT_OK, path);
    /* It is most likely one of the user's lists, which --force would destroy. */
    if (status.st_size && !holds_a_set(path))
        die("%s: already exists and is not a bitsift set; the set to write needs a name of its "
            "own, so check the order of the arguments",
            path);
    require_success(BITSIFT_ERROR_EXISTS, path);
}

void save_set(const bitsift_set *set, const char *path, const struct arguments *arguments) {
    uint32_t flags = GIVEN(arguments, FORCE) ? BITSIFT_REPLACE : 0;
    bitsift_status status = bitsift_save_file(set, path, flags | BITSIFT_NO_WAIT);
    if (status == BITSIFT_ERROR_LOCKED) {
        announce_wait(path);
        status = bitsift_save_file(set, path, flags);
    }
    require_success(status, path);
}
