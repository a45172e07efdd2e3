/* The step that writes a key file. */
#include "steps/hashing.h"
#include "steps/key_file.h"
#include "steps/line_numbers.h"
#include "steps/steps.h"

struct dealer {
    struct hasher hasher;
    struct key_writer writer;
    struct dealt_list *lists;
};

static void deal_batch(struct target *target, enum verb verb, const struct question *question,
                       struct answers *answers) {
    (void)verb;
    struct dealer *dealer = (struct dealer *)target;
    const bitsift_hash *start = list_hashes(question->own), *hashes = start;
    struct line_numbers numbers = line_numbers_of(question);
    for (size_t record = 0, key = 0; key < question->count; record++) {
        uint64_t line = line_of_record(&numbers, record);
        if (line > UINT32_MAX)
            die("%s: has over %s lines, which is too many for an executor; split it",
                question->chunk->text.list_name, count_phrase(UINT32_MAX).text);
        size_t end = smaller(start_of_keys(question->records, record + 1), question->count);
        for (size_t count; key < end; key++, hashes += count) {
            count = hashes_of_key(&dealer->hasher, question->own, key);
            put_hashes(&dealer->writer, hashes, count, (uint32_t)line);
        }
    }
    dealer->lists[question->chunk->list].count += (uint64_t)(hashes - start);
    memset(answers->values, 1, question->count);
    answers->count = question->count;
}

static const struct answerer dealing = {.hash = find_hashes, .answer = deal_batch};

int deal_keys(const struct job *job, const struct lists *lists, struct task *task) {
    struct dealer dealer = {
        .writer = begin_key_file(task->key_file, task->draft_suffix, job->set.max_bytes),
        .lists = allocate_zeroed(lists->count * sizeof *dealer.lists)};
    struct outputs nowhere = {.kept.fd = -1};
    struct pass pass = hashing_pass(&dealer.hasher, &dealing, job, task, &nowhere);
    struct totals totals = run_pass(&dealer.hasher.target, pass, lists);
    if (totals.job_status)
        return totals.job_status;
    die_if_stopped();
    for (size_t i = 0; i < lists->count; i++) {
        dealer.lists[i].first = task->findings.keys;
        dealer.lists[i].digest = lists->digests[i];
        task->findings.keys += dealer.lists[i].count;
    }
    task->findings.runs = finish_key_file(&dealer.writer, dealer.lists, lists->count);
    return JOB_SUCCEEDED;
}
