#include "engine.h"

#include "common/memory.h"
#include "jobs/jobs.h"
#include "steps/steps.h"

#include <string.h>

struct call {
    const struct description *description;
    struct result *result;
};

/* Messages show an address, so they get a copy without its password. */
static const char *without_credentials(const char *text) {
    if (text && !is_address(text) && may_show_password(text))
        die("an argument is " MISTYPED_ADDRESS);
    if (!text || !is_address(text))
        return text;
    char *copy = copy_string(text);
    hide_credentials_of(copy);
    return copy;
}

static enum option_id option_named(const char *name) {
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (option_specs[id].name && strcmp(option_specs[id].name, name) == 0)
            return id;
    die("unknown option '%s'", name);
}

static int run_described(void *context) {
    const struct call *call = context;
    const struct description *description = call->description;
    bool is_dedup = strcmp(description->command, dedup_command.name) == 0;
    if (!is_dedup && strcmp(description->command, check_command.name) != 0)
        die("unknown command '%s'", description->command);
    const struct command *command = is_dedup ? &dedup_command : &check_command;

    struct job job = default_job();
    for (size_t i = 0; i < description->setting_count; i++) {
        const struct setting *setting = &description->settings[i];
        enum option_id id = option_named(setting->option);
        set_option(&job, command, id,
                   option_specs[id].names_file ? without_credentials(setting->value)
                                               : setting->value);
    }
    job.operand_count = description->operand_count;
    const char **operands = resize(NULL, job.operand_count * sizeof *operands);
    for (size_t i = 0; i < job.operand_count; i++)
        operands[i] = without_credentials(description->operands[i]);
    job.operands = operands;
    job.result = call->result;
    if (description->task)
        refuse_options_for_tasks(&job);
    settle_job(&job, command);
    return description->task ? run_task(&job, description->task) : command->run(&job);
}

enum job_status run_job(struct scope *scope, const struct description *description,
                        struct result *result) {
    *result = (struct result){0};
    return run_in_scope(scope, run_described, &(struct call){description, result});
}

struct reading {
    const char *text;
    struct address *address;
};

static int read_given_address(void *context) {
    const struct reading *reading = context;
    const char *text = without_credentials(reading->text);
    if (is_address(text))
        *reading->address = parse_address(text);
    return JOB_SUCCEEDED;
}

enum job_status read_address(struct scope *scope, const char *text, struct address *address) {
    *address = (struct address){0};
    return run_in_scope(scope, read_given_address, &(struct reading){text, address});
}
