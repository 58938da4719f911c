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

static Status run_on_machine(const Command *command, Invocation *invocation) {
    Error error;
    const char *path = flag_value(invocation, "machine");
    if (path && !machine_read(&invocation->load.machine, path, &error))
        return fail(&error);
    return command->run(invocation);
}

static Status start_command(int argc, char **argv, bool help) {
    Error error;
    const Command *command = find_command(argv[0], &error);
    if (!command)
        return fail(&error);
    Invocation invocation = {0};
    Status status = STATUS_OK;
    if (!help && !invocation_parse(&invocation, command, argc, argv, &error))
        status = fail_with("%s\nTry 'vliw %s --help'.", error.message, command->name);
    else if (help || flag_value(&invocation, "help"))
        help_command(command);
    else
        status = run_on_machine(command, &invocation);
    invocation_free(&invocation);
    return status;
}

static Status dispatch(int argc, char **argv) {
    if (argc < 2) {
        help_overview(stderr, all_commands);
        return STATUS_USAGE;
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
    return start_command(argc - 1 - help, argv + 1 + help, help);
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // so that a file size limit is reported like a full disk
    Status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = fail_with("cannot write the output: %s", strerror(errno));
    return (int)status;
}
