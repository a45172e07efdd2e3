/* bitsift_generate FILE prints what packaging/FILE should hold. Those files are committed, because
 * a cross build cannot run this program. A test keeps them current. */
#include "generate/generate.h"

#include "common/messages.h"
#include "terminal/terminal.h"

#include <string.h>

static int generate(void *name) {
    if (strcmp(name, "bitsift.1") == 0)
        print_man_page();
    else if (strcmp(name, "completion.bash") == 0)
        print_bash_completion();
    else if (strcmp(name, "completion.zsh") == 0)
        print_zsh_completion();
    else
        die("usage: bitsift_generate bitsift.1|completion.bash|completion.zsh");
    flush_output();
    return 0;
}

int main(int argc, char **argv) {
    struct scope *scope = open_scope(&terminal);
    if (!scope)
        return JOB_FAILED;
    enum job_status job_status = run_in_scope(scope, generate, argc == 2 ? argv[1] : "");
    close_scope(scope);
    return (int)job_status;
}
