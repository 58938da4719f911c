#include "support/guard.h"
#include "support/platform.h"
#include "support/suggest.h"
#include "tools/cli/options.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const Command *find_command(const char *name, Error *error) {
    ARRAY(const char *) names = {0};
    for (const Command *const *command = all_commands; *command; command++)
        ARRAY_PUSH(names, (*command)->name);
    ARRAY_PUSH(names, NULL);
    int index = choose(name, names.items, "command", error);
    ARRAY_FREE(names);
    return index < 0 ? NULL : all_commands[index];
}

// A mistake in a file that a flag names is no matter for --help.
static Status refuse_usage(const Command *command, const Error *error) {
    Status status = fail(error);
    if (error->kind == ERROR_INVALID && !error->line)
        fprintf(stderr, "Try 'vliw %s --help'.\n", command->name);
    return status;
}

static Status start_command(const char *self, int argc, char **argv, bool help) {
    Error error;
    const Command *command = find_command(argv[0], &error);
    if (!command)
        return fail(&error);
    Invocation invocation = {.self = self};
    Status status = STATUS_OK;
    if (!help && !invocation_parse(&invocation, command, argc, argv, &error))
        status = refuse_usage(command, &error);
    else if (help || flag_value(&invocation, "help"))
        help_command(command);
    else
        status = command->run(&invocation);
    invocation_free(&invocation);
    return status;
}

static Status dispatch(int argc, char **argv) {
    if (argc < 2) {
        help_overview(stderr, all_commands);
        return STATUS_ERROR;
    }
    const char *first = argv[1];
    if (strcmp(first, "--version") == 0) {
        puts("vliw " VERSION);
        return STATUS_OK;
    }
    bool help = !strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help");
    if (help && argc == 2) {
        help_overview(stdout, all_commands);
        return STATUS_OK;
    }
    if (!help && *first == '-')
        return fail_with("expected a command, --help or --version, not '%s'", first);
    return start_command(argv[0], argc - 1 - help, argv + 1 + help, help);
}

typedef struct {
    int argc;
    char **argv;
    Status status;
} CommandLine;

static bool run_command_line(void *context, Error *error) {
    (void)error;
    CommandLine *line = context;
    line->status = dispatch(line->argc, line->argv);
    return true;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is reported like a full disk
    platform_hoard_freed_memory();
    CommandLine line = {argc, argv, STATUS_OK};
    Error error;
    Status status = guard_run(GUARD_KEEPS, run_command_line, &line, &error)
                        ? line.status
                        : fail_with("%s", error.message);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = fail_with("cannot write the output: %s", strerror(errno));
    return (int)status;
}
