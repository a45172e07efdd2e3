#include "settings.h"

#include "bitsift.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct settings settings = {.error_rate = 0.01,
                            .initial_size = 100,
                            .expansion = 2,
                            .max_filter_bytes = 4LL << 30,
                            .wants_bf_commands = true};

static const struct number {
    const char *name, *argument;
    long long *value, least, most;
    unsigned flags;
} numbers[] = {
    {"initial-size", "INITIAL_SIZE", &settings.initial_size, 1, MAX_BF_CAPACITY, 0},
    {"expansion", "EXPANSION", &settings.expansion, 0, MAX_BF_EXPANSION, 0},
    {"max-filter-bytes", "MAX_FILTER_BYTES", &settings.max_filter_bytes, 1, BITSIFT_MAX_BYTES,
     CONFIG_IS_MEMORY},
};

static const struct toggle {
    const char *name, *argument;
    bool *value;
    unsigned flags;
} toggles[] = {
    {"bf-commands", "BF_COMMANDS", &settings.wants_bf_commands, CONFIG_IS_IMMUTABLE},
    {"huge-pages", "HUGE_PAGES", &settings.wants_huge_pages, 0},
};

enum {
    NUMBER_COUNT = sizeof numbers / sizeof *numbers,
    TOGGLE_COUNT = sizeof toggles / sizeof *toggles,
};

static String *rate_text;

static long long get_number(const char *name, void *value) {
    (void)name;
    return *(long long *)value;
}

static int set_number(const char *name, long long number, void *value, String **error) {
    (void)name, (void)error;
    *(long long *)value = number;
    return SERVER_OK;
}

static int get_toggle(const char *name, void *value) {
    (void)name;
    return *(bool *)value;
}

static int set_toggle(const char *name, int is_on, void *value, String **error) {
    (void)name, (void)error;
    *(bool *)value = is_on;
    return SERVER_OK;
}

static String *get_rate(const char *name, void *data) {
    (void)name, (void)data;
    return rate_text;
}

static int set_rate(const char *name, String *text, void *data, String **error) {
    static const char complaint[] = "the rate must be from 1e-24 to below 1";
    (void)name, (void)data;
    double rate;
    if (server.StringToDouble(text, &rate) != SERVER_OK || rate < BITSIFT_MIN_ERROR_RATE ||
        rate >= 1) {
        if (error)
            *error = server.CreateString(NULL, complaint, strlen(complaint));
        return SERVER_ERROR;
    }
    size_t size;
    const char *digits = server.StringPtrLen(text, &size);
    if (rate_text)
        server.FreeString(NULL, rate_text);
    rate_text = server.CreateString(NULL, digits, size);
    settings.error_rate = rate;
    return SERVER_OK;
}

static bool read_argument(String *name, String *value) {
    if (is_word(name, "ERROR_RATE"))
        return set_rate(NULL, value, NULL, NULL) == SERVER_OK;
    for (const struct number *number = numbers; number < numbers + NUMBER_COUNT; number++)
        if (is_word(name, number->argument))
            return server.StringToLongLong(value, number->value) == SERVER_OK &&
                   *number->value >= number->least && *number->value <= number->most;
    for (const struct toggle *toggle = toggles; toggle < toggles + TOGGLE_COUNT; toggle++) {
        if (is_word(name, toggle->argument)) {
            *toggle->value = is_word(value, "yes");
            return *toggle->value || is_word(value, "no");
        }
    }
    return false;
}

bool register_settings(Context *context, String **argv, int argc) {
    settings.wants_huge_pages = !strcmp(server_config(context, "disable-thp", "yes").text, "no");
    settings.databases = (int)strtol(server_config(context, "databases", "16").text, NULL, 10);
    for (int i = 0; i < argc; i += 2) {
        if (i + 1 == argc || !read_argument(argv[i], argv[i + 1])) {
            server.Log(context, "warning", "unknown argument, or a bad value for it: %s",
                       server.StringPtrLen(argv[i], NULL));
            return false;
        }
    }
    char rate[32];
    snprintf(rate, sizeof rate, "%.15g", settings.error_rate);
    int failed =
        server.RegisterStringConfig(context, "error-rate", rate, 0, get_rate, set_rate, NULL, NULL);
    for (const struct number *number = numbers; number < numbers + NUMBER_COUNT; number++)
        failed |= server.RegisterNumericConfig(context, number->name, *number->value, number->flags,
                                               number->least, number->most, get_number, set_number,
                                               NULL, number->value);
    for (const struct toggle *toggle = toggles; toggle < toggles + TOGGLE_COUNT; toggle++)
        failed |= server.RegisterBoolConfig(context, toggle->name, *toggle->value, toggle->flags,
                                            get_toggle, set_toggle, NULL, toggle->value);
    return !failed && server.LoadConfigs(context) == SERVER_OK;
}
