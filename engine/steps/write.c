/* The step that writes the outputs. It is the pass of one machine's dedup, with the answer files in
 * place of a set. Answers go by position, so an output counts only if its list is as it was dealt.
 */
#include "jobs/check.h"
#include "jobs/outputs.h"
#include "steps/hashing.h"
#include "steps/line_numbers.h"
#include "steps/report.h"
#include "steps/steps.h"

#include <unistd.h>

struct writing {
    struct hasher hasher;
    const struct task *task;
    const struct lists *lists;
    struct key_file keys;
    struct answer_reader reader;
    uint64_t *taken;            /* for each list, how many of its answers */
    struct output_dir *reports; /* or NULL */
};

static _Noreturn void die_of_change(const struct writing *writing, size_t list) {
    die("%s: has changed since the job began; make the call again when nothing writes to it",
        writing->lists->paths[list]);
}

/* A task may outlive its job, and must not replace the outputs of the next. */
static bool may_take_name(void *context, const struct written_output *written) {
    const struct writing *writing = context;
    size_t list = written->list;
    require(access(writing->task->lease, F_OK) == 0, writing->task->lease);
    if (writing->taken &&
        (writing->taken[list] != writing->keys.lists[list].count ||
         !are_same_digests(writing->lists->digests[list], writing->keys.lists[list].digest)))
        die_of_change(writing, list);
    return true;
}

static struct output_dir *open_outputs_of_task(struct writing *writing, const struct job *job,
                                               const char *directory, const char *text_suffix) {
    static const struct lists no_lists = {0};
    struct output_dir *output_dir =
        open_output_dir((struct output_dir_plan){.lists = writing->lists,
                                                 .directory = directory,
                                                 .seen = &no_lists,
                                                 .text_suffix = text_suffix,
                                                 .draft_suffix = writing->task->draft_suffix,
                                                 .threads = job->threads});
    set_output_judge(output_dir, may_take_name, writing);
    return output_dir;
}

/* ---- The report ---- */

static void report_repeats(const struct writing *writing, const struct question *question,
                           const uint8_t *is_new) {
    struct hashed_batch *batch = question->own;
    struct line_numbers numbers = line_numbers_of(question);
    struct place *matches = (struct place *)batch->matches.bytes;
    uint32_t list = (uint32_t)(writing->task->first_label + question->chunk->list);
    batch->report.size = 0;
    for (size_t record = 0, key = 0, hash = 0; key < question->count; record++) {
        size_t count = 0;
        bool is_repeat = true;
        for (; key < start_of_keys(question->records, record + 1); key++) {
            is_repeat &= !is_new[key];
            for (size_t end = hash + hashes_of_key(&writing->hasher, batch, key); hash < end;
                 hash++)
                if (!batch->is_absent.bytes[hash])
                    matches[count++] = matches[hash];
        }
        if (is_repeat && count)
            report_repeat(&batch->report, writing->task->labels,
                          (struct place){list, (uint32_t)line_of_record(&numbers, record)}, matches,
                          count);
    }
}

static void write_report(void *context, const struct batch *batch) {
    const struct writing *writing = context;
    const struct hashed_batch *own = batch->hashes.own;
    struct buffer report = batch->answers.count ? own->report : (struct buffer){0};
    write_output_of_list(writing->reports, batch->chunk.list, report.bytes, report.size,
                         (struct keys_of_list){0});
    if (batch->chunk.ends_list && !ends_run(batch))
        finish_output_of_list(writing->reports);
}

/* ---- The answers ---- */

static void answer_batch(struct target *target, enum verb verb, const struct question *question,
                         struct answers *answers) {
    (void)verb;
    struct writing *writing = (struct writing *)target;
    struct hashed_batch *batch = question->own;
    const size_t list = question->chunk->list, width = writing->hasher.width;
    size_t count = question->count * width;
    if (!width)
        bitsift_list_features(batch->features, &count);
    const struct dealt_list *dealt = &writing->keys.lists[list];
    if (count > dealt->count - writing->taken[list])
        die_of_change(writing, list);
    reserve(&batch->is_absent, count);
    reserve(&batch->matches, writing->reports ? count * sizeof(struct place) : 0);
    uint8_t *is_absent = (uint8_t *)batch->is_absent.bytes;
    take_answers(&writing->reader, dealt->first + writing->taken[list], count, is_absent,
                 (struct place *)batch->matches.bytes);
    writing->taken[list] += count;

    /* One fingerprint or one band that came before makes a repeat. */
    memset(answers->values, 1, question->count);
    for (size_t key = 0; key < question->count; key++)
        for (size_t i = 0; i < width; i++)
            answers->values[key] &= is_absent[key * width + i];
    if (!width)
        bitsift_judge_features(batch->features, is_absent, answers->values);
    answers->count = question->count;
    if (writing->reports)
        report_repeats(writing, question, answers->values);
}

static const struct answerer answering = {.hash = count_hashes, .answer = answer_batch};

int write_outputs(const struct job *job, const struct lists *lists, const struct task *task) {
    struct writing writing = {.task = task, .lists = lists};
    struct outputs outputs = {.kept.fd = -1,
                              .dropped.fd = -1,
                              .output_dir =
                                  open_outputs_of_task(&writing, job, job->output_directory, NULL)};
    if (is_check(job))
        return check_lists(job, lists, &outputs);

    writing.keys = open_key_file(task->key_file);
    if (writing.keys.list_count != lists->count)
        die_of_damage(task->key_file);
    writing.reader = (struct answer_reader){.task = task, .keys = &writing.keys};
    writing.taken = allocate_zeroed(lists->count * sizeof *writing.taken);
    struct pass pass = hashing_pass(&writing.hasher, &answering, job, task, &outputs);
    pass.outputs = &outputs;
    pass.printing = PRINT_SELECTED;
    pass.selected_answer = !GIVEN(job, INVERT);
    if (task->report) {
        writing.reports = open_outputs_of_task(&writing, job, task->report, REPORT_SUFFIX);
        pass.watch = write_report;
        pass.watch_context = &writing;
    }
    begin_result(job, lists, &pass);
    struct totals totals = run_pass(&writing.hasher.target, pass, lists);
    end_result(job, &totals);
    return must_stop() && !totals.job_status ? JOB_WAS_CANCELLED : totals.job_status;
}
