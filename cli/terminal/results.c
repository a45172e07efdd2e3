#include "terminal/results.h"

#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <wchar.h>

static void append_text(struct buffer *json, const char *text) {
    append(json, text, strlen(text));
}

/* A byte that is no UTF-8 becomes a lone surrogate, from which Python gets the same path back. */
static void append_path(struct buffer *json, const char *name, const char *path) {
    append_text(json, name);
    append_text(json, ": \"");
    for (const char *end = path + strlen(path); path < end;) {
        size_t size = mbrlen(path, (size_t)(end - path), &(mbstate_t){0});
        unsigned byte = (unsigned char)*path;
        bool is_valid = size <= 4;
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x", is_valid ? byte : 0xdc00 + byte);
        if (is_valid && byte >= ' ' && byte != '"' && byte != '\\')
            append(json, path, size);
        else
            append_text(json, escape);
        path += is_valid ? size : 1;
    }
    append_text(json, "\", ");
}

static void append_counts(struct buffer *json, struct counts counts) {
    char text[128];
    snprintf(text, sizeof text,
             "\"records\": %" PRIu64 ", \"kept\": %" PRIu64 ", \"dropped\": %" PRIu64,
             counts.records, counts.kept, counts.records - counts.kept);
    append_text(json, text);
}

static void print_as_json(const struct result *result) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), usual = uselocale(utf8);
    struct buffer files = {0}, counts = {0};
    reserve(&files, 0);
    for (size_t i = 0; i < result->list_count; i++) {
        append_text(&files, i ? ", {" : "{");
        append_path(&files, "\"input\"", result->lists[i].input);
        if (result->lists[i].output)
            append_path(&files, "\"output\"", result->lists[i].output);
        append_counts(&files, result->lists[i].counts);
        append_text(&files, "}");
    }
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    append_counts(&counts, result->counts);
    char paragraphs[128] = "";
    if (result->paragraphs)
        snprintf(paragraphs, sizeof paragraphs,
                 ", \"paragraphs\": %" PRIu64 ", \"repeated_paragraphs\": %" PRIu64,
                 result->paragraphs, result->repeated_paragraphs);
    fprintf(stderr, "{%.*s%s, \"seconds\": %.3f, \"files\": [%.*s]}\n", (int)counts.size,
            counts.bytes, paragraphs, result->seconds, (int)files.size, files.bytes);
}

void print_result(const struct job *job, int job_status) {
    if (GIVEN(job, COUNT) && !GIVEN(job, SILENT) && job_status <= JOB_SELECTED_NOTHING)
        printf("%" PRIu64 "\n", job->result->counts.kept);
    if (GIVEN(job, STATS) && GIVEN(job, JSON) && job_status != JOB_FAILED)
        print_as_json(job->result);
}
